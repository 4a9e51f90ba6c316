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
	nodes   []pattern.Node
	at      int
	bound   [pattern.MaxVariables + 1]Arg
	address mir.Address
	// accessed is the type of the load or store that the pattern covers.
	accessed mc.Type
}

// Select covers the Root with the best pattern, and reports whether there is one.
func (s *Selector) Select() bool {
	inst := s.Root
	var storage [maxOperands]Arg
	args := storage[:min(operandCount(inst), maxOperands)]
	for i := range args {
		args[i].value = inst.Operand(i)
	}
	typ := TypeOf(inst.Type())
	if typ == 0 && len(args) > 0 {
		typ = TypeOf(args[0].value.Type())
	}
	result, ok := s.Match(s.OpOf(inst), typ, args...)
	if result != 0 {
		s.Result(result)
	}
	return ok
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
	candidates := s.Patterns.Candidates(op, typ)
	if len(candidates) == 0 {
		return 0, false
	}
	var shape [2]pattern.Op
	for i := range min(len(args), len(shape)) {
		shape[i] = s.shapeOf(&args[i])
	}
	for i := range candidates {
		p := &candidates[i]
		if p.Shape[0] != shape[0] && p.Shape[0] != pattern.NoOp || p.Shape[1] != shape[1] && p.Shape[1] != pattern.NoOp {
			continue
		}
		if s.Features.HasAll(p.Needs) && !s.Features.HasAny(p.Shuns) && s.matchRoot(p, typ, args) {
			return s.emitSteps(p, typ), true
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
	if node.Type != 0 && node.Kind != pattern.Address && node.Type != TypeOf(arg.value.Type()) {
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
		s.accessed = TypeOf(inst.Type())
	}
	for i := range int(node.Arity) {
		if !s.matchOperand(Value(inst.Operand(i))) {
			return false
		}
	}
	return true
}

// CanCover reports whether the work of inst may be done as part of the Root, which must be all that
// needs its one user.
func (s *Selector) CanCover(inst *ir.Instruction) bool {
	if !inst.HasOneUse() || s.regs[inst.ID()] != 0 {
		return false
	}
	switch inst.Opcode() {
	case ir.OpLoad:
		return IsSimple(inst) && s.seesSameMemory(inst)
	case ir.OpCall:
		return inst.Block() == s.Root.Block() && !HasEffects(inst)
	}
	return inst.Block() == s.Root.Block()
}

// maxLoadDistance bounds how many instructions a load may move down to join its user.
const maxLoadDistance = 48

// seesSameMemory reports whether load would read the same bytes in the Root's place.
func (s *Selector) seesSameMemory(load *ir.Instruction) bool {
	inst := s.Root.Prev()
	for range maxLoadDistance {
		if inst == load {
			return true
		}
		if inst == nil || HasEffects(inst) {
			break
		}
		inst = inst.Prev()
	}
	return false
}

// emitSteps emits the result of the pattern that has just matched.
func (s *Selector) emitSteps(p *pattern.Pattern, typ mc.Type) (result mir.VReg) {
	// Addresses and constants may match patterns of their own.
	bound, memory := s.bound, Memory{s.address, s.accessed}
	var stepStorage [8]mir.VReg
	results := stepStorage[:0]
	for _, step := range s.Patterns.Steps[p.Steps.Start:p.Steps.End] {
		stepType := typ
		if step.Type != 0 {
			stepType = step.Type
		}
		var storage [mc.MaxOperands]mir.Operand
		inputs, at := storage[:0], (*Memory)(nil)
		for _, source := range s.Patterns.Args[step.Args.Start:step.Args.End] {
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
					inputs = append(inputs, s.operandFor(arg))
					continue
				}
				if at = &memory; arg.value != nil {
					memory.Address = s.Address(arg.value)
				}
			}
		}
		result = s.EmitAt(step.Opcode, stepType, at, inputs...)
		results = append(results, result)
	}
	return result
}

func (s *Selector) operandFor(arg *Arg) mir.Operand {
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
	typ := TypeOf(signature.Result())
	if typ == 0 && len(signature.Params()) > 0 {
		typ = TypeOf(signature.Params()[0])
	}
	for _, p := range s.Patterns.Candidates(s.Patterns.Lookup(callee.BaseName()), typ) {
		if features.HasAll(p.Needs) && !features.HasAny(p.Shuns) && takesAny(s.Patterns.Nodes[p.Nodes.Start+1:p.Nodes.End], signature.Params()) {
			return true
		}
	}
	return false
}

// takesAny reports whether the operands of a pattern's root are leaves of the parameters' types.
func takesAny(operands []pattern.Node, params []*ir.Type) bool {
	for i, node := range operands {
		if node.Kind == pattern.Operation || i >= len(params) ||
			node.Kind != pattern.Address && node.Type != 0 && node.Type != TypeOf(params[i]) {
			return false
		}
	}
	return true
}
