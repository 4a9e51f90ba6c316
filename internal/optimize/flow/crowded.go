package flow

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// groupSize is how many predecessors share one of the blocks that spreadEdges makes.
const groupSize = 128

// crowdedSize is the most entries that a phi is left with.
const crowdedSize = 8 * groupSize

// ShortenPhis keeps the other passes linear, since many edits of an edge search its target's phis.
func ShortenPhis(f *edit.Function) (changed bool) {
	if f.Body.NumBlockIDs() <= crowdedSize {
		return false
	}
	for _, block := range f.Body.Blocks() {
		if isCrowded(block) {
			spreadEdges(block)
			f.EdgesChanged()
			changed = true
		}
	}
	return changed
}

// isCrowded reports whether a block has long phis, and edges that can be moved.
func isCrowded(block *ir.Block) bool {
	if first := block.First(); first.Opcode() != ir.OpPhi || first.NumIncoming() <= crowdedSize {
		return false
	}
	for pred := range block.Predecessors() {
		if !edit.CanRetarget(pred) {
			return false
		}
	}
	return block.IsLandingPad() || !block.FirstNonPhi().Opcode().IsPad()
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
		edit.Replace(pad, caught.AsValue())
	}
	for _, group := range groups {
		b.SetInsertAtEnd(group)
		b.Br(block)
	}
}
