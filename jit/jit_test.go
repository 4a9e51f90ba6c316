//go:build (((linux && (amd64 || arm64)) || (darwin && arm64)) && !nopurego) || (windows && amd64)

package jit_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/hosts"
	"github.com/lathe-ir/lathe/jit"
)

func TestArgumentsAndResults(t *testing.T) {
	m := load(t, readFile("testdata/calls.ll"), jit.Options{})
	expect(t, "answer", must(must(jit.Func0[int](m, "answer"))()), 42)
	expect(t, "not", must(must(jit.Func1[bool, bool](m, "not"))(false)), true)
	expect(t, "widen", must(must(jit.Func2[uint8, int16, int32](m, "widen"))(0xff, -1)), 0xffff-1)
	expect(t, "narrow", must(must(jit.Func1[int64, int8](m, "narrow"))(0x1fe)), -2)
	expect(t, "hypot", must(must(jit.Func2[float32, float64, float64](m, "length"))(3, 4)), 5)
	expect(t, "alias", must(must(jit.Func0[int](m, "same answer"))()), 42)
	expect(t, "ifunc", must(must(jit.Func0[int](m, "chosen"))()), 42)
	expect(t, "hidden", must(must(jit.Func0[int](m, "hidden"))()), 43)

	numbers := []int32{1, 2, 3}
	must(must(jit.Func3[[]int32, int, int32, jit.Void](m, "put"))(numbers, 1, 7))
	expect(t, "the element", numbers[1], 7)
	expect(t, "next", must(must(jit.Func1[*int32, *int32](m, "next"))(&numbers[0])), &numbers[1])

	expect(t, "four", must(must(jit.Func4[int, int, int, int, int](m, "four"))(1, 2, 3, 4)), 1234)
	expect(t, "five", must(must(jit.Func5[int, int, int, int, int, int](m, "five"))(1, 2, 3, 4, 5)), 12345)
	expect(t, "six", must(must(jit.Func6[int, int, int, int, int, int, int](m, "six"))(1, 2, 3, 4, 5, 6)), 123456)
}

// TestManyArguments sends more of each kind than there are registers, out to native code and back to Go.
func TestManyArguments(t *testing.T) {
	type args struct {
		A, B, C, D, E, F, G          int8
		H                            bool
		I, J, K, L, M, N, O, P, Q, R float32
		S                            uint64
		T                            *int
	}
	types := strings.Fields(strings.Repeat("i8 ", 7) + "i1 " + strings.Repeat("float ", 10) + "i64 ptr")
	for i := range types {
		types[i] += fmt.Sprintf(" %%v%d", i)
	}
	source := fmt.Sprintf("declare double @back(%[1]s) define double @out(%[1]s) { %%r = call double @back(%[1]s) ret double %%r }", strings.Join(types, ","))
	var got args
	back := func(a, b, c, d, e, f, g int8, h bool, i, j, k, l, m, n, o, p, q, r float32, s uint64, u *int) float64 {
		got = args{a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, u}
		return math.Pi
	}
	out := must(jit.FuncN[args, float64](load(t, source, jit.Options{Callbacks: map[string]any{"back": back}}), "out"))
	want := args{-1, 2, -3, 4, -5, 6, -7, true, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, math.MaxUint64, new(int)}
	expect(t, "the result", must(out(want)), math.Pi)
	expect(t, "the arguments", got, want)
}

func TestTypesAreChecked(t *testing.T) {
	m := load(t, readFile("testdata/calls.ll"), jit.Options{})
	for want, err := range map[string]error{
		"returns i64, not int32":             errorOf(jit.Func0[int32](m, "answer")),
		"returns i64, not jit.Void":          errorOf(jit.Func0[jit.Void](m, "answer")),
		"0 parameters and not 1":             errorOf(jit.Func1[int, int](m, "answer")),
		"parameter 1 is float, not float64":  errorOf(jit.Func2[float64, float64, float64](m, "length")),
		"parameter 1 is ptr, not string":     errorOf(jit.Func1[string, *int32](m, "next")),
		"returns ptr, not []int32":           errorOf(jit.Func1[[]int32, []int32](m, "next")),
		"parameter 1 is byval":               errorOf(jit.Func1[*int, jit.Void](m, "copies")),
		"variadic":                           errorOf(jit.Func0[jit.Void](m, "variadic")),
		"not a function":                     errorOf(jit.Func0[int](m, "count")),
		"does not define @hypot":             errorOf(jit.Func2[float64, float64, float64](m, "hypot")),
		"does not define @resolver":          errorOf(jit.Func0[uintptr](m, "resolver")),
		"fields of a struct":                 errorOf(jit.FuncN[int, int](m, "answer")),
		"@count is i32, not float32":         errorOf(jit.Var[float32](m, "count")),
		"@answer is i64 (), not int":         errorOf(jit.Var[int](m, "answer")),
		"@record is { i8, [2 x double] }, n": errorOf(jit.Var[[3]float64](m, "record")),
		"thread-local":                       errorOf(jit.Var[int32](m, "own")),
	} {
		expectError(t, err, want)
	}
}

