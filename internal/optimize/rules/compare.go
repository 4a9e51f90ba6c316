package rules

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

func (m *match) predicate() ir.Predicate { return m.predicates[0] }

func isEquality(m *match) bool       { return m.predicate().IsEquality() }
func notSigned(m *match) bool        { return !m.predicate().IsSigned() }
func notUnsigned(m *match) bool      { return m.predicate().IsSigned() || isEquality(m) }
func isInteger(m *match) bool        { return m.at(x).Type().Scalar().IsInt() }
func inverse(m *match) ir.Predicate  { return m.predicate().Inverse() }
func swapped(m *match) ir.Predicate  { return m.predicate().Swapped() }
func unsigned(m *match) ir.Predicate { return m.predicate().Unsigned() }

func all(conditions ...func(*match) bool) func(*match) bool {
	return func(m *match) bool {
		for _, holds := range conditions {
			if !holds(m) {
				return false
			}
		}
		return true
	}
}

func comparisons(t *table) {
	t.custom(icmp(p, x, y).unswapped(), func(m *match) *ir.Value {
		if truth := m.Decide(m.predicate(), m.at(x), m.at(y)); truth != analysis.Maybe {
			return m.f.B.Int(m.root.Type(), int64(truth-analysis.Never))
		}
		return nil
	})
	undecided := func(m *match) bool {
		return isInteger(m) && m.Decide(m.root.Predicate(), m.at(x), m.at(c)) == analysis.Maybe
	}
	t.add(icmp(ule, x, c), icmp(ult, x, add(c, one))).when(undecided)
	t.add(icmp(uge, x, c), icmp(ugt, x, add(c, ones))).when(undecided)
	t.add(icmp(sle, x, c), icmp(slt, x, add(c, one))).when(undecided)
	t.add(icmp(sge, x, c), icmp(sgt, x, add(c, ones))).when(undecided)
	t.add(icmp(ult, x, one), icmp(eq, x, zero))
	t.add(icmp(ugt, x, zero), icmp(ne, x, zero))
	t.add(icmp(ne, a, zero), a)
	t.add(icmp(eq, a, zero), not(a))
	t.add(icmp(eq, a, ones), a)
	t.add(icmp(slt, a, zero), a)
	t.add(icmp(ne, a, b), xor(a, b))
	t.add(icmp(eq, a, b), not(xor(a, b)))

	t.add(icmp(p, zext(x), c), icmp(p, x, trunc(c)).by(unsigned)).when(func(m *match) bool { return m.facts(c).FitsUnsigned(m.width(x)) })
	t.add(icmp(p, sext(x), c), icmp(p, x, trunc(c))).when(func(m *match) bool { return m.facts(c).FitsSigned(m.width(x)) })
	t.add(icmp(p, zext(x), zext(y)), icmp(p, x, y).by(unsigned)).when(sameType(x, y))
	t.add(icmp(p, sext(x), sext(y)), icmp(p, x, y)).when(sameType(x, y))
	t.add(icmp(p, sext(x), zext(y).with(nneg)), icmp(p, x, y)).when(sameType(x, y))
	t.add(icmp(p, trunc(x).with(nuw), c), icmp(p, x, zext(c))).when(notSigned)
	t.add(icmp(p, trunc(x).with(nsw), c), icmp(p, x, sext(c)))
	t.add(icmp(p, and(zext(x).once(), c).once(), d), icmp(p, and(x, trunc(c)), trunc(d))).when(func(m *match) bool {
		return isEquality(m) && isGoodWidth(m.width(x)) && m.facts(d).FitsUnsigned(m.width(x))
	})

	t.add(icmp(p, add(x, c), d), icmp(p, x, sub(d, c))).when(func(m *match) bool { return isEquality(m) && m.root.Operand(0).HasOneUse() })
	t.add(icmp(p, add(x, c).with(nsw).once(), d), icmp(p, x, sub(d, c))).when(func(m *match) bool { return notUnsigned(m) && m.cannotWrap(ir.OpSub, nsw, d, c) })
	t.add(icmp(p, add(x, c).with(nuw).once(), d), icmp(p, x, sub(d, c))).when(func(m *match) bool { return notSigned(m) && m.cannotWrap(ir.OpSub, nuw, d, c) })
	t.add(icmp(p, xor(x, c).once(), d), icmp(p, x, xor(c, d))).when(isEquality)
	t.add(icmp(p, sub(c, x).once(), d), icmp(p, x, sub(c, d))).when(isEquality)
	t.add(icmp(p, sub(x, y).once(), zero), icmp(p, x, y)).when(isEquality)
	t.add(icmp(p, xor(x, y).once(), zero), icmp(p, x, y)).when(isEquality)
	t.add(icmp(p, sub(x, y).with(nsw).once(), zero), icmp(p, x, y)).when(notUnsigned)
	t.add(icmp(sgt, sub(x, y).with(nsw).once(), ones), icmp(sge, x, y))
	t.add(icmp(slt, sub(x, y).with(nsw).once(), one), icmp(sle, x, y))
	t.add(icmp(p, add(x, y), x), icmp(p, y, zero)).when(isEquality)
	t.add(icmp(p, add(x, y).with(nsw), x), icmp(p, y, zero)).when(notUnsigned)
	t.add(icmp(p, add(x, y).with(nuw), x), icmp(p, y, zero)).when(notSigned)
	t.add(icmp(p, add(x, y), add(x, z)), icmp(p, y, z)).when(isEquality)
	t.add(icmp(p, add(x, y).with(nsw), add(x, z).with(nsw)), icmp(p, y, z)).when(notUnsigned)
	t.add(icmp(p, add(x, y).with(nuw), add(x, z).with(nuw)), icmp(p, y, z)).when(notSigned)
	t.add(icmp(p, sub(x, y), x), icmp(p, y, zero)).when(isEquality)
	t.add(icmp(sle, add(x, one).with(nsw).once(), y), icmp(slt, x, y))
	t.add(icmp(sgt, add(x, one).with(nsw).once(), y), icmp(sge, x, y))
	t.add(icmp(ule, add(x, one).with(nuw).once(), y), icmp(ult, x, y))
	t.add(icmp(ugt, add(x, one).with(nuw).once(), y), icmp(uge, x, y))
	t.add(icmp(slt, add(x, ones).with(nsw).once(), y), icmp(sle, x, y))
	t.add(icmp(sge, add(x, ones).with(nsw).once(), y), icmp(sgt, x, y))
	t.add(icmp(p, not(x), not(y)), icmp(p, x, y).by(swapped))
	t.add(icmp(p, not(x).once(), c), icmp(p, x, not(c)).by(swapped))

	t.add(icmp(p, and(x, c), c), icmp(p, and(x, c), zero).by(inverse)).when(all(isEquality, powerOfTwo(c)))
	signBit := number(func(m *match) int64 { return analysis.MinSigned(m.width(c)) })
	isSignBit := func(m *match) bool { return m.signed(c) == analysis.MinSigned(m.width(c)) }
	t.add(icmp(ne, and(x, c).once(), zero), icmp(slt, x, zero)).when(isSignBit)
	t.add(icmp(eq, and(x, c).once(), zero), icmp(sgt, x, ones)).when(isSignBit)
	t.add(icmp(p, and(lshr(x, c).once(), d).once(), zero), icmp(p, and(x, shl(d, c)), zero)).when(isEquality)
	t.add(icmp(eq, lshr(x, c).once(), zero), icmp(ult, x, shl(one, c)))
	t.add(icmp(ne, lshr(x, c).once(), zero), icmp(uge, x, shl(one, c)))
	t.add(icmp(p, shl(x, y).with(nuw), zero), icmp(p, x, zero)).when(isEquality)
	t.add(icmp(p, shl(x, y).with(nsw), zero), icmp(p, x, zero)).when(notUnsigned)
	t.add(icmp(p, shl(x, z).with(nuw), shl(y, z).with(nuw)), icmp(p, x, y)).when(notSigned)
	t.add(icmp(p, shl(x, z).with(nsw), shl(y, z).with(nsw)), icmp(p, x, y))
	t.add(icmp(p, ashr(x, y).with(exact), zero), icmp(p, x, zero))
	t.add(icmp(p, ashr(x, c).with(exact).once(), d), icmp(p, x, shl(d, c))).when(func(m *match) bool { return m.cannotWrap(ir.OpShl, nsw, d, c) })
	t.add(icmp(p, ashr(x, z).with(exact).once(), ashr(y, z).with(exact).once()), icmp(p, x, y))
	t.add(icmp(p, lshr(x, y).with(exact), zero), icmp(p, x, zero)).when(isEquality)
	t.add(icmp(p, sdiv(x, y).with(exact), zero), icmp(p, x, zero)).when(isEquality)
	t.add(icmp(p, mul(x, c).with(nsw), zero), icmp(p, x, zero)).when(func(m *match) bool { return m.signed(c) > 0 })
	t.add(icmp(p, srem(x, c).once(), zero), icmp(p, and(x, add(c, ones)), zero)).when(all(isEquality, powerOfTwo(c)))
	t.add(icmp(p, srem(x, c).once(), d), icmp(p, and(x, or(add(c, ones), signBit)), d)).when(func(m *match) bool {
		return isEquality(m) && m.isPowerOfTwo(c) && m.signed(c) > 0 && m.signed(d) > 0
	})
	t.add(icmp(eq, udiv(x, y).once(), zero), icmp(ult, x, y))
	t.add(icmp(ult, udiv(x, c).once(), d), icmp(ult, x, mul(c, d))).when(func(m *match) bool { return m.cannotWrap(ir.OpMul, nuw, c, d) })
	t.add(icmp(ugt, udiv(x, c).once(), d), icmp(uge, x, mul(c, add(d, one)))).when(func(m *match) bool {
		return m.unsigned(c) != 0 && m.unsigned(d) < analysis.Mask(m.width(c))/m.unsigned(c)
	})
	// These are how C asks whether a product overflows.
	t.custom(icmp(ne, udiv(mul(x, y), x).once(), y), func(m *match) *ir.Value { return m.compareHighHalf(ne) })
	t.custom(icmp(eq, udiv(mul(x, y), x).once(), y), func(m *match) *ir.Value { return m.compareHighHalf(eq) })
	t.custom(icmp(ugt, x, udiv(ones, y).once()), func(m *match) *ir.Value { return m.compareHighHalf(ne) })
	t.custom(icmp(ule, x, udiv(ones, y).once()), func(m *match) *ir.Value { return m.compareHighHalf(eq) })

	// One arm's answer is known, so the select becomes logic.
	decided := func(arm pattern) func(*match) bool {
		return func(m *match) bool {
			return m.at(y).IsConstant() && m.Decide(m.predicate(), m.at(arm), m.at(y)) != analysis.Maybe
		}
	}
	t.add(icmp(p, choice(a, c, d), y), choice(a, icmp(p, c, y), icmp(p, d, y))).when(decided(c))
	t.add(icmp(p, choice(a, x, z), c), choice(a, icmp(p, x, c), icmp(p, z, c))).when(func(m *match) bool {
		return isChoiceOfNumbers(m.root.Operand(0))
	})
	t.add(icmp(p, choice(a, x, z).once(), y), choice(a, icmp(p, x, y), icmp(p, z, y))).when(decided(x))
	t.add(icmp(p, choice(a, x, z).once(), y), choice(a, icmp(p, x, y), icmp(p, z, y))).when(decided(z))
	for _, threeWay := range [...]struct {
		id   ir.Intrinsic
		less ir.Predicate
	}{{ir.IntrinsicSCmp, slt}, {ir.IntrinsicUCmp, ult}} {
		t.custom(icmp(p, call(threeWay.id, x, y), c), func(m *match) *ir.Value {
			return CompareOrdering(&m.f.B, m.predicate(), threeWay.id, m.at(x), m.at(y), m.at(c))
		})
		// This is how clang writes <=>.
		t.custom(choice(icmp(eq, x, y), zero, choice(icmp(threeWay.less, x, y), ones, one).once()), func(m *match) *ir.Value {
			if result, operand := m.root.Type(), m.at(x).Type(); result.IsInt() && result != ir.I1 && operand.IsInt() {
				return m.f.Intrinsic(threeWay.id, []*ir.Type{result, operand}, result, m.at(x), m.at(y))
			}
			return nil
		})
	}
	t.add(icmp(p, x, y).unswapped(), icmp(p, x, y).by(unsigned)).when(func(m *match) bool {
		return m.predicate().IsSigned() && isInteger(m) && m.facts(x).IsNonNegative() && m.facts(y).IsNonNegative()
	})
}

