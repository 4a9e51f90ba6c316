package emit

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// maxLookBack is how many instructions are searched for the one that set the flags.
const maxLookBack = 12

// isRedundant reports whether the compare at index i of block b can be dropped, because the flags already hold what
// its readers need. The search goes on into a block's only predecessor, since switches compare one value twice.
func (p *improver) isRedundant(b mir.BlockID, i int32) bool {
	compare, readers := &p.Func.Insts[i], p.Func.Insts[i+1:p.Func.Blocks[b].Insts.End]
	var inputs mir.UnitSet
	for _, operand := range p.Func.OperandsOf(compare) {
		if operand.Kind != mir.KindUse && operand.Kind != mir.KindImm || operand.Flags&mir.InAddress != 0 {
			return false
		}
		if operand.Kind == mir.KindUse {
			inputs |= 1 << operand.Unit
		}
	}
	for at, steps := b, 0; steps < maxLookBack; steps++ {
		if block := &p.Func.Blocks[at]; i == block.Insts.Start {
			preds := p.Graph.Preds(at)
			if len(preds) != 1 || block.Params.Len() > 0 {
				break
			}
			at, i = preds[0], p.Func.Blocks[preds[0]].Insts.End
		}
		i--
		inst := &p.Func.Insts[i]
		if p.writesFlags(inst) {
			agreement := p.agreementOf(inst, compare)
			return agreement == allFlags || agreement == zeroAndSign && p.readOnlyZeroAndSign(readers, p.passesFlags(b), true)
		}
		if inst.Op == mir.OpInlineAsm || inst.Op == mir.OpTarget || p.Func.WrittenBy(p.Func.OperandsOf(inst))&inputs != 0 {
			break
		}
	}
	return false
}

// agreement says which of the flags two instructions set alike.
type agreement uint8

const (
	unrelated agreement = iota
	zeroAndSign
	allFlags
)

// agreementWithResult compares an instruction with a test of its result.
func agreementWithResult(op mc.Opcode, operands []mir.Operand) agreement {
	switch op {
	case isa.AND32rr, isa.AND32rm, isa.AND32ri, isa.AND32ri8, isa.AND64rr, isa.AND64rm, isa.AND64ri32, isa.AND64ri8,
		isa.OR32rr, isa.OR32rm, isa.OR32ri, isa.OR32ri8, isa.OR64rr, isa.OR64rm, isa.OR64ri32, isa.OR64ri8,
		isa.XOR32rr, isa.XOR32rm, isa.XOR32ri, isa.XOR32ri8, isa.XOR64rr, isa.XOR64rm, isa.XOR64ri32, isa.XOR64ri8,
		isa.AND8rr, isa.AND8rm, isa.AND8ri, isa.OR8rr, isa.OR8rm, isa.OR8ri, isa.XOR8rr, isa.XOR8rm, isa.XOR8ri:
		return allFlags
	case isa.ADD32rr, isa.ADD32rm, isa.ADD32ri, isa.ADD32ri8, isa.ADD64rr, isa.ADD64rm, isa.ADD64ri32, isa.ADD64ri8,
		isa.SUB32rr, isa.SUB32rm, isa.SUB32ri, isa.SUB32ri8, isa.SUB64rr, isa.SUB64rm, isa.SUB64ri32, isa.SUB64ri8,
		isa.INC32r, isa.INC64r, isa.DEC32r, isa.DEC64r, isa.NEG32r, isa.NEG64r,
		isa.ANDN32rr, isa.ANDN64rr, isa.BLSR32rr, isa.BLSR64rr:
		return zeroAndSign
	case isa.SHL32ri, isa.SHL64ri, isa.SHR32ri, isa.SHR64ri, isa.SAR32ri, isa.SAR64ri:
		// A shift by nothing leaves the flags alone.
		if operands[2].Value%32 != 0 {
			return zeroAndSign
		}
	}
	return unrelated
}

