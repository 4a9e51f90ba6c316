package regalloc

import (
	"math"
	"slices"

	"github.com/lathe-ir/lathe/internal/graph"
	"github.com/lathe-ir/lathe/internal/mir"
)

type planner struct {
	ties []tie
	// queue holds a web's priority above its name.
	queue     []uint64
	loopHomes []loopHome
	// residents holds a list for each loop. Index zero is none.
	residents []resident
	// unpaid is the callee-saved units that nothing uses yet.
	unpaid mir.UnitSet
}

// loop sums up the points of a loop, inner loops included.
type loop struct {
	claimed, damaged mir.UnitSet
	peak             [maxFiles]int16
	start, end       position
	parent           graph.LoopID
	residents        int32
	// tried is the last web that looked for a home in this loop alone.
	tried mir.VReg
}

// loopHome is a web's home from start up to end.
type loopHome struct {
	start, end position
	unit       mir.Unit
}

// resident is a value that a loop uses, and that is in its home at the loop's header.
type resident struct {
	value mir.VReg
	next  int32
	unit  mir.Unit
}

// plan gives homes to webs.
func (a *Allocator) plan() {
	a.queue, a.loopHomes, a.residents = a.queue[:0], a.loopHomes[:0], append(a.residents[:0], resident{})
	a.unpaid = a.f.CalleeSaved
	for i := range a.webs {
		switch w := &a.webs[i]; {
		case w.first == 0:
		case w.planned:
			a.queue = append(a.queue, uint64(math.Float32bits(a.priority(w)))<<32|uint64(^uint32(i)))
		default:
			a.reserveRoom(w, a.values[i].class)
		}
	}
	for at := 1; at < len(a.points); at++ {
		p, before := &a.points[at], &a.points[at-1]
		for file := range p.load {
			p.load[file] += before.load[file]
		}
	}
	a.sumUpLoops(func(l *loop, p *point) { l.damaged |= p.damaged })
	slices.Sort(a.queue)
	for _, key := range slices.Backward(a.queue) {
		if a.budget > 0 {
			a.findHome(mir.VReg(^uint32(key)))
		}
	}
	a.sumUpLoops(func(l *loop, p *point) {
		l.claimed |= p.claimed
		for file, load := range p.load {
			l.peak[file] = max(l.peak[file], load)
		}
	})
}

// sumUpLoops adds each point to its loop, and each loop to its parent as if it were a point.
func (a *Allocator) sumUpLoops(add func(*loop, *point)) {
	for i := range a.blocks {
		if b := &a.blocks[i]; b.loop != graph.NoLoop {
			for at := b.entry; at < b.end; at++ {
				add(&a.loops[b.loop], &a.points[at])
			}
		}
	}
	for id := len(a.loops) - 1; id > 0; id-- {
		l := &a.loops[id]
		a.points[0] = point{claimed: l.claimed, damaged: l.damaged, load: l.peak}
		add(&a.loops[l.parent], &a.points[0])
	}
}

// hintReach is how far before its end a short-lived web warns others off the unit that it wants.
const hintReach = 16

// reserveRoom counts a web that lives within one block. The scan chooses its unit.
func (a *Allocator) reserveRoom(w *web, class mir.Class) {
	start, end := a.ranges[w.first].start, a.ranges[w.last].end
	a.addLoad(class, start, end)
	if w.hint != noUnit {
		for at := max(start, end-hintReach); at < end; at++ {
			a.points[at].wanted |= 1 << w.hint
		}
	}
}

// remakeShare is what running a recipe costs, against a load.
const remakeShare = 0.5

func (a *Allocator) priority(w *web) float32 {
	benefit, size := float32(0), position(8)
	for i := w.first; i != 0; i = a.ranges[i].next {
		if r := &a.ranges[i]; !r.idle {
			benefit += r.benefit
			size += r.end - r.start
		}
	}
	if a.values[a.ranges[w.first].value].origin == remade {
		benefit *= remakeShare
	}
	return benefit / float32(math.Sqrt(float64(size)))
}

// loopLevels is how many of the loops around a use may be tried for a home.
const loopLevels = 3

func (a *Allocator) findHome(leader mir.VReg) {
	w := &a.webs[leader]
	if w.home = a.claim(leader, w.first, never, 0); w.home != noUnit {
		return
	}
	w.homes.Start = int32(len(a.loopHomes))
	for i, housed := w.first, position(0); i != 0; i = a.ranges[i].next {
		r := &a.ranges[i]
		if r.idle || r.start < housed {
			continue
		}
		if home, ok := a.findLoopHome(leader, i, a.blockAt(r.start).loop, loopLevels); ok {
			a.loopHomes, housed = append(a.loopHomes, home), home.end
		}
	}
	w.homes.End = int32(len(a.loopHomes))
}

