//go:build (linux && (amd64 || arm64)) || (windows && amd64) || (darwin && arm64 && !nopurego)

package jit_test

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/builtins"
	"github.com/lathe-ir/lathe/internal/loader/pages"
	"github.com/lathe-ir/lathe/internal/testing/hosts"
	"github.com/lathe-ir/lathe/jit"
)

// fenced returns memory with a page on each side that cannot be touched.
func fenced(t *testing.T) []byte {
	page := uintptr(os.Getpagesize())
	start := must(pages.Reserve(3*page, pages.Inaccessible))
	t.Cleanup(func() { _ = pages.Free(start, 3*page) })
	expect(t, "the error", pages.Protect(start+page, page, pages.Writable), nil)
	return pages.Bytes(start+page, page)
}

func TestMemoryRoutines(t *testing.T) {
	hosts.Each(t, func(t *testing.T) {
		m := load(t, builtins.Source("memcpy"), jit.Options{})
		move, set := must(jit.Func2[*byte, []byte, *byte](m, "memmove")), must(jit.Func3[*byte, int32, int, *byte](m, "memset"))
		compare, find := must(jit.Func2[*byte, []byte, int32](m, "memcmp")), must(jit.Func3[*byte, int32, int, *byte](m, "memchr"))
		length := must(jit.Func1[*byte, int](m, "strlen"))
		r, memory := rand.New(rand.NewPCG(3, 4)), fenced(t)
		for i := range memory {
			memory[i] = byte(1 + r.IntN(255))
		}
		for round := range 3000 {
			n := 1 + round%400
			place := func() int { return [...]int{0, len(memory) - n, r.IntN(300), r.IntN(len(memory) - n)}[r.IntN(4)] }
			to, from, want := place(), place(), slices.Clone(memory)
			copy(want[to:], memory[from:from+n])
			if must(move(&memory[to], memory[from:from+n])) != &memory[to] || !bytes.Equal(memory, want) {
				t.Fatalf("moving %d bytes from %d to %d is wrong", n, from, to)
			}
			other := slices.Clone(memory[to : to+n])
			other[r.IntN(n)] += byte(r.IntN(3) * 100)
			if got := must(compare(&memory[to], other)); int(max(-1, min(1, got))) != bytes.Compare(memory[to:to+n], other) {
				t.Fatalf("comparing %d bytes at %d gives %d", n, to, got)
			}
			var wanted *byte
			if i := bytes.IndexByte(memory[to:to+n], byte(round)); i >= 0 {
				wanted = &memory[to+i]
			}
			expect(t, "the byte found", must(find(&memory[to], int32(round), n)), wanted)
			memory[to+n-1] = 0
			expect(t, "the length", must(length(&memory[to])), n-1)
			filled := slices.Concat(memory[:to], bytes.Repeat([]byte{byte(round)}, n), memory[to+n:])
			if must(set(&memory[to], int32(round), n)) != &memory[to] || !bytes.Equal(memory, filled) {
				t.Fatalf("setting %d bytes at %d is wrong", n, to)
			}
			for i := range n {
				memory[to+i] = byte(1 + r.IntN(255))
			}
		}
		expect(t, "nothing", must(move(nil, nil)) == nil && must(set(nil, 0, 0)) == nil && must(compare(nil, nil)) == 0 && must(find(nil, 0, 0)) == nil, true)
	})
}

type wide [2]uint64

func (w wide) big(signed bool) *big.Int {
	high := new(big.Int).SetUint64(w[1])
	if signed {
		high.SetInt64(int64(w[1]))
	}
	return high.Add(high.Lsh(high, 64), new(big.Int).SetUint64(w[0]))
}

// randomWide favours long runs of ones and zeros, where the corrections of long division lie.
func randomWide(r *rand.Rand) (w wide) {
	for i := range 4 {
		w[i/2] |= uint64([...]uint32{0, 0, 1, 1 << 31, math.MaxUint32, math.MaxUint32 - 1, r.Uint32(), r.Uint32() >> r.IntN(32)}[r.IntN(8)]) << (i % 2 * 32)
	}
	return w
}

