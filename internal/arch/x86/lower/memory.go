package lower

import (
	"bytes"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

func (l *accesses) load(inst *ir.Instruction) {
	if inst.Type() == ir.X86FP80 {
		l.x87Result(inst)
	} else if result, ok := l.Match(l.OpFor(ir.OpLoad), isel.TypeOf(inst.Type()), isel.Shared(inst.Operand(0))); ok {
		if l.Result(result); inst.IsVolatile() && inst.Type().IsVector() {
			l.Last().Flags |= mir.NoFold
		}
	} else {
		l.unsupported()
	}
}

func (l *accesses) store(inst *ir.Instruction) {
	value := inst.Operand(0)
	typ := isel.TypeOf(value.Type())
	switch {
	case l.Joiner.WasJoined(inst) || l.joinStores(inst):
	case typ == mc.F80:
		l.storeValue(l.address(inst.Pointer()), value)
	case inst.Ordering() == ir.SeqCst:
		l.storeInOrder(inst, typ)
	case value.IsUndefOrPoison() && isel.IsSimple(inst):
	case value.Kind() == ir.KindFloat && typ.Bits() <= 64:
		number, _ := isel.ConstantBits(value)
		l.storeNumber(l.address(inst.Pointer()), abi.IntegerOfSize(int64(typ.Bytes())), number)
	case !l.stream(inst, typ):
		if _, ok := l.Match(l.OpFor(ir.OpStore), typ, isel.Value(value), isel.Shared(inst.Operand(1))); !ok {
			l.unsupported()
		}
	}
}

// stream selects a non-temporal store, and reports whether the store can be one.
func (l *accesses) stream(store *ir.Instruction, typ mc.Type) bool {
	if !store.HasAttachment(ir.AttachNonTemporal) || store.Align() < typ.Bytes() || !isel.IsSimple(store) {
		return false
	}
	_, ok := l.Match(l.packed.stream, typ, isel.Shared(store.Operand(0)), isel.Value(store.Pointer()))
	return ok
}

func (l *accesses) storeNumber(address mir.Address, typ mc.Type, number int64) {
	if number = number << (64 - typ.Bits()) >> (64 - typ.Bits()); fitsInt32(number) {
		l.storeTo(address, typ, isel.Immediate(number))
	} else {
		l.storeTo(address, typ, isel.Register(l.Hoist(l.integer(number, typ)), typ))
	}
}

func (l *accesses) widestMove() int64 {
	if l.onWindows() { // where wide values would make the function save ten registers
		return halfBytes
	} else if l.has(isa.FeatureBWI) && !l.has(isa.FeaturePrefer256Bit) {
		return int64(widestRegister(l.Features))
	} else if l.has(isa.FeatureAVX) {
		return 32
	}
	return 16
}

// repeatedByte returns a vector with x in every byte.
func (l *accesses) repeatedByte(x *ir.Value, typ mc.Type) mir.VReg {
	if fill, isConstant := x.UintValue(); isConstant {
		return l.Hoist(l.vectorConstant(bytes.Repeat([]byte{byte(fill)}, typ.Bytes()), typ))
	}
	s := shuffler{l, mc.I8}
	first := s.emit(packedNode{s.packed.movd, mc.I32}, halfBytes, isel.Shared(x))
	if typ.Bytes() == zmmBytes {
		return s.register(s.long(longMask{size: zmmBytes}, first, first))
	}
	return s.register(s.permute(byteMask{size: typ.Bytes()}, first))
}

func (l *accesses) prefetch(call *ir.Instruction) {
	locality, _ := call.Arg(2).UintValue()
	op := [...]mc.Opcode{isa.PREFETCHNTA, isa.PREFETCHT2, isa.PREFETCHT1, isa.PREFETCHT0}[locality&3]
	if !call.Arg(1).IsZero() && l.has(isa.FeaturePRFCHW) {
		op = isa.PREFETCHW
	}
	// A hint about instructions has no common form, and may be dropped.
	if !call.Arg(3).IsZero() {
		l.EmitAt(op, 0, l.memory(call.Arg(0), 0))
	}
}

func (l *accesses) storeValue(address mir.Address, v *ir.Value) {
	if typ := isel.TypeOf(v.Type()); typ == mc.F80 {
		l.pushX87(v, maxX87Depth)
		l.x87At(isa.ST_FP80m, address, typ)
	} else {
		l.storeTo(address, typ, isel.Shared(v))
	}
}
