package conformance

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/x86/asm/parse"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/mc"
)

// agreeWithLLVM checks that each line assembles to llvm-mc's bytes, or is refused by both.
func agreeWithLLVM(t *testing.T, lines []string, dialect mc.Dialect, mustAssemble bool) {
	a, failed := (&parse.Parser{Set: &isa.Set, Dialect: dialect}).NewAssembler(), newFailures(t)
	var got assembler.Fragment
	for i, want := range llvmAssemble(t, lines, dialect) {
		mnemonic := strings.Fields(strings.TrimPrefix(lines[i], "{evex}"))[0]
		switch err := a.Fragment(lines[i], &got); {
		case err != nil && (mustAssemble || len(want) > 0):
			failed.add(mnemonic, "%s: %v", lines[i], err)
		case err == nil && !bytes.Equal(got.Code, want):
			failed.add(mnemonic, "%s is % x, but llvm-mc gives % x", lines[i], got.Code, want)
		}
	}
}

func TestEveryFormParsesToLLVMsBytes(t *testing.T) {
	for name, dialect := range dialects {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var lines []string
			for _, in := range assemblable(t, 1, dialect) {
				// In Intel syntax llvm-mc takes a push of fs to be 16 bits wide, where GNU as and we take 64.
				if dialect == isa.ATT || !slices.Contains([]mc.Opcode{isa.PUSHFS16, isa.PUSHGS16, isa.POPFS16, isa.POPGS16}, in.Opcode()) {
					lines = append(lines, pinned(in, dialect))
				}
			}
			agreeWithLLVM(t, lines, dialect, true)
		})
	}
}

// Without a prefix that pins it, the text must still mean the same instruction, whichever encoding it gets.
func TestEveryFormParsesBackToItsText(t *testing.T) {
	for name, dialect := range dialects {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var got string
			parser := parse.Parser{Set: &isa.Set, Dialect: dialect, Listen: func(in *parse.Parsed) { got = text(&in.Inst, dialect) }}
			a, failed := parser.NewAssembler(), newFailures(t)
			var fragment assembler.Fragment
			for _, in := range assemblable(t, 2, dialect) {
				want := text(&in.Inst, dialect)
				if err := a.Fragment(want, &fragment); err != nil {
					failed.add(in.Name(), "%s: %v", want, err)
				} else if got != want && len(fragment.Code) >= len(in.code) && in.form().Space() != format.EVEX {
					failed.add(in.Name(), "%s parses as %s", want, got)
				}
			}
		})
	}
}

func TestOtherSpellingsAgreeWithLLVM(t *testing.T) {
	for name, dialect := range dialects {
		t.Run(name, func(t *testing.T) {
			file, err := os.ReadFile("testdata/spellings_" + name + ".txt")
			if err != nil {
				t.Fatal(err)
			}
			good, bad, _ := strings.Cut(string(file), "# Both refuse these.\n")
			split := func(c rune) bool { return c == '\n' || c == '|' }
			agreeWithLLVM(t, strings.FieldsFunc(good, split), dialect, true)
			refused := strings.FieldsFunc(bad, split)
			agreeWithLLVM(t, refused, dialect, false)
			if i := slices.IndexFunc(llvmAssemble(t, refused, dialect), func(code []byte) bool { return len(code) > 0 }); i >= 0 {
				t.Errorf("llvm-mc takes %s", refused[i])
			}
		})
	}
}
