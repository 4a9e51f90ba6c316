package legalize

import (
	"math/big"

	"github.com/lathe-ir/lathe/ir"
)

// A floatFormat describes the bits of a floating-point type, and its names in the libraries.
type floatFormat struct {
	exponentBits int
	fractionBits int
	integerBit   int    // 1 if the significand's leading bit is stored
	mode         string // in the names of the run-time library
	suffix       string // in the names of the C library
}

func formatOf(t *ir.Type) floatFormat {
	switch t.Scalar() {
	case ir.Half:
		return floatFormat{5, 10, 0, "hf", "f16"}
	case ir.BFloat:
		return floatFormat{8, 7, 0, "bf", ""}
	case ir.Float:
		return floatFormat{8, 23, 0, "sf", "f"}
	case ir.Double:
		return floatFormat{11, 52, 0, "df", ""}
	case ir.X86FP80:
		return floatFormat{15, 63, 1, "xf", "l"}
	}
	return floatFormat{15, 112, 0, "tf", "f128"}
}

func (f floatFormat) bias() int          { return 1<<(f.exponentBits-1) - 1 }
func (f floatFormat) exponentShift() int { return f.fractionBits + f.integerBit }

// isShortFloat reports whether t is computed on as a float.
func isShortFloat(t *ir.Type) bool { return t == ir.Half || t == ir.BFloat }

func integerLike(t *ir.Type) *ir.Type { return t.WithScalar(ir.IntType(t.Scalar().Bits())) }

func (l *Legalizer) bitsOf(x *ir.Value) *ir.Value {
	if x.Kind() == ir.KindFloat {
		low, high := x.AsConstant().FloatBits()
		return ir.ConstWords(integerLike(x.Type()), []uint64{low, high})
	}
	return l.b.BitCast(x, integerLike(x.Type()))
}

func (l *Legalizer) signBit(t *ir.Type) *ir.Value { return l.bit(t, t.Scalar().Bits()-1) }

// floatPowerOfTwo returns the constant 2^n, or infinity if that is too large, negated if asked.
func floatPowerOfTwo(t *ir.Type, n int, negative bool) *ir.Value {
	f := formatOf(t)
	head := int64(min(n, f.bias()+1) + f.bias())
	if negative {
		head |= 1 << f.exponentBits
	}
	raw := big.NewInt(head<<f.integerBit | int64(f.integerBit))
	c := ir.ConstBigInt(ir.I128, raw.Lsh(raw, uint(f.fractionBits))).AsConstant()
	return ir.ConstFloatBits(t, c.Word(0), c.Word(1))
}

// library calls a function of the C library or the compiler's run-time library.
func (l *Legalizer) library(name string, result *ir.Type, args ...*ir.Value) *ir.Value {
	if !l.target.Library {
		l.fail("this operation needs the library function %s, which the target does not have", name)
	}
	return l.callNamed(name, result, args...)
}

// float rewrites frem, or an operation on half, bfloat or fp128.
func (l *Legalizer) float(inst *ir.Instruction) bool {
	if l.target.SelectsOperation(inst) {
		return false
	}
	l.replace(inst, l.floatOperation(inst))
	return true
}

func (l *Legalizer) floatOperation(inst *ir.Instruction) *ir.Value {
	op, x, t := inst.Opcode(), inst.Operand(0), inst.Type()
	switch op {
	case ir.OpFNeg:
		return l.b.BitCast(l.xor(l.bitsOf(x), l.signBit(integerLike(t))), t)
	case ir.OpFPExt:
		return l.extendFloat(x, t)
	case ir.OpFPTrunc:
		if t == ir.BFloat {
			return l.roundToBFloat(x)
		}
		return l.library("__trunc"+formatOf(x.Type()).mode+formatOf(t).mode+"2", t, x)
	}
	y := inst.Operand(1)
	switch {
	case isShortFloat(x.Type()) && op == ir.OpFCmp:
		return l.b.FCmp(inst.Predicate(), l.toFloat(x), l.toFloat(y))
	case isShortFloat(t):
		return l.b.FPTrunc(l.b.Binary(op, l.toFloat(x), l.toFloat(y)), t)
	case op == ir.OpFCmp:
		return l.compareQuads(inst.Predicate(), x, y)
	case op == ir.OpFRem:
		return l.library("fmod"+formatOf(t).suffix, t, x, y)
	}
	return l.library([...]string{"__addtf3", "__subtf3", "__multf3", "__divtf3"}[op-ir.OpFAdd], t, x, y)
}

// toFloat extends a half or bfloat.
func (l *Legalizer) toFloat(x *ir.Value) *ir.Value {
	if value, ok := x.FloatValue(); ok {
		return ir.ConstFloat(ir.Float, value)
	}
	return l.b.FPExt(x, ir.Float)
}

func (l *Legalizer) extendFloat(x *ir.Value, t *ir.Type) *ir.Value {
	switch {
	case isShortFloat(x.Type()) && t != ir.Float:
		return l.b.FPExt(l.toFloat(x), t)
	case x.Type() == ir.BFloat:
		return l.b.BitCast(l.shl(l.zext(l.bitsOf(x), ir.I32), 16), t)
	}
	return l.library("__extend"+formatOf(x.Type()).mode+formatOf(t).mode+"2", t, x)
}

