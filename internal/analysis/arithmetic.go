package analysis

import (
	"math"
	"math/bits"

	"github.com/lathe-ir/lathe/ir"
)

// Binary returns the facts of an integer operation's result.
func Binary(op ir.Opcode, flags ir.Flags, x, y *Facts) (f Facts) {
	f.SetBinary(op, flags, x, y)
	return f
}

// SetBinary is Binary in place. Neither operand may be f.
func (f *Facts) SetBinary(op ir.Opcode, flags ir.Flags, x, y *Facts) {
	if f.SetAnything(x.Width); x.Width == 0 {
		return
	}
	mask := f.UMax
	switch op {
	case ir.OpAdd:
		f.Zeros, f.Ones = sumBits(x, y.Zeros, y.Ones, 0)
		f.bound(op, flags, x, y)
	case ir.OpSub:
		f.Zeros, f.Ones = sumBits(x, y.Ones, y.Zeros, 1)
		f.bound(op, flags, x, y)
	case ir.OpMul:
		f.Zeros = (1<<uint(x.TrailingZeros()+y.TrailingZeros()) - 1) & mask
		f.bound(op, flags, x, y)
	case ir.OpAnd:
		f.Zeros, f.Ones, f.UMax = x.Zeros|y.Zeros, x.Ones&y.Ones, min(x.UMax, y.UMax)
	case ir.OpOr:
		f.Zeros, f.Ones, f.UMin = x.Zeros&y.Zeros, x.Ones|y.Ones, max(x.UMin, y.UMin)
		if flags.Has(ir.FlagDisjoint) {
			f.bound(ir.OpAdd, ir.FlagNUW|ir.FlagNSW, x, y)
		}
	case ir.OpXor:
		f.Zeros, f.Ones = x.Zeros&y.Zeros|x.Ones&y.Ones, x.Zeros&y.Ones|x.Ones&y.Zeros
		if y.Ones == mask {
			f.Min, f.Max, f.UMin, f.UMax = ^x.Max, ^x.Min, ^x.UMax&mask, ^x.UMin&mask
		}
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		f.shift(op, flags, x, y)
	case ir.OpUDiv:
		f.UMin, f.UMax = x.UMin/max(y.UMax, 1), x.UMax/max(y.UMin, 1)
	case ir.OpURem:
		f.UMax = min(x.UMax, y.UMax-1)
	case ir.OpSDiv:
		if y.Min > 0 {
			f.Min, f.Max = min(x.Min/y.Min, x.Min/y.Max), max(x.Max/y.Min, x.Max/y.Max)
		} else if y.Min == 0 {
			f.Min, f.Max = min(x.Min, 0), max(x.Max, 0)
		}
	case ir.OpSRem:
		limit := int64(max(magnitude(y.Min), magnitude(y.Max), 1) - 1)
		f.Min, f.Max = max(min(x.Min, 0), -limit), min(max(x.Max, 0), limit)
	}
	f.tighten()
}

// sumBits returns the known bits of x + y + carry. A bit is known where both operands' bits are, and the carry into it.
func sumBits(x *Facts, yZeros, yOnes, carry uint64) (zeros, ones uint64) {
	least, most := x.Ones+yOnes+carry, ^x.Zeros+^yZeros+carry
	carryKnown := ^(most ^ x.Zeros ^ yZeros) | (least ^ x.Ones ^ yOnes)
	known := (x.Zeros | x.Ones) & (yZeros | yOnes) & carryKnown
	return ^most & known, least & known
}

// bound gives f the ranges of a sum, difference or product, where that cannot wrap or would be poison if it did.
func (f *Facts) bound(op ir.Opcode, flags ir.Flags, x, y *Facts) {
	if low, high, fits := unsignedSpan(op, x, y); fits || flags.Has(ir.FlagNUW) {
		f.UMin, f.UMax = low, high
	}
	if low, high, fits := signedSpan(op, x, y); fits || flags.Has(ir.FlagNSW) {
		f.Min, f.Max = low, high
	}
}

// CannotWrap returns those of nuw and nsw that hold of an add, sub, mul or shl of any values with these facts.
func CannotWrap(op ir.Opcode, x, y *Facts) (flags ir.Flags) {
	if x.Width == 0 {
		return 0
	}
	if op == ir.OpShl {
		if y.UMax >= uint64(x.Width) {
			return 0
		}
		left := x.Width - int(y.UMax)
		if x.FitsUnsigned(left) {
			flags |= ir.FlagNUW
		}
		if x.FitsSigned(left) {
			flags |= ir.FlagNSW
		}
		return flags
	}
	if _, _, fits := unsignedSpan(op, x, y); fits {
		flags |= ir.FlagNUW
	}
	if _, _, fits := signedSpan(op, x, y); fits {
		flags |= ir.FlagNSW
	}
	return flags
}

