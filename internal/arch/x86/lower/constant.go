package lower

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/initialisers"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// constantKey identifies a floating register: a number, an address, or a load from the pool.
type constantKey struct {
	ref mir.Ref
	typ mc.Type
	// made is how it is made: the opcode, or for a load from the pool, mir.OpReload.
	made mc.Opcode
}

// constantCache lets the uses of a constant in one function share a register. It forgets on a collision.
type constantCache struct {
	entries [256]struct {
		key        constantKey
		reg        mir.VReg
		generation uint32
	}
	generation uint32
}

// lookup returns the place for key's register, which holds zero if there is none yet.
func (c *constantCache) lookup(key constantKey) *mir.VReg {
	hash := (uint64(key.ref.Addend) ^ uint64(key.ref.Index)<<20 ^ uint64(key.typ)<<12) * 0x9e3779b97f4a7c15
	entry := &c.entries[hash>>56]
	if entry.generation != c.generation || entry.key != key {
		entry.key, entry.reg, entry.generation = key, 0, c.generation
	}
	return &entry.reg
}

// constant returns a register for a constant that an instruction reads.
func (l *Lowerer) constant(v *ir.Value) mir.VReg {
	reg := l.floating(v)
	if info := l.Func.VRegs[reg]; info.Floating {
		if recipe := &l.Func.Recipes[info.Recipe-1]; recipe.Op != isa.MOV32ri && recipe.Op != isa.MOV64ri32 {
			return l.Hoist(reg)
		}
	}
	return reg
}

// passed returns a register for a value that is only moved to a fixed place.
func (l *Lowerer) passed(v *ir.Value) mir.VReg {
	if v.IsLocal() {
		return l.Reg(v)
	}
	return l.floating(v)
}

// floating returns a register for a constant, which is made where it is used if it can be.
func (l *Lowerer) floating(v *ir.Value) mir.VReg {
	typ := isel.TypeOf(v.Type())
	switch {
	case typ == 0 || typ.Bits() == 1:
		l.refuse("a constant of type %s is not supported here", v.Type())
	case v.IsUndefOrPoison() && l.function.connecting && v.Type() != ir.I1:
		return l.undefined(registerType(typ))
	case l.ClassFor(typ) != machine.General:
		return l.vectorConstant(l.bytesOf(v), registerType(typ))
	case v.Kind() == ir.KindInt:
		number, _ := v.UintValue()
		return l.integer(int64(number), typ)
	}
	address := l.evaluate(v)
	if address.Plus.Global == nil {
		return l.integer(address.Addend, typ)
	}
	if ref, ok := l.directRef(address); ok {
		return l.addressOf(ref)
	}
	if address.Addend == 0 && !address.Plus.Global.IsThreadLocal() {
		return l.gotEntry(address.Plus.Global)
	}
	return l.atEntry(address)
}

// undefined returns a register with no particular value, which the entry block defines.
func (l *Lowerer) undefined(typ mc.Type) mir.VReg {
	reg := l.constants.lookup(constantKey{typ: typ, made: mir.OpUndefined})
	if *reg == 0 {
		*reg = l.NewVReg(typ)
		l.function.undefined = append(l.function.undefined, *reg)
	}
	return *reg
}

// registerType returns the type of the register that carries a value: an x87 one travels as 16 bytes.
func registerType(typ mc.Type) mc.Type {
	if typ == mc.F80 {
		return mc.F128
	}
	return typ
}

func (l *Lowerer) evaluate(v *ir.Value) initialisers.Address {
	if global := v.AsGlobal(); global != nil {
		return initialisers.Address{Plus: initialisers.Place{Global: global}}
	}
	if v.IsZero() || v.IsUndefOrPoison() {
		return initialisers.Address{}
	}
	address, err := initialisers.Evaluate(l.options.Layout, v)
	if err != nil {
		l.refuse("%v", err)
	}
	return address
}

