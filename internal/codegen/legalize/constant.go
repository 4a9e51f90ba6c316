package legalize

import "github.com/lathe-ir/lathe/ir"

// constantPieces takes apart a constant that needs no expansion.
func (l *Legalizer) constantPieces(c *ir.Constant) []*ir.Value {
	if c.Type().IsVector() {
		return l.vectorConstantPieces(c)
	}
	types := l.pieceTypes(c.Type())
	pieces := l.values(len(types))
	for i, t := range types {
		switch {
		case c.Type().IsAggregate():
			pieces[i] = c.Element(i)
		case c.Kind() == ir.KindInt:
			pieces[i] = l.b.Int(t, int64(c.Word(i)))
		default: // undef or poison
			pieces[i] = ir.Zero(t)
		}
	}
	return pieces
}

// needsExpansion reports whether v is a constant that must be computed by instructions.
func (l *Legalizer) needsExpansion(v *ir.Value) bool {
	c := v.AsConstant()
	switch v.Kind() {
	case ir.KindAggregate, ir.KindSplat:
		for i := range c.NumOperands() {
			if element := c.Operand(i); l.needsExpansion(element) || v.Type().IsVector() && !isNumber(element) {
				return true
			}
		}
	case ir.KindExpr:
		switch x := c.Operand(0); c.Opcode() {
		case ir.OpIntToPtr:
			return x.Kind() != ir.KindInt || x.Type() != ir.I64
		case ir.OpPtrToInt:
			return v.Type() != ir.I64 || !isAddress(x)
		}
		return !isAddress(v)
	case ir.KindDSOLocalEquivalent, ir.KindNoCFI, ir.KindPtrAuth:
		return true
	}
	return false
}

func isNumber(v *ir.Value) bool { return v.Kind() >= ir.KindInt && v.Kind() <= ir.KindPoison }

// isAddress reports whether v is a global or block address, plus a constant offset.
func isAddress(v *ir.Value) bool {
	if v.Kind() != ir.KindExpr {
		return v.AsGlobal() != nil || v.Kind() == ir.KindBlockAddress
	}
	c := v.AsConstant()
	if c.Opcode() != ir.OpGetElementPtr {
		return false
	}
	for i := 1; i < c.NumOperands(); i++ {
		if _, ok := c.Operand(i).IntValue(); !ok {
			return false
		}
	}
	return isAddress(c.Operand(0))
}

// expandConstantOperands reports whether inst had any operand to expand.
func (l *Legalizer) expandConstantOperands(inst *ir.Instruction) bool {
	changed := false
	for i := range inst.NumOperands() {
		if v := inst.Operand(i); l.needsExpansion(v) && inst.Opcode() != ir.OpLandingPad {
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
		l.fail("ptrauth constants are not supported on this target")
	case ir.KindSplat:
		return l.b.Splat(t.Len(), c.Operand(0))
	case ir.KindAggregate:
		whole := ir.Poison(t)
		for i := range t.Len() {
			if t.IsVector() {
				whole = l.b.InsertElement(whole, c.Operand(i), l.b.Int(ir.I64, int64(i)))
			} else {
				whole = l.b.InsertValue(whole, c.Operand(i), int32(i))
			}
		}
		return whole
	}
	inst := l.body.NewInstruction(c.Opcode(), t, c.NumOperands())
	for i := range c.NumOperands() {
		inst.SetOperand(i, c.Operand(i))
	}
	inst.SetPredicate(c.Predicate())
	inst.SetSourceType(c.SourceType())
	if c.Opcode() == ir.OpShuffleVector {
		inst.SetMask(c.Mask())
	}
	return &l.b.Insert(inst).Value
}
