package emulate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/extension"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/subtarget"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/mc"
)

func routineName(meaning int) string { return "lathe.emulate." + strconv.Itoa(meaning) }

// Runtime returns the IR of a module that defines the routines which Replace has named, or "" if there is no
// need of one. With count, the program prints at its exit how often each instruction ran.
func (m *Emulator) Runtime(count bool) string {
	w := &writer{set: m.Set(), count: count, intrinsics: m.Intrinsics}
	for meaning, p := range m.Meanings {
		if m.used[meaning].Load() {
			w.entry(routineName(meaning))
			w.routine(routineName(meaning)+".work", p)
		}
	}
	if count {
		w.report()
	}
	if w.Len() == 0 {
		return ""
	}
	w.line("@lathe.registers = internal thread_local global [%d x %s] zeroinitializer", len(customUnits(w.set)), w.registerType())
	return w.String() + strings.Join(w.definitions, "\n")
}

// customUnits lists the units of an extension's registers, in the order of their places in memory.
func customUnits(set *mc.Set) (units []mc.Unit) {
	for _, reg := range set.Regs[len(isa.Set.Regs):] {
		if !slices.Contains(units, reg.Unit) {
			units = append(units, reg.Unit)
		}
	}
	return units
}

// writer makes the text of the runtime.
type writer struct {
	strings.Builder
	set        *mc.Set
	count      bool
	intrinsics []pattern.Intrinsic
	// definitions are those of the intrinsics that are called.
	definitions []string
}

func (w *writer) line(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

// registerType returns a type that has room for any register.
func (w *writer) registerType() string {
	bits := slices.MaxFunc(w.set.Regs, func(a, b mc.RegDesc) int { return int(a.Bits) - int(b.Bits) }).Bits
	return fmt.Sprintf("[%d x i8]", bits/8)
}

// entry writes the assembly that saves all that a C function may change, and calls the routine's work with
// the address of the slots.
func (w *writer) entry(name string) {
	asm := func(format string, args ...any) { w.line(`module asm "`+format+`"`, args...) }
	saved := []string{"rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "rbp"}
	// moves has the mnemonic and the register for each place of the save area.
	var moves [][2]string
	addMoves := func(mnemonic, prefix string, count int) {
		for i := range count {
			moves = append(moves, [2]string{mnemonic, prefix + strconv.Itoa(i)})
		}
	}
	host := subtarget.Host()
	switch {
	case host.Has(isa.FeatureBWI):
		addMoves("vmovups", "zmm", 32)
		addMoves("kmovq", "k", 8)
	case host.Has(isa.FeatureAVX512):
		addMoves("vmovups", "zmm", 32)
		addMoves("kmovw", "k", 8)
	case host.Has(isa.FeatureAVX):
		addMoves("vmovups", "ymm", 16)
	default:
		addMoves("movups", "xmm", 16)
	}
	asm(".text; .globl %[1]s; .hidden %[1]s; .type %[1]s, @function; %[1]s: pushfq", name)
	for _, reg := range saved {
		asm("pushq %%%s", reg)
	}
	const flagsAndReturn = 2
	asm("movq %%rsp, %%rbp; leaq %d(%%rsp), %%rdi; andq $-%d, %%rsp", wordBytes*(len(saved)+flagsAndReturn), slotBytes)
	asm("subq $%d, %%rsp", len(moves)*slotBytes)
	for i, move := range moves {
		asm("%s %%%s, %d(%%rsp)", move[0], move[1], i*slotBytes)
	}
	if host.Has(isa.FeatureAVX) {
		asm("vzeroupper")
	}
	asm("call %s.work", name)
	for i, move := range moves {
		asm("%s %d(%%rsp), %%%s", move[0], i*slotBytes, move[1])
	}
	asm("movq %%rbp, %%rsp")
	for _, reg := range slices.Backward(saved) {
		asm("popq %%%s", reg)
	}
	asm("popfq; ret; .size %[1]s, . - %[1]s", name)
}

// report writes the counters, and the destructor that prints them. It runs after the program's own.
func (w *writer) report() {
	const standardError = 2
	var calls []string
	for op := extension.FirstOpcode(); int(op) < len(w.set.Descs); op++ {
		if w.set.Desc(op).Is(mc.Pseudo) {
			continue
		}
		name := w.set.Name(op) + "\x00"
		w.line("@lathe.count.%d = internal global i64 0", op)
		w.line(`@lathe.name.%d = private constant [%d x i8] c"\%s"`, op, len(name), strings.ReplaceAll(fmt.Sprintf("% x", name), " ", `\`))
		calls = append(calls, fmt.Sprintf("%%n%[1]d = load atomic i64, ptr @lathe.count.%[1]d monotonic, align 8\n"+
			"call i32 (i32, ptr, ...) @dprintf(i32 %[2]d, ptr @lathe.row, i64 %%n%[1]d, ptr @lathe.name.%[1]d)", op, standardError))
	}
	w.line(`@lathe.row = private constant [11 x i8] c"%%12llu %%s\0A\00"
@llvm.global_dtors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 0, ptr @lathe.report, ptr null}]
declare i32 @dprintf(i32, ptr, ...)
define internal void @lathe.report() {
%s
ret void
}`, strings.Join(calls, "\n"))
}