// unsignedSpan returns the bounds of the exact result, cut to the type, and whether they needed no cutting.
func unsignedSpan(op ir.Opcode, x, y *Facts) (low, high uint64, fits bool) {
	mask := Mask(x.Width)
	var lowOver, highOver uint64
	switch op {
	case ir.OpAdd:
		low, lowOver = bits.Add64(x.UMin, y.UMin, 0)
		high, highOver = bits.Add64(x.UMax, y.UMax, 0)
	case ir.OpSub:
		return x.UMin - min(x.UMin, y.UMax), x.UMax - min(x.UMax, y.UMin), x.UMin >= y.UMax
	default:
		lowOver, low = bits.Mul64(x.UMin, y.UMin)
		highOver, high = bits.Mul64(x.UMax, y.UMax)
	}
	if lowOver != 0 || low > mask {
		return mask, mask, false
	} else if highOver != 0 || high > mask {
		return low, mask, false
	}
	return low, high, true
}

// signedSpan is unsignedSpan for signed numbers.
func signedSpan(op ir.Opcode, x, y *Facts) (low, high int64, fits bool) {
	var s saturating
	switch op {
	case ir.OpAdd:
		low, high = s.add(x.Min, y.Min), s.add(x.Max, y.Max)
	case ir.OpSub:
		low, high = s.sub(x.Min, y.Max), s.sub(x.Max, y.Min)
	default:
		a, b, c, d := s.mul(x.Min, y.Min), s.mul(x.Min, y.Max), s.mul(x.Max, y.Min), s.mul(x.Max, y.Max)
		low, high = min(a, b, c, d), max(a, b, c, d)
	}
	least, most := MinSigned(x.Width), MaxSigned(x.Width)
	return min(max(low, least), most), max(min(high, most), least), !s.overflowed && low >= least && high <= most
}

// saturating does arithmetic that stops at the ends of int64.
type saturating struct{ overflowed bool }

func (s *saturating) limit(negative bool) int64 {
	if s.overflowed = true; negative {
		return math.MinInt64
	}
	return math.MaxInt64
}

func (s *saturating) add(a, b int64) int64 {
	if sum := a + b; (sum^a)&(sum^b) >= 0 {
		return sum
	}
	return s.limit(a < 0)
}

func (s *saturating) sub(a, b int64) int64 {
	if difference := a - b; (a^b)&(a^difference) >= 0 {
		return difference
	}
	return s.limit(a < 0)
}

func (s *saturating) mul(a, b int64) int64 {
	if high, low := bits.Mul64(magnitude(a), magnitude(b)); high == 0 && low <= math.MaxInt64 {
		return a * b
	}
	return s.limit(a^b < 0)
}

func (f *Facts) shift(op ir.Opcode, flags ir.Flags, x, y *Facts) {
	mask := Mask(f.Width)
	if y.UMin >= uint64(f.Width) {
		return
	}
	least, most := uint(y.UMin), uint(min(y.UMax, uint64(f.Width-1)))
	switch op {
	case ir.OpShl:
		if f.Zeros = (1<<(least+uint(x.TrailingZeros())) - 1) & mask; least == most {
			f.Zeros, f.Ones = f.Zeros|x.Zeros<<least&mask, x.Ones<<least&mask
		}
		if x.FitsUnsigned(f.Width - int(most)) {
			f.UMin, f.UMax = x.UMin<<least, x.UMax<<most
		} else if flags.Has(ir.FlagNUW) {
			f.UMin = x.UMin
		}
		if x.FitsSigned(f.Width - int(most)) {
			f.Min, f.Max = min(x.Min<<least, x.Min<<most), max(x.Max<<least, x.Max<<most)
		} else if flags.Has(ir.FlagNSW) && x.Min >= 0 {
			f.Min = x.Min
		}
	case ir.OpLShr:
		if f.UMin, f.UMax = x.UMin>>most, x.UMax>>least; least == most {
			f.Zeros, f.Ones = x.Zeros>>least, x.Ones>>least
		}
	default:
		f.Min, f.Max = min(x.Min>>least, x.Min>>most), max(x.Max>>least, x.Max>>most)
		if least == most {
			f.Zeros, f.Ones = uint64(SignExtend(x.Zeros, f.Width)>>least)&mask, uint64(SignExtend(x.Ones, f.Width)>>least)&mask
		}
	}
}
