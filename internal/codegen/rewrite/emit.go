package rewrite

import (
	"math/big"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/ir"
)

// This file emits integer operations with constants folded, so that the words of a wide integer
// that are known cost nothing. They work on any width, and on vectors.

// Constant returns x in the type of like.
func (r *Rewriter) Constant(like *ir.Value, x int64) *ir.Value { return r.B.Int(like.Type(), x) }

// LowBits returns the integer of type t whose low n bits are set.
func (r *Rewriter) LowBits(t *ir.Type, n int) *ir.Value {
	if n < WordBits || t.Scalar().Bits() <= WordBits {
		return r.B.Int(t, int64(uint64(1)<<n-1))
	}
	return ir.ConstBigInt(t, new(big.Int).Sub(PowerOfTwo(n), big.NewInt(1)))
}

// Bit returns the integer of type t with only bit n set.
func (r *Rewriter) Bit(t *ir.Type, n int) *ir.Value {
	if t.Scalar().Bits() <= WordBits {
		return r.B.Int(t, 1<<n)
	}
	return ir.ConstBigInt(t, PowerOfTwo(n))
}

func PowerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func WidthOf(v *ir.Value) int { return v.Type().Scalar().Bits() }

// SmallConstant returns the sign-extended value of a constant of at most one word.
func SmallConstant(v *ir.Value) (int64, bool) {
	x, ok := v.IntValue()
	return x, ok && v.Type().Bits() <= WordBits
}

func (r *Rewriter) Binary(op ir.Opcode, x, y *ir.Value) *ir.Value {
	if op.IsCommutative() && x.Kind() == ir.KindInt {
		x, y = y, x
	}
	b, yKnown := SmallConstant(y)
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
		return folded(r.B.Binary(op, x, y))
	}
	return r.B.Binary(op, x, y)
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

func (r *Rewriter) Add(x, y *ir.Value) *ir.Value { return r.Binary(ir.OpAdd, x, y) }
func (r *Rewriter) Sub(x, y *ir.Value) *ir.Value { return r.Binary(ir.OpSub, x, y) }
func (r *Rewriter) Mul(x, y *ir.Value) *ir.Value { return r.Binary(ir.OpMul, x, y) }
func (r *Rewriter) And(x, y *ir.Value) *ir.Value { return r.Binary(ir.OpAnd, x, y) }
func (r *Rewriter) Or(x, y *ir.Value) *ir.Value  { return r.Binary(ir.OpOr, x, y) }
func (r *Rewriter) Xor(x, y *ir.Value) *ir.Value { return r.Binary(ir.OpXor, x, y) }
func (r *Rewriter) Not(x *ir.Value) *ir.Value    { return r.Xor(x, r.Constant(x, -1)) }
func (r *Rewriter) Neg(x *ir.Value) *ir.Value    { return r.Sub(ir.Zero(x.Type()), x) }

func (r *Rewriter) ShiftBy(op ir.Opcode, x *ir.Value, n int) *ir.Value {
	return r.Binary(op, x, r.Constant(x, int64(n)))
}

func (r *Rewriter) Shl(x *ir.Value, n int) *ir.Value  { return r.ShiftBy(ir.OpShl, x, n) }
func (r *Rewriter) LShr(x *ir.Value, n int) *ir.Value { return r.ShiftBy(ir.OpLShr, x, n) }
func (r *Rewriter) AShr(x *ir.Value, n int) *ir.Value { return r.ShiftBy(ir.OpAShr, x, n) }

// SignOf returns all ones if x is negative, and zero otherwise.
func (r *Rewriter) SignOf(x *ir.Value) *ir.Value { return r.AShr(x, WidthOf(x)-1) }

// ZExt converts x to any width, filling with zeros.
func (r *Rewriter) ZExt(x *ir.Value, t *ir.Type) *ir.Value {
	if n, ok := x.UintValue(); ok && (t.Bits() <= WordBits || int64(n) >= 0) {
		return r.B.Int(t, int64(n))
	}
	return r.B.ZExtOrTrunc(x, t)
}

// SExt converts x to any width, filling with its sign.
func (r *Rewriter) SExt(x *ir.Value, t *ir.Type) *ir.Value {
	if n, ok := x.IntValue(); ok {
		return r.B.Int(t, n)
	}
	return r.B.SExtOrTrunc(x, t)
}

func (r *Rewriter) Resize(x *ir.Value, t *ir.Type, signed bool) *ir.Value {
	if signed {
		return r.SExt(x, t)
	}
	return r.ZExt(x, t)
}

func (r *Rewriter) Choose(condition, ifTrue, ifFalse *ir.Value) *ir.Value {
	switch {
	case condition.IsZero():
		return ifFalse
	case condition.Kind() == ir.KindInt || ir.SameValue(ifTrue, ifFalse):
		return ifTrue
	}
	return r.B.Select(condition, ifTrue, ifFalse)
}

func (r *Rewriter) Compare(p ir.Predicate, x, y *ir.Value) *ir.Value {
	if x.Kind() == ir.KindInt && y.Kind() != ir.KindInt {
		p, x, y = p.Swapped(), y, x
	}
	if x.Kind() == ir.KindInt {
		return folded(r.B.ICmp(p, x, y))
	}
	return r.B.ICmp(p, x, y)
}

func (r *Rewriter) CompareWith(p ir.Predicate, x *ir.Value, y int64) *ir.Value {
	return r.Compare(p, x, r.Constant(x, y))
}

func (r *Rewriter) Boolean(x bool) *ir.Value {
	if x {
		return r.B.Int(ir.I1, 1)
	}
	return ir.Zero(ir.I1)
}

// LoadAt emits the part of an access that reads a t at an offset, with the alignment that is left.
func (r *Rewriter) LoadAt(access *ir.Instruction, t *ir.Type, offset int64) *ir.Value {
	v := r.B.AlignedLoad(t, r.B.PtrAdd(access.Pointer(), offset), analysis.AlignAt(access.Align(), offset))
	v.AsInstruction().SetFlags(access.Flags())
	return v
}

// StoreAt emits the part of an access that writes v at an offset.
func (r *Rewriter) StoreAt(access *ir.Instruction, v *ir.Value, offset int64) {
	r.B.AlignedStore(v, r.B.PtrAdd(access.Pointer(), offset), analysis.AlignAt(access.Align(), offset)).SetFlags(access.Flags())
}

// Slot reserves a place for a t in the frame.
func (r *Rewriter) Slot(t *ir.Type) *ir.Value {
	v := r.B.Alloca(t)
	v.AsInstruction().InsertBefore(r.Body.Entry().First())
	return v
}

// IsShortFloat reports whether t is computed on as a float.
func IsShortFloat(t *ir.Type) bool { return t == ir.Half || t == ir.BFloat }
