package graph

// Dominators is the dominator tree of the reachable blocks.
type Dominators[B ~int32] struct {
	tree     []treeNode[B] // by block
	preorder []B
	work     []semiNode // by search number
	next     []int32    // by block: where its next child starts
}

// treeNode's subtree is the blocks preorder[start:start+size].
type treeNode[B ~int32] struct {
	parent      B
	start, size int32
	depth       int32
}

// semiNode is the state of Lengauer and Tarjan's algorithm. Its fields are search numbers.
type semiNode struct {
	semi, idom       int32
	ancestor, best   int32
	bucket, inBucket int32
}

// Dominators returns the dominator tree.
func (g *Graph[B]) Dominators() *Dominators[B] {
	if g.need(haveDominators) {
		g.dominators.findParents(g)
		g.dominators.buildTree(g)
	}
	return &g.dominators
}

// Parent returns b's immediate dominator, or None for the entry and for unreachable blocks.
func (d *Dominators[B]) Parent(b B) B { return d.tree[b].parent }

// Depth returns the number of blocks that strictly dominate a reachable block.
func (d *Dominators[B]) Depth(b B) int { return int(d.tree[b].depth) }

// Dominates reports whether every path from the entry to b goes through a. So a block dominates
// itself, and every block dominates an unreachable one.
func (d *Dominators[B]) Dominates(a, b B) bool {
	above, below := &d.tree[a], &d.tree[b]
	return uint32(below.start-above.start) < uint32(above.size) || below.size == 0
}

// Subtree returns the reachable blocks that b dominates, in a preorder of the tree.
func (d *Dominators[B]) Subtree(b B) []B {
	return d.preorder[d.tree[b].start:][:d.tree[b].size]
}

// Common returns the nearest block that dominates two reachable blocks. It climbs from a, so a
// running result belongs there.
func (d *Dominators[B]) Common(a, b B) B {
	for !d.Dominates(a, b) {
		a = d.tree[a].parent
	}
	return a
}

func (d *Dominators[B]) findParents(g *Graph[B]) {
	s := g.searched()
	d.work = Sized(d.work, len(s.nodes))
	work := d.work
	for i := range work {
		node := &work[i]
		node.semi, node.best, node.ancestor, node.bucket = int32(i), int32(i), None, None
	}
	if len(work) > 1 && g.need(havePreds) {
		g.findPreds()
	}
	for w := int32(len(work)) - 1; w > 0; w-- {
		node, parent, b := &work[w], s.nodes[w].parent, s.nodes[w].block
		for _, pred := range g.preds[g.predStart[b]:g.predStart[b+1]] {
			if v := s.number[pred]; v > w {
				node.semi = min(node.semi, work[d.eval(v)].semi)
			} else if v != None {
				node.semi = min(node.semi, v)
			}
		}
		if node.ancestor = parent; node.semi == parent {
			node.idom = parent
		} else {
			node.inBucket, work[node.semi].bucket = work[node.semi].bucket, w
		}
		for v := work[parent].bucket; v != None; v = work[v].inBucket {
			work[v].idom = parent
			if u := d.eval(v); work[u].semi < work[v].semi {
				work[v].idom = u
			}
		}
		work[parent].bucket = None
	}
	for w := 1; w < len(work); w++ {
		if node := &work[w]; node.idom != node.semi {
			node.idom = work[node.idom].idom
		}
	}
}

// eval returns the node with the least semidominator on the linked path above v, and halves the path.
func (d *Dominators[B]) eval(v int32) int32 {
	work, best := d.work, v
	for node := &work[v]; node.ancestor != None; node = &work[node.ancestor] {
		if above := &work[node.ancestor]; above.ancestor != None {
			if work[above.best].semi < work[node.best].semi {
				node.best = above.best
			}
			node.ancestor = above.ancestor
		}
		if work[node.best].semi < work[best].semi {
			best = node.best
		}
	}
	return best
}

func (d *Dominators[B]) buildTree(g *Graph[B]) {
	s := g.searched()
	d.tree = Filled(d.tree, g.Len(), treeNode[B]{parent: None})
	d.preorder = Sized(d.preorder, len(s.nodes))
	for w := len(s.nodes) - 1; w >= 0; w-- {
		node := &d.tree[s.nodes[w].block]
		node.size++
		if w > 0 {
			node.parent = s.nodes[d.work[w].idom].block
			d.tree[node.parent].size += node.size
		}
	}
	next := Sized(d.next, g.Len())
	for _, b := range s.order {
		node := &d.tree[b]
		if node.parent != None {
			node.start, node.depth = next[node.parent], d.tree[node.parent].depth+1
			next[node.parent] += node.size
		}
		next[b] = node.start + 1
		d.preorder[node.start] = b
	}
	d.next = next
}
