package encode

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
)

// segmentPrefixes are in the order of the segment registers' numbers.
const segmentPrefixes = "\x26\x2e\x36\x3e\x64\x65"

// putSparePrefixes writes the prefixes that may come before any kind of opcode.
func (e *encoder) putSparePrefixes(out *Buffer) (n uint) {
	if isa.ES <= e.segment && e.segment <= isa.GS {
		n = out.put(n, segmentPrefixes[e.segment-isa.ES])
	} else if e.segment != 0 {
		e.problem = "its segment is not a segment register"
	}
	prefixes := e.in.Prefixes
	if prefixes&(isa.Rep|isa.RepNE|isa.Lock|isa.NoTrack) != 0 && e.form.Space() != format.Legacy {
		e.problem = "lock, rep and notrack cannot come before a VEX, XOP or EVEX prefix"
	}
	if prefixes&isa.Rep != 0 {
		n = out.put(n, 0xf3)
	}
	if prefixes&isa.RepNE != 0 {
		n = out.put(n, 0xf2)
	}
	if e.address32 || prefixes&isa.Address32 != 0 || e.form.Has(format.Address32) {
		n = out.put(n, 0x67)
	}
	return n
}

// rex returns the bits W, R, X and B as a REX prefix holds them.
func (e *encoder) rex() byte {
	return byte(e.form/format.W&1)<<3 | e.numbers[format.FieldReg]&8>>1 | e.numbers[format.FieldMemory]&8>>2 | e.numbers[format.FieldRM]&8>>3
}

func (e *encoder) putLegacyPrefixes(out *Buffer, n uint) uint {
	form := e.form
	if form.Has(format.Data16) {
		n = out.put(n, 0x66)
	}
	if e.in.Prefixes&isa.Lock != 0 {
		n = out.put(n, 0xf0)
	}
	if e.in.Prefixes&isa.NoTrack != 0 {
		n = out.put(n, 0x3e)
	}
	if form.Prefix() != format.NoPrefix {
		n = out.put(n, form.Prefix().Byte())
	}
	if rex := e.rex(); rex != 0 || e.needsREX {
		if e.hasHighByte {
			e.problem = "ah, bh, ch and dh cannot go with a REX prefix"
		}
		n, e.hasREX = out.put(n, rexPrefix|rex), true
	}
	return out.putEscape(n, form.Map())
}

// putEscape writes what chooses a legacy opcode map: nothing, 0F, 0F 38 or 0F 3A.
func (b *Buffer) putEscape(at uint, opcodeMap uint8) uint {
	return b.PutInt(at, 0x380f|int64(opcodeMap&1)<<9, min(opcodeMap, 2))
}

// putVEX writes a VEX or XOP prefix. Both hold R, X, B and vvvv inverted.
func (e *encoder) putVEX(out *Buffer, n uint) uint {
	rex := e.rex()
	last := ^e.numbers[format.FieldVVVV]&15<<3 | e.form.Length()<<2 | byte(e.form.Prefix())
	switch {
	case e.form.Space() == format.XOP:
		n = out.put(n, 0x8f)
	case rex&^4 == 0 && e.form.Map() == 1 && e.in.Prefixes&isa.ForceVEX3 == 0:
		return out.put(out.put(n, 0xc5), ^rex&4<<5|last)
	default:
		n = out.put(n, 0xc4)
	}
	n = out.put(n, ^rex&7<<5|e.form.Map())
	return out.put(n, rex&8<<4|last)
}

func (e *encoder) putEVEX(out *Buffer, n uint) uint {
	form, vvvv, mask := e.form, e.numbers[format.FieldVVVV], e.numbers[format.FieldMask]&7
	rex, length, highV := e.rex(), form.Length(), vvvv&16
	switch {
	case form.Has(format.VSIB):
		highV = e.numbers[format.FieldMemory] & 16
	case form.ModRM() != format.MemoryModRM:
		rex |= e.numbers[format.FieldRM] & 16 >> 3 // X is the fifth bit of a register in ModRM.rm
		if form.Has(format.EVEXB) {
			length = e.numbers[format.FieldRounding]
		}
	}
	last := length<<5 | (highV^16)>>1 | mask
	if form.Has(format.Zeroing) {
		last |= 0x80
	}
	if form.Has(format.EVEXB) {
		last |= 0x10
	}
	if form.Has(format.Masked) && mask == 0 {
		e.problem = "k0 cannot be a write mask"
	}
	n = out.put(n, 0x62)
	n = out.put(n, ^rex&7<<5|^e.numbers[format.FieldReg]&16|form.Map())
	n = out.put(n, rex&8<<4|^vvvv&15<<3|4|byte(form.Prefix()))
	return out.put(n, last)
}
