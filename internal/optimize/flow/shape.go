package flow

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// shape replaces the small branches that end a block by straight code. Blocks come in postorder, so inner ones go first.
func (s *Simplifier) shape(block *ir.Block) {
	if s.canWait(block) {
		return
	} else if s.Sinks {
		s.sinkCommon(block)
	}
	for {
		s.join(block, true)
		last := block.Last()
		if last.Opcode() == ir.OpSwitch && s.shapeSwitch(last) {
			continue
		} else if !last.IsConditional() {
			return
		}
		s.hoistCommon(last)
		if !s.makeSelects(last) && !s.mergeConditions(last) {
			return
		}
	}
}

// tooCostly is more than any budget.
const tooCostly = 100

// speculationCost counts the instructions of a block, but for its terminator, if all of them may run needlessly.
func (s *Simplifier) speculationCost(block *ir.Block) (cost int) {
	n := 0
	for inst := block.First(); inst != block.Last() && cost < tooCostly; inst = inst.Next() {
		switch op := inst.Opcode(); {
		case n > 16 || op == ir.OpPhi:
			return tooCostly
		case inst.Intrinsic() == ir.IntrinsicAssume:
		case !s.f.IsSpeculatable(inst) || op >= ir.OpUDiv && op <= ir.OpSRem || op == ir.OpFDiv || op == ir.OpFRem || inst.Type().Scalar().Bits() > 64:
			return tooCostly
		case op == ir.OpCall:
			if id := inst.Intrinsic(); id > ir.IntrinsicUSubSat && id != ir.IntrinsicFabs && id != ir.IntrinsicFMulAdd || id < ir.IntrinsicAbs {
				return tooCostly
			}
			cost++
		case op == ir.OpTrunc || op == ir.OpBitCast || op == ir.OpPtrToInt || op == ir.OpIntToPtr || op == ir.OpExtractValue || op == ir.OpInsertValue || op == ir.OpFreeze:
		default:
			cost++
		}
		n++
	}
	return cost
}

// hoistAll moves a block's code before another block's branch.
func hoistAll(block *ir.Block, before *ir.Instruction) {
	for inst := block.First(); inst != block.Last(); inst = block.First() {
		if inst.Intrinsic() == ir.IntrinsicAssume {
			inst.Erase()
			continue
		}
		inst.InsertBefore(before)
		edit.DropPromises(inst)
		inst.CopyLocation(before)
	}
}

// sideOf returns the block that an arm of a branch goes on to, and the arm if that is a block of its own on the way.
func sideOf(arm *ir.Block) (join, side *ir.Block) {
	if arm.HasOneUse() && isJump(arm.Last()) && arm.Address() == nil {
		return arm.Last().Successor(0), arm
	}
	return arm, nil
}

// makeSelects flattens an if, or an if and an else, whose arms are cheap.
func (s *Simplifier) makeSelects(branch *ir.Instruction) bool {
	const selectBudget, armBudget = 4, 4
	block := branch.Block()
	var joins, sides [2]*ir.Block
	for i := range sides {
		joins[i], sides[i] = sideOf(branch.Successor(i))
	}
	for i := range sides {
		if joins[i] == branch.Successor(1-i) {
			joins[1-i], sides[1-i] = joins[i], nil
		}
	}
	join, cost, from := joins[0], 0, [2]*ir.Block{block, block}
	if join != joins[1] || join == block || sides[0] == sides[1] {
		return false
	}
	for i, side := range sides {
		if side != nil {
			cost, from[i] = cost+s.speculationCost(side), side
		}
	}
	selects := 0
	for phi := range join.Phis() {
		if x, y := phi.IncomingFor(from[0]), phi.IncomingFor(from[1]); !ir.SameValue(x, y) {
			if selects++; phi.Type() == ir.Token || phi.Type().IsAggregate() {
				return false
			}
		}
	}
	// Where other paths meet too, the branch may be one of a chain, and is worth less to lose.
	if !join.HasNUses(2) {
		cost, selects = 2*cost, 2*selects
	}
	if cost > armBudget || selects > selectBudget || cost+selects > 0 && edit.IsLopsided(branch) || !s.allowShortcut() {
		return false
	}
	for _, side := range sides {
		if side != nil {
			hoistAll(side, branch)
			edit.ObscureBefore(side, branch)
		}
	}
	b := &s.f.B
	b.SetInsertBefore(branch)
	for phi := range join.Phis() {
		v := phi.IncomingFor(from[0])
		if other := phi.IncomingFor(from[1]); !ir.SameValue(v, other) {
			if v = b.Select(branch.Condition(), v, other); v.IsLocal() {
				v.AsInstruction().SetFlags(phi.Flags())
				v.AsInstruction().SetAttachment(ir.AttachUnpredictable, branch.AttachmentRef(ir.AttachUnpredictable))
			}
		}
		phi.RemoveIncomingIf(func(_ *ir.Value, pred *ir.Block) bool { return pred == from[0] || pred == from[1] })
		phi.AddIncoming(v, block)
	}
	jump := b.Br(join)
	for _, side := range sides {
		if side != nil && side.Last().HasAttachment(ir.AttachLoop) {
			jump.SetAttachment(ir.AttachLoop, side.Last().AttachmentRef(ir.AttachLoop))
		}
	}
	s.f.Erase(branch)
	for _, side := range sides {
		if side != nil {
			side.Erase()
		}
	}
	return true
}

