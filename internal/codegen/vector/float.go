package vector

import (
	"math"

	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// floats rewrites the operations on packed floats that no instruction does as they are.
type floats struct{ *elements }

// changeSigns rewrites fneg, fabs or copysign as logic.
func (l *floats) changeSigns(inst *ir.Instruction) *ir.Value {
	t, id := inst.Type(), inst.Intrinsic()
	if v := l.inRegisters(inst); v != nil {
		return v
	}
	signBit := uint64(1) << (t.Elem().Bits() - 1)
	sign := constantVector(l.registerFor(t), func(int) uint64 { return signBit })
	rest := constantVector(sign.Type(), func(int) uint64 { return signBit - 1 })
	changed := l.eachRegister(t, l.operandsOf(inst), func(operands []*ir.Value) *ir.Value {
		if id == ir.NotIntrinsic {
			return l.logic(rewrite.FloatXor, operands[0], sign)
		}
		magnitude := l.logic(rewrite.FloatAnd, operands[0], rest)
		if id == ir.IntrinsicFabs {
			return magnitude
		}
		return l.logic(rewrite.FloatOr, magnitude, l.logic(rewrite.FloatAnd, operands[1], sign))
	})
	if id == ir.NotIntrinsic && !changed.IsConstant() {
		l.notes(changed).negates = inst.Operand(0)
	}
	return changed
}

// shortFloatVector rewrites an operation on vectors of half or bfloat.
func (l *floats) shortFloatVector(inst *ir.Instruction) *ir.Value {
	op, id, t := inst.Opcode(), inst.Intrinsic(), inst.Operand(0).Type()
	if op == ir.OpFNeg || id == ir.IntrinsicFabs || id == ir.IntrinsicCopySign {
		return l.changeSigns(inst)
	}
	if op == ir.OpCall || op == ir.OpFRem || l.convertedAtOnce(rewrite.ByOpcode(ir.OpFPExt), t.Len(), t.Elem(), ir.Float) == 0 {
		return nil
	}
	wide := t.WithScalar(ir.Float)
	x, y := l.B.FPExt(inst.Operand(0), wide), l.B.FPExt(inst.Operand(1), wide)
	if op == ir.OpFCmp {
		return l.cloneWith(inst, inst.Type(), x, y)
	}
	return l.B.FPTrunc(l.cloneWith(inst, wide, x, y), t)
}

// expandIntrinsic rewrites an intrinsic with operations that the target has, where that beats the
// expansion that is used for scalars. Otherwise it returns nil.
func (l *floats) expandIntrinsic(call *ir.Instruction) *ir.Value {
	t, x := call.Type(), call.Arg(0)
	switch id := call.Intrinsic(); id {
	case ir.IntrinsicFabs, ir.IntrinsicCopySign:
		return l.changeSigns(call)
	case ir.IntrinsicFMulAdd:
		y, z := call.Arg(1), call.Arg(2)
		if negated := l.negationOf(z); negated != nil {
			return l.B.FSub(l.B.FMul(x, y), negated)
		} else if negated := l.negationOf(x); negated != nil {
			return l.B.FSub(z, l.B.FMul(negated, y))
		}
	case ir.IntrinsicRound:
		if !l.isRegister(t) && l.has(rewrite.ByIntrinsic(ir.IntrinsicTrunc), t.Elem()) {
			return l.vectorOf(l.mapLanes(l.lanesIn(x), func(reg *ir.Value) *ir.Value { return l.cloneWith(call, reg.Type(), reg) }))
		}
	case ir.IntrinsicMinNum, ir.IntrinsicMaxNum:
		extreme, y := rewrite.Lesser, call.Arg(1)
		if id == ir.IntrinsicMaxNum {
			extreme = rewrite.Greater
		}
		if !l.hasInternal(extreme, t.Elem()) {
			break
		}
		if isNumberInEveryLane(y) {
			return l.packedPairs(extreme, t, x, y)
		}
		v := l.packedPairs(extreme, t, y, x)
		if call.Flags().Has(ir.FlagNNaN) {
			return v
		}
		return l.B.Select(l.B.FCmp(ir.FloatUNO, x, x), y, v)
	}
	return nil
}

// negationOf returns the vector that an fneg made v from, or nil.
func (l *floats) negationOf(v *ir.Value) *ir.Value {
	if v.IsConstant() || l.notes(v).negates == nil {
		return nil
	}
	return l.Resolve(l.notes(v).negates)
}

// splatFloat returns the number in every lane of a constant.
func splatFloat(v *ir.Value) (float64, bool) {
	if element := v.SplatValue(); element != nil {
		return element.FloatValue()
	}
	return 0, false
}

func isNumberInEveryLane(v *ir.Value) bool {
	x, ok := splatFloat(v)
	return ok && !math.IsNaN(x)
}
