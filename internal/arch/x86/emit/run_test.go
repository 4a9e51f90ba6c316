package emit_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

// compile returns the path of an object or an assembly file for a file of IR.
func compile(t *testing.T, path string, options lathe.Options) string {
	t.Helper()
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	options.VerifyAllocation = true
	if err := lathe.CompileSource(t.Context(), &out, path, source, options); err != nil {
		t.Fatal(err)
	}
	output := filepath.Join(t.TempDir(), map[lathe.Format]string{lathe.Object: "out.o", lathe.Assembly: "out.s"}[options.Format])
	if err := os.WriteFile(output, out.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return output
}

// linkAndRun returns what a program prints when it is given args.
func linkAndRun(t *testing.T, inputs []string, args ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	testenv.Run(t, "gcc", append(inputs, "-o", program)...)
	out, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

// runsAsWithLLC links a file of IR with other files, and compares the program with the one from llc.
func runsAsWithLLC(t *testing.T, path string, others ...string) {
	t.Helper()
	reference := filepath.Join(t.TempDir(), "llc.o")
	testenv.Run(t, "llc-22", "-O0", "-relocation-model=pic", "-filetype=obj", path, "-o", reference)
	want := linkAndRun(t, append([]string{reference}, others...), "reference")
	for name, test := range map[string]struct {
		options lathe.Options
		flags   []string
	}{
		"object":   {},
		"assembly": {options: lathe.Options{Format: lathe.Assembly}, flags: []string{"-Wa,--fatal-warnings"}},
		"static":   {lathe.Options{RelocationModel: lathe.Static, FunctionSections: true}, []string{"-no-pie", "-Wl,--gc-sections"}},
	} {
		t.Run(name, func(t *testing.T) {
			args := append(append([]string{compile(t, path, test.options)}, others...), test.flags...)
			if got := linkAndRun(t, args); got != want {
				t.Errorf("printed\n%s\nwant\n%s", got, want)
			}
		})
	}
}

func TestEveryInstructionUnwinds(t *testing.T) {
	stepper := filepath.Join(t.TempDir(), "step.o")
	testenv.Run(t, "gcc", "-O1", "-c", "testdata/step.c", "-o", stepper)
	// The lazy binder's own unwind tables are not at issue.
	runsAsWithLLC(t, "testdata/frames.ll", stepper, "-Wl,-z,now")
}

func TestExceptions(t *testing.T) {
	thrower := filepath.Join(t.TempDir(), "thrower.o")
	testenv.Run(t, "clang++-22", "-c", "-fPIC", "testdata/thrower.cpp", "-o", thrower)
	for _, level := range []string{"-O0", "-O2"} {
		t.Run(level, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "catcher.ll")
			testenv.Run(t, "clang++-22", "-std=c++14", "-w", level, "-S", "-emit-llvm", "testdata/catcher.cpp", "-o", path)
			runsAsWithLLC(t, path, thrower, "-lstdc++")
		})
	}
}
