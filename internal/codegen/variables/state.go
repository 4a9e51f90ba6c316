package variables

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/dwarf"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/mc"
)

// place indexes Tracker.places. The first stands for none.
type place int16

// storage is a unit or a spill slot.
type storage struct {
	// unit is empty for a slot.
	unit mir.UnitSet
	// source has no kind if a debugger cannot be told of it.
	source dwarf.Source
}

// state is what is certain at a point of the code.
type state struct {
	// holds gives, by place, the virtual register whose value is there, or zero. A negative one is only there in part.
	holds []mir.VReg
	// bindings is in order of variables, and then of their bits.
	bindings []binding
}

// binding says that a record is in force, and which virtual registers now have those of its values that need one.
type binding struct {
	record   int32
	variable dwarf.Variable
	regs     [maxTerms]mir.VReg
}

func (t *Tracker) listPlaces() {
	f := &t.fn.Code
	t.units, t.unitPlaces, t.places = 0, [mc.MaxUnits]place{}, append(t.places[:0], storage{})
	for i := range f.Operands {
		if o := &f.Operands[i]; o.IsReg() {
			t.units |= 1 << (o.Unit % mc.MaxUnits)
		}
	}
	for _, p := range t.fn.Parameters {
		t.units |= 1 << p.Unit
	}
	for unit := range mir.Each(t.units) {
		at := storage{unit: 1 << unit}
		if number, ok := t.numbers[unit].Get(); ok {
			at.source = dwarf.Source{Kind: dwarf.InRegister, Number: uint64(number)}
		}
		t.unitPlaces[unit], t.places = place(len(t.places)), append(t.places, at)
	}
	t.slotPlaces = graph.Cleared(t.slotPlaces, len(f.Frame.Slots))
	for id, slots := 0, 0; id < len(f.Frame.Slots) && slots < maxSlots; id++ {
		if f.Frame.Slots[id].Kind != mir.SpillSlot {
			continue
		}
		if address, ok := t.frame.SlotAddress(mir.SlotID(id)); ok {
			t.slotPlaces[id], slots = table.Some(place(len(t.places))), slots+1
			t.places = append(t.places, storage{source: dwarf.Source{Kind: dwarf.InMemory, Address: address}})
		}
	}
}

func (s *state) set(to *state) {
	s.holds, s.bindings = append(s.holds[:0], to.holds...), append(s.bindings[:0], to.bindings...)
}

// load makes a state the current one.
func (t *Tracker) load(s *state) {
	for at, reg := range s.holds {
		if t.now.holds[at] != reg {
			t.hold(place(at), reg)
		}
	}
	t.now.bindings, t.rebound = append(t.now.bindings[:0], s.bindings...), true
}

// meet keeps in s only the facts that the current state has too, and reports whether any was lost.
func (t *Tracker) meet(s *state) (changed bool) {
	for at, reg := range s.holds {
		if reg != 0 && t.now.holds[at] != reg {
			s.holds[at], changed = 0, true
		}
	}
	kept, rest := s.bindings[:0], t.now.bindings
	for _, own := range s.bindings {
		for len(rest) > 0 && rest[0].variable < own.variable {
			rest = rest[1:]
		}
		for i := 0; i < len(rest) && rest[i].variable == own.variable; i++ {
			if other := &rest[i]; other.regs == own.regs && (other.record == own.record || t.agree(&t.records[other.record], &t.records[own.record])) {
				kept = append(kept, own)
				break
			}
		}
	}
	changed, s.bindings = changed || len(kept) < len(s.bindings), kept
	return changed
}

// placeOf returns the place that a register or slot operand names, if it is followed.
func (t *Tracker) placeOf(operand *mir.Operand) (place, bool) {
	if operand.Kind == mir.KindSlot {
		if int(operand.Value) >= len(t.slotPlaces) {
			return 0, false
		}
		return t.slotPlaces[operand.Value].Get()
	}
	return t.unitPlaces[operand.Unit%mc.MaxUnits], operand.IsReg()
}

func (t *Tracker) hold(at place, reg mir.VReg) {
	old, next := &t.vregs[max(t.now.holds[at], 0)], &t.vregs[max(reg, 0)]
	old.copies--
	next.copies++
	t.now.holds[at], next.isMet, t.moved = reg, true, t.moved || old.isNamed || next.isNamed
}

func (t *Tracker) put(at place, reg mir.VReg) {
	t.hold(at, reg)
	t.movedFor[at] = 0
}

// execute follows the effect of an instruction.
func (t *Tracker) execute(inst *mir.Inst) {
	operands := t.fn.Code.OperandsOf(inst)
	switch inst.Op {
	case mir.OpCopy, mir.OpSpill, mir.OpReload:
		t.move(&operands[0], &operands[1], t.contentOf(&operands[1]))
	case mir.OpSwap:
		first, second := t.contentOf(&operands[0]), t.contentOf(&operands[1])
		t.move(&operands[0], nil, second)
		t.move(&operands[1], nil, first)
	case mir.OpNop:
		if inst.Flags&mir.Call != 0 {
			t.clobber(t.fn.Code.WrittenBy(operands))
		}
	default:
		t.compute(inst, operands)
	}
}

