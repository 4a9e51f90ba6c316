package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/ptx/isa"
	"github.com/lathe-ir/lathe/internal/arch/ptx/shape"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

func (l *Lowerer) terminator(inst *ir.Instruction) {
	switch inst.Opcode() {
	case ir.OpBr:
		l.branch(inst)
	case ir.OpRet:
		l.ret(inst)
	case ir.OpSwitch:
		t, from := &l.dispatch, l.typeOf(inst.Condition())
		t.typ = max(from, mc.I32)
		t.value = l.resize(l.Reg(inst.Condition()), from, t.typ, ir.OpZExt)
		l.SelectSwitch(t)
	case ir.OpUnreachable:
		l.EmitRaw(isa.EXIT, mir.Terminator, mir.Operand{})
	default:
		l.refuse("%s is not supported in PTX", inst.Opcode())
	}
}

func (l *Lowerer) branch(inst *ir.Instruction) {
	for i := range inst.NumSuccessors() {
		if to := int32(inst.Successor(i).Index()); l.Loops.IsHeader(to) && l.Loops.Contains(l.Loops.Of(to), l.BlockIndex()) {
			l.rolled[to] = l.rolled[to] || shape.ForbidsUnrolling(inst)
		}
	}
	if !inst.IsConditional() || inst.Successor(0) == inst.Successor(1) {
		l.Jump(l.Edge(inst.Successor(0), 1))
		return
	}
	l.branchIf(l.Reg(inst.Condition()), isel.Exit{Block: inst.Successor(0)}, isel.Exit{Block: inst.Successor(1)}, l.BranchProbability(inst))
}

// branchIf ends the block with a guarded branch and a jump.
func (l *Lowerer) branchIf(condition mir.VReg, yes, no isel.Exit, probability float32) {
	l.EmitRaw(isa.BRA, mir.Terminator, mir.Target(l.EdgeTo(yes, probability)), mir.Use(condition))
	l.Jump(l.EdgeTo(no, 1-probability))
}

// switchTests emits the tests of one switch.
type switchTests struct {
	l            *Lowerer
	typ          mc.Type
	value, index mir.VReg
}

func (t *switchTests) compare(name string, x mir.VReg, y int64) mir.VReg {
	return t.l.test(name, t.typ, x, t.l.number(t.typ, y))
}

func (t *switchTests) less(base int64) mir.VReg {
	return t.l.apply(ir.OpSub, t.typ, t.value, t.l.number(t.typ, base))
}

func (t *switchTests) BranchIfBelow(limit int64, yes, no isel.Exit, probability float32) {
	t.l.branchIf(t.compare("icmp.slt", t.value, limit), yes, no, probability)
}

func (t *switchTests) BranchIfWithin(r isel.Range, yes, no isel.Exit, probability float32) {
	if r.Low == r.High {
		t.l.branchIf(t.compare("icmp.eq", t.value, r.Low), yes, no, probability)
	} else {
		t.l.branchIf(t.compare("icmp.ule", t.less(r.Low), int64(r.Span())), yes, no, probability)
	}
}

func (t *switchTests) Rebase(base int64) {
	if t.index = t.value; base != 0 {
		t.index = t.less(base)
	}
}

func (t *switchTests) BranchIfIndexAbove(limit uint64, yes, no isel.Exit, probability float32) {
	t.l.branchIf(t.compare("icmp.ugt", t.index, int64(limit)), yes, no, probability)
}

func (t *switchTests) narrowIndex() mir.Operand {
	return mir.Use(t.l.resize(t.index, t.typ, mc.I32, ir.OpZExt))
}

func (t *switchTests) BranchIfBitSet(mask uint64, yes, no isel.Exit, probability float32) {
	l := t.l
	shifted := l.Emit(isa.SHR_U64, mc.I64, l.Func.NewImm(int64(mask)), t.narrowIndex())
	l.branchIf(l.resize(shifted, mc.I64, mc.I1, ir.OpZExt), yes, no, probability)
}

func (t *switchTests) JumpThroughTable(table int32) {
	t.l.EmitRaw(isa.BRX_IDX, mir.Terminator, t.narrowIndex(), t.l.Func.NewRef(mir.Ref{Kind: mir.RefJumpTable, Index: table}), mir.Operand{})
}
