package lower

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// fence needs an instruction only to keep a store before a later load. x86 keeps every other order.
func (l *accesses) fence(inst *ir.Instruction) {
	if inst.Ordering() == ir.SeqCst && inst.SyncScope() != "singlethread" {
		l.Emit(isa.MFENCE, 0)
	}
}

// storeInOrder selects a sequentially consistent store.
func (l *accesses) storeInOrder(inst *ir.Instruction, typ mc.Type) {
	if isel.IsInteger(typ) {
		l.Must(l.nodes.exchange, typ, isel.Shared(inst.Pointer()), isel.Shared(inst.Operand(0)))
	} else {
		l.byPattern()
		l.Emit(isa.MFENCE, 0)
	}
}

// selectsAtomic reports whether one instruction does an atomicrmw.
func selectsAtomic(inst *ir.Instruction) bool {
	switch inst.AtomicOp() {
	case ir.AtomicXchg, ir.AtomicAdd, ir.AtomicSub:
		return isel.IsInteger(isel.TypeOf(inst.Type()))
	case ir.AtomicAnd, ir.AtomicOr, ir.AtomicXor:
		return !inst.HasUses()
	}
	return false
}

func (l *accesses) atomicUpdate(inst *ir.Instruction) {
	typ, pointer, operand := isel.TypeOf(inst.Type()), isel.Shared(inst.Pointer()), isel.Shared(inst.Operand(1))
	node := l.nodes.lockAdd
	switch inst.AtomicOp() {
	case ir.AtomicXchg:
		l.Result(l.Must(l.nodes.exchange, typ, pointer, operand))
		return
	case ir.AtomicSub:
		node = l.nodes.lockSub
	case ir.AtomicAnd:
		node = l.nodes.lockAnd
	case ir.AtomicOr:
		node = l.nodes.lockOr
	case ir.AtomicXor:
		node = l.nodes.lockXor
	}
	if !l.Wanted(inst.AsValue()) {
		l.Must(node, typ, operand, pointer)
	} else {
		if inst.AtomicOp() == ir.AtomicSub {
			operand = isel.Register(l.Emit(bySize(typ, isa.NEG32r, isa.NEG64r), typ, l.Use(inst.Operand(1))), typ)
		}
		l.Result(l.Must(l.nodes.exchangeAdd, typ, pointer, operand))
	}
	l.Last().Flags |= mir.Lock
}

func (l *accesses) compareExchange(inst *ir.Instruction) {
	expected, replacement := inst.Operand(1), inst.Operand(2)
	old := l.Must(l.nodes.compareExchange, isel.TypeOf(expected.Type()), isel.Shared(inst.Pointer()), isel.Shared(expected), isel.Shared(replacement))
	l.Last().Flags |= mir.Lock
	l.defineWithFlag(old, machine.Equal)
}

func (l *accesses) compareExchangePair(call *ir.Instruction) {
	l.EmitAt(isa.CMPXCHG16B, mc.I64, l.memory(call.Arg(0), mc.I128),
		l.Use(call.Arg(1)).In(machine.RAX), l.Use(call.Arg(2)).In(machine.RDX),
		l.Use(call.Arg(3)).In(machine.RBX), l.Use(call.Arg(4)).In(machine.RCX))
	l.Last().Flags |= mir.Lock
	low, high := l.ResultIn(machine.RAX), l.ResultIn(machine.RDX)
	l.DefineParts(low, high, l.setIf(machine.Equal))
}

// loadPair reads 16 bytes at once. Every processor with AVX makes an aligned vmovdqa atomic.
func (l *accesses) loadPair(call *ir.Instruction) {
	typ := mc.I64.WithLanes(2)
	both := mir.Use(l.EmitAt(isa.VMOVDQArm, typ, l.memory(call.Arg(0), typ)))
	l.DefineParts(l.Emit(isa.VMOVPQIto64rr, mc.I64, both), l.Emit(isa.VPEXTRQrri, mc.I64, both, mir.Imm(1)))
}

func (l *accesses) storePair(call *ir.Instruction) {
	typ := mc.I64.WithLanes(2)
	low := l.Emit(isa.VMOV64toPQIrr, typ, l.Use(call.Arg(1)))
	both := l.Emit(isa.VPINSRQrri, typ, mir.Use(low), l.Use(call.Arg(2)), mir.Imm(1))
	if l.EmitAt(isa.VMOVDQAmr, typ, l.memory(call.Arg(0), typ), mir.Use(both)); !call.Arg(3).IsZero() {
		l.Emit(isa.MFENCE, 0)
	}
}

// atomicWithFlags selects llvm.x86.atomic.*, which update memory and give one of the flags.
func (l *accesses) atomicWithFlags(call *ir.Instruction, rest string) bool {
	operation, form, _ := strings.Cut(rest, ".")
	var node pattern.Op
	switch operation {
	case "add":
		node = l.nodes.lockAdd
	case "sub":
		node = l.nodes.lockSub
	case "and":
		node = l.nodes.lockAnd
	case "or":
		node = l.nodes.lockOr
	case "xor":
		node = l.nodes.lockXor
	case "bts":
		return l.atomicBitTest(call, form, isa.BTS16mr, isa.BTS32mr, isa.BTS64mr)
	case "btr":
		return l.atomicBitTest(call, form, isa.BTR16mr, isa.BTR32mr, isa.BTR64mr)
	case "btc":
		return l.atomicBitTest(call, form, isa.BTC16mr, isa.BTC32mr, isa.BTC64mr)
	default:
		return false
	}
	if call.NumArgs() != 3 {
		return false
	}
	x, typ := call.Arg(1), isel.TypeOf(call.Arg(1).Type())
	cond, known := call.Arg(2).UintValue()
	if !known || cond > uint64(machine.Greater) || !isel.IsInteger(typ) || !takes(call, ir.I8, call.Arg(0).Type(), x.Type(), ir.I32) {
		return false
	}
	// A constant could be selected as inc or dec, which leave the carry alone.
	l.Must(node, typ, isel.Register(l.Reg(x), typ), isel.Shared(call.Arg(0)))
	l.Last().Flags |= mir.Lock
	l.Result(l.setIf(machine.Cond(cond)))
	return true
}

// atomicBitTest changes one bit by one of ops, for 16, 32 and 64 bits. The form "rm" gives the old bit as 0 or 1,
// and the other gives it in its place.
func (l *accesses) atomicBitTest(call *ir.Instruction, form string, ops ...mc.Opcode) bool {
	givesFlag := strings.HasPrefix(form, "rm")
	for i, t := range [...]*ir.Type{ir.I16, ir.I32, ir.I64} {
		result, index, typ := t, ir.I8, isel.TypeOf(t)
		if givesFlag {
			result, index = ir.I8, t
		}
		if call.NumArgs() != 2 || !takes(call, result, call.Arg(0).Type(), index) || !givesFlag && call.Arg(1).Kind() != ir.KindInt {
			continue
		}
		place := laneIndex(call.Arg(1)) & (t.Bits() - 1)
		bit := l.Use(call.Arg(1))
		if !givesFlag {
			bit = mir.Use(l.integer(int64(place), typ))
		}
		l.EmitAt(ops[i], typ, l.memory(call.Arg(0), typ), bit)
		if l.Last().Flags |= mir.Lock; givesFlag {
			l.Result(l.setIf(machine.Below))
		} else {
			l.Result(l.Emit(isa.SHL64ri, typ, mir.Use(l.wordIf(machine.Below)), mir.Imm(int32(place))))
		}
		return true
	}
	return false
}
