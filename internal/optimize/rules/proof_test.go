package rules

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/testing/evaluate"
	"github.com/lathe-ir/lathe/ir"
)

// TestEveryRuleHolds builds each rule's left side with every small type, predicate and constant, applies the rule alone,
// and compares the two sides on every input, poison included. Floats take their awkward values. Optional flags, and
// what is known of the variables, are drawn at random.
func TestEveryRuleHolds(t *testing.T) {
	for i, r := range allRules() {
		p := prover{rule: &r, random: rand.New(rand.NewPCG(1, uint64(i))), widest: 4}
		if countChoices(r.from) > 2 {
			p.widest = 3
		}
		const enoughInstances, enoughFirings, mostInstances = 100, 12, 60000
		for p.instances < enoughInstances || p.fired < enoughFirings && p.instances < mostInstances {
			if fault := p.round(); fault != "" {
				t.Errorf("rule %d: %s", i, fault)
				break
			}
		}
		if p.fired == 0 {
			t.Errorf("rule %d never applies to such as\n%s", i, p.last)
		}
	}
}

func TestAWrongRuleIsCaught(t *testing.T) {
	var wrong table
	wrong.add(add(add(x, c), d), add(x, add(c, d)).keeping(nsw))
	wrong.add(both(a, b), and(a, b))
	wrong.add(fadd(x, float(0)), x)
	for i := range wrong {
		wrong[i].prepare()
		p := prover{rule: &wrong[i], random: rand.New(rand.NewPCG(1, 1)), widest: 3}
		if p.round()+p.round()+p.round() == "" {
			t.Errorf("wrong rule %d was proved", i)
		}
	}
}

func countChoices(p pattern) (n int) {
	if p.kind == constant || p.kind == operation && p.predicate >= anyPredicate {
		n++
	}
	for i := range p.operands {
		n += countChoices(p.operands[i])
	}
	return n
}

var awkwardFloats = []float64{0, math.Copysign(0, -1), 1, -1, 2, 0.5, 3, float64(float32(0.1)), -7.25, 0x1p100, 0x1p-140, math.Inf(1), math.Inf(-1), math.NaN()}

type prover struct {
	rule   *rule
	random *rand.Rand
	widest int
	// choices is an odometer. Each build reads it from the start, and adds wheels as it needs them.
	choices          []wheel
	next             int
	instances, fired int
	last             string

	body       ir.Body
	f          edit.Function
	variables  []*ir.Value
	slots      [numSlots]*ir.Value
	predicates [2]ir.Predicate
	index      opcodeRules
	known      map[*ir.Value]analysis.Facts
	illTyped   bool
}

type wheel struct{ at, size int }

func (p *prover) choose(size int) int {
	if p.next++; p.next > len(p.choices) {
		p.choices = append(p.choices, wheel{0, size})
	}
	return p.choices[p.next-1].at
}

// round tries every setting of the odometer, and returns the first fault.
func (p *prover) round() string {
	for {
		if fault := p.instance(); fault != "" {
			p.choices = nil
			return fault
		}
		for len(p.choices) > 0 && p.choices[len(p.choices)-1].at+1 == p.choices[len(p.choices)-1].size {
			p.choices = p.choices[:len(p.choices)-1]
		}
		if len(p.choices) == 0 {
			return ""
		}
		p.choices[len(p.choices)-1].at++
	}
}

// Look and Decide implement Knowledge.
func (p *prover) Look(v *ir.Value, scratch *analysis.Facts) *analysis.Facts {
	*scratch = p.Facts(v)
	return scratch
}

func (p *prover) Facts(v *ir.Value) analysis.Facts {
	if facts, ok := p.known[v]; ok {
		return facts
	} else if inst := v.AsInstruction(); inst != nil {
		return analysis.Derive(inst, p)
	}
	return analysis.OfLeaf(v)
}

func (p *prover) Decide(predicate ir.Predicate, x, y *ir.Value) analysis.Truth {
	first, second := p.Facts(x), p.Facts(y)
	return analysis.Compare(predicate, &first, &second)
}

// parameterTypes has enough of each type for any rule's variables.
var parameterTypes = func() (types []*ir.Type) {
	for _, t := range []*ir.Type{ir.I1, ir.IntType(2), ir.IntType(3), ir.IntType(4), ir.Float, ir.Double} {
		types = append(types, t, t, t, t)
	}
	return types
}()

var subject = ir.NewFunction("f", ir.FunctionType(ir.Void, parameterTypes...))

func takesFloats(p pattern) bool {
	return p.op == ir.OpFNeg || p.op >= ir.OpFAdd && p.op <= ir.OpFRem || p.op == ir.OpFPExt || p.op == ir.OpFPTrunc || p.op == ir.OpFCmp ||
		p.intrinsic >= ir.IntrinsicSqrt
}

