package isel

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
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
	// def is its first result's operand, with no register yet, and class is that result's class.
	def   mir.Operand
	op    mc.Opcode
	flags mir.InstFlags
	class mir.Class
	// results and inputs count the descriptor's operands other than memory. explicit counts all its operands in the
	// machine IR.
	results, inputs, explicit uint8
	implicitResults           uint8
	// memoryAt is the index of the address among the operands, or noMemory.
	memoryAt uint8
}

const (
	noMemory        = math.MaxUint8
	addressOperands = 3
	// cachedForms is how many of the latest forms are kept. The opcodes in use lie far apart.
	cachedForms = 256
)

func (s *Selector) describe(op mc.Opcode) form {
	desc, described := s.Set.Desc(op), s.Set.Operands(op)
	f := form{op: op, results: desc.NumDefs, explicit: uint8(len(described)), memoryAt: noMemory}
	f.inputs, f.implicitResults = f.explicit-f.results, uint8(bits.OnesCount64(uint64(s.Set.Implicit(op).DefUnits&s.Allocatable)))
	if f.results > 0 {
		f.def, f.class = defineAs(0, described, 0), s.ClassOf[described[0].Class]
	}
	if at := slices.IndexFunc(described[f.results:], func(o mc.OperandDesc) bool { return o.Kind == mc.Memory }); at >= 0 {
		f.inputs, f.explicit, f.memoryAt = f.inputs-1, f.explicit+addressOperands-1, f.results+uint8(at)
	} else if desc.Is(mc.Commutable) && f.results == 1 {
		f.flags = mir.Commutable
	}
	if s.Watches != nil && s.Watches(op) {
		f.flags |= mir.Watched
	}
	return f
}

// placeOf returns the index among the operands of an input, not counting the address.
func (f *form) placeOf(input int) uint8 {
	at := f.results + uint8(input)
	if at >= f.memoryAt {
		at += addressOperands
	}
	return at
}

// countFor returns the number of operands, given at least all the explicit inputs.
func (f *form) countFor(inputs int) int {
	return int(f.explicit) + inputs - int(f.inputs) + int(f.implicitResults)
}

// EmitAt is Emit for an instruction with a memory operand, which is not among the inputs.
func (s *Selector) EmitAt(op mc.Opcode, typ mc.Type, memory *Memory, inputs ...mir.Operand) mir.VReg {
	form := &s.forms[op%cachedForms]
	if form.op != op {
		*form = s.describe(op)
	}
	count := form.countFor(max(len(inputs), int(form.inputs)))
	first := s.reserve(count)
	operands := s.Func.Operands[first:]
	for i := range inputs {
		operands[form.placeOf(i)] = inputs[i]
	}
	// An input that is left out, such as a guard, is absent.
	for i := len(inputs); i < int(form.inputs); i++ {
		operands[form.placeOf(i)] = mir.Operand{}
	}
	var accessed mc.Type
	if form.memoryAt != noMemory {
		memory.CopyTo(operands[form.memoryAt:])
		accessed = memory.Type
	}
	return s.complete(form, first, count, typ, accessed)
}

// reserve adds operands that are yet to be filled in, and returns the index of the first.
func (s *Selector) reserve(count int) int32 {
	f := s.Func
	first := len(f.Operands)
	if cap(f.Operands)-first < count {
		f.Operands = graph.Grown(f.Operands, count)
	}
	f.Operands = f.Operands[:first+count]
	return int32(first)
}

// complete appends an instruction whose inputs are in place, and returns its first result.
func (s *Selector) complete(form *form, first int32, count int, typ, accessed mc.Type) (result mir.VReg) {
	if form.results > 0 {
		result = s.newVReg(typ, form.class, Definition{Op: form.op, First: first})
		def := &s.Func.Operands[first]
		*def = form.def
		def.Value = int32(result)
	}
	s.add(form.op, form.flags, first, count).Type = accessed
	if form.results > 1 || count != int(form.explicit) {
		return s.completeUnusual(form, typ, result)
	}
	return result
}

