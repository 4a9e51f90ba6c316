package edit

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/ir"
)

// CanRetarget reports whether the edges from a block may be led elsewhere.
func CanRetarget(block *ir.Block) bool {
	op := block.Last().Opcode()
	return op == ir.OpBr || op == ir.OpSwitch || op == ir.OpInvoke
}

// IsPad reports whether the block is entered by exceptions, so that no ordinary edge may lead to it.
func IsPad(block *ir.Block) bool { return block.FirstNonPhi().Opcode().IsPad() }

// RemoveEntry removes one entry for pred from each of the block's phis, after an edge has gone.
func RemoveEntry(block, pred *ir.Block) {
	for phi := range block.Phis() {
		last := phi.NumIncoming() - 1
		for i := last; i >= 0; i-- {
			if phi.IncomingBlock(i) == pred {
				phi.SetOperand(i, phi.IncomingValue(last))
				phi.SetIncomingBlock(i, phi.IncomingBlock(last))
				phi.RemoveIncoming(last)
				break
			}
		}
	}
}

// CopyEntry gives the block's phis an entry for a new edge from pred, with the values that they take from like.
func CopyEntry(block, pred, like *ir.Block) {
	for phi := range block.Phis() {
		phi.AddIncoming(phi.IncomingFor(like), pred)
	}
}

// Jump replaces a block's terminator by a branch to one of its successors, or by unreachable if target is nil.
func (f *Function) Jump(block, target *ir.Block) {
	last, kept := block.Last(), false
	for i := range last.NumSuccessors() {
		if successor := last.Successor(i); successor == target && !kept {
			kept = true
		} else {
			RemoveEntry(successor, block)
		}
	}
	f.B.SetInsertBefore(last)
	if target == nil {
		f.B.Unreachable()
	} else if jump := f.B.Br(target); last.HasAttachment(ir.AttachLoop) {
		jump.SetAttachment(ir.AttachLoop, last.AttachmentRef(ir.AttachLoop))
	}
	if last.HasUses() {
		last.ReplaceAllUsesWith(ir.Poison(last.Type()))
	}
	f.Erase(last)
	f.EdgesChanged()
}

// TargetFor returns where a conditional branch or a switch leads for a constant, or nil if it is not a plain one.
func TargetFor(last *ir.Instruction, condition *ir.Value) *ir.Block {
	switch {
	case condition.Kind() != ir.KindInt && !condition.IsUndefOrPoison():
		return nil
	case last.Opcode() == ir.OpSwitch:
		for i := range last.NumCases() {
			if ir.SameValue(last.CaseValue(i), condition) {
				return last.CaseBlock(i)
			}
		}
	case condition.IsZero():
		return last.Successor(1)
	}
	return last.Successor(0)
}

// FoldTerminator turns a terminator that can lead only one way into a jump.
func (f *Function) FoldTerminator(last *ir.Instruction) bool {
	var target *ir.Block
	switch op := last.Opcode(); {
	case op == ir.OpBr && (!last.IsConditional() || last.Condition().IsLocal() && last.Operand(1) != last.Operand(2)):
		return false
	case last.IsConditional() && last.Operand(1) == last.Operand(2), op == ir.OpSwitch && last.NumCases() == 0:
		target = last.Successor(0)
	case last.IsConditional() || op == ir.OpSwitch:
		target = TargetFor(last, last.Condition())
	case op == ir.OpIndirectBr && last.Operand(0).Kind() == ir.KindBlockAddress:
		for successor := range last.Block().Successors() {
			if successor.Address() == last.Operand(0).AsConstant() {
				target = successor
			}
		}
	}
	if target == nil || !f.Allow() {
		return false
	}
	f.Jump(last.Block(), target)
	return true
}

// Retarget leads edge i of a terminator to another block. That block's phis take what they do from like.
func (f *Function) Retarget(last *ir.Instruction, i int, target, like *ir.Block) {
	CopyEntry(target, last.Block(), like)
	RemoveEntry(last.Successor(i), last.Block())
	last.SetSuccessor(i, target)
	f.EdgesChanged()
}

