package lower

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// condition sets the flags from an i1, and returns the condition that holds when it is true.
// exclusive says that only the Root needs the instruction that uses v.
func (l *conditions) condition(v *ir.Value, exclusive bool) machine.Cond {
	if inst := v.AsInstruction(); inst != nil {
		own := exclusive && inst.HasOneUse() && !l.Wanted(v)
		switch inst.Opcode() {
		case ir.OpICmp, ir.OpFCmp:
			if l.MayRepeatCompare(inst) {
				return l.compare(inst, own)
			}
		case ir.OpXor:
			if negated := isel.NegationOf(inst); negated != nil {
				return l.condition(negated, own).Not()
			}
		case ir.OpSelect:
			if own && inst.Block() == l.Root.Block() {
				if cond, ok := l.comparePairs(inst); ok {
					return cond
				}
			}
			l.function.retestsFlags = l.function.retestsFlags || !inst.Operand(1).IsConstant() && !inst.Operand(2).IsConstant()
		case ir.OpCall:
			l.function.retestsFlags = l.function.retestsFlags || isSavedFlag(v)
		case ir.OpTrunc:
			if inst.Block() == l.Root.Block() {
				l.Must(l.nodes.isZero, mc.I8, isel.Register(l.Reg(inst.Operand(0)), mc.I8), isel.Immediate(1))
				return machine.NotEqual
			}
		}
	}
	l.Must(l.nodes.compare, mc.I8, argument(v, exclusive), isel.Immediate(0))
	return machine.NotEqual
}

func argument(v *ir.Value, exclusive bool) isel.Arg {
	if exclusive {
		return isel.Value(v)
	}
	return isel.Shared(v)
}

func (l *conditions) setIf(cond machine.Cond) mir.VReg {
	return l.Emit(isa.SETCCr, mc.I8, cond.Operand())
}

var integerConditions = [...]machine.Cond{
	machine.Equal, machine.NotEqual,
	machine.Above, machine.AboveOrEqual, machine.Below, machine.BelowOrEqual,
	machine.Greater, machine.GreaterOrEqual, machine.Less, machine.LessOrEqual,
}

// compare emits an icmp or fcmp, and returns the condition that holds when it is true.
func (l *conditions) compare(inst *ir.Instruction, exclusive bool) machine.Cond {
	if inst.Opcode() == ir.OpFCmp {
		return l.compareFloatsToOneFlag(inst, exclusive)
	}
	left, right, predicate := inst.Operand(0), inst.Operand(1), inst.Predicate()
	if left.IsConstant() {
		left, right, predicate = right, left, predicate.Swapped()
	}
	if l.has(isa.FeatureAVX512) && predicate.IsEquality() {
		if equal, ok := l.testMask(left, right); ok && predicate == ir.IntEQ {
			return equal
		} else if ok {
			return equal.Not()
		}
	}
	typ, cond := isel.TypeOf(left.Type()), integerConditions[predicate-ir.IntEQ]
	number, isConstant := isel.ConstantBits(right)
	if !isConstant {
		l.Must(l.nodes.compare, typ, argument(left, exclusive), argument(right, exclusive))
		return cond
	}
	// A compare with zero is shorter, and the flags may hold it already.
	switch {
	case number == 0 && predicate.IsEquality():
		if masked := l.Covered(left, ir.OpAnd); masked != nil && exclusive {
			return l.testBits(masked, typ) ^ (cond ^ machine.Equal)
		}
	case number == 0 && predicate == ir.IntSLT:
		cond = machine.Sign
	case number == -1 && predicate == ir.IntSGT:
		number, cond = 0, machine.NoSign
	case number == 1 && predicate == ir.IntSLT:
		number, cond = 0, machine.LessOrEqual
	}
	if _, ok := l.Match(l.nodes.compare, typ, argument(left, exclusive), isel.Immediate(number)); !ok {
		l.Must(l.nodes.compare, typ, argument(left, exclusive), isel.Shared(right))
	}
	return cond
}

