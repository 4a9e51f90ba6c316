package claim

// A mask, or any other value of a type that is not legal, reaches a claimed call as the same bits in a type that is:
// its carrier. Where one call feeds another the conversions cancel, and the value stays in the extension's register.

import "github.com/lathe-ir/lathe/ir"

const wordBits = 64

// carrierOf returns the legal type in which values of t travel, or nil if there is none.
func (c *Claimer) carrierOf(t *ir.Type) *ir.Type {
	if t.IsVoid() || c.registers.Holds(t) {
		return t
	}
	var carrier *ir.Type
	switch typ := typeOf(t); {
	case typ == 0:
		return nil
	case t.Scalar().IsPointer():
		carrier = ir.VectorType(t.Len(), ir.I64)
	case 8*typ.Bytes() <= wordBits:
		carrier = ir.IntType(8 * typ.Bytes())
	case 8*typ.Bytes()%wordBits == 0:
		carrier = ir.VectorType(8*typ.Bytes()/wordBits, ir.I64)
	}
	if carrier == nil || !c.registers.Holds(carrier) {
		return nil
	}
	return carrier
}

// convert changes a value to or from its carrier. If a mask has fewer than 8 lanes, the other bits of its byte are
// zero.
func (c *Claimer) convert(v *ir.Value, to *ir.Type) *ir.Value {
	switch from := v.Type(); {
	case from == to:
		return v
	case from.Scalar().IsPointer():
		return c.b.PtrToInt(v, to)
	case to.Scalar().IsPointer():
		return c.b.IntToPtr(v, to)
	case from.Bits() < to.Bits():
		return c.b.ZExt(c.convert(v, ir.IntType(from.Bits())), to)
	case from.Bits() > to.Bits():
		return c.convert(c.b.Trunc(v, ir.IntType(to.Bits())), to)
	}
	return c.b.BitCast(v, to)
}

// unconverted returns the value of which convert made v.
func unconverted(v *ir.Value, resize ir.Opcode) *ir.Value {
	for _, op := range [...]ir.Opcode{ir.OpZExt, ir.OpBitCast, ir.OpTrunc} {
		if inst := v.AsInstruction(); inst != nil && inst.Opcode() == op && (op == ir.OpBitCast || op == resize) {
			v = inst.Operand(0)
		}
	}
	return v
}

// joinCarriers cancels the conversions between claimed calls.
func (c *Claimer) joinCarriers() {
	for _, call := range c.carrying {
		if call.Block() == nil {
			continue
		}
		c.b.SetInsertBefore(call)
		for i := range call.NumArgs() {
			arg := call.Arg(i)
			v := unconverted(arg, ir.OpZExt)
			if v == arg || c.carrierOf(v.Type()) != arg.Type() || v.Type() == arg.Type() || !c.isCarried(v, arg.Type(), maxLogicDepth) {
				continue
			}
			call.SetOperand(i, c.carried(v, arg.Type()))
			if conversion := arg.AsInstruction(); !conversion.HasUses() {
				c.erase(conversion)
			}
		}
	}
}

// maxLogicDepth bounds the logic on masks that is done on their carriers, if the extension has none of its own.
const maxLogicDepth = 4

// isCarried reports whether v is already available in its carrier, or is logic on values that are.
func (c *Claimer) isCarried(v *ir.Value, carrier *ir.Type, depth int) bool {
	if origin := unconverted(v, ir.OpTrunc); origin.Type() == carrier {
		return v.Type().Bits() == carrier.Bits() || isClaimed(origin.AsInstruction())
	}
	inst := v.AsInstruction()
	if inst == nil {
		return v.IsConstant()
	}
	op := inst.Opcode()
	return depth > 0 && (op == ir.OpAnd || op == ir.OpOr || op == ir.OpXor) &&
		c.isCarried(inst.Operand(0), carrier, depth-1) && c.isCarried(inst.Operand(1), carrier, depth-1)
}

func (c *Claimer) carried(v *ir.Value, carrier *ir.Type) *ir.Value {
	if origin := unconverted(v, ir.OpTrunc); origin.Type() == carrier {
		return origin
	}
	if inst := v.AsInstruction(); inst != nil {
		return c.b.Binary(inst.Opcode(), c.carried(inst.Operand(0), carrier), c.carried(inst.Operand(1), carrier))
	}
	return c.convert(v, carrier)
}
