package encode

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/target/x86/format"
	"github.com/lathe-ir/lathe/internal/target/x86/isa"
	"github.com/lathe-ir/lathe/mc"
)

// putPlain is a short cut for most of what the compiler emits: a plain form with
// no symbol, no spare prefix and an address of 64-bit registers. It makes no call
// and has no loop. It returns the length, or 0 to leave the instruction to
// appendAny, which also finds any mistake.
func putPlain(out *buffer, in *mc.Inst) (n uint) {
	set, desc := in.Set(), in.Desc()
	form := format.Encoding(desc.Encoding)
	places := form.Places()
	if places == 0 || in.Prefixes != 0 || desc.NumOperands() != in.NumOperands() ||
		places&format.SecondIsTied != 0 && (in.Operand(1).Kind() != mc.Register || in.Operand(1).Reg() != in.Operand(0).Reg()) {
		return 0
	}
	var reg, rm, index uint
	if places.Reg() != format.Nowhere {
		reg = plainNumber(set, in.Operand(places.Reg()))
	}
	o := in.Operand(places.RM())
	if form.ModRM() == format.MemoryModRM {
		if o.Kind() != mc.Memory || o.Symbol() != 0 || o.Segment() != 0 || o.Reg()-isa.RAX > 15 || o.Index() > isa.R15 || o.Index() == isa.RSP {
			return 0
		}
		rm, index = uint(o.Reg()-isa.RAX), uint(max(o.Index(), isa.RAX)-isa.RAX)
	} else if places.RM() != format.Nowhere {
		rm = plainNumber(set, o)
	}
	if (reg|rm)&notPlain != 0 {
		return 0
	}

	if form.Has(format.Data16) {
		n = out.put(n, 0x66)
	}
	if form.Prefix() != format.NoPrefix {
		n = out.put(n, form.Prefix().Byte())
	}
	// Whether there is a REX prefix is hard to predict, so the byte is stored either way.
	rex := uint(form/format.W&1)<<3 | reg&8>>1 | index&8>>2 | rm&8>>3 | (reg|rm)&rexPrefix
	if out.put(n, byte(rexPrefix|rex)); rex != 0 {
		n++
	}
	if form.Map() != 0 {
		n = out.putEscape(n, form.Map())
	}

	switch modRM := form.ModRMBits() | byte(reg&7)<<3; {
	case form.ModRM() == format.MemoryModRM:
		disp, size, scale := o.Imm(), uint8(4), max(o.Scale(), 1)
		switch {
		case disp != int64(int32(disp)) || scale > 8 || scale&(scale-1) != 0:
			return 0
		case disp != int64(int8(disp)):
			modRM |= 0x80
		case disp != 0 || rm&7 == noBase:
			size, modRM = 1, modRM|0x40
		default:
			size = 0
		}
		switch n = out.put(n, form.Opcode()); {
		case o.Index() != 0:
			n = out.put(out.put(n, modRM|rmSIB), byte(bits.TrailingZeros8(scale))<<6|byte(index&7<<3|rm&7))
		case rm&7 == rmSIB:
			n = out.put(out.put(n, modRM|rmSIB), noIndex<<3|rmSIB)
		default:
			n = out.put(n, modRM|byte(rm&7))
		}
		n = out.putInt(n, disp, size)
	case form.ModRM() == format.NoModRM:
		n = out.put(n, form.Opcode()|byte(rm&7))
	case rm == 0 && form.Accumulator() != 0:
		n = out.put(n, form.Accumulator())
	default:
		n = out.put(out.put(n, form.Opcode()), 0xc0|modRM|byte(rm&7))
	}

	if places&format.LastImmediate != 0 {
		last := in.NumOperands() - 1
		o, size := in.Operand(last), set.OperandLists[desc.Operands.Start()+last].Bytes
		if n = out.putInt(n, o.Imm(), uint8(size)); o.Kind() != mc.Immediate || o.Symbol() != 0 || signExtend(o.Imm(), int(size)) != o.Imm() || n > 15 {
			return 0
		}
	}
	return n
}

const rexPrefix, notPlain = 0x40, 0x10

// plainNumber returns a register's number, with the bit rexPrefix if it needs one. Or it has the bit notPlain.
func plainNumber(set *mc.Set, o *mc.Operand) uint {
	switch r := o.Reg(); {
	case o.Kind() != mc.Register:
		return notPlain
	case r-isa.RAX < isa.SPL-isa.RAX:
		return uint(r-isa.RAX) & 15
	case r-isa.SPL <= isa.R15B-isa.SPL:
		return uint(r-isa.AL) | rexPrefix
	case r > isa.BH:
		return uint(min(set.Regs[r].Encoding, notPlain))
	}
	return notPlain
}
