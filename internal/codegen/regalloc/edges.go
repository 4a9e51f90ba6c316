package regalloc

import "github.com/lathe-ir/lathe/internal/codegen/mir"

// connect resolves an edge: it adds the moves that turn the register state at the end of its source into the state
// at the start of its target. The values in the agreed units need no stores. Those in kept, which stay live, need
// no moves.
func (a *scanner) connect(p pred, to *block, kept, agreed mir.UnitSet) {
	f, from := a.f, &a.blocks[p.from]
	out, in := &from.out, &to.in
	had, wants := a.holdersIn(out), a.holdersIn(in)
	// kept becomes the units that need no move. Unsaved is those whose values may need a store.
	open := in.filled &^ to.paramUnits &^ kept
	kept |= alike(had, wants, open&out.filled)
	unsaved := out.dirty &^ agreed &^ (kept & in.dirty)
	for rest := open &^ (kept & (out.dirty | ^in.dirty)); rest != 0; rest &= rest - 1 {
		unit, bit := lowest(rest), rest&-rest
		where := a.find(out, wants[unit])
		if kept&bit == 0 {
			a.addMove(location(unit), wants[unit], wants[unit], where)
		}
		if in.dirty&bit != 0 {
			unsaved &^= where
		}
	}
	for params, i := f.Blocks[to.id].Params, int32(0); params.Start+i < params.End; i++ {
		param := f.Lists[params.Start+i]
		v, arg := &a.values[param], a.values[f.Lists[f.Edges[p.edge].Args.Start+i]].same
		if unit := v.bornIn % 64; v.entersInUnit && out.filled.Has(unit) && had[unit] == arg {
			kept |= only(unit)
			continue
		}
		switch where := a.find(out, arg); {
		case v.last == 0:
		case v.entersInUnit:
			a.addMove(location(v.bornIn), param, arg, where)
		case a.values[arg].web != v.web:
			a.addMove(inSlot(a.slotOf(param)), param, arg, where)
		case out.dirty&where != 0:
			a.addStore(arg, out.own(where))
		}
	}
	for unit := range mir.Each(unsaved) {
		if v := &a.values[had[unit%64]]; v.def != to.entry && a.liveAt(v, to.entry) {
			a.addStore(had[unit%64], unit)
		}
	}
	if len(a.moves) > 0 {
		start := int32(len(a.edgeCode))
		a.edge, a.source, from.hasMoves = p, 0, true
		a.resolve(&a.edgeCode, kept, had)
		f.Edges[p.edge].Moves = mir.Span{Start: start, End: int32(len(a.edgeCode))}
	}
}
