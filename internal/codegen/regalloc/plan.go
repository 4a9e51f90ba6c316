package regalloc

import (
	"math"
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
)

// planner needs webs. It gives their live ranges a home register where it finds one, and lists each loop's
// residents.
type planner struct {
	*liveness
	*plan
	pieces []piece
	// queue is a heap. Each key has a piece's priority in its high bits, and the complement of its index in the low
	// ones.
	queue []uint64
}

// plan is what the planner tells the scan.
type plan struct {
	summaries []summary // by block, if any web is planned
	// residents holds a list for each loop. Index zero is none.
	residents []resident
	// unpaid is the callee-saved units that nothing uses yet, whose first use costs a save in the prologue.
	unpaid mir.UnitSet
}

// piece is the ranges of a web that lie in one loop, and that would share a home.
type piece struct {
	web   mir.VReg
	first int32
	loop  graph.LoopID
	// entryCost is the weight of the loads that bring it to its home.
	entryCost float32
}

// rangeIn returns the range with that index if it starts before a position, and otherwise nil. To visit a piece's
// ranges, follow the links from its first until rangeIn passes the end of its loop.
func (a *planner) rangeIn(index int32, end position) *liveRange {
	if r := &a.ranges[index]; r.start < end {
		return r
	}
	return nil
}

// loop sums up the points of a loop, inner loops included.
type loop struct {
	marks
	peak       load
	start, end position
	parent     graph.LoopID
	residents  int32
	// entered is the weight of the edges into its header from outside. boost is the factor applied to the frequencies
	// within it.
	entered, boost float32
}

// resident is a value that a loop uses, and that is in its home at the loop's header.
type resident struct {
	value mir.VReg
	next  int32
	unit  mir.Unit
}

func (a *planner) reset() {
	a.pieces, a.queue, a.residents = a.pieces[:0], a.queue[:0], append(a.residents[:0], resident{})
	a.summaries, a.unpaid = a.summaries[:0], a.f.CalleeSaved
}

// run gives homes to ranges. It overwrites the list of definitions.
func (a *planner) run() {
	a.renewBudget()
	planned := a.defs[:0]
	for _, reg := range a.defs {
		switch v, w := &a.values[reg], &a.webs[reg]; {
		case v.web != reg:
		case w.planned:
			planned = append(planned, reg)
		default:
			a.reserveRoom(v, w)
		}
	}
	if len(planned) == 0 {
		return
	}
	a.sumUpBlocks()
	a.pieces, a.queue = slices.Grow(a.pieces, 2*len(planned)), slices.Grow(a.queue, len(planned))
	for _, reg := range planned {
		w := &a.webs[reg]
		if w.hint != noUnit {
			a.announceHint(w)
		}
		a.enqueue(piece{web: reg, first: w.first})
	}
	for len(a.queue) > 0 && a.budget > 0 {
		if p := a.dequeue(); !a.assign(p) {
			a.split(p)
		}
	}
	a.sumUpLoops()
}

// hintReach is how many positions before its end a short-lived web marks its hinted unit, so that other webs avoid it.
const hintReach = 16

// reserveRoom adds a web that lives within one block to the register pressure. The scan chooses its unit.
func (a *planner) reserveRoom(leader *value, w *web) {
	start, end := leader.def, a.endOf(leader, w)
	if a.addLoad(leader.class, start, end); w.hint == noUnit {
		return
	}
	points := a.points[max(start, end-hintReach):end]
	for i := range points {
		points[i].marks[wanted] |= only(w.hint % 64)
	}
}

// announceHint marks a web's hinted unit in the ranges where it could have it, so that other webs avoid it.
func (a *planner) announceHint(w *web) {
	for i := w.first; i != 0 && a.budget > 0; i = a.ranges[i].next {
		if r := &a.ranges[i]; a.points[r.start].calls == a.points[r.end-1].calls {
			a.mark(r.start, r.end, wanted, only(a.hintIn(w, r)), 0)
		}
	}
}

// hintIn returns the unit that a web prefers in one of its ranges. Before the prologue, that is the one in which it
// arrives.
func (a *planner) hintIn(w *web, r *liveRange) mir.Unit {
	if first := &a.values[a.ranges[w.first].value]; r.frameless && first.arrives {
		return first.bornIn
	}
	return w.hint
}

// remakeShare is the cost of rematerialising a value, relative to reloading it.
const remakeShare = 0.5

func (a *planner) enqueue(p piece) {
	benefit, size := -p.entryCost, position(8)
	end := a.loops[p.loop].end
	for r := a.rangeIn(p.first, end); r != nil; r = a.rangeIn(r.next, end) {
		if !r.idle {
			benefit += r.benefit
			size += r.end - r.start
		}
		a.budget -= linkCost
	}
	if a.values[a.ranges[p.first].value].origin == remade {
		benefit *= remakeShare
	}
	// The priority hardly falls with length, because a long web that finds no unit is the most costly to split.
	priority := max(benefit, 0) / float32(math.Sqrt(math.Sqrt(float64(size))))
	key, i := uint64(math.Float32bits(priority))<<32|uint64(^uint32(len(a.pieces))), len(a.queue)
	a.pieces, a.queue = append(a.pieces, p), append(a.queue, key)
	queue := a.queue
	for ; i > 0 && queue[(i-1)>>1] < key; i = (i - 1) >> 1 {
		queue[i] = queue[(i-1)>>1]
	}
	queue[i] = key
}

func (a *planner) dequeue() piece {
	queue, last := a.queue, len(a.queue)-1
	top, key, i := queue[0], queue[last], 0
	for child := 1; child < last; i, child = child, 2*child+1 {
		// The last key is still in its place, and is harmless there.
		_, greater := bits.Sub64(queue[child], queue[child+1], 0)
		child += int(greater)
		if queue[child] <= key {
			break
		}
		queue[i] = queue[child]
	}
	queue[i], a.queue = key, queue[:last]
	return a.pieces[^uint32(top)]
}

// split puts a piece that found no home back in the queue, as one for each inner loop that uses it.
func (a *planner) split(p piece) {
	done := position(0)
	for i := p.first; a.ranges[i].start < a.loops[p.loop].end && a.budget > 0; i = a.ranges[i].next {
		r := &a.ranges[i]
		if r.loop == p.loop || r.start < done {
			continue
		}
		id := r.loop
		for ; a.loops[id].parent != p.loop; id = a.loops[id].parent {
			a.budget -= linkCost
		}
		part := piece{web: p.web, first: i, loop: id}
		if r.start == a.loops[id].start {
			part.entryCost = a.loops[id].entered
		}
		a.enqueue(part)
		done = a.loops[id].end
	}
}
