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
	meet  []int32
	stack []frame
}

type node[B ~int32] struct {
	block  B
	parent int32
}

type frame struct {
	number      int32
	first, next Edge // the edges still to follow are first up to next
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
	s.number, s.index = Filled(s.number, g.Len(), None), Filled(s.index, g.Len(), None)
	s.meet = Filled(s.meet, len(g.to), None)
	s.nodes, s.order = s.nodes[:0], s.order[:0]
	if g.Len() == 0 {
		return
	}
	s.enter(g, 0, None)
	for len(s.stack) > 0 {
		top := &s.stack[len(s.stack)-1]
		if top.next == top.first {
			s.order = append(s.order, s.nodes[top.number].block)
			s.stack = s.stack[:len(s.stack)-1]
			continue
		}
		top.next--
		if to := g.to[top.next]; s.number[to] == None {
			s.meet[top.next] = top.number
			s.enter(g, to, top.number)
		} else {
			s.meet[top.next] = s.openAncestor(s.number[to])
		}
	}
	slices.Reverse(s.order)
	for i, b := range s.order {
		s.index[b] = int32(i)
	}
}

func (s *search[B]) enter(g *Graph[B], b B, parent int32) {
	s.number[b] = int32(len(s.nodes))
	s.nodes = append(s.nodes, node[B]{b, parent})
	first, end := g.SuccEdges(b)
	s.stack = append(s.stack, frame{s.number[b], first, end})
}

// openAncestor returns the nearest ancestor of a visited node that is still on the stack.
func (s *search[B]) openAncestor(number int32) int32 {
	low, high := 0, len(s.stack)
	for high-low > 1 {
		if mid := (low + high) / 2; s.stack[mid].number <= number {
			low = mid
		} else {
			high = mid
		}
	}
	return s.stack[low].number
}
