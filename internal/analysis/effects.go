package analysis

import "github.com/lathe-ir/lathe/ir"

// IsPlainAccess reports whether inst is a load or store that is neither volatile nor atomic.
func IsPlainAccess(inst *ir.Instruction) bool {
	return (inst.Opcode() == ir.OpLoad || inst.Opcode() == ir.OpStore) && !inst.IsVolatile() && inst.Ordering() == ir.NotAtomic
}

// AccessedType returns the type that a load or store moves.
func AccessedType(inst *ir.Instruction) *ir.Type {
	if inst.Opcode() == ir.OpStore {
		return inst.Operand(0).Type()
	}
	return inst.Type()
}

// IsStaticAlloca reports whether inst reserves a fixed part of its function's frame.
func IsStaticAlloca(inst *ir.Instruction) bool {
	return inst.Opcode() == ir.OpAlloca && inst.Block() == inst.Body().Entry() && inst.Operand(0).Kind() == ir.KindInt && inst.Flags() == 0
}

// IsComputation reports whether the operation only computes a value from its operands. A division may still trap.
func IsComputation(op ir.Opcode) bool {
	return op >= ir.OpFNeg && op <= ir.OpAddrSpaceCast || op >= ir.OpExtractElement && op <= ir.OpInsertValue ||
		op == ir.OpGetElementPtr || op == ir.OpICmp || op == ir.OpFCmp || op == ir.OpSelect || op == ir.OpFreeze
}

// IsHint reports whether inst only tells the optimiser something, and becomes no code.
func IsHint(inst *ir.Instruction) bool {
	switch inst.Intrinsic() {
	case ir.IntrinsicLifetimeStart, ir.IntrinsicLifetimeEnd, ir.IntrinsicAssume, ir.IntrinsicNoAliasScopeDecl:
		return true
	}
	return false
}

// Access returns whether inst may read or write any memory.
func (e *Effects) Access(inst *ir.Instruction) (access ir.Access) {
	var memory ir.MemoryEffects
	if inst.IsCall() {
		memory = e.Call(inst).Memory
	} else {
		memory = inst.MemoryEffects()
	}
	if memory.MayRead() {
		access |= ir.AccessRead
	}
	if memory.MayWrite() {
		access |= ir.AccessWrite
	}
	return access
}

// IsRemovable reports whether inst can be erased once nothing uses it.
func (e *Effects) IsRemovable(inst *ir.Instruction) bool {
	switch op := inst.Opcode(); op {
	case ir.OpPhi, ir.OpAlloca:
		return true
	case ir.OpLoad:
		return !inst.IsVolatile() && inst.Ordering() <= ir.Unordered
	case ir.OpCall:
		s := e.Call(inst)
		return s.IsRemovable() && inst.TailKind() != ir.MustTail
	default:
		return IsComputation(op)
	}
}

// IsRemovable reports whether a call does nothing that matters but give its result. Unused memory need not be allocated.
func (s *Summary) IsRemovable() bool {
	return !s.Memory.MayWrite() && s.Traits.Has(NoUnwind|WillReturn) && s.Traits&(ReturnsTwice|NoReturn) == 0 || s.Library.Allocates()
}

// Continues reports whether execution is sure to go on after inst: it does not throw, trap by design, or loop for ever.
func (e *Effects) Continues(inst *ir.Instruction) bool {
	if inst.IsCall() {
		return e.Call(inst).Traits.Has(NoUnwind | WillReturn)
	}
	return !inst.IsVolatile()
}

// IsSpeculatable reports whether inst may run even where the program would not have run it. After moving
// it there, call edit.DropPromises.
func (e *Effects) IsSpeculatable(inst *ir.Instruction) bool {
	switch op := inst.Opcode(); op {
	case ir.OpUDiv, ir.OpURem, ir.OpSDiv, ir.OpSRem:
		// Facts of a variable would not do: it may be poison.
		divisor, ok := IntOrSplat(inst.Operand(1))
		return ok && divisor != 0 && (divisor != -1 || op == ir.OpUDiv || op == ir.OpURem)
	case ir.OpLoad:
		return IsPlainAccess(inst) && !e.Sanitized && e.IsDereferenceable(inst.Pointer(), e.Layout.StoreSize(inst.Type()), inst.Align())
	case ir.OpCall:
		s := e.Call(inst)
		return s.Traits.Has(Speculatable) && !s.Traits.Has(Convergent) && s.Memory == 0
	default:
		return IsComputation(op)
	}
}

// IsDereferenceable reports whether size bytes at the pointer can be read anywhere that the pointer is defined,
// and have the alignment.
func (e *Effects) IsDereferenceable(pointer *ir.Value, size int64, align int) bool {
	root, offset := StripOffsets(e.Layout, pointer)
	if inst := root.AsInstruction(); inst != nil && inst.Opcode() != ir.OpAlloca && !inst.IsCall() {
		return false // what a load's metadata promises is lost if the load is moved
	}
	bytes, mayBeNull := root.DereferenceableBytes(e.Layout)
	return !mayBeNull && offset >= 0 && offset <= bytes-size && AlignAt(root.PointerAlignment(e.Layout), offset) >= align
}

// IntOrSplat returns the signed value of an integer constant, or of a vector that has it in every lane.
func IntOrSplat(v *ir.Value) (int64, bool) {
	if v.Kind() != ir.KindInt {
		if !v.IsConstant() || !v.Type().IsVector() {
			return 0, false
		} else if v = v.SplatValue(); v == nil {
			return 0, false
		}
	}
	return v.IntValue()
}

// IsWellDefined reports whether v is sure to be neither poison nor undef.
func IsWellDefined(v *ir.Value) bool { return isWellDefined(v, 4) }

func isWellDefined(v *ir.Value, depth int) bool {
	switch v.Kind() {
	case ir.KindInt, ir.KindFloat, ir.KindNull, ir.KindZero, ir.KindData, ir.KindFunction, ir.KindVariable:
		return true
	case ir.KindArgument:
		return v.AsArgument().Attributes().Has(ir.AttrNoUndef)
	case ir.KindSplat:
		return isWellDefined(v.AsConstant().Operand(0), depth)
	case ir.KindInstruction:
	default:
		return false
	}
	inst := v.AsInstruction()
	switch inst.Opcode() {
	case ir.OpFreeze, ir.OpAlloca:
		return true
	case ir.OpLoad:
		return inst.HasAttachment(ir.AttachNoUndef)
	case ir.OpCall, ir.OpInvoke:
		return inst.HasReturnAttr(ir.AttrNoUndef)
	}
	if depth == 0 || MayCreatePoison(inst) {
		return false
	}
	for _, operand := range inst.Operands() {
		if !isWellDefined(operand, depth-1) {
			return false
		}
	}
	return true
}

// MayCreatePoison reports whether inst may give poison or undef though its operands are neither.
func MayCreatePoison(inst *ir.Instruction) bool {
	if inst.Flags() != 0 {
		return true
	}
	switch inst.Opcode() {
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		count, ok := IntOrSplat(inst.Operand(1))
		return !ok || uint64(count) >= uint64(inst.Type().Scalar().Bits())
	case ir.OpFPToSI, ir.OpFPToUI, ir.OpExtractElement, ir.OpInsertElement, ir.OpShuffleVector:
		return true
	}
	return !IsComputation(inst.Opcode())
}
