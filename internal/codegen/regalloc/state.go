package regalloc

import (
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// registers follows what each unit holds at the scan's place, and chooses units for values.
type registers struct {
	mover
	holder holders
	// filled is the units that hold any value. The held ones are each a live value's main register. The rest hold
	// spare copies and constants, and may be overwritten at no cost.
	filled, held mir.UnitSet
	// everywhere is the marks that the plan gives to all of the block.
	everywhere marks
}

// state is what the units hold at the start or the end of a block.
type state struct {
	// filled and held are as in registers. Of the held units, the dirty ones have values that are in no slot.
	filled, held, dirty mir.UnitSet
	// holders is the index in rewriter.saved from which the filled units have their values.
	holders int32
}

// holders gives a value for each unit.
type holders = [mc.MaxUnits]mir.VReg

// save notes the present state.
func (a *registers) save(s *state) {
	const chunk = 16 // most functions use only the first file
	start := len(a.saved)
	if cap(a.saved)-start < len(a.holder) {
		a.saved = graph.Grown(a.saved, len(a.holder))
	}
	s.filled, s.held, s.holders = a.filled, a.held, int32(start)
	to, n := a.holdersIn(s), 0
	for rest := a.filled; rest != 0; rest, n = rest>>chunk, n+chunk {
		at := n & (mc.MaxUnits - chunk)
		units := [chunk]mir.VReg(a.holder[at:])
		*(*[chunk]mir.VReg)(to[at:]) = units
	}
	a.saved = a.saved[:start+n]
	var dirty mir.UnitSet
	for rest, values := a.held, a.values; rest != 0; rest &= rest - 1 {
		bit := rest & -rest
		if !values[a.holder[lowest(rest)]].dirty {
			bit = 0
		}
		dirty |= bit
	}
	s.dirty = dirty
}

// holdersIn is valid until the next save.
func (a *rewriter) holdersIn(s *state) *holders {
	return (*holders)(a.saved[s.holders : s.holders+mc.MaxUnits])
}

// find returns the units that hold a value in a saved state. At most one of them is held.
func (a *rewriter) find(s *state, reg mir.VReg) (where mir.UnitSet) {
	in, rest := a.holdersIn(s), s.filled
	// The value's latest unit is the likeliest, and leaves only the spare copies to look at.
	if unit := a.values[reg].unit % mc.MaxUnits; in[unit] == reg && s.held.Has(unit) {
		where, rest = only(unit), rest&^s.held
	}
	for ; rest != 0; rest &= rest - 1 {
		if in[lowest(rest)] == reg {
			where |= rest & -rest
		}
	}
	return where
}

// own returns the unit to read a value from, among those that hold it.
func (s *state) own(where mir.UnitSet) mir.Unit { return lowest(prefer(where, s.held)) }

// alike returns those of some units in which two states have the same values. Both must fill them.
func alike(x, y *holders, units mir.UnitSet) (same mir.UnitSet) {
	for ; units != 0; units &= units - 1 {
		bit := units & -units
		if unit := lowest(units); x[unit] != y[unit] {
			bit = 0
		}
		same |= bit
	}
	return same
}

func (a *registers) empty() {
	for unit := range mir.Each(a.filled) {
		v := &a.values[a.holder[unit%64]]
		v.where, v.dirty = 0, false
	}
	a.filled, a.held = 0, 0
}

// resume continues from a saved state, and keeps the values in it that are still live.
func (a *registers) resume(s *state) {
	a.empty()
	in := a.holdersIn(s)
	for rest := s.held; rest != 0; rest &= rest - 1 {
		unit, bit := lowest(rest), rest&-rest
		if v := &a.values[in[unit]]; a.survives(v) {
			a.holder[unit], a.held = in[unit], a.held|bit
			v.where, v.unit, v.dirty = bit, unit, s.dirty&bit != 0
		}
	}
	a.filled = a.held
	for rest := s.filled &^ s.held; rest != 0; rest &= rest - 1 {
		unit, bit := lowest(rest), rest&-rest
		if v := &a.values[in[unit]]; v.where != 0 || v.origin >= floating {
			a.holder[unit], a.filled = in[unit], a.filled|bit
			v.where |= bit
		}
	}
}
