package evolution

import (
	"math"

	"github.com/lathe-ir/lathe/ir"
)

// A Count is a number of iterations for which a condition keeps a loop going. It is
//
//	(Distance mod 2^width) / Stride + bias
//
// or zero if the condition fails from the first.
type Count struct {
	// From ends in the branch that tests the condition.
	From *ir.Block
	// Exact says that the loop leaves at the next test, if nothing has ended it before. Otherwise the count
	// is only a lower bound.
	Exact    bool
	Distance Sum
	Stride   int64

	width int
	bias  int64
	// linear says that the count is just Distance/Stride, with no wrapping.
	linear bool
	// If tested is not nil, the count is zero unless predicate holds of first and limit, in that type.
	tested       *ir.Type
	predicate    ir.Predicate
	first, limit Sum
}

// Number returns the count if it is a constant.
func (c *Count) Number() (int64, bool) {
	distance, ok := c.Distance.Number()
	return distance / c.Stride, ok && c.linear
}

// IsCheap reports whether the count takes no division or selection to work out.
func (c *Count) IsCheap() bool { return c.tested == nil && c.Stride&(c.Stride-1) == 0 }

// Counts returns a count for each condition of each exit that runs in every iteration, where one can be found.
func (a *Analysis) Counts() []Count {
	a.prepare()
	return a.counts
}

// Exits returns the edges that leave the loop.
func (a *Analysis) Exits() []Exit {
	a.prepare()
	return a.exits
}

// BackEdges returns the exact number of times that the loop goes round, if one condition decides it.
// A call may still end the loop sooner.
func (a *Analysis) BackEdges() (*Count, bool) {
	if a.prepare(); !a.counted || len(a.counts) != 1 {
		return nil, false
	}
	return &a.counts[0], true
}

// IsFinite reports whether the loop provably ends, if its inner loops and its calls do.
func (a *Analysis) IsFinite() bool {
	for _, c := range a.Counts() {
		if c.Exact {
			return true
		}
	}
	return false
}

// MaxBackEdges returns a limit on the number of times that the loop goes round, or math.MaxInt64.
func (a *Analysis) MaxBackEdges() int64 {
	limit := int64(math.MaxInt64)
	for _, c := range a.Counts() {
		if !c.Exact || !c.linear {
			continue
		}
		if _, greatest, ok := a.Range(Affine{Start: c.Distance}); ok {
			limit = min(limit, max(greatest, 0)/c.Stride)
		}
	}
	return limit
}

// AsSum returns a count as the very number that it is, if a sum can say that.
func (a *Analysis) AsSum(c *Count) (Sum, bool) {
	if n, ok := c.Number(); ok {
		return Number(n), true
	}
	sum, ok := a.Divide(c.Distance, c.Stride)
	return sum, ok && c.linear
}

func (a *Analysis) count() {
	a.exits, a.counted = a.loop.AppendExits(a.exits[:0]), true
	const maxCountedExits = 16
	for i, exit := range a.exits {
		whole := false
		if i < maxCountedExits && a.loop.forest.Of(exit.From) == a.loop && a.loop.AlwaysRuns(exit.From) {
			a.counts, whole = a.AppendCounts(a.counts, exit.From)
		}
		a.counted = a.counted && whole
	}
	for _, c := range a.counts {
		if a.counted = a.counted && c.Exact; c.Exact && c.linear {
			a.learn(a.Add(c.Distance, a.iterations(), -c.Stride))
		}
	}
}

// AppendCounts appends a count for each condition of the exit that ends a block, and reports whether
// none is missing. Exact means nothing unless the block always runs.
func (a *Analysis) AppendCounts(counts []Count, from *ir.Block) ([]Count, bool) {
	a.prepare()
	stay, whole := a.loop.ExitTest(from)
	if !whole {
		return counts, false
	}
	condition := from.Last().Condition()
	eachConjunct(condition, stay == 0, 0, func(part *ir.Value, holds bool) {
		c, ok := a.countWhile(part, holds, part == condition && len(a.exits) == 1)
		if whole = whole && ok; ok {
			c.From = from
			counts = append(counts, c)
		}
	})
	return counts, whole
}

// AppendAssumptions appends counts of the iterations for which the answers given under [Analysis.Assume] are right.
func (a *Analysis) AppendAssumptions(counts []Count) []Count {
	for i := 0; i < len(a.assumed); i++ {
		x := a.assumed[i]
		if a.Fits(x.Affine, x.width, x.reading) {
			continue
		}
		if x.reading == Signed {
			x.Start = x.Start.Plus(1 << (x.width - 1))
		}
		c := a.countOrder(ir.IntULT, form{Affine: x.Affine}, form{Affine{Start: Number(1 << x.width)}, true}, wordBits)
		c.Exact = false
		counts = append(counts, c)
	}
	return counts
}

