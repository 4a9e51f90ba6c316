package ir

import "math/big"

// x86_fp80 and fp128 have the same 15-bit exponent. The first stores the leading bit of its significand.
const (
	wideBias        = 16383
	wideMaxExponent = 0x7FFF
)

// wideFormat returns the precision of x86_fp80 or fp128 and how many bits lie below its exponent, or zeros for another type.
func wideFormat(t *Type) (precision, stored int) {
	switch t.kind {
	case TypeX86FP80:
		return 64, 64
	case TypeFP128:
		return 113, 112
	}
	return 0, 0
}

// BigFloat returns the value of an x86_fp80 or fp128 constant that is zero or normal, and nil for any other value.
func (v *Value) BigFloat() *big.Float {
	precision, stored := wideFormat(v.typ)
	if v.kind != KindFloat || precision == 0 {
		return nil
	}
	top, significand := new(big.Int).DivMod(v.AsConstant().BigUint(), new(big.Int).Lsh(big.NewInt(1), uint(stored)), new(big.Int))
	exponent := int(top.Int64() & wideMaxExponent)
	if exponent != 0 && stored < precision {
		significand.SetBit(significand, stored, 1)
	}
	if exponent == wideMaxExponent || exponent == 0 && significand.Sign() != 0 || exponent != 0 && significand.BitLen() != precision {
		return nil
	}
	x := new(big.Float).SetPrec(uint(precision)).SetInt(significand)
	if top.Int64() > wideMaxExponent {
		x.Neg(x)
	}
	return x.SetMantExp(x, exponent-wideBias-precision+1)
}

// ConstBigFloat returns x rounded to t, which is x86_fp80 or fp128. It returns nil for another type, or if the result is
// neither zero nor normal.
func ConstBigFloat(t *Type, x *big.Float) *Value {
	precision, stored := wideFormat(t)
	if precision == 0 || x.IsInf() {
		return nil
	}
	rounded := new(big.Float).SetPrec(uint(precision)).Set(x)
	exponent, significand := rounded.MantExp(rounded)+wideBias-1, new(big.Int)
	if x.Sign() == 0 {
		exponent = 0
	} else if exponent <= 0 || exponent >= wideMaxExponent {
		return nil
	}
	rounded.SetMantExp(rounded.Abs(rounded), precision).Int(significand)
	if x.Signbit() {
		exponent |= wideMaxExponent + 1
	}
	top := new(big.Int).Lsh(big.NewInt(int64(exponent)), uint(stored))
	return ConstBigInt(t, top.Or(top, significand.SetBit(significand, stored, 0)))
}

// foldWideFloats folds fneg of x86_fp80 or fp128, and another operation if its operands and result are zero or normal.
func (inst *Instruction) foldWideFloats(t *Type, x, y *Value) *Value {
	if inst.op == OpFNeg && t != PPCFP128 {
		raw := x.AsConstant().BigUint()
		return ConstBigInt(t, raw.SetBit(raw, int(t.bits-1), raw.Bit(int(t.bits-1))^1))
	}
	a, b := x.BigFloat(), y.BigFloat()
	if a == nil || b == nil {
		return nil
	}
	switch inst.op {
	case OpFCmp:
		return ConstBool(inst.Predicate()&relation(float64(a.Cmp(b)), 0) != 0)
	case OpFPToUI, OpFPToSI:
		return inst.truncateFloat(t, a)
	case OpFAdd:
		return ConstBigFloat(t, a.Add(a, b))
	case OpFSub:
		return ConstBigFloat(t, a.Sub(a, b))
	case OpFMul:
		return ConstBigFloat(t, a.Mul(a, b))
	case OpFDiv:
		if b.Sign() != 0 {
			return ConstBigFloat(t, a.Quo(a, b))
		}
	}
	return nil
}
