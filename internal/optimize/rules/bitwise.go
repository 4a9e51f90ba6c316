package rules

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

func bitwise(t *table) {
	t.add(and(x, zero), zero)
	t.add(and(x, ones), x)
	t.add(and(x, x), x)
	t.add(or(x, zero), x)
	t.add(or(x, ones), ones)
	t.add(or(x, x), x)
	t.add(xor(x, zero), x)
	t.add(xor(x, x), zero)
	t.add(and(x, y), x).when(func(m *match) bool { return m.facts(y).Ones != 0 && m.facts(x).MayBeSet()&^m.facts(y).Ones == 0 })
	t.add(or(x, y), x).when(func(m *match) bool { return m.facts(y).Zeros != 0 && m.facts(y).MayBeSet()&^m.facts(x).Ones == 0 })
	for _, logic := range [...]func(x, y pattern) pattern{and, or, xor} {
		t.add(logic(logic(x, c), d), logic(x, logic(c, d)))
		t.add(logic(logic(x, c).once(), logic(y, d).once()), logic(logic(x, y), logic(c, d)))
		t.add(logic(zext(x).once(), zext(y)), zext(logic(x, y))).when(sameType(x, y))
		t.add(logic(sext(x).once(), sext(y)), sext(logic(x, y))).when(sameType(x, y))
		t.add(logic(shl(x, z).once(), shl(y, z).once()), shl(logic(x, y), z))
		t.add(logic(lshr(x, z).once(), lshr(y, z).once()), lshr(logic(x, y), z))
		t.add(logic(zext(a).once(), one), zext(logic(a, yes)))
	}
	t.add(and(x, not(x)), zero)
	t.add(or(x, not(x)), ones)
	t.add(and(and(x, y), x), and(x, y))
	t.add(or(or(x, y), x), or(x, y))
	t.add(xor(xor(x, y), x), y)
	t.add(xor(xor(x, y), xor(x, z)), xor(y, z))
	t.add(and(or(x, y), x), x)
	t.add(or(and(x, y), x), x)
	t.add(or(and(x, c), and(x, d)), and(x, or(c, d)))
	t.add(or(and(x, y).once(), and(x, z).once()), and(x, or(y, z)))
	t.add(xor(and(x, y).once(), and(x, z).once()), and(x, xor(y, z)))
	t.add(and(or(x, y).once(), or(x, z).once()), or(x, and(y, z)))
	t.add(or(and(x, y).once(), and(not(x).once(), z).once()), xor(and(xor(y, z), x), z))
	t.add(xor(and(x, y).once(), and(not(x).once(), z).once()), xor(and(xor(y, z), x), z))
	t.add(xor(or(x, y), and(x, y)), xor(x, y))
	t.add(or(xor(x, y), and(x, y)), or(x, y))
	t.add(and(not(x).once(), not(y).once()), not(or(x, y)))
	t.add(or(not(x).once(), not(y).once()), not(and(x, y)))
	t.add(not(add(x, c).once()), sub(not(c), x))
	t.add(not(sub(c, x).once()), add(x, not(c)))
	t.add(and(sext(a).once(), x), choice(a, x, zero))

	// An operand that changes none of the bits that the mask keeps can go.
	masked := func(m *match) bool { return m.facts(y).MayBeSet()&m.unsigned(c) == 0 }
	below := func(m *match) bool { return m.facts(y).TrailingZeros() >= bits.Len64(m.unsigned(c)) }
	t.add(and(or(x, y), c), and(x, c)).when(masked)
	t.add(and(xor(x, y), c), and(x, c)).when(masked)
	t.add(and(add(x, y), c), and(x, c)).when(below)
	t.add(and(sext(x).once(), c), and(zext(x), c)).when(func(m *match) bool { return m.unsigned(c)>>m.width(x) == 0 })
	t.add(and(ashr(x, d).once(), c), and(lshr(x, d), c)).when(func(m *match) bool {
		return m.unsigned(d) < uint64(m.rootWidth()) && m.unsigned(c)>>(uint64(m.rootWidth())-m.unsigned(d)) == 0
	})
	t.add(or(and(x, c), d), or(x, d)).when(func(m *match) bool { return m.signed(c)|m.signed(d) == -1 })

	widthsAddUp := func(m *match) bool {
		return m.signed(c) > 0 && m.signed(d) > 0 && m.signed(c)+m.signed(d) == int64(m.rootWidth())
	}
	isWidth := func(m *match) bool { return m.unsigned(c) == uint64(m.rootWidth()) }
	isCountMask := func(m *match) bool {
		return m.unsigned(c) == uint64(m.rootWidth()-1) && m.rootWidth()&(m.rootWidth()-1) == 0
	}
	t.add(or(shl(x, c).once(), lshr(x, d).once()), call(ir.IntrinsicFshl, x, x, c)).when(widthsAddUp)
	t.add(xor(shl(x, c).once(), lshr(x, d).once()), call(ir.IntrinsicFshl, x, x, c)).when(widthsAddUp)
	t.add(or(shl(x, y), lshr(x, sub(c, y))), call(ir.IntrinsicFshl, x, x, y)).when(isWidth)
	t.add(or(lshr(x, y), shl(x, sub(c, y))), call(ir.IntrinsicFshr, x, x, y)).when(isWidth)
	t.add(or(shl(x, and(y, c)), lshr(x, and(neg(y), c))), call(ir.IntrinsicFshl, x, x, y)).when(isCountMask)
	t.add(or(lshr(x, and(y, c)), shl(x, and(neg(y), c))), call(ir.IntrinsicFshr, x, x, y)).when(isCountMask)
	t.add(or(shl(x, y), lshr(x, and(neg(y), c))), call(ir.IntrinsicFshl, x, x, y)).when(isCountMask)
	t.add(or(lshr(x, y), shl(x, and(neg(y), c))), call(ir.IntrinsicFshr, x, x, y)).when(isCountMask)
}

