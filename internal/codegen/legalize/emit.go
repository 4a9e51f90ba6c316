package legalize

import (
	"math/big"

	"github.com/lathe-ir/lathe/ir"
)

// This file emits integer operations with constants folded, so that the words of a wide integer
// that are known cost nothing. They work on any width, and on vectors.

// constant returns x in the type of like.
func (l *Legalizer) constant(like *ir.Value, x int64) *ir.Value { return l.b.Int(like.Type(), x) }

// lowBits returns the integer of type t whose low n bits are set.
func (l *Legalizer) lowBits(t *ir.Type, n int) *ir.Value {
	if n < wordBits || t.Scalar().Bits() <= wordBits {
		return l.b.Int(t, int64(uint64(1)<<n-1))
	}
	return ir.ConstBigInt(t, new(big.Int).Sub(powerOfTwo(n), big.NewInt(1)))
}

// bit returns the integer of type t with only bit n set.
func (l *Legalizer) bit(t *ir.Type, n int) *ir.Value {
	if t.Scalar().Bits() <= wordBits {
		return l.b.Int(t, 1<<n)
	}
	return ir.ConstBigInt(t, powerOfTwo(n))
}

func powerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func widthOf(v *ir.Value) int { return v.Type().Scalar().Bits() }

// smallConstant returns the sign-extended value of a constant of at most one word.
func smallConstant(v *ir.Value) (int64, bool) {
	x, ok := v.IntValue()
	return x, ok && v.Type().Bits() <= wordBits
}

func (l *Legalizer) binary(op ir.Opcode, x, y *ir.Value) *ir.Value {
	if op.IsCommutative() && x.Kind() == ir.KindInt {
		x, y = y, x
	}
	b, yKnown := smallConstant(y)
	isShift := op == ir.OpShl || op == ir.OpLShr || op == ir.OpAShr
	switch {
	case y.IsZero() && (op == ir.OpAnd || op == ir.OpMul):
		return y
	case y.IsZero() || x.IsZero() && isShift || yKnown && (op == ir.OpAnd && b == -1 || op == ir.OpMul && b == 1):
		return x
	case x == y && (op == ir.OpXor || op == ir.OpSub):
		return ir.Zero(x.Type())
	case yKnown && op == ir.OpOr && b == -1:
		return y
	case yKnown && x.Kind() == ir.KindInt:
		return folded(l.b.Binary(op, x, y))
	}
	return l.b.Binary(op, x, y)
}

// folded returns the constant that a new instruction computes, which it erases, or else the instruction.
func folded(v *ir.Value) *ir.Value {
	c := v.AsInstruction().Fold()
	if c == nil {
		return v
	}
	v.AsInstruction().Erase()
	return c
}

func (l *Legalizer) add(x, y *ir.Value) *ir.Value { return l.binary(ir.OpAdd, x, y) }
func (l *Legalizer) sub(x, y *ir.Value) *ir.Value { return l.binary(ir.OpSub, x, y) }
func (l *Legalizer) mul(x, y *ir.Value) *ir.Value { return l.binary(ir.OpMul, x, y) }
func (l *Legalizer) and(x, y *ir.Value) *ir.Value { return l.binary(ir.OpAnd, x, y) }
func (l *Legalizer) or(x, y *ir.Value) *ir.Value  { return l.binary(ir.OpOr, x, y) }
func (l *Legalizer) xor(x, y *ir.Value) *ir.Value { return l.binary(ir.OpXor, x, y) }
func (l *Legalizer) not(x *ir.Value) *ir.Value    { return l.xor(x, l.constant(x, -1)) }
func (l *Legalizer) neg(x *ir.Value) *ir.Value    { return l.sub(ir.Zero(x.Type()), x) }

func (l *Legalizer) shiftBy(op ir.Opcode, x *ir.Value, n int) *ir.Value {
	return l.binary(op, x, l.constant(x, int64(n)))
}

func (l *Legalizer) shl(x *ir.Value, n int) *ir.Value  { return l.shiftBy(ir.OpShl, x, n) }
func (l *Legalizer) lshr(x *ir.Value, n int) *ir.Value { return l.shiftBy(ir.OpLShr, x, n) }
func (l *Legalizer) ashr(x *ir.Value, n int) *ir.Value { return l.shiftBy(ir.OpAShr, x, n) }

// signOf returns all ones if x is negative, and zero otherwise.
func (l *Legalizer) signOf(x *ir.Value) *ir.Value { return l.ashr(x, widthOf(x)-1) }

// zext converts x to any width, filling with zeros.
func (l *Legalizer) zext(x *ir.Value, t *ir.Type) *ir.Value {
	if n, ok := x.UintValue(); ok && (t.Bits() <= wordBits || int64(n) >= 0) {
		return l.b.Int(t, int64(n))
	}
	return l.b.ZExtOrTrunc(x, t)
}

// sext converts x to any width, filling with its sign.
func (l *Legalizer) sext(x *ir.Value, t *ir.Type) *ir.Value {
	if n, ok := x.IntValue(); ok {
		return l.b.Int(t, n)
	}
	return l.b.SExtOrTrunc(x, t)
}

func (l *Legalizer) resize(x *ir.Value, t *ir.Type, signed bool) *ir.Value {
	if signed {
		return l.sext(x, t)
	}
	return l.zext(x, t)
}

func (l *Legalizer) choose(condition, ifTrue, ifFalse *ir.Value) *ir.Value {
	switch {
	case condition.IsZero():
		return ifFalse
	case condition.Kind() == ir.KindInt || ir.SameValue(ifTrue, ifFalse):
		return ifTrue
	}
	return l.b.Select(condition, ifTrue, ifFalse)
}

func (l *Legalizer) compare(p ir.Predicate, x, y *ir.Value) *ir.Value {
	if x.Kind() == ir.KindInt && y.Kind() != ir.KindInt {
		p, x, y = p.Swapped(), y, x
	}
	if x.Kind() == ir.KindInt {
		return folded(l.b.ICmp(p, x, y))
	}
	return l.b.ICmp(p, x, y)
}

func (l *Legalizer) compareWith(p ir.Predicate, x *ir.Value, y int64) *ir.Value {
	return l.compare(p, x, l.constant(x, y))
}

func (l *Legalizer) boolean(x bool) *ir.Value {
	if x {
		return l.b.Int(ir.I1, 1)
	}
	return ir.Zero(ir.I1)
}

// loadAt emits the part of an access that reads a t at an offset, with the alignment that is left.
func (l *Legalizer) loadAt(access *ir.Instruction, t *ir.Type, offset int64) *ir.Value {
	v := l.b.AlignedLoad(t, l.b.PtrAdd(access.Pointer(), offset), alignAt(access.Align(), offset))
	v.AsInstruction().SetFlags(access.Flags())
	return v
}

// storeAt emits the part of an access that writes v at an offset.
func (l *Legalizer) storeAt(access *ir.Instruction, v *ir.Value, offset int64) {
	l.b.AlignedStore(v, l.b.PtrAdd(access.Pointer(), offset), alignAt(access.Align(), offset)).SetFlags(access.Flags())
}

func alignAt(align int, offset int64) int {
	offset |= int64(align)
	return int(offset & -offset)
}

// slot reserves a place for a t in the frame.
func (l *Legalizer) slot(t *ir.Type) *ir.Value {
	v := l.b.Alloca(t)
	v.AsInstruction().InsertBefore(l.body.Entry().First())
	return v
}
