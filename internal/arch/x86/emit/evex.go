package emit

import (
	"cmp"
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// This file handles the registers that AVX-512 adds. They share units with an extension's registers, so the
// function's classes say which file a unit belongs to.

// findRegisters notes which units are the function's masks, and its vector registers from 16 to 31.
func (e *Emitter) findRegisters() {
	if e.masks, e.upperVectors = 0, 0; len(e.Func.Classes) > int(machine.Mask) {
		e.masks, e.upperVectors = e.Func.Classes[machine.Mask].Units, e.Func.Classes[machine.Vector].Units&machine.UpperVectorUnits
	}
}

func (e *Emitter) isMask(unit mir.Unit) bool { return e.masks.Has(unit) }

func (e *Emitter) isUpper(unit mir.Unit) bool { return e.upperVectors.Has(unit) }

func (e *Emitter) isAnyVector(unit mir.Unit) bool { return isVector(unit) || e.isUpper(unit) }

// reaching returns the form of an instruction that can name those units.
func (e *Emitter) reaching(op mc.Opcode, units ...mir.Unit) mc.Opcode {
	if e.upperVectors != 0 && slices.ContainsFunc(units, e.isUpper) {
		return cmp.Or(isa.VariantsOf(op).EVEX, op)
	}
	return op
}

// reachOperands gives inst the form that can name its registers.
func (e *Emitter) reachOperands(inst *mir.Inst, operands []mir.Operand) {
	for i := range operands {
		if operands[i].IsReg() && operands[i].Unit > machine.XMM0+15 {
			inst.Op = e.reaching(inst.Op, operands[i].Unit)
		}
	}
}

// maskMoves returns the instructions that move a mask of that many bytes.
func maskMoves(bytes int) (move, store, load, xor mc.Opcode) {
	switch {
	case bytes > 4:
		return isa.KMOVQkk, isa.KMOVQmk, isa.KMOVQkm, isa.KXORQkk
	case bytes > 2:
		return isa.KMOVDkk, isa.KMOVDmk, isa.KMOVDkm, isa.KXORDkk
	}
	return isa.KMOVWkk, isa.KMOVWmk, isa.KMOVWkm, isa.KXORWkk
}

// fillByTruthTable sets every bit of a register with vpternlog. It is for the registers that pcmpeq cannot write.
func (e *Emitter) fillByTruthTable(unit mir.Unit, typ mc.Type) {
	const always = 0xff
	e.inst.Reset(e.Set, [...]mc.Opcode{isa.VPTERNLOGDZ128rri, isa.VPTERNLOGDZ256rri, isa.VPTERNLOGDZrri}[typ.Bytes()/ymmBytes])
	for range 4 {
		e.add(unit, typ)
	}
	e.inst.Add(mc.ImmOp(always, mc.I8))
	e.flush()
}
