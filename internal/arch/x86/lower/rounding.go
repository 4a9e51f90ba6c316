package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// The rounding mode is two bits, at these places in the x87 control word and in MXCSR.
const modeMask, x87ModeAt, sseModeAt = 3, 10, 13

// The IR and the processor number the modes differently. These tables, of two bits an entry, translate.
const irModes, processorModes = 0b00_10_11_01, 0b01_10_00_11

// lookUpMode returns an entry of a table, given twice its index.
func (l *Lowerer) lookUpMode(table int64, position mir.VReg) mir.VReg {
	entry := l.Emit(isa.SHR32rCL, mc.I32, mir.Use(l.integer(table, mc.I32)), mir.Use(position))
	return l.Emit(isa.AND32ri8, mc.I32, mir.Use(entry), mir.Imm(modeMask))
}

// roundingMode selects llvm.get.rounding.
func (l *Lowerer) roundingMode() mir.VReg {
	control := mir.At(mir.InSlot(l.Slots.Temporary(2)), 0)
	l.x87At(isa.FNSTCW16m, control, mc.I16)
	mode := l.Emit(isa.AND32ri, mc.I32, mir.Use(l.loadFrom(control, mc.I16)), mir.Imm(modeMask<<x87ModeAt))
	return l.lookUpMode(irModes, l.Emit(isa.SHR32ri, mc.I32, mir.Use(mode), mir.Imm(x87ModeAt-1)))
}

// setRoundingMode selects llvm.set.rounding, for the x87 and SSE alike.
func (l *Lowerer) setRoundingMode(call *ir.Instruction) {
	if number, isConstant := call.Arg(0).UintValue(); isConstant && number > modeMask {
		l.Refuse("the rounding mode %d is not supported on this target", number)
	}
	mode := l.lookUpMode(processorModes, l.Emit(isa.SHL32ri, mc.I32, l.Use(call.Arg(0)), mir.Imm(1)))
	control := mir.At(mir.InSlot(l.Slots.Temporary(4)), 0)
	replace := func(save, restore mc.Opcode, typ mc.Type, at int32) {
		l.EmitAt(save, 0, &isel.Memory{Address: control, Type: typ})
		rest := l.Emit(isa.AND32ri, typ, mir.Use(l.loadFrom(control, typ)), mir.Imm(^(modeMask << at)))
		field := l.Emit(isa.SHL32ri, typ, mir.Use(mode), mir.Imm(at))
		l.storeTo(control, typ, isel.Register(l.Emit(isa.OR32rr, typ, mir.Use(rest), mir.Use(field)), typ))
		l.EmitAt(restore, 0, &isel.Memory{Address: control, Type: typ})
	}
	replace(isa.FNSTCW16m, isa.FLDCW16m, mc.I16, x87ModeAt)
	replace(l.byEncoding(isa.STMXCSR, isa.VSTMXCSR), l.byEncoding(isa.LDMXCSR, isa.VLDMXCSR), mc.I32, sseModeAt)
}
