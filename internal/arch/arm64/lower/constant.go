package lower

import (
	"encoding/binary"
	"math"

	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// maxSymbolOffset bounds the offset that a relocation adds to its symbol, which keeps the sum within reach of adrp.
const maxSymbolOffset = 1 << 20

// constant returns a register for a constant that an instruction reads. Each costs an instruction, so each leaves its loop.
func (l *constants) constant(v *ir.Value) mir.VReg {
	reg := l.floating(v)
	if l.Func.VRegs[reg].Floating {
		return l.Hoist(reg)
	}
	return reg
}

// floating returns a register for a constant, which is made where it is used if it can be.
func (l *constants) floating(v *ir.Value) mir.VReg {
	typ := isel.TypeOf(v.Type())
	switch {
	case typ == 0 || typ.Bits() == 1 || typ == mc.F80:
		l.Refuse("a constant of type %s is not supported here", v.Type())
	case l.Constants.IsUnneeded(v):
		return l.Constants.Undefined(typ)
	case !machine.IsInteger(typ):
		return l.vectorConstant(l.Constants.Bytes(v, typ.Bytes()), typ)
	}
	return l.ScalarConstant(v, typ)
}

// directRef returns a reference to an address that adrp reaches. A weak symbol may be zero, which it may not.
func (l *constants) directRef(address isel.ConstantAddress) (mir.Ref, bool) {
	ref, ok := l.Constants.DirectRef(address, maxSymbolOffset)
	return ref, ok && address.Plus.Global.Linkage != ir.LinkageExternWeak
}

func refTo(global *ir.Global, variant mc.Variant) mir.Ref {
	return mir.Ref{Kind: mir.RefGlobal, Index: int32(global.Index()), Variant: variant}
}

// shared returns the floating register that an instruction with no register among its inputs makes.
func (l *constants) shared(key isel.ConstantKey, inputs ...mir.Operand) mir.VReg {
	reg := l.Constants.Lookup(key)
	if *reg == 0 {
		l.Emit(key.Made, key.Type, inputs...)
		*reg = l.Float()
	}
	return *reg
}

// sharedAt is shared for an instruction whose only input is the address of key's symbol.
func (l *constants) sharedAt(key isel.ConstantKey) mir.VReg {
	reg := l.Constants.Lookup(key)
	if *reg == 0 {
		address := mir.Address{Base: mir.Operand{Kind: mir.KindPC}, Disp: l.Func.NewRef(key.Ref)}
		l.EmitAt(key.Made, key.Type, &isel.Memory{Address: address, Type: key.Type})
		*reg = l.Float()
	}
	return *reg
}

// integer returns a floating register that holds a number.
func (l *constants) integer(number int64, typ mc.Type) mir.VReg {
	if typ != mc.I64 {
		number = int64(uint32(number))
	}
	return l.shared(isel.ConstantKey{Ref: mir.Ref{Addend: number}, Type: typ, Made: isa.MakeInteger}, l.Func.NewImm(number))
}

// number returns an operand for a number that an instruction reads from a register.
func (l *constants) number(number int64, typ mc.Type) mir.Operand {
	return mir.Use(l.Hoist(l.integer(number, typ)))
}

var zero = mir.Reserved(isa.XZR)

// useOrZero is Use for an operand that can be the zero register.
func (l *constants) useOrZero(v *ir.Value) mir.Operand {
	if !v.IsLocal() && v.IsZero() {
		return zero
	}
	return l.Use(v)
}

func (l *constants) addressOf(ref mir.Ref) mir.VReg {
	return l.sharedAt(isel.ConstantKey{Ref: ref, Type: mc.I64, Made: isa.MakeAddress})
}

func (l *constants) gotEntry(ref mir.Ref) mir.VReg {
	return l.sharedAt(isel.ConstantKey{Ref: ref, Type: mc.I64, Made: isa.LDRXui})
}

func (l *constants) pageOf(ref mir.Ref) mir.VReg {
	return l.shared(isel.ConstantKey{Ref: ref, Type: mc.I64, Made: isa.ADRP}, l.Func.NewRef(ref))
}

// computeAddress emits, in place, the code for a constant address.
func (l *constants) computeAddress(address isel.ConstantAddress) mir.VReg {
	var base mir.VReg
	if global := address.Plus.Global; global.IsThreadLocal() {
		base = l.threadLocalAddress(global)
	} else if ref, ok := l.directRef(isel.ConstantAddress{Plus: address.Plus}); ok {
		base = l.addressOf(ref)
	} else {
		base = l.gotEntry(refTo(global, mc.GOT))
	}
	return l.addConstant(base, address.Addend, mc.I64)
}

// threadPointer is the number of the system register TPIDR_EL0.
const threadPointer = 0x5e82

// threadLocalAddress emits the code that finds this thread's copy of a variable.
func (l *constants) threadLocalAddress(global *ir.Global) mir.VReg {
	if l.onDarwin() {
		return l.darwinThreadLocal(global)
	}
	var offset mir.VReg
	switch l.Linkage.Access(global).TLS {
	case ir.LocalExec:
		ref := l.Func.NewRef(refTo(global, mc.TPOFF))
		high := l.Emit(isa.ADDXri12, mc.I64, mir.Use(l.Emit(isa.MRS, mc.I64, imm(threadPointer))), ref)
		return l.Emit(isa.ADDXri, mc.I64, mir.Use(high), ref)
	case ir.InitialExec:
		offset = l.gotEntry(refTo(global, mc.GOTTPOFF))
	default:
		offset, l.Func.Frame.HasCalls = l.NewVReg(mc.I64), true
		l.EmitRaw(mir.OpTarget, mir.Call, machine.TLSCall.Operand(), l.Func.NewRef(refTo(global, mc.TLSDESC)),
			l.Func.NewClobbers(1<<machine.X0|1<<machine.X1), mir.Def(offset).In(machine.X0).With(mir.Implicit))
	}
	return l.Emit(isa.ADDXrr, mc.I64, mir.Use(l.Emit(isa.MRS, mc.I64, imm(threadPointer))), mir.Use(offset))
}

// vectorConstant returns a floating vector register that holds image, as a value of that type.
func (l *constants) vectorConstant(image []byte, typ mc.Type) mir.VReg {
	var whole [16]byte
	for at := 0; at < len(whole); at += len(image) {
		copy(whole[at:], image)
	}
	if pattern := binary.LittleEndian.Uint64(whole[:]); pattern == binary.LittleEndian.Uint64(whole[8:]) {
		if reg := l.repeated(pattern, typ); reg != 0 {
			return reg
		}
	}
	return l.sharedAt(isel.ConstantKey{Ref: l.Constants.Pooled(image), Type: typ, Made: machine.Load(false, machine.LogSize(typ))})
}

// repeated returns a floating register that has 64 bits in both its halves, or zero if one instruction cannot make it.
func (l *constants) repeated(pattern uint64, typ mc.Type) mir.VReg {
	made := func(op mc.Opcode, inputs ...mir.Operand) mir.VReg {
		return l.shared(isel.ConstantKey{Ref: mir.Ref{Addend: int64(pattern)}, Type: typ, Made: op}, inputs...)
	}
	if mask, ok := format.EncodeByteMask(pattern); ok {
		return made(isa.MOVI_2d, imm(int64(mask)))
	}
	if n, ok := format.EncodeFloat(math.Float64frombits(pattern)); ok {
		return made(pick(typ == mc.F64, isa.FMOVDri, isa.FMOVi_2d), imm(int64(n)))
	}
	word := uint32(pattern)
	if word != uint32(pattern>>32) {
		return 0
	}
	if n, ok := format.EncodeFloat(float64(math.Float32frombits(word))); ok {
		return made(pick(typ == mc.F32, isa.FMOVSri, isa.FMOVi_4s), imm(int64(n)))
	}
	if pattern == pattern&0xff*abi.EveryByte {
		return made(isa.MOVI_16b, imm(int64(word&0xff)))
	}
	for i, bits := range [...]uint32{word, ^word} {
		for shift := int64(0); shift < 32; shift += 8 {
			switch n := bits >> shift & 0xff; {
			case bits == n<<shift:
				return made(pick(i == 0, isa.MOVI_4s, isa.MVNI_4s), imm(int64(n)), imm(shift))
			case shift < 16 && bits == n<<shift*0x10001:
				return made(pick(i == 0, isa.MOVI_8h, isa.MVNI_8h), imm(int64(n)), imm(shift))
			case (shift == 8 || shift == 16) && bits == (n+1)<<shift-1:
				return made(pick(i == 0, isa.MOVIones_4s, isa.MVNIones_4s), imm(int64(n)), imm(shift))
			}
		}
	}
	return 0
}

func pick[T any](first bool, x, y T) T {
	if first {
		return x
	}
	return y
}
