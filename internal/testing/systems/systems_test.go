package systems

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

const windowsTriple, macOSTriple = "x86_64-w64-windows-gnu", "arm64-apple-macosx13.0.0"

// compiler returns the path of the object for some IR.
type compiler func(t *testing.T, triple, source string) string

func temporary(t *testing.T, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func byLathe(t *testing.T, triple, source string) string {
	var out bytes.Buffer
	options := lathe.Options{Target: lathe.Target{Triple: triple}, VerifyAllocation: true, Optimize: lathe.OptimizeNever}
	if err := lathe.CompileSource(t.Context(), &out, "test.ll", []byte(source), options); err != nil {
		t.Fatal(err)
	}
	return temporary(t, "lathe.o", out.Bytes())
}

func byLLC(t *testing.T, triple, source string) string {
	path := temporary(t, "llc.ll", []byte(source))
	testenv.Run(t, "llc-22", "-O1", "-mtriple="+triple, "-filetype=obj", path, "-o", path+".o")
	return path + ".o"
}

func clangIR(t *testing.T, triple, name string, flags ...string) string {
	return string(testenv.Run(t, "clang-22", append(flags, "--target="+triple, "-S", "-emit-llvm", "-o", "-", filepath.Join("testdata", name))...))
}

func outputOf(t *testing.T, program *exec.Cmd) string {
	output, err := program.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return strings.ReplaceAll(string(output), "\r", "")
}

// macOS returns a function that links objects and runs them, and returns what they print.
func macOS(t *testing.T) func(t *testing.T, objects ...string) string {
	system := testenv.NewMacOS(t)
	return func(t *testing.T, objects ...string) string {
		return outputOf(t, system.Command(t, filepath.Join(t.TempDir(), "program"), objects...))
	}
}

// windows is the same for Wine.
func windows(t *testing.T) func(t *testing.T, objects ...string) string {
	wine := testenv.StartWine(t)
	return func(t *testing.T, objects ...string) string {
		path := filepath.Join(t.TempDir(), "program.exe")
		testenv.Run(t, testenv.MinGW, append(objects, "-o", path)...)
		return outputOf(t, wine.Command(path))
	}
}

func TestCallsAgreeWithLLC(t *testing.T) {
	for _, system := range []struct {
		triple  string
		start   func(*testing.T) func(*testing.T, ...string) string
		unnamed []string
	}{
		{macOSTriple, macOS, []string{"i32", "i64", "double", "ptr", "i128", "<4 x i32>"}},
		{windowsTriple, windows, []string{"i64", "double", "ptr"}}, // llc's va_arg steps wrongly over an i32
	} {
		t.Run(system.triple, func(t *testing.T) {
			run := system.start(t)
			callers, callees := randomCalls(300, system.unnamed)
			for i, compilers := range [][2]compiler{{byLathe, byLLC}, {byLLC, byLathe}} {
				if wrong := run(t, compilers[0](t, system.triple, callers), compilers[1](t, system.triple, callees)); wrong != "done\n" {
					t.Errorf("with Lathe's %s, these calls went wrong:\n%s", [...]string{"callers", "callees"}[i], wrong)
				}
			}
		})
	}
}

func TestMachOProgram(t *testing.T) {
	run := macOS(t)
	for _, level := range []string{"-O0", "-O2"} {
		first, second := clangIR(t, macOSTriple, "macos_first.c", level, "-g", "-fcommon"), clangIR(t, macOSTriple, "macos_second.c", level, "-fcommon")
		object := byLathe(t, macOSTriple, first)
		const want = "order 123, weak 2 0, thread 6 0, common 4, table 70, label 9, stack 15, named 8, 1.5 text\n"
		if got := run(t, object, byLathe(t, macOSTriple, second)); got != want {
			t.Errorf("%s: got %q", level, got)
		}
		testenv.Run(t, "llvm-dwarfdump-22", "--verify", object)
		if headers := string(testenv.Run(t, "llvm-objdump-22", "--macho", "--private-headers", object)); !strings.Contains(headers, "minos 13.0") {
			t.Errorf("the build version is missing from\n%s", headers)
		}
	}
}

func TestMachOExceptions(t *testing.T) {
	run := macOS(t)
	for _, level := range []string{"-O0", "-O2"} {
		object := byLathe(t, macOSTriple, clangIR(t, macOSTriple, "macos_throws.cpp", level))
		if got := run(t, object); got != "caught a, cleanup, caught 7, kept 1031 2\n" {
			t.Errorf("%s: got %q", level, got)
		}
		// Only the function that needs DWARF has it.
		if frames := string(testenv.Run(t, "llvm-objdump-22", "--dwarf=frames", object)); strings.Count(frames, " FDE ") != 1 {
			t.Errorf("%s: the call frames are\n%s", level, frames)
		}
	}
}

// Neither system's C library has sincos.
func TestSinCosCallsStandardFunctions(t *testing.T) {
	const source = "define {float, float} @f(float %x) { %r = call {float, float} @llvm.sincos(float %x) ret {float, float} %r }"
	for triple, want := range map[string]string{macOSTriple: "_cosf\n_sinf\n", "x86_64-pc-windows-msvc": "cosf\nsinf\n"} {
		if got := string(testenv.Run(t, "llvm-nm-22", "--undefined-only", "--just-symbol-name", byLathe(t, triple, source))); got != want {
			t.Errorf("for %s it calls %q", triple, got)
		}
	}
}
