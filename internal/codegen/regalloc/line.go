package regalloc

import (
	"math"
	"math/bits"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// A position numbers a point in the linear order of the blocks. Each block has one for its entry and one for each
// instruction. A value is live at a position if it is needed just after it.
type position = int32

const never position = math.MaxInt32

// line is the first phase, which linearises the function. It needs SSA form, and leaves the blocks in loop order,
// with a position for each instruction and a list of each value's uses.
type line struct {
	f     *mir.Func
	graph *mir.Graph
	set   *mc.Set
	quick bool
	err   error
	// budget is the steps left for work that only improves the code, which keeps that work linear.
	budget int

	classes []class
	// firstClass identifies the list that classes was made from.
	firstClass *mir.ClassInfo

	webs   []web // by the virtual register that represents each web
	blocks []block
	preds  []pred
	loops  []loop // by graph.LoopID
	points []point
	values []value // by virtual register
	refs   []ref
	ties   []tie
	// defs lists the values that have lifetimes, in the order of their definitions.
	defs []mir.VReg
	// early is a value that is used before its definition, or zero.
	early mir.VReg
	// entered gives, for each of the function's edges, the header of the outermost loop that it enters or, if it
	// enters none, its target.
	entered []int32
	// predOf gives each edge's index in preds.
	predOf []int32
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
	// patched says that a spill store has been deleted from its code. hasMoves says that an edge from it has moves.
	patched, hasMoves bool

	// The scan fills in the remaining fields. body is the first index in the block's code at which a store can be
	// inserted.
	code             mir.Span
	body, terminator int32
	in, out          state
	// entryUnits is the units that are filled at its start, and paramUnits those of its parameters.
	entryUnits, paramUnits mir.UnitSet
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
	uses  operandSet
	shape shape
}

// operandSet is a set of operand indexes, for an instruction of the usual shape. See hasFree.
type operandSet uint16

// An address that is folded in takes the place of one operand with three.
const maxUsualOperands, foldGrowth = 16, 2

func (s operandSet) first() int { return bits.TrailingZeros32(uint32(s)) }

// shape classifies an instruction by the constraints that the scan must meet. It is zero if there is no virtual
// register.
type shape uint8

const (
	// hasFree says that some operand has a choice of unit. An instruction of the usual shape has only such
	// operands, and at most its first is a result. Any other is constrained.
	hasFree shape = 1 << iota
	hasUndefined
	constrained
	// clobbers marks a call.
	clobbers
)

// maxFiles bounds the groups of overlapping classes whose pressure is counted apart.
const maxFiles = 4

type class struct {
	units mir.UnitSet
	order []mir.Unit
	// runs cuts the allocation order into stretches of ascending unit numbers.
	runs []mir.UnitSet
	size int16
	file uint8
	// one is the load of one of its values.
	one load
}

// sizeWeight is added to every frequency, so that an instruction costs something even if it never runs.
const sizeWeight = 1.0 / 32

// layOut numbers the blocks, their predecessors and their positions.
func (a *line) layOut() {
	f, g := a.f, a.graph
	forest := g.Loops()
	var frequencies []float32
	if !a.quick {
		frequencies = g.Frequencies()
	}
	a.blocks, a.preds = graph.Cleared(a.blocks, len(forest.Order)), graph.Sized(a.preds, len(f.Edges))
	a.loops = graph.Sized(a.loops, len(forest.All))
	a.loops[graph.NoLoop], a.entered = loop{boost: 1}, graph.Sized(a.entered, len(f.Edges))
	a.predOf = graph.Sized(a.predOf, len(f.Edges))
	at, count := position(1), int32(0)
	preds, entered, predOf := a.preds, a.entered, a.predOf
	for i, id := range forest.Order {
		b, source := &a.blocks[i], &f.Blocks[id]
		b.id, b.loop, b.header, b.succs = id, forest.Of(id), forest.IsHeader(id), source.Succs
		b.entry, b.end, b.weight = at, at+1+position(source.Insts.Len()), 1
		if at = b.end; b.header {
			a.loops[b.loop] = loop{parent: forest.All[b.loop].Parent, start: b.entry}
		}
		firstPred, edges := int32(i), g.PredEdges(id)
		b.preds.Start = count
		for _, e := range edges {
			from, _ := g.Ends(e)
			if index := forest.Index(from); index != graph.None {
				edge, weight := f.EdgeOf(g, e), float32(1)
				if !a.quick {
					weight = frequencies[from] * g.Share(e)
				}
				preds[count], firstPred = pred{index, edge, weight}, min(firstPred, index)
				entered[edge], predOf[edge] = forest.Index(forest.Entered(e)), count
				count++
			}
		}
		if b.firstPred, b.preds.End = firstPred, count; !a.quick {
			a.weighBlock(b, frequencies[id], forest)
		}
	}
	for id := range forest.All {
		a.loops[id].end = a.blocks[forest.All[id].End-1].end
	}
	a.points = graph.Cleared(a.points, int(at)+1)
}

// describeClasses recomputes the classes' tables, unless the classes are those of the last function.
func (a *line) describeClasses() {
	infos := a.f.Classes
	if len(infos) == 0 || &infos[0] == a.firstClass {
		return
	}
	a.classes, a.firstClass = a.classes[:0], &infos[0]
	for i, info := range infos {
		file := 0
		for file < i && infos[file].Units&info.Units == 0 {
			file++
		}
		file = min(file, maxFiles-1)
		c := class{units: info.Units, order: info.Order, size: int16(bits.OnesCount64(uint64(info.Units))), file: uint8(file), one: 1 << (loadBits * file)}
		for n, unit := range info.Order {
			if n == 0 || unit < info.Order[n-1] {
				c.runs = append(c.runs, 0)
			}
			c.runs[len(c.runs)-1] |= only(unit)
		}
		a.classes = append(a.classes, c)
	}
}

// minTrips is the least that a loop is taken to run for each entry. Guesses at the odds of a loop's many
// exits add up to far too few trips, and the busiest loops, interpreters, have the most exits.
const minTrips = 8

// weighBlock turns the frequencies of a block and of the edges into it into weights.
func (a *line) weighBlock(b *block, frequency float32, forest *graph.Loops[mir.BlockID]) {
	l, preds := &a.loops[b.loop], a.predsOf(b)
	outer, firstInside := l.boost, never
	if b.header {
		entered := float32(graph.MinFrequency)
		firstInside = forest.All[b.loop].Start
		for _, p := range preds {
			if p.from < firstInside {
				entered += p.weight
			}
		}
		outer = a.loops[l.parent].boost
		l.entered, l.boost = entered*outer+sizeWeight, min(outer*max(1, minTrips*entered/frequency), 1/graph.MinFrequency)
	}
	b.weight = frequency*l.boost + sizeWeight
	for i := range preds {
		p, boost := &preds[i], outer
		if p.from >= firstInside {
			boost = l.boost
		}
		p.weight = p.weight*boost + sizeWeight
	}
}

func (a *line) predsOf(b *block) []pred { return a.preds[b.preds.Start:b.preds.End] }

func (a *line) blockAt(at position) *block { return &a.blocks[a.points[at].block] }
