package ir

import (
	"math"
	"math/bits"
)

const (
	doubleFractionBits = 52
	doubleBias         = 1023
	doubleMaxExponent  = 0x7FF
)

// narrowFormat returns the widths of the exponent and fraction of half, bfloat or float.
func narrowFormat(t *Type) (exponentBits, fractionBits int) {
	switch t.kind {
	case TypeHalf:
		return 5, 10
	case TypeBFloat:
		return 8, 7
	}
	return 8, 23
}

// ConstFloat returns x rounded to the floating-point type t. For a vector type it returns a splat.
func ConstFloat(t *Type, x float64) *Value {
	raw := math.Float64bits(x)
	switch scalar := t.Scalar(); scalar.kind {
	case TypeDouble, TypePPCFP128:
		return ConstFloatBits(t, raw, 0)
	case TypeX86FP80:
		exponent, significand := widen(raw)
		return ConstFloatBits(t, significand, exponent)
	case TypeFP128:
		exponent, significand := widen(raw)
		return ConstFloatBits(t, significand<<49, exponent<<48|significand<<1>>16)
	case TypeHalf, TypeBFloat, TypeFloat:
		exponentBits, fractionBits := narrowFormat(scalar)
		return ConstFloatBits(t, narrow(raw, exponentBits, fractionBits), 0)
	}
	return &newConstant(KindFloat, t).Value // for the verifier to refuse
}

// widen converts a double to a sign and 15-bit exponent, and a significand with an explicit leading bit.
func widen(raw uint64) (signAndExponent, significand uint64) {
	const rebias = wideBias - doubleBias
	sign, exponent, fraction := raw>>63<<15, raw>>doubleFractionBits&doubleMaxExponent, raw<<12>>1
	switch {
	case exponent == doubleMaxExponent:
		return sign | wideMaxExponent, 1<<63 | fraction
	case exponent != 0:
		return sign | (exponent + rebias), 1<<63 | fraction
	case fraction == 0:
		return sign, 0
	}
	shift := uint64(bits.LeadingZeros64(fraction))
	return sign | (1 + rebias - shift), fraction << shift
}

// narrow rounds a double to a smaller IEEE format, to nearest even. A NaN keeps the top of its payload.
func narrow(raw uint64, exponentBits, fractionBits int) uint64 {
	sign := raw >> 63 << (exponentBits + fractionBits)
	infinity := uint64(1<<exponentBits-1) << fractionBits
	exponent, fraction := int(raw>>doubleFractionBits&doubleMaxExponent), raw<<12>>12
	drop := doubleFractionBits - fractionBits
	if exponent == doubleMaxExponent {
		if fraction != 0 && fraction>>drop == 0 {
			fraction = 1 << (doubleFractionBits - 1)
		}
		return sign | infinity | fraction>>drop
	}
	exponent += 1<<(exponentBits-1) - 1 - doubleBias
	if exponent < 1 {
		drop, exponent = min(drop+1-exponent, 63), 1
	}
	significand := fraction | 1<<doubleFractionBits
	significand += 1<<(drop-1) - 1 + significand>>drop&1
	// The leading bit, and any carry out of it, adds to the exponent.
	return sign | min(uint64(exponent-1)<<fractionBits+significand>>drop, infinity)
}

// FloatValue returns the value of a scalar half, bfloat, float or double constant.
func (v *Value) FloatValue() (float64, bool) {
	if v.kind != KindFloat || v.typ.bits > 64 {
		return 0, false
	}
	raw := v.AsConstant().bits
	if v.typ.kind == TypeDouble {
		return math.Float64frombits(raw), true
	}
	exponentBits, fractionBits := narrowFormat(v.typ)
	sign := raw >> (exponentBits + fractionBits) << 63
	exponent, fraction := int(raw>>fractionBits)&(1<<exponentBits-1), raw&(1<<fractionBits-1)
	switch exponent {
	case 1<<exponentBits - 1:
		return math.Float64frombits(sign | doubleMaxExponent<<doubleFractionBits | fraction<<(doubleFractionBits-fractionBits)), true
	case 0:
		exponent = 1
	default:
		fraction |= 1 << fractionBits
	}
	magnitude := math.Ldexp(float64(fraction), exponent-(1<<(exponentBits-1)-1)-fractionBits)
	return math.Float64frombits(sign | math.Float64bits(magnitude)), true
}
