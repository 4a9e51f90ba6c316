//go:build linux && amd64 && !nopurego

package jit_test

import (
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
	b.Run("beside5000", func(b *testing.B) {
		for range 5000 {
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
	b.Run("RegisterFunc", func(b *testing.B) {
		var f func(int, int) int
		purego.RegisterFunc(&f, uintptr(must(m.Address("f"))))
		for b.Loop() {
			f(6, 7)
		}
	})
}
