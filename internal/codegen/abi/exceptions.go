package abi

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// unwindProbability is how likely a call is thought to throw.
const unwindProbability = 1.0 / (1 << 20)

// invoke ends the block with a call. The unwinder cannot run moves on the way to a landing pad, so each
// invoke has a pad of its own, which hands the exception on to the IR's.
func (l *Lowerer) invoke(call *ir.Instruction) {
	normal, unwind := call.Successor(0), call.Successor(1)
	if !unwind.IsLandingPad() {
		l.Refuse("only a landingpad can handle an exception on this system")
	}
	if throws(call) {
		l.checkStackGuard()
	}
	// Results arrive in a block of their own too. Special ones must be taken even if they are not wanted.
	returned, thrown := isel.Exit{Block: normal}, l.NewBlock()
	returnsIn := func(where Place) bool {
		return slices.ContainsFunc(l.assignResults(call.Type(), call.CallConv()), func(p Piece) bool { return p.Place == where })
	}
	if call.HasUses() || returnsIn(Elsewhere) {
		returned = isel.Exit{Inner: l.NewBlock()}
	}
	onward, away := l.EdgeTo(returned, 1-unwindProbability), l.InnerEdge(thrown, unwindProbability)
	switch {
	case call.Intrinsic() == ir.IntrinsicDoNothing:
	case call.Intrinsic() != ir.NotIntrinsic:
		l.Refuse("an invoke of an intrinsic is not supported")
	default:
		if call.Callee().Kind() == ir.KindInlineAsm {
			l.target.InlineAsm(call)
		} else {
			op, operands := l.prepareCall(call)
			l.emitCall(op, mir.Call|mir.Terminator|l.tracking(call), operands)
		}
		exceptions := &l.Func.Exceptions
		exceptions.Personality = l.globalIndex(l.Body.Function().Personality(), "a personality")
		exceptions.Invokes = append(exceptions.Invokes, mir.Invoke{Unwind: away, Action: l.actionOf(unwind.FirstNonPhi())})
	}
	l.Jump(onward)

	if returned.Block == nil {
		l.StartBlock(returned.Inner)
		receive := mir.OpNop
		if returnsIn(InRegister) {
			receive = mir.OpReceive
		}
		l.receiveResults(call, receive, 0, l.operands[:0])
		l.Jump(l.Edge(normal, 1))
	}

	l.StartBlock(thrown)
	caught := isel.Caught{l.NewVReg(mc.I64), l.NewVReg(mc.I32)}
	l.EmitRaw(mir.OpReceive, 0, mir.Def(caught[0]).In(l.Machine.Exception), mir.Def(caught[1]).In(l.Machine.Selector))
	l.Jump(l.UnwindEdge(unwind, caught))
}

// globalIndex returns the index in the module of v, which has the role named.
func (l *Lowerer) globalIndex(v *ir.Value, role string) int32 {
	global := v.AsGlobal()
	if global == nil || global.Index() < 0 {
		l.Refuse("%s must be a global of the module", role)
	}
	return int32(global.Index())
}

// exceptionType returns the index by which mir.Exceptions knows the type that a clause names.
func (l *Lowerer) exceptionType(v *ir.Value) int32 {
	if v.IsZero() {
		return mir.AnyType
	}
	return l.globalIndex(v, "an exception's type")
}

// actionOf enters a landingpad's clauses in the function's tables.
func (l *Lowerer) actionOf(pad *ir.Instruction) (action mir.Action) {
	exceptions := &l.Func.Exceptions
	if pad.NumOperands() > 0 && pad.Flags().Has(ir.FlagCleanup) {
		action = exceptions.Prepend(0, action)
	}
	for i := pad.NumOperands() - 1; i >= 0; i-- {
		clause := pad.Operand(i)
		if clause.Type().Kind() != ir.TypeArray {
			action = exceptions.Prepend(exceptions.Catch(l.exceptionType(clause)), action)
			continue
		}
		allowed := make([]int32, clause.Type().Len())
		for j := range allowed {
			allowed[j] = l.exceptionType(clause.AsConstant().Element(j))
		}
		action = exceptions.Prepend(exceptions.Filter(allowed), action)
	}
	return action
}

// LandingPad selects a landingpad.
func (l *Lowerer) LandingPad(pad *ir.Instruction) {
	caught, parts := l.CaughtBy(pad.Block()), l.assignResults(pad.Type(), ir.CallConvC)
	if len(parts) > len(caught) {
		l.Refuse("a landingpad gives at most an exception and a selector")
	}
	for i := range parts {
		if p := &parts[i]; !isel.IsInteger(p.Type) || p.Type.Bits() > l.Func.VRegs[caught[i]].Type.Bits() {
			l.Refuse("a landingpad of type %s is not supported", pad.Type())
		}
		l.Receive(pad.AsValue(), &parts[i], caught[i], false)
	}
}

func (l *Lowerer) resume(inst *ir.Instruction) {
	parts := l.assignResults(inst.Operand(0).Type(), ir.CallConvC)
	if len(parts) == 0 || !isel.IsInteger(parts[0].Type) {
		l.Refuse("a resume of type %s is not supported", inst.Operand(0).Type())
	}
	l.checkStackGuard()
	l.CallLibrary("_Unwind_Resume", l.Reg(JoinedPart(inst.Operand(0), 0)))
	l.EmitRaw(mir.OpUnreachable, mir.Terminator)
}

// typeID selects llvm.eh.typeid.for.
func (l *Lowerer) typeID(call *ir.Instruction) {
	l.Result(l.target.Number(int64(l.Func.Exceptions.Catch(l.exceptionType(call.Arg(0)))), mc.I32))
}