// mergeConditions makes one branch of two in a row that share a target, as in a && b.
func (s *Simplifier) mergeConditions(branch *ir.Instruction) bool {
	const budget = 2 // the second comparison, and one instruction for it
	block := branch.Block()
	for i := range 2 {
		next, common := branch.Successor(i), branch.Successor(1-i)
		second := next.Last()
		if !next.HasOneUse() || next == block || !second.IsConditional() || next.Address() != nil || second.Successor(0) == second.Successor(1) ||
			second.Successor(0) != common && second.Successor(1) != common || !agreeOn(common, block, next) ||
			s.speculationCost(next) > budget || branch.HasAttachment(ir.AttachProf) || second.HasAttachment(ir.AttachProf) {
			continue
		}
		// The exits of a loop stay apart, so that each can be counted.
		if s.cfg.Cyclic() && s.cfg.LoopOf(block) != s.cfg.LoopOf(common) && !s.Sinks || !s.allow() {
			continue
		}
		hoistAll(next, branch)
		b, first, other := &s.f.B, branch.Condition(), second.Successor(0)
		b.SetInsertBefore(branch)
		if other == common {
			other = second.Successor(1)
		}
		if (i == 0) != (second.Successor(0) == other) {
			first = b.Not(first)
		}
		if second.Successor(0) == other {
			second.SetOperand(0, b.Select(first, second.Condition(), ir.ConstBool(false)))
		} else {
			second.SetOperand(0, b.Select(first, ir.ConstBool(true), second.Condition()))
		}
		edit.RemoveEntry(common, block)
		if edit.ObscureBefore(next, branch); other.HasOneUse() {
			other.FirstNonPhi().TakeDebugRecords(second)
		}
		second.DeleteDebugRecords(func(*ir.DebugRecord) bool { return true })
		second.TakeDebugRecords(branch)
		branch.Erase()
		next.ReplaceAllUsesWith(block.AsValue())
		block.TakeInstructions(next)
		next.Erase()
		return true
	}
	return false
}

// canMerge reports whether one instruction could stand for two that do the same on different paths.
func (s *Simplifier) canMerge(x, y *ir.Instruction) bool {
	if op := x.Opcode(); op.IsTerminator() || op.IsPad() || op == ir.OpPhi || op == ir.OpAlloca || x.Type() == ir.Token || !x.IsSameOperationAs(y) {
		return false
	}
	return !x.IsCall() || x.Callee() == y.Callee() && x.TailKind() != ir.MustTail && !x.HasFnAttr(ir.AttrNoMerge) && x.Callee().AsInlineAsm() == nil &&
		s.f.Call(x).Traits&(analysis.Convergent|analysis.ReturnsTwice) == 0
}

