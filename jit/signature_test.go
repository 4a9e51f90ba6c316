//go:build (linux && (amd64 || arm64)) || (windows && amd64) || (darwin && arm64 && !nopurego)

package jit_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/jit"
)

func TestStringsSlicesAndSeveralResults(t *testing.T) {
	m := load(t, `
		define i64 @lengths(ptr %a, i64 %m, ptr %b, i64 %n) {
		  %tens = mul i64 %m, 10
		  %r = add i64 %tens, %n
		  ret i64 %r
		}
		define i64 @middle(ptr %a, i64 %n, ptr %b) { ret i64 %n }
		define {ptr, i64} @rest({ptr, i64} %s) {
		  %p = extractvalue {ptr, i64} %s, 0
		  %n = extractvalue {ptr, i64} %s, 1
		  %q = getelementptr i8, ptr %p, i64 1
		  %m = sub i64 %n, 1
		  %half = insertvalue {ptr, i64} poison, ptr %q, 0
		  %r = insertvalue {ptr, i64} %half, i64 %m, 1
		  ret {ptr, i64} %r
		}
		define {i32, i1} @add(i32 %a, i32 %b) {
		  %r = call {i32, i1} @llvm.uadd.with.overflow(i32 %a, i32 %b)
		  ret {i32, i1} %r
		}
		define <4 x float> @twice(<4 x float> %v) {
		  %r = fadd <4 x float> %v, %v
		  ret <4 x float> %r
		}
		define i128 @square(i128 %x) {
		  %r = mul i128 %x, %x
		  ret i128 %r
		}
		define void @fill(ptr sret(i64) %r) {
		  store i64 9, ptr %r
		  ret void
		}`, jit.Options{})
	expect(t, "lengths", must(must(jit.Func2[string, []float32, int](m, "lengths"))("abc", make([]float32, 4, 9))), 34)
	expect(t, "lengths given apart", must(must(jit.Func4[[]byte, int, []byte, int, int](m, "lengths"))(nil, 1, nil, 2)), 12)
	expect(t, "the one length", must(must(jit.Func2[[]byte, []byte, int](m, "middle"))(make([]byte, 5), nil)), 5)
	expect(t, "the rest of a string", must(must(jit.Func1[string, string](m, "rest"))("abc")), "bc")
	rest := must(must(jit.Func1[[]byte, []byte](m, "rest"))([]byte{1, 2, 3}))
	expect(t, "the rest of a slice", slices.Equal(rest, []byte{2, 3}) && cap(rest) == 2, true)
	type checked struct {
		Sum      uint32
		Overflow bool
	}
	expect(t, "the sum", must(must(jit.Func2[uint32, uint32, checked](m, "add"))(1<<31, 1<<31+5)), checked{5, true})
	expect(t, "the vector", must(must(jit.Func1[[4]float32, [4]float32](m, "twice"))([4]float32{1, 2, 3, 4})), [4]float32{2, 4, 6, 8})
	expect(t, "the square", must(must(jit.Func1[[2]uint64, [2]uint64](m, "square"))([2]uint64{1 << 40})), [2]uint64{0, 1 << 16})
	expect(t, "the result in a slot", must(must(jit.Func0[int](m, "fill"))()), 9)
	slot := new(int)
	must(must(jit.Func1[*int, jit.Void](m, "fill"))(slot))
	expect(t, "the slot", *slot, 9)

	type doubles struct{ A, B float64 }
	expectError(t, errorOf(jit.Func1[doubles, doubles](m, "square")), "parameter 1 is i128, not jit_test.doubles")
	expectError(t, errorOf(jit.Func2[uint32, uint32, struct{ A, B int32 }](m, "add")), "returns { i32, i1 }, not struct")
	expectError(t, errorOf(jit.Func1[map[int]int, string](m, "rest")), "not map[int]int")
}

// structCase passes a struct to C, back to Go and out again.
func structCase[T comparable](name string, in, want T) (string, any, func(*testing.T, *jit.Module)) {
	back := func(tag int8, s T) (T, error) {
		if tag != 7 || s != in {
			return s, fmt.Errorf("the callback got %d and %v", tag, s)
		}
		return s, nil
	}
	return "back_" + name, back, func(t *testing.T, m *jit.Module) {
		expect(t, name, must(must(jit.Func2[int8, T, T](m, name))(7, in)), want)
	}
}

func TestStructsAsClangPassesThem(t *testing.T) {
	type mixed struct {
		A float32
		B int32
		C float64
	}
	type flagged struct {
		A int
		B bool
	}
	type large struct {
		A int
		B bool
		C [2]float64
	}
	callbacks, checks := map[string]any{}, []func(*testing.T, *jit.Module){}
	add := func(name string, callback any, check func(*testing.T, *jit.Module)) {
		callbacks[name], checks = callback, append(checks, check)
	}
	add(structCase("bytes", [3]byte{1, 2, 3}, [3]byte{2, 3, 4}))
	add(structCase("one", struct{ A int32 }{-5}, struct{ A int32 }{-4}))
	add(structCase("ints", [2]int32{-1, 2}, [2]int32{0, 3}))
	add(structCase("pair", [2]float32{1, 2}, [2]float32{2, 3}))
	add(structCase("floats", [3]float32{1, 2, 3}, [3]float32{2, 3, 4}))
	add(structCase("doubles", [2]float64{1, 2}, [2]float64{2, 3}))
	add(structCase("mixed", mixed{1, 2, 3}, mixed{2, 3, 4}))
	add(structCase("flagged", flagged{1, false}, flagged{2, true}))
	add(structCase("large", large{1, true, [2]float64{2, 3}}, large{2, false, [2]float64{3, 4}}))
	m := load(t, fromClang(t, lathe.HostTriple(), "structs.c"), jit.Options{Callbacks: callbacks})
	for _, check := range checks {
		check(t, m)
	}
}
