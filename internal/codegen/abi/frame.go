package abi

import (
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// IsFrameAddress reports whether v points to the start of a slot: a static alloca or a byval parameter.
func (l *Lowerer) IsFrameAddress(v *ir.Value) bool {
	return v.IsLocal() && l.slots[v.ID()].IsSome() && v.Type().IsPointer()
}

// SlotOf returns the slot that a frame address points to.
func (l *Lowerer) SlotOf(v *ir.Value) mir.SlotID { return l.slots[v.ID()].Index() }

// SlotAt returns the slot that the value with that ID points to or is kept in, in the last function.
func (l *Lowerer) SlotAt(value int) (mir.SlotID, bool) { return l.slots[value].Get() }

// HomeSlot returns the slot in which the target keeps a value that has no registers, and adds it if need be.
func (l *Lowerer) HomeSlot(v *ir.Value, size int64) mir.SlotID {
	slot := &l.slots[v.ID()]
	if slot.IsNone() {
		*slot = table.Some(l.Temporary(size))
	}
	return slot.Index()
}

// SlotPointer returns a floating register that points to a slot.
func (l *Lowerer) SlotPointer(slot mir.SlotID) mir.VReg {
	l.target.Pointer(mir.StartOf(slot))
	return l.Float()
}

// Temporary adds a slot for lowering's own use.
func (l *Lowerer) Temporary(size int64) mir.SlotID {
	return l.Func.Frame.NewSlot(mir.Slot{Size: size, Align: uint32(min(size&-size, l.Machine.StackAlign))})
}

// IncomingAt returns a slot at an offset from the first stack argument.
func (l *Lowerer) IncomingAt(offset int64) mir.SlotID {
	return l.incomingSlot(&Piece{Offset: offset, Size: WordSize})
}

func (l *Lowerer) incomingSlot(p *Piece) mir.SlotID {
	return l.Func.Frame.NewSlot(mir.Slot{Kind: mir.IncomingSlot, Offset: p.Offset, Size: p.Size, Align: WordSize})
}

// staticSize returns the bytes of an alloca that is made once, on entry.
func (l *Lowerer) staticSize(alloca *ir.Instruction) (int64, bool) {
	count, isConstant := alloca.Operand(0).UintValue()
	size := l.Layout.AllocSize(alloca.SourceType())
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
			l.Root = inst
			l.Refuse("alloca %s is not supported", inst.Flags())
		}
		size, static := l.staticSize(inst)
		if static && int64(inst.Align()) > l.Machine.StackAlign {
			if !searched {
				searched, moves = true, l.movesStackPointer()
			}
			static, frame.FramePointer = !moves, true
		}
		if static {
			l.slots[inst.ID()] = table.Some(frame.NewSlot(mir.Slot{Size: size, Align: uint32(inst.Align())}))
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

// Alloca selects an alloca of fixed size, and returns false. For any other it marks the frame dynamic, and
// returns the number of elements as an i64: the target must then move the stack pointer.
func (l *Lowerer) Alloca(inst *ir.Instruction) (count mir.VReg, dynamic bool) {
	if l.IsFrameAddress(inst.AsValue()) {
		l.Result(l.SlotPointer(l.SlotOf(inst.AsValue())))
		return 0, false
	}
	align := int64(inst.Align())
	l.checkStackAlign(align)
	if size, static := l.staticSize(inst); static {
		// The frame cannot be realigned, so the slot has room for the address to be rounded up.
		slot := mir.Slot{Size: size + align, Align: uint32(l.Machine.StackAlign)}
		if l.guard.IsSome() {
			slot.Exposure = l.exposureOf(inst)
		}
		l.Result(l.target.AlignUp(mir.InSlot(l.Func.Frame.NewSlot(slot)), align))
		return 0, false
	}
	l.Func.Frame.Dynamic = true
	return l.toWord(l.Reg(inst.Operand(0)), inst.Operand(0).Type()), true
}

// toWord widens an unsigned integer to an i64.
func (l *Lowerer) toWord(reg mir.VReg, t *ir.Type) mir.VReg {
	if typ := isel.TypeOf(t); typ != mc.I64 {
		return l.Must(l.OpFor(ir.OpZExt), mc.I64, isel.Register(reg, typ))
	}
	return reg
}

func (l *Lowerer) checkStackAlign(align int64) {
	if align > l.Machine.MaxOffset {
		l.Refuse("an alignment above %d is not supported on the stack", l.Machine.MaxOffset)
	}
}

func (l *Lowerer) markLifetime(call *ir.Instruction, op mc.Opcode) {
	if object := call.Arg(call.NumArgs() - 1); l.IsFrameAddress(object) && object.AsInstruction() != nil {
		l.EmitRaw(op, 0, mir.InSlot(l.SlotOf(object)))
	}
}

// maxFrameDepth bounds how many callers' frames llvm.frameaddress and llvm.returnaddress climb.
const maxFrameDepth = 1 << 16

// FrameAddress follows the chain of saved frame pointers, from the register that holds the function's own.
func (l *Lowerer) FrameAddress(framePointer mc.Reg, depth *ir.Value) mir.VReg {
	levels, _ := depth.UintValue()
	if levels > maxFrameDepth {
		l.Refuse("a frame depth above %d is not supported", maxFrameDepth)
	}
	l.Func.Frame.FramePointer = true
	frame := l.target.Pointer(mir.At(mir.Reserved(framePointer), 0))
	for range levels {
		frame = l.target.Load(mir.At(mir.Use(frame), 0), mc.I64)
	}
	return frame
}

func (l *Lowerer) settleFrame() {
	f, fn := l.Func, l.Body.Function()
	frame, attributes := &f.Frame, fn.Attributes.Fn()
	if attributes.Has(ir.AttrNaked) {
		// A naked function is only its assembly, which saves what it changes and makes its own frame.
		if len(frame.Slots) > 0 || frame.Dynamic || frame.OutgoingSize > 0 {
			l.RefuseFunction("a naked function cannot have anything on the stack")
		}
		*frame = mir.Frame{Slots: frame.Slots}
		return
	}
	policy := l.Function.Module.FramePointer
	if l.asked.statesFramePointer {
		policy = l.asked.framePointer
	}
	frame.Realign = l.asked.realign
	if align := attributes.Int(ir.AttrAlignStack); align != 0 {
		frame.Realign, frame.OutgoingAlign = true, max(frame.OutgoingAlign, uint32(align))
	}
	frame.NoRedZone = attributes.Has(ir.AttrNoRedZone) || l.Parameters.Positional
	frame.ProbeInterval = l.probeInterval()
	frame.FramePointer = frame.FramePointer || frame.Dynamic || frame.Realign || int64(frame.OutgoingAlign) > l.Machine.StackAlign ||
		policy == machine.FramePointerAll || policy == machine.FramePointerNonLeaf && frame.HasCalls
	if frame.FramePointer || policy == machine.FramePointerNonLeaf {
		f.Classes = l.Machine.FramedClasses
	}
	frame.Wiped, frame.WipesOnlyUsed = l.wipeable(), l.Function.Additions.Wipe.OnlyUsed
	if frame.CallsClobberAll {
		frame.OutgoingSize += WordSize
	}
	// A convention that saves a result register does so even when the address of the result would go there.
	if f.CalleeSaved = l.Parameters.Saved; l.Parameters.Convention != l.library && l.hiddenResult == 0 {
		for _, p := range l.assignResults(fn.FunctionType().Result(), fn.CallConv) {
			if p.Place == InRegister {
				f.CalleeSaved &^= 1 << p.Unit
			}
		}
	}
}

// PseudoResult gives an instruction the value of a target's pseudo-instruction, whose only operand is what it defines.
func (l *Lowerer) PseudoResult(inst *ir.Instruction, pseudo mir.Operand) {
	result := l.NewVReg(isel.TypeOf(inst.Type()))
	l.EmitRaw(mir.OpTarget, 0, pseudo, mir.Def(result))
	l.Result(result)
}
