package emit

import (
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// TypeOf returns the type in a register operand.
func (s *Stream) TypeOf(operand *mir.Operand) mc.Type {
	if operand.Kind == mir.KindReserved {
		return mc.I64
	}
	return s.Func.VRegs[operand.Value].Type
}

// UnitOf returns the unit of a register operand, which may be a reserved one.
func (s *Stream) UnitOf(operand *mir.Operand) mir.Unit { return operand.UnitIn(s.Set) }

// StackShift returns the implicit immediate of a call or an exit, or zero.
func StackShift(operands []mir.Operand) int64 {
	for _, operand := range operands {
		if operand.Kind == mir.KindImm && operand.Flags&mir.Implicit != 0 {
			return int64(operand.Value)
		}
	}
	return 0
}

// WipedAt returns the units to clear before a return that has those operands.
func (s *Stream) WipedAt(operands []mir.Operand) mir.UnitSet {
	frame := &s.Func.Frame
	units := frame.Wiped &^ mir.Touched(s.Set, operands)
	if frame.WipesOnlyUsed {
		units &= s.Func.Written
	}
	return units
}
