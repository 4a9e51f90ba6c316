package legalize

import (
	"math"
	"math/big"
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// This file expands the floating-point intrinsics.

// floatIntrinsic returns nil for an intrinsic that needs a library.
func (l *Legalizer) floatIntrinsic(id ir.Intrinsic, t *ir.Type, args []*ir.Value, flags ir.Flags) *ir.Value {
	switch id {
	case ir.IntrinsicFabs:
		return l.b.BitCast(l.magnitudeBits(args[0]), t)
	case ir.IntrinsicCopySign:
		return l.b.BitCast(l.or(l.magnitudeBits(args[0]), l.and(l.bitsOf(args[1]), l.signBit(integerLike(t)))), t)
	case ir.IntrinsicMinNum, ir.IntrinsicMinimum, ir.IntrinsicMinimumNum:
		return l.extreme(id, ir.FloatOLT, args[0], args[1], flags)
	case ir.IntrinsicMaxNum, ir.IntrinsicMaximum, ir.IntrinsicMaximumNum:
		return l.extreme(id, ir.FloatOGT, args[0], args[1], flags)
	case ir.IntrinsicFMulAdd:
		if l.wouldSelect(ir.IntrinsicFMA, t, args...) {
			return l.intrinsic(ir.IntrinsicFMA, t, args...)
		}
		return l.b.FAdd(l.b.FMul(args[0], args[1]), args[2])
	case ir.IntrinsicCanonicalize:
		return l.b.FMul(args[0], ir.ConstFloat(t, 1))
	case ir.IntrinsicIsFPClass:
		classes, _ := args[1].UintValue()
		return l.classify(args[0], classes)
	case ir.IntrinsicFPToSISat, ir.IntrinsicFPToUISat:
		return l.saturatingConversion(args[0], t, id == ir.IntrinsicFPToSISat)
	case ir.IntrinsicRound:
		if f := formatOf(t); f.fractionBits <= 52 && l.wouldSelect(ir.IntrinsicTrunc, t, args...) {
			nearlyHalf := ir.ConstFloat(t, 0.5-math.Ldexp(1, -f.fractionBits-2))
			return l.intrinsic(ir.IntrinsicTrunc, t, l.b.FAdd(args[0], l.intrinsic(ir.IntrinsicCopySign, t, nearlyHalf, args[0])))
		}
	case ir.IntrinsicPowi:
		if n, ok := args[1].IntValue(); ok {
			return l.constantPower(args[0], n)
		}
	}
	return nil
}

func (l *Legalizer) magnitudeBits(x *ir.Value) *ir.Value {
	return l.and(l.bitsOf(x), l.lowBits(integerLike(x.Type()), widthOf(x)-1))
}

// extreme expands the six kinds of minimum and maximum. The predicate says when a number wins.
func (l *Legalizer) extreme(id ir.Intrinsic, wins ir.Predicate, x, y *ir.Value, flags ir.Flags) *ir.Value {
	// As it stands, this gives x for a tie or a NaN.
	v := l.b.Select(l.b.FCmp(wins, y, x), y, x)
	if id != ir.IntrinsicMinNum && id != ir.IntrinsicMaxNum && !flags.Has(ir.FlagNSZ) {
		// Of two equal numbers, only zeros differ in their bits.
		merge := ir.OpAnd
		if wins == ir.FloatOLT {
			merge = ir.OpOr
		}
		v = l.b.Select(l.b.FCmp(ir.FloatOEQ, x, y), l.b.BitCast(l.b.Binary(merge, l.bitsOf(x), l.bitsOf(y)), x.Type()), v)
	}
	switch {
	case flags.Has(ir.FlagNNaN):
		return v
	case id == ir.IntrinsicMinimum || id == ir.IntrinsicMaximum:
		return l.b.Select(l.b.FCmp(ir.FloatUNO, y, y), y, v)
	}
	return l.b.Select(l.b.FCmp(ir.FloatUNO, x, x), y, v)
}

func (l *Legalizer) constantPower(x *ir.Value, n int64) *ir.Value {
	one := ir.ConstFloat(x.Type(), 1)
	v := one
	for rest := magnitude(n); rest != 0; rest >>= 1 {
		if rest&1 != 0 && v == one {
			v = x
		} else if rest&1 != 0 {
			v = l.b.FMul(v, x)
		}
		x = l.b.FMul(x, x)
	}
	if n < 0 {
		return l.b.FDiv(one, v)
	}
	return v
}

// classify expands llvm.is.fpclass. Each class is a range of the bits below the sign, and
// neighbours that are asked for with the same signs are tested together.
func (l *Legalizer) classify(x *ir.Value, classes uint64) *ir.Value {
	const negative, positive, numClasses = 1, 2, 6
	f, size, zero := formatOf(x.Type()), l.magnitudeBits(x), ir.Zero(x.Type().WithScalar(ir.I1))
	t := size.Type()
	infinity := new(big.Int).Lsh(big.NewInt(1<<f.exponentBits-1), uint(f.fractionBits))
	// Zero, subnormal, normal, infinite, signalling and quiet.
	starts := [numClasses + 1]*big.Int{
		new(big.Int), big.NewInt(1), powerOfTwo(f.fractionBits), infinity, new(big.Int).SetBit(infinity, 0, 1),
		new(big.Int).SetBit(infinity, f.fractionBits-1, 1), powerOfTwo(f.fractionBits + f.exponentBits),
	}
	if f.integerBit != 0 {
		// Squeeze out the stored bit. Where it disagrees with the exponent, the number is invalid.
		exponent := l.lshr(size, f.exponentShift())
		valid := l.compare(ir.IntEQ, l.compareWith(ir.IntNE, exponent, 0), l.zext(l.lshr(size, f.fractionBits), zero.Type()))
		size = l.or(l.shl(exponent, f.fractionBits), l.and(size, l.lowBits(t, f.fractionBits)))
		size = l.choose(valid, size, ir.ConstBigInt(t, starts[4]))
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
		in := l.compare(ir.IntULT, l.sub(size, ir.ConstBigInt(t, starts[first])), length)
		switch signs[first] {
		case negative:
			in = l.and(in, l.compareWith(ir.IntSLT, l.bitsOf(x), 0))
		case positive:
			in = l.and(in, l.compareWith(ir.IntSGE, l.bitsOf(x), 0))
		}
		result = l.or(in, result)
	}
	return result
}

// promoteShortFloats does an intrinsic on half or bfloat in a wider type, and reports whether call was one.
func (l *Legalizer) promoteShortFloats(call *ir.Instruction) bool {
	id, t := call.Intrinsic(), call.Type()
	if id < ir.IntrinsicSqrt || id > ir.IntrinsicFPToUISat || !isShortFloat(call.Arg(0).Type()) ||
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
		args[i] = l.b.FPExt(arg, widened(arg.Type()))
	}
	if id == ir.IntrinsicFMA {
		l.replace(call, l.b.FPTrunc(l.sumRoundedToOdd(l.b.FMul(args[0], args[1]), args[2]), t))
		return true
	}
	if !t.IsStruct() {
		l.replace(call, l.b.FPTrunc(l.intrinsic(id, widened(t), args...), t))
		return true
	}
	both := l.intrinsic(id, ir.StructType(wide, widened(t.Member(1))), args...)
	l.define(call, l.b.FPTrunc(l.b.ExtractValue(both, 0), short), l.b.FPTrunc(l.b.ExtractValue(both, 1), t.Member(1)))
	return true
}

