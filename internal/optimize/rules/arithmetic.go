package rules

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/ir"
)

func sums(t *table) {
	t.add(add(x, zero), x)
	t.add(add(a, b), xor(a, b))
	t.add(add(add(x, c).with(nsw), d).with(nsw), add(x, add(c, d)).with(nsw).keeping(nuw)).when(func(m *match) bool { return m.cannotWrap(ir.OpAdd, nsw, c, d) })
	t.add(add(add(x, c), d), add(x, add(c, d)).keeping(nuw))
	t.add(add(or(x, c).with(disjoint), d), add(x, add(c, d)))
	t.add(add(sub(c, x), d), sub(add(c, d), x))
	t.add(add(not(x), c), sub(add(c, ones), x))
	t.add(add(zext(a), ones), sext(not(a)))
	t.add(add(sext(a), one), zext(not(a)))
	t.add(add(zext(add(x, c).with(nuw)), d), zext(x)).when(func(m *match) bool { return m.signed(d) == -int64(m.unsigned(c)) })
	t.add(add(x, x), shl(x, one).keeping(nsw|nuw)).when(func(m *match) bool { return m.rootWidth() > 1 })
	t.add(add(sub(x, y), y), x)
	t.add(add(x, neg(y)), sub(x, y).keeping(nsw))
	t.add(add(x, not(x)), ones)
	t.add(add(sub(x, y), sub(y, z)), sub(x, z))
	t.add(add(add(x, c).once(), add(y, d).once()), add(add(x, y), add(c, d)))
	t.add(add(mul(x, c).once(), x), mul(x, add(c, one)))
	t.add(add(mul(x, c).once(), mul(x, d).once()), mul(x, add(c, d)))
	t.add(add(mul(x, y).once(), mul(x, z).once()), mul(x, add(y, z)))
	t.add(add(shl(x, c).once(), shl(y, c).once()), shl(add(x, y), c).keeping(nuw))
	t.add(add(and(x, y), or(x, y)), add(x, y))
	t.add(add(x, y), or(x, y).with(disjoint)).when(func(m *match) bool { return m.facts(y).Zeros != 0 && m.facts(x).MayBeSet()&m.facts(y).MayBeSet() == 0 })

	t.add(sub(x, zero), x)
	t.add(sub(x, x), zero)
	t.add(sub(a, b), xor(a, b))
	t.add(sub(x, c).with(nsw), add(x, neg(c)).with(nsw)).when(func(m *match) bool { return m.signed(c) != analysis.MinSigned(m.rootWidth()) })
	t.add(sub(x, c), add(x, neg(c)))
	t.add(sub(ones, x), not(x))
	t.add(sub(c, add(x, d)), sub(sub(c, d), x))
	t.add(sub(c, sub(d, x)), add(x, sub(c, d)))
	t.add(sub(c, not(x)), add(x, add(c, one)))
	t.add(neg(zext(a)), sext(a))
	t.add(neg(sext(a)), zext(a))
	t.add(neg(sub(x, y).once()), sub(y, x).keeping(nsw))
	t.add(neg(mul(x, c).once()), mul(x, neg(c)))
	t.add(sub(add(x, y), y), x)
	t.add(sub(or(x, y).with(disjoint), y), x)
	t.add(sub(x, add(x, y)), neg(y))
	t.add(sub(x, sub(x, y)), y)
	t.add(sub(sub(x, y), x), neg(y))
	t.add(sub(x, neg(y)), add(x, y))
	t.add(sub(not(x), not(y)), sub(y, x))
	t.add(sub(add(x, y), add(x, z)), sub(y, z))
	t.add(sub(sub(x, z), sub(y, z)), sub(x, y))
	t.add(sub(sub(x, y), sub(x, z)), sub(z, y))
	t.add(sub(add(x, c).once(), add(y, d).once()), add(sub(x, y), sub(c, d)))
	t.add(sub(x, and(x, c)), and(x, not(c)))
	t.add(sub(mul(x, c).once(), x), mul(x, add(c, ones)))
	t.add(sub(mul(x, c).once(), mul(y, c).once()), mul(sub(x, y), c))
	t.add(sub(shl(x, c).once(), shl(y, c).once()), shl(sub(x, y), c))
}

