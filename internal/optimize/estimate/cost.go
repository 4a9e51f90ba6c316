package estimate

import (
	"github.com/lathe-ir/lathe/internal/cost"
	"github.com/lathe-ir/lathe/ir"
)

const (
	// forkCycles allows for a branch that is now and then mispredicted.
	forkCycles = 1
	// callCycles is for a function of the maths library.
	callCycles = 12
	// leastCycles is what any instruction takes of the front end, on the processors that a program is likely to meet.
	leastCycles = 0.25
)

// Cost returns the price of a scalar instruction, or of a vector one that the target selects.
func (t *Target) Cost(inst *ir.Instruction) Cycles {
	typ := inst.Type()
	if typ.IsVoid() && inst.NumOperands() > 0 || inst.Opcode() == ir.OpICmp || inst.Opcode() == ir.OpFCmp {
		typ = inst.Operand(0).Type()
	}
	switch op := inst.Opcode(); {
	case op == ir.OpBr || op == ir.OpSwitch:
		return Cycles(inst.NumSuccessors()-1) * forkCycles
	case op == ir.OpPhi || op == ir.OpFreeze || op == ir.OpGetElementPtr || op == ir.OpPtrToInt || op == ir.OpIntToPtr ||
		op == ir.OpBitCast && typ.IsVector() == inst.Operand(0).Type().IsVector() || op == ir.OpTrunc && !typ.IsVector():
		return 0
	case (op == ir.OpZExt || op == ir.OpSExt) && !typ.IsVector() && isLoad(inst.Operand(0)):
		return 0
	case t.WidensOperands && typ.IsVector() && isPartOfWidening(inst):
		return 0
	case t.WidensOperands && typ.IsVector() && isWideningProduct(inst):
		return t.interval(cost.VectorMultiply, typ.Bits())
	case op == ir.OpShuffleVector:
		return t.shuffleCost(inst)
	case op == ir.OpExtractElement && typ.IsFloat() && inst.Operand(1).IsZero(),
		op == ir.OpInsertElement && typ.Elem().IsFloat() && inst.Operand(0).IsUndefOrPoison() && inst.Operand(2).IsZero():
		return 0
	case op >= ir.OpUDiv && op <= ir.OpSRem && inst.Operand(1).IsConstant():
		return t.interval(cost.IntMultiplyHigh, 0) + Cycles(2+op-ir.OpUDiv)*leastCycles
	case op == ir.OpCall:
		return t.callCost(inst, typ)
	}
	return t.interval(classOf(inst, typ), typ.Bits())
}

func isLoad(v *ir.Value) bool {
	return v.AsInstruction() != nil && v.AsInstruction().Opcode() == ir.OpLoad
}

func isExtension(inst *ir.Instruction) bool {
	return inst != nil && (inst.Opcode() == ir.OpZExt || inst.Opcode() == ir.OpSExt)
}

func isWideningProduct(inst *ir.Instruction) bool {
	if inst.Opcode() != ir.OpMul {
		return false
	}
	x, y := inst.Operand(0).AsInstruction(), inst.Operand(1).AsInstruction()
	return isExtension(x) && isExtension(y) && x.Opcode() == y.Opcode()
}

// isPartOfWidening reports whether inst is an extension that its user does, or takes the half of a register for an extension.
func isPartOfWidening(inst *ir.Instruction) bool {
	if !inst.HasOneUse() {
		return false
	}
	user := inst.FirstUse().User().AsInstruction()
	if inst.Opcode() != ir.OpShuffleVector {
		return isExtension(inst) && (user.Opcode() == ir.OpAdd || user.Opcode() == ir.OpSub || isWideningProduct(user))
	}
	mask, half := inst.Mask(), inst.Operand(0).Type().Len()/2
	for i, from := range mask {
		if from >= 0 && (i >= half || mask[0] != 0 && int(mask[0]) != half || from != mask[0]+int32(i)) {
			return false
		}
	}
	return isExtension(user) || user.Opcode() == ir.OpShuffleVector && isPartOfWidening(user)
}

func (t *Target) interval(class cost.Class, bits int) Cycles {
	return max(t.Model.Interval(class, min(bits, t.VectorBits)), leastCycles)
}

func either(vector bool, ifVector, ifScalar cost.Class) cost.Class {
	if vector {
		return ifVector
	}
	return ifScalar
}

