package pipeline_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

// TestPoisonedStack runs programs that check themselves, with the stack overwritten as it is freed.
func TestPoisonedStack(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the programs are for x86-64 Linux")
	}
	paths, _ := filepath.Glob("../../../testdata/run/*.ll")
	for _, path := range append(paths, inputs(t, "poison")...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			var out bytes.Buffer
			if err := lathe.CompileSource(t.Context(), &out, path, source, lathe.Options{Optimize: lathe.OptimizeNever, PoisonStack: true}); err != nil {
				t.Fatal(err)
			}
			program := filepath.Join(t.TempDir(), "program")
			if err := os.WriteFile(program+".o", out.Bytes(), 0o666); err != nil {
				t.Fatal(err)
			}
			testenv.Run(t, "gcc", program+".o", "-o", program, "-lm", "-latomic", "-lstdc++")
			testenv.Run(t, program)
		})
	}
}
