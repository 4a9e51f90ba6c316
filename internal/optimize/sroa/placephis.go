package sroa

import (
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// blockMarks holds, for each fact, the last variable of which it was true, so nothing is cleared between variables.
type blockMarks struct {
	stores, liveIn, walked, hasPhi int32
	// used says that the block uses any of them.
	used bool
}

// placePhis gives a variable a phi in each block where it is live and two of its definitions meet.
//
// From each definition, deepest in the dominator tree first, it walks forward through the blocks where the
// variable is live. An edge to a block that is no deeper leaves what the definition dominates, and so needs a phi.
// No block is walked twice, since a shallower definition could find no edge there that a deeper one did not.
//
// It returns false, and the variable stays in memory, once the budgets that keep the pass linear are spent.
func (p *Promoter) placePhis(number int32) bool {
	v := &p.variables[number]
	if v.stores == 0 || p.soleStoreDominates(v) {
		return true
	}
	if p.steps < 0 {
		return p.placeAtFrontiers(number)
	}
	for i := v.stores; i != 0; i = p.mentions[i].next {
		if block := p.mentions[i].block; p.cfg.IsReachable(block) {
			p.marks[block.ID()].stores = number
			p.roots.push(root{block, p.depth(block)})
		}
	}
	p.markLiveRange(number)
	for len(p.roots) > 0 {
		from := p.roots.pop()
		p.marks[from.block.ID()].walked = number
		for p.stack = append(p.stack, from.block); len(p.stack) > 0; {
			for next := range edit.Pop(&p.stack).Successors() {
				switch marks := &p.marks[next.ID()]; {
				case marks.liveIn != number || marks.hasPhi == number:
				case p.depth(next) <= from.depth:
					marks.hasPhi = number
					p.steps -= p.phiSteps(next)
					if p.addPhi(number, next); marks.stores != number {
						p.roots.push(root{next, p.depth(next)})
					}
				case marks.walked != number:
					marks.walked, p.stack = number, append(p.stack, next)
				}
			}
		}
	}
	return true
}

func (p *Promoter) soleStoreDominates(v *variable) bool {
	store := p.mentions[v.stores]
	for i := v.exposedLoads; i != 0; i = p.mentions[i].next {
		if block := p.mentions[i].block; store.next != 0 || block == store.block || !p.cfg.Dominates(store.block, block) {
			return false
		}
	}
	return true
}

func (p *Promoter) markLiveRange(number int32) {
	for i := p.variables[number].exposedLoads; i != 0; i = p.mentions[i].next {
		block := p.mentions[i].block
		p.marks[block.ID()].liveIn, p.stack = number, append(p.stack, block)
	}
	for len(p.stack) > 0 {
		for pred := range edit.Pop(&p.stack).Predecessors() {
			p.steps--
			if marks := &p.marks[pred.ID()]; marks.liveIn != number && marks.stores != number {
				marks.liveIn, p.stack = number, append(p.stack, pred)
			}
		}
	}
}

func (p *Promoter) addPhi(number int32, block *ir.Block) {
	phi := p.f.Phi(p.variables[number].typ, block)
	p.phis, p.variableOf = append(p.phis, phi), append(p.variableOf, number) // it has the next ID
}

func (p *Promoter) depth(block *ir.Block) int { return p.dominators.Depth(p.cfg.Node(block)) }

type root struct {
	block *ir.Block
	depth int
}

// A rootHeap has the deepest block first. Package container/heap would allocate for each one.
type rootHeap []root

func (h *rootHeap) push(r root) {
	*h = append(*h, r)
	heap, i := *h, len(*h)-1
	for ; i > 0 && heap[(i-1)/2].depth < r.depth; i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i] = r
}

func (h *rootHeap) pop() root {
	heap := *h
	deepest, last, i := heap[0], len(heap)-1, 0
	for child := 1; child < last; i, child = child, 2*child+1 {
		if heap[child+1].depth > heap[child].depth {
			child++
		}
		if heap[child].depth <= heap[last].depth {
			break
		}
		heap[i] = heap[child]
	}
	heap[i], *h = heap[last], heap[:last]
	return deepest
}
