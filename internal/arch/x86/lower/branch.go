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

func (l *Lowerer) branch(inst *ir.Instruction) {
	if !inst.IsConditional() {
		if l.Exits.TailCallBefore(inst) {
			return
		}
		if l.Function.Debuggable && inst.Successor(0) != inst.Block().Next() {
			// Layout may drop the jump, and a break or goto needs an address for its breakpoint.
			l.EmitRaw(isa.NOOP, 0)
		}
		l.Jump(l.Edge(inst.Successor(0), 1))
		return
	}
	yes, no := isel.Exit{Block: inst.Successor(0)}, isel.Exit{Block: inst.Successor(1)}
	probability := l.BranchProbability(inst)
	if cond, ok := abi.LiveFlags(&l.Lowerer, inst.Condition(), flagCondition); ok {
		l.jumpIf(cond, yes, no, probability)
		return
	}
	l.BranchOn(l, inst.Condition(), yes, no, probability)
}

// BranchOnTest implements isel.Brancher.
func (l *Lowerer) BranchOnTest(v *ir.Value, exclusive bool, yes, no isel.Exit, probability float32) {
	inst := v.AsInstruction()
	if inst == nil || inst.Opcode() != ir.OpFCmp || !l.MayRepeatCompare(inst) {
		l.jumpIf(l.condition(v, true), yes, no, probability)
		return
	}
	test := l.compareFloats(inst, exclusive)
	if !test.parity {
		l.jumpIf(test.cond, yes, no, probability)
		return
	}
	if test.cond == machine.Equal {
		yes, no, probability = no, yes, 1-probability
	}
	const unorderedShare = 1.0 / 64
	l.jumpTo(machine.NotEqual, l.EdgeTo(yes, probability*(1-unorderedShare)))
	l.jumpTo(machine.Parity, l.EdgeTo(yes, probability*unorderedShare))
	l.Jump(l.EdgeTo(no, 1-probability))
}

func (l *Lowerer) jumpTo(cond machine.Cond, edge mir.EdgeID) {
	l.EmitRaw(isa.JCC_1, mir.Terminator, mir.Target(edge), cond.Operand())
}

// jumpIf ends the machine block with a branch on the flags.
func (l *Lowerer) jumpIf(cond machine.Cond, yes, no isel.Exit, probability float32) {
	l.jumpTo(cond, l.EdgeTo(yes, probability))
	l.Jump(l.EdgeTo(no, 1-probability))
}

func (l *Lowerer) indirectBranch(inst *ir.Instruction) {
	if inst.NumSuccessors() == 0 {
		l.EmitRaw(mir.OpUnreachable, mir.Terminator)
		return
	}
	if load := l.Covered(inst.Operand(0), ir.OpLoad); load != nil {
		l.EmitAt(isa.JMP64m, 0, l.memory(load.Pointer(), mc.I64))
	} else {
		l.Emit(isa.JMP64r, 0, l.Use(inst.Operand(0)))
	}
	l.Last().Flags |= mir.Terminator
	l.IndirectEdges(inst)
}

// switchTests emits the tests of the switch being selected.
type switchTests struct {
	l            *Lowerer
	value, index mir.VReg
	typ          mc.Type
}

func (l *Lowerer) switchOn(inst *ir.Instruction) {
	t := &l.dispatch
	t.value, t.typ = l.extendTo32(inst.Condition(), false), max(isel.TypeOf(inst.Condition().Type()), mc.I32)
	l.SelectSwitch(t)
}

func (t *switchTests) compare(reg mir.VReg, number int64) {
	l, left := t.l, isel.Register(reg, t.typ)
	if t.typ == mc.I32 {
		number = int64(int32(number))
	}
	if _, ok := l.Match(l.nodes.compare, t.typ, left, isel.Immediate(number)); !ok {
		l.Emit(isa.CMP64rr, 0, mir.Use(reg), mir.Use(l.integer(number, t.typ)))
	}
}

func (t *switchTests) BranchIfBelow(limit int64, yes, no isel.Exit, probability float32) {
	t.compare(t.value, limit)
	t.l.jumpIf(machine.Less, yes, no, probability)
}

func (t *switchTests) BranchIfWithin(r isel.Range, yes, no isel.Exit, probability float32) {
	if r.Low == r.High {
		t.compare(t.value, r.Low)
		t.l.jumpIf(machine.Equal, yes, no, probability)
		return
	}
	t.Rebase(r.Low)
	t.BranchIfIndexAbove(r.Span(), no, yes, 1-probability)
}

func (t *switchTests) Rebase(base int64) {
	switch l := t.l; {
	case t.typ == mc.I64:
		t.index = l.addConstant(t.value, -base)
	case base == 0:
		t.index = l.Emit(isa.MOV32rr, mc.I64, mir.Use(t.value))
	default:
		t.index = l.EmitAt(isa.LEA64_32r, mc.I64, &isel.Memory{Address: mir.At(mir.Use(t.value), int32(-base))})
	}
}

func (t *switchTests) BranchIfIndexAbove(limit uint64, yes, no isel.Exit, probability float32) {
	t.compare(t.index, int64(limit))
	t.l.jumpIf(machine.Above, yes, no, probability)
}

func (t *switchTests) BranchIfBitSet(mask uint64, yes, no isel.Exit, probability float32) {
	t.l.Emit(isa.BT64rr, 0, mir.Use(t.l.integer(int64(mask), mc.I64)), mir.Use(t.index))
	t.l.jumpIf(machine.Below, yes, no, probability)
}

func (t *switchTests) JumpThroughTable(table int32) {
	l := t.l
	start := mir.Use(l.Hoist(l.addressOf(mir.Ref{Kind: mir.RefJumpTable, Index: table})))
	entry := isel.Memory{Address: mir.Address{Base: start, Index: scaled(t.index, 4), Disp: mir.Imm(0)}, Type: mc.I32}
	offset := l.EmitAt(isa.MOVSX64rm32, mc.I64, &entry)
	l.Emit(isa.JMP64r, 0, mir.Use(l.Emit(isa.ADD64rr, mc.I64, mir.Use(offset), start)))
	l.Last().Flags |= mir.Terminator
}
