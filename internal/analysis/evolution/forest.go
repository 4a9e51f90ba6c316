package evolution

import (
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// A Forest holds the loops that a body had when Reset was called.
//
// It outlives edits, within a rule: change the loops from the last of All to the first, and leave alone
// those that hold a loop whose control flow has changed. What dominates the next loop is then as it was.
type Forest struct {
	// All has each loop after those that hold it or lead to it.
	All []Loop

	graph  *graph.Graph[int32]
	loops  *graph.Loops[int32]
	blocks []*ir.Block // by node
	nodes  []int32     // by block ID
	order  []*ir.Block
}

// A Loop is a set of blocks that all reach each other.
type Loop struct {
	Header *ir.Block
	// Preheader is the only block outside that leads to the header, and leads nowhere else. Latch is the
	// source of the only back edge. Each is nil if there is no such block, or if the loop is irreducible.
	Preheader, Latch *ir.Block
	// Blocks has those of inner loops too. Only back edges lead to an earlier block.
	Blocks      []*ir.Block
	Parent      *Loop
	Innermost   bool
	Irreducible bool

	id     graph.LoopID
	forest *Forest
}

// An Exit is an edge that leaves a loop.
type Exit struct{ From, To *ir.Block }

// Reset finds the loops of a body whose control flow is g.
func (f *Forest) Reset(g *graph.Graph[int32], blockOf func(node int32) *ir.Block) {
	f.graph, f.loops = g, g.Loops()
	if f.All = graph.Sized(f.All, len(f.loops.All)-1); len(f.All) == 0 {
		return
	}
	f.blocks = graph.Sized(f.blocks, g.Len())
	blocks := f.blocks
	for node := range blocks {
		blocks[node] = blockOf(int32(node))
	}
	f.nodes = graph.Filled(f.nodes, blocks[0].Body().NumBlockIDs(), graph.None)
	f.order = graph.Sized(f.order, len(f.loops.Order))
	for i, node := range f.loops.Order {
		f.order[i], f.nodes[blocks[node].ID()] = blocks[node], node
	}
	for i := range f.All {
		found, l := &f.loops.All[i+1], &f.All[i]
		*l = Loop{
			Header: blocks[found.Header], Blocks: f.order[found.Start:found.End:found.End], Parent: f.loop(found.Parent),
			Innermost: found.Innermost, Irreducible: found.Irreducible, id: graph.LoopID(i + 1), forest: f,
		}
		if !l.Irreducible {
			l.findEnds(g.Preds(found.Header))
		}
	}
}

func (l *Loop) findEnds(preds []int32) {
	entries, backEdges := 0, 0
	for _, pred := range preds {
		if l.forest.loops.Contains(l.id, pred) {
			l.Latch, backEdges = l.forest.blocks[pred], backEdges+1
		} else {
			l.Preheader, entries = l.forest.blocks[pred], entries+1
		}
	}
	if backEdges != 1 {
		l.Latch = nil
	}
	if branch := l.Preheader.Last(); entries != 1 || branch.Opcode() != ir.OpBr || branch.IsConditional() {
		l.Preheader = nil
	}
}

func (f *Forest) loop(id graph.LoopID) *Loop {
	if id == graph.NoLoop {
		return nil
	}
	return &f.All[id-1]
}

func (f *Forest) node(b *ir.Block) int32 {
	if b.ID() < len(f.nodes) {
		return f.nodes[b.ID()]
	}
	return graph.None
}

// Of returns the innermost loop that holds b, or nil. A block made since Reset is in none.
func (f *Forest) Of(b *ir.Block) *Loop {
	if node := f.node(b); node != graph.None {
		return f.loop(f.loops.Of(node))
	}
	return nil
}

// Dominates reports whether a dominated b at the time of Reset. It is false if either is newer.
func (f *Forest) Dominates(a, b *ir.Block) bool {
	x, y := f.node(a), f.node(b)
	return x != graph.None && y != graph.None && f.graph.Dominators().Dominates(x, y)
}

// dominator returns the immediate dominator of a block that Reset saw, or nil.
func (f *Forest) dominator(b *ir.Block) *ir.Block {
	if parent := f.graph.Dominators().Parent(f.node(b)); parent != graph.None {
		return f.blocks[parent]
	}
	return nil
}

// Index returns the loop's place in [Forest.All].
func (l *Loop) Index() int { return int(l.id) - 1 }

// Contains reports whether b is in the loop or one of its inner loops.
func (l *Loop) Contains(b *ir.Block) bool {
	node := l.forest.node(b)
	return node != graph.None && l.forest.loops.Contains(l.id, node)
}

// Place returns the index in Blocks of one of the loop's blocks.
func (l *Loop) Place(b *ir.Block) int {
	loops := l.forest.loops
	return int(loops.Index(l.forest.node(b)) - loops.All[l.id].Start)
}

// Defines reports whether v is an instruction of the loop.
func (l *Loop) Defines(v *ir.Value) bool {
	inst := v.AsInstruction()
	return inst != nil && l.Contains(inst.Block())
}

// IsSimple reports whether the loop has a preheader and one latch.
func (l *Loop) IsSimple() bool { return l.Preheader != nil && l.Latch != nil }

// AlwaysRuns reports whether each iteration that goes round again has passed through b.
func (l *Loop) AlwaysRuns(b *ir.Block) bool {
	return b == l.Header || l.Latch != nil && l.forest.Dominates(b, l.Latch)
}

// AppendExits appends each edge that leaves the loop, in the order of Blocks.
func (l *Loop) AppendExits(exits []Exit) []Exit {
	for _, block := range l.Blocks {
		branch := block.Last()
		for i := range branch.NumSuccessors() {
			if to := branch.Successor(i); !l.Contains(to) {
				exits = append(exits, Exit{block, to})
			}
		}
	}
	return exits
}

// ExitTest reports whether b ends in a conditional branch of which one edge leaves the loop. If so, stay
// is the index of the other edge.
func (l *Loop) ExitTest(b *ir.Block) (stay int, ok bool) {
	branch := b.Last()
	if !branch.IsConditional() {
		return 0, false
	}
	first, second := l.Contains(branch.Successor(0)), l.Contains(branch.Successor(1))
	if second {
		stay = 1
	}
	return stay, first != second
}
