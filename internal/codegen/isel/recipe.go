package isel

import (
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
)

// maxHoistingLoop is the most blocks that a loop may have for its constants to be made before it. In a
// larger one, most constants are not used on most iterations.
const maxHoistingLoop = 16

// hoister keeps the constants that are to be materialised before a loop starts.
type hoister struct {
	hoisted []hoistedConstant
	// lastHoisted is, by IR block, the index of the latest constant that ends it.
	lastHoisted []table.Optional[int32]
}

type hoistedConstant struct {
	floating, reg mir.VReg
	previous      table.Optional[int32]
}

func (h *hoister) resetHoisted(blocks int) {
	h.hoisted, h.lastHoisted = h.hoisted[:0], graph.Cleared(h.lastHoisted, blocks)
}

// Remakable marks the instruction just emitted as rematerialisable: it may run again in place of a reload of its
// result.
func (s *Selector) Remakable() mir.VReg {
	f := s.Func
	recipe := f.NewInst(s.Last().Op, f.OperandsOf(s.Last())...)
	recipe.Type = s.Last().Type
	return s.addRecipe(recipe)
}

// Float removes the instruction just emitted from the code, and makes it a recipe that is rematerialised at each
// use of its result.
func (s *Selector) Float() mir.VReg {
	recipe := *s.Last()
	recipe.Origin = 0
	s.Func.Insts = s.Func.Insts[:len(s.Func.Insts)-1]
	reg := s.addRecipe(recipe)
	s.Func.VRegs[reg].Floating = true
	return reg
}

func (s *Selector) addRecipe(recipe mir.Inst) mir.VReg {
	f := s.Func
	reg := f.Operands[recipe.First].VReg()
	f.Recipes = append(f.Recipes, recipe)
	f.VRegs[reg].Recipe = table.Some(int32(len(f.Recipes) - 1))
	return reg
}

// Hoist returns a register with the value of a floating one, which is made before the loop being
// selected if that is worth while.
func (s *Selector) Hoist(floating mir.VReg) mir.VReg {
	before := s.Preheader(s.block)
	if before == graph.None {
		return floating
	}
	for i, searched := s.lastHoisted[before], 0; i.IsSome(); i, searched = s.hoisted[i.Index()].previous, searched+1 {
		if s.hoisted[i.Index()].floating == floating {
			return s.hoisted[i.Index()].reg
		}
		if searched == mostHoisted {
			return floating
		}
	}
	info := s.Func.VRegs[floating]
	reg := s.newVReg(info.Type, info.Class, s.DefinitionOf(floating))
	s.hoisted = append(s.hoisted, hoistedConstant{floating, reg, s.lastHoisted[before]})
	s.lastHoisted[before] = table.Some(int32(len(s.hoisted) - 1))
	return reg
}

// mostHoisted is more constants than the registers can keep through one loop.
const mostHoisted = 24

// Preheader returns the block that ends before a block's loop starts, if that loop is small. It is selected after the loop.
func (s *Selector) Preheader(block int32) int32 {
	id := s.Loops.Of(block)
	loop := &s.Loops.All[id]
	if id == graph.NoLoop || loop.Irreducible || loop.End-loop.Start > maxHoistingLoop {
		return graph.None
	}
	before := s.Graph.Dominators().Parent(loop.Header)
	if !s.Loops.Contains(s.Loops.Of(before), loop.Header) {
		return graph.None
	}
	return before
}

// placeHoisted emits the constants that end the block, before the code of its terminator.
func (s *Selector) placeHoisted() {
	f := s.Func
	for i := s.lastHoisted[s.block]; i.IsSome(); i = s.hoisted[i.Index()].previous {
		constant := s.hoisted[i.Index()]
		recipe := f.Recipes[f.VRegs[constant.floating].Recipe.Index()]
		s.EmitRaw(recipe.Op, 0, f.OperandsOf(&recipe)...)
		s.Last().Type = recipe.Type
		f.Operands[s.Last().First].Value = int32(constant.reg)
		s.Remakable()
	}
}
