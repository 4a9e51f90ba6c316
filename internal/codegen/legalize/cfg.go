package legalize

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// removeEntries removes the entries of the block's phis whose predecessor is gone.
func removeEntries(block *ir.Block, gone func(*ir.Block) bool) {
	for phi := range block.Phis() {
		for i := phi.NumIncoming() - 1; i >= 0; i-- {
			if gone(phi.IncomingBlock(i)) {
				last := phi.NumIncoming() - 1
				phi.SetOperand(i, phi.IncomingValue(last))
				phi.SetIncomingBlock(i, phi.IncomingBlock(last))
				phi.RemoveIncoming(last)
			}
		}
	}
}

// removeUnreachable erases the blocks that the walk did not reach, and brings the entries of phis up to date.
func (l *Legalizer) removeUnreachable() {
	l.reached = extended(l.reached, l.body.NumBlockIDs())
	if len(l.queue) == len(l.reached) && !l.edgesChanged {
		return
	}
	for _, block := range l.queue {
		if block.ID() < l.firstNewBlock && block.First().Opcode() == ir.OpPhi {
			l.updateEntries(block)
		}
	}
	for _, block := range l.body.Blocks() {
		switch {
		case l.reached[block.ID()]:
			if block.ID() >= l.firstNewBlock {
				removeEntries(block, func(pred *ir.Block) bool { return !l.hasEdge(pred, block) })
			}
		case block.Address() == nil:
			block.Erase()
		default:
			for block.Last() != nil {
				block.Last().Erase()
			}
			l.b.SetInsertAtEnd(block)
			l.b.Unreachable()
		}
	}
}

func (l *Legalizer) hasEdge(from, to *ir.Block) bool {
	return l.reached[from.ID()] && (from.Last().NumSuccessors() != 1 || from.Last().Successor(0) == to)
}

// updateEntries makes each entry of a block's phis name the part of its old predecessor that now has the edge, and
// removes those whose edge is gone. Doing that at each split would take quadratic time where many blocks feed one phi.
func (l *Legalizer) updateEntries(block *ir.Block) {
	l.exitOf = extended(l.exitOf, l.firstNewBlock)
	setExits := func(known bool) {
		for use := range block.Uses() {
			if edge := use.User().AsInstruction(); edge != nil && edge.Block() != nil && l.reached[edge.Block().ID()] {
				if l.exitOf[l.originOf(edge.Block())] = nil; known {
					l.exitOf[l.originOf(edge.Block())] = edge.Block()
				}
			}
		}
	}
	setExits(true)
	removeEntries(block, func(pred *ir.Block) bool { return l.exitOf[pred.ID()] == nil })
	for phi := range block.Phis() {
		for i := range phi.NumIncoming() {
			phi.SetIncomingBlock(i, l.exitOf[phi.IncomingBlock(i).ID()])
		}
	}
	setExits(false)
}

// originOf returns the ID of the block of the input that a block was split from.
func (l *Legalizer) originOf(block *ir.Block) int {
	if block.ID() < l.firstNewBlock {
		return block.ID()
	}
	l.origins = extended(l.origins, block.ID()-l.firstNewBlock+1)
	return int(l.origins[block.ID()-l.firstNewBlock])
}

// inheritEdges notes that a new block has taken over edges of an older one.
func (l *Legalizer) inheritEdges(block, from *ir.Block) {
	origin := l.originOf(from)
	l.origins = extended(l.origins, block.ID()-l.firstNewBlock+1)
	l.origins[block.ID()-l.firstNewBlock], l.edgesChanged = int32(origin), true
}

// cut is [ir.Block.SplitBefore], but leaves the phis of the input's blocks to updateEntries.
func (l *Legalizer) cut(inst *ir.Instruction) *ir.Block {
	block := inst.Block()
	last := block.Last()
	l.successors = l.successors[:0]
	for i := range last.NumSuccessors() {
		if l.successors = append(l.successors, last.Successor(i)); last.Successor(i).ID() < l.firstNewBlock {
			last.SetSuccessor(i, l.body.Entry()) // which has no phis
		}
	}
	tail := block.SplitBefore(inst)
	for i, successor := range l.successors {
		last.SetSuccessor(i, successor)
	}
	l.inheritEdges(tail, block)
	return tail
}

// foldBranch makes a branch on a constant unconditional. Code behind llvm.is.constant may
// hold assembly or calls that are valid only when it is not dead.
func (l *Legalizer) foldBranch(inst *ir.Instruction) bool {
	if !inst.IsConditional() || inst.Condition().Kind() != ir.KindInt {
		return false
	}
	taken, other := inst.Successor(0), inst.Successor(1)
	if inst.Condition().IsZero() {
		taken, other = other, taken
	}
	if taken == other {
		return false
	}
	l.edgesChanged = true
	l.b.Br(taken)
	l.erase(inst)
	return true
}

func (l *Legalizer) blockAfter(prev *ir.Block) *ir.Block {
	block := l.body.NewBlock()
	block.MoveAfter(prev)
	return block
}

