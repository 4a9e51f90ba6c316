package random

import (
	"fmt"
	"math/big"

	"github.com/lathe-ir/lathe/ir"
)

// This file writes expressions on integers, and on vectors of them.

func (g *generator) integer(t *ir.Type, depth int) value {
	next := func() value { return g.operand(t, depth) }
	switch choice := g.IntN(20); {
	case choice < 6:
		return g.op(g.word("add add sub mul and and or xor"), next(), next())
	case choice < 8:
		return g.op(g.word("shl lshr ashr"), next(), g.below(t, width(t), depth))
	case choice == 8:
		return g.division(t, depth)
	case choice < 11 || width(t) == 1 && choice < 15:
		return g.resize(g.comparison(maskFor(t), depth), t)
	case choice == 11:
		return g.flagged(t, depth)
	case choice == 12:
		return g.guarded(t, depth)
	case choice < 15:
		return g.idiom(t, depth)
	}
	return g.integerIntrinsic(t, depth)
}

// below returns numbers that are less than limit, and that are not negative.
func (g *generator) below(t *ir.Type, limit, depth int) value {
	if width(t) < 12 {
		limit = min(limit, 1<<(width(t)-1))
	}
	switch {
	case g.oneIn(2):
		return g.lanewise(t, func() value { return number(t.Scalar(), g.Int64N(int64(limit))) })
	case t.IsVector() && g.oneIn(3):
		return g.reshape(g.below(t.Elem(), limit, depth), t)
	case limit&(limit-1) == 0:
		return g.op("and", g.operand(t, depth), number(t, int64(limit-1)))
	}
	return g.op("urem", g.operand(t, depth), number(t, int64(limit)))
}

// divisor returns numbers that are neither zero nor minus one, of at least two bits.
func (g *generator) divisor(t *ir.Type, depth int) value {
	if g.oneIn(3) {
		return g.op("or", g.op("and", g.operand(t, depth), number(t, -2)), number(t, 2))
	}
	return g.lanewise(t, func() value {
		c := ir.ConstBigInt(t.Scalar(), pick(g, randomInteger(g.Rand, width(t)), big.NewInt(pick[int64](g, 3, 5, 6, 7, 10, 14, 100, -3, -7))))
		if n, ok := c.IntValue(); ok && (n == 0 || n == -1) {
			return number(t.Scalar(), 1)
		}
		return literal(c)
	})
}

func (g *generator) division(t *ir.Type, depth int) value {
	x := g.operand(t, depth)
	if width(t) == 1 {
		return g.op(g.word("udiv urem"), x, number(t, 1))
	}
	y, sign := g.divisor(t, depth), g.word("s u")
	switch g.IntN(6) {
	case 0:
		return g.op(sign+"div exact", g.op("sub", x, g.op(sign+"rem", x, y)), y)
	case 1:
		return g.resize(g.compare("icmp "+g.word("eq ne"), g.op(sign+"rem", x, y), number(t, 0)), t)
	case 2:
		g.keep(g.op(sign+"div", x, y))
	}
	return g.op(sign+g.word("div rem"), x, y)
}

func (g *generator) intPredicate() string {
	return "icmp " + g.word("eq ne eq ne ugt uge ult ule sgt sge slt sle")
}

// comparison returns an i1, or a vector of them.
func (g *generator) comparison(mask *ir.Type, depth int) value {
	t := g.like(mask, g.element())
	switch x := g.operand(t, depth); {
	case t.Scalar().IsFloat():
		return g.floatTest(x, depth)
	case t.Scalar().IsInt() && g.oneIn(4):
		return g.compare(g.intPredicate(), x, number(t, pick[int64](g, 0, 0, 0, -1, 1)))
	default:
		return g.compare(g.intPredicate(), x, g.operand(t, depth))
	}
}

