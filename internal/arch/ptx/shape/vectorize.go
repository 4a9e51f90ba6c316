package shape

import (
	"github.com/lathe-ir/lathe/internal/arch/ptx/machine"
	"github.com/lathe-ir/lathe/ir"
)

const (
	maxVectorBytes = 16
	maxLanes       = 4
)

// Vectorize joins loads, and stores, of neighbouring addresses.
func (s *Shaper) Vectorize() {
	s.shortenChains()
	s.joiner.MaxBytes, s.joiner.MaxLanes, s.joiner.Admits, s.joiner.Disjoint = maxVectorBytes, maxLanes, isJoinable, inDifferentSpaces
	s.joiner.Run(s.editing())
}

func isJoinable(access *ir.Instruction) bool {
	return machine.SpaceOf(access.Pointer()) != machine.Param
}

func inDifferentSpaces(a, b *ir.Value) bool {
	x, y := machine.SpaceOf(a), machine.SpaceOf(b)
	return x != y && x != machine.Generic && y != machine.Generic
}

// shortenChains rebases a pointer that ends a long chain of constant steps, which each access would otherwise walk.
func (s *Shaper) shortenChains() {
	const longChain = 64
	for _, gep := range s.collect(s.isConstantStep) {
		steps := 0
		for inst := gep; inst != nil && steps < longChain && s.isConstantStep(inst); inst = inst.Pointer().AsInstruction() {
			steps++
		}
		if steps < longChain {
			continue
		}
		if base, offset := gep.StripAndAccumulateConstantOffsets(s.layout, true); base.Type() == gep.Type() {
			s.b.SetInsertBefore(gep)
			replace(gep, s.b.PtrAdd(base, offset))
		}
	}
}

func (s *Shaper) isConstantStep(inst *ir.Instruction) bool {
	if inst.Opcode() != ir.OpGetElementPtr {
		return false
	}
	_, constant := s.constantOffset(inst)
	return constant
}
