package legalize

import (
	"math/big"

	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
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

func integerLike(t *ir.Type) *ir.Type { return t.WithScalar(ir.IntType(t.Scalar().Bits())) }

func (l *floats) bitsOf(x *ir.Value) *ir.Value {
	if x.Kind() == ir.KindFloat {
		low, high := x.AsConstant().FloatBits()
		return ir.ConstWords(integerLike(x.Type()), []uint64{low, high})
	}
	return l.B.BitCast(x, integerLike(x.Type()))
}

func (l *floats) signBit(t *ir.Type) *ir.Value { return l.Bit(t, t.Scalar().Bits()-1) }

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

// float rewrites frem, or an operation on half, bfloat or fp128.
func (l *floats) float(inst *ir.Instruction) bool {
	if l.target.SelectsOperation(inst) {
		return false
	}
	l.Replace(inst, l.floatOperation(inst))
	return true
}

func (l *floats) floatOperation(inst *ir.Instruction) *ir.Value {
	op, x, t := inst.Opcode(), inst.Operand(0), inst.Type()
	switch op {
	case ir.OpFNeg:
		return l.B.BitCast(l.Xor(l.bitsOf(x), l.signBit(integerLike(t))), t)
	case ir.OpFPExt:
		return l.extendFloat(x, t)
	case ir.OpFPTrunc:
		if t == ir.BFloat {
			return l.roundToBFloat(x)
		} else if t == ir.Half && l.target.LacksHalves {
			return l.roundToHalf(x)
		}
		return l.library("__trunc"+formatOf(x.Type()).mode+formatOf(t).mode+"2", t, x)
	}
	y := inst.Operand(1)
	switch {
	case rewrite.IsShortFloat(x.Type()) && op == ir.OpFCmp:
		return l.B.FCmp(inst.Predicate(), l.toFloat(x), l.toFloat(y))
	case rewrite.IsShortFloat(t):
		return l.B.FPTrunc(l.B.Binary(op, l.toFloat(x), l.toFloat(y)), t)
	case op == ir.OpFCmp:
		return l.compareQuads(inst.Predicate(), x, y)
	case op == ir.OpFRem:
		return l.library("fmod"+formatOf(t).suffix, t, x, y)
	}
	return l.library([...]string{"__addtf3", "__subtf3", "__multf3", "__divtf3"}[op-ir.OpFAdd], t, x, y)
}

// toFloat extends a half or bfloat.
func (l *floats) toFloat(x *ir.Value) *ir.Value {
	if value, ok := x.FloatValue(); ok {
		return ir.ConstFloat(ir.Float, value)
	}
	return l.B.FPExt(x, ir.Float)
}

func (l *floats) extendFloat(x *ir.Value, t *ir.Type) *ir.Value {
	switch {
	case rewrite.IsShortFloat(x.Type()) && t != ir.Float:
		return l.B.FPExt(l.toFloat(x), t)
	case x.Type() == ir.BFloat:
		return l.B.BitCast(l.Shl(l.ZExt(l.bitsOf(x), ir.I32), 16), t)
	case x.Type() == ir.Half && l.target.LacksHalves:
		return l.extendHalf(x)
	}
	return l.library("__extend"+formatOf(x.Type()).mode+formatOf(t).mode+"2", t, x)
}

// roundToOdd gives the bits of a float that can be rounded again with no harm: x is truncated, and the last bit is set if that is inexact.
func (l *floats) roundToOdd(x *ir.Value) *ir.Value {
	single := l.B.FPTrunc(x, ir.Float)
	if single == x {
		return l.bitsOf(x)
	}
	back := l.B.FPExt(single, x.Type())
	grew := l.B.FCmp(ir.FloatOGT, l.CallIntrinsic(ir.IntrinsicFabs, x.Type(), back), l.CallIntrinsic(ir.IntrinsicFabs, x.Type(), x))
	return l.Or(l.Sub(l.bitsOf(single), l.ZExt(grew, ir.I32)), l.ZExt(l.B.FCmp(ir.FloatONE, back, x), ir.I32))
}

// dropBits shifts a number right, and rounds to the nearest or else to even.
func (l *floats) dropBits(raw *ir.Value, n int) *ir.Value {
	return l.LShr(l.Add(raw, l.Add(l.And(l.LShr(raw, n), l.Constant(raw, 1)), l.LowBits(raw.Type(), n-1))), n)
}

// roundToBFloat needs no library, since few have the functions for bfloat.
func (l *floats) roundToBFloat(x *ir.Value) *ir.Value {
	raw := l.roundToOdd(x)
	rounded := l.Choose(l.B.FCmp(ir.FloatUNO, x, x), l.LShr(l.Or(raw, l.Bit(ir.I32, 22)), 16), l.dropBits(raw, 16))
	return l.B.BitCast(l.ZExt(rounded, ir.I16), ir.BFloat)
}

// These relate the bits of a half to those of a float.
const (
	halfShift, halfRebias                       = 23 - 10, (127 - 15) << 23
	halfSign, halfInfinity, halfQuiet, halfUnit = 1 << 15, 0x7C00, 1 << 9, 1 << 10
)

func (l *floats) extendHalf(x *ir.Value) *ir.Value {
	raw := l.ZExt(l.bitsOf(x), ir.I32)
	size := l.And(raw, l.Constant(raw, halfSign-1))
	quieted := l.Choose(l.CompareWith(ir.IntUGT, size, halfInfinity), l.Or(size, l.Constant(raw, halfQuiet)), size)
	rebias := l.Choose(l.CompareWith(ir.IntUGE, size, halfInfinity), l.Constant(raw, 2*halfRebias), l.Constant(raw, halfRebias))
	subnormal := l.bitsOf(l.B.FMul(l.B.SIToFP(size, ir.Float), ir.ConstFloat(ir.Float, 0x1p-24)))
	wide := l.Choose(l.CompareWith(ir.IntULT, size, halfUnit), subnormal, l.Add(l.Shl(quieted, halfShift), rebias))
	return l.B.BitCast(l.Or(wide, l.Shl(l.Xor(raw, size), 16)), ir.Float)
}

func (l *floats) roundToHalf(x *ir.Value) *ir.Value {
	raw := l.roundToOdd(x)
	size := l.And(raw, l.LowBits(ir.I32, 31))
	single, shifter := l.B.BitCast(size, ir.Float), ir.ConstFloat(ir.Float, 0.5) // whose last place is that of a subnormal half
	subnormal := l.Sub(l.bitsOf(l.B.FAdd(single, shifter)), l.bitsOf(shifter))
	normal := l.CallIntrinsic(ir.IntrinsicUMin, ir.I32, l.dropBits(l.Sub(size, l.Constant(raw, halfRebias)), halfShift), l.Constant(raw, halfInfinity))
	nan := l.Or(l.And(l.LShr(size, halfShift), l.Constant(raw, halfSign-1)), l.Constant(raw, halfQuiet))
	short := l.Choose(l.CompareWith(ir.IntULT, size, halfRebias+halfUnit<<halfShift), subnormal, l.Choose(l.B.FCmp(ir.FloatUNO, single, single), nan, normal))
	return l.B.BitCast(l.ZExt(l.Or(short, l.LShr(l.Xor(raw, size), 16)), ir.I16), ir.Half)
}

// sumRoundedToOdd adds two doubles so that the sum can be rounded again with no harm. It finds the error of
// the addition by Knuth's two-sum.
func (l *floats) sumRoundedToOdd(x, y *ir.Value) *ir.Value {
	sum := l.B.FAdd(x, y)
	part := l.B.FSub(sum, x)
	lost := l.B.FAdd(l.B.FSub(x, l.B.FSub(sum, part)), l.B.FSub(y, part))
	raw, inexact := l.bitsOf(sum), l.ZExt(l.B.FCmp(ir.FloatONE, lost, ir.ConstFloat(ir.Double, 0)), ir.I64)
	grew := l.And(l.LShr(l.B.Xor(l.bitsOf(lost), raw), 63), inexact)
	return l.B.BitCast(l.Or(l.Sub(raw, grew), inexact), ir.Double)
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

func (l *floats) compareQuads(p ir.Predicate, x, y *ir.Value) *ir.Value {
	direct, opposite := quadComparisons[p], quadComparisons[p.Inverse()]
	switch {
	case direct.name != "":
		return l.CompareWith(direct.test, l.library(direct.name, ir.I32, x, y), 0)
	case opposite.name != "":
		return l.CompareWith(opposite.test.Inverse(), l.library(opposite.name, ir.I32, x, y), 0)
	case p == ir.FloatUEQ:
		return l.Or(l.compareQuads(ir.FloatUNO, x, y), l.compareQuads(ir.FloatOEQ, x, y))
	case p == ir.FloatONE:
		return l.And(l.compareQuads(ir.FloatORD, x, y), l.compareQuads(ir.FloatUNE, x, y))
	}
	return l.Boolean(p == ir.FloatTrue)
}

// bitCast rewrites a bitcast between scalars.
func (l *floats) bitCast(inst *ir.Instruction) bool {
	x, from, to := inst.Operand(0), inst.Operand(0).Type(), inst.Type()
	switch {
	case from == to:
		l.Replace(inst, x)
	case from.IsFloat() && to.IsFloat():
		l.Replace(inst, l.B.BitCast(l.bitsOf(x), to))
	case from == ir.X86FP80 || to == ir.X86FP80:
		slot := l.Slot(ir.X86FP80)
		l.B.Store(x, slot)
		l.Replace(inst, l.B.Load(to, slot))
	case from == ir.FP128:
		lanes := l.B.BitCast(x, ir.VectorType(2, ir.I64))
		l.Define(inst, l.B.ExtractElement(lanes, l.B.Int(ir.I64, 0)), l.B.ExtractElement(lanes, l.B.Int(ir.I64, 1)))
	case to == ir.FP128:
		lanes := ir.Poison(ir.VectorType(2, ir.I64))
		for i, word := range l.Pieces(x) {
			lanes = l.B.InsertElement(lanes, word, l.B.Int(ir.I64, int64(i)))
		}
		l.Replace(inst, l.B.BitCast(lanes, to))
	default:
		return false
	}
	return true
}
