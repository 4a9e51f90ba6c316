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

func (l *Lowerer) addConstant(reg mir.VReg, number int64, typ mc.Type) mir.VReg {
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
func (l *Lowerer) sum(inst *ir.Instruction, typ mc.Type) mir.VReg {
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
func (l *Lowerer) product(inst *ir.Instruction, typ mc.Type) mir.VReg {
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

func (l *Lowerer) multiplyBy(reg mir.VReg, number int64, typ mc.Type) mir.VReg {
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

func (l *Lowerer) divide(inst *ir.Instruction, typ mc.Type) mir.VReg {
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
func (l *Lowerer) resize(inst *ir.Instruction, typ mc.Type) mir.VReg {
	source := inst.Operand(0)
	switch {
	case inst.Type() == ir.I1:
		return l.Emit(isa.ANDWri, mc.I8, l.Use(source), imm(1))
	case isel.TypeOf(source.Type()).Bits() < typ.Bits():
		return l.extend(source, false, typ, true)
	}
	return l.Reg(source)
}

// extend widens an integer to typ. If exclusive, only the Root needs the instruction that uses v.
func (l *Lowerer) extend(v *ir.Value, signed bool, typ mc.Type, exclusive bool) mir.VReg {
	from := isel.TypeOf(v.Type())
	if from == typ && v.Type() != ir.I1 {
		return l.Reg(v)
	}
	if v.Kind() == ir.KindInt {
		number, _ := v.IntValue()
		return l.Hoist(l.integer(pick(signed, number, number&(1<<v.Type().Bits()-1)), typ))
	}
	if v.Type() == ir.I1 {
		if exclusive && l.isTest(v) {
			return l.Emit(pick(signed, bySize(typ, isa.CSETMW, isa.CSETMX), isa.CSETW), typ, l.condition(v, true).Operand())
		} else if signed {
			return l.Emit(bySize(typ, isa.SBFXW, isa.SBFXX), typ, l.Use(v), imm(0), imm(1))
		}
	} else if inst := v.AsInstruction(); inst != nil && exclusive {
		if reg := l.extendWithin(inst, signed, from, typ); reg != 0 {
			return reg
		}
	}
	switch from {
	case mc.I8:
		return l.Emit(pick(signed, bySize(typ, isa.SXTBW, isa.SXTBX), isa.UXTBW), typ, l.Use(v))
	case mc.I16:
		return l.Emit(pick(signed, bySize(typ, isa.SXTHW, isa.SXTHX), isa.UXTHW), typ, l.Use(v))
	}
	return l.Emit(pick(signed, isa.SXTWX, isa.MOVWrr), typ, l.Use(v))
}

var signedLoads = [...][2]mc.Opcode{{isa.LDRSBWui, isa.LDRSBXui}, {isa.LDRSHWui, isa.LDRSHXui}, {isa.LDRSWXui, isa.LDRSWXui}}

// extendWithin makes one instruction of an extension and the one before it, or returns zero.
func (l *Lowerer) extendWithin(inst *ir.Instruction, signed bool, from, typ mc.Type) mir.VReg {
	opcode, size := inst.Opcode(), int64(from.Bits())
	if opcode != ir.OpLoad && opcode != ir.OpTrunc && opcode != ir.OpAShr && opcode != ir.OpExtractElement || !l.CanCover(inst) {
		return 0
	}
	switch {
	case opcode == ir.OpLoad && signed:
		ops := &signedLoads[machine.LogSize(from)]
		return l.loadWith(bySize(typ, ops[0], ops[1]), inst, typ)
	case opcode == ir.OpExtractElement && signed:
		if lane, ok := inst.Operand(1).UintValue(); ok && lane < uint64(inst.Operand(0).Type().Len()) {
			return l.Emit(bySize(typ, isa.SMOVW_b, isa.SMOVX_b)+mc.Opcode(machine.LogSize(from)), typ, l.Use(inst.Operand(0)), imm(int64(lane)))
		}
	case opcode == ir.OpAShr && signed:
		if at, ok := inst.Operand(1).UintValue(); ok && at < uint64(size) {
			return l.extract(inst.Operand(0), int64(at), size-int64(at), true, typ)
		}
	case opcode == ir.OpTrunc:
		shift := l.Covered(inst.Operand(0), ir.OpLShr)
		if at, ok := constantOperand(shift, ir.OpLShr); ok && at > 0 && at+size <= int64(shift.Type().Bits()) {
			return l.extract(shift.Operand(0), at, size, signed, max(typ, isel.TypeOf(shift.Type())))
		}
	}
	return 0
}

// extreme selects the least or the greatest of two integers: the first, if they meet the predicate.
func (l *Lowerer) extreme(call *ir.Instruction, predicate ir.Predicate) {
	x, y, typ := call.Arg(0), call.Arg(1), isel.TypeOf(call.Type())
	if y.IsZero() && predicate.IsSigned() {
		op := pick(predicate == ir.IntSGT, bySize(typ, isa.BICWrasr, isa.BICXrasr), bySize(typ, isa.ANDWrasr, isa.ANDXrasr))
		l.Result(l.Emit(op, typ, l.Use(x), l.Use(x), imm(widthOf(typ)-1)))
		return
	}
	l.Result(l.choose(l.compareIntegers(x, y, predicate, false), x, y, typ, false))
}

func (l *Lowerer) absolute(call *ir.Instruction) {
	typ, x := isel.TypeOf(call.Type()), l.Use(call.Arg(0))
	l.Emit(bySize(typ, isa.CMPWri, isa.CMPXri), 0, x, imm(0))
	l.Result(l.Emit(bySize(typ, isa.CNEGW, isa.CNEGX), typ, x, machine.MI.Operand()))
}

// widths implements isel.Widths.
type widths struct{ f *mir.Func }

func (widths) ExtendsFrom(op mc.Opcode) int {
	switch op {
	case isa.UXTBW:
		return 8
	case isa.UXTHW:
		return 16
	case isa.MOVWrr:
		return 32
	case isa.SXTBW, isa.SXTBX:
		return 7
	case isa.SXTHW, isa.SXTHX:
		return 15
	case isa.SXTWX:
		return 31
	}
	return 0
}

func (w widths) RecipeWidth(op mc.Opcode, operands []mir.Operand) int {
	if op == isa.MakeInteger {
		return bitLength(w.f.ImmValue(operands[1]))
	}
	return 64
}

func (w widths) ResultWidth(op mc.Opcode, operands []mir.Operand) int {
	switch {
	case op == isa.UXTBW || op == isa.UMOV_b || isa.LDRBWui <= op && op <= isa.LDRBWsxtx || op == isa.LDARB:
		return 8
	case op == isa.UXTHW || op == isa.UMOV_h || isa.LDRHWui <= op && op <= isa.LDRHWsxtx || op == isa.LDARH:
		return 16
	}
	switch op {
	case isa.CSETW:
		return 1
	case isa.CLZW, isa.CLZX:
		return 7
	case isa.ANDWri:
		return bitLength(int64(uint32(w.f.ImmValue(operands[2]))))
	case isa.ANDXri:
		return bitLength(w.f.ImmValue(operands[2]))
	case isa.LSRWri:
		return 32 - int(operands[2].Value)
	case isa.LSRXri:
		return 64 - int(operands[2].Value)
	case isa.UBFXW, isa.UBFXX:
		return int(operands[3].Value)
	case isa.UBFIZW, isa.UBFIZX:
		return int(operands[2].Value + operands[3].Value)
	case isa.UBFMW:
		return int(operands[3].Value - operands[2].Value + 1)
	}
	if isa.Set.Desc(op).NumDefs == 1 && isa.Set.Class(isa.Set.Operands(op)[0].Class).Bytes == 4 {
		return 32
	}
	return 64
}

func (widths) BoundingInputs(op mc.Opcode) int {
	switch op {
	case isa.ORRWrr, isa.EORWrr:
		return 2
	case isa.MOVWrr, isa.LSRWri, isa.LSRWrr, isa.ANDWrr, isa.BICWrr, isa.UDIVW:
		return 1
	}
	return 0
}
