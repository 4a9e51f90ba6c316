package loop

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/ir"
)

const maxRotatedSize = 16

// Rotate is loop-rotate. It moves a loop's first test to its end, and guards the loop with a copy:
//
//	while (test) body     becomes     if (test) do body while (test)
//
// The body then runs whenever the loop is entered, which is what lets other passes move code out of it.
func (p *Passes) Rotate(f *edit.Function) bool {
	changed := p.Sweep(f, (*Passes).rotate)
	if changed {
		p.Sweep(f, (*Passes).countInclusive)
	}
	return changed
}

func (p *Passes) rotate(l *Loop) Outcome {
	header := l.Header
	stay, tests := l.ExitTest(header)
	if !tests || l.Latch == nil || l.Latch == header || p.testsAtEnd(l) {
		return Unchanged
	}
	body := header.Last().Successor(stay)
	limit := maxRotatedSize
	if p.F.Body.Function().Attributes.Has(ir.AttrMinSize) {
		limit = 2
	}
	size, copyable := p.measure(l.Blocks[:1])
	if !copyable || size > limit || body.SolePredecessor() == nil || !p.F.Allow() || !p.Close(l) {
		return Unchanged
	}
	p.rotateOnce(l, body, stay)
	p.Rotated = true
	return Restructured
}

// testsAtEnd reports whether the loop is rotated already. A test that only leads to a trap does not count.
func (p *Passes) testsAtEnd(l *Loop) bool {
	last := l.Latch
	if pred := last.SolePredecessor(); pred != nil && pred != l.Header && last.First() == last.Last() && !last.Last().IsConditional() {
		last = pred
	}
	stay, tests := l.ExitTest(last)
	return tests && !endsInTrap(last.Last().Successor(1-stay))
}

func (p *Passes) rotateOnce(l *Loop, body *ir.Block, stay int) {
	header, guard := l.Header, l.Preheader
	for phi := range body.Phis() {
		edit.Replace(phi, phi.IncomingValue(0))
	}
	// A copy of an invariant would make a phi of it, which hides that it is one.
	for inst := range header.Instructions() {
		if analysis.IsComputation(inst.Opcode()) && !isFixedOffset(inst) && hasInvariantOperands(l, inst) && p.F.IsSpeculatable(inst) {
			p.moveOut(l, inst)
			for use := range inst.Uses() {
				if phi := edit.Made(use.User().AsValue(), ir.OpPhi); phi != nil && phi.NumIncoming() == 1 {
					edit.Replace(phi, inst.AsValue())
				}
			}
		}
	}
	if p.F.Body.HasRecords() {
		ir.Internal(access.Key{}).RepeatRecords(header, body.First()) // these will name the phis that join the header's two copies
	}
	p.enterFirstIteration(l)
	entry := p.copyTest(l, header.FirstNonPhi(), header.Last(), body)
	firstNonPhi := header.FirstNonPhi()
	for inst := range header.Instructions() {
		p.carryInto(body, inst, firstNonPhi, entry)
	}
	for phi := range header.Phis() {
		edit.Replace(phi, phi.IncomingFor(l.Latch))
	}
	if condition := guard.Last().Condition(); condition.Kind() == ir.KindInt && condition.IsZero() == (stay == 1) {
		p.F.Jump(guard, entry)
	}
	moveHints(header.Last(), l.Latch.Last())
	if header.MoveAfter(l.Latch); l.Latch.Last().Opcode() == ir.OpBr && !l.Latch.Last().IsConditional() && header.Address() == nil {
		header.First().TakeDebugRecords(l.Latch.Last())
		l.Latch.Last().Erase()
		header.ReplaceAllUsesWith(l.Latch.AsValue())
		l.Latch.TakeInstructions(header)
		header.Erase()
	}
	p.visited[body.ID()] = true
}

// enterFirstIteration makes the image of each of the header's phis its first value.
func (p *Passes) enterFirstIteration(l *Loop) {
	for phi := range l.Header.Phis() {
		p.cloner.Set(phi.AsValue(), phi.IncomingFor(l.Preheader))
	}
}

// copyTest copies to the preheader the instructions from first up to test, a branch out of the closed loop. Where
// the test stays in the loop, its copy leads to a new preheader, which goes on to next.
func (p *Passes) copyTest(l *Loop, first, test *ir.Instruction, next *ir.Block) *ir.Block {
	guard := l.Preheader
	p.copyToPreheader(l, first, test)
	entry := edit.SplitTerminator(guard)
	entry.Last().SetSuccessor(0, next)
	twin := p.cloner.Instruction(test)
	dropHints(twin)
	edit.Continue(guard, twin)
	guard.Last().Erase()
	for i := range twin.NumSuccessors() {
		if to := twin.Successor(i); l.Contains(to) {
			twin.SetSuccessor(i, entry)
		} else {
			p.joinExit(to, test.Block(), guard)
		}
	}
	l.Preheader = entry
	return entry
}

func (p *Passes) copyToPreheader(l *Loop, first, end *ir.Instruction) {
	for inst := first; inst != end; inst = inst.Next() {
		twin := p.cloner.Instruction(inst)
		edit.Continue(l.Preheader, twin)
		forgetScopes(twin)
		if folded := twin.Fold(); folded != nil {
			p.cloner.Set(inst.AsValue(), folded)
			edit.Replace(twin, folded)
		}
	}
}

// carryInto makes the body, which is the new header, read a value of the old header through a phi.
func (p *Passes) carryInto(body *ir.Block, inst, firstNonPhi *ir.Instruction, entry *ir.Block) {
	if inst.Type().IsVoid() {
		return
	}
	header, needed := inst.Block(), false
	p.uses = p.uses[:0]
	for use := inst.FirstUse(); use != nil; use = use.Next() {
		if use.Block() == header {
			p.uses = append(p.uses, use)
		} else {
			needed = true
		}
	}
	// Debug records follow the uses. If only they need a phi, they lose their value: debug information must not add one.
	var phi *ir.Instruction
	carried := ir.Poison(inst.Type())
	if needed {
		phi = p.F.Phi(inst.Type(), body)
		carried = phi.AsValue()
	}
	own := mentionsFrom(firstNonPhi, inst)
	inst.ReplaceAllUsesWith(carried)
	for _, use := range p.uses {
		use.Set(inst.AsValue())
	}
	for _, r := range own {
		p.F.Redescribe(r.record, r.index, inst.AsValue())
	}
	if !needed {
		return
	}
	phi.AddIncoming(p.cloner.Value(inst.AsValue()), entry)
	phi.AddIncoming(inst.AsValue(), header)
}
