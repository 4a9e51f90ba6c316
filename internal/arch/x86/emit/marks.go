package emit

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/dwarf"
	"github.com/lathe-ir/lathe/internal/objfile/object"
)

// mark notes that the next instruction starts a run of code from one origin, if it does.
func (e *Emitter) mark() {
	if marks := e.out.Marks; e.startsBlock || marks[len(marks)-1].Origin != e.origin {
		e.addMark()
	}
}

func (e *Emitter) addMark() {
	label := e.newLabel()
	e.define(label)
	e.out.Marks = append(e.out.Marks, object.Mark{Place: uint32(label), Origin: e.origin, StartsBlock: e.startsBlock})
	e.startsBlock = false
}

// placeMarks gives the marks their places, once the labels have theirs.
func (e *Emitter) placeMarks() {
	for i := range e.out.Marks {
		mark := &e.out.Marks[i]
		mark.Place = e.placeOf(mark.Place)
	}
}

// SlotAddress returns where a debugger finds a slot of the last function, unless it was given no memory.
func (e *Emitter) SlotAddress(id mir.SlotID) (dwarf.Address, bool) {
	slot, fr := &e.f.Frame.Slots[id], &e.frame
	switch top := fr.at(0); {
	case slot.Kind == mir.IncomingSlot:
		return dwarf.Address{Offset: slot.Offset}, true
	case fr.slots.base == top.base:
		return dwarf.Address{Offset: fr.slots.disp + slot.Offset - top.disp}, e.slots.IsUsed(id)
	}
	// The stack was realigned, so only the stack pointer is at a known distance.
	return dwarf.Address{Offset: fr.slots.disp + slot.Offset, Register: uint8(e.Set.Reg(isa.RSP).Dwarf), FromRegister: true}, e.slots.IsUsed(id)
}