func (p *prover) anyType(float bool) *ir.Type {
	if float {
		return []*ir.Type{ir.Float, ir.Double}[p.choose(2)]
	}
	return ir.IntType(1 + p.choose(p.widest))
}

func (p *prover) instance() string {
	p.next, p.variables, p.slots, p.predicates, p.known, p.illTyped = 0, nil, [numSlots]*ir.Value{}, [2]ir.Predicate{anyPredicate, anyPredicate}, map[*ir.Value]analysis.Facts{}, false
	if len(p.index.rules) == 0 {
		p.index.add(p.rule)
	}
	p.body.Reset(subject)
	p.f.Begin(&p.body)
	p.f.B.SetInsertAtEnd(p.body.AddBlock(""))
	p.f.B.NoFold = true
	from, t := p.rule.from, ir.I1
	if from.op != ir.OpICmp && from.op != ir.OpFCmp {
		t = p.anyType(takesFloats(from) || from.op == ir.OpUIToFP)
	}
	root := p.build(from, t)
	if p.instances++; p.illTyped {
		return ""
	}
	p.f.B.NoFold = false
	m := match{Knowledge: p, f: &p.f, root: root.AsInstruction()}
	straight, swapped := p.index.candidates(m.root)
	result := m.try(p.rule, [2]bool{straight != ruleSet{}, swapped != ruleSet{}})
	if result == nil && m.try(p.rule, [2]bool{true, true}) != nil {
		return "the index hides the rule from\n" + p.body.String()
	}
	if result == nil {
		if p.last == "" {
			p.last = p.body.String()
		}
		return ""
	}
	p.fired++
	for inst := range p.body.Instructions() {
		if err := inst.Check(); err != nil || result.Type() != t {
			return fmt.Sprintf("the result is ill typed: %v\n%s", err, p.body.String())
		}
	}
	return p.compare(root, result, make([]evaluate.Value, len(parameterTypes)), p.variables)
}

func (p *prover) build(node pattern, t *ir.Type) *ir.Value {
	p.illTyped = p.illTyped || node.boolean && t != ir.I1
	switch node.kind {
	case literal:
		p.illTyped = p.illTyped || t == ir.I1 && node.value == 1
		return ir.ConstInt(t, int64(node.value))
	case floatLiteral:
		return ir.ConstFloat(t, node.value)
	case operation:
		return p.operation(node, t)
	}
	slot := &p.slots[node.slot]
	switch {
	case p.illTyped:
		return ir.Poison(t)
	case *slot != nil:
		p.illTyped = (*slot).Type() != t
	case node.kind == variable:
		*slot = p.variable(t)
	case t.IsFloat():
		*slot = ir.ConstFloat(t, awkwardFloats[p.choose(len(awkwardFloats))])
	default:
		*slot = ir.ConstInt(t, int64(p.choose(1<<t.Bits())))
	}
	return *slot
}

// variable returns a new argument or, now and then, something made from an earlier one.
func (p *prover) variable(t *ir.Type) *ir.Value {
	b, draw := &p.f.B, func() uint64 { return p.random.Uint64N(1 << min(t.Bits(), 8)) }
	if p.rule.narrow && t.IsInt() {
		switch kind := p.random.IntN(12); {
		case kind < 4 && len(p.variables) > 0 && p.variables[0].Type() == t && kind%2 == 0:
			return p.variables[0]
		case kind < 4 && len(p.variables) > 0 && p.variables[0].Type() == t:
			return b.BinaryFlags(ir.OpAdd, p.flags(ir.OpAdd), p.variables[0], ir.ConstInt(t, int64(draw())))
		case kind == 4 && t != ir.I1:
			return b.Cast(ir.OpZExt+ir.Opcode(p.random.IntN(2)), p.variable(ir.IntType(1+p.random.IntN(t.Bits()-1))), t)
		case kind == 5:
			return ir.ConstInt(t, int64(draw()))
		}
	}
	for i, own := range parameterTypes {
		if v := p.body.Arg(i); own == t && !v.HasUses() && !slices.Contains(p.variables, v) {
			if p.variables = append(p.variables, v); p.rule.narrow && t.IsInt() && p.random.IntN(3) > 0 {
				facts, bits := analysis.Wrapped(draw(), draw(), t.Bits()), analysis.Anything(t.Bits())
				if p.random.IntN(2) == 0 {
					facts, bits.Zeros = bits, draw()
					bits.Ones = draw() &^ bits.Zeros
				}
				facts.Intersect(&bits)
				p.known[v] = facts
			}
			return v
		}
	}
	panic("too many variables")
}