// integer returns a floating register that holds a number.
func (l *Lowerer) integer(number int64, typ mc.Type) mir.VReg {
	op := isa.MOV32ri
	switch {
	case typ != mc.I64 || number == int64(uint32(number)):
		number = int64(int32(number))
	case fitsInt32(number):
		op = isa.MOV64ri32
	default:
		op = isa.MOV64ri
	}
	reg := l.constants.lookup(constantKey{mir.Ref{Addend: number}, typ, op})
	if *reg == 0 {
		l.Emit(op, typ, l.Func.NewImm(number))
		*reg = l.Float()
	}
	return *reg
}

// maxSymbolOffset is how far from a symbol an address may be and still be reached in 32 bits.
const maxSymbolOffset = 1 << 24

// directRef returns a reference to an address that lies at a fixed distance from the code.
func (l *Lowerer) directRef(address initialisers.Address) (mir.Ref, bool) {
	global := address.Plus.Global
	ref := mir.Ref{Kind: mir.RefGlobal, Index: int32(global.Index()), Addend: address.Addend}
	near := -maxSymbolOffset < ref.Addend && ref.Addend < maxSymbolOffset
	if address.Plus.Label != 0 {
		ref.Kind, ref.Label = mir.RefLabel, address.Plus.Label-1
		return ref, near
	}
	if global.Index() < 0 {
		l.refuse("the address of %s cannot be taken", global.Name())
	}
	return ref, near && !global.IsThreadLocal() && l.options.Linkage.Access(global).Local
}

func (l *Lowerer) pcRelative(ref mir.Ref) mir.Address {
	return mir.Address{Base: mir.Operand{Kind: mir.KindPC}, Disp: l.Func.NewRef(ref)}
}

// addressOf returns a floating register that holds the address that ref names.
func (l *Lowerer) addressOf(ref mir.Ref) mir.VReg {
	reg := l.constants.lookup(constantKey{ref, mc.I64, isa.LEA64r})
	if *reg == 0 {
		if l.options.Linkage.Static && ref.Addend >= 0 {
			l.Emit(isa.MOV32ri, mc.I64, l.Func.NewRef(ref))
		} else {
			l.lea(l.pcRelative(ref), mc.I64)
		}
		*reg = l.Float()
	}
	return *reg
}

// gotEntry returns a floating register that holds a global's address, from the global offset table.
func (l *Lowerer) gotEntry(global *ir.Global) mir.VReg {
	ref := mir.Ref{Kind: mir.RefGlobal, Index: int32(global.Index()), Variant: mc.GOTPCREL}
	reg := l.constants.lookup(constantKey{ref, mc.I64, isa.MOV64rm})
	if *reg == 0 {
		l.EmitAt(isa.MOV64rm, mc.I64, &isel.Memory{Address: l.pcRelative(ref), Type: mc.I64})
		*reg = l.Float()
	}
	return *reg
}

// constantBase completes an address whose base is a constant.
func (l *Lowerer) constantBase(address *mir.Address, base *ir.Value) {
	constant, indexed := l.evaluate(base), address.Index.Kind != mir.KindNone
	global, whole := constant.Plus.Global, constant
	whole.Addend += int64(address.Disp.Value)
	if global != nil {
		if ref, ok := l.directRef(whole); ok && !indexed {
			*address = l.pcRelative(ref)
			return
		} else if ok && l.options.Linkage.Static {
			address.Disp = l.Func.NewRef(ref)
			return
		}
	}
	if whole.Addend < -maxFoldedOffset || whole.Addend > maxFoldedOffset || constant.Plus.Label != 0 {
		address.Base = l.Use(base)
		return
	}
	address.Disp = mir.Imm(int32(whole.Addend))
	if global != nil {
		address.Base = l.Use(global.AsValue())
	}
}

// entryAddress is a constant address that takes more than one instruction, and so is made on entry.
type entryAddress struct {
	initialisers.Address
	reg mir.VReg
}

