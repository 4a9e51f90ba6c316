package bitcode_test

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/reader"
)

// clangs are the commands of the releases that are tested. One writes typed pointers, as LLVM 14 and older did.
var clangs = []string{"clang-15", "clang-15 -Xclang -no-opaque-pointers", "clang-16", "clang-19", "clang-22"}

func runClang(t testing.TB, command, path string) []byte {
	t.Helper()
	words := strings.Fields(command)
	return testenv.Run(t, words[0], append(words[1:], "-w", "-emit-llvm", "-o", "-", path)...)
}

func hasTypedPointers(command string) bool { return strings.Contains(command, "-no-opaque-pointers") }

func readEitherForm(t *testing.T, source []byte) *ir.Module {
	t.Helper()
	m, err := reader.Parse("input", source)
	if err == nil {
		err = m.Verify()
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// hints are what the two upgrade differently: LLVM works out inrange, drops the attributes of the calls
// that it rewrites, and moves their declarations.
var hints = regexp.MustCompile(`inrange\([^)]*\) |(?:tail )?call .*@llvm\.(lifetime|masked).*| #\d+|attributes #.*\n|\n(; Function Attrs.*\n)?declare .*@llvm\..*\n`)

func TestReadsWhatClangWrites(t *testing.T) {
	commands := []string{
		"clang-22 -O0 -g -fno-discard-value-names", "clang-22 -O1 -fsanitize=address,undefined", "clang-22 -O2 -flto=thin",
		"clang-22 -O1 -ffp-model=strict -fstrict-vtable-pointers", "clang-22 -O1 -g --target=x86_64-pc-windows-msvc",
	}
	for _, clang := range clangs {
		commands = append(commands, clang+" -O2 -g -march=x86-64-v3")
	}
	for _, command := range commands {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			const path = "../text/testdata/features.cpp"
			data := runClang(t, command+" -c", path)
			got, want := disassemble(t, assemble(t, mustParse(t, data).String())), disassemble(t, assemble(t, disassemble(t, data)))
			if !strings.HasPrefix(command, "clang-22") {
				got, want = hints.ReplaceAllString(got, ""), hints.ReplaceAllString(want, "")
				if !hasTypedPointers(command) {
					readEitherForm(t, runClang(t, command+" -S", path))
				}
			}
			sameText(t, got, want)
		})
	}
}

func TestProgramsFromEachClangRun(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the code runs only on x86-64 Linux")
	}
	compile := func(t *testing.T, source []byte) []byte {
		var object bytes.Buffer
		if err := lathe.CompileSource(t.Context(), &object, "program", source, lathe.Options{VerifyAllocation: true}); err != nil {
			t.Fatal(err)
		}
		return object.Bytes()
	}
	for _, clang := range clangs {
		for _, level := range []string{" -O0", " -O2 -g"} {
			t.Run(clang+level, func(t *testing.T) {
				t.Parallel()
				forms := []string{" -c", " -S"}
				if hasTypedPointers(clang) {
					forms = forms[:1]
				}
				for _, form := range forms {
					object := tempFile(t, "program.o", compile(t, runClang(t, clang+level+form, "testdata/program.c")))
					testenv.Run(t, "gcc", object, "-o", object+".exe")
					if got, want := string(testenv.Run(t, object+".exe")), "one 15 1 2.00 19 85344 1024 60\n"; got != want {
						t.Errorf("with%s: got %q, want %q", form, got, want)
					}
				}
			})
		}
	}
	t.Run("same object from both forms", func(t *testing.T) {
		source := runClang(t, "clang-22 -O2 -g -S", "testdata/program.c")
		if !bytes.Equal(compile(t, source), compile(t, assemble(t, string(source)))) {
			t.Error("the objects differ")
		}
	})
}

func TestReadsWhatRustcWrites(t *testing.T) {
	version := string(testenv.Run(t, "rustc", "-vV"))
	if regexp.MustCompile(`LLVM version: (\d|1[0-4]|2[3-9])\.`).MatchString(version) {
		t.Skipf("this rustc is not built on LLVM 15 to 22:\n%s", version)
	}
	for _, level := range []string{"0", "2"} {
		dir := t.TempDir()
		testenv.Run(t, "rustc", "--edition=2021", "--crate-type=lib", "--emit=llvm-bc,llvm-ir", "-g", "-Copt-level="+level,
			"-Ccodegen-units=1", "--out-dir", dir, "testdata/library.rs")
		fromText := readEitherForm(t, readFile(t, filepath.Join(dir, "library.ll")))
		fromBitcode := readEitherForm(t, readFile(t, filepath.Join(dir, "library.bc")))
		sameText(t, disassemble(t, assemble(t, fromBitcode.String())), disassemble(t, assemble(t, fromText.String())))
	}
}

// TestLibdevice reads the one file of LLVM 3.8 bitcode that is still in wide use.
func TestLibdevice(t *testing.T) {
	path := filepath.Join(cmp.Or(os.Getenv("CUDA_HOME"), "/usr/local/cuda"), "nvvm/libdevice/libdevice.10.bc")
	data, err := os.ReadFile(path)
	if err != nil {
		t.Skipf("set CUDA_HOME to a CUDA toolkit: %v", err)
	}
	m, want := mustParse(t, data), readEitherForm(t, []byte(disassemble(t, data)))
	// LLVM spells out abs, converts from half with an intrinsic, and names what it adds. All else must be the same.
	differs := regexp.MustCompile(`llvm\.abs|fpext half|llvm\.ct(lz|pop)`)
	got, compared := readEitherForm(t, []byte(disassemble(t, assemble(t, m.String())))), 0
	numbers := regexp.MustCompile(` ?[#!]\d+|; Function Attrs.*\n`)
	for _, fn := range want.Functions() {
		if fn.IsDeclaration() {
			continue
		}
		if body := got.Function(fn.Name()).Body().String(); !differs.MatchString(body) {
			sameText(t, numbers.ReplaceAllString(body, ""), numbers.ReplaceAllString(fn.Body().String(), ""))
			compared++
		}
	}
	if compared < 300 {
		t.Errorf("only %d functions were compared", compared)
	}
}
