package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// isFrameAddress reports whether v points to the start of a slot: a static alloca or a byval argument.
func (l *Lowerer) isFrameAddress(v *ir.Value) bool {
	return v.IsLocal() && l.slots[v.ID()] != 0 && v.Type().IsPointer()
}

func (l *Lowerer) slotOf(v *ir.Value) mir.SlotID { return l.slots[v.ID()] - 1 }

// SlotAt returns the slot that the value with that ID points to, in the last function.
func (l *Lowerer) SlotAt(value int) (mir.SlotID, bool) {
	return l.slots[value] - 1, l.slots[value] != 0
}

// slotAddress returns a floating register that points to a slot.
func (l *Lowerer) slotAddress(slot mir.SlotID) mir.VReg {
	l.lea(mir.At(mir.InSlot(slot), 0), mc.I64)
	return l.Float()
}

// temporary adds a slot for lowering's own use.
func (l *Lowerer) temporary(size int64) mir.SlotID {
	return l.Func.Frame.NewSlot(mir.Slot{Size: size, Align: uint32(min(size&-size, machine.StackAlign))})
}

// staticSize returns the bytes of an alloca that is made once, on entry.
func (l *Lowerer) staticSize(alloca *ir.Instruction) (int64, bool) {
	count, isConstant := alloca.Operand(0).UintValue()
	size := l.options.Layout.AllocSize(alloca.SourceType())
	if !isConstant || alloca.Block().Index() != 0 || size != 0 && count > 1<<40/uint64(size) {
		return 0, false
	}
	return max(1, size*int64(count)), true
}

// assignAllocas gives the static allocas their slots.
func (l *Lowerer) assignAllocas() {
	frame, searched, moves := &l.Func.Frame, false, false
	for inst := l.Body.Entry().First(); inst != nil; inst = inst.Next() {
		if inst.Opcode() != ir.OpAlloca || !inst.HasUses() {
			continue
		}
		if inst.Flags()&(ir.FlagInAlloca|ir.FlagSwiftError) != 0 {
			panic(refusal{inst.Errorf("alloca %s is not supported", inst.Flags())})
		}
		size, static := l.staticSize(inst)
		if static && inst.Align() > machine.StackAlign {
			if !searched {
				searched, moves = true, l.movesStackPointer()
			}
			static, frame.FramePointer = !moves, true
		}
		if static {
			l.slots[inst.ID()] = frame.NewSlot(mir.Slot{Size: size, Align: uint32(inst.Align())}) + 1
		}
	}
}

func (l *Lowerer) movesStackPointer() bool {
	for inst := range l.Body.Instructions() {
		if inst.Opcode() == ir.OpAlloca {
			if _, static := l.staticSize(inst); !static {
				return true
			}
		} else if inst.Intrinsic() == ir.IntrinsicStackRestore {
			return true
		}
	}
	return false
}

func (l *Lowerer) alloca(inst *ir.Instruction) {
	if l.isFrameAddress(inst.AsValue()) {
		l.Result(l.slotAddress(l.slotOf(inst.AsValue())))
		return
	}
	align := int64(inst.Align())
	l.checkStackAlign(align)
	if size, static := l.staticSize(inst); static {
		// The frame cannot be realigned, so the slot has room for the address to be rounded up.
		slot := l.Func.Frame.NewSlot(mir.Slot{Size: size + align, Align: machine.StackAlign})
		l.Result(l.roundUp(mir.InSlot(slot), align))
		return
	}
	count := l.Reg(inst.Operand(0))
	if typ := isel.TypeOf(inst.Operand(0).Type()); typ != mc.I64 {
		count = l.Must(l.OpFor(ir.OpZExt), mc.I64, isel.Register(count, typ))
	}
	if stride := l.options.Layout.AllocSize(inst.SourceType()); stride != 1 {
		count = l.multiplyBy(count, mc.I64, stride)
	}
	size, address := l.roundUp(mir.Use(count), machine.StackAlign), l.NewVReg(mc.I64)
	l.Func.Frame.Dynamic = true
	l.EmitRaw(mir.OpTarget, 0, machine.DynamicAlloca.Operand(), mir.Def(address).With(mir.Early), mir.Use(size), mir.Imm(int32(align)))
	l.Result(address)
}

