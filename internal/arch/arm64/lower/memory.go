package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// typeInMemory returns the machine type of data that is loaded or stored.
func (l *operands) typeInMemory(t *ir.Type) mc.Type {
	typ := isel.TypeOf(t)
	if typ == 0 || typ == mc.F80 {
		l.Refuse("the type %s is not supported on AArch64", t)
	}
	return typ
}

func (l *accesses) load(inst *ir.Instruction) {
	typ := l.typeInMemory(inst.Type())
	if inst.Ordering() > ir.Monotonic {
		l.Result(l.loadAcquire(inst, typ))
		return
	}
	if wide := l.signedWidth(inst); wide != 0 {
		l.Result(l.loadSigned(inst, wide))
		l.sharesSignedLoads = true
		return
	}
	l.Result(l.loadWith(machine.Load(machine.IsInteger(typ), machine.LogSize(typ)), inst, typ))
}

// loadWith does a load by some mode of op, which gives a value of type result.
func (l *operands) loadWith(op mc.Opcode, load *ir.Instruction, result mc.Type) mir.VReg {
	typ := isel.TypeOf(load.Type())
	address, mode := l.address(load.Pointer(), machine.LogSize(typ))
	reg := l.EmitAt(op+mode, result, &isel.Memory{Address: address, Type: typ})
	l.keepApart(load)
	return reg
}

// keepApart stops the emitter from joining a volatile or atomic access to another, or moving it.
func (l *operands) keepApart(access *ir.Instruction) {
	if !isel.IsSimple(access) {
		l.Last().Flags |= mir.NoFold
	}
}

func (l *accesses) store(inst *ir.Instruction) {
	value := inst.Operand(0)
	typ := l.typeInMemory(value.Type())
	switch {
	case l.Joiner.WasJoined(inst) || l.joinStores(inst):
	case inst.Ordering() > ir.Monotonic:
		l.EmitAt(isa.STLRB+mc.Opcode(machine.LogSize(typ)), 0, l.exactly(inst.Pointer(), typ), l.useOrZero(value))
	case value.IsUndefOrPoison() && isel.IsSimple(inst):
	default:
		address, mode := l.address(inst.Pointer(), machine.LogSize(typ))
		l.storeValue(address, mode, value, isel.IsSimple(inst))
		l.keepApart(inst)
	}
}

// exactly returns a memory operand that is only a base register.
func (l *accesses) exactly(pointer *ir.Value, typ mc.Type) *isel.Memory {
	return &isel.Memory{Address: mir.At(l.Use(pointer), 0), Type: typ}
}

// storeValue stores from whichever register file has the value at least cost. Only with mayMove may that be a load's.
func (l *accesses) storeValue(address mir.Address, mode isa.Mode, v *ir.Value, mayMove bool) {
	typ := isel.TypeOf(v.Type())
	general, logSize := machine.IsInteger(typ), machine.LogSize(typ)
	var source mir.Operand
	number, isNumber := isel.ConstantBits(v)
	switch inst := v.AsInstruction(); {
	case !v.IsLocal() && v.IsZero() && logSize <= 3:
		general, source = true, zero
	case isNumber && v.Kind() == ir.KindFloat && logSize <= 3 && machine.RecipeFor(uint64(number)).Length(uint64(number)) <= 2:
		general, source = true, l.number(number, pick(logSize == 3, mc.I64, mc.I32))
	case inst != nil && mayMove && inst.Opcode() == ir.OpBitCast && inst.Block() == l.Root.Block():
		general, source = machine.IsInteger(isel.TypeOf(inst.Operand(0).Type())), l.Use(inst.Operand(0))
	case inst != nil && inst.Opcode() == ir.OpExtractElement && inst.Operand(1).IsZero() && inst.Block() == l.Root.Block():
		general, source = false, l.Use(inst.Operand(0))
	default:
		source = l.Use(v)
	}
	l.EmitAt(machine.Store(general, logSize)+mode, 0, &isel.Memory{Address: address, Type: typ}, source)
}

func (l *constants) loadFrom(address mir.Address, typ mc.Type) mir.VReg {
	return l.EmitAt(machine.Load(machine.IsInteger(typ), machine.LogSize(typ)), typ, &isel.Memory{Address: address, Type: typ})
}

func (l *accesses) storeTo(address mir.Address, typ mc.Type, source mir.Operand) {
	l.EmitAt(machine.Store(machine.IsInteger(typ), machine.LogSize(typ)), 0, &isel.Memory{Address: address, Type: typ}, source)
}

func (l *accesses) storeNumber(address mir.Address, typ mc.Type, number int64) {
	if number &= 1<<typ.Bits() - 1; number == 0 {
		l.storeTo(address, typ, zero)
	} else {
		l.storeTo(address, typ, l.number(number, max(typ, mc.I32)))
	}
}

func offsetBy(address mir.Address, bytes int64) mir.Address {
	address.Disp.Value += int32(bytes)
	return address
}

// prefetch selects llvm.prefetch, whose arguments say whether to write, how long to keep it, and whether it is data.
func (l *accesses) prefetch(call *ir.Instruction) {
	const instructions, write, stream = 8, 16, 1
	locality, _ := call.Arg(2).IntValue()
	kind := pick(locality == 0, stream, (3-locality&3)<<1)
	if call.Arg(3).IsZero() {
		kind |= instructions
	} else if !call.Arg(1).IsZero() {
		kind |= write
	}
	address, mode := l.address(call.Arg(0), 3)
	l.EmitAt(isa.PRFMui+mode, 0, &isel.Memory{Address: address, Type: mc.I64}, imm(kind))
}

// moveTo returns a register with the same bits in the file for another type.
func (l *accesses) moveTo(reg mir.VReg, from, to mc.Type) mir.VReg {
	switch wide := from.Bytes() == 8; {
	case machine.IsInteger(from) == machine.IsInteger(to):
		return reg
	case machine.IsInteger(to):
		return l.Emit(pick(wide, isa.FMOVXD, isa.FMOVWS), to, mir.Use(reg))
	default:
		return l.Emit(pick(wide, isa.FMOVDX, isa.FMOVSW), to, mir.Use(reg))
	}
}
