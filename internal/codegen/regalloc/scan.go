package regalloc

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
)

// scanner needs the plan, which may be empty. It walks the line and gives every operand a unit.
type scanner struct {
	registers
	demand demand
	votes  []vote
}

// scan gives a unit to every register operand, and adds the code that makes that true.
func (a *scanner) scan() {
	f := a.f
	f.Written, a.filled, a.held, a.everywhere = 0, 0, 0, marks{}
	a.code, a.edgeCode, a.added, a.saved = a.code[:0], a.edgeCode[:0], a.added[:0], a.saved[:0]
	// Reserve the room at once: the largest function is compiled first, and growing in steps would leave much garbage.
	a.code, a.added = slices.Grow(a.code, len(f.Insts)*7/4), slices.Grow(a.added, len(f.Insts))
	a.saved = slices.Grow(a.saved, len(a.blocks)*20+len(a.holder))
	a.resetSpills()
	for i := range a.blocks {
		b := &a.blocks[i]
		a.block, a.at = b, b.entry
		if a.shunned = 0; b.frameless {
			a.shunned = f.CalleeSaved
		}
		if len(a.summaries) > 0 {
			a.everywhere = a.summaries[i].everywhere
		}
		b.code.Start, b.body, b.terminator = int32(len(a.code)), int32(len(a.code)), -1
		a.enter(int32(i))
		insts := f.InstsIn(f.Blocks[b.id].Insts)
		points := a.points[b.entry+1:][:len(insts)]
		for n := range insts {
			a.at++
			inst, p := &insts[n], &points[n]
			if inst.Op == mir.OpNop {
				continue
			}
			a.source = inst.Origin
			switch {
			case p.shape == 0:
				a.code = append(a.code, *inst)
			case p.shape&constrained != 0:
				if a.allocateConstrained(inst, p.shape); a.err != nil {
					return
				}
			default:
				a.allocate(inst, p)
			}
			if inst.Flags&mir.Terminator != 0 && b.terminator < 0 {
				b.terminator = int32(len(a.code)) - 1
			}
		}
		b.code.End = int32(len(a.code))
		a.leave(int32(i))
	}
}

// reads reports whether an operand needs a value in a register.
func reads(o *mir.Operand) bool { return o.Kind == mir.KindUse && o.Flags&mir.Undefined == 0 }

func (a *scanner) unitsOf(o *mir.Operand) mir.UnitSet {
	return a.classes[a.values[o.Value].class].units
}

// allocate handles an instruction of the usual shape.
func (a *scanner) allocate(inst *mir.Inst, p *point) {
	if inst.Flags&mir.Commutable != 0 && !a.quick {
		a.commute(inst)
	}
	operands := a.f.OperandsOf(inst)
	busy, ending, complete := a.findUses(operands, p.uses)
	if complete = complete && p.shape&hasUndefined == 0; !complete {
		if a.fold(inst) {
			operands = a.f.OperandsOf(inst)
			busy, ending, _ = a.findUses(operands, usesAmong(operands))
		}
		busy = a.loadUses(operands, busy)
	}
	if operands[0].Kind != mir.KindDef {
		a.releaseEnding(operands, ending)
		a.code = append(a.code, *inst)
		return
	}

	def := &operands[0]
	class := a.unitsOf(def)
	if def.Flags&mir.Tied != 0 {
		class &= a.unitsOf(&operands[def.Aux])
	}
	inherited := noUnit
	if a.values[def.Value].heir != 0 {
		inherited = a.inherit(operands, class, busy)
	}
	if def.Flags&mir.Tied != 0 && reads(&operands[def.Aux]) {
		def.Unit = a.placeTied(operands, prefer(class, only(inherited)), busy)
		a.releaseEnding(operands, ending)
	} else {
		a.releaseEnding(operands, ending)
		def.Unit = a.choose(def.VReg(), prefer(class, only(inherited)), ^a.held, busy)
		if a.held.Has(def.Unit) {
			a.vacate(def.Unit, busy)
		}
	}
	if !complete {
		for i := range operands {
			if o := &operands[i]; o.Kind == mir.KindUse && !reads(o) && a.unitsOf(o).Has(def.Unit) {
				o.Unit = def.Unit
			}
		}
	}
	if inst.Op != mir.OpCopy || def.Flags&mir.Tied == 0 {
		a.code = append(a.code, *inst)
	}
	a.define(def.VReg(), def.Unit)
}

// inherit returns the home of the block parameter that a result is passed to, if the result should be computed
// straight into it, or else noUnit. If the parameter's old value is still live, it is copied elsewhere. That copy
// replaces the one that the edge would need.
func (a *scanner) inherit(operands []mir.Operand, class, busy mir.UnitSet) mir.Unit {
	def := &operands[0]
	result := &a.values[def.Value]
	heir := &a.values[result.heir]
	unit := a.ranges[heir.ranges.Start].home
	if !class.Has(unit) || !a.held.Has(unit) {
		return noUnit
	}
	reg := a.holder[unit%64]
	old := &a.values[reg]
	if old.web != heir.web || !a.survives(old) || def.Flags&mir.Tied != 0 && a.original(&operands[def.Aux]) != reg {
		return noUnit
	}
	free := a.classes[old.class].units &^ (a.held | busy)
	aside := a.home(result)
	if next := a.ranges[a.values[old.heir].ranges.Start].home; free.Has(next) {
		aside = next
	}
	if !free.Has(aside) {
		return noUnit
	}
	a.fetch(reg, aside)
	a.attach(aside, reg)
	a.settle(old, aside)
	return unit
}

