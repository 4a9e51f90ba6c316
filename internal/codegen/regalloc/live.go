package regalloc

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
)

// This file computes liveness. The values that are live out of their blocks are taken 64 at a time, in the order of
// their definitions. One backward pass that ignores back edges finds what is live at each loop header, and one
// forward pass spreads that over the loop (Boissinot and others, 2011).

const groupSize = 64

// group is a set of the values in liveness.group.
type group uint64

func (g group) first() int { return bits.TrailingZeros64(uint64(g)) % groupSize }

// liveness needs the line. It leaves live ranges, and marks the blocks that should do without the frame.
type liveness struct {
	line
	// frameWeight is how often the prologue is expected to run.
	frameWeight float32
	// carried gives, for each frameless block, the number of values live out of it minus that for the block before.
	carried []load

	// ranges holds each value's ranges together and in order. Index zero is none, and never starts.
	ranges []liveRange
	// maxRanges, if not zero, replaces the usual bound on exact ranges. Coarse says that it was reached.
	maxRanges int
	coarse    bool

	group  []mir.VReg
	traced [groupSize][]liveRange
	// These are all zero between two groups, except what the forward pass writes before it reads.
	blockLife []blockLife
	loopLife  []loopLife
}

type blockLife struct{ defined, in, out group }

type loopLife struct {
	// used is the values that the loop defines or uses. through is those that are live in all of it. idle is those
	// that are live, but not used in it or in a loop around it.
	used, through, idle group
}

// liveRange is the positions from start up to end. As a rule it crosses no loop's boundary unless it is
// idle, and its blocks are all frameless or none is. Only the plan's quality depends on that.
type liveRange struct {
	start, end position
	value      mir.VReg
	next       int32 // in its web
	// benefit is the weight of the loads and stores that a register saves here.
	benefit float32
	// loop is the innermost loop around the range. An idle range spans a whole loop, so for that it is the loop's
	// parent.
	loop graph.LoopID
	home mir.Unit
	// idle says that the range is a whole loop that neither defines nor uses the value.
	idle, frameless bool
	// dies says that it ends at a use.
	dies bool
}

// begin makes r a range that starts with a block.
func (r *liveRange) begin(reg mir.VReg, b *block) {
	*r = liveRange{}
	r.start, r.value, r.loop, r.home, r.frameless = b.entry, reg, b.loop, noUnit, b.frameless
}

// Past this many ranges, the rest are coarse: they are not cut at loops and have no holes. Otherwise many values
// live through many loops, or past many exits, would take quadratic memory. A range that is too long costs only
// code quality.
const baseRanges, rangesPerPoint = 1 << 16, 4

// repeatShare is the cost of each later use in a block, as a share of a reload. Such a use often finds the value
// still in a register.
const repeatShare = 0.5

// findLifetimes gives their ranges to the values that cross a block's end or a call.
func (a *liveness) findLifetimes() {
	a.ranges, a.group = append(slices.Grow(a.ranges[:0], len(a.defs)/2+len(a.blocks)), liveRange{start: never, home: noUnit}), a.group[:0]
	a.blockLife, a.coarse = a.blockLife[:0], false
	values, points := a.values, a.points
	for _, reg := range a.defs {
		v := &values[reg]
		if def := &points[v.def]; v.global || points[v.until].block != def.block {
			if v.global, a.group = true, append(a.group, reg); len(a.group) == groupSize {
				a.traceGroup()
			}
		} else if w := &a.webs[reg]; points[v.until-1].calls != def.calls || w.planned {
			w.planned = true
			a.needRange(reg)
		}
	}
	if len(a.group) > 0 {
		a.traceGroup()
	}
}

// needRange makes sure that a value has a range. One that stays in its block may have none yet.
func (a *liveness) needRange(reg mir.VReg) {
	v := &a.values[reg]
	if v.ranges.End != 0 {
		return
	}
	b, benefit := a.blockAt(v.def), float32(0)
	if v.last != 0 {
		benefit = b.weight * (2 + repeatShare*float32(min(v.last-v.next, 1)))
	}
	r := graph.Extend(&a.ranges)
	r.begin(reg, b)
	r.start, r.end, r.benefit = v.def, v.until, benefit
	a.closeLifetime(reg, int32(len(a.ranges))-1)
}

// endOf returns where the web of a value ends.
func (a *liveness) endOf(v *value, w *web) position {
	if w.last == 0 {
		return v.until
	}
	return a.ranges[w.last].end
}

// closeLifetime gives a value the latest ranges, from first on, and makes them a web.
func (a *liveness) closeLifetime(reg mir.VReg, first int32) {
	v, w, end := &a.values[reg], &a.webs[reg], int32(len(a.ranges))
	v.ranges, v.current = mir.Span{Start: first, End: end}, first
	w.first, w.last, w.planned = first, end-1, v.global || w.planned && v.last != 0
	w.bytes = storedBytes(a.f.VRegs[reg].Type)
}

func (a *liveness) traceGroup() {
	if len(a.blockLife) == 0 {
		a.blockLife, a.loopLife = graph.Cleared(a.blockLife, len(a.blocks)), graph.Cleared(a.loopLife, len(a.loops))
	}
	low := a.points[a.values[a.group[0]].def].block
	high := a.markUses(low)
	a.flowBackwards(low, high)
	a.flowForwards(low, high)
	if a.err == nil {
		for i, reg := range a.group {
			a.weigh(reg, a.traced[i])
		}
	}
	a.group = a.group[:0]
}

