package asmtest

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	x86listing "github.com/lathe-ir/lathe/internal/arch/x86/asm/listing"
	"github.com/lathe-ir/lathe/internal/arch/x86/asm/parse"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/psabi"
	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/internal/asm/listing"
	"github.com/lathe-ir/lathe/internal/inspect/image"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/mc"
)

// These have the same text twice with different meanings, or reach directives that the files do not.
var seeds = []string{
	"n = 1; add $n, %eax; n = 1000; add $n, %eax; 1: lea 1b(%rip), %rax; 1: lea 1b(%rip), %rax",
	"push 8; .intel_syntax noprefix; push 8; .att_syntax; push 8",
	"nop; .macro nop; ret; .endm; nop; .purgem nop; nop",
	"mov $(2f-1f), %eax; 1: 2: mov $(2b-1b), %eax; 2: mov $(2b-1b), %eax; jmp .; jmp .; call 5; call 5; fstsw %ax; fstsw %ax",
	".file 0 \"d\" \"f\"; .file 1 \"g\"; .loc 1 2 3 view .LV; vaddps (%rax){1to16}, %zmm1, %zmm2 {%k1} {z}; .uleb128 .LV",
	".cfi_sections .debug_frame; .cfi_startproc; .cfi_personality 0x9b, p; .cfi_lsda 0x1b, l; nop; .cfi_endproc",
	".cfi_startproc; push %rbp; .cfi_adjust_cfa_offset 8; .cfi_rel_offset %rbp, 0; .cfi_remember_state; .cfi_escape 1; .cfi_endproc",
	".macro m a:req, b=2, c:vararg; .if \\a; .byte \\b; .exitm; .elseif 1; l\\@: .else; .endif; .irp x, \\c; .long \\x\\(); .endr; .endm; m 1; m 0, b=3, 4",
	".section .a,\"axG\",@progbits,g,comdat; g: .pushsection .b,\"aMSo\",@progbits,1,g,unique,1; .asciz \"\\x41\"; .popsection; .previous",
	".weakref a, b; .symver c, c@@V; c: .comm d, 8, 8; .set e, c+1; .size c, .-c; .type c, @function; .quad a, e-., d@GOTOFF",
	".rept 2; .irpc c, 12; jmp 1f; .p2align \\c, 0x90, 3; .endr; .endr; 1: .org 99, 1; .fill 2, 2, 2; .nops 3; .octa 1; .sleb128 1b-.",
}

// FuzzAssemble checks that any text gives a sound object and a listing, or else an error, in either syntax.
func FuzzAssemble(f *testing.F) {
	for _, name := range []string{"testdata/directives.s", "../../conformance/testdata/spellings_att.txt", "../../conformance/testdata/spellings_intel.txt"} {
		text := string(must(os.ReadFile(name)))
		for part := range strings.FieldsFuncSeq(text, func(c rune) bool { return c == '\n' || c == '|' }) {
			f.Add(part, strings.Contains(name, "intel"))
		}
		f.Add(text, false)
	}
	x86 := must(lathe.Target{}.MachineCode())
	for _, seed := range seeds {
		if err := x86.Assemble(io.Discard, "seed.s", []byte(seed), 0); err != nil {
			f.Error(err)
		}
		f.Add(seed, false)
	}
	// These keep their memories from one input to the next.
	var listening [2]*assembler.Assembler
	for dialect := range listening {
		listening[dialect] = (&parse.Parser{Set: &isa.Set, Dialect: mc.Dialect(dialect), Listen: func(*parse.Parsed) {}}).NewAssembler()
	}
	f.Fuzz(func(t *testing.T, source string, intel bool) {
		testenv.LimitAllocation(t, 4<<30)
		dialect := isa.ATT
		if intel {
			dialect = isa.Intel
		}
		_ = listening[dialect].Fragment(source, new(assembler.Fragment)) // it need only return
		file, fault := listening[dialect].Assemble(source)
		if fault != nil {
			if err := fault.In("fuzz.s", source); !strings.HasPrefix(err.Error(), "fuzz.s:") {
				t.Errorf("the error has no place: %v", err)
			}
			return
		}
		var want, got testenv.SmallDisk
		if err := psabi.Linux().WriteObject(&want, file); errors.Is(err, io.ErrShortWrite) {
			return
		} else if _, fault := image.Open(want.Bytes()); err == nil && fault != nil {
			t.Error(fault)
		}
		// With no listener, an instruction that has been seen before is not read again.
		if err := x86.Assemble(&got, "fuzz.s", []byte(source), dialect); !bytes.Equal(got.Bytes(), want.Bytes()) {
			t.Errorf("the object differs from that made with a listener: %v", err)
		}
		options := listing.Options{Target: x86listing.For(&isa.Set), Dialect: dialect, ShowEncoding: true, ShowTypes: true, Explain: len(source) < 200 && want.Len() < 2000}
		if err := options.Source(io.Discard, "fuzz.s", source, dialect, assembler.Options{}); err != nil {
			t.Error(err)
		}
	})
}
