package main

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

// TestSuiteTellsRightFromWrong judges llc on tests that pass and fail in each way.
func TestSuiteTellsRightFromWrong(t *testing.T) {
	testenv.Tool(t, "gcc")
	const greets = "@s = constant [3 x i8] c\"hi\\00\"\ndeclare i32 @puts(ptr)\ndefine i32 @main() {\n call i32 @puts(ptr @s)\n ret i32 0\n}\n"
	for _, test := range []struct {
		name, module, expected string
		passes                 bool
	}{
		{"right output", greets, "hi\n", true},
		{"wrong output", greets, "ho\n", false},
		{"exit status", "define i32 @main() {\n ret i32 3\n}\n", "", false},
		{"no compile", "nonsense", "", false},
	} {
		dir := t.TempDir()
		for name, content := range map[string]string{"a.ll": test.module, "a.expected": test.expected} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		err := command().Run(t.Context(), []string{"corpus", "--compiler", testenv.Tool(t, "llc-22"), "suite", dir})
		if (err == nil) != test.passes {
			t.Errorf("%s: got the error %v", test.name, err)
		}
	}
}

func TestAverages(t *testing.T) {
	if odd, even := median([]float64{9, 1, 2}), median([]float64{9, 1, 2, 4}); odd != 2 || even != 3 {
		t.Errorf("the medians are %v and %v, want 2 and 3", odd, even)
	}
	if mean := geometricMean([]float64{2, 8}); math.Abs(mean-4) > 1e-9 {
		t.Errorf("the geometric mean of 2 and 8 is %v", mean)
	}
}
