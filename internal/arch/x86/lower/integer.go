package lower

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// unchangedBy returns the operand that inst gives back as it is, or nil. Front ends leave such steps in
// code that no optimiser has seen.
func unchangedBy(inst *ir.Instruction) *ir.Value {
	var neutral int64
	commutes := true
	switch inst.Opcode() {
	case ir.OpAdd, ir.OpOr, ir.OpXor:
	case ir.OpSub, ir.OpShl, ir.OpLShr, ir.OpAShr:
		commutes = false
	case ir.OpMul:
		neutral = 1
	default:
		return nil
	}
	left, right := inst.Operand(0), inst.Operand(1)
	if commutes && right.IsLocal() {
		left, right = right, left
	}
	if number, ok := right.IntValue(); ok && number == neutral {
		return left
	}
	return nil
}

// add selects an add, or an or of disjoint bits, as lea when that covers a second instruction.
func (l *scalars) add(inst *ir.Instruction) {
	left, right, typ := inst.Operand(0), inst.Operand(1), isel.TypeOf(inst.Type())
	if l.addCarry(left, right, false) || l.addCarry(right, left, false) {
		return
	}
	if l.addProduct(left, right) || l.addProduct(right, left) {
		return
	}
	if l.suitsLea(left) || l.suitsLea(right) {
		var mode addressMode
		r := reach{depth: 1, exclusive: true, arithmetic: true}
		if l.addTerm(&mode, left, 1, r) && l.addTerm(&mode, right, 1, r) && mode.index != nil &&
			(mode.factor != 1 || mode.disp != 0) && !l.isFoldableLoad(mode.base) && !l.isFoldableLoad(mode.index) {
			address := mir.Address{Index: scaled(l.Reg(mode.index), mode.factor), Disp: mir.Imm(int32(mode.disp))}
			if mode.base != nil {
				address.Base = l.Use(mode.base)
			} else if mode.factor <= 2 {
				address.Base, address.Index = l.Use(mode.index), mir.Operand{}
				if mode.factor == 2 {
					address.Index = scaled(l.Reg(mode.index), 1)
				}
			}
			l.Result(l.lea(address, typ))
			return
		}
	}
	l.Result(l.Must(l.OpFor(ir.OpAdd), typ, isel.Value(left), isel.Value(right)))
}

// addProduct selects the Root, which adds term to other, as two leas if term is a product such as x * 10.
func (l *scalars) addProduct(other, term *ir.Value) bool {
	product := l.Covered(term, ir.OpMul)
	if product == nil || !other.IsLocal() {
		return false
	}
	factor, _ := product.Operand(1).IntValue()
	steps, typ := multiplierSteps(factor), isel.TypeOf(term.Type())
	if steps[0] <= 1 || steps[1] == 1 || !isScale(steps[1]) {
		return false
	}
	index := scaled(l.multiplyBy(l.Reg(product.Operand(0)), typ, steps[0]), steps[1])
	l.Result(l.lea(mir.Address{Base: l.Use(other), Index: index, Disp: mir.Imm(0)}, typ))
	return true
}

func (l *scalars) or(inst *ir.Instruction) {
	switch {
	case inst.Type() == ir.I1 && l.joinCarries(inst), l.joinLoads(inst):
	case inst.Flags().Has(ir.FlagDisjoint) && inst.Type() != ir.I1:
		l.add(inst)
	default:
		l.byPattern()
	}
}

func (l *scalars) shiftLeft(inst *ir.Instruction) {
	if count, ok := inst.Operand(1).IntValue(); ok {
		if field, ok := l.shiftedField(inst.Operand(0), count); ok {
			l.Result(field)
			return
		}
		if count == 2 || count == 3 {
			// A lea needs no copy, but is longer than a shift.
			if value := inst.Operand(0); value.IsLocal() && !value.HasOneUse() && l.Wanted(value) {
				l.Result(l.lea(mir.Address{Index: scaled(l.Reg(value), 1<<count), Disp: mir.Imm(0)}, isel.TypeOf(inst.Type())))
				return
			}
		}
	}
	l.byPattern()
}

