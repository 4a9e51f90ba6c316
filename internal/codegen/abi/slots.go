package abi

import (
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Slots gives out the frame's slots, and knows which values point to one or are kept in one.
type Slots struct {
	sel     *isel.Selector
	target  Values
	machine *Machine
	// byValue holds, by value id, the slot that a pointer points to, or in which the target keeps the value.
	byValue []table.Optional[mir.SlotID]
	// guard is the stack protector's.
	guard table.Optional[mir.SlotID]
}

func (s *Slots) begin() {
	s.byValue, s.guard = graph.Cleared(s.byValue, s.sel.Body.NumValues()), table.Optional[mir.SlotID]{}
}

// IsFrameAddress reports whether v points to the start of a slot: a static alloca or a byval parameter.
func (s *Slots) IsFrameAddress(v *ir.Value) bool {
	return v.IsLocal() && s.byValue[v.ID()].IsSome() && v.Type().IsPointer()
}

// Of returns the slot that a frame address points to.
func (s *Slots) Of(v *ir.Value) mir.SlotID { return s.byValue[v.ID()].Index() }

// At returns the slot that the value with that ID points to or is kept in, in the last function.
func (s *Slots) At(value int) (mir.SlotID, bool) { return s.byValue[value].Get() }

// Home returns the slot in which the target keeps a value that has no registers, and adds it if need be.
func (s *Slots) Home(v *ir.Value, size int64) mir.SlotID {
	slot := &s.byValue[v.ID()]
	if slot.IsNone() {
		*slot = table.Some(s.Temporary(size))
	}
	return slot.Index()
}

// Pointer returns a floating register that points to a slot.
func (s *Slots) Pointer(slot mir.SlotID) mir.VReg {
	s.target.Pointer(mir.StartOf(slot))
	return s.sel.Float()
}

// Temporary adds a slot for lowering's own use.
func (s *Slots) Temporary(size int64) mir.SlotID {
	return s.sel.Func.Frame.NewSlot(mir.Slot{Size: size, Align: uint32(min(size&-size, s.machine.StackAlign))})
}

// IncomingAt returns a slot at an offset from the first stack argument.
func (s *Slots) IncomingAt(offset int64) mir.SlotID {
	return s.incoming(&Piece{Offset: offset, Size: WordSize})
}

func (s *Slots) incoming(p *Piece) mir.SlotID {
	return s.sel.Func.Frame.NewSlot(mir.Slot{Kind: mir.IncomingSlot, Offset: p.Offset, Size: p.Size, Align: WordSize})
}

// staticSize returns the bytes of an alloca that is made once, on entry.
func (s *Slots) staticSize(alloca *ir.Instruction) (int64, bool) {
	count, isConstant := alloca.Operand(0).UintValue()
	size := s.sel.Layout.AllocSize(alloca.SourceType())
	if !isConstant || alloca.Block().Index() != 0 || size != 0 && count > 1<<40/uint64(size) {
		return 0, false
	}
	return max(1, size*int64(count)), true
}

// assignAllocas gives the static allocas their slots.
func (s *Slots) assignAllocas() {
	frame, searched, moves := &s.sel.Func.Frame, false, false
	for inst := s.sel.Body.Entry().First(); inst != nil; inst = inst.Next() {
		if inst.Opcode() != ir.OpAlloca || !inst.HasUses() {
			continue
		}
		if inst.Flags()&(ir.FlagInAlloca|ir.FlagSwiftError) != 0 {
			s.sel.Root = inst
			s.sel.Refuse("alloca %s is not supported", inst.Flags())
		}
		size, static := s.staticSize(inst)
		if static && int64(inst.Align()) > s.machine.StackAlign {
			if !searched {
				searched, moves = true, s.movesStackPointer()
			}
			static, frame.FramePointer = !moves, true
		}
		if static {
			s.byValue[inst.ID()] = table.Some(frame.NewSlot(mir.Slot{Size: size, Align: uint32(inst.Align())}))
		}
	}
}

func (s *Slots) movesStackPointer() bool {
	for inst := range s.sel.Body.Instructions() {
		if inst.Opcode() == ir.OpAlloca {
			if _, static := s.staticSize(inst); !static {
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
func (s *Slots) Alloca(inst *ir.Instruction) (count mir.VReg, dynamic bool) {
	if s.IsFrameAddress(inst.AsValue()) {
		s.sel.Result(s.Pointer(s.Of(inst.AsValue())))
		return 0, false
	}
	align := int64(inst.Align())
	s.checkStackAlign(align)
	if size, static := s.staticSize(inst); static {
		// The frame cannot be realigned, so the slot has room for the address to be rounded up.
		slot := mir.Slot{Size: size + align, Align: uint32(s.machine.StackAlign)}
		if s.guard.IsSome() {
			slot.Exposure = s.exposureOf(inst)
		}
		s.sel.Result(s.target.AlignUp(mir.InSlot(s.sel.Func.Frame.NewSlot(slot)), align))
		return 0, false
	}
	s.sel.Func.Frame.Dynamic = true
	return toWord(s.sel, s.sel.Reg(inst.Operand(0)), inst.Operand(0).Type()), true
}

func (s *Slots) checkStackAlign(align int64) {
	if align > s.machine.MaxOffset {
		s.sel.Refuse("an alignment above %d is not supported on the stack", s.machine.MaxOffset)
	}
}

func (s *Slots) markLifetime(call *ir.Instruction, op mc.Opcode) {
	if object := call.Arg(call.NumArgs() - 1); s.IsFrameAddress(object) && object.AsInstruction() != nil {
		s.sel.EmitRaw(op, 0, mir.InSlot(s.Of(object)))
	}
}

// toWord widens an unsigned integer to an i64.
func toWord(sel *isel.Selector, reg mir.VReg, t *ir.Type) mir.VReg {
	if typ := isel.TypeOf(t); typ != mc.I64 {
		return sel.Must(sel.OpFor(ir.OpZExt), mc.I64, isel.Register(reg, typ))
	}
	return reg
}
