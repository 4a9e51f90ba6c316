package legalize

import "github.com/lathe-ir/lathe/ir"

// This file expands the integer intrinsics, for any width and for vectors.

// maxCarrylessBits bounds llvm.clmul, which takes a step for each bit.
const maxCarrylessBits = 1024

func (l *Legalizer) integerIntrinsic(id ir.Intrinsic, t *ir.Type, args []*ir.Value) *ir.Value {
	x, y := args[0], args[1]
	switch id {
	case ir.IntrinsicAbs:
		return l.negateIf(x, l.signOf(x))
	case ir.IntrinsicSMax:
		return l.choose(l.compare(ir.IntSGT, x, y), x, y)
	case ir.IntrinsicSMin:
		return l.choose(l.compare(ir.IntSLT, x, y), x, y)
	case ir.IntrinsicUMax:
		return l.choose(l.compare(ir.IntUGT, x, y), x, y)
	case ir.IntrinsicUMin:
		return l.choose(l.compare(ir.IntULT, x, y), x, y)
	case ir.IntrinsicSCmp:
		return l.sub(l.zext(l.compare(ir.IntSGT, x, y), t), l.zext(l.compare(ir.IntSLT, x, y), t))
	case ir.IntrinsicUCmp:
		return l.sub(l.zext(l.compare(ir.IntUGT, x, y), t), l.zext(l.compare(ir.IntULT, x, y), t))
	case ir.IntrinsicFshl, ir.IntrinsicFshr:
		return l.funnelShift(id == ir.IntrinsicFshl, x, y, args[2])
	case ir.IntrinsicClmul:
		if widthOf(x) > maxCarrylessBits {
			l.fail("%s is limited to %d bits", id, maxCarrylessBits)
		}
		product := ir.Zero(t)
		for i := range widthOf(x) {
			product = l.xor(product, l.and(l.shl(x, i), l.signOf(l.shl(y, widthOf(x)-1-i))))
		}
		return product
	case ir.IntrinsicSAddWithOverflow, ir.IntrinsicUAddWithOverflow, ir.IntrinsicSSubWithOverflow,
		ir.IntrinsicUSubWithOverflow, ir.IntrinsicSMulWithOverflow, ir.IntrinsicUMulWithOverflow:
		result, overflow := l.overflowing(id, x, y)
		return l.compose(t, result, overflow)
	case ir.IntrinsicSAddSat, ir.IntrinsicUAddSat, ir.IntrinsicSSubSat, ir.IntrinsicUSubSat, ir.IntrinsicSShlSat, ir.IntrinsicUShlSat:
		return l.saturating(id, x, y)
	}
	scale, _ := args[2].UintValue()
	if scale > uint64(widthOf(x)) {
		l.fail("the scale of %s is more than the width of its operands", id)
	}
	return l.fixedPoint(id, x, y, int(scale))
}

func (l *Legalizer) funnelShift(left bool, high, low, amount *ir.Value) *ir.Value {
	width := widthOf(high)
	if lane := amount.SplatValue(); lane != nil && lane.Kind() == ir.KindInt && width <= wordBits {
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
		return l.or(l.shl(high, by), l.lshr(low, width-by))
	}
	if width == 1 {
		return l.funnelShift(left, high, low, ir.Zero(ir.I1))
	}
	last := l.constant(amount, int64(width-1))
	if width&(width-1) == 0 {
		amount = l.and(amount, last)
	} else {
		amount = l.b.URem(amount, l.constant(amount, int64(width)))
	}
	// The other side moves in two steps, so that neither is by the whole width.
	rest := l.sub(last, amount)
	if left {
		return l.or(l.binary(ir.OpShl, high, amount), l.binary(ir.OpLShr, l.lshr(low, 1), rest))
	}
	return l.or(l.binary(ir.OpShl, l.shl(high, 1), rest), l.binary(ir.OpLShr, low, amount))
}

