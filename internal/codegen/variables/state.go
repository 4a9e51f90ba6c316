package variables

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// place is a unit or, from mc.MaxUnits on, one of Tracker.slots.
type place int32

// state is what is certain at a point of the code.
type state struct {
	// holds gives, by place, the virtual register whose value is there, or zero. A negative one is only there in part.
	holds    []mir.VReg
	bindings []binding
}

// binding says that a record is in force, and which virtual register now has its value, if it needs one.
type binding struct {
	record int32
	reg    mir.VReg
}

func (s *state) set(to *state) {
	s.holds, s.bindings = append(s.holds[:0], to.holds...), append(s.bindings[:0], to.bindings...)
}

// meet keeps only the facts that other has too, and reports whether any was lost.
func (s *state) meet(other *state, records []record) (changed bool) {
	for at, reg := range s.holds {
		if reg != 0 && other.holds[at] != reg {
			s.holds[at], changed = 0, true
		}
	}
	kept, rest := s.bindings[:0], other.bindings
	for _, own := range s.bindings {
		// Most come from before the paths parted, and so are in both lists in the same order.
		if i := slices.Index(rest, own); i >= 0 {
			kept, rest = append(kept, own), rest[i+1:]
		} else if slices.ContainsFunc(other.bindings, func(b binding) bool { return b.reg == own.reg && records[b.record].agrees(&records[own.record]) }) {
			kept = append(kept, own)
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
	return place(operand.Unit), operand.IsReg()
}

func (t *Tracker) put(at place, reg mir.VReg) { t.now.holds[at], t.movedFor[at] = reg, 0 }

// execute follows the effect of an instruction.
func (t *Tracker) execute(inst *mir.Inst) {
	operands := t.fn.Code.OperandsOf(inst)
	switch inst.Op {
	case mir.OpNop:
		t.overwrite(inst, operands) // it may have clobbers
	case mir.OpCopy, mir.OpSpill, mir.OpReload:
		t.move(&operands[0], t.contentOf(&operands[1]))
	case mir.OpSwap:
		first, second := t.contentOf(&operands[0]), t.contentOf(&operands[1])
		t.move(&operands[0], second)
		t.move(&operands[1], first)
	default:
		for i := range operands {
			// The allocator has made sure of this, and a join may have lost it.
			if o := &operands[i]; o.Kind == mir.KindUse && o.Flags&mir.Undefined == 0 && t.now.holds[o.Unit] != o.VReg() {
				t.put(place(o.Unit), o.VReg())
			}
		}
		t.overwrite(inst, operands)
		for i := range operands {
			if o := &operands[i]; o.Kind == mir.KindDef && inst.Op != mir.OpUndefined {
				t.put(place(o.Unit), o.VReg())
			}
		}
	}
}

// overwrite forgets what is in the places that an instruction writes.
func (t *Tracker) overwrite(inst *mir.Inst, operands []mir.Operand) {
	if inst.Op == mir.OpNop && inst.Flags&mir.Call == 0 {
		return
	}
	for unit := range mir.Each(t.fn.Code.WrittenBy(operands)) {
		t.put(place(unit), 0)
	}
	if inst.Op >= mc.FirstTargetOpcode && !t.set.Desc(inst.Op).Is(mc.MayStore) {
		return
	}
	for i := range operands {
		if at, ok := t.placeOf(&operands[i]); ok && operands[i].Kind == mir.KindSlot {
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

func (t *Tracker) move(to *mir.Operand, content mir.VReg) {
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
	if t.put(at, content); to.IsReg() && t.isParam[to.Value] && content != to.VReg() {
		t.movedFor[at] = to.VReg()
	}
}

// passArguments gives each parameter the place of its argument, all at once.
func (t *Tracker) passArguments(params, args []mir.VReg) {
	if len(params) > 0 {
		t.before = append(t.before[:0], t.now.holds...)
	}
	holds, before := t.now.holds, t.before
	renewed := func(reg mir.VReg) bool {
		if reg = max(reg, -reg); !t.isParam[reg] {
			return false
		}
		i := slices.Index(params, reg)
		return i >= 0 && args[i] != reg
	}
	for at, reg := range holds {
		if reg != 0 && len(params) > 0 && renewed(reg) {
			holds[at] = 0
		}
	}
	for i, param := range params[:min(len(params), len(holds))] {
		if at := t.placeForParameter(before, param, args[i]); at >= 0 {
			holds[at] = param
		}
	}
	t.visit++
	for _, reg := range holds {
		t.heldIn[max(reg, 0)] = t.visit
	}
	// A variable whose register has gone follows its value to the parameter.
	kept := t.now.bindings[:0]
	for _, b := range t.now.bindings {
		if b.reg != 0 && (renewed(b.reg) || t.heldIn[b.reg] != t.visit) {
			i := slices.Index(args, b.reg)
			if vregs := t.fn.Code.VRegs; i < 0 || vregs[params[i]].Type.Bytes() < vregs[b.reg].Type.Bytes() {
				continue
			}
			b.reg = params[i]
		}
		kept = append(kept, b)
	}
	t.now.bindings = kept
}

// placeForParameter prefers a copy that was made for it, so that an argument which lives on keeps its own place.
func (t *Tracker) placeForParameter(holds []mir.VReg, param, arg mir.VReg) (first int) {
	first = -1
	for at, reg := range holds {
		if t.movedFor[at] == param && max(reg, -reg) == arg {
			return at
		} else if reg == arg && first < 0 && t.movedFor[at] == 0 {
			first = at
		}
	}
	return first
}