func products(t *table) {
	t.add(mul(x, zero), zero)
	t.add(mul(x, one), x)
	t.add(mul(a, b), and(a, b))
	t.add(mul(x, ones), neg(x).keeping(nsw))
	t.add(mul(mul(x, c), d), mul(x, mul(c, d)).keeping(nuw))
	t.add(mul(shl(x, c).once(), d), mul(x, shl(d, c)).keeping(nuw))
	t.add(mul(add(mul(x, c).once(), d).once(), e), add(mul(x, mul(c, e)), mul(d, e)))
	t.add(mul(sdiv(x, y).with(exact), y), x)
	t.add(mul(udiv(x, y).with(exact), y), x)
	t.add(mul(x, c), shl(x, log2(c)).keeping(nsw|nuw)).when(func(m *match) bool { return m.isPowerOfTwo(c) && m.signed(c) > 0 })
	t.add(mul(x, c), shl(x, log2(c))).when(powerOfTwo(c))
	t.add(mul(neg(x), c), mul(x, neg(c)))
	t.add(mul(neg(x), neg(y)), mul(x, y))
	t.add(mul(x, shl(one, y).once()), shl(x, y).keeping(nuw))
	t.add(mul(x, zext(a).once()), choice(a, x, zero))
}

func quotients(t *table) {
	for _, divide := range [...]func(x, y pattern) pattern{udiv, sdiv} {
		t.add(divide(x, one), x)
		t.add(divide(zero, x), zero)
		t.add(divide(x, x), one)
	}
	for _, remainder := range [...]func(x, y pattern) pattern{urem, srem} {
		t.add(remainder(x, one), zero)
		t.add(remainder(zero, x), zero)
		t.add(remainder(x, x), zero)
		t.add(remainder(remainder(x, y), y), remainder(x, y))
	}
	t.add(udiv(mul(x, y).with(nuw), y), x)
	t.add(sdiv(mul(x, y).with(nsw), y), x)
	t.add(urem(mul(x, y).with(nuw), y), zero)
	t.add(srem(mul(x, y).with(nsw), y), zero)
	t.add(udiv(x, c), lshr(x, log2(c)).keeping(exact)).when(powerOfTwo(c))
	t.add(urem(x, c), and(x, add(c, ones))).when(powerOfTwo(c))
	t.add(udiv(x, shl(one, y)), lshr(x, y))
	t.add(urem(x, shl(one, y)), and(x, add(shl(one, y), ones)))
	t.add(udiv(udiv(x, c), d), udiv(x, mul(c, d))).when(func(m *match) bool { return m.cannotWrap(ir.OpMul, nuw, c, d) })
	t.add(sdiv(sdiv(x, c), d), sdiv(x, mul(c, d))).when(func(m *match) bool {
		return m.signed(c) > 0 && m.signed(d) > 0 && m.cannotWrap(ir.OpMul, nsw, c, d)
	})
	t.add(sdiv(x, ones), neg(x).with(nsw))
	t.add(srem(x, ones), zero)
	t.add(sdiv(x, c).with(exact), ashr(x, log2(c)).with(exact)).when(func(m *match) bool { return m.isPowerOfTwo(c) && m.signed(c) > 0 })
	t.add(sdiv(shl(x, c).with(nsw), d), x).when(func(m *match) bool { return m.signed(d) > 0 && m.unsigned(c) < 63 && m.signed(d) == 1<<m.unsigned(c) })
	t.add(sdiv(x, y), udiv(x, y).keeping(exact)).when(nonNegative(x, y))
	t.add(srem(x, y), urem(x, y)).when(nonNegative(x, y))
	t.add(urem(x, y), x).when(func(m *match) bool { return m.holds(ult, x, y) })
	t.add(srem(x, c), x).when(func(m *match) bool {
		return m.signed(c) > 0 && m.facts(x).Max < m.signed(c) && m.facts(x).Min > -m.signed(c)
	})
	t.add(udiv(x, y), zero).when(func(m *match) bool { return m.holds(ult, x, y) })
	// Processors divide 32 bits several times faster than 64.
	for _, opcode := range [...]ir.Opcode{ir.OpUDiv, ir.OpURem} {
		t.custom(op(opcode, x, y), func(m *match) *ir.Value {
			half := m.rootWidth() / 2
			if !isGoodWidth(half) || half == 8 || half == 16 || !m.facts(x).FitsUnsigned(half) || !m.facts(y).FitsUnsigned(half) {
				return nil
			}
			b, narrow := &m.f.B, m.root.Type().WithScalar(ir.IntType(half))
			return b.ZExt(b.Binary(opcode, b.Trunc(m.at(x), narrow), b.Trunc(m.at(y), narrow)), m.root.Type())
		})
	}
}

