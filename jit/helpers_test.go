//go:build linux && (amd64 || arm64)

package jit_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/jit"
)

var clangTarget = "--target=" + map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH] + "-linux-gnu"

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
