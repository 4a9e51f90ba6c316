package lathe_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// compileFile compiles a file to an object. Assembly goes through GNU as, which must have no complaint.
func compileFile(t *testing.T, path string, options lathe.Options) string {
	t.Helper()
	var out bytes.Buffer
	options.VerifyAllocation, options.Optimize = true, lathe.OptimizeNever
	if err := lathe.CompileSource(t.Context(), &out, path, must(os.ReadFile(path)), options); err != nil {
		t.Fatal(err)
	}
	output := filepath.Join(t.TempDir(), "out")
	if err := os.WriteFile(output, out.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	if options.Format == lathe.Assembly {
		testenv.Run(t, "as", "--fatal-warnings", output, "-o", output+".o")
		return output + ".o"
	}
	return output
}

// TestDataIsAsLLCs compares the variables of our objects, and of our assembly, with llc's.
func TestDataIsAsLLCs(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/objects/*.ll")) {
		for _, test := range []struct {
			flags   string
			options lathe.Options
		}{
			{"-relocation-model=pic", lathe.Options{}},
			{"-relocation-model=static -data-sections", lathe.Options{RelocationModel: lathe.Static, DataSections: true}},
		} {
			t.Run(filepath.Base(path)+test.flags, func(t *testing.T) {
				reference := filepath.Join(t.TempDir(), "llc.o")
				testenv.Run(t, "llc-22", append(strings.Fields(test.flags), "-filetype=obj", path, "-o", reference)...)
				want := describeObject(reference)
				if len(want) < 10 {
					t.Fatalf("llc's object has only %q", want)
				}
				for _, test.options.Format = range []lathe.Format{lathe.Object, lathe.Assembly} {
					got := describeObject(compileFile(t, path, test.options))
					for _, line := range got {
						if !slices.Contains(want, line) {
							t.Errorf("format %d: only we have  %s", test.options.Format, line)
						}
					}
					for _, line := range want {
						if !slices.Contains(got, line) {
							t.Errorf("format %d: only llc has %s", test.options.Format, line)
						}
					}
				}
			})
		}
	}
}

// objectFile is an ELF file, for describing in terms that do not depend on its layout.
type objectFile struct {
	*elf.File
	symbols []elf.Symbol
}

// describeObject returns a line for each named symbol: its properties, section, bytes and relocations.
func describeObject(path string) (lines []string) {
	f := objectFile{File: must(elf.Open(path))}
	defer f.Close()
	f.symbols = must(f.Symbols())
	for _, s := range f.symbols {
		if typ := elf.ST_TYPE(s.Info); typ == elf.STT_SECTION || typ == elf.STT_FILE || strings.HasPrefix(s.Name, ".L") || s.Name == "_GLOBAL_OFFSET_TABLE_" {
			continue
		}
		line := fmt.Sprintf("%q %v %v %v size %d", s.Name, elf.ST_BIND(s.Info), elf.ST_TYPE(s.Info), elf.ST_VISIBILITY(s.Other), s.Size)
		if s.Section == elf.SHN_UNDEF || s.Section == elf.SHN_COMMON {
			line += fmt.Sprint(" ", s.Section, s.Value)
		} else if section := f.Sections[s.Section]; section.Type != elf.SHT_GROUP {
			line += fmt.Sprintf(" in %s %v %v align %d entries %d%s", section.Name, section.Type, section.Flags, section.Addralign, section.Entsize, f.group(s.Section))
			line += f.content(s.Section, s.Value, s.Size) + f.relocations(s)
		}
		lines = append(lines, line)
	}
	return lines
}

func (f *objectFile) content(section elf.SectionIndex, offset, size uint64) string {
	if f.Sections[section].Type == elf.SHT_NOBITS {
		return ""
	}
	data := must(f.Sections[section].Data())[offset:]
	return fmt.Sprintf(" = %x", data[:min(size, uint64(len(data)))])
}

func (f *objectFile) group(member elf.SectionIndex) string {
	for _, section := range f.Sections {
		if section.Type != elf.SHT_GROUP {
			continue
		}
		words := make([]uint32, section.Size/4)
		must(binary.Decode(must(section.Data()), binary.LittleEndian, words))
		if slices.Contains(words[1:], uint32(member)) {
			return fmt.Sprintf(" group %s flags %d", f.symbols[section.Info-1].Name, words[0])
		}
	}
	return ""
}

func (f *objectFile) relocations(owner elf.Symbol) (text string) {
	for _, section := range f.Sections {
		if section.Type != elf.SHT_RELA || section.Info != uint32(owner.Section) {
			continue
		}
		relocs := make([]elf.Rela64, section.Size/24)
		must(binary.Decode(must(section.Data()), binary.LittleEndian, relocs))
		for _, r := range relocs {
			if r.Off-owner.Value < owner.Size {
				text += fmt.Sprintf("; %d: %v %s", r.Off-owner.Value, elf.R_X86_64(elf.R_TYPE64(r.Info)), f.target(r))
			}
		}
	}
	return text
}

// target names a global symbol. A local one may have given way to its section, so it gives a place.
func (f *objectFile) target(r elf.Rela64) string {
	s := f.symbols[elf.R_SYM64(r.Info)-1]
	if elf.ST_BIND(s.Info) != elf.STB_LOCAL {
		return fmt.Sprintf("%s%+d", s.Name, r.Addend)
	}
	return fmt.Sprintf("%s%+d", f.Sections[s.Section].Name, int64(s.Value)+r.Addend)
}
