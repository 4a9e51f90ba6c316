package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

func (l *Lowerer) branch(inst *ir.Instruction) {
	if !inst.IsConditional() {
		if l.tailCallBefore(inst) {
			return
		}
		if l.options.Debuggable && inst.Successor(0) != inst.Block().Next() {
			// Layout may drop the jump, and a break or goto needs an address for its breakpoint.
			l.EmitRaw(isa.NOOP, 0)
		}
		l.Jump(l.Edge(inst.Successor(0), 1))
		return
	}
	yes, no := isel.Exit{Block: inst.Successor(0)}, isel.Exit{Block: inst.Successor(1)}
	probability := l.BranchProbability(inst)
	if cond, ok := l.liveFlags(inst.Condition()); ok {
		l.jumpIf(cond, yes, no, probability)
		return
	}
	l.branchOn(inst.Condition(), yes, no, probability, 0)
}

// maxSplitDepth bounds the nesting of ands and ors that become separate branches.
const maxSplitDepth = 6

// branchOn ends the machine block with a branch on an i1. An and or an or becomes a branch on each side.
func (l *Lowerer) branchOn(v *ir.Value, yes, no isel.Exit, probability float32, depth int) {
	inst := v.AsInstruction()
	exclusive := inst != nil && l.CanCover(inst)
	if exclusive && depth < maxSplitDepth {
		if negated := negationOf(inst); negated != nil {
			l.branchOn(negated, no, yes, 1-probability, depth+1)
			return
		}
		if first, second, isAnd := logicalOperands(inst); first != nil && !l.Root.HasMetadata("unpredictable") {
			next := isel.Exit{Inner: l.NewBlock()}
			if isAnd {
				passed := (1 + probability) / 2
				l.branchOn(first, next, no, passed, depth+1)
				probability /= passed
			} else {
				l.branchOn(first, yes, next, probability/2, depth+1)
				probability /= 2 - probability
			}
			l.StartBlock(next.Inner)
			l.branchOn(second, yes, no, probability, depth+1)
			return
		}
	}
	if inst == nil || inst.Opcode() != ir.OpFCmp || !l.mayRepeatCompare(inst) {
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

// logicalOperands returns the two sides of an and or an or of i1, in either of its spellings.
func logicalOperands(inst *ir.Instruction) (first, second *ir.Value, isAnd bool) {
	switch inst.Opcode() {
	case ir.OpAnd, ir.OpOr:
		return inst.Operand(0), inst.Operand(1), inst.Opcode() == ir.OpAnd
	case ir.OpSelect:
		if inst.Operand(2).IsZero() {
			return inst.Condition(), inst.Operand(1), true
		}
		if number, _ := isel.ConstantBits(inst.Operand(1)); number != 0 {
			return inst.Condition(), inst.Operand(2), false
		}
	}
	return nil, nil, false
}

func (l *Lowerer) jumpTo(cond machine.Cond, edge mir.EdgeID) {
	l.EmitRaw(isa.JCC_1, mir.Terminator, mir.Target(edge), cond.Operand())
}

// jumpIf ends the machine block with a branch on the flags.
func (l *Lowerer) jumpIf(cond machine.Cond, yes, no isel.Exit, probability float32) {
	l.jumpTo(cond, l.EdgeTo(yes, probability))
	l.Jump(l.EdgeTo(no, 1-probability))
}

// indirectBranch gives each target a block of its own to carry its label, so that moves can follow it.
func (l *Lowerer) indirectBranch(inst *ir.Instruction) {
	if inst.NumSuccessors() == 0 {
		l.EmitRaw(mir.OpUnreachable, mir.Terminator)
		return
	}
	if load := l.covered(inst.Operand(0), ir.OpLoad); load != nil {
		l.EmitAt(isa.JMP64m, 0, l.memory(load.Pointer(), mc.I64))
	} else {
		l.Emit(isa.JMP64r, 0, l.Use(inst.Operand(0)))
	}
	l.Last().Flags |= mir.Terminator
	first := mir.BlockID(len(l.Func.Blocks))
	labelled := make([]bool, len(l.Body.Function().BlockAddresses()))
	var targets []*ir.Block
	for target := range inst.Block().Successors() {
		if address := target.Address(); address != nil {
			_, number := address.BlockAddress()
			if labelled[number] {
				continue
			}
			labelled[number] = true
			l.Func.Labels = append(l.Func.Labels, mir.Label{Number: int32(number), Block: first + mir.BlockID(len(targets))})
		}
		targets = append(targets, target)
	}
	for range targets {
		l.InnerEdge(l.NewBlock(), 1/float32(len(targets)))
	}
	for i, target := range targets {
		l.StartBlock(first + mir.BlockID(i))
		l.Jump(l.Edge(target, 1))
	}
}

// placeOtherLabels puts the labels that no indirectbr can reach at their own blocks, since a program
// may still compare or print them.
func (l *Lowerer) placeOtherLabels() {
	count := len(l.Body.Function().BlockAddresses())
	if count == len(l.Func.Labels) {
		return
	}
	placed := make([]bool, count)
	for _, label := range l.Func.Labels {
		placed[label.Number] = true
	}
	for _, block := range l.Body.Blocks() {
		if address := block.Address(); address != nil {
			if _, number := address.BlockAddress(); !placed[number] {
				l.Func.Labels = append(l.Func.Labels, mir.Label{Number: int32(number), Block: l.BlockOf(block)})
			}
		}
	}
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
