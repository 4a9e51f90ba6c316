//go:build (((linux && (amd64 || arm64)) || (darwin && arm64)) && !nopurego) || (windows && amd64)

package jit_test

import (
	"io/fs"
	"os"
	"path"
	"runtime"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/text"
	"github.com/lathe-ir/lathe/jit"
)

// TestSelfCheckingPrograms runs every testdata/run/*.ll in the repository, with and without the optimiser. Each has a main that returns zero.
func TestSelfCheckingPrograms(t *testing.T) {
	if runtime.GOARCH != "amd64" || !onLinux {
		t.Skip("the programs are for x86-64 Linux")
	}
	root, found := os.DirFS(".."), 0
	err := fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".ll" && strings.HasSuffix(path.Dir(name), "testdata/run") {
			found++
			for _, cpu := range []string{"x86-64", "native"} {
				for mode, optimize := range map[string]lathe.Optimization{"plain": lathe.OptimizeNever, "optimised": lathe.OptimizeAlways} {
					t.Run(path.Join(name, cpu, mode), func(t *testing.T) {
						runMain(t, must(text.Parse(name, must(fs.ReadFile(root, name)))), cpu, optimize)
					})
				}
			}
		}
		return err
	})
	if err != nil || found == 0 {
		t.Fatalf("found %d programs, and the error %v", found, err)
	}
}

func runMain(t *testing.T, source *ir.Module, cpu string, optimize lathe.Optimization) {
	m, err := jit.Compile(t.Context(), source, jit.Options{Compiler: lathe.Options{Target: lathe.Target{CPU: cpu}, VerifyAllocation: true, Optimize: optimize}})
	if err != nil && strings.Contains(err.Error(), "this processor lacks") {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	var status int32
	switch len(source.Function("main").FunctionType().Params()) {
	case 0:
		status = must(must(jit.Func0[int32](m, "main"))())
	case 1:
		status = must(must(jit.Func1[int32, int32](m, "main"))(1))
	default:
		status = must(must(jit.Func2[int32, []*byte, int32](m, "main"))(1, []*byte{new(byte), nil}))
	}
	expect(t, "the status", status, 0)
}

func TestCPlusPlus(t *testing.T) {
	if runtime.GOOS == "darwin" {
		t.Skip("exceptions are refused")
	}
	source := fromClang(t, lathe.HostTriple(), "features.cpp")
	for range 2 {
		m := load(t, source, jit.Options{})
		expect(t, "the status", must(must(jit.Func0[int32](m, "main"))()), 0)
		expect(t, "the error", m.Close(), nil)
	}
}
