package encode

import (
	"github.com/lathe-ir/lathe/internal/target/x86/format"
	"github.com/lathe-ir/lathe/internal/target/x86/isa"
)

// segmentPrefixes are in the order of the segment registers' numbers.
const segmentPrefixes = "\x26\x2e\x36\x3e\x64\x65"

// putSparePrefixes writes the prefixes that may come before any kind of opcode.
func (e *encoder) putSparePrefixes() {
	if e.segment != 0 {
		if e.segment < isa.ES || e.segment > isa.GS {
			e.problem = "its segment is not a segment register"
			return
		}
		e.put(segmentPrefixes[e.segment-isa.ES])
	}
	prefixes := e.in.Prefixes
	if prefixes&(isa.Rep|isa.RepNE|isa.Lock|isa.NoTrack) != 0 && e.form.Space() != format.Legacy {
		e.problem = "lock, rep and notrack cannot come before a VEX, XOP or EVEX prefix"
	}
	if prefixes&isa.Rep != 0 {
		e.put(0xf3)
	}
	if prefixes&isa.RepNE != 0 {
		e.put(0xf2)
	}
	if e.address32 || prefixes&isa.Address32 != 0 || e.form.Has(format.Address32) {
		e.put(0x67)
	}
}

// rex returns the bits W, R, X and B as a REX prefix holds them.
func (e *encoder) rex() byte {
	bits := e.reg&8>>1 | e.index&8>>2 | e.rm&8>>3
	if e.form.Has(format.W) {
		bits |= 8
	}
	return bits
}

func (e *encoder) putLegacyPrefixes() (hasREX bool) {
	if e.form.Has(format.Data16) {
		e.put(0x66)
	}
	if e.in.Prefixes&isa.Lock != 0 {
		e.put(0xf0)
	}
	if e.in.Prefixes&isa.NoTrack != 0 {
		e.put(0x3e)
	}
	if prefix := e.form.Prefix(); prefix != format.NoPrefix {
		e.put(prefix.Byte())
	}
	if rex := e.rex(); rex != 0 || e.needsREX {
		if e.hasHighByte {
			e.problem = "ah, bh, ch and dh cannot go with a REX prefix"
		}
		e.put(0x40 | rex)
		hasREX = true
	}
	switch e.form.Map() {
	case 1:
		e.put(0x0f)
	case 2:
		e.putInt(0x380f, 2)
	case 3:
		e.putInt(0x3a0f, 2)
	}
	return hasREX
}

// putVEX writes a VEX or XOP prefix. Both hold R, X, B and vvvv inverted.
func (e *encoder) putVEX() {
	rex := e.rex()
	last := ^e.vvvv&15<<3 | e.length<<2 | byte(e.form.Prefix())
	switch {
	case e.form.Space() == format.XOP:
		e.put(0x8f)
	case rex&^4 == 0 && e.form.Map() == 1 && e.in.Prefixes&isa.ForceVEX3 == 0:
		e.put(0xc5)
		e.put(^rex&4<<5 | last)
		return
	default:
		e.put(0xc4)
	}
	e.put(^rex&7<<5 | e.form.Map())
	e.put(rex&8<<4 | last)
}

func (e *encoder) putEVEX() {
	rex, highV := e.rex(), e.vvvv&16
	if e.memory < 0 {
		rex |= e.rm & 16 >> 3 // X is the fifth bit of a register in ModRM.rm
	} else if e.form.Has(format.VSIB) {
		highV = e.index & 16
	}
	last := e.length<<5 | (highV^16)>>1 | e.mask
	if e.form.Has(format.Zeroing) {
		last |= 0x80
	}
	if e.form.Has(format.EVEXB) {
		last |= 0x10
		// {sae} alone leaves the length bits clear.
		if e.memory < 0 && !e.hasRounding() {
			last &^= 0x60
		}
	}
	e.put(0x62)
	e.put(^rex&7<<5 | ^e.reg&16 | e.form.Map())
	e.put(rex&8<<4 | ^e.vvvv&15<<3 | 4 | byte(e.form.Prefix()))
	e.put(last)
}

func (e *encoder) hasRounding() bool {
	for _, d := range e.set.Operands(e.in.Opcode()) {
		if d.Field == format.FieldRounding {
			return true
		}
	}
	return false
}
