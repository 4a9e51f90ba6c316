package regalloc

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
)

const (
	// maxFramedShare is the greatest share of a function's runs that may need the frame, for it to be worth keeping
	// the other runs frameless.
	maxFramedShare = 0.85
	// maxFramelessLoop is the most positions in a loop that is expected to do without the frame.
	maxFramelessLoop = 40
	// framelessGain is what a run saves by skipping the prologue and epilogue. moveSize is the cost of a move's code,
	// even if it never runs.
	framelessGain, moveSize = 6, 0.25
	// sameOdds is the ratio below which two blocks run about equally often.
	sameOdds = 1.2
)

// findFrameless marks the blocks that could run before the prologue or after the epilogue. Their values
// get homes that are not callee-saved, so that a later pass can shrink-wrap the frame.
func (a *liveness) findFrameless() {
	a.frameWeight = 1
	if a.quick || a.blocks[0].usesFrame || len(a.f.Labels) > 0 {
		return
	}
	forest, top := a.graph.Loops(), mir.BlockID(graph.None)
	for i := 0; i < len(a.blocks) && top != 0; i++ {
		b := &a.blocks[i]
		switch l := &a.loops[b.loop]; {
		case !b.usesFrame && (!b.header || l.end-l.start <= maxFramelessLoop):
		case top == graph.None:
			top = b.id
		default:
			top = a.graph.Dominators().Common(top, b.id)
		}
	}
	if top <= 0 {
		return
	}
	// The moves to callee-saved units are best made once, and before the values that need them are made.
	tree, weight := a.graph.Dominators(), func(id mir.BlockID) float32 { return a.blocks[forest.Index(id)].weight }
	for top != 0 && (forest.Of(top) != graph.NoLoop || len(a.graph.Preds(top)) > 1 || weight(tree.Parent(top)) < sameOdds*weight(top)) {
		top = tree.Parent(top)
	}
	if weight(top) <= maxFramedShare {
		a.frameWeight = weight(top)
		for i := range a.blocks {
			a.blocks[i].frameless = !tree.Dominates(top, a.blocks[i].id)
		}
	}
}

// reviewFrameless drops the frameless marks if they would cause too many moves, or if the values would not fit in
// the caller-saved units.
func (a *liveness) reviewFrameless() {
	if !a.blocks[0].frameless {
		return
	}
	a.renewBudget()
	moves := float32(0)
	a.carried = graph.Cleared(a.carried, len(a.blocks)+1)
	for i := range a.values {
		v := &a.values[i]
		if !v.global || v.origin != stored || !a.blockAt(v.def).frameless {
			continue
		}
		ranges := a.ranges[v.ranges.Start:v.ranges.End]
		a.carry(ranges, a.classes[v.class].one)
		// An argument that lives across a call is moved once in any case.
		for j, r := range ranges {
			if !r.frameless && a.points[r.end-1].calls != a.points[r.start].calls {
				if !v.arrives {
					moves++
				}
				if j < len(ranges)-1 && ranges[len(ranges)-1].frameless && a.usedAfterFrame(v) {
					moves++
				}
				break
			}
		}
	}
	if share := a.frameWeight; moves*(share+moveSize) > framelessGain*(1-share) || a.crowdsFrameless() {
		a.frameWeight = 1
		for i := range a.blocks {
			a.blocks[i].frameless = false
		}
		for i := range a.ranges {
			a.ranges[i].frameless = false
		}
	}
}

// carry counts a value in each frameless block that it is live out of.
func (a *liveness) carry(ranges []liveRange, one load) {
	for i := range ranges {
		if r := &ranges[i]; r.frameless {
			after := a.points[r.end-1].block
			if r.end == a.blocks[after].end {
				after++
			}
			a.carried[a.points[r.start].block] += one
			a.carried[after] -= one
		}
	}
}

// crowdsFrameless reports whether a frameless block would need callee-saved units after all.
func (a *liveness) crowdsFrameless() bool {
	var running, peak load
	for i := range a.blocks {
		running += a.carried[i]
		peak = peak.max(running)
	}
	for i := range a.classes {
		// The first class of a file has all its units.
		if c := &a.classes[i]; int(c.file) == i && c.units&a.f.CalleeSaved != 0 {
			if int(peak.of(c.file)) >= bits.OnesCount64(uint64(c.units&^a.f.CalleeSaved)) {
				return true
			}
		}
	}
	return false
}

// usedAfterFrame reports whether a value is live on an edge that leaves the framed blocks.
func (a *liveness) usedAfterFrame(v *value) bool {
	for _, r := range a.ranges[v.ranges.Start:v.ranges.End] {
		for at := r.start; r.frameless && at < r.end && a.budget > 0; at = a.blockAt(at).end {
			for _, p := range a.predsOf(a.blockAt(at)) {
				if a.budget -= linkCost; !a.blocks[p.from].frameless && at != v.def {
					return true
				}
			}
		}
	}
	return false
}
