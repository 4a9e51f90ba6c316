package regalloc

import (
	"math"
	"math/bits"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
)

func lowest(units mir.UnitSet) mir.Unit { return mir.Unit(bits.TrailingZeros64(uint64(units))) % 64 }

// attach records that a unit which nothing holds now has a value.
func (a *registers) attach(unit mir.Unit, reg mir.VReg) {
	v, bit := &a.values[reg], only(unit)
	if a.filled&bit != 0 {
		a.values[a.holder[unit%64]].where &^= bit
	}
	a.holder[unit%64] = reg
	a.filled |= bit
	if v.where == 0 || v.origin >= floating {
		v.unit = unit
		if v.origin < floating {
			a.held |= bit
		}
	}
	v.where |= bit
}

// settle makes one of the units that hold a value its own, so that the unit is no longer a spare copy that may be
// overwritten.
func (a *registers) settle(v *value, unit mir.Unit) {
	a.held = a.held&^only(v.unit) | only(unit)
	v.unit = unit
}

// forget records that units are overwritten. Their values fall back on other copies.
func (a *registers) forget(units mir.UnitSet) {
	for rest := units & a.filled; rest != 0; rest &= rest - 1 {
		unit := lowest(rest)
		v := &a.values[a.holder[unit]]
		v.where &^= units
		if v.where != 0 && a.held.Has(unit) {
			a.settle(v, lowest(v.where))
		}
	}
	a.filled &^= units
	a.held &^= units
}

// release frees the units of a value that is no longer needed in them.
func (a *registers) release(v *value) {
	a.filled &^= v.where
	a.held &^= v.where
	v.where, v.dirty = 0, false
}

// define records that the latest instruction defines a value in a free unit.
func (a *registers) define(reg mir.VReg, unit mir.Unit) {
	v := &a.values[reg]
	a.f.Written |= only(unit)
	if v.last == 0 {
		a.forget(only(unit))
		return
	}
	a.attach(unit, reg)
	v.born, v.bornIn, v.dirty = int32(len(a.code)), unit, v.origin == stored
	a.webs[v.web].latest = unit
}

// nextUse returns the position of a value's first use after this one, in the line.
func (a *registers) nextUse(v *value) position {
	for a.refs[v.next].at <= a.at {
		v.next = a.refs[v.next].next
	}
	return a.refs[v.next].at
}

// survives reports whether a value is live after the scan's position.
func (a *registers) survives(v *value) bool { return a.at < v.until || v.global && a.isInRange(v) }

// isInRange is kept out of line so that survives is small enough to be inlined.
//
//go:noinline
func (a *registers) isInRange(v *value) bool {
	r := a.currentRange(v)
	if r.start <= a.at {
		v.until = r.end
	}
	return a.at < v.until
}

// currentRange returns the value's last range that starts at or before the scan's position, or else its first.
func (a *registers) currentRange(v *value) *liveRange {
	for v.current+1 < v.ranges.End && a.ranges[v.current+1].start <= a.at {
		v.current++
	}
	return &a.ranges[v.current]
}

// home returns the unit that the plan gives to a value here, or noUnit.
func (a *registers) home(v *value) mir.Unit { return a.currentRange(v).home }

// paid returns the units that can be written here at no cost: those that are not callee-saved, and those that the
// prologue already saves.
func (a *mover) paid() mir.UnitSet { return (^a.unpaid | a.f.Written) &^ a.shunned }

// openHome returns a value's home if it is among allowed, and free or easily freed. Otherwise it
// returns noUnit.
func (a *registers) openHome(v *value, allowed, free mir.UnitSet) mir.Unit {
	home := a.home(v)
	if !allowed.Has(home) {
		return noUnit
	}
	if !free.Has(home) {
		if guest := &a.values[a.holder[home%64]]; a.nextUse(guest) < a.block.end || a.home(guest) == home {
			return noUnit
		}
	}
	return home
}

// lookAhead is how many positions the choice of a unit considers.
const lookAhead = 48

