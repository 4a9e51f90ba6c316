// Package layout decides where a function's code and stack slots go. It is the same for every target.
//
// It needs an allocated function and its analysed graph. It leaves a list of places, each the code of one node. A node is a
// block, the moves of an edge, a tail that several share, or a spot where the frame is set up or taken down. Branches are not
// rewritten: whoever emits a place asks where each edge leads, and which node comes next.
package layout

import (
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
)

// NodeID indexes Layout.Nodes. The first nodes are the blocks, under their own numbers.
type NodeID int32

// None is no node.
const None NodeID = -1

// Kind says what a node stands for.
type Kind uint8

// The kinds of node.
const (
	// Absent is a block that is never reached, or that control skips because it is empty.
	Absent Kind = iota
	Code
	Prologue
	Epilogue
)

// Node is a run of code that is entered only at its start.
type Node struct {
	Insts     mir.Span
	Frequency float32
	Kind      Kind
	// Straight says that the node has no terminator, and that control falls through or jumps to its Successor.
	Straight bool
	// Framed says that the frame has been set up on entry to the node.
	Framed bool
	// Cold says that the node hardly ever runs.
	Cold bool
	// Shared says that the node is a tail that several others had in common.
	Shared bool

	arcs mir.Span // of Layout.arcs; a block's are numbered as its edges
	loop graph.LoopID
}

// arc leads from one node to another.
type arc struct {
	to        NodeID
	frequency float32
	// back says that the arc closes a loop. The others form no cycle.
	back bool
	// falls says that the arc needs no branch if its target comes next.
	falls bool
}

// Layout arranges one function after another, and keeps its memory between them. Call Build, then
// ShareTails if it is wanted, ShrinkWrap or WrapAll if the function has a frame, and Place; or only InOrder.
type Layout struct {
	Nodes []Node

	f     *mir.Func
	loops *graph.Loops[mir.BlockID]
	entry NodeID
	arcs  []arc
	// skip gives, for each block, the one at which its code really starts.
	skip []NodeID

	tails   []tail
	entries []int32 // by node: how many straight ones lead to it
	wrapper wrapper
	tracer  tracer
	places  []Place
}

// coldShare is the probability below which one of a branch's two edges is thought never to be taken.
const coldShare = 1.0 / 1024

// Build makes the nodes of f, whose graph is g.
func (l *Layout) Build(f *mir.Func, g *mir.Graph) {
	l.reset(f, g)
	l.skipEmptyBlocks()
	l.Nodes[0].Cold = false
	frequencies := g.Frequencies()
	for _, b := range l.loops.Order {
		if l.skip[b] != NodeID(b) {
			continue
		}
		node, loop := &l.Nodes[b], l.loops.Of(b)
		node.Kind, node.Insts, node.arcs = Code, f.Blocks[b].Insts, f.Blocks[b].Succs
		node.Frequency, node.loop = frequencies[b], loop
		if loop != graph.NoLoop && l.Nodes[l.loops.All[loop].Header].Cold {
			node.Cold = true
		}
		l.addArcs(b)
		if node = &l.Nodes[b]; node.arcs.Len() == 1 && f.Insts[node.Insts.End-1].Op == mir.OpJump {
			node.Straight = true
			node.Insts.End--
		}
	}
}

func (l *Layout) reset(f *mir.Func, g *mir.Graph) {
	l.f, l.loops, l.entry = f, g.Loops(), 0
	l.Nodes = graph.Filled(l.Nodes, len(f.Blocks), Node{Cold: true})
	l.skip, l.arcs = graph.Sized(l.skip, len(f.Blocks)), graph.Sized(l.arcs, len(f.Edges))
	clear(l.skip)
}

// skipEmptyBlocks threads jumps. Loop headers stay, so that every loop keeps one and no path is endless.
func (l *Layout) skipEmptyBlocks() {
	order := l.loops.Order
	for i := len(order) - 1; i > 0; i-- {
		b := order[i]
		l.skip[b] = NodeID(b)
		succs := l.f.Succs(b)
		if len(succs) != 1 || l.loops.IsHeader(b) || !l.onlyJumps(l.f.Blocks[b].Insts) || l.size(succs[0].Moves, 0) > 0 {
			continue
		}
		if to := succs[0].To; l.loops.IsHeader(to) {
			l.skip[b] = NodeID(to)
		} else {
			l.skip[b] = l.skip[to]
		}
	}
}

func (l *Layout) onlyJumps(insts mir.Span) bool {
	return l.f.Insts[insts.End-1].Op == mir.OpJump && l.size(insts, 0) == 0
}

