package evolution

// This file proves that a sum is at least some number. It removes one term after another, either by the
// range of the term's value or by subtracting a fact: another sum that is known not to be negative.
// Facts come from the branches that lead to the loop, from trip counts, and from what defines a value.

import (
	"math"
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/ir"
)

const (
	maxFacts      = 64 // the bits of a factSet
	maxGuards     = 10
	nearTests     = 3  // beyond these, a test for equality is unlikely to be about the loop
	maxDominators = 32 // how far up the guards are looked for
	maxProofSteps = 48
	maxOuterLoops = 4
)

type factSet uint64

type prover struct {
	prepared bool
	facts    []fact
	guards   []guard
	tests    int // how many comparisons have been met on the way up
	// explained has the atoms whose own facts have been added.
	explained []explainedAtom
	// nesting is how many analyses of inner loops have led to this one.
	nesting int
	// hasOuter says that the analysis of the loop around this one has been entered.
	hasOuter bool
}

// A fact is a sum that is not negative.
type fact struct {
	Sum
	// about is the atom whose definition shows this, if any. That atom may be poison and unused, so the fact
	// holds only in questions that name it.
	about *ir.Value
}

type explainedAtom struct {
	Atom
	least, greatest bound
}

// A guard is a comparison that holds whenever the loop is entered.
type guard struct {
	predicate ir.Predicate
	x, y      *ir.Value
}

// isIdle reports whether the guard only bounds a value that nothing else uses, so that no question can name it.
func (g *guard) isIdle() bool {
	for inst := g.x.AsInstruction(); inst != nil && inst.HasOneUse() && g.y.Kind() == ir.KindInt; inst = inst.Operand(0).AsInstruction() {
		switch inst.Opcode() {
		case ir.OpLoad, ir.OpCall, ir.OpAnd:
			return true
		case ir.OpZExt, ir.OpSExt:
		default:
			return false
		}
	}
	return false
}

func (p *prover) reset() {
	p.prepared, p.hasOuter, p.tests = false, false, 0
	p.facts, p.guards, p.explained = p.facts[:0], p.guards[:0], p.explained[:0]
}

// prepare gathers the facts that do not depend on the question. Questions asked meanwhile use those found so far.
func (a *Analysis) prepare() {
	if a.prepared {
		return
	}
	depth := a.depth
	a.prepared, a.depth = true, 0
	a.findGuards()
	// Signs come first because they decide how atoms are read. An inequality only sharpens what is known.
	for _, reading := range [...]Reading{Signed, Unsigned, Wrapping} {
		for _, g := range slices.Backward(a.guards) {
			if ReadingOf(g.predicate) == reading && !g.isIdle() {
				a.learnGuard(g)
			}
		}
		if len(a.guards) > 0 {
			a.generation++
		}
	}
	a.count()
	a.generation++
	a.depth = depth
}

func (a *Analysis) findGuards() {
	block := a.loop.Preheader
	for range maxDominators {
		above := a.loop.forest.dominator(block)
		if above == nil || len(a.guards) >= maxGuards {
			return
		}
		if branch := above.Last(); branch.IsConditional() && block.SolePredecessor() == above {
			// How an earlier loop ended matters only to one that goes on from there.
			if earlier := a.loop.forest.Of(above); earlier != nil && !earlier.Contains(block) && a.tests > 0 {
				a.tests = max(a.tests, nearTests)
				block = earlier.Header
				continue
			}
			eachConjunct(branch.Condition(), branch.Successor(0) == block, 0, a.noteGuard)
		}
		block = above
	}
}

func (a *Analysis) noteGuard(condition *ir.Value, holds bool) {
	test := condition.AsInstruction()
	if test == nil || test.Opcode() != ir.OpICmp || test.Operand(1).Kind() == ir.KindNull {
		return
	}
	if a.tests++; test.Predicate().IsEquality() && a.tests > nearTests {
		return
	}
	a.guards = append(a.guards, guard{predicateWhen(test, holds), test.Operand(0), test.Operand(1)})
}

func predicateWhen(test *ir.Instruction, holds bool) ir.Predicate {
	if holds {
		return test.Predicate()
	}
	return test.Predicate().Inverse()
}

