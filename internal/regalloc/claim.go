package regalloc

import "github.com/lathe-ir/lathe/internal/mir"

// prospect is what a web would meet in some of its ranges.
type prospect struct {
	// The sets are those of the points. The clobbered units are the damaged ones that calls destroy.
	claimed, clobbered, damaged, needed, wanted mir.UnitSet
	// The weights of the calls and the crowded points are those of their blocks.
	benefit, calls, crowds float32
}

const (
	// What a crowded point and a call cost a web that has to give up its unit there, in loads.
	crowdCost, callCost = 2, 3
	// rareCalls is the share of the prologue's runs below which calls are not worth another saved unit.
	rareCalls = 0.3
)

// claim gives a piece a home, if there is one that is worth having, and reports whether it did.
func (a *Allocator) claim(p piece) bool {
	w, class := &a.webs[p.web], &a.classes[a.values[p.web].class]
	end := a.loops[p.loop].end
	var view, frameless prospect
	framelessHint, anyFrameless := noUnit, false
	for i := p.first; i != 0 && a.ranges[i].start < end; i = a.ranges[i].next {
		if r := &a.ranges[i]; r.frameless {
			a.inspect(&frameless, r, class)
			framelessHint, anyFrameless = a.hintIn(w, r), true
		} else if a.inspect(&view, r, class); class.units&^view.claimed == 0 {
			return false
		}
	}
	view.add(&frameless)
	free, cost := class.units&^view.claimed, p.entryCost+crowdCost*view.crowds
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
		outside = a.pick(class, class.units&^(frameless.claimed|a.f.CalleeSaved), &frameless, noUnit, framelessHint)
	}
	a.unpaid &^= only(unit)
	w.latest = unit
	for i := p.first; i != 0 && a.ranges[i].start < end; i = a.ranges[i].next {
		r := &a.ranges[i]
		if r.home = unit; r.frameless {
			r.home = outside
		}
		if r.home != noUnit {
			a.occupy(r, class.file%maxFiles)
		}
	}
	return true
}

func (p *prospect) add(more *prospect) {
	*p = prospect{
		p.claimed | more.claimed, p.clobbered | more.clobbered, p.damaged | more.damaged, p.needed | more.needed, p.wanted | more.wanted,
		p.benefit + more.benefit, p.calls + more.calls, p.crowds + more.crowds,
	}
}

// pick returns the best of the free units for a home, or noUnit.
func (a *Allocator) pick(class *class, free mir.UnitSet, view *prospect, latest, hint mir.Unit) mir.Unit {
	free = prefer(free, ^view.clobbered)
	free = prefer(free, ^view.damaged)
	free = prefer(free, ^view.needed|only(hint))
	free = prefer(free, only(latest))
	free = prefer(free, only(hint))
	free = prefer(free, ^a.unpaid)
	return class.first(prefer(free, ^view.wanted))
}

func (a *Allocator) inspect(view *prospect, r *liveRange, class *class) {
	points, file := a.points[r.start:r.end], class.file%maxFiles
	a.budget -= len(points)
	if r.idle {
		for i := range points {
			view.damaged |= points[i].claimed | points[i].damaged
			view.needed |= points[i].needed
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
			view.crowds += a.blocks[p.block].weight
		}
		if i == 0 {
			continue
		}
		damaged, wanted = damaged|p.damaged, wanted|p.wanted
		view.needed |= p.needed
		if p.clobbers != 0 {
			view.clobbered |= a.f.Clobbers[p.clobbers-1]
			if p.block != callBlock {
				callBlock = p.block
				view.calls += a.blocks[p.block].weight
			}
		}
	}
	view.claimed, view.damaged, view.wanted = claimed, damaged, wanted
}

func (a *Allocator) occupy(r *liveRange, file uint8) {
	points, bit := a.points[r.start:r.end], only(r.home)
	if r.idle {
		for i := range points {
			points[i].needed |= bit
		}
		return
	}
	for i := range points {
		points[i].claimed |= bit
		points[i].load[file]++
	}
	if b := a.blockAt(r.start); b.header && b.entry == r.start {
		l := &a.loops[b.loop]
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
	for _, unit := range c.order {
		if units.Has(unit) {
			return unit
		}
	}
	return noUnit
}
