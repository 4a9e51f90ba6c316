package decode

import (
	"encoding/binary"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/mc"
)

// readOperands reads the rest of an instruction whose form is known.
func (s *state) readOperands(op mc.Opcode, opcode byte) bool {
	desc := s.set.Desc(op)
	form := format.Encoding(desc.Encoding)
	in := s.in
	in.Reset(s.set, op)
	if s.locked || s.attrs&(repeats|format.AttrAddress32) != 0 {
		s.noteSparePrefixes(form)
	}
	valid := s.space != format.EVEX || s.isSoundEVEX(form)
	// Intel and AMD disagree about what 66 does to a near branch, and even to its length.
	if s.attrs&(format.Attr66|format.AttrW) == format.Attr66 && desc.Is(mc.Branch|mc.Call|mc.Return) && !form.Has(format.Data16) {
		return false
	}
	if form.ModRM() != format.NoModRM {
		modRM := s.next()
		s.reg |= modRM >> 3 & 7
		s.rm |= modRM & 7
		if modRM < 0xc0 {
			s.readAddress(modRM, form)
		} else if s.space == format.EVEX {
			s.rm |= s.index << 1
		}
	}
	descs := s.set.Operands(op)
	for i := range descs {
		d := &descs[i]
		var number uint8
		switch d.Field {
		case format.FieldReg:
			number = s.reg
		case format.FieldRM:
			number = s.rm
		case format.FieldOpcode:
			number = s.rm | opcode&7
		case format.FieldVVVV:
			number = s.vvvv
		case format.FieldMask:
			number = s.mask
		case format.FieldIs4:
			number = s.next() >> 4
		case format.FieldMemory:
			m := &s.memory
			if d.Class != 0 {
				m.Index = s.registers[d.Class][s.index%32]
				valid = valid && s.hasSIB && m.Index != 0
			}
			in.Add(mc.MemOp(mc.Mem{Disp: m.Disp, Base: m.Base, Index: m.Index, Segment: s.segment, Scale: m.Scale}, d.Type))
			continue
		default:
			in.Add(s.readOther(d, opcode))
			continue
		}
		reg := s.registers[d.Class][number%32]
		if !s.hasREX && isa.SPL <= reg && reg <= isa.DIL {
			reg += isa.AH - isa.SPL
		}
		valid = valid && reg != 0
		in.Add(mc.RegOp(reg, d.Type))
	}
	return valid
}

func (s *state) isSoundEVEX(form format.Encoding) bool {
	isRounding := form.Has(format.EVEXB) && form.ModRM() != format.MemoryModRM
	return (s.length < 3 || isRounding) && (s.vvvv == 0 || form.Has(format.UsesVVVV|format.VSIB))
}

// noteSparePrefixes records the prefixes that neither the opcode nor an operand accounts for.
func (s *state) noteSparePrefixes(form format.Encoding) {
	in := s.in
	if s.locked {
		in.Prefixes |= isa.Lock
	}
	switch s.attrs & repeats &^ form.Prefix().Attribute() {
	case format.AttrF3:
		in.Prefixes |= isa.Rep
	case format.AttrF2:
		in.Prefixes |= isa.RepNE
	}
	if s.attrs&format.AttrAddress32 != 0 && !form.Has(format.Address32) {
		in.Prefixes |= isa.Address32 // until an address shows it
	}
}

// addressReg returns a general register of the address's width.
func (s *state) addressReg(number uint8) mc.Reg {
	return s.byWidth(isa.RAX, isa.EAX) + mc.Reg(number&15)
}

func (s *state) byWidth(wide, narrow mc.Reg) mc.Reg {
	if s.attrs&format.AttrAddress32 == 0 {
		return wide
	}
	s.in.Prefixes &^= isa.Address32
	return narrow
}

// readAddress reads any SIB byte and displacement. It leaves a vector index as a number.
func (s *state) readAddress(modRM byte, form format.Encoding) {
	const viaSIB, noIndex, noBase = 4, 4, 5
	m := &s.memory
	m.Scale = 1
	mod, base := modRM>>6, s.rm
	if s.hasSIB = base&7 == viaSIB; s.hasSIB {
		sib := s.next()
		base, m.Scale = base&8|sib&7, 1<<(sib>>6)
		s.index |= sib >> 3 & 7
		switch hasBase := mod != 0 || base&7 != noBase; {
		case form.Has(format.VSIB):
			s.index |= s.vvvv & 16
		case s.index != noIndex:
			m.Index = s.addressReg(s.index)
		case m.Scale > 1 || hasBase && base&7 != viaSIB:
			// The SIB byte was not needed, and this keeps it.
			m.Index = s.byWidth(isa.RIZ, isa.EIZ)
		}
	}
	size := mod * mod
	if mod != 0 || base&7 != noBase {
		m.Base = s.addressReg(base)
	} else if size = 4; !s.hasSIB {
		m.Base = s.byWidth(isa.RIP, isa.EIP)
	}
	if size != 0 {
		s.layout.Disp = Part{s.at, size}
		if m.Disp = s.readSigned(size); size == 1 {
			m.Disp <<= form.Disp8Shift()
		}
	}
}

func (s *state) readSigned(size uint8) int64 {
	v := int64(binary.LittleEndian.Uint64(s.bytes[min(s.at, window-8):]))
	s.at += size
	shift := (64 - 8*size) % 64
	return v << shift >> shift
}

// readOther reads an operand that is neither a register field nor in ModRM.
func (s *state) readOther(d *mc.OperandDesc, opcode byte) mc.Operand {
	switch d.Field {
	case format.FieldImmediate, format.FieldRelative:
		size := uint8(d.Bytes)
		if s.layout.Imm.Size == 0 {
			s.layout.Imm = Part{s.at, size}
		}
		v := s.readSigned(size)
		if d.Style != format.StylePlain {
			v &= 1<<(8*size) - 1
		}
		return mc.ImmOp(v, d.Type)
	case format.FieldCondition:
		return mc.ImmOp(int64(opcode&15), d.Type)
	case format.FieldRounding:
		return mc.ImmOp(int64(s.length), d.Type)
	case format.FieldImm4:
		return mc.ImmOp(int64(s.bytes[(s.at-1)%window]&15), d.Type)
	case format.FieldOffset:
		size := uint8(8)
		if s.attrs&format.AttrAddress32 != 0 {
			size = 4
		}
		s.layout.Disp = Part{s.at, size}
		return mc.MemOp(mc.Mem{Disp: s.readSigned(size) & (1<<(8*size) - 1), Segment: s.segment, Scale: 1}, d.Type)
	}
	switch d.Style {
	case format.StyleSource:
		return mc.MemOp(mc.Mem{Base: s.byWidth(isa.RSI, isa.ESI), Segment: s.segment, Scale: 1}, d.Type)
	case format.StyleDestination:
		return mc.MemOp(mc.Mem{Base: s.byWidth(isa.RDI, isa.EDI), Scale: 1}, d.Type)
	}
	return s.in.Operand(int(d.Tie)).WithType(d.Type)
}
