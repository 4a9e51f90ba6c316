package legalize

import (
	"math/big"
	"math/bits"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// A quotient is the latest division by a constant, which a remainder of the same operands in that block can reuse.
type quotient struct {
	rewrite.Division
	block *ir.Block
	value *ir.Value
}

// divideByConstant reports whether it replaced the division with cheaper operations.
func (l *integers) divideByConstant(inst *ir.Instruction) bool {
	d := rewrite.DivisionOf(inst)
	if d.Y.Kind() != ir.KindInt || d.Y.IsZero() {
		return false
	}
	if rewrite.WidthOf(d.X) > rewrite.WordBits {
		return l.divideWideByPowerOfTwo(inst, d)
	}
	if typeTraits(d.X.Type()) != 0 {
		return false
	}
	size, _ := d.Y.UintValue()
	signedValue, _ := d.Y.IntValue()
	if d.Signed {
		size = rewrite.Magnitude(signedValue)
	}
	zeros, negative := bits.TrailingZeros64(size), d.Signed && signedValue < 0
	switch {
	case d.Remainder && l.testDivisibility(inst, d, size):
	case size>>zeros == 1:
		l.Replace(inst, l.DivideByPowerOfTwo(inst, d, zeros, negative))
	case inst.Flags().Has(ir.FlagExact):
		factor := int64(rewrite.Inverse(size >> zeros))
		if negative {
			factor = -factor
		}
		l.Replace(inst, l.Mul(l.ShiftRight(d.X, zeros, d.Signed), l.Constant(d.X, factor)))
	case d.Remainder:
		l.Replace(inst, l.Sub(d.X, l.Mul(l.sharedQuotient(d, size, negative), d.Y)))
	default:
		l.Replace(inst, l.sharedQuotient(d, size, negative))
	}
	return true
}

func (l *integers) divideWideByPowerOfTwo(inst *ir.Instruction, d rewrite.Division) bool {
	size := magnitudeOf(d)
	zeros := int(size.TrailingZeroBits())
	if size.BitLen() != zeros+1 {
		return false
	}
	l.Replace(inst, l.DivideByPowerOfTwo(inst, d, zeros, d.Signed && d.Y.AsConstant().BigInt().Sign() < 0))
	return true
}

func (l *integers) sharedQuotient(d rewrite.Division, size uint64, negative bool) *ir.Value {
	if q := l.quotient; q.block == l.Current.Block() && q.X == d.X && q.Signed == d.Signed && ir.SameValue(q.Y, d.Y) {
		return l.Resolve(q.value)
	}
	var q *ir.Value
	if d.Signed {
		q = l.signedQuotient(d.X, size, negative)
	} else {
		q = l.unsignedQuotient(d, size)
	}
	l.quotient = quotient{d, l.Current.Block(), q}
	return q
}

func (l *integers) multiplyHigh(id Internal, x *ir.Value, multiplier uint64) *ir.Value {
	_, high := l.Pair(id, x, l.Constant(x, int64(multiplier)))
	return high
}

func (l *integers) unsignedQuotient(d rewrite.Division, size uint64) *ir.Value {
	x, t, width := d.X, d.X.Type(), rewrite.WidthOf(d.X)
	if size>>(width-1) != 0 {
		return l.ZExt(l.Compare(ir.IntUGE, x, d.Y), t)
	}
	m := rewrite.UnsignedMagic(size, width, knownLeadingZeros(x))
	if width == rewrite.WordBits {
		q := l.multiplyHigh(UMulWide, l.LShr(x, m.Pre), m.Multiplier)
		if m.Add {
			q = l.Add(l.LShr(l.Sub(x, q), 1), q)
		}
		return l.LShr(q, m.Post)
	}
	// A wider multiplication has room for the multiplier's extra bit.
	wide := l.ZExt(l.LShr(x, m.Pre), ir.I64)
	if m.Add && width == 32 {
		multiplier, _ := rewrite.Reciprocal(size, rewrite.WordBits)
		return l.ZExt(l.multiplyHigh(UMulWide, wide, multiplier), t)
	}
	if m.Add {
		m.Multiplier, m.Post = m.Multiplier|1<<width, m.Post+1
	}
	return l.ZExt(l.LShr(l.Mul(wide, l.Constant(wide, int64(m.Multiplier))), width+m.Post), t)
}

// knownLeadingZeros looks only at the instruction that makes x: those before it may be half rewritten.
func knownLeadingZeros(x *ir.Value) int {
	switch inst, width := x.AsInstruction(), rewrite.WidthOf(x); {
	case inst == nil:
	case inst.Opcode() == ir.OpZExt:
		return width - rewrite.WidthOf(inst.Operand(0))
	case (inst.Opcode() == ir.OpLShr || inst.Opcode() == ir.OpAnd) && inst.Operand(1).Kind() == ir.KindInt:
		first, second := analysis.Anything(width), analysis.OfLeaf(inst.Operand(1))
		return width - bits.Len64(analysis.Binary(inst.Opcode(), 0, &first, &second).UMax)
	}
	return 0
}

func (l *integers) signedQuotient(x *ir.Value, size uint64, negative bool) *ir.Value {
	width := rewrite.WidthOf(x)
	m := rewrite.SignedMagic(int64(size), width)
	var q *ir.Value
	if width == rewrite.WordBits {
		if q = l.multiplyHigh(SMulWide, x, m.Multiplier); m.Add {
			q = l.Add(q, x)
		}
		q = l.AShr(q, m.Post)
	} else {
		wide := l.SExt(x, ir.I64)
		q = l.SExt(l.AShr(l.Mul(wide, l.Constant(wide, int64(m.Multiplier))), width+m.Post), x.Type())
	}
	if negative {
		return l.Sub(l.SignOf(x), q)
	}
	return l.Sub(q, l.SignOf(x))
}

// testDivisibility rewrites a remainder that is only compared with zero. Multiplying by the
// divisor's inverse maps its multiples, and nothing else, onto a run of small numbers.
func (l *integers) testDivisibility(inst *ir.Instruction, d rewrite.Division, size uint64) bool {
	if !inst.HasOneUse() {
		return false
	}
	test := inst.FirstUse().User().AsInstruction()
	if !isZeroTest(test) || test.Block() != inst.Block() {
		return false
	}
	width, zeros := rewrite.WidthOf(d.X), bits.TrailingZeros64(size)
	var divisible *ir.Value
	if size>>zeros == 1 {
		divisible = l.CompareWith(test.Predicate(), l.And(d.X, l.LowBits(d.X.Type(), zeros)), 0)
	} else {
		x, last := l.Mul(d.X, l.Constant(d.X, int64(rewrite.Inverse(size>>zeros)))), (1<<width-1)/size
		if d.Signed {
			half := (1<<(width-1) - 1) / size
			x, last = l.Add(x, l.Constant(x, int64(half<<zeros))), 2*half
		}
		if zeros > 0 {
			x = l.CallIntrinsic(ir.IntrinsicFshr, x.Type(), x, x, l.Constant(x, int64(zeros)))
		}
		p := ir.IntULE
		if test.Predicate() == ir.IntNE {
			p = ir.IntUGT
		}
		divisible = l.CompareWith(p, x, int64(last))
	}
	l.Replace(test, divisible)
	l.Erase(inst)
	return true
}

func isZeroTest(inst *ir.Instruction) bool {
	return inst.Opcode() == ir.OpICmp && inst.Predicate().IsEquality() && inst.Operand(1).IsZero()
}

// divide rewrites a division of illegal width.
func (l *integers) divide(inst *ir.Instruction) {
	d, t := rewrite.DivisionOf(inst), inst.Type()
	known := extensionFor(d.Signed)
	x, y := l.words(d.X, known), l.words(d.Y, known)
	divisor := magnitudeOf(d)
	byWord := len(x) == 2 && divisor != nil && divisor.Sign() != 0 && divisor.IsUint64() && !l.Body.Function().Attributes.Has(ir.AttrMinSize)
	switch {
	case len(x) == 1:
		l.defineWords(inst, known, l.B.Binary(inst.Opcode(), x[0], y[0]))
	case len(x) == 2 && x[1].IsZero() && y[1].IsZero():
		op := ir.OpUDiv
		if d.Remainder {
			op = ir.OpURem
		}
		l.defineWords(inst, rewrite.ZeroExtended, l.B.Binary(op, x[0], y[0]), x[1])
	case len(x) == 2 && byWord && !d.Signed:
		l.defineWords(inst, rewrite.ZeroExtended, l.dividePair(x, divisor.Uint64(), d.Remainder)...)
	case len(x) == 2 && l.target.Library && !byWord:
		name := [...]string{"__udivti3", "__divti3", "__umodti3", "__modti3"}[inst.Opcode()-ir.OpUDiv]
		l.Replace(inst, l.ZExt(l.library(name, ir.I128, l.Compose(ir.I128, x...), l.Compose(ir.I128, y...)), t))
	case !d.Signed:
		l.Replace(inst, l.divideInLoop(d))
	default:
		xSign, ySign := l.SignOf(d.X), l.SignOf(d.Y)
		d.X, d.Y = l.NegateIf(d.X, xSign), l.NegateIf(d.Y, ySign)
		if !d.Remainder {
			xSign = l.Xor(xSign, ySign)
		}
		switch {
		case !byWord:
			l.Replace(inst, l.NegateIf(l.divideInLoop(d), xSign))
		case d.Remainder:
			l.Replace(inst, l.NegateIf(l.B.URem(d.X, ir.ConstBigInt(t, divisor)), xSign))
		default:
			l.Replace(inst, l.NegateIf(l.B.UDiv(d.X, ir.ConstBigInt(t, divisor)), xSign))
		}
	}
}

// magnitudeOf returns the absolute value of a divisor that is a constant, or nil.
func magnitudeOf(d rewrite.Division) *big.Int {
	switch {
	case d.Y.Kind() != ir.KindInt:
		return nil
	case d.Signed:
		return new(big.Int).Abs(d.Y.AsConstant().BigInt())
	}
	return d.Y.AsConstant().BigUint()
}

// dividePair returns the quotient or the remainder of two unsigned words by a constant word. It divides the high word,
// and then what is left by a reciprocal, as in Möller and Granlund's "Improved division by invariant integers".
func (l *integers) dividePair(x []*ir.Value, divisor uint64, remainder bool) []*ir.Value {
	word := func(n uint64) *ir.Value { return l.B.Int(ir.I64, int64(n)) }
	shift := bits.LeadingZeros64(divisor)
	normal := divisor << shift
	reciprocal, _ := bits.Div64(^normal, ^uint64(0), normal)

	upper := l.B.UDiv(x[1], word(divisor))
	high := l.CallIntrinsic(ir.IntrinsicFshl, ir.I64, l.Sub(x[1], l.Mul(upper, word(divisor))), x[0], word(uint64(shift)))
	low := l.Shl(x[0], shift)
	fraction, q := l.Pair(UMulWide, high, word(reciprocal))
	fraction, q = l.addPairs(ir.OpAdd, fraction, q, low, high)
	q = l.Add(q, word(1))
	// The estimate may be one too many, and after that, rarely, one too few.
	r := l.Sub(low, l.Mul(q, word(normal)))
	tooMany := l.Compare(ir.IntUGT, r, fraction)
	r = l.Choose(tooMany, l.Add(r, word(normal)), r)
	tooFew := l.Compare(ir.IntUGE, r, word(normal))
	if remainder {
		return []*ir.Value{l.LShr(l.Choose(tooFew, l.Sub(r, word(normal)), r), shift), word(0)}
	}
	return []*ir.Value{l.Add(l.Sub(q, l.ZExt(tooMany, ir.I64)), l.ZExt(tooFew, ir.I64)), upper}
}

// divideInLoop divides unsigned numbers a bit at a time. The quotient grows where the dividend is shifted out.
func (l *integers) divideInLoop(d rewrite.Division) *ir.Value {
	t := d.X.Type()
	before, loop := l.OpenLoop()
	phis := [...]*ir.Instruction{l.B.Phi(t), l.B.Phi(t), l.B.Phi(ir.I32)}
	q, r, count := &phis[0].Value, &phis[1].Value, &phis[2].Value
	r = l.Or(l.Shl(r, 1), l.LShr(q, t.Bits()-1))
	goes := l.Compare(ir.IntUGE, r, d.Y)
	r = l.Choose(goes, l.Sub(r, d.Y), r)
	q = l.Or(l.Shl(q, 1), l.ZExt(goes, t))
	count = l.Add(count, l.Constant(count, 1))
	first, next := [...]*ir.Value{d.X, ir.Zero(t), ir.Zero(ir.I32)}, [...]*ir.Value{q, r, count}
	for i, phi := range phis {
		phi.AddIncoming(first[i], before)
		phi.AddIncoming(next[i], loop)
	}
	l.CloseLoop(l.CompareWith(ir.IntEQ, count, int64(t.Bits())))
	if d.Remainder {
		return r
	}
	return q
}