// findUses assigns units to the uses whose values are already in registers. It returns those units, the uses whose
// values may die here, and whether every use was in a register.
func (a *scanner) findUses(operands []mir.Operand, uses operandSet) (busy mir.UnitSet, ending operandSet, complete bool) {
	complete = true
	for values := a.values; uses != 0; uses &= uses - 1 {
		o := &operands[uses.first()]
		v := &values[values[o.Value].same]
		if a.at >= v.until {
			ending |= uses & -uses
		}
		if v.where == 0 {
			complete = false
			continue
		}
		if o.Unit = v.unit; v.origin >= floating {
			o.Unit = lowest(v.where)
		}
		busy |= only(o.Unit % 64)
	}
	return busy, ending, complete
}

func usesAmong(operands []mir.Operand) (uses operandSet) {
	for i := range operands {
		if reads(&operands[i]) {
			uses |= 1 << i
		}
	}
	return uses
}

// loadUses brings the other uses into registers, except a tied one, which goes straight to the result's.
func (a *scanner) loadUses(operands []mir.Operand, busy mir.UnitSet) mir.UnitSet {
	for i := range operands {
		o := &operands[i]
		if o.Kind != mir.KindUse {
			continue
		}
		reg := a.original(o)
		v := &a.values[reg]
		class := &a.classes[v.class]
		switch {
		case !reads(o):
			o.Unit = class.order[0]
		case v.where != 0:
			o.Unit = lowest(prefer(v.where, busy))
		case operands[0].Flags&mir.Tied == 0 || int(operands[0].Aux) != i:
			o.Unit = a.choose(reg, class.units&^busy, ^a.held, 0)
			a.vacate(o.Unit, busy)
			a.fetch(reg, o.Unit)
			a.attach(o.Unit, reg)
			busy |= only(o.Unit)
		}
	}
	return busy
}

func (a *scanner) releaseEnding(operands []mir.Operand, ending operandSet) {
	for ; ending != 0; ending &= ending - 1 {
		a.releaseIfDead(&a.values[a.original(&operands[ending.first()])])
	}
}

func (a *scanner) releaseIfDead(v *value) {
	if v.origin < floating && !a.survives(v) {
		a.release(v)
	}
}

// expendable returns the units that hold a value and that this instruction may overwrite at no cost.
func (a *scanner) expendable(v *value) mir.UnitSet {
	if v.origin < floating && a.survives(v) {
		return v.where &^ only(v.unit)
	}
	return v.where
}

// chooseTied returns the unit for a result and for the value that it overwrites.
func (a *scanner) chooseTied(result mir.VReg, v *value, allowed mir.UnitSet) mir.Unit {
	inPlace := a.expendable(v) & allowed
	if inPlace == 0 {
		return a.choose(result, allowed, ^a.held, 0)
	}
	if r := &a.values[result]; a.webs[r.web].planned {
		if home := a.openHome(r, allowed, ^a.held|inPlace); home != noUnit {
			return home
		}
	}
	return lowest(inPlace)
}

// placeTied puts the use that the first operand is tied to in a unit that may be overwritten.
func (a *scanner) placeTied(operands []mir.Operand, class, busy mir.UnitSet) mir.Unit {
	use := &operands[operands[0].Aux]
	reg := a.original(use)
	v := &a.values[reg]
	unit := a.chooseTied(operands[0].VReg(), v, class&^(busy&^v.where))
	switch {
	case a.expendable(v).Has(unit):
		a.forget(only(unit))
	case v.where.Has(unit):
		a.vacate(unit, busy)
	default:
		a.vacate(unit, busy)
		a.fetch(reg, unit)
	}
	use.Unit = unit
	return unit
}

// commute swaps an instruction's inputs if that saves a copy or a load.
func (a *scanner) commute(inst *mir.Inst) {
	operands := a.f.OperandsOf(inst)
	if !reads(&operands[1]) || !reads(&operands[2]) || (operands[1].Flags|operands[2].Flags)&(mir.Fixed|mir.Narrowed) != 0 {
		return
	}
	x, y := a.original(&operands[1]), a.original(&operands[2])
	if a.orderCost(inst, y, x) < a.orderCost(inst, x, y) {
		operands[1], operands[2] = operands[2], operands[1]
		inst.Flags ^= mir.Commuted
	}
}

// orderCost is the cost of the copies and reloads that an instruction would need with its inputs in this order.
func (a *scanner) orderCost(inst *mir.Inst, first, second mir.VReg) (cost int) {
	const instruction, likelyCopy = 4, 2
	if a.values[second].where == 0 {
		if _, ok := a.foldable(inst, 2, second); !ok {
			cost = instruction
		}
	}
	v, def := &a.values[first], &a.f.Operands[inst.First]
	if def.Flags&mir.Tied == 0 || def.Aux != 1 {
		if v.where == 0 {
			cost += instruction
		}
		return cost
	}
	if v.where == 0 {
		if _, ok := a.updatable(inst, first); ok {
			return cost - 1
		}
		return cost + instruction
	}
	inPlace, result := a.expendable(v), &a.values[def.Value]
	goal := a.home(result)
	if goal == noUnit {
		goal = a.webs[result.web].hint
	}
	switch {
	case inPlace == 0:
		cost += instruction
	case goal != noUnit && !inPlace.Has(goal):
		cost += likelyCopy
	case goal == noUnit && v.web != result.web:
		cost++
	}
	return cost
}