func (l *Lowerer) atEntry(address initialisers.Address) mir.VReg {
	ref := mir.Ref{Index: int32(address.Plus.Global.Index()), Label: address.Plus.Label, Addend: address.Addend}
	reg := l.constants.lookup(constantKey{ref, mc.I64, mir.OpReceive})
	if *reg == 0 {
		*reg = l.NewVReg(mc.I64)
		l.function.entryAddresses = append(l.function.entryAddresses, entryAddress{address, *reg})
	}
	return *reg
}

func (l *Lowerer) makeEntryConstants() {
	for _, reg := range l.function.undefined {
		l.EmitRaw(mir.OpUndefined, 0, mir.Def(reg))
	}
	for _, entry := range l.function.entryAddresses {
		l.Rename(entry.reg, l.computeAddress(entry.Address))
	}
}

// computeAddress emits, in place, the code for a constant address.
func (l *Lowerer) computeAddress(address initialisers.Address) mir.VReg {
	global := address.Plus.Global
	if global.IsThreadLocal() {
		return l.addConstant(l.threadLocalAddress(global), address.Addend)
	}
	if ref, ok := l.directRef(initialisers.Address{Plus: address.Plus}); ok {
		return l.addConstant(l.addressOf(ref), address.Addend)
	}
	return l.addConstant(l.gotEntry(global), address.Addend)
}

// bytesOf returns the image of a float or vector constant. It is valid until the next call.
func (l *Lowerer) bytesOf(v *ir.Value) []byte {
	size := registerType(isel.TypeOf(v.Type())).Bytes()
	image := slices.Grow(l.scratch[:0], max(size, 16))[:size]
	clear(image)
	l.scratch = image
	if v.Kind() == ir.KindFloat {
		low, high := v.AsConstant().FloatBits()
		return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(image[:0], low), high)[:size]
	}
	if l.images == nil {
		l.images = initialisers.NewLowerer(l.options.Layout)
	}
	lowered, err := l.images.Lower(v)
	if err != nil || len(lowered.Fields) > 0 {
		l.refuse("a vector constant that holds an address is not supported here")
	}
	for _, chunk := range lowered.Chunks {
		copy(image[min(int(chunk.Offset), size):], chunk.Bytes)
	}
	return image
}

// pooled returns the address of a copy of image in the constant pool.
func (l *Lowerer) pooled(image []byte) mir.Ref {
	return l.Func.NewConstant(image, 1<<bits.Len(uint(len(image)-1)))
}

// vectorConstant returns a floating vector register that holds image, as a value of that type.
func (l *Lowerer) vectorConstant(image []byte, typ mc.Type) mir.VReg {
	all := func(b byte) bool { return !slices.ContainsFunc(image, func(c byte) bool { return c != b }) }
	key := constantKey{typ: typ, made: mir.OpReload}
	switch {
	case l.homeOf(typ) != nil:
		key.ref = l.pooled(image)
	case all(0) && len(image) <= 32:
		key.made = isa.V_SET0
	case all(0xff) && (len(image) <= 16 || len(image) == 32 && l.has(isa.FeatureAVX2)):
		key.made = isa.V_SETALLONES
	case len(image) < 4:
		// The smallest load into a vector register that takes one instruction is of four bytes.
		image = append(slices.Clone(image), 0, 0, 0)[:4]
		fallthrough
	default:
		key.ref = l.pooled(image)
	}
	reg := l.constants.lookup(key)
	if *reg != 0 {
		return *reg
	}
	switch {
	case key.made != mir.OpReload:
		l.Emit(key.made, typ)
	case len(image) == 4:
		l.loadFrom(l.pcRelative(key.ref), mc.F32)
	case len(image) == 8:
		l.loadFrom(l.pcRelative(key.ref), mc.F64)
	default:
		l.loadFrom(l.pcRelative(key.ref), typ)
	}
	*reg = l.Float()
	l.Func.VRegs[*reg].Type = typ
	return *reg
}