// eachConjunct visits conditions that, together, say just that condition has the given truth.
func eachConjunct(condition *ir.Value, holds bool, depth int, visit func(condition *ir.Value, holds bool)) {
	const maxNesting = 3
	var x, y *ir.Value
	if inst := condition.AsInstruction(); inst != nil && depth < maxNesting {
		switch op := inst.Opcode(); {
		case op == ir.OpAnd && holds, op == ir.OpOr && !holds:
			x, y = inst.Operand(0), inst.Operand(1)
		case op == ir.OpSelect && holds && inst.Operand(2).IsZero():
			x, y = inst.Operand(0), inst.Operand(1)
		case op == ir.OpSelect && !holds && isTrue(inst.Operand(1)):
			x, y = inst.Operand(0), inst.Operand(2)
		case op == ir.OpXor && isTrue(inst.Operand(1)):
			eachConjunct(inst.Operand(0), !holds, depth+1, visit)
			return
		}
	}
	if x == nil {
		visit(condition, holds)
		return
	}
	eachConjunct(x, holds, depth+1, visit)
	eachConjunct(y, holds, depth+1, visit)
}

func isTrue(v *ir.Value) bool { return v.Kind() == ir.KindInt && !v.IsZero() }

func (a *Analysis) learnGuard(g guard) {
	if !g.predicate.IsEquality() {
		if margin, ok := a.margin(g.predicate, g.x, g.y); ok {
			a.learn(margin.Start)
		}
		return
	}
	for _, reading := range [...]Reading{Unsigned, Signed} {
		difference, ok := a.difference(g.x, g.y, reading)
		if !ok {
			continue
		}
		for _, side := range [...]Affine{difference, a.combine(Affine{}, difference, -1)} {
			if g.predicate == ir.IntEQ {
				a.learn(side.Start)
			} else if a.IsNonNegative(side) {
				a.learn(side.Start.Plus(-1))
				return
			}
		}
	}
}

func (a *Analysis) learn(sum Sum) { a.learnAbout(nil, sum) }

func (a *Analysis) learnAbout(atom *ir.Value, sum Sum) {
	if sum.flaws == 0 && len(sum.Terms) > 0 && len(a.facts) < maxFacts {
		a.facts = append(a.facts, fact{sum, atom})
	}
}

func (a *Analysis) difference(x, y *ir.Value, reading Reading) (Affine, bool) {
	left, ok := a.Of(x, reading)
	if !ok {
		return left, false
	}
	right, ok := a.Of(y, reading)
	return a.combine(left, right, -1), ok
}

func isStrict(p ir.Predicate) bool { return p.Unsigned() == ir.IntULT || p.Unsigned() == ir.IntUGT }
func isLess(p ir.Predicate) bool   { return p.Unsigned() == ir.IntULT || p.Unsigned() == ir.IntULE }

// margin returns a number that is negative just when an ordering comparison fails.
func (a *Analysis) margin(p ir.Predicate, x, y *ir.Value) (Affine, bool) {
	if isLess(p) {
		x, y = y, x
	}
	margin, ok := a.difference(x, y, ReadingOf(p))
	if isStrict(p) {
		margin.Start = margin.Start.Plus(-1)
	}
	return margin, ok
}

// Decide returns the result that a comparison has in every iteration, if that can be proved.
func (a *Analysis) Decide(p ir.Predicate, x, y *ir.Value) (holds, known bool) {
	if !p.IsEquality() {
		margin, ok := a.margin(p, x, y)
		if !ok {
			return false, false
		}
		holds = a.IsNonNegative(margin)
		return holds, holds || a.atLeast(a.combine(Affine{}, margin, -1), boundOf(1))
	}
	for _, reading := range [...]Reading{Signed, Unsigned} {
		switch difference, ok := a.difference(x, y, reading); {
		case !ok:
		case difference.Start.IsZero() && difference.Step.IsZero():
			return p == ir.IntEQ, true
		case a.atLeast(difference, boundOf(1)) || a.atLeast(a.combine(Affine{}, difference, -1), boundOf(1)):
			return p == ir.IntNE, true
		}
	}
	return false, false
}

// IsNonNegative reports whether x is provably not negative in any iteration.
func (a *Analysis) IsNonNegative(x Affine) bool { return a.atLeast(x, bound{}) }

// Fits reports whether, in every iteration, x is provably a number that a type of that width holds.
func (a *Analysis) Fits(x Affine, width int, reading Reading) bool {
	least, greatest := limits(width, reading)
	return a.atLeast(x, least) && a.atMost(x, greatest)
}

