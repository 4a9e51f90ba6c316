package claim

import (
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/internal/support/lazy"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// A term is a value of the IR, or an operation on other terms that the IR need not have.
type term struct {
	value *ir.Value
	typ   *ir.Type

	op        string
	predicate ir.Predicate
	flags     ir.Flags
	operands  []term
	// inst and absorbed are the instructions whose work the operation does, if any.
	inst, absorbed *ir.Instruction
}

var comparisonNames = lazy.Value[*[ir.IntSLE + 1]string]{Make: func() (names *[ir.IntSLE + 1]string) {
	names = new([ir.IntSLE + 1]string)
	for p := ir.FloatFalse; p <= ir.IntSLE; p++ {
		if p <= ir.FloatTrue || p >= ir.IntEQ {
			names[p] = p.Opcode().String() + "." + p.String()
		}
	}
	return names
}}

func leaf(v *ir.Value) term { return term{value: v, typ: v.Type()} }

func (t term) keyType() mc.Type {
	if t.typ.IsVoid() && len(t.operands) > 0 {
		return typeOf(t.operands[0].typ)
	}
	return typeOf(t.typ)
}

// number returns the constant that is in each lane of a term.
func (t term) number() (int64, bool) {
	if t.value == nil {
		return 0, false
	}
	return isel.ConstantBits(t.value)
}

func (t term) is(v *ir.Value) bool { return t.value != nil && v != nil && ir.SameValue(t.value, v) }

// operation returns a term that stands for no instruction.
func (c *Claimer) operation(op string, typ *ir.Type, operands ...term) term {
	first := len(c.terms)
	c.terms = append(c.terms, operands...)
	return term{op: op, typ: typ, operands: c.terms[first:len(c.terms):len(c.terms)]}
}

// as returns another spelling of t.
func (c *Claimer) as(t term, op string, operands ...term) term {
	t.op, t.flags, t.operands = op, 0, c.operation(op, t.typ, operands...).operands
	return t
}

func (c *Claimer) comparison(t term, p ir.Predicate, x, y term) term {
	t = c.as(t, comparisonNames.Get()[p], x, y)
	t.predicate = p
	return t
}

func (c *Claimer) constant(t *ir.Type, x int64) term { return leaf(c.b.Int(t, x)) }

// open returns the operation that computes a term, as the IR has it. For a value that is not an operation, its name
// is empty.
func (c *Claimer) open(t term) term {
	if t.value == nil {
		return t
	}
	inst := t.value.AsInstruction()
	switch {
	case isUndefined(t.value):
		return term{op: pattern.Undefined, typ: t.typ}
	case t.value.IsConstant() && t.typ.IsVector() && t.value.SplatValue() != nil:
		return c.operation(pattern.Splat, t.typ, leaf(t.value.SplatValue()))
	case inst == nil || inst.Opcode() == ir.OpPhi || inst.Opcode().IsTerminator():
		return term{}
	case c.intrinsicOf(inst) != nil:
		return c.openCall(inst)
	case inst.Opcode() == ir.OpCall && (inst.Intrinsic() == ir.NotIntrinsic || isClaimed(inst)):
		return term{}
	}
	first, count := len(c.terms), inst.NumOperands()
	if inst.Opcode() == ir.OpCall {
		count = inst.NumArgs()
	}
	for i := range count {
		c.terms = append(c.terms, leaf(inst.Operand(i)))
	}
	opened := term{op: c.nameOf(inst), typ: t.typ, flags: inst.Flags(), operands: c.terms[first:len(c.terms):len(c.terms)], inst: inst}
	if pattern.IsComparison(opened.op) {
		opened.predicate = inst.Predicate()
	}
	return opened
}

// isBuildable reports whether a term may be made into IR of its own, to serve as an operand.
func (t term) isBuildable() bool {
	if t.value != nil {
		return true
	}
	for _, operand := range t.operands {
		if !operand.isBuildable() {
			return false
		}
	}
	return pattern.IsComparison(t.op) || t.op == "xor" && t.typ.Scalar() == ir.I1 || t.op == "load" || t.op == "bitcast"
}

func (c *Claimer) build(t term) *ir.Value {
	switch {
	case t.value != nil:
		return t.value
	case t.op == "load":
		return c.b.AlignedLoad(t.typ, t.operands[0].value, 1)
	case t.op == "bitcast":
		return c.b.BitCast(c.build(t.operands[0]), t.typ)
	case t.op == "xor":
		return c.b.Xor(c.build(t.operands[0]), c.build(t.operands[1]))
	case t.predicate.Opcode() == ir.OpICmp:
		return c.b.ICmp(t.predicate, c.build(t.operands[0]), c.build(t.operands[1]))
	}
	return c.b.FCmp(t.predicate, c.build(t.operands[0]), c.build(t.operands[1]))
}
