package legalize

import (
	"math/big"
	"math/bits"

	"github.com/lathe-ir/lathe/ir"
)

// A division describes a udiv, sdiv, urem or srem.
type division struct {
	x, y              *ir.Value
	signed, remainder bool
}

func divisionOf(inst *ir.Instruction) division {
	op := inst.Opcode()
	return division{inst.Operand(0), inst.Operand(1), op == ir.OpSDiv || op == ir.OpSRem, op == ir.OpURem || op == ir.OpSRem}
}

// A quotient is the latest division by a constant, which a remainder in the same block can share.
type quotient struct {
	division
	block *ir.Block
	value *ir.Value
}

// divideByConstant reports whether it replaced the division with cheaper operations.
func (l *Legalizer) divideByConstant(inst *ir.Instruction) bool {
	d := divisionOf(inst)
	if d.y.Kind() != ir.KindInt || d.y.IsZero() {
		return false
	}
	if widthOf(d.x) > wordBits {
		return l.divideWideByPowerOfTwo(inst, d)
	}
	if typeTraits(d.x.Type()) != 0 {
		return false
	}
	size, _ := d.y.UintValue()
	signedValue, _ := d.y.IntValue()
	if d.signed {
		size = magnitude(signedValue)
	}
	zeros, negative := bits.TrailingZeros64(size), d.signed && signedValue < 0
	switch {
	case d.remainder && l.testDivisibility(inst, d, size):
	case size>>zeros == 1:
		l.replace(inst, l.divideByPowerOfTwo(inst, d, zeros, negative))
	case inst.Flags().Has(ir.FlagExact):
		factor := int64(inverse(size >> zeros))
		if negative {
			factor = -factor
		}
		l.replace(inst, l.mul(l.shiftRight(d.x, zeros, d.signed), l.constant(d.x, factor)))
	case d.remainder:
		l.replace(inst, l.sub(d.x, l.mul(l.sharedQuotient(d, size, negative), d.y)))
	default:
		l.replace(inst, l.sharedQuotient(d, size, negative))
	}
	return true
}

func (l *Legalizer) shiftRight(x *ir.Value, n int, signed bool) *ir.Value {
	if signed {
		return l.ashr(x, n)
	}
	return l.lshr(x, n)
}

func (l *Legalizer) divideWideByPowerOfTwo(inst *ir.Instruction, d division) bool {
	size := d.y.AsConstant().BigUint()
	if d.signed {
		size = d.y.AsConstant().BigInt()
	}
	zeros := int(size.TrailingZeroBits())
	if new(big.Int).Abs(size).BitLen() != zeros+1 {
		return false
	}
	l.replace(inst, l.divideByPowerOfTwo(inst, d, zeros, size.Sign() < 0))
	return true
}

func (l *Legalizer) divideByPowerOfTwo(inst *ir.Instruction, d division, log int, negative bool) *ir.Value {
	x, mask := d.x, l.lowBits(d.x.Type(), log)
	if d.signed && log > 0 && !inst.Flags().Has(ir.FlagExact) {
		// Round towards zero.
		if log == 1 {
			x = l.add(x, l.lshr(x, widthOf(x)-1))
		} else {
			x = l.add(x, l.lshr(l.signOf(x), widthOf(x)-log))
		}
	}
	switch {
	case d.remainder && x == d.x:
		return l.and(x, mask)
	case d.remainder:
		return l.sub(d.x, l.and(x, l.not(mask)))
	case negative:
		return l.neg(l.ashr(x, log))
	}
	return l.shiftRight(x, log, d.signed)
}

func (l *Legalizer) sharedQuotient(d division, size uint64, negative bool) *ir.Value {
	if q := l.quotient; q.block == l.current.Block() && q.x == d.x && q.signed == d.signed && ir.SameValue(q.y, d.y) {
		return l.resolve(q.value)
	}
	var q *ir.Value
	if d.signed {
		q = l.signedQuotient(d.x, size, negative)
	} else {
		q = l.unsignedQuotient(d, size)
	}
	l.quotient = quotient{d, l.current.Block(), q}
	return q
}

func (l *Legalizer) multiplyHigh(id Internal, x *ir.Value, multiplier uint64) *ir.Value {
	_, high := l.pair(id, x, l.constant(x, int64(multiplier)))
	return high
}

func (l *Legalizer) unsignedQuotient(d division, size uint64) *ir.Value {
	x, t, width := d.x, d.x.Type(), widthOf(d.x)
	if size>>(width-1) != 0 {
		return l.zext(l.compare(ir.IntUGE, x, d.y), t)
	}
	m := unsignedMagic(size, width, knownLeadingZeros(x))
	if width == wordBits {
		q := l.multiplyHigh(UMulWide, l.lshr(x, m.pre), m.multiplier)
		if m.add {
			q = l.add(l.lshr(l.sub(x, q), 1), q)
		}
		return l.lshr(q, m.post)
	}
	// A wider multiplication has room for the multiplier's extra bit.
	wide := l.zext(l.lshr(x, m.pre), ir.I64)
	if m.add && width == 32 {
		multiplier, _ := reciprocal(size, wordBits)
		return l.zext(l.multiplyHigh(UMulWide, wide, multiplier), t)
	}
	if m.add {
		m.multiplier, m.post = m.multiplier|1<<width, m.post+1
	}
	return l.zext(l.lshr(l.mul(wide, l.constant(wide, int64(m.multiplier))), width+m.post), t)
}

