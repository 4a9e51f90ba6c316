package lower

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// dropKnownExtensions deletes the extensions whose source already has zeros in the upper bits. That is
// decided on the selected instructions, not on the IR, since narrow operations leave those bits unspecified.
func (l *Lowerer) dropKnownExtensions() {
	f := l.Func
	l.widths.query = 0
	for i, insts := 0, f.Insts; i < len(insts); i++ {
		inst := &insts[i]
		if inst.Flags&mir.Watched == 0 {
			continue
		}
		if inst.Flags &^= mir.Watched; l.widths.query == 0 {
			l.widths.visits = graph.Cleared(l.widths.visits, len(f.VRegs))
		}
		width := extendsFrom(inst.Op)
		operands := f.OperandsOf(inst)
		def, source := operands[0].VReg(), l.Resolve(operands[1].VReg())
		l.widths.query++
		l.widths.budget = widthBudget
		if l.fitsIn(source, width) {
			l.widen(source, f.VRegs[def].Type)
			l.Rename(def, source)
			*inst = mir.Inst{}
		}
	}
}

// extendsFrom returns the width of the numbers that an instruction leaves unchanged, if it is an extension.
func extendsFrom(op mc.Opcode) int {
	switch op {
	case isa.MOV32rr:
		return 32
	case isa.MOVZX32rr8:
		return 8
	case isa.MOVZX32rr16:
		return 16
	case isa.MOVSX64rr32:
		return 31
	case isa.MOVSX32rr8, isa.MOVSX64rr8:
		return 7
	case isa.MOVSX32rr16, isa.MOVSX64rr16:
		return 15
	}
	return 0
}

// widthBudget bounds the work of one question. A definition costs definitionCost, and one to meet again.
const (
	definitionCost = 16
	widthBudget    = 48 * definitionCost
)

// widthProver is the state of one question about the upper bits of a register.
type widthProver struct {
	// visits holds, by register, the last question that reached it.
	visits []int32
	query  int32
	budget int
}

// fitsIn reports whether all 64 bits of reg but the lowest width are zero. A register met again is taken
// to fit: every answer is a conjunction, so if it does not, the whole question fails anyway.
func (l *Lowerer) fitsIn(reg mir.VReg, width int) bool {
	w := &l.widths
	if w.visits[reg] == w.query {
		w.budget--
		return w.budget >= 0
	}
	if w.budget -= definitionCost; w.budget < 0 {
		return false
	}
	w.visits[reg] = w.query
	def := l.DefinitionOf(reg)
	if def.Op == mir.OpNop {
		for arg := range l.Arguments(def) {
			if !l.fitsIn(arg, width) {
				return false
			}
		}
		return true
	}
	if def.Op < mc.FirstTargetOpcode {
		return false
	}
	operands := l.Func.Operands[def.First:]
	if l.Func.VRegs[reg].Recipe != 0 {
		// A load that is done again may be folded into its user, which would then read too much.
		return def.Op == isa.MOV32ri && operands[1].Kind == mir.KindImm && bits.Len32(uint32(operands[1].Value)) <= width
	}
	if l.resultWidth(def.Op, operands) <= width {
		return true
	}
	switch def.Op {
	case isa.OR32rr, isa.XOR32rr, isa.AND32rr, isa.CMOV32rr:
		return l.fitsIn(l.Resolve(operands[1].VReg()), width) && l.fitsIn(l.Resolve(operands[2].VReg()), width)
	case isa.MOV32rr, isa.SHR32ri:
		return l.fitsIn(l.Resolve(operands[1].VReg()), width)
	}
	return false
}

// resultWidth returns how many low bits of an instruction's result may be set, whatever its inputs.
func (l *Lowerer) resultWidth(op mc.Opcode, operands []mir.Operand) int {
	switch op {
	case isa.MOVZX32rr8, isa.MOVZX32rm8:
		return 8
	case isa.MOVZX32rr16, isa.MOVZX32rm16:
		return 16
	case isa.AND32ri, isa.AND32ri8:
		return bits.Len32(uint32(l.Func.ImmValue(operands[2])))
	case isa.AND64ri32, isa.AND64ri8:
		return bits.Len64(uint64(operands[2].Value))
	case isa.SHR32ri:
		return 32 - int(operands[2].Value&31)
	case isa.SHR64ri:
		return 64 - int(operands[2].Value&63)
	case isa.DIV32r, isa.IDIV32r:
		return 32
	case isa.BSF32rr, isa.BSR32rr:
		return 64 // they leave the register alone when the input is zero
	}
	if l.Set.Desc(op).NumDefs == 1 && l.Set.Operands(op)[0].Class == isa.GR32 {
		return 32
	}
	return 64
}

// widen gives a register a type with as many bits as its new uses read, so that a spill keeps them all.
func (l *Lowerer) widen(reg mir.VReg, typ mc.Type) {
	info := &l.Func.VRegs[reg]
	if info.Type.Bits() >= typ.Bits() {
		return
	}
	info.Type = typ
	if def := l.DefinitionOf(reg); def.Op == mir.OpNop {
		for arg := range l.Arguments(def) {
			l.widen(arg, typ)
		}
	}
}
