package regalloc

import (
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
)

// marks holds, for each kind of mark, the units that have it at one position or in one block.
type marks [numMarks]mir.UnitSet

type mark uint8

const (
	occupied mark = iota // the homes of the webs that are live here
	damaged              // the units that a call or a fixed operand overwrites, so that a value live across would be evicted
	needed               // the units in which a value would block a fixed use or an idle web
	wanted               // the units that another value has a hint for
	numMarks
)

func (m *marks) add(more *marks) {
	m[occupied] |= more[occupied]
	m[damaged] |= more[damaged]
	m[needed] |= more[needed]
	m[wanted] |= more[wanted]
}

// load is the register pressure of each register file, packed as lanes of one word.
type load uint64

const loadBits = 64 / maxFiles

func (l load) of(file uint8) int16 { return int16(l >> (file % maxFiles * loadBits)) }

// max returns the greater count for each file.
func (l load) max(other load) load {
	const signs = 0x8000_8000_8000_8000
	notLess := ((l | signs) - other) & signs
	return other ^ (l^other)&(notLess-notLess>>(loadBits-1))
}

// summary lets a range pass a whole block in one step.
type summary struct {
	// somewhere is the union of the marks at all the block's positions. A range that spans the whole block is recorded
	// once, in everywhere, and not at each position. Such ranges count towards the pressure in passing, and all others
	// in peak.
	somewhere, everywhere marks
	peak, passing         load
	clobbered             mir.UnitSet
	entry, end            position
	// callWeight is its weight if it makes a call, and otherwise zero.
	weight, callWeight float32
}

// sumUpBlocks turns the register pressure at each position from differences into counts, and starts the summaries.
func (a *planner) sumUpBlocks() {
	a.summaries = graph.Cleared(a.summaries, len(a.blocks))
	for i := range a.blocks {
		b, s := &a.blocks[i], &a.summaries[i]
		s.entry, s.end, s.weight, s.clobbered = b.entry, b.end, b.weight, b.clobbered
		if b.clobbered != 0 {
			s.callWeight = b.weight
		}
		var running, peak load
		var damage, needs, wants mir.UnitSet
		points := a.points[b.entry:b.end]
		for j := range points {
			p := &points[j]
			running += p.load
			p.load, peak = running, peak.max(running)
			damage, needs, wants = damage|p.marks[damaged], needs|p.marks[needed], wants|p.marks[wanted]
		}
		s.peak, s.somewhere[damaged], s.somewhere[needed], s.somewhere[wanted] = peak, damage, needs, wants
	}
}

// prospect sums up the interference, calls and register pressure in some of a web's ranges.
type prospect struct {
	marks
	// clobbered is the damaged units that calls destroy.
	clobbered mir.UnitSet
	// Calls and points of high register pressure are weighted once for each block, since one eviction serves for all
	// those in the block.
	benefit, calls, crowds float32
}

func (p *prospect) merge(more *prospect) {
	p.add(&more.marks)
	p.clobbered |= more.clobbered
	p.benefit, p.calls, p.crowds = p.benefit+more.benefit, p.calls+more.calls, p.crowds+more.crowds
}

// inspectIdle adds an idle range to a prospect.
func (a *planner) inspectIdle(view *prospect, r *liveRange, class *class) {
	var loop prospect
	a.inspect(&loop, r.start, r.end, class)
	view.marks[damaged] |= loop.marks[occupied] | loop.marks[damaged]
	view.marks[needed] |= loop.marks[needed]
}

// inspect adds the positions from start up to end to a prospect.
func (a *planner) inspect(view *prospect, start, end position, class *class) {
	summaries := a.summariesOf(start, end)
	if s := &summaries[0]; start > s.entry {
		a.inspectPart(view, s, start, min(end, s.end), class)
		summaries = summaries[1:]
	}
	whole := len(summaries)
	if whole > 0 && summaries[whole-1].end > end {
		whole--
		a.inspectPart(view, &summaries[whole], summaries[whole].entry, end, class)
	}
	if whole > 0 {
		view.pass(summaries[:whole], class)
	}
}

