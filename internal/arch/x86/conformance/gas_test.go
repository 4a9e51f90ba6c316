package conformance

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/mc"
)

// TestGNUAsTakesWhatTheCompilerPrints covers the forms of x86-64-v3, but for system instructions and far branches.
func TestGNUAsTakesWhatTheCompilerPrints(t *testing.T) {
	v3, _ := isa.Set.LookupCPU("x86-64-v3")
	for name, dialect := range dialects {
		t.Run(name, func(t *testing.T) {
			list := slices.DeleteFunc(assemblable(t, 2, dialect), func(in instance) bool {
				return !v3.HasAll(isa.Set.Needs(in.Opcode())) || in.Desc().Is(mc.DecodeOnly) || in.Desc().Operation == mc.OpOther ||
					strings.HasPrefix(in.Name(), "FAR") || strings.HasPrefix(in.Name(), "IRET")
			})
			var source bytes.Buffer
			if dialect == isa.Intel {
				source.WriteString(".intel_syntax noprefix\n")
			}
			for _, in := range list {
				fmt.Fprintln(&source, text(&in.Inst, dialect))
			}
			code, failed := gnuAssemble(t, source.Bytes()), newFailures(t)
			for _, in := range list {
				var got mc.Inst
				layout, err := decoder().Decode(code, &got)
				if err != nil {
					t.Fatalf("%s: %v", text(&in.Inst, dialect), err)
				}
				// An exchange means the same either way round.
				if want := text(&in.Inst, dialect); text(&got, dialect) != want && !strings.HasPrefix(want, "xchg") {
					failed.add(in.Name(), "%s assembles to %s", want, text(&got, dialect))
				}
				code = code[layout.Length:]
			}
		})
	}
}

func gnuAssemble(t *testing.T, source []byte) []byte {
	path := filepath.Join(t.TempDir(), "forms")
	if err := os.WriteFile(path+".s", source, 0o666); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, "as", "-W", path+".s", "-o", path+".o")
	return textSection(t, path+".o")
}

func textSection(t testing.TB, path string) []byte {
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	code, err := file.Section(".text").Data()
	if err != nil {
		t.Fatal(err)
	}
	return code
}
