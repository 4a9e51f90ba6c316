package rewrite

import "github.com/lathe-ir/lathe/ir"

// This file splits blocks and makes loops. The phis of the input's blocks are updated at the end, all at once.

// RemoveEntries removes the entries of the block's phis whose predecessor is gone.
func RemoveEntries(block *ir.Block, gone func(*ir.Block) bool) {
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
func (r *Rewriter) removeUnreachable() {
	r.reached = Extended(r.reached, r.Body.NumBlockIDs())
	if len(r.queue) == len(r.reached) && !r.edgesChanged {
		return
	}
	for _, block := range r.queue {
		if block.ID() < r.firstNewBlock && block.First().Opcode() == ir.OpPhi {
			r.updateEntries(block)
		}
	}
	for _, block := range r.Body.Blocks() {
		switch {
		case r.reached[block.ID()]:
			if block.ID() >= r.firstNewBlock {
				RemoveEntries(block, func(pred *ir.Block) bool { return !r.hasEdge(pred, block) })
			}
		case block.Address() == nil:
			block.Erase()
		default:
			for block.Last() != nil {
				block.Last().Erase()
			}
			r.B.SetInsertAtEnd(block)
			r.B.Unreachable()
		}
	}
}

func (r *Rewriter) hasEdge(from, to *ir.Block) bool {
	return r.reached[from.ID()] && (from.Last().NumSuccessors() != 1 || from.Last().Successor(0) == to)
}

// updateEntries makes each entry of a block's phis name the part of its old predecessor that now has the edge, and
// removes those whose edge is gone. Doing that at each split would take quadratic time where many blocks feed one phi.
func (r *Rewriter) updateEntries(block *ir.Block) {
	r.exitOf = Extended(r.exitOf, r.firstNewBlock)
	setExits := func(known bool) {
		for use := range block.Uses() {
			if edge := use.User().AsInstruction(); edge != nil && edge.Block() != nil && r.reached[edge.Block().ID()] {
				if r.exitOf[r.originOf(edge.Block())] = nil; known {
					r.exitOf[r.originOf(edge.Block())] = edge.Block()
				}
			}
		}
	}
	setExits(true)
	RemoveEntries(block, func(pred *ir.Block) bool { return r.exitOf[pred.ID()] == nil })
	for phi := range block.Phis() {
		for i := range phi.NumIncoming() {
			phi.SetIncomingBlock(i, r.exitOf[phi.IncomingBlock(i).ID()])
		}
	}
	setExits(false)
}

// originOf returns the ID of the block of the input that a block was split from.
func (r *Rewriter) originOf(block *ir.Block) int {
	if block.ID() < r.firstNewBlock {
		return block.ID()
	}
	r.origins = Extended(r.origins, block.ID()-r.firstNewBlock+1)
	return int(r.origins[block.ID()-r.firstNewBlock])
}

// inheritEdges notes that a new block has taken over edges of an older one.
func (r *Rewriter) inheritEdges(block, from *ir.Block) {
	origin := r.originOf(from)
	r.origins = Extended(r.origins, block.ID()-r.firstNewBlock+1)
	r.origins[block.ID()-r.firstNewBlock], r.edgesChanged = int32(origin), true
}

// cut is [ir.Block.SplitBefore], but leaves the phis of the input's blocks to updateEntries.
func (r *Rewriter) cut(inst *ir.Instruction) *ir.Block {
	block := inst.Block()
	last := block.Last()
	r.successors = r.successors[:0]
	for i := range last.NumSuccessors() {
		if r.successors = append(r.successors, last.Successor(i)); last.Successor(i).ID() < r.firstNewBlock {
			last.SetSuccessor(i, r.Body.Entry()) // which has no phis
		}
	}
	tail := block.SplitBefore(inst)
	for i, successor := range r.successors {
		last.SetSuccessor(i, successor)
	}
	r.inheritEdges(tail, block)
	return tail
}

func (r *Rewriter) BlockAfter(prev *ir.Block) *ir.Block {
	block := r.Body.NewBlock()
	block.MoveAfter(prev)
	return block
}

// SplitBefore starts a new block at inst. Splitting costs the length of what moves, so a long
// remainder is cut into short blocks at once, and many splits of one block stay linear.
func (r *Rewriter) SplitBefore(inst *ir.Instruction) *ir.Block {
	const longest = 512
	block, length := inst.Block(), 0
	for at := block.Last(); at != inst; length++ {
		prev := at.Prev()
		switch {
		case at.Opcode() == ir.OpAlloca && at.Operand(0).Kind() == ir.KindInt && block == r.Body.Entry():
			at.InsertBefore(block.First()) // elsewhere it would be dynamic
		case length >= longest && at.ID() < r.FirstNew && prev.ID() < r.FirstNew: // parts stay with their calls
			r.cut(at)
			length = 0
		}
		at = prev
	}
	return r.cut(inst)
}

// OpenLoop splits the block before the current instruction, and starts a loop of one block between the halves.
func (r *Rewriter) OpenLoop() (before, loop *ir.Block) {
	before = r.Current.Block()
	r.SplitBefore(r.Current)
	loop = r.BlockAfter(before)
	before.Last().SetSuccessor(0, loop)
	r.B.SetInsertAtEnd(loop)
	return before, loop
}

// CloseLoop ends the loop, and goes back to emitting before the current instruction.
func (r *Rewriter) CloseLoop(done *ir.Value) {
	r.B.CondBr(done, r.Current.Block(), r.B.Block())
	r.B.SetInsertBefore(r.Current)
}

// NormalBlock returns a block, without phis, that only the normal edge of an invoke leads to.
func (r *Rewriter) NormalBlock(inst *ir.Instruction) *ir.Block {
	target := inst.Successor(0)
	if target.HasOneUse() && target.First().Opcode() != ir.OpPhi {
		return target
	}
	block := r.BlockAfter(inst.Block())
	r.B.SetInsertAtEnd(block)
	r.B.Br(target)
	inst.SetSuccessor(0, block)
	r.inheritEdges(block, inst.Block())
	return block
}

// reach queues a block. Any order in which a block follows one of its predecessors has it after its dominators.
func (r *Rewriter) reach(block *ir.Block) {
	if block.ID() >= len(r.reached) {
		r.reached = Extended(r.reached, r.Body.NumBlockIDs())
	}
	if !r.reached[block.ID()] {
		r.reached[block.ID()] = true
		r.queue = append(r.queue, block)
	}
}

// Blocks yields the reachable blocks, each after its dominators. The caller may split the block that it is given,
// and the new blocks are yielded later. At the end the other blocks are erased, and the phis are brought up to
// date.
func (r *Rewriter) Blocks(yield func(*ir.Block) bool) {
	r.reach(r.Body.Entry())
	for i := 0; i < len(r.queue); i++ {
		if !yield(r.queue[i]) {
			return
		}
		last := r.queue[i].Last()
		for s := range last.NumSuccessors() {
			r.reach(last.Successor(s))
		}
	}
	r.removeUnreachable()
}

// BeginBlocks notes which blocks are the input's. Until then, a change to an edge must update the phis itself.
func (r *Rewriter) BeginBlocks() {
	r.firstNewBlock, r.edgesChanged = r.Body.NumBlockIDs(), false
	r.origins, r.reached, r.queue = r.origins[:0], r.reached[:0], r.queue[:0]
}

// EdgeRemoved notes that a terminator has lost a successor.
func (r *Rewriter) EdgeRemoved() { r.edgesChanged = true }
