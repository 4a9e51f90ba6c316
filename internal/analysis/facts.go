package analysis

import (
	"math"
	"math/bits"

	"github.com/lathe-ir/lathe/ir"
)

// Facts is what is known of an integer of up to 64 bits, or of every lane of a vector of them, unless it is poison.
// Of a pointer it tells only whether it is null, as if it were an integer of 64 bits.
// The zero value stands for any other type, of which nothing is known.
type Facts struct {
	// Zeros and Ones are the bits that are known to be clear and set.
	Zeros, Ones uint64
	// Min and Max bound it as a signed number, and UMin and UMax as an unsigned one.
	Min, Max   int64
	UMin, UMax uint64
	Width      int
}

// Mask returns a word whose low width bits are set.
func Mask(width int) uint64 { return math.MaxUint64 >> uint(64-width) }

// SignExtend returns the signed number in the low width bits of x.
func SignExtend(x uint64, width int) int64 { return int64(x<<uint(64-width)) >> uint(64-width) }

// MinSigned returns the least signed number of a width.
func MinSigned(width int) int64 { return -1 << uint(width-1) }

// MaxSigned returns the greatest signed number of a width.
func MaxSigned(width int) int64 { return ^MinSigned(width) }

// TrackedWidth returns the width of a type's Facts, or 0 if it has none.
func TrackedWidth(t *ir.Type) int {
	if t.IsPointer() {
		return 64
	} else if t = t.Scalar(); t.IsInt() && t.Bits() <= 64 {
		return t.Bits()
	}
	return 0
}

// Anything returns the facts that hold of every number of a width.
func Anything(width int) (f Facts) {
	f.SetAnything(width)
	return f
}

// SetAnything is Anything in place. The setters exist because copying facts costs more than working them out.
func (f *Facts) SetAnything(width int) {
	if *f = (Facts{}); width != 0 {
		f.Min, f.Max, f.UMax, f.Width = MinSigned(width), MaxSigned(width), Mask(width), width
	}
}

// IsAnything reports whether the facts say nothing.
func (f *Facts) IsAnything() bool {
	return f.Zeros|f.Ones|f.UMin == 0 && f.UMax == Mask(f.Width) && f.Min == MinSigned(f.Width) && f.Max == MaxSigned(f.Width)
}

// Exactly returns the facts of one number.
func Exactly(x uint64, width int) (f Facts) {
	f.SetExactly(x, width)
	return f
}

// SetExactly is Exactly in place.
func (f *Facts) SetExactly(x uint64, width int) {
	x &= Mask(width)
	signed := SignExtend(x, width)
	f.Zeros, f.Ones, f.Min, f.Max, f.UMin, f.UMax, f.Width = x^Mask(width), x, signed, signed, x, x, width
}

// Unsigned returns the facts of the unsigned numbers from low to high.
func Unsigned(low, high uint64, width int) Facts {
	f := Anything(width)
	f.UMin, f.UMax = low, high
	f.tighten()
	return f
}

// Signed returns the facts of the signed numbers from low to high.
func Signed(low, high int64, width int) Facts {
	f := Anything(width)
	f.Min, f.Max = low, high
	f.tighten()
	return f
}

// Wrapped returns the facts of the numbers from low up to and including high, going round if need be.
func Wrapped(low, high uint64, width int) Facts {
	f := Anything(width)
	if low, high = low&f.UMax, high&f.UMax; low <= high {
		f.UMin, f.UMax = low, high
	}
	if first, last := SignExtend(low, width), SignExtend(high, width); first <= last {
		f.Min, f.Max = first, last
	}
	f.tighten()
	return f
}

// Constant returns the one number that the value can be.
func (f *Facts) Constant() (int64, bool) { return f.Min, f.Min == f.Max && f.Width != 0 }

// IsNonNegative reports whether the sign bit is clear.
func (f *Facts) IsNonNegative() bool { return f.Min >= 0 && f.Width != 0 }

// IsNonZero reports whether some bit is set.
func (f *Facts) IsNonZero() bool { return f.UMin > 0 }

