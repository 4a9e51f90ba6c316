package rewrite

import "math/bits"

// A Magic turns division by a constant into a multiplication of which the high half is kept.
//
// Unsigned: q = high((x >> pre) * multiplier), then if add, q = ((x - q) >> 1) + q, and last q >> post.
//
// Signed, by the divisor's magnitude: q = high(x * multiplier), with both taken as signed, then
// if add, q += x, and last (q >> post) plus one if x is negative.
type Magic struct {
	Multiplier uint64
	Pre, Post  int
	Add        bool
}

// Reciprocal returns the low word of 2^n / d rounded up, and by how much d times it exceeds 2^n.
// The divisor is no power of two, and n is at most 128.
func Reciprocal(d uint64, n int) (m, excess uint64) {
	var high, low uint64 // 2^n - 1
	if n > WordBits {
		high, low = 1<<(n-WordBits)-1, 1<<WordBits-1
	} else {
		low = 1<<n - 1
	}
	q, r := bits.Div64(high%d, low, d)
	return q + 1, d - r - 1
}

// UnsignedMagic is for a divisor that is no power of two, and a dividend of the given width whose
// top knownZeros bits are zero.
func UnsignedMagic(d uint64, width, knownZeros int) Magic {
	log := bits.Len64(d) - 1
	for post := range log + 1 {
		if m, excess := Reciprocal(d, width+post); bits.Len64(excess-1) <= post+knownZeros {
			return Magic{Multiplier: m, Post: post}
		}
	}
	if pre := bits.TrailingZeros64(d); pre > 0 {
		m := UnsignedMagic(d>>pre, width, knownZeros+pre)
		m.Pre = pre
		return m
	}
	m, _ := Reciprocal(d, width+log+1)
	return Magic{Multiplier: m & (1<<width - 1), Post: log, Add: true}
}

// SignedMagic is for a divisor whose magnitude is no power of two. If d is negative, the caller must negate the
// quotient.
func SignedMagic(d int64, width int) Magic {
	m := UnsignedMagic(Magnitude(d), width, 1)
	m.Add = m.Multiplier>>(width-1) != 0
	return m
}

func Magnitude(d int64) uint64 {
	if d < 0 {
		return -uint64(d)
	}
	return uint64(d)
}

// Inverse returns the number that gives 1 when multiplied by the odd number d, modulo 2^64.
func Inverse(d uint64) uint64 {
	x := d // right in three bits, and each step doubles that
	for range 5 {
		x *= 2 - d*x
	}
	return x
}
