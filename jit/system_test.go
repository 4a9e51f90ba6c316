//go:build (((linux && (amd64 || arm64)) || (darwin && arm64)) && !nopurego) || (windows && amd64)

package jit_test

import (
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/loader"
	"github.com/lathe-ir/lathe/internal/loader/foreign"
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
		must(must(jit.Func2[[]byte, bool, jit.Void](m, "write"))([]byte(path+"\x00"), strings.HasSuffix(path, "callback")))
		os.Exit(3)
	}
	for _, exitsAfter := range []string{"return", "callback"} {
		// Wine 8 lacks the call by which Go would remove a TempDir.
		file := must(os.CreateTemp("", "*"+exitsAfter))
		expect(t, "the error", file.Close(), nil)
		defer os.Remove(file.Name())
		path, child := file.Name(), testenv.Self(t, "-test.run=^TestStreamsAreFlushed$")
		child.Env = append(os.Environ(), childVariable+"="+path)
		output, _ := child.Output()
		expect(t, "the output", string(output), "hello")
		expect(t, "the file", readFile(path), "hello")
	}
}

func TestCallOfCThroughPointer(t *testing.T) {
	apply := must(jit.Func2[uintptr, int, int](load(t, "define i64 @apply(ptr %f, i64 %x) { %r = call i64 %f(i64 %x) ret i64 %r }", jit.Options{}), "apply"))
	expect(t, "llabs", must(apply(must(foreign.System(loader.CLibrary)).Lookup("llabs"), -4)), 4)
	expect(t, "a callback that Lathe does not know", must(apply(foreign.NewCallback(func(x int) int { grow(100); return x + 1 }), 4)), 5)
}

func TestCCallsModuleThatNeedsNoC(t *testing.T) {
	m := load(t, "declare i64 @back(i64) define i64 @f(i64 %x) { %r = call i64 @back(i64 %x) ret i64 %r }", jit.Options{
		Callbacks: map[string]any{"back": func(x int) int { return 2 * x }},
	})
	result := foreign.Call(uintptr(must(m.Address("f"))), 21)
	expect(t, "the result", result, 42)
}

// TestCRuntime has a program use the parts of C's library that not every system has in a shared library.
func TestCRuntime(t *testing.T) {
	m := load(t, fromClang(t, lathe.HostTriple(), "runtime.c"), jit.Options{})
	expect(t, "the line that fails", must(must(jit.Func0[int32](m, "check"))()), 0)
}

func TestEachThreadHasItsOwnVariables(t *testing.T) {
	m := load(t, `
		@count = thread_local global i64 40
		define i64 @next() { %old = atomicrmw add ptr @count, i64 1 monotonic ret i64 %old }`, jit.Options{})
	next := must(jit.Func0[int](m, "next"))
	var started, threads sync.WaitGroup
	started.Add(3)
	for range 3 {
		threads.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			first := must(next())
			started.Done()
			started.Wait()
			expect(t, "the counts", [2]int{first, must(next())}, [2]int{40, 41})
		})
	}
	threads.Wait()
}
