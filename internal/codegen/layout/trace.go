package layout

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/support/graph"
)

// Nodes are ordered by following traces. After each node comes its likeliest successor, unless that has other
// predecessors that are not yet placed and are nearly as frequent. So the order stays topological, and jumps stay
// short, except where a branch is strongly biased. A trace that enters a loop stays until all of the loop is
// placed, and the loop is then rotated. Cold nodes come last, as one region whose loops do not matter.

// lopsided is how many times likelier than the others an edge must be for its target to be placed out of topological order.
const lopsided = 3.9

type tracer struct {
	order   []NodeID
	nodes   []traceNode
	regions []region // by loop
	links   []link
	cold    bool // whether it is the turn of the cold nodes
}

type traceNode struct {
	// waiting and waits are the frequency and number of the forward arcs from nodes not yet placed.
	waiting float64
	waits   int32
	// region is the loop whose traces may place the node. A header belongs to the loop around its own.
	region graph.LoopID
	// due says that the node belongs to the current pass, hot or cold, and is not yet placed.
	due bool
}

// region lists the nodes of a loop at which a new trace may start, best list first.
type region struct {
	start int32 // in the order
	lists [3]int32
}

const (
	ready    = iota // every predecessor is placed
	unlikely        // likewise, but the edge into it is seldom taken
	reached         // some predecessor is placed
)

// link is an item of a region's list. Zero ends the list.
type link struct {
	node NodeID
	next int32
}

// trace fills tracer.order.
func (l *Layout) trace() {
	t := &l.tracer
	t.order, t.links, t.cold = t.order[:0], append(t.links[:0], link{}), false
	t.nodes = graph.Sized(t.nodes, len(l.Nodes))
	clear(t.nodes)
	t.regions = graph.Filled(t.regions, len(l.loops.All), region{})
	nodes, states, anyCold := l.Nodes, t.nodes[:len(l.Nodes)], false
	for n := range nodes {
		node := &nodes[n]
		states[n].region, states[n].due = node.loop, !node.Cold
		anyCold = anyCold || node.Cold && node.Kind != Absent
		for _, a := range l.arcs[node.arcs.Start:node.arcs.End] {
			if !a.back && node.Cold == nodes[a.to].Cold {
				states[a.to].waiting += float64(a.frequency)
				states[a.to].waits++
			}
		}
	}
	for _, loop := range l.loops.All[1:] {
		states[loop.Header].region = loop.Parent
	}
	if l.follow(l.entry); !anyCold {
		return
	}
	t.cold = true
	for n := range nodes {
		states[n].region, states[n].due = graph.NoLoop, states[n].due || nodes[n].Cold
	}
	for n := range nodes {
		if nodes[n].Kind != Absent && states[n].due && states[n].waits == 0 {
			l.follow(NodeID(n))
		}
	}
}

// follow places n and all the nodes of the current pass that it leads to.
func (l *Layout) follow(n NodeID) {
	t, loop := &l.tracer, graph.NoLoop
	for {
		if !t.cold && t.nodes[n].region != l.Nodes[n].loop {
			loop = l.Nodes[n].loop
			t.regions[loop].start = int32(len(t.order))
		}
		l.append(n)
		for n = l.pick(loop); n == None; n = l.pick(loop) {
			if loop == graph.NoLoop {
				return
			}
			l.rotate(loop)
			loop = l.loops.All[loop].Parent
		}
	}
}

func (l *Layout) isHeader(n NodeID) bool {
	b, ok := l.BlockOf(n)
	return ok && l.loops.IsHeader(b)
}

func (l *Layout) regionOf(n NodeID) graph.LoopID { return l.tracer.nodes[n].region }

func (l *Layout) isDue(n NodeID) bool { return l.tracer.nodes[n].due }

// append places n and lists its successors.
func (l *Layout) append(n NodeID) {
	t, node := &l.tracer, &l.Nodes[n]
	t.nodes[n].due = false
	t.order = append(t.order, n)
	arcs := l.arcsOf(n)
	for _, a := range slices.Backward(arcs) {
		if a.back || !l.isDue(a.to) {
			continue
		}
		to, region, list := &t.nodes[a.to], l.regionOf(a.to), ready
		if node.Cold == l.Nodes[a.to].Cold {
			to.waiting -= float64(a.frequency)
			to.waits--
		}
		if to.waits > 0 {
			list = reached
		} else if region == node.loop && len(arcs) == 2 && l.Nodes[a.to].Frequency*4*lopsided < node.Frequency {
			list = unlikely
		}
		head := &t.regions[region].lists[list]
		t.links = append(t.links, link{a.to, *head})
		*head = int32(len(t.links) - 1)
	}
}

// pick returns the node of a loop to place next, or None if there is no more.
func (l *Layout) pick(loop graph.LoopID) NodeID {
	t := &l.tracer
	best, most := None, float32(-1)
	for _, a := range l.arcsOf(t.order[len(t.order)-1]) {
		if !a.falls || a.frequency <= most || !l.isDue(a.to) || l.regionOf(a.to) != loop {
			continue
		}
		if to := &t.nodes[a.to]; to.waits == 0 || to.waiting*lopsided < float64(a.frequency) {
			best, most = a.to, a.frequency
		}
	}
	if best != None {
		return best
	}
	for list := range t.regions[loop].lists {
		for head := &t.regions[loop].lists[list]; *head != 0; {
			item := t.links[*head]
			if *head = item.next; l.isDue(item.node) {
				return item.node
			}
		}
	}
	return None
}

// maxRotated bounds the work for a nest of loops. Rotation saves one jump, which is negligible in a larger loop.
const maxRotated = 256

// rotate turns the loop that was just placed so that the fewest branches are taken.
func (l *Layout) rotate(loop graph.LoopID) {
	t := &l.tracer
	start := t.regions[loop].start
	nodes := t.order[start:]
	if len(nodes) < 2 || len(nodes) > maxRotated {
		return
	}
	before, last := t.order[start-1], nodes[len(nodes)-1]
	best, most := 0, float32(0)
	for i, top := range nodes {
		if l.Nodes[last].loop == loop || l.Nodes[top].loop == loop {
			// Jumping into the loop costs bytes as well, so a small gain is not worth it.
			gain := 2*l.saving(before, top) + l.exitSaving(last, loop) - l.saving(last, top)
			if i == 0 || gain > most {
				best, most = i, gain
			}
		} else if i == 0 {
			most = -l.saving(last, top)
		}
		last = top
	}
	slices.Reverse(nodes[:best])
	slices.Reverse(nodes[best:])
	slices.Reverse(nodes)
}

// saving counts the jumps and taken branches that are spared if to comes right after from.
func (l *Layout) saving(from, to NodeID) float32 {
	arcs := l.arcsOf(from)
	for _, a := range arcs {
		if a.to != to || !a.falls {
			continue
		}
		if len(arcs) == 1 {
			return 2 * a.frequency
		}
		// With neither successor next, the less likely one would need a jump of its own.
		return a.frequency + min(a.frequency, l.Nodes[from].Frequency-a.frequency)
	}
	return 0
}

// exitSaving is the best saving from following n with a node outside the loop.
func (l *Layout) exitSaving(n NodeID, loop graph.LoopID) (most float32) {
	for _, a := range l.arcsOf(n) {
		if a.falls && l.isDue(a.to) && l.regionOf(a.to) == l.loops.All[loop].Parent {
			most = max(most, l.saving(n, a.to))
		}
	}
	return most
}
