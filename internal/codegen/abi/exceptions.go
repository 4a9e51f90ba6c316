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

// exceptions selects invoke and resume, and fills the function's tables of actions and types.
type exceptions struct {
	sel       *isel.Selector
	target    Target
	machine   *Machine
	placer    *placer
	transfer  *transfer
	library   *Library
	protector *protector
	caller    *caller
}

// invoke ends the block with a call. The unwinder cannot run moves on the way to a landing pad, so each
// invoke has a pad of its own, which hands the exception on to the IR's.
func (x *exceptions) invoke(call *ir.Instruction) {
	normal, unwind := call.Successor(0), call.Successor(1)
	if !unwind.IsLandingPad() {
		x.sel.Refuse("only a landingpad can handle an exception on this system")
	}
	if throws(call) {
		x.protector.check()
	}
	// Results arrive in a block of their own too. Special ones must be taken even if they are not wanted.
	returned, thrown := isel.Exit{Block: normal}, x.sel.NewBlock()
	returnsIn := func(where Place) bool {
		return slices.ContainsFunc(x.placer.assignResults(call.Type(), call.CallConv()), func(p Piece) bool { return p.Place == where })
	}
	if call.HasUses() || returnsIn(Elsewhere) {
		returned = isel.Exit{Inner: x.sel.NewBlock()}
	}
	onward, away := x.sel.EdgeTo(returned, 1-unwindProbability), x.sel.InnerEdge(thrown, unwindProbability)
	switch {
	case call.Intrinsic() == ir.IntrinsicDoNothing:
	case call.Intrinsic() != ir.NotIntrinsic:
		x.sel.Refuse("an invoke of an intrinsic is not supported")
	default:
		if call.Callee().Kind() == ir.KindInlineAsm {
			x.target.InlineAsm(call)
		} else {
			op, operands := x.caller.prepare(call)
			x.transfer.emit(op, mir.Call|mir.Terminator|x.caller.tracking(call), operands)
		}
		exceptions := &x.sel.Func.Exceptions
		exceptions.Personality = x.globalIndex(x.sel.Body.Function().Personality(), "a personality")
		exceptions.Invokes = append(exceptions.Invokes, mir.Invoke{Unwind: away, Action: x.actionOf(unwind.FirstNonPhi())})
	}
	x.sel.Jump(onward)

	if returned.Block == nil {
		x.sel.StartBlock(returned.Inner)
		receive := mir.OpNop
		if returnsIn(InRegister) {
			receive = mir.OpReceive
		}
		x.caller.receiveResults(call, receive, 0, x.transfer.operands[:0])
		x.sel.Jump(x.sel.Edge(normal, 1))
	}

	x.sel.StartBlock(thrown)
	caught := isel.Caught{x.sel.NewVReg(mc.I64), x.sel.NewVReg(mc.I32)}
	x.sel.EmitRaw(mir.OpReceive, 0, mir.Def(caught[0]).In(x.machine.Exception), mir.Def(caught[1]).In(x.machine.Selector))
	x.sel.Jump(x.sel.UnwindEdge(unwind, caught))
}

// globalIndex returns the index in the module of v, which has the role named.
func (x *exceptions) globalIndex(v *ir.Value, role string) int32 {
	global := v.AsGlobal()
	if global == nil || global.Index() < 0 {
		x.sel.Refuse("%s must be a global of the module", role)
	}
	return int32(global.Index())
}

// exceptionType returns the index by which mir.Exceptions knows the type that a clause names.
func (x *exceptions) exceptionType(v *ir.Value) int32 {
	if v.IsZero() {
		return mir.AnyType
	}
	return x.globalIndex(v, "an exception's type")
}

// actionOf enters a landingpad's clauses in the function's tables.
func (x *exceptions) actionOf(pad *ir.Instruction) (action mir.Action) {
	exceptions := &x.sel.Func.Exceptions
	if pad.NumOperands() > 0 && pad.Flags().Has(ir.FlagCleanup) {
		action = exceptions.Prepend(0, action)
	}
	for i := pad.NumOperands() - 1; i >= 0; i-- {
		clause := pad.Operand(i)
		if clause.Type().Kind() != ir.TypeArray {
			action = exceptions.Prepend(exceptions.Catch(x.exceptionType(clause)), action)
			continue
		}
		allowed := make([]int32, clause.Type().Len())
		for j := range allowed {
			allowed[j] = x.exceptionType(clause.AsConstant().Element(j))
		}
		action = exceptions.Prepend(exceptions.Filter(allowed), action)
	}
	return action
}

// LandingPad selects a landingpad.
func (l *Lowerer) LandingPad(pad *ir.Instruction) {
	caught, parts := l.CaughtBy(pad.Block()), l.placer.assignResults(pad.Type(), ir.CallConvC)
	if len(parts) > len(caught) {
		l.Refuse("a landingpad gives at most an exception and a selector")
	}
	for i := range parts {
		if p := &parts[i]; !isel.IsInteger(p.Type) || p.Type.Bits() > l.Func.VRegs[caught[i]].Type.Bits() {
			l.Refuse("a landingpad of type %s is not supported", pad.Type())
		}
		l.Parts.Receive(pad.AsValue(), &parts[i], caught[i], false)
	}
}

func (x *exceptions) resume(inst *ir.Instruction) {
	parts := x.placer.assignResults(inst.Operand(0).Type(), ir.CallConvC)
	if len(parts) == 0 || !isel.IsInteger(parts[0].Type) {
		x.sel.Refuse("a resume of type %s is not supported", inst.Operand(0).Type())
	}
	x.protector.check()
	x.library.Call("_Unwind_Resume", x.sel.Reg(JoinedPart(inst.Operand(0), 0)))
	x.sel.EmitRaw(mir.OpUnreachable, mir.Terminator)
}

// typeID selects llvm.eh.typeid.for.
func (x *exceptions) typeID(call *ir.Instruction) {
	x.sel.Result(x.target.Number(int64(x.sel.Func.Exceptions.Catch(x.exceptionType(call.Arg(0)))), mc.I32))
}
