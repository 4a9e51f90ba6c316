package regalloc

import "github.com/lathe-ir/lathe/internal/mir"

// connect gives an edge the moves that turn the state at its source's end into the one that its target
// starts with.
func (a *Allocator) connect(p pred, to *block) {
	f, state := a.f, a.holdings(a.blocks[p.from].out)
	// kept is the units that need no move, and unsaved those whose values may need a store.
	var filled, kept, unsaved mir.UnitSet
	for _, h := range state {
		a.content[h.unit%64] = h.value
		if filled |= only(h.unit % 64); h.dirty {
			unsaved |= only(h.unit % 64)
		}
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
	args := f.List(f.Edges[p.edge].Args)
	for i, param := range f.List(f.Blocks[to.id].Params) {
		v, arg := &a.values[param], a.values[args[i]].same
		switch where, own := find(state, arg); {
		case v.last == 0:
		case v.entersInUnit && where.Has(v.bornIn):
			kept |= only(v.bornIn)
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
		a.edge, a.source, a.blocks[p.from].hasMoves = p, 0, true
		a.edgeCode = a.resolve(a.edgeCode, kept)
		f.Edges[p.edge].Moves = mir.Span{Start: start, End: int32(len(a.edgeCode))}
	}
}