func TestVariables(t *testing.T) {
	m := load(t, readFile("testdata/calls.ll"), jit.Options{})
	count := must(jit.Var[int32](m, "count"))
	expect(t, "the error", count.Set(must(count.Get())+10), nil)
	expect(t, "the count", must(must(jit.Func0[int32](m, "increment"))()), 16)
	expect(t, "the count", *(*int32)(must(m.Address("count"))), 16)

	type record struct {
		Tag    byte
		Values [2]float64
	}
	constant := must(jit.Var[record](m, "record"))
	expect(t, "the record", must(constant.Get()), record{1, [2]float64{2, 3}})
	expectError(t, constant.Set(record{}), "constant")
	alias := must(jit.Var[[2]float64](m, "values"))
	expect(t, "the alias", must(alias.Get()), [2]float64{2, 3})
	expectError(t, alias.Set([2]float64{}), "constant")
}

func TestUseAfterClose(t *testing.T) {
	m := load(t, readFile("testdata/calls.ll"), jit.Options{})
	answer, count := must(jit.Func0[int](m, "answer")), must(jit.Var[int32](m, "count"))
	expect(t, "the error", m.Close(), nil)
	for i, err := range []error{
		errorOf(answer()), errorOf(count.Get()), count.Set(1), errorOf(m.Address("count")), errorOf(jit.Func0[int](m, "answer")),
		errorOf(jit.CompileSource(t.Context(), "user.ll", []byte("@v = global i8 0"), jit.Options{Modules: []*jit.Module{m}})),
	} {
		expect(t, fmt.Sprint("use ", i, " failing as closed"), errors.Is(err, jit.ErrClosed), true)
	}
}

func TestLifeCycle(t *testing.T) {
	var events []int32
	var m *jit.Module
	note := func(event int32) {
		if events = append(events, event); event == 3 {
			expect(t, "the error from closing within a call", m.Close(), nil)
		}
	}
	m = load(t, readFile("testdata/lifecycle.ll"), jit.Options{Callbacks: map[string]any{"note": note}})
	must(must(jit.Func0[jit.Void](m, "work"))())
	expect(t, "the order", fmt.Sprint(events), "[1 2 3 4 5 6 7]")
}

func TestCallbackFromNativeThread(t *testing.T) {
	source := `
		declare i32 @pthread_create(ptr, ptr, ptr, ptr)
		declare i32 @pthread_join(i64, ptr)
		declare ptr @work(ptr)
		define ptr @f(ptr %argument) {
		  %word = alloca i64
		  call i32 @pthread_create(ptr %word, ptr null, ptr @work, ptr %argument)
		  %thread = load i64, ptr %word
		  call i32 @pthread_join(i64 %thread, ptr %word)
		  %result = load ptr, ptr %word
		  ret ptr %result
		}`
	if runtime.GOOS == "windows" {
		source = `
		declare ptr @CreateThread(ptr, i64, ptr, ptr, i32, ptr)
		declare i32 @WaitForSingleObject(ptr, i32)
		declare i32 @GetExitCodeThread(ptr, ptr)
		declare ptr @work(ptr)
		define ptr @f(ptr %argument) {
		  %word = alloca ptr
		  store ptr null, ptr %word
		  %thread = call ptr @CreateThread(ptr null, i64 0, ptr @work, ptr %argument, i32 0, ptr null)
		  call i32 @WaitForSingleObject(ptr %thread, i32 -1)
		  call i32 @GetExitCodeThread(ptr %thread, ptr %word)
		  %result = load ptr, ptr %word
		  ret ptr %result
		}`
	}
	m := load(t, source, jit.Options{Callbacks: map[string]any{"work": func(x uintptr) uintptr { runtime.GC(); return 2 * x }}})
	expect(t, "the result", must(must(jit.Func1[uintptr, uintptr](m, "f"))(21)), 42)
}

func TestOneModuleUsesAnother(t *testing.T) {
	provider := load(t, readFile("testdata/calls.ll"), jit.Options{})
	var pinner runtime.Pinner
	defer pinner.Unpin()
	outside := new(int32(1000))
	pinner.Pin(outside)
	user := load(t, `
		@own = external thread_local(localexec) global i32
		@count = external dso_local global i32
		@outside = external global i32
		@absent = extern_weak global i32
		declare dso_local i32 @increment()
		define i32 @sum() {
		  call i32 @increment()
		  %p = call ptr @llvm.threadlocal.address(ptr @own)
		  %own = load i32, ptr %p
		  %count = load i32, ptr @count
		  %outside = load i32, ptr @outside
		  %a = add i32 %own, %count
		  %b = add i32 %a, %outside
		  %c = add i32 %b, ptrtoint (ptr @absent to i32)
		  ret i32 %c
		}`, jit.Options{Modules: []*jit.Module{provider}, Symbols: map[string]unsafe.Pointer{"outside": unsafe.Pointer(outside)}})
	expect(t, "the error", provider.Close(), nil)
	expect(t, "the sum", must(must(jit.Func0[int32](user, "sum"))()), 1106)
}

