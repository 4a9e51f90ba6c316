package vector

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// comparisons rewrites comparisons, selects, and logic on mask registers.
type comparisons struct{ *elements }

func (l *comparisons) compareIntVectors(inst *ir.Instruction) *ir.Value {
	x, y, p := inst.Operand(0), inst.Operand(1), inst.Predicate()
	if x.IsConstant() {
		x, y, p = y, x, p.Swapped()
	}
	facts := l.factsOf(x).meet(l.factsOf(y))
	if !p.IsEquality() && !p.IsSigned() && (facts.zeros > 0 || inst.Flags().Has(ir.FlagSameSign)) {
		p += ir.IntSGT - ir.IntUGT
	}
	// x > c is x >= c+1, which umax and an equality test give without inverting the result.
	if c, ok := splatBits(y); ok && (p == ir.IntUGT || p == ir.IntULT) && l.has(rewrite.ByIntrinsic(ir.IntrinsicUMax), x.Type().Elem()) {
		if p == ir.IntUGT && !isAllOnes(y) {
			p, y = ir.IntUGE, l.Constant(x, int64(c+1))
		} else if p == ir.IntULT && c != 0 {
			p, y = ir.IntULE, l.Constant(x, int64(c-1))
		}
	}
	return l.wrapLanes(inst.Type(), l.eachPair(x.Type(), x, y, func(x, y *ir.Value) *ir.Value {
		return l.compareRegisters(p, x, y)
	}))
}

func (l *comparisons) compareFloatVectors(inst *ir.Instruction) *ir.Value {
	x, y, p := inst.Operand(0), inst.Operand(1), inst.Predicate()
	elem := ir.IntType(rewrite.WidthOf(x))
	switch {
	case p == ir.FloatFalse:
		return ir.Zero(inst.Type())
	case p == ir.FloatTrue:
		return l.B.Int(inst.Type(), -1)
	case !l.converts(rewrite.ByInternal(rewrite.CompareFloat), x.Type().Elem(), elem):
		return nil
	}
	return l.wrapLanes(inst.Type(), l.eachPair(x.Type().WithScalar(elem), x, y, func(x, y *ir.Value) *ir.Value {
		return l.packedCall(rewrite.CompareFloat, x.Type().WithScalar(elem), x, y, l.B.Int(ir.I8, int64(p)))
	}))
}

func (l *comparisons) selectVector(inst *ir.Instruction) *ir.Value {
	t, mask, x, y := inst.Type(), inst.Operand(0), inst.Operand(1), inst.Operand(2)
	form := l.formOf(t)
	switch {
	case form == wrapped:
		if mask.Type() == t && y.IsZero() {
			return l.B.And(mask, x)
		} else if mask.Type() == t && isAllOnes(x) {
			return l.B.Or(mask, y)
		} else if mask.Type() == t && l.inPredicates(t) {
			return l.B.Or(l.B.And(mask, x), l.B.And(l.Not(mask), y))
		}
		a, b := l.innerPair(x, y)
		return l.wrapLanes(t, l.B.Select(mask, a, b))
	case !mask.Type().IsVector():
		if l.isRegister(t) {
			return &inst.Value
		}
		pieces := l.CopyOf(l.split(y))
		for i, piece := range l.split(x) {
			pieces[i] = l.Choose(mask, piece, pieces[i])
		}
		return l.assemble(t, pieces)
	case form == scattered:
		return l.scalarize(inst)
	case mask.IsConstant():
		return l.rearrange(y, x, t.Len(), func(i int) int { return i + int(laneBits(mask, i))*t.Len() })
	}
	masks := l.maskRegisters(mask, l.registerFor(t))
	return l.eachPair(t, x, y, func(x, y *ir.Value) *ir.Value {
		m := masks[0]
		masks = masks[1:]
		return l.blend(m, x, y)
	})
}