// completeUnusual gives the latest instruction its further results, and its implicit inputs their units.
func (s *Selector) completeUnusual(form *form, typ mc.Type, result mir.VReg) mir.VReg {
	operands, def := s.Func.OperandsOf(s.Last()), Definition{Op: form.op, First: s.Last().First}
	for i := 1; i < int(form.results); i++ {
		described := s.Set.Operands(form.op)
		operands[i] = defineAs(s.newVReg(typ, s.ClassOf[described[i].Class], def), described, i)
	}
	at := len(operands) - int(form.implicitResults)
	s.fixImplicitUses(form.op, operands[form.explicit:at])
	for unit := range mir.Each(s.Set.Implicit(form.op).DefUnits & s.Allocatable) {
		operands[at] = mir.Def(s.newVReg(typ, s.classWith(unit), def)).In(unit).With(mir.Implicit)
		result, at = cmp.Or(result, operands[at].VReg()), at+1
	}
	return result
}

// add appends an instruction whose operands are in place.
func (s *Selector) add(op mc.Opcode, flags mir.InstFlags, first int32, count int) *mir.Inst {
	inst := graph.Extend(&s.Func.Insts)
	inst.Op, inst.Type, inst.NumOperands, inst.Flags, inst.First, inst.Origin = op, 0, uint16(count), flags, first, s.origin
	return inst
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

// fixImplicitUses puts each input that has no unit yet in the instruction's next implicit register.
func (s *Selector) fixImplicitUses(op mc.Opcode, inputs []mir.Operand) {
	regs := s.Set.ImplicitUses(op)
	for i, input := range inputs {
		for input.Kind == mir.KindUse && input.Flags&mir.Fixed == 0 {
			if unit := s.Set.Reg(regs[0]).Unit; s.Allocatable.Has(unit) {
				input = input.In(unit)
			}
			regs = regs[1:]
		}
		inputs[i] = input.With(mir.Implicit)
	}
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
	first := s.reserve(len(operands))
	into := s.Func.Operands[first:][:len(operands)]
	for i, operand := range operands { //nolint:staticcheck // copy is slower for so few, whose fields were just written
		into[i] = operand
	}
	s.add(op, flags, first, len(operands))
}

// Emitted returns how many instructions the Root has so far.
func (s *Selector) Emitted() int { return len(s.Func.Insts) - int(s.rootStart) }

// Last returns the instruction just emitted.
func (s *Selector) Last() *mir.Inst { return &s.Func.Insts[len(s.Func.Insts)-1] }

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

// maxRetractDistance bounds how much longer a value is kept alive to save recomputing it.
const maxRetractDistance = 32

// Retract deletes the instructions between two marks, which were emitted for a later instruction of this block, so
// that the current Root can compute the same value once for both. It does so only if they are near and no call
// comes between, and reports whether it did.
func (s *Selector) Retract(marks mir.Span) (found bool) {
	if s.current != s.blocks[s.block].id {
		return false
	}
	later := s.Func.Insts[s.blockStart:s.rootStart]
	for i := len(later) - 1; i >= 0; i-- {
		switch inst := &later[i]; {
		case inst.First >= marks.Start && inst.First < marks.End:
			*inst, found = mir.Inst{}, true
		case found || inst.Flags&mir.Call != 0 || len(later)-i > maxRetractDistance:
			return found
		}
	}
	return found
}

// ShareTest removes a repeated compare. It deletes the first machine instruction of the following IR instruction if
// that is the same as the Root's first, which must only read registers and set flags. The caller must know that the
// rest of the Root's code leaves the flags alone.
func (s *Selector) ShareTest() {
	f := s.Func
	if s.rootStart == s.blockStart {
		return
	}
	test, next := &f.Insts[s.rootStart], &f.Insts[s.rootStart-1]
	plain := func(o mir.Operand) bool { return o.Flags == 0 && (o.Kind == mir.KindUse || o.Kind == mir.KindImm) }
	if test.Op == next.Op && slices.EqualFunc(f.OperandsOf(test), f.OperandsOf(next), func(x, y mir.Operand) bool { return x == y && plain(x) }) {
		*next = mir.Inst{}
	}
}
