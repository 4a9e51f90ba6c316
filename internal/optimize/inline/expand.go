package inline

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// expansion is one call on its way to being replaced.
type expansion struct {
	f      *edit.Function
	call   *ir.Instruction
	callee *Callee
	// start is the block that the callee's entry goes into, and after the one that its returns lead to.
	start, after *ir.Block
	args         []*ir.Value
	// keepsTail says that the callee's tail calls cannot reach the caller's allocas either.
	keepsTail bool

	// copies are those of the byval arguments.
	copies, allocas, returns, pads []*ir.Instruction
	// exits are the resumes and the calls that may throw.
	exits []*ir.Instruction
	// exposed are the calls that may be worth inlining here, though they were not in the callee.
	exposed []*ir.Instruction

	locations locations
	scopes    scopeCopier
}

// Expand replaces a call, to which there is no Obstacle, by the callee's code.
func (in *Inliner) Expand(call *ir.Instruction, c *Callee) {
	f, e := in.f, &in.expansion
	e.f, e.call, e.callee, e.start, e.after, e.keepsTail = f, call, c, call.Block(), nil, call.Opcode() == ir.OpCall && call.TailKind() == ir.Tail
	e.allocas, e.returns, e.pads, e.exits, e.exposed = e.allocas[:0], e.returns[:0], e.pads[:0], e.exits[:0], e.exposed[:0]
	in.Header.Attributes, in.Depth, in.room = in.compare(c.Attributes).merged, max(in.Depth, c.Depth+1), in.room-c.Code.Len()
	if in.Header.Personality == nil && c.Code.NumBlocks() > 1 {
		in.Header.Personality = c.Personality
	}
	f.MustProgress = in.Header.Attributes.Has(ir.AttrMustProgress)
	e.locations.begin(call, c.Function)
	e.scopes.begin(c.hasLoops)

	// Whatever must come first goes before the call, which stays until the end.
	f.B.SetInsertBefore(call)
	e.passArguments()
	var stack *ir.Value
	if space := ir.PointerType(f.Layout.AllocaAddrSpace()); c.dynamicAllocas {
		stack = f.Intrinsic(ir.IntrinsicStackSave, []*ir.Type{space}, space)
	}
	previous := call.Prev()
	if c.Code.IsStraight() && call.Opcode() == ir.OpCall {
		in.thawer.Splice(c.Code, e.start, call, e.args, e)
	} else {
		e.split()
		in.thawer.Splice(c.Code, e.start, nil, e.args, e)
	}
	first := e.start.First()
	if previous != nil {
		first = previous.Next()
	}
	first.TakeDebugRecords(call)
	e.scope(first, stack)
	if call.Opcode() == ir.OpInvoke {
		e.forwardExceptions()
		f.B.SetInsertAfter(call)
		f.B.Br(call.Successor(0))
	}
	edit.Replace(call, e.joinReturns())
}

// split moves the call, and what follows it, to the block that will follow the copy.
func (e *expansion) split() {
	e.after = e.start.SplitBefore(e.call)
	e.start.Last().Erase()
	e.f.EdgesChanged()
}

func (e *expansion) passArguments() {
	f := e.f
	e.args, e.copies = e.args[:0], e.copies[:0]
	for i := range e.callee.Function.ValueType.Params() {
		value := e.call.Arg(i)
		if byValue, ok := e.call.ParamAttr(i, ir.AttrByVal); ok {
			own := f.Alloca(byValue.Type, max(f.Layout.Align(byValue.Type), int(e.callee.Function.Attributes.Param(i).Int(ir.AttrAlign))))
			f.Mark(ir.IntrinsicLifetimeStart, own.AsValue())
			e.copies = append(e.copies, own)
			f.Copy(ir.IntrinsicMemcpy, own.AsValue(), own.Align(), value, 1, f.B.Int(ir.I64, f.Layout.AllocSize(byValue.Type)))
			value, e.keepsTail = own.AsValue(), false
		}
		e.args = append(e.args, value)
	}
}

