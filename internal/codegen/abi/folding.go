package abi

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// This file decides when the Root should recompute an instruction that has other users, by folding it into an addressing mode
// or repeating its comparison.

// Prolongs reports whether using operand in place of inst would extend operand's live range so that both are live
// at once. That costs a copy in each iteration when inst steps an induction variable.
func (l *Lowerer) Prolongs(inst *ir.Instruction, operand *ir.Value) bool {
	if inst == l.Root || !l.Wanted(inst.AsValue()) || !operand.IsLocal() || l.Slots.IsFrameAddress(operand) {
		return false
	}
	source := operand.AsInstruction()
	return operand.HasOneUse() || source != nil && source.Opcode() == ir.OpPhi
}

// MayRepeatIndexing reports whether the Root should fold a variable index into its own addressing mode, which keeps
// the base and the index live in place of their sum.
func (l *Lowerer) MayRepeatIndexing(gep *ir.Instruction) bool {
	if gep.Block() == l.Root.Block() {
		return true
	}
	if l.Wanted(gep.AsValue()) || l.Loops.Of(int32(gep.Block().Index())) != l.Loops.Of(l.BlockIndex()) {
		return false
	}
	return l.Slots.IsFrameAddress(gep.Operand(0)) || onlyAddresses(gep, maxRepeatedUses)
}

// maxRepeatedUses is the most uses that an address may have and still be folded into each of them.
const maxRepeatedUses = 3

// onlyAddresses reports whether gep has few uses, and each only loads or stores at a constant offset from it.
func onlyAddresses(gep *ir.Instruction, limit int) bool {
	for use := range gep.Uses() {
		user := use.User().AsInstruction()
		switch limit--; {
		case limit < 0:
			return false
		case user.Opcode() == ir.OpLoad, user.Opcode() == ir.OpStore && use.Index() == 1:
		case user.Opcode() != ir.OpGetElementPtr || user.NumOperands() != 2 || user.Operand(1).IsLocal() || !onlyAddresses(user, limit):
			return gep.HasOneUse()
		}
	}
	return true
}

// MayRepeatCompare reports whether the Root should compare for itself, rather than test a saved result.
func (l *Lowerer) MayRepeatCompare(compare *ir.Instruction) bool {
	if compare.Block() == l.Root.Block() {
		return true
	}
	return !compare.Operand(0).Type().IsFloat() &&
		(compare.Operand(1).IsConstant() || l.Loops.Of(int32(compare.Block().Index())) == l.Loops.Of(l.BlockIndex()))
}

// LiveFlags returns the condition code that stands for v, if v is the flag of an instruction such as
// add.with.overflow that comes just before the Root. conditionOf gives the condition in which such an instruction
// leaves its flag, if it does.
func LiveFlags[Cond any](l *Lowerer, v *ir.Value, conditionOf func(*ir.Instruction) (Cond, bool)) (cond Cond, ok bool) {
	if maker := l.flagMaker(v); maker != nil {
		if cond, ok = conditionOf(maker); ok {
			l.Want(maker.AsValue())
		}
	}
	return cond, ok
}

// flagMaker returns the instruction whose second result v is, if no code comes between that and the Root.
func (l *Lowerer) flagMaker(v *ir.Value) *ir.Instruction {
	whole, index, ok := PartOf(v)
	if !ok || index != 1 || whole.AsInstruction() == nil {
		return nil
	}
	for inst := l.Root.Prev(); inst != whole.AsInstruction(); inst = inst.Prev() {
		if inst == nil || rewrite.InternalCall(inst.AsValue()) != rewrite.ReadPart {
			return nil
		}
	}
	return whole.AsInstruction()
}
