package placing_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/x86/psabi"
	"github.com/lathe-ir/lathe/internal/asm/gas"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/objfile"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/placing"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/reader"
	"github.com/rogpeppe/go-internal/diff"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// place builds a module's object, with one byte of code for each function.
func place(m *ir.Module, target *objfile.Target, separate bool) (*object.File, error) {
	placer := target.NewPlacer(m, placing.Options{Layout: m.Layout, FunctionSections: separate, DataSections: separate})
	if _, err := placer.AddData(); err != nil {
		return nil, err
	}
	var functions []object.Function
	for _, fn := range m.Functions() {
		if linkage.Defines(&fn.Global) {
			functions = append(functions, object.Function{Index: int32(fn.Index()), Code: []byte{0}, Extras: new(object.Extras)})
		}
	}
	for batch := range slices.Chunk(functions, 2) {
		if err := placer.AddFunctions(batch); err != nil {
			return nil, err
		}
	}
	return placer.Finish()
}

// describe lists each section with its symbols and relocations.
func describe(out *strings.Builder, f *object.File) {
	for id := 1; id < len(f.Sections); id++ {
		s, letters := &f.Sections[id], ""
		for bit, letter := range gas.SectionLetters {
			letters += strings.Repeat(string(letter), int(s.Flags>>bit&1))
		}
		fmt.Fprintf(out, "%s %q type=%d size=%d align=%d", s.Name, letters, s.Type, s.Size, s.Align)
		if s.Group != 0 {
			fmt.Fprintf(out, " group=%s", f.Symbols[f.Groups[s.Group].Signature].Name)
		}
		for _, symbol := range f.Symbols {
			if symbol.Section == object.SectionID(id) && symbol.Name != "" {
				fmt.Fprintf(out, "\n  %d: %s %s", symbol.Offset, symbol.Name, [...]string{"temporary", "local", "global", "weak"}[symbol.Binding])
			}
		}
		for _, r := range s.Relocs {
			fmt.Fprintf(out, "\n  %d -> %s%+d", r.Offset, f.Symbols[r.Symbol].Name, r.Addend)
		}
		out.WriteByte('\n')
	}
}

func TestGolden(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.ll")
	if len(paths) == 0 {
		t.Fatal("there are no inputs")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			m, err := reader.Parse(path, source)
			if err != nil {
				t.Fatal(err)
			}
			var got strings.Builder
			for _, variant := range []struct {
				name     string
				target   *objfile.Target
				separate bool
			}{
				{"ELF", psabi.Linux(), false}, {"ELF, a section each", psabi.Linux(), true},
				{"COFF for MinGW", psabi.Windows(true), false}, {"COFF for Microsoft", psabi.Windows(false), false},
			} {
				fmt.Fprintf(&got, "== %s\n", variant.name)
				file, err := place(m, variant.target, variant.separate)
				if err != nil {
					t.Fatal(err)
				}
				describe(&got, file)
			}
			golden := strings.TrimSuffix(path, ".ll") + ".golden"
			if *update {
				if err := os.WriteFile(golden, []byte(got.String()), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			want, _ := os.ReadFile(golden)
			if changes := diff.Diff(golden, want, "got", []byte(got.String())); changes != nil {
				t.Errorf("-update rewrites the file:\n%s", changes)
			}
		})
	}
}
