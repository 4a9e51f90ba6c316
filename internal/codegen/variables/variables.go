// Package variables finds where the values of source variables are in optimised code.
//
// It needs the legal body with its debug records, the allocated machine IR, and the marks of its emission. It
// leaves, for each record, the ranges of code in which its value is in a register, a spill slot or a constant.
// It changes no code, and nothing before it keeps a value alive for its sake.
//
// One forward analysis over the machine blocks follows two things: which virtual register each unit and
// spill slot holds, and which virtual register each variable is bound to. A fact survives a join only if every
// edge brings it. That also retires a loop's old values, since the way into the loop never has them. Whatever
// is in doubt is dropped, because a wrong value is worse than none.
package variables

import (
	"cmp"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/dwarf"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/mc"
)

// Frame tells where a compiled function keeps things.
type Frame interface {
	dwarf.Frame
	// SlotAddress returns the address of a slot, unless it was given no memory.
	SlotAddress(slot mir.SlotID) (dwarf.Address, bool)
}

// Tracker follows one function after another, and keeps its memory between them.
type Tracker struct {
	fn    *machine.Function
	frame Frame
	set   *mc.Set
	// numbers gives each unit's DWARF number, if it stands for one register only.
	numbers [mc.MaxUnits]table.Optional[int16]

	// records holds those of the reachable blocks in order. passed gives, by mir.Inst.Origin, how many
	// of them come before that IR instruction.
	records []record
	passed  []int32
	// spans gives each IR block's records, and blockOf the IR block of each origin.
	spans   []mir.Span
	blockOf []int32

	blocks []block
	insts  []inst
	// isParam is by virtual register.
	isParam []bool
	// slots lists the spill slots that are followed, and slotPlaces gives each slot's place.
	slots      []mir.SlotID
	slotPlaces []table.Optional[place]

	// now is the state at the point that the analysis has reached, and next the first record that it has not applied.
	now, crossed state
	next         int32
	// movedFor gives, by place, the block parameter that the value there was copied for.
	movedFor, movedAtEnd []mir.VReg
	// before is scratch. heldIn gives, by virtual register, the last visit of an edge that found it in some place.
	before []mir.VReg
	heldIn []int32
	visit  int32

	open, shown []visible
	ranges      []dwarf.ValueRange
}

type block struct {
	// records is the span of those that this block applies. Of the machine blocks of one IR block, the first has all.
	records mir.Span
	in      state
	reached bool
	// changed says that in has shrunk since the block was last followed.
	changed bool
}

// inst is what is known of an instruction before emission.
type inst struct {
	origin int32
	// block is none for the moves of an edge.
	block table.Optional[mir.BlockID]
}

// Beyond these limits, a function's variables have no locations, or lose some.
const (
	maxSlots      = 192
	maxBindings   = 128
	maxRounds     = 24
	maxStateWords = 1 << 24
)

// Begin comes between register allocation and emission. If the function has records, it gives each instruction
// an origin of its own, so that each gets a mark. It reports whether it did. End must then follow emission.
func (t *Tracker) Begin(fn *machine.Function, set *mc.Set) bool {
	f := &fn.Code
	if t.fn = fn; !t.readRecords() || len(f.Blocks)*(mc.MaxUnits+min(len(f.Frame.Slots), maxSlots)) > maxStateWords {
		return false
	}
	if t.set != set {
		t.set, t.numbers = set, dwarfNumbers(set)
	}
	t.insts = graph.Sized(t.insts, len(f.Insts))
	for i := range f.Insts {
		t.insts[i], f.Insts[i].Origin = inst{origin: f.Insts[i].Origin}, int32(i)+1
	}
	return true
}

// End returns the ranges, and gives the marks the origins that they would have had without Begin.
func (t *Tracker) End(marks []object.Mark, frame Frame) []dwarf.ValueRange {
	t.frame, t.ranges = frame, t.ranges[:0]
	t.describeBlocks()
	if t.solve() {
		t.followMarks(marks)
	}
	for i := range marks {
		if mark := &marks[i]; mark.Origin != 0 {
			mark.Origin = t.insts[mark.Origin-1].origin
		}
	}
	t.fn, t.frame = nil, nil
	return t.ranges
}

