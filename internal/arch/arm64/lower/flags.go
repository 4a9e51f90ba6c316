package lower

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// This file drops the compares whose flags another instruction has set, or can set.

func isPlainCompare(op mc.Opcode) bool {
	switch op {
	case isa.CMPWrr, isa.CMPXrr, isa.CMPWri, isa.CMPXri, isa.CMPWrineg, isa.CMPXrineg, isa.CMPWribig, isa.CMPXribig,
		isa.TSTWri, isa.TSTXri, isa.FCMPSrr, isa.FCMPDrr, isa.FCMPSr0, isa.FCMPDr0:
		return true
	}
	return false
}

func touchesFlags(inst *mir.Inst, ways mc.Flags) bool {
	return inst.Flags&mir.Call != 0 || inst.Op == mir.OpInlineAsm || inst.Op == mir.OpTarget || isa.Set.Desc(inst.Op).Is(ways)
}

// isRepeated reports whether the flags already hold the result of a compare that follows some instructions of a block.
// Nothing that the allocator or the layout adds changes the flags, so they may come from the only predecessor.
func (c *combiner) isRepeated(b mir.BlockID, before []mir.Inst, compare *mir.Inst) bool {
	for budget := window; budget > 0; budget-- {
		if len(before) == 0 {
			if b = c.only[b]; b < 0 {
				break
			}
			before = c.f.InstsIn(c.f.Blocks[b].Insts)
			continue
		}
		inst := &before[len(before)-1]
		if before = before[:len(before)-1]; touchesFlags(inst, mc.WritesFlags) || inst.Op == isa.BR {
			if inst.Op != compare.Op || !slices.Equal(c.f.OperandsOf(inst), c.f.OperandsOf(compare)) {
				return false
			}
			inst.Flags |= mir.NoFold // its flags now have readers that joinZeroTest may not see
			return true
		}
	}
	return false
}

// joinSetter lets a subtraction or an and of the same operands set the flags in place of the compare at an index.
func (c *combiner) joinSetter(insts []mir.Inst, at int) bool {
	compare := &insts[at]
	if compare.Op >= isa.FCMPSrr {
		return false
	}
	for i := at - 1; i >= max(0, at-window) && !touchesFlags(&insts[i], mc.ReadsFlags|mc.WritesFlags); i-- {
		if c.takeCompare(&insts[i], compare) {
			return true
		}
	}
	// Or the subtraction moves up to the compare, since its operands are ready there.
	for i := at + 1; i < min(len(insts), at+window/4); i++ {
		if c.takeCompare(&insts[i], compare) {
			insts[at], insts[i] = insts[i], mir.Inst{}
			break
		}
	}
	return false
}

// takeCompare makes inst set the flags, if it works out the result that a compare throws away.
func (c *combiner) takeCompare(inst, compare *mir.Inst) bool {
	if compare.Op == isa.TSTWri || compare.Op == isa.TSTXri {
		if inst.Op != pick(compare.Op == isa.TSTXri, isa.ANDXri, isa.ANDWri) || !slices.Equal(c.f.OperandsOf(inst)[1:], c.f.OperandsOf(compare)) {
			return false
		}
		inst.Op = settingFlags(inst.Op)
		return true
	}
	wide := compare.Op >= isa.CMPXrr
	form := compare.Op - pick(wide, isa.CMPXrr, isa.CMPWrr)
	subtracts := inst.Op == pick(wide, isa.SUBXrr, isa.SUBWrr)+form
	addsNegation := form == isa.CMPXri-isa.CMPXrr && inst.Op == pick(wide, isa.ADDXrineg, isa.ADDWrineg)
	if !subtracts && !addsNegation {
		return false
	}
	operands, compared := c.f.OperandsOf(inst), c.f.OperandsOf(compare)
	if operands[1] != compared[0] || operands[2] != pick(subtracts, compared[1], mir.Imm(-compared[1].Value)) {
		return false
	}
	inst.Op, operands[2] = pick(wide, isa.SUBSXrr, isa.SUBSWrr)+form, compared[1]
	return true
}

// settingFlags returns the form of an add, sub, and or bic that sets the flags, or zero for any other instruction.
func settingFlags(op mc.Opcode) mc.Opcode {
	for _, family := range [...]struct{ first, last, setter mc.Opcode }{
		{isa.ADDWrr, isa.ADDWrsxtx, isa.ADDSWrr}, {isa.SUBWrr, isa.SUBWrsxtx, isa.SUBSWrr},
		{isa.ANDWrr, isa.ANDWri, isa.ANDSWrr}, {isa.BICWrr, isa.BICWrror, isa.BICSWrr},
		{isa.ADDXrr, isa.ADDXrsxtx, isa.ADDSXrr}, {isa.SUBXrr, isa.SUBXrsxtx, isa.SUBSXrr},
		{isa.ANDXrr, isa.ANDXri, isa.ANDSXrr}, {isa.BICXrr, isa.BICXrror, isa.BICSXrr},
	} {
		if family.first <= op && op <= family.last {
			return family.setter + op - family.first
		}
	}
	return 0
}

// joinZeroTest lets the instruction that makes a value set the flags, in place of the compare with zero at an index.
// That gives the same N and Z, but not the same C and V.
//
//	sub w0, w1, w2; cmp w0, #0; csel w0, w3, w0, lt  =>  subs w0, w1, w2; csel w0, w3, w0, mi
func (c *combiner) joinZeroTest(insts []mir.Inst, at int) bool {
	compare := &insts[at]
	if compare.Op != isa.CMPWri && compare.Op != isa.CMPXri || compare.Flags&mir.NoFold != 0 {
		return false
	}
	tested := c.f.OperandsOf(compare)
	if tested[1] != mir.Imm(0) || c.f.VRegs[tested[0].Value].Recipe.IsSome() {
		return false
	}
	for i := at - 1; i >= max(0, at-window) && !touchesFlags(&insts[i], mc.ReadsFlags|mc.WritesFlags); i-- {
		maker, operands := &insts[i], c.f.OperandsOf(&insts[i])
		if len(operands) == 0 || operands[0].Kind != mir.KindDef || operands[0].Value != tested[0].Value {
			continue
		}
		setter := settingFlags(maker.Op)
		if setter == 0 || (maker.Op >= isa.ADDXrr) != (compare.Op == isa.CMPXri) || operands[2].Kind == mir.KindRef || !c.readOnlySignAndZero(insts[at+1:]) {
			return false
		}
		maker.Op = setter
		return true
	}
	return false
}

// readOnlySignAndZero makes the instructions after a compare with zero read only N and Z, and reports whether they can.
// They keep their meaning either way, since such a compare clears V.
func (c *combiner) readOnlySignAndZero(insts []mir.Inst) bool {
	for i := range insts {
		if inst := &insts[i]; inst.Op >= mc.FirstTargetOpcode && isa.Set.Desc(inst.Op).Is(mc.ReadsFlags) {
			operands := c.f.OperandsOf(inst)
			switch cond := &operands[len(operands)-1]; *cond {
			case machine.LT.Operand():
				*cond = machine.MI.Operand()
			case machine.GE.Operand():
				*cond = machine.PL.Operand()
			case machine.EQ.Operand(), machine.NE.Operand(), machine.MI.Operand(), machine.PL.Operand():
			default:
				return false
			}
		}
		if touchesFlags(&insts[i], mc.WritesFlags) {
			break
		}
	}
	return true
}
