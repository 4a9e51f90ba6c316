package vectorize

import (
	"math"
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/optimize/estimate"
	"github.com/lathe-ir/lathe/internal/optimize/loop"
	"github.com/lathe-ir/lathe/ir"
)

const (
	// loopCycles is what going round costs, and spillCycles what a value that gets no register does.
	loopCycles  = 1
	spillCycles = 0.75
	// A loop of less than smallLoopCycles is interleaved.
	smallLoopCycles = 8
	maxInterleave   = 4
	// leastEpilogued is the least width of a loop whose remainder is worth a vector loop too.
	leastEpilogued = 16
)

// A plan is the loops to put before the old one.
type plan struct {
	width, interleave int
	stages            [2]shape // the second may have no lanes
}

// A trial is the price of one shape.
type trial struct {
	shape
	estimate.Estimate
	perLane estimate.Cycles
}

func floorPowerOfTwo(n int) int { return 1 << bits.Len(uint(n)) >> 1 }

// choose prices the loop at each width that might suit.
func (v *Loops) choose() (plan, obstacle) {
	target, forced := v.passes.Target, v.hints.Vectorize == loop.Forced
	trips := int(min(v.a.MaxBackEdges(), math.MaxInt32-1)) + 1
	exact := false
	if v.trips.Latch != nil && len(v.trips.Counts) == 0 {
		_, exact = v.trips.Latch.Number()
	}
	if v.needsScalar {
		trips--
	}
	limit := floorPowerOfTwo(min(v.safeWidth, trips))
	if limit < 2 || !forced && !exact && trips < 8 {
		return plan{}, "it has too few iterations"
	}
	scalar := v.scalarCycles()
	best := trial{perLane: math.MaxFloat32}
	try := func(s shape) (perLane estimate.Cycles) {
		t, ok := v.price(s)
		if !ok {
			return math.MaxFloat32
		} else if t.perLane < 0.97*best.perLane {
			best = t
		}
		return t.perLane
	}
	if width := floorPowerOfTwo(v.hints.Width); width > 1 {
		try(shape{lanes: min(width, limit)})
	} else {
		narrowest, widest := v.laneWidths()
		most := min(target.VectorBits/narrowest, limit)
		previous := estimate.Cycles(math.MaxFloat32)
		for lanes := min(max(target.VectorBits/widest, 2), most); lanes <= most; lanes *= 2 {
			// Each doubling saves about half as much as the one before, so all the rest would save as much as this one.
			perLane := try(shape{lanes: lanes})
			if best.perLane > 1.5*scalar || best.lanes < lanes/2 || !forced && best.perLane-max(previous-perLane, 0) > scalar {
				break
			}
			previous = perLane
		}
	}
	if best.lanes > 0 && (forced || best.perLane < 2*scalar) && slices.ContainsFunc(v.accesses, func(x access) bool { return x.pattern == scattered && !x.stores && !x.conditional && x.size >= 4 }) {
		try(shape{lanes: best.lanes, gathers: true})
	}
	native := best
	for i, t := range target.Extra {
		if v.hints.Width == 0 && t.Len() <= limit && !slices.ContainsFunc(target.Extra[:i], func(u *ir.Type) bool { return u.Len() == t.Len() }) {
			try(shape{lanes: t.Len()})
		}
	}
	if best.lanes == 0 || !forced && best.perLane > 0.9*scalar {
		return plan{}, "vector code would be no faster"
	}

	p := plan{width: best.lanes, interleave: 1}
	if v.hints.Interleave > 0 {
		p.interleave = min(floorPowerOfTwo(v.hints.Interleave), limit/p.width)
	} else if best.lanes == native.lanes && !v.f.ForSize {
		p.interleave = v.interleaveFor(&best, min(limit, max(trips/2, p.width)))
		// Interleaving makes longer vectors. Those of an extension's length would go through its registers, and so through the stack.
		for _, t := range target.Extra {
			if t.Len() > p.width {
				p.interleave = min(p.interleave, max(1, t.Len()/p.width/2))
			}
		}
		for exact && p.interleave > 1 && trips%(p.width*p.interleave) > trips/8 {
			p.interleave /= 2
		}
	}
	lanes := p.width * p.interleave
	p.stages[0] = shape{lanes: lanes, gathers: best.gathers}
	whole := exact && trips%lanes == 0
	switch rest := native.shape; {
	case whole:
	case v.canMask() && (v.hints.MaskRemainder == loop.Forced || v.f.ForSize && target.Masks):
		p.stages[0].masked = true
	case best.lanes != native.lanes: // an extension's registers, whose work stays off the host's
		if v.canMask() && v.hints.MaskRemainder == loop.Default && v.isMaskingCheap(&best) {
			p.stages[1] = shape{lanes: best.lanes, masked: true}
		}
	case v.f.ForSize || native.perLane > 0.9*scalar:
	case target.Masks && v.canMask() && v.hints.MaskRemainder == loop.Default && v.isMaskingCheap(&native):
		p.stages[1] = shape{lanes: rest.lanes, masked: true, gathers: rest.gathers}
	case exact && trips%lanes >= 4:
		p.stages[1].lanes = min(floorPowerOfTwo(trips%lanes), rest.lanes)
	case !exact && lanes >= leastEpilogued:
		p.stages[1].lanes = min(lanes/4, rest.lanes)
	}
	if v.f.ForSize && !forced && (len(v.checks) > 0 || !p.stages[0].masked && (!whole || v.needsScalar)) {
		return plan{}, "the function is compiled for size, and a scalar loop would have to stay"
	}
	return p, ""
}

