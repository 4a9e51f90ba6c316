package isel

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/mc"
)

// step is one instruction of a pattern's result, with the place of each input worked out.
type step struct {
	form form
	// typ is the result's type, or zero for the root's.
	typ mc.Type
	// count is the number of operands, and address the index of the Arg for any memory operand.
	count, numInputs, address uint8
	// claimed says that the inputs may want other classes than their types have.
	claimed bool
	inputs  [mc.MaxOperands]input
}

// input says where an operand comes from.
type input struct {
	source source
	// at is its index among the operands.
	at uint8
	// index is that of an Arg or an earlier step, or a literal.
	index int32
}

type source uint8

const (
	fromRegister source = iota
	fromAddress
	fromImmediate
	fromLiteral
	fromStep
	fromUndefined
	fromNowhere
)

// appendSteps appends those of a pattern. They name its variables, or else the root's operands, which must be leaves.
func (s *Selector) appendSteps(steps []step, table *pattern.Table, p *pattern.Pattern, byVariable bool) []step {
	nodes := table.Nodes[p.Nodes.Start+1 : p.Nodes.End]
	for _, described := range table.Steps[p.Steps.Start:p.Steps.End] {
		st, given := step{form: s.describe(described.Opcode), typ: described.Type, claimed: table != s.Patterns}, 0
		add := func(in input) {
			if in.source == fromAddress {
				in.at, st.address = st.form.memoryAt, uint8(in.index)
			} else {
				in.at, given = st.form.placeOf(given), given+1
			}
			st.inputs[st.numInputs] = in
			st.numInputs++
		}
		for _, arg := range table.Args[described.Args.Start:described.Args.End] {
			add(inputFor(arg, nodes, byVariable))
		}
		for given < int(st.form.inputs) {
			add(input{source: fromNowhere})
		}
		st.count = uint8(st.form.countFor(given))
		steps = append(steps, st)
	}
	return steps
}

func inputFor(arg pattern.Arg, nodes []pattern.Node, byVariable bool) input {
	in := input{index: arg.Value}
	switch arg.Kind {
	case pattern.FromLiteral:
		in.source = fromLiteral
	case pattern.FromStep:
		in.source = fromStep
	case pattern.FromUndefined:
		in.source = fromUndefined
	case pattern.FromVariable:
		operand := slices.IndexFunc(nodes, func(n pattern.Node) bool { return n.Binds() && int32(n.Var) == arg.Value })
		in.source = [...]source{pattern.Register: fromRegister, pattern.Address: fromAddress, pattern.Immediate: fromImmediate}[nodes[operand].Kind]
		if !byVariable {
			in.index = int32(operand)
		}
	}
	return in
}

// emitRule emits the result of a rule that has matched. accessed is the type of any data in memory.
func (s *Selector) emitRule(r *rule, typ, accessed mc.Type, args []Arg) mir.VReg {
	if len(r.steps) == 0 {
		s.prepare(r)
	}
	if len(r.steps) == 1 {
		return s.emitStep(&r.steps[0], typ, accessed, args, nil)
	}
	return s.emitSteps(r.steps, typ, accessed, args)
}

func (s *Selector) prepare(r *rule) {
	const batch = 32
	b := &s.book
	if count := int(r.pattern.Steps.End - r.pattern.Steps.Start); cap(b.spareSteps) < count {
		b.spareSteps = make([]step, 0, max(count, batch))
	}
	r.steps = s.appendSteps(b.spareSteps, s.Patterns, r.pattern, r.deep)
	b.spareSteps = r.steps[len(r.steps):]
}

func (s *Selector) emitSteps(steps []step, typ, accessed mc.Type, args []Arg) (result mir.VReg) {
	var storage [8]mir.VReg
	// Making one step's inputs may take a match with an address of its own.
	results, address := storage[:0], s.address
	for i := range steps {
		s.address = address
		result = s.emitStep(&steps[i], typ, accessed, args, results)
		results = append(results, result)
	}
	return result
}

func (s *Selector) emitStep(st *step, typ, accessed mc.Type, args []Arg, earlier []mir.VReg) mir.VReg {
	if st.typ != 0 {
		typ = st.typ
	}
	// Making an input may emit other instructions, so the operands may move.
	f, first := s.Func, s.reserve(int(st.count))
	if st.form.memoryAt == noMemory {
		accessed = 0
	} else if args[st.address].value == nil {
		s.address.CopyTo(f.Operands[first+int32(st.form.memoryAt):])
	}
	for i := range st.inputs[:st.numInputs] {
		in := &st.inputs[i]
		at := first + int32(in.at)
		switch in.source {
		case fromRegister:
			reg := s.regOf(&args[in.index])
			f.Operands[at] = mir.Use(reg)
		case fromAddress:
			if pointer := args[in.index].value; pointer != nil {
				s.PutAddress(pointer, at)
			}
		case fromImmediate:
			f.Operands[at] = f.NewImm(args[in.index].number)
		case fromLiteral:
			f.Operands[at] = mir.Imm(in.index)
		case fromStep:
			f.Operands[at] = mir.Use(earlier[in.index])
		case fromUndefined:
			f.Operands[at] = s.Undefined(typ)
		case fromNowhere:
			f.Operands[at] = mir.Operand{}
		}
	}
	if st.claimed {
		return s.completeClaimed(&st.form, first, int(st.count), typ, accessed)
	}
	return s.complete(&st.form, first, int(st.count), typ, accessed)
}

func (s *Selector) regOf(arg *Arg) mir.VReg {
	if arg.value == nil {
		return mir.VReg(arg.number)
	}
	return s.Reg(arg.value)
}

// OperandFor returns the operand for an Arg that is not an address.
func (s *Selector) OperandFor(arg *Arg) mir.Operand {
	if arg.kind == immediateArg {
		return s.Func.NewImm(arg.number)
	}
	return mir.Use(s.regOf(arg))
}
