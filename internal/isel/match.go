package isel

import (
	"github.com/lathe-ir/lathe/internal/mir"
	"github.com/lathe-ir/lathe/internal/pattern"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Arg is an operand of the operation to match.
type Arg struct {
	value *ir.Value
	// number is the immediate, or the register.
	number int64
	typ    mc.Type
	kind   argKind
}

type argKind uint8

const (
	foldableArg argKind = iota
	sharedArg
	registerArg
	immediateArg
	addressArg
)

// Value is an IR value whose only use, if it has just one, is the operation being matched. A pattern
// may then cover the instructions that make it.
func Value(v *ir.Value) Arg { return Arg{value: v} }

// Shared is an IR value that other code uses too, so that no pattern covers its instruction.
func Shared(v *ir.Value) Arg { return Arg{value: v, kind: sharedArg} }

// Register is a value that is already selected.
func Register(reg mir.VReg, typ mc.Type) Arg {
	return Arg{number: int64(reg), typ: typ, kind: registerArg}
}

// Immediate is a number. Only patterns that take it as an immediate match.
func Immediate(value int64) Arg { return Arg{number: value, kind: immediateArg} }

// At is an address. One match can have only one.
func (s *Selector) At(address mir.Address) Arg {
	s.address = address
	return Arg{kind: addressArg}
}

// maxOperands bounds the operands of an operation that a pattern can cover.
const maxOperands = 6

// matcher is the state of one attempt to match a pattern.
type matcher struct {
	nodes []pattern.Node
	at    int
	bound [pattern.MaxVariables + 1]Arg
	// accessed is the type of the load or store that the pattern covers.
	accessed mc.Type
}

// maxNesting bounds the matches under way at once: a pattern's address or constant may need one of its own.
const maxNesting = 4

// matchers is what matching keeps between attempts.
type matchers struct {
	*matcher
	stack   [maxNesting]matcher
	depth   int
	address mir.Address
	// shortlists remembers which patterns are worth trying, as spans of viable. It forgets on a collision.
	shortlists [1 << shortlistBits]shortlist
	viable     []*pattern.Pattern
}

const shortlistBits = 9

type shortlist struct {
	key        uint64
	start, end uint32
}

func (m *matchers) reset(newFeatures bool) {
	m.matcher, m.depth = &m.stack[0], 0
	if newFeatures || len(m.viable) > 1<<16 {
		clear(m.shortlists[:])
		m.viable = m.viable[:0]
	}
}

// candidates returns the patterns for an operation that suit the processor and its operands' shapes, best first.
func (s *Selector) candidates(op pattern.Op, typ mc.Type, first, second pattern.Op) []*pattern.Pattern {
	key := uint64(op) | uint64(typ)<<16 | uint64(first)<<32 | uint64(second)<<48
	list := &s.shortlists[key*0x9e3779b97f4a7c15>>(64-shortlistBits)]
	if list.key != key {
		list.key, list.start = key, uint32(len(s.viable))
		all := s.Patterns.Candidates(op, typ)
		for i := range all {
			p := &all[i]
			if (p.Shape[0] == first || p.Shape[0] == pattern.NoOp) && (p.Shape[1] == second || p.Shape[1] == pattern.NoOp) &&
				s.Features.HasAll(p.Needs) && !s.Features.HasAny(p.Shuns) {
				s.viable = append(s.viable, p)
			}
		}
		list.end = uint32(len(s.viable))
	}
	return s.viable[list.start:list.end]
}

// Select covers the Root with the best pattern, and reports whether there is one.
func (s *Selector) Select() bool {
	var storage [maxOperands]Arg
	typ, args := s.rootOperands(&storage)
	result, ok := s.Match(s.OpOf(s.Root), typ, args...)
	if result != 0 {
		s.Result(result)
	}
	return ok
}

// rootOperands returns the Root's operands, and the type by which its patterns are indexed.
func (s *Selector) rootOperands(storage *[maxOperands]Arg) (mc.Type, []Arg) {
	inst := s.Root
	args := storage[:min(operandCount(inst), maxOperands)]
	for i := range args {
		args[i].value = inst.Operand(i)
	}
	typ := s.MachineType(inst.Type())
	if typ == 0 && len(args) > 0 {
		typ = s.MachineType(args[0].value.Type())
	}
	return typ, args
}

func operandCount(inst *ir.Instruction) int {
	if inst.Opcode() == ir.OpCall {
		return inst.NumArgs()
	}
	return inst.NumOperands()
}

// Match emits the best pattern for an operation on args, and returns its result, if it has one. typ is
// the result's type or, if there is none, the first operand's.
func (s *Selector) Match(op pattern.Op, typ mc.Type, args ...Arg) (mir.VReg, bool) {
	var first, second pattern.Op
	if len(args) > 0 {
		first = s.shapeOf(&args[0])
	}
	if len(args) > 1 {
		second = s.shapeOf(&args[1])
	}
	for _, p := range s.candidates(op, typ, first, second) {
		if s.matchRoot(p, typ, args) {
			return s.emitSteps(s.Patterns, p, typ), true
		}
	}
	return 0, false
}

// Must is Match for an operation that the description is known to cover.
func (s *Selector) Must(op pattern.Op, typ mc.Type, args ...Arg) mir.VReg {
	result, ok := s.Match(op, typ, args...)
	if !ok {
		panic("no pattern for " + s.Patterns.Name(op) + " on " + typ.String())
	}
	return result
}

func (s *Selector) shapeOf(arg *Arg) pattern.Op {
	switch {
	case arg.kind == immediateArg:
		return pattern.ConstantOp
	case arg.value == nil:
		return pattern.NoOp
	}
	if inst := arg.value.AsInstruction(); inst != nil {
		if arg.kind == foldableArg && inst.HasOneUse() {
			return s.OpOf(inst)
		}
		return pattern.NoOp
	}
	if arg.value.IsConstant() {
		return pattern.ConstantOp
	}
	return pattern.NoOp
}

func (s *Selector) matchRoot(p *pattern.Pattern, typ mc.Type, args []Arg) bool {
	s.nodes, s.at, s.accessed = s.Patterns.Nodes[p.Nodes.Start:p.Nodes.End], 1, typ
	root := &s.nodes[0]
	if int(root.Arity) > len(args) || root.Min > 1 && !s.rootIsAligned(args, root.Min) {
		return false
	}
	for i := range root.Arity {
		if !s.matchOperand(args[i]) {
			return false
		}
	}
	return true
}

// rootIsAligned reports whether a load or store of args is known to have that alignment.
func (s *Selector) rootIsAligned(args []Arg, align int64) bool {
	if args[len(args)-1].kind != addressArg {
		opcode := s.Root.Opcode()
		return (opcode == ir.OpLoad || opcode == ir.OpStore) && int64(s.Root.Align()) >= align
	}
	if disp := s.address.Disp; disp.Kind == mir.KindRef {
		ref := s.Func.Refs[disp.Value]
		return ref.Kind == mir.RefConstant && ref.Addend == 0 && int64(s.Func.Constants[ref.Index].Align) >= align
	}
	return false
}

func (s *Selector) matchOperand(arg Arg) bool {
	node := &s.nodes[s.at]
	s.at++
	if arg.value == nil {
		return s.matchSelected(node, arg)
	}
	if node.Type != 0 && node.Kind != pattern.Address && node.Type != s.MachineType(arg.value.Type()) {
		return false
	}
	switch node.Kind {
	case pattern.Operation:
		inst := arg.value.AsInstruction()
		return inst != nil && arg.kind == foldableArg && s.matchInstruction(node, inst)
	case pattern.Immediate:
		number, ok := ConstantBits(arg.value)
		s.bound[node.Var] = Immediate(number)
		return ok && node.Min <= number && number <= node.Max
	case pattern.Same:
		return s.bound[node.Var].value != nil && ir.SameValue(s.bound[node.Var].value, arg.value)
	}
	if node.Kind == pattern.Address {
		arg.kind = addressArg
	}
	s.bound[node.Var] = arg
	return true
}

// matchSelected matches an operand that is not an IR value.
func (s *Selector) matchSelected(node *pattern.Node, arg Arg) bool {
	switch node.Kind {
	case pattern.Register:
		s.bound[node.Var] = arg
		return arg.kind == registerArg && (node.Type == 0 || node.Type == arg.typ)
	case pattern.Immediate:
		s.bound[node.Var] = arg
		return arg.kind == immediateArg && node.Min <= arg.number && arg.number <= node.Max
	case pattern.Address:
		s.bound[node.Var] = arg
		return arg.kind == addressArg
	case pattern.Same:
		return s.bound[node.Var] == arg
	}
	return false
}

func (s *Selector) matchInstruction(node *pattern.Node, inst *ir.Instruction) bool {
	if s.OpOf(inst) != node.Op || int(node.Arity) > operandCount(inst) || !s.CanCover(inst) {
		return false
	}
	if inst.Opcode() == ir.OpLoad {
		if int64(inst.Align()) < node.Min {
			return false
		}
		s.accessed = s.MachineType(inst.Type())
	}
	for i := range int(node.Arity) {
		if !s.matchOperand(Value(inst.Operand(i))) {
			return false
		}
	}
	return true
}

// emitSteps emits the result of the pattern that has just matched.
func (s *Selector) emitSteps(table *pattern.Table, p *pattern.Pattern, typ mc.Type) (result mir.VReg) {
	bound, memory := &s.bound, Memory{s.address, s.accessed}
	s.depth++
	s.matcher = &s.stack[s.depth]
	var stepStorage [8]mir.VReg
	results := stepStorage[:0]
	for _, step := range table.Steps[p.Steps.Start:p.Steps.End] {
		stepType := typ
		if step.Type != 0 {
			stepType = step.Type
		}
		var storage [mc.MaxOperands]mir.Operand
		inputs, at := storage[:0], (*Memory)(nil)
		for _, source := range table.Args[step.Args.Start:step.Args.End] {
			switch source.Kind {
			case pattern.FromLiteral:
				inputs = append(inputs, mir.Imm(source.Value))
			case pattern.FromStep:
				inputs = append(inputs, mir.Use(results[source.Value]))
			case pattern.FromUndefined:
				inputs = append(inputs, s.Undefined(stepType))
			case pattern.FromVariable:
				arg := &bound[source.Value]
				if arg.kind != addressArg {
					inputs = append(inputs, s.OperandFor(arg))
					continue
				}
				if at = &memory; arg.value != nil {
					memory.Address = s.Address(arg.value)
				}
			}
		}
		if table == s.Patterns {
			result = s.EmitAt(step.Opcode, stepType, at, inputs...)
		} else {
			result = s.emitClaimed(step.Opcode, stepType, at, inputs)
		}
		results = append(results, result)
	}
	s.depth--
	s.matcher = &s.stack[s.depth]
	return result
}

// OperandFor returns the operand for an Arg that is not an address.
func (s *Selector) OperandFor(arg *Arg) mir.Operand {
	switch arg.kind {
	case immediateArg:
		return s.Func.NewImm(arg.number)
	case registerArg:
		return mir.Use(mir.VReg(arg.number))
	}
	return s.Use(arg.value)
}

// HasPattern reports whether a pattern covers every call of an intrinsic, on a processor with those features.
func (s *Selector) HasPattern(callee *ir.Function, features mc.Features) bool {
	signature := callee.FunctionType()
	typ := s.MachineType(signature.Result())
	if typ == 0 && len(signature.Params()) > 0 {
		typ = s.MachineType(signature.Params()[0])
	}
	for _, p := range s.Patterns.Candidates(s.Patterns.Lookup(callee.BaseName()), typ) {
		if features.HasAll(p.Needs) && !features.HasAny(p.Shuns) && s.takesAny(s.Patterns.Nodes[p.Nodes.Start+1:p.Nodes.End], signature.Params()) {
			return true
		}
	}
	return false
}

// takesAny reports whether the operands of a pattern's root are leaves of the parameters' types.
func (s *Selector) takesAny(operands []pattern.Node, params []*ir.Type) bool {
	for i, node := range operands {
		if node.Kind == pattern.Operation || i >= len(params) ||
			node.Kind != pattern.Address && node.Type != 0 && node.Type != s.MachineType(params[i]) {
			return false
		}
	}
	return true
}
