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
	}
	return l.library("__extend"+formatOf(x.Type()).mode+formatOf(t).mode+"2", t, x)
}

// roundToBFloat needs no library, since few have the functions for bfloat.
func (l *floats) roundToBFloat(x *ir.Value) *ir.Value {
	single := l.B.FPTrunc(x, ir.Float)
	raw := l.bitsOf(single)
	one := l.Constant(raw, 1)
	if single != x {
		// Rounding twice is harmless if the first is to odd: truncate, and set the last bit if inexact.
		back := l.B.FPExt(single, x.Type())
		grew := l.B.FCmp(ir.FloatOGT, l.CallIntrinsic(ir.IntrinsicFabs, x.Type(), back), l.CallIntrinsic(ir.IntrinsicFabs, x.Type(), x))
		raw = l.Or(l.Sub(raw, l.ZExt(grew, ir.I32)), l.ZExt(l.B.FCmp(ir.FloatONE, back, x), ir.I32))
	}
	rounded := l.Add(raw, l.Add(l.And(l.LShr(raw, 16), one), l.Constant(raw, 0x7FFF)))
	rounded = l.Choose(l.B.FCmp(ir.FloatUNO, single, single), l.Or(raw, l.Bit(ir.I32, 22)), rounded)
	return l.B.BitCast(l.ZExt(l.LShr(rounded, 16), ir.I16), ir.BFloat)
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
