package random

import (
	"fmt"

	"github.com/lathe-ir/lathe/ir"
)

// This file writes the operations that work across lanes.

// shuffle makes n lanes. A negative source is poison.
func (g *generator) shuffle(x, y value, n int, source func(i int) int) value {
	mask := vectorOf(ir.VectorType(n, ir.I32), func(i int) value {
		if from := source(i); from >= 0 {
			return number(ir.I32, int64(from))
		}
		return value{ir.I32, "poison"}
	})
	return g.emit(ir.VectorType(n, x.Elem()), "shufflevector %s", list(x, y, mask))
}

// reshape gives v the shape of t, and leaves its element type.
func (g *generator) reshape(v value, t *ir.Type) value {
	switch {
	case v.IsVector() == t.IsVector() && lanes(v.Type) == lanes(t):
		return v
	case !t.IsVector():
		return g.emit(v.Elem(), "extractelement %v, %v", v, g.index(v.Len()))
	case !v.IsVector():
		all := ir.VectorType(t.Len(), v.Type)
		return g.shuffle(g.emit(all, "insertelement %v poison, %v, i64 0", all, v), value{all, "poison"}, t.Len(), func(int) int { return 0 })
	}
	return g.shuffle(v, value{v.Type, "poison"}, t.Len(), g.pattern(v.Len(), v.Len()))
}

func (g *generator) index(length int) value {
	t := pick(g, ir.I64, ir.I64, ir.I32, ir.I8)
	if g.oneIn(4) {
		return g.below(t, length, 0)
	}
	return number(t, g.Int64N(int64(length)))
}

// pattern returns a way of choosing among total lanes, of which n are in each source.
func (g *generator) pattern(n, total int) func(int) int {
	start, step, flip := g.IntN(total), pick(g, 0, 1, 1, 2, 3, 4), g.IntN(8)
	group := pick(g, 2, 4, 8)
	inGroup := g.Perm(group)
	source := pick(g,
		func(int) int { return g.IntN(total) },
		func(i int) int { return start + i*step },
		func(i int) int { return start/2*2 + i/2 + i%2*n },
		func(i int) int { return i ^ flip },
		func(i int) int { return i + g.IntN(2)*n },
		func(i int) int { return i/group*group + inGroup[i%group] + i/2%2*(flip%2)*n },
		func(i int) int { return i/group*group + i%group/2 + flip%2*group/2 + i%2*n },
		func(i int) int { return i%group + inGroup[i/group%group]*group },
	)
	return func(i int) int { return source(i) % total }
}

// rearranged returns a vector whose lanes come from elsewhere.
func (g *generator) rearranged(t *ir.Type, depth int) value {
	n := t.Len()
	next := func() value { return g.operand(t, depth) }
	switch choice := g.IntN(16); {
	case choice < 5:
		from := ir.VectorType(pick(g, n, n, n, (n+1)/2, min(2*n, 32), min(g.length(), 2*n)), t.Elem())
		return g.shuffle(g.operand(from, depth), g.operand(from, depth), n, g.pattern(from.Len(), 2*from.Len()))
	case choice < 7:
		return g.reshape(g.operand(pick(g, t.Elem(), ir.VectorType(min(g.length(), 2*n), t.Elem())), depth), t)
	case choice < 10:
		v := next()
		for range pick(g, 1, 1, 2, 3, min(n, 8)) {
			v = g.emit(t, "insertelement %s", list(v, g.operand(t.Elem(), 0), g.index(n)))
		}
		return v
	case choice == 10 && n <= 16:
		return g.built(t, func() value { return g.operand(t.Elem(), min(depth, 1)) })
	case choice < 13 && t.Elem().IsInt() && n > 1:
		return g.besidePoison(t, depth)
	}
	return g.laneIntrinsic(t, depth)
}

func (g *generator) built(t *ir.Type, lane func() value) value {
	v := value{t, "poison"}
	for i := range t.Len() {
		v = g.emit(t, "insertelement %v, %v, i64 %d", v, lane(), i)
	}
	return v
}

