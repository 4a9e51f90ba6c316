package ir

import (
	"iter"

	"github.com/lathe-ir/lathe/internal/support/graph"
)

// A DominatorTree answers questions about the control flow that a body had when the tree was computed.
// Instructions may come and go afterwards, but after a change to the edges it must be computed again.
// A block made since then counts as unreachable.
type DominatorTree struct {
	graph  graph.Graph[int32]
	tree   *graph.Dominators[int32]
	blocks []*Block // by node
	nodes  []int32  // by block ID
}

// NewDominatorTree computes the tree of a body that has at least one block, in near-linear time.
func NewDominatorTree(body *Body) *DominatorTree {
	d := &DominatorTree{}
	d.Compute(body)
	return d
}

// Compute makes d the tree of body, and reuses its memory. It may be called on the zero value.
func (d *DominatorTree) Compute(body *Body) {
	d.blocks, d.nodes = d.blocks[:0], graph.Filled(d.nodes, body.NumBlockIDs(), graph.None)
	for block := body.first; block != nil; block = block.next {
		d.nodes[block.id], d.blocks = int32(len(d.blocks)), append(d.blocks, block)
	}
	d.graph.Reset()
	for _, block := range d.blocks {
		d.graph.AddBlock()
		for successor := range block.Successors() {
			if node := d.node(successor); node != graph.None {
				d.graph.AddEdge(node)
			}
		}
	}
	d.tree = d.graph.Dominators()
}

func (d *DominatorTree) node(b *Block) int32 {
	if int(b.id) >= len(d.nodes) {
		return graph.None
	}
	return d.nodes[b.id]
}

func (d *DominatorTree) each(nodes []int32) iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		for _, node := range nodes {
			if !yield(d.blocks[node]) {
				return
			}
		}
	}
}

// IsReachable reports whether a path leads from the entry to b.
func (d *DominatorTree) IsReachable(b *Block) bool {
	node := d.node(b)
	return node != graph.None && d.graph.Reachable(node)
}

// Dominates reports whether every path from the entry to b goes through a, in constant time.
// So a block dominates itself, and every block dominates an unreachable one.
func (d *DominatorTree) Dominates(a, b *Block) bool {
	return !d.IsReachable(b) || d.IsReachable(a) && d.tree.Dominates(d.node(a), d.node(b))
}

// Parent returns b's immediate dominator, or nil for the entry and for an unreachable block.
func (d *DominatorTree) Parent(b *Block) *Block {
	if b == d.blocks[0] || !d.IsReachable(b) {
		return nil
	}
	return d.blocks[d.tree.Parent(d.node(b))]
}

// Depth returns the number of blocks that strictly dominate b, or -1 if it is unreachable.
func (d *DominatorTree) Depth(b *Block) int {
	if !d.IsReachable(b) {
		return -1
	}
	return d.tree.Depth(d.node(b))
}

// CommonDominator returns the nearest block that dominates both a and b, or nil if either is unreachable.
func (d *DominatorTree) CommonDominator(a, b *Block) *Block {
	if !d.IsReachable(a) || !d.IsReachable(b) {
		return nil
	}
	return d.blocks[d.tree.Common(d.node(a), d.node(b))]
}

func (d *DominatorTree) subtree(b *Block) []int32 {
	if !d.IsReachable(b) {
		return nil
	}
	return d.tree.Subtree(d.node(b))
}

// Subtree iterates over b and the reachable blocks that it dominates, in a preorder of the tree.
func (d *DominatorTree) Subtree(b *Block) iter.Seq[*Block] { return d.each(d.subtree(b)) }

// Children iterates over the blocks whose immediate dominator is b.
func (d *DominatorTree) Children(b *Block) iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		nodes := d.subtree(b)
		for i := 1; i < len(nodes) && yield(d.blocks[nodes[i]]); {
			i += len(d.tree.Subtree(nodes[i]))
		}
	}
}

// ReversePostorder iterates over the reachable blocks, each before its successors except along edges that close a cycle.
func (d *DominatorTree) ReversePostorder() iter.Seq[*Block] {
	return d.each(d.graph.ReversePostorder())
}

// DominatesUse reports whether def is available to an instruction's operand. All but instructions are
// available everywhere. A phi needs its entry at the end of the predecessor, and an invoke has a result
// only along its normal edge.
func (d *DominatorTree) DominatesUse(def *Value, use *Use) bool {
	inst, user, at := def.AsInstruction(), use.user.AsInstruction(), use.Block()
	switch {
	case inst == nil || user == nil:
		return inst == nil
	case !d.IsReachable(at):
		return true
	case inst.op == OpInvoke:
		normal := inst.Successor(0)
		return user.op == OpPhi && at == inst.block && user.block == normal || d.EdgeDominates(inst.block, normal, at)
	case inst.block == at:
		return user.op == OpPhi || inst.ComesBefore(user)
	}
	return d.Dominates(inst.block, at)
}

// EdgeDominates reports whether every path from the entry to b takes one and the same edge from one block to another.
func (d *DominatorTree) EdgeDominates(from, to, b *Block) bool {
	if !d.IsReachable(b) || !d.Dominates(to, b) {
		return !d.IsReachable(b)
	}
	entries := 0
	for _, pred := range d.graph.Preds(d.node(to)) {
		if !d.tree.Dominates(d.node(to), pred) {
			if entries++; d.blocks[pred] != from {
				return false
			}
		}
	}
	return entries == 1
}

// ComesBefore reports whether inst is earlier than other in the same block. It takes time in proportion to their distance.
func (inst *Instruction) ComesBefore(other *Instruction) bool {
	if inst == other || inst.block != other.block {
		return false
	}
	for a, b := inst.next, other.next; ; a, b = a.next, b.next {
		if a == nil || b == inst {
			return false
		} else if a == other || b == nil {
			return true
		}
	}
}
