package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// wantsPart reports whether any code uses one part of the Root.
func (l *operands) wantsPart(part int) bool {
	for reader, index := range abi.Readers(l.Root.AsValue()) {
		if index == part && l.Wanted(reader) {
			return true
		}
	}
	return false
}

// defineWithFlag gives the Root its two parts: a value, and whether the flags now meet the Root's condition.
func (l *operands) defineWithFlag(value mir.VReg) {
	flag := value // nothing reads it
	if cond, _ := flagCondition(l.Root); l.wantsPart(1) {
		flag = l.setIf(cond)
	}
	l.DefineParts(value, flag)
}

// flagCondition returns the condition in which inst leaves its second part, if it does.
func flagCondition(inst *ir.Instruction) (machine.Cond, bool) {
	switch inst.Intrinsic() {
	case ir.IntrinsicUAddWithOverflow:
		return machine.HS, true
	case ir.IntrinsicUSubWithOverflow:
		return machine.LO, true
	case ir.IntrinsicSAddWithOverflow, ir.IntrinsicSSubWithOverflow:
		return machine.VS, true
	case ir.IntrinsicSMulWithOverflow, ir.IntrinsicUMulWithOverflow:
		return machine.NE, true
	}
	return machine.EQ, inst.Opcode() == ir.OpCmpXchg
}

func (l *operands) withOverflow(call *ir.Instruction) {
	x, y := call.Arg(0), call.Arg(1)
	typ, id := isel.TypeOf(x.Type()), call.Intrinsic()
	var result mir.VReg
	switch signed := id == ir.IntrinsicSMulWithOverflow; {
	case id == ir.IntrinsicUAddWithOverflow || id == ir.IntrinsicSAddWithOverflow:
		result = l.Must(l.nodes.addFlags, typ, isel.Shared(x), isel.Shared(y))
	case id == ir.IntrinsicUSubWithOverflow || id == ir.IntrinsicSSubWithOverflow:
		result = l.Must(l.nodes.subFlags, typ, isel.Shared(x), isel.Shared(y))
	case typ == mc.I32:
		result = l.Emit(pick(signed, isa.SMULLX, isa.UMULLX), mc.I64, l.Use(x), l.Use(y))
		l.Emit(pick(signed, isa.CMPXrsxtw, isa.CMPXruxtw), 0, mir.Use(result), mir.Use(result), imm(0))
	case signed:
		high := l.Emit(isa.SMULH, typ, l.Use(x), l.Use(y))
		result = l.Emit(isa.MULX, typ, l.Use(x), l.Use(y))
		l.Emit(isa.CMPXrasr, 0, mir.Use(high), mir.Use(result), imm(63))
	default:
		high := l.Emit(isa.UMULH, typ, l.Use(x), l.Use(y))
		result = l.Emit(isa.MULX, typ, l.Use(x), l.Use(y))
		l.Emit(isa.CMPXri, 0, mir.Use(high), imm(0))
	}
	l.defineWithFlag(result)
}

// pairArithmetic adds or subtracts two numbers that are each two words.
func (l *operands) pairArithmetic(call *ir.Instruction, subtracts bool) {
	var low mir.VReg
	if subtracts && call.Arg(0).IsZero() {
		low = l.Emit(isa.NEGSXrr, mc.I64, l.Use(call.Arg(2)))
	} else {
		low = l.Must(pick(subtracts, l.nodes.subFlags, l.nodes.addFlags), mc.I64, isel.Shared(call.Arg(0)), isel.Shared(call.Arg(2)))
	}
	high := low // nothing reads it
	if l.wantsPart(1) {
		high = l.Emit(pick(subtracts, isa.SBCX, isa.ADCX), mc.I64, l.useOrZero(call.Arg(1)), l.useOrZero(call.Arg(3)))
	}
	l.DefineParts(low, high)
}

// isPairComparison reports whether inst is a comparison of two words with two that comparePairs takes.
func (l *operands) isPairComparison(inst *ir.Instruction) bool {
	if inst.Opcode() != ir.OpSelect {
		return false
	}
	_, ok := l.ComparedPairs(inst)
	return ok
}

// comparePairs subtracts the two numbers, and keeps only the flags.
func (l *operands) comparePairs(choice *ir.Instruction) machine.Cond {
	c, _ := l.ComparedPairs(choice)
	l.Must(l.nodes.compare, mc.I64, isel.Register(l.Reg(c.XLow), mc.I64), isel.Shared(c.YLow))
	l.Emit(isa.SBCSX, mc.I64, l.useOrZero(c.XHigh), l.useOrZero(c.YHigh))
	return integerConditions[c.Predicate-ir.IntEQ]
}

func (l *operands) wideProduct(call *ir.Instruction, upper mc.Opcode) {
	high := l.Emit(upper, mc.I64, l.Use(call.Arg(0)), l.Use(call.Arg(1)))
	if l.wantsPart(0) {
		l.DefineParts(l.Emit(isa.MULX, mc.I64, l.Use(call.Arg(0)), l.Use(call.Arg(1))), high)
	} else {
		l.DefineParts(high, high)
	}
}
