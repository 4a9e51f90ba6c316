package cleanup

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// TailCalls is the pass tailcallelim. It marks the calls that may reuse their caller's frame, and turns a function's
// calls of itself in that position into a loop. It assumes nothing of a callee, so no address in the frame may have escaped.
type TailCalls struct {
	f     *edit.Function
	sites []site
	// mustTail says that the function makes a musttail call, to whose result nothing may be applied.
	mustTail bool
}

// site is a call after which the function only returns.
type site struct {
	call *ir.Instruction
	// combine, if set, is the one operation that is applied to the call's result on the way.
	combine *ir.Instruction
}

// Run marks tail calls and removes tail recursion.
func (t *TailCalls) Run(f *edit.Function) (changed bool) {
	t.f, t.sites, t.mustTail = f, t.sites[:0], false
	for block := f.Body.Entry(); block != nil; block = block.Next() {
		t.findSite(block)
	}
	if len(t.sites) == 0 || !t.isFrameHidden() {
		return false
	}
	recursive := t.sites[:0]
	for _, s := range t.sites {
		if t.passesFrame(s.call) {
			continue
		} else if s.call.TailKind() == ir.TailNone && s.combine == nil && f.Allow() {
			s.call.SetTailKind(ir.Tail)
			changed = true
		}
		if t.isRecursive(s, recursive) {
			recursive = append(recursive, s)
		}
	}
	if t.sites = recursive; len(recursive) > 0 && f.Allow() {
		t.makeLoop()
		return true
	}
	return changed
}

// returned returns the ret that a block's terminator is or leads straight to, and what it returns on that path.
func returned(block *ir.Block) (ret *ir.Instruction, result *ir.Value) {
	const longest = 4
	path := append(make([]*ir.Block, 0, longest), block)
	for ret = block.Last(); ret.Opcode() != ir.OpRet; {
		if ret.Opcode() != ir.OpBr || ret.IsConditional() || len(path) == longest {
			return nil, nil
		}
		path = append(path, ret.Successor(0))
		for ret = ret.Successor(0).FirstNonPhi(); ret.IsLifetimeMarker(); {
			ret = ret.Next()
		}
	}
	if ret.NumOperands() > 0 {
		result = ret.Operand(0)
		for i := len(path) - 1; i > 0; i-- {
			result = result.TranslatePhi(path[i], path[i-1])
		}
	}
	return ret, result
}

func isAssociative(inst *ir.Instruction) bool {
	op := inst.Opcode()
	return op == ir.OpAdd || op == ir.OpMul || op == ir.OpAnd || op == ir.OpOr || op == ir.OpXor
}

func (t *TailCalls) findSite(block *ir.Block) {
	var s site
	inst := block.Last().Prev()
	for ; inst != nil && (inst.IsLifetimeMarker() || s.combine == nil && isAssociative(inst)); inst = inst.Prev() {
		if !inst.IsLifetimeMarker() {
			s.combine = inst
		}
	}
	t.mustTail = t.mustTail || inst != nil && inst.Opcode() == ir.OpCall && inst.TailKind() == ir.MustTail
	if s.call = inst; inst == nil || inst.Opcode() != ir.OpCall || inst.TailKind() > ir.Tail || len(inst.Bundles()) > 0 || inst.Callee().AsInlineAsm() != nil ||
		inst.Intrinsic() != ir.NotIntrinsic && !analysis.IsBlockOperation(inst) {
		return
	}
	switch ret, result := returned(block); {
	case ret == nil:
	case s.combine == nil && (result == nil || result == inst.AsValue() || result.IsUndefOrPoison()),
		s.combine != nil && result == s.combine.AsValue() && result.HasOneUse() && inst.HasOneUse() && s.combine.HasOperand(inst.AsValue()):
		t.sites = append(t.sites, s)
	}
}