func (a *Analysis) atMost(x Affine, limit bound) bool {
	return a.atLeast(a.combine(Affine{}, x, -1), limit.negated())
}

func (a *Analysis) atLeast(x Affine, goal bound) bool { return !a.lowerBound(x, goal).less(goal) }

// Range returns limits on x over all iterations, if it is proved to fit a signed word.
func (a *Analysis) Range(x Affine) (least, greatest int64, ok bool) {
	low := a.lowerBound(x, unbounded.negated())
	high := a.lowerBound(a.combine(Affine{}, x, -1), unbounded.negated()).negated()
	return int64(low.low), int64(high.low), !low.less(boundOf(math.MinInt64)) && !boundOf(math.MaxInt64).less(high)
}

// lowerBound returns a number that x is never below. It stops improving that once it reaches goal.
func (a *Analysis) lowerBound(x Affine, goal bound) bound {
	if x.flaws() != 0 {
		return unbounded
	}
	sum := x.Start
	if step, steady := x.Step.Number(); steady && step < 0 {
		sum = a.Add(sum, a.iterations(), step)
	} else if !steady && !a.IsNonNegative(Affine{Start: x.Step}) {
		return unbounded
	}
	if len(sum.Terms) > 0 {
		a.prepare()
	}
	steps := maxProofSteps
	return a.eliminate(sum, goal, 0, &steps)
}

func (a *Analysis) iterations() Sum { return a.single(Atom{Value: a.loop.Header.AsValue()}) }

// eliminate is lowerBound for a sum, without the facts that have been used.
func (a *Analysis) eliminate(sum Sum, goal bound, used factSet, steps *int) bound {
	if *steps--; sum.flaws != 0 || *steps < 0 && len(sum.Terms) > 0 {
		return unbounded
	}
	if len(sum.Terms) == 0 {
		return boundOf(sum.Constant)
	}
	term := latestTerm(sum)
	best := a.leastOf(term)
	if best != unbounded {
		rest := a.Add(sum, Sum{Terms: term[:]}, -1)
		if others := a.eliminate(rest, goal.plus(best.negated()), used, steps); others == unbounded {
			best = unbounded
		} else {
			best = best.plus(others)
		}
	}
	times := term[0].Times
	for i := 0; i < len(a.facts) && best.less(goal) && *steps > 0; i++ {
		factor := a.facts[i].timesOf(&term[0])
		if used>>i&1 != 0 || factor == 0 || factor < 0 != (times < 0) || !sum.names(a.facts[i].about) {
			continue
		}
		// Where the fact's coefficient does not divide the term's, both sides are scaled.
		scale := int64(1)
		if times%factor != 0 {
			if scale = max(factor, -factor); scale > 1<<16 || magnitude(goal.high) > 1 {
				continue
			}
		}
		scaled := sum
		if scale > 1 {
			if scaled = a.Add(Sum{}, sum, scale); scaled.flaws != 0 {
				continue
			}
		}
		rest := a.Add(scaled, a.facts[i].Sum, -(times * scale / factor))
		if found := a.eliminate(rest, goal.times(scale), used|1<<i, steps); scale == 1 && best.less(found) {
			best = found
		} else if scale > 1 && !found.less(goal.times(scale)) {
			best = goal
		}
	}
	return best
}

// latestTerm returns the term to remove first. Facts about a value are mostly in terms of older ones.
func latestTerm(sum Sum) *[1]Term {
	rank := func(t *Term) int {
		if t.Value.Kind() == ir.KindBlock {
			return math.MaxInt32 + t.Value.ID()
		}
		if inst := t.Value.AsInstruction(); inst != nil && inst.Opcode() == ir.OpPhi {
			return math.MaxInt32/2 + t.Value.ID()
		}
		return t.Value.ID()
	}
	latest := 0
	for i := range sum.Terms {
		if rank(&sum.Terms[i]) > rank(&sum.Terms[latest]) {
			latest = i
		}
	}
	return (*[1]Term)(sum.Terms[latest:])
}

// leastOf returns a lower bound on a term from the ranges of its atoms.
func (a *Analysis) leastOf(term *[1]Term) bound {
	t := &term[0]
	least, greatest := a.explain(t.Atom)
	switch {
	case magnitude(t.Times) > maxFactor:
		return unbounded
	case t.By.Value != nil:
		if otherLeast, _ := a.explain(t.By); t.Times < 0 || least.high < 0 || otherLeast.high < 0 {
			return unbounded
		}
		return bound{}
	case t.Times > 0:
		return least.times(t.Times)
	case t.Value.Kind() == ir.KindBlock:
		return unbounded
	}
	return greatest.times(t.Times)
}