// MayBeSet returns the bits that are not known to be clear.
func (f *Facts) MayBeSet() uint64 { return ^f.Zeros & Mask(f.Width) }

// TrailingZeros returns how many of the low bits are clear.
func (f *Facts) TrailingZeros() int { return bits.TrailingZeros64(^f.Zeros) }

// FitsSigned reports whether the value is the sign extension of its low width bits.
func (f *Facts) FitsSigned(width int) bool {
	return f.Width != 0 && f.Min >= MinSigned(width) && f.Max <= MaxSigned(width)
}

// FitsUnsigned reports whether the value is the zero extension of its low width bits.
func (f *Facts) FitsUnsigned(width int) bool { return f.Width != 0 && f.UMax <= Mask(width) }

// Allows reports whether the value may be x.
func (f *Facts) Allows(x uint64) bool {
	if f.Width == 0 {
		return true
	}
	x &= Mask(f.Width)
	signed := SignExtend(x, f.Width)
	return x&f.Zeros == 0 && x&f.Ones == f.Ones && f.UMin <= x && x <= f.UMax && f.Min <= signed && signed <= f.Max
}

// Union widens f to hold of other's values too.
func (f *Facts) Union(other *Facts) {
	f.Zeros, f.Ones = f.Zeros&other.Zeros, f.Ones&other.Ones
	f.Min, f.Max = min(f.Min, other.Min), max(f.Max, other.Max)
	f.UMin, f.UMax = min(f.UMin, other.UMin), max(f.UMax, other.UMax)
}

// Intersect adds what other says of the same value.
func (f *Facts) Intersect(other *Facts) {
	if f.Width == 0 || other.Width != f.Width {
		return
	}
	f.Zeros, f.Ones = f.Zeros|other.Zeros, f.Ones|other.Ones
	f.Min, f.Max = max(f.Min, other.Min), min(f.Max, other.Max)
	f.UMin, f.UMax = max(f.UMin, other.UMin), min(f.UMax, other.UMax)
	f.tighten()
}

// tighten lets the bits and the two ranges inform each other. Facts that contradict each other belong to
// poison or to code that never runs, and are forgotten.
func (f *Facts) tighten() {
	mask := Mask(f.Width)
	sign := mask ^ mask>>1
	umin, umax := max(f.UMin, f.Ones), min(f.UMax, ^f.Zeros&mask)
	smin := max(f.Min, SignExtend(f.Ones|sign&^f.Zeros, f.Width))
	smax := min(f.Max, SignExtend(^f.Zeros&^(sign&^f.Ones), f.Width))
	if (smin < 0) == (smax < 0) {
		umin, umax = max(umin, uint64(smin)&mask), min(umax, uint64(smax)&mask)
	}
	if (umin^umax)&sign == 0 {
		smin, smax = max(smin, SignExtend(umin, f.Width)), min(smax, SignExtend(umax, f.Width))
	}
	shared := mask &^ (1<<uint(bits.Len64(umin^umax)) - 1)
	f.Zeros, f.Ones = f.Zeros|shared&^umin, f.Ones|shared&umin
	if f.UMin, f.UMax, f.Min, f.Max = umin, umax, smin, smax; umin > umax || smin > smax || f.Zeros&f.Ones != 0 {
		*f = Anything(f.Width)
	}
}

// Truth is the answer to a question that may have none.
type Truth uint8

// The answers.
const (
	Maybe Truth = iota
	Never
	Always
)

// Certainly returns Always for true and Never for false.
func Certainly(holds bool) Truth {
	if holds {
		return Always
	}
	return Never
}

// Not returns the answer to the opposite question.
func (t Truth) Not() Truth { return [...]Truth{Maybe, Always, Never}[t] }

func decide(always, never bool) Truth {
	if always || never {
		return Certainly(always)
	}
	return Maybe
}

