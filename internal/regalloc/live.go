package regalloc

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/graph"
	"github.com/lathe-ir/lathe/internal/mir"
)

type lifetimes struct {
	// ranges holds each value's ranges together and in order. Index zero is none.
	ranges []liveRange

	// The state of the search for one value, by block: a bit if it is live on entry, and its name if
	// it is live at the end.
	liveIn  []uint64
	liveOut []mir.VReg
	pending []int32
}

// liveRange is the positions from start up to end. It crosses no loop's boundary unless it is idle,
// and its blocks are all frameless or none is.
type liveRange struct {
	start, end position
	value      mir.VReg
	next       int32 // in its web
	// benefit is the weight of the loads and stores that a register saves here.
	benefit float32
	// loop is the innermost one around it, which for an idle range is the parent of the loop that it is.
	loop graph.LoopID
	home mir.Unit
	// idle says that the range is a whole loop that does not mention the value.
	idle, frameless bool
}

// repeatShare is the part of a load that a block's later uses cost: often they find the value at hand.
const repeatShare = 0.5

// findLifetimes gives each value its ranges.
func (a *Allocator) findLifetimes() {
	a.ranges = append(a.ranges[:0], liveRange{home: noUnit})
	a.liveIn = graph.Filled(a.liveIn, len(a.blocks)/64+1, 0)
	a.liveOut = graph.Filled(a.liveOut, len(a.blocks), 0)
	for i := range a.values {
		v, reg := &a.values[i], mir.VReg(i)
		if v.def == 0 || v.origin >= floating {
			continue
		}
		first := int32(len(a.ranges))
		if v.global {
			a.traceRanges(reg, a.markLive(reg))
		} else {
			b := a.blockAt(v.def)
			r := liveRange{start: v.def, end: v.def + 1, value: reg, loop: b.loop, home: noUnit, frameless: b.frameless}
			if v.last != 0 {
				r.end = a.refs[v.last].at
				r.benefit = b.weight * (2 + repeatShare*float32(min(v.last-v.next, 1)))
			}
			a.ranges = append(a.ranges, r)
		}
		last := int32(len(a.ranges)) - 1
		v.ranges, v.current = mir.Span{Start: first, End: last + 1}, first
		w := &a.webs[i]
		w.first, w.last, w.planned = first, last, v.global || w.planned && v.last != 0
		w.bytes = storedBytes(a.f.VRegs[i].Type)
	}
}

// markLive walks back from each use to the definition. It returns the last block that it marks.
func (a *Allocator) markLive(reg mir.VReg) (last int32) {
	v := &a.values[reg]
	home, pending := a.points[v.def].block, a.pending[:0]
	liveIn, liveOut := a.liveIn, a.liveOut
	liveIn[home>>6] |= 1 << (home & 63)
	last = home
	for r := v.next; r != 0; r = a.refs[r].next {
		b := a.points[a.refs[r].at].block
		if a.refs[r].argument {
			liveOut[b] = reg
		}
		if liveIn[b>>6]>>(b&63)&1 == 0 {
			liveIn[b>>6] |= 1 << (b & 63)
			pending = append(pending, b)
		}
	}
	for len(pending) > 0 {
		b := pending[len(pending)-1]
		pending, last = pending[:len(pending)-1], max(last, b)
		if b < home {
			a.undefined(reg)
			break
		}
		for _, p := range a.predsOf(&a.blocks[b]) {
			liveOut[p.from] = reg
			if liveIn[p.from>>6]>>(p.from&63)&1 == 0 {
				liveIn[p.from>>6] |= 1 << (p.from & 63)
				pending = append(pending, p.from)
			}
		}
	}
	a.pending = pending
	return last
}

// traceRanges turns the marked blocks into ranges, and clears the marks.
func (a *Allocator) traceRanges(reg mir.VReg, lastBlock int32) {
	v := &a.values[reg]
	use := &a.refs[v.next]
	open, openLoop := liveRange{value: reg}, graph.LoopID(graph.None)
	for word := a.points[v.def].block >> 6; word <= lastBlock>>6; word++ {
		marks := a.liveIn[word]
		a.liveIn[word] = 0
		for ; marks != 0; marks &= marks - 1 {
			index := word<<6 + int32(bits.TrailingZeros64(marks))
			b := &a.blocks[index]
			if b.entry < open.end {
				continue
			}
			start := max(b.entry, v.def)
			if start != open.end || b.loop != openLoop || b.frameless != open.frameless {
				if open.end != 0 {
					open.next = int32(len(a.ranges)) + 1
					a.ranges = append(a.ranges, open)
				}
				open, openLoop = liveRange{start: start, value: reg, loop: b.loop, home: noUnit, frameless: b.frameless}, b.loop
				if end := a.loops[b.loop].end; b.header && v.def < b.entry && use.at >= end {
					open.end, open.idle, open.loop = end, true, a.loops[b.loop].parent
					continue
				}
			}
			if v.def > b.entry && v.origin == stored {
				open.benefit += b.weight
			}
			for share := float32(1); use.at < b.end; use = &a.refs[use.next] {
				open.end = use.at
				if !use.argument {
					open.benefit += b.weight * share
					share = repeatShare
				}
			}
			if a.liveOut[index] == reg {
				open.end = b.end
			}
		}
	}
	a.ranges = append(a.ranges, open)
}

// rangeAt returns the value's last range that starts at or before a position, or else its first.
func (a *Allocator) rangeAt(v *value, at position) *liveRange {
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

// liveAt reports whether a value is needed just after a position.
func (a *Allocator) liveAt(v *value, at position) bool {
	r := a.rangeAt(v, at)
	return r.start <= at && at < r.end
}
