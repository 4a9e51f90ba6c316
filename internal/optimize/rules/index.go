package rules

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/support/lazy"
	"github.com/lathe-ir/lathe/ir"
)

// ruleSet holds some of one opcode's rules, by their places in its list.
type ruleSet struct{ low, high uint64 }

const mostRules = 128

func (s *ruleSet) add(i int) { *s = s.or(ruleSet{1 << uint(i), 1 << uint(i-64)}) }

func (s ruleSet) or(t ruleSet) ruleSet      { return ruleSet{s.low | t.low, s.high | t.high} }
func (s ruleSet) and(t ruleSet) ruleSet     { return ruleSet{s.low & t.low, s.high & t.high} }
func (s ruleSet) without(t ruleSet) ruleSet { return ruleSet{s.low &^ t.low, s.high &^ t.high} }

// pop returns the first place in a set that is not empty, and the rest of the set.
func (s ruleSet) pop() (int, ruleSet) {
	if s.low != 0 {
		return bits.TrailingZeros64(s.low), ruleSet{s.low & (s.low - 1), s.high}
	}
	return 64 + bits.TrailingZeros64(s.high), ruleSet{0, s.high & (s.high - 1)}
}

// A shape classes an operand. That of an instruction is its opcode.
type shape = ir.Opcode

// The other shapes take the numbers of terminators, which no rule looks into.
const (
	otherShape   = ir.OpInvalid
	zeroShape    = ir.OpRet
	oneShape     = ir.OpBr
	onesShape    = ir.OpSwitch
	integerShape = ir.OpIndirectBr
	// constantShape is that of any other constant, which may be a splat of any of those.
	constantShape = ir.OpResume
)

func shapeOf(v *ir.Value) shape {
	if inst := v.AsInstruction(); inst != nil {
		return inst.Opcode()
	} else if n, ok := v.IntValue(); ok {
		return shapeOfInteger(n)
	} else if v.IsConstant() {
		return constantShape
	}
	return otherShape
}

func shapeOfInteger(n int64) shape {
	if uint64(n+1) <= 2 {
		return [...]shape{onesShape, zeroShape, oneShape}[n+1]
	}
	return integerShape
}

// operandFilter says which rules allow a value as one operand of their root.
type operandFilter struct {
	// anything holds the rules that take every shape, and byShape the others.
	anything ruleSet
	byShape  [ir.NumOpcodes]ruleSet
	// boolean and oneUse hold those that ask for that too.
	boolean, oneUse ruleSet
}

func (f *operandFilter) add(i int, p pattern) {
	switch p.kind {
	case variable:
		f.anything.add(i)
	case operation:
		f.byShape[p.op].add(i)
	case literal:
		f.byShape[shapeOfInteger(int64(p.value))].add(i)
	case constant:
		for s := zeroShape; s <= integerShape; s++ {
			f.byShape[s].add(i)
		}
	}
	if p.kind != variable && p.kind != operation {
		f.byShape[constantShape].add(i)
	}
	if p.boolean {
		f.boolean.add(i)
	}
	if p.oneUse {
		f.oneUse.add(i)
	}
}

func (f *operandFilter) allowing(v *ir.Value) ruleSet {
	allowed := f.anything.or(f.byShape[shapeOf(v)])
	if v.Type().Scalar() != ir.I1 {
		allowed = allowed.without(f.boolean)
	}
	if !v.HasOneUse() {
		allowed = allowed.without(f.oneUse)
	}
	return allowed
}

// opcodeRules holds the rules whose roots have one opcode. Its sets rule out nearly all that cannot fit an instruction, with no search.
type opcodeRules struct {
	rules    []*rule
	operands []operandFilter
	// anyVariant holds the rules for every predicate or intrinsic, and byVariant those for one, by its low bits.
	anyVariant ruleSet
	byVariant  [64]ruleSet
	// swappable holds those whose first two operands may come in either order, and repeating those whose last two are the same.
	swappable, repeating ruleSet
}

func (o *opcodeRules) add(r *rule) {
	i, root := len(o.rules), r.from
	if o.rules = append(o.rules, r); i == mostRules {
		panic("too many rules for " + root.op.String())
	}
	if i == 0 && root.op == ir.OpCall {
		o.operands = make([]operandFilter, 3)
	} else if i == 0 {
		o.operands = make([]operandFilter, len(root.operands))
	}
	for k := range o.operands {
		if k < len(root.operands) {
			o.operands[k].add(i, root.operands[k])
		} else {
			o.operands[k].anything.add(i)
		}
	}
	switch {
	case root.op == ir.OpCall:
		o.byVariant[root.intrinsic&63].add(i)
	case (root.op == ir.OpICmp || root.op == ir.OpFCmp) && root.predicate < anyPredicate:
		o.byVariant[root.predicate&63].add(i)
		if root.swapBit != 0 {
			o.byVariant[root.predicate.Swapped()&63].add(i)
		}
	default:
		o.anyVariant.add(i)
	}
	if root.swapBit != 0 {
		o.swappable.add(i)
	}
	if n := len(root.operands); n > 1 && root.operands[n-1].kind == variable && root.operands[n-2].kind == variable &&
		root.operands[n-1].slot == root.operands[n-2].slot {
		o.repeating.add(i)
	}
}

// candidates returns the rules that may fit an instruction with its first two operands as they are, and exchanged.
func (o *opcodeRules) candidates(inst *ir.Instruction) (straight, swapped ruleSet) {
	n, variant := inst.NumOperands(), int(inst.Predicate())
	if inst.Opcode() == ir.OpCall {
		n, variant = min(n-1, len(o.operands)), int(inst.Intrinsic())
	}
	allowed := o.anyVariant.or(o.byVariant[variant&63])
	switch {
	case n == 0 || allowed == ruleSet{}:
		return ruleSet{}, ruleSet{}
	case n == 1:
		return allowed.and(o.operands[0].allowing(inst.Operand(0))), ruleSet{}
	case n == 3:
		allowed = allowed.and(o.operands[2].allowing(inst.Operand(2)))
	}
	if !ir.SameValue(inst.Operand(n-1), inst.Operand(n-2)) {
		allowed = allowed.without(o.repeating)
	}
	first, second := inst.Operand(0), inst.Operand(1)
	if swapped = allowed.and(o.swappable); swapped != (ruleSet{}) {
		swapped = swapped.and(o.operands[0].allowing(second)).and(o.operands[1].allowing(first))
	}
	return allowed.and(o.operands[0].allowing(first)).and(o.operands[1].allowing(second)), swapped
}

// index holds the rules by the opcode of their root.
type index [ir.NumOpcodes]*opcodeRules

var indexed = lazy.Value[*index]{Make: func() *index {
	x, t := &index{}, allRules()
	for i := range t {
		op := t[i].from.op
		if x[op] == nil {
			x[op] = &opcodeRules{}
		}
		x[op].add(&t[i])
	}
	return x
}}
