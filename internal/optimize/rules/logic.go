package rules

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// conditions has the rules for combinations of comparisons.
func conditions(t *table) {
	t.add(not(icmp(p, x, y).once()), icmp(p, x, y).by(inverse))
	t.add(not(fcmp(p, x, y).once()), fcmp(p, x, y).by(inverse))
	for _, form := range [...]struct {
		join        func(a, b pattern) pattern
		conjunction bool
	}{{and, true}, {or, false}, {both, true}, {either, false}} {
		join, conjunction := form.join, form.conjunction
		t.custom(join(icmp(p, x, y), icmp(q, x, y)), func(m *match) *ir.Value { return m.joinPredicates(conjunction) })
		t.custom(join(fcmp(p, x, y), fcmp(q, x, y)), func(m *match) *ir.Value { return m.joinPredicates(conjunction) })
		t.custom(join(icmp(p, x, c), icmp(q, y, d)), func(m *match) *ir.Value { return m.joinRanges(conjunction) })
	}
	t.add(and(icmp(eq, x, zero).once(), icmp(eq, y, zero).once()), icmp(eq, or(x, y), zero)).when(all(isInteger, sameType(x, y)))
	t.add(or(icmp(ne, x, zero).once(), icmp(ne, y, zero).once()), icmp(ne, or(x, y), zero)).when(all(isInteger, sameType(x, y)))
	t.add(and(icmp(eq, and(x, c), zero), icmp(eq, and(x, d), zero)), icmp(eq, and(x, or(c, d)), zero))
	t.add(or(icmp(ne, and(x, c), zero), icmp(ne, and(x, d), zero)), icmp(ne, and(x, or(c, d)), zero))
	// This is how a safe language checks a signed index.
	t.add(and(icmp(sgt, x, ones), icmp(slt, x, y)), icmp(ult, x, y)).when(nonNegative(y))
	t.add(or(icmp(slt, x, zero), icmp(sge, x, y)), icmp(uge, x, y)).when(nonNegative(y))
}

func (m *match) joinPredicates(conjunction bool) *ir.Value {
	first, second := m.predicates[0], m.predicates[1]
	if conjunction {
		first, second = first.Inverse(), second.Inverse()
	}
	joined, ok := analysis.Either(first, second)
	if !ok {
		return nil
	} else if conjunction {
		joined = joined.Inverse()
	}
	if joined.Opcode() == ir.OpFCmp {
		return m.f.B.FCmp(joined, m.at(x), m.at(y))
	}
	return m.f.B.ICmp(joined, m.at(x), m.at(y))
}

// Interval is the numbers from Start up to and including Start+Span, going round if need be.
type Interval struct{ Start, Span uint64 }

// IntervalOf returns a value, and the numbers for which icmp p of v with a constant holds. That is v, or what a constant
// was added to to make v. It fails if the comparison always holds or never does.
func IntervalOf(p ir.Predicate, v *ir.Value, constant int64) (subject *ir.Value, in Interval, ok bool) {
	width := v.Type().Scalar().Bits()
	mask, origin := analysis.Mask(width), uint64(0)
	if p.IsSigned() {
		origin = uint64(analysis.MinSigned(width))
	}
	rank := (uint64(constant) - origin) & mask
	switch p.Unsigned() {
	case eq:
		in, ok = Interval{rank, 0}, true
	case ne:
		in, ok = Interval{rank + 1, mask - 1}, true
	case ult:
		in, ok = Interval{0, rank - 1}, rank > 0
	case ule:
		in, ok = Interval{0, rank}, rank < mask
	case ugt:
		in, ok = Interval{rank + 1, mask - rank - 1}, rank < mask
	default:
		in, ok = Interval{rank, mask - rank}, rank > 0
	}
	in.Start += origin
	if sum := edit.Made(v, ir.OpAdd); sum != nil {
		if offset, isConstant := analysis.IntOrSplat(sum.Operand(1)); isConstant {
			v, in.Start = sum.Operand(0), in.Start-uint64(offset)
		}
	}
	in.Start &= mask
	return v, in, ok
}

func (in Interval) complement(mask uint64) Interval {
	return Interval{(in.Start + in.Span + 1) & mask, mask - in.Span - 1}
}

// union returns the interval that is in and other together, if other starts within in or just after it. Its span is mask if it holds every number.
func (in Interval) union(other Interval, mask uint64) (Interval, bool) {
	distance := (other.Start - in.Start) & mask
	if distance > in.Span+1 {
		return in, false
	} else if other.Span >= mask-distance {
		return Interval{0, mask}, true
	}
	return Interval{in.Start, max(in.Span, distance+other.Span)}, true
}

