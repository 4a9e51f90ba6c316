//go:build (linux && (amd64 || arm64)) || (windows && amd64) || (darwin && arm64 && !nopurego)

package jit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/jit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load(t testing.TB, source string, options jit.Options) *jit.Module {
	t.Helper()
	m, err := jit.CompileSource(t.Context(), "test.ll", []byte(source), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := m.Close(); err != nil {
			t.Error(err)
		}
	})
	return m
}

// irVariable names a folder that holds what fromClang returns, for a run in which clang cannot be started.
const irVariable = "LATHE_TEST_IR"

// fromClang returns the IR of a file in testdata.
func fromClang(t *testing.T, triple, name string) string {
	if dir := os.Getenv(irVariable); dir != "" {
		return readFile(filepath.Join(dir, name))
	}
	args := []string{"--target=" + triple, "-O1", "-g", "-c", "-emit-llvm", "-o", "-", "testdata/" + name}
	if name == "runtime.c" { // the others may have to load without a C library
		args = append(args, "-fstack-protector")
	}
	return string(testenv.Run(t, "clang-22", args...))
}

const onLinux = runtime.GOOS == "linux"

func readFile(path string) string { return string(must(os.ReadFile(path))) }

func expect[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v, want one with %q", err, want)
	}
}

func errorOf[T any](_ T, err error) error { return err }

// eachWay runs a test for each way in which a module can be loaded and called. The test adds extra to its modules.
func eachWay(t *testing.T, test func(t *testing.T, extra string)) {
	t.Run("own stack", func(t *testing.T) { test(t, "") })
	t.Run("function pointers", func(t *testing.T) { test(t, "\ndefine void @test.call(ptr %f) { call void %f() ret void }") })
	if jit.HasC {
		t.Run("C library", func(t *testing.T) { test(t, "\ndeclare ptr @malloc(i64) @test.malloc = global ptr @malloc") })
	}
}

func constant(t *testing.T, value int) (*jit.Module, func() (int, error)) {
	source := fmt.Sprintf("@v = global i64 %d define i64 @f() { %%v = load i64, ptr @v ret i64 %%v }", value)
	m := must(jit.CompileSource(t.Context(), "constant.ll", []byte(source), jit.Options{}))
	return m, must(jit.Func0[int](m, "f"))
}

// images counts the mappings of the modules that the dynamic loader has loaded, which only Linux's does.
func images() int {
	if !onLinux {
		return 0
	}
	return strings.Count(readFile("/proc/self/maps"), "/memfd:lathe")
}
