package variables_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

// seen links a program, and returns the value of each variable that gdb shows at each of its stops.
func seen(t *testing.T, args ...string) map[string]string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	testenv.Run(t, "clang-22", append(args, "-o", program)...)
	values := map[string]string{}
	for line := range strings.Lines(string(testenv.Run(t, "gdb", "-nx", "-batch", "-x", "testdata/stops.py", program))) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok && name[0] == '@' {
			values[name] = value
		}
	}
	return values
}

func TestValuesAreThoseOfUnoptimisedCode(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the program is for x86-64 Linux")
	}
	want := seen(t, "-O0", "-g", "testdata/stops.c")
	for name, test := range map[string]struct {
		flags  []string
		format lathe.Format
	}{
		"object":    {flags: []string{"-g"}},
		"assembly":  {[]string{"-g"}, lathe.Assembly},
		"version 4": {flags: []string{"-gdwarf-4"}},
		"raw":       {flags: []string{"-g", "-Xclang", "-disable-llvm-passes"}},
	} {
		t.Run(name, func(t *testing.T) {
			source := testenv.Run(t, "clang-22", append(test.flags, "-O2", "-fno-unroll-loops", "-S", "-emit-llvm", "testdata/stops.c", "-o", "-")...)
			var out bytes.Buffer
			if err := lathe.CompileSource(t.Context(), &out, "stops.ll", source, lathe.Options{Format: test.format}); err != nil {
				t.Fatal(err)
			}
			path := filepath.Join(t.TempDir(), map[lathe.Format]string{lathe.Object: "out.o", lathe.Assembly: "out.s"}[test.format])
			if err := os.WriteFile(path, out.Bytes(), 0o666); err != nil {
				t.Fatal(err)
			}
			got := seen(t, "-fno-integrated-as", path)
			for variable, value := range got {
				if value != want[variable] {
					t.Errorf("%s is %s, want %s", variable, value, want[variable])
				}
			}
			// Some are not yet assigned, and some no longer needed.
			if t.Logf("%d of %d values are shown", len(got), len(want)); len(got) < len(want)/2 {
				t.Error("that is too few")
			}
		})
	}
}
