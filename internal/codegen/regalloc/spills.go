package regalloc

import (
	"math"
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

type spiller struct {
	spills     []spill
	spillOf    []int32 // by value, if there are spills: one more than an index in them, or zero
	evictions  []eviction
	lateStores []lateStore
	// shared is the slots that webs may take over from each other, and temps those that moves use.
	shared []sharedSlot
	temps  []mir.SlotID
}

// spill sums up the stores of one value.
type spill struct {
	value           mir.VReg
	latest          int32 // one more than an index in evictions
	weight, coldest float32
}

// eviction is a store that the scan made as a value left its register.
type eviction struct {
	// index is its place in the code, or the complement of its place in the edges' code.
	index    int32
	block    int32
	previous int32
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

func (s *spiller) resetSpills() {
	s.spills, s.evictions, s.lateStores = s.spills[:0], s.evictions[:0], s.lateStores[:0]
	s.shared, s.temps = s.shared[:0], s.temps[:0]
}

// storedBytes returns the size of the store that spills a value.
func storedBytes(typ mc.Type) int32 { return 1 << bits.Len(uint(max(typ.Bytes(), 4)-1)) }

func slotAlign(bytes int32) int32 { return min(bytes, 16) }

func (a *Allocator) newSlot(bytes int32) mir.SlotID {
	return a.f.Frame.NewSlot(mir.Slot{Size: int64(bytes), Align: uint32(slotAlign(bytes)), Kind: mir.SpillSlot})
}

// slotSearch is how many slots are looked at for one to reuse.
const slotSearch = 128

// slotOf returns the slot of a value's web.
func (a *Allocator) slotOf(reg mir.VReg) mir.SlotID {
	w := a.webOf(reg)
	if w.slot == 0 {
		a.needRange(reg)
		w.slot = a.findSlot(w) + 1
	}
	return w.slot - 1
}

func (a *Allocator) findSlot(w *web) mir.SlotID {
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
func (a *Allocator) tempSlot(reg mir.VReg) mir.SlotID {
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

// drop makes sure that a value can do without its register.
func (a *Allocator) drop(reg mir.VReg) {
	if v := &a.values[reg]; v.dirty {
		v.dirty = false
		a.noteEviction(reg, a.points[a.at].block, a.block.weight, int32(len(a.code)))
		a.makeStore(graph.Extend(&a.code), reg, v.unit)
	}
}

func (a *Allocator) makeStore(inst *mir.Inst, reg mir.VReg, unit mir.Unit) {
	a.makeMove(inst, move{to: inSlot(a.slotOf(reg)), from: location(unit), value: reg, source: reg})
}

func (a *Allocator) noteEviction(reg mir.VReg, block int32, weight float32, index int32) {
	if len(a.spills) == 0 {
		a.spillOf = graph.Cleared(a.spillOf, len(a.values))
	}
	if a.spillOf[reg] == 0 {
		a.spills = append(a.spills, spill{value: reg, coldest: weight})
		a.spillOf[reg] = int32(len(a.spills))
	}
	s := &a.spills[a.spillOf[reg]-1]
	a.evictions = append(a.evictions, eviction{index, block, s.latest})
	s.latest, s.weight, s.coldest = int32(len(a.evictions)), s.weight+weight, min(s.coldest, weight)
}

// placeStores replaces each value's stores by one that dominates them, where that costs no more.
func (a *Allocator) placeStores() {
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
		for e := s.latest; e != 0; e = a.evictions[e-1].previous {
			if index := a.evictions[e-1].index; index >= 0 {
				a.code[index].Op, a.blocks[a.evictions[e-1].block].patched = mir.OpNop, true
			} else {
				a.edgeCode[^index].Op = mir.OpNop
			}
		}
	}
	slices.SortStableFunc(a.lateStores, func(x, y lateStore) int { return int(x.before - y.before) })
}

// coldestDominator returns the best block below a value's definition that dominates its evictions and
// starts with the value in a unit, or nil.
func (a *Allocator) coldestDominator(s *spill) (best *block, unit mir.Unit) {
	tree, forest := a.graph.Dominators(), a.graph.Loops()
	top := a.blockAt(a.values[s.value].def).id
	id, e := a.blocks[a.evictions[s.latest-1].block].id, s.latest
	for ; id != top && a.budget > 0; id = tree.Parent(id) {
		a.budget -= linkCost
		for e != 0 && tree.Dominates(id, a.blocks[a.evictions[e-1].block].id) {
			e = a.evictions[e-1].previous
		}
		if b := &a.blocks[forest.Index(id)]; e == 0 && !b.frameless && (best == nil || b.weight < best.weight) {
			if where := a.find(&b.in, s.value); where != 0 {
				best, unit = b, b.in.own(where)
			}
		}
	}
	return best, unit
}
