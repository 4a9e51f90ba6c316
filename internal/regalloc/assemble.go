package regalloc

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/graph"
	"github.com/lathe-ir/lathe/internal/mir"
)

// assemble gives the function its new instructions.
func (a *Allocator) assemble() {
	f := a.f
	if len(a.lateStores)+len(a.edgeCode) == 0 {
		f.Insts, a.code = a.code, f.Insts
		for i := range a.blocks {
			f.Blocks[a.blocks[i].id].Insts = a.blocks[i].code
		}
	} else {
		a.mergeCode()
	}
	if len(a.added) == 0 {
		return
	}
	insts, own := f.Insts, int32(len(f.Operands))
	for i := range insts {
		if inst := &insts[i]; inst.First < 0 {
			inst.First = own + ^inst.First
		}
	}
	f.Operands = append(f.Operands, a.added...)
}

// mergeCode puts the blocks' code together with the late stores and the edges' moves.
func (a *Allocator) mergeCode() {
	f, stores := a.f, a.lateStores
	f.Insts = slices.Grow(f.Insts[:0], len(a.code)+len(a.edgeCode)+len(stores))
	for i := range a.blocks {
		b := &a.blocks[i]
		start, done, edges := int32(len(f.Insts)), b.code.Start, f.Edges[b.succs.Start:b.succs.End]
		for ; len(stores) > 0 && stores[0].before < b.code.End; stores = stores[1:] {
			a.appendCode(a.code[done:stores[0].before], b.patched)
			f.Insts, done = append(f.Insts, stores[0].inst), stores[0].before
		}
		if b.hasMoves {
			if edge := a.earlyEdge(b); edge != nil {
				a.appendCode(a.code[done:b.terminator], b.patched)
				a.appendMoves(edge.Moves)
				edge.Moves, done = mir.Span{}, b.terminator
			}
		}
		a.appendCode(a.code[done:b.code.End], b.patched)
		f.Blocks[b.id].Insts = mir.Span{Start: start, End: int32(len(f.Insts))}
		for e := 0; b.hasMoves && e < len(edges); e++ {
			edges[e].Moves = a.appendMoves(edges[e].Moves)
		}
	}
}

// appendCode adds instructions to the function. If they are patched, some may have been deleted.
func (a *Allocator) appendCode(code []mir.Inst, patched bool) {
	f := a.f
	if !patched {
		f.Insts = append(f.Insts, code...)
		return
	}
	for i := range code {
		if code[i].Op != mir.OpNop {
			f.Insts = append(f.Insts, code[i])
		}
	}
}

func (a *Allocator) appendMoves(moves mir.Span) mir.Span {
	start := int32(len(a.f.Insts))
	a.appendCode(a.edgeCode[moves.Start:moves.End], true)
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
	if len(edges) != 2 {
		return nil
	}
	for i := range edges {
		edge, other := &edges[i], &edges[1-i]
		if edge.Moves.Len() == 0 {
			continue
		}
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
