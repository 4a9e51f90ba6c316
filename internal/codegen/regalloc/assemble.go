package regalloc

import (
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
)

// rewriter collects the allocated code, and at the end installs it in the function.
type rewriter struct {
	liveness
	plan
	// block and at are the scan's current block and position. source is the Origin for instructions inserted there.
	block  *block
	at     position
	source int32
	// code is the blocks' new instructions, and edgeCode the edges'.
	code, edgeCode []mir.Inst
	lateStores     []lateStore
	// added holds the operands of inserted instructions, whose First is the complement of an index here. They are
	// appended at the end, since growing Func.Operands would move the operands that the scan is changing.
	added []mir.Operand
	// saved holds the values of the states at the start and the end of each block.
	saved []mir.VReg
}

// assemble gives the function its new instructions.
func (a *rewriter) assemble() {
	f := a.f
	f.Insts, a.code = a.code, f.Insts
	stores := a.lateStores
	for i := range a.blocks {
		b := &a.blocks[i]
		if f.Blocks[b.id].Insts = b.code; b.hasMoves || b.patched || len(stores) > 0 && stores[0].before < b.code.End {
			stores = a.amend(b, stores)
		}
	}
	if len(a.added) == 0 {
		return
	}
	insts, own := f.Insts, int32(len(f.Operands))
	for i := range insts {
		negative := insts[i].First >> 31
		insts[i].First = insts[i].First ^ negative + own&negative
	}
	f.Operands = append(graph.Grown(f.Operands, len(a.added)), a.added...)
}

// amend adds the moves of a block's edges to the function. If the block gains or loses instructions, its code is
// rewritten at the end of the array. It returns the late stores that belong to later blocks.
func (a *rewriter) amend(b *block, stores []lateStore) []lateStore {
	f, code := a.f, a.f.Insts
	start, done := int32(len(code)), b.code.Start
	for ; len(stores) > 0 && stores[0].before < b.code.End; stores = stores[1:] {
		a.appendCode(code[done:stores[0].before])
		f.Insts, done = append(f.Insts, stores[0].inst), stores[0].before
	}
	if b.hasMoves {
		if edge := a.earlyEdge(b); edge != nil {
			a.appendCode(code[done:b.terminator])
			a.appendMoves(edge.Moves)
			edge.Moves, done = mir.Span{}, b.terminator
		}
	}
	if b.patched || done != b.code.Start || int(start) != len(f.Insts) {
		a.appendCode(code[done:b.code.End])
		clear(f.InstsIn(b.code))
		f.Blocks[b.id].Insts = mir.Span{Start: start, End: int32(len(f.Insts))}
	}
	for e := b.succs.Start; b.hasMoves && e < b.succs.End; e++ {
		f.Edges[e].Moves = a.appendMoves(f.Edges[e].Moves)
	}
	return stores
}

// appendCode adds instructions to the function, but for those that have been deleted.
func (a *rewriter) appendCode(code []mir.Inst) {
	f := a.f
	for i := range code {
		if code[i].Op != mir.OpNop {
			f.Insts = append(f.Insts, code[i])
		}
	}
}

func (a *rewriter) appendMoves(moves mir.Span) mir.Span {
	start := int32(len(a.f.Insts))
	a.appendCode(a.edgeCode[moves.Start:moves.End])
	return mir.Span{Start: start, End: int32(len(a.f.Insts))}
}

const (
	// maxEarlyMoves is how many moves of a branch's edge may be made before the branch.
	maxEarlyMoves = 2
	// The least probability that the edge must have, for each move that is hoisted above the branch.
	minEarlyOdds, minEarlyOddsInLoop = 0.1, 0.3
)

// earlyEdge returns the edge whose moves are best made before a block's terminators, or nil. With two
// edges, that saves a jump, but the moves must do no harm on the other.
func (a *rewriter) earlyEdge(b *block) *mir.Edge {
	edges, branch := a.f.Succs(b.id), &a.f.Insts[b.terminator]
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
func (a *rewriter) unitsNamed(inst *mir.Inst) (units mir.UnitSet) {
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
