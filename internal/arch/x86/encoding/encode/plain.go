package encode

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/mc"
)

// putPlain is a short cut for a plain form with no symbol, no spare prefix and an address of 64-bit
// registers. It returns the length, or 0 to leave the instruction to appendAny, which also finds any mistake.
func putPlain(out *Buffer, in *mc.Inst) (n uint) {
	set, desc := in.Set(), in.Desc()
	form := format.Encoding(desc.Encoding)
	places := form.Places()
	if places == 0 || in.Prefixes != 0 || desc.NumOperands() != in.NumOperands() ||
		places&format.SecondIsTied != 0 && (in.Operand(1).Kind() != mc.Register || in.Operand(1).Reg() != in.Operand(0).Reg()) {
		return 0
	}
	var reg, rm Number
	if places.Reg() != format.Nowhere {
		reg = NumberOf(set, in.Operand(places.Reg()))
	}
	o, index, scale := in.Operand(places.RM()), NoIndex, uint8(1)
	if form.ModRM() == format.MemoryModRM {
		if o.Kind() != mc.Memory || o.Symbol() != 0 || o.Segment() != 0 || o.Reg()-isa.RAX > 15 || o.Index() > isa.R15 || o.Index() == isa.RSP ||
			o.Imm() != int64(int32(o.Imm())) || !IsScale(o.Scale()) {
			return 0
		}
		if rm = Number(o.Reg() - isa.RAX); o.Index() != 0 {
			index, scale = Number(o.Index()-isa.RAX), o.Scale()
		}
	} else if places.RM() != format.Nowhere {
		rm = NumberOf(set, o)
	}
	if (reg|rm)&NotPlain != 0 {
		return 0
	}
	n = out.PutPlain(form, reg, rm, index, scale, int32(o.Imm()))
	if places&format.LastImmediate != 0 {
		last := in.NumOperands() - 1
		o, size := in.Operand(last), set.OperandLists[desc.Operands.Start()+last].Bytes
		if n = out.PutInt(n, o.Imm(), uint8(size)); o.Kind() != mc.Immediate || o.Symbol() != 0 || !Fits(o.Imm(), uint8(size)) || n > 15 {
			return 0
		}
	}
	return n
}

// Number is what the fields of a plain form hold for a register.
type Number uint

const (
	// NoIndex is the index of an address that has none.
	NoIndex Number = noIndex
	// NotPlain is a bit in the number of what no plain form can name.
	NotPlain Number = 0x10
	// PC is the base of an address that counts from the end of the instruction.
	PC Number = 0x20 | noBase
	// NeedsREX is a bit in the numbers of the byte registers that exist only with that prefix.
	NeedsREX Number = rexPrefix
)

const rexPrefix = 0x40

// IsScale reports whether an index can be multiplied by n. Zero stands for one.
func IsScale(n uint8) bool { return n <= 8 && n&(n-1) == 0 }

// Fits reports whether a signed immediate of some bytes can hold v.
func Fits(v int64, size uint8) bool { return signExtend(v, int(size)) == v }

// PutPlain writes a plain form up to its immediate, and returns the length of that. If the form has an
// address, rm is its base. Nothing is checked.
func (b *Buffer) PutPlain(form format.Encoding, reg, rm, index Number, scale uint8, disp int32) (n uint) {
	if form.Has(format.Data16) {
		n = b.put(n, 0x66)
	}
	if form.Prefix() != format.NoPrefix {
		n = b.put(n, form.Prefix().Byte())
	}
	// Whether there is a REX prefix is hard to predict, so the byte is stored either way.
	rex := Number(form/format.W&1)<<3 | reg&8>>1 | index&8>>2 | rm&8>>3 | (reg|rm)&NeedsREX
	b.put(n, byte(NeedsREX|rex))
	n += uint(rex+0xff) >> 8
	if form.Map() != 0 {
		n = b.putEscape(n, form.Map())
	}

	modRM, low := form.ModRMBits()|byte(reg&7)<<3, byte(rm&7)
	switch {
	case form.ModRM() == format.MemoryModRM:
	case form.ModRM() == format.NoModRM:
		return b.put(n, form.Opcode()|low)
	case rm == 0 && form.Accumulator() != 0:
		return b.put(n, form.Accumulator())
	default:
		return b.put(b.put(n, form.Opcode()), 0xc0|modRM|low)
	}
	size := uint8(4)
	switch {
	case rm == PC:
	case disp != int32(int8(disp)):
		modRM |= 0x80
	case disp != 0 || low == noBase:
		size, modRM = 1, modRM|0x40
	default:
		size = 0
	}
	if n = b.put(n, form.Opcode()); index != NoIndex || low == rmSIB {
		n = b.put(b.put(n, modRM|rmSIB), byte(bits.Len8(scale>>1))<<6|byte(index&7<<3)|low)
	} else {
		n = b.put(n, modRM|low)
	}
	return b.PutInt(n, int64(disp), size)
}

// NumberOf returns the number of a register operand.
func NumberOf(set *mc.Set, o *mc.Operand) Number {
	switch r := o.Reg(); {
	case o.Kind() != mc.Register:
		return NotPlain
	case r-isa.RAX < isa.SPL-isa.RAX:
		return Number(r-isa.RAX) & 15
	case r-isa.SPL <= isa.R15B-isa.SPL:
		return Number(r-isa.AL) | NeedsREX
	case r > isa.BH:
		return min(Number(set.Regs[r].Encoding), NotPlain)
	}
	return NotPlain
}
