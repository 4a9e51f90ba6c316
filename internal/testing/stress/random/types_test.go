package random

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// This file chooses types and constants, and converts between types.

func floatTypes() []*ir.Type {
	return []*ir.Type{ir.Half, ir.BFloat, ir.Float, ir.Double, ir.X86FP80, ir.FP128}
}

func (g *generator) anyInteger() *ir.Type {
	if g.oneIn(4) {
		return ir.IntType(pick(g, 2, 3, 7, 9, 13, 24, 31, 33, 48, 63, 65, 80, 127, 128, 128, 128, 129, 192, 256))
	}
	return pick(g, ir.I1, ir.I8, ir.I8, ir.I16, ir.I16, ir.I32, ir.I32, ir.I32, ir.I64, ir.I64)
}

func (g *generator) anyFloat() *ir.Type {
	return pick(g, append(slices.Clone(g.system.floats), ir.Float, ir.Float, ir.Double, ir.Double)...)
}

func (g *generator) choosePalette() {
	g.elements = []*ir.Type{g.anyInteger(), g.anyInteger(), pick(g, ir.I8, ir.I16, ir.I32, ir.I64)}
	if g.oneIn(3) {
		g.elements = append(g.elements, ir.I32, ir.I64, ir.I64, ir.I1)
	}
	if g.oneIn(2) {
		g.elements = append(g.elements, g.anyFloat(), g.anyFloat(), pick(g, ir.Float, ir.Double))
	}
	if g.oneIn(4) {
		g.elements = append(g.elements, ir.Ptr)
	}
	for range pick(g, 0, 0, 1, 1, 2) {
		g.lengths = append(g.lengths, pick(g, 1, 2, 2, 3, 4, 4, 4, 5, 6, 7, 8, 8, 8, 9, 12, 16, 16, 17, 32))
	}
}

func (g *generator) element() *ir.Type { return pick(g, g.elements...) }

func (g *generator) integerElement() *ir.Type {
	if t := g.element(); t.IsInt() {
		return t
	}
	return pick(g, ir.I8, ir.I16, ir.I32, ir.I64)
}

func (g *generator) length() int {
	if len(g.lengths) == 0 || g.oneIn(8) {
		return pick(g, 1, 2, 3, 4, 8, 16)
	}
	return pick(g, g.lengths...)
}

func lanes(t *ir.Type) int {
	if t.IsVector() {
		return t.Len()
	}
	return 1
}

func width(t *ir.Type) int {
	if t.Scalar().IsPointer() {
		return 64
	}
	return t.Scalar().Bits()
}

// like returns a type of t's shape. Long vectors get narrow elements, or llc would take most of the time.
// It also forgets to clean the spare bits of a lone lane.
func (g *generator) like(t, element *ir.Type) *ir.Type {
	if t.IsVector() && t.Len() == 1 && width(element) > 1 && width(element)%8 != 0 {
		return t.WithScalar(ir.I32)
	}
	if n := lanes(t); n*width(element) > 1024 || n > 4 && width(element) > 64 {
		if element.IsFloat() {
			return t.WithScalar(ir.Float)
		}
		return t.WithScalar(pick(g, ir.I8, ir.I16, ir.I32))
	}
	return t.WithScalar(element)
}

func maskFor(t *ir.Type) *ir.Type {
	if t.IsVector() {
		return t.WithScalar(ir.I1)
	}
	return ir.I1
}

func (g *generator) scalarOrVector() *ir.Type {
	if len(g.lengths) == 0 || g.oneIn(4) {
		return g.element()
	}
	return g.like(ir.VectorType(g.length(), ir.I1), g.element())
}

func (g *generator) anyType() *ir.Type {
	if !g.oneIn(10) {
		return g.scalarOrVector()
	}
	fields := make([]*ir.Type, pick(g, 0, 1, 2, 2, 3, 3, 5))
	for i := range fields {
		fields[i] = g.anyType()
	}
	return pick(g, ir.StructType(fields...), ir.StructType(fields...), ir.PackedStructType(fields...), ir.ArrayType(len(fields), g.anyType()))
}

func literal(c *ir.Value) value {
	return value{c.Type(), strings.TrimPrefix(c.String(), c.Type().String()+" ")}
}

func splat(t *ir.Type, x value) value {
	if t.IsVector() {
		return value{t, fmt.Sprintf("splat (%v)", x)}
	}
	return x
}

// number returns a constant, of integers or floats, that is x in every lane.
func number(t *ir.Type, x int64) value {
	if t.Scalar().IsFloat() {
		return splat(t, literal(ir.ConstFloat(t.Scalar(), float64(x))))
	}
	return splat(t, literal(ir.ConstInt(t.Scalar(), x)))
}

func number64(x int) value { return number(ir.I64, int64(x)) }

// lanewise returns a scalar, a splat, or a vector whose lanes differ.
func (g *generator) lanewise(t *ir.Type, lane func() value) value {
	if !t.IsVector() || g.oneIn(2) {
		return splat(t, lane())
	}
	return vectorOf(t, func(int) value { return lane() })
}

func vectorOf(t *ir.Type, lane func(i int) value) value {
	all := make([]value, t.Len())
	for i := range all {
		all[i] = lane(i)
	}
	return value{t, "<" + list(all...) + ">"}
}

