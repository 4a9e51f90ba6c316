package encode

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/target/x86/format"
	"github.com/lathe-ir/lathe/internal/target/x86/isa"
	"github.com/lathe-ir/lathe/mc"
)

// Values of ModRM.rm and of the SIB byte's fields that name no register.
const (
	rmSIB   = 4
	noIndex = 4
	noBase  = 5 // with mod 0; in ModRM.rm it means RIP
)

func isGeneral(r mc.Reg) bool { return isa.RAX <= r && r <= isa.R15D }

func (e *encoder) gatherAddress(m mc.Mem) {
	e.segment = m.Segment
	var baseBits uint16
	if m.Base != 0 {
		base := e.set.Reg(m.Base)
		e.rm, baseBits = base.Encoding, base.Bits
		e.address32 = baseBits == 32
		if !isGeneral(m.Base) && (m.Base != isa.RIP && m.Base != isa.EIP || m.Index != 0) {
			e.problem = "its base must be a general register of 32 or 64 bits, or rip with no index"
		}
	}
	isVector := isa.XMM0 <= m.Index && m.Index <= isa.ZMM31 || m.Index > isa.DR15
	if isVector != e.form.Has(format.VSIB) {
		e.problem = "only gathers and scatters have a vector index, and they must have one"
	}
	if m.Index == 0 {
		return
	}
	if e.index = e.number(m.Index); isVector {
		return
	}
	indexBits := e.set.Reg(m.Index).Bits
	e.address32 = indexBits == 32
	if m.Index != isa.RIZ && m.Index != isa.EIZ && (!isGeneral(m.Index) || e.index == noIndex) {
		e.problem = "its index must be a general register of 32 or 64 bits other than the stack pointer"
	} else if m.Base != 0 && baseBits != indexBits {
		e.problem = "its base and index differ in width"
	}
}

// putAddress writes ModRM, any SIB byte, and the displacement.
func (e *encoder) putAddress(o *mc.Operand) {
	m := o.Mem()
	modRM := e.form.ModRMBits() | e.reg&7<<3
	relative := m.Base == isa.RIP || m.Base == isa.EIP
	disp, size := m.Disp, uint8(4)
	if e.address32 && disp == int64(uint32(disp)) {
		disp = int64(int32(disp))
	}
	if m.Base != 0 && !relative {
		disp, size = e.shorten(o, disp)
		modRM |= "\x00\x40\x00\x00\x80"[size]
	}
	switch {
	case relative:
		e.put(modRM | noBase)
	case m.Index == 0 && m.Base != 0 && e.rm&7 != rmSIB:
		e.put(modRM | e.rm&7)
	default:
		e.put(modRM | rmSIB)
		e.put(e.sib(m))
	}
	if o.Symbol() != 0 && size != 0 {
		e.fields.Disp = Field{Operand: uint8(e.memory), Offset: e.n, Size: size, PCRelative: relative, Signed: !e.address32}
		disp = 0
	} else if disp != int64(int32(disp)) {
		e.problem = "its displacement does not fit in 32 bits"
	}
	e.putInt(disp, size)
}

// shorten returns the displacement from a base register as it is stored, and its size.
func (e *encoder) shorten(o *mc.Operand, disp int64) (int64, uint8) {
	shift := e.form.Disp8Shift()
	switch scaled := disp >> shift; {
	case o.Symbol() != 0 && o.Variant() != mc.TLSCALL, e.in.Prefixes&isa.ForceDisp32 != 0:
		return disp, 4
	case disp == 0 && e.rm&7 != noBase && e.in.Prefixes&isa.ForceDisp8 == 0:
		return 0, 0
	case scaled<<shift == disp && scaled == int64(int8(scaled)):
		return scaled, 1
	}
	return disp, 4
}

func (e *encoder) sib(m mc.Mem) byte {
	base, index, scale := e.rm&7, e.index&7, max(m.Scale, 1)
	if m.Base == 0 {
		base = noBase
	}
	if m.Index == 0 {
		index, scale = noIndex, 1
	}
	if scale > 8 || scale&(scale-1) != 0 {
		e.problem = "its scale must be 1, 2, 4 or 8"
	}
	return byte(bits.TrailingZeros8(scale))<<6 | index<<3 | base
}
