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
		if p.forwardChosen(l, load) || p.forwardCarried(l, load) {
			outcome, p.Searches = Edited, true
		} else if p.forwardStored(l, a, load) {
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
	rival := p.rivalOf(l, choice, best, load.Type())
	if rival == nil || !p.F.Allow() {
		return false
	}
	phi := p.carry(l, load, best.IncomingFor(l.Preheader))
	p.F.B.SetInsertBefore(l.Latch.Last())
	phi.AddIncoming(p.chooseLike(choice, best, phi, rival), l.Latch)
	return true
}

// rivalOf returns the load, made in every iteration, of the pointer that a select may choose in place of best. It is
// not one that may give poison, where a later load of the same bytes would not.
func (p *Passes) rivalOf(l *Loop, choice, best *ir.Instruction, t *ir.Type) *ir.Instruction {
	for kept := 1; kept <= 2; kept++ {
		other := choice.Operand(3 - kept)
		if choice.Operand(kept) != best.AsValue() || other == best.AsValue() {
			continue
		}
		for _, rival := range p.accesses {
			if rival.Opcode() == ir.OpLoad && l.Contains(rival.Block()) && rival.Pointer() == other && rival.Type() == t &&
				l.AlwaysRuns(rival.Block()) && !edit.MayGivePoison(rival) {
				return rival
			}
		}
	}
	return nil
}

// chooseLike makes the choice between two values that a select makes between their addresses.
func (p *Passes) chooseLike(choice, best, old, rival *ir.Instruction) *ir.Value {
	if choice.Operand(1) != best.AsValue() {
		old, rival = rival, old
	}
	return p.F.B.Select(choice.Condition(), old.AsValue(), rival.AsValue())
}

// forwardCarried is forwardChosen for a loop that loads the new best at its end, and carries the value in a phi already.
// That phi is *best if it starts so, and nothing is written from its first load until the loop ends.
func (p *Passes) forwardCarried(l *Loop, load *ir.Instruction) bool {
	choice := edit.Made(load.Pointer(), ir.OpSelect)
	if choice == nil || load.Block() != l.Latch {
		return false
	}
	var best, old *ir.Instruction
	for phi := range l.Header.Phis() {
		switch phi.IncomingFor(l.Latch) {
		case choice.AsValue():
			best = phi
		case load.AsValue():
			old = phi
		}
	}
	if best == nil || old == nil || p.mayWrite(l, nil) {
		return false
	}
	first, rival := edit.Made(old.IncomingFor(l.Preheader), ir.OpLoad), p.rivalOf(l, choice, best, load.Type())
	if first == nil || first.Pointer() != best.IncomingFor(l.Preheader) || !p.holdsOnEntry(l, first) || rival == nil ||
		edit.MayGivePoison(first) || load.ComesBefore(rival) || !p.F.Allow() {
		return false
	}
	p.F.B.SetInsertBefore(load)
	load.ReplaceAllUsesWith(p.chooseLike(choice, best, old, rival))
	return true
}

// holdsOnEntry reports whether a plain load comes shortly before the loop, with no write after it.
func (p *Passes) holdsOnEntry(l *Loop, load *ir.Instruction) bool {
	left := 32
	for block := l.Preheader; block != nil; block = block.SolePredecessor() {
		for inst := block.Last(); inst != nil; inst = inst.Prev() {
			if left--; inst == load || left < 0 || writes(p.F.Access(inst)) {
				return inst == load && analysis.IsPlainAccess(load)
			}
		}
	}
	return false
}
