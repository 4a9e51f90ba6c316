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

// pairArithmetic adds or subtracts two numbers that are each two words.
func (l *conditions) pairArithmetic(call *ir.Instruction, subtract bool) {
	lowOp, highOp, highImmOp := l.nodes.addFlags, isa.ADC64rr, isa.ADC64ri8
	if subtract {
		lowOp, highOp, highImmOp = l.nodes.subFlags, isa.SBB64rr, isa.SBB64ri8
	}
	low := l.Must(lowOp, mc.I64, isel.Shared(call.Arg(0)), isel.Shared(call.Arg(2)))
	if number, ok := call.Arg(3).IntValue(); ok && number == int64(int8(number)) {
		l.DefineParts(low, l.Emit(highImmOp, mc.I64, l.Use(call.Arg(1)), mir.Imm(int32(number))))
	} else {
		l.DefineParts(low, l.Emit(highOp, mc.I64, l.Use(call.Arg(1)), l.Use(call.Arg(3))))
	}
}

func (l *conditions) wideProduct(call *ir.Instruction, op mc.Opcode) {
	// The constant, if there is one, is second. Putting it in the register that the instruction destroys needs no
	// copy.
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
