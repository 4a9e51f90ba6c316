package isel

import "github.com/lathe-ir/lathe/ir"

// CanCover reports whether inst may be folded into the Root. It must have one user, which is the Root or is itself
// folded into the Root.
func (s *Selector) CanCover(inst *ir.Instruction) bool {
	if !inst.HasOneUse() || s.regs[inst.ID()] != 0 {
		return false
	}
	switch inst.Opcode() {
	case ir.OpLoad:
		return IsSimple(inst) && s.seesSameMemory(inst)
	case ir.OpCall:
		return inst.Block() == s.Root.Block() && !HasEffects(inst)
	}
	return inst.Block() == s.Root.Block()
}

// maxLoadDistance bounds how many instructions a load may move down to join its user.
const maxLoadDistance = 48

// seesSameMemory reports whether load would read the same bytes in the Root's place.
func (s *Selector) seesSameMemory(load *ir.Instruction) bool {
	inst := s.Root.Prev()
	for range maxLoadDistance {
		if inst == load {
			return true
		}
		if inst == nil || HasEffects(inst) {
			break
		}
		inst = inst.Prev()
	}
	return false
}

// Covered returns the instruction that makes v if it has that opcode and the Root may do its work.
func (s *Selector) Covered(v *ir.Value, opcode ir.Opcode) *ir.Instruction {
	if inst := v.AsInstruction(); inst != nil && inst.Opcode() == opcode && s.CanCover(inst) {
		return inst
	}
	return nil
}
