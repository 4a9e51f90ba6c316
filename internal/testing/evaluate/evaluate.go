// Package evaluate works out what pure IR computes, straight from LangRef, for tests to check the optimiser against.
// It shares no code with the optimiser or with ir's folding, and is for scalars: floats, and integers of up to 16 bits.
package evaluate

import (
	"fmt"
	"math"

	"github.com/lathe-ir/lathe/ir"
)

// Value is an integer's unsigned value or a float's value, unless it is poison.
type Value struct {
	Int    int64
	Float  float64
	Poison bool
}

// Evaluator holds the arguments of a body.
type Evaluator struct {
	Args []Value
	// Undefined is set once an operation has had undefined behaviour.
	Undefined bool
}

var poison = Value{Poison: true}

// Signed returns the signed number that has the bits of x.
func Signed(x int64, width int) int64 {
	if x >= 1<<(width-1) {
		return x - 1<<width
	}
	return x
}

func wrap(x int64, width int) Value { return Value{Int: x & (1<<width - 1)} }

func truth(holds bool) Value {
	if holds {
		return Value{Int: 1}
	}
	return Value{}
}

// Value works out a value, and all that it is made from.
func (e *Evaluator) Value(v *ir.Value) Value {
	switch v.Kind() {
	case ir.KindArgument:
		return e.Args[v.ID()]
	case ir.KindPoison:
		return poison
	case ir.KindInt:
		n, _ := v.UintValue()
		return Value{Int: int64(n)}
	case ir.KindFloat:
		x, _ := v.FloatValue()
		return Value{Float: x}
	}
	inst := v.AsInstruction()
	var in [3]Value
	n, poisoned := inst.NumOperands(), false
	if inst.IsCall() {
		n--
	}
	for i := range n {
		in[i] = e.Value(inst.Operand(i))
		poisoned = poisoned || in[i].Poison
	}
	op, width := inst.Opcode(), inst.Operand(0).Type().Bits()
	if op >= ir.OpUDiv && op <= ir.OpSRem {
		overflows := (op == ir.OpSDiv || op == ir.OpSRem) && Signed(in[1].Int, width) == -1 && (in[0].Poison || in[0].Int == 1<<(width-1))
		if in[1].Poison || in[1].Int == 0 || overflows {
			e.Undefined = true
			return poison
		}
	}
	switch {
	case op == ir.OpSelect && !in[0].Poison:
		return in[2-in[0].Int]
	case poisoned:
		return poison
	case inst.Operand(0).Type().IsFloat() || inst.Type().IsFloat():
		return floatOperation(inst, in, n)
	case op == ir.OpCall:
		return intrinsic(inst, in[0].Int, in[1].Int, in[2].Int, width)
	case op == ir.OpICmp:
		return compare(inst.Predicate(), in[0].Int, in[1].Int, width)
	}
	return integerOperation(inst, in[0].Int, in[1].Int, width)
}

func integerOperation(inst *ir.Instruction, x, y int64, width int) Value {
	sx, sy, flags, to := Signed(x, width), Signed(y, width), inst.Flags(), inst.Type().Bits()
	checked := func(unsigned, signed int64) Value {
		result := wrap(unsigned, to)
		result.Poison = flags.Has(ir.FlagNUW) && result.Int != unsigned || flags.Has(ir.FlagNSW) && Signed(result.Int, to) != signed
		return result
	}
	unless := func(flag ir.Flags, broken bool, result int64) Value {
		if flags.Has(flag) && broken {
			return poison
		}
		return wrap(result, to)
	}
	if op := inst.Opcode(); op >= ir.OpShl && op <= ir.OpAShr && y >= int64(width) {
		return poison
	}
	switch inst.Opcode() {
	case ir.OpAdd:
		return checked(x+y, sx+sy)
	case ir.OpSub:
		return checked(x-y, sx-sy)
	case ir.OpMul:
		return checked(x*y, sx*sy)
	case ir.OpShl:
		return checked(x<<y, sx<<y)
	case ir.OpTrunc:
		return checked(x, sx)
	case ir.OpUDiv:
		return unless(ir.FlagExact, x%y != 0, x/y)
	case ir.OpSDiv:
		return unless(ir.FlagExact, sx%sy != 0, sx/sy)
	case ir.OpLShr:
		return unless(ir.FlagExact, x>>y<<y != x, x>>y)
	case ir.OpAShr:
		return unless(ir.FlagExact, x>>y<<y != x, sx>>y)
	case ir.OpOr:
		return unless(ir.FlagDisjoint, x&y != 0, x|y)
	case ir.OpZExt:
		return unless(ir.FlagNNeg, sx < 0, x)
	case ir.OpURem:
		return wrap(x%y, to)
	case ir.OpSRem:
		return wrap(sx%sy, to)
	case ir.OpAnd:
		return wrap(x&y, to)
	case ir.OpXor:
		return wrap(x^y, to)
	case ir.OpSExt:
		return wrap(sx, to)
	}
	panic(fmt.Sprint("cannot evaluate ", inst.Opcode()))
}