// knownLeadingZeros looks only at the instruction that makes x.
func knownLeadingZeros(x *ir.Value) int {
	inst := x.AsInstruction()
	if inst == nil {
		return 0
	}
	switch inst.Opcode() {
	case ir.OpZExt:
		return widthOf(x) - widthOf(inst.Operand(0))
	case ir.OpLShr:
		if n, ok := inst.Operand(1).UintValue(); ok {
			return int(n % wordBits)
		}
	case ir.OpAnd:
		if mask, ok := inst.Operand(1).UintValue(); ok {
			return widthOf(x) - bits.Len64(mask)
		}
	}
	return 0
}

func (l *Legalizer) signedQuotient(x *ir.Value, size uint64, negative bool) *ir.Value {
	width := widthOf(x)
	m := signedMagic(int64(size), width)
	var q *ir.Value
	if width == wordBits {
		if q = l.multiplyHigh(SMulWide, x, m.multiplier); m.add {
			q = l.add(q, x)
		}
		q = l.ashr(q, m.post)
	} else {
		wide := l.sext(x, ir.I64)
		q = l.sext(l.ashr(l.mul(wide, l.constant(wide, int64(m.multiplier))), width+m.post), x.Type())
	}
	if negative {
		return l.sub(l.signOf(x), q)
	}
	return l.sub(q, l.signOf(x))
}

// testDivisibility rewrites a remainder that is only compared with zero. Multiplying by the
// divisor's inverse maps its multiples, and nothing else, onto a run of small numbers.
func (l *Legalizer) testDivisibility(inst *ir.Instruction, d division, size uint64) bool {
	if !inst.HasOneUse() {
		return false
	}
	test := inst.FirstUse().User().AsInstruction()
	if !isZeroTest(test) || test.Block() != inst.Block() {
		return false
	}
	width, zeros := widthOf(d.x), bits.TrailingZeros64(size)
	var divisible *ir.Value
	if size>>zeros == 1 {
		divisible = l.compareWith(test.Predicate(), l.and(d.x, l.lowBits(d.x.Type(), zeros)), 0)
	} else {
		x, last := l.mul(d.x, l.constant(d.x, int64(inverse(size>>zeros)))), (1<<width-1)/size
		if d.signed {
			half := (1<<(width-1) - 1) / size
			x, last = l.add(x, l.constant(x, int64(half<<zeros))), 2*half
		}
		if zeros > 0 {
			x = l.intrinsic(ir.IntrinsicFshr, x.Type(), x, x, l.constant(x, int64(zeros)))
		}
		p := ir.IntULE
		if test.Predicate() == ir.IntNE {
			p = ir.IntUGT
		}
		divisible = l.compareWith(p, x, int64(last))
	}
	l.replace(test, divisible)
	l.erase(inst)
	return true
}

func isZeroTest(inst *ir.Instruction) bool {
	return inst.Opcode() == ir.OpICmp && inst.Predicate().IsEquality() && inst.Operand(1).IsZero()
}

// divide rewrites a division of illegal width.
func (l *Legalizer) divide(inst *ir.Instruction) {
	d, t := divisionOf(inst), inst.Type()
	known := extensionFor(d.signed)
	x, y := l.words(d.x, known), l.words(d.y, known)
	switch {
	case len(x) == 1:
		l.defineWords(inst, known, l.b.Binary(inst.Opcode(), x[0], y[0]))
	case len(x) == 2 && x[1].IsZero() && y[1].IsZero():
		op := ir.OpUDiv
		if d.remainder {
			op = ir.OpURem
		}
		l.defineWords(inst, zeroExtended, l.b.Binary(op, x[0], y[0]), x[1])
	case len(x) == 2 && l.target.Library:
		name := [...]string{"__udivti3", "__divti3", "__umodti3", "__modti3"}[inst.Opcode()-ir.OpUDiv]
		l.replace(inst, l.zext(l.library(name, ir.I128, l.compose(ir.I128, x...), l.compose(ir.I128, y...)), t))
	case !d.signed:
		l.replace(inst, l.divideInLoop(d))
	default:
		xSign, ySign := l.signOf(d.x), l.signOf(d.y)
		d.x, d.y = l.negateIf(d.x, xSign), l.negateIf(d.y, ySign)
		if !d.remainder {
			xSign = l.xor(xSign, ySign)
		}
		l.replace(inst, l.negateIf(l.divideInLoop(d), xSign))
	}
}

// negateIf negates x if sign is all ones, and keeps it if sign is zero.
func (l *Legalizer) negateIf(x, sign *ir.Value) *ir.Value { return l.sub(l.xor(x, sign), sign) }

// divideInLoop divides unsigned numbers a bit at a time. The quotient grows where the dividend is shifted out.
func (l *Legalizer) divideInLoop(d division) *ir.Value {
	t := d.x.Type()
	before, loop := l.openLoop()
	phis := [...]*ir.Instruction{l.b.Phi(t), l.b.Phi(t), l.b.Phi(ir.I32)}
	q, r, count := &phis[0].Value, &phis[1].Value, &phis[2].Value
	r = l.or(l.shl(r, 1), l.lshr(q, t.Bits()-1))
	goes := l.compare(ir.IntUGE, r, d.y)
	r = l.choose(goes, l.sub(r, d.y), r)
	q = l.or(l.shl(q, 1), l.zext(goes, t))
	count = l.add(count, l.constant(count, 1))
	first, next := [...]*ir.Value{d.x, ir.Zero(t), ir.Zero(ir.I32)}, [...]*ir.Value{q, r, count}
	for i, phi := range phis {
		phi.AddIncoming(first[i], before)
		phi.AddIncoming(next[i], loop)
	}
	l.closeLoop(l.compareWith(ir.IntEQ, count, int64(t.Bits())))
	if d.remainder {
		return r
	}
	return q
}
