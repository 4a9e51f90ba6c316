package vectorize_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/stress/nests"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/tablegen"
)

// compile returns the output and the log for a C file, as clang gives it with no pass run.
func compile(t *testing.T, path string, options lathe.Options, flags ...string) (output []byte, log string) {
	t.Helper()
	raw := testenv.Run(t, "clang-22", slices.Concat(flags, []string{
		"--target=x86_64-linux-gnu", "-march=x86-64-v3", "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", path, "-o", "-",
	})...)
	var out, printed bytes.Buffer
	options.Log = &printed
	if err := lathe.CompileSource(t.Context(), &out, "raw.ll", raw, options); err != nil {
		t.Fatal(err)
	}
	return out.Bytes(), printed.String()
}

// eachExpectation visits the lines of code that end in a comment.
func eachExpectation(t *testing.T, path string, visit func(line int, code, comment string)) {
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(string(source), "\n") {
		if code, comment, ok := strings.Cut(line, " // "); ok {
			visit(i+1, code, comment)
		}
	}
}

func TestRemarks(t *testing.T) {
	_, log := compile(t, "testdata/remarks.c", lathe.Options{Remarks: true}, "-g")
	eachExpectation(t, "testdata/remarks.c", func(line int, _, want string) {
		if got := regexp.MustCompile(fmt.Sprintf(`remarks\.c:%d:.*`, line)).FindAllString(log, -1); !strings.Contains(strings.Join(got, "\n"), ": "+want) {
			t.Errorf("line %d: got %q, want %q", line, got, want)
		}
	})
}

func codeOf(assembly []byte, name string) string {
	return string(regexp.MustCompile(`(?ms)^` + name + `:.*?\.size`).Find(assembly))
}

func TestStraightLines(t *testing.T) {
	assembly, _ := compile(t, "testdata/straight.c", lathe.Options{Format: lathe.Assembly})
	checkInstructions(t, "testdata/straight.c", assembly)
}

// checkInstructions looks in each function for the instruction that its comment names.
func checkInstructions(t *testing.T, path string, assembly []byte) {
	eachExpectation(t, path, func(_ int, code, want string) {
		if got := codeOf(assembly, regexp.MustCompile(`(\w+)\(`).FindStringSubmatch(code)[1]); !strings.Contains(got, want) {
			t.Errorf("no %s in\n%s", want, got)
		}
	})
}

func TestNEONWidensOperandsAtNoCost(t *testing.T) {
	const path = "testdata/widening.c"
	raw := testenv.Run(t, "clang-22", "--target=aarch64-linux-gnu", "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", path, "-o", "-")
	var assembly bytes.Buffer
	if err := lathe.CompileSource(t.Context(), &assembly, "raw.ll", raw, lathe.Options{Format: lathe.Assembly}); err != nil {
		t.Fatal(err)
	}
	checkInstructions(t, path, assembly.Bytes())
}

func TestExtensionTakesPlainLoops(t *testing.T) {
	description, err := tablegen.ReadFile("testdata/wide.td")
	if err != nil {
		t.Fatal(err)
	}
	target, err := lathe.Target{}.Extend(description)
	if err != nil {
		t.Fatal(err)
	}
	assembly, _ := compile(t, "testdata/remarks.c", lathe.Options{Target: target, Format: lathe.Assembly})
	if code := codeOf(assembly, "add"); !strings.Contains(code, "wadd") {
		t.Errorf("the extension's addition is not used in\n%s", code)
	}
	if code := codeOf(assembly, "least"); strings.Contains(code, "wload") {
		t.Errorf("the extension has no minimum, but is used in\n%s", code)
	}
}

func TestDebugInformationChangesNoCode(t *testing.T) {
	path := t.TempDir() + "/nests.c"
	if err := os.WriteFile(path, []byte(nests.Source(0, 200)), 0o666); err != nil {
		t.Fatal(err)
	}
	text := func(flags ...string) []byte {
		object, _ := compile(t, path, lathe.Options{}, append(flags, nests.Flags...)...)
		file, err := elf.NewFile(bytes.NewReader(object))
		if err != nil {
			t.Fatal(err)
		}
		code, err := file.Section(".text").Data()
		if err != nil {
			t.Fatal(err)
		}
		return code
	}
	if !bytes.Equal(text(), text("-g")) {
		t.Error("the code differs with -g")
	}
}
