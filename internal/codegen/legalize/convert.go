package legalize

import "github.com/lathe-ir/lathe/ir"

// This file converts between integers and floating-point numbers.

// convertibleInt returns the narrowest of i32, i64 and i128 that has so many bits, or nil.
func (l *Legalizer) convertibleInt(bits int) *ir.Type {
	switch {
	case bits <= 32:
		return ir.I32
	case bits <= 64:
		return ir.I64
	case bits <= 128 && l.target.Library:
		return ir.I128
	}
	return nil
}

func intMode(t *ir.Type) string {
	switch t {
	case ir.I32:
		return "si"
	case ir.I64:
		return "di"
	}
	return "ti"
}

// selectsConversion reports whether the selector takes a conversion between the two types as it is.
func (l *Legalizer) selectsConversion(inst *ir.Instruction, integer, float *ir.Type, signed bool) bool {
	return (integer == ir.I32 || integer == ir.I64) &&
		(signed && typeTraits(float)&traitStorageFloat == 0 || l.target.SelectsOperation(inst))
}

func (l *Legalizer) floatToInt(inst *ir.Instruction) bool {
	x, t, signed := inst.Operand(0), inst.Type(), inst.Opcode() == ir.OpFPToSI
	if l.selectsConversion(inst, t, x.Type(), signed) {
		return false
	}
	var v *ir.Value
	switch whole := l.convertibleInt(t.Bits()); {
	case isShortFloat(x.Type()):
		v = l.b.Cast(inst.Opcode(), l.toFloat(x), t)
	case whole == nil:
		v = l.floatToWide(x, t)
	case whole != t:
		v = l.zext(l.b.FPToSI(x, whole), t)
	case t == ir.I128 || x.Type() == ir.FP128:
		name := "__fixuns"
		if signed {
			name = "__fix"
		}
		v = l.library(name+formatOf(x.Type()).mode+intMode(t), t, x)
	case t == ir.I32:
		v = l.zext(l.b.FPToSI(x, ir.I64), t)
	default:
		limit := floatPowerOfTwo(x.Type(), wordBits-1, false)
		large := l.b.FCmp(ir.FloatOGE, x, limit)
		reduced := l.b.FSub(x, l.choose(large, limit, ir.Zero(x.Type())))
		v = l.xor(l.b.FPToSI(reduced, t), l.shl(l.zext(large, t), wordBits-1))
	}
	l.replace(inst, v)
	return true
}

// floatToWide shifts the significand into place.
func (l *Legalizer) floatToWide(x *ir.Value, t *ir.Type) *ir.Value {
	f, raw := formatOf(x.Type()), l.bitsOf(x)
	significand := l.or(l.and(raw, l.lowBits(raw.Type(), f.fractionBits)), l.bit(raw.Type(), f.fractionBits))
	exponent := l.and(l.zext(l.lshr(raw, f.exponentShift()), ir.I32), l.lowBits(ir.I32, f.exponentBits))
	up := l.sub(exponent, l.constant(exponent, int64(f.bias()+f.fractionBits)))
	down := l.intrinsic(ir.IntrinsicUMin, ir.I32, l.neg(up), l.constant(up, int64(f.fractionBits+1)))
	small := l.zext(l.binary(ir.OpLShr, significand, l.zext(down, raw.Type())), t)
	large := l.binary(ir.OpShl, l.zext(significand, t), l.zext(up, t))
	return l.negateIf(l.choose(l.compareWith(ir.IntSLT, up, 0), small, large), l.sext(l.signOf(raw), t))
}

