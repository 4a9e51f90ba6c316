package dataflow

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
)

// linker joins each use to its definition in another block, one location at a time. It searches backwards,
// and makes a phi only where different values meet or at the header of a loop that changes the location.
type linker struct {
	links []link
	// stamp stands for the location that is being linked.
	stamp   table.Optional[location]
	blocks  []blockValues
	changes []int32 // the blocks that define the location, by their places in the loop order
	open    []Value // phis of loop headers that still lack their inputs
	merged  []Value
	// budget bounds the search, which could take as many steps as there are blocks times slots.
	budget int
}

// link is an entry of a list. Its item is an input's index, or a value. Index zero ends the list.
type link struct {
	block      Block
	item, next int32
}

// blockValues is a location's value at a block's start and end. Each is valid only while its stamp is the linker's.
type blockValues struct {
	first, last           Value
	firstStamp, lastStamp table.Optional[location]
}

func (l *linker) add(list *int32, b Block, item int32) {
	l.links = append(l.links, link{b, item, *list})
	*list = int32(len(l.links) - 1)
}

func (f *Function) link() {
	const stepsPerInst, freeSteps = 64, 1 << 20
	l := &f.linker
	l.blocks = graph.Filled(l.blocks, f.Graph.Len(), blockValues{})
	l.budget = freeSteps + stepsPerInst*len(f.code.Insts)
	for at, p := range f.scanner.places {
		if p.uses == 0 {
			continue
		}
		l.stamp, l.changes = table.Some(location(at)), l.changes[:0]
		for def := p.defs; def != 0; def = l.links[def].next {
			b := l.links[def].block
			l.blocks[b].last, l.blocks[b].lastStamp = Value(l.links[def].item), l.stamp
			l.changes = append(l.changes, f.Loops.Index(b))
		}
		slices.Reverse(l.changes) // the list starts with the last that was scanned
		for use := p.uses; use != 0; use = l.links[use].next {
			b := l.links[use].block
			if p.defs == 0 {
				b = 0
			}
			v := f.valueAtStart(b)
			f.inputs[l.links[use].item].value = v
		}
		for i := 0; i < len(l.open); i++ {
			phi := l.open[i]
			f.setInputs(phi, f.gather(f.nodes[phi].block, false))
		}
		l.open = l.open[:0]
	}
}

func (f *Function) valueAtStart(b Block) Value {
	l := &f.linker
	known := &l.blocks[b]
	if known.firstStamp == l.stamp {
		return known.first
	}
	l.budget--
	f.depth++
	loop, header := f.Loops.Of(b), f.Loops.IsHeader(b)
	switch {
	case b == 0 || l.budget < 0 || f.depth > maxDepth:
		known.first = f.newValue(b)
	case header && (f.isChangedIn(loop) || f.Loops.All[loop].Irreducible):
		known.first = f.newValue(b)
		l.open = append(l.open, known.first)
	default:
		known.first = f.merge(b, f.gather(b, header))
	}
	// Only the side entries of a loop make such phis.
	if n := &f.nodes[known.first]; f.Loops.All[loop].Irreducible && n.block == b && !f.isInst(known.first) && !f.isChangedIn(loop) {
		n.flags |= steady
	}
	f.depth--
	known.firstStamp = l.stamp
	return known.first
}

func (f *Function) isChangedIn(loop graph.LoopID) bool {
	changes, shape := f.linker.changes, &f.Loops.All[loop]
	first, _ := slices.BinarySearch(changes, shape.Start)
	return first < len(changes) && changes[first] < shape.End
}

// gather pushes the value at the end of each of b's predecessors on the merged stack, and returns where they start.
func (f *Function) gather(b Block, skipBackEdges bool) int {
	l := &f.linker
	start := len(l.merged)
	for _, pred := range f.Graph.Preds(b) {
		index := f.Loops.Index(pred)
		if index == graph.None || skipBackEdges && index >= f.Loops.Index(b) {
			continue
		}
		v := l.blocks[pred].last
		if l.blocks[pred].lastStamp != l.stamp {
			v = f.valueAtStart(pred)
		}
		if len(l.merged) == start || l.merged[len(l.merged)-1] != v {
			l.merged = append(l.merged, v)
		}
	}
	return start
}

// merge pops the gathered values and returns one that stands for them all.
func (f *Function) merge(b Block, start int) Value {
	l := &f.linker
	if len(l.merged) == start+1 {
		v := l.merged[start]
		l.merged = l.merged[:start]
		return v
	}
	phi := f.newValue(b)
	f.setInputs(phi, start)
	return phi
}

func (f *Function) setInputs(phi Value, start int) {
	l := &f.linker
	first := int32(len(f.inputs))
	for _, v := range l.merged[start:] {
		f.inputs = append(f.inputs, input{value: v, scale: 1, operand: implicit})
	}
	f.nodes[phi].inputs, l.merged = span{first, int32(len(f.inputs))}, l.merged[:start]
}
