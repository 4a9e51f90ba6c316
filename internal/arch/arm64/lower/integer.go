package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// immediateForm returns the distance from an add, sub or compare with an immediate to its form that takes a
// number, which must pass machine.FitsSum.
func immediateForm(number int64) mc.Opcode {
	switch big := max(number, -number) >= 1<<12; {
	case number < 0:
		return pick(big, isa.ADDXribigneg, isa.ADDXrineg) - isa.ADDXri
	case big:
		return isa.ADDXribig - isa.ADDXri
	}
	return 0
}

func (l *constants) addConstant(reg mir.VReg, number int64, typ mc.Type) mir.VReg {
	op := bySize(typ, isa.ADDWri, isa.ADDXri)
	switch {
	case number == 0:
		return reg
	case machine.FitsSum(number):
		return l.Emit(op+immediateForm(number), typ, mir.Use(reg), imm(number))
	case uint64(max(number, -number)) < 1<<24 && l.Preheader(l.BlockIndex()) < 0:
		low := number % (1 << 12)
		return l.addConstant(l.addConstant(reg, number-low, typ), low, typ)
	}
	return l.Emit(bySize(typ, isa.ADDWrr, isa.ADDXrr), typ, mir.Use(reg), l.number(number, typ))
}

// sum selects an add or a sub that has a constant, or an extended condition, as its second term.
func (l *scalars) sum(inst *ir.Instruction, typ mc.Type) mir.VReg {
	left, right, adds := inst.Operand(0), inst.Operand(1), inst.Opcode() == ir.OpAdd
	if number, ok := right.IntValue(); ok && inst.Type() != ir.I1 {
		return l.addConstant(l.Reg(left), pick(adds, number, -number), typ)
	}
	for range pick(adds, 2, 1) {
		if extension := l.Covered(right, pick(adds, ir.OpZExt, ir.OpSExt)); extension != nil && l.isTest(extension.Operand(0)) {
			cond := l.condition(extension.Operand(0), true)
			return l.Emit(bySize(typ, isa.CINCW, isa.CINCX), typ, l.Use(left), cond.Operand())
		}
		left, right = right, left
	}
	return 0
}

// product selects a multiplication by a constant. Two quick instructions are as good as a mov and a mul.
func (l *scalars) product(inst *ir.Instruction, typ mc.Type) mir.VReg {
	number, ok := inst.Operand(1).IntValue()
	if !ok {
		return 0
	}
	x := inst.Operand(0)
	if narrow, signed := l.extendedWord(x); narrow != nil && l.CanCover(x.AsInstruction()) && !isPowerOfTwo(number) &&
		number == pick(signed, int64(int32(number)), int64(uint32(number))) {
		return l.Emit(pick(signed, isa.SMULLX, isa.UMULLX), typ, l.Use(narrow), l.number(number, mc.I32))
	}
	return l.multiplyBy(l.Reg(x), number, typ)
}

func (l *accesses) multiplyBy(reg mir.VReg, number int64, typ mc.Type) mir.VReg {
	x, inLoop := mir.Use(reg), l.Preheader(l.BlockIndex()) >= 0
	fits := func(power int64) bool { return isPowerOfTwo(power) && log2(power) < widthOf(typ) }
	switch shift := log2(number); {
	case number == 1:
		return reg
	case fits(number):
		return l.Emit(bySize(typ, isa.LSLWri, isa.LSLXri), typ, x, imm(shift))
	case fits(-number):
		return l.Emit(bySize(typ, isa.NEGWrlsl, isa.NEGXrlsl), typ, x, imm(shift))
	case fits(number - 1):
		return l.Emit(bySize(typ, isa.ADDWrlsl, isa.ADDXrlsl), typ, x, x, imm(log2(number-1)))
	case fits(1 - number):
		return l.Emit(bySize(typ, isa.SUBWrlsl, isa.SUBXrlsl), typ, x, x, imm(log2(1-number)))
	case !inLoop && fits(number+1):
		return l.Emit(bySize(typ, isa.SUBWrr, isa.SUBXrr), typ, mir.Use(l.multiplyBy(reg, number+1, typ)), x)
	case !inLoop && number > 0 && shift > 0 && fits(number>>shift-1):
		return l.multiplyBy(l.multiplyBy(reg, number>>shift, typ), 1<<shift, typ)
	}
	return l.Emit(bySize(typ, isa.MULW, isa.MULX), typ, x, l.number(number, typ))
}

func (l *scalars) divide(inst *ir.Instruction, typ mc.Type) mir.VReg {
	opcode := inst.Opcode()
	signed, wide := opcode == ir.OpSDiv || opcode == ir.OpSRem, max(typ, mc.I32)
	x, y := mir.Use(l.extend(inst.Operand(0), signed, wide, true)), mir.Use(l.extend(inst.Operand(1), signed, wide, true))
	quotient := l.Emit(pick(signed, bySize(typ, isa.SDIVW, isa.SDIVX), bySize(typ, isa.UDIVW, isa.UDIVX)), wide, x, y)
	if opcode == ir.OpSDiv || opcode == ir.OpUDiv {
		return quotient
	}
	return l.Emit(bySize(typ, isa.MSUBW, isa.MSUBX), typ, mir.Use(quotient), y, x)
}

// resize selects a cast between integers and pointers.
func (l *scalars) resize(inst *ir.Instruction, typ mc.Type) mir.VReg {
	source := inst.Operand(0)
	switch {
	case inst.Type() == ir.I1:
		return l.Emit(isa.ANDWri, mc.I8, l.Use(source), imm(1))
	case isel.TypeOf(source.Type()).Bits() < typ.Bits():
		return l.extend(source, false, typ, true)
	}
	return l.Reg(source)
}

// extreme selects the least or the greatest of two integers: the first, if they meet the predicate.
func (l *scalars) extreme(call *ir.Instruction, predicate ir.Predicate) {
	x, y, typ := call.Arg(0), call.Arg(1), isel.TypeOf(call.Type())
	if y.IsZero() && predicate.IsSigned() {
		op := pick(predicate == ir.IntSGT, bySize(typ, isa.BICWrasr, isa.BICXrasr), bySize(typ, isa.ANDWrasr, isa.ANDXrasr))
		l.Result(l.Emit(op, typ, l.Use(x), l.Use(x), imm(widthOf(typ)-1)))
		return
	}
	l.Result(l.choose(l.compareIntegers(x, y, predicate, false), x, y, typ, false))
}

func (l *scalars) absolute(call *ir.Instruction) {
	typ, x := isel.TypeOf(call.Type()), l.Use(call.Arg(0))
	l.Emit(bySize(typ, isa.CMPWri, isa.CMPXri), 0, x, imm(0))
	l.Result(l.Emit(bySize(typ, isa.CNEGW, isa.CNEGX), typ, x, machine.MI.Operand()))
}

// order selects llvm.scmp or llvm.ucmp.
func (l *scalars) order(call *ir.Instruction) {
	typ, signed := isel.TypeOf(call.Type()), call.Intrinsic() == ir.IntrinsicSCmp
	l.Must(l.nodes.compare, isel.TypeOf(call.Arg(0).Type()), isel.Shared(call.Arg(0)), isel.Shared(call.Arg(1)))
	above := l.Emit(isa.CSETW, typ, pick(signed, machine.GT, machine.HI).Operand())
	l.Result(l.Emit(bySize(typ, isa.CSINVW, isa.CSINVX), typ, mir.Use(above), zero, pick(signed, machine.GE, machine.HS).Operand()))
}
