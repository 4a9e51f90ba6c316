package ir_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/ir"
)

func TestIntegerConstantsAgreeWithBigInt(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	var cache ir.ConstantCache
	for range 20000 {
		width := 1 + r.IntN(200)
		x := new(big.Int).Lsh(big.NewInt(r.Int64()>>r.IntN(64)-r.Int64N(3)), uint(r.IntN(2)*r.IntN(150)))
		modulus := new(big.Int).Lsh(big.NewInt(1), uint(width))
		unsigned := new(big.Int).Mod(x, modulus)
		signed := new(big.Int).Set(unsigned)
		if signed.Bit(width-1) == 1 {
			signed.Sub(signed, modulus)
		}
		v := ir.ConstBigInt(ir.IntType(width), x)
		s, fitsSigned := v.IntValue()
		u, fitsUnsigned := v.UintValue()
		if v.AsConstant().BigInt().Cmp(signed) != 0 || v.AsConstant().BigUint().Cmp(unsigned) != 0 || v.IsZero() != (unsigned.Sign() == 0) ||
			fitsSigned != signed.IsInt64() || fitsSigned && s != signed.Int64() ||
			fitsUnsigned != unsigned.IsUint64() || fitsUnsigned && u != unsigned.Uint64() {
			t.Fatalf("%v as i%d is %s: %d %v, %d %v", x, width, v, s, fitsSigned, u, fitsUnsigned)
		}
		if x.IsInt64() && !ir.SameValue(v, cache.Int(v.Type(), x.Int64())) {
			t.Fatalf("the cache gives %s for %s", cache.Int(v.Type(), x.Int64()), v)
		}
	}
}

func TestFloatsRoundAsInLLVM(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	numbers := []float64{0, math.Inf(-1), 65504, 65519.9, 65520, 0x1p-25, 0x1.8p-24, 0x1p-150, 0x1.000001p0, 0x1.000003p0, 5e-324, 1e300}
	for range 200 {
		numbers = append(numbers, math.Ldexp(float64(r.Int64N(1<<(1+r.IntN(52))))-4, r.IntN(340)-200))
	}
	var source strings.Builder
	var got []*ir.Value
	for _, typ := range []*ir.Type{ir.Half, ir.BFloat, ir.Float, ir.X86FP80, ir.FP128} {
		op := ir.OpFPTrunc
		if typ.Bits() > 64 {
			op = ir.OpFPExt
		}
		for _, x := range numbers {
			fmt.Fprintf(&source, "define %[1]s @f%[2]d() { %%x = %[3]s %[4]s to %[1]s ret %[1]s %%x }\n", typ, len(got), op, ir.ConstFloat(ir.Double, x))
			got = append(got, ir.ConstFloat(typ, x))
		}
	}
	for i, f := range throughOpt(t, source.String(), "instsimplify").Functions() {
		if want := f.Body().Entry().Last().Operand(0); !ir.SameValue(got[i], want) {
			t.Errorf("%g became %s, want %s", numbers[i%len(numbers)], got[i], want)
		}
	}
}

func TestAggregatesCompareByElement(t *testing.T) {
	vector, seven := ir.VectorType(2, ir.I16), ir.ConstInt(ir.I16, 7)
	forms := []*ir.Value{ir.ConstInt(vector, 7), ir.ConstData(vector, []byte{7, 0, 7, 0}), ir.ConstAggregate(vector, seven, seven)}
	other := ir.ConstData(vector, []byte{7, 0, 7, 1})
	for _, x := range forms {
		if !ir.SameValue(x, forms[0]) || !ir.SameValue(x.SplatValue(), seven) || ir.SameValue(x, other) || ir.SameValue(x, ir.Zero(vector)) {
			t.Errorf("%s compares wrongly", x)
		}
	}
	if other.SplatValue() != nil {
		t.Errorf("%s is not a splat", other)
	}
}

func TestPredicatesInvertAndSwap(t *testing.T) {
	for _, c := range [][3]ir.Predicate{
		{ir.IntEQ, ir.IntNE, ir.IntEQ}, {ir.IntUGT, ir.IntULE, ir.IntULT}, {ir.IntUGE, ir.IntULT, ir.IntULE},
		{ir.IntSLT, ir.IntSGE, ir.IntSGT}, {ir.IntSLE, ir.IntSGT, ir.IntSGE},
		{ir.FloatOLT, ir.FloatUGE, ir.FloatOGT}, {ir.FloatUGE, ir.FloatOLT, ir.FloatULE}, {ir.FloatONE, ir.FloatUEQ, ir.FloatONE},
	} {
		if p := c[0]; p.Inverse() != c[1] || p.Swapped() != c[2] {
			t.Errorf("%s: the inverse is %s and the swap %s", p, p.Inverse(), p.Swapped())
		}
	}
}
