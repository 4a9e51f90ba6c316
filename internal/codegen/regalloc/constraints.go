package regalloc

import "github.com/lathe-ir/lathe/internal/codegen/mir"

// demand is the register constraints of one instruction.
type demand struct {
	// inputs says what each unit of loaded must hold when the instruction starts.
	inputs [64]mir.VReg
	// read and written are the units of the operands that have been assigned so far. early is those of earlyclobber
	// definitions, which no use may share.
	loaded, read, written, early mir.UnitSet
	clobbered                    mir.UnitSet
	// barred is the units that no operand may choose.
	barred mir.UnitSet
	// dying is the units of the values whose last use is this instruction.
	dying mir.UnitSet
}

// allocateConstrained handles any instruction. It chooses all the operands' units, finds room for the
// values that those or the clobbers push out, and then makes all the moves at once.
func (a *scanner) allocateConstrained(inst *mir.Inst, shape shape) {
	if inst.Flags&mir.Commutable != 0 && !a.quick {
		a.commute(inst)
	}
	if shape&hasFree != 0 {
		a.fold(inst)
	}
	operands, d := a.f.OperandsOf(inst), &a.demand
	if !a.chooseOperands(inst, operands) {
		a.err = ErrConstraints
		return
	}
	destroyed := d.clobbered | d.written
	a.makeRoom(destroyed)

	var changed mir.UnitSet
	for unit := range mir.Each(d.loaded) {
		if reg := d.inputs[unit]; !a.values[reg].where.Has(unit) {
			changed |= only(unit)
			a.addMove(location(unit), reg, reg, a.values[reg].where)
		}
	}
	if changed != 0 {
		a.resolve(&a.code, ^mir.UnitSet(0), &a.holder)
		a.forget(changed)
		for unit := range mir.Each(changed &^ destroyed) {
			a.attach(unit, d.inputs[unit])
		}
	}
	a.code = append(a.code, *inst)
	a.forget(destroyed)
	for unit := range mir.Each(d.loaded & d.read) {
		a.releaseIfDead(&a.values[d.inputs[unit%64]])
	}
	a.f.Written |= destroyed
	if inst.Op == mir.OpReceive {
		a.block.body = int32(len(a.code))
	}
	if d.written != 0 {
		a.defineResults(operands)
	}
}

func (a *scanner) defineResults(operands []mir.Operand) {
	for i := range operands {
		if o := &operands[i]; o.Kind == mir.KindDef {
			a.define(o.VReg(), o.Unit)
		}
	}
	if len(a.summaries) > 0 {
		a.goHome(a.demand.written)
	}
}

// goHome copies the values in some units to their homes, where those are free.
func (a *scanner) goHome(units mir.UnitSet) {
	for moved := true; moved; {
		moved = false
		for unit := range mir.Each(units & a.held) {
			reg := a.holder[unit]
			v := &a.values[reg]
			if home := a.openHome(v, ^only(unit), ^a.held); home != noUnit && v.unit == unit {
				if !v.where.Has(home) {
					a.vacate(home, 0)
					a.fetch(reg, home)
					a.attach(home, reg)
				}
				a.settle(v, home)
				moved = true
			}
		}
	}
}

// chooseOperands gives every register operand a unit, the most constrained first. It reports whether
// that is possible.
func (a *scanner) chooseOperands(inst *mir.Inst, operands []mir.Operand) bool {
	d := &a.demand
	d.loaded, d.read, d.written, d.early, d.clobbered, d.barred, d.dying = 0, 0, 0, 0, 0, 0, 0
	var flags, defFlags mir.OperandFlags
	anyFree := false
	for i := range operands {
		o := &operands[i]
		switch o.Kind {
		case mir.KindUse:
			if v := &a.values[a.original(o)]; v.where != 0 && reads(o) && !a.survives(v) {
				d.dying |= v.where
			}
			if o.Flags&mir.Fixed != 0 && !a.takeUse(o, o.Unit) {
				return false
			}
		case mir.KindDef:
			defFlags |= o.Flags
		case mir.KindClobbers:
			d.clobbered |= a.f.Clobbers[o.Value]
			continue
		default:
			continue
		}
		if flags |= o.Flags; o.Flags&mir.Fixed == 0 {
			o.Unit, anyFree = noUnit, true
		}
	}
	if inst.Op == mir.OpInlineAsm {
		d.barred = d.clobbered
	} else if inst.Flags&mir.Exit != 0 {
		d.barred = a.f.CalleeSaved
	}
	return (defFlags&mir.Tied == 0 || a.fixTies(operands)) && (defFlags&(mir.Fixed|mir.Tied) == 0 || a.takeFixedDefs(operands)) &&
		(flags&mir.Narrowed == 0 || a.takeFree(operands, true)) && (!anyFree || a.takeFree(operands, false))
}

// fixTies gives both operands of a tied pair the unit that either is fixed to.
func (a *scanner) fixTies(operands []mir.Operand) bool {
	for i := range operands {
		if def := &operands[i]; def.Kind == mir.KindDef && def.Flags&mir.Tied != 0 {
			use := &operands[def.Aux]
			unit := min(def.Unit, use.Unit)
			if unit != noUnit && (max(def.Unit, use.Unit) != noUnit && def.Unit != use.Unit) {
				return false
			}
			if def.Unit = unit; unit != noUnit && !a.takeUse(use, unit) {
				return false
			}
		}
	}
	return true
}

