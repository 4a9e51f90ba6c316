package legalize

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// This file expands the integer intrinsics, for any width and for vectors.

// maxCarrylessBits bounds llvm.clmul, which takes a step for each bit.
const maxCarrylessBits = 1024

func (l *intIntrinsics) integerIntrinsic(id ir.Intrinsic, t *ir.Type, args []*ir.Value) *ir.Value {
	x, y := args[0], args[1]
	switch id {
	case ir.IntrinsicAbs:
		return l.NegateIf(x, l.SignOf(x))
	case ir.IntrinsicSMax:
		return l.Choose(l.Compare(ir.IntSGT, x, y), x, y)
	case ir.IntrinsicSMin:
		return l.Choose(l.Compare(ir.IntSLT, x, y), x, y)
	case ir.IntrinsicUMax:
		return l.Choose(l.Compare(ir.IntUGT, x, y), x, y)
	case ir.IntrinsicUMin:
		return l.Choose(l.Compare(ir.IntULT, x, y), x, y)
	case ir.IntrinsicSCmp:
		return l.Sub(l.ZExt(l.Compare(ir.IntSGT, x, y), t), l.ZExt(l.Compare(ir.IntSLT, x, y), t))
	case ir.IntrinsicUCmp:
		return l.Sub(l.ZExt(l.Compare(ir.IntUGT, x, y), t), l.ZExt(l.Compare(ir.IntULT, x, y), t))
	case ir.IntrinsicFshl, ir.IntrinsicFshr:
		return l.funnelShift(id == ir.IntrinsicFshl, x, y, args[2])
	case ir.IntrinsicClmul:
		if rewrite.WidthOf(x) > maxCarrylessBits {
			l.Fail("%s is limited to %d bits", id, maxCarrylessBits)
		}
		product := ir.Zero(t)
		for i := range rewrite.WidthOf(x) {
			product = l.Xor(product, l.And(l.Shl(x, i), l.SignOf(l.Shl(y, rewrite.WidthOf(x)-1-i))))
		}
		return product
	case ir.IntrinsicSAddWithOverflow, ir.IntrinsicUAddWithOverflow, ir.IntrinsicSSubWithOverflow,
		ir.IntrinsicUSubWithOverflow, ir.IntrinsicSMulWithOverflow, ir.IntrinsicUMulWithOverflow:
		result, overflow := l.overflowing(id, x, y)
		return l.Compose(t, result, overflow)
	case ir.IntrinsicSAddSat, ir.IntrinsicUAddSat, ir.IntrinsicSSubSat, ir.IntrinsicUSubSat, ir.IntrinsicSShlSat, ir.IntrinsicUShlSat:
		return l.saturating(id, x, y)
	}
	scale, _ := args[2].UintValue()
	if scale > uint64(rewrite.WidthOf(x)) {
		l.Fail("the scale of %s is more than the width of its operands", id)
	}
	return l.fixedPoint(id, x, y, int(scale))
}

func (l *intIntrinsics) funnelShift(left bool, high, low, amount *ir.Value) *ir.Value {
	width := rewrite.WidthOf(high)
	if lane := amount.SplatValue(); lane != nil && lane.Kind() == ir.KindInt && width <= rewrite.WordBits {
		amount = lane
	}
	if n, ok := amount.UintValue(); ok {
		by := int(n % uint64(width))
		if !left {
			by = width - by
		}
		switch by {
		case 0:
			return high
		case width:
			return low
		}
		return l.Or(l.Shl(high, by), l.LShr(low, width-by))
	}
	if width == 1 {
		return l.funnelShift(left, high, low, ir.Zero(ir.I1))
	}
	last := l.Constant(amount, int64(width-1))
	if width&(width-1) == 0 {
		amount = l.And(amount, last)
	} else {
		amount = l.B.URem(amount, l.Constant(amount, int64(width)))
	}
	// The other operand is shifted in two steps, so that neither shift is by the whole width.
	rest := l.Sub(last, amount)
	if left {
		return l.Or(l.Binary(ir.OpShl, high, amount), l.Binary(ir.OpLShr, l.LShr(low, 1), rest))
	}
	return l.Or(l.Binary(ir.OpShl, l.Shl(high, 1), rest), l.Binary(ir.OpLShr, low, amount))
}

func doubleWidth(t *ir.Type) *ir.Type { return t.WithScalar(ir.IntType(2 * t.Scalar().Bits())) }

