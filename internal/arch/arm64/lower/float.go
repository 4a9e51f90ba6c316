package lower

import (
	"encoding/binary"

	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// contract fuses an fadd or fsub with a multiplication, and reports whether their flags let it.
func (l *vectors) contract(inst *ir.Instruction) bool {
	for side := 0; side < 2 && inst.Flags().Has(ir.FlagContract); side++ {
		product := l.Covered(inst.Operand(side), ir.OpFMul)
		if product == nil || !product.Flags().Has(ir.FlagContract) {
			continue
		}
		typ, subtracts := isel.TypeOf(inst.Type()), inst.Opcode() == ir.OpFSub
		x, y, z := l.Use(product.Operand(0)), l.Use(product.Operand(1)), l.Use(inst.Operand(1-side))
		if !typ.IsVector() {
			op := pick(!subtracts, isa.FMADDH, pick(side == 0, isa.FNMSUBH, isa.FMSUBH))
			l.Result(l.Emit(op+mc.Opcode(machine.LogSize(typ)-1), typ, x, y, z))
			return true
		}
		if subtracts && side == 0 {
			z = mir.Use(l.Emit(isa.FNEG_4h+floatShape(typ), typ, z))
		}
		l.Result(l.Emit(pick(subtracts && side == 1, isa.FMLS_4h, isa.FMLA_4h)+floatShape(typ), typ, z, x, y))
		return true
	}
	return false
}

// copySign selects llvm.copysign on a scalar or a vector.
func (l *vectors) copySign(call *ir.Instruction) {
	typ := isel.TypeOf(call.Type())
	var signs [8]byte
	for at := typ.Bits(); at <= 64; at += typ.Bits() {
		binary.LittleEndian.PutUint64(signs[:], binary.LittleEndian.Uint64(signs[:])|1<<(at-1))
	}
	image := append(signs[:], signs[:max(typ.Bytes()-8, 0)]...)
	mask := l.Hoist(l.vectorConstant(image, mc.I32.WithLanes(len(image)/4)))
	l.Result(l.Emit(pick(len(image) > 8, isa.BIT_16b, isa.BIT_8b), typ, l.Use(call.Arg(0)), l.Use(call.Arg(1)), mir.Use(mask)))
}

// The control register's number, and the place of its rounding mode. That is one less than C's number for the mode, modulo 4.
const fpcr, roundingShift = 0x5a20, 22

func (l *vectors) roundingMode(*ir.Instruction) {
	raised := l.addConstant(l.Emit(isa.MRS, mc.I64, imm(fpcr)), 1<<roundingShift, mc.I32)
	l.Result(l.Emit(isa.UBFXW, mc.I32, mir.Use(raised), imm(roundingShift), imm(2)))
}

func (l *vectors) setRoundingMode(call *ir.Instruction) {
	mode := l.addConstant(l.Reg(call.Arg(0)), -1, mc.I32)
	control := l.Emit(isa.BFIX, mc.I64, mir.Use(l.Emit(isa.MRS, mc.I64, imm(fpcr))), mir.Use(mode), imm(roundingShift), imm(2))
	l.Emit(isa.MSR, 0, imm(fpcr), mir.Use(control))
}
