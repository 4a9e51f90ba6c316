package lower

import (
	"math"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/x86/evex"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/inlineasm"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

const immediateLetters = "inIJKLMNOeZsEFGC"

// namedRegister returns the register written as {name}, or zero.
func (l *Lowerer) namedRegister(text string) mc.Reg {
	switch name := strings.ToLower(strings.Trim(text, "{}")); name {
	case "memory", "dirflag", "fpsr", "flags", "cc":
		return 0
	case "st":
		return isa.ST0
	default:
		reg, _ := l.Set.LookupReg(name)
		return reg
	}
}

func (l *asmLowerer) Clobbered(name string) (mc.Reg, mir.UnitSet) {
	reg := l.namedRegister(name)
	if kind := l.fixedRegister(reg).Kind; kind == inlineasm.Allocated || kind == inHighByte || kind == inStackPointer {
		return reg, 1 << l.Set.Reg(reg).Unit.Allocated()
	}
	return reg, 0
}

func (l *asmLowerer) Immediate(codes inlineasm.Codes, c inlineasm.Constant) (mir.Operand, bool) {
	if codes = inlineasm.Codes(strings.ReplaceAll(string(codes), "^Ws", "s")); !codes.Allows(immediateLetters + "gX") {
		return mir.Operand{}, false
	}
	if c.Plus.Global != nil {
		ref, near := l.directRef(c.ConstantAddress)
		// Position-independent code cannot use an address as an immediate, so it takes a register if the constraint
		// allows one.
		usable := !codes.Allows("rgqm") || near && l.Linkage.Static
		return l.Func.NewRef(ref), usable && codes.Allows("isegX") && c.Minus.Global == nil
	}
	for _, letter := range codes {
		switch i := strings.IndexRune("IJMNOZ", letter); {
		case i >= 0 && c.Unsigned <= [...]uint64{31, 63, 3, math.MaxUint8, math.MaxInt8, math.MaxUint32}[i],
			letter == 'L' && (c.Unsigned == math.MaxUint8 || c.Unsigned == math.MaxUint16 || c.Unsigned == math.MaxUint32):
			return l.Func.NewImm(int64(c.Unsigned)), true
		case letter == 'K' && c.Signed == int64(int8(c.Signed)), letter == 'e' && fitsInt32(c.Signed), strings.ContainsRune("ingX", letter):
			return l.Func.NewImm(c.Signed), true
		}
	}
	return mir.Operand{}, false
}

func (l *asmLowerer) Register(code string, typ mc.Type, parts int) inlineasm.Register {
	r := l.asmRegisterOf(code, typ, parts)
	if !l.holds(r, typ, parts) {
		return inlineasm.Register{}
	}
	r.Type, r.NeedsCodeAfter = typeIn(r, typ), r.Kind == inX87
	return r
}

func isGeneralClass(class mir.Class) bool {
	return class == machine.General || class == machine.WithHighByte || class == machine.WithoutREX
}

func (l *Lowerer) asmRegisterOf(code string, typ mc.Type, parts int) inlineasm.Register {
	if name, ok := strings.CutPrefix(code, "{@cc"); ok {
		if cond, known := syntax.Condition(l.Set, strings.TrimSuffix(name, "}")); known {
			return inlineasm.Register{Kind: inFlags, Detail: int32(cond)}
		}
	}
	switch code {
	case "r", "q", "l", "g":
		return inlineasm.Register{Kind: inlineasm.Allocated, Class: machine.General}
	case "Q":
		return inlineasm.Register{Kind: inlineasm.Allocated, Class: machine.WithHighByte, Narrowed: true}
	case "R":
		return inlineasm.Register{Kind: inlineasm.Allocated, Class: machine.WithoutREX, Narrowed: true}
	case "x", "v", "^Yi", "^Yt", "^Y2":
		return inlineasm.Register{Kind: inlineasm.Allocated, Class: max(machine.Vector, l.ClassFor(typ))}
	case "k", "^Yk":
		if l.has(isa.FeatureAVX512) {
			return inlineasm.Register{Kind: inlineasm.Allocated, Class: machine.Mask}
		}
	case "X":
		return inlineasm.Register{Kind: inlineasm.Allocated, Class: l.ClassFor(typ)}
	case "f":
		return inlineasm.Register{Kind: inX87}
	case "y", "^Ym":
		return inlineasm.Register{Kind: inMMX}
	case "A":
		if parts == 2 {
			return inlineasm.Register{Kind: inPair}
		}
	}
	if i := slices.Index([]string{"a", "A", "b", "c", "d", "S", "D", "t", "u", "^Yz"}, code); i >= 0 {
		return l.fixedRegister([...]mc.Reg{isa.RAX, isa.RAX, isa.RBX, isa.RCX, isa.RDX, isa.RSI, isa.RDI, isa.ST0, isa.ST1, isa.XMM0}[i])
	}
	if code[0] == '{' {
		return l.fixedRegister(l.namedRegister(code))
	}
	return inlineasm.Register{}
}

func (l *Lowerer) fixedRegister(reg mc.Reg) inlineasm.Register {
	r := inlineasm.Register{Fixed: reg}
	switch unit := l.Set.Reg(reg).Unit; {
	case reg == 0:
	case unit == machine.RSP:
		r.Kind = inStackPointer
	case isa.AH <= reg && reg <= isa.BH:
		r.Kind = inHighByte
	case isa.ST0 <= reg && reg <= isa.ST7:
		r.Kind = inX87
	case isa.MM0 <= reg && reg <= isa.MM7:
		r.Kind = inMMX
	default:
		id := slices.IndexFunc(l.Set.Classes, func(c mc.Class) bool { return c.Units.Has(unit.Allocated()) && l.Set.Reg(c.Reg(unit)).Unit == unit })
		if id < 0 {
			break
		}
		r.Class = l.ClassOf[id]
		isUpper := r.Class == machine.Vector && !machine.VectorUnits.Has(unit)
		if (!isUpper || evex.HasUpperRegisters(l.Features)) && (r.Class != machine.Mask || l.has(isa.FeatureAVX512)) {
			r.Kind = inlineasm.Allocated
		}
	}
	return r
}

func (l *Lowerer) holds(r inlineasm.Register, typ mc.Type, parts int) bool {
	switch {
	case r.Kind == inPair:
		return typ == mc.I64
	case r.Kind == inlineasm.None || parts != 1:
		return false
	case r.Kind == inX87:
		return typ == mc.F32 || typ == mc.F64 || typ == mc.F80
	case r.Kind == inFlags || r.Kind == inStackPointer:
		return isel.IsInteger(typ)
	case r.Kind == inHighByte:
		return typ == mc.I8
	case r.Class == machine.Mask:
		return isMask(typ) || isel.IsInteger(typ) && (typ.Bits() <= 16 || l.has(isa.FeatureBWI))
	case isGeneralClass(r.Class):
		return typ.Bytes() <= wordSize
	}
	return r.Class == max(machine.Vector, l.ClassFor(typ))
}

// typeIn returns the type that a value has while it is in an allocated register.
func typeIn(r inlineasm.Register, typ mc.Type) mc.Type {
	switch {
	case r.Class == machine.Mask && isel.IsInteger(typ):
		return mc.I1.WithLanes(typ.Bits())
	case isGeneralClass(r.Class) && !isel.IsInteger(typ):
		return mc.MakeType(mc.KindInt, 8*typ.Bytes(), 1)
	case !isGeneralClass(r.Class) && typ == mc.I64:
		return mc.F64
	case !isGeneralClass(r.Class) && isel.IsInteger(typ):
		return mc.F32
	}
	return isel.Carrier(typ)
}
