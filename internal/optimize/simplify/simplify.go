// Package simplify is the optimiser's main walk. In one pass down the dominator tree it folds constants, applies the
// algebraic rules, uses the conditions of the branches above, numbers values and forwards loads.
//
// It revisits only the instructions that it makes, so its time is linear. It folds branches and empties the blocks that they cut
// off, but leaves the rest of the control flow to package flow. It assumes that a branch on poison is never taken, and
// that a race on plain memory never happens. It moves no access past one that may overlap it.
package simplify

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/optimize/rules"
	"github.com/lathe-ir/lathe/ir"
)

// Walker is the passes instcombine, early-cse, gvn and correlated-propagation in one.
type Walker struct {
	// Final says that nothing more will be inlined, so llvm.is.constant and llvm.objectsize get their last answers.
	Final bool
	// Early says that inlining and another walk are to come. Loads then look no further back than their own blocks.
	Early bool
	// LibraryMaths says that an intrinsic such as llvm.sin is sure to give what the C library's function would.
	LibraryMaths bool
	// OnlyChanged passes over the blocks in which nothing has changed since a walk saw them.
	OnlyChanged bool
	// Devirtualized says that the last run made an indirect call direct.
	Devirtualized bool
	// Postponed says that it left work for a Final run, and HasSwitch that it met a switch.
	Postponed, HasSwitch bool

	f *edit.Function
	// cfg is the graph as it was at the start. The walk only removes edges, so what dominated still does.
	cfg     *analysis.CFG
	matcher rules.Matcher
	knowledge
	numbers valueTable
	memory  memory
	// scopes holds, by depth in the dominator tree, how much had been learnt on entry.
	scopes []int
	dead   []*ir.Instruction
	// rewrites is what is left of a bound on them, which two rules that undo each other would reach.
	rewrites int
	changed  bool
}

// Run simplifies a function.
func (w *Walker) Run(f *edit.Function) bool {
	w.f, w.cfg, w.changed, w.Devirtualized = f, f.CFG(), false, false
	if !w.OnlyChanged {
		w.Postponed, w.HasSwitch = false, false
	}
	w.rewrites = 16*f.Body.NumValues() + 256
	f.Forget()
	w.matcher.Begin(f, &w.knowledge)
	w.begin()
	w.numbers.begin(f.Body.NumValues())
	w.memory.begin(w)
	w.scopes = w.scopes[:0]
	tree := w.cfg.Dominators()
	for _, node := range tree.Subtree(0) {
		if depth := tree.Depth(node); depth < len(w.scopes) {
			w.forget(w.scopes[depth])
			w.scopes = w.scopes[:depth]
		}
		w.scopes = append(w.scopes, len(w.lessons))
		if block := w.cfg.Block(node); node != 0 && w.isCutOff(block) {
			f.Truncate(block.First())
		} else {
			w.visitBlock(block)
		}
	}
	w.forget(0)
	return f.RemoveUnreachable() || w.changed
}

// isCutOff reports whether folded branches have left a block with no way in.
func (w *Walker) isCutOff(block *ir.Block) bool {
	for pred := range block.Predecessors() {
		if !w.cfg.Dominates(block, pred) {
			return false
		}
	}
	return true
}

func (w *Walker) visitBlock(block *ir.Block) {
	if pred := block.SolePredecessor(); pred != nil {
		w.learnEdge(pred.Last(), block)
	}
	if w.OnlyChanged && edit.IsSettled(block) {
		return
	}
	w.memory.enter(block)
	for inst := block.First(); inst != nil; {
		inst = w.visit(inst)
	}
	w.memory.leave(block)
}