// besidePoison computes with one lane that is poison, and then drops that lane.
func (g *generator) besidePoison(t *ir.Type, depth int) value {
	n := t.Len()
	bad, same := pick(g, 0, g.IntN(n)), number(t.Elem(), g.Int64N(int64(width(t)+1)/2))
	v := vectorOf(t, func(i int) value {
		if i == bad {
			return value{t.Elem(), "poison"}
		}
		return same
	})
	switch g.IntN(3) {
	case 0:
		v = g.op("add", g.reshape(g.below(t.Elem(), (width(t)+1)/2, 0), t), v)
	case 1:
		v = g.shuffle(g.below(t, width(t), 0), value{t, "poison"}, n, func(i int) int {
			if i == bad {
				return -1
			}
			return pick(g, 0, 0, 0, i)
		})
	}
	v = g.op(g.word("shl lshr ashr add mul and or xor"), g.operand(t, depth), v)
	return g.shuffle(v, g.operand(t, 0), n, func(i int) int {
		if i == bad {
			return n + i
		}
		return i
	})
}

func (g *generator) laneIntrinsic(t *ir.Type, depth int) value {
	n, double := t.Len(), ir.VectorType(2*t.Len(), t.Elem())
	next := func() value { return g.operand(t, depth) }
	switch choice := g.IntN(9); {
	case choice == 0 && isPlain(t):
		return g.intrinsic(t, g.word("vector.splice.left vector.splice.right"), next(), next(), fmt.Sprint("i32 ", g.IntN(n)))
	case choice == 1 && n <= 16:
		return g.intrinsic(t, "vector.extract", g.operand(double, depth), number64(n*g.IntN(2)))
	case choice == 2 && n <= 16:
		return g.member(g.intrinsic(ir.StructType(t, t), "vector.deinterleave2", g.operand(double, depth)), g.IntN(2))
	case choice == 3 && n%2 == 0, choice == 4 && n > 1 && n&(n-1) == 0:
		half := ir.VectorType(n/2, t.Elem())
		if choice == 3 {
			return g.intrinsic(t, "vector.interleave2", g.operand(half, depth), g.operand(half, depth))
		}
		return g.intrinsic(t, "vector.insert", next(), g.operand(half, depth), number64(n/2*g.IntN(2)))
	case choice == 5 && t.Elem().IsInt() && width(t) >= 8:
		return g.intrinsic(t, "stepvector")
	case choice == 6 && isPlain(t) && (n == 4 || n == 8):
		return g.intrinsic(t, "experimental.vector.compress", next(), g.condition(maskFor(t), 0), next())
	case choice == 7:
		count := pick(g, ir.I32, ir.I64)
		return g.choose(g.intrinsic(maskFor(t), "get.active.lane.mask", g.below(count, 16, 0), g.op("add", g.below(count, 32, 0), number(count, 1))), next(), next())
	}
	return g.intrinsic(t, "vector.reverse", next())
}

// isPlain reports whether the elements of t are those that vector registers compute on.
func isPlain(t *ir.Type) bool {
	return ir.IsDataElement(t.Scalar()) && (t.Scalar().IsInt() || width(t) > 16)
}

// fromLanes returns a scalar that is made from a vector.
func (g *generator) fromLanes(t *ir.Type, depth int) value {
	vector := g.like(ir.VectorType(g.length(), ir.I1), t)
	switch choice := g.IntN(8); {
	case choice < 2 || t.IsPointer() || vector.Elem() != t:
		return g.convert(g.operand(vector, depth), t)
	case t.IsFloat():
		return g.reduceFloats(vector, depth)
	case choice == 3:
		return g.resize(g.cast("bitcast", g.condition(maskFor(vector), depth), ir.IntType(vector.Len())), t)
	case choice == 4 && g.oneIn(2):
		return g.resize(g.intrinsic(ir.I32, "experimental.cttz.elts", g.condition(maskFor(vector), depth), "i1 false"), t)
	case choice < 6 && width(t) >= 16 && width(t) <= 64:
		return g.intrinsic(t, "vector.reduce.add", g.op("add", g.widened(vector, 0), g.widened(vector, 0)))
	}
	return g.intrinsic(t, "vector.reduce."+g.word("add mul and or xor smax smin umax umin"), g.operand(vector, depth))
}

func (g *generator) reduceFloats(vector *ir.Type, depth int) value {
	switch t := vector.Elem(); g.IntN(4) {
	case 0:
		return g.intrinsic(t, "vector.reduce."+g.word("fadd fmul"), g.operand(t, 0), g.operand(vector, depth))
	case 1:
		start := pick(g, g.small(t, 0), number(t, 0), number(t, 1))
		return g.positiveZero(g.intrinsic(t, "reassoc vector.reduce.fadd", start, g.small(vector, depth)))
	case 2:
		return g.positiveZero(g.intrinsic(t, "vector.reduce."+g.word("fmax fmin"), g.operand(vector, depth)))
	default:
		return g.intrinsic(t, "vector.reduce."+g.word("fmaximum fminimum"), g.operand(vector, depth))
	}
}