// isGoodWidth reports whether arithmetic may be narrowed to a width. Those below a byte arise only in the proofs.
func isGoodWidth(width int) bool {
	return width > 1 && width < 8 || width == 8 || width == 16 || width == 32 || width == 64
}

// truncatesFreely reports whether the low bits of v can be had with no more instructions than v takes.
func truncatesFreely(v *ir.Value, width, depth int) bool {
	inst := v.AsInstruction()
	if inst == nil {
		return v.IsConstant() && v.Kind() != ir.KindExpr
	}
	switch inst.Opcode() {
	case ir.OpZExt, ir.OpSExt:
		return inst.Operand(0).Type().Scalar().Bits() == width || v.HasOneUse()
	case ir.OpTrunc:
		return v.HasOneUse()
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor:
		return depth > 0 && v.HasOneUse() && truncatesFreely(inst.Operand(0), width, depth-1) && truncatesFreely(inst.Operand(1), width, depth-1)
	}
	return false
}

func (m *match) truncatesFreely(p pattern) bool {
	const depth = 4
	return isGoodWidth(m.rootWidth()) && truncatesFreely(m.at(p), m.rootWidth(), depth)
}

func conversions(t *table) {
	t.add(trunc(trunc(x)), trunc(x).keeping(nsw|nuw))
	t.add(trunc(zext(x)), zext(x)) // which is a truncation, or nothing, if x is wide enough
	t.add(trunc(sext(x)), sext(x))
	t.add(zext(zext(x)), zext(x))
	t.add(sext(sext(x)), sext(x))
	t.add(sext(zext(x)), zext(x))
	t.add(zext(trunc(x).with(nuw)), zext(x))
	t.add(sext(trunc(x).with(nsw)), sext(x))
	t.add(zext(trunc(x).with(nsw)).with(nneg), sext(x))
	t.custom(zext(trunc(x).once()), func(m *match) *ir.Value {
		if m.at(x).Type() != m.root.Type() {
			return nil
		}
		return m.f.B.And(m.at(x), m.f.B.Int(m.root.Type(), int64(analysis.Mask(m.root.Operand(0).Type().Scalar().Bits()))))
	})
	t.add(zext(and(trunc(x), c).once()), and(x, zext(c))).when(hasRootType(x))
	t.add(sext(x), zext(x).with(nneg)).when(nonNegative(x))
	t.add(sext(icmp(slt, x, zero).once()), ashr(x, signShift)).when(hasRootType(x))
	t.add(zext(icmp(slt, x, zero).once()), lshr(x, signShift)).when(hasRootType(x))
	t.add(zext(icmp(ne, x, zero)), zext(x)).when(func(m *match) bool { return m.at(x).Type().Scalar().IsInt() && m.facts(x).UMax == 1 })

	// This is how Rust reads the sign of each lane.
	t.add(trunc(lshr(x, c).once()), icmp(slt, x, zero)).when(func(m *match) bool { return m.rootWidth() == 1 && isSignShift(m) })

	lowBitsClear := func(m *match) bool { return m.facts(y).TrailingZeros() >= m.rootWidth() }
	for _, opcode := range [...]ir.Opcode{ir.OpOr, ir.OpXor, ir.OpAdd} {
		t.add(trunc(op(opcode, x, y)), trunc(x)).when(lowBitsClear)
	}
	t.add(trunc(and(x, c)), trunc(x)).when(func(m *match) bool { return ^m.unsigned(c)&analysis.Mask(m.rootWidth()) == 0 })
	for _, opcode := range [...]ir.Opcode{ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor} {
		t.add(trunc(op(opcode, x, y).once()), op(opcode, trunc(x), trunc(y))).when(func(m *match) bool {
			// A vector may lack the narrow operation, so it must gain on both sides.
			first, second := m.truncatesFreely(x), m.truncatesFreely(y)
			return first && second || (first && !m.at(x).IsConstant() || second && !m.at(y).IsConstant()) && !m.root.Type().IsVector()
		})
	}
	countFits := func(m *match) bool { return m.unsigned(c) < uint64(m.rootWidth()) && m.truncatesFreely(x) }
	t.add(trunc(shl(x, c).once()), shl(trunc(x), trunc(c))).when(countFits)
	t.add(trunc(lshr(x, c).once()), lshr(trunc(x), trunc(c))).when(func(m *match) bool { return countFits(m) && m.facts(x).FitsUnsigned(m.rootWidth()) })
	t.add(trunc(ashr(x, c).once()), ashr(trunc(x), trunc(c))).when(func(m *match) bool { return countFits(m) && m.facts(x).FitsSigned(m.rootWidth()) })
	t.add(trunc(choice(a, x, y).once()), choice(a, trunc(x), trunc(y))).when(func(m *match) bool { return m.truncatesFreely(x) && m.truncatesFreely(y) })
	for _, extend := range [...]func(pattern) pattern{zext, sext} {
		t.add(extend(choice(a, c, d).once()), choice(a, extend(c), extend(d)))
	}
}