// visit simplifies an instruction, and returns the one to visit next.
func (w *Walker) visit(inst *ir.Instruction) *ir.Instruction {
	next, first := inst.Next(), w.f.Body.NumValues()
	if next == nil {
		next = w.visitTerminator(inst)
		edit.Settle(inst)
		return next
	}
	var result *ir.Value
	if !inst.HasUses() && inst.Opcode() != ir.OpStore && w.f.IsRemovable(inst) {
		if w.f.Allow() {
			result = erased
		}
	} else if w.rewrites > 0 && w.f.Allow() {
		if result = w.simplify(inst); result == nil {
			w.f.Refund()
		}
	}
	if result == nil {
		if result = w.record(inst); result == nil {
			edit.Settle(inst)
			return next
		}
	}
	w.rewrites, w.changed = w.rewrites-1, true
	switch result {
	case truncated:
		return nil
	case inst.AsValue():
		if inst.Block() != nil {
			next = inst
		}
	case erased:
		w.erase(inst)
	default:
		inst.ReplaceAllUsesWith(result)
		if w.f.KeepNames && result.Name() == "" && result.IsLocal() && result.ID() >= first {
			result.TakeName(inst.AsValue())
		}
		w.erase(inst)
	}
	for next.Prev() != nil && next.Prev().ID() >= first {
		next = next.Prev()
	}
	return next
}

// A step returns what replaces an instruction, or nil to leave it. It returns the instruction itself after changing or
// erasing it, or one of these.
var (
	erased    = &ir.Value{}
	truncated = &ir.Value{} // the block now ends before it
)

// erase removes an instruction, and the earlier ones that only it needed. A phi's operands may come later, so they are left.
func (w *Walker) erase(inst *ir.Instruction) {
	for w.dead = append(w.dead, inst); len(w.dead) > 0; {
		inst = edit.Pop(&w.dead)
		w.f.Salvage(inst)
		for i := 0; i < inst.NumOperands() && inst.Opcode() != ir.OpPhi; i++ {
			operand := inst.Operand(i).AsInstruction()
			if inst.SetOperand(i, nil); operand != nil && !operand.HasUses() && operand != inst && w.f.IsRemovable(operand) {
				w.dead = append(w.dead, operand)
			}
		}
		inst.Erase()
	}
}

func (w *Walker) simplify(inst *ir.Instruction) *ir.Value {
	op := inst.Opcode()
	if op == ir.OpPhi {
		return w.simplifyPhi(inst)
	}
	w.substitute(inst)
	if folded := inst.Fold(); folded != nil && !isLeftUnfolded(inst, folded) {
		return folded
	}
	switch w.f.B.SetInsertBefore(inst); op {
	case ir.OpLoad:
		return w.simplifyLoad(inst)
	case ir.OpStore:
		return w.simplifyStore(inst)
	case ir.OpGetElementPtr:
		return w.simplifyAddress(inst)
	}
	if inst.NumOperands() > 1 && inst.Operand(0).IsConstant() && !inst.Operand(1).IsConstant() && rules.Commutes(inst) {
		inst.OperandUse(0).Swap(inst.OperandUse(1))
		if op == ir.OpICmp || op == ir.OpFCmp {
			inst.SetPredicate(inst.Predicate().Swapped())
		}
	}
	var result *ir.Value
	switch op {
	case ir.OpCall:
		if result = w.simplifyCall(inst); result != nil || inst.Intrinsic() == ir.NotIntrinsic {
			return result
		}
	case ir.OpAlloca:
		return w.simplifyAlloca(inst)
	case ir.OpExtractValue:
		return w.simplifyExtractValue(inst)
	case ir.OpInsertValue:
		return w.simplifyInsertValue(inst)
	case ir.OpExtractElement, ir.OpInsertElement, ir.OpShuffleVector:
		return w.simplifyLanes(inst)
	case ir.OpFreeze:
		if analysis.IsWellDefined(inst.Operand(0)) {
			return inst.Operand(0)
		}
	case ir.OpBitCast, ir.OpPtrToInt, ir.OpIntToPtr:
		result = w.simplifyReinterpretation(inst)
	case ir.OpICmp:
		result = w.comparePointers(inst)
	case ir.OpSub:
		result = w.subtractPointers(inst)
	}
	if result == nil && analysis.IsComputation(op) {
		result = w.simplifyUndefined(inst)
	}
	if result == nil {
		result = w.matcher.Apply(inst)
	}
	if result == nil && op.IsBinary() && inst.Type().IsVector() {
		result = w.reverseAfterwards(inst)
	}
	if result == nil && op == ir.OpOr {
		result = w.matchBytes(inst)
	}
	if result == nil && (op.IsBinary() || op.IsCast() || op == ir.OpICmp) {
		result = w.foldIntoPhi(inst)
	}
	if result == nil && op == ir.OpICmp && edit.Made(inst.Operand(0), ir.OpPhi) != nil {
		result = w.compareOrderings(inst)
	}
	return result
}

