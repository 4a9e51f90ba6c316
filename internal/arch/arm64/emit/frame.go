package emit

import (
	"fmt"
	"math"
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	shared "github.com/lathe-ir/lathe/internal/codegen/emit"
	"github.com/lathe-ir/lathe/internal/codegen/layout"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/dwarf"
	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/mc"
)

// frame is the shape of the stack frame. Depths count down from the canonical frame address (CFA),
// which is the stack pointer on entry:
//
//	headroom for tail calls
//	saved registers, in pairs; x29 and x30 are lowest, and the frame pointer points to them
//	slots, the guard first
//	dynamic allocations
//	outgoing arguments
//
// A few slots with no guard go above the saved registers instead, so that the first store makes the whole frame.
type frame struct {
	saves []save
	// saveDepth is where the saved registers end, and saveSize their bytes, with any slots above them.
	saveDepth, saveSize int64
	// recordAt is the offset of x29 and x30 from the lowest saved register. It is zero unless the record is on top.
	recordAt int64
	// size is how far the prologue then lowers the stack pointer.
	size int64
	// realign, if not zero, is the alignment that the prologue then forces.
	realign int64
	// outgoing is the room that a dynamic allocation leaves below itself.
	outgoing int64
	// slots is the address from which the offsets of the function's own slots count.
	slots          location
	pointer, signs bool
}

// save is one register or two of the same file, and their offset from the lowest saved one.
type save struct {
	units  [2]mir.Unit
	count  uint8
	offset int64
}

const (
	wordSize = 8
	// maxFrame keeps every depth within what unwind rules can say.
	maxFrame = math.MaxInt32 - 1<<16
)

func (fr *frame) depth() int64 { return fr.saveDepth + fr.size }

func (fr *frame) recordDepth() int64 { return fr.saveDepth - fr.recordAt }

// at returns the address of a depth while the frame stands.
func (fr *frame) at(depth int64) location {
	if fr.pointer {
		return location{machine.FP, fr.recordDepth() - depth}
	}
	return location{machine.SP, fr.depth() - depth}
}

// planFrame fills e.frame and gives the slots their offsets.
func (e *Emitter) planFrame() (shared.Frame, error) {
	needs, fr := &e.Func.Frame, &e.frame
	*fr = frame{saves: fr.saves[:0], pointer: needs.FramePointer}
	saved := e.Func.CalleeSaved & e.Func.Written
	if fr.pointer {
		saved |= 1 << machine.FP
	}
	if fr.pointer || needs.HasCalls {
		saved |= 1 << machine.LR
	}
	if e.RecordOnTop {
		saved = fr.planAppleSaves(saved, e.Func.CalleeSaved)
	} else {
		fr.planSaves(saved)
	}
	fr.saveDepth = fr.saveSize + int64(needs.Headroom)
	fr.signs = e.signing == SignAll || e.signing == SignIfSaved && saved.Has(machine.LR)

	base := int64(needs.OutgoingSize)
	if needs.Dynamic {
		base, fr.outgoing = 0, round.Up(base, max(machine.StackAlign, needs.OutgoingAlign))
	}
	area := e.Slots.Assign(e.Func, e.Graph, layout.SlotOptions{Base: base, FromTop: needs.Dynamic, KeepAll: e.Debuggable})
	if align := max(area.Align, needs.OutgoingAlign); align > machine.StackAlign {
		fr.realign = int64(align)
	}
	fr.size, fr.slots = round.Up(area.Size, machine.StackAlign)+fr.outgoing, location{base: machine.SP}
	if e.slotsFitAboveSaves() {
		fr.slots.disp, fr.saveSize, fr.saveDepth, fr.size = fr.saveSize, fr.saveSize+fr.size, fr.saveDepth+fr.size, 0
	}
	needs.Size, needs.Slack = fr.depth(), max(0, fr.realign-machine.StackAlign)
	if needs.Dynamic {
		fr.slots = fr.at(fr.depth() - fr.outgoing)
	}
	switch {
	case fr.depth()+fr.realign > maxFrame:
		return shared.Frame{}, fmt.Errorf("%w: it is over 2 GB", shared.ErrUnsupported)
	case needs.Dynamic && area.Align > machine.StackAlign:
		return shared.Frame{}, fmt.Errorf("%w: its size varies and its slots need a realigned stack", shared.ErrUnsupported)
	case fr.realign != 0 && !fr.pointer:
		return shared.Frame{}, fmt.Errorf("a frame aligned to %d has no frame pointer", fr.realign)
	}
	return shared.Frame{
		Empty: fr.depth() == 0 && !fr.signs, AtEntry: fr.signs || e.mustProbe(),
		Guarded: saved | 1<<machine.SP, EpilogueLength: len(fr.saves) + int(min(fr.size, 1)),
	}, nil
}

