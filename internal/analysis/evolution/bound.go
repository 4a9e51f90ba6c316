package evolution

import (
	"math"
	"math/bits"
)

// A bound is a 128-bit integer, which holds the limits of both readings of a word and sums of their multiples.
type bound struct {
	high int64
	low  uint64
}

// unbounded is below every true lower bound, and stays so when a few of those are added to it.
var unbounded = bound{high: math.MinInt64 / 4}

// maxFactor limits what a bound is multiplied by, which keeps true bounds far from unbounded.
const maxFactor = 1 << 48

func boundOf(x int64) bound { return bound{x >> 63, uint64(x)} }

func (x bound) less(y bound) bool { return x.high < y.high || x.high == y.high && x.low < y.low }

func (x bound) plus(y bound) bound {
	low, carry := bits.Add64(x.low, y.low, 0)
	return bound{x.high + y.high + int64(carry), low}
}

func (x bound) negated() bound { return bound{^x.high, ^x.low}.plus(boundOf(1)) }

func (x bound) times(n int64) bound {
	high, low := bits.Mul64(x.low, uint64(n))
	return bound{int64(high + uint64(x.high)*uint64(n) + x.low*uint64(n>>63)), low}
}

// limits returns the least and the greatest number of a type.
func limits(width int, reading Reading) (least, greatest bound) {
	if reading == Signed {
		return boundOf(-1 << (width - 1)), boundOf(1<<(width-1) - 1)
	}
	return bound{}, bound{low: math.MaxUint64 >> (wordBits - width)}
}