// pass adds whole blocks to a prospect.
func (p *prospect) pass(summaries []summary, class *class) {
	file := class.one<<loadBits - class.one
	crowd, crowds, calls := class.one*load(class.size), p.crowds, p.calls
	homes, damage, needs, wants, clobbered := p.marks[occupied], p.marks[damaged], p.marks[needed], p.marks[wanted], p.clobbered
	for i := range summaries {
		s := &summaries[i]
		homes, damage, needs, wants = homes|s.somewhere[occupied], damage|s.somewhere[damaged], needs|s.somewhere[needed], wants|s.somewhere[wanted]
		if clobbered, calls = clobbered|s.clobbered, calls+s.callWeight; (s.peak+s.passing)&file >= crowd {
			crowds += s.weight
		}
	}
	p.marks[occupied], p.marks[damaged], p.marks[needed], p.marks[wanted] = homes, damage, needs, wants
	p.clobbered, p.crowds, p.calls = clobbered, crowds, calls
}

// inspectPart adds a part of one block to a prospect.
func (a *planner) inspectPart(view *prospect, s *summary, start, end position, class *class) {
	points, file := a.points[start:end], class.one<<loadBits-class.one
	a.budget -= len(points)
	// The instruction that defines a value does not clobber it.
	homes, peak := s.everywhere[occupied]|points[0].marks[occupied], points[0].load&file
	damage, needs, wants := s.everywhere[damaged], s.everywhere[needed], s.everywhere[wanted]
	for i := 1; i < len(points); i++ {
		p := &points[i]
		homes, damage, needs, wants = homes|p.marks[occupied], damage|p.marks[damaged], needs|p.marks[needed], wants|p.marks[wanted]
		peak = max(peak, p.load&file)
	}
	view.marks[occupied] |= homes
	view.marks[damaged] |= damage
	view.marks[needed] |= needs
	view.marks[wanted] |= wants
	if (peak+s.passing)&file >= class.one*load(class.size) {
		view.crowds += s.weight
	}
	if points[0].calls != points[len(points)-1].calls {
		view.clobbered, view.calls = view.clobbered|s.clobbered, view.calls+s.callWeight
	}
}

// summariesOf returns those of the blocks that hold any of the positions from start up to end.
func (a *planner) summariesOf(start, end position) []summary {
	first, last := a.points[start].block, a.points[end-1].block
	a.budget -= int(last - first)
	return a.summaries[first : last+1]
}

// mark marks some units at the positions from start up to end, and adds to the load there.
func (a *planner) mark(start, end position, kind mark, units mir.UnitSet, more load) {
	kind %= numMarks
	summaries := a.summariesOf(start, end)
	for i := range summaries {
		s := &summaries[i]
		s.somewhere[kind] |= units
		if start <= s.entry && s.end <= end {
			s.everywhere[kind] |= units
			s.passing += more
			continue
		}
		points := a.points[max(start, s.entry):min(end, s.end)]
		a.budget -= len(points)
		s.peak = s.peak.max(markPoints(points, kind, units, more))
	}
}

// markPoints marks single positions. It returns their greatest register pressure, in the register file that more
// adds to.
func markPoints(points []point, kind mark, units mir.UnitSet, more load) (peak load) {
	file := more<<loadBits - more
	for i := range points {
		p := &points[i]
		p.marks[kind%numMarks] |= units
		p.load += more
		peak = max(peak, p.load&file)
	}
	return peak
}

// sumUpLoops adds each block to its loop, and each loop to its parent.
func (a *planner) sumUpLoops() {
	for i := range a.blocks {
		if id := a.blocks[i].loop; id != graph.NoLoop {
			s, l := &a.summaries[i], &a.loops[id]
			l.add(&s.somewhere)
			l.peak = l.peak.max(s.peak + s.passing)
		}
	}
	for id := len(a.loops) - 1; id > 0; id-- {
		l := &a.loops[id]
		parent := &a.loops[l.parent]
		parent.add(&l.marks)
		parent.peak = parent.peak.max(l.peak)
	}
}
