package ir

import "cmp"

// foldWords folds the operations on integers that fit a machine word, which are nearly all. It returns nil for
// the rest, and for what is undefined.
func (inst *Instruction) foldWords() *Value {
	t, x, y := inst.typ, inst.ops[0].value, inst.ops[len(inst.ops)-1].value
	if x.kind != KindInt || y.kind != KindInt || x.typ.bits > 64 || t.kind != TypeInt || t.bits > 64 {
		return nil
	}
	a, b := int64(x.AsConstant().bits), int64(y.AsConstant().bits)
	ua, ub := x.AsConstant().Word(0), y.AsConstant().Word(0)
	switch op, inRange := inst.op, ub < uint64(t.bits); {
	case op == OpICmp && inst.Predicate().IsSigned():
		return ConstBool(inst.Predicate().holds(cmp.Compare(a, b)))
	case op == OpICmp:
		return ConstBool(inst.Predicate().holds(cmp.Compare(ua, ub)))
	case op == OpTrunc || op == OpSExt:
	case op == OpZExt:
		a = int64(ua)
	case op == OpAdd:
		a += b
	case op == OpSub:
		a -= b
	case op == OpMul:
		a *= b
	case op == OpAnd:
		a &= b
	case op == OpOr:
		a |= b
	case op == OpXor:
		a ^= b
	case op == OpShl && inRange:
		a <<= ub
	case op == OpLShr && inRange:
		a = int64(ua >> ub)
	case op == OpAShr && inRange:
		a >>= ub
	case op == OpUDiv && b != 0:
		a = int64(ua / ub)
	case op == OpURem && b != 0:
		a = int64(ua % ub)
	case op == OpSDiv && b > 0:
		a /= b
	case op == OpSRem && b > 0:
		a %= b
	default:
		return nil
	}
	if a == 0 {
		return Zero(t)
	}
	return ConstInt(t, a)
}
