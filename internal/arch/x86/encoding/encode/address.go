package encode

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/mc"
)

// Values of ModRM.rm and of the SIB byte's fields that name no register.
const (
	rmSIB   = 4
	noIndex = 4
	noBase  = 5 // with mod 0; in ModRM.rm it means RIP
)

func (e *encoder) gatherAddress(o *mc.Operand) {
	base, index := o.Reg(), o.Index()
	e.segment = o.Segment()
	e.numbers[format.FieldRM], e.numbers[format.FieldMemory] = e.regs[base].Encoding, e.regs[index].Encoding
	if max(base, index) > isa.R15 || index == isa.RSP || e.form.Has(format.VSIB) {
		e.checkAddress(base, index)
	}
}

// checkAddress looks at an address that is not just made of 64-bit general registers.
func (e *encoder) checkAddress(base, index mc.Reg) {
	isVector := isa.XMM0 <= index && index <= isa.ZMM31 || index > isa.DR15
	baseBits, indexBits := e.regs[base].Bits, e.regs[index].Bits
	e.address32 = baseBits == 32 || indexBits == 32 && !isVector
	switch {
	case base > isa.R15D && (base != isa.RIP && base != isa.EIP || index != 0):
		e.problem = "its base must be a general register of 32 or 64 bits, or rip with no index"
	case isVector != e.form.Has(format.VSIB):
		e.problem = "only gathers and scatters have a vector index, and they must have one"
	case isVector:
		e.noteRegister(index)
	case index == isa.RSP || index == isa.ESP || index > isa.R15D && index != isa.RIZ && index != isa.EIZ:
		e.problem = "its index must be a general register of 32 or 64 bits other than the stack pointer"
	case base != 0 && index != 0 && baseBits != indexBits:
		e.problem = "its base and index differ in width"
	}
}

// putAddress writes ModRM, of which the reg field is given, any SIB byte, and the displacement.
func (e *encoder) putAddress(out *Buffer, n uint, modRM byte) uint {
	o, rm := e.in.Operand(int(e.memory%mc.MaxOperands)), e.numbers[format.FieldRM]&7
	disp, size := o.Imm(), uint8(4)
	if e.address32 && disp == int64(uint32(disp)) {
		disp = int64(int32(disp))
	}
	relative := o.Reg() >= isa.RIP
	switch shift := e.form.Disp8Shift(); {
	case o.Reg() == 0 || relative:
		rm = noBase
	case o.Symbol() != 0 && o.Variant() != mc.TLSCALL, e.in.Prefixes&isa.ForceDisp32 != 0:
		modRM |= 0x80
	case disp == 0 && rm != noBase && e.in.Prefixes&isa.ForceDisp8 == 0:
		size = 0
	case int64(int8(disp>>shift))<<shift == disp:
		disp, size, modRM = disp>>shift, 1, modRM|0x40
	default:
		modRM |= 0x80
	}
	switch scale := max(o.Scale(), 1); {
	case o.Index() != 0:
		if scale > 8 || scale&(scale-1) != 0 {
			e.problem = "its scale must be 1, 2, 4 or 8"
		}
		n = out.put(out.put(n, modRM|rmSIB), byte(bits.TrailingZeros8(scale))<<6|e.numbers[format.FieldMemory]&7<<3|rm)
	case o.Reg() == 0 || rm == rmSIB:
		n = out.put(out.put(n, modRM|rmSIB), noIndex<<3|rm)
	default:
		n = out.put(n, modRM|rm)
	}
	if o.Symbol() != 0 && size == 4 {
		e.fields.Disp = Field{Operand: e.memory, Offset: uint8(n), Size: size, PCRelative: relative, Signed: !e.address32, HasREX: e.hasREX}
		disp = 0
	} else if disp != int64(int32(disp)) {
		e.problem = "its displacement does not fit in 32 bits"
	}
	return out.PutInt(n, disp, size)
}
