package isel

import (
	"math"
	"slices"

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

// form is what emitting an instruction needs of its descriptor, in a few bytes.
type form struct {
	// def is its first result but for the register, and class that result's class.
	def   mir.Operand
	class mir.Class
	// results and inputs count its explicit operands, and memoryAt the inputs before the memory operand.
	results, inputs, memoryAt uint8
	flags                     mir.InstFlags
	known, clobbers           bool
}

func (s *Selector) describe(op mc.Opcode) form {
	desc, described := s.Set.Desc(op), s.Set.Operands(op)
	f := form{known: true, results: desc.NumDefs, clobbers: s.Set.Implicit(op).DefUnits&s.Allocatable != 0}
	if f.results > 0 {
		f.def, f.class = defineAs(0, described, 0), s.ClassOf[described[0].Class]
	}
	inputs := described[f.results:]
	f.inputs, f.memoryAt = uint8(len(inputs)), noMemory
	if at := slices.IndexFunc(inputs, func(o mc.OperandDesc) bool { return o.Kind == mc.Memory }); at >= 0 {
		f.inputs, f.memoryAt = f.inputs-1, uint8(at)
	} else if desc.Is(mc.Commutable) && f.results == 1 {
		f.flags = mir.Commutable
	}
	return f
}

const noMemory = math.MaxUint8

// EmitAt is Emit for an instruction with a memory operand, which is not among the inputs.
func (s *Selector) EmitAt(op mc.Opcode, typ mc.Type, memory *Memory, inputs ...mir.Operand) (result mir.VReg) {
	form := &s.forms[op]
	if !form.known {
		*form = s.describe(op)
	}
	operands := s.Func.Operands
	def := Definition{Op: op, First: int32(len(operands))}
	if form.results > 0 {
		result = s.newVReg(typ, form.class, def)
		operands = append(operands, form.def)
		operands[def.First].Value = int32(result)
		for i := 1; i < int(form.results); i++ {
			described := s.Set.Operands(op)
			operands = append(operands, defineAs(s.newVReg(typ, s.ClassOf[described[i].Class], def), described, i))
		}
	}
	var accessed mc.Type
	for i := uint8(0); ; i++ {
		if i == form.memoryAt {
			operands, accessed = memory.AppendTo(operands), memory.Type
		}
		if i == form.inputs {
			break
		}
		// An input that is left out, such as a guard, is absent.
		if operands = append(operands, mir.Operand{}); int(i) < len(inputs) {
			operands[len(operands)-1] = inputs[i]
		}
	}
	if len(inputs) > int(form.inputs) {
		operands = s.appendImplicitUses(operands, op, inputs[form.inputs:])
	}
	if form.clobbers {
		first := len(operands)
		if operands = s.appendImplicitResults(operands, typ, def); result == 0 {
			result = operands[first].VReg()
		}
	}
	s.Func.Operands = operands
	s.add(op, form.flags, def.First).Type = accessed
	return result
}

// add appends an instruction whose operands are the function's last, from first on.
func (s *Selector) add(op mc.Opcode, flags mir.InstFlags, first int32) *mir.Inst {
	s.pending = append(s.pending, mir.Inst{})
	inst := s.Last()
	inst.Op, inst.Flags, inst.Origin = op, flags, s.origin
	inst.First, inst.NumOperands = first, uint16(len(s.Func.Operands)-int(first))
	return inst
}

func (s *Selector) appendImplicitResults(operands []mir.Operand, typ mc.Type, def Definition) []mir.Operand {
	for unit := range mir.Each(s.Set.Implicit(def.Op).DefUnits & s.Allocatable) {
		operands = append(operands, mir.Def(s.newVReg(typ, s.classWith(unit), def)).In(unit).With(mir.Implicit))
	}
	return operands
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
	first := len(s.Func.Operands)
	s.Func.Operands = append(s.Func.Operands, operands...)
	s.add(op, flags, int32(first))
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

// Mark returns a place in the order of emission. Two of them bound the instructions emitted between.
func (s *Selector) Mark() int32 { return int32(len(s.Func.Operands)) }

// maxRetractDistance bounds how much longer a value is kept alive to save working it out again.
const maxRetractDistance = 32

// Retract deletes the instructions that a later Root of this block emitted between two marks, if they are
// near and no call comes before them. It reports whether it did.
func (s *Selector) Retract(marks mir.Span) (found bool) {
	if s.current != s.blocks[s.block].id {
		return false
	}
	for i := len(s.reversed) - 1; i >= 0; i-- {
		switch inst := &s.reversed[i]; {
		case inst.First >= marks.Start && inst.First < marks.End:
			*inst, found = mir.Inst{}, true
		case found || inst.Flags&mir.Call != 0 || len(s.reversed)-i > maxRetractDistance:
			return found
		}
	}
	return found
}
