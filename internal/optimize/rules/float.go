package rules

import (
	"math"

	"github.com/lathe-ir/lathe/ir"
)

// floatValue returns the value of a constant that is no wider than double.
func (m *match) floatValue(p pattern) (float64, bool) { return scalarOf(m.at(p)).FloatValue() }

// isNormal reports whether a constant and its reciprocal are both far from overflow and underflow, even as floats.
func isNormal(m *match) bool {
	v, ok := m.floatValue(c)
	return ok && m.width(c) >= 32 && math.Abs(v) > 0x1p-120 && math.Abs(v) < 0x1p120
}

func hasExactReciprocal(m *match) bool {
	v, _ := m.floatValue(c)
	fraction, _ := math.Frexp(v)
	return isNormal(m) && math.Abs(fraction) == 0.5
}

// fitsFloat reports whether the double c is a float too, as x is.
func fitsFloat(m *match) bool {
	v, ok := m.floatValue(c)
	return ok && m.at(x).Type().Scalar() == ir.Float && float64(float32(v)) == v && (v == 0 || math.Abs(v) >= 0x1p-126)
}

// floatThroughDouble reports whether floats were widened to double, and the result narrowed to float. Rounding twice then
// gives what rounding once does.
func floatThroughDouble(m *match) bool {
	return m.root.Type().Scalar() == ir.Float && m.root.Operand(0).Type().Scalar() == ir.Double && hasRootType(x)(m)
}

func floats(t *table) {
	minusZero := float(math.Copysign(0, -1))
	t.add(fneg(fneg(x)), x)
	t.add(fneg(fsub(x, y).once()).with(nsz), fsub(y, x).keeping(fast))
	t.add(fneg(fmul(x, c).once()), fmul(x, fneg(c)).keeping(fast))
	t.add(fadd(x, minusZero), x)
	t.add(fadd(x, float(0)).with(nsz), x)
	t.add(fadd(x, fneg(y)), fsub(x, y).keeping(fast))
	t.add(fsub(x, float(0)), x)
	t.add(fsub(minusZero, x), fneg(x).keeping(fast))
	t.add(fsub(float(0), x).with(nsz), fneg(x).keeping(fast))
	t.add(fsub(x, fneg(y)), fadd(x, y).keeping(fast))
	t.add(fsub(x, x).with(nnan), float(0))
	t.add(fsub(x, c), fadd(x, fneg(c)).keeping(fast))
	t.add(fmul(x, float(1)), x)
	t.add(fmul(x, float(-1)), fneg(x).keeping(fast))
	t.add(fmul(x, float(0)).with(nnan|nsz), float(0))
	t.add(fmul(fneg(x), fneg(y)), fmul(x, y).keeping(fast))
	t.add(fmul(fneg(x), c), fmul(x, fneg(c)).keeping(fast))
	t.add(fmul(fabs(x), fabs(x)), fmul(x, x).keeping(fast))
	t.add(fdiv(x, float(1)), x)
	t.add(fdiv(x, c), fmul(x, fdiv(float(1), c)).keeping(fast)).when(hasExactReciprocal)
	t.add(fdiv(x, c).with(arcp), fmul(x, fdiv(float(1), c)).keeping(fast)).when(isNormal)
	t.add(fadd(fadd(x, c).with(reassoc|nsz), d).with(reassoc|nsz), fadd(x, fadd(c, d)).keeping(fast))
	t.add(fmul(fmul(x, c).with(reassoc|nsz), d).with(reassoc|nsz), fmul(x, fmul(c, d)).keeping(fast)).when(func(m *match) bool {
		first, _ := m.floatValue(c)
		second, ok := m.floatValue(d)
		return ok && m.width(c) >= 32 && math.Abs(first*second) > 0x1p-120 && math.Abs(first*second) < 0x1p120
	})
	t.add(fabs(fneg(x)), fabs(x))
	t.add(fabs(fabs(x)), fabs(x))

	t.add(fptrunc(fpext(x)), x).when(hasRootType(x))
	for _, opcode := range [...]ir.Opcode{ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv} {
		t.add(fptrunc(op(opcode, fpext(x), fpext(y)).once()), op(opcode, x, y)).when(all(floatThroughDouble, sameType(x, y)))
		t.add(fptrunc(op(opcode, fpext(x), c).once()), op(opcode, x, fptrunc(c))).when(all(floatThroughDouble, fitsFloat))
	}
	t.add(fptrunc(op(ir.OpFSub, c, fpext(x)).once()), fsub(fptrunc(c), x)).when(all(floatThroughDouble, fitsFloat))
	t.add(fptrunc(op(ir.OpFDiv, c, fpext(x)).once()), fdiv(fptrunc(c), x)).when(all(floatThroughDouble, fitsFloat))
	for _, id := range [...]ir.Intrinsic{ir.IntrinsicSqrt, ir.IntrinsicFabs, ir.IntrinsicFloor, ir.IntrinsicCeil, ir.IntrinsicTrunc} {
		t.add(fptrunc(call(id, fpext(x)).once()), call(id, x)).when(func(m *match) bool {
			// A library's floorf may be written with floor, and must not come to call itself.
			return floatThroughDouble(m) && "llvm."+m.root.Body().Function().Name() != id.BaseName()+"f"
		})
	}
	t.add(fptrunc(choice(a, fpext(x), c).once()), choice(a, x, fptrunc(c))).when(hasRootType(x))
	t.add(fptrunc(choice(a, c, fpext(x)).once()), choice(a, fptrunc(c), x)).when(hasRootType(x))
	t.add(fcmp(p, fpext(x), fpext(y)), fcmp(p, x, y)).when(sameType(x, y))
	t.add(fcmp(p, fpext(x), c), fcmp(p, x, fptrunc(c))).when(fitsFloat)
	t.add(fcmp(ir.FloatFalse, x, y), zero)
	t.add(fcmp(ir.FloatTrue, x, y), ones)
	t.add(fcmp(ir.FloatOEQ, x, x), fcmp(ir.FloatORD, x, float(0)))
	t.add(fcmp(ir.FloatUNE, x, x), fcmp(ir.FloatUNO, x, float(0)))
	// A signed conversion is one instruction on every processor.
	t.add(op(ir.OpUIToFP, x), op(ir.OpSIToFP, x)).when(nonNegative(x))
}
