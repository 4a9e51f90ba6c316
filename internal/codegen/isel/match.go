package isel

import (
	"math"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Arg is an operand of the operation to match.
type Arg struct {
	value *ir.Value
	// number is the immediate, the register, or the value's bits once it is known to be a constant.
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

// shape summarises an operand for matching: everything that a pattern's node can test, except a constant's value
// and the operand's own operands. Its high half is a type. Its low half is the operation that a pattern may cover,
// pattern.ConstantOp, pattern.NoOp for any other IR value, or one of those below.
type shape uint32

const (
	registerShape pattern.Op = math.MaxUint16 - iota
	immediateShape
	addressShape
	absentShape
)

func makeShape(op pattern.Op, typ mc.Type) shape { return shape(op) | shape(typ)<<16 }

// shapeOf returns an operand's shape, which names its operation only if that is in the filter. It also stores a
// constant's value in its Arg.
func (s *Selector) shapeOf(arg *Arg, matter pattern.OpFilter) shape {
	v, op := arg.value, pattern.NoOp
	if v == nil {
		return makeShape(registerShape-pattern.Op(arg.kind-registerArg), arg.typ)
	}
	if inst := v.AsInstruction(); inst != nil {
		if arg.kind == foldableArg && inst.HasOneUse() {
			if op = s.OpOf(inst); !matter.Has(op) {
				op = pattern.NoOp
			}
		}
	} else if number, ok := ConstantBits(v); ok {
		op, arg.number = pattern.ConstantOp, number
	}
	return makeShape(op, s.MachineType(v.Type()))
}

// admits reports whether a node may match an operand of this shape.
func (sh shape) admits(node *pattern.Node) bool {
	op, typed := pattern.Op(sh), node.Type == 0 || node.Type == mc.Type(sh>>16)
	isValue := op < absentShape
	switch node.Kind {
	case pattern.Operation:
		return op == node.Op && typed
	case pattern.Register:
		return (isValue || op == registerShape) && typed
	case pattern.Address:
		return isValue || op == addressShape
	case pattern.Immediate:
		return op == immediateShape || op == pattern.ConstantOp && typed
	}
	return op != absentShape && (typed || !isValue)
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
	first, second := shape(absentShape), shape(absentShape)
	var x, y int64
	if len(args) > 0 {
		// Leaving the other operations out of the shapes keeps the rule book small enough for the processor's cache.
		matter := s.Patterns.Covered[op]
		first = s.shapeOf(&args[0], matter)
		if x = args[0].number; len(args) > 1 {
			second = s.shapeOf(&args[1], matter)
			y = args[1].number
		}
	}
	rules := s.rulesFor(makeShape(op, typ), first, second)
	for i := range rules {
		r := &rules[i]
		if !r.ranges[0].has(x) || !r.ranges[1].has(y) {
			continue
		}
		if !r.deep {
			return s.emitRule(r, typ, typ, args), true
		}
		if result, ok := s.matchDeep(r, typ, args); ok {
			return result, true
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

func (s *Selector) matchDeep(r *rule, typ mc.Type, args []Arg) (mir.VReg, bool) {
	var m match
	if !s.matchRoot(&m, r.pattern, typ, args, shapedOperands) {
		return 0, false
	}
	return s.emitRule(r, typ, m.accessed, m.bound[:]), true
}

// match is the state of one attempt to match a pattern's whole tree.
type match struct {
	// at is the next node, in the table.
	at    uint32
	bound [pattern.MaxVariables + 1]Arg
	// accessed is the type of the load or store that the pattern covers.
	accessed mc.Type
}

// matchRoot matches a pattern's tree, given that the shapes of its first few operands are already known to fit.
func (s *Selector) matchRoot(m *match, p *pattern.Pattern, typ mc.Type, args []Arg, admitted int) bool {
	m.at, m.accessed = p.Nodes.Start+1, typ
	root := &s.Patterns.Nodes[p.Nodes.Start]
	if int(root.Arity) > len(args) || root.Min > 1 && !s.rootIsAligned(args, root.Min) {
		return false
	}
	for i := range args[:root.Arity] {
		if !s.matchOperand(m, &args[i], i < admitted) {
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

func (s *Selector) matchOperand(m *match, arg *Arg, admitted bool) bool {
	node := &s.Patterns.Nodes[m.at]
	m.at++
	// Any value is an address, so its shape is not needed.
	if !admitted && (node.Kind != pattern.Address || arg.value == nil) && !s.shapeOf(arg, pattern.AnyOp).admits(node) {
		return false
	}
	switch bound := &m.bound[node.Var]; node.Kind {
	case pattern.Operation:
		return s.matchInstruction(m, node, arg.value.AsInstruction())
	case pattern.Immediate:
		*bound = Immediate(arg.number)
		return node.Min <= arg.number && arg.number <= node.Max
	case pattern.Same:
		if arg.value == nil {
			return *bound == *arg
		}
		return bound.value != nil && ir.SameValue(bound.value, arg.value)
	default:
		*bound = *arg
		return true
	}
}

func (s *Selector) matchInstruction(m *match, node *pattern.Node, inst *ir.Instruction) bool {
	if int(node.Arity) > operandCount(inst) || !s.CanCover(inst) {
		return false
	}
	if inst.Opcode() == ir.OpLoad {
		if int64(inst.Align()) < node.Min {
			return false
		}
		m.accessed = s.MachineType(inst.Type())
	}
	for i := range int(node.Arity) {
		if operand := Value(inst.Operand(i)); !s.matchOperand(m, &operand, false) {
			return false
		}
	}
	return true
}

// HasPattern reports whether a pattern covers every call of an intrinsic, on a processor with those features.
func (s *Selector) HasPattern(callee *ir.Function, features mc.Features) bool {
	signature := callee.FunctionType()
	typ := s.MachineType(signature.Result())
	if typ == 0 && len(signature.Params()) > 0 {
		typ = s.MachineType(signature.Params()[0])
	}
	for _, p := range s.Patterns.Candidates(s.Patterns.Lookup(callee.BaseName()), typ) {
		if p.Suits(&features) && s.takesAny(s.Patterns.Nodes[p.Nodes.Start+1:p.Nodes.End], signature.Params()) {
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
