package legalize

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// This file converts between integers and floating-point numbers.

// convertibleInt returns the narrowest of i32, i64 and i128 that has so many bits, or nil.
func (l *floats) convertibleInt(bits int) *ir.Type {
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
func (l *floats) selectsConversion(inst *ir.Instruction, integer, float *ir.Type, signed bool) bool {
	return (integer == ir.I32 || integer == ir.I64) &&
		(signed && typeTraits(float)&traitStorageFloat == 0 || l.target.SelectsOperation(inst))
}

func (l *floats) floatToInt(inst *ir.Instruction) bool {
	x, t, signed := inst.Operand(0), inst.Type(), inst.Opcode() == ir.OpFPToSI
	if l.selectsConversion(inst, t, x.Type(), signed) {
		return false
	}
	var v *ir.Value
	switch whole := l.convertibleInt(t.Bits()); {
	case rewrite.IsShortFloat(x.Type()):
		v = l.B.Cast(inst.Opcode(), l.toFloat(x), t)
	case whole == nil:
		v = l.floatToWide(x, t)
	case whole != t:
		v = l.ZExt(l.B.FPToSI(x, whole), t)
	case t == ir.I128 || x.Type() == ir.FP128:
		name := "__fixuns"
		if signed {
			name = "__fix"
		}
		v = l.library(name+formatOf(x.Type()).mode+intMode(t), t, x)
	case t == ir.I32:
		v = l.ZExt(l.B.FPToSI(x, ir.I64), t)
	default:
		limit := floatPowerOfTwo(x.Type(), rewrite.WordBits-1, false)
		large := l.B.FCmp(ir.FloatOGE, x, limit)
		reduced := l.B.FSub(x, l.Choose(large, limit, ir.Zero(x.Type())))
		v = l.Xor(l.B.FPToSI(reduced, t), l.Shl(l.ZExt(large, t), rewrite.WordBits-1))
	}
	l.Replace(inst, v)
	return true
}

// floatToWide shifts the significand into place.
func (l *floats) floatToWide(x *ir.Value, t *ir.Type) *ir.Value {
	f, raw := formatOf(x.Type()), l.bitsOf(x)
	significand := l.Or(l.And(raw, l.LowBits(raw.Type(), f.fractionBits)), l.Bit(raw.Type(), f.fractionBits))
	exponent := l.And(l.ZExt(l.LShr(raw, f.exponentShift()), ir.I32), l.LowBits(ir.I32, f.exponentBits))
	up := l.Sub(exponent, l.Constant(exponent, int64(f.bias()+f.fractionBits)))
	down := l.CallIntrinsic(ir.IntrinsicUMin, ir.I32, l.Neg(up), l.Constant(up, int64(f.fractionBits+1)))
	small := l.ZExt(l.Binary(ir.OpLShr, significand, l.ZExt(down, raw.Type())), t)
	large := l.Binary(ir.OpShl, l.ZExt(significand, t), l.ZExt(up, t))
	return l.NegateIf(l.Choose(l.CompareWith(ir.IntSLT, up, 0), small, large), l.SExt(l.SignOf(raw), t))
}

func (l *floats) intToFloat(inst *ir.Instruction) bool {
	x, t, signed := inst.Operand(0), inst.Type(), inst.Opcode() == ir.OpSIToFP
	if l.selectsConversion(inst, x.Type(), t, signed) {
		return false
	}
	var v *ir.Value
	switch whole := l.convertibleInt(rewrite.WidthOf(x)); {
	case !signed && inst.Flags().Has(ir.FlagNNeg) && whole == x.Type():
		v = l.B.SIToFP(x, t)
	case t == ir.BFloat && rewrite.WidthOf(x) > 32: // by way of a float, it would be rounded twice
		v = l.B.FPTrunc(l.wideToFloat(x, ir.I32, ir.Double, signed), t)
	case t == ir.BFloat && rewrite.WidthOf(x) > 24:
		v = l.B.FPTrunc(l.B.Cast(inst.Opcode(), x, ir.Double), t)
	case rewrite.IsShortFloat(t):
		v = l.B.FPTrunc(l.B.Cast(inst.Opcode(), x, ir.Float), t)
	case whole == nil && formatOf(t).fractionBits > rewrite.WordBits-4:
		v = l.wideToFloat(x, ir.I128, t, signed)
	case whole == nil:
		v = l.wideToFloat(x, ir.I64, t, signed)
	case whole != x.Type():
		v = l.B.SIToFP(l.Resize(x, whole, signed), t)
	case whole == ir.I128 || t == ir.FP128:
		name := "__floatun"
		if signed {
			name = "__float"
		}
		v = l.library(name+intMode(whole)+formatOf(t).mode, t, x)
	case whole == ir.I32:
		v = l.B.SIToFP(l.ZExt(x, ir.I64), t)
	case t == ir.Float:
		// Halve a large number, and keep its last bit so that it rounds the same way.
		large := l.LShr(x, rewrite.WordBits-1)
		halved := l.Or(l.Binary(ir.OpLShr, x, large), l.And(x, large))
		v = l.B.FMul(l.B.SIToFP(halved, t), l.scaleFactor(t, large))
	default:
		// Each half converts exactly, so only the sum rounds.
		high := l.B.FMul(l.B.SIToFP(l.LShr(x, 32), t), floatPowerOfTwo(t, 32, false))
		v = l.B.FAdd(high, l.B.SIToFP(l.And(x, l.LowBits(ir.I64, 32)), t))
	}
	l.Replace(inst, v)
	return true
}

// scaleFactor computes 2^n, for an n from 0 to the type's largest exponent.
func (l *floats) scaleFactor(t *ir.Type, n *ir.Value) *ir.Value {
	one := l.bitsOf(floatPowerOfTwo(t, 0, false))
	return l.B.BitCast(l.Add(l.Shl(l.ZExt(n, one.Type()), formatOf(t).exponentShift()), one), t)
}

// wideToFloat converts an integer that is too wide for the library. It converts the leading bits, with a sticky bit
// set if any others were dropped, and scales the result.
func (l *floats) wideToFloat(x *ir.Value, head, t *ir.Type, signed bool) *ir.Value {
	sign := ir.Zero(x.Type())
	if signed {
		sign = l.SignOf(x)
	}
	x = l.NegateIf(x, sign)
	zeros := l.ZExt(l.CallIntrinsic(ir.IntrinsicCtlz, x.Type(), x, l.Boolean(false)), ir.I32)
	drop := l.CallIntrinsic(ir.IntrinsicUSubSat, ir.I32, l.Constant(zeros, int64(rewrite.WidthOf(x)-head.Bits()+1)), zeros)
	kept := l.Binary(ir.OpLShr, x, l.ZExt(drop, x.Type()))
	inexact := l.Compare(ir.IntNE, l.Binary(ir.OpShl, kept, l.ZExt(drop, x.Type())), x)
	leading := l.NegateIf(l.Or(l.ZExt(kept, head), l.ZExt(inexact, head)), l.ZExt(sign, head))
	// The leading bits are so large that the product overflows when the true scale would.
	drop = l.CallIntrinsic(ir.IntrinsicUMin, ir.I32, drop, l.Constant(drop, int64(formatOf(t).bias())))
	return l.B.FMul(l.B.SIToFP(leading, t), l.scaleFactor(t, drop))
}

func (l *floats) saturatingConversion(x *ir.Value, t *ir.Type, signed bool) *ir.Value {
	bits, zero := t.Scalar().Bits(), ir.Zero(t)
	if from := x.Type(); !signed && bits <= 16 && (from == ir.Float || from == ir.Double) {
		// The greatest result is exact, so x can be clamped first. A NaN fails the first test.
		limit := ir.ConstFloat(from, float64(int(1)<<bits-1))
		x = l.Choose(l.B.FCmp(ir.FloatOGT, x, ir.Zero(from)), x, ir.Zero(from))
		return l.B.FPToUI(l.Choose(l.B.FCmp(ir.FloatOLT, x, limit), x, limit), t)
	} else if !signed {
		v := l.Choose(l.B.FCmp(ir.FloatOGT, x, ir.Zero(x.Type())), l.B.FPToUI(x, t), zero)
		return l.Choose(l.B.FCmp(ir.FloatOGE, x, floatPowerOfTwo(x.Type(), bits, false)), l.Constant(v, -1), v)
	}
	v := l.Choose(l.B.FCmp(ir.FloatOLE, x, floatPowerOfTwo(x.Type(), bits-1, true)), l.signBit(t), l.B.FPToSI(x, t))
	v = l.Choose(l.B.FCmp(ir.FloatOGE, x, floatPowerOfTwo(x.Type(), bits-1, false)), l.LowBits(t, bits-1), v)
	return l.Choose(l.B.FCmp(ir.FloatUNO, x, x), zero, v)
}
