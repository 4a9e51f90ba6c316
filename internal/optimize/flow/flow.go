// Package flow simplifies control flow. It joins and bypasses blocks, threads jumps, turns small branches into selects,
// and makes switches and then tables.
//
// It moves an instruction onto a path that did not run it only if that is speculatable, and gives a condition that
// may now be poison the form of a select, so no branch depends on it. It keeps loops reducible, and leaves alone the
// blocks whose address is taken.
package flow

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// Simplifier is the passes simplifycfg and jump-threading.
type Simplifier struct {
	// TidyOnly restricts it to folding, joining and bypassing.
	TidyOnly bool
	// Tables lets switches become loads from new constant variables, which are detached.
	Tables bool
	// Sinks lets code that ends all of a block's predecessors move into the block.
	Sinks bool
	// Correlates lets a jump be threaded by what earlier branches show, and not only by phis.
	Correlates bool
	// KeepsPreheaders leaves the empty block before a loop, for the loop passes that follow.
	KeepsPreheaders bool
	// Reshaped is set by each change that leaves instructions to simplify.
	Reshaped bool

	f *edit.Function
	// cfg is the graph as the sweep found it.
	cfg   *analysis.CFG
	order []*ir.Block
	// ordered is the edition of the control flow for which cfg and order will still do.
	ordered edit.Edition
	changed bool

	threader
	blocks []*ir.Block
	cases  []switchCase
}

// Run simplifies a function's control flow.
func (s *Simplifier) Run(f *edit.Function) bool {
	if s.f = f; f.Body.Entry().Next() == nil {
		return false
	}
	s.begin(f)
	const mostSweeps = 4 // one step can make work for another, but seldom for long
	changed := s.refresh()
	for i := 0; i < mostSweeps && s.sweep(s.tidy, false); i++ {
		changed = true
	}
	if !s.TidyOnly {
		if switches, shaped := s.sweep(s.formSwitch, false), s.sweep(s.shape, true); switches || shaped {
			s.sweep(s.tidy, false)
			changed, s.Reshaped = true, true
		}
	}
	if changed {
		f.Forget()
	}
	return s.ordered != f.Edition() && f.RemoveUnreachable() || changed
}

// refresh erases the blocks that are not reached, and orders the rest.
func (s *Simplifier) refresh() bool {
	changed := s.f.RemoveUnreachable()
	s.cfg = s.f.CFG()
	s.order, s.ordered = append(s.order[:0], s.cfg.Order()...), s.f.Edition()
	return changed
}

// sweep applies a step to each block that is still reached, in reverse postorder or in postorder.
func (s *Simplifier) sweep(step func(*ir.Block), backwards bool) bool {
	if s.changed = false; s.ordered != s.f.Edition() {
		s.refresh()
	}
	for i := range s.order {
		if backwards {
			i = len(s.order) - 1 - i
		}
		if block := s.order[i]; block.First() != nil && (i == 0 || block.HasUses()) {
			step(block)
		} else if block.First() != nil && block.First().Opcode() != ir.OpUnreachable {
			s.f.Truncate(block.First()) // so that its successors' phis see it go
			s.changed = true
		}
	}
	return s.changed
}

// allow asks for a rewrite that will be made.
func (s *Simplifier) allow() bool {
	if !s.f.Allow() {
		return false
	}
	s.changed = true
	s.f.EdgesChanged()
	return true
}

// allowShortcut is allow for a rewrite that only takes a block out of some paths. The other blocks keep their order and their loops.
func (s *Simplifier) allowShortcut() bool {
	if !s.allow() {
		return false
	}
	s.ordered++
	return true
}

// canWait reports whether the costlier steps can leave a block to a later run, as no loop pass will look at it.
func (s *Simplifier) canWait(block *ir.Block) bool {
	return s.KeepsPreheaders && s.cfg.Cyclic() && s.cfg.LoopOf(block) == graph.NoLoop
}

func isJump(inst *ir.Instruction) bool { return inst.Opcode() == ir.OpBr && !inst.IsConditional() }