// joinRanges makes one test of two that compare the same value with constants.
func (m *match) joinRanges(conjunction bool) *ir.Value {
	if !isInteger(m) || m.at(x).Type() != m.at(y).Type() {
		return nil
	}
	subject, first, ok := IntervalOf(m.predicates[0], m.at(x), m.signed(c))
	other, second, alsoOK := IntervalOf(m.predicates[1], m.at(y), m.signed(d))
	if subject != other || !ok || !alsoOK {
		return nil
	}
	b, t, mask := &m.f.B, subject.Type(), analysis.Mask(m.width(x))
	if conjunction {
		first, second = first.complement(mask), second.complement(mask)
	}
	joined, ok := first.union(second, mask)
	if !ok {
		joined, ok = second.union(first, mask)
	}
	if bit := first.Start ^ second.Start; !ok && first.Span == second.Span && bits.OnesCount64(bit) == 1 && first.Span < bit-first.Start&(bit-1) {
		// They differ in one bit, as the two cases of a letter do.
		subject, joined, ok = b.And(subject, b.Int(t, int64(^bit))), Interval{first.Start &^ bit, first.Span}, true
	}
	switch {
	case !ok:
		return nil
	case joined.Span == mask && conjunction:
		return ir.Zero(m.root.Type())
	case joined.Span == mask:
		return b.Int(m.root.Type(), 1)
	case conjunction:
		joined = joined.complement(mask)
	}
	return joined.Test(b, subject)
}

// Test makes the comparison that says whether v is in the interval, which does not hold every number.
func (in Interval) Test(b *ir.Builder, v *ir.Value) *ir.Value {
	t := v.Type()
	mask, least := analysis.Mask(t.Scalar().Bits()), uint64(analysis.MinSigned(t.Scalar().Bits()))
	before, after := b.Int(t, int64(in.Start-1)), b.Int(t, int64(in.Start+in.Span+1))
	switch end := (in.Start + in.Span + 1) & mask; {
	case in.Span == 0:
		return b.ICmp(eq, v, b.Int(t, int64(in.Start)))
	case in.Span == mask-1:
		return b.ICmp(ne, v, after)
	case in.Start == 0:
		return b.ICmp(ult, v, after)
	case in.Start == least&mask:
		return b.ICmp(slt, v, after)
	case end == 0:
		return b.ICmp(ugt, v, before)
	case end == least&mask:
		return b.ICmp(sgt, v, before)
	}
	return b.ICmp(ult, b.Add(v, b.Int(t, -int64(in.Start))), b.Int(t, int64(in.Span+1)))
}

// sameShape reports whether the condition has a lane for each of the result's.
func sameShape(m *match) bool {
	return m.root.Condition().Type().IsVector() == m.root.Type().IsVector()
}

func isWiderThanBit(m *match) bool { return m.root.Type().Scalar() != ir.I1 }

