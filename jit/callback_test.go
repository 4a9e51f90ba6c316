//go:build (linux && (amd64 || arm64)) || (windows && amd64) || (darwin && arm64 && !nopurego)

package jit_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/text"
	"github.com/lathe-ir/lathe/jit"
)

func TestCallbackErrorEndsTheCall(t *testing.T) {
	eachWay(t, func(t *testing.T, extra string) {
		failure := errors.New("no more rows")
		type pair struct{ A, B int }
		for declaration, next := range map[string]any{
			"void":              func() error { return failure },
			"double":            func() (float64, error) { return 1, failure },
			"i8":                func() (int8, error) { return 1, failure },
			"{ptr, i64}":        func() (string, error) { return "a", failure },
			"{i64, i64}":        func() (pair, error) { return pair{}, failure },
			"{i32, ptr, i64}":   func() (int32, string, error) { return 1, "", failure },
			"{i8, i8, i8, i64}": func() (_, _, _ int8, _ int, err error) { return 1, 2, 3, 4, failure },
		} {
			source := fmt.Sprintf("declare %[1]s @next() define i64 @f(ptr %%after) { call %[1]s @next() store i64 1, ptr %%after ret i64 1 }", declaration)
			after := new(int)
			result, err := must(jit.Func1[*int, int](load(t, source+extra, jit.Options{Callbacks: map[string]any{"next": next}}), "f"))(after)
			if !errors.Is(err, failure) || result != 0 || *after != 0 {
				t.Errorf("with %s the call gave %d and %v, and stored %d", declaration, result, err, *after)
			}
		}
	})
}

type key struct{}

func TestCallbackTakesContextAndStrings(t *testing.T) {
	eachWay(t, func(t *testing.T, extra string) {
		var seen string
		m := load(t, `
			declare {i1, float} @see(ptr, i64, double, ptr, i64)
			define float @f(ptr %s, i64 %n) {
			  %both = call {i1, float} @see(ptr %s, i64 %n, double 2.5, ptr %s, i64 2)
			  %flag = extractvalue {i1, float} %both, 0
			  %x = extractvalue {i1, float} %both, 1
			  %r = select i1 %flag, float %x, float 0.0
			  ret float %r
			}`+extra, jit.Options{Callbacks: map[string]any{"see": func(ctx context.Context, s string, x float64, b []byte) (bool, float32, error) {
			seen = fmt.Sprintf("%v %s %v %s %d", ctx.Value(key{}), s, x, b, cap(b))
			return true, 1.5, nil
		}}})
		expect(t, "the result", must(must(jit.Func2[context.Context, string, float32](m, "f"))(context.WithValue(t.Context(), key{}, 7), "hello")), 1.5)
		expect(t, "what the callback saw", seen, "7 hello 2.5 he 2")
		must(must(jit.Func1[string, float32](m, "f"))("bye"))
		expect(t, "what it saw with no context", seen, "<nil> bye 2.5 by 2")
	})
}

func TestCallbackCallsBackIn(t *testing.T) {
	eachWay(t, func(t *testing.T, extra string) {
		var down func(int) (int, error)
		m := load(t, `
			declare i64 @again(i64)
			define i64 @down(i64 %n) {
			  %q = inttoptr i64 %n to ptr
			  %isFaulty = icmp eq i64 %n, 1000
			  br i1 %isFaulty, label %fault, label %call
			fault:
			  store volatile i8 0, ptr %q
			  unreachable
			call:
			  %r = call i64 @again(i64 %n)
			  %s = add i64 %r, %n
			  ret i64 %s
			}`+extra, jit.Options{Callbacks: map[string]any{"again": func(n int) (int, error) {
			if grow(n % 10 * 20); n == 0 {
				runtime.GC()
				return 0, nil
			}
			return down(n - 1)
		}}})
		down = must(jit.Func1[int, int](m, "down"))
		expect(t, "the sum", must(down(40)), 820)
		expectFault(t, errorOf(down(1005)), jit.Fault{Kind: jit.BadAddress, Function: "down", Address: 1000})
	})
}

func TestPanicInCallback(t *testing.T) {
	eachWay(t, func(t *testing.T, extra string) {
		var unloads atomic.Int32
		m := closeCounted(t, "declare void @fail() define void @f() { call void @fail() ret void }"+extra, &unloads, map[string]any{"fail": func() { panic("on purpose") }})
		f := must(jit.Func0[jit.Void](m, "f"))
		expect(t, "the panic", recovered(func() { must(f()) }), "on purpose")
		expect(t, "the error", m.Close(), nil)
		expect(t, "the number of unloads", unloads.Load(), 1)
	})
}

// TestConstructorHoldsNoLock has a callback panic, or wait for another load, in each kind of code that a load runs.
func TestConstructorHoldsNoLock(t *testing.T) {
	eachWay(t, func(t *testing.T, extra string) {
		loadElsewhere := func() {
			done := make(chan error)
			go func() {
				done <- must(jit.CompileSource(t.Context(), "other.ll", []byte("@v = global i8 0"+extra), jit.Options{})).Close()
			}()
			expect(t, "the other load's error", <-done, nil)
		}
		for _, runs := range []string{
			"@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @run, ptr null}]",
			"@llvm.global_dtors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @run, ptr null}]",
			"@chosen = ifunc ptr (), ptr @run",
		} {
			source := []byte("declare void @back() define ptr @run() { call void @back() ret ptr @run }\n" + runs + extra)
			loadAndClose := func(back func()) {
				expect(t, "the error", must(jit.CompileSource(t.Context(), "test.ll", source, jit.Options{Callbacks: map[string]any{"back": back}})).Close(), nil)
			}
			loadAndClose(loadElsewhere)
			expect(t, "the panic", recovered(func() { loadAndClose(func() { panic("on purpose") }) }), "on purpose")
			loadElsewhere()
		}
	})
}

func TestCallsAndCallbacksDoNotAllocate(t *testing.T) {
	if !onLinux {
		t.Skip("a call on a system stack allocates to watch its context")
	}
	m := load(t, "declare i64 @back(ptr, i64) define i64 @f(ptr %s, i64 %n) { %r = call i64 @back(ptr %s, i64 %n) ret i64 %r }", jit.Options{
		Callbacks: map[string]any{"back": func(s string) (int, error) { return len(s), nil }},
	})
	plain, withContext, ctx := must(jit.Func1[string, int](m, "f")), must(jit.Func2[context.Context, string, int](m, "f")), t.Context()
	expect(t, "the allocations", testing.AllocsPerRun(100, func() { must(plain("abc")); must(withContext(ctx, "abc")) }), 0)
}

func TestCallbackMayHaveTheNameOfACFunction(t *testing.T) {
	const source = `
		declare double @sqrt(double)
		declare ptr @malloc(i64)
		define double @f() {
		  call ptr @malloc(i64 8)
		  %r = call double @sqrt(double 4.0)
		  ret double %r
		}`
	allocations := 0
	options := jit.Options{Callbacks: map[string]any{"sqrt": func(x float64) float64 { return -x }, "malloc": func(int) uintptr { allocations++; return 0 }}}
	built := must(text.Parse("test.ll", []byte(source)))
	fromBuilt := must(jit.Compile(t.Context(), built, options))
	defer fromBuilt.Close()
	for _, m := range []*jit.Module{load(t, source, options), fromBuilt} {
		expect(t, "the result", must(must(jit.Func0[float64](m, "f"))()), -4)
	}
	expect(t, "the allocations", allocations, 2)
	expect(t, "the caller's module having changed", built.Function("sqrt").Attributes.Has(ir.AttrNoBuiltin), false)
}
