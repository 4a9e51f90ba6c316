package simplify

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

func (w *Walker) simplifyCall(call *ir.Instruction) *ir.Value {
	if call.TailKind() == ir.MustTail {
		return nil
	}
	switch id := call.Intrinsic(); id {
	case ir.NotIntrinsic, ir.IntrinsicTrap, ir.IntrinsicUBSanTrap:
		return w.simplifyFunctionCall(call)
	case ir.IntrinsicMemcpy, ir.IntrinsicMemmove, ir.IntrinsicMemset:
		return w.simplifyBlockOperation(call)
	case ir.IntrinsicLifetimeStart, ir.IntrinsicLifetimeEnd:
		if edit.Made(call.Arg(0), ir.OpAlloca) == nil {
			return erased
		}
	case ir.IntrinsicAssume:
		return w.simplifyAssume(call)
	case ir.IntrinsicExpect, ir.IntrinsicExpectWithProbability:
		w.weighBranches(call)
		return call.Arg(0)
	case ir.IntrinsicIsConstant:
		if v := call.Arg(0); v.Kind() >= ir.KindInt && v.Kind() <= ir.KindSplat || w.Final {
			return ir.ConstBool(v.Kind() >= ir.KindInt && v.Kind() <= ir.KindSplat)
		}
		w.Postponed = true
	case ir.IntrinsicObjectSize:
		return w.objectSize(call)
	case ir.IntrinsicDoNothing:
		return erased
	case ir.IntrinsicBswap, ir.IntrinsicBitReverse:
		if inner := call.Arg(0).AsInstruction(); inner != nil && inner.Intrinsic() == id {
			return inner.Arg(0)
		}
	default:
		if op, _ := checkedOperation(id); op != ir.OpInvalid {
			return w.simplifyChecked(call)
		}
		return foldMaths(call)
	}
	return nil
}

func (w *Walker) simplifyFunctionCall(call *ir.Instruction) *ir.Value {
	if alias := call.Callee().AsAlias(); alias != nil && !alias.IsInterposable() {
		if target := alias.Aliasee().AsFunction(); target != nil && !target.IsInterposable() && (target.Comdat == nil || !target.Linkage.IsLocal()) {
			call.SetCallee(target.AsValue())
			w.Devirtualized = true
		}
	}
	s := w.f.Call(call)
	if s.Library != analysis.NotLibrary {
		if result := w.simplifyLibraryCall(call, s.Library); result != nil {
			return result
		}
	}
	if s.Traits.Has(analysis.NoReturn) && call.Next().Opcode() != ir.OpUnreachable {
		w.f.Truncate(call.Next())
		w.memory.note(call)
		return truncated
	}
	if callee := call.CalledFunction(); callee != nil && w.f.Program != nil && call.HasUses() {
		if result := w.f.Program.Result(callee); result != nil {
			call.ReplaceAllUsesWith(result)
			w.changed = true
		}
	}
	return nil
}

func (w *Walker) simplifyBlockOperation(call *ir.Instruction) *ir.Value {
	f, size := w.f, analysis.BlockSize(call)
	if !analysis.IsBlockOperation(call) {
		return nil
	} else if size == 0 || call.Arg(0) == call.Arg(1) || call.Arg(1).IsUndefOrPoison() {
		return erased
	}
	if size <= 8 && size&(size-1) == 0 {
		t := ir.IntType(int(8 * size))
		var v *ir.Value
		if analysis.IsCopy(call) {
			v = f.B.AlignedLoad(t, call.Arg(1), edit.ArgumentAlign(call, 1))
		} else {
			v = f.Repeat(call.Arg(1), t)
		}
		f.B.AlignedStore(v, call.Arg(0), edit.ArgumentAlign(call, 0))
		return erased
	}
	if call.Intrinsic() == ir.IntrinsicMemmove {
		if to, from := f.Argument(call, 0), f.Argument(call, 1); !f.MayOverlap(&to, &from) || from.Object.AsVariable() != nil && f.IsConstant(&from) {
			f.Copy(ir.IntrinsicMemcpy, call.Arg(0), edit.ArgumentAlign(call, 0), call.Arg(1), edit.ArgumentAlign(call, 1), call.Arg(2))
			return erased
		}
	}
	return nil
}

func (w *Walker) simplifyAssume(call *ir.Instruction) *ir.Value {
	condition := call.Arg(0)
	if condition.IsZero() || condition.IsUndefOrPoison() {
		w.f.Truncate(call)
		return truncated
	} else if condition.Kind() == ir.KindInt && len(call.Bundles()) == 0 {
		return erased
	}
	w.learn(condition, true, 0)
	if bundle, ok := call.Bundle("nonnull"); ok && bundle.End > bundle.Start {
		pointer := call.Operand(bundle.Start)
		w.learnComparison(ir.IntNE, pointer, ir.Zero(pointer.Type()))
	}
	return nil
}

// weighBranches gives weights to the branches that depend on the result of llvm.expect.
func (w *Walker) weighBranches(call *ir.Instruction) {
	expected := call.Arg(1)
	if expected.Kind() != ir.KindInt {
		return
	}
	likely, unlikely := uint32(2000), uint32(1)
	if call.Intrinsic() == ir.IntrinsicExpectWithProbability {
		const scale = 1 << 20
		probability, _ := call.Arg(2).FloatValue()
		likely, unlikely = uint32(probability*scale)+1, uint32((1-probability)*scale)+1
	}
	w.weighUsers(call.AsValue(), expected, likely, unlikely, 3)
}

