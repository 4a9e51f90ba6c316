package ir

import (
	"math/big"
	"math/bits"
	"slices"
)

// foldIntrinsic folds one lane of an intrinsic on integers.
func foldIntrinsic(id Intrinsic, t *Type, args []*Value) *Value {
	if slices.ContainsFunc(args, func(v *Value) bool { return v.kind != KindInt }) {
		return nil
	}
	x, y := args[0].AsConstant(), args[min(1, len(args)-1)].AsConstant()
	width, a, b := int(x.typ.bits), x.BigUint(), y.BigUint()
	signed := false
	switch id {
	case IntrinsicAbs, IntrinsicSMax, IntrinsicSMin, IntrinsicSCmp, IntrinsicSAddSat, IntrinsicSSubSat,
		IntrinsicSAddWithOverflow, IntrinsicSSubWithOverflow, IntrinsicSMulWithOverflow:
		a, b, signed = x.BigInt(), y.BigInt(), true
	}
	switch id {
	case IntrinsicAbs:
		return ConstBigInt(t, a.Abs(a))
	case IntrinsicCtlz:
		return ConstInt(t, int64(width-a.BitLen()))
	case IntrinsicCttz:
		return ConstInt(t, int64(a.SetBit(a, width, 1).TrailingZeroBits()))
	case IntrinsicCtpop:
		count := 0
		for _, word := range a.Bits() {
			count += bits.OnesCount(uint(word))
		}
		return ConstInt(t, int64(count))
	case IntrinsicBswap:
		raw := a.FillBytes(make([]byte, (width+7)/8))
		slices.Reverse(raw)
		return ConstBigInt(t, a.SetBytes(raw))
	case IntrinsicFshl, IntrinsicFshr:
		n := args[2].AsConstant().BigUint()
		shift := int(n.Mod(n, big.NewInt(int64(width))).Int64())
		if id == IntrinsicFshl {
			shift = width - shift
		}
		return ConstBigInt(t, a.Rsh(a.Or(a.Lsh(a, uint(width)), b), uint(shift)))
	case IntrinsicSMax, IntrinsicUMax, IntrinsicSMin, IntrinsicUMin:
		if (a.Cmp(b) > 0) == (id == IntrinsicSMax || id == IntrinsicUMax) {
			return args[0]
		}
		return args[1]
	case IntrinsicSCmp, IntrinsicUCmp:
		return ConstInt(t, int64(a.Cmp(b)))
	case IntrinsicSAddSat, IntrinsicUAddSat, IntrinsicSAddWithOverflow, IntrinsicUAddWithOverflow:
		a.Add(a, b)
	case IntrinsicSSubSat, IntrinsicUSubSat, IntrinsicSSubWithOverflow, IntrinsicUSubWithOverflow:
		a.Sub(a, b)
	case IntrinsicSMulWithOverflow, IntrinsicUMulWithOverflow:
		a.Mul(a, b)
	default:
		return nil
	}
	fits := fitsInteger(a, x.typ, signed)
	if t.IsStruct() {
		return ConstAggregate(t, ConstBigInt(x.typ, a), ConstBool(!fits))
	}
	if !fits {
		a = saturated(a.Sign() < 0, width, signed)
	}
	return ConstBigInt(t, a)
}

// saturated returns the least or the greatest integer of a width.
func saturated(least bool, width int, signed bool) *big.Int {
	limit := new(big.Int)
	if signed {
		limit.SetBit(limit, width-1, 1)
	}
	if least {
		return limit
	}
	return limit.Not(limit)
}
