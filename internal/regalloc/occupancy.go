package regalloc

import (
	"github.com/lathe-ir/lathe/internal/graph"
	"github.com/lathe-ir/lathe/internal/mir"
)

// marks is what the plan knows of the units somewhere.
type marks struct {
	// claimed is the homes of the webs that are live here. A value that lives across this place would
	// be pushed out of the damaged units. In the needed ones it would be in the way of a fixed use or an
	// idle web, and in the wanted ones of a hint.
	claimed, damaged, needed, wanted mir.UnitSet
}

func (m *marks) add(more *marks) {
	m.claimed |= more.claimed
	m.damaged |= more.damaged
	m.needed |= more.needed
	m.wanted |= more.wanted
}

// load counts the values that need a unit of each file.
type load [maxFiles]int16

// summary lets a range pass a whole block in one step.
type summary struct {
	// somewhere holds the marks of any position. Those that came with a range through the whole block
	// are in everywhere too, and not in its points. Such ranges count in passing, and the rest in peak.
	somewhere, everywhere marks
	peak, passing         load
	clobbered             mir.UnitSet
	entry, end            position
	weight                float32
}

// sumUpBlocks turns the points' loads from differences into counts, and starts the summaries.
func (a *Allocator) sumUpBlocks() {
	a.summaries = graph.Sized(a.summaries, len(a.blocks))
	for i := range a.blocks {
		b, s := &a.blocks[i], &a.summaries[i]
		var running load
		*s = summary{entry: b.entry, end: b.end, weight: b.weight, clobbered: b.clobbered}
		points := a.points[b.entry:b.end]
		for j := range points {
			p := &points[j]
			if p.load != (load{}) {
				for file, change := range p.load {
					running[file] += change
					s.peak[file] = max(s.peak[file], running[file])
				}
			}
			p.load = running
			s.somewhere.add(&p.marks)
		}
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
		view.damaged, view.needed = view.damaged|loop.claimed|loop.damaged, view.needed|loop.needed
		return
	}
	view.benefit += r.benefit
	a.inspectSpan(view, r.start, r.end, class)
}

func (a *Allocator) inspectSpan(view *prospect, start, end position, class *class) {
	file, first, last := class.file%maxFiles, a.points[start].block, a.points[end-1].block
	a.budget -= int(last - first)
	summaries := a.summaries[first : last+1]
	for i := range summaries {
		s := &summaries[i]
		peak, clobbered := s.peak[file], s.clobbered
		if start <= s.entry && s.end <= end {
			view.add(&s.somewhere)
		} else {
			view.add(&s.everywhere)
			peak, clobbered = a.inspectPoints(view, max(start, s.entry), min(end, s.end), file)
		}
		if peak+s.passing[file] >= class.size {
			view.crowds += s.weight
		}
		if clobbered != 0 {
			view.clobbered |= clobbered
			view.calls += s.weight
		}
	}
}

func (a *Allocator) inspectPoints(view *prospect, start, end position, file uint8) (peak int16, clobbered mir.UnitSet) {
	// A value is not harmed by the instruction that defines it.
	view.claimed |= a.points[start].claimed
	peak = a.points[start].load[file%maxFiles]
	points := a.points[start+1 : end]
	a.budget -= len(points)
	for i := range points {
		p := &points[i]
		view.add(&p.marks)
		peak = max(peak, p.load[file%maxFiles])
		if p.clobbers != 0 {
			clobbered |= a.f.Clobbers[p.clobbers-1]
		}
	}
	return peak, clobbered
}

// mark adds marks to the positions from start up to end. A claim counts in the load of a file.
func (a *Allocator) mark(start, end position, m *marks, file uint8) {
	first, last, count := a.points[start].block, a.points[end-1].block, int16(0)
	if file %= maxFiles; m.claimed != 0 {
		count = 1
	}
	a.budget -= int(last - first)
	summaries := a.summaries[first : last+1]
	for i := range summaries {
		s := &summaries[i]
		s.somewhere.add(m)
		if start <= s.entry && s.end <= end {
			s.everywhere.add(m)
			s.passing[file] += count
			continue
		}
		points := a.points[max(start, s.entry):min(end, s.end)]
		a.budget -= len(points)
		for j := range points {
			p := &points[j]
			p.add(m)
			p.load[file] += count
			s.peak[file] = max(s.peak[file], p.load[file])
		}
	}
}

// sumUpLoops adds each block to its loop, and each loop to its parent.
func (a *Allocator) sumUpLoops() {
	for i := range a.blocks {
		if id := a.blocks[i].loop; id != graph.NoLoop {
			s, l := &a.summaries[i], &a.loops[id]
			l.add(&s.somewhere)
			for file, peak := range s.peak {
				l.peak[file] = max(l.peak[file], peak+s.passing[file])
			}
		}
	}
	for id := len(a.loops) - 1; id > 0; id-- {
		l := &a.loops[id]
		parent := &a.loops[l.parent]
		parent.add(&l.marks)
		for file, peak := range l.peak {
			parent.peak[file] = max(parent.peak[file], peak)
		}
	}
}