// shiftedField emits v<<count with one shift, if v is a bit field that was shifted down from at least as high.
func (l *operands) shiftedField(v *ir.Value, count int64) (mir.VReg, bool) {
	typ := isel.TypeOf(v.Type())
	if extension := l.Covered(v, ir.OpZExt); extension != nil {
		v = extension.Operand(0)
	}
	mask := uint64(1)<<32 - 1
	if and := l.Covered(v, ir.OpAnd); and != nil && and.Operand(1).Kind() == ir.KindInt {
		mask, _ = and.Operand(1).UintValue()
		v = and.Operand(0)
	}
	shift := l.Covered(v, ir.OpLShr)
	if shift == nil || v.Type() != ir.I32 {
		return 0, false
	}
	word, down := abi.Unshifted(v, ir.OpLShr)
	if count <= 0 || down < count {
		return 0, false
	}
	field := isel.Shared(word)
	if down > count {
		field = isel.Register(l.Must(l.OpFor(ir.OpLShr), mc.I32, field, isel.Immediate(down-count)), mc.I32)
	}
	reg := l.Must(l.OpFor(ir.OpAnd), mc.I32, field, isel.Immediate(int64(int32(mask&(1<<(32-down)-1)<<count))))
	l.Func.VRegs[reg].Type = typ
	return reg, true
}

func (l *scalars) suitsLea(v *ir.Value) bool {
	inst := v.AsInstruction()
	return inst != nil && (inst.Opcode() == ir.OpShl || inst.Opcode() == ir.OpAdd) && inst.HasOneUse()
}

func (l *scalars) isFoldableLoad(v *ir.Value) bool { return v != nil && l.Covered(v, ir.OpLoad) != nil }

func (l *scalars) multiply(inst *ir.Instruction) {
	if factor, ok := inst.Operand(1).IntValue(); ok && multiplierSteps(factor) != [2]int64{} {
		l.Result(l.multiplyBy(l.Reg(inst.Operand(0)), isel.TypeOf(inst.Type()), factor))
	} else {
		l.byPattern()
	}
}

// multiplierSteps splits a factor into at most two that each take one lea or shift, or returns zeros.
func multiplierSteps(factor int64) [2]int64 {
	for _, first := range [...]int64{1, 9, 5, 3} {
		if rest := factor / first; factor > 1 && factor%first == 0 && (rest&(rest-1) == 0 || rest == 3 || rest == 5 || rest == 9) {
			return [2]int64{first, rest}
		}
	}
	return [2]int64{}
}

func (l *operands) multiplyBy(reg mir.VReg, typ mc.Type, factor int64) mir.VReg {
	steps := multiplierSteps(factor)
	if steps == [2]int64{} {
		if fitsInt32(factor) {
			return l.Must(l.OpFor(ir.OpMul), typ, isel.Register(reg, typ), isel.Immediate(factor))
		}
		return l.Emit(isa.IMUL64rr, typ, mir.Use(reg), mir.Use(l.integer(factor, typ)))
	}
	for _, step := range steps {
		if step&1 == 0 {
			reg = l.Emit(bySize(typ, isa.SHL32ri, isa.SHL64ri), typ, mir.Use(reg), mir.Imm(int32(bits.TrailingZeros64(uint64(step)))))
		} else if step != 1 {
			reg = l.lea(mir.Address{Base: mir.Use(reg), Index: scaled(reg, step-1), Disp: mir.Imm(0)}, typ)
		}
	}
	return reg
}

// maxPairDistance bounds how far apart a quotient and its remainder may be and still share a division.
const maxPairDistance = 12

// counterpart returns the remainder that goes with a quotient, or the reverse, searching by step.
func counterpart(inst *ir.Instruction, step func(*ir.Instruction) *ir.Instruction) *ir.Instruction {
	wanted := [...]ir.Opcode{ir.OpUDiv: ir.OpURem, ir.OpURem: ir.OpUDiv, ir.OpSDiv: ir.OpSRem, ir.OpSRem: ir.OpSDiv}[inst.Opcode()]
	for other, n := step(inst), 0; other != nil && n < maxPairDistance; other, n = step(other), n+1 {
		if other.Opcode() == wanted && ir.SameValue(other.Operand(0), inst.Operand(0)) && ir.SameValue(other.Operand(1), inst.Operand(1)) {
			return other
		}
	}
	return nil
}

func (l *scalars) divide(inst *ir.Instruction) {
	if earlier := sharedDivision(inst); earlier != nil {
		l.Want(earlier.AsValue())
		return
	}
	signed := inst.Opcode() == ir.OpSDiv || inst.Opcode() == ir.OpSRem
	typ := isel.TypeOf(inst.Type())
	dividend, divisor := l.extendTo32(inst.Operand(0), signed), l.extendTo32(inst.Operand(1), signed)
	if typ != mc.I64 {
		typ = mc.I32
	}
	var high mir.VReg
	op := bySize(typ, isa.DIV32r, isa.DIV64r)
	if signed {
		op = bySize(typ, isa.IDIV32r, isa.IDIV64r)
		high = l.NewVReg(typ)
		l.EmitRaw(bySize(typ, isa.CDQ, isa.CQO), 0, mir.Def(high).In(machine.RDX).With(mir.Implicit), mir.Use(dividend).In(machine.RAX).With(mir.Implicit))
	} else {
		high = l.integer(0, typ)
	}
	l.Emit(op, typ, mir.Use(divisor), mir.Use(dividend).In(machine.RAX), mir.Use(high).In(machine.RDX))
	for _, each := range [...]*ir.Instruction{inst, counterpart(inst, (*ir.Instruction).Next)} {
		if each == nil || each != inst && sharedDivision(each) != inst {
			continue
		}
		unit := machine.RAX
		if each.Opcode() == ir.OpURem || each.Opcode() == ir.OpSRem {
			unit = machine.RDX
		}
		l.Define(each.AsValue(), l.ResultIn(unit))
	}
}

