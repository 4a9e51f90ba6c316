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

// fork is where a conditional branch leads, and how often it leads to yes.
type fork struct {
	yes, no     isel.Exit
	probability float32
}

func (l *Lowerer) branch(inst *ir.Instruction) {
	if !inst.IsConditional() {
		if l.Exits.TailCallBefore(inst) {
			return
		}
		if l.Function.Debuggable && l.Function.HasSource && inst.Successor(0) != inst.Block().Next() {
			l.Emit(isa.NOP, 0) // a place for a breakpoint, in case layout drops the jump
		}
		l.Jump(l.Edge(inst.Successor(0), 1))
		return
	}
	v, to := inst.Condition(), fork{isel.Exit{Block: inst.Successor(0)}, isel.Exit{Block: inst.Successor(1)}, l.BranchProbability(inst)}
	if cond, ok := abi.LiveFlags(&l.Lowerer, v, flagCondition); ok {
		l.jumpIf(cond, to)
	} else if chain := v.AsInstruction(); chain != nil && l.CanCover(chain) && l.isChain(chain, 0) && l.prefersChain(chain) {
		l.jumpIf(l.conditionOf(chain, true), to)
	} else {
		l.BranchOn(hooks{l}, v, to.yes, to.no, to.probability)
	}
}

// prefersChain reports whether a conditional compare is shorter than a branch for each side.
func (l *Lowerer) prefersChain(inst *ir.Instruction) bool {
	first, second, _ := l.chainOperands(inst)
	number, isConstant := isel.ConstantBits(second.Operand(1))
	return isCompare(first.AsInstruction()) && !testsRegister(first.AsInstruction()) && !testsRegister(second) &&
		(!isConstant || -32 < number && number < 32)
}

// testsRegister reports whether a compare can be part of a cbz or a tbz.
func testsRegister(compare *ir.Instruction) bool {
	number, ok := isel.ConstantBits(compare.Operand(1))
	predicate := compare.Predicate()
	return ok && compare.Opcode() == ir.OpICmp &&
		(number == 0 && (predicate.IsEquality() || predicate == ir.IntSLT) || number == -1 && predicate == ir.IntSGT)
}

// BranchOnTest implements isel.Brancher.
func (h hooks) BranchOnTest(v *ir.Value, exclusive bool, yes, no isel.Exit, probability float32) {
	l, inst, to := h.l, v.AsInstruction(), fork{yes, no, probability}
	switch {
	case inst != nil && inst.Opcode() == ir.OpTrunc && l.isNear(inst):
		l.jumpIfBit(inst.Operand(0), 0, true, to)
	case inst != nil && exclusive && l.CanCover(inst) && l.isPairComparison(inst):
		l.jumpIf(l.comparePairs(inst), to)
	case !isCompare(inst) || !l.MayRepeatCompare(inst):
		l.jumpIfBit(v, 0, true, to)
	case !testsRegister(inst):
		l.jumpIf(l.compare(inst, exclusive), to)
	case !inst.Predicate().IsEquality():
		l.jumpIfBit(inst.Operand(0), signBit(inst.Operand(0).Type()), inst.Predicate() == ir.IntSLT, to)
	default:
		l.jumpIfZero(inst, exclusive, to)
	}
}

func signBit(t *ir.Type) int64 { return int64(pick(t.IsPointer(), 64, t.Bits())) - 1 }

// jumpIfZero branches on a comparison for equality with zero.
func (l *Lowerer) jumpIfZero(compare *ir.Instruction, exclusive bool, to fork) {
	x, isSet := compare.Operand(0), compare.Predicate() == ir.IntNE
	typ := isel.TypeOf(x.Type())
	if mask, ok := constantOperand(x.AsInstruction(), ir.OpAnd); ok && l.isNear(x.AsInstruction()) && lowBits(mask, typ)&(lowBits(mask, typ)-1) == 0 && mask != 0 {
		l.jumpIfBit(x.AsInstruction().Operand(0), log2(mask), isSet, to)
		return
	}
	if !l.Wanted(compare.AsValue()) && x.HasOneUse() {
		if cond, ok := l.testMasked(x, 0, compare.Predicate(), exclusive); ok {
			l.jumpIf(cond, to)
			return
		}
		if cond, ok := l.testDifferences(x, 0, compare.Predicate(), exclusive); ok {
			l.jumpIf(cond, to)
			return
		}
	}
	op := pick(isSet, bySize(typ, isa.CBNZW, isa.CBNZX), bySize(typ, isa.CBZW, isa.CBZX))
	l.jump(op, to, mir.Use(l.extend(x, false, max(typ, mc.I32), false)))
}

