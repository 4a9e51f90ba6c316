package legalize

import (
	"math"
	"math/big"
	"strings"

	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// This file expands the floating-point intrinsics.

// floatIntrinsic returns nil for an intrinsic that needs a library.
func (l *floats) floatIntrinsic(id ir.Intrinsic, t *ir.Type, args []*ir.Value, flags ir.Flags) *ir.Value {
	switch id {
	case ir.IntrinsicFabs:
		return l.B.BitCast(l.magnitudeBits(args[0]), t)
	case ir.IntrinsicCopySign:
		return l.B.BitCast(l.Or(l.magnitudeBits(args[0]), l.And(l.bitsOf(args[1]), l.signBit(integerLike(t)))), t)
	case ir.IntrinsicMinNum, ir.IntrinsicMinimum, ir.IntrinsicMinimumNum:
		return l.extreme(id, ir.FloatOLT, args[0], args[1], flags)
	case ir.IntrinsicMaxNum, ir.IntrinsicMaximum, ir.IntrinsicMaximumNum:
		return l.extreme(id, ir.FloatOGT, args[0], args[1], flags)
	case ir.IntrinsicFMulAdd:
		if l.wouldSelect(ir.IntrinsicFMA, t, args...) {
			return l.CallIntrinsic(ir.IntrinsicFMA, t, args...)
		}
		// The two forms round alike only when rounding is to nearest.
		if negation := args[0].AsInstruction(); negation != nil && negation.Opcode() == ir.OpFNeg && !t.IsVector() &&
			!l.Body.Function().Attributes.Has(ir.AttrStrictFP) {
			return l.B.FSub(args[2], l.B.FMul(negation.Operand(0), args[1]))
		}
		return l.B.FAdd(l.B.FMul(args[0], args[1]), args[2])
	case ir.IntrinsicCanonicalize:
		return l.B.FMul(args[0], ir.ConstFloat(t, 1))
	case ir.IntrinsicIsFPClass:
		classes, _ := args[1].UintValue()
		return l.classify(args[0], classes)
	case ir.IntrinsicFPToSISat, ir.IntrinsicFPToUISat:
		return l.saturatingConversion(args[0], t, id == ir.IntrinsicFPToSISat)
	case ir.IntrinsicRound:
		if f := formatOf(t); f.fractionBits <= 52 && l.wouldSelect(ir.IntrinsicTrunc, t, args...) {
			nearlyHalf := ir.ConstFloat(t, 0.5-math.Ldexp(1, -f.fractionBits-2))
			return l.CallIntrinsic(ir.IntrinsicTrunc, t, l.B.FAdd(args[0], l.CallIntrinsic(ir.IntrinsicCopySign, t, nearlyHalf, args[0])))
		}
	case ir.IntrinsicPowi:
		if n, ok := args[1].IntValue(); ok {
			return l.constantPower(args[0], n)
		}
	}
	return nil
}

func (l *floats) magnitudeBits(x *ir.Value) *ir.Value {
	return l.And(l.bitsOf(x), l.LowBits(integerLike(x.Type()), rewrite.WidthOf(x)-1))
}

// extreme expands the six kinds of minimum and maximum. The predicate says when a number wins.
func (l *floats) extreme(id ir.Intrinsic, wins ir.Predicate, x, y *ir.Value, flags ir.Flags) *ir.Value {
	// As it stands, this gives x for a tie or a NaN.
	v := l.B.Select(l.B.FCmp(wins, y, x), y, x)
	if id != ir.IntrinsicMinNum && id != ir.IntrinsicMaxNum && !flags.Has(ir.FlagNSZ) {
		// Of two equal numbers, only zeros differ in their bits.
		merge := ir.OpAnd
		if wins == ir.FloatOLT {
			merge = ir.OpOr
		}
		v = l.B.Select(l.B.FCmp(ir.FloatOEQ, x, y), l.B.BitCast(l.B.Binary(merge, l.bitsOf(x), l.bitsOf(y)), x.Type()), v)
	}
	switch {
	case flags.Has(ir.FlagNNaN):
		return v
	case id == ir.IntrinsicMinimum || id == ir.IntrinsicMaximum:
		return l.B.Select(l.B.FCmp(ir.FloatUNO, y, y), y, v)
	}
	return l.B.Select(l.B.FCmp(ir.FloatUNO, x, x), y, v)
}

func (l *floats) constantPower(x *ir.Value, n int64) *ir.Value {
	one := ir.ConstFloat(x.Type(), 1)
	v := one
	for rest := rewrite.Magnitude(n); rest != 0; rest >>= 1 {
		if rest&1 != 0 && v == one {
			v = x
		} else if rest&1 != 0 {
			v = l.B.FMul(v, x)
		}
		x = l.B.FMul(x, x)
	}
	if n < 0 {
		return l.B.FDiv(one, v)
	}
	return v
}

// classify expands llvm.is.fpclass. Each class is a range of the bits below the sign, and
// neighbours that are asked for with the same signs are tested together.
func (l *floats) classify(x *ir.Value, classes uint64) *ir.Value {
	const negative, positive, numClasses = 1, 2, 6
	f, size, zero := formatOf(x.Type()), l.magnitudeBits(x), ir.Zero(x.Type().WithScalar(ir.I1))
	t := size.Type()
	infinity := new(big.Int).Lsh(big.NewInt(1<<f.exponentBits-1), uint(f.fractionBits))
	// Zero, subnormal, normal, infinite, signalling and quiet.
	starts := [numClasses + 1]*big.Int{
		new(big.Int), big.NewInt(1), rewrite.PowerOfTwo(f.fractionBits), infinity, new(big.Int).SetBit(infinity, 0, 1),
		new(big.Int).SetBit(infinity, f.fractionBits-1, 1), rewrite.PowerOfTwo(f.fractionBits + f.exponentBits),
	}
	if f.integerBit != 0 {
		// Squeeze out the stored bit. Where it disagrees with the exponent, the number is invalid.
		exponent := l.LShr(size, f.exponentShift())
		valid := l.Compare(ir.IntEQ, l.CompareWith(ir.IntNE, exponent, 0), l.ZExt(l.LShr(size, f.fractionBits), zero.Type()))
		size = l.Or(l.Shl(exponent, f.fractionBits), l.And(size, l.LowBits(t, f.fractionBits)))
		size = l.Choose(valid, size, ir.ConstBigInt(t, starts[4]))
	}
	var signs [numClasses]uint64
	for i := range 4 {
		signs[i] = classes>>(5-i)&1*negative | classes>>(6+i)&1*positive
	}
	signs[4], signs[5] = classes&1*(negative|positive), classes>>1&1*(negative|positive)
	result := zero
	for first, end := 0, 1; first < numClasses; first, end = end, end+1 {
		for end < numClasses && signs[end] == signs[first] {
			end++
		}
		if signs[first] == 0 {
			continue
		}
		length := ir.ConstBigInt(t, new(big.Int).Sub(starts[end], starts[first]))
		in := l.Compare(ir.IntULT, l.Sub(size, ir.ConstBigInt(t, starts[first])), length)
		switch signs[first] {
		case negative:
			in = l.And(in, l.CompareWith(ir.IntSLT, l.bitsOf(x), 0))
		case positive:
			in = l.And(in, l.CompareWith(ir.IntSGE, l.bitsOf(x), 0))
		}
		result = l.Or(in, result)
	}
	return result
}

// promoteShortFloats does an intrinsic on half or bfloat in a wider type, and reports whether call was one.
func (l *floats) promoteShortFloats(call *ir.Instruction) bool {
	id, t := call.Intrinsic(), call.Type()
	if id < ir.IntrinsicSqrt || id > ir.IntrinsicFPToUISat || !rewrite.IsShortFloat(call.Arg(0).Type()) ||
		id == ir.IntrinsicFabs || id == ir.IntrinsicCopySign || id == ir.IntrinsicFMulAdd {
		return false
	}
	short, wide := call.Arg(0).Type(), ir.Float
	if id == ir.IntrinsicFMA {
		wide = ir.Double // which holds any product exactly
	}
	widened := func(t *ir.Type) *ir.Type {
		if t == short {
			return wide
		}
		return t
	}
	args := l.args(call)
	for i, arg := range args {
		args[i] = l.B.FPExt(arg, widened(arg.Type()))
	}
	if id == ir.IntrinsicFMA {
		l.Replace(call, l.B.FPTrunc(l.sumRoundedToOdd(l.B.FMul(args[0], args[1]), args[2]), t))
		return true
	}
	if !t.IsStruct() {
		l.Replace(call, l.B.FPTrunc(l.CallIntrinsic(id, widened(t), args...), t))
		return true
	}
	both := l.CallIntrinsic(id, ir.StructType(wide, widened(t.Member(1))), args...)
	l.Define(call, l.B.FPTrunc(l.B.ExtractValue(both, 0), short), l.B.FPTrunc(l.B.ExtractValue(both, 1), t.Member(1)))
	return true
}

// callMaths calls the C library's function of the same name as an intrinsic, for the type of its first argument.
func (l *floats) callMaths(id ir.Intrinsic, result *ir.Type, args ...*ir.Value) *ir.Value {
	name := strings.TrimPrefix(id.BaseName(), "llvm.")
	switch id {
	case ir.IntrinsicMinNum:
		name = "fmin"
	case ir.IntrinsicMaxNum:
		name = "fmax"
	}
	return l.library(name+formatOf(args[0].Type()).suffix, result, args...)
}

// callWithExponent calls ldexp or frexp. The one for double gives the same for a float, since it does not round.
func (l *floats) callWithExponent(id ir.Intrinsic, x, exponent *ir.Value) *ir.Value {
	if x.Type() == ir.Float && l.target.LacksFloatExponents {
		return l.B.FPTrunc(l.callMaths(id, ir.Double, l.B.FPExt(x, ir.Double), exponent), ir.Float)
	}
	return l.callMaths(id, x.Type(), x, exponent)
}

// integerPower calls the run-time library, or else pow on doubles: a float could not hold whether a large n is odd.
func (l *floats) integerPower(x, n *ir.Value) *ir.Value {
	t := x.Type()
	if l.target.LacksPowi && (t == ir.Float || t == ir.Double) {
		return l.B.FPTrunc(l.callMaths(ir.IntrinsicPow, ir.Double, l.B.FPExt(x, ir.Double), l.B.SIToFP(n, ir.Double)), t)
	}
	return l.library("__powi"+formatOf(t).mode+"2", t, x, n)
}

// expandMaths rewrites a scalar intrinsic that the libraries have, and reports whether call was one.
func (l *floats) expandMaths(call *ir.Instruction) bool {
	id, t, args := call.Intrinsic(), call.Type(), l.args(call)
	var v *ir.Value
	switch id {
	case ir.IntrinsicPowi:
		v = l.integerPower(args[0], l.clampToInt(args[1]))
	case ir.IntrinsicLdexp:
		v = l.callWithExponent(id, args[0], l.clampToInt(args[1]))
	case ir.IntrinsicFrexp:
		exponent := l.Slot(ir.I32)
		fraction := l.callWithExponent(id, args[0], exponent)
		v = l.Compose(t, fraction, l.SExt(l.B.Load(ir.I32, exponent), t.Member(1)))
	case ir.IntrinsicModf:
		whole := l.Slot(t.Member(1))
		fraction := l.callMaths(id, t.Member(0), args[0], whole)
		v = l.Compose(t, fraction, l.B.Load(t.Member(1), whole))
	case ir.IntrinsicSinCos:
		if l.target.LacksSinCos {
			v = l.Compose(t, l.callMaths(ir.IntrinsicSin, t.Member(0), args[0]), l.callMaths(ir.IntrinsicCos, t.Member(0), args[0]))
			break
		}
		both := l.Slot(t)
		l.callMaths(id, ir.Void, args[0], both, l.B.StructGEP(t, both, 1))
		v = l.B.Load(t, both)
	case ir.IntrinsicLRound, ir.IntrinsicLLRound, ir.IntrinsicLRint, ir.IntrinsicLLRint:
		if id >= ir.IntrinsicLRint && l.wouldSelect(ir.IntrinsicRint, args[0].Type(), args...) {
			v = l.B.FPToSI(l.CallIntrinsic(ir.IntrinsicRint, args[0].Type(), args...), t)
			break
		}
		if l.target.NarrowLong && t.Bits() > 32 && id == ir.IntrinsicLRound {
			id = ir.IntrinsicLLRound
		} else if l.target.NarrowLong && t.Bits() > 32 && id == ir.IntrinsicLRint {
			id = ir.IntrinsicLLRint
		}
		v = l.SExt(l.callMaths(id, ir.I64, args...), t)
	case ir.IntrinsicConvertToFP16:
		v = l.bitsOf(l.B.FPTrunc(args[0], ir.Half))
	case ir.IntrinsicConvertFromFP16:
		v = l.B.FPExt(l.B.BitCast(args[0], ir.Half), t)
	default:
		if id < ir.IntrinsicSqrt || id > ir.IntrinsicFMA {
			return false
		}
		v = l.callMaths(id, t, args...)
	}
	l.Replace(call, v)
	return true
}

func (l *floats) clampToInt(n *ir.Value) *ir.Value {
	if rewrite.WidthOf(n) > 32 {
		n = l.CallIntrinsic(ir.IntrinsicSMin, n.Type(), n, l.Constant(n, math.MaxInt32))
		n = l.CallIntrinsic(ir.IntrinsicSMax, n.Type(), n, l.Constant(n, math.MinInt32))
	}
	return l.SExt(n, ir.I32)
}
