package regalloc

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/graph"
	"github.com/lathe-ir/lathe/internal/mir"
)

const (
	// maxFramedShare is the share of a function's runs that may need the frame, if the others are to
	// be kept clear of it.
	maxFramedShare = 0.85
	// framelessGain is what a run without the frame saves, in moves.
	framelessGain = 6
)

// findFrameless marks the blocks that could run before the prologue or after the epilogue. The scan
// keeps them clear of callee-saved units and of slots, so that a later pass can shrink-wrap the frame.
func (a *Allocator) findFrameless() {
	if a.needsFrame(&a.blocks[0]) || len(a.f.Labels) > 0 {
		return
	}
	forest, top := a.graph.Loops(), mir.BlockID(graph.None)
	for i := range a.blocks {
		switch b := &a.blocks[i]; {
		case !a.needsFrame(b):
		case top == graph.None:
			top = b.id
		default:
			top = a.graph.Dominators().Common(top, b.id)
		}
	}
	if top <= 0 {
		return
	}
	tree := a.graph.Dominators()
	for forest.Of(top) != graph.NoLoop {
		top = tree.Parent(top)
	}
	first := &a.blocks[forest.Index(top)]
	if first.weight > maxFramedShare || a.lateArrivals(first)*first.weight > framelessGain*(1-first.weight) {
		return
	}
	for i := range a.blocks {
		a.blocks[i].frameless = !tree.Dominates(top, a.blocks[i].id)
	}
}

func (a *Allocator) needsFrame(b *block) bool {
	if b.usesFrame || a.loops[b.loop].claimed&a.f.CalleeSaved != 0 && b.loop != graph.NoLoop {
		return true
	}
	for _, class := range a.classes {
		room := int16(bits.OnesCount64(uint64(class.units &^ a.f.CalleeSaved)))
		for at := b.entry; at < b.end && class.size == a.classes[class.file].size; at++ {
			if a.points[at].load[class.file] > room {
				return true
			}
		}
	}
	return false
}

// lateArrivals counts the values that would be made in other units, and moved to their callee-saved
// homes only at the start of a block. Arguments are moved in any case.
func (a *Allocator) lateArrivals(b *block) float32 {
	arguments := a.points[a.blocks[0].entry+1].claimed
	return float32(bits.OnesCount64(uint64(a.points[b.entry].claimed & a.f.CalleeSaved &^ arguments)))
}