func (a *scanner) takeFixedDefs(operands []mir.Operand) bool {
	for i := range operands {
		if o := &operands[i]; o.Kind == mir.KindDef && o.Unit != noUnit {
			if a.demand.written.Has(o.Unit) || o.Flags&(mir.Early|mir.Tied) == mir.Early && a.demand.read.Has(o.Unit) {
				return false
			}
			a.takeDef(o, o.Unit)
		}
	}
	return true
}

func (a *scanner) takeUse(o *mir.Operand, unit mir.Unit) bool {
	d := &a.demand
	o.Unit = unit
	d.read |= only(unit)
	if reg := a.original(o); reads(o) && a.values[reg].origin != arbitrary {
		if d.loaded.Has(unit) && d.inputs[unit%64] != reg {
			return false
		}
		d.inputs[unit%64] = reg
		d.loaded |= only(unit)
	}
	return true
}

func (a *scanner) takeDef(o *mir.Operand, unit mir.Unit) {
	o.Unit = unit
	a.demand.written |= only(unit)
	if o.Flags&mir.Early != 0 {
		a.demand.early |= only(unit)
	}
}

// allowed returns the units that an operand may choose from.
func (a *scanner) allowed(o *mir.Operand) mir.UnitSet {
	class := a.values[o.Value].class
	if o.Flags&mir.Narrowed != 0 {
		class = mir.Class(o.Aux)
	}
	return a.classes[class].units &^ a.demand.barred
}

// takeFree chooses units for the operands that have none yet: tied pairs first, then uses, then definitions.
func (a *scanner) takeFree(operands []mir.Operand, narrowedOnly bool) bool {
	d := &a.demand
	open := func(o *mir.Operand, flags mir.OperandFlags) bool {
		return o.Unit == noUnit && (!narrowedOnly || flags&mir.Narrowed != 0)
	}
	for i := range operands {
		def := &operands[i]
		if def.Kind != mir.KindDef || def.Flags&mir.Tied == 0 {
			continue
		}
		if use := &operands[def.Aux]; open(def, def.Flags|use.Flags) {
			allowed := a.allowed(use) &^ (d.read | d.written) & a.unitsOf(def)
			unit := a.chooseTied(def.VReg(), &a.values[a.original(use)], allowed)
			if unit == noUnit {
				return false
			}
			a.takeUse(use, unit)
			a.takeDef(def, unit)
		}
	}
	for i := range operands {
		if o := &operands[i]; o.Kind == mir.KindUse && open(o, o.Flags) {
			unit := a.chooseUse(o)
			if unit == noUnit {
				return false
			}
			a.takeUse(o, unit)
		}
	}
	for i := range operands {
		if o := &operands[i]; o.Kind == mir.KindDef && o.Flags&mir.Tied == 0 && open(o, o.Flags) {
			allowed := a.allowed(o) &^ d.written
			if o.Flags&mir.Early != 0 {
				allowed &^= d.read
			}
			unit := a.choose(o.VReg(), allowed, ^a.held|d.dying|d.clobbered, 0)
			if unit == noUnit {
				return false
			}
			a.takeDef(o, unit)
		}
	}
	return true
}

func (a *scanner) chooseUse(o *mir.Operand) mir.Unit {
	d, reg := &a.demand, a.original(o)
	v, allowed := &a.values[reg], a.allowed(o)&^a.demand.early
	if !reads(o) {
		return a.classes[v.class].first(prefer(allowed, d.read))
	}
	if at := allowed & v.where &^ d.loaded; at != 0 {
		return lowest(prefer(at, only(v.unit)))
	}
	if at := allowed & a.loadedWith(reg); at != 0 {
		return lowest(at)
	}
	return a.choose(reg, allowed&^d.loaded, ^a.held|d.dying, 0)
}

// loadedWith returns the units from which this instruction reads a value.
func (a *scanner) loadedWith(reg mir.VReg) (units mir.UnitSet) {
	for unit := range mir.Each(a.demand.loaded) {
		if a.demand.inputs[unit] == reg {
			units |= only(unit)
		}
	}
	return units
}

// makeRoom finds a safe place for each value that is live after the instruction and would lose its unit. If that
// takes a move, the move is made with those of the inputs.
func (a *scanner) makeRoom(destroyed mir.UnitSet) {
	d := &a.demand
	if a.held&^d.dying == 0 {
		return
	}
	lost := destroyed
	for unit := range mir.Each(d.loaded & a.filled) {
		if d.inputs[unit] != a.holder[unit] {
			lost |= only(unit)
		}
	}
	var homeless mir.UnitSet
	kept := a.held &^ lost &^ d.dying
	for unit := range mir.Each(a.held & lost &^ d.dying) {
		reg := a.holder[unit]
		if safe := a.values[reg].where&^lost | a.loadedWith(reg)&^destroyed; safe != 0 {
			kept |= safe
		} else {
			homeless |= only(unit)
		}
	}
	take := func(unit mir.Unit, reg mir.VReg) {
		d.inputs[unit%64] = reg
		d.loaded |= only(unit)
	}
	for unit := range mir.Each(homeless) {
		reg := a.holder[unit]
		if home := a.home(&a.values[reg]); (^(destroyed | d.loaded | kept)).Has(home) {
			take(home, reg)
			homeless &^= only(unit)
		}
	}
	for unit := range mir.Each(homeless) {
		reg := a.holder[unit]
		if to := a.refuge(reg, ^(destroyed | d.loaded | kept)); to != noUnit {
			take(to, reg)
		} else {
			a.drop(reg)
		}
	}
}