// size counts the instructions that leave code, but for a final jump. It stops once past limit.
func (l *Layout) size(insts mir.Span, limit int) (n int) {
	for i := insts.Start; i < insts.End && n <= limit; i++ {
		if inst := &l.f.Insts[i]; inst.Op != mir.OpJump && !IsSilent(l.f, inst) {
			n++
		}
	}
	return n
}

// IsSilent reports whether an allocated instruction leaves no code.
func IsSilent(f *mir.Func, inst *mir.Inst) bool {
	switch inst.Op {
	case mir.OpNop, mir.OpUndefined, mir.OpReceive, mir.OpUnreachable, mir.OpLifetimeStart, mir.OpLifetimeEnd:
		return true
	case mir.OpCopy:
		def, use := &f.Operands[inst.First], &f.Operands[inst.First+1]
		return def.IsReg() && use.IsReg() && def.Unit == use.Unit
	}
	return false
}

// addArcs links a block to its successors, through a node for each edge that has moves.
func (l *Layout) addArcs(b mir.BlockID) {
	// Adding a node may move the others, but this one's old copy stays readable.
	from := &l.Nodes[b]
	jump, branch := l.fallingEdges(from.Insts)
	for e := from.arcs.Start; e < from.arcs.End; e++ {
		edge := &l.f.Edges[e]
		to := l.skip[edge.To]
		out := arc{to: to, frequency: from.Frequency * edge.Probability, falls: true}
		if from.arcs.Len() == 1 {
			out.frequency = from.Frequency
		}
		out.back = l.loops.Index(mir.BlockID(to)) <= l.loops.Index(b)
		// Leaving a long loop is rare for each trip, but certain in the end.
		rare := out.frequency*float32(from.arcs.Len()-1) < from.Frequency*coldShare && from.arcs.Len() > 1
		cold := from.Cold || rare && (out.frequency < coldShare || l.loops.Contains(from.loop, mir.BlockID(to)))
		if !cold && !out.back {
			l.Nodes[to].Cold = false
		}
		if edge.Moves.Len() > 0 && l.size(edge.Moves, 0) > 0 {
			loop := from.loop
			for !l.loops.Contains(loop, mir.BlockID(to)) {
				loop = l.loops.All[loop].Parent
			}
			out = arc{to: l.addNode(Node{Kind: Code, Insts: edge.Moves, Cold: cold, loop: loop}, out), frequency: out.frequency}
		}
		out.falls = mir.EdgeID(e) == jump || mir.EdgeID(e) == branch
		l.arcs[e] = out
	}
}

// fallingEdges returns the edges of a block's final jump and of the branch just before it, or -1.
func (l *Layout) fallingEdges(insts mir.Span) (jump, branch mir.EdgeID) {
	last := &l.f.Insts[insts.End-1]
	if last.Op != mir.OpJump {
		return -1, -1
	}
	jump, branch = mir.EdgeID(l.f.Operands[last.First].Value), -1
	if insts.Len() > 1 {
		if before := &l.f.Insts[insts.End-2]; before.NumOperands > 0 && l.f.Operands[before.First].Kind == mir.KindEdge {
			branch = mir.EdgeID(l.f.Operands[before.First].Value)
		}
	}
	return jump, branch
}

// addNode adds a node with one way out.
func (l *Layout) addNode(node Node, out arc) NodeID {
	node.Straight, node.Frequency, node.arcs = true, out.frequency, l.addArc(out)
	l.Nodes = append(l.Nodes, node)
	return NodeID(len(l.Nodes) - 1)
}

func (l *Layout) addArc(a arc) mir.Span {
	l.arcs = append(l.arcs, a)
	return mir.Span{Start: int32(len(l.arcs)) - 1, End: int32(len(l.arcs))}
}

// BlockOf returns the block with whose code a node starts, if there is one.
func (l *Layout) BlockOf(n NodeID) (mir.BlockID, bool) {
	return mir.BlockID(n), int(n) < len(l.f.Blocks)
}

func (l *Layout) arcsOf(n NodeID) []arc {
	span := l.Nodes[n].arcs
	return l.arcs[span.Start:span.End]
}

// Target returns the node that an edge leads to.
func (l *Layout) Target(e mir.EdgeID) NodeID { return l.arcs[e].to }

// Successor returns the node that follows a straight one.
func (l *Layout) Successor(n NodeID) NodeID { return l.arcs[l.Nodes[n].arcs.Start].to }

// Start returns the node at which a block's address stands. That is the entry if it is never reached.
func (l *Layout) Start(b mir.BlockID) NodeID { return l.skip[b] }
