package ir

import "slices"

// isArithmetic reports whether the intrinsic only computes a value, whatever its declaration says.
func (id Intrinsic) isArithmetic() bool {
	return id >= IntrinsicAbs && id <= IntrinsicVectorExtractLastActive
}

// MemoryEffects returns how the instruction may touch memory. An access that is volatile, or that
// orders others, counts as both a read and a write.
func (inst *Instruction) MemoryEffects() MemoryEffects {
	all := AccessReadWrite.Everywhere()
	switch inst.op {
	case OpLoad, OpStore:
		if inst.IsVolatile() || inst.ordering > Unordered {
			return all
		} else if inst.op == OpLoad {
			return AccessRead.Everywhere()
		}
		return AccessWrite.Everywhere()
	case OpFence, OpCmpXchg, OpAtomicRMW, OpVAArg, OpCatchPad, OpCatchRet:
		return all
	case OpCall, OpInvoke, OpCallBr:
		if asm := inst.Callee().AsInlineAsm(); asm != nil && asm.SideEffect || len(inst.Bundles()) > 0 {
			return all
		}
		if !inst.Intrinsic().isArithmetic() {
			return inst.attrs.Fn().MemoryEffects()&inst.calleeAttributes().Fn().MemoryEffects() | inst.copiedArguments()
		}
	}
	return 0
}

// copiedArguments returns the effect of copying a call's byval arguments, which no attribute of the callee covers.
func (inst *Instruction) copiedArguments() MemoryEffects {
	for i := range inst.NumArgs() {
		if _, ok := inst.ParamAttr(i, AttrByVal); ok {
			return MemoryEffects(0).With(MemoryArg, AccessRead)
		}
	}
	return 0
}

// MayThrow reports whether an exception may come out of the instruction.
func (inst *Instruction) MayThrow() bool {
	if !inst.IsCall() {
		return inst.op == OpResume || inst.op == OpCleanupRet || inst.op == OpCatchSwitch
	}
	if asm := inst.Callee().AsInlineAsm(); asm != nil && !asm.Unwind {
		return false
	}
	return inst.Intrinsic() <= IntrinsicOther && !inst.HasFnAttr(AttrNoUnwind)
}

// MayHaveSideEffects reports whether the instruction may write memory, throw, or never finish.
func (inst *Instruction) MayHaveSideEffects() bool {
	if inst.IsCall() && !inst.Intrinsic().isArithmetic() && !inst.HasFnAttr(AttrWillReturn) {
		return true
	}
	return inst.MemoryEffects().MayWrite() || inst.MayThrow()
}

// IsLifetimeMarker reports whether the instruction calls llvm.lifetime.start or llvm.lifetime.end.
func (inst *Instruction) IsLifetimeMarker() bool {
	id := inst.Intrinsic()
	return id == IntrinsicLifetimeStart || id == IntrinsicLifetimeEnd
}

// ReturnsTwice reports whether the instruction calls setjmp or its like.
func (inst *Instruction) ReturnsTwice() bool {
	return inst.IsCall() && (inst.HasFnAttr(AttrReturnsTwice) || inst.Intrinsic() == IntrinsicEHSjLjSetjmp)
}

// DropPoisonGeneratingFlags clears the flags, such as nsw, exact, inbounds and nnan, that can make the result poison.
func (inst *Instruction) DropPoisonGeneratingFlags() {
	inst.flags &^= FlagInBounds | FlagNUSW | FlagNUW | FlagNSW | FlagExact | FlagDisjoint | FlagNNeg | FlagSameSign | FlagNNaN | FlagNInf
}

// IsSameOperationAs reports whether two instructions would do the same, given the same operands.
// It leaves out the flags that only state facts, such as nsw and the fast-math flags.
func (inst *Instruction) IsSameOperationAs(other *Instruction) bool {
	const facts = FlagWeak - 1
	if inst.op != other.op || inst.typ != other.typ || len(inst.ops) != len(other.ops) || inst.aux != other.aux ||
		inst.sub != other.sub || (inst.flags^other.flags)&^facts != 0 || inst.callConv != other.callConv ||
		inst.alignLog != other.alignLog || inst.ordering != other.ordering || inst.failure != other.failure {
		return false
	}
	var none instructionDetail
	a, b := &none, &none
	if inst.detail() != nil {
		a = inst.detail()
	}
	if other.detail() != nil {
		b = other.detail()
	}
	return a.scope == b.scope && slices.Equal(a.ints, b.ints) && slices.Equal(a.blocks, b.blocks) &&
		slices.Equal(a.bundles, b.bundles) && inst.attrs.equal(other.attrs)
}

func (l *AttributeList) equal(other *AttributeList) bool {
	return l == other ||
		l.Fn().equal(other.Fn()) && l.Return().equal(other.Return()) && slices.EqualFunc(l.Params(), other.Params(), (*AttributeSet).equal)
}

func (s *AttributeSet) equal(other *AttributeSet) bool {
	return s == other || slices.EqualFunc(s.All(), other.All(), func(a, b Attribute) bool {
		return a.Kind == b.Kind && a.Key == b.Key && a.Int == b.Int && a.Type == b.Type && a.Value == b.Value &&
			slices.EqualFunc(a.Bounds, b.Bounds, SameValue)
	})
}