func (l *Lowerer) jumpIfBit(v *ir.Value, bit int64, isSet bool, to fork) {
	if shifted, count := l.shiftOf(v, ir.OpLShr); shifted != nil && bit+count < int64(v.Type().Bits()) {
		v, bit = shifted, bit+count
	}
	l.jump(pick(bit < 32, pick(isSet, isa.TBNZW, isa.TBZW), pick(isSet, isa.TBNZX, isa.TBZX)), to, l.Use(v), imm(bit))
}

func (l *Lowerer) jumpIf(cond machine.Cond, to fork) { l.jump(isa.BCC, to, cond.Operand()) }

// jump ends the machine block with a conditional branch that has one or two operands after its target.
func (l *Lowerer) jump(op mc.Opcode, to fork, tested ...mir.Operand) {
	operands := [3]mir.Operand{mir.Target(l.EdgeTo(to.yes, to.probability))}
	l.EmitRaw(op, mir.Terminator, operands[:1+copy(operands[1:], tested)]...)
	l.Jump(l.EdgeTo(to.no, 1-to.probability))
}

func (l *Lowerer) indirectBranch(inst *ir.Instruction) {
	if inst.NumSuccessors() == 0 {
		l.EmitRaw(mir.OpUnreachable, mir.Terminator)
		return
	}
	l.EmitRaw(isa.BR, mir.Terminator, l.Use(inst.Operand(0)))
	l.IndirectEdges(inst)
}

// switchTests implements isel.SwitchTests for the switch being selected.
type switchTests struct {
	l            *Lowerer
	value, index mir.Operand
	typ          mc.Type
}

func (l *Lowerer) switchOn(inst *ir.Instruction) {
	t := &l.switches
	t.typ = max(isel.TypeOf(inst.Condition().Type()), mc.I32)
	t.value = mir.Use(l.extend(inst.Condition(), false, t.typ, false))
	l.SelectSwitch(t)
}

func (t *switchTests) BranchIfBelow(limit int64, yes, no isel.Exit, probability float32) {
	t.l.jumpIf(t.l.compareWith(t.value, limit, t.typ, machine.LT), fork{yes, no, probability})
}

func (t *switchTests) BranchIfWithin(r isel.Range, yes, no isel.Exit, probability float32) {
	switch to := (fork{yes, no, probability}); {
	case r.Low != r.High:
		t.Rebase(r.Low)
		t.BranchIfIndexAbove(r.Span(), no, yes, 1-probability)
	case r.Low == 0:
		t.l.jump(bySize(t.typ, isa.CBZW, isa.CBZX), to, t.value)
	default:
		t.l.jumpIf(t.l.compareWith(t.value, r.Low, t.typ, machine.EQ), to)
	}
}

func (t *switchTests) Rebase(base int64) {
	t.index = mir.Use(t.l.addConstant(t.value.VReg(), pick(t.typ == mc.I32, int64(int32(-base)), -base), t.typ))
}

func (t *switchTests) BranchIfIndexAbove(limit uint64, yes, no isel.Exit, probability float32) {
	t.l.jumpIf(t.l.compareWith(t.index, int64(limit), t.typ, machine.HI), fork{yes, no, probability})
}

func (t *switchTests) BranchIfBitSet(mask uint64, yes, no isel.Exit, probability float32) {
	shifted := t.l.Emit(isa.LSRXrr, mc.I64, t.l.number(int64(mask), mc.I64), t.index)
	t.l.jump(isa.TBNZW, fork{yes, no, probability}, mir.Use(shifted), imm(0))
}

func (t *switchTests) JumpThroughTable(table int32) {
	const entrySize = 4
	l, index := t.l, t.index
	index.Aux = entrySize
	start := mir.Use(l.Hoist(l.addressOf(mir.Ref{Kind: mir.RefJumpTable, Index: table})))
	entry := isel.Memory{Address: mir.Address{Base: start, Index: index, Disp: mir.Imm(0)}, Type: mc.I32}
	offset := l.EmitAt(bySize(t.typ, isa.LDRSWXuxtw, isa.LDRSWXlsl), mc.I64, &entry)
	l.EmitRaw(isa.BR, mir.Terminator, mir.Use(l.Emit(isa.ADDXrr, mc.I64, start, mir.Use(offset))))
}
