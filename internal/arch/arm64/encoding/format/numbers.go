package format

import (
	"math"
	"math/bits"
)

func signExtend(value uint64, size int64) int64 { return int64(value) << (64 - size) >> (64 - size) }

// fitsRegister reports whether the bits above a register's size are all zeros or all ones.
func fitsRegister(value, size int64) bool { return size == 64 || value>>size == 0 || value>>size == -1 }

func isWide(value uint64, size int64) bool {
	_, ok := encodeWide(value, size)
	return ok
}

// encodeWide returns the halfword of a number that has only one, with the halfword's index above it.
func encodeWide(value uint64, size int64) (n int64, ok bool) {
	value &= math.MaxUint64 >> (64 - size)
	place := bits.TrailingZeros64(value) % 64 / 16
	return int64(place)<<16 | int64(value>>(16*place)), value>>(16*place) <= math.MaxUint16
}

// EncodeBitmask returns the 13 bits by which a logical instruction on size bits names a value. The
// value must repeat an element of 2 to 64 bits that is a rotated run of ones.
func EncodeBitmask(value uint64, size int) (n uint32, ok bool) {
	if size == 32 {
		value = uint64(uint32(value)) * (1<<32 + 1)
	}
	if value == 0 || value == math.MaxUint64 {
		return 0, false
	}
	// Turn the value so that a run of ones starts at bit zero, and a run of zeros ends at bit 63.
	turn := bits.TrailingZeros64(value&(value+1)) % 64
	aligned := bits.RotateLeft64(value, -turn)
	ones := bits.TrailingZeros64(^aligned)
	element := ones + bits.LeadingZeros64(aligned)
	if bits.RotateLeft64(value, element) != value {
		return 0, false
	}
	return uint32(element>>6<<12 | -turn&(element-1)<<6 | (-element<<1|(ones-1))&63), true
}

// DecodeBitmask is the inverse of EncodeBitmask.
func DecodeBitmask(n uint32, size int) (value uint64, ok bool) {
	length := bits.Len32(n>>12<<6|^n&63) - 1
	if length < 1 {
		return 0, false
	}
	element := 1 << length
	ones := int(n)&(element-1) + 1
	value = 1<<ones - 1
	for filled := element; filled < 64; filled *= 2 {
		value |= value << filled
	}
	return bits.RotateLeft64(value, -int(n>>6)&63) & (math.MaxUint64 >> (64 - size)), ones < element
}

// DecodeFloat returns the number that the eight bits of an fmov stand for.
func DecodeFloat(n uint8) float64 {
	exponent := int(n>>4&7^4) - 3
	return math.Copysign(math.Ldexp(1+float64(n&15)/16, exponent), float64(int8(n)))
}

// EncodeFloat is the inverse of DecodeFloat.
func EncodeFloat(value float64) (n uint8, ok bool) {
	image := math.Float64bits(value)
	n = uint8(image>>63<<7 | image>>48&0x7f)
	return n, DecodeFloat(n) == value
}

// DecodeByteMask returns the number that has ones in each byte whose bit is set in n.
func DecodeByteMask(n uint8) (value uint64) {
	for i := range 8 {
		value |= uint64(n>>i&1) * 0xff << (8 * i)
	}
	return value
}

// EncodeByteMask is the inverse of DecodeByteMask.
func EncodeByteMask(value uint64) (n uint8, ok bool) {
	for i := range 8 {
		n |= uint8(value>>(8*i)&1) << i
	}
	return n, DecodeByteMask(n) == value
}