// isLeftUnfolded keeps a division by zero, so that a program that runs it traps as it would without the optimiser.
func isLeftUnfolded(inst *ir.Instruction, folded *ir.Value) bool {
	return folded.Kind() == ir.KindPoison && inst.Opcode() >= ir.OpUDiv && inst.Opcode() <= ir.OpSRem
}

// simplifyUndefined takes an undef operand for zero, which is one of the values that it may have.
func (w *Walker) simplifyUndefined(inst *ir.Instruction) *ir.Value {
	op := inst.Opcode()
	for i := range inst.NumOperands() {
		switch v := inst.Operand(i); {
		case !v.IsUndefOrPoison():
		case op == ir.OpSelect && i > 0:
			if other := inst.Operand(3 - i); v.Kind() == ir.KindPoison || analysis.IsWellDefined(other) {
				return other
			}
		case op == ir.OpICmp: // it may equal the other operand
			return w.f.B.Int(inst.Type(), int64(analysis.Implies(ir.IntEQ, inst.Predicate())-analysis.Never))
		case op == ir.OpTrunc || op == ir.OpBitCast:
			return ir.Undef(inst.Type())
		case op < ir.OpUDiv || op > ir.OpSRem || i == 0:
			inst.SetOperand(i, ir.Zero(v.Type()))
			return inst.AsValue()
		}
	}
	return nil
}

// record notes what is true of an instruction that stays, unless an equal value or a constant can replace it after all.
func (w *Walker) record(inst *ir.Instruction) *ir.Value {
	op := inst.Opcode()
	if facts := w.derive(inst); facts != nil && facts.Min == facts.Max && !inst.Type().IsPointer() && inst.HasUses() && w.f.Allow() {
		value := w.f.B.Int(inst.Type(), facts.Min)
		if w.f.IsRemovable(inst) {
			return value
		} else if inst.TailKind() != ir.MustTail {
			inst.ReplaceAllUsesWith(value)
		}
	}
	var generation int32
	if !analysis.IsComputation(op) && op != ir.OpPhi {
		var pure bool
		if generation, pure = w.memory.note(inst); !pure {
			return nil
		}
	}
	w.inferFlags(inst)
	same := w.numbers.find(inst, generation, w.cfg)
	if same == nil || !w.f.Allow() {
		return nil
	}
	w.merge(same, inst)
	return same.AsValue()
}

// merge lets kept stand for other too.
func (w *Walker) merge(kept, other *ir.Instruction) {
	// What was derived from a promise that has been dropped may not hold of the new users' values.
	if w.weakened = edit.Merge(kept, other) || w.weakened; w.weakened {
		own, others := w.state(kept.AsValue()), w.state(other.AsValue())
		if others.facts.Width == 0 {
			own.facts = analysis.Facts{}
		} else if own.facts.Width != 0 {
			own.facts.Union(&others.facts)
		}
	}
}

