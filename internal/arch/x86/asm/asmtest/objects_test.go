package asmtest

import (
	"bytes"
	"debug/elf"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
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

func save(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func assemble(t *testing.T, source []byte) []byte {
	t.Helper()
	var object bytes.Buffer
	if err := must(lathe.Target{}.MachineCode()).Assemble(&object, "test.s", source, 0); err != nil {
		t.Fatal(err)
	}
	return object.Bytes()
}

// linkAndRun takes an object or assembly text, and expects the program to end with status 0.
func linkAndRun(t *testing.T, path string, flags ...string) {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the code runs only on x86-64 Linux")
	}
	testenv.Run(t, "gcc", append([]string{path, "-Wl,--fatal-warnings", "-o", path + ".exe"}, flags...)...)
	if out, err := exec.CommandContext(t.Context(), path+".exe").CombinedOutput(); err != nil {
		t.Errorf("%s: %v: %s", filepath.Base(path), err, out)
	}
}

// facts lists what an object means, in terms that do not depend on the order of its tables.
func facts(path string) map[string]string {
	file := must(elf.Open(path))
	defer file.Close()
	found, symbols := map[string]string{}, must(file.Symbols())
	place := func(s elf.Symbol) string {
		if s.Section == elf.SHN_UNDEF || s.Section >= elf.SHN_LORESERVE {
			return s.Section.String()
		}
		return file.Sections[s.Section].Name
	}
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) != elf.STT_SECTION && !strings.HasPrefix(s.Name, ".L") && s.Name != "_GLOBAL_OFFSET_TABLE_" {
			// Lathe writes a unique symbol as a weak one.
			found["symbol "+s.Name] = strings.Replace(fmt.Sprint(elf.ST_BIND(s.Info), elf.ST_TYPE(s.Info), s.Other, place(s), s.Value, s.Size), "STB_LOOS", "STB_WEAK", 1)
		}
	}
	for _, s := range file.Sections {
		name := strings.TrimPrefix(s.Name, ".rela")
		switch {
		case s.Size == 0 || name == ".eh_frame" || name == ".debug_line" || name == ".debug_line_str" || name == ".comment":
		case s.Type == elf.SHT_RELA:
			for entry := range slices.Chunk(must(s.Data()), 24) {
				offset, info, addend := file.ByteOrder.Uint64(entry), file.ByteOrder.Uint64(entry[8:]), file.ByteOrder.Uint64(entry[16:])
				target, typ := symbols[elf.R_SYM64(info)-1], elf.R_X86_64(elf.R_TYPE64(info))
				if elf.ST_BIND(target.Info) == elf.STB_LOCAL {
					target.Name, addend = place(target), addend+target.Value
					typ = map[bool]elf.R_X86_64{true: elf.R_X86_64_PC32, false: typ}[typ == elf.R_X86_64_PLT32]
				}
				found[fmt.Sprintf("relocation %s+%#x", name, offset)] = fmt.Sprint(typ, " ", target.Name, " ", int64(addend))
			}
		case s.Type == elf.SHT_NOBITS || s.Flags&elf.SHF_EXECINSTR != 0:
			found["section "+name] = fmt.Sprint(s.Type, s.Flags, s.Addralign, s.Size)
		case s.Type != elf.SHT_SYMTAB && s.Type != elf.SHT_STRTAB && s.Type != elf.SHT_GROUP:
			found["section "+name] = fmt.Sprintf("%v %v %d %x", s.Type, s.Flags, s.Addralign, must(s.Data()))
		}
	}
	return found
}

// agreeWithGNU assembles source both ways and returns the path of Lathe's object.
func agreeWithGNU(t *testing.T, source []byte) string {
	t.Helper()
	ours, text := save(t, "ours.o", assemble(t, source)), save(t, "test.s", source)
	testenv.Run(t, "as", "-mshared", "-mx86-used-note=no", text, "-o", text+".o")
	got, want := facts(ours), facts(text+".o")
	for _, key := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(got)), maps.Keys(want))))) {
		if got[key] != want[key] {
			t.Errorf("%s is %.300q, but GNU as has %.300q", key, got[key], want[key])
		}
	}
	// Padding differs, and so does the way that the tables are packed.
	for _, view := range []struct{ flags, rows string }{
		{"-d --no-show-raw-insn", `(?m)^ *\w+:\t(?:[^ncdx]|c[^s]|d[^a]|x[^c]|n[^o])[^<#\n]*`},
		{"--dwarf=frames-interp", `(?m)^[0-9a-f]{16} .*|pc=.*`},
		{"--dwarf=decodedline", ` (\d+|-) +(0x\w+|0)\b.*`},
	} {
		rows := func(path string) []string {
			return regexp.MustCompile(view.rows).FindAllString(string(testenv.Run(t, "objdump", append(strings.Fields(view.flags), path)...)), -1)
		}
		got, want := rows(ours), rows(text+".o")
		for i := range max(len(got), len(want)) {
			if i >= len(got) || i >= len(want) || got[i] != want[i] {
				t.Errorf("objdump %s differs at row %d: %q, but GNU as has %q", view.flags, i, got[i:min(len(got), i+1)], want[i:min(len(want), i+1)])
				break
			}
		}
	}
	return ours
}

func TestDirectivesAgreeWithGNU(t *testing.T) {
	agreeWithGNU(t, must(os.ReadFile("testdata/directives.s")))
}

func TestLineEndsAndByteOrderMarkChangeNothing(t *testing.T) {
	source := must(os.ReadFile("testdata/directives.s"))
	saved := "\uFEFF" + strings.ReplaceAll(strings.TrimSpace(string(source)), "\n", "\r\n")
	if !bytes.Equal(assemble(t, source), assemble(t, []byte(saved))) {
		t.Error("the objects differ")
	}
}

func TestGCCsAssemblyAgreesWithGNUAndRuns(t *testing.T) {
	for _, flags := range []string{"-O0 -g -gdwarf-4", "-O2 -g -fPIC", "-O3 -masm=intel -fno-pie"} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			source := testenv.Run(t, "g++", append(strings.Fields(flags), "-S", "-o-", "testdata/compiled.cpp")...)
			linkAndRun(t, agreeWithGNU(t, source), "-lstdc++", "-no-pie")
		})
	}
}

func TestClangsAssemblyRuns(t *testing.T) {
	for _, flags := range []string{"-O2 -g -fPIC", "-O2 -masm=intel -ffunction-sections"} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			source := testenv.Run(t, "clang-22", append(strings.Fields(flags), "-S", "-o-", "testdata/compiled.cpp")...)
			linkAndRun(t, save(t, "clang.o", assemble(t, source)), "-lstdc++")
		})
	}
}

func TestOurOwnAssemblyAgreesWithGNUAndRuns(t *testing.T) {
	module := testenv.Run(t, "clang-22", "-O2", "-g", "-S", "-emit-llvm", "-o-", "testdata/compiled.cpp")
	linkAndRun(t, agreeWithGNU(t, compile(t, module, lathe.Assembly)), "-lstdc++")
}

func BenchmarkAssemble(b *testing.B) {
	source := testenv.Run(b, "g++", "-O2", "-g", "-S", "testdata/compiled.cpp", "-o", "-")
	x86 := must(lathe.Target{}.MachineCode())
	b.SetBytes(int64(len(source)))
	for b.Loop() {
		if err := x86.Assemble(io.Discard, "compiled.s", source, 0); err != nil {
			b.Fatal(err)
		}
	}
}
