package claim

// A program calls an extension's intrinsic as it would any function that it has declared, so by C's calling convention.

import (
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/ir"
)

// intrinsicOf returns the extension's intrinsic that an instruction calls, or nil.
func (c *Claimer) intrinsicOf(inst *ir.Instruction) *pattern.Intrinsic {
	if len(c.intrinsics) == 0 || !inst.IsCall() {
		return nil
	}
	if callee := inst.Callee().AsFunction(); callee != nil && callee.IsDeclaration() {
		for i := range c.intrinsics {
			if c.intrinsics[i].Name == callee.Name() {
				return &c.intrinsics[i]
			}
		}
	}
	return nil
}

// WhyLeft says why a call of one of the extension's intrinsics is still there, or gives "" for any other instruction.
func (c *Claimer) WhyLeft(inst *ir.Instruction) string {
	switch own := c.intrinsicOf(inst); {
	case own == nil:
		return ""
	case inst.Opcode() != ir.OpCall:
		return "the extension's intrinsic " + own.Name + " must be declared as not throwing"
	default:
		return "no pattern selects this call of the extension's intrinsic " + own.Name + ", which is " + own.Signature.String() +
			": check its types, and that each immediate is a constant in range"
	}
}

func readsArguments(call *ir.Instruction) bool {
	for i := range call.NumArgs() {
		if _, inMemory := call.ParamAttr(i, ir.AttrByVal); inMemory {
			return true
		}
	}
	return false
}

// openCall undoes the C calling convention for an intrinsic's call, so that its arguments and result have the types
// of its definition.
func (c *Claimer) openCall(call *ir.Instruction) term {
	own := c.intrinsicOf(call)
	params, result := own.Signature.Params(), own.Signature.Result()
	if len(params) != call.NumArgs() || result != call.Type() && (call != c.root || !isSameBits(result, call.Type())) {
		return term{}
	}
	var storage [pattern.MaxVariables]term
	args := storage[:0]
	for i, param := range params {
		arg := leaf(call.Arg(i))
		if byValue, inMemory := call.ParamAttr(i, ir.AttrByVal); inMemory {
			if c.layout.AllocSize(byValue.Type) != c.layout.AllocSize(param) {
				return term{}
			}
			if stored := lastStored(call, arg.value); stored != nil && isSameBits(stored.Type(), param) {
				arg = leaf(stored)
			} else {
				arg = c.operation("load", param, arg)
			}
		}
		if arg.typ != param {
			if !isSameBits(arg.typ, param) {
				return term{}
			}
			arg = c.operation("bitcast", param, arg)
		}
		args = append(args, arg)
	}
	t := c.operation(c.nameOf(call), result, args...)
	t.inst = call
	return t
}

func isSameBits(a, b *ir.Type) bool {
	return typeOf(a) != 0 && typeOf(b) != 0 && !a.Scalar().IsPointer() && !b.Scalar().IsPointer() && a.Bits() == b.Bits()
}

// lastStored returns the value that a local is known to hold at a call, or nil.
func lastStored(call *ir.Instruction, local *ir.Value) *ir.Value {
	isLocal := func(v *ir.Value) bool { return v.AsInstruction() != nil && v.AsInstruction().Opcode() == ir.OpAlloca }
	inst := call.Prev()
	for n := 0; isLocal(local) && inst != nil && n < maxLoadDistance; n, inst = n+1, inst.Prev() {
		isStore := inst.Opcode() == ir.OpStore && !inst.IsVolatile()
		if isStore && inst.Pointer() == local {
			return inst.Operand(0)
		}
		if inst.MayHaveSideEffects() && (!isStore || !isLocal(inst.Pointer())) {
			break
		}
	}
	return nil
}

// dropCopies removes the stores to locals that were made only to pass arguments to intrinsics.
func (c *Claimer) dropCopies() {
	isWrite := func(use *ir.Use, local *ir.Value) bool {
		user := use.User().AsInstruction()
		return user.Opcode() == ir.OpStore && !user.IsVolatile() && user.Operand(0) != local || user.IsLifetimeMarker()
	}
	for _, local := range c.copies {
		use := local.FirstUse()
		for use != nil && isWrite(use, local) {
			use = use.Next()
		}
		for use == nil && local.HasUses() {
			c.erase(local.FirstUse().User().AsInstruction())
		}
	}
}

// noteCopies lists the locals in which a call that is being replaced takes arguments.
func (c *Claimer) noteCopies(call *ir.Instruction) {
	for i := 0; c.intrinsicOf(call) != nil && i < call.NumArgs(); i++ {
		if _, inMemory := call.ParamAttr(i, ir.AttrByVal); inMemory && lastStored(call, call.Arg(i)) != nil {
			c.copies = append(c.copies, call.Arg(i))
		}
	}
}