// testBits sets the flags from an and, and returns the condition that holds when it is zero.
func (l *conditions) testBits(and *ir.Instruction, typ mc.Type) machine.Cond {
	left, right := and.Operand(0), and.Operand(1)
	if typ.Bits() >= 32 {
		if word, bit, ok := l.singleBit(left, right); ok {
			l.Must(l.nodes.bitTest, typ, isel.Shared(word), bit)
			return machine.AboveOrEqual
		}
	}
	if mask, ok := isel.ConstantBits(right); ok && typ != mc.I8 {
		if load := l.Covered(left, ir.OpLoad); load != nil && mask != 0 {
			// One byte of the memory may hold all the bits.
			if shift := bits.TrailingZeros64(uint64(mask)) &^ 7; uint64(mask)>>shift <= 0xff {
				memory := isel.Memory{Address: l.offsetBy(l.address(load.Pointer()), int64(shift/8)), Type: mc.I8}
				l.EmitAt(isa.TEST8mi, 0, &memory, mir.Imm(int32(int8(mask>>shift))))
				return machine.Equal
			}
		}
		if uint64(mask) <= 0xff {
			l.Emit(isa.TEST8ri, 0, l.Use(left), mir.Imm(int32(int8(mask))))
			return machine.Equal
		}
		if uint64(mask) <= 0xffffffff {
			l.Emit(isa.TEST32ri, 0, l.Use(left), mir.Imm(int32(mask)))
			return machine.Equal
		}
	}
	l.Must(l.nodes.isZero, typ, isel.Value(left), isel.Value(right))
	return machine.Equal
}

// singleBit recognises the operands of an and that picks one bit which an immediate cannot.
func (l *conditions) singleBit(left, right *ir.Value) (word *ir.Value, bit isel.Arg, ok bool) {
	isOne := func(v *ir.Value) bool { number, _ := v.IntValue(); return number == 1 }
	if mask, ok := right.IntValue(); ok {
		if shift := l.Covered(left, ir.OpLShr); shift != nil && mask == 1 && shift.Operand(1).IsLocal() {
			return shift.Operand(0), isel.Value(shift.Operand(1)), true
		}
		high := left.Type() == ir.I64 && mask&(mask-1) == 0 && uint64(mask) > 0xffffffff
		return left, isel.Immediate(int64(bits.TrailingZeros64(uint64(mask)))), high
	}
	for range 2 {
		if shift := l.Covered(left, ir.OpShl); shift != nil && isOne(shift.Operand(0)) && shift.Operand(1).IsLocal() {
			return right, isel.Value(shift.Operand(1)), true
		}
		left, right = right, left
	}
	return nil, isel.Arg{}, false
}

// floatTest is how the flags of an unordered compare answer a predicate.
type floatTest struct {
	cond machine.Cond
	// swap says that the operands must be compared the other way round.
	swap bool
	// parity says that the parity flag, which a NaN sets, must be tested too. Equal holds only with NoParity, and
	// NotEqual also holds with Parity.
	parity bool
}

var floatTests = [...]floatTest{
	ir.FloatOEQ: {cond: machine.Equal, parity: true},
	ir.FloatOGT: {cond: machine.Above},
	ir.FloatOGE: {cond: machine.AboveOrEqual},
	ir.FloatOLT: {cond: machine.Above, swap: true},
	ir.FloatOLE: {cond: machine.AboveOrEqual, swap: true},
	ir.FloatONE: {cond: machine.NotEqual},
	ir.FloatORD: {cond: machine.NoParity},
	ir.FloatUNO: {cond: machine.Parity},
	ir.FloatUEQ: {cond: machine.Equal},
	ir.FloatUGT: {cond: machine.Below, swap: true},
	ir.FloatUGE: {cond: machine.BelowOrEqual, swap: true},
	ir.FloatULT: {cond: machine.Below},
	ir.FloatULE: {cond: machine.BelowOrEqual},
	ir.FloatUNE: {cond: machine.NotEqual, parity: true},
}

func (l *conditions) compareFloats(inst *ir.Instruction, exclusive bool) floatTest {
	left, right, predicate := inst.Operand(0), inst.Operand(1), inst.Predicate()
	if predicate == ir.FloatFalse || predicate == ir.FloatTrue {
		l.Must(l.nodes.compare, mc.I8, isel.Register(l.integer(int64(predicate&1), mc.I8), mc.I8), isel.Immediate(0))
		return floatTest{cond: machine.NotEqual}
	}
	test := floatTests[predicate]
	if test.swap {
		left, right = right, left
	}
	if (predicate == ir.FloatORD || predicate == ir.FloatUNO) && right.IsZero() {
		right, exclusive = left, false
	}
	test.parity = test.parity && !inst.Flags().Has(ir.FlagNNaN)
	if left.Type() == ir.X86FP80 {
		l.x87Compare(left, right)
	} else {
		l.Must(l.nodes.floatCompare, isel.TypeOf(left.Type()), argument(left, exclusive), argument(right, exclusive))
	}
	return test
}

func (l *conditions) compareFloatsToOneFlag(inst *ir.Instruction, exclusive bool) machine.Cond {
	test := l.compareFloats(inst, exclusive)
	if !test.parity {
		return test.cond
	}
	l.Emit(isa.OR8rr, mc.I8, mir.Use(l.setIf(machine.NotEqual)), mir.Use(l.setIf(machine.Parity)))
	return test.cond
}
