package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// fence needs an instruction only to keep a store before a later load. x86 keeps every other order.
func (l *Lowerer) fence(inst *ir.Instruction) {
	if inst.Ordering() == ir.SeqCst && inst.SyncScope() != "singlethread" {
		l.Emit(isa.MFENCE, 0)
	}
}

// storeInOrder selects a sequentially consistent store.
func (l *Lowerer) storeInOrder(inst *ir.Instruction, typ mc.Type) {
	if isInteger(typ) {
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
		return isInteger(isel.TypeOf(inst.Type()))
	case ir.AtomicAnd, ir.AtomicOr, ir.AtomicXor:
		return !inst.HasUses()
	}
	return false
}

func (l *Lowerer) atomicUpdate(inst *ir.Instruction) {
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

func (l *Lowerer) compareExchange(inst *ir.Instruction) {
	expected, replacement := inst.Operand(1), inst.Operand(2)
	old := l.Must(l.nodes.compareExchange, isel.TypeOf(expected.Type()), isel.Shared(inst.Pointer()), isel.Shared(expected), isel.Shared(replacement))
	l.Last().Flags |= mir.Lock
	l.defineWithFlag(old, machine.Equal)
}

func (l *Lowerer) compareExchangePair(call *ir.Instruction) {
	l.EmitAt(isa.CMPXCHG16B, mc.I64, l.memory(call.Arg(0), mc.I128),
		l.Use(call.Arg(1)).In(machine.RAX), l.Use(call.Arg(2)).In(machine.RDX),
		l.Use(call.Arg(3)).In(machine.RBX), l.Use(call.Arg(4)).In(machine.RCX))
	l.Last().Flags |= mir.Lock
	low, high := l.ResultIn(machine.RAX), l.ResultIn(machine.RDX)
	l.defineParts(low, high, l.setIf(machine.Equal))
}