// slotsFitAboveSaves reports whether the first save can step over the slots too, and its restore step back.
func (e *Emitter) slotsFitAboveSaves() bool {
	needs, fr := &e.Func.Frame, &e.frame
	if fr.size == 0 || len(fr.saves) == 0 || e.RecordOnTop || needs.Dynamic || needs.OutgoingSize != 0 || fr.realign != 0 {
		return false
	}
	step := fr.saveSize + fr.size
	return (machine.FitsUnscaled(step) || fr.saves[0].count == 2 && machine.FitsPair(step, 3)) &&
		!slices.ContainsFunc(needs.Slots, func(slot mir.Slot) bool { return slot.Kind == mir.GuardSlot })
}

func (fr *frame) planSaves(saved mir.UnitSet) {
	const record = 1<<machine.FP | 1<<machine.LR
	for _, units := range [...]mir.UnitSet{saved & record, saved &^ record} {
		for unit := range mir.Each(units) {
			if n := len(fr.saves) - 1; n >= 0 && fr.saves[n].count == 1 && isGeneral(fr.saves[n].units[0]) == isGeneral(unit) {
				fr.saves[n].units[1], fr.saves[n].count = unit, 2
			} else {
				fr.saves = append(fr.saves, save{units: [2]mir.Unit{unit}, count: 1, offset: fr.saveSize})
			}
			fr.saveSize += wordSize
		}
	}
	fr.saveSize = round.Up(fr.saveSize, machine.StackAlign)
}

// planAppleSaves puts the frame record highest, and below it x19 and x20, x21 and x22 and so on, and then d8 and d9
// and so on. It completes each pair if it may, and returns all that it saves.
func (fr *frame) planAppleSaves(saved, calleeSaved mir.UnitSet) mir.UnitSet {
	add := func(low, high mir.Unit) {
		s := save{offset: fr.saveSize}
		for _, unit := range [...]mir.Unit{low, high} {
			if saved.Has(unit) || (saved.Has(low) || saved.Has(high)) && calleeSaved.Has(unit) && unit != machine.FP {
				s.units[s.count], s.count, saved = unit, s.count+1, saved|1<<unit
			}
		}
		if s.count > 0 {
			fr.saves, fr.saveSize = append(fr.saves, s), fr.saveSize+2*wordSize
		}
	}
	for unit := machine.V0 + 31; unit > machine.V0; unit -= 2 {
		add(unit, unit-1)
	}
	for unit := mir.Unit(28); unit > 0; unit -= 2 {
		add(unit, unit-1)
	}
	fr.recordAt = fr.saveSize
	add(machine.FP, machine.LR)
	return saved
}

func (e *Emitter) slotAddress(id mir.SlotID) location {
	slot := &e.Func.Frame.Slots[id]
	switch {
	case slot.Kind == mir.IncomingSlot && e.Framed:
		return e.frame.at(-slot.Offset)
	case slot.Kind == mir.IncomingSlot:
		return location{machine.SP, slot.Offset}
	case !e.Framed && e.frame.depth() != 0:
		e.Fail("slot %d is used outside the frame", id)
	}
	return e.frame.slots.plus(slot.Offset)
}

// SlotAddress returns where a debugger finds a slot of the last function, unless it was given no memory.
func (e *Emitter) SlotAddress(id mir.SlotID) (dwarf.Address, bool) {
	slot, fr := &e.Func.Frame.Slots[id], &e.frame
	switch {
	case slot.Kind == mir.IncomingSlot:
		return dwarf.Address{Offset: slot.Offset}, true
	case e.Func.Frame.Dynamic:
		return dwarf.Address{Offset: slot.Offset + fr.outgoing - fr.depth()}, e.Slots.IsUsed(id)
	case fr.realign == 0:
		return dwarf.Address{Offset: slot.Offset + fr.slots.disp - fr.depth()}, e.Slots.IsUsed(id)
	}
	return dwarf.Address{Offset: slot.Offset, Register: uint8(machine.SP), FromRegister: true}, e.Slots.IsUsed(id)
}

// ops returns the store and the load for a save, in their modes with an offset.
func (s *save) ops() (store, load mc.Opcode) {
	switch general := isGeneral(s.units[0]); {
	case s.count == 1:
		return machine.Store(general, 3), machine.Load(general, 3)
	case general:
		return isa.STPXi, isa.LDPXi
	}
	return isa.STPDi, isa.LDPDi
}
