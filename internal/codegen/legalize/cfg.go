package legalize

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// foldBranch makes a branch on a constant unconditional. Code behind llvm.is.constant may
// hold assembly or calls that are valid only when it is not dead.
func (l *Legalizer) foldBranch(inst *ir.Instruction) bool {
	if !inst.IsConditional() || inst.Condition().Kind() != ir.KindInt {
		return false
	}
	taken, other := inst.Successor(0), inst.Successor(1)
	if inst.Condition().IsZero() {
		taken, other = other, taken
	}
	if taken == other {
		return false
	}
	l.EdgeRemoved()
	l.B.Br(taken)
	l.Erase(inst)
	return true
}

// mergeIndirectBranches leaves at most one indirectbr. Those with the most targets share a dispatch
// block. To merge one with other targets would add paths that definitions do not dominate, so it
// compares its address with each target's instead.
func (l *Legalizer) mergeIndirectBranches() {
	var branches []*ir.Instruction
	for block := l.Body.Entry(); block != nil; block = block.Next() {
		if block.Last().Opcode() == ir.OpIndirectBr {
			branches = append(branches, block.Last())
		}
	}
	if len(branches) < 2 {
		return
	}
	var widest []*ir.Block
	for _, branch := range branches {
		if targets := distinctTargets(branch); len(targets) > len(widest) {
			widest = targets
		}
	}
	branches = slices.DeleteFunc(branches, func(branch *ir.Instruction) bool {
		targets := distinctTargets(branch)
		if len(targets) > 0 && slices.Equal(targets, widest) {
			return false
		}
		l.branchByComparison(branch, targets)
		return true
	})
	if len(branches) > 1 {
		l.shareDispatch(branches, widest)
	}
}

func distinctTargets(branch *ir.Instruction) []*ir.Block {
	targets := slices.Collect(branch.Block().Successors())
	slices.SortFunc(targets, func(a, b *ir.Block) int { return a.ID() - b.ID() })
	return slices.Compact(targets)
}

func (l *Legalizer) branchByComparison(branch *ir.Instruction, targets []*ir.Block) {
	source := branch.Block()
	l.B.SetInsertBefore(branch)
	for _, target := range targets {
		test, next := l.B.Block(), l.BlockAfter(l.B.Block())
		matches := l.Boolean(false)
		if address := target.Address(); address != nil {
			matches = l.B.ICmp(ir.IntEQ, branch.Operand(0), &address.Value)
		}
		l.B.CondBr(matches, target, next)
		l.B.SetInsertAtEnd(next)
		// The old entries may be several, and the new one may be for the same block.
		for phi := range target.Phis() {
			phi.AddIncoming(phi.IncomingFor(source), next)
		}
		rewrite.RemoveEntries(target, func(pred *ir.Block) bool { return pred == source })
		target.ReplacePhiPredecessor(next, test)
	}
	l.B.Unreachable()
	branch.Erase()
}

func (l *Legalizer) shareDispatch(branches []*ir.Instruction, targets []*ir.Block) {
	dispatch := l.BlockAfter(branches[len(branches)-1].Block())
	l.B.SetInsertBefore(branches[0])
	l.B.SetInsertAtEnd(dispatch)
	address := l.B.Phi(branches[0].Operand(0).Type())
	from := make([]*ir.Value, l.Body.NumBlockIDs())
	merged := make([]bool, l.Body.NumBlockIDs())
	for _, branch := range branches {
		address.AddIncoming(branch.Operand(0), branch.Block())
		merged[branch.Block().ID()] = true
	}
	for _, target := range targets {
		for phi := range target.Phis() {
			for i := range phi.NumIncoming() {
				from[phi.IncomingBlock(i).ID()] = phi.IncomingValue(i)
			}
			shared := l.B.Phi(phi.Type())
			for _, branch := range branches {
				shared.AddIncoming(from[branch.Block().ID()], branch.Block())
			}
			phi.AddIncoming(&shared.Value, dispatch)
		}
		rewrite.RemoveEntries(target, func(pred *ir.Block) bool { return merged[pred.ID()] })
	}
	l.B.IndirectBr(&address.Value, targets...)
	for _, branch := range branches {
		l.B.SetInsertBefore(branch)
		l.B.Br(dispatch)
		branch.Erase()
	}
}
