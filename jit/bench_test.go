//go:build linux && (amd64 || arm64) && !nopurego

package jit_test

import (
	"context"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/ebitengine/purego"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/jit"
)

func multiplyAdd() *ir.Module {
	m := ir.NewModule("bench")
	body := m.AddFunction("f", ir.FunctionType(ir.I64, ir.I64, ir.I64)).NewBody()
	b := ir.NewBuilder(body.AddBlock("entry"))
	b.Ret(b.Add(b.Mul(body.Arg(0), body.Arg(1)), b.Int(ir.I64, 1)))
	return m
}

func firstCall(b *testing.B) *jit.Module {
	m := must(jit.Compile(b.Context(), multiplyAdd(), jit.Options{}))
	if got := must(must(jit.Func2[int, int, int](m, "f"))(6, 7)); got != 43 {
		b.Error("the result is", got)
	}
	return m
}

// BenchmarkFirstCall goes from the builder to the first call, and then closes the module.
func BenchmarkFirstCall(b *testing.B) {
	inTurn := func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			firstCall(b).Close()
		}
	}
	b.Run("alone", inTurn)
	b.Run("parallel", func(b *testing.B) {
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				firstCall(b).Close()
			}
		})
	})
	b.Run("beside100000", func(b *testing.B) {
		for range 100000 {
			defer firstCall(b).Close()
		}
		inTurn(b)
	})
}

func BenchmarkCall(b *testing.B) {
	m := must(jit.Compile(b.Context(), multiplyAdd(), jit.Options{}))
	defer m.Close()
	b.Run("jit", func(b *testing.B) {
		f := must(jit.Func2[int, int, int](m, "f"))
		for b.Loop() {
			must(f(6, 7))
		}
	})
	b.Run("parallel", func(b *testing.B) {
		f := must(jit.Func2[int, int, int](m, "f"))
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				must(f(6, 7))
			}
		})
	})
	b.Run("context", func(b *testing.B) {
		f, ctx := must(jit.Func3[context.Context, int, int, int](m, "f")), b.Context()
		for b.Loop() {
			must(f(ctx, 6, 7))
		}
	})
	b.Run("C", func(b *testing.B) {
		f := must(jit.Func1[int, int](load(b, "declare i64 @labs(i64) define i64 @f(i64 %x) { %r = call i64 @labs(i64 %x) nobuiltin ret i64 %r }", jit.Options{}), "f"))
		for b.Loop() {
			must(f(6))
		}
	})
	b.Run("RegisterFunc", func(b *testing.B) {
		var f func(int, int) int
		purego.RegisterFunc(&f, uintptr(must(m.Address("f"))))
		for b.Loop() {
			f(6, 7)
		}
	})
}

func BenchmarkCallback(b *testing.B) {
	const source = `
		declare i64 @back(i64)
		define i64 @repeat(i64 %n) {
		entry:
		  br label %loop
		loop:
		  %i = phi i64 [0, %entry], [%next, %loop]
		  %next = call i64 @back(i64 %i)
		  %more = icmp ult i64 %next, %n
		  br i1 %more, label %loop, label %done
		done:
		  ret i64 %next
		}`
	for name, extra := range map[string]string{"jit": "", "C": "declare ptr @malloc(i64) @p = global ptr @malloc"} {
		b.Run(name, func(b *testing.B) {
			repeat := must(jit.Func1[int, int](load(b, source+extra, jit.Options{Callbacks: map[string]any{"back": func(i int) int { return i + 1 }}}), "repeat"))
			b.ReportAllocs()
			b.ResetTimer()
			must(repeat(b.N))
		})
	}
}

// BenchmarkCollection collects garbage while a call loops for ever.
func BenchmarkCollection(b *testing.B) {
	defer spinning(load(b, readFile("testdata/spin.ll"), jit.Options{}), new(atomic.Bool))()
	for b.Loop() {
		runtime.GC()
	}
}
