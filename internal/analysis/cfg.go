// Package analysis says what is true of IR: its control flow, the effects of its instructions, the bits and
// ranges of its values, and which of its memory accesses may overlap.
//
// It changes nothing. Each analysis keeps its results in slices by id, and reuses them for the next body.
package analysis

import (
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// Node is a block's number in a CFG.
type Node = int32

// CFG is the control-flow graph that a body had when it was computed. Order, dominators and loops are
// worked out when they are first asked for. A block made since counts as unreachable.
type CFG struct {
	graph.Graph[Node]
	blocks []*ir.Block // by node
	nodes  []Node      // by block ID
	order  []*ir.Block
}

// Compute makes c the graph of body.
func (c *CFG) Compute(body *ir.Body) {
	c.blocks, c.order, c.nodes = c.blocks[:0], c.order[:0], graph.Filled(c.nodes, body.NumBlockIDs(), graph.None)
	for block := body.Entry(); block != nil; block = block.Next() {
		c.nodes[block.ID()], c.blocks = Node(len(c.blocks)), append(c.blocks, block)
	}
	c.Reset()
	for _, block := range c.blocks {
		c.AddBlock()
		last := block.Last()
		if n := last.NumOperands(); last.Opcode() == ir.OpBr { // this is only quicker
			for i := n / 2; i < n; i++ {
				c.AddEdge(c.nodes[last.Operand(i).ID()])
			}
			continue
		}
		for i := range last.NumSuccessors() {
			c.AddEdge(c.nodes[last.Successor(i).ID()])
		}
	}
}

// Node returns the number of a block, or graph.None for one that is newer than the graph.
func (c *CFG) Node(block *ir.Block) Node {
	if block.ID() >= len(c.nodes) {
		return graph.None
	}
	return c.nodes[block.ID()]
}

// Block returns the block of a node.
func (c *CFG) Block(node Node) *ir.Block { return c.blocks[node] }

// IsReachable reports whether a path leads from the entry to the block.
func (c *CFG) IsReachable(block *ir.Block) bool {
	node := c.Node(block)
	return node != graph.None && c.Reachable(node)
}

// Dominates reports whether every path from the entry to b goes through a. It is false if either is new.
func (c *CFG) Dominates(a, b *ir.Block) bool {
	above, below := c.Node(a), c.Node(b)
	return a == b || above != graph.None && below != graph.None && c.Dominators().Dominates(above, below)
}

// IsAvailableOnEntry reports whether v is defined on every path to the start of a block.
func (c *CFG) IsAvailableOnEntry(v *ir.Value, block *ir.Block) bool {
	inst := v.AsInstruction()
	if inst == nil {
		return true
	} else if inst.Opcode().IsTerminator() { // its result exists only along its first edge
		return inst.Successor(0).HasOneUse() && c.Dominates(inst.Successor(0), block)
	}
	return inst.Block() != block && c.Dominates(inst.Block(), block)
}

// Order returns the reachable blocks in reverse postorder.
func (c *CFG) Order() []*ir.Block {
	if len(c.order) == 0 {
		for _, node := range c.ReversePostorder() {
			c.order = append(c.order, c.blocks[node])
		}
	}
	return c.order
}

// LoopOf returns the innermost loop that holds the block.
func (c *CFG) LoopOf(block *ir.Block) graph.LoopID {
	if node := c.Node(block); node != graph.None {
		return c.Loops().Of(node)
	}
	return graph.NoLoop
}

// InLoop reports whether the block is in the loop or one of its inner loops.
func (c *CFG) InLoop(loop graph.LoopID, block *ir.Block) bool {
	node := c.Node(block)
	return node != graph.None && c.Loops().Contains(loop, node)
}

// IsLoopHeader reports whether an edge that closes a cycle leads to the block.
func (c *CFG) IsLoopHeader(block *ir.Block) bool {
	node := c.Node(block)
	return node != graph.None && c.IsHeader(node)
}

// IsReducible reports whether every loop is entered only by its header.
func (c *CFG) IsReducible() bool {
	if c.Cyclic() {
		for _, loop := range c.Loops().All {
			if loop.Irreducible {
				return false
			}
		}
	}
	return true
}