func (l *Lowerer) checkStackAlign(align int64) {
	if align > maxFoldedOffset {
		l.refuse("an alignment above %d is not supported on the stack", maxFoldedOffset)
	}
}

func (l *Lowerer) roundUp(base mir.Operand, align int64) mir.VReg {
	l.checkStackAlign(align)
	raised := isel.Register(l.lea(mir.At(base, int32(align-1)), mc.I64), mc.I64)
	return l.Must(l.OpFor(ir.OpAnd), mc.I64, raised, isel.Immediate(-align))
}

func (l *Lowerer) markLifetime(call *ir.Instruction, op mc.Opcode) {
	if object := call.Arg(call.NumArgs() - 1); l.isFrameAddress(object) && object.AsInstruction() != nil {
		l.EmitRaw(op, 0, mir.InSlot(l.slotOf(object)))
	}
}

func (l *Lowerer) readRegister(reg mc.Reg) mir.VReg {
	return l.lea(mir.At(mir.Reserved(reg), 0), mc.I64)
}

func (l *Lowerer) restoreStack(saved *ir.Value) {
	l.Func.Frame.Dynamic = true
	l.EmitRaw(isa.MOV64rr, mir.NoFold, mir.Reserved(isa.RSP), l.Use(saved))
}

// maxFrameDepth bounds how many callers' frames llvm.frameaddress and llvm.returnaddress climb.
const maxFrameDepth = 1 << 16

func (l *Lowerer) frameAddress(depth *ir.Value) mir.VReg {
	levels, _ := depth.UintValue()
	if levels > maxFrameDepth {
		l.refuse("a frame depth above %d is not supported", maxFrameDepth)
	}
	l.Func.Frame.FramePointer = true
	frame := l.readRegister(isa.RBP)
	for range levels {
		frame = l.loadFrom(mir.At(mir.Use(frame), 0), mc.I64)
	}
	return frame
}

// incomingAt returns the slot at an offset from the first stack argument.
func (l *Lowerer) incomingAt(offset int64) mir.SlotID {
	return l.incomingSlot(&piece{offset: offset, size: wordSize})
}

func (l *Lowerer) returnAddress(depth *ir.Value) mir.VReg {
	if depth.IsZero() {
		return l.loadFrom(mir.At(mir.InSlot(l.incomingAt(-wordSize)), 0), mc.I64)
	}
	return l.loadFrom(mir.At(mir.Use(l.frameAddress(depth)), wordSize), mc.I64)
}

// setjmp selects llvm.eh.sjlj.setjmp. Control comes back to it with only the frame and stack pointers.
func (l *Lowerer) setjmp(buffer *ir.Value) mir.VReg {
	frame, result := &l.Func.Frame, l.NewVReg(mc.I32)
	frame.ReturnsTwice, frame.FramePointer, frame.HasCalls = true, true, true
	l.EmitRaw(mir.OpTarget, mir.Call, machine.Setjmp.Operand(), passIn(machine.RDI, l.Reg(buffer)),
		l.Func.NewClobbers(l.Allocatable&^(1<<machine.RBP)), mir.Def(result).In(machine.RAX).With(mir.Implicit))
	return result
}

// makeTrampoline selects llvm.init.trampoline. It writes code that passes the static chain in r10, and jumps through r11.
func (l *Lowerer) makeTrampoline(call *ir.Instruction) {
	const loadR11, loadR10, jump, indirectR11 = 0xbb49, 0xba49, 0xff49, 0xe3
	code := l.Use(call.Arg(0))
	l.storeNumber(mir.At(code, 0), mc.I16, loadR11)
	l.storeTo(mir.At(code, 2), mc.I64, isel.Value(call.Arg(1)))
	l.storeNumber(mir.At(code, 10), mc.I16, loadR10)
	l.storeTo(mir.At(code, 12), mc.I64, isel.Value(call.Arg(2)))
	l.storeNumber(mir.At(code, 20), mc.I16, jump)
	l.storeNumber(mir.At(code, 22), mc.I8, indirectR11)
	l.Func.Frame.HoldsCode = true
}