func (s *Simplifier) tidy(block *ir.Block) {
	s.join(block, false)
	switch last := block.Last(); {
	case isJump(last):
		if !s.dropIdleCleanup(block) && block.FirstNonPhi() == last {
			s.bypass(block)
		}
	case last.Opcode() == ir.OpUnreachable:
		s.pruneUnreachable(block)
	case last.Opcode() == ir.OpResume:
		s.dropIdleCleanup(block)
	case last.Opcode() == ir.OpSwitch:
		s.changed = s.f.RemoveCases(last, func(_ *ir.Value, target *ir.Block) bool { return target == last.DefaultBlock() }) || s.changed
		s.thread(block)
	case last.IsConditional():
		s.thread(block)
	}
}

// isLonger reports whether a block has more than n instructions.
func isLonger(block *ir.Block, n int) bool {
	for inst := block.First(); inst != nil; inst = inst.Next() {
		if n--; n < 0 {
			return true
		}
	}
	return false
}

// join appends each block that only this one leads to. With shortOnly it leaves a long one to a later sweep forwards,
// since a sweep backwards would move it again at each step.
func (s *Simplifier) join(block *ir.Block, shortOnly bool) {
	const short = 256
	for {
		s.changed = s.f.FoldTerminator(block.Last()) || s.changed
		if s.f.IsNeedlessInvoke(block.Last()) && s.allow() {
			s.f.DropUnwindEdge(block.Last())
		}
		last := block.Last()
		if !isJump(last) {
			return
		}
		next := last.Successor(0)
		if !next.HasOneUse() || next == block || next.Address() != nil || shortOnly && isLonger(next, short) || !s.allowShortcut() {
			return
		}
		for phi := range next.Phis() {
			if v := phi.IncomingValue(0); v != phi.AsValue() {
				edit.Replace(phi, v)
			} else {
				edit.Replace(phi, ir.Poison(v.Type()))
			}
		}
		next.First().TakeDebugRecords(last)
		last.Erase()
		next.ReplaceAllUsesWith(block.AsValue())
		block.TakeInstructions(next)
		next.Erase()
	}
}

// bypass leads the edges into a block that holds only phis and a jump straight to its target.
func (s *Simplifier) bypass(block *ir.Block) {
	jump := block.Last()
	target := jump.Successor(0)
	hasPhis := target.First().Opcode() == ir.OpPhi
	// A loop keeps its header, and a block where its entries or its latches meet.
	if target == block || block == s.f.Body.Entry() || block.Address() != nil || s.cfg.IsLoopHeader(block) ||
		s.cfg.IsLoopHeader(target) && (!block.HasOneUse() || s.KeepsPreheaders && s.cfg.LoopOf(block) != s.cfg.LoopOf(target)) || hasPhis && target.First().NumIncoming() > crowdedSize/2 {
		return
	}
	for phi := range block.Phis() {
		for use := range phi.Uses() {
			if user := use.User().AsInstruction(); user.Opcode() != ir.OpPhi || user.Block() != target || use.Block() != block {
				return
			}
		}
	}
	if hasPhis && block.HasNUsesOrMore(crowdedSize/2) {
		return
	}
	for use := range block.Uses() {
		pred := use.Block()
		if !edit.CanRetarget(pred) || pred.Last().Opcode() == ir.OpInvoke && hasPhis || s.mixesHints(pred, jump) || !agreeOn(target, pred, block) {
			continue
		} else if !s.allowShortcut() {
			return
		}
		for phi := range target.Phis() {
			phi.AddIncoming(phi.IncomingFor(block).TranslatePhi(block, pred), pred)
		}
		edit.RemoveEntry(block, pred)
		edit.PassOnRecords(jump, target)
		if use.Set(target.AsValue()); jump.HasAttachment(ir.AttachLoop) {
			pred.Last().SetAttachment(ir.AttachLoop, jump.AttachmentRef(ir.AttachLoop))
		}
	}
	if !block.HasUses() {
		edit.RemoveEntry(target, block)
		block.Erase()
	}
}

// mixesHints reports whether pred, if it took over a jump, might close two loops with one branch. Both would then have
// the hints of either, and some hints are promises.
func (s *Simplifier) mixesHints(pred *ir.Block, jump *ir.Instruction) bool {
	switch branch := pred.Last(); {
	case branch.HasAttachment(ir.AttachLoop):
		return jump.HasAttachment(ir.AttachLoop) || s.cfg.IsLoopHeader(jump.Successor(0))
	case jump.HasAttachment(ir.AttachLoop) && branch.IsConditional():
		return s.cfg.IsLoopHeader(branch.Successor(0)) || s.cfg.IsLoopHeader(branch.Successor(1))
	}
	return false
}

