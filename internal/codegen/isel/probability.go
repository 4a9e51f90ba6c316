package isel

import (
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// Static guesses at how often an edge is taken, against a weight of one for an ordinary edge.
const (
	coldWeight = 1.0 / 2048
	exitWeight = 1.0 / 16
	// unlikely is the probability that two things are equal, or that a number is negative.
	unlikely = 0.375
)

// leadsOnlyToColdBlocks reports whether every successor of a terminator is cold. Blocks are selected in postorder,
// so the successors are already known, except those of back edges.
func (s *Selector) leadsOnlyToColdBlocks(terminator *ir.Instruction) bool {
	switch terminator.Opcode() {
	case ir.OpUnreachable, ir.OpResume:
		return true
	case ir.OpRet:
		return false
	}
	for _, successor := range s.Graph.Succs(s.block) {
		if !s.blocks[successor].cold {
			return false
		}
	}
	return true
}

// edgeWeight guesses how often the block being selected leaves for to.
func (s *Selector) edgeWeight(to *ir.Block) float32 {
	index := int32(to.Index())
	if s.blocks[index].cold {
		return coldWeight
	}
	if loop := s.Loops.Of(s.block); loop != graph.NoLoop && !s.Loops.Contains(loop, index) {
		return exitWeight
	}
	return 1
}

// statedWeights returns the weights that the terminator gives its successors, or none.
func (s *Selector) statedWeights(terminator *ir.Instruction) []uint32 {
	s.weights = terminator.BranchWeights(s.weights[:0])
	if len(s.weights) != terminator.NumSuccessors() {
		return nil
	}
	return s.weights
}

// BranchProbability returns how likely a conditional branch is to take its true edge.
func (s *Selector) BranchProbability(branch *ir.Instruction) float32 {
	if s.Quick {
		return 0.5
	}
	yes, no := s.edgeWeight(branch.Successor(0)), s.edgeWeight(branch.Successor(1))
	if weights := s.statedWeights(branch); weights != nil {
		yes, no = float32(weights[0])+coldWeight, float32(weights[1])+coldWeight
	} else if yes == no {
		return conditionProbability(branch.Condition())
	}
	return min(max(yes/(yes+no), coldWeight), 1-coldWeight)
}

// conditionProbability guesses how often a condition holds from its form alone.
func conditionProbability(condition *ir.Value) float32 {
	compare := condition.AsInstruction()
	if compare == nil || compare.Opcode() != ir.OpICmp && compare.Opcode() != ir.OpFCmp {
		return 0.5
	}
	number, isConstant := ConstantBits(compare.Operand(1))
	special := isConstant && (number == 0 || number == -1)
	predicate := compare.Predicate()
	if predicate.IsEquality() {
		masked := compare.Operand(0).AsInstruction()
		special = compare.Operand(0).Type().IsPointer() || special && (masked == nil || masked.Opcode() != ir.OpAnd)
	}
	switch {
	case predicate == ir.FloatUNO:
		return coldWeight
	case predicate == ir.FloatORD:
		return 1 - coldWeight
	case predicate == ir.FloatOEQ, special && predicate == ir.IntEQ, predicate == ir.IntSLT && isConstant && uint64(number) <= 1:
		return unlikely
	case predicate == ir.FloatUNE, special && (predicate == ir.IntNE || predicate == ir.IntSGT):
		return 1 - unlikely
	}
	return 0.5
}