func TestLoadErrors(t *testing.T) {
	const calls = "declare i32 @f(i32)\ndefine void @g() { call i32 @f(i32 0) ret void }"
	choose := func(forLinux, forOthers string) string {
		return map[bool]string{true: forLinux, false: forOthers}[onLinux]
	}
	callback := func(f any) jit.Options { return jit.Options{Callbacks: map[string]any{"f": f}} }
	for _, test := range []struct {
		source, want string
		options      jit.Options
	}{
		{calls, "test.ll:1:13: error: undefined symbol: @f", jit.Options{}},
		{calls, "libnowhere.so", jit.Options{Libraries: []string{"libnowhere.so"}}},
		{calls, "Modules is nil", jit.Options{Modules: []*jit.Module{nil}}},
		{calls, "parameter 1 is i32, not int64", callback(func(int64) int32 { return 0 })},
		{calls, "returns i32, not jit.Void", callback(func(int32) {})},
		{calls, "needs a Go function", callback(nil)},
		{"@t = external thread_local global i8 define ptr @g() { ret ptr @t }", choose("undefined symbol: t", "undefined symbol: @t"), jit.Options{}},
		{"define i32 @g() { ret i64 0 }", "test.ll:1:", jit.Options{}},
		{`@v = global ptr null, section ".ctors"`, ".ctors is not supported", jit.Options{}},
		{`@v = global i8 0, section ".dynamic"`, "the linker's own", jit.Options{}},
		{"define void @g(ptr %p) { call void @llvm.init.trampoline(ptr %p, ptr @g, ptr %p) ret void }", choose("executable stack", "not supported"), jit.Options{}},
		{`target triple = "nvptx64-nvidia-cuda"`, "cannot run on this machine", jit.Options{}},
		{choose(`target triple = "x86_64-pc-windows-gnu"`, `target triple = "x86_64-pc-linux-gnu"`), "cannot run on this machine", jit.Options{}},
		{calls, "cannot run on this machine", jit.Options{Compiler: lathe.Options{Target: lathe.Target{Arch: map[string]string{"amd64": "aarch64", "arm64": "x86-64"}[runtime.GOARCH]}}}},
		{`@v = global i8 0, section "mixed" define void @g() section "mixed" { ret void }`, "writable and executable", jit.Options{}},
	} {
		before := images()
		expectError(t, errorOf(jit.CompileSource(t.Context(), "test.ll", []byte(test.source), test.options)), test.want)
		expect(t, "the number of mappings", images(), before)
	}
}

// TestHostProcessor tells by the rounding of llvm.fmuladd whether FMA was used.
func TestHostProcessor(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("every AArch64 processor has FMA")
	}
	// No processor has both.
	expectError(t, errorOf(jit.CompileSource(t.Context(), "test.ll", []byte(`define void @g() "target-features"="+xop,+avx512f" { ret void }`), jit.Options{})), "that this processor lacks")
	both := jit.Options{Compiler: lathe.Options{Target: lathe.Target{CPU: "bdver1", Features: "+avx512f"}}}
	expectError(t, errorOf(jit.CompileSource(t.Context(), "test.ll", []byte("define void @g() { ret void }"), both)), "that this processor lacks")

	const source = `define double @f(double %%x) %s {
	  %%r = call double @llvm.fmuladd.f64(double %%x, double 10.0, double -1.0)
	  ret double %%r
	}`
	fuses := func(attribute string) bool {
		return must(must(jit.Func1[float64, float64](load(t, fmt.Sprintf(source, attribute), jit.Options{}), "f"))(0.1)) != 0
	}
	expect(t, "fusing with no CPU named", fuses(""), cpu.X86.HasFMA)
	expect(t, "fusing for the baseline", fuses(`"target-cpu"="x86-64"`), false)
}

func TestHostFeaturesCauseNoRefusal(t *testing.T) {
	hosts.Each(t, func(t *testing.T) {
		last := must(jit.Func1[int32, int32](load(t, `
			define <16 x i32> @twice(<16 x i32> %v) noinline {
			  %r = add <16 x i32> %v, %v
			  ret <16 x i32> %r
			}
			define i32 @last(i32 %x) {
			  %v = insertelement <16 x i32> zeroinitializer, i32 %x, i32 15
			  %w = call <16 x i32> @twice(<16 x i32> %v)
			  %r = extractelement <16 x i32> %w, i32 15
			  ret i32 %r
			}`, jit.Options{}), "last"))
		expect(t, "the last lane", must(last(21)), 42)
	})
}
