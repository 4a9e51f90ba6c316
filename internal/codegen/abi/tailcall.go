package abi

import (
	"iter"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// TailCallBefore makes a tail call in place of an unconditional branch to a block that only returns.
// It reports whether it did.
func (x *Exits) TailCallBefore(branch *ir.Instruction) bool {
	if lastCall(branch) == nil {
		return false
	}
	const maxPredecessors = 512 // keeps the search of the phi from growing quadratic
	target := branch.Successor(0)
	ret := target.FirstNonPhi()
	for ret.Intrinsic() == ir.IntrinsicLifetimeEnd {
		ret = ret.Next()
	}
	if ret.Opcode() != ir.OpRet {
		return false
	}
	if ret.NumOperands() == 0 {
		return x.tailCallReturning(branch, nil)
	}
	value := ret.Operand(0)
	if phi := value.AsInstruction(); phi != nil && phi.Block() == target {
		if phi.NumIncoming() > maxPredecessors {
			return false
		}
		value = phi.IncomingFor(branch.Block())
	}
	return x.tailCallReturning(branch, value)
}

// lastCall returns the call marked tail that comes before a terminator with no work between them.
func lastCall(terminator *ir.Instruction) *ir.Instruction {
	for inst := terminator.Prev(); inst != nil && inst.Opcode() == ir.OpCall; inst = inst.Prev() {
		if inst.Intrinsic() == ir.NotIntrinsic {
			if kind := inst.TailKind(); (kind == ir.Tail || kind == ir.MustTail) && inst.Callee().Kind() != ir.KindInlineAsm {
				return inst
			}
			break
		}
		if internal := legalize.InternalCall(inst.AsValue()); internal != legalize.ReadPart && internal != legalize.JoinParts &&
			inst.Intrinsic() != ir.IntrinsicLifetimeEnd {
			break
		}
	}
	return nil
}

// tailCallReturning ends the block with a jump to the last call's callee, if what it returns can serve as our
// result, value.
func (x *Exits) tailCallReturning(terminator *ir.Instruction, value *ir.Value) bool {
	call := lastCall(terminator)
	if call == nil {
		return false
	}
	a, shift := x.caller.assignArguments(call), int64(0)
	if call.TailKind() == ir.MustTail || a.calleePops() && x.entry.Parameters.calleePops() && x.passesOnResult(call, value) && !savesNothing(call) {
		if savesNothing(call) && !x.fn.asked.noCalleeSaved {
			x.sel.Refuse("this musttail call cannot be made a tail call")
		}
		x.protector.check()
		shift = x.overwriteArguments(call, a)
	} else if x.needsStack(call, a) || !x.mayBecomeTailCall(call) || !x.passesOnResult(call, value) {
		return false
	} else {
		x.storeOverParameters(call)
	}
	x.caller.reportForbidden(call)
	if x.fn.Function.HasSource {
		x.caller.noteCall(call, true)
	}
	var op mc.Opcode
	var operands []mir.Operand
	if global := call.Callee().AsGlobal(); global == nil || global.IsThreadLocal() {
		op, operands = x.target.IndirectTailCall(x.transfer.operands[:0], call.Callee(), a)
	} else {
		op, operands = x.transfer.direct(global, global.Name(), true)
	}
	if call.TailKind() == ir.MustTail && a.Variadic {
		a.Variadic = false
		operands = x.entry.forwardVariadicRegisters(operands)
	}
	if operands = x.caller.appendArguments(operands, call, a); shift != 0 {
		operands = append(operands, mir.Imm(int32(shift)).With(mir.Implicit))
	}
	x.transfer.emit(op, mir.Terminator|mir.Exit|x.caller.tracking(call), operands)
	x.caller.made = call
	return true
}

// needsStack reports whether a call's arguments need stack of ours. They do not if they fit where our own arrived, and
// are there already or can be stored there. Our caller has allowed us to overwrite those bytes.
func (x *Exits) needsStack(call *ir.Instruction, a *Assigner) bool {
	if a.Positional { // a va_list of ours would point into the words that the callee may overwrite
		return a.StackSize > WordSize*int64(len(a.IntegerUnits)) || x.entry.Parameters.Variadic
	}
	if a.StackSize > x.entry.Parameters.StackSize || a.StackSize > 0 && (x.entry.Parameters.Positional || a.calleePops() || x.entry.Parameters.calleePops()) {
		return true
	}
	for range x.displaced(call) {
		return !x.canStoreOverParameters()
	}
	return false
}

// displaced yields the stack arguments of a call that are not already in their places, as the same parameter of ours.
func (x *Exits) displaced(call *ir.Instruction) iter.Seq[*Piece] {
	return func(yield func(*Piece) bool) {
		params := x.entry.params
		for i := range x.caller.args {
			p := &x.caller.args[i]
			if p.Place == InRegister {
				continue
			}
			for len(params) > 0 && (params[0].Place == InRegister || params[0].Offset < p.Offset) {
				params = params[1:]
			}
			if (len(params) == 0 || !x.isInPlace(call, p, &params[0])) && !yield(p) {
				return
			}
		}
	}
}

// canStoreOverParameters reports whether a call's stack arguments can be stored over ours in any order. That is so if
// both are held in registers on the way, since ours are then all loaded on entry.
func (x *Exits) canStoreOverParameters() bool {
	isAwkward := func(p Piece) bool { return !p.isPlain() || p.Place == OnStack && p.Size > x.machine.StackAlign }
	return !slices.ContainsFunc(x.entry.params, isAwkward) && !slices.ContainsFunc(x.caller.args, isAwkward)
}

// storeOverParameters stores the stack arguments that are not in their places.
func (x *Exits) storeOverParameters(call *ir.Instruction) {
	for p := range x.displaced(call) {
		x.entry.argumentsChange = true
		x.caller.storeArgument(call, p, mir.StartOf(x.slots.incoming(p)))
	}
}

// isInPlace reports whether a stack argument is the piece of our own parameters that has the same bytes of the stack.
func (x *Exits) isInPlace(call *ir.Instruction, p, own *Piece) bool {
	value, part := JoinedPart(call.Arg(int(p.Owner)), p.Part), 0
	if whole, index, ok := PartOf(value); ok {
		value, part = whole, index
	}
	extendsAlike := p.Attributes.Has(ir.AttrZExt) == own.Attributes.Has(ir.AttrZExt) && p.Attributes.Has(ir.AttrSExt) == own.Attributes.Has(ir.AttrSExt)
	return value == x.sel.Body.Arg(int(own.Owner)) && part == int(own.Part) && extendsAlike && !p.Special && p.Copied == 0 && own.Copied == 0 &&
		p.Place == own.Place && p.Type == own.Type && p.Offset == own.Offset && p.Size == own.Size && p.Align == own.Align && p.Packed == own.Packed
}

// mayBecomeTailCall reports whether the callee can do without our frame.
func (x *Exits) mayBecomeTailCall(call *ir.Instruction) bool {
	if x.fn.asked.noTailCalls || x.slots.guard.IsSome() || x.entry.structResult != nil || x.entry.hiddenResult != 0 || call.HasFnAttr(ir.AttrReturnsTwice) ||
		!x.entry.Parameters.SiblingCalls || !x.target.Convention(call.CallConv(), false).SiblingCalls || savesNothing(call) {
		return false
	}
	for i := range x.caller.args {
		// A copy that we would make dies with our frame, and so does any pointer to our own byval parameters.
		if p := &x.caller.args[i]; p.Copied != 0 || p.Place != ByValue && x.slots.IsFrameAddress(call.Arg(int(p.Owner))) {
			return false
		}
	}
	return true
}

// passesOnResult reports whether the callee can return to our caller, who expects value, or nothing if nil.
func (x *Exits) passesOnResult(call *ir.Instruction, value *ir.Value) bool {
	fn, isSpecial := x.sel.Body.Function(), func(p Piece) bool { return p.Special }
	if value == nil || value.IsUndefOrPoison() {
		// Our caller must remove a special result from its place, as from a register stack, so the callee may leave only
		// what we return.
		return !slices.ContainsFunc(x.placer.assignResults(call.Type(), call.CallConv()), isSpecial) &&
			(value == nil || !slices.ContainsFunc(x.placer.assignResults(value.Type(), fn.CallConv), isSpecial))
	}
	for _, kind := range [...]ir.AttrKind{ir.AttrZExt, ir.AttrSExt} {
		if fn.Attributes.Return().Has(kind) && !call.HasReturnAttr(kind) {
			return false
		}
	}
	if legalize.Forwarded(value) != call.AsValue() {
		return false
	}
	if call.CallConv() == fn.CallConv {
		return true
	}
	x.ownResults = append(x.ownResults[:0], x.placer.assignResults(value.Type(), fn.CallConv)...)
	return slices.Equal(x.ownResults, x.placer.assignResults(value.Type(), call.CallConv()))
}

// overwriteArguments puts a tail call's stack arguments in place of ours, if need be by way of a temporary, since
// they may be made from ours. It returns how far above our own they start.
func (x *Exits) overwriteArguments(call *ir.Instruction, a *Assigner) (shift int64) {
	if shift = x.placer.area(&x.entry.Parameters) - x.placer.area(a); !a.calleePops() {
		if a.Saved != x.entry.Parameters.Saved || shift < 0 || a.NoMustTail {
			x.sel.Refuse("this musttail call cannot be made a tail call")
		}
		shift = 0
	}
	if slices.ContainsFunc(x.caller.args, func(p Piece) bool { return p.Copied != 0 }) {
		x.sel.Refuse("this musttail call cannot be made a tail call")
	}
	if shift == 0 && (a.StackSize == 0 || x.canStoreOverParameters()) {
		x.storeOverParameters(call)
		return 0
	}
	frame, t := &x.sel.Func.Frame, x.target
	x.entry.argumentsChange = true
	frame.Headroom = max(frame.Headroom, int32(-shift))
	temporary, incoming := mir.StartOf(x.slots.Temporary(round.Up(a.StackSize+1, x.machine.StackAlign))), mir.StartOf(x.slots.IncomingAt(0))
	x.caller.storeArguments(call, temporary.Base)
	move := func(from mir.Address, offset int64) {
		word := t.Load(t.Offset(from, offset), mc.I64)
		t.Store(t.Offset(incoming, shift+offset), mc.I64, isel.Register(word, mc.I64))
	}
	if shift != 0 && x.machine.ReturnAddressSize != 0 {
		move(incoming, -x.machine.ReturnAddressSize)
	}
	for offset := int64(0); offset < a.StackSize; offset += WordSize {
		move(temporary, offset)
	}
	return shift
}
