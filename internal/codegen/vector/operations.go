package vector

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// operations emits comparisons, blends and the like on whole registers, from whichever instructions the target has.
type operations struct{ registers }

// operandsOf returns a copy of the operands of inst, without a callee.
func (l *operations) operandsOf(inst *ir.Instruction) []*ir.Value {
	n := inst.NumOperands()
	if inst.Opcode() == ir.OpCall {
		n = inst.NumArgs()
	}
	operands := l.Values(n)
	for i := range operands {
		operands[i] = inst.Operand(i)
	}
	return operands
}

// cloneWith emits the operation of inst on other operands.
func (l *operations) cloneWith(inst *ir.Instruction, t *ir.Type, operands ...*ir.Value) *ir.Value {
	var clone *ir.Instruction
	switch op := inst.Opcode(); op {
	case ir.OpCall:
		clone = l.CallIntrinsic(inst.Intrinsic(), t, operands...).AsInstruction()
	default:
		clone = l.B.Insert(l.Body.NewInstruction(op, t, len(operands)))
		for i, operand := range operands {
			clone.SetOperand(i, operand)
		}
		if op == ir.OpGetElementPtr {
			clone.SetSourceType(inst.SourceType())
		} else {
			clone.SetPredicate(inst.Predicate())
		}
	}
	clone.SetFlags(inst.Flags())
	return &clone.Value
}

// inRegisters splits an operation whose operands are like its result, or returns nil if the target
// does not select it.
func (l *operations) inRegisters(inst *ir.Instruction) *ir.Value {
	t, op := inst.Type(), rewrite.OperationOf(inst)
	switch {
	case t != inst.Operand(0).Type():
		return nil
	case l.isRegister(t) && l.selectsVector(op, t, t):
		return &inst.Value
	case !l.has(op, t.Elem()) && !l.selectsVector(op, l.registerFor(t), l.registerFor(t)):
		return nil
	}
	return l.eachRegister(t, l.operandsOf(inst), func(operands []*ir.Value) *ir.Value {
		return l.halveUntilSelected(op, operands[0].Type(), operands, func(t *ir.Type, operands []*ir.Value) *ir.Value {
			return l.cloneWith(inst, t, operands...)
		})
	})
}

// halveUntilSelected emits an operation on registers, or on their halves if only those are selected, and so on.
func (l *operations) halveUntilSelected(op rewrite.Operation, t *ir.Type, operands []*ir.Value, emit func(*ir.Type, []*ir.Value) *ir.Value) *ir.Value {
	if t.Bits() <= l.segmentBits || l.selectsVector(op, t, operands[0].Type()) {
		return emit(t, operands)
	}
	results, halves := l.Values(2), l.CopyOf(operands)
	for which := range results {
		for i, operand := range operands {
			if operand.Type().IsVector() {
				halves[i] = l.half(operand, which)
			}
		}
		results[which] = l.halveUntilSelected(op, halfOf(t), halves, emit)
	}
	return l.permute(t, wholeRegisters(results, t.Len()).ref)
}

// packedCall calls an internal intrinsic on registers.
func (l *operations) packedCall(id rewrite.Internal, t *ir.Type, operands ...*ir.Value) *ir.Value {
	return l.halveUntilSelected(rewrite.ByInternal(id), t, l.CopyOf(operands), func(t *ir.Type, operands []*ir.Value) *ir.Value {
		return l.CallInternal(id, t, operands...)
	})
}

// packedPairs calls an internal intrinsic on each pair of registers.
func (l *operations) packedPairs(id rewrite.Internal, t *ir.Type, x, y *ir.Value) *ir.Value {
	return l.eachPair(t, x, y, func(x, y *ir.Value) *ir.Value { return l.packedCall(id, x.Type(), x, y) })
}

// compareRegisters returns all ones in each lane where the integers x and y meet p.
func (l *operations) compareRegisters(p ir.Predicate, x, y *ir.Value) *ir.Value {
	t := x.Type()
	switch p {
	case ir.IntEQ:
		if l.hasInternal(rewrite.CompareEqual, t.Elem()) {
			return l.packedCall(rewrite.CompareEqual, t, x, y)
		}
		halves := l.compareRegisters(p, l.as(x, 32), l.as(y, 32))
		return l.recast(l.And(halves, l.permute(halves.Type(), func(i int) laneRef { return laneRef{halves, i ^ 1} })), t)
	case ir.IntSGT:
		if l.hasInternal(rewrite.CompareGreater, t.Elem()) {
			return l.packedCall(rewrite.CompareGreater, t, x, y)
		}
		return l.greaterByHalves(x, y, 1<<31)
	case ir.IntSLT, ir.IntULT:
		return l.compareRegisters(p.Swapped(), y, x)
	case ir.IntULE, ir.IntUGE:
		if l.has(rewrite.ByIntrinsic(ir.IntrinsicUMin), t.Elem()) {
			bound := ir.IntrinsicUMin
			if p == ir.IntUGE {
				bound = ir.IntrinsicUMax
			}
			return l.compareRegisters(ir.IntEQ, l.CallIntrinsic(bound, t, x, y), x)
		}
	case ir.IntUGT:
		if l.hasInternal(rewrite.CompareAbove, t.Elem()) {
			return l.packedCall(rewrite.CompareAbove, t, x, y)
		}
		if !l.hasInternal(rewrite.CompareGreater, t.Elem()) {
			return l.greaterByHalves(x, y, -1<<63|1<<31)
		}
		if !l.has(rewrite.ByIntrinsic(ir.IntrinsicUMin), t.Elem()) {
			sign := l.Bit(t, rewrite.WidthOf(x)-1)
			return l.compareRegisters(ir.IntSGT, l.Xor(x, sign), l.Xor(y, sign))
		}
	}
	return l.Not(l.compareRegisters(p.Inverse(), x, y))
}