func (t *TailCalls) isFrameHidden() bool {
	f, attributes := t.f, t.f.Body.Function().Attributes
	if off, _ := attributes.Fn().Lookup("disable-tail-calls"); off == "true" || f.ReturnsTwice || f.Body.Function().ValueType.IsVariadic() {
		return false
	}
	for _, param := range attributes.Params() {
		if param.Has(ir.AttrByVal) || param.Has(ir.AttrInAlloca) || param.Has(ir.AttrPreallocated) || param.Has(ir.AttrSwiftError) {
			return false
		}
	}
	for alloca := range f.Body.Allocas() {
		if !analysis.IsStaticAlloca(alloca) || f.Trace(alloca.AsValue()).Escapes {
			return false
		}
	}
	for inst := range f.Body.Instructions() {
		if id := inst.Intrinsic(); id == ir.IntrinsicFrameAddress || id == ir.IntrinsicAddressOfReturnAddress || id == ir.IntrinsicReturnAddress || id == ir.IntrinsicStackSave {
			return false
		}
	}
	return true
}

// passesFrame reports whether an argument may point into the frame. No alloca escapes, so any one stands for them all.
func (t *TailCalls) passesFrame(call *ir.Instruction) bool {
	for alloca := range t.f.Body.Allocas() {
		whole := t.f.Bytes(alloca.AsValue(), analysis.Anywhere)
		for i := range call.NumArgs() {
			if arg := call.Arg(i); arg.Type().IsPointer() {
				if own := t.f.Bytes(arg, analysis.Anywhere); own.IsLocal() || t.f.MayOverlap(&own, &whole) {
					return true
				}
			}
		}
		break
	}
	return false
}

func (t *TailCalls) isRecursive(s site, others []site) bool {
	fn := t.f.Body.Function()
	if s.call.CalledFunction() != fn || s.call.CallConv() != fn.CallConv || fn.IsInterposable() || !s.call.HasUses() && !s.call.Type().IsVoid() ||
		s.combine != nil && t.mustTail {
		return false
	}
	for i, param := range fn.Attributes.Params() {
		// What these promise of each call would have to hold of all the iterations together.
		if arg := t.f.Body.Arg(i); s.call.Arg(i) != arg && (param.Has(ir.AttrNoAlias) || param.Has(ir.AttrSRet) || param.Has(ir.AttrReturned) || param.Has(ir.AttrReadOnly)) {
			return false
		}
	}
	for _, other := range others {
		if other.combine != nil && s.combine != nil && other.combine.Opcode() != s.combine.Opcode() {
			return false
		}
	}
	return true
}

func (t *TailCalls) makeLoop() {
	f, b := t.f, &t.f.B
	entry := f.Body.Entry()
	for inst := range f.Body.Allocas() {
		inst.InsertBefore(entry.First())
	}
	first := entry.First()
	for first.Opcode() == ir.OpAlloca {
		first = first.Next()
	}
	header := entry.SplitBefore(first)
	phis := make([]*ir.Instruction, len(f.Body.Args()))
	for i, arg := range f.Body.Args() {
		phis[i] = f.Phi(arg.Type(), header)
		arg.ReplaceAllUsesWith(phis[i].AsValue())
		phis[i].AddIncoming(arg.AsValue(), entry)
	}
	var total *ir.Instruction
	op := ir.OpInvalid
	for _, s := range t.sites {
		if s.combine != nil && total == nil {
			total, op = f.Phi(s.call.Type(), header), s.combine.Opcode()
			total.AddIncoming(b.Int(total.Type(), map[ir.Opcode]int64{ir.OpMul: 1, ir.OpAnd: -1}[op]), entry)
		}
	}
	for _, s := range t.sites {
		block := s.call.Block()
		for i, phi := range phis {
			phi.AddIncoming(s.call.Arg(i), block)
		}
		b.SetInsertBefore(s.call)
		if s.combine != nil {
			total.AddIncoming(b.Binary(op, total.AsValue(), s.combine.Operand(1-s.call.FirstUse().Index())), block)
		} else if total != nil {
			total.AddIncoming(total.AsValue(), block)
		}
		f.Truncate(s.call)
		b.SetInsertBefore(block.Last())
		b.Br(header)
		block.Last().Erase()
	}
	for block := f.Body.Entry(); block != nil && total != nil; block = block.Next() {
		if ret := block.Last(); ret.Opcode() == ir.OpRet {
			b.SetInsertBefore(ret)
			ret.SetOperand(0, b.Binary(op, total.AsValue(), ret.Operand(0)))
		}
	}
	f.RemoveUnreachable()
	f.Forget()
}
