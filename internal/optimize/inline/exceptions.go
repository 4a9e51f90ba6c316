package inline

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// forwardExceptions sends what the copy throws to the landing pad of the invoke.
func (e *expansion) forwardExceptions() {
	from, unwind := e.call.Block(), e.call.Successor(1)
	outer := unwind.FirstNonPhi()
	for _, pad := range e.pads {
		pad.SetFlags(pad.Flags() | outer.Flags())
		for _, clause := range outer.Operands() {
			if !pad.HasOperand(clause) {
				pad.AddOperand(clause)
			}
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
			if invoke := e.f.Recast(exit, ir.OpInvoke, rest.AsValue(), unwind.AsValue()); slices.Contains(e.exposed, exit) {
				e.exposed = append(e.exposed, invoke)
			}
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
			edit.Replace(phi, ir.Poison(phi.Type()))
		}
	}
}

// splitLandingPad moves what follows a pad's phis and landingpad to a block that a branch may lead to,
// and returns a phi there for each of them.
func (e *expansion) splitLandingPad(head []*ir.Instruction) []*ir.Instruction {
	pad := head[0].Block()
	handler := pad.SplitBefore(head[len(head)-1].Next())
	phis := make([]*ir.Instruction, len(head))
	for i, inst := range head {
		phis[i] = e.f.Phi(inst.Type(), handler)
		inst.ReplaceAllUsesWith(phis[i].AsValue())
		phis[i].AddIncoming(inst.AsValue(), pad)
	}
	return phis
}
