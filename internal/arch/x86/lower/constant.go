package lower

import (
	"bytes"
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// constant returns a register for a constant that an instruction reads.
func (l *operands) constant(v *ir.Value) mir.VReg {
	reg := l.floating(v)
	if info := l.Func.VRegs[reg]; info.Floating {
		if recipe := &l.Func.Recipes[info.Recipe.Index()]; recipe.Op != isa.MOV32ri && recipe.Op != isa.MOV64ri32 {
			return l.Hoist(reg)
		}
	}
	return reg
}

// passed returns a register for a value that is only moved to a fixed place.
func (l *operands) passed(v *ir.Value) mir.VReg {
	if v.IsLocal() {
		return l.Reg(v)
	}
	return l.floating(v)
}

// floating returns a register for a constant, which is made where it is used if it can be.
func (l *operands) floating(v *ir.Value) mir.VReg {
	typ := isel.TypeOf(v.Type())
	switch {
	case typ == 0:
		l.Refuse("a constant of type %s is not supported here", v.Type())
	case l.Constants.IsUnneeded(v):
		return l.Constants.Undefined(isel.Carrier(typ))
	case l.ClassFor(typ) == machine.Mask:
		return l.maskConstant(bitsOfMask(v), typ.Lanes())
	case l.ClassFor(typ) != machine.General:
		return l.vectorConstant(l.bytesOf(v), isel.Carrier(typ))
	}
	return l.ScalarConstant(v, typ)
}

// integer returns a floating register that holds a number.
func (l *operands) integer(number int64, typ mc.Type) mir.VReg {
	op := isa.MOV32ri
	switch {
	case typ != mc.I64 || number == int64(uint32(number)):
		number = int64(int32(number))
	case fitsInt32(number):
		op = isa.MOV64ri32
	default:
		op = isa.MOV64ri
	}
	reg := l.Constants.Lookup(isel.ConstantKey{Ref: mir.Ref{Addend: number}, Type: typ, Made: op})
	if *reg == 0 {
		l.Emit(op, typ, l.Func.NewImm(number))
		*reg = l.Float()
	}
	return *reg
}

// maxSymbolOffset is how far from a symbol an address may be and still be reached in 32 bits.
const maxSymbolOffset = 1 << 24

// directRef returns a reference to an address that lies at a fixed distance from the code.
func (l *operands) directRef(address isel.ConstantAddress) (mir.Ref, bool) {
	return l.Constants.DirectRef(address, maxSymbolOffset)
}

// bytesOf returns the image of a float or vector constant. It is valid until the next call.
func (l *operands) bytesOf(v *ir.Value) []byte {
	return l.Constants.Bytes(v, isel.Carrier(isel.TypeOf(v.Type())).Bytes())
}

func (l *operands) pcRelative(ref mir.Ref) mir.Address {
	return mir.Address{Base: mir.Operand{Kind: mir.KindPC}, Disp: l.Func.NewRef(ref)}
}

// addressOf returns a floating register that holds the address that ref names.
func (l *operands) addressOf(ref mir.Ref) mir.VReg {
	reg := l.Constants.Lookup(isel.ConstantKey{Ref: ref, Type: mc.I64, Made: isa.LEA64r})
	if *reg == 0 {
		if l.Linkage.Static && ref.Addend >= 0 {
			l.Emit(isa.MOV32ri, mc.I64, l.Func.NewRef(ref))
		} else {
			l.lea(l.pcRelative(ref), mc.I64)
		}
		*reg = l.Float()
	}
	return *reg
}

// gotEntry returns a floating register that holds a global's address, from the global offset table.
func (l *operands) gotEntry(global *ir.Global) mir.VReg {
	ref := mir.Ref{Kind: mir.RefGlobal, Index: int32(global.Index()), Variant: mc.GOTPCREL}
	reg := l.Constants.Lookup(isel.ConstantKey{Ref: ref, Type: mc.I64, Made: isa.MOV64rm})
	if *reg == 0 {
		l.EmitAt(isa.MOV64rm, mc.I64, &isel.Memory{Address: l.pcRelative(ref), Type: mc.I64})
		*reg = l.Float()
	}
	return *reg
}

// constantBase completes an address whose base is a constant.
func (l *operands) constantBase(address *mir.Address, base *ir.Value) {
	constant, indexed := l.Constants.Evaluate(base), address.Index.Kind != mir.KindNone
	global, whole := constant.Plus.Global, constant
	whole.Addend += int64(address.Disp.Value)
	if global != nil {
		if ref, ok := l.directRef(whole); ok && !indexed {
			*address = l.pcRelative(ref)
			return
		} else if ok && l.Linkage.Static {
			address.Disp = l.Func.NewRef(ref)
			return
		}
	}
	if whole.Addend < -maxFoldedOffset || whole.Addend > maxFoldedOffset || constant.Plus.Label.IsSome() {
		address.Base = l.Use(base)
		return
	}
	address.Disp = mir.Imm(int32(whole.Addend))
	if global != nil {
		address.Base = l.Use(global.AsValue())
	}
}

// computeAddress emits, in place, the code for a constant address.
func (l *operands) computeAddress(address isel.ConstantAddress) mir.VReg {
	global := address.Plus.Global
	if global.IsThreadLocal() {
		return l.addConstant(l.threadLocalAddress(global), address.Addend)
	}
	if ref, ok := l.directRef(isel.ConstantAddress{Plus: address.Plus}); ok {
		return l.addConstant(l.addressOf(ref), address.Addend)
	}
	return l.addConstant(l.gotEntry(global), address.Addend)
}

// vectorConstant returns a floating vector register that holds image, as a value of that type.
func (l *operands) vectorConstant(image []byte, typ mc.Type) mir.VReg {
	all := func(b byte) bool { return !slices.ContainsFunc(image, func(c byte) bool { return c != b }) }
	key := isel.ConstantKey{Type: typ, Made: mir.OpReload}
	switch {
	case l.homeOf(typ) != nil:
		key.Ref = l.Constants.Pooled(image)
	case all(0):
		key.Made = isa.V_SET0
	case all(0xff) && (len(image) <= 16 || l.has(isa.FeatureAVX2)):
		key.Made = isa.V_SETALLONES
	case len(image) == zmmBytes && bytes.Equal(image[4:], image[:zmmBytes-4]):
		key.Made, key.Ref = isa.VPBROADCASTDZrm, l.Constants.Pooled(image[:4])
	case len(image) == zmmBytes && bytes.Equal(image[8:], image[:zmmBytes-8]):
		key.Made, key.Ref = isa.VPBROADCASTQZrm, l.Constants.Pooled(image[:8])
	case len(image) < 4:
		// The smallest load into a vector register that takes one instruction is of four bytes.
		image = append(slices.Clone(image), 0, 0, 0)[:4]
		fallthrough
	default:
		key.Ref = l.Constants.Pooled(image)
	}
	reg := l.Constants.Lookup(key)
	if *reg != 0 {
		return *reg
	}
	switch {
	case key.Made == isa.VPBROADCASTDZrm:
		l.EmitAt(key.Made, typ, &isel.Memory{Address: l.pcRelative(key.Ref), Type: mc.I32})
	case key.Made == isa.VPBROADCASTQZrm:
		l.EmitAt(key.Made, typ, &isel.Memory{Address: l.pcRelative(key.Ref), Type: mc.I64})
	case key.Made != mir.OpReload:
		l.Emit(key.Made, typ)
	case len(image) == 4:
		l.loadFrom(l.pcRelative(key.Ref), mc.F32)
	case len(image) == 8:
		l.loadFrom(l.pcRelative(key.Ref), mc.F64)
	default:
		l.loadFrom(l.pcRelative(key.Ref), typ)
	}
	*reg = l.Float()
	l.Func.VRegs[*reg].Type = typ
	return *reg
}
