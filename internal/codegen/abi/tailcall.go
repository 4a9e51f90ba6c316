package abi

import (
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
func (l *Lowerer) TailCallBefore(branch *ir.Instruction) bool {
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
		return l.tailCallReturning(branch, nil)
	}
	value := ret.Operand(0)
	if phi := value.AsInstruction(); phi != nil && phi.Block() == target {
		if phi.NumIncoming() > maxPredecessors {
			return false
		}
		value = phi.IncomingFor(branch.Block())
	}
	return l.tailCallReturning(branch, value)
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
func (l *Lowerer) tailCallReturning(terminator *ir.Instruction, value *ir.Value) bool {
	call := lastCall(terminator)
	if call == nil {
		return false
	}
	a, shift := l.assignArguments(call), int64(0)
	if call.TailKind() == ir.MustTail || a.calleePops() && l.Parameters.calleePops() && l.passesOnResult(call, value) && !l.savesNothing(call) {
		if l.savesNothing(call) && !l.asked.noCalleeSaved {
			l.Refuse("this musttail call cannot be made a tail call")
		}
		l.checkStackGuard()
		shift = l.overwriteArguments(call, a)
	} else if l.needsStack(call, a) || !l.mayBecomeTailCall(call) || !l.passesOnResult(call, value) {
		return false
	}
	l.reportForbidden(call)
	if l.Function.HasSource {
		l.noteCall(call, true)
	}
	var op mc.Opcode
	var operands []mir.Operand
	if global := call.Callee().AsGlobal(); global == nil || global.IsThreadLocal() {
		op, operands = l.target.IndirectTailCall(l.operands[:0], call.Callee(), a)
	} else {
		op, operands = l.directCall(global, global.Name(), true)
	}
	if call.TailKind() == ir.MustTail && a.Variadic {
		a.Variadic = false
		operands = l.forwardVariadicRegisters(operands)
	}
	if operands = l.appendArguments(operands, call, a); shift != 0 {
		operands = append(operands, mir.Imm(int32(shift)).With(mir.Implicit))
	}
	l.emitCall(op, mir.Terminator|mir.Exit|l.tracking(call), operands)
	l.made = call
	return true
}

// needsStack reports whether a call's arguments need stack of ours. They do not if each is already in its place,
// as the same parameter of ours. The callee may then overwrite those, which our caller has allowed us to do.
func (l *Lowerer) needsStack(call *ir.Instruction, a *Assigner) bool {
	if a.Positional { // a va_list of ours would point into the words that the callee may overwrite
		return a.StackSize > WordSize*int64(len(a.IntegerUnits)) || l.Parameters.Variadic
	}
	if a.StackSize > l.Parameters.StackSize || a.StackSize > 0 && (l.Parameters.Positional || a.calleePops() || l.Parameters.calleePops()) {
		return true
	}
	params := l.params
	for i := range l.args {
		p := &l.args[i]
		if p.Place == InRegister {
			continue
		}
		for len(params) > 0 && (params[0].Place == InRegister || params[0].Offset < p.Offset) {
			params = params[1:]
		}
		if len(params) == 0 || !l.isInPlace(call, p, &params[0]) {
			return true
		}
	}
	return false
}

// isInPlace reports whether a stack argument is the piece of our own parameters that has the same bytes of the stack.
func (l *Lowerer) isInPlace(call *ir.Instruction, p, own *Piece) bool {
	value, part := JoinedPart(call.Arg(int(p.Owner)), p.Part), 0
	if whole, index, ok := PartOf(value); ok {
		value, part = whole, index
	}
	extendsAlike := p.Attributes.Has(ir.AttrZExt) == own.Attributes.Has(ir.AttrZExt) && p.Attributes.Has(ir.AttrSExt) == own.Attributes.Has(ir.AttrSExt)
	return value == l.Body.Arg(int(own.Owner)) && part == int(own.Part) && extendsAlike && !p.Special && p.Copied == 0 && own.Copied == 0 &&
		p.Place == own.Place && p.Type == own.Type && p.Offset == own.Offset && p.Size == own.Size && p.Align == own.Align && p.Packed == own.Packed
}

// mayBecomeTailCall reports whether the callee can do without our frame.
func (l *Lowerer) mayBecomeTailCall(call *ir.Instruction) bool {
	if l.asked.noTailCalls || l.guard.IsSome() || l.structResult != nil || l.hiddenResult != 0 || call.HasFnAttr(ir.AttrReturnsTwice) ||
		!l.Parameters.SiblingCalls || !l.target.Convention(call.CallConv(), false).SiblingCalls || l.savesNothing(call) {
		return false
	}
	for i := range l.args {
		// A copy that we would make dies with our frame, and so does any pointer to our own byval parameters.
		if p := &l.args[i]; p.Copied != 0 || p.Place != ByValue && l.IsFrameAddress(call.Arg(int(p.Owner))) {
			return false
		}
	}
	return true
}

// passesOnResult reports whether the callee can return to our caller, who expects value, or nothing if nil.
func (l *Lowerer) passesOnResult(call *ir.Instruction, value *ir.Value) bool {
	fn, isSpecial := l.Body.Function(), func(p Piece) bool { return p.Special }
	if value == nil || value.IsUndefOrPoison() {
		// Our caller must remove a special result from its place, as from a register stack, so the callee may leave only
		// what we return.
		return !slices.ContainsFunc(l.assignResults(call.Type(), call.CallConv()), isSpecial) &&
			(value == nil || !slices.ContainsFunc(l.assignResults(value.Type(), fn.CallConv), isSpecial))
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
	l.ownResults = append(l.ownResults[:0], l.assignResults(value.Type(), fn.CallConv)...)
	return slices.Equal(l.ownResults, l.assignResults(value.Type(), call.CallConv()))
}

// overwriteArguments puts a tail call's stack arguments in place of ours, by way of a temporary, since they
// may be made from ours. It returns how far above our own they start.
func (l *Lowerer) overwriteArguments(call *ir.Instruction, a *Assigner) (shift int64) {
	if shift = l.area(&l.Parameters) - l.area(a); !a.calleePops() {
		if a.Saved != l.Parameters.Saved || shift < 0 || a.NoMustTail {
			l.Refuse("this musttail call cannot be made a tail call")
		}
		shift = 0
	}
	if slices.ContainsFunc(l.args, func(p Piece) bool { return p.Copied != 0 }) {
		l.Refuse("this musttail call cannot be made a tail call")
	}
	if a.StackSize == 0 && shift == 0 {
		return 0
	}
	frame, t := &l.Func.Frame, l.target
	l.argumentsChange = true
	frame.Headroom = max(frame.Headroom, int32(-shift))
	temporary, incoming := mir.StartOf(l.Temporary(round.Up(a.StackSize+1, l.Machine.StackAlign))), mir.StartOf(l.IncomingAt(0))
	l.storeArguments(call, temporary.Base)
	move := func(from mir.Address, offset int64) {
		word := t.Load(t.Offset(from, offset), mc.I64)
		t.Store(t.Offset(incoming, shift+offset), mc.I64, isel.Register(word, mc.I64))
	}
	if shift != 0 && l.Machine.ReturnAddressSize != 0 {
		move(incoming, -l.Machine.ReturnAddressSize)
	}
	for offset := int64(0); offset < a.StackSize; offset += WordSize {
		move(temporary, offset)
	}
	return shift
}

// tracking returns the flag for an indirect call that is exempt from branch protection, or zero.
func (l *Lowerer) tracking(call *ir.Instruction) mir.InstFlags {
	if l.Function.Module.BranchProtection && call.HasFnAttr(ir.AttrNoCfCheck) && call.Callee().AsGlobal() == nil {
		return mir.Untracked
	}
	return 0
}