func (g *generator) condition(mask *ir.Type, depth int) value {
	switch g.IntN(6) {
	case 0, 1:
		return g.operand(mask, depth)
	case 2:
		x, y := g.comparison(mask, 0), g.comparison(mask, 0)
		return pick(g, func() value { return g.op(g.word("and or xor"), x, y) },
			func() value { return g.choose(x, y, number(mask, 0)) }, func() value { return g.choose(x, number(mask, 1), y) })()
	}
	return g.comparison(mask, depth)
}

// flagged writes an operation with a promise, on operands that keep it.
func (g *generator) flagged(t *ir.Type, depth int) value {
	half := int64(width(t)+1) / 2
	if half < 2 {
		return g.operand(t, depth)
	}
	narrow := t.WithScalar(ir.IntType(width(t) / 2))
	extended := func(extension string) value { return g.cast(extension, g.operand(narrow, depth), t) }
	switch g.IntN(9) {
	case 0:
		return g.op(g.word("add mul")+" nuw", extended("zext"), extended("zext"))
	case 1:
		return g.op(g.word("add sub mul")+" nsw", extended("sext"), extended("sext"))
	case 2:
		return g.op("shl nuw", extended("zext"), g.below(t, int(half)+1, depth))
	case 3:
		return g.op("shl nsw", extended("sext"), g.below(t, int(half)+1, depth))
	case 4:
		return g.op("or disjoint", g.op("shl", g.operand(t, depth), number(t, half)), extended("zext"))
	case 5:
		return g.op(g.word("lshr ashr")+" exact", g.op("shl", g.operand(t, depth), number(t, half)), g.below(t, int(half)+1, depth))
	case 6:
		positive := g.op("lshr", g.operand(t, depth), number(t, 1))
		return g.resize(g.compare("icmp samesign "+g.word("ult ugt sle sge"), positive, extended("zext")), t)
	case 7:
		return g.cast("zext nneg", g.op("and", g.operand(narrow, depth), g.below(narrow, 128, depth)), t)
	}
	wide := t.WithScalar(ir.IntType(2 * width(t)))
	if spare := number(wide, int64(width(t))); g.oneIn(2) {
		return g.cast("trunc nuw", g.op("lshr", g.operand(wide, 0), spare), t)
	} else {
		return g.cast("trunc nsw", g.op("ashr", g.operand(wide, 0), spare), t)
	}
}

// guarded computes what may be poison, and then selects something else where it is.
func (g *generator) guarded(t *ir.Type, depth int) value {
	x, y := g.operand(t, depth), g.operand(t, depth)
	var risky, poisoned value
	switch choice := g.IntN(4); {
	case choice == 0 && width(t) > 2:
		y = g.op("and", y, number(t, int64(width(t))|127))
		risky, poisoned = g.op(g.word("shl lshr ashr"), x, y), g.compare("icmp uge", y, number(t, int64(width(t))))
	case choice == 1:
		risky, poisoned = g.intrinsic(t, g.word("ctlz cttz"), x, "i1 true"), g.compare("icmp eq", x, number(t, 0))
	default:
		sign, opcode := g.word("s u"), g.word("add sub mul")
		poisoned = g.member(g.withOverflow(sign+opcode, x, y), 1)
		risky = g.op(fmt.Sprintf("%s n%sw", opcode, sign), x, y)
	}
	if g.oneIn(3) {
		risky = g.emit(t, "freeze %v", risky)
	}
	return g.choose(poisoned, g.operand(t, 0), risky)
}

func (g *generator) withOverflow(operation string, x, y value) value {
	return g.intrinsic(ir.StructType(x.Type, maskFor(x.Type)), operation+".with.overflow", x, y)
}

