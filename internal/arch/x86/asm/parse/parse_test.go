package parse_test

import (
	"encoding/hex"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/x86/asm/parse"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/spec"
	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/tablegen"
)

func TestExtensionsAndTheirAliasesParse(t *testing.T) {
	extended, err := spec.Extend(&isa.Set, tablegen.Dirs(), tablegen.Source{Name: "mix.td", Text: `
def MIX : I<0x04, MRMSrcReg, (outs GR64:$dst), (ins GR64:$src), "mix\t{$src, $dst|$dst, $src}">, TB, REX_W;
def : InstAlias<"stir\t$0", "mix\t$0, $0">;`})
	if err != nil {
		t.Fatal(err)
	}
	var f assembler.Fragment
	a := (&parse.Parser{Set: extended.Set}).NewAssembler()
	if err := a.Fragment("mix %rcx, %r8; stir %rdx; .intel_syntax noprefix; mix r8, rcx; ret", &f); err != nil {
		t.Fatal(err)
	}
	if got, want := hex.EncodeToString(f.Code), "4c0f04c1"+"480f04d2"+"4c0f04c1"+"c3"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func BenchmarkStatement(b *testing.B) {
	var f assembler.Fragment
	a := (&parse.Parser{Set: &isa.Set}).NewAssembler()
	for b.Loop() {
		if err := a.Fragment("vfmadd231pd %ymm1, %ymm2, %ymm3", &f); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkFirstStatement(b *testing.B) {
	var f assembler.Fragment
	set := isa.Set // a copy has no index yet
	for b.Loop() {
		if err := (&parse.Parser{Set: &set}).NewAssembler().Fragment("addl %eax, %ebx", &f); err != nil {
			b.Fatal(err)
		}
	}
}