func shifts(t *table) {
	sumFits := func(m *match) bool {
		width := uint64(m.rootWidth())
		return m.unsigned(c) < width && m.unsigned(d) < width-m.unsigned(c)
	}
	less := func(x, y pattern) func(*match) bool {
		return func(m *match) bool { return m.unsigned(x) < m.unsigned(y) }
	}
	for _, shift := range [...]func(x, y pattern) pattern{shl, lshr, ashr} {
		t.add(shift(x, zero), x)
		t.add(shift(zero, x), zero)
		t.add(shift(shift(x, c), d), shift(x, add(c, d)).keeping(nsw|nuw|exact)).when(sumFits)
	}
	t.add(ashr(ones, x), ones)
	t.add(lshr(shl(x, y).with(nuw), y), x)
	t.add(ashr(shl(x, y).with(nsw), y), x)
	t.add(lshr(shl(x, c).with(nuw), d), shl(x, sub(c, d)).with(nuw)).when(less(d, c))
	t.add(lshr(shl(x, c).with(nuw), d), lshr(x, sub(d, c))).when(less(c, d))
	t.add(ashr(shl(x, c).with(nsw), d), shl(x, sub(c, d)).with(nsw)).when(less(d, c))
	t.add(ashr(shl(x, c).with(nsw), d), ashr(x, sub(d, c))).when(less(c, d))
	t.add(lshr(shl(x, c), c), and(x, lshr(ones, c)))
	t.add(lshr(shl(x, c).once(), d), and(lshr(x, sub(d, c)), lshr(ones, d))).when(less(c, d))
	for _, right := range [...]func(x, y pattern) pattern{lshr, ashr} {
		t.add(shl(right(x, y).with(exact), y), x)
		t.add(shl(right(x, c).with(exact), d), shl(x, sub(d, c))).when(less(c, d))
		t.add(shl(right(x, c).with(exact), d), right(x, sub(c, d)).with(exact)).when(less(d, c))
		t.add(shl(right(x, c).once(), c), and(x, shl(ones, c)))
	}
	t.add(shl(mul(x, c).once(), d), mul(x, shl(c, d)).keeping(nuw))
	t.add(ashr(shl(zext(x), c), c), sext(x)).when(func(m *match) bool { return m.signed(c) == int64(m.rootWidth()-m.width(x)) })
	t.add(lshr(ashr(x, y), c), lshr(x, c)).when(isSignShift)
	t.add(ashr(x, y), lshr(x, y).keeping(exact)).when(nonNegative(x))
	// A variable that was packed beside another comes apart again.
	t.add(lshr(or(shl(x, c).with(nuw), y), c), x).when(func(m *match) bool { return m.facts(y).UMax>>m.unsigned(c) == 0 })
	t.add(lshr(or(x, y), c), lshr(x, c)).when(func(m *match) bool { return m.facts(y).UMax>>m.unsigned(c) == 0 })
	t.add(lshr(or(x, c).once(), d), or(lshr(x, d), lshr(c, d)))
	t.add(lshr(and(x, c).once(), d), and(lshr(x, d), lshr(c, d)))
}

// isSignShift reports whether c shifts the sign bit down to the lowest.
func isSignShift(m *match) bool { return m.unsigned(c) == uint64(m.width(c)-1) }