// scope makes the callee's variables, its stack and its alias scopes last as long as the call did. First is the copy's first instruction.
func (e *expansion) scope(first *ir.Instruction, stack *ir.Value) {
	f := e.f
	for _, alloca := range e.allocas {
		if !hasLifetime(alloca) {
			f.B.SetInsertBefore(first)
			f.Mark(ir.IntrinsicLifetimeStart, alloca.AsValue())
			f.B.SetInsertBefore(e.call)
			f.Mark(ir.IntrinsicLifetimeEnd, alloca.AsValue())
		}
		alloca.InsertBefore(f.Body.Entry().First())
	}
	f.B.SetInsertBefore(e.call)
	for _, own := range e.copies {
		f.Mark(ir.IntrinsicLifetimeEnd, own.AsValue())
	}
	if stack != nil {
		f.Intrinsic(ir.IntrinsicStackRestore, []*ir.Type{stack.Type()}, ir.Void, stack)
	}
}

func hasLifetime(alloca *ir.Instruction) bool {
	for use := range alloca.Uses() {
		if use.User().AsInstruction().IsLifetimeMarker() {
			return true
		}
	}
	return false
}

// Locate gives a location of the callee's the call as its context.
func (e *expansion) Locate(ref ir.MetadataRef) ir.MetadataRef { return e.locations.inlined(ref) }

// Adapt makes a copied instruction right for its new function.
func (e *expansion) Adapt(inst *ir.Instruction) *ir.Value {
	if v := fold(e.f, inst); v != nil {
		return v
	}
	e.locations.complete(inst)
	switch inst.Opcode() {
	case ir.OpAlloca:
		if inst.Block() == e.start && inst.Operand(0).Kind() == ir.KindInt && inst.Flags() == 0 {
			e.allocas = append(e.allocas, inst)
		}
	case ir.OpRet:
		e.returns = append(e.returns, inst)
	case ir.OpResume:
		e.exits = append(e.exits, inst)
	case ir.OpLandingPad:
		e.pads = append(e.pads, inst)
	case ir.OpLoad, ir.OpStore, ir.OpAtomicRMW, ir.OpCmpXchg:
		e.scopes.adapt(inst)
	case ir.OpCall, ir.OpInvoke:
		return e.adaptCall(inst)
	}
	return inst.AsValue()
}

func (e *expansion) adaptCall(call *ir.Instruction) *ir.Value {
	if e.scopes.adapt(call); call.Block() == nil {
		return ir.Poison(ir.Void)
	}
	if call.Opcode() == ir.OpCall {
		if call.TailKind() == ir.Tail && !e.keepsTail {
			call.SetTailKind(ir.TailNone)
		}
		if e.call.Opcode() == ir.OpInvoke && call.Intrinsic() == ir.NotIntrinsic && !e.f.Call(call).Traits.Has(analysis.NoUnwind) {
			e.exits = append(e.exits, call)
		}
	}
	if fn := call.CalledFunction(); fn != nil && !fn.IsDeclaration() && fn != e.callee.Function && e.gainsFromArguments(call) {
		e.exposed = append(e.exposed, call)
	}
	return call.AsValue()
}

// gainsFromArguments reports whether a call in the copy may have been given something that the callee did not know.
func (e *expansion) gainsFromArguments(call *ir.Instruction) bool {
	for _, arg := range e.args {
		if arg.IsConstant() && (arg.Type().IsPointer() || call.HasOperand(arg)) {
			return true
		}
	}
	return call.HasFnAttr(ir.AttrAlwaysInline)
}

// joinReturns leads the copy's returns to the code after it, and returns the call's value.
func (e *expansion) joinReturns() *ir.Value {
	result := ir.Poison(e.call.Type())
	var phi *ir.Instruction
	if len(e.returns) > 1 && e.call.HasUses() {
		phi = e.f.Phi(e.call.Type(), e.after)
		result = phi.AsValue()
	}
	for _, ret := range e.returns {
		if phi != nil {
			phi.AddIncoming(ret.Operand(0), ret.Block())
		} else if len(e.returns) == 1 && ret.NumOperands() > 0 {
			result = ret.Operand(0)
		}
		if e.after != nil {
			e.jumpInstead(ret, e.after)
		} else {
			ret.Erase()
		}
	}
	return result
}

func (e *expansion) jumpInstead(last *ir.Instruction, target *ir.Block) {
	e.f.B.SetInsertAfter(last)
	e.f.B.Br(target)
	last.Erase()
}