func TestWideArithmetic(t *testing.T) {
	var source strings.Builder
	for _, op := range []string{"udiv", "urem", "sdiv", "srem"} {
		fmt.Fprintf(&source, "define i128 @%[1]s(i128 %%a, i128 %%b) { %%r = %[1]s i128 %%a, %%b ret i128 %%r }\n", op)
	}
	for _, sign := range []string{"u", "s"} {
		for _, float := range []string{"float", "double"} {
			fmt.Fprintf(&source, "define %[2]s @%[1]sito%[2]s(i128 %%a) { %%r = %[1]sitofp i128 %%a to %[2]s ret %[2]s %%r }\n", sign, float)
			fmt.Fprintf(&source, "define i128 @%[2]sto%[1]si(%[2]s %%a) { %%r = fpto%[1]si %[2]s %%a to i128 ret i128 %%r }\n", sign, float)
		}
	}
	m, r := load(t, source.String()+"define double @power(double %x, i32 %n) { %r = call double @llvm.powi(double %x, i32 %n) ret double %r }", jit.Options{}), rand.New(rand.NewPCG(5, 6))
	for signed, sign := range map[bool]string{false: "u", true: "s"} {
		divide, remainder := must(jit.Func2[wide, wide, wide](m, sign+"div")), must(jit.Func2[wide, wide, wide](m, sign+"rem"))
		toDouble, toFloat := must(jit.Func1[wide, float64](m, sign+"itodouble")), must(jit.Func1[wide, float32](m, sign+"itofloat"))
		fromDouble, fromFloat := must(jit.Func1[float64, wide](m, "doubleto"+sign+"i")), must(jit.Func1[float32, wide](m, "floatto"+sign+"i"))
		for range 30000 {
			a, b := randomWide(r), randomWide(r)
			if b == (wide{}) || signed && a == (wide{0, 1 << 63}) {
				continue
			}
			q, rest := new(big.Int).QuoRem(a.big(signed), b.big(signed), new(big.Int))
			if must(divide(a, b)).big(signed).Cmp(q) != 0 || must(remainder(a, b)).big(signed).Cmp(rest) != 0 {
				t.Fatalf("%sdiv or %[1]srem of %x by %x is wrong", sign, a, b)
			}
			exact := new(big.Float).SetInt(a.big(signed))
			double, _ := exact.Float64()
			float, _ := exact.Float32()
			ofDouble, _ := big.NewFloat(double / 2.5).Int(nil)
			ofFloat, _ := big.NewFloat(float64(float32(double / 2.5))).Int(nil)
			if must(toDouble(a)) != double || must(toFloat(a)) != float ||
				must(fromDouble(double/2.5)).big(signed).Cmp(ofDouble) != 0 || must(fromFloat(float32(double/2.5))).big(signed).Cmp(ofFloat) != 0 {
				t.Fatalf("a conversion of %x (%s) is wrong", a, sign)
			}
		}
	}
	power := must(jit.Func2[float64, int32, float64](m, "power"))
	expect(t, "the powers", [3]float64{must(power(3, 5)), must(power(2, -3)), must(power(7, 0))}, [3]float64{243, 0.125, 1})
}

// TestMathsNeedsNoLibrary has its meaning with the tag nopurego too.
func TestMathsNeedsNoLibrary(t *testing.T) {
	before := images()
	m := load(t, `
		declare double @log10(double)
		declare float @fmaf(float, float, float)
		declare double @frexp(double, ptr)
		define double @f(double %x) {
		  %exponent = alloca i32
		  %a = call double @llvm.pow(double %x, double 3.0)
		  %b = call double @log10(double %a)
		  %c = frem double %b, 2.0
		  %fraction = call double @frexp(double %c, ptr %exponent)
		  %narrow = fptrunc double %fraction to float
		  %d = call float @llvm.sin(float %narrow)
		  %r = fpext float %d to double
		  ret double %r
		}
		define float @fused(float %x, float %y, float %z) {
		  %r = call float @fmaf(float %x, float %y, float %z) nobuiltin
		  ret float %r
		}`, jit.Options{})
	expect(t, "the result", must(must(jit.Func1[float64, float64](m, "f"))(10)), float64(float32(math.Sin(0.5))))
	// The sum is just above a tie, by less than a double can hold.
	expect(t, "the fused sum", must(must(jit.Func3[float32, float32, float32, float32](m, "fused"))(1+0x1p-12, 1+0x1p-12, 0x1p-80)), 1+0x1p-11+0x1p-23)
	expect(t, "the number of mappings", images(), before)
}