func classOf(inst *ir.Instruction, t *ir.Type) cost.Class {
	vector, wide := t.IsVector(), t.Scalar().Bits() > 32
	switch op := inst.Opcode(); op {
	case ir.OpLoad:
		return either(vector || t.IsFloat(), cost.VectorLoad, cost.Load)
	case ir.OpStore:
		return either(vector || t.IsFloat(), cost.VectorStore, cost.Store)
	case ir.OpFAdd, ir.OpFSub:
		return cost.FloatAdd
	case ir.OpFMul:
		return cost.FloatMultiply
	case ir.OpFDiv:
		return either(wide, cost.FloatDivide64, cost.FloatDivide32)
	case ir.OpFCmp:
		return cost.FloatMinMax
	case ir.OpMul:
		return either(vector, either(wide, cost.VectorMultiply64, either(t.Scalar().Bits() == 32, cost.VectorMultiply32, cost.VectorMultiply)), cost.IntMultiply)
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem:
		return either(wide, cost.IntDivide64, cost.IntDivide32)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return either(vector, cost.VectorShift, cost.IntShift)
	case ir.OpSelect:
		return either(vector || t.IsFloat(), cost.VariableBlend, cost.IntSelect)
	case ir.OpZExt, ir.OpSExt:
		return either(vector, cost.Widen, cost.IntALU)
	case ir.OpTrunc:
		return cost.Narrow
	case ir.OpFPExt, ir.OpFPTrunc:
		return cost.ConvertWidth
	case ir.OpFPToSI, ir.OpFPToUI:
		return either(vector, cost.Convert, cost.FloatToInt)
	case ir.OpSIToFP, ir.OpUIToFP:
		return either(vector, cost.Convert, cost.IntToFloat)
	case ir.OpBitCast:
		return cost.FromVector
	case ir.OpExtractElement:
		return either(t.IsFloat(), cost.Shuffle, either(inst.Operand(1).IsZero(), cost.FromVector, cost.ExtractLane))
	case ir.OpInsertElement:
		return either(t.Scalar().IsFloat(), cost.Shuffle, cost.InsertLane)
	case ir.OpFRem:
		return cost.Microcoded
	}
	return either(vector, cost.VectorAdd, cost.IntALU)
}

func (t *Target) callCost(call *ir.Instruction, typ *ir.Type) Cycles {
	if t.Stated != nil {
		if cycles, ok := t.Stated(call); ok {
			return Cycles(cycles)
		}
	}
	class, known := t.Classify(call)
	switch id := call.Intrinsic(); {
	case known && (class == cost.GatherLane || class == cost.ScatterLane):
		return Cycles(typ.Len()) * t.interval(class, typ.Bits())
	case known:
	case id == ir.IntrinsicSqrt:
		class = either(typ.Scalar().Bits() > 32, cost.FloatSqrt64, cost.FloatSqrt32)
	case id == ir.IntrinsicFMA || id == ir.IntrinsicFMulAdd:
		if class = cost.FloatFMA; !typ.IsVector() {
			return t.interval(cost.FloatAdd, 0) + t.interval(cost.FloatMultiply, 0)
		}
	case id == ir.NotIntrinsic || id >= ir.IntrinsicSin && id <= ir.IntrinsicLog10 || id == ir.IntrinsicPow:
		return callCycles
	case !typ.IsVector():
		return 2 * t.interval(cost.IntSelect, 0)
	default:
		class = cost.VectorMinMax
	}
	return t.interval(class, typ.Bits())
}

// shuffleCost counts a step for moving lanes, one for crossing between halves, and one for mixing two registers. Small
// lanes take several times that on a target that cannot shuffle bytes, unless they are only interleaved or shifted.
func (t *Target) shuffleCost(shuffle *ir.Instruction) Cycles {
	const halfBits = 128
	mask, source := shuffle.Mask(), shuffle.Operand(0).Type()
	lanes, width := int32(source.Len()), max(source.Elem().Bits(), 8)
	perHalf := int32(halfBits / width)
	var moves, crosses, first, second bool
	regular, previous := true, int32(-1)
	for i, from := range mask {
		if from < 0 {
			continue
		}
		lane := from % lanes
		moves, crosses = moves || lane != int32(i), crosses || lane/perHalf != int32(i)/perHalf
		first, second = first || from < lanes, second || from >= lanes
		if from < lanes {
			regular, previous = regular && (previous < 0 || lane == previous+1 || lane == previous || int32(i)%perHalf == 0), lane
		}
	}
	step := t.interval(cost.Shuffle, source.Bits())
	var total Cycles
	if crosses {
		total = t.interval(cost.Permute, source.Bits())
	} else if moves {
		total = step
	}
	if first && second && (!regular || !moves) {
		total += step
	}
	switch {
	case width >= 32 || regular:
	case !t.ShufflesBytes:
		total *= 4
	case crosses:
		total *= 2
	}
	return total
}