func (l *Legalizer) intToFloat(inst *ir.Instruction) bool {
	x, t, signed := inst.Operand(0), inst.Type(), inst.Opcode() == ir.OpSIToFP
	if l.selectsConversion(inst, x.Type(), t, signed) {
		return false
	}
	var v *ir.Value
	switch whole := l.convertibleInt(widthOf(x)); {
	case !signed && inst.Flags().Has(ir.FlagNNeg) && whole == x.Type():
		v = l.b.SIToFP(x, t)
	case t == ir.BFloat && widthOf(x) > 32: // by way of a float, it would be rounded twice
		v = l.b.FPTrunc(l.wideToFloat(x, ir.I32, ir.Double, signed), t)
	case t == ir.BFloat && widthOf(x) > 24:
		v = l.b.FPTrunc(l.b.Cast(inst.Opcode(), x, ir.Double), t)
	case isShortFloat(t):
		v = l.b.FPTrunc(l.b.Cast(inst.Opcode(), x, ir.Float), t)
	case whole == nil && formatOf(t).fractionBits > wordBits-4:
		v = l.wideToFloat(x, ir.I128, t, signed)
	case whole == nil:
		v = l.wideToFloat(x, ir.I64, t, signed)
	case whole != x.Type():
		v = l.b.SIToFP(l.resize(x, whole, signed), t)
	case whole == ir.I128 || t == ir.FP128:
		name := "__floatun"
		if signed {
			name = "__float"
		}
		v = l.library(name+intMode(whole)+formatOf(t).mode, t, x)
	case whole == ir.I32:
		v = l.b.SIToFP(l.zext(x, ir.I64), t)
	case t == ir.Float:
		// Halve a large number, and keep its last bit so that it rounds the same way.
		large := l.lshr(x, wordBits-1)
		halved := l.or(l.binary(ir.OpLShr, x, large), l.and(x, large))
		v = l.b.FMul(l.b.SIToFP(halved, t), l.scaleFactor(t, large))
	default:
		// Each half converts exactly, so only the sum rounds.
		high := l.b.FMul(l.b.SIToFP(l.lshr(x, 32), t), floatPowerOfTwo(t, 32, false))
		v = l.b.FAdd(high, l.b.SIToFP(l.and(x, l.lowBits(ir.I64, 32)), t))
	}
	l.replace(inst, v)
	return true
}

// scaleFactor computes 2^n, for an n from 0 to the type's largest exponent.
func (l *Legalizer) scaleFactor(t *ir.Type, n *ir.Value) *ir.Value {
	one := l.bitsOf(floatPowerOfTwo(t, 0, false))
	return l.b.BitCast(l.add(l.shl(l.zext(n, one.Type()), formatOf(t).exponentShift()), one), t)
}

// wideToFloat converts the leading bits that fit a head, with the last of them set if any were dropped, and
// scales the result.
func (l *Legalizer) wideToFloat(x *ir.Value, head, t *ir.Type, signed bool) *ir.Value {
	sign := ir.Zero(x.Type())
	if signed {
		sign = l.signOf(x)
	}
	x = l.negateIf(x, sign)
	zeros := l.zext(l.intrinsic(ir.IntrinsicCtlz, x.Type(), x, l.boolean(false)), ir.I32)
	drop := l.intrinsic(ir.IntrinsicUSubSat, ir.I32, l.constant(zeros, int64(widthOf(x)-head.Bits()+1)), zeros)
	kept := l.binary(ir.OpLShr, x, l.zext(drop, x.Type()))
	inexact := l.compare(ir.IntNE, l.binary(ir.OpShl, kept, l.zext(drop, x.Type())), x)
	leading := l.negateIf(l.or(l.zext(kept, head), l.zext(inexact, head)), l.zext(sign, head))
	// The leading bits are so large that the product overflows when the true scale would.
	drop = l.intrinsic(ir.IntrinsicUMin, ir.I32, drop, l.constant(drop, int64(formatOf(t).bias())))
	return l.b.FMul(l.b.SIToFP(leading, t), l.scaleFactor(t, drop))
}

func (l *Legalizer) saturatingConversion(x *ir.Value, t *ir.Type, signed bool) *ir.Value {
	bits, zero := t.Scalar().Bits(), ir.Zero(t)
	if !signed {
		v := l.choose(l.b.FCmp(ir.FloatOGT, x, ir.Zero(x.Type())), l.b.FPToUI(x, t), zero)
		return l.choose(l.b.FCmp(ir.FloatOGE, x, floatPowerOfTwo(x.Type(), bits, false)), l.constant(v, -1), v)
	}
	v := l.choose(l.b.FCmp(ir.FloatOLE, x, floatPowerOfTwo(x.Type(), bits-1, true)), l.signBit(t), l.b.FPToSI(x, t))
	v = l.choose(l.b.FCmp(ir.FloatOGE, x, floatPowerOfTwo(x.Type(), bits-1, false)), l.lowBits(t, bits-1), v)
	return l.choose(l.b.FCmp(ir.FloatUNO, x, x), zero, v)
}
