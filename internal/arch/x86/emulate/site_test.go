package emulate

import (
	"errors"
	"fmt"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/x86/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/x86/extension"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/mc"
	"github.com/lathe-ir/lathe/tablegen"
)

// If a flipped bit changed nothing, a fault in the encoder could go unseen.
func TestEveryBitOfTheEncodingDecidesWhatRuns(t *testing.T) {
	x, err := extension.Load(tablegen.Dirs(), tablegen.Source{Name: "test.td", Text: `include "../extension/testdata/crowded.td"`})
	if err != nil {
		t.Fatal(err)
	}
	m := New(x)
	replacement := func(code []byte) (string, error) {
		insts, routine, err := m.replaceBytes(code, nil)
		for i := range insts {
			routine += fmt.Sprintf("\n%s", (&syntax.Printer{}).Append(nil, &insts[i]))
		}
		return routine, err
	}
	code := []byte{0xc4, 0xe3, 0x40, 0x82, 0x74, 0x88, 0x10} // qadd 16(%rax,%rcx,4), %q1, %q0
	want, err := replacement(code)
	if err != nil {
		t.Fatal(err)
	}
	for bit := range 8 * len(code) {
		code[bit/8] ^= 1 << (bit % 8)
		if got, err := replacement(code); err == nil && got == want {
			t.Errorf("% x runs as the original does", code)
		}
		code[bit/8] ^= 1 << (bit % 8)
	}
}

func TestAssemblyCannotSeeWhatNoPatternGives(t *testing.T) {
	x, err := extension.Load(tablegen.Dirs(), tablegen.Source{Name: "test.td", Text: `include "X86.td"
		let Defs = [EFLAGS] in
		def TWICE : I<0xE9, MRMSrcReg, (outs GR32:$dst), (ins GR32:$src), "twice\t{$src, $dst|$dst, $src}",
		              [(set GR32:$dst, (add GR32:$src, GR32:$src))]>, T8;`})
	if err != nil {
		t.Fatal(err)
	}
	m, in := New(x), x.Set().NewInst(extension.FirstOpcode(), mc.RegOp(isa.EAX, mc.I32), mc.RegOp(isa.ECX, mc.I32))
	if _, _, err := m.Replace(&in); err != nil {
		t.Errorf("compiled code, which reads no flags of it, got %v", err)
	}
	if _, _, err := m.ReplaceWritten(&in); !errors.Is(err, ErrUnsupported) {
		t.Errorf("assembly got %v, want a refusal", err)
	}
}