func randomInteger(r *rand.Rand, bits int) *big.Int {
	power := new(big.Int).Lsh(big.NewInt(1), uint(r.IntN(bits)))
	switch r.IntN(8) {
	case 0:
		return power
	case 1:
		return power.Sub(power, big.NewInt(1))
	case 2:
		return power.Neg(power)
	case 3: // the least or the greatest
		return power.Lsh(big.NewInt(1), uint(bits-1)).Sub(power, big.NewInt(r.Int64N(2)))
	case 4, 5:
		for range bits/63 + 1 {
			power.Lsh(power, 63).Or(power, big.NewInt(r.Int64()))
		}
		return power
	}
	common := [...]int64{0, 0, 1, 1, -1, -1, 2, 3, 4, 8, 255, 65535, 1 << 31, 1<<32 - 1, r.Int64N(64), -r.Int64N(64)}
	return big.NewInt(common[r.IntN(len(common))])
}

// randomFloat returns any number of the type but a signalling NaN.
func randomFloat(r *rand.Rand, t *ir.Type) *ir.Value {
	sign := float64(1 - 2*r.IntN(2))
	switch r.IntN(8) {
	case 0:
		edges := [...]float64{0, 0, 0, math.Inf(1), math.NaN(), 0x1p-24, 0x1p-133, 0x1p-149, 0x1p-1074, 65504, math.MaxFloat32, math.MaxFloat64}
		return ir.ConstFloat(t, sign*edges[r.IntN(len(edges))])
	case 1:
		return ir.ConstFloat(t, sign*math.Ldexp(1, []int{7, 8, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64, 127, 128}[r.IntN(14)]))
	case 2, 3, 4:
		return ir.ConstFloat(t, sign*float64(r.IntN(20))/2)
	}
	low, high := ir.ConstFloat(t, sign*math.Ldexp(1+r.Float64(), r.IntN(min(t.Bits(), 70)-2)-4)).AsConstant().FloatBits()
	if t.Bits() > 64 {
		low |= r.Uint64N(1 << 11)
	}
	return ir.ConstFloatBits(t, low, high)
}

func (g *generator) constant(t *ir.Type) value {
	if t.IsAggregate() {
		members := make([]value, t.Len())
		for i := range members {
			members[i] = g.constant(t.Member(i))
		}
		brackets := "{%s}"
		if t.IsArray() {
			brackets = "[%s]"
		} else if t.IsPacked() {
			brackets = "<{%s}>"
		}
		return value{t, fmt.Sprintf(brackets, list(members...))}
	}
	return g.lanewise(t, func() value {
		switch element := t.Scalar(); {
		case element.IsPointer():
			return memoryAt(g.IntN(pointerRange))
		case element.IsFloat():
			return literal(randomFloat(g.Rand, element))
		default:
			return literal(ir.ConstBigInt(element, randomInteger(g.Rand, element.Bits())))
		}
	})
}

// resize truncates or extends integers, by either extension unless one is named.
func (g *generator) resize(v value, t *ir.Type, extensions ...string) value {
	switch {
	case width(v.Type) > width(t):
		return g.cast("trunc", v, t)
	case width(v.Type) == width(t):
		return v
	case len(extensions) > 0:
		return g.cast(extensions[0], v, t)
	}
	return g.cast(g.word("zext sext"), v, t)
}

// convert makes a value of type t, which is no aggregate, out of any other.
func (g *generator) convert(v value, t *ir.Type) value {
	for v.IsAggregate() {
		if v.Len() == 0 {
			return g.constant(t)
		}
		v = g.member(v, g.IntN(v.Len()))
	}
	v = g.reshape(v, t)
	switch from, to := v.Scalar(), t.Scalar(); {
	case from == to:
		return v
	case from.IsPointer():
		return g.convert(g.offsetOf(v), t)
	case to.IsPointer():
		return g.pointerAt(g.convert(v, t.WithScalar(ir.I32)))
	case from.IsInt() && to.IsInt():
		return g.resize(v, t)
	case from.IsInt():
		return g.intToFloat(v, t)
	case to.IsInt():
		return g.floatToInt(v, t)
	case from == ir.BFloat && to.Bits() > 64: // llc cannot do this in one step on vectors
		return g.cast("fpext", g.cast("fpext", v, t.WithScalar(ir.Float)), t)
	case from.Bits() < to.Bits():
		return g.floatCast("fpext", v, t)
	case from.Bits() == to.Bits():
		v = g.cast("fpext", v, t.WithScalar(ir.Float))
	}
	return g.floatCast("fptrunc", v, t)
}

// reinterpreted returns the bits of a value of some other type.
func (g *generator) reinterpreted(t *ir.Type, depth int) value {
	size := lanes(t) * width(t)
	sources := []*ir.Type{ir.IntType(size)}
	for _, element := range slices.Concat(g.elements, []*ir.Type{ir.I1, ir.I8, ir.I16, ir.I32, ir.I64}) {
		n := size / width(element)
		switch {
		case element.IsPointer() || size%width(element) != 0:
		case n == 1 && (len(g.lengths) == 0 || g.oneIn(2)):
			sources = append(sources, element)
		case n <= 32 && len(g.lengths) > 0 && element != ir.X86FP80:
			sources = append(sources, ir.VectorType(n, element))
		}
	}
	if size > 256 {
		sources = sources[1:]
	}
	// Not all encodings of an x86_fp80 are numbers, and llc loses the last lane of an odd mask.
	if len(sources) == 0 || t.Scalar() == ir.X86FP80 || t.IsVector() && size > 8 && size%8 != 0 {
		return g.operand(t, depth)
	}
	if t.IsVector() && width(t) > 1 && width(t)%8 != 0 { // llc would fold a constant wrongly
		return g.cast("bitcast", g.withoutNaN(g.load(pick(g, sources...), 0)), t)
	}
	return g.withoutNaN(g.cast("bitcast", g.withoutNaN(g.operand(pick(g, sources...), depth)), t))
}
