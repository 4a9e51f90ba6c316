//go:build (amd64 || arm64) && !nopurego

package jit_test

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/jit"
)

func TestNoMemoryIsWritableAndExecutable(t *testing.T) {
	m := load(t, readFile("testdata/calls.ll"), jit.Options{})
	must(must(jit.Func0[int](m, "answer"))())
	maps := readFile("/proc/self/maps")
	expect(t, "having code in memory", images() > 0, true)
	expect(t, "having such memory", strings.Contains(maps, " rwx"), false)
}

// TestImageThatOutlivesClose has the loader keep a closed module, whose descriptor the next one then gets.
func TestImageThatOutlivesClose(t *testing.T) {
	pinned := load(t, `
		declare i32 @dladdr(ptr, ptr)
		declare ptr @dlopen(ptr, i32)
		define ptr @f() {
		  %info = alloca [4 x ptr]
		  call i32 @dladdr(ptr @f, ptr %info)
		  %path = load ptr, ptr %info
		  %handle = call ptr @dlopen(ptr %path, i32 2)
		  ret ptr %handle
		}`, jit.Options{})
	expect(t, "having a handle", must(must(jit.Func0[uintptr](pinned, "f"))()) != 0, true)
	expect(t, "the error", pinned.Close(), nil)
	m, f := constant(t, 9)
	defer m.Close()
	expect(t, "the result", must(f()), 9)
}

// usage is what the process holds.
type usage struct{ descriptors, images, mappings, goBytes, cBytes int }

func TestNothingLeaks(t *testing.T) {
	cBytes := must(jit.Func0[int](load(t, `
		declare void @mallinfo2(ptr sret([10 x i64]))
		define i64 @used() {
		  %info = alloca [10 x i64]
		  call void @mallinfo2(ptr sret([10 x i64]) %info)
		  %field = getelementptr i64, ptr %info, i64 7
		  %used = load i64, ptr %field
		  ret i64 %used
		}`, jit.Options{}), "used"))
	// The module has no named struct, whose derived types would fill the bounded cache of types meanwhile.
	source := []byte(readFile("testdata/lifecycle.ll"))
	after := func(rounds int) usage {
		for range rounds {
			events := 0
			m := must(jit.CompileSource(t.Context(), "lifecycle.ll", source, jit.Options{Callbacks: map[string]any{"note": func(int32) { events++ }}}))
			must(must(jit.Func0[jit.Void](m, "work"))())
			if err := m.Close(); err != nil || events != 7 {
				t.Fatalf("after %d events Close gave %v", events, err)
			}
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // pools let go at the second
		runtime.ReadMemStats(&stats)
		return usage{len(must(os.ReadDir("/proc/self/fd"))), images(), strings.Count(readFile("/proc/self/maps"), "\n"), int(stats.HeapAlloc), must(cBytes())}
	}
	rounds := 10000
	if testing.Short() {
		rounds = 1000
	}
	first, last := after(200), after(rounds)
	t.Logf("before %+v\nafter  %+v", first, last)
	// The slack is for the runtime's new threads. At full length it is less than the smallest allocation in each round.
	const mappingSlack, byteSlack = 64, 64 << 10
	if last.descriptors != first.descriptors || last.images != first.images || last.mappings > first.mappings+mappingSlack ||
		last.goBytes > first.goBytes+byteSlack || last.cBytes > first.cBytes+byteSlack {
		t.Error("something has leaked")
	}
}

func TestLibrariesAndKeptFiles(t *testing.T) {
	dir := t.TempDir()
	load(t, readFile("testdata/calls.ll"), jit.Options{KeepIn: dir})
	kept := must(filepath.Glob(filepath.Join(dir, "*.so")))
	if len(kept) != 1 {
		t.Fatalf("the kept files are %q, want one", kept)
	}
	file := must(elf.Open(kept[0]))
	defer file.Close()
	namesInternal := func(s elf.Symbol) bool { return s.Name == "digit" && s.Size > 0 && elf.ST_TYPE(s.Info) == elf.STT_FUNC }
	expect(t, "naming an internal function", slices.ContainsFunc(must(file.Symbols()), namesInternal), true)

	user := load(t, "declare i64 @answer() define i64 @f() { %r = call i64 @answer() ret i64 %r }", jit.Options{Libraries: kept})
	expect(t, "the library's result", must(must(jit.Func0[int](user, "f"))()), 42)
}

func TestDebuggerNamesFunctions(t *testing.T) {
	testenv.NotEmulated(t)
	output := testenv.Run(t, "gdb", "-batch", "-nx", "-ex", "set breakpoint pending on", "-ex", "break digit",
		"-ex", "run", "-ex", "backtrace 3", "--args", os.Args[0], "-test.run", "^TestArgumentsAndResults$")
	for _, frame := range []string{"in digit ()", "in four ()"} {
		if !strings.Contains(string(output), frame) {
			t.Errorf("the backtrace lacks %q:\n%s", frame, output)
		}
	}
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
