package regalloc

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/graph"
	"github.com/lathe-ir/lathe/internal/mir"
)

// assemble gives the function its new instructions.
func (a *Allocator) assemble() {
	f, stores := a.f, a.lateStores
	f.Insts = slices.Grow(f.Insts[:0], len(a.code)+len(a.edgeCode)+len(stores))
	for i := range a.blocks {
		b := &a.blocks[i]
		block, start := &f.Blocks[b.id], int32(len(f.Insts))
		for at := b.code.Start; at < b.code.End; at++ {
			for ; len(stores) > 0 && stores[0].before == at; stores = stores[1:] {
				f.Insts = append(f.Insts, stores[0].inst)
			}
			inst := a.code[at]
			if at == b.terminator {
				if edge := a.earlyEdge(b); edge != nil {
					a.appendMoves(edge.Moves)
					edge.Moves = mir.Span{}
				}
			}
			if inst.Op != mir.OpNop {
				f.Insts = append(f.Insts, inst)
			}
		}
		block.Insts = mir.Span{Start: start, End: int32(len(f.Insts))}
		for e := block.Succs.Start; e < block.Succs.End; e++ {
			f.Edges[e].Moves = a.appendMoves(f.Edges[e].Moves)
		}
	}
	for i := range f.Insts {
		if inst := &f.Insts[i]; inst.First < 0 {
			inst.First = int32(len(f.Operands)) + ^inst.First
		}
	}
	f.Operands = append(f.Operands, a.added...)
}

func (a *Allocator) appendMoves(moves mir.Span) mir.Span {
	start := int32(len(a.f.Insts))
	for _, inst := range a.edgeCode[moves.Start:moves.End] {
		if inst.Op != mir.OpNop {
			a.f.Insts = append(a.f.Insts, inst)
		}
	}
	return mir.Span{Start: start, End: int32(len(a.f.Insts))}
}

const (
	// maxEarlyMoves is how many moves of a branch's edge may be made before the branch.
	maxEarlyMoves = 2
	// The probability that the edge must have for each.
	minEarlyOdds, minEarlyOddsInLoop = 0.1, 0.3
)

// earlyEdge returns the edge whose moves are best made before a block's terminators, or nil. With two
// edges, that saves a jump, but the moves must do no harm on the other.
func (a *Allocator) earlyEdge(b *block) *mir.Edge {
	edges, branch := a.f.Succs(b.id), &a.code[b.terminator]
	if len(edges) == 1 && branch.Op == mir.OpJump {
		return &edges[0]
	}
	if len(edges) != 2 || edges[0].Moves.Len()+edges[1].Moves.Len() == 0 {
		return nil
	}
	for i := range edges {
		edge, other := &edges[i], &edges[1-i]
		count, odds := 0, float32(minEarlyOddsInLoop)
		if b.loop == graph.NoLoop {
			odds = minEarlyOdds
		}
		busy := a.blocks[a.graph.Loops().Index(other.To)].entryUnits | a.unitsNamed(branch)
		if b.frameless {
			busy |= a.f.CalleeSaved
		}
		for j := other.Moves.Start; j < other.Moves.End; j++ {
			busy |= a.unitsNamed(&a.edgeCode[j])
		}
		for j := edge.Moves.Start; j < edge.Moves.End && count <= maxEarlyMoves; j++ {
			switch inst := &a.edgeCode[j]; {
			case inst.Op == mir.OpNop:
			case inst.Op == mir.OpSpill || inst.Op == mir.OpSwap || inst.Op == mir.OpReload || busy.Has(a.added[^inst.First].Unit):
				count = maxEarlyMoves + 1
			default:
				count++
			}
		}
		if count > 0 && count <= maxEarlyMoves && edge.Probability >= odds*float32(count) {
			return edge
		}
	}
	return nil
}

// unitsNamed returns the units of an instruction's register operands. One with clobbers counts as naming all.
func (a *Allocator) unitsNamed(inst *mir.Inst) (units mir.UnitSet) {
	operands := a.added
	first := ^inst.First
	if inst.First >= 0 {
		operands, first = a.f.Operands, inst.First
	}
	for _, o := range operands[first:][:inst.NumOperands] {
		if o.IsReg() {
			units |= only(o.Unit)
		} else if o.Kind == mir.KindClobbers {
			return ^mir.UnitSet(0)
		}
	}
	return units
}
