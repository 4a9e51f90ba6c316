package isel

import (
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
)

// NegationOf returns x if inst is xor x, true, and x is not itself an xor.
func NegationOf(inst *ir.Instruction) *ir.Value {
	if inst == nil || inst.Opcode() != ir.OpXor {
		return nil
	}
	number, ok := ConstantBits(inst.Operand(1))
	if inner := inst.Operand(0).AsInstruction(); !ok || number == 0 || inner != nil && inner.Opcode() == ir.OpXor {
		return nil
	}
	return inst.Operand(0)
}

// maxSplitDepth bounds the nesting of ands and ors that become separate branches.
const maxSplitDepth = 6

// LogicalOperands returns the two sides of an and or an or of i1, in either of its spellings.
func LogicalOperands(inst *ir.Instruction) (first, second *ir.Value, isAnd bool) {
	switch inst.Opcode() {
	case ir.OpAnd, ir.OpOr:
		return inst.Operand(0), inst.Operand(1), inst.Opcode() == ir.OpAnd
	case ir.OpSelect:
		if inst.Operand(2).IsZero() {
			return inst.Condition(), inst.Operand(1), true
		}
		if number, _ := ConstantBits(inst.Operand(1)); number != 0 {
			return inst.Condition(), inst.Operand(2), false
		}
	}
	return nil, nil, false
}

// PlaceOtherLabels puts the labels that no indirectbr can reach at their own blocks, since a program
// may still compare or print them.
func (s *Selector) PlaceOtherLabels() {
	count := len(s.Body.Function().BlockAddresses())
	if count == len(s.Func.Labels) {
		return
	}
	placed := make([]bool, count)
	for _, label := range s.Func.Labels {
		placed[label.Number] = true
	}
	for _, block := range s.Body.Blocks() {
		if address := block.Address(); address != nil {
			if _, number := address.BlockAddress(); !placed[number] {
				s.Func.Labels = append(s.Func.Labels, mir.Label{Number: int32(number), Block: s.BlockOf(block)})
			}
		}
	}
}

// Brancher ends the machine block with a branch on an i1 that BranchOn does not split further. If exclusive, the
// branch is its only user and may fold the instruction that computes it.
type Brancher interface {
	BranchOnTest(v *ir.Value, exclusive bool, yes, no Exit, probability float32)
}

// BranchOn ends the machine block with a branch on an i1. An and or an or becomes a branch on each side.
func (s *Selector) BranchOn(b Brancher, v *ir.Value, yes, no Exit, probability float32) {
	s.branchOn(b, v, yes, no, probability, 0)
}

func (s *Selector) branchOn(b Brancher, v *ir.Value, yes, no Exit, probability float32, depth int) {
	inst := v.AsInstruction()
	exclusive := inst != nil && s.CanCover(inst)
	if exclusive && depth < maxSplitDepth {
		if negated := NegationOf(inst); negated != nil {
			s.branchOn(b, negated, no, yes, 1-probability, depth+1)
			return
		}
		if first, second, isAnd := LogicalOperands(inst); first != nil && !s.Root.HasAttachment(ir.AttachUnpredictable) {
			next := Exit{Inner: s.NewBlock()}
			if isAnd {
				passed := (1 + probability) / 2
				s.branchOn(b, first, next, no, passed, depth+1)
				probability /= passed
			} else {
				s.branchOn(b, first, yes, next, probability/2, depth+1)
				probability /= 2 - probability
			}
			s.StartBlock(next.Inner)
			s.branchOn(b, second, yes, no, probability, depth+1)
			return
		}
	}
	b.BranchOnTest(v, exclusive, yes, no, probability)
}

// IndirectEdges follows the jump of an indirectbr. It gives each target a block of its own to carry its
// label, so that moves can follow the label.
func (s *Selector) IndirectEdges(inst *ir.Instruction) {
	first := mir.BlockID(len(s.Func.Blocks))
	labelled := make([]bool, len(s.Body.Function().BlockAddresses()))
	var targets []*ir.Block
	for target := range inst.Block().Successors() {
		if address := target.Address(); address != nil {
			_, number := address.BlockAddress()
			if labelled[number] {
				continue
			}
			labelled[number] = true
			s.Func.Labels = append(s.Func.Labels, mir.Label{Number: int32(number), Block: first + mir.BlockID(len(targets))})
		}
		targets = append(targets, target)
	}
	for range targets {
		s.InnerEdge(s.NewBlock(), 1/float32(len(targets)))
	}
	for i, target := range targets {
		s.StartBlock(first + mir.BlockID(i))
		s.Jump(s.Edge(target, 1))
	}
}