// roundToBFloat needs no library, since few have the functions for bfloat.
func (l *Legalizer) roundToBFloat(x *ir.Value) *ir.Value {
	single := l.b.FPTrunc(x, ir.Float)
	raw := l.bitsOf(single)
	one := l.constant(raw, 1)
	if single != x {
		// Rounding twice is harmless if the first is to odd: truncate, and set the last bit if inexact.
		back := l.b.FPExt(single, x.Type())
		grew := l.b.FCmp(ir.FloatOGT, l.intrinsic(ir.IntrinsicFabs, x.Type(), back), l.intrinsic(ir.IntrinsicFabs, x.Type(), x))
		raw = l.or(l.sub(raw, l.zext(grew, ir.I32)), l.zext(l.b.FCmp(ir.FloatONE, back, x), ir.I32))
	}
	rounded := l.add(raw, l.add(l.and(l.lshr(raw, 16), one), l.constant(raw, 0x7FFF)))
	rounded = l.choose(l.b.FCmp(ir.FloatUNO, single, single), l.or(raw, l.bit(ir.I32, 22)), rounded)
	return l.b.BitCast(l.zext(l.lshr(rounded, 16), ir.I16), ir.BFloat)
}

// sumRoundedToOdd adds two doubles so that the sum can be rounded again with no harm. It finds the error of
// the addition by Knuth's two-sum.
func (l *Legalizer) sumRoundedToOdd(x, y *ir.Value) *ir.Value {
	sum := l.b.FAdd(x, y)
	part := l.b.FSub(sum, x)
	lost := l.b.FAdd(l.b.FSub(x, l.b.FSub(sum, part)), l.b.FSub(y, part))
	raw, inexact := l.bitsOf(sum), l.zext(l.b.FCmp(ir.FloatONE, lost, ir.ConstFloat(ir.Double, 0)), ir.I64)
	grew := l.and(l.lshr(l.b.Xor(l.bitsOf(lost), raw), 63), inexact)
	return l.b.BitCast(l.or(l.sub(raw, grew), inexact), ir.Double)
}

// quadComparisons gives the function for a predicate, and how its result compares with zero when that holds.
var quadComparisons = [ir.FloatTrue + 1]struct {
	name string
	test ir.Predicate
}{
	ir.FloatOEQ: {"__eqtf2", ir.IntEQ}, ir.FloatUNO: {"__unordtf2", ir.IntNE},
	ir.FloatOGT: {"__gttf2", ir.IntSGT}, ir.FloatOGE: {"__getf2", ir.IntSGE},
	ir.FloatOLT: {"__lttf2", ir.IntSLT}, ir.FloatOLE: {"__letf2", ir.IntSLE},
}

func (l *Legalizer) compareQuads(p ir.Predicate, x, y *ir.Value) *ir.Value {
	direct, opposite := quadComparisons[p], quadComparisons[p.Inverse()]
	switch {
	case direct.name != "":
		return l.compareWith(direct.test, l.library(direct.name, ir.I32, x, y), 0)
	case opposite.name != "":
		return l.compareWith(opposite.test.Inverse(), l.library(opposite.name, ir.I32, x, y), 0)
	case p == ir.FloatUEQ:
		return l.or(l.compareQuads(ir.FloatUNO, x, y), l.compareQuads(ir.FloatOEQ, x, y))
	case p == ir.FloatONE:
		return l.and(l.compareQuads(ir.FloatORD, x, y), l.compareQuads(ir.FloatUNE, x, y))
	}
	return l.boolean(p == ir.FloatTrue)
}

// bitCast rewrites a bitcast between scalars.
func (l *Legalizer) bitCast(inst *ir.Instruction) bool {
	x, from, to := inst.Operand(0), inst.Operand(0).Type(), inst.Type()
	switch {
	case from == to:
		l.replace(inst, x)
	case from.IsFloat() && to.IsFloat():
		l.replace(inst, l.b.BitCast(l.bitsOf(x), to))
	case from == ir.X86FP80 || to == ir.X86FP80:
		slot := l.slot(ir.X86FP80)
		l.b.Store(x, slot)
		l.replace(inst, l.b.Load(to, slot))
	case from == ir.FP128:
		lanes := l.b.BitCast(x, ir.VectorType(2, ir.I64))
		l.define(inst, l.b.ExtractElement(lanes, l.b.Int(ir.I64, 0)), l.b.ExtractElement(lanes, l.b.Int(ir.I64, 1)))
	case to == ir.FP128:
		lanes := ir.Poison(ir.VectorType(2, ir.I64))
		for i, word := range l.pieces(x) {
			lanes = l.b.InsertElement(lanes, word, l.b.Int(ir.I64, int64(i)))
		}
		l.replace(inst, l.b.BitCast(lanes, to))
	default:
		return false
	}
	return true
}