func selections(t *table) {
	t.add(choice(yes, x, y), x)
	t.add(choice(no, x, y), y)
	t.add(choice(a, x, x), x)
	t.add(choice(a, one, zero), zext(a)).when(sameShape)
	t.add(choice(a, zero, one), zext(not(a))).when(sameShape)
	t.add(choice(a, ones, zero), sext(a)).when(sameShape)
	t.add(choice(a, zero, ones), sext(not(a))).when(sameShape)
	t.add(choice(a, no, b), both(not(a), b)).when(sameShape)
	t.add(choice(a, b, yes), either(not(a), b)).when(sameShape)
	t.add(choice(a, a, b), either(a, b))
	t.add(choice(a, b, a), both(a, b))
	safe := func(m *match) bool { return sameShape(m) && impliesPoison(m.at(b), m.at(a), 2) }
	t.add(both(a, b), and(a, b)).when(safe)
	t.add(either(a, b), or(a, b)).when(safe)
	t.add(choice(not(a), x, y), choice(a, y, x)).when(func(m *match) bool { return m.root.Type().Scalar() != ir.I1 && !m.root.HasAttachment(ir.AttachProf) })
	t.add(choice(a, choice(a, x, y), z), choice(a, x, z))
	t.add(choice(a, x, choice(a, y, z)), choice(a, x, z))
	// The two tests of a range then become one.
	low, high := icmp(p, x, c), icmp(q, x, d)
	t.add(choice(low, choice(high.once(), y, z).once(), z), choice(both(low, high), y, z)).when(isWiderThanBit)
	t.add(choice(low, y, choice(high.once(), y, z).once()), choice(either(low, high), y, z)).when(isWiderThanBit)
	t.add(choice(icmp(eq, x, y), x, y), y).when(isInteger) // equal pointers may differ in what they can reach
	t.add(choice(icmp(ne, x, y), x, y), x).when(isInteger)
	t.add(choice(icmp(eq, x, zero), zero, x), x)
	t.add(choice(icmp(ne, x, zero), x, zero), x)
	t.add(choice(icmp(eq, x, zero), zero, mul(x, c)), mul(x, c))
	t.add(choice(icmp(ne, x, zero), mul(x, c), zero), mul(x, c))

	for _, extreme := range [...]struct {
		strict      ir.Predicate
		first, last func(x, y pattern) pattern
		step        int64
	}{{slt, smin, smax, -1}, {sgt, smax, smin, 1}, {ult, umin, umax, -1}, {ugt, umax, umin, 1}} {
		t.add(choice(icmp(extreme.strict, x, y), x, y), extreme.first(x, y)).when(isInteger)
		t.add(choice(icmp(extreme.strict+1, x, y), x, y), extreme.first(x, y)).when(isInteger) // or equal
		t.add(choice(icmp(extreme.strict, x, c), c, x), extreme.last(x, c))
		adjacent := func(m *match) bool {
			return m.Decide(extreme.strict, m.at(d), m.at(c)) == analysis.Always && (m.unsigned(c)+uint64(extreme.step))&analysis.Mask(m.width(c)) == m.unsigned(d)
		}
		t.add(choice(icmp(extreme.strict, x, c), x, d), extreme.first(x, d)).when(adjacent)
		t.add(choice(icmp(extreme.strict, x, c), d, x), extreme.last(x, d)).when(adjacent)
	}
	nearZero := func(low, high int64) func(*match) bool {
		return func(m *match) bool { return m.signed(c) >= low && m.signed(c) <= high }
	}
	for _, negated := range [...]struct{ from, minimumIsPoison pattern }{{neg(x).with(nsw), yes}, {neg(x), no}} {
		t.add(choice(icmp(slt, x, c), negated.from, x), call(ir.IntrinsicAbs, x, negated.minimumIsPoison)).when(nearZero(0, 1))
		t.add(choice(icmp(sgt, x, c), x, negated.from), call(ir.IntrinsicAbs, x, negated.minimumIsPoison)).when(nearZero(-1, 0))
	}
	for _, greater := range [...]ir.Predicate{sgt, sge} {
		t.add(choice(icmp(greater, x, y), sub(x, y).with(nsw), sub(y, x).with(nsw).once()), call(ir.IntrinsicAbs, sub(x, y).with(nsw), yes))
	}
	t.add(choice(icmp(ult, add(x, y), x).once(), ones, add(x, y)), call(ir.IntrinsicUAddSat, x, y))
	t.add(choice(icmp(ugt, x, y), sub(x, y).once(), zero), call(ir.IntrinsicUSubSat, x, y))
	t.add(choice(icmp(ult, x, y), zero, sub(x, y).once()), call(ir.IntrinsicUSubSat, x, y))

	// A conditional count needs no conditional move.
	t.add(choice(a, add(x, one).once(), x), add(x, zext(a))).when(sameShape)
	t.add(choice(a, x, add(x, one).once()), add(x, zext(not(a)))).when(sameShape)
	t.add(choice(a, add(x, ones).once(), x), add(x, sext(a))).when(sameShape)
	for _, opcode := range [...]ir.Opcode{ir.OpAdd, ir.OpSub, ir.OpOr, ir.OpXor} {
		t.add(choice(a, op(opcode, x, y).once(), x), op(opcode, x, choice(a, y, zero)))
		t.add(choice(a, x, op(opcode, x, y).once()), op(opcode, x, choice(a, zero, y)))
		t.add(choice(a, op(opcode, x, y).once(), op(opcode, x, z).once()), op(opcode, x, choice(a, y, z)))
	}
	for _, extend := range [...]func(pattern) pattern{zext, sext} {
		t.add(choice(a, extend(x).once(), extend(y).once()), extend(choice(a, x, y))).when(sameType(x, y))
	}
	for _, opcode := range [...]ir.Opcode{ir.OpAdd, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpShl} {
		t.add(op(opcode, choice(a, c, d).once(), e), choice(a, op(opcode, c, e), op(opcode, d, e)))
	}
}