// callMaths calls the C library's function of the same name as an intrinsic, for the type of its first argument.
func (l *Legalizer) callMaths(id ir.Intrinsic, result *ir.Type, args ...*ir.Value) *ir.Value {
	name := strings.TrimPrefix(id.BaseName(), "llvm.")
	switch id {
	case ir.IntrinsicMinNum:
		name = "fmin"
	case ir.IntrinsicMaxNum:
		name = "fmax"
	}
	return l.library(name+formatOf(args[0].Type()).suffix, result, args...)
}

// expandMaths rewrites a scalar intrinsic that the libraries have, and reports whether call was one.
func (l *Legalizer) expandMaths(call *ir.Instruction) bool {
	id, t, args := call.Intrinsic(), call.Type(), l.args(call)
	var v *ir.Value
	switch id {
	case ir.IntrinsicPowi:
		v = l.library("__powi"+formatOf(t).mode+"2", t, args[0], l.clampToInt(args[1]))
	case ir.IntrinsicLdexp:
		v = l.callMaths(id, t, args[0], l.clampToInt(args[1]))
	case ir.IntrinsicFrexp:
		exponent := l.slot(ir.I32)
		fraction := l.callMaths(id, t.Member(0), args[0], exponent)
		v = l.compose(t, fraction, l.sext(l.b.Load(ir.I32, exponent), t.Member(1)))
	case ir.IntrinsicModf:
		whole := l.slot(t.Member(1))
		fraction := l.callMaths(id, t.Member(0), args[0], whole)
		v = l.compose(t, fraction, l.b.Load(t.Member(1), whole))
	case ir.IntrinsicSinCos:
		both := l.slot(t)
		l.callMaths(id, ir.Void, args[0], both, l.b.StructGEP(t, both, 1))
		v = l.b.Load(t, both)
	case ir.IntrinsicLRound, ir.IntrinsicLLRound, ir.IntrinsicLRint, ir.IntrinsicLLRint:
		if id >= ir.IntrinsicLRint && l.wouldSelect(ir.IntrinsicRint, args[0].Type(), args...) {
			v = l.b.FPToSI(l.intrinsic(ir.IntrinsicRint, args[0].Type(), args...), t)
		} else {
			v = l.sext(l.callMaths(id, ir.I64, args...), t)
		}
	case ir.IntrinsicConvertToFP16:
		v = l.bitsOf(l.b.FPTrunc(args[0], ir.Half))
	case ir.IntrinsicConvertFromFP16:
		v = l.b.FPExt(l.b.BitCast(args[0], ir.Half), t)
	default:
		if id < ir.IntrinsicSqrt || id > ir.IntrinsicFMA {
			return false
		}
		v = l.callMaths(id, t, args...)
	}
	l.replace(call, v)
	return true
}

func (l *Legalizer) clampToInt(n *ir.Value) *ir.Value {
	if widthOf(n) > 32 {
		n = l.intrinsic(ir.IntrinsicSMin, n.Type(), n, l.constant(n, math.MaxInt32))
		n = l.intrinsic(ir.IntrinsicSMax, n.Type(), n, l.constant(n, math.MinInt32))
	}
	return l.sext(n, ir.I32)
}
