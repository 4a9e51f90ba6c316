package graph

import "slices"

// search is a depth-first search from the entry. A block's number is its place in preorder.
type search[B ~int32] struct {
	number []int32 // by block; None if unreachable
	nodes  []node[B]
	order  []B     // reverse postorder
	index  []int32 // by block, in order
	// meet gives, for each edge from a reachable block, the number of the nearest common ancestor of
	// its ends in the search tree. It is the target's own number exactly when the edge closes a cycle.
	meet []int32
}

type node[B ~int32] struct {
	block  B
	parent int32
	// open leads to the nearest ancestor that the search has not left, which may be the node itself.
	open int32
	// The edges still to follow are first up to next.
	first, next Edge
}

// ReversePostorder returns the reachable blocks, each before its successors except along edges that
// close a cycle. Where there is a choice, a block's first successor comes first.
func (g *Graph[B]) ReversePostorder() []B { return g.searched().order }

// OrderIndex returns b's place in ReversePostorder, or None if b is unreachable.
func (g *Graph[B]) OrderIndex(b B) int { return int(g.searched().index[b]) }

// Reachable reports whether a path leads from the entry to b.
func (g *Graph[B]) Reachable(b B) bool { return g.searched().index[b] != None }

func (g *Graph[B]) searched() *search[B] {
	if g.need(haveSearch) {
		g.search.run(g)
	}
	return &g.search
}

func (s *search[B]) run(g *Graph[B]) {
	n := g.Len()
	s.number, s.index, s.meet = Filled(s.number, n, None), Filled(s.index, n, None), Filled(s.meet, len(g.to), None)
	s.nodes, s.order = Sized(s.nodes, n), Sized(s.order, n)
	nodes, number, seen, done := s.nodes, s.number, int32(0), 0
	current := int32(None)
	enter := func(b B) {
		first, end := g.SuccEdges(b)
		nodes[seen] = node[B]{block: b, parent: current, open: seen, first: first, next: end}
		number[b], current = seen, seen
		seen++
	}
	if n > 0 {
		enter(0)
	}
	for current != None {
		top := &nodes[current]
		if top.next == top.first {
			s.order[done], top.open, current = top.block, top.parent, top.parent
			done++
			continue
		}
		top.next--
		to := g.to[top.next]
		meet := number[to]
		if meet == None {
			s.meet[top.next] = current
			enter(to)
			continue
		}
		for nodes[meet].open != meet {
			above := nodes[nodes[meet].open].open
			nodes[meet].open, meet = above, above
		}
		s.meet[top.next] = meet
	}
	s.nodes, s.order = nodes[:seen], s.order[:done]
	slices.Reverse(s.order)
	for i, b := range s.order {
		s.index[b] = int32(i)
	}
}
