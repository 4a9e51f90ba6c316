package graph

// search is a depth-first search from the entry. A block's number is its place in preorder.
type search[B ~int32] struct {
	number []int32 // by block; None if unreachable
	nodes  []node[B]
	order  []B     // reverse postorder
	index  []int32 // by block, in order
	// meet gives, for each edge from a reachable block, the number of the nearest common ancestor of
	// its ends in the search tree. It is the target's own number exactly when the edge closes a cycle.
	meet []int32
	// cyclic says that some edge closes a cycle.
	cyclic bool
}

type node[B ~int32] struct {
	block  B
	parent int32
	// open leads to the nearest ancestor that the search has not left, which may be the node itself.
	open int32
	// The edges still to follow are first up to next.
	first, next Edge
	// header says that an edge to it closes a cycle.
	header bool
}

// ReversePostorder returns the reachable blocks, each before its successors except along edges that
// close a cycle. Where there is a choice, a block's first successor comes first.
func (g *Graph[B]) ReversePostorder() []B { return g.searched().order }

// OrderIndex returns b's place in ReversePostorder, or None if b is unreachable.
func (g *Graph[B]) OrderIndex(b B) int { return int(g.searched().index[b]) }

// Reachable reports whether a path leads from the entry to b.
func (g *Graph[B]) Reachable(b B) bool { return g.searched().index[b] != None }

// Cyclic reports whether any reachable block leads back to itself.
func (g *Graph[B]) Cyclic() bool { return g.searched().cyclic }

// IsHeader is [Loops.IsHeader], but does not need the loops.
func (g *Graph[B]) IsHeader(b B) bool {
	s := g.searched()
	return s.number[b] != None && s.nodes[s.number[b]].header
}

func (g *Graph[B]) searched() *search[B] {
	if g.need(haveSearch) {
		g.search.run(g)
	}
	return &g.search
}

func (s *search[B]) run(g *Graph[B]) {
	n := g.Len()
	s.number, s.index, s.meet = Filled(s.number, n, None), Sized(s.index, n), Sized(s.meet, len(g.to))
	s.nodes, s.order, s.cyclic = Sized(s.nodes, n), Sized(s.order, n), false
	if n == 0 {
		return
	}
	seen := s.walk(g)
	s.nodes = s.nodes[:seen]
	if seen == n {
		return
	}
	s.order = s.order[:copy(s.order, s.order[n-seen:])]
	for b, number := range s.number {
		if s.index[b] -= int32(n - seen); number == None {
			s.index[b] = None
			for e, end := g.SuccEdges(B(b)); e < end; e++ {
				s.meet[e] = None
			}
		}
	}
}

// walk fills the order from its end, and returns the number of blocks that it reaches.
func (s *search[B]) walk(g *Graph[B]) int {
	nodes, number, targets, meets := s.nodes, s.number, g.to, s.meet[:len(g.to)]
	current, seen, place := int32(0), int32(1), len(nodes)
	top := &nodes[0]
	top.block, top.parent, top.open, top.header, number[0] = 0, None, 0, false, 0
	top.first, top.next = g.SuccEdges(0)
	for {
		if top.next == top.first {
			place--
			s.order[place], s.index[top.block] = top.block, int32(place)
			if top.open, current = top.parent, top.parent; current == None {
				return int(seen)
			}
			top = &nodes[current]
			continue
		}
		top.next--
		e := top.next
		to := targets[e]
		meet := number[to]
		if meet == None {
			meets[e], number[to], top = current, seen, &nodes[seen]
			top.block, top.parent, top.open, top.header = to, current, seen, false
			top.first, top.next = g.SuccEdges(to)
			current, seen = seen, seen+1
			continue
		}
		if nodes[meet].open == meet {
			s.cyclic, nodes[meet].header = true, true
		}
		for nodes[meet].open != meet {
			above := nodes[nodes[meet].open].open
			nodes[meet].open, meet = above, above
		}
		meets[e] = meet
	}
}