func dwarfNumbers(set *mc.Set) (numbers [mc.MaxUnits]table.Optional[int16]) {
	var contested mir.UnitSet
	for _, reg := range set.Regs[1:] {
		if reg.Unit >= mc.MaxUnits {
			if slices.ContainsFunc(set.Classes, func(c mc.Class) bool {
				return c.Units.Has(reg.Unit.Allocated()) && set.Reg(c.Reg(reg.Unit)).Unit == reg.Unit
			}) {
				contested |= 1 << reg.Unit.Allocated()
			}
		} else if reg.Dwarf >= 0 && numbers[reg.Unit].IsNone() {
			numbers[reg.Unit] = table.Some(reg.Dwarf)
		}
	}
	for unit := range mir.Each(contested) {
		numbers[unit].Clear()
	}
	return numbers
}

func (t *Tracker) describeBlocks() {
	f := &t.fn.Code
	t.slots, t.slotPlaces = t.slots[:0], graph.Cleared(t.slotPlaces, len(f.Frame.Slots))
	for id, slot := range f.Frame.Slots {
		if slot.Kind == mir.SpillSlot && len(t.slots) < maxSlots {
			t.slotPlaces[id], t.slots = table.Some(place(mc.MaxUnits+len(t.slots))), append(t.slots, mir.SlotID(id))
		}
	}
	t.isParam, t.movedFor = graph.Cleared(t.isParam, len(f.VRegs)), graph.Sized(t.movedFor, mc.MaxUnits+len(t.slots))
	t.heldIn, t.visit = graph.Cleared(t.heldIn, len(f.VRegs)), 0
	t.blocks = slices.Grow(t.blocks[:0], len(f.Blocks))[:len(f.Blocks)]
	for _, id := range t.fn.CodeGraph.ReversePostorder() {
		b, source := &t.blocks[id], &f.Blocks[id]
		b.reached, b.changed = false, false
		for _, param := range f.List(source.Params) {
			t.isParam[param] = true
		}
		var last int32
		for i := source.Insts.Start; i < source.Insts.End; i++ {
			t.insts[i].block, last = table.Some(id), cmp.Or(t.insts[i].origin, last)
		}
		b.records = t.takeRecords(last)
	}
}

// solve finds the state at the start of each block, and reports whether it has settled.
func (t *Tracker) solve() bool {
	f, entry := &t.fn.Code, &t.blocks[0]
	entry.in.holds, entry.in.bindings = graph.Cleared(entry.in.holds, len(t.movedFor)), entry.in.bindings[:0]
	entry.reached, entry.changed = true, true
	for range maxRounds {
		settled := true
		for _, id := range t.fn.CodeGraph.ReversePostorder() {
			b := &t.blocks[id]
			if !b.changed {
				continue
			}
			b.changed, settled = false, false
			t.enter(id)
			for i := f.Blocks[id].Insts.Start; i < f.Blocks[id].Insts.End; i++ {
				t.applyRecords(b, t.passed[t.insts[i].origin])
				t.execute(&f.Insts[i])
			}
			t.applyRecords(b, b.records.End)
			t.leave(id)
		}
		if settled {
			return true
		}
	}
	return false
}

func (t *Tracker) enter(id mir.BlockID) {
	t.now.set(&t.blocks[id].in)
	t.next = t.blocks[id].records.Start
	clear(t.movedFor)
}

// leave takes the state at the end of a block across each of its edges.
func (t *Tracker) leave(id mir.BlockID) {
	f := &t.fn.Code
	if len(f.Succs(id)) > 1 {
		t.crossed.set(&t.now)
		t.movedAtEnd = append(t.movedAtEnd[:0], t.movedFor...)
	}
	for i, edge := range f.Succs(id) {
		if i > 0 {
			t.now.set(&t.crossed)
			copy(t.movedFor, t.movedAtEnd)
		}
		for m := edge.Moves.Start; m < edge.Moves.End; m++ {
			t.execute(&f.Insts[m])
		}
		t.passArguments(f.List(f.Blocks[edge.To].Params), f.List(edge.Args))
		if to := &t.blocks[edge.To]; !to.reached {
			to.in.set(&t.now)
			to.reached, to.changed = true, true
		} else if to.in.meet(&t.now, t.records) {
			to.changed = true
		}
	}
}
