package rules

import (
	"math"
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// Knowledge is what is known of values at the instruction in hand.
type Knowledge interface {
	// Look returns the facts of a value, in scratch or else where it keeps them. They must not be changed.
	Look(v *ir.Value, scratch *analysis.Facts) *analysis.Facts
	Decide(p ir.Predicate, x, y *ir.Value) analysis.Truth
}

func allRules() table {
	t := make(table, 0, 512)
	for _, group := range [...]func(*table){
		sums, products, quotients, shifts, bitwise, conversions, comparisons, conditions, selections, intrinsics, floats,
	} {
		group(&t)
	}
	for i := range t {
		t[i].prepare()
	}
	return t
}

func (r *rule) prepare() {
	swaps := 0
	r.from = r.from.numbered(&swaps)
	r.variants, r.narrow = 1<<swaps, r.condition != nil || r.build != nil || r.to.computes()
}

func (n *node) computes() bool {
	return n.kind == computed || slices.ContainsFunc(n.operands, pattern.computes)
}

func commutes(op ir.Opcode, id ir.Intrinsic) bool {
	return op.IsCommutative() || op == ir.OpICmp || op == ir.OpFCmp || id >= ir.IntrinsicSMax && id <= ir.IntrinsicUAddSat
}

// Commutes reports whether the first two operands of inst may be exchanged, along with a comparison's predicate.
func Commutes(inst *ir.Instruction) bool { return commutes(inst.Opcode(), inst.Intrinsic()) }

// numbered returns the tree with a bit for each node whose operands may come in either order. Constants come second.
func (n *node) numbered(swaps *int) pattern {
	if n.kind != operation {
		return n
	}
	before, swapBit := *swaps, uint8(0)
	if commutes(n.op, n.intrinsic) && !n.inOrder && (n.operands[1].kind == variable || n.operands[1].kind == operation) {
		swapBit = 1 << *swaps
		*swaps++
	}
	var operands [3]pattern
	for i, operand := range n.operands {
		operands[i] = operand.numbered(swaps)
	}
	if *swaps == before {
		return n
	}
	changed := n.clone()
	changed.swapBit, changed.operands = swapBit, slices.Clone(operands[:len(n.operands)])
	return changed
}

// match is one attempt to apply a rule.
type match struct {
	Knowledge
	f    *edit.Function
	root *ir.Instruction

	variant, bound uint8
	values         [numSlots]*ir.Value
	known          [numSlots]analysis.Facts
	predicates     [2]ir.Predicate
	// flags are those that every operation matched has.
	flags ir.Flags
}

// Matcher applies the rules. The zero value is ready for Begin.
type Matcher struct {
	match
	index *index
}

// Begin names the function, and the source of what is known in it.
func (m *Matcher) Begin(f *edit.Function, known Knowledge) {
	m.f, m.Knowledge, m.index = f, known, indexed.Get()
}

// Apply returns the result of the first rule that fits inst, or nil. Any new instructions go before inst.
// Constant operands must already come last.
func (m *Matcher) Apply(inst *ir.Instruction) *ir.Value {
	rules := m.index[inst.Opcode()]
	if rules == nil {
		return nil
	}
	m.root = inst
	straight, swapped := rules.candidates(inst)
	for left := straight.or(swapped); left != (ruleSet{}); {
		i, rest := left.pop()
		own := left.without(rest)
		if result := m.try(rules.rules[i], [2]bool{straight.and(own) == own, swapped.and(own) == own}); result != nil {
			return result
		}
		left = rest
	}
	return nil
}

// try applies a rule if it fits. Orders says whether to try the root's operands as they are, and exchanged.
func (m *match) try(r *rule, orders [2]bool) *ir.Value {
	for m.variant = 0; m.variant < r.variants; m.variant++ {
		if !orders[m.variant&r.from.swapBit&1] {
			continue
		}
		m.bound, m.predicates, m.flags = 0, [2]ir.Predicate{anyPredicate, anyPredicate}, ^ir.Flags(0)
		if !m.operation(r.from, m.root) || r.narrow && m.isWide() || r.condition != nil && !r.condition(m) {
			continue
		}
		m.f.B.SetInsertBefore(m.root)
		if r.build == nil {
			return m.make(r.to, m.root.Type())
		} else if result := r.build(m); result != nil {
			return result
		}
	}
	return nil
}

// isWide reports whether an integer that was matched is too wide for a rule to compute with.
func (m *match) isWide() bool {
	wide := func(t *ir.Type) bool { return t.Scalar().IsInt() && t.Scalar().Bits() > 64 }
	for slots := m.bound; slots != 0; slots &= slots - 1 {
		if wide(m.values[bits.TrailingZeros8(slots)].Type()) {
			return true
		}
	}
	return wide(m.root.Type()) || wide(m.root.Operand(0).Type())
}

func (m *match) operation(p pattern, inst *ir.Instruction) bool {
	if inst.Opcode() != p.op || !inst.Flags().Has(p.flags) || p.op == ir.OpCall && inst.Intrinsic() != p.intrinsic {
		return false
	}
	swapped := 0
	if m.variant&p.swapBit != 0 {
		swapped = 1
	}
	if p.op == ir.OpICmp || p.op == ir.OpFCmp {
		predicate := inst.Predicate()
		if swapped == 1 {
			predicate = predicate.Swapped()
		}
		want := p.predicate
		if want >= anyPredicate {
			bound := &m.predicates[want-anyPredicate]
			if *bound == anyPredicate {
				*bound = predicate
			}
			want = *bound
		}
		if predicate != want {
			return false
		}
	}
	m.flags &= inst.Flags()
	for i := range p.operands {
		if !m.value(p.operands[i], inst.Operand(i^swapped)) {
			return false
		}
	}
	return true
}

func scalarOf(v *ir.Value) *ir.Value {
	if v.IsConstant() && v.Type().IsVector() {
		if lane := v.SplatValue(); lane != nil {
			return lane
		}
	}
	return v
}

func (m *match) value(p pattern, v *ir.Value) bool {
	if p.boolean && v.Type().Scalar() != ir.I1 {
		return false
	}
	switch p.kind {
	case operation:
		inst := v.AsInstruction()
		return inst != nil && (!p.oneUse || v.HasOneUse()) && m.operation(p, inst)
	case literal:
		n, ok := analysis.IntOrSplat(v) // an i1 is never 1, but -1
		return ok && n == int64(p.value) || p.value == 0 && v.Kind() == ir.KindNull
	case floatLiteral:
		n, ok := scalarOf(v).FloatValue()
		return ok && math.Float64bits(n) == math.Float64bits(p.value)
	case constant:
		if kind := scalarOf(v).Kind(); kind != ir.KindInt && kind != ir.KindFloat {
			return false
		}
	}
	if m.bound&(1<<p.slot) != 0 {
		return ir.SameValue(m.values[p.slot], v)
	}
	m.bound, m.values[p.slot] = m.bound|1<<p.slot, v
	return true
}

// typeOf returns the type that a result's node has of itself, or nil if it takes that of its place.
func (m *match) typeOf(p pattern) *ir.Type {
	switch {
	case p.kind == variable || p.kind == constant:
		return m.values[p.slot].Type()
	case p.kind != operation || p.op.IsCast():
		return nil
	case p.op == ir.OpICmp || p.op == ir.OpFCmp:
		return m.operandType(p.operands).WithScalar(ir.I1)
	case p.op == ir.OpSelect:
		return m.operandType(p.operands[1:])
	}
	return m.operandType(p.operands)
}

func (m *match) operandType(operands []pattern) *ir.Type {
	for i := range operands {
		if t := m.typeOf(operands[i]); t != nil {
			return t
		}
	}
	return nil
}

// make builds a result. The type is the one that its place wants.
func (m *match) make(p pattern, t *ir.Type) *ir.Value {
	b := &m.f.B
	switch p.kind {
	case variable, constant:
		return m.values[p.slot]
	case literal:
		if p.value == 0 {
			return ir.Zero(t)
		}
		return b.Int(t, int64(p.value))
	case floatLiteral:
		return ir.ConstFloat(t, p.value)
	case computed:
		return b.Int(t, p.compute(m))
	}
	if own := m.typeOf(p); own != nil {
		t = own
	}
	operandType := t
	if p.op.IsCast() || p.op == ir.OpICmp || p.op == ir.OpFCmp {
		operandType = m.operandType(p.operands)
	}
	var operands [3]*ir.Value
	for i := range p.operands {
		want := operandType
		if p.operands[i].boolean && p.op == ir.OpCall {
			want = ir.I1
		}
		operands[i] = m.make(p.operands[i], want)
	}
	first := m.f.Body.NumValues()
	v := m.emit(p, t, operands[:len(p.operands)])
	if inst := v.AsInstruction(); inst != nil && inst.ID() >= first {
		inst.SetFlags((p.flags | p.kept&m.flags) & inst.Opcode().AllowedFlags())
	}
	return v
}

func (m *match) emit(p pattern, t *ir.Type, operands []*ir.Value) *ir.Value {
	b, predicate := &m.f.B, p.predicate
	if p.choose != nil {
		predicate = p.choose(m)
	} else if predicate >= anyPredicate {
		predicate = m.predicates[predicate-anyPredicate]
	}
	switch op := p.op; {
	case op == ir.OpZExt:
		return b.ZExtOrTrunc(operands[0], t)
	case op == ir.OpSExt:
		return b.SExtOrTrunc(operands[0], t)
	case op.IsCast():
		return b.Cast(op, operands[0], t)
	case op == ir.OpICmp:
		return b.ICmp(predicate, operands[0], operands[1])
	case op == ir.OpFCmp:
		return b.FCmp(predicate, operands[0], operands[1])
	case op == ir.OpSelect:
		return b.Select(operands[0], operands[1], operands[2])
	case op == ir.OpFNeg:
		return b.FNeg(operands[0])
	case op == ir.OpCall:
		return m.f.Arithmetic(p.intrinsic, operands...)
	}
	return b.Binary(p.op, operands[0], operands[1])
}

// The methods below are the vocabulary of conditions.

func (m *match) at(p pattern) *ir.Value { return m.values[p.slot] }

// signed and unsigned return the value of a constant.
func (m *match) signed(p pattern) int64 {
	n, _ := analysis.IntOrSplat(m.values[p.slot])
	return n
}

func (m *match) unsigned(p pattern) uint64 { return uint64(m.signed(p)) & analysis.Mask(m.width(p)) }

func (m *match) width(p pattern) int { return m.values[p.slot].Type().Scalar().Bits() }

func (m *match) rootWidth() int { return m.root.Type().Scalar().Bits() }

// facts must not be changed, and is valid until it is next called for the same variable.
func (m *match) facts(p pattern) *analysis.Facts {
	return m.Look(m.values[p.slot], &m.known[p.slot])
}

func (m *match) isPowerOfTwo(p pattern) bool { return bits.OnesCount64(m.unsigned(p)) == 1 }

func (m *match) holds(predicate ir.Predicate, x, y pattern) bool {
	return m.Decide(predicate, m.at(x), m.at(y)) == analysis.Always
}

func log2(p pattern) pattern {
	return number(func(m *match) int64 { return int64(bits.TrailingZeros64(m.unsigned(p))) })
}

func nonNegative(patterns ...pattern) func(*match) bool {
	return func(m *match) bool {
		for _, p := range patterns {
			if !m.facts(p).IsNonNegative() {
				return false
			}
		}
		return true
	}
}

func powerOfTwo(p pattern) func(*match) bool { return func(m *match) bool { return m.isPowerOfTwo(p) } }

func sameType(x, y pattern) func(*match) bool {
	return func(m *match) bool { return m.at(x).Type() == m.at(y).Type() }
}

func hasRootType(x pattern) func(*match) bool {
	return func(m *match) bool { return m.at(x).Type() == m.root.Type() }
}

// cannotWrap reports whether an operation on two values keeps within the range that a flag names.
func (m *match) cannotWrap(op ir.Opcode, flag ir.Flags, x, y pattern) bool {
	return analysis.CannotWrap(op, m.facts(x), m.facts(y)).Has(flag)
}