func (g *generator) integerIntrinsic(t *ir.Type, depth int) value {
	x, bits := g.operand(t, depth), width(t)
	next := func() value { return g.operand(t, depth) }
	switch choice := g.IntN(14); {
	case choice < 3:
		return g.intrinsic(t, g.word("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat"), x, next())
	case choice < 5:
		return g.intrinsic(t, g.word("ctlz cttz abs"), x, "i1 false")
	case choice == 5 && bits%16 == 0:
		return g.intrinsic(t, "bswap", x)
	case choice < 7:
		return g.intrinsic(t, g.word("ctpop bitreverse"), x)
	case choice < 9 && (bits <= 128 || bits == 256):
		return g.intrinsic(t, g.word("fshl fshr"), x, pick(g, x, next()), next())
	case choice == 9 && bits > 1:
		y := g.operand(g.like(t, g.integerElement()), depth)
		return g.intrinsic(t, g.word("scmp ucmp"), y, g.operand(y.Type, depth))
	case choice == 10 && bits > 1:
		if bits*lanes(t) <= 64 && g.oneIn(2) {
			return g.intrinsic(t, "clmul", x, next())
		}
		return g.intrinsic(t, g.word("sshl.sat ushl.sat"), x, g.below(t, bits, depth))
	case choice == 11 && bits >= 8 && bits <= 64 && lanes(t) <= 4:
		return g.fixedPoint(x, depth)
	}
	pair := g.withOverflow(g.word("sadd uadd ssub usub smul umul"), x, next())
	if g.oneIn(2) {
		g.keep(g.member(pair, 0))
		return g.resize(g.member(pair, 1), t)
	}
	g.keep(g.member(pair, 1))
	return g.member(pair, 0)
}

func (g *generator) fixedPoint(x value, depth int) value {
	t, sign, scale := x.Type, g.word("s u"), g.IntN(width(x.Type)-1)
	switch g.IntN(4) {
	case 0:
		return g.intrinsic(t, sign+"mul.fix.sat", x, g.operand(t, depth), fmt.Sprint("i32 ", scale))
	case 1:
		return g.intrinsic(t, sign+"div.fix.sat", x, g.divisor(t, depth), fmt.Sprint("i32 ", scale))
	case 2: // without saturation, overflow is undefined
		return g.intrinsic(t, sign+"mul.fix", g.op("lshr", x, number(t, 5)), g.below(t, 16, depth), fmt.Sprint("i32 ", scale))
	}
	return g.intrinsic(t, sign+"div.fix", g.op("lshr", x, number(t, int64(scale+1))), g.divisor(t, depth), fmt.Sprint("i32 ", scale))
}

// idiom writes a tree that one instruction can do, or that just fails to be one.
func (g *generator) idiom(t *ir.Type, depth int) value {
	if width(t) > 64 || width(t) < 8 {
		return g.operand(t, depth)
	}
	switch {
	case !t.IsVector() && !g.oneIn(4):
		return g.bitTrick(t, depth)
	case width(t) <= 32 && g.oneIn(2):
		return g.narrowed(t, depth)
	}
	return g.widened(t, depth)
}

// near returns x, or now and then a number beside it.
func (g *generator) near(t *ir.Type, x int64) value {
	return number(t, x+pick[int64](g, 0, 0, 0, 0, 0, 0, 1, -1))
}

// extender returns a maker of extended operands, which mostly have the same extension.
func (g *generator) extender(from, to *ir.Type, depth int) func() value {
	extension := g.word("zext zext sext")
	return func() value {
		if g.oneIn(8) {
			return pick(g, g.resize(g.operand(from, 0), to), number(to, pick[int64](g, 3, 127, 128, 255, 32767, 32768, -32768, 65535, -1)))
		}
		return g.resize(g.operand(from, depth), to, extension)
	}
}