func (w *Walker) weighUsers(v, expected *ir.Value, likely, unlikely uint32, depth int) {
	if !v.HasOneUse() {
		return
	}
	use := v.FirstUse()
	switch user := use.User().AsInstruction(); {
	case use.Index() != 0:
	case user.Opcode() == ir.OpBr || user.Opcode() == ir.OpSelect:
		if expected.IsZero() {
			likely, unlikely = unlikely, likely
		}
		edit.SetWeights(&w.f.B, user, likely, unlikely)
	case user.Opcode() == ir.OpSwitch:
		weights, chosen := make([]uint32, user.NumSuccessors()), 0
		for i := range weights {
			if weights[i] = unlikely; i > 0 && ir.SameValue(user.CaseValue(i-1), expected) {
				chosen = i
			}
		}
		weights[chosen] = likely
		edit.SetWeights(&w.f.B, user, weights...)
	case depth > 0 && analysis.IsComputation(user.Opcode()):
		use.Set(expected)
		result := user.Fold()
		if use.Set(v); result != nil && result.Kind() == ir.KindInt {
			w.weighUsers(user.AsValue(), result, likely, unlikely, depth-1)
		}
	}
}

// objectSize answers llvm.objectsize, so that _FORTIFY_SOURCE checks the buffers whose size inlining has shown.
func (w *Walker) objectSize(call *ir.Instruction) *ir.Value {
	wantsLeast := !call.Arg(1).IsZero()
	if size, ok := w.bytesFrom(call.Arg(0), wantsLeast, 4); ok && analysis.SignExtend(uint64(size), min(call.Type().Bits(), 64)) == size {
		return w.f.B.Int(call.Type(), size)
	} else if !w.Final {
		w.Postponed = true
		return nil
	}
	if v := w.dynamicBytesFrom(call); v != nil {
		return v
	} else if wantsLeast {
		return ir.Zero(call.Type())
	}
	return w.f.B.Int(call.Type(), -1)
}

// bytesFrom returns the least or the most bytes that there may be from a pointer to the end of its object.
func (w *Walker) bytesFrom(pointer *ir.Value, least bool, depth int) (int64, bool) {
	root, offset := analysis.StripOffsets(w.f.Layout, pointer)
	size, ok := w.f.ObjectSize(root)
	if count, each := allocationSize(root); count != nil {
		n, known := count.IntValue()
		m, alsoKnown := each.IntValue()
		size, ok = n*m, known && alsoKnown && uint64(n|m) < 1<<31
	} else if inst := root.AsInstruction(); inst != nil && depth > 0 && offset >= 0 && (inst.Opcode() == ir.OpSelect || inst.Opcode() == ir.OpPhi && inst.NumIncoming() <= 4) {
		for i, v := range inst.Operands() {
			if !v.Type().IsPointer() {
				continue
			}
			own, known := w.bytesFrom(v, least, depth-1)
			if !known {
				return 0, false
			} else if i == 0 || !ok || (own < size) == least {
				size, ok = own, true
			}
		}
	}
	if offset < 0 { // past the start of a whole object, or else somewhere unknown
		return 0, ok && depth == 4
	}
	return max(size-offset, 0), ok
}

// allocationSize returns the two factors of the size of what a call with the attribute allocsize returns.
func allocationSize(v *ir.Value) (count, each *ir.Value) {
	call := v.AsInstruction()
	if call == nil || !call.IsCall() || call.CalledFunction() == nil {
		return nil, nil
	}
	a, ok := call.Attributes().Fn().Get(ir.AttrAllocSize)
	if !ok {
		a, ok = call.CalledFunction().Attributes.Fn().Get(ir.AttrAllocSize)
	}
	first, second := int(a.Int>>32), int(uint32(a.Int))
	if !ok || first >= call.NumArgs() {
		return nil, nil
	} else if second >= call.NumArgs() {
		return call.Arg(first), ir.ConstInt(call.Arg(first).Type(), 1)
	}
	return call.Arg(first), call.Arg(second)
}

// dynamicBytesFrom works the size out at run time, if the call allows that and the pointer is a constant offset into an allocation.
func (w *Walker) dynamicBytesFrom(call *ir.Instruction) *ir.Value {
	f, t := w.f, call.Type()
	root, offset := analysis.StripOffsets(f.Layout, call.Arg(0))
	count, each := allocationSize(root)
	if alloca := edit.Made(root, ir.OpAlloca); alloca != nil {
		count, each = alloca.Operand(0), f.B.Int(t, f.Layout.AllocSize(alloca.SourceType()))
	}
	if call.Arg(3).IsZero() || count == nil || offset < 0 {
		return nil
	}
	size := f.B.Mul(f.B.ZExtOrTrunc(count, t), f.B.ZExtOrTrunc(each, t))
	if offset == 0 {
		return size
	}
	return f.Arithmetic(ir.IntrinsicUSubSat, size, f.B.Int(t, offset))
}