func (p *prover) flags(op ir.Opcode) ir.Flags {
	allowed := op.AllowedFlags() & (nsw | nuw | exact | disjoint | nneg | nnan | ir.FlagNInf)
	return []ir.Flags{0, allowed, allowed & ir.Flags(p.random.Uint32())}[p.random.IntN(3)]
}

func (p *prover) operation(node pattern, t *ir.Type) *ir.Value {
	op, from := node.op, t
	threeWay := node.intrinsic == ir.IntrinsicSCmp || node.intrinsic == ir.IntrinsicUCmp
	if op.IsCast() || op == ir.OpICmp || op == ir.OpFCmp || threeWay {
		from = p.anyType(takesFloats(node))
	}
	switch op {
	case ir.OpICmp, ir.OpFCmp:
		p.illTyped = p.illTyped || t != ir.I1
	case ir.OpTrunc, ir.OpFPTrunc:
		p.illTyped = p.illTyped || from.Bits() <= t.Bits()
	case ir.OpZExt, ir.OpSExt, ir.OpFPExt:
		p.illTyped = p.illTyped || from.Bits() >= t.Bits()
	}
	p.illTyped = p.illTyped || threeWay && t == ir.I1
	var operands []*ir.Value
	for i := range node.operands {
		own := from
		if op == ir.OpSelect && i == 0 || i == 1 && node.intrinsic >= ir.IntrinsicAbs && node.intrinsic <= ir.IntrinsicCttz {
			own = ir.I1
		}
		if !p.illTyped {
			operands = append(operands, p.build(node.operands[i], own))
		}
	}
	if p.illTyped {
		return ir.Poison(t)
	}
	v := p.emit(node, t, operands)
	if v.AsInstruction().SetFlags(node.flags); op != ir.OpSelect && op != ir.OpCall {
		v.AsInstruction().SetFlags(node.flags | p.flags(op))
	}
	return v
}

func (p *prover) emit(node pattern, t *ir.Type, operands []*ir.Value) *ir.Value {
	if node.op == ir.OpCall {
		return p.f.Intrinsic(node.intrinsic, []*ir.Type{t, operands[0].Type()}, t, operands...)
	}
	inst := p.f.B.Insert(p.body.NewInstructionOf(node.op, t, operands))
	predicate := node.predicate
	if predicate >= anyPredicate {
		bound := &p.predicates[predicate-anyPredicate]
		if *bound == anyPredicate && node.op == ir.OpICmp {
			*bound = ir.IntEQ + ir.Predicate(p.choose(10))
		} else if *bound == anyPredicate {
			*bound = ir.Predicate(p.choose(16))
		}
		predicate = *bound
	}
	inst.SetPredicate(predicate)
	return inst.AsValue()
}

// compare tries every value for the variables that are left.
func (p *prover) compare(before, after *ir.Value, args []evaluate.Value, left []*ir.Value) string {
	if len(left) == 0 {
		old, now := evaluate.Evaluator{Args: args}, evaluate.Evaluator{Args: args}
		want, got := old.Value(before), now.Value(after)
		if old.Undefined || !now.Undefined && (want.Poison || !got.Poison && agree(want, got, before.AsInstruction().Flags())) {
			return ""
		}
		inputs := ""
		for _, v := range p.variables {
			inputs += fmt.Sprintf(" %%%d=%+v", v.ID(), args[v.ID()])
		}
		return fmt.Sprintf("with%s, it turns %+v into %+v (%s):\n%s", inputs, want, got, after.OperandString(false), p.body.String())
	}
	v := left[0]
	values := []evaluate.Value{{Poison: true}}
	if facts := p.Facts(v); v.Type().IsInt() {
		for n := range int64(1) << v.Type().Bits() {
			if facts.Allows(uint64(n)) {
				values = append(values, evaluate.Value{Int: n})
			}
		}
	} else {
		for _, n := range awkwardFloats {
			values = append(values, evaluate.Value{Float: n})
		}
	}
	for _, args[v.ID()] = range values {
		if fault := p.compare(before, after, args, left[1:]); fault != "" {
			return fault
		}
	}
	return ""
}

// agree allows the latitude that fast-math flags give.
func agree(want, got evaluate.Value, flags ir.Flags) bool {
	x, y := want.Float, got.Float
	if flags&(reassoc|arcp) != 0 {
		extreme := func(v float64) bool { return math.IsNaN(v) || math.Abs(v) > 0x1p90 || math.Abs(v) < 0x1p-90 }
		return extreme(x) || extreme(y) || math.Abs(x-y) <= 1e-5*max(math.Abs(x), 8)
	}
	return want.Int == got.Int && (math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y) || x == y && flags.Has(nsz))
}
