package transform

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// InlineCall replaces one call or invoke, in a resident body, with a copy of the function that it calls,
// whatever its size and its noinline attribute. If that could change what the program does, it changes
// nothing and says why.
func InlineCall(call *ir.Instruction) error {
	if !call.IsCall() || call.CalledFunction() == nil || call.CalledFunction().IsDeclaration() || !call.Body().IsResident() {
		return call.Errorf("only a direct call of a definition, in a resident body, can be inlined")
	}
	callee := call.CalledFunction()
	if err := callee.Materialize(); err != nil {
		return err
	}
	s := summarize(callee)
	if obstacle := s.obstacleAt(call); obstacle != "" {
		return call.Errorf("cannot inline %s: %s", callee.OperandString(false), obstacle)
	}
	expand(call, s)
	return nil
}

// An expansion is one call on its way to being replaced.
type expansion struct {
	call    *ir.Instruction
	body    *ir.Body
	callee  *ir.Function
	builder ir.Builder
	mapper  ir.Mapper
	after   *ir.Block   // where the copy's returns lead
	scoped  []*ir.Value // the allocas that live exactly as long as the call
	// keepsTail says that the callee's tail calls cannot reach the caller's allocas either.
	keepsTail      bool
	returns, exits []*ir.Instruction // exits are resumes and calls that may throw
	pads           []*ir.Instruction
}

func expand(call *ir.Instruction, s *summary) {
	e := expansion{call: call, body: call.Body(), callee: s.function, keepsTail: call.TailKind() == ir.Tail}
	e.builder.Unchecked = true
	mergeAttributes(e.body.Function(), e.callee)
	e.split()
	e.builder.SetInsertBefore(call)
	e.passArguments()
	e.mapper.CopyNode, e.mapper.AdjustNode = isPerCall, e.inlinedAt()
	blocks := e.mapper.CopyBlocks(e.callee.Body().Blocks(), e.body, call.Block())
	e.hoistAllocas()
	for _, block := range blocks {
		for inst := range block.Instructions() {
			e.adapt(inst)
		}
	}
	var stack *ir.Value
	if space := ir.PointerType(e.body.Layout().AllocaAddrSpace()); s.dynamicAllocas {
		stack = e.builder.CallIntrinsic(ir.IntrinsicStackSave, []*ir.Type{space}, space)
	}
	e.builder.Br(blocks[0])
	e.builder.SetInsertBefore(e.after.First())
	for _, alloca := range e.scoped {
		e.callOn(ir.IntrinsicLifetimeEnd, alloca)
	}
	if stack != nil {
		e.callOn(ir.IntrinsicStackRestore, stack)
	}
	if call.Opcode() == ir.OpInvoke {
		e.forwardExceptions()
	}
	replace(call, e.joinReturns())
}

func (e *expansion) callOn(id ir.Intrinsic, pointer *ir.Value) {
	e.builder.CallIntrinsic(id, []*ir.Type{pointer.Type()}, ir.Void, pointer)
}

// split leaves the call last in its block, and makes the block that follows the copy.
func (e *expansion) split() {
	block := e.call.Block()
	if e.call.Opcode() == ir.OpCall {
		for inst := block.Last(); inst != e.call && block == e.body.Entry(); {
			prev := inst.Prev()
			if isStaticAlloca(inst) {
				inst.InsertBefore(block.First()) // it is static only in the entry block
			}
			inst = prev
		}
		e.after = block.SplitBefore(e.call.Next())
		block.Last().Erase()
	} else {
		e.after = e.body.NewBlock()
		e.after.MoveAfter(block)
		e.builder.SetInsertBefore(e.call)
		e.builder.SetInsertAtEnd(e.after)
		e.builder.Br(e.call.Successor(0))
		e.call.Successor(0).ReplacePhiPredecessor(block, e.after)
	}
	if e.callee.Body().Entry().Name() != "" {
		e.after.SetName(e.callee.Name() + ".exit")
	}
}

// moveToFrame puts an alloca in the caller's entry block. Unless it has lifetime markers, it lives for the call.
func (e *expansion) moveToFrame(alloca *ir.Instruction) {
	alloca.InsertBefore(e.body.Entry().First())
	for use := range alloca.Uses() {
		if use.User().AsInstruction().IsLifetimeMarker() {
			return
		}
	}
	e.callOn(ir.IntrinsicLifetimeStart, alloca.AsValue())
	e.scoped = append(e.scoped, alloca.AsValue())
}

func (e *expansion) passArguments() {
	for i, arg := range e.callee.Body().Args() {
		value := e.call.Arg(i)
		if byValue, ok := e.call.ParamAttr(i, ir.AttrByVal); ok {
			own := e.builder.Alloca(byValue.Type).AsInstruction()
			own.SetAlign(max(own.Align(), int(arg.Attributes().Int(ir.AttrAlign))))
			own.SetMetadata("dbg", nil)
			e.moveToFrame(own)
			size := ir.ConstInt(ir.I64, e.body.Layout().AllocSize(byValue.Type))
			e.builder.CallIntrinsic(ir.IntrinsicMemcpy, []*ir.Type{own.Type(), value.Type(), ir.I64}, ir.Void, own.AsValue(), value, size, ir.ConstBool(false))
			value, e.keepsTail = own.AsValue(), false
		}
		e.mapper.SetValue(arg.AsValue(), value)
	}
}

func (e *expansion) hoistAllocas() {
	for original := range e.callee.Body().Allocas() {
		if isStaticAlloca(original) {
			e.moveToFrame(e.mapper.Value(original.AsValue()).AsInstruction())
		}
	}
}

