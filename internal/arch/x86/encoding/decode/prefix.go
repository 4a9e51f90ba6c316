package decode

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
)

const repeats = format.AttrF2 | format.AttrF3

// readPrefixes reads all that comes before the opcode byte, and reports whether it is valid.
func (s *state) readPrefixes() bool {
	var rex byte
	for s.at <= MaxLength {
		switch b := s.next(); b {
		case 0x40, 0x41, 0x42, 0x43, 0x44, 0x45, 0x46, 0x47, 0x48, 0x49, 0x4a, 0x4b, 0x4c, 0x4d, 0x4e, 0x4f:
			rex = b
			continue
		case 0x66:
			s.attrs |= format.Attr66
		case 0x67:
			s.attrs |= format.AttrAddress32
		case 0xf0:
			s.locked = true
		case 0xf2:
			s.attrs = s.attrs&^repeats | format.AttrF2
		case 0xf3:
			s.attrs = s.attrs&^repeats | format.AttrF3
		case 0x26:
			s.segment = isa.ES
		case 0x2e:
			s.segment = isa.CS
		case 0x36:
			s.segment = isa.SS
		case 0x3e:
			s.segment = isa.DS
		case 0x64:
			s.segment = isa.FS
		case 0x65:
			s.segment = isa.GS
		default:
			return s.readEscape(b, rex)
		}
		rex = 0 // it counts only as the last prefix
	}
	return false
}

// readEscape reads what chooses the opcode map. b is the first byte that is no legacy prefix.
func (s *state) readEscape(b, rex byte) bool {
	if b == 0xc4 || b == 0xc5 || b == 0x62 || b == 0x8f && s.peek()&0x18 != 0 {
		alone := rex == 0 && !s.locked && s.attrs&(repeats|format.Attr66) == 0
		if b == 0x62 {
			return s.readEVEX() && alone
		}
		return s.readVEX(b) && alone
	}
	if b == 0xd5 { // APX's REX2 prefix, whose registers the set lacks
		s.opcodeMap = s.next() >> 7
		return false
	}
	if rex != 0 {
		s.hasREX = true
		s.setREX(rex)
	}
	switch {
	case b != 0x0f:
		s.at--
	case s.peek() == 0x38:
		s.opcodeMap = 2
		s.at++
	case s.peek() == 0x3a:
		s.opcodeMap = 3
		s.at++
	default:
		s.opcodeMap = 1
	}
	return true
}

// setREX takes the bits W, R, X and B, laid out as in a REX prefix.
func (s *state) setREX(rex byte) {
	s.reg, s.index, s.rm = rex&4<<1, rex&2<<2, rex&1<<3
	s.attrs |= format.Attributes(rex&1)*format.AttrREXB | format.Attributes(rex>>3&1)*format.AttrW
}

// setVector takes the two bytes that VEX, XOP and EVEX share: RXB and the map, then W, vvvv and pp.
func (s *state) setVector(first, second byte) {
	s.hasREX = true
	s.setREX(^first>>5 | second>>4&8)
	s.attrs |= format.Prefix(second).Attribute()
	if s.vvvv = ^second >> 3 & 15; s.vvvv != 0 {
		s.attrs |= format.AttrVVVV
	}
}

func (s *state) readVEX(lead byte) bool {
	s.space = format.VEX
	first := s.next()
	second := first & 0x7f
	if lead == 0xc5 {
		first = first&0x80 | 0x61
	} else {
		second = s.next()
	}
	if lead == 0x8f {
		s.space = format.XOP
	}
	s.setVector(first, second)
	s.attrs |= format.Attributes(second>>2&1) * format.AttrLength256
	s.opcodeMap = first & 15
	return first&16 == 0
}

func (s *state) readEVEX() bool {
	s.space = format.EVEX
	first, second, third := s.next(), s.next(), s.next()
	s.setVector(first, second)
	s.opcodeMap = first & 7
	s.reg |= ^first & 16
	s.vvvv |= ^third & 8 << 1
	s.mask, s.length = third&7, third>>5&3
	s.attrs |= format.Attributes(s.length)*format.AttrLength256 | format.Attributes(third>>4&1)*format.AttrB |
		format.Attributes(third>>7)*format.AttrZeroing
	if s.mask != 0 {
		s.attrs |= format.AttrMasked
	}
	// The two bits that must be fixed here name APX's registers.
	return first&8 == 0 && second&4 != 0
}