// RemoveCases removes the cases of a switch that pass a test, in one pass, and reports whether there were any.
func (f *Function) RemoveCases(inst *ir.Instruction, test func(value *ir.Value, target *ir.Block) bool) bool {
	kept := 0
	var weights []uint32
	for i := range inst.NumCases() {
		value, target := inst.CaseValue(i), inst.CaseBlock(i)
		if test(value, target) && f.Allow() {
			if kept == i {
				weights = inst.BranchWeights(nil)
			}
			RemoveEntry(target, inst.Block())
			continue
		} else if kept < i {
			inst.SetOperand(2*kept+2, value)
			inst.SetSuccessor(kept+1, target)
			if weights != nil {
				weights[kept+1] = weights[i+1]
			}
		}
		kept++
	}
	if kept == inst.NumCases() {
		return false
	}
	for inst.NumCases() > kept {
		inst.RemoveCase(inst.NumCases() - 1)
	}
	if weights != nil {
		SetWeights(&f.B, inst, weights[:kept+1]...)
	}
	f.EdgesChanged()
	return true
}

// Truncate replaces inst, and the rest of its block, by unreachable.
func (f *Function) Truncate(inst *ir.Instruction) {
	block, before := inst.Block(), inst.Prev()
	if block.Last().Opcode() != ir.OpUnreachable {
		for successor := range block.Successors() {
			RemoveEntry(successor, block)
		}
		f.B.SetInsertAfter(block.Last())
		f.B.Unreachable()
	}
	for dead := block.Last().Prev(); dead != before; dead = block.Last().Prev() {
		if dead.HasUses() {
			dead.ReplaceAllUsesWith(ir.Poison(dead.Type()))
		}
		dead.Erase()
	}
	f.EdgesChanged()
}

// NewBlockBefore makes a block that only branches to target, and is placed before it. No phi has an entry for it yet.
func (f *Function) NewBlockBefore(target *ir.Block) *ir.Block {
	block := f.Body.NewBlock()
	block.MoveBefore(target)
	jump := f.Body.NewInstructionOf(ir.OpBr, ir.Void, []*ir.Value{target.AsValue()})
	jump.SetPos(target.First().Pos())
	block.Append(jump)
	f.EdgesChanged()
	return block
}

// SplitEdge puts a new block on edge i of a block that passes CanRetarget. The edge must not lead to a pad.
func (f *Function) SplitEdge(from *ir.Block, i int) *ir.Block {
	to := from.Last().Successor(i)
	middle := f.NewBlockBefore(to)
	middle.MoveAfter(from)
	middle.Last().CopyLocation(from.Last())
	from.Last().SetSuccessor(i, middle)
	for phi := range to.Phis() {
		for entry := range phi.NumIncoming() {
			if phi.IncomingBlock(entry) == from {
				phi.SetIncomingBlock(entry, middle)
				break
			}
		}
	}
	return middle
}

// SplitPredecessors leads the edges from the chosen predecessors, which pass CanRetarget, through a new block.
// The block is no pad, and at least one is chosen.
func (f *Function) SplitPredecessors(block *ir.Block, chosen func(pred *ir.Block) bool) *ir.Block {
	middle := f.NewBlockBefore(block)
	for use := range block.Uses() {
		if pred := use.Block(); pred != nil && pred != middle && chosen(pred) {
			use.Set(middle.AsValue())
		}
	}
	for phi := range block.Phis() {
		part := f.Body.NewInstruction(ir.OpPhi, phi.Type(), 0)
		part.InsertBefore(middle.Last())
		phi.RemoveIncomingIf(func(v *ir.Value, pred *ir.Block) bool {
			if chosen(pred) {
				part.AddIncoming(v, pred)
			}
			return chosen(pred)
		})
		if phi.AddIncoming(part.AsValue(), middle); SoleIncoming(part) != nil {
			Replace(part, SoleIncoming(part))
		}
	}
	return middle
}

// SoleIncoming returns the one value, other than itself, that a phi can take, or nil.
func SoleIncoming(phi *ir.Instruction) (same *ir.Value) {
	for _, v := range phi.Operands() {
		if v != phi.AsValue() && v != same {
			if same != nil && !ir.SameValue(v, same) {
				return nil
			}
			same = v
		}
	}
	return same
}

