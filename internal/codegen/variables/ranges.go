package variables

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/dwarf"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// visible is a record whose value a debugger can find.
type visible struct {
	record int32
	// at is where its value is, or -1 for one that needs no place.
	at    place
	start uint32
}

// followMarks replays the code in address order, and notes where each value can be found.
func (t *Tracker) followMarks(marks []object.Mark) {
	f := &t.fn.Code
	t.open = t.open[:0]
	// The state is that before instruction number at, in block current.
	current, at := table.Optional[mir.BlockID]{}, int32(0)
	for _, mark := range marks[:len(marks)-1] {
		t.shown = t.shown[:0]
		// Prologues, shared tails and the moves of edges show nothing.
		if i := mark.Origin - 1; i >= 0 && t.insts[i].block.IsSome() {
			id := t.insts[i].block.Index()
			if current != table.Some(id) || i < at {
				t.enter(id)
				current, at = table.Some(id), f.Blocks[id].Insts.Start
			}
			for ; at < i; at++ {
				t.applyRecords(&t.blocks[id], t.passed[t.insts[at].origin])
				t.execute(&f.Insts[at])
			}
			t.applyRecords(&t.blocks[id], t.passed[t.insts[i].origin])
			t.show(&f.Insts[i], mark.Frameless)
		}
		t.turnOver(mark.Place)
	}
	t.shown = t.shown[:0]
	t.turnOver(marks[len(marks)-1].Place)
}

// show lists the values that can be found all through an instruction, but for its last step.
func (t *Tracker) show(inst *mir.Inst, frameless bool) {
	f := &t.fn.Code
	operands, hidden := f.OperandsOf(inst), mir.UnitSet(0)
	switch {
	case inst.Flags&mir.Exit != 0: // its epilogue leaves only what it passes on
		hidden, frameless = ^mir.Touched(t.set, operands), true
	case inst.Flags&mir.Call != 0, inst.Op == mir.OpSwap, inst.Op == mir.OpTarget, inst.Op == mir.OpInlineAsm:
		hidden = f.WrittenBy(operands)
	}
	if frameless {
		hidden |= f.CalleeSaved & f.Written
	}
	usable := func(at place) bool {
		return at >= mc.MaxUnits && !frameless || at < mc.MaxUnits && !hidden.Has(mir.Unit(at)) && t.numbers[at].IsSome()
	}
	rest := t.open
	for _, b := range t.now.bindings {
		// Both lists are in the order of binding. A value stays in the place that it had, if it can.
		found := place(-1)
		if i := slices.IndexFunc(rest, func(v visible) bool { return v.record == b.record }); i >= 0 {
			found, rest = rest[i].at, rest[i+1:]
		}
		if b.reg == 0 {
			if !frameless || !t.records[b.record].value.IsLocal() {
				t.shown = append(t.shown, visible{record: b.record, at: -1})
			}
			continue
		}
		if found < 0 || t.now.holds[found] != b.reg || !usable(found) {
			found = -1
			for at, reg := range t.now.holds {
				if reg == b.reg && usable(place(at)) {
					found = place(at)
					break
				}
			}
		}
		if found >= 0 {
			t.shown = append(t.shown, visible{record: b.record, at: found})
		}
	}
}

// turnOver ends the open ranges that are not shown at an address, and starts those that are new.
func (t *Tracker) turnOver(address uint32) {
	for i := range t.shown {
		t.shown[i].start = address
	}
	rest := t.shown
	for _, old := range t.open {
		if i := slices.IndexFunc(rest, func(v visible) bool { return v.record == old.record && v.at == old.at }); i >= 0 {
			rest[i].start, rest = old.start, rest[i+1:]
		} else if r := &t.records[old.record]; old.start != address {
			if source, ok := t.sourceOf(r, old.at); ok {
				t.ranges = append(t.ranges, dwarf.ValueRange{Binding: r.Binding, Start: old.start, End: address, Source: source})
			}
		}
	}
	t.open, t.shown = t.shown, t.open
}

func (t *Tracker) sourceOf(r *record, at place) (source dwarf.ValueSource, ok bool) {
	switch source.Type = r.value.Type(); {
	case at >= mc.MaxUnits:
		source.Kind = dwarf.InMemory
		source.Address, ok = t.frame.SlotAddress(t.slots[at-mc.MaxUnits])
	case at >= 0:
		source.Kind, source.Number, ok = dwarf.InRegister, uint64(t.numbers[at].Index()), true
	case r.value.IsLocal():
		source.Kind = dwarf.FrameAddress
		source.Address, ok = t.frame.AddressOf(r.value.ID())
	default:
		var number int64
		if number, ok = isel.ConstantBits(r.value); source.Type == ir.I1 {
			number &= 1
		}
		source.Kind, source.Number = dwarf.Constant, uint64(number)
	}
	return source, ok
}
