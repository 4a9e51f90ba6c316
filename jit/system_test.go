//go:build linux && (amd64 || arm64) && !nopurego

package jit_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/jit"
)

const childVariable = "LATHE_TEST_CHILD"

// TestStreamsAreFlushed has a child write through C's streams, and exit with the module open.
func TestStreamsAreFlushed(t *testing.T) {
	if path := os.Getenv(childVariable); path != "" {
		m := load(t, `
			declare ptr @fopen(ptr, ptr)
			declare i32 @fputs(ptr, ptr)
			declare i32 @printf(ptr, ...)
			declare void @leave()
			@mode = constant [2 x i8] c"w\00"
			@text = constant [6 x i8] c"hello\00"
			define void @write(ptr %path, i1 %leave) {
			  %file = call ptr @fopen(ptr %path, ptr @mode)
			  call i32 @fputs(ptr @text, ptr %file)
			  call i32 (ptr, ...) @printf(ptr @text)
			  br i1 %leave, label %exit, label %return
			exit:
			  call void @leave()
			  unreachable
			return:
			  ret void
			}`, jit.Options{Callbacks: map[string]any{"leave": func() { os.Exit(3) }}})
		must(must(jit.Func2[[]byte, bool, jit.Void](m, "write"))([]byte(path+"\x00"), filepath.Base(path) == "callback"))
		os.Exit(3)
	}
	for _, exitsAfter := range []string{"return", "callback"} {
		path, child := filepath.Join(t.TempDir(), exitsAfter), testenv.Self(t, "-test.run=^TestStreamsAreFlushed$")
		child.Env = append(os.Environ(), childVariable+"="+path)
		output, _ := child.Output()
		expect(t, "the output", string(output), "hello")
		expect(t, "the file", readFile(path), "hello")
	}
}

func TestCallOfCThroughPointer(t *testing.T) {
	apply := must(jit.Func2[uintptr, int, int](load(t, "define i64 @apply(ptr %f, i64 %x) { %r = call i64 %f(i64 %x) ret i64 %r }", jit.Options{}), "apply"))
	expect(t, "labs", must(apply(must(purego.Dlsym(purego.RTLD_DEFAULT, "labs")), -4)), 4)
	expect(t, "a callback of purego's", must(apply(purego.NewCallback(func(x int) int { grow(100); return x + 1 }), 4)), 5)
}

func TestCCallsModuleThatNeedsNoC(t *testing.T) {
	m := load(t, "declare i64 @back(i64) define i64 @f(i64 %x) { %r = call i64 @back(i64 %x) ret i64 %r }", jit.Options{
		Callbacks: map[string]any{"back": func(x int) int { return 2 * x }},
	})
	result, _, _ := purego.SyscallN(uintptr(must(m.Address("f"))), 21)
	expect(t, "the result", result, 42)
}

func TestThreadLocalImportsFollowTheOrderOfSearch(t *testing.T) {
	// The C library has a thread-local errno too.
	const user = "@errno = external thread_local global i32 define i32 @f() { %p = call ptr @llvm.threadlocal.address(ptr @errno) %v = load i32, ptr %p ret i32 %v }"
	first, second := load(t, "@errno = thread_local global i32 1001", jit.Options{}), load(t, "@errno = thread_local global i32 1002", jit.Options{})
	dir := t.TempDir()
	load(t, "@errno = thread_local global i32 1003", jit.Options{KeepIn: dir})
	library := must(filepath.Glob(dir + "/*.so"))
	for want, options := range map[int32]jit.Options{
		1001: {Modules: []*jit.Module{load(t, "@v = global i8 0", jit.Options{}), first, second}},
		1002: {Modules: []*jit.Module{second, first}, Libraries: library},
		1003: {Libraries: library},
	} {
		expect(t, "the value", must(must(jit.Func0[int32](load(t, user, options), "f"))()), want)
	}
	for want, options := range map[string]jit.Options{
		"Options.Symbols cannot give it":   {Symbols: map[string]unsafe.Pointer{"errno": unsafe.Pointer(new(int32))}, Modules: []*jit.Module{first}},
		"thread-local in only one of this": {Modules: []*jit.Module{load(t, "@errno = global i32 0", jit.Options{}), first}},
	} {
		expectError(t, errorOf(jit.CompileSource(t.Context(), "test.ll", []byte(user), options)), want)
	}
}

func TestKeepInNeedsNoProc(t *testing.T) {
	if dir := os.Getenv(childVariable); dir != "" {
		const source = "declare i64 @labs(i64) define i64 @f(i64 %x) { %r = call i64 @labs(i64 %x) nobuiltin ret i64 %r }"
		expectError(t, errorOf(jit.CompileSource(t.Context(), "test.ll", []byte(source), jit.Options{})), "unless Options.KeepIn is set")
		expect(t, "the result", must(must(jit.Func1[int, int](load(t, source, jit.Options{KeepIn: dir}), "f"))(-3)), 3)
		return
	}
	testenv.NotEmulated(t)
	hide := []string{"--user", "--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs none /proc && exec "$@"`, "sh"}
	if exec.Command(testenv.Tool(t, "unshare"), append(hide, "true")...).Run() != nil {
		t.Skip("a process cannot have its own mounts")
	}
	child := exec.CommandContext(t.Context(), "unshare", append(hide, os.Args[0], "-test.v", "-test.run=^TestKeepInNeedsNoProc$")...)
	child.Env = append(os.Environ(), childVariable+"="+t.TempDir())
	if output, err := child.CombinedOutput(); err != nil || !strings.Contains(string(output), "--- PASS") {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestModuleHasWhatAStaticLinkWouldGive(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the program is for x86-64")
	}
	program := filepath.Join(t.TempDir(), "linked")
	testenv.Run(t, "clang-22", "-O1", "-o", program, "testdata/linked.c", "-lm")
	m := load(t, string(testenv.Run(t, "clang-22", "-O1", "-c", "-emit-llvm", "-o", "-", "testdata/linked.c")), jit.Options{})
	report := make([]byte, 8192)
	size := must(must(jit.Func1[[]byte, int](m, "report"))(report))
	expect(t, "the report", string(report[:size]), string(testenv.Run(t, program)))
}
