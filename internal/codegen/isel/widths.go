package isel

import (
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// Widths tells an ExtensionDropper which bits of a 64-bit register a target's instructions can set.
type Widths interface {
	// ExtendsFrom returns the width of the numbers that an extension leaves unchanged. Its operands are def, use.
	ExtendsFrom(op mc.Opcode) int
	// ResultWidth returns how many low bits of an instruction's result may be set, whatever its inputs.
	ResultWidth(op mc.Opcode, operands []mir.Operand) int
	// RecipeWidth is ResultWidth for a recipe. It must be 64 for a load, which may be folded into a user
	// that would then read too much.
	RecipeWidth(op mc.Opcode, operands []mir.Operand) int
	// BoundingInputs returns n if the result is no wider than the widest of the n registers that follow it.
	BoundingInputs(op mc.Opcode) int
}

// ExtensionDropper deletes the integer extensions whose source already has zeros in the upper bits. That is
// decided on the selected instructions, not on the IR, since narrow operations leave those bits unspecified.
type ExtensionDropper struct {
	s      *Selector
	widths Widths
	// visits holds, by register, the last query that reached it, or tooCostly.
	visits []int32
	query  int32
	budget int
}

// widthBudget bounds the work of one query. Visiting a definition costs definitionCost the first time, and 1 after that.
const (
	definitionCost = 16
	widthBudget    = 48 * definitionCost
)

// tooCostly marks a register whose query ran out of budget, so that its other extensions do not spend that again.
const tooCostly = -1

// Run looks at each instruction that is mir.Watched, once every block is selected and connected.
func (d *ExtensionDropper) Run(s *Selector, widths Widths) {
	f := s.Func
	d.s, d.widths, d.query = s, widths, 0
	for i, insts := 0, f.Insts; i < len(insts); i++ {
		inst := &insts[i]
		if inst.Flags&mir.Watched == 0 {
			continue
		}
		if inst.Flags &^= mir.Watched; d.query == 0 {
			d.visits = graph.Cleared(d.visits, len(f.VRegs))
		}
		operands := f.OperandsOf(inst)
		def, source := operands[0].VReg(), s.Resolve(operands[1].VReg())
		d.query++
		d.budget = widthBudget
		switch {
		case d.visits[source] == tooCostly:
		case d.fitsIn(source, widths.ExtendsFrom(inst.Op)):
			d.widen(source, f.VRegs[def].Type)
			s.Rename(def, source)
			*inst = mir.Inst{}
		case d.budget < 0:
			d.visits[source] = tooCostly
		}
	}
}

// fitsIn reports whether all 64 bits of reg but the lowest width are zero. A register met again is taken
// to fit: every answer is a conjunction, so if it does not, the whole query fails anyway.
func (d *ExtensionDropper) fitsIn(reg mir.VReg, width int) bool {
	s := d.s
	if d.visits[reg] == d.query {
		d.budget--
		return d.budget >= 0
	}
	if d.budget -= definitionCost; d.budget < 0 {
		return false
	}
	d.visits[reg] = d.query
	def := s.DefinitionOf(reg)
	if def.Op == mir.OpNop {
		for arg := range s.Arguments(def) {
			if !d.fitsIn(arg, width) {
				return false
			}
		}
		return true
	}
	if def.Op < mc.FirstTargetOpcode {
		return false
	}
	operands := s.Func.Operands[def.First:]
	if s.Func.VRegs[reg].Recipe.IsSome() {
		return d.widths.RecipeWidth(def.Op, operands) <= width
	}
	if d.widths.ResultWidth(def.Op, operands) <= width {
		return true
	}
	inputs := operands[1:][:d.widths.BoundingInputs(def.Op)]
	for _, input := range inputs {
		if !d.fitsIn(s.Resolve(input.VReg()), width) {
			return false
		}
	}
	return len(inputs) > 0
}

// widen gives a register a type with as many bits as its new uses read, so that a spill keeps them all.
func (d *ExtensionDropper) widen(reg mir.VReg, typ mc.Type) {
	info := &d.s.Func.VRegs[reg]
	if info.Type.Bits() >= typ.Bits() {
		return
	}
	info.Type = typ
	if def := d.s.DefinitionOf(reg); def.Op == mir.OpNop {
		for arg := range d.s.Arguments(def) {
			d.widen(arg, typ)
		}
	}
}
