package lower

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// extendsFrom returns the width of the numbers that an instruction leaves unchanged, if it is an extension.
func extendsFrom(op mc.Opcode) int {
	switch op {
	case isa.MOV32rr:
		return 32
	case isa.MOVZX32rr8:
		return 8
	case isa.MOVZX32rr16:
		return 16
	case isa.MOVSX64rr32:
		return 31
	case isa.MOVSX32rr8, isa.MOVSX64rr8:
		return 7
	case isa.MOVSX32rr16, isa.MOVSX64rr16:
		return 15
	}
	return 0
}

// widths implements isel.Widths.
type widths struct{ *Lowerer }

func (widths) ExtendsFrom(op mc.Opcode) int { return extendsFrom(op) }

func (widths) RecipeWidth(op mc.Opcode, operands []mir.Operand) int {
	if op == isa.MOV32ri && operands[1].Kind == mir.KindImm {
		return bits.Len32(uint32(operands[1].Value))
	}
	return 64
}

func (widths) BoundingInputs(op mc.Opcode) int {
	switch op {
	case isa.OR32rr, isa.XOR32rr, isa.AND32rr, isa.CMOV32rr:
		return 2
	case isa.MOV32rr, isa.SHR32ri:
		return 1
	}
	return 0
}

func (l widths) ResultWidth(op mc.Opcode, operands []mir.Operand) int {
	switch op {
	case isa.MOVZX32rr8, isa.MOVZX32rm8:
		return 8
	case isa.MOVZX32rr16, isa.MOVZX32rm16:
		return 16
	case isa.AND32ri, isa.AND32ri8:
		return bits.Len32(uint32(l.Func.ImmValue(operands[2])))
	case isa.AND64ri32, isa.AND64ri8:
		return bits.Len64(uint64(operands[2].Value))
	case isa.SHR32ri:
		return 32 - int(operands[2].Value&31)
	case isa.SHR64ri:
		return 64 - int(operands[2].Value&63)
	case isa.DIV32r, isa.IDIV32r:
		return 32
	case isa.BSF32rr, isa.BSR32rr:
		return 64 // they leave the register alone when the input is zero
	}
	if l.Set.Desc(op).NumDefs == 1 && l.Set.Operands(op)[0].Class == isa.GR32 {
		return 32
	}
	return 64
}
