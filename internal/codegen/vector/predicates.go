package vector

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// This file keeps masks in mask registers, for a target that has them. Such a register is called a predicate here,
// to tell it from a mask that is lanes of all ones or zeros. Its bits beyond the mask's lanes hold anything.

// maxRuns is the most runs of lanes that a shuffle of masks moves as bits. One with more moves lanes.
const maxRuns = 4

// withPredicates rewrites what the target does on predicates directly. It returns nil for the rest, which is done on lanes.
func (l *comparisons) withPredicates(inst *ir.Instruction) *ir.Value {
	t, op := inst.Type(), inst.Opcode()
	switch {
	case (op == ir.OpICmp || op == ir.OpFCmp) && l.isPacked(inst.Operand(0).Type()) && !l.isStrictFloat(inst):
		return l.compareIntoPredicates(inst)
	case op == ir.OpSelect && l.isPacked(t) && inst.Condition().Type().IsVector() && !inst.Condition().IsConstant():
		return l.selectByPredicates(inst)
	case op == ir.OpBitCast && l.inPredicates(t) && inst.Operand(0).Type().IsInt():
		return l.intToPredicates(inst)
	case op == ir.OpBitCast && t.IsInt() && l.inPredicates(inst.Operand(0).Type()):
		return l.predicatesToInt(inst)
	case maskLogic(op) == ir.OpInvalid || !l.inPredicates(t):
		return nil
	case l.isPredicate(t) && maskLogic(op) == op:
		return &inst.Value
	}
	return l.eachPair(t, inst.Operand(0), inst.Operand(1), func(x, y *ir.Value) *ir.Value { return l.B.Binary(maskLogic(op), x, y) })
}

func (l *comparisons) compareIntoPredicates(inst *ir.Instruction) *ir.Value {
	x, y, known := inst.Operand(0), inst.Operand(1), l.knownLanes(&inst.Value)
	compares := func(t *ir.Type) bool { return l.selectsVector(rewrite.OperationOf(inst), withWidth(t, 1), t) }
	var a, b laneSet
	switch register := l.registerFor(x.Type()); {
	case compares(register) && x.Type() == register:
		return &inst.Value
	case compares(register):
		a, b = l.lanesIn(x), l.lanesIn(y)
	case known == nil:
		return nil
	default: // lanes that the target cannot compare have been compared some other way, and must now become a predicate
		if a = l.lanesIn(x); !compares(l.widestOf(a.elem())) {
			a = l.resizeLanes(x, 32, true)
		}
		a = l.regroup(a, l.widestOf(a.elem()))
		b = l.mapLanes(a, func(reg *ir.Value) *ir.Value { return ir.Zero(reg.Type()) })
	}
	regs := l.Values(len(a.regs))
	for r, reg := range a.regs {
		regs[r] = l.Settle(l.cloneWith(inst, withWidth(reg.Type(), 1), reg, b.regs[r]))
	}
	mask := l.vectorOf(wholeRegisters(regs, a.n))
	if known != nil && !mask.IsConstant() {
		l.notes(mask).lanes = known
	}
	return mask
}

func (l *comparisons) selectByPredicates(inst *ir.Instruction) *ir.Value {
	t, register := inst.Type(), l.registerFor(inst.Type())
	switch {
	case !l.selectsByPredicate(register):
		return nil
	case t == register:
		return &inst.Value
	}
	masks := l.regroup(l.lanesIn(inst.Condition()), withWidth(register, 1)).regs
	return l.eachPair(t, inst.Operand(1), inst.Operand(2), func(x, y *ir.Value) *ir.Value {
		mask := masks[0]
		masks = masks[1:]
		return l.Settle(l.B.Select(mask, x, y))
	})
}

func (l *comparisons) intToPredicates(cast *ir.Instruction) *ir.Value {
	x, t := cast.Operand(0), cast.Type()
	if l.isPredicate(t) && t.Len() >= leastBits && !x.IsConstant() {
		return &cast.Value
	}
	piece := l.registerFor(t)
	regs := l.Values(len(l.TypesOfPieces(t)))
	for r := range regs {
		regs[r] = l.predicateOfBits(l.LShr(x, r*piece.Len()), piece)
	}
	return l.assemble(t, regs)
}

func (l *comparisons) predicatesToInt(cast *ir.Instruction) *ir.Value {
	mask, t := cast.Operand(0), cast.Type()
	if known := l.knownLanes(mask); known != nil && !l.selectsByPredicate(l.registerFor(known.Type())) && l.hasSignBits() {
		return nil
	}
	if bits, _ := operandsIf(mask, rewrite.ByOpcode(ir.OpBitCast)); bits == nil && l.isPredicate(mask.Type()) && t.Bits() >= leastBits && !mask.IsConstant() {
		return &cast.Value
	}
	whole, predicates := ir.Zero(t), l.lanesIn(mask)
	for r, reg := range predicates.regs {
		whole = l.Or(l.Shl(l.ZExt(l.bitsOfPredicate(reg), t), r*predicates.per), whole)
	}
	return whole
}

// countRuns returns how many runs of neighbouring lanes a shuffle takes.
func countRuns(mask []int32) (runs int) {
	for i, from := range mask {
		if from >= 0 && (i == 0 || mask[i-1] < 0 || mask[i-1] != from-1) {
			runs++
		}
	}
	return runs
}
