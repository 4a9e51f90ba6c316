package flow

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// threader leads a predecessor for which a block's branch has one outcome straight there, through a copy of the block.
type threader struct {
	cloner   edit.Cloner
	repairer edit.Repairer
	// copies and repairer.Steps are bounded by the size of the function.
	copies, mostSteps int
	// block and pred are the edge in question.
	block, pred *ir.Block
	depth       int
	outcomes    []edgeOutcome
	// tried holds, by block ID, a hash of the surroundings in which this run has tried each block.
	tried []uint32
}

type edgeOutcome struct{ pred, target *ir.Block }

func (t *threader) begin(f *edit.Function) {
	// The phis that a repair makes and drops count as values, and must not pay for the next run.
	t.copies, t.repairer.Steps, t.mostSteps = f.Body.NumValues()/2+32, 0, 4*min(f.Body.NumValues(), 4*f.Body.NumBlockIDs())+4096
	t.tried = graph.Cleared(t.tried, f.Body.NumBlockIDs())
}

// isNew reports whether a block's predecessors or ends have changed since it was last asked.
func (t *threader) isNew(block *ir.Block) bool {
	const multiplier = 0x9e3779b1
	hash := uint32(block.First().ID()<<16 + block.Last().ID())
	for use := block.FirstUse(); use != nil; use = use.Next() {
		hash = hash*multiplier + uint32(use.User().ID())
	}
	if block.ID() >= len(t.tried) {
		return true
	}
	hash, t.tried[block.ID()] = t.tried[block.ID()], hash
	return hash != t.tried[block.ID()]
}

// mostCopied is the most instructions that a thread may copy.
const mostCopied = 6

func (s *Simplifier) thread(block *ir.Block) {
	last := block.Last()
	if s.TidyOnly || block.HasOneUse() || !block.HasUses() || !s.Correlates && block.First().Opcode() != ir.OpPhi ||
		s.repairer.Steps > s.mostSteps || s.copies < 0 || s.cfg.IsLoopHeader(block) || !s.Correlates && !dependsOnPhi(last.Condition(), block, 3) ||
		!s.isNew(block) || !s.isWorthCopying(block) {
		return
	}
	s.block, s.outcomes = block, s.outcomes[:0]
	for pred := range block.Predecessors() {
		if s.pred = pred; len(s.outcomes) < crowdedSize && edit.CanRetarget(pred) && pred.Last().Opcode() != ir.OpInvoke && pred != block && !closesCycle(block, pred) {
			if target := s.outcome(last); target != nil && target != block && !slices.Contains(s.outcomes, edgeOutcome{pred, target}) {
				s.outcomes = append(s.outcomes, edgeOutcome{pred, target})
			}
		}
	}
	for len(s.outcomes) > 0 && s.allow() {
		target := s.outcomes[0].target
		s.Reshaped = true
		chosen := func(pred *ir.Block) bool { return slices.Contains(s.outcomes, edgeOutcome{pred, target}) }
		all := true
		for pred := range block.Predecessors() {
			all = all && chosen(pred)
		}
		if all {
			s.f.Jump(block, target)
			return
		}
		s.copyInto(s.f.SplitPredecessors(block, chosen), block, target)
		s.outcomes = slices.DeleteFunc(s.outcomes, func(o edgeOutcome) bool { return o.target == target })
	}
}

func dependsOnPhi(v *ir.Value, block *ir.Block, depth int) bool {
	inst := v.AsInstruction()
	if inst == nil || inst.Block() != block || inst.Opcode() == ir.OpPhi {
		return inst != nil && inst.Block() == block
	}
	for i := 0; i < inst.NumOperands() && depth > 0 && analysis.IsComputation(inst.Opcode()); i++ {
		if dependsOnPhi(inst.Operand(i), block, depth-1) {
			return true
		}
	}
	return false
}

// closesCycle reports whether a value of the block comes back to one of its phis by way of pred.
func closesCycle(block, pred *ir.Block) bool {
	for phi := range block.Phis() {
		if inst := phi.IncomingFor(pred).AsInstruction(); inst != nil && inst.Block() == block {
			return true
		}
	}
	return false
}

