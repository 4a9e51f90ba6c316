package ir

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/support/graph"
)

// A LoopForest holds the loops that a body had when its [DominatorTree] was computed.
type LoopForest struct {
	// TopLevel holds the loops that are inside no other, and All every loop, each after its parent.
	TopLevel, All []*Loop

	places []blockPlace // by block ID
}

type blockPlace struct {
	loop  *Loop
	order int32
}

// A Loop is a set of blocks that all reach each other. Its children are the cycles that remain without its header.
// The caller must not change its fields.
type Loop struct {
	Header   *Block
	Blocks   []*Block // the header first; those of inner loops too
	Parent   *Loop
	Children []*Loop
	Depth    int // 1 for a loop that is inside no other
	// Irreducible says that it can be entered other than by its header. Otherwise it is a natural loop.
	Irreducible bool

	forest     *LoopForest
	start, end int32
}

// Loops finds the loops, in near-linear time.
func (d *DominatorTree) Loops() *LoopForest {
	found := d.graph.Loops()
	f := &LoopForest{places: make([]blockPlace, len(d.nodes))}
	order := slices.Collect(d.each(found.Order))
	byID := make([]*Loop, len(found.All))
	for id := graph.NoLoop + 1; int(id) < len(found.All); id++ {
		l := &found.All[id]
		loop := &Loop{
			Header: d.blocks[l.Header], Blocks: order[l.Start:l.End:l.End], Parent: byID[l.Parent], Depth: int(l.Depth),
			Irreducible: l.Irreducible, forest: f, start: l.Start, end: l.End,
		}
		if byID[id] = loop; loop.Parent == nil {
			f.TopLevel = append(f.TopLevel, loop)
		} else {
			loop.Parent.Children = append(loop.Parent.Children, loop)
		}
	}
	for i, node := range found.Order {
		f.places[d.blocks[node].id] = blockPlace{byID[found.Of(node)], int32(i)}
	}
	f.All = byID[1:]
	return f
}

// Of returns the innermost loop that holds b, or nil.
func (f *LoopForest) Of(b *Block) *Loop {
	if int(b.id) >= len(f.places) {
		return nil
	}
	return f.places[b.id].loop
}

// Contains reports whether b is in the loop or one of its inner loops.
func (l *Loop) Contains(b *Block) bool {
	return l.forest.Of(b) != nil && l.start <= l.forest.places[b.id].order && l.forest.places[b.id].order < l.end
}

// IsInvariant reports whether v is defined outside the loop.
func (l *Loop) IsInvariant(v *Value) bool {
	inst := v.AsInstruction()
	return inst == nil || !l.Contains(inst.block)
}

func distinctBlocks(blocks []*Block) []*Block {
	slices.SortFunc(blocks, func(a, b *Block) int { return a.Index() - b.Index() })
	return slices.Compact(blocks)
}

// Latches returns the loop's blocks that lead to its header.
func (l *Loop) Latches() []*Block {
	return distinctBlocks(slices.DeleteFunc(slices.Collect(l.Header.Predecessors()), func(b *Block) bool { return !l.Contains(b) }))
}

// Preheader returns the block through which alone the loop is entered, if that leads nowhere else, or nil.
func (l *Loop) Preheader() *Block {
	outside := slices.DeleteFunc(slices.Collect(l.Header.Predecessors()), l.Contains)
	if l.Irreducible || len(outside) != 1 || outside[0].last.NumSuccessors() != 1 {
		return nil
	}
	return outside[0]
}

// Exits returns the loop's blocks that have an edge out of it, and the blocks that those edges lead to.
func (l *Loop) Exits() (exiting, targets []*Block) {
	for _, block := range l.Blocks {
		for successor := range block.Successors() {
			if !l.Contains(successor) {
				exiting, targets = append(exiting, block), append(targets, successor)
			}
		}
	}
	return distinctBlocks(exiting), distinctBlocks(targets)
}