var signShift = &node{kind: computed, compute: func(m *match) int64 { return int64(m.width(x) - 1) }}

func intrinsics(t *table) {
	for _, extreme := range [...]struct {
		id, opposite ir.Intrinsic
		picksFirst   ir.Predicate
	}{
		{ir.IntrinsicSMin, ir.IntrinsicSMax, sle}, {ir.IntrinsicSMax, ir.IntrinsicSMin, sge},
		{ir.IntrinsicUMin, ir.IntrinsicUMax, ule}, {ir.IntrinsicUMax, ir.IntrinsicUMin, uge},
	} {
		t.add(call(extreme.id, x, y), x).when(func(m *match) bool { return m.holds(extreme.picksFirst, x, y) })
		t.add(call(extreme.id, call(extreme.id, x, c), d), call(extreme.id, x, call(extreme.id, c, d)))
		t.add(call(extreme.id, call(extreme.id, x, y), x), call(extreme.id, x, y))
		t.add(call(extreme.id, call(extreme.opposite, x, y), x), x)
	}
	t.add(call(ir.IntrinsicAbs, x, c), x).when(nonNegative(x))
	t.add(call(ir.IntrinsicUSubSat, x, y), sub(x, y).with(nuw)).when(func(m *match) bool { return m.holds(uge, x, y) })
	t.add(call(ir.IntrinsicUAddSat, x, y), add(x, y).with(nuw)).when(func(m *match) bool { return m.cannotWrap(ir.OpAdd, nuw, x, y) })
	t.add(call(ir.IntrinsicFshl, x, y, zero), x)
	t.add(call(ir.IntrinsicFshr, x, y, zero), y)
	for _, id := range [...]ir.Intrinsic{ir.IntrinsicCtlz, ir.IntrinsicCttz} {
		t.add(call(id, x, no), call(id, x, yes)).when(func(m *match) bool { return m.facts(x).IsNonZero() })
	}
}

// impliesPoison reports whether a is sure to be poison if b is, so that a && b may be worked out as a & b.
func impliesPoison(b, a *ir.Value, depth int) bool {
	if b == a || analysis.IsWellDefined(b) {
		return true
	} else if test := edit.Made(a, ir.OpICmp); test != nil && test.HasOperand(b) {
		return true
	}
	inst := b.AsInstruction()
	if inst == nil || depth == 0 || analysis.MayCreatePoison(inst) {
		return false
	}
	for _, operand := range inst.Operands() {
		if !impliesPoison(operand, a, depth-1) {
			return false
		}
	}
	return true
}