func (g *generator) narrowed(t *ir.Type, depth int) value {
	bits := int64(width(t))
	wide := t.WithScalar(ir.IntType(pick(g, 2*width(t), max(32, 2*width(t)))))
	extended := g.extender(t, wide, depth)
	var v value
	switch g.IntN(4) {
	case 0:
		v = g.op(g.word("lshr lshr ashr"), g.op("mul", extended(), extended()), g.near(wide, bits))
	case 1:
		terms := []value{extended(), extended(), g.near(wide, 1)}
		g.Shuffle(len(terms), func(i, j int) { terms[i], terms[j] = terms[j], terms[i] })
		v = g.op("lshr", g.op("add", g.op("add", terms[0], terms[1]), terms[2]), g.near(wide, 1))
	case 2:
		v = g.intrinsic(wide, "usub.sat", extended(), g.operand(wide, 0))
	default:
		low := pick(g, 0, -int64(1)<<(bits-1))
		bounds := []func(){
			func() { v = g.intrinsic(wide, "smax", v, g.near(wide, low)) },
			func() { v = g.intrinsic(wide, g.word("smin smin umin"), v, g.near(wide, low+1<<bits-1)) },
		}
		v = g.op("sub", extended(), extended())
		first := g.IntN(2)
		bounds[first]()
		bounds[1-first]()
	}
	return g.cast("trunc", v, t)
}

func (g *generator) widened(t *ir.Type, depth int) value {
	narrow := t.WithScalar(ir.IntType(max(4, pick(g, width(t)/2, width(t)/2, width(t)/4))))
	extended := g.extender(narrow, t, depth)
	switch choice := g.IntN(5); {
	case choice == 0:
		return g.intrinsic(t, "abs", g.op("sub", extended(), extended()), "i1 false")
	case choice == 1:
		x, y := g.operand(narrow, depth), g.operand(narrow, depth)
		a, b := g.cast("zext", x, t), g.cast("zext", y, t)
		return g.choose(g.compare(pick(g, "icmp ugt", g.intPredicate()), x, y), g.op("sub", a, b), g.op("sub", b, a))
	case choice == 2 && t.IsVector() && t.Len() <= 16:
		pairs := ir.VectorType(2*t.Len(), narrow.Elem())
		x, y := g.operand(pairs, 0), g.operand(pairs, 0)
		every := func(v value, parity int) value {
			return g.cast("sext", g.shuffle(v, value{pairs, "poison"}, t.Len(), func(i int) int { return 2*i + parity }), t)
		}
		return g.op("add", g.op("mul", every(x, 0), every(y, 0)), g.op("mul", every(x, 1), every(y, pick(g, 1, 1, 1, 0))))
	case choice == 3:
		return extended()
	}
	return g.op("mul", extended(), extended())
}

func (g *generator) bitTrick(t *ir.Type, depth int) value {
	x, bits := g.operand(t, depth), width(t)
	bit := func() value { return g.op("shl", number(t, 1), g.below(t, bits, 0)) }
	switch g.IntN(9) {
	case 0:
		return g.op(g.word("and xor or"), x, g.op("add", x, g.near(t, -1)))
	case 1:
		return g.op("and", x, g.op("sub", g.near(t, 0), x))
	case 2:
		return g.op(g.word("and or xor"), x, g.op("xor", pick(g, bit, func() value { return g.operand(t, 0) })(), number(t, -1)))
	case 3:
		return g.op("and", g.op("lshr", x, g.below(t, bits, 0)), g.op("add", bit(), number(t, -1)))
	case 4:
		return g.resize(g.compare("icmp "+g.word("eq ne"), g.op("and", x, bit()), number(t, 0)), t)
	case 5:
		return g.op(g.word("or xor"), x, bit())
	case 6:
		return g.op("add", g.op("add", g.op("shl", x, number(t, g.Int64N(5))), g.operand(t, 0)), g.constant(t))
	case 7:
		return g.op(g.word("add sub"), x, g.resize(g.comparison(ir.I1, 0), t))
	}
	y := g.operand(t, 0)
	return g.choose(g.compare(g.intPredicate(), x, y), pick(g, x, g.op("sub", x, y)), pick(g, y, g.constant(t)))
}
