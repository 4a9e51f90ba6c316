package text

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/lathe-ir/lathe/ir"
)

// This file holds the fast paths, which look at eight bytes at a time and expect the layout of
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
func leadingDigits(x uint64) (value uint64, count int) {
	x ^= '0' * eachByte
	others := (x + (0x80-10)*eachByte | x) & (0x80 * eachByte)
	width := bits.TrailingZeros64(others) &^ 7
	x <<= uint(64 - width)
	x = x * (10<<8 + 1) >> 8 & 0x00FF00FF00FF00FF
	x = x * (100<<16 + 1) >> 16 & 0x0000FFFF0000FFFF
	return x * (10000<<32 + 1) >> 32, width / 8
}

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
		ascii := x &^ (0x80 * eachByte)
		stops := (bytesBetween(ascii, '%', '%') | bytesBetween(ascii, '@', '@') | bytesBetween(ascii, ',', ',')) &^ x & (0x80 * eachByte)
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
	i32Space    = 'i' | '3'<<8 | '2'<<16 | ' '<<24
	i64Space    = 'i' | '6'<<8 | '4'<<16 | ' '<<24
	commaSpace  = ',' | ' '<<8
	spaceEquals = ' ' | '='<<8 | ' '<<16
	newLine     = '\n' | ' '<<8 | ' '<<16
	commaAlign  = commaSpace | 'a'<<16 | 'l'<<24 | 'i'<<32 | 'g'<<40 | 'n'<<48 | ' '<<56
	labelSigil  = 'l' | 'a'<<8 | 'b'<<16 | 'e'<<24 | 'l'<<32 | ' '<<40 | '%'<<48

	noUndef = 'n' | 'o'<<8 | 'u'<<16 | 'n'<<24 | 'd'<<32 | 'e'<<40 | 'f'<<48 | ' '<<56

	dbgAttachment  = '!' | 'd'<<8 | 'b'<<16 | 'g'<<24 | ' '<<32 | '!'<<40
	tbaaAttachment = '!' | 't'<<8 | 'b'<<16 | 'a'<<24 | 'a'<<32 | ' '<<40 | '!'<<48
)

// commonType returns ptr, i32 or i64 if the window starts with one, and with the given byte after it.
func commonType(window uint64, after byte) *ir.Type {
	switch uint32(window) ^ uint32(after^' ')<<24 {
	case ptrSpace:
		return ir.Ptr
	case i32Space:
		return ir.I32
	case i64Space:
		return ir.I64
	}
	return nil
}

// acceptText moves past text if it is at the cursor, and leaves the caller to seek. Inlined, it is a compare or two.
func (s *scanner) acceptText(text string) bool {
	if rest := s.src[s.pos:]; len(rest) < len(text) || rest[:len(text)] != text {
		return false
	}
	s.pos += len(text)
	return true
}

// commonInstruction reads the instructions that make up most of any module, if they start as LLVM prints them.
func (p *bodyParser) commonInstruction() *ir.Instruction {
	switch p.ch {
	case 'l', 's':
		op, start := ir.OpLoad, p.pos
		if p.ch == 's' && p.acceptText("store ") {
			op = ir.OpStore
		} else if !p.acceptText("load ") {
			return nil
		}
		if p.ch = p.at(p.pos); p.ch == 'i' || p.ch == 'p' { // neither atomic nor volatile
			return p.loadOrStore(op, false)
		}
		p.seek(start)
	case 'g':
		if !p.acceptText("getelementptr inbounds ") {
			return nil
		}
		flags := ir.FlagInBounds
		if p.acceptText("nuw ") {
			flags |= ir.FlagNUW
		}
		if p.seek(p.pos); p.ch == 'n' || p.ch == 'i' && p.at(p.pos+1) == 'n' {
			flags |= p.flags(ir.OpGetElementPtr.AllowedFlags()) &^ ir.FlagNUSW
		}
		inst := p.getElementPtr()
		inst.SetFlags(flags)
		return inst
	case 'b':
		if p.acceptText("br ") {
			p.seek(p.pos)
			return p.terminator(ir.OpBr)
		}
	}
	return nil
}

// Location implements [ir.LocationSource].
func (f *file) Location(number int) (location ir.Location, ok bool) {
	s := scanner{src: f.src, pos: int(f.nodeOffsets[number])}
	// field takes the given text and a number, or returns -1.
	field := func(text string) int {
		start := s.pos
		if s.acceptText(text) {
			if value, count := leadingDigits(s.window(s.pos)); count > 0 {
				s.pos += count
				return int(value)
			}
		}
		s.pos = start
		return -1
	}
	s.acceptText("distinct ")
	line, column, scope, inlinedAt := field("!DILocation(line: "), field(", column: "), field(", scope: !"), field(", inlinedAt: !")
	field(", atomGroup: ")
	field(", atomRank: ")
	// A node that has been read may have been changed since.
	if line < 0 || s.at(s.pos) != ')' || !f.hasNode(scope) || inlinedAt >= 0 && !f.hasNode(inlinedAt) || f.nodes[number].Load().IsLoaded() {
		return location, false
	}
	location = ir.Location{Line: line, Column: max(column, 0), Scope: f.Node(scope)}
	if inlinedAt >= 0 {
		location.InlinedAt = f.Node(inlinedAt)
	}
	return location, true
}
