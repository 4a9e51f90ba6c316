package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// defineWithFlag gives the Root its two parts: a value, and whether the flags now meet cond.
func (l *conditions) defineWithFlag(value mir.VReg, cond machine.Cond) {
	flag := mir.VReg(0)
	for reader, index := range abi.Readers(l.Root.AsValue()) {
		if index == 0 {
			l.Define(reader, value)
		} else if l.Wanted(reader) {
			if flag == 0 {
				flag = l.setIf(cond)
			}
			l.Define(reader, flag)
		}
	}
}

// flagCondition returns the condition in which inst leaves its second part, if it does.
func flagCondition(inst *ir.Instruction) (machine.Cond, bool) {
	switch inst.Intrinsic() {
	case ir.IntrinsicUAddWithOverflow, ir.IntrinsicUSubWithOverflow:
		return machine.Below, true
	case ir.IntrinsicSAddWithOverflow, ir.IntrinsicSSubWithOverflow, ir.IntrinsicSMulWithOverflow, ir.IntrinsicUMulWithOverflow:
		return machine.Overflow, true
	}
	return machine.Equal, inst.Opcode() == ir.OpCmpXchg
}

func (l *conditions) withOverflow(call *ir.Instruction) {
	typ, left, right := isel.TypeOf(call.Arg(0).Type()), call.Arg(0), call.Arg(1)
	var result mir.VReg
	step, isStep := carryStepOf(call)
	switch id := call.Intrinsic(); {
	case isStep:
		result = l.addWithCarry(step.left, step.right, id == ir.IntrinsicUSubWithOverflow, func() { l.restoreCarry(step.carryIn) })
	case id == ir.IntrinsicUAddWithOverflow || id == ir.IntrinsicSAddWithOverflow:
		result = l.Must(l.nodes.addFlags, typ, isel.Value(left), isel.Value(right))
	case id == ir.IntrinsicUSubWithOverflow || id == ir.IntrinsicSSubWithOverflow:
		result = l.Must(l.nodes.subFlags, typ, isel.Value(left), isel.Value(right))
	case id == ir.IntrinsicSMulWithOverflow && typ != mc.I8:
		result = l.Must(l.nodes.mulFlags, typ, isel.Shared(left), isel.Shared(right))
	default:
		op := bySize(typ, isa.MUL32r, isa.MUL64r)
		if id == ir.IntrinsicSMulWithOverflow {
			op = isa.IMUL8r
		} else if typ == mc.I8 {
			op = isa.MUL8r
		} else if typ == mc.I16 {
			op = isa.MUL16r
		}
		l.Emit(op, typ, l.Use(right), l.Use(left).In(machine.RAX))
		result = l.ResultIn(machine.RAX)
	}
	cond, _ := flagCondition(call)
	l.defineWithFlag(result, cond)
}

// usesHighWord reports whether any code reads the second part of the Root.
func (l *conditions) usesHighWord() bool {
	for reader, index := range abi.Readers(l.Root.AsValue()) {
		if index == 1 && l.Wanted(reader) {
			return true
		}
	}
	return false
}

// pairArithmetic adds or subtracts two numbers that are each two words.
func (l *conditions) pairArithmetic(call *ir.Instruction, subtract bool) {
	lowOp := l.nodes.addFlags
	if subtract {
		lowOp = l.nodes.subFlags
	}
	var low mir.VReg
	lowWord := func() { low = l.Must(lowOp, mc.I64, isel.Value(call.Arg(0)), isel.Value(call.Arg(2))) }
	if l.usesHighWord() {
		high := l.addWithCarry(call.Arg(1), call.Arg(3), subtract, lowWord)
		l.DefineParts(low, high)
	} else {
		lowWord()
		l.DefineParts(low, low)
	}
}

// carryForms are the forms of adc or sbb at one width.
type carryForms struct{ register, immediate, memory mc.Opcode }

