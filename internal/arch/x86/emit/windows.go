package emit

// Windows's unwinder reads a description of the prologue from a table, and recognises an epilogue by its
// instructions: an add or lea to rsp, pops, and then at once a ret, or a jump of one of a few forms.
// Frame.DescribedByTable asks for such code.

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	stream "github.com/lathe-ir/lathe/internal/codegen/emit"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/mc"
)

// placeEstablisher puts Frame.Establisher at the address that the unwind codes give as the frame's base: below the
// saved registers.
func (e *Emitter) placeEstablisher() {
	if slot, ok := e.Func.Frame.Establisher.Get(); ok {
		fr := &e.frame
		e.Func.Frame.Slots[slot].Offset = -fr.pointerDepth - round.Up(fr.vectorDepth-fr.pointerDepth, machine.StackAlign)
	}
}

// growByRoutine lowers and aligns the stack pointer, once the system's routine has touched each page on the way.
// It reports whether the registers that this takes are free.
func (e *Emitter) growByRoutine() bool {
	fr := &e.frame
	if busy := e.busyAtEntry(); busy.Has(machine.RAX) || busy.Has(machine.R10) {
		if !fr.pointer {
			e.Fail("%w: no register is free for stack probes", stream.ErrUnsupported)
		}
		return false
	}
	routine := e.External(e.Func.Frame.ProbeRoutine, mc.PLT)
	e.put(isa.MOV32ri, mc.RegOp(isa.EAX, mc.I32), mc.ImmOp(fr.size+int64(fr.realign), mc.I32))
	e.put(isa.CALL64pcrel32, e.WithSymbol(mc.ImmOp(0, 0), &routine))
	e.lower(isa.RSP, fr.size)
	e.alignDown(isa.RSP, fr.realign)
	return true
}

// exitForTable emits a return or tail call with its epilogue.
func (e *Emitter) exitForTable(inst *mir.Inst, operands []mir.Operand) {
	if e.upper.dirty && e.upper.mayClear(inst, operands) {
		e.put(isa.VZEROUPPER)
		e.upper.dirty = false
	}
	if e.Framed {
		e.epilogue(0, false)
	}
	if inst.Op == isa.JMP64r { // the prefix tells it from the jump of a switch
		e.put(isa.REX64_PREFIX)
	}
	e.expand(inst, operands)
}