func doubleWidth(t *ir.Type) *ir.Type { return t.WithScalar(ir.IntType(2 * t.Scalar().Bits())) }

// overflowing expands one of the with.overflow intrinsics.
func (l *Legalizer) overflowing(id ir.Intrinsic, x, y *ir.Value) (result, overflow *ir.Value) {
	switch id {
	case ir.IntrinsicUAddWithOverflow:
		result = l.add(x, y)
		return result, l.compare(ir.IntULT, result, x)
	case ir.IntrinsicUSubWithOverflow:
		return l.sub(x, y), l.compare(ir.IntULT, x, y)
	case ir.IntrinsicSAddWithOverflow:
		result = l.add(x, y)
		return result, l.compareWith(ir.IntSLT, l.and(l.xor(result, x), l.xor(result, y)), 0)
	case ir.IntrinsicSSubWithOverflow:
		result = l.sub(x, y)
		return result, l.compareWith(ir.IntSLT, l.and(l.xor(result, x), l.xor(x, y)), 0)
	}
	wide, signed := doubleWidth(x.Type()), id == ir.IntrinsicSMulWithOverflow
	product := l.mul(l.resize(x, wide, signed), l.resize(y, wide, signed))
	result = l.zext(product, x.Type())
	return result, l.compare(ir.IntNE, l.resize(result, wide, signed), product)
}

// checked is overflowing, by the intrinsic itself where the target has it.
func (l *Legalizer) checked(id ir.Intrinsic, x, y *ir.Value) (result, overflow *ir.Value) {
	t := ir.StructType(x.Type(), x.Type().WithScalar(ir.I1))
	if !l.wouldSelect(id, t, x, y) {
		return l.overflowing(id, x, y)
	}
	both := l.intrinsic(id, t, x, y)
	return l.b.ExtractValue(both, 0), l.b.ExtractValue(both, 1)
}

// signedLimit returns the extreme value that has the sign of x.
func (l *Legalizer) signedLimit(x *ir.Value) *ir.Value {
	return l.xor(l.signOf(x), l.lowBits(x.Type(), widthOf(x)-1))
}

func (l *Legalizer) saturating(id ir.Intrinsic, x, y *ir.Value) *ir.Value {
	var result, overflow *ir.Value
	limit := l.constant(x, -1)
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
		result = l.binary(ir.OpShl, x, y)
		overflow = l.compare(ir.IntNE, l.binary(back, result, y), x)
	}
	return l.choose(overflow, limit, result)
}

// fixedPoint multiplies or divides at twice the width. Like llc's code, it rounds down.
func (l *Legalizer) fixedPoint(id ir.Intrinsic, x, y *ir.Value, scale int) *ir.Value {
	// The intrinsics are in order: multiply then divide, signed then unsigned, plain then saturating.
	form := id - ir.IntrinsicSMulFix
	divides, signed, saturates := form&4 != 0, form&2 == 0, form&1 != 0
	t, wide := x.Type(), doubleWidth(x.Type())
	x, y = l.resize(x, wide, signed), l.resize(y, wide, signed)
	var exact *ir.Value
	switch {
	case !divides:
		exact = l.shiftRight(l.mul(x, y), scale, signed)
	case signed:
		x = l.shl(x, scale)
		exact = l.b.SDiv(x, y)
		roundedUp := l.and(l.compare(ir.IntNE, l.mul(exact, y), x), l.compareWith(ir.IntSLT, l.xor(x, y), 0))
		exact = l.sub(exact, l.zext(roundedUp, wide))
	default:
		exact = l.b.UDiv(l.shl(x, scale), y)
	}
	result := l.zext(exact, t)
	if !saturates {
		return result
	}
	limit := l.constant(result, -1)
	if signed {
		limit = l.signedLimit(l.zext(l.signOf(exact), t))
	}
	return l.choose(l.compare(ir.IntEQ, l.resize(result, wide, signed), exact), result, limit)
}
