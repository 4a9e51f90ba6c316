package legalize

import "github.com/lathe-ir/lathe/ir"

// expandConstantOperands reports whether inst had any operand to expand.
func (l *Legalizer) expandConstantOperands(inst *ir.Instruction) bool {
	changed := false
	for i := range inst.NumOperands() {
		if v := inst.Operand(i); l.NeedsExpansion(v) && inst.Opcode() != ir.OpLandingPad || l.isLoadedAddress(inst, i) {
			inst.SetOperand(i, l.expandConstant(v.AsConstant()))
			changed = true
		}
	}
	return changed
}

// isLoadedAddress reports whether an operand's value is an offset from an address that must be loaded, as a vtable's is in a
// shared library. That is best added up where it is used: as a constant, it would be made on entry and kept all along.
func (l *Legalizer) isLoadedAddress(inst *ir.Instruction, i int) bool {
	v := inst.Operand(i)
	if v.Kind() != ir.KindExpr || v.AsConstant().Opcode() != ir.OpGetElementPtr || l.Linkage == nil {
		return false
	}
	switch inst.Opcode() {
	case ir.OpStore:
		if i != 0 {
			return false
		}
	case ir.OpCall, ir.OpInvoke:
		if i >= inst.NumArgs() || inst.Intrinsic() != ir.NotIntrinsic || inst.Callee().AsInlineAsm() != nil {
			return false
		}
	default:
		return false
	}
	g := v.AsConstant().Operand(0).AsGlobal()
	return g != nil && !g.IsThreadLocal() && !l.Linkage.Access(g).Local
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
