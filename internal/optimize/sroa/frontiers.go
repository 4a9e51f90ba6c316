package sroa

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// To walk the live ranges of thousands of variables, each across thousands of blocks, takes quadratic time. Once that budget is
// spent, phis go at the iterated dominance frontier of a variable's stores (Cytron and others, 1991). That needs no live
// range, so some of those phis are dead.

// frontiers holds each block's dominance frontier.
type frontiers struct {
	found bool
	// heads gives, by block ID, the start of a list in Promoter.mentions.
	heads []int32
	// steps is what is left of the budget for finding and following them.
	steps int
}

// findFrontiers climbs from each predecessor of a join to the join's immediate dominator.
func (p *Promoter) findFrontiers() {
	f := &p.frontiers
	f.found, f.heads = true, graph.Cleared(f.heads, p.body.NumBlockIDs())
	for _, join := range p.dominators.Subtree(0) {
		for _, pred := range p.cfg.Preds(join) {
			if p.cfg.IsReachable(p.cfg.Block(pred)) {
				p.addToFrontiers(join, pred)
			}
		}
	}
}

func (p *Promoter) addToFrontiers(join, from analysis.Node) {
	f, block := &p.frontiers, p.cfg.Block(join)
	for ; from != p.dominators.Parent(join) && f.steps >= 0; from = p.dominators.Parent(from) {
		head := &f.heads[p.cfg.Block(from).ID()]
		if p.mentions[*head].block == block {
			return // an earlier climb has been this way
		}
		p.mentions = append(p.mentions, mention{block, *head})
		*head = int32(len(p.mentions) - 1)
		f.steps -= stepsPerEntry
	}
}

// placeAtFrontiers is placePhis with no regard to where the variable is live.
func (p *Promoter) placeAtFrontiers(number int32) bool {
	f := &p.frontiers
	if !f.found {
		p.findFrontiers()
	}
	// The list has the blocks that store, and after them those that need a phi.
	blocks := p.stack[:0]
	for i := p.variables[number].stores; i != 0; i = p.mentions[i].next {
		blocks = append(blocks, p.mentions[i].block)
	}
	stores := len(blocks)
	for i := 0; i < len(blocks) && f.steps >= 0; i++ {
		for j := f.heads[blocks[i].ID()]; j != 0; j = p.mentions[j].next {
			join := p.mentions[j].block
			if f.steps--; p.marks[join.ID()].hasPhi != number {
				p.marks[join.ID()].hasPhi, blocks = number, append(blocks, join)
				f.steps -= p.phiSteps(join)
			}
		}
	}
	if p.stack = blocks[:0]; f.steps < 0 {
		return false
	}
	for _, join := range blocks[stores:] {
		p.addPhi(number, join)
	}
	return true
}

// stepsPerEntry is the cost of an entry of a phi or a frontier, where that of following an edge is 1.
const stepsPerEntry = 24

func (p *Promoter) phiSteps(block *ir.Block) int {
	return stepsPerEntry * len(p.cfg.Preds(p.cfg.Node(block)))
}
