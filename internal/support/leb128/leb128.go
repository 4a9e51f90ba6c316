// Package leb128 writes the forms of LEB128 that encoding/binary lacks: DWARF's signed one, and padded ones.
package leb128

import "math/bits"

// AppendSigned appends n in signed LEB128.
func AppendSigned(dst []byte, n int64) []byte { return AppendPadded(dst, n, true, 1) }

// AppendPadded appends n in signed or unsigned LEB128, in at least that many bytes.
func AppendPadded(dst []byte, n int64, signed bool, least int) []byte {
	significant := bits.Len64(uint64(n))
	if signed {
		significant = 1 + bits.Len64(uint64(n^n>>63))
	}
	for left := max(1, least, (significant+6)/7); left > 0; left-- {
		dst = append(dst, byte(n&0x7f)|byte(min(left-1, 1))<<7)
		if n >>= 7; !signed {
			n &= 1<<57 - 1
		}
	}
	return dst
}