// splitBefore starts a new block at inst. Splitting costs the length of what moves, so a long
// remainder is cut into short blocks at once, and many splits of one block stay linear.
func (l *Legalizer) splitBefore(inst *ir.Instruction) *ir.Block {
	const longest = 512
	block, length := inst.Block(), 0
	for at := block.Last(); at != inst; length++ {
		prev := at.Prev()
		switch {
		case at.Opcode() == ir.OpAlloca && at.Operand(0).Kind() == ir.KindInt && block == l.body.Entry():
			at.InsertBefore(block.First()) // elsewhere it would be dynamic
		case length >= longest && at.ID() < l.firstNew && prev.ID() < l.firstNew: // parts stay with their calls
			l.cut(at)
			length = 0
		}
		at = prev
	}
	return l.cut(inst)
}

// openLoop splits the block before the current instruction, and starts a loop of one block between the halves.
func (l *Legalizer) openLoop() (before, loop *ir.Block) {
	before = l.current.Block()
	l.splitBefore(l.current)
	loop = l.blockAfter(before)
	before.Last().SetSuccessor(0, loop)
	l.b.SetInsertAtEnd(loop)
	return before, loop
}

// closeLoop ends the loop, and goes back to emitting before the current instruction.
func (l *Legalizer) closeLoop(done *ir.Value) {
	l.b.CondBr(done, l.current.Block(), l.b.Block())
	l.b.SetInsertBefore(l.current)
}

// normalBlock returns a block, without phis, that only the normal edge of an invoke leads to.
func (l *Legalizer) normalBlock(inst *ir.Instruction) *ir.Block {
	target := inst.Successor(0)
	if target.HasOneUse() && target.First().Opcode() != ir.OpPhi {
		return target
	}
	block := l.blockAfter(inst.Block())
	l.b.SetInsertAtEnd(block)
	l.b.Br(target)
	inst.SetSuccessor(0, block)
	l.inheritEdges(block, inst.Block())
	return block
}

// mergeIndirectBranches leaves at most one indirectbr. Those with the most targets share a dispatch
// block. To merge one with other targets would add paths that definitions do not dominate, so it
// compares its address with each target's instead.
func (l *Legalizer) mergeIndirectBranches() {
	var branches []*ir.Instruction
	for block := l.body.Entry(); block != nil; block = block.Next() {
		if block.Last().Opcode() == ir.OpIndirectBr {
			branches = append(branches, block.Last())
		}
	}
	if len(branches) < 2 {
		return
	}
	var widest []*ir.Block
	for _, branch := range branches {
		if targets := distinctTargets(branch); len(targets) > len(widest) {
			widest = targets
		}
	}
	branches = slices.DeleteFunc(branches, func(branch *ir.Instruction) bool {
		targets := distinctTargets(branch)
		if len(targets) > 0 && slices.Equal(targets, widest) {
			return false
		}
		l.branchByComparison(branch, targets)
		return true
	})
	if len(branches) > 1 {
		l.shareDispatch(branches, widest)
	}
}

func distinctTargets(branch *ir.Instruction) []*ir.Block {
	targets := slices.Collect(branch.Block().Successors())
	slices.SortFunc(targets, func(a, b *ir.Block) int { return a.ID() - b.ID() })
	return slices.Compact(targets)
}

func (l *Legalizer) branchByComparison(branch *ir.Instruction, targets []*ir.Block) {
	source := branch.Block()
	l.b.SetInsertBefore(branch)
	for _, target := range targets {
		test, next := l.b.Block(), l.blockAfter(l.b.Block())
		matches := l.boolean(false)
		if address := target.Address(); address != nil {
			matches = l.b.ICmp(ir.IntEQ, branch.Operand(0), &address.Value)
		}
		l.b.CondBr(matches, target, next)
		l.b.SetInsertAtEnd(next)
		// The old entries may be several, and the new one may be for the same block.
		for phi := range target.Phis() {
			phi.AddIncoming(phi.IncomingFor(source), next)
		}
		removeEntries(target, func(pred *ir.Block) bool { return pred == source })
		target.ReplacePhiPredecessor(next, test)
	}
	l.b.Unreachable()
	branch.Erase()
}

func (l *Legalizer) shareDispatch(branches []*ir.Instruction, targets []*ir.Block) {
	dispatch := l.blockAfter(branches[len(branches)-1].Block())
	l.b.SetInsertBefore(branches[0])
	l.b.SetInsertAtEnd(dispatch)
	address := l.b.Phi(branches[0].Operand(0).Type())
	from := make([]*ir.Value, l.body.NumBlockIDs())
	merged := make([]bool, l.body.NumBlockIDs())
	for _, branch := range branches {
		address.AddIncoming(branch.Operand(0), branch.Block())
		merged[branch.Block().ID()] = true
	}
	for _, target := range targets {
		for phi := range target.Phis() {
			for i := range phi.NumIncoming() {
				from[phi.IncomingBlock(i).ID()] = phi.IncomingValue(i)
			}
			shared := l.b.Phi(phi.Type())
			for _, branch := range branches {
				shared.AddIncoming(from[branch.Block().ID()], branch.Block())
			}
			phi.AddIncoming(&shared.Value, dispatch)
		}
		removeEntries(target, func(pred *ir.Block) bool { return merged[pred.ID()] })
	}
	l.b.IndirectBr(&address.Value, targets...)
	for _, branch := range branches {
		l.b.SetInsertBefore(branch)
		l.b.Br(dispatch)
		branch.Erase()
	}
}