func carryFormsFor(typ mc.Type, subtract bool) carryForms {
	switch {
	case subtract && typ == mc.I64:
		return carryForms{isa.SBB64rr, isa.SBB64ri8, isa.SBB64rm}
	case subtract:
		return carryForms{isa.SBB32rr, isa.SBB32ri8, isa.SBB32rm}
	case typ == mc.I64:
		return carryForms{isa.ADC64rr, isa.ADC64ri8, isa.ADC64rm}
	}
	return carryForms{isa.ADC32rr, isa.ADC32ri8, isa.ADC32rm}
}

// addWithCarry emits adc or sbb on 32 or 64 bits, right after the code that setCarry emits.
func (l *conditions) addWithCarry(left, right *ir.Value, subtract bool, setCarry func()) mir.VReg {
	typ := isel.TypeOf(left.Type())
	forms := carryFormsFor(typ, subtract)
	if load := l.Covered(right, ir.OpLoad); load != nil {
		// The code for an address may change the flags, so it comes first.
		memory := isel.Memory{Address: l.address(load.Pointer()), Type: typ}
		setCarry()
		return l.EmitAt(forms.memory, typ, &memory, l.Use(left))
	}
	setCarry()
	if number, ok := right.IntValue(); ok && number == int64(int8(number)) {
		return l.Emit(forms.immediate, typ, l.Use(left), mir.Imm(int32(number)))
	}
	return l.Emit(forms.register, typ, l.Use(left), l.Use(right))
}

// restoreCarry sets the carry flag from a byte that is 0 or 1.
func (l *conditions) restoreCarry(flag *ir.Value) {
	l.Emit(isa.BT32ri8, 0, l.Use(flag), mir.Imm(0))
	l.function.retestsFlags = true
}

// extendedBit returns the i1 that v is a zero extension of, or nil.
func extendedBit(v *ir.Value) *ir.Value {
	if inst := v.AsInstruction(); inst != nil && inst.Opcode() == ir.OpZExt && inst.Operand(0).Type() == ir.I1 {
		return inst.Operand(0)
	}
	return nil
}

// makerOf returns the instruction of which v is that part, or nil.
func makerOf(v *ir.Value, part int) *ir.Instruction {
	if whole, index, ok := abi.PartOf(v); ok && index == part {
		return whole.AsInstruction()
	}
	return nil
}

// isSavedFlag reports whether v is an i1 that setcc makes from the flags of arithmetic.
func isSavedFlag(v *ir.Value) bool {
	maker := makerOf(v, 1)
	if maker == nil {
		return false
	}
	_, ok := flagCondition(maker)
	return ok
}

// A carryStep is one word of a long addition or subtraction, as front ends write it with two intrinsics:
//
//	sum, first = uadd.with.overflow(left, right)
//	sum, second = uadd.with.overflow(sum, zext carryIn)
//	carryOut = or first, second
//
// One adc stands for the second intrinsic, and gives carryOut in place of its flag. Only that or reads the flag, so
// the code is right whether or not the first intrinsic and the or are selected too.
type carryStep struct{ left, right, carryIn, carryOut *ir.Value }

// carryStepOf returns the step in which call is the second intrinsic, if there is one.
func carryStepOf(call *ir.Instruction) (step carryStep, ok bool) {
	id := call.Intrinsic()
	if id != ir.IntrinsicUAddWithOverflow && id != ir.IntrinsicUSubWithOverflow || call.Arg(0).Type().Bits() < 32 {
		return step, false
	}
	sum, last, commutes := call.Arg(0), call.Arg(1), id == ir.IntrinsicUAddWithOverflow
	if commutes && makerOf(sum, 0) == nil {
		sum, last = last, sum
	}
	first := makerOf(sum, 0)
	if first == nil || first.Intrinsic() != id || first.Block() != call.Block() || !sum.HasOneUse() {
		return step, false
	}
	step.left, step.right, step.carryIn = first.Arg(0), first.Arg(1), extendedBit(last)
	if step.carryIn == nil {
		if commutes && extendedBit(step.left) != nil {
			step.left, step.right = step.right, step.left
		}
		step.right, step.carryIn = last, extendedBit(step.right)
	}
	for flag, index := range abi.Readers(call.AsValue()) {
		if index != 1 {
			continue
		}
		if !flag.HasOneUse() || step.carryOut != nil {
			return step, false
		}
		use := flag.FirstUse()
		or := use.User().AsInstruction()
		if or.Opcode() != ir.OpOr || makerOf(or.Operand(1-use.Index()), 1) != first {
			return step, false
		}
		step.carryOut = or.AsValue()
	}
	return step, step.carryIn != nil && step.carryOut != nil
}

