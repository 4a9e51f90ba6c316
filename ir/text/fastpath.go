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

// commonInstruction reads the instructions that make up most of any module, if they start as LLVM prints them.
func (p *bodyParser) commonInstruction() *ir.Instruction {
	switch p.ch {
	case 'l':
		if x := p.window(p.pos); x<<24>>24 == loadSpace && startsScalar(byteAt(x, 5)) {
			p.pos, p.ch = p.pos+len("load "), byteAt(x, 5)
			t := p.typ()
			return p.access(p.build(ir.OpLoad, t, p.nextOperand()), t)
		}
	case 's':
		if x := p.window(p.pos); x<<16>>16 == storeSpace && startsScalar(byteAt(x, 6)) {
			p.pos, p.ch = p.pos+len("store "), byteAt(x, 6)
			v := p.typedValue()
			return p.access(p.build(ir.OpStore, ir.Void, v, p.nextOperand()), v.Type())
		}
	case 'g':
		if p.acceptText("getelementptr inbounds ") {
			flags := ir.FlagInBounds
			if p.acceptText("nuw ") {
				flags |= ir.FlagNUW
			}
			if p.land(p.pos, p.at(p.pos)); p.ch == 'n' || p.ch == 'i' && p.at(p.pos+1) == 'n' {
				flags |= p.flags(ir.OpGetElementPtr.AllowedFlags()) &^ ir.FlagNUSW
			}
			inst := p.getElementPtr()
			inst.SetFlags(flags)
			return inst
		}
	case 'c':
		if p.acceptText("call ") {
			p.land(p.pos, p.at(p.pos))
			return p.flaggedCall(ir.TailNone)
		}
	case 't':
		if p.acceptText("tail call ") {
			p.land(p.pos, p.at(p.pos))
			return p.flaggedCall(ir.Tail)
		}
	case 'i':
		if p.acceptText("icmp eq ") {
			p.land(p.pos, p.at(p.pos))
			return p.compare(ir.OpICmp, ir.IntEQ)
		}
	case 'p':
		if p.acceptText("phi i") || p.acceptText("phi p") { // with no fast-math flags
			p.pos, p.ch = p.pos-1, p.src[p.pos-1]
			return p.phi()
		}
	case 'b':
		if p.acceptText("br ") {
			p.land(p.pos, p.at(p.pos))
			return p.branch()
		}
	}
	return nil
}

func (p *bodyParser) flaggedCall(tail ir.TailKind) *ir.Instruction {
	flags := p.flags(ir.OpCall.AllowedFlags())
	inst := p.call(ir.OpCall, tail)
	inst.SetFlags(flags)
	return inst
}

// startsScalar reports whether c, after load or store, starts a type and not atomic or volatile.
func startsScalar(c byte) bool { return c == 'i' || c == 'p' }

// value reads an operand of type t. It is quick for a short number, with or without a %.
func (p *parser) value(t *ir.Type) *ir.Value {
	if p.ch == '%' && p.depth == 0 {
		x := p.window(p.pos + 1)
		if n, count := leadingDigits(x); count > 0 && n < uint64(len(p.locals.numbered)) {
			if v := p.locals.numbered[n]; v != nil && v.Type() == t {
				p.land(p.pos+1+count, byteAt(x, count))
				return v
			}
		}
	} else if x := p.window(p.pos); isDigit(p.ch) && t.IsInt() {
		if n, count := leadingDigits(x); count > 0 && byteClasses[byteAt(x, count)] < nameByte {
			p.land(p.pos+count, byteAt(x, count))
			return p.ints.Int(t, int64(n))
		}
	}
	return p.anyValue(t)
}

// typedValue reads a type and a value of it.
func (p *parser) typedValue() *ir.Value {
	x := p.window(p.pos)
	word := p.keywords.typeWord(x)
	if after := x >> (8 * word.size & 63); word.isAt(x) && byte(after) == ' ' && startsOperand(byte(after>>8)) {
		p.pos, p.ch = p.pos+word.size+1, byte(after>>8)
		return p.value(word.typ)
	}
	return p.value(p.anyType())
}

// nextOperand reads a comma and a typed operand.
func (p *bodyParser) nextOperand() *ir.Value {
	if x := p.window(p.pos); x<<16>>16 == commaSpace|ptrSpace<<16 && startsOperand(byteAt(x, 6)) {
		p.pos, p.ch = p.pos+len(", ptr "), byteAt(x, 6)
		return p.value(ir.Ptr)
	} else if uint16(x) == commaSpace {
		p.land(p.pos+2, byteAt(x, 2))
	} else {
		p.expect(',')
	}
	return p.typedValue()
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