func compare(p ir.Predicate, x, y int64, width int) Value {
	name := p.String()
	if name[0] == 's' {
		x, y = Signed(x, width), Signed(y, width)
	}
	switch name[len(name)-2:] {
	case "eq":
		return truth(x == y)
	case "ne":
		return truth(x != y)
	case "lt":
		return truth(x < y)
	case "le":
		return truth(x <= y)
	case "gt":
		return truth(x > y)
	}
	return truth(x >= y)
}

func intrinsic(call *ir.Instruction, x, y, z int64, width int) Value {
	sx, sy := Signed(x, width), Signed(y, width)
	count := func(bit func(i int) int64) (n int64) {
		for n < int64(width) && bit(int(n)) == 0 {
			n++
		}
		return n
	}
	switch id := call.Intrinsic(); id {
	case ir.IntrinsicSMin:
		return wrap(min(sx, sy), width)
	case ir.IntrinsicSMax:
		return wrap(max(sx, sy), width)
	case ir.IntrinsicUMin:
		return wrap(min(x, y), width)
	case ir.IntrinsicUMax:
		return wrap(max(x, y), width)
	case ir.IntrinsicUSubSat:
		return wrap(max(x-y, 0), width)
	case ir.IntrinsicUAddSat:
		return wrap(min(x+y, 1<<width-1), width)
	case ir.IntrinsicFshl:
		return wrap((x<<width|y)<<(z%int64(width))>>width, width)
	case ir.IntrinsicFshr:
		return wrap((x<<width|y)>>(z%int64(width)), width)
	case ir.IntrinsicSCmp:
		return wrap(min(max(sx-sy, -1), 1), call.Type().Bits())
	case ir.IntrinsicUCmp:
		return wrap(min(max(x-y, -1), 1), call.Type().Bits())
	case ir.IntrinsicAbs:
		return Value{Int: wrap(max(sx, -sx), width).Int, Poison: y != 0 && x == 1<<(width-1)}
	case ir.IntrinsicCtlz:
		return Value{Int: wrap(count(func(i int) int64 { return x >> (width - 1 - i) & 1 }), width).Int, Poison: y != 0 && x == 0}
	case ir.IntrinsicCttz:
		return Value{Int: wrap(count(func(i int) int64 { return x >> i & 1 }), width).Int, Poison: y != 0 && x == 0}
	default:
		panic(fmt.Sprint("cannot evaluate ", id))
	}
}

func floatOperation(inst *ir.Instruction, in [3]Value, n int) Value {
	x, y := in[0].Float, in[1].Float
	result := Value{Float: x}
	switch inst.Opcode() {
	case ir.OpFNeg:
		result.Float = -x
	case ir.OpFAdd:
		result.Float = x + y
	case ir.OpFSub:
		result.Float = x - y
	case ir.OpFMul:
		result.Float = x * y
	case ir.OpFDiv:
		result.Float = x / y
	case ir.OpUIToFP:
		result.Float = float64(in[0].Int)
	case ir.OpSIToFP:
		result.Float = float64(Signed(in[0].Int, inst.Operand(0).Type().Bits()))
	case ir.OpFCmp:
		p := inst.Predicate()
		result = truth(x == y && p&1 != 0 || x > y && p&2 != 0 || x < y && p&4 != 0 || (math.IsNaN(x) || math.IsNaN(y)) && p&8 != 0)
	case ir.OpCall:
		result.Float = map[ir.Intrinsic]func(float64) float64{
			ir.IntrinsicFabs: math.Abs, ir.IntrinsicSqrt: math.Sqrt, ir.IntrinsicFloor: math.Floor, ir.IntrinsicCeil: math.Ceil, ir.IntrinsicTrunc: math.Trunc,
		}[inst.Intrinsic()](x)
	}
	if inst.Type() == ir.Float {
		result.Float = float64(float32(result.Float))
	}
	for _, v := range append(in[:n:n], result) {
		result.Poison = result.Poison || inst.Flags().Has(ir.FlagNNaN) && math.IsNaN(v.Float) || inst.Flags().Has(ir.FlagNInf) && math.IsInf(v.Float, 0)
	}
	return result
}