// countWhile counts the iterations for which a condition has the given truth. sole says that nothing else leaves the loop.
func (a *Analysis) countWhile(condition *ir.Value, holds, sole bool) (Count, bool) {
	test := condition.AsInstruction()
	if !a.loop.Defines(condition) {
		p := ir.IntEQ
		if holds {
			p = ir.IntNE
		}
		first := a.eval(condition, Wrapping)
		return endless(p, first.Start, Sum{}, 1), first.isKnown()
	}
	if test.Opcode() != ir.OpICmp {
		return Count{}, false
	}
	p, left, right := predicateWhen(test, holds), test.Operand(0), test.Operand(1)
	width := a.bitsOf(left.Type())
	x := a.eval(left, ReadingOf(p))
	if !x.isKnown() {
		return Count{}, false
	}
	y := a.eval(right, ReadingOf(p))
	if !y.isKnown() {
		return Count{}, false
	}
	if x.Step.IsZero() {
		p, x, y, left, right = p.Swapped(), y, x, right, left
	}
	step, steady := a.Add(x.Step, y.Step, -1).Number()
	switch {
	case !steady || width < wordBits && magnitude(step) >= 1<<(width-1) || magnitude(step) > maxFactor:
		return Count{}, false
	case x.Step.IsZero():
		return endless(p, x.Start, y.Start, width), true
	case step == 0 || p == ir.IntEQ:
		return Count{}, false
	case p == ir.IntNE:
		return a.countUntilEqual(left, right, a.Add(y.Start, x.Start, -1), step, sole), true
	}
	// Two values that both move must not wrap, and must approach each other.
	return a.countOrder(p, x, y, width), y.Step.IsZero() || x.exact && y.exact && isLess(p) == (step > 0)
}

// While returns a count that has no end if an atom is the given number, and is zero otherwise.
func (a *Analysis) While(atom Atom, number int64) Count {
	return endless(ir.IntEQ, a.single(atom), Number(number), atom.Value.Type().Bits())
}

// endless returns the count of a comparison that never changes.
func endless(p ir.Predicate, x, y Sum, width int) Count {
	return Count{Distance: Number(math.MaxInt64), Stride: 1, width: wordBits, tested: ir.IntType(width), predicate: p, first: x, limit: y}
}

// countUntilEqual counts the iterations before x, which gains step on y in each, closes the gap.
func (a *Analysis) countUntilEqual(x, y *ir.Value, gap Sum, step int64, sole bool) Count {
	stride := max(step, -step)
	sign := step / stride
	c := Count{Distance: a.Add(Sum{}, gap, sign), Stride: stride, width: a.bitsOf(x.Type())}
	c.Exact = stride&(stride-1) == 0 && c.Distance.isMultipleOf(stride)
	for _, reading := range [...]Reading{Unsigned, Signed} {
		left, right := a.eval(x, reading), a.eval(y, reading)
		distance := a.Add(Sum{}, a.Add(right.Start, left.Start, -1), sign)
		if distance.isMultipleOf(stride) && a.Fits(Affine{Start: distance}, c.width, Unsigned) {
			return Count{Exact: true, Distance: distance, Stride: stride, width: wordBits, linear: true}
		}
		// Values that missed each other would go on until one of them was poison. One that is only assumed not to wrap may wrap.
		c.Exact = c.Exact || sole && left.exact && right.exact && len(a.assumed) == 0 && right.Step.IsZero() && a.loop.onlyBranchesEnd()
	}
	return c
}

// onlyBranchesEnd reports whether each iteration is sure to finish: no call or inner loop can keep the next from running.
func (l *Loop) onlyBranchesEnd() bool {
	for _, block := range l.Blocks {
		for inst := block.First(); inst != nil; inst = inst.Next() {
			if inst.IsCall() && inst.Intrinsic() <= ir.IntrinsicOther && (inst.MayThrow() || !inst.HasFnAttr(ir.AttrWillReturn)) {
				return false
			}
		}
	}
	return l.Innermost
}

// countOrder counts the iterations for which x stays on one side of y.
func (a *Analysis) countOrder(p ir.Predicate, x, y form, width int) Count {
	step, reading := x.Step.Constant-y.Step.Constant, ReadingOf(p)
	stride := max(step, -step)
	sign := step / stride
	c := Count{Stride: stride, width: width, bias: 1, tested: ir.IntType(width), predicate: p, first: x.Start, limit: y.Start}
	least, greatest := limits(width, reading)
	if isLess(p) != (step > 0) {
		// It moves away from the limit, so the test holds until it wraps.
		end := least
		if step > 0 {
			end = greatest
		}
		c.Distance = a.Add(Sum{}, a.Add(Number(int64(end.low)), x.Start, -1), sign)
		return c
	}
	overshoot := stride // how far past the limit the value that fails the test may be
	if c.Distance = a.Add(Sum{}, a.Add(y.Start, x.Start, -1), sign); isStrict(p) {
		c.Distance, overshoot = c.Distance.Plus(-1), stride-1
	}
	c.Exact = overshoot == 0 && y.Step.IsZero() || x.exact ||
		y.exact && a.Fits(Affine{Start: y.Start.Plus(sign * overshoot)}, width, reading)
	if y.exact && (x.exact || a.Fits(Affine{Start: x.Start}, width, reading)) {
		if whole := c.Distance.Plus(stride); a.Fits(Affine{Start: whole}, wordBits, Unsigned) {
			return Count{Exact: c.Exact, Distance: whole, Stride: stride, width: wordBits, linear: true}
		}
		if distance, ok := c.Distance.Number(); ok && distance < 0 && c.Distance.flaws == 0 {
			return Count{Exact: true, Stride: 1, width: wordBits, linear: true}
		}
	}
	// A count of 2^64 would come out as zero.
	if width == wordBits && stride == 1 && !isStrict(p) {
		c.Exact = c.Exact && y.exact && a.atMost(Affine{Start: c.Distance}, bound{low: math.MaxUint64 - 1})
	}
	return c
}
