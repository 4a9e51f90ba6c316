package loop

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/analysis/evolution"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// ForwardLoads is loop-load-elim. A load of what the last iteration stored or loaded becomes a phi, which takes a trip
// through memory out of the loop's critical path. The first iteration must be sure to make the load.
func (p *Passes) ForwardLoads(f *edit.Function) bool { return p.Sweep(f, (*Passes).forwardLoads) }

func (p *Passes) forwardLoads(l *Loop) (outcome Outcome) {
	const mostBlocks = 8
	if !l.Innermost || l.Latch == nil || len(l.Blocks) > mostBlocks || hasCalls(l) {
		return Unchanged
	}
	p.hoister = hoister{accesses: p.accesses[:0], untested: p.untested, certain: p.certain}
	p.listAccesses(l)
	a, sure := p.Analyze(l), 0
	for sure < len(l.Blocks)-1 && !leavesLoop(l, l.Blocks[sure]) {
		sure++
	}
	for _, load := range p.accesses {
		if p.tooMany || !p.continues || load.Opcode() != ir.OpLoad || !analysis.IsPlainAccess(load) ||
			l.Place(load.Block()) > sure || !l.AlwaysRuns(load.Block()) {
			continue
		}
		if p.forwardChosen(l, load) || p.forwardStored(l, a, load) {
			outcome = Edited
		}
	}
	return outcome
}

func leavesLoop(l *Loop, block *ir.Block) bool {
	for successor := range block.Successors() {
		if !l.Contains(successor) {
			return true
		}
	}
	return false
}

// carry replaces a load by a phi whose first value is loaded before the loop, from an address there.
func (p *Passes) carry(l *Loop, load *ir.Instruction, first *ir.Value) *ir.Instruction {
	phi := p.F.Phi(load.Type(), l.Header)
	load.ReplaceAllUsesWith(phi.AsValue())
	load.InsertBefore(l.Preheader.Last())
	load.SetOperand(0, first)
	forgetScopes(load)
	phi.AddIncoming(load.AsValue(), l.Preheader)
	return phi
}

// forwardStored takes a[i-1] from the store to a[i], if no other store can touch it.
func (p *Passes) forwardStored(l *Loop, a *evolution.Analysis, load *ir.Instruction) bool {
	var store *ir.Instruction
	location := p.F.Locate(load)
	size, whole := location.Size, location.Whole()
	for _, other := range p.accesses {
		if other.Opcode() != ir.OpLoad && writes(p.F.Touches(other, &whole)) || other.Opcode() == ir.OpLoad && !analysis.IsPlainAccess(other) {
			if store != nil {
				return false
			}
			store = other
		}
	}
	if store == nil || !analysis.IsPlainAccess(store) || analysis.AccessedType(store) != load.Type() || !l.AlwaysRuns(store.Block()) {
		return false
	}
	from, ok := a.Of(load.Pointer(), evolution.Wrapping)
	step, steady := from.Step.Number()
	if !ok || !steady || max(step, -step) < size {
		return false
	}
	if to, ok := a.Of(store.Pointer(), evolution.Wrapping); !ok || !to.Step.Equal(from.Step) || !to.Start.Equal(from.Start.Plus(step)) || !p.F.Allow() {
		return false
	}
	p.F.B.SetInsertBefore(l.Preheader.Last())
	phi := p.carry(l, load, p.Expander().Start(from, load.Pointer().Type()))
	phi.AddIncoming(store.Operand(0), l.Latch)
	return true
}

// forwardChosen takes *best from the values that decided which pointer best is, as in a search for the greatest element:
//
//	best = *p > *best ? p : best
func (p *Passes) forwardChosen(l *Loop, load *ir.Instruction) bool {
	best := edit.Made(load.Pointer(), ir.OpPhi)
	if best == nil || best.Block() != l.Header {
		return false
	}
	choice := edit.Made(best.IncomingFor(l.Latch), ir.OpSelect)
	if choice == nil || !l.Contains(choice.Block()) || p.mayWrite(l, nil) {
		return false
	}
	kept := 1
	if choice.Operand(kept) != best.AsValue() {
		kept = 2
	}
	for _, rival := range p.accesses {
		if choice.Operand(kept) != best.AsValue() || rival == load || rival.Opcode() != ir.OpLoad || rival.Pointer() != choice.Operand(3-kept) ||
			rival.Type() != load.Type() || !l.AlwaysRuns(rival.Block()) || !p.F.Allow() {
			continue
		}
		phi := p.carry(l, load, best.IncomingFor(l.Preheader))
		var arms [3]*ir.Value
		arms[kept], arms[3-kept] = phi.AsValue(), rival.AsValue()
		p.F.B.SetInsertBefore(l.Latch.Last())
		phi.AddIncoming(p.F.B.Select(choice.Condition(), arms[1], arms[2]), l.Latch)
		return true
	}
	return false
}
