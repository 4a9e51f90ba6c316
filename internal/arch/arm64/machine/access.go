package machine

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/mc"
)

// LogSize returns the logarithm of a type's bytes.
func LogSize(typ mc.Type) int { return bits.TrailingZeros(uint(typ.Bytes())) }

// IsInteger reports whether a type lives in a general register.
func IsInteger(typ mc.Type) bool { return typ.Kind() == mc.KindInt && !typ.IsVector() }

var (
	generalLoads  = [...]mc.Opcode{isa.LDRBWui, isa.LDRHWui, isa.LDRWui, isa.LDRXui}
	generalStores = [...]mc.Opcode{isa.STRBWui, isa.STRHWui, isa.STRWui, isa.STRXui}
	vectorLoads   = [...]mc.Opcode{isa.LDRBui, isa.LDRHui, isa.LDRSui, isa.LDRDui, isa.LDRQui}
	vectorStores  = [...]mc.Opcode{isa.STRBui, isa.STRHui, isa.STRSui, isa.STRDui, isa.STRQui}
)

// Load returns the Scaled load of 1<<logSize bytes into a general or a vector register.
func Load(general bool, logSize int) mc.Opcode {
	if general {
		return generalLoads[logSize]
	}
	return vectorLoads[logSize]
}

// Store returns the matching store.
func Store(general bool, logSize int) mc.Opcode {
	if general {
		return generalStores[logSize]
	}
	return vectorStores[logSize]
}

// FitsScaled reports whether the Scaled mode of an access of 1<<logSize bytes reaches a displacement.
func FitsScaled(disp int64, logSize int) bool {
	return disp&(1<<logSize-1) == 0 && uint64(disp>>logSize) < 1<<12
}

// FitsUnscaled reports whether the Unscaled, PreIndexed and PostIndexed modes reach a displacement.
func FitsUnscaled(disp int64) bool { return -256 <= disp && disp < 256 }

// FitsSum reports whether one add or sub takes a number as its immediate.
func FitsSum(number int64) bool {
	size := uint64(max(number, -number))
	return size < 1<<12 || size&^0xfff000 == 0
}

// FitsPair reports whether a load or store of two registers, of 1<<logSize bytes each, reaches a displacement.
func FitsPair(disp int64, logSize int) bool {
	return disp&(1<<logSize-1) == 0 && uint64(disp>>logSize+64) < 128
}

// IsScaled reports whether op is a load, store or prefetch in its Scaled mode.
func IsScaled(op mc.Opcode) bool {
	switch op {
	case isa.LDRXui, isa.LDRWui, isa.LDRHWui, isa.LDRBWui, isa.LDRSWXui, isa.LDRSHXui, isa.LDRSHWui, isa.LDRSBXui, isa.LDRSBWui,
		isa.STRXui, isa.STRWui, isa.STRHWui, isa.STRBWui, isa.LDRQui, isa.LDRDui, isa.LDRSui, isa.LDRHui, isa.LDRBui,
		isa.STRQui, isa.STRDui, isa.STRSui, isa.STRHui, isa.STRBui, isa.PRFMui:
		return true
	}
	return false
}

// IsPair reports whether op is a load or store of two registers in its PairOffset mode.
func IsPair(op mc.Opcode) bool {
	return isa.LDPXi <= op && op <= isa.LDPSWi && isa.Set.Desc(op).NumOperands() == 3
}

// StructureForms is the number of addressing modes that each load or store of structures has. PostSized is the
// distance from the plain one to the one that steps the base by the size of the access.
const StructureForms, PostSized mc.Opcode = 3, 1

// IsStructure reports whether op is a load or store of structures in its plain mode.
func IsStructure(op mc.Opcode) bool {
	return isa.LD1x1_8b <= op && op <= isa.ST4lane_d && (op-isa.LD1x1_8b)%StructureForms == 0
}

// BytesOf returns the bytes that a load or store moves.
func BytesOf(op mc.Opcode) int { return int(addressOf(op).Bytes) }

func addressOf(op mc.Opcode) *mc.OperandDesc {
	operands := isa.Set.Operands(op)
	return &operands[len(operands)-1]
}

// LogSizeOf returns the logarithm of the bytes that a load or store moves.
func LogSizeOf(op mc.Opcode) int { return bits.TrailingZeros16(addressOf(op).Bytes) }

// PairOf returns the instruction that does the work of two Scaled ones, or zero.
func PairOf(op mc.Opcode) mc.Opcode {
	switch op {
	case isa.LDRXui:
		return isa.LDPXi
	case isa.LDRWui:
		return isa.LDPWi
	case isa.LDRQui:
		return isa.LDPQi
	case isa.LDRDui:
		return isa.LDPDi
	case isa.LDRSui:
		return isa.LDPSi
	case isa.LDRSWXui:
		return isa.LDPSWi
	case isa.STRXui:
		return isa.STPXi
	case isa.STRWui:
		return isa.STPWi
	case isa.STRQui:
		return isa.STPQi
	case isa.STRDui:
		return isa.STPDi
	case isa.STRSui:
		return isa.STPSi
	}
	return 0
}