// sharedDivision returns the earlier instruction whose division also gives the result of inst, or nil.
// That one never shares a division in its turn.
func sharedDivision(inst *ir.Instruction) *ir.Instruction {
	earlier := counterpart(inst, (*ir.Instruction).Prev)
	if earlier == nil || counterpart(earlier, (*ir.Instruction).Next) != inst || counterpart(earlier, (*ir.Instruction).Prev) != nil {
		return nil
	}
	return earlier
}

// extendTo32 returns v with at least 32 meaningful bits.
func (l *scalars) extendTo32(v *ir.Value, signed bool) mir.VReg {
	typ := v.Type()
	switch {
	case typ.IsPointer() || typ.Bits() >= 32:
		return l.Reg(v)
	case v.Kind() == ir.KindInt:
		number, _ := v.IntValue()
		if !signed {
			number &= 1<<typ.Bits() - 1
		}
		return l.integer(number, mc.I32)
	case signed && typ == ir.I1:
		return l.signExtend(l.Reg(v), typ, mc.I32)
	case signed:
		return l.Must(l.OpFor(ir.OpSExt), mc.I32, isel.Shared(v))
	}
	return l.Must(l.OpFor(ir.OpZExt), mc.I32, isel.Shared(v))
}

func (l *operands) signExtend(reg mir.VReg, from *ir.Type, to mc.Type) mir.VReg {
	if from == ir.I1 {
		return l.Emit(bySize(to, isa.NEG32r, isa.NEG64r), to, mir.Use(l.Emit(isa.MOVZX32rr8, to, mir.Use(reg))))
	}
	return l.Must(l.OpFor(ir.OpSExt), to, isel.Register(reg, isel.TypeOf(from)))
}

func (l *scalars) cast(inst *ir.Instruction) {
	source := inst.Operand(0)
	from, to := isel.TypeOf(source.Type()), isel.TypeOf(inst.Type())
	switch opcode := inst.Opcode(); {
	case opcode == ir.OpBitCast && l.ClassFor(from) == l.ClassFor(to):
		l.reinterpret(inst, source, from, to)
	case from.IsVector() || to.IsVector():
		l.vector(inst)
	case to == mc.F80:
		l.x87Result(inst)
	case from == mc.F80:
		l.x87Convert(inst)
	case inst.Type() == ir.I1:
		l.Result(l.Emit(isa.AND32ri8, mc.I8, l.Use(source), mir.Imm(1)))
	case opcode == ir.OpSExt && source.Type() == ir.I1:
		l.Result(l.signExtend(l.Reg(source), ir.I1, to))
	case opcode == ir.OpSExt, from.IsFloat(), to.IsFloat():
		l.byPattern()
	case from.Bits() >= to.Bits():
		l.Result(l.Reg(source))
	default:
		l.Result(l.Must(l.OpFor(ir.OpZExt), to, isel.Value(source)))
	}
}

// reinterpret selects a bitcast within one register file. The bits stay where they are.
func (l *scalars) reinterpret(inst *ir.Instruction, source *ir.Value, from, to mc.Type) {
	if from.Bits() == 1 || to.Bits() == 1 {
		l.vector(inst)
	} else {
		l.resultOfType(inst.Type(), l.Reg(source))
	}
}

// choose emits a conditional move of a general register. The flags must be set.
func (l *scalars) choose(cond machine.Cond, typ mc.Type, yes, no mir.VReg) mir.VReg {
	result := l.Emit(bySize(typ, isa.CMOV32rr, isa.CMOV64rr), typ, mir.Use(no), mir.Use(yes), cond.Operand())
	l.Last().Flags |= mir.Commutable
	return result
}

// chooseResult emits the conditional move of a select whose compare has just been emitted. Neighbouring selects on
// one condition, such as a minimum and its index, then share one compare, even though the first move overwrites
// what was compared.
func (l *scalars) chooseResult(cond machine.Cond, typ mc.Type, yes, no *ir.Value) {
	alone := l.Emitted() == 1
	if l.Result(l.choose(cond, typ, l.Reg(yes), l.Reg(no))); alone {
		l.ShareTest()
	}
}