func (t *Tracker) compute(inst *mir.Inst, operands []mir.Operand) {
	var clobbered mir.UnitSet
	for i := range operands {
		switch o := &operands[i]; o.Kind {
		case mir.KindClobbers:
			clobbered |= t.fn.Code.Clobbers[o.Value]
		case mir.KindUse:
			// The allocator has made sure of this, and a join may have lost it.
			if at := t.unitPlaces[o.Unit%mc.MaxUnits]; t.now.holds[at] != o.VReg() && o.Flags&mir.Undefined == 0 {
				t.put(at, o.VReg())
			}
		case mir.KindSlot:
			if at, ok := t.placeOf(o); ok && (inst.Op < mc.FirstTargetOpcode || t.set.Desc(inst.Op).Is(mc.MayStore)) {
				t.put(at, 0)
			}
		}
	}
	t.clobber(clobbered)
	for i := range operands {
		if o := &operands[i]; o.Kind == mir.KindDef && inst.Op != mir.OpUndefined {
			t.put(t.unitPlaces[o.Unit%mc.MaxUnits], o.VReg())
		} else if o.Kind == mir.KindDef {
			t.put(t.unitPlaces[o.Unit%mc.MaxUnits], 0)
		}
	}
}

func (t *Tracker) clobber(units mir.UnitSet) {
	for unit := range mir.Each(units & t.units) {
		if at := t.unitPlaces[unit]; t.now.holds[at] != 0 || t.movedFor[at] != 0 {
			t.put(at, 0)
		}
	}
}

// contentOf returns what a move reads. The names in its operands will not do: on the way to a loop's header,
// the old and the new value of a parameter have the same name.
func (t *Tracker) contentOf(operand *mir.Operand) mir.VReg {
	if at, ok := t.placeOf(operand); ok {
		return t.now.holds[at]
	}
	return 0
}

func (t *Tracker) move(to, from *mir.Operand, content mir.VReg) {
	at, ok := t.placeOf(to)
	if !ok {
		return
	}
	f := &t.fn.Code
	var bytes int
	if to.IsReg() {
		bytes = f.VRegs[to.Value].Type.Bytes()
	} else {
		bytes = int(f.Frame.Slots[to.Value].Size)
	}
	if content > 0 && f.VRegs[content].Type.Bytes() > bytes {
		content = -content
	}
	named := to
	if !to.IsReg() { // a spill
		named = from
	}
	if t.put(at, content); t.vregs[named.Value].isParam && content != named.VReg() {
		t.movedFor[at] = named.VReg()
	}
}

// passArguments gives each parameter the place of its argument, all at once.
func (t *Tracker) passArguments(params, args []mir.VReg) {
	if len(params) == 0 {
		return
	}
	t.before = append(t.before[:0], t.now.holds...)
	renewed := func(reg mir.VReg) bool {
		if reg = max(reg, -reg); !t.vregs[reg].isParam {
			return false
		}
		i := slices.Index(params, reg)
		return i >= 0 && args[i] != reg
	}
	for at, reg := range t.before {
		if reg != 0 && renewed(reg) {
			t.hold(place(at), 0)
		}
	}
	for i, param := range params[:min(len(params), len(t.before))] {
		t.placeParameter(param, args[i])
	}
	// A variable whose register has gone follows its value to the parameter.
	kept, vregs := t.now.bindings[:0], t.fn.Code.VRegs
next:
	for _, b := range t.now.bindings {
		for n, reg := range b.regs {
			if reg == 0 || !renewed(reg) && !t.isGone(reg, &t.records[b.record]) {
				continue
			}
			i := slices.Index(args, reg)
			if i < 0 || vregs[params[i]].Type.Bytes() < vregs[reg].Type.Bytes() {
				continue next
			}
			b.regs[n], t.vregs[params[i]].isNamed = params[i], true
		}
		kept = append(kept, b)
	}
	t.now.bindings = kept
}

// placeParameter takes the copies that were made for it, so that an argument which lives on keeps its own places.
// If there is none it shares them all, and which of them will count depends on the other edges.
func (t *Tracker) placeParameter(param, arg mir.VReg) {
	copied := false
	for at, reg := range t.before {
		if t.movedFor[at] == param && max(reg, -reg) == arg {
			t.hold(place(at), param)
			copied = true
		}
	}
	for at := 0; !copied && at < len(t.before); at++ {
		if t.before[at] == arg && t.movedFor[at] == 0 {
			t.hold(place(at), param)
		}
	}
}