// agreementOf compares the flags from setter with those that a compare would give right after it.
func (p *improver) agreementOf(setter, compare *mir.Inst) agreement {
	old, operands := p.Func.OperandsOf(setter), p.Func.OperandsOf(compare)
	if setter.Op == compare.Op {
		if slices.EqualFunc(old, operands, sameInput) {
			return allFlags
		}
		return unrelated
	}
	if !testsForZero(compare.Op, operands) || len(old) == 0 || old[0].Kind != mir.KindDef || old[0].Unit != operands[0].Unit {
		return unrelated
	}
	result := agreementWithResult(setter.Op, old)
	if result != unrelated && p.Set.Operands(setter.Op)[0].Class != p.Set.Operands(compare.Op)[0].Class {
		return unrelated
	}
	return result
}

func sameInput(a, b mir.Operand) bool {
	return a.Kind == b.Kind && (a.Kind == mir.KindUse && a.Unit == b.Unit || a.Kind == mir.KindImm && a.Value == b.Value)
}

func testsForZero(op mc.Opcode, operands []mir.Operand) bool {
	switch op {
	case isa.TEST8rr, isa.TEST32rr, isa.TEST64rr:
		return operands[0].IsReg() && operands[1].IsReg() && operands[0].Unit == operands[1].Unit
	case isa.CMP8ri, isa.CMP32ri, isa.CMP32ri8, isa.CMP64ri32, isa.CMP64ri8:
		return operands[0].IsReg() && operands[1].Kind == mir.KindImm && operands[1].Value == 0
	}
	return false
}

// readOnlyZeroAndSign reports whether the instructions that read the flags, at the start of insts, need only the
// zero and sign flags. The flags may still be live after insts. After a test against zero, it rewrites the
// condition "less" as "sign".
func (p *improver) readOnlyZeroAndSign(insts []mir.Inst, aliveAtEnd, afterTest bool) bool {
	for i := range insts {
		inst := &insts[i]
		if p.readsFlags(inst) {
			cond := p.conditionOf(inst)
			if cond == nil {
				return false
			}
			if pair := machine.Cond(cond.Value) &^ 1; pair == machine.Less && afterTest {
				cond.Value += int32(machine.Sign - machine.Less)
			} else if pair != machine.Equal && pair != machine.Sign {
				return false
			}
		}
		if p.writesFlags(inst) {
			return true
		}
	}
	return !aliveAtEnd
}

// passesFlags reports whether any successor of b reads its flags.
func (p *improver) passesFlags(b mir.BlockID) bool {
	for _, succ := range p.Graph.Succs(b) {
		if p.flagsIn[succ] {
			return true
		}
	}
	return false
}

// conditionOf returns the condition code of an instruction that reads the flags, or nil if it has none.
func (p *improver) conditionOf(inst *mir.Inst) *mir.Operand {
	operands := p.Func.OperandsOf(inst)
	switch {
	case inst.Op == mir.OpTarget:
		return &operands[4]
	case inst.Op != isa.JCC_1 && inst.Op != isa.SETCCr && inst.Op != isa.SETCCm && p.Set.Desc(inst.Op).Operation != mc.OpSelect:
		return nil
	}
	for i := len(operands) - 1; i >= 0; i-- {
		if operands[i].Kind == mir.KindImm && operands[i].Flags&(mir.Implicit|mir.InAddress) == 0 {
			return &operands[i]
		}
	}
	return nil
}

func (p *improver) readsFlags(inst *mir.Inst) bool {
	if inst.Op == mir.OpTarget {
		return machine.Pseudo(p.Func.Operands[inst.First].Value) == machine.VectorSelect
	}
	return p.Set.Desc(inst.Op).Is(mc.ReadsFlags)
}

// writesFlags reports whether nothing after an instruction can count on the flags from before it.
func (p *improver) writesFlags(inst *mir.Inst) bool {
	return p.Set.Desc(inst.Op).Is(mc.WritesFlags) || inst.Flags&mir.Call != 0 || inst.Op == mir.OpInlineAsm
}
