package vectorize

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// A Joiner is load-store-vectorizer, for a target that moves vectors but computes on scalars. It joins loads, and stores,
// of neighbouring addresses into aligned vectors. A joined load stands where the first was, and is read by
// extractelement. A joined store stands where the last was, and takes a chain of insertelement.
type Joiner struct {
	MaxBytes, MaxLanes int
	// Admits says whether an access may be joined, and Disjoint whether two pointers are into different memories.
	Admits   func(access *ir.Instruction) bool
	Disjoint func(x, y *ir.Value) bool

	neighbours
	group   []*ir.Instruction
	changed bool
}

// Run joins the accesses of a function.
func (j *Joiner) Run(f *edit.Function) bool {
	j.f, j.disjoint, j.changed = f, j.Disjoint, false
	for block := f.Body.Entry(); block != nil; block = block.Next() {
		for _, op := range [...]ir.Opcode{ir.OpLoad, ir.OpStore} {
			j.number(block)
			j.eachRun(block, op, j.Admits, j.joinFirst)
		}
	}
	return j.changed
}

// joinFirst joins as much of the start of a run as it can.
func (j *Joiner) joinFirst(run []reference) int {
	first, t := run[0], analysis.AccessedType(run[0].inst)
	j.group = j.group[:0]
	for _, r := range run[:min(len(run), j.MaxLanes, min(first.inst.Align(), j.MaxBytes)/int(first.size))] {
		if own := analysis.AccessedType(r.inst); own != t && !ir.IsValidCast(ir.OpBitCast, own, t) {
			break
		}
		j.group = append(j.group, r.inst)
	}
	for lanes := floorPowerOfTwo(len(j.group)); lanes > 1; lanes /= 2 {
		if group := j.group[:lanes]; j.canMeet(group, first.inst.Opcode() == ir.OpStore) && j.f.Allow() {
			j.join(group, t, first.size)
			return lanes
		}
	}
	return 1
}

func (j *Joiner) join(group []*ir.Instruction, elem *ir.Type, size int64) {
	b, t, align := &j.f.B, ir.VectorType(len(group), elem), group[0].Align()
	place, last := j.ends(group)
	if place.Opcode() == ir.OpStore {
		place = last
	}
	b.SetInsertBefore(place)
	before := place.Prev()
	// The place's own pointer is sure to be available there.
	pointer := b.PtrAdd(place.Pointer(), -size*int64(slices.Index(group, place)))
	if place.Opcode() == ir.OpStore {
		vector := ir.Poison(t)
		for i, store := range group {
			vector = b.InsertElement(vector, b.BitCast(store.Operand(0), elem), b.Int(ir.I32, int64(i)))
		}
		b.AlignedStore(vector, pointer, align)
	} else {
		vector := b.AlignedLoad(t, pointer, align)
		for i, load := range group {
			load.ReplaceAllUsesWith(b.BitCast(b.ExtractElement(vector, b.Int(ir.I32, int64(i))), load.Type()))
		}
	}
	for made := place.Prev(); made != before; made = made.Prev() {
		j.adopt(made, place)
	}
	for _, inst := range group {
		inst.Erase()
	}
	j.changed = true
}
