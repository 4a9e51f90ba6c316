package regalloc

import (
	"github.com/lathe-ir/lathe/internal/graph"
	"github.com/lathe-ir/lathe/internal/mir"
)

// marks is what the plan knows of the units somewhere.
type marks [numMarks]mir.UnitSet

type mark uint8

const (
	claimed mark = iota // the homes of the webs that are live here
	damaged             // a value that lives across this place would be pushed out of these
	needed              // in these it would be in the way of a fixed use or an idle web
	wanted              // and in these of a hint
	numMarks
)

func (m *marks) add(more *marks) {
	m[claimed] |= more[claimed]
	m[damaged] |= more[damaged]
	m[needed] |= more[needed]
	m[wanted] |= more[wanted]
}

// load counts the values that need a unit of each file, in lanes of one word.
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
	// somewhere holds the marks of any position. Those that came with a range through the whole block
	// are in everywhere too, and not in its points. Such ranges count in passing, and the rest in peak.
	somewhere, everywhere marks
	peak, passing         load
	clobbered             mir.UnitSet
	entry, end            position
	// callWeight is its weight if it makes a call, and otherwise zero.
	weight, callWeight float32
}

// sumUpBlocks turns the points' loads from differences into counts, and starts the summaries.
func (a *Allocator) sumUpBlocks() {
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

// prospect is what a web would meet in some of its ranges.
type prospect struct {
	marks
	// clobbered is the damaged units that calls destroy.
	clobbered mir.UnitSet
	// The weights of the calls and the crowded points are those of their blocks, since one eviction
	// serves for all in a block.
	benefit, calls, crowds float32
}

func (p *prospect) merge(more *prospect) {
	p.add(&more.marks)
	p.clobbered |= more.clobbered
	p.benefit, p.calls, p.crowds = p.benefit+more.benefit, p.calls+more.calls, p.crowds+more.crowds
}

// inspect adds a range to a prospect.
func (a *Allocator) inspect(view *prospect, r *liveRange, class *class) {
	if r.idle {
		var loop prospect
		a.inspectSpan(&loop, r.start, r.end, class)
		view.marks[damaged], view.marks[needed] = view.marks[damaged]|loop.marks[claimed]|loop.marks[damaged], view.marks[needed]|loop.marks[needed]
		return
	}
	view.benefit += r.benefit
	a.inspectSpan(view, r.start, r.end, class)
}

func (a *Allocator) inspectSpan(view *prospect, start, end position, class *class) {
	summaries := a.summariesOf(start, end)
	shift := class.file % maxFiles * loadBits
	for i := range summaries {
		s := &summaries[i]
		peak, clobbered, callWeight := int16(s.peak>>shift), s.clobbered, s.callWeight
		if start <= s.entry && s.end <= end {
			view.add(&s.somewhere)
		} else {
			view.add(&s.everywhere)
			points := a.points[max(start, s.entry):min(end, s.end)]
			a.budget -= len(points)
			if peak = view.addPoints(points, shift); points[0].calls == points[len(points)-1].calls {
				clobbered, callWeight = 0, 0
			}
		}
		if peak+int16(s.passing>>shift) >= class.size {
			view.crowds += s.weight
		}
		view.clobbered, view.calls = view.clobbered|clobbered, view.calls+callWeight
	}
}

// summariesOf returns those of the blocks that hold any of the positions from start up to end.
func (a *Allocator) summariesOf(start, end position) []summary {
	first, last := a.points[start].block, a.points[end-1].block
	a.budget -= int(last - first)
	return a.summaries[first : last+1]
}

// addPoints adds the marks of a part of a block, and returns its greatest load in the file at shift.
func (m *marks) addPoints(points []point, shift uint8) int16 {
	// A value is not harmed by the instruction that defines it.
	claims, peak := points[0].marks[claimed], int16(points[0].load>>(shift%64))
	var damage, needs, wants mir.UnitSet
	for i := 1; i < len(points); i++ {
		p := &points[i]
		claims, damage, needs, wants = claims|p.marks[claimed], damage|p.marks[damaged], needs|p.marks[needed], wants|p.marks[wanted]
		peak = max(peak, int16(p.load>>(shift%64)))
	}
	m[claimed], m[damaged], m[needed], m[wanted] = m[claimed]|claims, m[damaged]|damage, m[needed]|needs, m[wanted]|wants
	return peak
}

// mark marks some units at the positions from start up to end, and adds to the load there.
func (a *Allocator) mark(start, end position, kind mark, units mir.UnitSet, more load) {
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

// markPoints returns the greatest load among the points in the file that more adds to.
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
func (a *Allocator) sumUpLoops() {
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