func (v *Loops) scalarCycles() estimate.Cycles {
	total := estimate.Cycles(0)
	for _, block := range v.l.Blocks {
		share := estimate.Cycles(1)
		if !v.l.AlwaysRuns(block) {
			share = 0.5
		}
		for inst := block.First(); inst != nil; inst = inst.Next() {
			if n := v.nodeOf(inst.AsValue()); n != nil && (n.demand > 0 || n.access != nil) || inst == block.Last() && v.forks(block) {
				total += share * v.passes.Target.Cost(inst)
			}
		}
	}
	// A scalar loop can be unrolled, and a bounds check is always predicted.
	return total + loopCycles*0.25*estimate.Cycles(1+len(v.trips.Counts))
}

// laneWidths returns the widths of the narrowest and the widest lanes.
func (v *Loops) laneWidths() (narrowest, widest int) {
	narrowest, widest = 64, 8
	for i := range v.nodes {
		n := &v.nodes[i]
		if n.access != nil && !n.laneWise {
			narrowest, widest = min(narrowest, 8*int(n.access.size)), max(widest, 8*int(n.access.size))
		} else if n.demand > 0 && !n.laneWise && n.width >= 8 {
			narrowest, widest = min(narrowest, max(n.width, 32)), max(widest, n.width)
		}
	}
	return min(narrowest, widest), widest
}

// price makes a loop, has it priced, and erases it.
func (v *Loops) price(s shape) (trial, bool) {
	var storage [8]*ir.Value
	v.emitLoop(s, ir.Zero(ir.I64), v.f.B.Int(ir.I64, math.MaxInt32), v.firstValues(storage[:0]))
	blocks, ends := [...]*ir.Block{v.setup, v.body, v.finish}, [3]int{}
	v.listed = v.listed[:0]
	for i, block := range blocks {
		for inst := block.First(); inst != nil && !inst.Opcode().IsTerminator(); inst = inst.Next() {
			v.listed = append(v.listed, inst)
		}
		ends[i] = len(v.listed)
	}
	price, ok := v.estimator.Price(v.passes.Target, v.listed[:ends[0]], v.listed[ends[0]:ends[1]], v.listed[ends[1]:])
	for _, block := range slices.Backward(blocks[:]) {
		block.Erase()
	}
	spills := max(price.Temporaries+price.Invariants-v.passes.Target.VectorRegisters, 0)
	// The counter and its test are among the instructions, and interleaving shares them.
	return trial{s, price, (price.Cycles + spillCycles*estimate.Cycles(spills) - 0.25) / estimate.Cycles(s.lanes)}, ok
}

// firstValues appends the carries as they are before the loop.
func (v *Loops) firstValues(values []*ir.Value) []*ir.Value {
	for _, c := range v.carried {
		if c.phi != nil {
			values = append(values, c.phi.inst.IncomingFor(v.l.Preheader))
		} else {
			values = append(values, ir.Poison(c.result.Type()))
		}
	}
	return values
}

// interleaveFor returns how many vectors to work on at once: enough to hide the cost of going round, and the latency of a
// floating-point reduction, but not so many that registers run out.
func (v *Loops) interleaveFor(t *trial, mostLanes int) int {
	target, enough, most := v.passes.Target, estimate.Cycles(smallLoopCycles), maxInterleave
	if slices.ContainsFunc(v.carried, func(c carry) bool { return c.phi != nil && c.phi.role == reduction && c.result.Type().IsFloat() }) {
		enough *= 2
	} else if target.VectorBits <= 128 {
		most = 2
	}
	n := 1
	for n < most && 2*n*t.lanes <= mostLanes && estimate.Cycles(n)*t.Cycles < enough && 2*n*t.Temporaries+t.Invariants <= target.VectorRegisters {
		n *= 2
	}
	return n
}

// canMask reports whether the last vector may have lanes that are off.
func (v *Loops) canMask() bool {
	return !v.needsScalar && !slices.ContainsFunc(v.carried, func(c carry) bool { return c.phi == nil || c.phi.role != reduction })
}

// isMaskingCheap reports whether one masked iteration is a good way to finish. It is not for rows that are updated in place:
// the next row's load would have to wait for the masked store that reaches into it.
func (v *Loops) isMaskingCheap(plain *trial) bool {
	for i := range v.accesses {
		if x := &v.accesses[i]; v.l.Parent != nil && x.stores != x.family.stores {
			return false
		}
	}
	masked, ok := v.price(shape{lanes: plain.lanes, masked: true, gathers: plain.gathers})
	return ok && masked.Cycles < 2*plain.Cycles+3
}
