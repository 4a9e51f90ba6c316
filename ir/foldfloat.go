package ir

import (
	"math"
	"math/big"
)

// A double has more than twice the precision of each narrower format, so rounding an operation's
// result to a double first does not change what it rounds to.

func (inst *Instruction) foldFloats(t *Type, x, y *Value) *Value {
	a, ok := x.FloatValue()
	b, _ := y.FloatValue()
	if !ok {
		return inst.foldWideFloats(t, x, y)
	}
	if inst.op == OpFNeg {
		return ConstFloatBits(t, x.AsConstant().bits^1<<(t.bits-1), 0)
	}
	result := inst.computeFloats(t, a, b)
	if result != nil && (isSubnormal(x) || isSubnormal(y) || isSubnormal(result)) {
		for _, key := range [...]string{"denormal-fp-math", "denormal-fp-math-f32"} {
			if mode, ok := inst.body.function.Attributes.Fn().Lookup(key); ok && mode != "ieee" && mode != "ieee,ieee" {
				return nil // the processor may flush it to zero
			}
		}
	}
	return result
}

func isSubnormal(v *Value) bool {
	if v.kind != KindFloat || v.typ.bits > 64 {
		return false
	}
	_, fractionBits := narrowFormat(v.typ)
	if v.typ == Double {
		fractionBits = doubleFractionBits
	}
	magnitude := v.AsConstant().bits &^ (1 << (v.typ.bits - 1))
	return magnitude != 0 && magnitude>>fractionBits == 0
}

func (inst *Instruction) computeFloats(t *Type, a, b float64) *Value {
	result := a
	switch inst.op {
	case OpFCmp:
		return ConstBool(inst.Predicate()&relation(a, b) != 0)
	case OpFPToUI, OpFPToSI:
		if math.IsNaN(a) || math.IsInf(a, 0) {
			return Poison(t)
		}
		return inst.truncateFloat(t, big.NewFloat(a))
	case OpFAdd:
		result = a + b
	case OpFSub:
		result = a - b
	case OpFMul:
		result = a * b
	case OpFDiv:
		result = a / b
	case OpFRem:
		result = math.Mod(a, b)
	}
	if math.IsNaN(result) {
		// The answer must not depend on the host: it is an operand's NaN made quiet, or else the positive one.
		raw := uint64(doubleMaxExponent << doubleFractionBits)
		if math.IsNaN(a) {
			raw = math.Float64bits(a)
		} else if math.IsNaN(b) {
			raw = math.Float64bits(b)
		}
		result = math.Float64frombits(raw | 1<<(doubleFractionBits-1))
	}
	return ConstFloat(t, result)
}

// truncateFloat folds fptoui or fptosi of a finite number.
func (inst *Instruction) truncateFloat(t *Type, x *big.Float) *Value {
	n, _ := x.Int(nil)
	if !fitsInteger(n, t, inst.op == OpFPToSI) {
		return Poison(t)
	}
	return ConstBigInt(t, n)
}

// relation returns the one bit of a floating-point predicate that is true of a and b.
func relation(a, b float64) Predicate {
	switch {
	case a == b:
		return FloatOEQ
	case a > b:
		return FloatOGT
	case a < b:
		return FloatOLT
	}
	return FloatUNO
}

// roundInteger returns x in the floating-point type t, or nil if that is wider than double and cannot be worked out.
func roundInteger(t *Type, x *big.Int) *Value {
	rounded := new(big.Float).SetPrec(doubleFractionBits + 1)
	if t != Double {
		rounded.SetMode(big.ToZero)
	}
	exact := rounded.SetInt(x).Acc() == big.Exact
	f, _ := rounded.Float64()
	switch {
	case t.bits > 64 && (!exact || math.IsInf(f, 0)):
		return ConstBigFloat(t, new(big.Float).SetInt(x))
	case t != Double && !exact && !math.IsInf(f, 0):
		f = math.Float64frombits(math.Float64bits(f) | 1) // an odd last bit stands for those lost
	}
	return ConstFloat(t, f)
}
