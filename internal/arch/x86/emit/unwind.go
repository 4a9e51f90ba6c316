package emit

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/unwind"
	"github.com/lathe-ir/lathe/mc"
)

// unwindState is what the call-frame rules so far say. Rules follow the order of the code and not the
// flow of control, so each node starts by bringing them in line with its own state.
type unwindState struct {
	// The canonical frame address is base + depth.
	base  mc.Reg
	depth int64
	saved mir.UnitSet
	// framed is what describeFrame last said, and changed that a rule has come since.
	framed, changed bool
}

func (e *Emitter) defineCFA(base mc.Reg, depth int64) {
	state, op := &e.unwind, unwind.DefineCFA
	switch {
	case base == state.base && depth == state.depth:
		return
	case base == state.base:
		op = unwind.SetCFAOffset
	case depth == state.depth:
		op = unwind.SetCFARegister
	}
	state.base, state.depth = base, depth
	e.putRule(unwind.Event{Op: op, Register: unwind.Register(e.Set.Reg(base).Dwarf), Value: int32(depth)})
}

// stackAt notes that the stack pointer is at depth, which matters unless another register gives the frame.
func (e *Emitter) stackAt(depth int64) {
	if e.unwind.base == isa.RSP {
		e.defineCFA(isa.RSP, depth)
	}
}

func (e *Emitter) savedAt(unit mir.Unit, depth int64) {
	if !e.unwind.saved.Has(unit) {
		e.unwind.saved |= 1 << unit
		e.putRule(unwind.Event{Op: unwind.Save, Register: e.dwarfNumber(unit), Value: -int32(depth)})
	}
}

func (e *Emitter) restored(unit mir.Unit) {
	e.unwind.saved &^= 1 << unit
	e.putRule(unwind.Event{Op: unwind.Restore, Register: e.dwarfNumber(unit)})
}

func (e *Emitter) dwarfNumber(unit mir.Unit) unwind.Register {
	class := isa.GR64
	if isVector(unit) {
		class = isa.VR128
	}
	return unwind.Register(e.Set.Reg(e.Set.Class(class).Reg(unit)).Dwarf)
}

// describeFrame makes the rules say that the frame stands, or that it does not.
func (e *Emitter) describeFrame() {
	if e.framed {
		e.describeSaves()
	} else {
		e.defineCFA(isa.RSP, wordSize)
		for unit := range mir.Each(e.unwind.saved) {
			e.restored(unit)
		}
	}
	e.unwind.framed, e.unwind.changed = e.framed, false
}

func (e *Emitter) describeSaves() {
	fr := &e.frame
	if fr.pointer {
		e.defineCFA(isa.RBP, fr.pointerDepth)
		e.savedAt(machine.RBP, fr.pointerDepth)
	} else {
		e.defineCFA(isa.RSP, fr.pushDepth+fr.size)
	}
	if (fr.pushed|fr.vectors)&^e.unwind.saved == 0 {
		return
	}
	for unit, depth := range fr.pushes {
		e.savedAt(unit, depth)
	}
	for unit, depth := range fr.savedVectors {
		e.savedAt(unit, depth)
	}
}
