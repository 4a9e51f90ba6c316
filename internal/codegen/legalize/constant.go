package legalize

import "github.com/lathe-ir/lathe/ir"

// expandConstantOperands reports whether inst had any operand to expand.
func (l *Legalizer) expandConstantOperands(inst *ir.Instruction) bool {
	changed := false
	for i := range inst.NumOperands() {
		if v := inst.Operand(i); l.NeedsExpansion(v) && inst.Opcode() != ir.OpLandingPad {
			inst.SetOperand(i, l.expandConstant(v.AsConstant()))
			changed = true
		}
	}
	return changed
}

// expandConstant emits the outermost operation of c. The walk then meets the constants inside it.
func (l *Legalizer) expandConstant(c *ir.Constant) *ir.Value {
	t := c.Type()
	switch c.Kind() {
	case ir.KindDSOLocalEquivalent, ir.KindNoCFI:
		return c.Operand(0)
	case ir.KindPtrAuth:
		l.Fail("ptrauth constants are not supported on this target")
	case ir.KindSplat:
		return l.B.Splat(t.Len(), c.Operand(0))
	case ir.KindAggregate:
		whole := ir.Poison(t)
		for i := range t.Len() {
			if t.IsVector() {
				whole = l.B.InsertElement(whole, c.Operand(i), l.B.Int(ir.I64, int64(i)))
			} else {
				whole = l.B.InsertValue(whole, c.Operand(i), int32(i))
			}
		}
		return whole
	}
	inst := l.Body.NewInstruction(c.Opcode(), t, c.NumOperands())
	for i := range c.NumOperands() {
		inst.SetOperand(i, c.Operand(i))
	}
	inst.SetPredicate(c.Predicate())
	inst.SetSourceType(c.SourceType())
	if c.Opcode() == ir.OpShuffleVector {
		inst.SetMask(c.Mask())
	}
	return &l.B.Insert(inst).Value
}
