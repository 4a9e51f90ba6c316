package isel

import (
	"github.com/lathe-ir/lathe/internal/mir"
	"github.com/lathe-ir/lathe/mc"
)

// Memory is an address with the type of the data there.
type Memory struct {
	mir.Address
	Type mc.Type
}

// Emit appends an instruction and returns its first result, which has the type typ. The inputs are its
// explicit ones, tied ones included, and then its implicit ones. Results, ties and clobbered registers
// come from its descriptor.
func (s *Selector) Emit(op mc.Opcode, typ mc.Type, inputs ...mir.Operand) mir.VReg {
	return s.EmitAt(op, typ, nil, inputs...)
}

// EmitAt is Emit for an instruction with a memory operand, which is not among the inputs.
func (s *Selector) EmitAt(op mc.Opcode, typ mc.Type, memory *Memory, inputs ...mir.Operand) (result mir.VReg) {
	f, desc := s.Func, s.Set.Desc(op)
	operands := f.Operands
	inst := mir.Inst{Op: op, First: int32(len(operands)), Origin: s.origin}
	def := Definition{Op: op, First: inst.First}
	described := s.Set.Operands(op)
	for i := range described {
		switch operand := &described[i]; {
		case operand.Kind == mc.Memory:
			operands = memory.AppendTo(operands)
			inst.Type = memory.Type
		case i < int(desc.NumDefs):
			reg := s.newVReg(typ, s.ClassOf[operand.Class], def)
			operands = append(operands, defineAs(reg, described, i))
			if i == 0 {
				result = reg
			}
		default:
			operands, inputs = append(operands, inputs[0]), inputs[1:]
		}
	}
	if desc.Is(mc.Commutable) && memory == nil && desc.NumDefs == 1 {
		inst.Flags = mir.Commutable
	}
	if len(inputs) > 0 {
		operands = s.appendImplicitUses(operands, op, inputs)
	}
	for unit := range mir.Each(s.Set.Implicit(op).DefUnits & s.Allocatable) {
		reg := s.newVReg(typ, s.classWith(unit), def)
		operands = append(operands, mir.Def(reg).In(unit).With(mir.Implicit))
		if result == 0 {
			result = reg
		}
	}
	inst.NumOperands = uint16(len(operands) - int(inst.First))
	f.Operands, s.pending = operands, append(s.pending, inst)
	return result
}

// defineAs returns the operand for result i of an instruction with those operands.
func defineAs(reg mir.VReg, described []mc.OperandDesc, i int) mir.Operand {
	def := mir.Def(reg)
	if tie := int(described[i].Tie); tie >= 0 {
		position := tie
		for _, earlier := range described[:tie] {
			if earlier.Kind == mc.Memory {
				position += 2
			}
		}
		def = def.TiedTo(position)
	}
	if described[i].EarlyClobber {
		def = def.With(mir.Early)
	}
	return def
}

// appendImplicitUses puts each input that has no unit yet in the instruction's next implicit register.
func (s *Selector) appendImplicitUses(operands []mir.Operand, op mc.Opcode, inputs []mir.Operand) []mir.Operand {
	regs := s.Set.ImplicitUses(op)
	for _, input := range inputs {
		for input.Kind == mir.KindUse && input.Flags&mir.Fixed == 0 {
			if unit := s.Set.Reg(regs[0]).Unit; s.Allocatable.Has(unit) {
				input = input.In(unit)
			}
			regs = regs[1:]
		}
		operands = append(operands, input.With(mir.Implicit))
	}
	return operands
}

func (s *Selector) classWith(unit mc.Unit) mir.Class {
	class := mir.Class(0)
	for !s.Func.Classes[class].Units.Has(unit) {
		class++
	}
	return class
}

// EmitRaw appends an instruction with exactly these operands.
func (s *Selector) EmitRaw(op mc.Opcode, flags mir.InstFlags, operands ...mir.Operand) {
	inst := s.Func.NewInst(op, operands...)
	inst.Flags, inst.Origin = flags, s.origin
	s.pending = append(s.pending, inst)
}

// Last returns the instruction just emitted.
func (s *Selector) Last() *mir.Inst { return &s.pending[len(s.pending)-1] }

// ResultIn returns the register that the instruction just emitted leaves in a fixed unit.
func (s *Selector) ResultIn(unit mc.Unit) mir.VReg {
	for _, operand := range s.Func.OperandsOf(s.Last()) {
		if operand.Kind == mir.KindDef && operand.Flags&mir.Fixed != 0 && operand.Unit == unit {
			return operand.VReg()
		}
	}
	panic(s.Set.Name(s.Last().Op) + " has no such result")
}

// Undefined returns an operand whose value does not matter.
func (s *Selector) Undefined(typ mc.Type) mir.Operand {
	return mir.Use(s.NewVReg(typ)).With(mir.Undefined)
}