// greaterByHalves compares 64-bit lanes as two signed halves, after flipping those sign bits.
func (l *operations) greaterByHalves(x, y *ir.Value, flipped int64) *ir.Value {
	t := x.Type()
	spread := func(v *ir.Value, half int) *ir.Value {
		return l.permute(v.Type(), func(i int) laneRef { return laneRef{v, i&^1 | half} })
	}
	if flipped > 0 && (x.IsZero() || isAllOnes(y)) {
		return l.recast(spread(l.compareRegisters(ir.IntSGT, l.as(x, 32), l.as(y, 32)), 1), t)
	}
	signs := l.Constant(x, flipped)
	x, y = l.as(l.Xor(x, signs), 32), l.as(l.Xor(y, signs), 32)
	greater, equal := l.compareRegisters(ir.IntSGT, x, y), l.compareRegisters(ir.IntEQ, x, y)
	return l.recast(l.Or(l.And(spread(equal, 1), spread(greater, 0)), spread(greater, 1)), t)
}

// complemented returns the operand of a bitwise not, or nil.
func complemented(v *ir.Value) *ir.Value {
	if inst := v.AsInstruction(); inst != nil && inst.Opcode() == ir.OpXor && isAllOnes(inst.Operand(1)) {
		return inst.Operand(0)
	}
	return nil
}

// blend returns the lanes of the register x where mask is all ones, and those of y where it is zero.
func (l *operations) blend(mask, x, y *ir.Value) *ir.Value {
	if inverse := complemented(mask); inverse != nil {
		mask, x, y = inverse, y, x
	}
	t := x.Type()
	if t.Elem().IsFloat() && !l.hasInternal(rewrite.FloatAnd, t.Elem()) {
		return l.recast(l.blend(mask, l.recast(x, mask.Type()), l.recast(y, mask.Type())), t)
	}
	switch {
	case y.IsZero():
		return l.logic(rewrite.FloatAnd, l.recast(mask, t), x)
	case x.IsZero():
		return l.logic(rewrite.FloatAndNot, l.recast(mask, t), y)
	case isAllOnes(x):
		return l.logic(rewrite.FloatOr, l.recast(mask, t), y)
	case l.converts(rewrite.ByInternal(rewrite.Blend), mask.Type().Elem(), t.Elem()):
		return l.packedCall(rewrite.Blend, t, mask, x, y)
	}
	mask = l.recast(mask, t)
	return l.logic(rewrite.FloatOr, l.logic(rewrite.FloatAnd, x, mask), l.logic(rewrite.FloatAndNot, mask, y))
}

// logic does the work of FloatAnd or one of its kin, on registers of any element.
func (l *operations) logic(id rewrite.Internal, x, y *ir.Value) *ir.Value {
	t := x.Type()
	if t.Elem().IsFloat() {
		if l.hasInternal(id, t.Elem()) {
			return l.packedCall(id, t, x, y)
		}
		return l.recast(l.logic(id, l.as(x, rewrite.WidthOf(x)), l.as(y, rewrite.WidthOf(x))), t)
	}
	switch id {
	case rewrite.FloatAnd:
		return l.And(x, y)
	case rewrite.FloatAndNot:
		return l.And(l.Not(x), y)
	case rewrite.FloatOr:
		return l.Or(x, y)
	}
	return l.Xor(x, y)
}

// byteSums returns, for each eight bytes of x and y, the sum of their distances. Its padding is zero.
func (l *operations) byteSums(x, y laneSet) laneSet {
	x, y = l.zeroPadded(x), l.zeroPadded(y)
	sums := l.Values(len(x.regs))
	for r, reg := range x.regs {
		sums[r] = l.packedCall(rewrite.SumDifferences, lanesOf(reg.Type(), 64), reg, y.regs[r])
	}
	return wholeRegisters(sums, (x.n+7)/8)
}
