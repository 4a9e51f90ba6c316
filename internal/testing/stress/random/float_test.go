package random

import (
	"fmt"
	"math"
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// This file writes expressions on floats, and on vectors of them.

const (
	rounding   = `metadata !"round.dynamic"`
	exceptions = `metadata !"fpexcept.strict"`
	// libraryFunctions are those that a compiler may turn into instructions.
	libraryFunctions = "sqrt fabs floor ceil trunc rint nearbyint round roundeven"
)

func libraryDeclarations() string {
	var text strings.Builder
	for name := range strings.FieldsSeq(libraryFunctions) {
		fmt.Fprintf(&text, "declare double @%s(double)\ndeclare float @%[1]sf(float)\n", name)
	}
	return text.String()
}

// constrains reports whether to use a constrained intrinsic. On other types than these, llc lacks many.
func (g *generator) constrains(types ...*ir.Type) bool {
	for _, t := range types {
		if element := t.Scalar(); element == ir.Half || element == ir.BFloat || t.IsVector() && width(t) > 64 || element.IsInt() && element != ir.I32 && element != ir.I64 {
			return false
		}
	}
	return g.strict
}

func (g *generator) constrained(t *ir.Type, name string, args ...any) value {
	if !strings.Contains(" fptosi fptoui fpext fcmp fcmps lround llround maxnum minnum ceil floor round roundeven trunc ", " "+name+" ") {
		args = append(args, rounding)
	}
	return g.intrinsic(t, "experimental.constrained."+name, append(args, exceptions)...)
}

// maths calls an intrinsic that has a constrained form too.
func (g *generator) maths(t *ir.Type, name string, x value, rest ...any) value {
	if args := append([]any{x}, rest...); g.constrains(x.Type) {
		return g.constrained(t, name, args...)
	} else {
		return g.intrinsic(t, name, args...)
	}
}

func (g *generator) floatCast(opcode string, x value, t *ir.Type) value {
	if g.constrains(x.Type, t) {
		return g.constrained(t, opcode, x)
	}
	return g.cast(opcode, x, t)
}

// withoutNaN replaces each NaN among floats with a number.
func (g *generator) withoutNaN(v value) value {
	if !v.Scalar().IsFloat() {
		return v
	}
	return g.choose(g.compare("fcmp uno", v, v), number(v.Type, 3), v)
}

// within replaces whatever is not less than 2^bits in size.
func (g *generator) within(v value, bits int) value {
	limit := splat(v.Type, literal(ir.ConstFloat(v.Scalar(), math.Ldexp(1, bits))))
	return g.choose(g.compare("fcmp olt", g.intrinsic(v.Type, "fabs", v), limit), v, number(v.Type, 0))
}

// positiveZero hides the sign of a zero.
func (g *generator) positiveZero(v value) value { return g.op("fadd", v, number(v.Type, 0)) }

// small returns whole numbers from -2 to 1, on which every order of a few operations is exact.
func (g *generator) small(t *ir.Type, depth int) value {
	whole := t.WithScalar(ir.I32)
	return g.cast("sitofp", g.op("sub", g.below(whole, 4, depth), number(whole, 2)), t)
}

func (g *generator) intToFloat(v value, t *ir.Type) value {
	if t.Scalar() == ir.BFloat && width(v.Type) > 24 || (width(t) <= 32 || width(t) == 80) && width(v.Type) > 128 { // llc would round twice, or miss an overflow
		v = g.cast("trunc", v, t.WithScalar(ir.I16))
	}
	if width(v.Type) > 128 { // llc takes the top bit for a sign
		return g.cast("sitofp", v, t)
	}
	if width(v.Type) > 1 && g.oneIn(8) {
		return g.cast("uitofp nneg", g.op("lshr", v, number(v.Type, 1)), t)
	}
	return g.floatCast(g.word("sitofp uitofp"), v, t)
}

func (g *generator) floatToInt(v value, t *ir.Type) value {
	switch choice := g.IntN(6); {
	case choice < 2 && width(t) <= 128:
		return g.intrinsic(t, g.word("fptosi.sat fptoui.sat"), v)
	case choice == 2 && !v.IsVector() && width(v.Type) > 16:
		return g.resize(g.maths(ir.I64, g.word("lround llround lrint llrint"), g.within(v, 62)), t)
	case choice == 2 && v.IsVector() && (v.Elem() == ir.Float || v.Elem() == ir.Double):
		return g.resize(g.intrinsic(t.WithScalar(pick(g, ir.I32, ir.I64)), "lrint", g.within(v, 30)), t)
	case choice == 3:
		return g.floatCast("fptoui", g.intrinsic(v.Type, "fabs", g.within(v, width(t))), t)
	}
	return g.floatCast("fptosi", g.within(v, width(t)-1), t)
}

func (g *generator) floatPredicate() string {
	return g.word("oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno")
}

func (g *generator) floatTest(x value, depth int) value {
	switch mask := maskFor(x.Type); {
	case g.oneIn(6):
		const nans = 3
		return g.intrinsic(mask, "is.fpclass", x, fmt.Sprint("i32 ", g.IntN(1<<10)&^nans|pick(g, 0, nans)))
	case g.constrains(x.Type):
		return g.constrained(mask, g.word("fcmp fcmps"), x, g.operand(x.Type, depth), fmt.Sprintf("metadata !%q", g.floatPredicate()))
	case g.oneIn(16):
		return g.compare("fcmp "+g.word("true false"), x, x)
	case g.oneIn(8):
		return g.compare("fcmp nnan "+g.floatPredicate(), g.withoutNaN(x), g.withoutNaN(g.operand(x.Type, depth)))
	}
	return g.compare("fcmp "+g.floatPredicate(), x, g.operand(x.Type, depth))
}

func (g *generator) float(t *ir.Type, depth int) value {
	next := func() value { return g.operand(t, depth) }
	switch choice := g.IntN(20); {
	case choice < 7:
		opcode := g.word("fadd fadd fsub fsub fmul fmul fdiv fdiv frem")
		if g.constrains(t) {
			return g.constrained(t, opcode, next(), next())
		}
		return g.op(opcode, next(), next())
	case choice == 7:
		return g.emit(t, "fneg %v", next())
	case choice == 8:
		return g.intrinsic(t, "fabs", next())
	case choice == 9:
		return g.intrinsic(t, "copysign", next(), g.withoutNaN(next()))
	case choice < 12:
		return g.extreme(next(), next())
	case choice < 14:
		return g.multiplyAdd(t, depth)
	case choice < 17:
		return g.rounded(next())
	case lanes(t) > 4:
		return g.maths(t, "sqrt", next())
	}
	return g.libraryMaths(next(), depth)
}

func (g *generator) extreme(x, y value) value {
	switch t := x.Type; g.IntN(6) {
	case 0:
		return g.positiveZero(g.maths(t, g.word("minnum maxnum"), x, y))
	case 1:
		return g.intrinsic(t, g.word("minimum maximum"), x, y)
	case 2:
		return g.intrinsic(t, g.word("minimumnum maximumnum"), x, y)
	case 3:
		return g.positiveZero(g.intrinsic(t, "nnan nsz "+g.word("minnum maxnum minimum maximum"), g.withoutNaN(x), g.withoutNaN(y)))
	}
	test := g.compare("fcmp "+g.floatPredicate(), x, y)
	if g.oneIn(2) {
		x, y = y, x
	}
	return g.choose(test, x, y)
}

func (g *generator) multiplyAdd(t *ir.Type, depth int) value {
	fused := width(t) > 16 && g.oneIn(2)
	term := func() value {
		v := g.small(t, 0)
		if fused {
			v = g.operand(t, depth)
		}
		if g.oneIn(3) {
			return g.emit(t, "fneg %v", v)
		}
		return v
	}
	switch x, y, z := term(), term(), term(); {
	case fused || g.oneIn(4):
		return g.maths(t, "fma", x, y, z)
	case g.oneIn(2):
		return g.maths(t, "fmuladd", x, y, z)
	default:
		terms := []value{g.op("fmul contract", x, y), z}
		first := g.IntN(2)
		return g.op(g.word("fadd fsub")+" contract", terms[first], terms[1-first])
	}
}

func (g *generator) rounded(x value) value {
	switch name := g.word(libraryFunctions); {
	case x.Type == ir.Double && g.oneIn(3):
		return g.emit(x.Type, "call double @%s(%v)", name, x)
	case x.Type == ir.Float && g.oneIn(3):
		return g.emit(x.Type, "call float @%sf(%v)", name, x)
	case name == "fabs" && width(x.Type) == 16:
		return x
	case name == "fabs":
		return g.intrinsic(x.Type, "canonicalize", x)
	default:
		return g.maths(x.Type, name, x)
	}
}

func (g *generator) libraryMaths(x value, depth int) value {
	t, exponents := x.Type, x.WithScalar(ir.I32)
	switch choice := g.IntN(12); {
	case choice == 0:
		return g.maths(t, g.word("pow atan2"), g.withoutNaN(x), g.withoutNaN(g.operand(t, depth)))
	case choice == 1:
		return g.maths(t, "powi", g.small(t, depth), pick(g, g.below(ir.I32, 8, 0), number(ir.I32, -3)))
	case choice == 2 && width(t) > 16:
		return g.maths(t, "ldexp", x, g.op("sub", g.below(exponents, 64, depth), number(exponents, 32)))
	case choice == 3 && width(t) > 16 && lanes(t)%4 < 2: // llc mixes up the exponents of two or three lanes
		pair := g.intrinsic(ir.StructType(t, exponents), "frexp", g.within(x, 100))
		g.keep(g.member(pair, 1))
		return g.member(pair, 0)
	case choice == 4 && width(t) > 16:
		return g.member(g.intrinsic(ir.StructType(t, t), g.word("sincos modf"), x), g.IntN(2))
	case choice == 5:
		return g.intrinsic(t, "exp10", x)
	}
	return g.maths(t, g.word("sin cos tan asin acos atan sinh cosh tanh exp exp2 log log2 log10"), x)
}