// agreeOn reports whether target's phis would take the same from pred through the empty block as they may already directly.
func agreeOn(target, pred, empty *ir.Block) bool {
	for phi := range target.Phis() {
		direct := phi.IncomingFor(pred)
		if direct == nil {
			break
		} else if !ir.SameValue(direct, phi.IncomingFor(empty).TranslatePhi(empty, pred)) {
			return false
		}
	}
	return true
}

// pruneUnreachable removes what is sure to lead to an unreachable, since it never runs.
func (s *Simplifier) pruneUnreachable(block *ir.Block) {
	last := block.Last()
	for inst := last.Prev(); inst != nil && !inst.Opcode().IsPad() && s.f.Continues(inst) && s.f.Allow(); inst = last.Prev() {
		edit.Replace(inst, ir.Poison(inst.Type()))
		s.changed = true
	}
	isPad := block.IsLandingPad() && block.FirstNonPhi().Next() == last
	if block.First() != last && !isPad {
		return
	}
	s.blocks = s.blocks[:0]
	for pred := range block.Predecessors() {
		s.blocks = append(s.blocks, pred)
	}
	for i, pred := range s.blocks {
		switch branch := pred.Last(); {
		case i > 0 && pred == s.blocks[i-1]:
		case isPad:
			if branch.Opcode() == ir.OpInvoke && s.allow() {
				s.f.DropUnwindEdge(branch)
			}
		case branch.Opcode() == ir.OpSwitch:
			s.changed = s.f.RemoveCases(branch, func(_ *ir.Value, target *ir.Block) bool { return target.First().Opcode() == ir.OpUnreachable }) || s.changed
			if n := branch.NumCases(); n > 0 && n <= 2 && branch.DefaultBlock() == block && s.allow() {
				branch.SetSuccessor(0, branch.CaseBlock(n-1))
				branch.RemoveCase(n - 1)
			}
		case branch.Opcode() == ir.OpBr && s.allow():
			other := branch.Successor(0)
			if other == block {
				other = branch.Successor(branch.NumSuccessors() - 1)
			}
			if other == block {
				other = nil
			}
			s.f.Jump(pred, other)
		}
	}
}

// dropIdleCleanup turns the invokes of a landing pad into calls, if all that it does is to go on unwinding.
func (s *Simplifier) dropIdleCleanup(pad *ir.Block) bool {
	caught := pad.FirstNonPhi()
	if caught.Opcode() != ir.OpLandingPad || caught.NumOperands() > 0 {
		return false
	}
	const longest = 12
	s.blocks = append(s.blocks[:0], pad)
	inst := caught.Next()
	for ; inst.Opcode() != ir.OpResume; inst = inst.Next() {
		for isJump(inst) && len(s.blocks) < longest {
			s.blocks = append(s.blocks, inst.Successor(0))
			inst = inst.Successor(0).FirstNonPhi()
		}
		if inst.Opcode() == ir.OpResume {
			break
		} else if !analysis.IsComputation(inst.Opcode()) && !analysis.IsHint(inst) {
			return false
		}
	}
	if !s.isException(inst.Operand(0), caught) {
		return false
	}
	for pad.HasUses() && s.allow() {
		s.f.DropUnwindEdge(pad.FirstUse().User().AsInstruction())
	}
	return true
}

// isException reports whether, at the end of the path in s.blocks, v carries the exception that a pad caught.
func (s *Simplifier) isException(v *ir.Value, caught *ir.Instruction) bool {
	const mostSteps = 64
	for at, steps := len(s.blocks)-1, 0; steps < mostSteps; steps++ {
		switch inst := v.AsInstruction(); {
		case inst == nil || inst == caught:
			return inst == caught
		case inst.Opcode() == ir.OpInsertValue && inst.Indices()[0] == 0:
			v = inst.Operand(1)
		case inst.Opcode() == ir.OpInsertValue || inst.Opcode() == ir.OpExtractValue && inst.Indices()[0] == 0:
			v = inst.Operand(0)
		case inst.Opcode() != ir.OpPhi:
			return false
		default:
			for at > 0 && s.blocks[at] != inst.Block() {
				at--
			}
			if at == 0 {
				return false
			}
			v, at = inst.IncomingFor(s.blocks[at-1]), at-1
		}
	}
	return false
}