// findLoopHome tries the loops around a range, from the outside in, unless an earlier range has.
func (a *Allocator) findLoopHome(leader mir.VReg, first int32, id graph.LoopID, levels int) (loopHome, bool) {
	l, w := &a.loops[id], &a.webs[leader]
	if id == graph.NoLoop || levels == 0 || l.tried == leader ||
		l.start <= a.ranges[w.first].start && a.ranges[w.last].end <= l.end {
		return loopHome{}, false
	}
	l.tried = leader
	if home, ok := a.findLoopHome(leader, first, l.parent, levels-1); ok {
		return home, true
	}
	entering := float32(0)
	for _, p := range a.predsOf(a.blockAt(l.start)) {
		if a.blocks[p.from].entry < l.start {
			entering += p.weight
		}
	}
	unit := a.claim(leader, first, l.end, entering)
	return loopHome{l.start, l.end, unit}, unit != noUnit
}

// prospect is what a web would meet in some of its ranges.
type prospect struct {
	// It cannot have the claimed units. It would be stored and loaded around calls in the clobbered
	// ones, be moved aside or kept out of a loop in the damaged ones, and displace a hint in the wanted.
	claimed, clobbered, damaged, wanted mir.UnitSet
	benefit, callCost, crowdCost        float32
}

// claim finds and marks a home for the ranges from first on that start before limit, if one is worth
// more than cost.
func (a *Allocator) claim(leader mir.VReg, first int32, limit position, cost float32) mir.Unit {
	w, class := &a.webs[leader], &a.classes[a.values[leader].class]
	var view prospect
	for i := first; i != 0 && a.ranges[i].start < limit; i = a.ranges[i].next {
		if a.inspect(&view, &a.ranges[i], class); class.units&^view.claimed == 0 {
			return noUnit
		}
	}
	free := class.units &^ view.claimed
	if cost += 2 * view.crowdCost; free&^view.clobbered == 0 {
		cost += view.callCost
	}
	if cost > 0 && cost >= view.benefit {
		return noUnit
	}
	free = prefer(free, ^view.clobbered)
	free = prefer(free, ^view.damaged)
	free = prefer(free, only(w.latest))
	free = prefer(free, only(w.hint))
	free = prefer(free, ^a.unpaid)
	unit := class.first(prefer(free, ^view.wanted))
	a.unpaid &^= 1 << unit
	w.latest = unit
	for i := first; i != 0 && a.ranges[i].start < limit; i = a.ranges[i].next {
		a.occupy(&a.ranges[i], unit, class.file%maxFiles)
	}
	return unit
}

func (a *Allocator) inspect(view *prospect, r *liveRange, class *class) {
	points, file := a.points[r.start:r.end], class.file%maxFiles
	a.budget -= len(points)
	if r.idle {
		for i := range points {
			view.damaged |= points[i].claimed | points[i].damaged
		}
		return
	}
	view.benefit += r.benefit
	// One eviction serves for all the calls, or all the crowded points, of a block.
	callBlock, crowdBlock := int32(-1), int32(-1)
	claimed, damaged, wanted := view.claimed, view.damaged, view.wanted
	for i := range points {
		p := &points[i]
		claimed |= p.claimed
		if p.load[file] >= class.size && p.block != crowdBlock {
			crowdBlock = p.block
			view.crowdCost += a.blocks[p.block].weight
		}
		if i == 0 {
			continue
		}
		damaged, wanted = damaged|p.damaged, wanted|p.wanted
		if p.clobbers != 0 {
			view.clobbered |= a.f.Clobbers[p.clobbers-1]
			if p.block != callBlock {
				callBlock = p.block
				view.callCost += a.blocks[p.block].weight
			}
		}
	}
	view.claimed, view.damaged, view.wanted = claimed, damaged, wanted
}

func (a *Allocator) occupy(r *liveRange, unit mir.Unit, file uint8) {
	points, bit := a.points[r.start:r.end], only(unit)
	if r.idle {
		for i := range points {
			points[i].damaged |= bit
		}
		return
	}
	for i := range points {
		points[i].claimed |= bit
		points[i].load[file]++
	}
	if b := a.blockAt(r.start); b.header && b.entry == r.start {
		l := &a.loops[b.loop]
		a.residents = append(a.residents, resident{r.value, l.residents, unit})
		l.residents = int32(len(a.residents) - 1)
	}
}

// only returns the set of one unit, which is empty for noUnit.
func only(unit mir.Unit) mir.UnitSet { return 1 << unit }

// prefer narrows a set of units to the better ones, if it has any.
func prefer(units, better mir.UnitSet) mir.UnitSet {
	if units&better != 0 {
		return units & better
	}
	return units
}

// first returns the class's most preferred unit in a set, or noUnit.
func (c *class) first(units mir.UnitSet) mir.Unit {
	for _, unit := range c.order {
		if units.Has(unit) {
			return unit
		}
	}
	return noUnit
}