// isChoiceOfNumbers reports whether v is a short chain of selects among integer constants, as <=> of floats is.
func isChoiceOfNumbers(v *ir.Value) bool {
	const longest = 3
	for range longest {
		choice := edit.Made(v, ir.OpSelect)
		if choice == nil || choice.Operand(1).Kind() != ir.KindInt {
			return false
		} else if v = choice.Operand(2); v.Kind() == ir.KindInt {
			return true
		}
	}
	return false
}

// compareHighHalf compares with zero the bits of the unsigned x*y that do not fit.
func (m *match) compareHighHalf(p ir.Predicate) *ir.Value {
	b, t := &m.f.B, m.at(x).Type()
	if t.IsVector() {
		return nil
	}
	wide := ir.IntType(2 * t.Bits())
	product := b.BinaryFlags(ir.OpMul, nuw, b.ZExt(m.at(x), wide), b.ZExt(m.at(y), wide))
	return b.ICmp(p, b.Trunc(b.LShr(product, b.Int(wide, int64(t.Bits()))), t), ir.Zero(t))
}

// CompareOrdering turns icmp p of the -1, 0 or 1 of a three-way comparison with a constant into a comparison of its operands.
// It returns nil if no one predicate will do.
func CompareOrdering(b *ir.Builder, p ir.Predicate, threeWay ir.Intrinsic, x, y, constant *ir.Value) *ir.Value {
	var result ir.Predicate
	less, bound := slt, analysis.OfLeaf(constant)
	if threeWay == ir.IntrinsicUCmp {
		less = ult
	}
	for i, outcome := range [...]ir.Predicate{less, eq, less.Swapped()} {
		if ordering := analysis.Exactly(uint64(i-1), bound.Width); analysis.Compare(p, &ordering, &bound) != analysis.Always {
			continue
		} else if result == 0 {
			result = outcome
		} else if result, _ = analysis.Either(result, outcome); result == 0 {
			return nil
		}
	}
	if result == 0 {
		return nil
	}
	return b.ICmp(result, x, y)
}
