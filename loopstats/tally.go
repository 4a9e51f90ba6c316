package loopstats

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/inspect/dataflow"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/mc"
)

// tally holds every figure as one vector, so that paths can be summed and compared element by element.
type tally [tallySize]int32

// A measure is a run of a tally that splits one figure.
const (
	inTotal = iota
	inInt
	inFP
	inUntyped
	// inSubset is stack bytes for traffic, vector bytes for work, and FMAs for flops.
	inSubset
	inElements
	inSpaces    = inElements + numElements
	measureSize = inSpaces + numSpaces
)

// The places in a tally: the measures, and then single figures.
const (
	loaded = iota * measureSize
	stored
	processed
	flops
	control
)

const (
	instructions = control + 1 + iota
	dataBytes
	calls
	// vectorBits is the widest on a path, and not a sum.
	vectorBits
	tallySize
)

// charge is what an instruction adds to one measure, or to control.
type charge struct {
	figure   int
	amount   int32
	elem     mc.Type
	inSubset bool
	space    table.Optional[addressSpace]
}

// appendCharges applies the counting rules to one instruction.
func appendCharges(charges []charge, f *dataflow.Function, v dataflow.Value, in *mc.Inst) []charge {
	for _, access := range f.Accesses(v) {
		c := charge{loaded, int32(access.Bytes), f.AccessType(v, access), access.Stack, spaceOf(in, access.Operand)}
		if access.Store {
			c.figure = stored
		}
		charges = append(charges, c)
	}
	t := f.Computes(v)
	if t == 0 {
		return charges
	} else if !t.IsFloat() && f.IsControl(v) {
		return append(charges, charge{figure: control, amount: int32(t.Bytes())})
	}
	charges = append(charges, charge{figure: processed, amount: int32(t.Bytes()), elem: t.Elem(), inSubset: t.IsVector()})
	if t.IsFloat() {
		switch in.Desc().Operation {
		case mc.OpAdd, mc.OpSub, mc.OpMul, mc.OpDiv, mc.OpSqrt, mc.OpMinMax:
			charges = append(charges, charge{figure: flops, amount: int32(t.Lanes()), elem: t.Elem()})
		case mc.OpFMA:
			charges = append(charges, charge{figure: flops, amount: 2 * int32(t.Lanes()), elem: t.Elem(), inSubset: true})
		}
	}
	return charges
}

func (t *tally) charge(c charge) {
	if t[c.figure] += c.amount; c.figure == control {
		return
	}
	measure := t[c.figure:]
	switch {
	case c.elem == 0:
		measure[inUntyped] += c.amount
	case c.elem.IsFloat():
		measure[inFP] += c.amount
	default:
		measure[inInt] += c.amount
	}
	if i := slices.Index(elementTypes[:], c.elem); i >= 0 {
		measure[inElements+i] += c.amount
	}
	if space, ok := c.space.Get(); ok {
		measure[inSpaces+space] += c.amount
	}
	if c.inSubset {
		measure[inSubset] += c.amount
	}
	if c.figure == processed && c.inSubset {
		t[vectorBits] = max(t[vectorBits], 8*c.amount)
	} else if c.figure <= stored && !c.inSubset {
		t[dataBytes] += c.amount
	}
}

// add counts the work of one instruction.
func (t *tally) add(charges []charge, isCall bool) {
	for _, c := range charges {
		t.charge(c)
	}
	if isCall {
		t[calls]++
	}
}

func (t *tally) figures() Figures {
	traffic := func(m []int32) Traffic {
		return Traffic{m[inTotal], m[inInt], m[inFP], m[inUntyped], m[inSubset], byElement(m[inElements:]), bySpace(m[inSpaces:])}
	}
	work := t[processed:]
	return Figures{
		Instructions: t[instructions], Loaded: traffic(t[loaded:]), Stored: traffic(t[stored:]), DataBytes: t[dataBytes],
		Processed: Work{work[inTotal], work[inInt], work[inFP], t[control], work[inSubset], byElement(work[inElements:])},
		Flops:     t[flops], FlopsByPrecision: byElement(t[flops+inElements:]), FMAFlops: t[flops+inSubset],
		VectorBits: t[vectorBits], Calls: t[calls], Intensity: ratio(t[flops], t[dataBytes]),
		FMAShare: ratio(t[flops+inSubset], t[flops]), VectorShare: ratio(work[inSubset], work[inTotal]),
	}
}

func ratio(part, whole int32) float32 {
	if whole == 0 {
		return 0
	}
	return float32(part) / float32(whole)
}

// extremes is the least and the most of each figure over a set of paths.
type extremes struct {
	least, most tally
	// paths is how many there are, counted up to two.
	paths int
	// longest ends the trail of the path with the most instructions.
	longest table.Optional[trailID]
}

func (e *extremes) merge(other *extremes) {
	if e.paths == 0 {
		*e = *other
	} else if other.paths > 0 {
		if other.most[instructions] > e.most[instructions] {
			e.longest = other.longest
		}
		for i := range e.least {
			e.least[i], e.most[i] = min(e.least[i], other.least[i]), max(e.most[i], other.most[i])
		}
		e.paths = 2
	}
}
