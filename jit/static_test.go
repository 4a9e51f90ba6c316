//go:build linux && (amd64 || arm64)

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

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/jit"
)

func TestStaticBuildNamesWhatNeedsC(t *testing.T) {
	if jit.HasC {
		t.Skip("the build has a C library")
	}
	for source, want := range map[string]string{
		"declare i32 @puts(ptr)\n@p = global ptr @puts": "test.ll:1:13: error: undefined symbol: @puts",
		"@own = thread_local global i32 0":              "@own is thread-local, which needs a C library",
	} {
		expectError(t, errorOf(jit.CompileSource(t.Context(), "test.ll", []byte(source), jit.Options{})), want)
	}
	expectError(t, errorOf(jit.CompileSource(t.Context(), "test.ll", []byte("@v = global i8 0"), jit.Options{Libraries: []string{"libz.so.1"}})), "libz.so.1")
}

// TestStaticBuild runs this package's tests in a static build, under gdb and in an empty root as well.
func TestStaticBuild(t *testing.T) {
	if testenv.NotEmulated(t); !jit.HasC {
		t.Skip("this is the static build")
	}
	root := t.TempDir()
	program := filepath.Join(root, "static.test")
	build := exec.CommandContext(t.Context(), testenv.Tool(t, "go"), "test", "-c", "-vet=off", "-tags=nopurego", "-o", program, ".")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	file := must(elf.Open(program))
	defer file.Close()
	expect(t, "needing a dynamic loader", slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }), false)
	if output, err := exec.CommandContext(t.Context(), program, "-test.short").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
	t.Run("empty root", func(t *testing.T) {
		chroot := testenv.Tool(t, "chroot")
		if exec.Command(chroot, "/", "true").Run() != nil {
			t.Skip("chroot is not permitted")
		}
		output, err := exec.CommandContext(t.Context(), chroot, root, "/static.test", "-test.v", "-test.run=^(TestWideArithmetic|TestCallbackErrorEndsTheCall|TestCallOfWildAddress)$").CombinedOutput()
		if err != nil || strings.Count(string(output), "\n--- PASS") != 3 {
			t.Errorf("%v\n%s", err, output)
		}
	})
	t.Run("gdb", func(t *testing.T) {
		output := testenv.Run(t, "gdb", "-batch", "-nx", "-ex", "set breakpoint pending on", "-ex", "break inner", "-ex", "handle all nostop noprint pass",
			"-ex", "run", "-ex", "backtrace 3", "--args", program, "-test.run", "^TestFaultInAnotherModule$")
		for _, frame := range []string{"in inner ()", "in nested ()"} {
			if !strings.Contains(string(output), frame) {
				t.Errorf("the backtrace lacks %q:\n%s", frame, output)
			}
		}
	})
}

// TestAArch64 runs this package's tests under QEMU, but for those that only repeat the same work many times.
func TestAArch64(t *testing.T) {
	if testing.Short() || runtime.GOARCH == "arm64" || !jit.HasC {
		t.Skip("it needs the whole compiler built for AArch64")
	}
	const libraries = "/usr/aarch64-linux-gnu"
	qemu, program := testenv.Tool(t, "qemu-aarch64"), filepath.Join(t.TempDir(), "arm64.test")
	if _, err := os.Stat(libraries + "/lib/libstdc++.so.6"); err != nil {
		testenv.Missing(t, "the AArch64 libraries", "g++-aarch64-linux-gnu")
	}
	testenv.GoFor(t, "linux", "arm64", "test", "-c", "-vet=off", "-o", program, ".")
	run := exec.CommandContext(t.Context(), qemu, program, "-test.short", "-test.skip=ShareMappings|NothingLeaks|Interleaved")
	run.Env = append(os.Environ(), "QEMU_LD_PREFIX="+libraries, testenv.EmulatorVariable+"="+qemu)
	if output, err := run.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestModulesShareMappings(t *testing.T) {
	mappings := func() int { return strings.Count(readFile("/proc/self/maps"), "\n") }
	descriptors, before := len(must(os.ReadDir("/proc/self/fd"))), mappings()
	var functions []func() (int, error)
	for i := range 3000 {
		m, f := constant(t, -i)
		expect(t, "the result", must(f()), -i)
		kept, f := constant(t, i)
		defer kept.Close()
		expect(t, "the error", m.Close(), nil)
		functions = append(functions, f)
	}
	runtime.GC()
	for i, f := range functions {
		expect(t, "the result", must(f()), i)
	}
	expect(t, "the descriptors", len(must(os.ReadDir("/proc/self/fd"))), descriptors)
	if grown := mappings() - before; grown > 100 {
		t.Errorf("there are %d more mappings", grown)
	}
}

func TestKeptFileIsWhatRuns(t *testing.T) {
	dir := t.TempDir()
	m := load(t, "@v = global i64 7 @p = global ptr @v define i64 @f() { %p = load ptr, ptr @p %v = load i64, ptr %p ret i64 %v }", jit.Options{KeepIn: dir})
	expect(t, "the result", must(must(jit.Func0[int](m, "f"))()), 7)
	expect(t, "the file being mapped", strings.Contains(readFile("/proc/self/maps"), dir), true)
	if jit.HasC {
		user := load(t, "declare i64 @f() define i64 @g() { %r = call i64 @f() ret i64 %r }", jit.Options{Libraries: must(filepath.Glob(dir + "/*.so"))})
		expect(t, "its result as a library", must(must(jit.Func0[int](user, "g"))()), 7)
		expect(t, "the error", user.Close(), nil)
	}
	expect(t, "the error", m.Close(), nil)
	expect(t, "the file being mapped after Close", strings.Contains(readFile("/proc/self/maps"), dir), false)
}

// TestWindows runs this package's tests under Wine.
func TestWindows(t *testing.T) {
	if testing.Short() || runtime.GOARCH != "amd64" || !jit.HasC {
		t.Skip("it needs the whole compiler built for Windows")
	}
	wine, dir := testenv.StartWine(t), t.TempDir()
	for _, name := range []string{"structs.c", "runtime.c", "features.cpp"} {
		expect(t, "the error", os.WriteFile(filepath.Join(dir, name), []byte(fromClang(t, "x86_64-w64-windows-gnu", name)), 0o666), nil)
	}
	program := filepath.Join(dir, "windows.test.exe")
	testenv.GoFor(t, "windows", "amd64", "test", "-c", "-vet=off", "-o", program, ".")
	run := wine.Command(program, "-test.v")
	run.Env = append(run.Env, irVariable+"="+dir)
	if output, err := run.CombinedOutput(); err != nil || !strings.Contains(string(output), "--- PASS: TestCPlusPlus") {
		t.Fatalf("%v\n%s", err, output)
	}
}