// explain returns an atom's range. The first time, it also learns what follows from the atom's definition.
func (a *Analysis) explain(atom Atom) (least, greatest bound) {
	for i := range a.explained {
		if known := &a.explained[i]; known.Atom == atom {
			return known.least, known.greatest
		}
	}
	reading := Signed
	if atom.Unsigned || atom.Value.Kind() == ir.KindBlock {
		reading = Unsigned
	}
	if !atom.Value.Type().IsInt() {
		return limits(wordBits, reading)
	}
	known := analysis.Known(atom.Value)
	if least, greatest = boundOf(known.Min), boundOf(known.Max); reading == Unsigned {
		least, greatest = bound{low: known.UMin}, bound{low: known.UMax}
	}
	if len(a.explained) == maxFacts {
		return least, greatest
	}
	a.explained = append(a.explained, explainedAtom{atom, least, greatest})
	if inst := atom.Value.AsInstruction(); inst != nil {
		a.learnDefinition(inst, a.single(atom), reading)
	}
	return least, greatest
}

// learnDefinition relates self, which is inst as an atom, to inst's operands.
func (a *Analysis) learnDefinition(inst *ir.Instruction, self Sum, reading Reading) {
	// An order holds in the other reading too if the greater side has no sign bit.
	atMost := func(operand *ir.Value, order Reading) {
		if limit, ok := a.Of(operand, order); ok && (order == reading || order == Unsigned && a.Fits(limit, inst.Type().Bits(), Signed)) {
			a.learnAbout(inst.AsValue(), a.Add(limit.Start, self, -1))
		}
	}
	switch op, id := inst.Opcode(), inst.Intrinsic(); {
	case op == ir.OpPhi:
		a.learnOuterInduction(inst, self, reading)
	case id == ir.IntrinsicSMin:
		atMost(inst.Operand(0), Signed)
		atMost(inst.Operand(1), Signed)
	case id == ir.IntrinsicUMin, op == ir.OpAnd:
		atMost(inst.Operand(0), Unsigned)
		atMost(inst.Operand(1), Unsigned)
	case op == ir.OpLShr, op == ir.OpUDiv, id == ir.IntrinsicUSubSat:
		atMost(inst.Operand(0), Unsigned)
	case id == ir.IntrinsicSMax && reading == Signed, id == ir.IntrinsicUMax && reading == Unsigned:
		for i := range 2 {
			if limit, ok := a.Of(inst.Operand(i), reading); ok {
				a.learnAbout(inst.AsValue(), a.Add(self, limit.Start, -1))
			}
		}
	}
}

// learnOuterInduction learns the first and last values of an induction variable of a loop around this one.
func (a *Analysis) learnOuterInduction(phi *ir.Instruction, self Sum, reading Reading) {
	outer := a
	for outer.loop.Header != phi.Block() {
		parent := outer.loop.Parent
		if parent == nil || !parent.IsSimple() || !parent.Contains(a.loop.Header) || outer.nesting == maxOuterLoops ||
			!a.loop.forest.Dominates(phi.Block(), parent.Header) {
			return
		}
		if !outer.hasOuter {
			if outer.outer == nil {
				outer.outer = &Analysis{prover: prover{nesting: outer.nesting + 1}}
			}
			outer.outer.Enter(parent, a.layout)
			outer.hasOuter = true
		}
		outer = outer.outer
	}
	x, ok := outer.Of(phi.AsValue(), reading)
	if !ok {
		return
	}
	travelled := a.Add(self, x.Start, -1)
	step, steady := x.Step.Number()
	if steady && step < 0 {
		travelled, step = a.Add(Sum{}, travelled, -1), -step
	} else if !outer.IsNonNegative(Affine{Start: x.Step}) {
		return
	}
	a.learn(travelled)
	for _, c := range outer.Counts() {
		// travelled/step <= Distance/Stride
		if !steady || !c.Exact || !c.linear {
			continue
		}
		if step%c.Stride == 0 {
			a.learn(a.Add(a.Add(Sum{}, travelled, -1), c.Distance, step/c.Stride))
		} else {
			a.learn(a.Add(a.Add(Sum{}, travelled, -c.Stride), c.Distance, step))
		}
	}
}