// Compare says whether icmp p holds of any two values with these facts.
func Compare(p ir.Predicate, x, y *Facts) Truth {
	if x.Width == 0 {
		return Maybe
	}
	switch p {
	case ir.IntEQ:
		apart := x.Zeros&y.Ones|x.Ones&y.Zeros != 0 || x.UMax < y.UMin || y.UMax < x.UMin || x.Max < y.Min || y.Max < x.Min
		return decide(!apart && x.UMin == x.UMax && y.UMin == y.UMax, apart)
	case ir.IntULT:
		return decide(x.UMax < y.UMin, x.UMin >= y.UMax)
	case ir.IntSLT:
		return decide(x.Max < y.Min, x.Min >= y.Max)
	case ir.IntUGT, ir.IntSGT:
		return Compare(p.Swapped(), y, x)
	}
	return Compare(p.Inverse(), x, y).Not()
}

// Assume narrows f to the values of which icmp p holds with some value of other.
func (f *Facts) Assume(p ir.Predicate, other *Facts) {
	if f.Width == 0 || Compare(p, f, other) != Maybe {
		return
	}
	switch p {
	case ir.IntEQ:
		f.Intersect(other)
		return
	case ir.IntNE:
		if other.UMin != other.UMax {
			return
		}
		if f.UMin == other.UMin {
			f.UMin++
		} else if f.UMax == other.UMin {
			f.UMax--
		}
		if f.Min == other.Min {
			f.Min++
		} else if f.Max == other.Min {
			f.Max--
		}
	case ir.IntULT:
		f.UMax = min(f.UMax, other.UMax-1)
	case ir.IntULE:
		f.UMax = min(f.UMax, other.UMax)
	case ir.IntUGT:
		f.UMin = max(f.UMin, other.UMin+1)
	case ir.IntUGE:
		f.UMin = max(f.UMin, other.UMin)
	case ir.IntSLT:
		f.Max = min(f.Max, other.Max-1)
	case ir.IntSLE:
		f.Max = min(f.Max, other.Max)
	case ir.IntSGT:
		f.Min = max(f.Min, other.Min+1)
	case ir.IntSGE:
		f.Min = max(f.Min, other.Min)
	}
	f.tighten()
}

// outcomes returns the set of ways in which two integers may compare if p holds. They are equal, or else
// less or greater as signed numbers and, independently, as unsigned ones.
func outcomes(p ir.Predicate) uint8 {
	const equal, bothLess, signedLess, unsignedLess, neitherLess = 1, 2, 4, 8, 16
	return [...]uint8{
		0: equal, ir.IntNE - ir.IntEQ: bothLess | signedLess | unsignedLess | neitherLess,
		ir.IntULT - ir.IntEQ: bothLess | unsignedLess, ir.IntULE - ir.IntEQ: bothLess | unsignedLess | equal,
		ir.IntUGT - ir.IntEQ: signedLess | neitherLess, ir.IntUGE - ir.IntEQ: signedLess | neitherLess | equal,
		ir.IntSLT - ir.IntEQ: bothLess | signedLess, ir.IntSLE - ir.IntEQ: bothLess | signedLess | equal,
		ir.IntSGT - ir.IntEQ: unsignedLess | neitherLess, ir.IntSGE - ir.IntEQ: unsignedLess | neitherLess | equal,
	}[p-ir.IntEQ]
}

// Implies says whether the predicate asked holds of two values of which the known one does. Both are
// of icmp, or both of fcmp.
func Implies(known, asked ir.Predicate) Truth {
	have, want := uint8(known), uint8(asked)
	if known >= ir.IntEQ {
		have, want = outcomes(known), outcomes(asked)
	}
	return decide(have&^want == 0, have&want == 0)
}

// Either returns the predicate that holds when p or q does, if there is one.
func Either(p, q ir.Predicate) (ir.Predicate, bool) {
	if p < ir.IntEQ {
		return p | q, true
	}
	for r := ir.IntEQ; r <= ir.IntSLE; r++ {
		if outcomes(r) == outcomes(p)|outcomes(q) {
			return r, true
		}
	}
	return 0, false
}
