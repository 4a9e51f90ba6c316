package text

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// This file holds the tools of the fast paths, which look at eight bytes at a time and expect the layout of
// LLVM's printer. Each falls back to the general code, and must give the same result.

// eachByte, times a byte, repeats it through a machine word.
const eachByte = 0x0101010101010101

// window returns the eight bytes from offset i, little-endian, or 0 if the source ends before they do.
// Zero is no part of any token, so a fast path that looks at a window falls back by itself near the end.
func (s *scanner) window(i int) uint64 {
	if uint(i)+8 > uint(len(s.src)) {
		return 0
	}
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s.src)), i))[:])
}

// eightBytes returns the bytes of s from offset i, little-endian, with zeros for any bytes past the end.
func eightBytes(s string, i int) (x uint64) {
	for j := min(i+8, len(s)) - 1; j >= i; j-- {
		x = x<<8 | uint64(s[j])
	}
	return x
}

// leadingDigits returns the value and the count of the decimal digits at the start of eight bytes, with no branch.
// If all eight are digits the count is 0, as it is if none is, and then the value means nothing.
func leadingDigits(x uint64) (value uint64, count int) {
	x ^= '0' * eachByte
	others := (x + (0x80-10)*eachByte | x) & (0x80 * eachByte)
	width := uint(bits.TrailingZeros64(others)) & 56
	x = x << (-width & 63) * (10<<8 + 1) >> 8 & 0x00FF00FF00FF00FF
	x = x * (100<<16 + 1) >> 16 & 0x0000FFFF0000FFFF
	return x * (10000<<32 + 1) >> 32, int(width / 8)
}

// byteAt returns byte i of a window.
func byteAt(window uint64, i int) byte { return byte(window >> (8 * i & 63)) }

// bytesBetween marks, in their top bits, the bytes of x from low to high. No byte of x may have its top bit set.
func bytesBetween(x uint64, low, high byte) uint64 {
	return (x + uint64(0x80-low)*eachByte) &^ (x + uint64(0x7F-high)*eachByte)
}

// nameEnd returns the end of the run of name bytes from i.
func (s *scanner) nameEnd(i int) int {
	const tops = 0x80 * eachByte
	for {
		x := s.window(i)
		ascii := x &^ tops
		usual := bytesBetween(ascii|0x20*eachByte, 'a', 'z') | bytesBetween(ascii, '0', '9') | bytesBetween(ascii, '_', '_') | bytesBetween(ascii, '-', '.')
		if others := (^usual | x) & tops; others != 0 {
			return s.span(i+bits.TrailingZeros64(others)/8, nameByte)
		}
		i += 8
	}
}

// untilSigil returns the text from the cursor to a nearby %, @ or comma, and a hash of it. If there is none it returns "".
func (s *scanner) untilSigil() (text string, hash uint64) {
	const farthest = 96
	for i := s.pos; i < s.pos+farthest; i += 8 {
		x := s.window(i)
		if x == 0 {
			break
		}
		// The test can mark bytes wrongly above a match, but the lowest marked byte is always a match.
		stops := (((x ^ '%'*eachByte) - eachByte) | ((x ^ '@'*eachByte) - eachByte) | ((x ^ ','*eachByte) - eachByte)) &^ x & (0x80 * eachByte)
		width := bits.TrailingZeros64(stops) &^ 7
		if hash = (hash ^ x&(1<<width-1)) * hashMultiplier; stops != 0 {
			return s.src[s.pos : i+width/8+1], hash
		}
	}
	return "", 0
}

const hashMultiplier = 0x9E3779B97F4A7C15

// The windows of what LLVM's printer writes most often.
const (
	ptrSpace    = 'p' | 't'<<8 | 'r'<<16 | ' '<<24
	loadSpace   = 'l' | 'o'<<8 | 'a'<<16 | 'd'<<24 | ' '<<32
	storeSpace  = 's' | 't'<<8 | 'o'<<16 | 'r'<<24 | 'e'<<32 | ' '<<40
	commaSpace  = ',' | ' '<<8
	spaceEquals = ' ' | '='<<8 | ' '<<16
	newLine     = '\n' | ' '<<8 | ' '<<16
	commaAlign  = commaSpace | 'a'<<16 | 'l'<<24 | 'i'<<32 | 'g'<<40 | 'n'<<48 | ' '<<56
	labelSigil  = 'l' | 'a'<<8 | 'b'<<16 | 'e'<<24 | 'l'<<32 | ' '<<40 | '%'<<48

	noUndef = 'n' | 'o'<<8 | 'u'<<16 | 'n'<<24 | 'd'<<32 | 'e'<<40 | 'f'<<48 | ' '<<56

	dbgAttachment  = '!' | 'd'<<8 | 'b'<<16 | 'g'<<24 | ' '<<32 | '!'<<40
	tbaaAttachment = '!' | 't'<<8 | 'b'<<16 | 'a'<<24 | 'a'<<32 | ' '<<40 | '!'<<48
)

// acceptText moves past text if it is at the cursor, and leaves the caller to seek. Inlined, it is a compare or two.
func (s *scanner) acceptText(text string) bool {
	if rest := s.src[s.pos:]; len(rest) < len(text) || rest[:len(text)] != text {
		return false
	}
	s.pos += len(text)
	return true
}
