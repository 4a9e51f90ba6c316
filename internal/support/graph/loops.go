package graph

// LoopID indexes Loops.All. A loop's id is above its parent's.
type LoopID int32

// NoLoop stands for the whole graph: the root of the forest, at depth zero.
const NoLoop LoopID = 0

// Loop is a set of blocks that all reach each other. Its inner loops are the cycles that remain
// without its header.
type Loop[B ~int32] struct {
	Header B
	Parent LoopID
	Depth  int32
	// Start and End give its blocks, inner loops included, as a half-open range of Loops.Order.
	Start, End int32
	// Innermost says that it has no inner loop.
	Innermost bool
	// Irreducible says that it can be entered other than by its header.
	Irreducible bool
}

// Loops is the loop forest of the reachable blocks.
type Loops[B ~int32] struct {
	// All describes each loop. All[NoLoop] holds every block, and its header means nothing.
	All []Loop[B]
	// Order is the reachable blocks, each before its successors except along edges to the header of
	// a loop that holds both. Each loop's blocks are together, with the header first.
	Order []B

	loopOf  []LoopID // by block
	index   []int32  // by block, in Order
	entered []B      // by edge
	work    []loopNode
	next    []Edge // by edge: links the lists in work
	queue   []int32
}

// loopNode is the state of one block, by search number. A header also stands for its whole loop.
type loopNode struct {
	header int32 // of the loop around it
	group  int32 // leads to the outermost header found so far
	size   int32
	// reach is the least meeting point of any edge into the block or its loop.
	reach int32
	// waiting lists the edges whose ends meet here, entries those that enter the block or its loop
	// from the loop around it, and backs those that close its own loop.
	waiting, entries, backs Edge
	irreducible             bool
}

// Loops returns the loop forest.
func (g *Graph[B]) Loops() *Loops[B] {
	if g.need(haveLoops) {
		g.loops.entered = append(g.loops.entered[:0], g.to...)
		if g.searched().cyclic {
			g.loops.findHeaders(g)
			g.loops.buildForest(g)
		} else {
			g.loops.findNone(g)
		}
	}
	return &g.loops
}

// WithoutLoops makes l a forest that ignores the cycles, for a user that has no need to look for them.
func (g *Graph[B]) WithoutLoops(l *Loops[B]) *Loops[B] {
	l.entered = append(l.entered[:0], g.to...)
	l.findNone(g)
	return l
}

// Of returns the innermost loop that holds b.
func (l *Loops[B]) Of(b B) LoopID { return l.loopOf[b] }

// Depth returns the number of loops that hold b.
func (l *Loops[B]) Depth(b B) int { return int(l.All[l.loopOf[b]].Depth) }

// IsHeader reports whether b is the header of a loop, which is then Of(b).
func (l *Loops[B]) IsHeader(b B) bool { return l.loopOf[b] != NoLoop && l.All[l.loopOf[b]].Header == b }

// Index returns b's place in Order, or None if b is unreachable.
func (l *Loops[B]) Index(b B) int32 { return l.index[b] }

// Contains reports whether b is in the loop or one of its inner loops.
func (l *Loops[B]) Contains(loop LoopID, b B) bool {
	return l.All[loop].Start <= l.index[b] && l.index[b] < l.All[loop].End
}

// Entered returns the header of the outermost loop that an edge enters, or its target if it enters none.
// The two differ only at the side entries of irreducible loops.
func (l *Loops[B]) Entered(e Edge) B { return l.entered[e] }

// Blocks returns the blocks of a loop and of its inner loops.
func (l *Loops[B]) Blocks(loop LoopID) []B { return l.Order[l.All[loop].Start:l.All[loop].End] }

// findNone makes the forest of a graph that has no cycle.
func (l *Loops[B]) findNone(g *Graph[B]) {
	s := g.searched()
	l.All = append(l.All[:0], Loop[B]{End: int32(len(s.order)), Innermost: true})
	l.Order, l.index, l.loopOf = append(l.Order[:0], s.order...), append(l.index[:0], s.index...), Sized(l.loopOf, g.Len())
	clear(l.loopOf)
}

// findHeaders is Havlak's algorithm, kept near-linear in Ramalingam's way: an edge is hidden until
// the search for loops, which goes from the inside out, reaches the point where its ends meet.
func (l *Loops[B]) findHeaders(g *Graph[B]) {
	s := g.searched()
	l.work, l.next = Sized(l.work, len(s.nodes)), Sized(l.next, len(g.to))
	work := l.work
	for i := range work {
		node := &work[i]
		node.header, node.group, node.size, node.reach = None, int32(i), 1, int32(i)
		node.waiting, node.entries, node.backs, node.irreducible = None, None, None, false
	}
	targets, next := g.to[:len(s.meet)], l.next[:len(s.meet)]
	for e, meet := range s.meet {
		if meet == None {
			continue
		}
		to := s.number[targets[e]]
		node := &work[to]
		node.reach = min(node.reach, meet)
		list := &node.entries // no loop can come between a block and its parent
		if meet == to {
			list = &node.backs
		} else if meet != s.nodes[to].parent {
			list = &work[meet].waiting
		}
		next[e], *list = *list, Edge(e)
	}
	for w := int32(len(work)) - 1; w >= 0; w-- {
		for e := work[w].waiting; e != None; {
			next, outermost := l.next[e], l.find(s.number[g.to[e]])
			l.entered[e] = s.nodes[outermost].block
			l.push(&work[outermost].entries, e)
			e = next
		}
		if work[w].backs == None {
			continue
		}
		l.queue = l.queue[:0]
		l.absorbSources(g, w, work[w].backs)
		for i := 0; i < len(l.queue); i++ {
			l.absorbSources(g, w, work[l.queue[i]].entries)
		}
	}
}

func (l *Loops[B]) push(list *Edge, e Edge) { l.next[e], *list = *list, e }

// absorbSources adds the source of each edge in a list to the loop of header w.
func (l *Loops[B]) absorbSources(g *Graph[B], w int32, list Edge) {
	header := &l.work[w]
	for e := list; e != None; e = l.next[e] {
		if v := l.find(g.search.number[g.from[e]]); v != w {
			member := &l.work[v]
			member.header, member.group = w, w
			header.size += member.size
			header.reach = min(header.reach, member.reach)
			header.irreducible = header.irreducible || member.reach < w
			l.queue = append(l.queue, v)
		}
	}
}

func (l *Loops[B]) find(v int32) int32 {
	for work := l.work; work[v].group != v; v = work[v].group {
		work[v].group = work[work[v].group].group
	}
	return v
}

func (l *Loops[B]) buildForest(g *Graph[B]) {
	s := g.searched()
	l.loopOf, l.index = Sized(l.loopOf, g.Len()), append(l.index[:0], s.index...)
	clear(l.loopOf)
	l.Order = Sized(l.Order, len(s.order))
	// While blocks are being placed, a loop's End is its next free place.
	l.All = append(l.All[:0], Loop[B]{Innermost: true})
	for _, b := range s.order {
		node, loop := &l.work[s.number[b]], NoLoop
		if node.header != None {
			loop = l.loopOf[s.nodes[node.header].block]
		}
		around := &l.All[loop]
		place := around.End
		around.End += node.size
		if node.backs != None {
			around.Innermost = false
			l.All = append(l.All, Loop[B]{
				Header: b, Parent: loop, Depth: around.Depth + 1, Start: place, End: place + 1,
				Innermost: true, Irreducible: node.irreducible,
			})
			loop = LoopID(len(l.All) - 1)
		}
		l.Order[place], l.index[b], l.loopOf[b] = b, place, loop
	}
}