// choose returns the best of the allowed units for a value. It is a free one, unless evicting another value is
// cheaper. Other things being equal, it is one of near.
func (a *registers) choose(reg mir.VReg, allowed, free, near mir.UnitSet) mir.Unit {
	v := &a.values[reg]
	w := &a.webs[v.web]
	if w.planned {
		if home := a.openHome(v, allowed, free); home != noUnit {
			return home
		}
	}
	if free &= allowed; free == 0 {
		return a.victim(allowed)
	}
	all := &a.everywhere
	taken, needs, wants := all[occupied]|all[damaged]|a.points[a.at].marks[occupied], all[needed], all[wanted]
	if v.origin < floating {
		end := min(a.endOf(v, w), a.block.end, a.at+lookAhead)
		if v.global {
			end = min(end, a.currentRange(v).end)
		}
		for points, i := a.points[a.at+1:max(end, a.at+1)], 0; i < len(points); i++ {
			m := &points[i].marks
			taken, needs, wants = taken|m[occupied]|m[damaged], needs|m[needed], wants|m[wanted]
		}
	}
	free = prefer(free, a.paid())
	free = prefer(free, ^taken)
	free = prefer(free, ^needs|only(w.hint))
	if w.planned {
		free = prefer(free, only(w.latest))
	}
	if free.Has(w.hint) {
		return w.hint
	}
	free = prefer(free, ^wants)
	free = prefer(free, near&^a.filled)
	return a.classes[v.class].first(prefer(free, ^a.filled))
}

// victim returns the unit whose value is cheapest to evict, or noUnit if none is allowed.
func (a *registers) victim(allowed mir.UnitSet) mir.Unit {
	best, least := noUnit, float32(math.MaxFloat32)
	for unit := range mir.Each(allowed) {
		if cost := a.evictionCost(&a.values[a.holder[unit]]); cost < least {
			best, least = unit, cost
		}
	}
	return best
}

// evictionCost is the weight of the spills and reloads that evicting a value adds, divided by how long its unit is then free.
func (a *registers) evictionCost(v *value) float32 {
	if v.where&(v.where-1) != 0 {
		return 0
	}
	cost := float32(1)
	if v.origin == remade {
		cost = remakeShare
	} else if v.dirty {
		cost += min(1, a.blockAt(v.def).weight/a.block.weight)
	}
	next := a.nextUse(v)
	if next < a.block.end {
		return cost / float32(next-a.at)
	}
	if a.home(v) == noUnit {
		cost /= 8
	}
	// A value with no later use in the loop is next used in the following iteration.
	return cost / float32(min(next, a.loops[a.block.loop].end+lookAhead/4)-a.at)
}

// vacate frees a unit before this instruction. A value that needs it moves to a free unit that is
// not busy, or else to memory.
func (a *registers) vacate(unit mir.Unit, busy mir.UnitSet) {
	reg := a.holder[unit%64]
	if a.held.Has(unit) && a.values[reg].where == only(unit) {
		if to := a.refuge(reg, ^(a.held | busy)); to != noUnit {
			a.fetch(reg, to)
			a.attach(to, reg)
		} else {
			a.drop(reg)
		}
	}
	a.forget(only(unit))
}

// refuge returns a free unit that an evicted value can move to in place of being spilled, or noUnit.
func (a *registers) refuge(reg mir.VReg, free mir.UnitSet) mir.Unit {
	v := &a.values[reg]
	if free &= a.classes[v.class].units; free == 0 {
		return noUnit
	}
	if home := a.home(v); free.Has(home) {
		return home
	}
	// A value that is already spilled is not worth a move, unless its coming uses would gain from a register.
	if !v.dirty && !a.block.frameless && (a.points[a.at].shape&clobbers != 0 || a.nextUse(v) >= a.block.end && a.home(v) == noUnit) {
		return noUnit
	}
	return a.choose(reg, free, free, 0)
}

// fetch adds the code that puts a value in a unit.
func (a *registers) fetch(reg mir.VReg, unit mir.Unit) {
	if v := &a.values[reg]; v.origin != arbitrary {
		a.makeMove(graph.Extend(&a.code), move{to: location(unit), from: a.locate(reg, v.where), value: reg, source: reg})
	}
}

// locate returns the best place to read a value from, if it is in some units or none.
func (a *spiller) locate(reg mir.VReg, where mir.UnitSet) location {
	switch origin := a.values[reg].origin; {
	case origin >= floating:
		return byRecipe
	case where != 0:
		return location(lowest(where))
	case origin == remade:
		return byRecipe
	}
	return inSlot(a.slotOf(reg))
}
