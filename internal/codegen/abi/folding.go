package abi

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// These say when the Root should repeat the work of an instruction that has other users, in an addressing mode or in the flags.

// Prolongs reports whether using operand in place of inst would keep both alive where one would do. That
// costs a copy in each iteration when inst steps an induction variable.
func (l *Lowerer) Prolongs(inst *ir.Instruction, operand *ir.Value) bool {
	if inst == l.Root || !l.Wanted(inst.AsValue()) || !operand.IsLocal() || l.IsFrameAddress(operand) {
		return false
	}
	source := operand.AsInstruction()
	return operand.HasOneUse() || source != nil && source.Opcode() == ir.OpPhi
}

// MayRepeatIndexing reports whether the Root should add up a variable index itself, and so keep two
// registers alive in place of one.
func (l *Lowerer) MayRepeatIndexing(gep *ir.Instruction) bool {
	if gep.Block() == l.Root.Block() {
		return true
	}
	if l.Wanted(gep.AsValue()) || l.Loops.Of(int32(gep.Block().Index())) != l.Loops.Of(l.BlockIndex()) {
		return false
	}
	return l.IsFrameAddress(gep.Operand(0)) || onlyAddresses(gep, maxRepeatedUses)
}

// maxRepeatedUses is the most uses that an address may have and still be added up by each.
const maxRepeatedUses = 3

// onlyAddresses reports whether gep has few uses, and all only read or write near it.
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

// LiveFlags returns the condition that stands for v, if v's maker set the flags just before the Root.
// conditionOf gives the condition in which an instruction leaves its second part, if it does.
func LiveFlags[Cond any](l *Lowerer, v *ir.Value, conditionOf func(*ir.Instruction) (Cond, bool)) (cond Cond, ok bool) {
	if maker := l.flagMaker(v); maker != nil {
		if cond, ok = conditionOf(maker); ok {
			l.Want(maker.AsValue())
		}
	}
	return cond, ok
}

// flagMaker returns the instruction whose second part v is, if no code comes between that and the Root.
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
