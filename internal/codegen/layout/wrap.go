package layout

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// This file does shrink-wrapping. The frame exists in the region of nodes that one node dominates. That node is in
// no loop, or heads an outermost one, so the prologue runs at most once. An edge from the region to code that also
// runs without the frame gets an epilogue.

type wrapper struct {
	graph   graph.Graph[NodeID]
	exits   []NodeID // the shared code that the region leads to
	set     *mc.Set
	guarded mir.UnitSet
	// exposed says, by node, that a register or memory may hold an address in the frame.
	exposed []bool
	pending []NodeID
}

const (
	// maxWrapExits bounds the epilogues that shrink-wrapping may add.
	maxWrapExits = 2
	// maxWrapTries bounds how often a region with more exits is widened.
	maxWrapTries = 4
	// maxWrapShare is the greatest share of a function's calls that may still run the prologue, for shrink-wrapping to
	// be worth its code.
	maxWrapShare = 0.9
)

// ShrinkWrap adds the prologue, as late as the code allows. Code may touch the guarded units only between the prologue
// and an epilogue.
func (l *Layout) ShrinkWrap(set *mc.Set, guarded mir.UnitSet) {
	l.wrapper.set, l.wrapper.guarded = set, guarded
	if top := l.findWrapTop(); top != 0 {
		l.wrapFrom(top)
	} else {
		l.WrapAll()
	}
}

// WrapAll adds the prologue at the entry.
func (l *Layout) WrapAll() {
	for n := range l.Nodes {
		l.Nodes[n].Framed = true
	}
	l.entry = l.addNode(Node{Kind: Prologue}, arc{to: 0, frequency: 1, falls: true})
}

// findWrapTop returns the first node of the framed region, and leaves its exits in the wrapper.
func (l *Layout) findWrapTop() NodeID {
	// An indirect jump to a label cannot be redirected through a prologue or an epilogue.
	if len(l.f.Labels) > 0 || l.Nodes[0].arcs.Len() == 0 || l.mostlyNeedsFrame() {
		return 0
	}
	g := &l.wrapper.graph
	g.Reset()
	for n := range l.Nodes {
		g.AddBlock()
		for _, a := range l.arcsOf(NodeID(n)) {
			g.AddEdge(a.to)
		}
	}
	top := l.widen(None, func(n NodeID) bool { return l.usesFrame(l.Nodes[n].Insts) })
	if top > 0 && l.followsPointerAfter(top) {
		l.findExposed()
		top = l.widen(top, l.usesExposedFrame)
	}
	for tries := 0; top > 0 && tries < maxWrapTries; tries++ {
		if top = l.outsideLoops(top); top == 0 || l.findWrapExits(top) {
			return top
		}
		top = g.Dominators().Parent(top)
	}
	return 0
}

// widen returns the nearest node that dominates top, unless that is None, and all those that need the frame.
func (l *Layout) widen(top NodeID, needsFrame func(NodeID) bool) NodeID {
	g := &l.wrapper.graph
	dominators := g.Dominators()
	for _, n := range g.ReversePostorder() {
		if top != None && dominators.Dominates(top, n) || !needsFrame(n) {
			continue
		}
		if top == None {
			top = n
		}
		if top = dominators.Common(top, n); top == 0 {
			break
		}
	}
	return top
}

// mostlyNeedsFrame reports whether the entry, or other code that nearly every call runs, needs the frame.
func (l *Layout) mostlyNeedsFrame() bool {
	for _, b := range l.loops.Order {
		if node := &l.Nodes[b]; node.loop == graph.NoLoop && node.Frequency >= maxWrapShare && l.usesFrame(node.Insts) {
			return true
		}
	}
	return false
}

// outsideLoops returns the nearest dominator of n that is entered only once from the nodes above it.
func (l *Layout) outsideLoops(n NodeID) NodeID {
	for l.Nodes[n].loop != graph.NoLoop {
		loop := &l.loops.All[l.Nodes[n].loop]
		if loop.Parent == graph.NoLoop && !loop.Irreducible {
			return NodeID(loop.Header)
		}
		n = l.wrapper.graph.Dominators().Parent(n)
	}
	return n
}

// findWrapExits lists the nodes that top's region leads to, and reports whether the region is a good one.
func (l *Layout) findWrapExits(top NodeID) bool {
	w, dominators := &l.wrapper, l.wrapper.graph.Dominators()
	w.exits = w.exits[:0]
	for _, n := range dominators.Subtree(top) {
		for _, a := range l.arcsOf(n) {
			if !dominators.Dominates(top, a.to) && !slices.Contains(w.exits, a.to) {
				if w.exits = append(w.exits, a.to); len(w.exits) > maxWrapExits {
					return false
				}
			}
		}
	}
	var entered float32
	for n := range NodeID(w.graph.Len()) {
		for _, a := range l.arcsOf(n) {
			if a.to == top && !a.back {
				entered += a.frequency
			}
		}
	}
	return entered < maxWrapShare
}

func (l *Layout) wrapFrom(top NodeID) {
	for _, n := range l.wrapper.graph.Dominators().Subtree(top) {
		l.Nodes[n].Framed = true
	}
	l.interpose(Node{Kind: Prologue}, top)
	for _, exit := range l.wrapper.exits {
		l.interpose(Node{Kind: Epilogue, Framed: true}, exit)
	}
}

// interpose inserts node on each arc into to that comes from a node whose Framed is the same as node's.
func (l *Layout) interpose(node Node, to NodeID) {
	id, out := NodeID(len(l.Nodes)), arc{to: to, falls: true}
	node.Cold = true
	for _, e := range l.wrapper.graph.PredEdges(to) {
		from, _ := l.wrapper.graph.Ends(e)
		if first, _ := l.wrapper.graph.SuccEdges(from); l.Nodes[from].Framed == node.Framed {
			a := &l.arcsOf(from)[e-first]
			a.to, out.frequency = id, out.frequency+a.frequency
			node.Cold = node.Cold && l.Nodes[from].Cold
		}
	}
	node.Cold = node.Cold || l.Nodes[to].Cold
	l.addNode(node, out)
}
