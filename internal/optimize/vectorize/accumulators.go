package vectorize

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// tryAccumulators vectorises the like variables, such as the coordinates of a sum of points, that a loop of one block updates.
func (s *Straight) tryAccumulators() {
	branch := s.block.Last()
	if !branch.IsConditional() || (branch.Successor(0) == s.block) == (branch.Successor(1) == s.block) || s.block.NumUses() != 2 {
		return
	}
	const mostVariables = 256 // each group that is found starts the search again
	for _, t := range [...]*ir.Type{ir.Float, ir.Double, ir.I32, ir.I64} {
		for lanes := s.target.VectorBits / t.Bits(); lanes > 1; {
			s.seeds = s.seeds[:0]
			for phi := range s.block.Phis() {
				if next := phi.IncomingFor(s.block).AsInstruction(); phi.Type() == t && next != nil && next.Block() == s.block &&
					next.NumOperands() > 1 && !next.Operand(1).IsConstant() {
					s.seeds = append(s.seeds, phi)
				}
			}
			if lanes = min(lanes, floorPowerOfTwo(len(s.seeds))); lanes < 2 || len(s.seeds) > mostVariables {
				break
			}
			slices.SortStableFunc(s.seeds, func(a, b *ir.Instruction) int {
				return int(s.order[a.IncomingFor(s.block).ID()] - s.order[b.IncomingFor(s.block).ID()])
			})
			if s.seeds = s.seeds[:lanes]; !s.tryPhis() {
				lanes /= 2
			}
		}
	}
}

// tryPhis vectorises s.seeds, which are phis, and their next values.
func (s *Straight) tryPhis() bool {
	s.reset()
	phis, nexts, firsts := s.newList(len(s.seeds)), s.newList(len(s.seeds)), s.newList(len(s.seeds))
	entry := s.seeds[0].IncomingBlock(0)
	if entry == s.block {
		entry = s.seeds[0].IncomingBlock(1)
	}
	for i, phi := range s.seeds {
		phis[i], nexts[i], firsts[i] = phi.AsValue(), phi.IncomingFor(s.block), phi.IncomingFor(entry)
	}
	s.bundles = append(s.bundles, bundle{kind: accumulated, scalars: phis})
	root, branch := s.grow(nexts, 0), s.block.Last()
	if s.bundles[root].kind == gathered || entry.Last().IsCall() {
		return false
	}
	t := ir.VectorType(len(phis), phis[0].Type())
	vector := s.f.Phi(t, s.block)
	s.adopt(vector, vector.Next())
	s.bundles[0].vector = vector.AsValue()
	s.emitTree(branch)
	s.made, s.firstMade = slices.Insert(s.made, 0, vector), vector.ID()
	vector.AddIncoming(ir.Poison(t), entry)
	vector.AddIncoming(s.emit(root), s.block)
	if !s.settle(branch, nil) {
		return false
	}
	s.f.B.SetInsertBefore(entry.Last())
	vector.SetOperand(0, s.gather(firsts))
	return true
}

// leaveLoop moves the builder to a new block on the edge that leaves the loop, where lanes are taken out only once.
func (s *Straight) leaveLoop() {
	edge := 0
	if s.block.Last().Successor(0) == s.block {
		edge = 1
	}
	s.f.B.SetInsertBefore(s.f.SplitEdge(s.block, edge).Last())
}
