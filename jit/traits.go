package jit

import (
	"strings"
	"sync/atomic"

	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/ir"
)

// traits is a set of things that a module's code may do, and that a call of it must allow for.
type traits uint32

const (
	// runsC is set for code that may block, or depend on its thread. It needs a system stack.
	runsC traits = 1 << iota
	changesFloatMode
	writesStreams

	// opaque is for code that Lathe cannot see: the target of a pointer, or assembly.
	opaque = runsC | changesFloatMode
)

func (t traits) has(trait traits) bool { return t&trait != 0 }

// observer gathers the traits of functions as the compiler's goroutines finish them.
type observer struct{ found atomic.Uint32 }

func (o *observer) observe(fn *machine.Function) {
	var found traits
	for inst := range fn.Body.Instructions() {
		if inst.IsCall() {
			found |= traitsOfCall(inst.Callee())
		}
	}
	if found != 0 {
		o.found.Or(uint32(found))
	}
}

func traitsOfCall(callee *ir.Value) traits {
	if asm := callee.AsInlineAsm(); asm != nil && strings.TrimSpace(asm.Text) == "" {
		return 0
	}
	g := callee.AsGlobal()
	if g == nil {
		return opaque
	}
	if name, isIntrinsic := strings.CutPrefix(g.Name(), "llvm."); isIntrinsic {
		if strings.Contains(name, "set.") || strings.Contains(name, "ldmxcsr") || strings.Contains(name, "rstor") {
			return changesFloatMode
		}
	}
	return 0
}

// traitsOfImport returns those of a function of the system's libraries.
func traitsOfImport(name string) traits {
	for prefix := range strings.FieldsSeq("malloc calloc realloc free aligned_alloc posix_memalign mem str bcmp qsort pthread_ __tls_ __errno __stack_chk __cxa_ _Unwind_ _Zn _Zd") {
		if strings.HasPrefix(name, prefix) {
			return opaque
		}
	}
	if isSupplied(name) {
		return opaque
	}
	return opaque | writesStreams
}
