package lower

import (
	"math"
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

func argument(v *ir.Value, exclusive bool) isel.Arg {
	return pick(exclusive, isel.Value(v), isel.Shared(v))
}

func isCompare(inst *ir.Instruction) bool {
	return inst != nil && (inst.Opcode() == ir.OpICmp || inst.Opcode() == ir.OpFCmp)
}

// isTest reports whether an i1 is a comparison, or a chain of them, that only the Root needs.
func (l *operands) isTest(v *ir.Value) bool {
	inst := v.AsInstruction()
	return inst != nil && v.Type() == ir.I1 && l.CanCover(inst) && (isCompare(inst) || l.isChain(inst, 0) || l.isPairComparison(inst))
}

// maxChain bounds the conditional compares that follow one compare.
const maxChain = 4

// chainOperands returns the two sides of an and or an or, of which the second can be a conditional compare.
// Both sides of a select are then worked out, which is sound because a compare of poison does not trap.
func (l *operands) chainOperands(inst *ir.Instruction) (first *ir.Value, second *ir.Instruction, isAnd bool) {
	x, y, isAnd := isel.LogicalOperands(inst)
	for i := 0; x != nil && inst.Type() == ir.I1 && i < 2; i, x, y = i+1, y, x {
		if second = y.AsInstruction(); isCompare(second) && second.Block() == l.Root.Block() && !l.Wanted(y) {
			if _, ok := l.singleCondition(second); ok {
				return x, second, isAnd
			}
		}
	}
	return nil, nil, false
}

// isChain reports whether an and or an or joins comparisons in a way that conditional compares can.
func (l *operands) isChain(inst *ir.Instruction, depth int) bool {
	first, second, _ := l.chainOperands(inst)
	if second == nil || depth == maxChain {
		return false
	}
	inner := first.AsInstruction()
	return inner != nil && inner.Block() == l.Root.Block() && (isCompare(inner) || l.CanCover(inner) && l.isChain(inner, depth+1))
}

// condition sets the flags from an i1, and returns the condition that holds when it is true.
// exclusive says that only the Root needs the instruction that uses v.
func (l *operands) condition(v *ir.Value, exclusive bool) machine.Cond {
	if inst := v.AsInstruction(); inst != nil {
		own := exclusive && l.CanCover(inst)
		switch {
		case isCompare(inst) && l.MayRepeatCompare(inst), isel.NegationOf(inst) != nil, own && l.isChain(inst, 0):
			return l.conditionOf(inst, own)
		case own && l.isPairComparison(inst):
			return l.comparePairs(inst)
		case inst.Opcode() == ir.OpTrunc && inst.Block() == l.Root.Block():
			v = inst.Operand(0)
		}
	}
	l.Emit(isa.TSTWri, 0, l.Use(v), imm(1))
	return machine.NE
}

// conditionOf is condition for a compare, a negation or a chain.
func (l *operands) conditionOf(inst *ir.Instruction, exclusive bool) machine.Cond {
	if isCompare(inst) {
		return l.compare(inst, exclusive)
	}
	if negated := isel.NegationOf(inst); negated != nil {
		return l.condition(negated, exclusive).Not()
	}
	first, second, isAnd := l.chainOperands(inst)
	passed := l.condition(first, exclusive)
	cond, _ := l.singleCondition(second)
	// When the first side settles the answer, the flags get a value that gives that answer.
	l.compareIf(second, pick(isAnd, passed, passed.Not()), pick(isAnd, cond.Not(), cond))
	return cond
}

// compareIf compares the operands of inst if the flags meet when, and otherwise makes them meet a condition.
func (l *operands) compareIf(inst *ir.Instruction, when, otherwise machine.Cond) {
	x, y := inst.Operand(0), inst.Operand(1)
	if typ := isel.TypeOf(x.Type()); typ.IsFloat() {
		l.Emit(pick(typ == mc.F32, isa.FCCMPS, isa.FCCMPD), 0, l.Use(x), l.Use(y), otherwise.Flags(), when.Operand())
	} else {
		l.compareIntegersIf(x, y, inst.Predicate().IsSigned(), when, otherwise)
	}
}

func (l *operands) compareIntegersIf(x, y *ir.Value, signed bool, when, otherwise machine.Cond) {
	const limit = 32
	typ := max(isel.TypeOf(x.Type()), mc.I32)
	left := mir.Use(l.extend(x, signed, typ, false))
	switch number, ok := comparedNumber(y, signed); {
	case ok && 0 <= number && number < limit:
		l.Emit(bySize(typ, isa.CCMPWri, isa.CCMPXri), 0, left, imm(number), otherwise.Flags(), when.Operand())
	case ok && -limit < number && number < 0:
		l.Emit(bySize(typ, isa.CCMNWri, isa.CCMNXri), 0, left, imm(-number), otherwise.Flags(), when.Operand())
	default:
		l.Emit(bySize(typ, isa.CCMPWrr, isa.CCMPXrr), 0, left, mir.Use(l.extend(y, signed, typ, false)), otherwise.Flags(), when.Operand())
	}
}

// comparedNumber returns a constant as it is once a narrow one has been extended.
func comparedNumber(v *ir.Value, signed bool) (int64, bool) {
	number, ok := isel.ConstantBits(v)
	if size := v.Type().Bits(); v.Type().IsInt() && size < 32 {
		number = pick(signed, number<<(64-size)>>(64-size), number&(1<<size-1))
	}
	return number, ok
}

func (l *operands) setIf(cond machine.Cond) mir.VReg { return l.Emit(isa.CSETW, mc.I8, cond.Operand()) }

var (
	integerConditions = [...]machine.Cond{
		machine.EQ, machine.NE, machine.HI, machine.HS, machine.LO, machine.LS, machine.GT, machine.GE, machine.LT, machine.LE,
	}
	floatConditions = [...]machine.Cond{
		ir.FloatOEQ: machine.EQ, ir.FloatOGT: machine.GT, ir.FloatOGE: machine.GE, ir.FloatOLT: machine.MI, ir.FloatOLE: machine.LS,
		ir.FloatONE: machine.VC, ir.FloatORD: machine.VC, ir.FloatUNO: machine.VS, ir.FloatUEQ: machine.VS,
		ir.FloatUGT: machine.HI, ir.FloatUGE: machine.PL, ir.FloatULT: machine.LT, ir.FloatULE: machine.LE, ir.FloatUNE: machine.NE,
	}
)

// singleCondition returns the condition that answers a compare, if one instruction sets the flags for it.
func (l *operands) singleCondition(inst *ir.Instruction) (machine.Cond, bool) {
	switch predicate := inst.Predicate(); predicate {
	case ir.FloatFalse, ir.FloatTrue, ir.FloatONE, ir.FloatUEQ:
		return 0, false
	default:
		if inst.Opcode() == ir.OpICmp {
			return integerConditions[predicate-ir.IntEQ], true
		}
		return floatConditions[predicate], inst.Operand(0).Type() != ir.Half
	}
}

// compare emits an icmp or fcmp, and returns the condition that holds when it is true.
func (l *operands) compare(inst *ir.Instruction, exclusive bool) machine.Cond {
	x, y, predicate := inst.Operand(0), inst.Operand(1), inst.Predicate()
	if x.IsConstant() {
		x, y, predicate = y, x, predicate.Swapped()
	}
	if inst.Opcode() == ir.OpICmp {
		return l.compareIntegers(x, y, predicate, exclusive)
	}
	if predicate == ir.FloatFalse || predicate == ir.FloatTrue {
		l.Emit(isa.CMPXrr, 0, zero, zero)
		return pick(predicate == ir.FloatTrue, machine.EQ, machine.NE)
	}
	typ := isel.TypeOf(x.Type())
	l.Must(l.nodes.floatCompare, typ, isel.Shared(x), isel.Shared(y))
	if predicate == ir.FloatONE || predicate == ir.FloatUEQ {
		// Equal numbers are made to look unordered.
		op := pick(typ == mc.F16, isa.FCCMPH, pick(typ == mc.F32, isa.FCCMPS, isa.FCCMPD))
		l.Emit(op, 0, l.Use(x), l.Use(y), machine.VS.Flags(), machine.NE.Operand())
	}
	return floatConditions[predicate]
}

func (l *operands) compareIntegers(x, y *ir.Value, predicate ir.Predicate, exclusive bool) machine.Cond {
	own, signed := isel.TypeOf(x.Type()), predicate.IsSigned()
	typ := max(own, mc.I32)
	number, isConstant := comparedNumber(y, signed)
	if isConstant {
		if cond, ok := l.testMasked(x, number, predicate, exclusive); ok {
			return cond
		}
		if cond, ok := l.testDifferences(x, number, predicate, exclusive); ok {
			return cond
		}
		if cond, ok := l.testFewBits(x, number, predicate); ok {
			return cond
		}
		return l.compareWith(mir.Use(l.extend(x, signed, typ, exclusive)), number, typ, integerConditions[predicate-ir.IntEQ])
	}
	switch {
	case own != typ && x.Type() != ir.I1 && (!exclusive || !signed || l.Covered(y, ir.OpLoad) == nil):
		op := pick(own == mc.I8, pick(signed, isa.CMPWrsxtb, isa.CMPWruxtb), pick(signed, isa.CMPWrsxth, isa.CMPWruxth))
		l.Emit(op, 0, mir.Use(l.extend(x, signed, typ, exclusive)), l.Use(y), imm(0))
	case own != typ:
		l.Emit(isa.CMPWrr, 0, mir.Use(l.extend(x, signed, typ, exclusive && x.Type() != ir.I1)), mir.Use(l.extend(y, signed, typ, exclusive && x.Type() != ir.I1)))
	case predicate.IsEquality() && exclusive && l.isNegation(y):
		l.Emit(bySize(typ, isa.CMNWrr, isa.CMNXrr), 0, l.Use(x), l.Use(y.AsInstruction().Operand(1)))
	default:
		// Only the second operand can be shifted or extended.
		if exclusive && l.isShiftedOperand(x) && !l.isShiftedOperand(y) {
			x, y, predicate = y, x, predicate.Swapped()
		}
		l.Must(l.nodes.compare, typ, isel.Shared(x), argument(y, exclusive))
	}
	return integerConditions[predicate-ir.IntEQ]
}

func (l *operands) isShiftedOperand(v *ir.Value) bool {
	inst := v.AsInstruction()
	if inst == nil {
		return false
	}
	switch inst.Opcode() {
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return inst.Operand(1).IsConstant() && l.CanCover(inst)
	case ir.OpZExt, ir.OpSExt:
		return l.CanCover(inst)
	}
	return false
}

// testMasked selects a comparison of an and with zero as a tst, if it is one.
func (l *operands) testMasked(x *ir.Value, number int64, predicate ir.Predicate, exclusive bool) (machine.Cond, bool) {
	and, typ := x.AsInstruction(), isel.TypeOf(x.Type())
	if number != 0 || !predicate.IsEquality() || and == nil || and.Opcode() != ir.OpAnd || and.Block() != l.Root.Block() {
		return 0, false
	}
	own := exclusive && l.CanCover(and)
	mask, isConstant := isel.ConstantBits(and.Operand(1))
	if immediate, ok := l.bitmask(mask, typ, false); isConstant && ok && !l.Wanted(x) {
		l.Emit(bySize(typ, isa.TSTWri, isa.TSTXri), 0, l.Use(and.Operand(0)), immediate)
	} else if isConstant && own {
		l.Emit(bySize(typ, isa.TSTWrr, isa.TSTXrr), 0, l.Use(and.Operand(0)), l.number(lowBits(mask, typ), max(typ, mc.I32)))
	} else if own && typ >= mc.I32 {
		l.Must(l.nodes.testBits, typ, isel.Value(and.Operand(0)), isel.Value(and.Operand(1)))
	} else {
		return 0, false
	}
	return integerConditions[predicate-ir.IntEQ], true
}

func (l *operands) isNegation(v *ir.Value) bool {
	sub := l.Covered(v, ir.OpSub)
	return sub != nil && sub.Operand(0).IsZero()
}

// testDifferences selects a comparison with zero of an xor, or of an or of several, if it is one. That is how memcmp
// and wide integers are compared:
//
//	(a ^ b | c ^ d) == 0  =>  cmp a, b; ccmp c, d, #0, eq
func (l *operands) testDifferences(x *ir.Value, number int64, predicate ir.Predicate, exclusive bool) (machine.Cond, bool) {
	typ := isel.TypeOf(x.Type())
	if number != 0 || !predicate.IsEquality() || !exclusive || typ < mc.I32 {
		return 0, false
	}
	later := make([]*ir.Instruction, 0, maxChain)
	for or := l.Covered(x, ir.OpOr); or != nil && len(later) < maxChain; or = l.Covered(x, ir.OpOr) {
		side := pick(l.Covered(or.Operand(1), ir.OpXor) != nil, 1, 0)
		xor := l.Covered(or.Operand(side), ir.OpXor)
		if xor == nil {
			break
		}
		later, x = append(later, xor), or.Operand(1-side)
	}
	same := machine.EQ
	if xor := l.Covered(x, ir.OpXor); xor != nil {
		same = l.compareIntegers(xor.Operand(0), xor.Operand(1), ir.IntEQ, false)
	} else if len(later) > 0 {
		l.compareWith(l.Use(x), 0, typ, machine.EQ)
	} else {
		return 0, false
	}
	for _, xor := range slices.Backward(later) {
		l.compareIntegersIf(xor.Operand(0), xor.Operand(1), false, same, machine.NE)
		same = machine.EQ
	}
	return pick(predicate == ir.IntEQ, same, same.Not()), true
}

// testFewBits selects a comparison that asks whether a value has one bit set, or at most one, without counting them.
func (l *operands) testFewBits(count *ir.Value, number int64, predicate ir.Predicate) (machine.Cond, bool) {
	call, typ := count.AsInstruction(), isel.TypeOf(count.Type())
	atMostOne := predicate == ir.IntULT && number == 2 || predicate == ir.IntUGT && number == 1
	if !atMostOne && (number != 1 || !predicate.IsEquality()) || call == nil || call.Intrinsic() != ir.IntrinsicCtpop || !call.HasOneUse() || typ < mc.I32 {
		return 0, false
	}
	x := l.Use(call.Arg(0))
	less := mir.Use(l.addConstant(x.VReg(), -1, typ))
	if atMostOne {
		l.Emit(bySize(typ, isa.TSTWrr, isa.TSTXrr), 0, x, less)
		return pick(predicate == ir.IntULT, machine.EQ, machine.NE), true
	}
	l.Emit(bySize(typ, isa.CMPWrr, isa.CMPXrr), 0, mir.Use(l.Emit(bySize(typ, isa.EORWrr, isa.EORXrr), typ, x, less)), less)
	return pick(predicate == ir.IntEQ, machine.HI, machine.LS), true
}

// compareWith compares a register of 32 or 64 bits with a number, and returns the condition that stands for cond.
func (l *operands) compareWith(x mir.Operand, number int64, typ mc.Type, cond machine.Cond) machine.Cond {
	if typ == mc.I32 {
		number = int64(int32(number))
	}
	// x < n is x <= n-1, and so on. No number that wraps round passes FitsSum, but for -1 and 0, which need no help.
	step, relaxed := int64(0), cond
	switch cond {
	case machine.LO, machine.HS, machine.LT, machine.GE:
		step, relaxed = -1, [...]machine.Cond{machine.LO: machine.LS, machine.HS: machine.HI, machine.LT: machine.LE, machine.GE: machine.GT}[cond]
	case machine.LS, machine.HI, machine.LE, machine.GT:
		step, relaxed = 1, [...]machine.Cond{machine.LS: machine.LO, machine.HI: machine.HS, machine.LE: machine.LT, machine.GT: machine.GE}[cond]
	}
	toZero := number+step == 0 && cond >= machine.GE
	if toZero || !machine.FitsSum(number) && number != math.MinInt64 && machine.FitsSum(number+step) {
		number, cond = number+step, relaxed
	}
	if machine.FitsSum(number) {
		l.Emit(bySize(typ, isa.CMPWri, isa.CMPXri)+immediateForm(number), 0, x, imm(number))
	} else {
		l.Emit(bySize(typ, isa.CMPWrr, isa.CMPXrr), 0, x, l.number(number, typ))
	}
	return cond
}

func (l *operands) selectValue(inst *ir.Instruction) mir.VReg {
	typ := l.typeInMemory(inst.Type())
	if inst.Type() == ir.I1 && l.isChain(inst, 0) {
		return l.setIf(l.conditionOf(inst, true))
	}
	if l.isPairComparison(inst) {
		return l.setIf(l.comparePairs(inst))
	}
	if x, y, isAnd := isel.LogicalOperands(inst); x != nil && isAnd && inst.Type() == ir.I1 && !l.isTest(x) {
		return l.Emit(isa.ANDWrr, mc.I8, l.Use(x), l.Use(y))
	}
	cond, ok := abi.LiveFlags(&l.Lowerer, inst.Condition(), flagCondition)
	if !ok {
		cond = l.condition(inst.Condition(), true)
	}
	return l.choose(cond, inst.Operand(1), inst.Operand(2), typ, true)
}

// choose returns x if the flags meet cond, and otherwise y. If exclusive, it may cover the instructions that make them.
func (l *operands) choose(cond machine.Cond, x, y *ir.Value, typ mc.Type, exclusive bool) mir.VReg {
	switch {
	case machine.IsInteger(typ):
	case typ.Bytes() <= 8:
		return l.Emit(pick(typ.Bytes() == 8, isa.FCSELD, isa.FCSELS), typ, l.Use(x), l.Use(y), cond.Operand())
	default:
		mask := l.Emit(isa.DUP_2d, typ, mir.Use(l.Emit(isa.CSETMX, mc.I64, cond.Operand())))
		return l.Emit(isa.BSL_16b, typ, mir.Use(mask), l.Use(x), l.Use(y))
	}
	for range 2 {
		if op, source := l.changed(y, typ, exclusive); op != 0 {
			return l.Emit(op, typ, l.useOrZero(x), source, cond.Operand())
		}
		if a, ok := x.IntValue(); ok && x.Type() != ir.I1 {
			if b, ok := y.IntValue(); ok && a != 0 && b == a+1 && b != 0 {
				return l.Emit(bySize(typ, isa.CINCW, isa.CINCX), typ, l.Use(x), cond.Not().Operand())
			} else if ok && a > 1 && b == -a {
				return l.Emit(bySize(typ, isa.CNEGW, isa.CNEGX), typ, l.Use(x), cond.Not().Operand())
			}
		}
		x, y, cond = y, x, cond.Not()
	}
	return l.Emit(bySize(typ, isa.CSELW, isa.CSELX), typ, l.useOrZero(x), l.useOrZero(y), cond.Operand())
}

// changed returns the conditional select that makes v from its second register, and that register, if there is one.
func (l *operands) changed(v *ir.Value, typ mc.Type, exclusive bool) (mc.Opcode, mir.Operand) {
	increment, invert := bySize(typ, isa.CSINCW, isa.CSINCX), bySize(typ, isa.CSINVW, isa.CSINVX)
	if number, _ := isel.ConstantBits(v); number == 1 || number == -1 {
		return pick(number == 1, increment, invert), zero
	}
	inst := v.AsInstruction()
	if inst == nil || !exclusive || v.Type() == ir.I1 {
		return 0, zero
	}
	if number, _ := constantOperand(inst, ir.OpAdd); number == 1 && l.CanCover(inst) {
		return increment, l.Use(inst.Operand(0))
	}
	if number, _ := constantOperand(inst, ir.OpXor); number == -1 && l.CanCover(inst) {
		return invert, l.Use(inst.Operand(0))
	}
	if l.isNegation(v) {
		return bySize(typ, isa.CSNEGW, isa.CSNEGX), l.Use(inst.Operand(1))
	}
	return 0, zero
}