func isLocation(md *ir.Metadata) bool { return md.Class() == "DILocation" }

// isPerCall reports whether each copy of a body needs its own copy of the node. Loops' nodes hold locations.
func isPerCall(md *ir.Metadata) bool {
	return isLocation(md) || md.Class() == "DIAssignID" || slices.ContainsFunc(md.Operands(), isLocation)
}

// inlinedAt returns what ends each copied chain of locations with that of the call.
func (e *expansion) inlinedAt() func(*ir.Metadata) {
	if e.call.DebugLoc() == nil {
		return nil
	}
	// A distinct node tells two calls at one place apart.
	site := ir.NewSpecialized("DILocation", slices.Clone(e.call.DebugLoc().Fields())...)
	site.SetDistinct(true)
	return func(md *ir.Metadata) {
		if isLocation(md) && md.Field("inlinedAt").Node == nil {
			md.SetField(ir.Field{Name: "inlinedAt", Node: site})
		}
	}
}

// adapt makes a copied instruction right for its new function.
func (e *expansion) adapt(inst *ir.Instruction) {
	if site := e.call.DebugLoc(); site == nil || e.callee.Metadata("dbg") == nil {
		inst.SetMetadata("dbg", site)
		inst.DeleteDebugRecords(func(*ir.DebugRecord) bool { return true })
	}
	// These hold within one call, and the copies of two calls would share them.
	inst.SetMetadata("alias.scope", nil)
	inst.SetMetadata("noalias", nil)
	switch inst.Opcode() {
	case ir.OpRet:
		e.returns = append(e.returns, inst)
	case ir.OpResume:
		e.exits = append(e.exits, inst)
	case ir.OpLandingPad:
		e.pads = append(e.pads, inst)
	case ir.OpCall:
		if inst.TailKind() == ir.Tail && !e.keepsTail {
			inst.SetTailKind(ir.TailNone)
		}
		if id := inst.Intrinsic(); id == ir.IntrinsicNoAliasScopeDecl {
			inst.Erase()
		} else if id == ir.NotIntrinsic && inst.MayThrow() {
			e.exits = append(e.exits, inst)
		}
	}
}

// joinReturns leads the copy's returns to the block after it, and returns the call's value.
func (e *expansion) joinReturns() *ir.Value {
	result := ir.Poison(e.call.Type())
	var phi *ir.Instruction
	if len(e.returns) > 1 && e.call.HasUses() {
		e.builder.SetInsertBefore(e.after.First())
		phi = e.builder.Phi(e.call.Type())
		phi.TakeName(e.call.AsValue())
		result = phi.AsValue()
	}
	for _, ret := range e.returns {
		if phi != nil {
			phi.AddIncoming(ret.Operand(0), ret.Block())
		} else if len(e.returns) == 1 && ret.NumOperands() > 0 {
			result = ret.Operand(0)
		}
		e.jumpInstead(ret, e.after)
	}
	return result
}

func (e *expansion) jumpInstead(last *ir.Instruction, target *ir.Block) {
	e.builder.SetInsertAfter(last)
	e.builder.Br(target)
	last.Erase()
}

// forwardExceptions sends what the copy throws to the landing pad of the invoke.
func (e *expansion) forwardExceptions() {
	from, unwind := e.call.Block(), e.call.Successor(1)
	outer := unwind.FirstNonPhi()
	for _, pad := range e.pads {
		pad.SetFlags(pad.Flags() | outer.Flags())
		for _, clause := range outer.Operands() {
			pad.AddOperand(clause)
		}
	}
	phis := slices.Collect(unwind.Phis())
	var handler []*ir.Instruction
	if slices.ContainsFunc(e.exits, func(exit *ir.Instruction) bool { return exit.Opcode() == ir.OpResume }) {
		handler = e.splitLandingPad(append(phis, outer))
		from = e.call.Block() // the invoke may have been in the pad
	}
	values := make([]*ir.Value, len(phis))
	for i, phi := range phis {
		values[i] = phi.IncomingFor(from)
		phi.RemoveIncomingIf(func(_ *ir.Value, pred *ir.Block) bool { return pred == from })
	}
	for _, exit := range slices.Backward(e.exits) {
		block, targets := exit.Block(), phis
		if exit.Opcode() == ir.OpCall {
			rest := block.SplitBefore(exit.Next())
			block.Last().Erase()
			recast(exit, ir.OpInvoke, rest.AsValue(), unwind.AsValue())
		} else {
			targets = handler[:len(phis)]
			handler[len(phis)].AddIncoming(exit.Operand(0), block)
			e.jumpInstead(exit, handler[0].Block())
		}
		for i, phi := range targets {
			phi.AddIncoming(values[i], block)
		}
	}
	for _, phi := range phis {
		if phi.NumIncoming() == 0 {
			replace(phi, ir.Poison(phi.Type()))
		}
	}
}

// splitLandingPad moves what follows a pad's phis and landingpad to a block that a branch may lead to,
// and returns a phi there for each of them.
func (e *expansion) splitLandingPad(head []*ir.Instruction) []*ir.Instruction {
	pad := head[0].Block()
	handler := pad.SplitBefore(head[len(head)-1].Next())
	e.builder.SetInsertBefore(handler.First())
	phis := make([]*ir.Instruction, len(head))
	for i, inst := range head {
		phis[i] = e.builder.Phi(inst.Type())
		inst.ReplaceAllUsesWith(phis[i].AsValue())
		phis[i].AddIncoming(inst.AsValue(), pad)
	}
	return phis
}