func (l *scalars) selectValue(inst *ir.Instruction) {
	if cond, ok := l.comparePairs(inst); ok {
		l.Result(l.setIf(cond))
		return
	}
	condition, yes, no := inst.Condition(), inst.Operand(1), inst.Operand(2)
	typ := isel.TypeOf(inst.Type())
	yesBits, yesKnown := isel.ConstantBits(yes)
	noBits, noKnown := isel.ConstantBits(no)
	switch {
	case l.ClassFor(typ) != machine.General:
		l.selectFloat(inst)
	case inst.Type() == ir.I1 && noKnown && noBits == 0:
		l.Result(l.Emit(isa.AND32rr, typ, l.Use(condition), l.Use(yes)))
	case inst.Type() == ir.I1 && yesKnown && yesBits != 0:
		l.Result(l.Emit(isa.OR32rr, typ, l.Use(condition), l.Use(no)))
	default:
		l.chooseResult(l.condition(condition, true), typ, yes, no)
	}
}

// extreme selects a minimum or maximum: the first argument if it meets the condition against the second, and
// otherwise the second.
func (l *scalars) extreme(call *ir.Instruction, cond machine.Cond) {
	typ, left, right := isel.TypeOf(call.Type()), call.Arg(0), call.Arg(1)
	l.Must(l.nodes.compare, typ, isel.Shared(left), isel.Shared(right))
	if cond == machine.Greater && right.IsZero() {
		cond = machine.NoSign // which the arithmetic before may have left in the flags
	}
	l.chooseResult(cond, typ, left, right)
}

func (l *scalars) absolute(call *ir.Instruction) {
	typ, value := isel.TypeOf(call.Type()), l.extendTo32(call.Arg(0), true)
	negated := l.Emit(bySize(typ, isa.NEG32r, isa.NEG64r), typ, mir.Use(value))
	l.Result(l.choose(machine.Sign, typ, value, negated))
}

// countZeros selects ctlz and cttz on 32 or 64 bits.
func (l *scalars) countZeros(call *ir.Instruction, leading bool) {
	if l.Select() {
		return
	}
	typ := isel.TypeOf(call.Type())
	op, ifZero := bySize(typ, isa.BSF32rr, isa.BSF64rr), int64(typ.Bits())
	if leading {
		op, ifZero = bySize(typ, isa.BSR32rr, isa.BSR64rr), 2*ifZero-1
	}
	count := l.Emit(op, typ, l.Use(call.Arg(0)))
	if call.Arg(1).IsZero() {
		count = l.choose(machine.Equal, typ, l.integer(ifZero, typ), count)
	} else if !leading {
		// With this prefix, a processor that has tzcnt runs that. It is quicker, and gives the same result for all inputs
		// but zero.
		l.Last().Flags |= mir.Repeat
	}
	if leading {
		count = l.Emit(isa.XOR32ri8, typ, mir.Use(count), mir.Imm(int32(typ.Bits()-1)))
	}
	l.Result(count)
}

// funnelShift selects fshl and fshr, as a rotation when both halves are one value.
func (l *scalars) funnelShift(call *ir.Instruction, left bool) {
	typ, high, low, amount := isel.TypeOf(call.Type()), call.Arg(0), call.Arg(1), isel.Value(call.Arg(2))
	if number, ok := call.Arg(2).IntValue(); ok {
		if left && ir.SameValue(high, low) && typ.Bits() >= 32 && l.has(isa.FeatureBMI2) {
			left, number = false, -number // rorx needs no copy
		}
		amount = isel.Immediate(number & int64(typ.Bits()-1))
	}
	if ir.SameValue(high, low) {
		rotate := l.nodes.rotateRight
		if left {
			rotate = l.nodes.rotateLeft
		}
		l.Result(l.Must(rotate, typ, isel.Shared(high), amount))
		return
	}
	if typ.Bits() >= 32 {
		l.Result(l.Must(l.OpOf(call), typ, isel.Shared(high), isel.Shared(low), amount))
		return
	}
	// Both halves fit in one register.
	width := int32(typ.Bits())
	pair := l.Emit(isa.OR32rr, mc.I32, mir.Use(l.Emit(isa.SHL32ri, mc.I32, l.Use(high), mir.Imm(width))), mir.Use(l.extendTo32(low, false)))
	count := mir.Use(l.Emit(isa.AND32ri8, mc.I32, l.Use(call.Arg(2)), mir.Imm(width-1)))
	if left {
		l.Result(l.Emit(isa.SHR32ri, typ, mir.Use(l.Emit(isa.SHL32rCL, mc.I32, mir.Use(pair), count)), mir.Imm(width)))
	} else {
		l.Result(l.Emit(isa.SHR32rCL, typ, mir.Use(pair), count))
	}
}
