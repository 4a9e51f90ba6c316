package emit

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/unwind"
)

func (e *Emitter) dwarfNumber(unit mir.Unit) unwind.Register {
	class := isa.GR64
	if isVector(unit) {
		class = isa.VR128
	}
	return unwind.Register(e.Set.Reg(e.Set.Class(class).Reg(unit)).Dwarf)
}

func (e *Emitter) describeSaves() {
	fr := &e.frame
	if fr.pointer {
		e.DefineCFA(isa.RBP, fr.pointerDepth)
		e.SavedAt(machine.RBP, fr.pointerDepth)
	} else {
		e.DefineCFA(isa.RSP, fr.pushDepth+fr.size)
	}
	for unit, depth := range fr.pushes {
		e.SavedAt(unit, depth)
	}
	for unit, depth := range fr.savedVectors {
		e.SavedAt(unit, depth)
	}
}