// hoistCommon moves the instructions with which both arms begin before the branch.
func (s *Simplifier) hoistCommon(branch *ir.Instruction) {
	first, second := branch.Successor(0), branch.Successor(1)
	if !first.HasOneUse() || !second.HasOneUse() || first == branch.Block() || second == branch.Block() {
		return
	}
	for x, y := first.First(), second.First(); s.canMerge(x, y); x, y = first.First(), second.First() {
		for i, operand := range x.Operands() {
			if !ir.SameValue(operand, y.Operand(i)) {
				return
			}
		}
		if !s.allowShortcut() {
			return
		}
		x.InsertBefore(branch)
		edit.Merge(x, y)
		edit.MergeLocations(x, y)
		edit.Replace(y, x.AsValue())
	}
}

// sinkCommon moves the instructions with which all of a block's predecessors end into the block. They may differ in one operand.
func (s *Simplifier) sinkCommon(block *ir.Block) {
	const mostPreds = 8
	if block.HasOneUse() || !block.HasUses() || block.HasNUsesOrMore(mostPreds+1) || s.cfg.IsLoopHeader(block) {
		return
	}
	s.blocks = s.blocks[:0]
	for pred := range block.Predecessors() {
		if s.blocks = append(s.blocks, pred); !isJump(pred.Last()) {
			return
		}
	}
	for s.sinkLast(block) {
	}
}

func (s *Simplifier) sinkLast(block *ir.Block) bool {
	model, differing := s.blocks[0].Last().Prev(), -1
	if model == nil {
		return false
	}
	var phi *ir.Instruction
	if model.HasUses() {
		if phi = edit.Made(model.FirstUse().User().AsValue(), ir.OpPhi); phi == nil || phi.Block() != block {
			return false
		}
	}
	for _, pred := range s.blocks {
		inst := pred.Last().Prev()
		if inst == nil || !s.canMerge(model, inst) || phi == nil && inst.HasUses() || phi != nil && (!inst.HasOneUse() || phi.IncomingFor(pred) != inst.AsValue()) {
			return false
		}
		for i, operand := range inst.Operands() {
			if ir.SameValue(operand, model.Operand(i)) {
				continue
			} else if differing >= 0 && differing != i || !mayVary(inst, i) && !s.readsSibling(model, inst) || operand.Type() != model.Operand(i).Type() {
				return false
			}
			differing = i
		}
	}
	if !s.allow() {
		return false
	}
	var varying *ir.Instruction
	if differing >= 0 {
		varying = s.f.Phi(model.Operand(differing).Type(), block)
		for _, pred := range s.blocks {
			varying.AddIncoming(pred.Last().Prev().Operand(differing), pred)
		}
		model.SetOperand(differing, varying.AsValue())
	}
	if model.InsertBefore(block.FirstNonPhi()); phi != nil {
		edit.Replace(phi, model.AsValue())
	}
	for _, pred := range s.blocks[1:] {
		inst := pred.Last().Prev()
		edit.Merge(model, inst)
		edit.MergeLocations(model, inst)
		inst.Erase()
	}
	return true
}

// readsSibling reports whether two arms load different fields of one object, as a search of a tree does. A choice of
// the address then lets the branch go, which is seldom predicted.
func (s *Simplifier) readsSibling(x, y *ir.Instruction) bool {
	if x.Opcode() != ir.OpLoad || !analysis.IsPlainAccess(x) || len(s.blocks) != 2 || !x.Type().IsPointer() {
		return false
	}
	first, _ := analysis.StripOffsets(s.f.Layout, x.Pointer())
	second, _ := analysis.StripOffsets(s.f.Layout, y.Pointer())
	isOnlyWork := func(load *ir.Instruction) bool {
		before := load.Prev()
		return before == nil || before.AsValue() == load.Pointer() && before.Prev() == nil
	}
	return first == second && edit.Made(first, ir.OpPhi) != nil && isOnlyWork(x) && isOnlyWork(y)
}

// mayVary reports whether operand i would be as good coming from a phi.
func mayVary(inst *ir.Instruction, i int) bool {
	switch op, v := inst.Opcode(), inst.Operand(i); op {
	case ir.OpStore:
		return i == 0
	case ir.OpCall:
		return inst.Intrinsic() == ir.NotIntrinsic && i < inst.NumArgs() && !v.IsSwiftError() && v.Type() != ir.Token && edit.Made(v, ir.OpAlloca) == nil
	case ir.OpLoad, ir.OpGetElementPtr:
		return false
	default:
		return !v.IsConstant() && (op.IsBinary() || op.IsCast())
	}
}
