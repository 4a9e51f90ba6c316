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
	switch id := call.Intrinsic(); {
	case id == ir.IntrinsicUAddWithOverflow || id == ir.IntrinsicSAddWithOverflow:
		result = l.Must(l.nodes.addFlags, typ, isel.Shared(left), isel.Shared(right))
	case id == ir.IntrinsicUSubWithOverflow || id == ir.IntrinsicSSubWithOverflow:
		result = l.Must(l.nodes.subFlags, typ, isel.Shared(left), isel.Shared(right))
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

// pairArithmetic adds or subtracts two numbers that are each two words. It folds a load of either word of the second
// only where the selector finds that no store or call comes between.
func (l *conditions) pairArithmetic(call *ir.Instruction, subtract bool) {
	lowOp, byRegister, byImmediate, byMemory := l.nodes.addFlags, isa.ADC64rr, isa.ADC64ri8, isa.ADC64rm
	if subtract {
		lowOp, byRegister, byImmediate, byMemory = l.nodes.subFlags, isa.SBB64rr, isa.SBB64ri8, isa.SBB64rm
	}
	lowWord := func() mir.VReg { return l.Must(lowOp, mc.I64, isel.Value(call.Arg(0)), isel.Value(call.Arg(2))) }
	if !l.usesHighWord() {
		low := lowWord()
		l.DefineParts(low, low)
	} else if number, ok := call.Arg(3).IntValue(); ok && number == int64(int8(number)) {
		l.DefineParts(lowWord(), l.Emit(byImmediate, mc.I64, l.Use(call.Arg(1)), mir.Imm(int32(number))))
	} else if load := l.Covered(call.Arg(3), ir.OpLoad); load != nil {
		// The code for an address may change the flags, so it comes before the low word.
		memory := isel.Memory{Address: l.address(load.Pointer()), Type: mc.I64}
		l.DefineParts(lowWord(), l.EmitAt(byMemory, mc.I64, &memory, l.Use(call.Arg(1))))
	} else {
		l.DefineParts(lowWord(), l.Emit(byRegister, mc.I64, l.Use(call.Arg(1)), l.Use(call.Arg(3))))
	}
}

// comparePairs sets the flags for a comparison of two numbers of two words, and reports whether choice is one:
//
//	select (icmp eq xHigh, yHigh), (icmp ult xLow, yLow), (icmp slt xHigh, yHigh)
//
// It subtracts them with cmp and sbb, and keeps only the flags. The compares must have no other use. Where the high
// words differ the low ones do not affect the result, so they may be poison there, as the select allows.
func (l *conditions) comparePairs(choice *ir.Instruction) (machine.Cond, bool) {
	if choice.Type() != ir.I1 {
		return 0, false
	}
	same := l.Covered(choice.Condition(), ir.OpICmp)
	if same == nil || same.Predicate() != ir.IntEQ || same.Operand(0).Type() != ir.I64 {
		return 0, false
	}
	low, high := l.Covered(choice.Operand(1), ir.OpICmp), l.Covered(choice.Operand(2), ir.OpICmp)
	if low == nil || high == nil || high.Predicate().IsEquality() || low.Predicate() != high.Predicate().Unsigned() ||
		low.Operand(0).Type() != ir.I64 || !ir.SameValue(high.Operand(0), same.Operand(0)) || !ir.SameValue(high.Operand(1), same.Operand(1)) {
		return 0, false
	}
	// The zero flag covers only the high words, so x > y is tested as y < x.
	x, y, predicate := 0, 1, high.Predicate()
	if low.Predicate() == ir.IntUGT || low.Predicate() == ir.IntULE {
		x, y, predicate = 1, 0, predicate.Swapped()
	}
	l.Must(l.nodes.compare, mc.I64, isel.Register(l.Reg(low.Operand(x)), mc.I64), isel.Shared(low.Operand(y)))
	if number, ok := high.Operand(y).IntValue(); ok && number == int64(int8(number)) {
		l.Emit(isa.SBB64ri8, mc.I64, l.Use(high.Operand(x)), mir.Imm(int32(number)))
	} else {
		l.Emit(isa.SBB64rr, mc.I64, l.Use(high.Operand(x)), l.Use(high.Operand(y)))
	}
	return integerConditions[predicate-ir.IntEQ], true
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

// addCarry selects the Root, which adds term to other or subtracts it, as adc or sbb if term is an
// unsigned comparison that was extended to 0 or 1.
func (l *conditions) addCarry(other, term *ir.Value, subtract bool) bool {
	extension := l.Covered(term, ir.OpZExt)
	if extension == nil {
		return false
	}
	compare := l.Covered(extension.Operand(0), ir.OpICmp)
	if compare == nil || compare.Predicate().IsSigned() || compare.Predicate().IsEquality() {
		return false
	}
	left, right, predicate := compare.Operand(0), compare.Operand(1), compare.Predicate()
	if predicate == ir.IntUGT || predicate == ir.IntULE {
		left, right, predicate = right, left, predicate.Swapped()
	}
	l.Must(l.nodes.compare, isel.TypeOf(left.Type()), isel.Value(left), isel.Value(right))
	// The term is the carry, or else one less the carry.
	typ, constant := isel.TypeOf(term.Type()), int32(0)
	if predicate == ir.IntUGE {
		subtract, constant = !subtract, -1
	}
	op := bySize(typ, isa.ADC32ri8, isa.ADC64ri8)
	if subtract {
		op = bySize(typ, isa.SBB32ri8, isa.SBB64ri8)
	}
	l.Result(l.Emit(op, typ, l.Use(other), mir.Imm(constant)))
	return true
}