// markUses notes the group's definitions and uses, and returns the last block in which any can be live.
func (a *liveness) markUses(low int32) (high int32) {
	for i, reg := range a.group {
		v, bit := &a.values[reg], group(1)<<(i%groupSize)
		a.traced[i] = a.traced[i][:0]
		a.blockLife[a.points[v.def].block].defined |= bit
		for r := &a.refs[v.next]; r.at != never; r = &a.refs[r.next] {
			life := &a.blockLife[r.block]
			life.in |= bit
			if r.argument {
				life.out |= bit
			}
		}
		high = max(high, a.refs[v.last].block)
	}
	for l := &a.loops[a.blocks[high].loop]; l.start > a.blocks[low].entry; l = &a.loops[l.parent] {
		high = a.points[l.end-1].block
	}
	return high
}

func (a *liveness) flowBackwards(low, high int32) {
	lives, from := a.blockLife, a.blocks[low].entry
	for i := high; i >= low; i-- {
		b, life := &a.blocks[i], &lives[i]
		if l := &a.loops[b.loop]; l.start > from {
			a.loopLife[b.loop].used |= life.in
			if b.header && a.loops[l.parent].start > from {
				a.loopLife[l.parent].used |= a.loopLife[b.loop].used
			}
		}
		out := life.out
		for _, to := range a.entered[b.succs.Start:b.succs.End] {
			if to > i {
				out |= lives[to].in
			}
		}
		life.in, life.out = (life.in|out)&^life.defined, out
	}
}

func (a *liveness) flowForwards(low, high int32) {
	// The open values' latest ranges reach the end of the previous block.
	var open, defined group
	previous := &a.blocks[low]
	from := previous.entry
	room := cmp.Or(a.maxRanges, baseRanges+rangesPerPoint*len(a.points)) - len(a.ranges)
	for i := low; i <= high; i++ {
		b, life, fine := &a.blocks[i], a.blockLife[i], room > 0
		a.blockLife[i] = blockLife{}
		var resting group
		if l := &a.loops[b.loop]; l.start > from {
			this := &a.loopLife[b.loop]
			if b.header {
				var around loopLife
				if a.loops[l.parent].start > from {
					around = a.loopLife[l.parent]
				}
				through := life.in | around.through
				idle := through &^ this.used
				if *this = (loopLife{through: through, idle: around.idle}); fine {
					this.idle = idle
				}
				resting = this.idle &^ around.idle
			}
			life.in, life.out = (life.in|this.through)&^this.idle, (life.out|this.through)&^this.idle
		}
		if early := (life.in | resting) &^ defined; early != 0 {
			a.undefined(a.group[early.first()])
		} else if life.in|resting != 0 && b.firstPred < low {
			a.undefined(a.group[(life.in | resting).first()])
		}

		kept := open & life.in
		if !fine {
			a.coarse = true
			kept, life.in, life.out = open, life.in|open, life.in|open|life.defined
		} else if b.loop != previous.loop || b.frameless != previous.frameless {
			kept = 0
		}
		a.endRanges(open&^kept, b.entry, false)
		for rest := life.in&^kept | life.defined | resting; rest != 0; rest &= rest - 1 {
			n := rest.first()
			r := graph.Extend(&a.traced[n])
			r.begin(a.group[n], b)
			if room--; resting>>n&1 != 0 {
				r.end, r.loop, r.idle = a.loops[b.loop].end, a.loops[b.loop].parent, true
			} else if life.defined>>n&1 != 0 {
				r.start = a.values[r.value].def
			}
		}
		a.endRanges((life.in|life.defined)&^life.out, b.end, true)
		open, defined, previous = life.out&(life.in|life.defined), defined|life.defined, b
	}
	a.endRanges(open, previous.end, false)
}

func (a *liveness) endRanges(values group, end position, dies bool) {
	for ; values != 0; values &= values - 1 {
		ranges := a.traced[values.first()]
		r := &ranges[len(ranges)-1]
		r.end, r.dies = end, dies
	}
}

// weigh gives a value its ranges, with their benefits, and ends those that die at their last use.
func (a *liveness) weigh(reg mir.VReg, ranges []liveRange) {
	v, first := &a.values[reg], int32(len(a.ranges))
	if b := a.blockAt(v.def); v.def > b.entry && v.origin == stored {
		ranges[0].benefit = b.weight
	}
	use, block := &a.refs[v.next], int32(-1)
	for i := range ranges {
		r := &ranges[i]
		for end := r.end; use.at < end; use = &a.refs[use.next] {
			if r.dies {
				r.end = use.at
			}
			if weight := a.blocks[use.block].weight; use.argument {
				continue
			} else if use.block == block {
				r.benefit += weight * repeatShare
			} else {
				r.benefit, block = r.benefit+weight, use.block
			}
		}
		r.next = first + int32(i) + 1
	}
	ranges[len(ranges)-1].next, v.until = 0, 0
	a.ranges = append(graph.Grown(a.ranges, len(ranges)), ranges...)
	a.closeLifetime(reg, first)
}

// rangeAt returns the value's last range that starts at or before a position, or else its first.
func (a *liveness) rangeAt(v *value, at position) *liveRange {
	low, high := v.ranges.Start, v.ranges.End
	for high-low > 1 {
		if mid := (low + high) >> 1; a.ranges[mid].start <= at {
			low = mid
		} else {
			high = mid
		}
	}
	return &a.ranges[low]
}
