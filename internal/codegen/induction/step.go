package induction

import "github.com/lathe-ir/lathe/ir"

// delayStep moves the instruction that steps a counter or a pointer as late as it can go. Iterators
// step first and then use the old value, which would take a second register and a copy.
func (r *Reducer) delayStep(phi *ir.Instruction) {
	step := r.nextOf(phi)
	if step == nil || phi.HasOneUse() {
		return
	}
	block := r.latch
	for use := range step.Uses() {
		if !r.graph.Dominators().Dominates(int32(r.latch.Index()), int32(use.Block().Index())) {
			block = step.Block()
		}
	}
	var reader *ir.Instruction
	for use := range step.Uses() {
		if user := use.User().AsInstruction(); user.Block() == block && user.Opcode() != ir.OpPhi {
			if reader != nil {
				return
			}
			reader = user
		}
	}
	if reader == nil {
		reader = startOfTest(block)
	}
	step.InsertBefore(reader)
}

// startOfTest returns the first of the instructions that end a block and should stay together: a step
// that sets the flags, its comparison, and the branch.
func startOfTest(block *ir.Block) *ir.Instruction {
	first := block.Terminator()
	for _, opcode := range [...]ir.Opcode{ir.OpICmp, ir.OpAdd} {
		before := first.Prev()
		if before == nil || before.Opcode() != opcode || first.NumOperands() == 0 || first.Operand(0) != before.AsValue() {
			break
		}
		first = before
	}
	return first
}
