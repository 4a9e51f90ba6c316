package induction

import (
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// A select waits for its condition and for both values. A branch that is predicted waits for neither the condition nor
// the other value, and one that is not costs about as much as a division. So a select becomes a branch only on a
// recurrence, and only with good reason to expect a gain. A search by halves, for one, keeps its select.

// maxBranches bounds the blocks that are split in one function, since each split visits its successors' phis.
const maxBranches = 256

// considerBranch lists a select on a recurrence if it would be quicker as a branch.
func (s *shortener) considerBranch(choice *ir.Instruction) {
	if !canBranch(choice) || len(s.selects) == maxBranches || choice.HasAttachment(ir.AttachUnpredictable) {
		return
	}
	if kept, ok := s.keptExtreme(choice); ok && !choice.HasAttachment(ir.AttachProf) {
		weights := [2]uint32{1, 1}
		weights[kept-1] = 15
		edit.SetWeights(&s.b, choice, weights[:]...)
	} else if !edit.IsLopsided(choice) && slowArm(choice, 1) == nil && slowArm(choice, 2) == nil {
		return
	}
	s.selects = append(s.selects, choice)
}

func canBranch(inst *ir.Instruction) bool {
	return inst != nil && inst.Opcode() == ir.OpSelect && inst.Condition().Type() == ir.I1 && inst.Type() != ir.X86FP80
}

// keptExtreme recognises "if a[i] > a[best] { best = i }", and returns the operand that is the old best. Each
// comparison waits for a load from the last one's answer, yet a new best grows rarer as the loop goes on.
func (s *shortener) keptExtreme(choice *ir.Instruction) (kept int, ok bool) {
	compare := choice.Condition().AsInstruction()
	if compare == nil || compare.Opcode() != ir.OpICmp && compare.Opcode() != ir.OpFCmp || compare.Predicate().IsEquality() {
		return 0, false
	}
	for kept = 1; kept <= 2; kept++ {
		old := s.ready(choice.Operand(kept))
		if old == 0 || s.ready(choice.Operand(3-kept)) != 0 {
			continue
		}
		for side := range 2 {
			load := compare.Operand(side).AsInstruction()
			if load != nil && load.Opcode() == ir.OpLoad && s.ready(load.AsValue()) > old && s.ready(compare.Operand(1-side)) == 0 {
				return kept, true
			}
		}
	}
	return 0, false
}

// slowArm returns that operand of a select if it is a quotient or a square root of floats that nothing else needs.
// Neither has any effect, so it may move to where it is chosen.
func slowArm(choice *ir.Instruction, operand int) *ir.Instruction {
	arm := choice.Operand(operand).AsInstruction()
	if arm != nil && (arm.Opcode() == ir.OpFDiv || arm.Intrinsic() == ir.IntrinsicSqrt) && arm.HasOneUse() && arm.Block() == choice.Block() {
		return arm
	}
	return nil
}

// makeBranches replaces the listed selects, and reports whether there were any.
func (s *shortener) makeBranches() bool {
	for _, choice := range s.selects {
		if choice.Block() != nil { // or else it went with a neighbour
			s.branchFor(choice)
		}
	}
	changed := len(s.selects) > 0
	clear(s.selects)
	s.selects = s.selects[:0]
	return changed
}

// branchFor turns a select, and those right after it that have the same condition, into phis behind one branch. A
// poison condition does no harm, as no later pass reasons from what is undefined.
func (s *shortener) branchFor(choice *ir.Instruction) {
	condition, head := choice.Condition(), choice.Block()
	slow := [2]*ir.Instruction{slowArm(choice, 1), slowArm(choice, 2)}
	tail := head.SplitBefore(choice)
	var arms [2]*ir.Block
	for i := range arms {
		arms[i] = head.Body().NewBlock()
		arms[i].MoveAfter(head)
		s.b.SetInsertBefore(choice)
		s.b.SetInsertAtEnd(arms[i])
		if jump := s.b.Br(tail); slow[i] != nil {
			slow[i].InsertBefore(jump)
		}
	}
	head.Last().Erase()
	s.b.SetInsertAtEnd(head)
	s.b.CondBr(condition, arms[0], arms[1]).SetAttachment(ir.AttachProf, choice.AttachmentRef(ir.AttachProf))
	for canBranch(choice) && choice.Condition() == condition {
		s.b.SetInsertBefore(choice)
		phi := s.b.Phi(choice.Type())
		for i, arm := range arms {
			value := choice.Operand(1 + i)
			if earlier := value.AsInstruction(); earlier != nil && earlier.Block() == tail {
				value = earlier.IncomingFor(arm)
			}
			phi.AddIncoming(value, arm)
		}
		choice.ReplaceAllUsesWith(phi.AsValue())
		choice.Erase()
		choice = phi.Next()
	}
}
