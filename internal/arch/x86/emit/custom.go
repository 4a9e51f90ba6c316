package emit

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/extension"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/tdgen"
	"github.com/lathe-ir/lathe/mc"
)

// An extension's registers need only a load and a store. A copy that no instruction makes goes through a slot.

// Emulator gives the instructions that take the place of one of an extension's. The call among them must
// be sent to the routine.
type Emulator func(custom *mc.Inst) (insts []mc.Inst, routine string, err error)

// reserveCopySlot gives the slot to each copy or swap that needs it, as a third operand.
func (e *Emitter) reserveCopySlot() {
	slot, frame := mir.SlotID(-1), &e.Func.Frame
	for i := range e.Func.Insts {
		inst := &e.Func.Insts[i]
		if inst.Op != mir.OpCopy && inst.Op != mir.OpSwap {
			continue
		}
		operands := e.Func.OperandsOf(inst)
		to, from := e.UnitOf(&operands[0]), e.UnitOf(&operands[1])
		if to == from || e.fileOf(to) == nil && e.fileOf(from) == nil || inst.Op == mir.OpCopy && e.customMove(to, from) != 0 {
			continue
		}
		if slot < 0 {
			slot = frame.NewSlot(mir.Slot{Kind: mir.LocalSlot, Align: machine.StackAlign})
		}
		size := int64(max(wordSize, e.TypeOf(&operands[0]).Bytes()))
		if inst.Op == mir.OpSwap {
			size *= 2
		}
		frame.Slots[slot].Size = max(frame.Slots[slot].Size, size)
		e.improver.rewrite(inst, inst.Op, operands[0], operands[1], mir.InSlot(slot))
	}
}

// fileOf returns the extension's file that has a unit in this function, or nil.
func (e *Emitter) fileOf(unit mir.Unit) *tdgen.RegisterFile {
	for i := 0; e.Extension != nil && i < len(e.Extension.Files); i++ {
		if e.Func.Classes[machine.FirstExtension+mir.Class(i)].Units.Has(unit) {
			return &e.Extension.Files[i]
		}
	}
	return nil
}

// customMove returns the extension's instruction that copies between two units, or zero.
func (e *Emitter) customMove(to, from mir.Unit) mc.Opcode {
	if file := e.fileOf(to); file != nil && file == e.fileOf(from) {
		return file.Move
	}
	return 0
}

// moveThroughSlot emits a copy or a swap that has the slot.
func (e *Emitter) moveThroughSlot(op mc.Opcode, operands []mir.Operand) {
	to, from, typ := e.UnitOf(&operands[0]), e.UnitOf(&operands[1]), e.TypeOf(&operands[0])
	first := e.slotAddress(mir.SlotID(operands[2].Value))
	e.store(first, from, typ)
	if op == mir.OpSwap {
		second := location{first.base, first.disp + int64(max(wordSize, typ.Bytes()))}
		e.store(second, to, typ)
		e.load(from, second, typ)
	}
	e.load(to, first, typ)
}

// isEmulated reports whether an instruction must be replaced.
func (e *Emitter) isEmulated(in *mc.Inst) bool {
	return e.Emulator != nil && in.Opcode() >= extension.FirstOpcode()
}

// emulate emits what takes the place of the instruction just built.
func (e *Emitter) emulate() {
	insts, routine, err := e.Emulator(&e.inst)
	if err != nil {
		e.Fail("%w", err)
		return
	}
	callee := e.External(routine, mc.PLT)
	for _, e.inst = range insts {
		if e.inst.Desc().Is(mc.Call) {
			*e.inst.Operand(0) = e.WithSymbol(mc.ImmOp(0, 0), &callee)
		}
		e.flush()
	}
}
