package evolution

import (
	"math/bits"

	"github.com/lathe-ir/lathe/ir"
)

// An Expander emits the instructions that compute sums and counts. They have no flags, and cannot trap.
// The builder must be at a place that the loop's preheader ends, or dominates.
type Expander struct {
	*Analysis
	B *ir.Builder
}

// Int emits a sum, modulo the size of an integer type.
func (e Expander) Int(s Sum, t *ir.Type) *ir.Value {
	var total *ir.Value
	for _, negative := range [...]bool{false, true} {
		for _, term := range s.Terms {
			if term.Times < 0 != negative {
				continue
			}
			v := e.atom(term.Atom, t)
			if term.By.Value != nil {
				v = e.B.Mul(v, e.atom(term.By, t))
			}
			switch v = e.Scale(v, int64(magnitude(term.Times))); {
			case negative && total == nil:
				total, s.Constant = e.B.Sub(e.B.Int(t, s.Constant), v), 0
			case negative:
				total = e.B.Sub(total, v)
			default:
				total = e.Plus(total, v)
			}
		}
	}
	return e.Plus(total, e.B.Int(t, s.Constant))
}

func (e Expander) atom(atom Atom, t *ir.Type) *ir.Value {
	switch v := atom.Value; {
	case v.Type().IsPointer():
		return e.B.PtrToInt(v, t)
	case atom.Unsigned:
		return e.B.ZExtOrTrunc(v, t)
	default:
		return e.B.SExtOrTrunc(v, t)
	}
}

// Plus emits x + y, where x may be nil.
func (e Expander) Plus(x, y *ir.Value) *ir.Value {
	switch {
	case x == nil || x.IsZero():
		return y
	case y.IsZero():
		return x
	case x.IsConstant():
		x, y = y, x
	}
	return e.B.Add(x, y)
}

// Scale emits x * n.
func (e Expander) Scale(x *ir.Value, n int64) *ir.Value {
	switch shift := bits.TrailingZeros64(uint64(n)); {
	case n == 1:
		return x
	case shift >= x.Type().Scalar().Bits():
		return ir.Zero(x.Type())
	case n == 1<<shift:
		return e.B.Shl(x, e.B.Int(x.Type(), int64(shift)))
	}
	return e.B.Mul(x, e.B.Int(x.Type(), n))
}

// Times emits x * s.
func (e Expander) Times(x *ir.Value, s Sum) *ir.Value {
	if n, ok := s.Number(); ok {
		return e.Scale(x, n)
	}
	if x.IsZero() {
		return x
	}
	return e.B.Mul(x, e.Int(s, x.Type()))
}

// Start emits the first value of x, which has an integer or pointer type.
func (e Expander) Start(x Affine, t *ir.Type) *ir.Value {
	if !t.IsPointer() {
		return e.Int(x.Start, t)
	}
	offset := e.Add(x.Start, e.single(Atom{x.Base, true}), -1)
	constant := offset.Constant
	offset.Constant = 0
	return e.B.PtrAdd(e.Offset(x.Base, e.Int(offset, ir.I64)), constant)
}

// Offset emits the address some bytes after a pointer.
func (e Expander) Offset(pointer, bytes *ir.Value) *ir.Value {
	if bytes.IsZero() {
		return pointer
	}
	return e.B.GEP(ir.I8, pointer, bytes)
}

// Advance emits the value that start has after it has taken k steps, where k is an i64.
func (e Expander) Advance(start *ir.Value, step Sum, k *ir.Value) *ir.Value {
	if start.Type().IsPointer() {
		return e.Offset(start, e.Times(k, step))
	}
	return e.Plus(start, e.Times(e.B.ZExtOrTrunc(k, start.Type()), step))
}

// Count emits a count plus a number, as an i64.
func (e Expander) Count(c *Count, plus int64) *ir.Value {
	if sum, ok := e.AsSum(c); ok {
		return e.Int(sum.Plus(plus), ir.I64)
	}
	count := e.B.ZExtOrTrunc(e.Int(c.Distance, ir.IntType(c.width)), ir.I64)
	if c.Stride&(c.Stride-1) != 0 {
		count = e.B.UDiv(count, e.B.Int(ir.I64, c.Stride))
	} else if c.Stride > 1 {
		count = e.B.LShr(count, e.B.Int(ir.I64, int64(bits.TrailingZeros64(uint64(c.Stride)))))
	}
	count = e.Plus(count, e.B.Int(ir.I64, c.bias+plus))
	if c.tested == nil {
		return count
	}
	return e.B.Select(e.B.ICmp(c.predicate, e.Int(c.first, c.tested), e.Int(c.limit, c.tested)), count, e.B.Int(ir.I64, plus))
}
