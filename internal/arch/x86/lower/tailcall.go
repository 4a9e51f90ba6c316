package lower

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// tailCallBefore makes a tail call in place of an unconditional branch to a block that only returns.
func (l *Lowerer) tailCallBefore(branch *ir.Instruction) bool {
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

// tailCallReturning ends the block with a jump to the last call's callee, if that returns value for us.
func (l *Lowerer) tailCallReturning(terminator *ir.Instruction, value *ir.Value) bool {
	call := lastCall(terminator)
	if call == nil {
		return false
	}
	var a assigner
	l.assignArguments(&a, call)
	shift := int64(0)
	if call.TailKind() == ir.MustTail || a.calleePops && l.function.convention.calleePops && l.passesOnResult(call, value) {
		l.checkStackGuard()
		shift = l.overwriteArguments(call, &a)
	} else if a.stackSize > 0 || !l.mayBecomeTailCall(call) || !l.passesOnResult(call, value) {
		return false
	}
	op, operands := isa.JMP64r, l.operands[:0]
	if global := call.Callee().AsGlobal(); global == nil || global.IsThreadLocal() {
		// The epilogue restores no register that is not preserved, and no argument is in this one.
		operands = append(operands, l.Use(call.Callee()).In(l.tailCallRegister(&a)))
	} else if op, operands = l.directTarget(global, global.Name()); op == isa.CALL64m {
		op = isa.JMP64m
	} else {
		op = isa.JMP_4
	}
	if call.TailKind() == ir.MustTail && a.variadic {
		a.variadic = false
		operands = l.forwardVariadicRegisters(operands)
	}
	if operands = l.appendArguments(operands, call, &a); shift != 0 {
		operands = append(operands, mir.Imm(int32(shift)).With(mir.Implicit))
	}
	l.emitCall(op, mir.Terminator|mir.Exit, operands)
	l.function.tailCall = call
	return true
}

func (l *Lowerer) tailCallRegister(a *assigner) mir.Unit {
	if a.convention == &preserveNone {
		return machine.R10
	}
	if a.convention == &systemV && !a.variadic {
		return machine.RAX
	}
	return machine.R11
}

// mayBecomeTailCall reports whether the callee can do without our frame.
func (l *Lowerer) mayBecomeTailCall(call *ir.Instruction) bool {
	if l.function.requests.noTailCalls || l.function.guard != 0 ||
		l.function.structResult != nil || l.function.convention != &systemV || conventionOf(call.CallConv(), false) != &systemV ||
		call.HasFnAttr(ir.AttrReturnsTwice) || l.function.hiddenResult != 0 {
		return false
	}
	for i := range l.args {
		// The caller's own byval copies die with its frame.
		if value := call.Arg(int(l.args[i].owner)); l.isFrameAddress(value) {
			return false
		}
	}
	return true
}

// passesOnResult reports whether the callee can return to our caller, who expects value, or nothing if nil.
func (l *Lowerer) passesOnResult(call *ir.Instruction, value *ir.Value) bool {
	if value == nil || value.IsUndefOrPoison() {
		for _, p := range l.assignResults(call.Type(), call.CallConv()) {
			if p.place == onX87Stack {
				return false
			}
		}
		return value == nil || value.Type() != ir.X86FP80
	}
	for _, kind := range [...]ir.AttrKind{ir.AttrZExt, ir.AttrSExt} {
		if l.Body.Function().Attributes.Return().Has(kind) && !call.HasReturnAttr(kind) {
			return false
		}
	}
	own := l.Body.Function().CallConv
	samePlaces := newResultAssigner(call.CallConv()) == newResultAssigner(own) || len(l.assignResults(value.Type(), own)) < 3
	return samePlaces && legalize.Forwarded(value) == call.AsValue()
}

// overwriteArguments puts a tail call's stack arguments in place of ours, by way of a temporary, since they
// may be made from ours. It returns how far above our own they start.
func (l *Lowerer) overwriteArguments(call *ir.Instruction, a *assigner) (shift int64) {
	if shift = l.function.arguments.area() - a.area(); !a.calleePops {
		if a.saved != l.function.convention.saved || shift < 0 || a.convention == &cold || slices.ContainsFunc(l.args, func(p piece) bool { return p.copied != 0 }) {
			l.refuse("this musttail call cannot be made a tail call")
		}
		shift = 0
	}
	if a.stackSize == 0 && shift == 0 {
		return 0
	}
	frame := &l.Func.Frame
	l.function.argumentsChange = true
	frame.Headroom = max(frame.Headroom, int32(-shift))
	temporary, incoming := mir.InSlot(l.temporary(round.Up(a.stackSize+1, machine.StackAlign))), mir.InSlot(l.incomingAt(0))
	l.storeArguments(call, temporary)
	move := func(to int64, word mir.VReg) {
		l.storeTo(mir.At(incoming, int32(shift+to)), mc.I64, isel.Register(word, mc.I64))
	}
	if shift != 0 {
		move(-wordSize, l.loadFrom(mir.At(incoming, -wordSize), mc.I64))
	}
	for offset := int64(0); offset < a.stackSize; offset += wordSize {
		move(offset, l.loadFrom(mir.At(temporary, int32(offset)), mc.I64))
	}
	return shift
}
