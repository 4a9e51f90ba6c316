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
	a.summaries = graph.Sized(a.summaries, len(a.blocks))
	clear(a.summaries)
	for i := range a.blocks {
		b, s := &a.blocks[i], &a.summaries[i]
		s.entry, s.end, s.weight, s.clobbered = b.entry, b.end, b.weight, b.clobbered
		if b.clobbered != 0 {
			s.callWeight = b.weight
		}
		var running, peak load
		points := a.points[b.entry:b.end]
		for j := range points {
			p := &points[j]
			running += p.load
			p.load, peak = running, peak.max(running)
			s.somewhere.add(&p.marks)
		}
		s.peak = peak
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
	if s := &summaries[0]; start > s.entry {
		a.inspectPoints(view, s, start, min(end, s.end), class)
		summaries = summaries[1:]
	}
	last := len(summaries) - 1
	if last >= 0 && summaries[last].end > end {
		view.pass(summaries[:last], class)
		a.inspectPoints(view, &summaries[last], summaries[last].entry, end, class)
	} else if last >= 0 {
		view.pass(summaries, class)
	}
}

// summariesOf returns those of the blocks that hold any of the positions from start up to end.
func (a *Allocator) summariesOf(start, end position) []summary {
	first, last := a.points[start].block, a.points[end-1].block
	a.budget -= int(last - first)
	return a.summaries[first : last+1]
}

// pass adds whole blocks to a prospect.
func (p *prospect) pass(summaries []summary, class *class) {
	shift, size := class.file%maxFiles*loadBits, class.size
	for i := range summaries {
		s := &summaries[i]
		p.add(&s.somewhere)
		p.meet(s.weight, int16((s.peak+s.passing)>>shift) >= size, s.callWeight, s.clobbered)
	}
}

// meet adds the crowd and the calls of one block.
func (p *prospect) meet(weight float32, crowded bool, callWeight float32, clobbered mir.UnitSet) {
	if crowded {
		p.crowds += weight
	}
	p.clobbered |= clobbered
	p.calls += callWeight
}

// inspectPoints adds a part of one block to a prospect.
func (a *Allocator) inspectPoints(view *prospect, s *summary, start, end position, class *class) {
	view.add(&s.everywhere)
	// A value is not harmed by the instruction that defines it.
	view.marks[claimed] |= a.points[start].marks[claimed]
	peak, clobbered, callWeight := a.points[start].load.of(class.file), mir.UnitSet(0), float32(0)
	points := a.points[start+1 : end]
	a.budget -= len(points)
	for i := range points {
		p := &points[i]
		view.add(&p.marks)
		peak = max(peak, p.load.of(class.file))
		if p.clobbers != 0 {
			clobbered, callWeight = clobbered|a.f.Clobbers[p.clobbers-1], s.callWeight
		}
	}
	view.meet(s.weight, peak+s.passing.of(class.file) >= class.size, callWeight, clobbered)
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
		points, peak := a.points[max(start, s.entry):min(end, s.end)], s.peak
		a.budget -= len(points)
		for j := range points {
			p := &points[j]
			p.marks[kind] |= units
			p.load += more
			peak = peak.max(p.load)
		}
		s.peak = peak
	}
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
