package regalloc

import "github.com/lathe-ir/lathe/internal/mir"

// connect gives an edge the moves that turn the state at its source's end into the one that its target
// starts with.
func (a *Allocator) connect(p pred, to *block) {
	f, from := a.f, &a.blocks[p.from]
	state := a.holdings(from.out)
	// kept is the units that need no move, and unsaved those whose values may need a store.
	filled, kept, unsaved := from.exitUnits, mir.UnitSet(0), from.exitDirty
	for i := range state {
		a.content[state[i].unit%64] = state[i].value
	}
	for _, h := range a.holdings(to.in) {
		where := only(h.unit % 64)
		switch {
		case to.paramUnits&where != 0:
			continue
		case filled&where != 0 && a.content[h.unit%64] == h.value:
			if kept |= where; h.dirty && unsaved&where == 0 {
				where, _ = find(state, h.value)
			}
		default:
			where, _ = find(state, h.value)
			a.addMove(location(h.unit), h.value, h.value, where)
		}
		if h.dirty {
			unsaved &^= where
		}
	}
	for params, i := f.Blocks[to.id].Params, int32(0); params.Start+i < params.End; i++ {
		param := f.Lists[params.Start+i]
		v, arg := &a.values[param], a.values[f.Lists[f.Edges[p.edge].Args.Start+i]].same
		if unit := v.bornIn % 64; v.entersInUnit && filled.Has(unit) && a.content[unit] == arg {
			kept |= only(unit)
			continue
		}
		switch where, own := find(state, arg); {
		case v.last == 0:
		case v.entersInUnit:
			a.addMove(location(v.bornIn), param, arg, where)
		case a.values[arg].web != v.web:
			a.addMove(inSlot(a.slotOf(param)), param, arg, where)
		case own.dirty:
			a.addStore(arg, own.unit)
		}
	}
	for unit := range mir.Each(unsaved) {
		if v := &a.values[a.content[unit%64]]; v.def != to.entry && a.liveAt(v, to.entry) {
			a.addStore(a.content[unit%64], unit)
		}
	}
	if len(a.moves) > 0 {
		start := int32(len(a.edgeCode))
		a.edge, a.source, from.hasMoves = p, 0, true
		a.resolve(&a.edgeCode, kept)
		f.Edges[p.edge].Moves = mir.Span{Start: start, End: int32(len(a.edgeCode))}
	}
}
