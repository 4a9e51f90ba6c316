package regalloc

import "github.com/lathe-ir/lathe/internal/codegen/mir"

const (
	// The cost, in reloads, of giving up a unit at a point of high register pressure and at a call.
	crowdCost, callCost = 2, 3
	// rareCalls is the frequency of calls, relative to the prologue's, below which spilling around them beats saving another callee-saved register.
	rareCalls = 0.3
)

// assign gives a piece a home, if there is one that is worth having, and reports whether it did.
func (a *planner) assign(p piece) bool {
	w, class := &a.webs[p.web], &a.classes[a.values[p.web].class]
	var view, frameless prospect
	framelessHint, anyFrameless := noUnit, false
	end := a.loops[p.loop].end
	for r := a.rangeIn(p.first, end); r != nil; r = a.rangeIn(r.next, end) {
		into := &view
		if r.frameless {
			into, framelessHint, anyFrameless = &frameless, a.hintIn(w, r), true
		}
		if r.idle {
			a.inspectIdle(into, r, class)
		} else {
			into.benefit += r.benefit
			a.inspect(into, r.start, r.end, class)
		}
		if class.units&^view.marks[occupied] == 0 {
			return false
		}
	}
	if anyFrameless {
		view.merge(&frameless)
	}
	free, cost := class.units&^view.marks[occupied], p.entryCost+crowdCost*view.crowds
	if free&^view.clobbered == 0 {
		cost += callCost * view.calls
	}
	if free == 0 || cost > 0 && cost >= view.benefit {
		return false
	}
	if volatile := free & view.clobbered; volatile != 0 && free&^volatile&^a.unpaid == 0 && view.calls < rareCalls*a.frameWeight {
		free = volatile
	}
	if anyFrameless {
		free = prefer(prefer(free, ^view.clobbered), ^a.f.CalleeSaved)
	}
	unit := a.pick(class, free, &view, w.latest, w.hint)
	outside := unit
	if anyFrameless && a.f.CalleeSaved.Has(unit) {
		outside = a.pick(class, class.units&^(frameless.marks[occupied]|a.f.CalleeSaved), &frameless, noUnit, framelessHint)
	}
	a.unpaid &^= only(unit)
	w.latest = unit
	for r := a.rangeIn(p.first, end); r != nil; r = a.rangeIn(r.next, end) {
		if r.home = unit; r.frameless {
			r.home = outside
		}
		if r.home != noUnit {
			a.occupy(r, class)
		}
	}
	return true
}

// pick returns the best of the free units for a home, or noUnit.
func (a *planner) pick(class *class, free mir.UnitSet, view *prospect, latest, hint mir.Unit) mir.Unit {
	free = prefer(free, ^view.clobbered)
	free = prefer(free, ^view.marks[damaged])
	free = prefer(free, ^view.marks[needed]|only(hint))
	free = prefer(free, only(latest))
	free = prefer(free, only(hint))
	free = prefer(free, ^a.unpaid)
	return class.first(prefer(free, ^view.marks[wanted]))
}

func (a *planner) occupy(r *liveRange, class *class) {
	if r.idle {
		a.mark(r.start, r.end, needed, only(r.home), 0)
		return
	}
	a.mark(r.start, r.end, occupied, only(r.home), class.one)
	if l := &a.loops[r.loop]; l.start == r.start {
		a.residents = append(a.residents, resident{r.value, l.residents, r.home})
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
	for _, run := range c.runs {
		if units&run != 0 {
			return lowest(units & run)
		}
	}
	return noUnit
}
