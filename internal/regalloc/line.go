package regalloc

import (
	"math"
	"math/bits"

	"github.com/lathe-ir/lathe/internal/graph"
	"github.com/lathe-ir/lathe/internal/mir"
)

// A position is a place in the line of blocks. Each block has one for its entry and one for each
// instruction. A value is live at a position if it is needed just after it.
type position = int32

const never position = math.MaxInt32

// line is the function with its blocks in loop order.
type line struct {
	blocks []block
	preds  []pred
	loops  []loop // by graph.LoopID
	points []point
	values []value // by virtual register
	refs   []ref
	ties   []tie
	// defs lists the values that have lifetimes, in the order of their definitions.
	defs []mir.VReg
	// entered gives, for each of the function's edges, its target or the header of the outermost loop that it enters.
	entered []int32
	// frameWeight is how often the prologue is expected to run.
	frameWeight float32
}

type block struct {
	id           mir.BlockID
	loop         graph.LoopID
	entry, end   position
	preds, succs mir.Span
	// firstPred is the earliest of its predecessors, and clobbered what its calls destroy.
	firstPred int32
	clobbered mir.UnitSet
	weight    float32
	header    bool
	// usesFrame says that it makes a call or names a slot, and frameless that it should do without
	// the frame: see findFrameless.
	usesFrame, frameless bool

	// The scan fills in the rest. Of the block's code, body is the first place that can take a store.
	code             mir.Span
	body, terminator int32
	in, out          mir.Span // of Allocator.saved
	entryUnits       mir.UnitSet
}

type pred struct {
	from   int32 // in line.blocks
	edge   mir.EdgeID
	weight float32
}

// point is what is known of a position.
type point struct {
	marks
	load  load
	block int32
	// calls counts the calls up to and including this position.
	calls int32
	// clobbers is one more than an index in Func.Clobbers, or zero.
	clobbers int32
	shape    shape
}

// shape says how much work an instruction is.
type shape uint8

const (
	bare        shape = iota // it has no virtual register
	usual                    // any units will do, and at most its first operand is a result
	constrained              // anything else
)

// maxFiles bounds the groups of overlapping classes whose pressure is counted apart.
const maxFiles = 4

type class struct {
	units mir.UnitSet
	order []mir.Unit
	size  int16
	file  uint8
}

// sizeWeight is added to every frequency, so that an instruction costs something even if it never runs.
const sizeWeight = 1.0 / 32

// layOut numbers the blocks, their predecessors and their positions.
func (a *Allocator) layOut() {
	f, g := a.f, a.graph
	forest, frequencies := g.Loops(), g.Frequencies()
	a.blocks, a.preds = graph.Sized(a.blocks, len(forest.Order)), a.preds[:0]
	a.loops = graph.Sized(a.loops, len(forest.All))
	a.loops[graph.NoLoop], a.entered = loop{boost: 1}, graph.Sized(a.entered, len(f.Edges))
	at := position(1)
	for i, id := range forest.Order {
		b := &a.blocks[i]
		*b = block{id: id, loop: forest.Of(id), entry: at, header: forest.IsHeader(id), succs: f.Blocks[id].Succs, firstPred: int32(i)}
		at += 1 + position(f.Blocks[id].Insts.Len())
		if b.header {
			a.openLoop(b)
		}
		b.end, b.weight = at, frequencies[id]*a.loops[b.loop].boost+sizeWeight
		b.preds.Start = int32(len(a.preds))
		for _, e := range g.PredEdges(id) {
			if from, _ := g.Ends(e); forest.Index(from) != graph.None {
				p := pred{forest.Index(from), f.EdgeOf(g, e), a.edgeWeight(e, b)}
				a.preds, b.firstPred = append(a.preds, p), min(b.firstPred, p.from)
				a.entered[p.edge] = forest.Index(forest.Entered(e))
			}
		}
		b.preds.End = int32(len(a.preds))
	}
	for id, l := range forest.All {
		a.loops[id].end = a.blocks[l.End-1].end
	}
	a.points = graph.Sized(a.points, int(at)+1)
	clear(a.points)

	a.classes = a.classes[:0]
	for i, info := range f.Classes {
		file := 0
		for file < i && f.Classes[file].Units&info.Units == 0 {
			file++
		}
		size := int16(bits.OnesCount64(uint64(info.Units)))
		a.classes = append(a.classes, class{info.Units, info.Order, size, uint8(min(file, maxFiles-1))})
	}
}

// minTrips is the least that a loop is taken to run for each entry. Guesses at the odds of a loop's many
// exits add up to far too few trips, and the busiest loops, interpreters, have the most exits.
const minTrips = 8

func (a *Allocator) openLoop(header *block) {
	g, forest := a.graph, a.graph.Loops()
	entered := float32(graph.MinFrequency)
	for _, e := range g.PredEdges(header.id) {
		if from, _ := g.Ends(e); !forest.Contains(header.loop, from) {
			entered += g.EdgeFrequency(e)
		}
	}
	parent := forest.All[header.loop].Parent
	outer := a.loops[parent].boost
	boost := min(outer*max(1, minTrips*entered/g.Frequencies()[header.id]), 1/graph.MinFrequency)
	a.loops[header.loop] = loop{parent: parent, start: header.entry, entered: entered*outer + sizeWeight, boost: boost}
}

// edgeWeight returns the weight of an edge into a block.
func (a *Allocator) edgeWeight(e graph.Edge, to *block) float32 {
	l := &a.loops[to.loop]
	if from, _ := a.graph.Ends(e); to.header && !a.graph.Loops().Contains(to.loop, from) {
		l = &a.loops[l.parent]
	}
	return a.graph.EdgeFrequency(e)*l.boost + sizeWeight
}

func (a *Allocator) predsOf(b *block) []pred { return a.preds[b.preds.Start:b.preds.End] }

func (a *Allocator) blockAt(at position) *block { return &a.blocks[a.points[at].block] }