func (s *Simplifier) isWorthCopying(block *ir.Block) bool {
	left, last := mostCopied, block.Last()
	if s.f.ForSize {
		left = 1
	} else if last.Opcode() == ir.OpSwitch {
		left *= 2
	}
	if first := block.FirstNonPhi(); first.Opcode().IsPad() {
		return false
	}
	const mostHints = 16
	for inst, n := last.Prev(), 0; inst != nil && inst.Opcode() != ir.OpPhi; inst, n = inst.Prev(), n+1 {
		switch {
		case n > mostHints+2*mostCopied || !s.f.CanDuplicate(inst):
			return false
		case analysis.IsHint(inst) || inst.AsValue() == last.Condition() && inst.HasOneUse():
		case inst.IsCall() && inst.Intrinsic() == ir.NotIntrinsic:
			left -= 4
		default:
			left--
		}
		if left < 0 {
			return false
		}
	}
	return true
}

// copyInto gives a new predecessor, which only jumps to the block, a copy of its code, and leads it to target instead.
func (s *Simplifier) copyInto(pred, block, target *ir.Block) {
	jump := pred.Last()
	s.hoistFieldAddresses(block)
	for inst := block.First(); inst != block.Last(); inst = inst.Next() {
		if inst.Opcode() == ir.OpPhi {
			s.cloner.Set(inst.AsValue(), inst.IncomingFor(pred))
			continue
		}
		twin := s.cloner.Instruction(inst)
		edit.Continue(jump.Block(), twin)
		s.copies--
	}
	s.cloner.Records(block.Last(), jump)
	for phi := range target.Phis() {
		phi.AddIncoming(s.cloner.Value(phi.IncomingFor(block)), pred)
	}
	edit.RemoveEntry(block, pred)
	jump.SetSuccessor(0, target)
	jump.CopyLocation(block.Last())
	for inst := block.First(); inst != block.Last(); inst = inst.Next() {
		if isUsedBeyond(inst, block) {
			s.repairer.Begin(s.f, inst.Type())
			s.repairer.Define(block, inst.AsValue())
			s.repairer.Define(pred, s.cloner.Value(inst.AsValue()))
			s.repairer.Rewrite(inst.AsValue())
		}
	}
	s.cloner.Reset()
	for inst := jump.Prev(); inst != nil; {
		if folded := inst.Fold(); folded != nil && folded.Kind() != ir.KindPoison {
			inst.ReplaceAllUsesWith(folded)
		}
		before := inst.Prev()
		if !inst.HasUses() && s.f.IsRemovable(inst) {
			s.f.Salvage(inst)
			inst.Erase()
		}
		inst = before
	}
}

// hoistFieldAddresses moves the constant offsets into variables out of a block that is to be copied. A phi of the two
// copies would keep the variable in memory.
func (s *Simplifier) hoistFieldAddresses(block *ir.Block) {
	for inst := range block.Instructions() {
		if inst.Opcode() != ir.OpGetElementPtr {
			continue
		}
		base := inst.Pointer().AsInstruction()
		if root, _ := analysis.StripOffsets(s.f.Layout, inst.AsValue()); base != nil && base.Block() != block && edit.Made(root, ir.OpAlloca) != nil {
			inst.InsertBefore(base.Block().Last())
			inst.CopyLocation(base)
		}
	}
}

func isUsedBeyond(inst *ir.Instruction, block *ir.Block) bool {
	for use := inst.FirstUse(); use != nil; use = use.Next() {
		if use.Block() != block {
			return true
		}
	}
	return false
}

// outcome returns where the block's terminator leads when it is entered from pred, or nil.
func (s *Simplifier) outcome(last *ir.Instruction) *ir.Block {
	condition := last.Condition()
	if own := condition.TranslatePhi(s.block, s.pred); own.IsConstant() {
		return edit.TargetFor(last, own)
	}
	s.depth = 0
	facts := s.Facts(condition)
	if n, ok := facts.Constant(); ok {
		return edit.TargetFor(last, s.f.B.Int(condition.Type(), n))
	}
	return nil
}