// inferFlags adds the flags that the operands' facts justify.
func (w *Walker) inferFlags(inst *ir.Instruction) {
	op, flags := inst.Opcode(), inst.Flags()
	if op > ir.OpZExt || flags&op.AllowedFlags() == op.AllowedFlags() || analysis.TrackedWidth(inst.Operand(0).Type()) == 0 {
		return
	}
	var first, second analysis.Facts
	switch op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		flags |= analysis.CannotWrap(op, w.Look(inst.Operand(0), &first), w.Look(inst.Operand(1), &second))
		if op == ir.OpSub && !flags.Has(ir.FlagNUW) && w.Decide(ir.IntUGE, inst.Operand(0), inst.Operand(1)) == analysis.Always {
			flags |= ir.FlagNUW
		}
	case ir.OpOr:
		if w.Look(inst.Operand(0), &first).MayBeSet()&w.Look(inst.Operand(1), &second).MayBeSet() == 0 {
			flags |= ir.FlagDisjoint
		}
	case ir.OpZExt:
		if w.Look(inst.Operand(0), &first).IsNonNegative() {
			flags |= ir.FlagNNeg
		}
	case ir.OpTrunc:
		x, width := w.Look(inst.Operand(0), &first), inst.Type().Scalar().Bits()
		if x.FitsUnsigned(width) {
			flags |= ir.FlagNUW
		}
		if x.FitsSigned(width) {
			flags |= ir.FlagNSW
		}
	}
	inst.SetFlags(flags)
}

func (w *Walker) visitTerminator(inst *ir.Instruction) *ir.Instruction {
	w.substitute(inst)
	switch op := inst.Opcode(); {
	case op == ir.OpInvoke || op == ir.OpCallBr:
		if w.f.IsNeedlessInvoke(inst) && w.f.Allow() {
			w.changed = true
			return w.f.DropUnwindEdge(inst)
		}
		w.derive(inst)
		w.memory.note(inst)
	case inst.IsConditional():
		w.simplifyBranch(inst)
	case op == ir.OpSwitch && !inst.Condition().IsConstant():
		w.simplifySwitch(inst)
		w.HasSwitch = true
	}
	w.changed = w.f.FoldTerminator(inst) || w.changed
	return nil
}

func (w *Walker) simplifyBranch(branch *ir.Instruction) {
	// Hints on a branch that closes two loops cannot be told apart, and some are promises that may hold of only one.
	if x, y, block := branch.Successor(0), branch.Successor(1), branch.Block(); branch.HasAttachment(ir.AttachLoop) &&
		x != y && w.cfg.Dominates(x, block) && w.cfg.Dominates(y, block) {
		branch.SetAttachment(ir.AttachLoop, ir.MetadataRef{})
	}
	for {
		not := edit.Made(branch.Condition(), ir.OpXor)
		if not == nil || not.Operand(1).Kind() != ir.KindInt || not.Operand(1).IsZero() || !w.f.Allow() {
			break
		}
		branch.SetOperand(0, not.Operand(0))
		w.f.SwapArms(branch)
		w.f.EraseIfDead(not.AsValue())
		w.f.EdgesChanged()
		w.changed = true
	}
}

func (w *Walker) simplifySwitch(inst *ir.Instruction) {
	facts := w.Facts(inst.Condition())
	impossible := func(value *ir.Value, _ *ir.Block) bool {
		n, _ := value.UintValue()
		return !facts.Allows(n)
	}
	w.changed = w.f.RemoveCases(inst, impossible) || w.changed
	// If the cases cover every value, the last can be the default.
	if n := inst.NumCases(); n > 0 && facts.Width != 0 && min(facts.UMax-facts.UMin, uint64(facts.Max-facts.Min)) == uint64(n-1) && !inst.HasAttachment(ir.AttachProf) && w.f.Allow() {
		edit.RemoveEntry(inst.DefaultBlock(), inst.Block())
		inst.SetSuccessor(0, inst.CaseBlock(n-1))
		inst.RemoveCase(n - 1)
		w.f.EdgesChanged()
		w.changed = true
	}
}