// joinCarries selects the or that ends a carryStep, and reports whether the Root is one.
func (l *conditions) joinCarries(or *ir.Instruction) bool {
	for i := range 2 {
		if call := makerOf(or.Operand(i), 1); call != nil {
			if step, ok := carryStepOf(call); ok && step.carryOut == or.AsValue() {
				l.Result(l.Reg(or.Operand(i)))
				return true
			}
		}
	}
	return false
}

// comparePairs sets the flags for a comparison of two numbers of two words, and reports whether choice is one.
func (l *conditions) comparePairs(choice *ir.Instruction) (machine.Cond, bool) {
	c, ok := l.ComparedPairs(choice)
	if !ok {
		return 0, false
	}
	l.addWithCarry(c.XHigh, c.YHigh, true, func() {
		l.Must(l.nodes.compare, mc.I64, isel.Register(l.Reg(c.XLow), mc.I64), isel.Shared(c.YLow))
	})
	return integerConditions[c.Predicate-ir.IntEQ], true
}

// wideProduct multiplies two words into two. The constant, if there is one, is second: putting it in the register
// that the instruction fixes needs no copy.
func (l *conditions) wideProduct(call *ir.Instruction, op mc.Opcode) {
	if op == isa.MUL64r && l.has(isa.FeatureBMI2) {
		high := l.Emit(isa.MULX64rr, mc.I64, l.Use(call.Arg(0)), l.Use(call.Arg(1)).In(machine.RDX))
		l.DefineParts(l.Func.OperandsOf(l.Last())[1].VReg(), high)
		return
	}
	l.Emit(op, mc.I64, l.Use(call.Arg(0)), l.Use(call.Arg(1)).In(machine.RAX))
	l.DefineParts(l.ResultIn(machine.RAX), l.ResultIn(machine.RDX))
}

// addCarry selects the Root, which adds term to other or subtracts it, as adc or sbb if term is a carry or an
// unsigned comparison that was extended to 0 or 1.
func (l *conditions) addCarry(other, term *ir.Value, subtract bool) bool {
	bit := extendedBit(term)
	if bit == nil || bit.AsInstruction() == nil || bit.AsInstruction().Block() != l.Root.Block() {
		return false
	}
	exclusive, negated := l.CanCover(term.AsInstruction()) && l.CanCover(bit.AsInstruction()), false
	if inner := isel.NegationOf(bit.AsInstruction()); inner != nil {
		bit, exclusive, negated = inner, false, true
	}
	switch maker := bit.AsInstruction(); {
	case maker == nil || maker.Block() != l.Root.Block():
		return false
	case isSavedFlag(bit) || maker.Opcode() == ir.OpOr && isSavedFlag(maker.Operand(0)):
		l.restoreCarry(bit)
	case maker.Opcode() == ir.OpICmp && !maker.Predicate().IsSigned() && !maker.Predicate().IsEquality():
		left, right, predicate := maker.Operand(0), maker.Operand(1), maker.Predicate()
		if predicate == ir.IntUGT || predicate == ir.IntULE {
			left, right, predicate = right, left, predicate.Swapped()
		}
		l.Must(l.nodes.compare, isel.TypeOf(left.Type()), argument(left, exclusive), argument(right, exclusive))
		negated = negated != (predicate == ir.IntUGE)
	default:
		return false
	}
	// The term is the carry, or else one less the carry.
	typ, constant := isel.TypeOf(term.Type()), int32(0)
	if negated {
		subtract, constant = !subtract, -1
	}
	l.Result(l.Emit(carryFormsFor(typ, subtract).immediate, typ, l.Use(other), mir.Imm(constant)))
	return true
}