// Facts returns what is known of a value in the block, when that is entered from pred.
func (t *threader) Facts(v *ir.Value) analysis.Facts {
	const deepest = 4
	inst := v.AsInstruction()
	switch {
	case inst == nil || inst.Block() != t.block:
		return t.factsBefore(v)
	case inst.Opcode() == ir.OpPhi:
		return t.factsBefore(inst.IncomingFor(t.pred))
	case t.depth == deepest:
		return analysis.Anything(analysis.TrackedWidth(v.Type()))
	}
	t.depth++
	defer func() { t.depth-- }()
	if inst.Opcode() == ir.OpICmp && inst.Type() == ir.I1 {
		x, y := t.Facts(inst.Operand(0)), t.Facts(inst.Operand(1))
		return t.compare(inst.Predicate(), t.before(inst.Operand(0)), t.before(inst.Operand(1)), &x, &y)
	} else if first, second, conjunction := edit.Junction(inst); first != nil && inst.Opcode() == ir.OpSelect {
		op, x, y := ir.OpOr, t.Facts(first), t.Facts(second)
		if conjunction {
			op = ir.OpAnd
		}
		return analysis.Binary(op, 0, &x, &y)
	} else if inst.Opcode() == ir.OpSelect && inst.Condition().Type() == ir.I1 {
		condition := t.Facts(inst.Condition())
		if n, known := condition.Constant(); known {
			return t.Facts(inst.Operand(int(2 - n&1)))
		}
	}
	return analysis.Derive(inst, t)
}

// before returns the value at the end of pred that v stands for, or nil if the block computes it.
func (t *threader) before(v *ir.Value) *ir.Value {
	if inst := v.AsInstruction(); inst != nil && inst.Block() == t.block && inst.Opcode() != ir.OpPhi {
		return nil
	}
	return v.TranslatePhi(t.block, t.pred)
}

// compare returns the facts of icmp p x, y. Either value may be nil.
func (t *threader) compare(p ir.Predicate, x, y *ir.Value, first, second *analysis.Facts) analysis.Facts {
	truth := analysis.Compare(p, first, second)
	if x != nil && x.Type().IsPointer() && !p.IsEquality() {
		truth = analysis.Maybe
	}
	if x != nil && y != nil && truth == analysis.Maybe {
		if x == y && !x.IsUndefOrPoison() {
			truth = analysis.Implies(ir.IntEQ, p)
		}
		t.eachComparison(func(known ir.Predicate, left, right *ir.Value) {
			if left == y && right == x {
				known, left, right = known.Swapped(), right, left
			}
			if truth == analysis.Maybe && left == x && ir.SameValue(right, y) {
				truth = analysis.Implies(known, p)
			}
		})
	}
	if truth == analysis.Maybe {
		return analysis.Anything(1)
	}
	return analysis.Exactly(uint64(truth-analysis.Never), 1)
}

// factsBefore returns what is known of a value on the edge from pred.
func (t *threader) factsBefore(v *ir.Value) analysis.Facts {
	facts := analysis.Glance(v)
	if !v.IsLocal() {
		return facts
	}
	t.eachComparison(func(p ir.Predicate, x, y *ir.Value) {
		if x == v && y.IsConstant() && (!v.Type().IsPointer() || y.IsZero() && p.IsEquality()) {
			bound := analysis.OfLeaf(y)
			facts.Assume(p, &bound)
		}
	})
	return facts
}

// eachComparison visits what the last few branches on the way to the block show to be true.
func (t *threader) eachComparison(visit func(p ir.Predicate, x, y *ir.Value)) {
	const farthest = 4
	for from, to, n := t.pred, t.block, 0; from != nil && from != t.block && n < farthest; from, to, n = from.SolePredecessor(), from, n+1 {
		switch last := from.Last(); {
		case last.IsConditional() && last.Successor(0) != last.Successor(1):
			eachImplied(last.Condition(), last.Successor(0) == to, 2, visit)
		case last.Opcode() == ir.OpSwitch && to.HasOneUse() && to.FirstUse().Index() > 1:
			visit(ir.IntEQ, last.Condition(), last.Operand(to.FirstUse().Index()-1))
		}
	}
}

func eachImplied(condition *ir.Value, holds bool, depth int, visit func(p ir.Predicate, x, y *ir.Value)) {
	visit(ir.IntEQ, condition, ir.ConstBool(holds))
	inst := condition.AsInstruction()
	if inst == nil {
		return
	}
	if inst.Opcode() == ir.OpICmp && holds {
		visit(inst.Predicate(), inst.Operand(0), inst.Operand(1))
	} else if inst.Opcode() == ir.OpICmp {
		visit(inst.Predicate().Inverse(), inst.Operand(0), inst.Operand(1))
	} else if x, y, conjunction := edit.Junction(inst); x != nil && conjunction == holds && depth > 0 {
		eachImplied(x, holds, depth-1, visit)
		eachImplied(y, holds, depth-1, visit)
	}
}