// overflowing expands one of the with.overflow intrinsics.
func (l *intIntrinsics) overflowing(id ir.Intrinsic, x, y *ir.Value) (result, overflow *ir.Value) {
	switch id {
	case ir.IntrinsicUAddWithOverflow:
		result = l.Add(x, y)
		return result, l.Compare(ir.IntULT, result, x)
	case ir.IntrinsicUSubWithOverflow:
		return l.Sub(x, y), l.Compare(ir.IntULT, x, y)
	case ir.IntrinsicSAddWithOverflow:
		result = l.Add(x, y)
		return result, l.CompareWith(ir.IntSLT, l.And(l.Xor(result, x), l.Xor(result, y)), 0)
	case ir.IntrinsicSSubWithOverflow:
		result = l.Sub(x, y)
		return result, l.CompareWith(ir.IntSLT, l.And(l.Xor(result, x), l.Xor(x, y)), 0)
	}
	wide, signed := doubleWidth(x.Type()), id == ir.IntrinsicSMulWithOverflow
	product := l.Mul(l.Resize(x, wide, signed), l.Resize(y, wide, signed))
	result = l.ZExt(product, x.Type())
	return result, l.Compare(ir.IntNE, l.Resize(result, wide, signed), product)
}

// checked is like overflowing, but uses the intrinsic itself where the target has it.
func (l *intIntrinsics) checked(id ir.Intrinsic, x, y *ir.Value) (result, overflow *ir.Value) {
	t := ir.StructType(x.Type(), x.Type().WithScalar(ir.I1))
	if !l.wouldSelect(id, t, x, y) {
		return l.overflowing(id, x, y)
	}
	both := l.CallIntrinsic(id, t, x, y)
	return l.B.ExtractValue(both, 0), l.B.ExtractValue(both, 1)
}

// signedLimit returns the extreme value that has the sign of x.
func (l *intIntrinsics) signedLimit(x *ir.Value) *ir.Value {
	return l.Xor(l.SignOf(x), l.LowBits(x.Type(), rewrite.WidthOf(x)-1))
}

func (l *intIntrinsics) saturating(id ir.Intrinsic, x, y *ir.Value) *ir.Value {
	var result, overflow *ir.Value
	limit := l.Constant(x, -1)
	switch id {
	case ir.IntrinsicUAddSat:
		result, overflow = l.checked(ir.IntrinsicUAddWithOverflow, x, y)
	case ir.IntrinsicUSubSat:
		result, overflow = l.checked(ir.IntrinsicUSubWithOverflow, x, y)
		limit = ir.Zero(x.Type())
	case ir.IntrinsicSAddSat:
		limit = l.signedLimit(x)
		result, overflow = l.checked(ir.IntrinsicSAddWithOverflow, x, y)
	case ir.IntrinsicSSubSat:
		limit = l.signedLimit(x)
		result, overflow = l.checked(ir.IntrinsicSSubWithOverflow, x, y)
	default:
		back := ir.OpLShr
		if id == ir.IntrinsicSShlSat {
			back, limit = ir.OpAShr, l.signedLimit(x)
		}
		result = l.Binary(ir.OpShl, x, y)
		overflow = l.Compare(ir.IntNE, l.Binary(back, result, y), x)
	}
	return l.Choose(overflow, limit, result)
}

// fixedPoint multiplies or divides at twice the width. Like llc's code, it rounds down.
func (l *intIntrinsics) fixedPoint(id ir.Intrinsic, x, y *ir.Value, scale int) *ir.Value {
	// The intrinsics are in order: multiply then divide, signed then unsigned, plain then saturating.
	form := id - ir.IntrinsicSMulFix
	divides, signed, saturates := form&4 != 0, form&2 == 0, form&1 != 0
	t, wide := x.Type(), doubleWidth(x.Type())
	x, y = l.Resize(x, wide, signed), l.Resize(y, wide, signed)
	var exact *ir.Value
	switch {
	case !divides:
		exact = l.ShiftRight(l.Mul(x, y), scale, signed)
	case signed:
		x = l.Shl(x, scale)
		exact = l.B.SDiv(x, y)
		roundedUp := l.And(l.Compare(ir.IntNE, l.Mul(exact, y), x), l.CompareWith(ir.IntSLT, l.Xor(x, y), 0))
		exact = l.Sub(exact, l.ZExt(roundedUp, wide))
	default:
		exact = l.B.UDiv(l.Shl(x, scale), y)
	}
	result := l.ZExt(exact, t)
	if !saturates {
		return result
	}
	limit := l.Constant(result, -1)
	if signed {
		limit = l.signedLimit(l.ZExt(l.SignOf(exact), t))
	}
	return l.Choose(l.Compare(ir.IntEQ, l.Resize(result, wide, signed), exact), result, limit)
}
