package transform

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// groupSize is how many predecessors share one of the blocks that spreadEdges makes.
const groupSize = 128

// shortenPhis prepares a body for having many of its blocks split, each of which searches its successors' phis.
func shortenPhis(body *ir.Body) {
	for _, block := range body.Blocks() {
		if isCrowded(block) {
			spreadEdges(block)
		}
	}
}

// isCrowded reports whether a block has long phis, and edges that can be moved.
func isCrowded(block *ir.Block) bool {
	if first := block.First(); first.Opcode() != ir.OpPhi || first.NumIncoming() <= 8*groupSize {
		return false
	}
	for pred := range block.Predecessors() {
		if !canRetarget(pred) {
			return false
		}
	}
	return block.IsLandingPad() || !block.FirstNonPhi().Opcode().IsPad()
}

// canRetarget reports whether the edges from a block may be led elsewhere.
func canRetarget(block *ir.Block) bool {
	op := block.Last().Opcode()
	return op == ir.OpBr || op == ir.OpSwitch || op == ir.OpInvoke
}

// spreadEdges has the predecessors of a crowded block meet in groups first, each with short phis and any landing pad.
func spreadEdges(block *ir.Block) {
	var groups []*ir.Block
	groupOf := map[*ir.Block]int{}
	for use := range block.Uses() {
		if _, known := groupOf[use.Block()]; !known {
			if len(groupOf)%groupSize == 0 {
				groups = append(groups, block.Body().AddBlock(""))
			}
			groupOf[use.Block()] = len(groups) - 1
		}
		use.Set(groups[groupOf[use.Block()]].AsValue())
	}
	b, parts := ir.Builder{Unchecked: true}, make([]*ir.Instruction, len(groups))
	for _, phi := range slices.Collect(block.Phis()) {
		for i, group := range groups {
			b.SetInsertAtEnd(group)
			parts[i] = b.Phi(phi.Type())
		}
		phi.RemoveIncomingIf(func(v *ir.Value, from *ir.Block) bool {
			parts[groupOf[from]].AddIncoming(v, from)
			return true
		})
		for i, group := range groups {
			phi.AddIncoming(parts[i].AsValue(), group)
		}
	}
	if pad := block.FirstNonPhi(); block.IsLandingPad() {
		b.SetInsertBefore(pad)
		caught := b.Phi(pad.Type())
		for _, group := range groups {
			group.Append(pad.Clone())
			caught.AddIncoming(group.Last().AsValue(), group)
		}
		replace(pad, caught.AsValue())
	}
	for _, group := range groups {
		b.SetInsertAtEnd(group)
		b.Br(block)
	}
}
