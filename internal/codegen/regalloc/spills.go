package regalloc

import (
	"math"
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/mc"
)

// spiller gives webs their slots, and after the scan moves each value's stores to the cheapest place.
type spiller struct {
	rewriter
	spills    []spill
	spillOf   []table.Optional[int32] // by value, if there are spills
	evictions []eviction
	// shared is the spill slots that webs with disjoint lifetimes may reuse. temps is the slots that parallel moves
	// use.
	shared []sharedSlot
	temps  []mir.SlotID
	// tempsUsed counts the temporary slots that the current set of moves has taken.
	tempsUsed int
}

// spill sums up the stores of one value.
type spill struct {
	value           mir.VReg
	latest          table.Optional[int32] // in evictions
	weight, coldest float32
}

// eviction is a store that the scan made as a value left its register.
type eviction struct {
	// index is its place in the code, or the complement of its place in the edges' code.
	index    int32
	block    int32
	previous table.Optional[int32]
}

// lateStore goes before an instruction of the code.
type lateStore struct {
	before int32
	inst   mir.Inst
}

type sharedSlot struct {
	slot  mir.SlotID
	bytes int32
	until position
}

func (a *spiller) resetSpills() {
	a.spills, a.evictions, a.lateStores = a.spills[:0], a.evictions[:0], a.lateStores[:0]
	a.shared, a.temps = a.shared[:0], a.temps[:0]
}

// storedBytes returns the size of the store that spills a value.
func storedBytes(typ mc.Type) int32 { return 1 << bits.Len(uint(max(typ.Bytes(), 4)-1)) }

func slotAlign(bytes int32) int32 { return min(bytes, 16) }

func (a *spiller) newSlot(bytes int32) mir.SlotID {
	return a.f.Frame.NewSlot(mir.Slot{Size: int64(bytes), Align: uint32(slotAlign(bytes)), Kind: mir.SpillSlot})
}

// slotSearch is how many slots are looked at for one to reuse.
const slotSearch = 128

// slotOf returns the slot of a value's web.
func (a *spiller) slotOf(reg mir.VReg) mir.SlotID {
	w := a.webOf(reg)
	if w.slot.IsNone() {
		a.needRange(reg)
		w.slot = table.Some(a.findSlot(w))
	}
	return w.slot.Index()
}

func (a *spiller) findSlot(w *web) mir.SlotID {
	if a.f.Frame.ReturnsTwice {
		return a.newSlot(w.bytes)
	}
	start, end := a.ranges[w.first].start, a.ranges[w.last].end
	for i := w.first; i != 0; i = a.ranges[i].next {
		// The edges write a parameter's slot while the slots of their other arguments are still needed.
		r := &a.ranges[i]
		if b := a.blockAt(r.start); a.values[r.value].def == b.entry {
			for _, p := range a.predsOf(b) {
				start, end = min(start, a.blocks[p.from].end-1), max(end, a.blocks[p.from].end)
			}
		}
	}
	for i := max(0, len(a.shared)-slotSearch); i < len(a.shared); i++ {
		if s := &a.shared[i]; s.until < start && s.bytes == w.bytes {
			s.until = end
			return s.slot
		}
	}
	slot := a.newSlot(w.bytes)
	a.shared = append(a.shared, sharedSlot{slot, w.bytes, end})
	return slot
}

// tempSlot returns a slot that can hold a value until the end of the current set of moves.
func (a *spiller) tempSlot(reg mir.VReg) mir.SlotID {
	bytes, i := storedBytes(a.f.VRegs[reg].Type), a.tempsUsed
	for i < len(a.temps) && a.f.Frame.Slots[a.temps[i]].Size < int64(bytes) {
		i++
	}
	if i == len(a.temps) {
		a.temps = append(a.temps, a.newSlot(bytes))
	}
	a.tempsUsed = i + 1
	return a.temps[i]
}

// drop lets a value give up its register, by spilling it unless it is already stored or can be rematerialised.
func (a *spiller) drop(reg mir.VReg) {
	if v := &a.values[reg]; v.dirty {
		v.dirty = false
		a.noteEviction(reg, a.points[a.at].block, a.block.weight, int32(len(a.code)))
		a.makeStore(graph.Extend(&a.code), reg, v.unit)
	}
}

func (a *spiller) makeStore(inst *mir.Inst, reg mir.VReg, unit mir.Unit) {
	a.makeMove(inst, move{to: inSlot(a.slotOf(reg)), from: location(unit), value: reg, source: reg})
}

func (a *spiller) noteEviction(reg mir.VReg, block int32, weight float32, index int32) {
	if len(a.spills) == 0 {
		a.spillOf = graph.Cleared(a.spillOf, len(a.values))
	}
	if a.spillOf[reg].IsNone() {
		a.spills = append(a.spills, spill{value: reg, coldest: weight})
		a.spillOf[reg] = table.Some(int32(len(a.spills) - 1))
	}
	s := &a.spills[a.spillOf[reg].Index()]
	a.evictions = append(a.evictions, eviction{index, block, s.latest})
	s.latest, s.weight, s.coldest = table.Some(int32(len(a.evictions)-1)), s.weight+weight, min(s.coldest, weight)
}

// placeStores replaces each value's stores by one that dominates them, where that costs no more.
func (a *spiller) placeStores() {
	if len(a.spills) == 0 {
		return
	}
	a.renewBudget()
	a.source = 0
	for i := range a.spills {
		s := &a.spills[i]
		v := &a.values[s.value]
		before, unit, weight := v.born, v.bornIn, a.blockAt(v.def).weight
		if a.blockAt(v.def).frameless {
			weight = math.MaxFloat32
		}
		if weight > s.coldest {
			if b, in := a.coldestDominator(s); b != nil && b.weight < weight {
				before, unit, weight = b.body, in, b.weight
			}
		}
		if weight > s.weight {
			continue
		}
		store := graph.Extend(&a.lateStores)
		store.before = before
		a.makeStore(&store.inst, s.value, unit)
		for e := s.latest; e.IsSome(); e = a.evictions[e.Index()].previous {
			if index := a.evictions[e.Index()].index; index >= 0 {
				a.code[index].Op, a.blocks[a.evictions[e.Index()].block].patched = mir.OpNop, true
			} else {
				a.edgeCode[^index].Op = mir.OpNop
			}
		}
	}
	slices.SortStableFunc(a.lateStores, func(x, y lateStore) int { return int(x.before - y.before) })
}

// coldestDominator returns the best block below a value's definition that dominates its evictions and
// starts with the value in a unit, or nil.
func (a *spiller) coldestDominator(s *spill) (best *block, unit mir.Unit) {
	tree, forest := a.graph.Dominators(), a.graph.Loops()
	top := a.blockAt(a.values[s.value].def).id
	id, e := a.blocks[a.evictions[s.latest.Index()].block].id, s.latest
	for ; id != top && a.budget > 0; id = tree.Parent(id) {
		a.budget -= linkCost
		for e.IsSome() && tree.Dominates(id, a.blocks[a.evictions[e.Index()].block].id) {
			e = a.evictions[e.Index()].previous
		}
		if b := &a.blocks[forest.Index(id)]; e.IsNone() && !b.frameless && (best == nil || b.weight < best.weight) {
			if where := a.find(&b.in, s.value); where != 0 {
				best, unit = b, b.in.own(where)
			}
		}
	}
	return best, unit
}
