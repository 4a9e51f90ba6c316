package expand_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/optimize/expand"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir/text"
)

func read(t *testing.T, name string) []byte {
	source, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return source
}

// run checks that LLVM accepts the lowered IR, and that the program, linked with the others, returns 0.
func run(t *testing.T, source []byte, others ...string) {
	t.Helper()
	path := func(name string) string { return filepath.Join(t.TempDir(), name) }
	lowered, object, program := path("lowered.ll"), path("program.o"), path("program")
	m, err := text.Parse("test.ll", source)
	if err != nil {
		t.Fatal(err)
	}
	before := m.String()
	var out bytes.Buffer
	if err := lathe.Compile(t.Context(), &out, m, lathe.Options{}); err != nil || m.String() != before {
		t.Fatalf("the compile gives %v, or has changed the module", err)
	}
	if _, err := (expand.Options{}).InPlace(m); err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(m.Verify(), os.WriteFile(lowered, []byte(m.String()), 0o666), os.WriteFile(object, out.Bytes(), 0o666)); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, "opt-22", "-disable-output", "-disable-auto-upgrade-debug-info", "-passes=verify", lowered)
	testenv.Run(t, "clang++-22", append(others, object, "-o", program)...)
	testenv.Run(t, program)
}

func TestCoroutinesOfClang(t *testing.T) {
	for _, clang := range []string{"clang++-22 -O0 -g", "clang++-22 -O2", "clang++-15"} {
		t.Run(clang, func(t *testing.T) {
			command := strings.Fields(clang + " -std=c++20 -Xclang -disable-llvm-passes -S -emit-llvm -o - testdata/coroutines.cpp")
			run(t, testenv.Run(t, command[0], command[1:]...))
		})
	}
}

func TestGenerator(t *testing.T) { run(t, read(t, "generator.ll")) }

func TestShadowStack(t *testing.T) { run(t, read(t, "roots.ll"), "testdata/collector.cpp") }

func TestRefusals(t *testing.T) {
	const begin = "%id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)\n%h = call ptr @llvm.coro.begin(token %id, ptr %p)\n"
	const suspend = "%s = call i8 @llvm.coro.suspend(token none, i1 false)\n"
	for want, body := range map[string]string{
		"only switched-resume":            "%id = call token @llvm.coro.id.retcon(i32 0)",
		"must have the type":              "call void @llvm.coro.resume(i32 0)",
		"calls llvm.coro.begin":           suspend,
		"must come after llvm.coro.begin": suspend + begin,
		"size is not constant":            begin + "%a = alloca i8, i32 %n\n" + suspend + "%x = load i8, ptr %a",
		"cannot live across":              begin + "%a = alloca i8, i32 %n\n" + suspend + "store i8 0, ptr %a",
		"needs an alloca":                 "call void @llvm.gcroot(ptr %p, ptr null)",
	} {
		source := "define void @f(ptr %p, i32 %n) presplitcoroutine gc \"shadow-stack\" {\n" + body + "\nret void\n}"
		if err := lathe.CompileSource(t.Context(), io.Discard, "", []byte(source), lathe.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
