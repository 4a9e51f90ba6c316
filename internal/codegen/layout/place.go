package layout

import (
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
)

// Place is one appearance of a node's code. A node falls into the next place if that is its successor.
type Place struct {
	Node NodeID
	// Copy says that the code repeats a node that has its own place, where its label stands.
	Copy bool
	// Align says that a hot loop starts here, and Tight that it is one block inside another loop.
	Align, Tight bool
}

// Costs is what placement needs to know of the target and the frame.
type Costs struct {
	// Epilogue is the number of instructions that take the frame down.
	Epilogue int
	// Small asks for the least code rather than the fastest.
	Small bool
}

// The most instructions that are copied to save a jump.
const (
	maxBranchCopy   = 3
	maxExitCopy     = 3
	maxDispatchCopy = 24
)

// Place orders the nodes. The result is valid until the next Build.
func (l *Layout) Place(costs Costs) []Place {
	l.trace()
	order, places := l.tracer.order, l.places[:0]
	for i, n := range order {
		if places = append(places, Place{Node: n}); l.Nodes[n].loop != graph.NoLoop && !costs.Small && l.startsHotLoop(i) {
			top, loop := &places[l.firstAtSameAddress(places)], &l.loops.All[l.Nodes[n].loop]
			top.Align, top.Tight = true, loop.Depth > 1 && loop.End-loop.Start == 1
		}
		next := None
		if i+1 < len(order) {
			next = order[i+1]
		}
		if !l.Nodes[n].Straight || l.Successor(n) == next {
			continue
		}
		for range l.countCopies(n, next, costs) {
			n = l.Successor(n)
			places = append(places, Place{Node: n, Copy: true})
		}
	}
	l.places = places
	return places
}

// firstAtSameAddress returns the index of the last place, or of the first of the empty ones that fall into it.
// Padding goes before those, or jumps to them would run through it.
func (l *Layout) firstAtSameAddress(places []Place) int {
	i := len(places) - 1
	for ; i > 1; i-- {
		before := places[i-1].Node
		if node := &l.Nodes[before]; node.Kind != Code || !node.Straight || l.Successor(before) != places[i].Node || l.size(node.Insts, 0) > 0 {
			break
		}
	}
	return i
}

// InOrder does the work of Build, Wrap and Place, for code that should stay as it was written. It keeps every block
// that can be reached, and uses no frequencies.
func (l *Layout) InOrder(f *mir.Func, g *mir.Graph, framed bool) []Place {
	l.reset(f, g)
	places := l.places[:0]
	if framed {
		places = append(places, Place{Node: l.addNode(Node{Kind: Prologue}, arc{})})
	}
	for _, b := range l.loops.Order {
		block, node := &f.Blocks[b], &l.Nodes[b]
		l.skip[b], node.Kind, node.Insts, node.arcs, node.Framed = NodeID(b), Code, block.Insts, block.Succs, framed
		places = append(places, Place{Node: NodeID(b)})
		for e := block.Succs.Start; e < block.Succs.End; e++ {
			edge := &f.Edges[e]
			to := NodeID(edge.To)
			if edge.Moves.Len() > 0 {
				to = l.addNode(Node{Kind: Code, Insts: edge.Moves, Framed: framed}, arc{to: to})
				places = append(places, Place{Node: to})
			}
			l.arcs[e].to = to
		}
	}
	l.places = places
	return places
}

// countCopies returns how many nodes should be copied after from, in place of its jump to the first of
// them. Only the last may branch.
func (l *Layout) countCopies(from, next NodeID, costs Costs) int {
	const maxNodes = 3
	hot, most, size := !costs.Small && !l.Nodes[from].Cold, maxExitCopy, 0
	if len(l.f.Labels) > 0 {
		most = maxDispatchCopy
	}
	for count, n := 1, l.Successor(from); count <= maxNodes && n != next; count, n = count+1, l.Successor(n) {
		node := &l.Nodes[n]
		if size += l.size(node.Insts, most); node.Kind != Code || size > most || !l.canCopy(node.Insts) {
			break
		}
		if !node.Straight {
			if size > l.copyLimit(n, next, hot, costs) {
				break
			}
			return count
		}
	}
	return 0
}

// copyLimit returns the most instructions that are worth copying to save a jump, if they end as tail does.
func (l *Layout) copyLimit(tail, next NodeID, hot bool, costs Costs) int {
	node, arcs := &l.Nodes[tail], l.arcsOf(tail)
	switch last := &l.f.Insts[node.Insts.End-1]; {
	case last.Flags&mir.Exit != 0:
		limit := 1
		if hot {
			limit = maxExitCopy
		}
		if node.Framed {
			limit -= costs.Epilogue
		}
		return limit
	case !hot || len(arcs) == 0:
	case last.Op != mir.OpJump && len(l.f.Labels) > 0:
		// Each handler of an interpreter gets its own indirect jump, and so its own prediction.
		return maxDispatchCopy
	case len(arcs) == 2 && (arcs[0].to == next || arcs[1].to == next) && node.loop != graph.NoLoop:
		return maxBranchCopy
	}
	return -1
}

// canCopy is false for code that defines labels or has entries in the exception table.
func (l *Layout) canCopy(insts mir.Span) bool {
	for _, inst := range l.f.InstsIn(insts) {
		if inst.Op == mir.OpInlineAsm || inst.Flags&mir.Call != 0 {
			return false
		}
	}
	return true
}

// startsHotLoop reports whether padding before the node at index i of the order pays: the node is the top
// of a loop that runs often, and control seldom falls through the padding.
func (l *Layout) startsHotLoop(i int) bool {
	const seldom = 0.2
	n := l.tracer.order[i]
	node := &l.Nodes[n]
	// The guesses for an outer loop with many exits are far too low, so an inner loop counts as hot.
	rare := node.Frequency < seldom && l.loops.All[node.loop].Depth == 1
	if node.Cold || rare || int(l.tracer.regions[node.loop].start) != i {
		return false
	}
	for _, a := range l.arcsOf(l.tracer.order[i-1]) {
		if a.to == n && a.falls && a.frequency > seldom*node.Frequency {
			return false
		}
	}
	return true
}