// RemoveUnreachable erases the blocks that no path from the entry reaches. One whose address is taken is only emptied.
func (f *Function) RemoveUnreachable() bool {
	cfg := f.CFG()
	if len(cfg.ReversePostorder()) == cfg.Len() {
		return false
	}
	isDead := func(_ *ir.Value, pred *ir.Block) bool { return !cfg.IsReachable(pred) }
	for _, node := range cfg.ReversePostorder() {
		if block := cfg.Block(node); block.First().Opcode() == ir.OpPhi && slices.ContainsFunc(cfg.Preds(node), func(pred int32) bool { return !cfg.Reachable(pred) }) {
			for phi := range block.Phis() {
				phi.RemoveIncomingIf(isDead)
			}
		}
	}
	changed := false
	for node := range int32(cfg.Len()) {
		block := cfg.Block(node)
		if cfg.Reachable(node) || block.Address() != nil && block.First().Opcode() == ir.OpUnreachable {
			continue
		}
		if changed = true; block.Address() == nil {
			block.Erase()
			continue
		}
		for block.Last() != nil {
			block.Last().Erase()
		}
		block.Append(f.Body.NewInstruction(ir.OpUnreachable, ir.Void, 0))
	}
	if changed {
		f.EdgesChanged()
	}
	return changed
}

// Recast replaces a call by an invoke of the same function with these targets, or an invoke by a call.
func (f *Function) Recast(old *ir.Instruction, op ir.Opcode, targets ...*ir.Value) *ir.Instruction {
	count := old.NumOperands() - 1 - old.NumSuccessors()
	inst := f.Body.NewInstruction(op, old.Type(), count+len(targets)+1)
	for i := range count {
		inst.SetOperand(i, old.Operand(i))
	}
	for i, target := range targets {
		inst.SetOperand(count+i, target)
	}
	inst.SetCallee(old.Callee())
	inst.SetFunctionType(old.FunctionType())
	inst.SetCallConv(old.CallConv())
	inst.SetAttributes(old.Attributes())
	inst.SetFlags(old.Flags() & op.AllowedFlags())
	if bundles := old.Bundles(); len(bundles) > 0 {
		inst.SetBundles(bundles)
	}
	inst.CopyMetadata(old)
	inst.SetAttachment(ir.AttachProf, ir.MetadataRef{})
	inst.SetPos(old.Pos())
	inst.InsertAfter(old)
	if old.Name() != "" {
		inst.TakeName(old.AsValue())
	}
	Replace(old, inst.AsValue())
	return inst
}

// IsNeedlessInvoke reports whether inst is an invoke of something that cannot throw.
func (f *Function) IsNeedlessInvoke(inst *ir.Instruction) bool {
	return inst.Opcode() == ir.OpInvoke && f.Call(inst).Traits.Has(analysis.NoUnwind) && inst.Successor(1).IsLandingPad()
}

// DropUnwindEdge turns an invoke into a call and a branch.
func (f *Function) DropUnwindEdge(invoke *ir.Instruction) *ir.Instruction {
	normal := invoke.Successor(0)
	RemoveEntry(invoke.Successor(1), invoke.Block())
	call := f.Recast(invoke, ir.OpCall)
	f.B.SetInsertAfter(call)
	f.B.Br(normal)
	f.EdgesChanged()
	return call
}

// IsLopsided reports whether the weights of a branch or a select say that the processor will predict it.
func IsLopsided(branch *ir.Instruction) bool {
	if !branch.HasAttachment(ir.AttachProf) || branch.HasAttachment(ir.AttachUnpredictable) {
		return false
	}
	const ratio = 99
	weights := branch.BranchWeights(make([]uint32, 0, 2))
	return len(weights) == 2 && uint64(max(weights[0], weights[1])) > ratio*uint64(min(weights[0], weights[1]))
}

// SetWeights gives a branch, switch or select its !prof weights.
func SetWeights(b *ir.Builder, inst *ir.Instruction, weights ...uint32) {
	operands := append(make([]*ir.Metadata, 0, len(weights)+1), ir.NewString("branch_weights"))
	for _, weight := range weights {
		operands = append(operands, ir.NewValueMetadata(b.Int(ir.I32, int64(weight))))
	}
	inst.SetAttachment(ir.AttachProf, ir.NewTuple(operands...).Ref())
}

// SwapArms exchanges the targets of a conditional branch, or the values of a select, and their weights.
func (f *Function) SwapArms(inst *ir.Instruction) {
	inst.OperandUse(1).Swap(inst.OperandUse(2))
	if inst.HasAttachment(ir.AttachProf) {
		if weights := inst.BranchWeights(make([]uint32, 0, 2)); len(weights) == 2 {
			SetWeights(&f.B, inst, weights[1], weights[0])
		}
	}
}
