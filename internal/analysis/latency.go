package analysis

import "github.com/lathe-ir/lathe/ir"

// Latencies that are typical of processors which run out of order. Only how they compare matters.
const (
	loadLatency     = 5
	multiplyLatency = 3
	divideLatency   = 13
)

// Latency returns roughly the cycles from an instruction's operands to its result.
func Latency(inst *ir.Instruction) int32 {
	switch inst.Opcode() {
	case ir.OpPhi, ir.OpTrunc, ir.OpFreeze, ir.OpBitCast, ir.OpPtrToInt, ir.OpIntToPtr, ir.OpGetElementPtr:
		return 0
	case ir.OpLoad:
		return loadLatency
	case ir.OpMul, ir.OpFAdd, ir.OpFSub, ir.OpFMul:
		return multiplyLatency
	case ir.OpCall:
		if id := inst.Intrinsic(); id == ir.IntrinsicFMulAdd || id == ir.IntrinsicFMA {
			return multiplyLatency
		} else if id >= ir.IntrinsicSMax && id <= ir.IntrinsicUAddSat {
			return 2 // a comparison and a conditional move
		}
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem, ir.OpFDiv:
		return divideLatency
	}
	return 1
}
