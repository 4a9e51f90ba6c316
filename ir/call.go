package ir

import "slices"

// A Bundle is a tagged run of a call's operands, from Start up to End, that follows its arguments.
type Bundle struct {
	Tag        string
	Start, End int
}

// IsCall reports whether the instruction is a call, invoke or callbr.
func (inst *Instruction) IsCall() bool {
	return inst.op == OpCall || inst.op == OpInvoke || inst.op == OpCallBr
}

// Callee returns what a call, invoke or callbr calls.
func (inst *Instruction) Callee() *Value { return inst.ops[len(inst.ops)-1].value }

// SetCallee changes what is called, and leaves the function type as it is.
func (inst *Instruction) SetCallee(callee *Value) { inst.ops[len(inst.ops)-1].Set(callee) }

// CalledFunction returns the callee if it is a function of the call's own type, or nil.
func (inst *Instruction) CalledFunction() *Function {
	if f := inst.Callee().AsFunction(); f != nil && f.ValueType == inst.aux {
		return f
	}
	return nil
}

// Intrinsic returns the intrinsic that the instruction calls. It works on any instruction.
func (inst *Instruction) Intrinsic() Intrinsic {
	if inst.IsCall() {
		if f := inst.Callee().AsFunction(); f != nil {
			return f.intrinsic
		}
	}
	return NotIntrinsic
}

// NumArgs returns the number of a call's arguments.
func (inst *Instruction) NumArgs() int {
	if bundles := inst.Bundles(); len(bundles) > 0 {
		return bundles[0].Start
	}
	if inst.op == OpCall {
		return len(inst.ops) - 1
	}
	return len(inst.ops) - 1 - inst.NumSuccessors()
}

// Arg returns a call's argument i, which is also operand i.
func (inst *Instruction) Arg(i int) *Value { return inst.ops[i].value }

// FunctionType returns the signature with which a call is made.
func (inst *Instruction) FunctionType() *Type { return inst.aux }

// SetFunctionType sets the signature with which a call is made.
func (inst *Instruction) SetFunctionType(t *Type) { inst.aux = t }

// CallConv returns a call's calling convention.
func (inst *Instruction) CallConv() CallConv { return inst.callConv }

// SetCallConv sets a call's calling convention.
func (inst *Instruction) SetCallConv(cc CallConv) { inst.callConv = cc }

// TailKind returns a call's tail marker.
func (inst *Instruction) TailKind() TailKind { return TailKind(inst.sub) }

// SetTailKind sets a call's tail marker.
func (inst *Instruction) SetTailKind(kind TailKind) { inst.sub = uint8(kind) }

// Attributes returns the attributes written on the call itself.
func (inst *Instruction) Attributes() *AttributeList { return inst.attrs }

// SetAttributes replaces the attributes of a call.
func (inst *Instruction) SetAttributes(attrs *AttributeList) { inst.attrs = attrs }

func (inst *Instruction) calleeAttributes() *AttributeList {
	if f := inst.CalledFunction(); f != nil {
		return f.Attributes
	}
	return nil
}

// HasFnAttr reports whether a call, or the function that it calls, has a function attribute.
func (inst *Instruction) HasFnAttr(kind AttrKind) bool {
	return inst.attrs.Fn().Has(kind) || inst.calleeAttributes().Fn().Has(kind)
}

// HasReturnAttr reports whether a call, or the function that it calls, has an attribute on its result.
func (inst *Instruction) HasReturnAttr(kind AttrKind) bool {
	return inst.attrs.Return().Has(kind) || inst.calleeAttributes().Return().Has(kind)
}

// ParamAttr returns an attribute of argument i, from the call or else from the function that it calls.
func (inst *Instruction) ParamAttr(i int, kind AttrKind) (Attribute, bool) {
	if a, ok := inst.attrs.Param(i).Get(kind); ok {
		return a, true
	}
	return inst.calleeAttributes().Param(i).Get(kind)
}

// Bundles returns a call's operand bundles, which the caller must not change.
func (inst *Instruction) Bundles() []Bundle {
	if inst.detail() == nil {
		return nil
	}
	return inst.detail().bundles
}

// SetBundles says which of a call's operands are in bundles. The runs must be adjacent, and end where
// the targets or the callee begin.
func (inst *Instruction) SetBundles(bundles []Bundle) { inst.edit().bundles = slices.Clone(bundles) }

// Bundle returns a call's first operand bundle with the tag.
func (inst *Instruction) Bundle(tag string) (Bundle, bool) {
	for _, bundle := range inst.Bundles() {
		if bundle.Tag == tag {
			return bundle, true
		}
	}
	return Bundle{}, false
}

// AddBundle appends an operand bundle to a call.
func (inst *Instruction) AddBundle(tag string, values ...*Value) {
	start := len(inst.ops) - 1 - inst.NumSuccessors()
	values = slices.Clone(values)
	end := start + len(values)
	for i := start; i < len(inst.ops); i++ {
		values = append(values, inst.Operand(i))
	}
	inst.removeOperands(start, len(inst.ops)-start)
	for _, v := range values {
		inst.AddOperand(v)
	}
	inst.edit().bundles = append(slices.Clip(inst.Bundles()), Bundle{tag, start, end})
}

// RemoveBundle removes a call's operand bundles that have the tag, and their operands.
func (inst *Instruction) RemoveBundle(tag string) {
	var kept []Bundle
	removed := 0
	for _, bundle := range inst.Bundles() {
		bundle.Start, bundle.End = bundle.Start-removed, bundle.End-removed
		if bundle.Tag != tag {
			kept = append(kept, bundle)
		} else if n := bundle.End - bundle.Start; n > 0 {
			inst.removeOperands(bundle.Start, n)
			removed += n
		}
	}
	inst.SetBundles(kept)
}
