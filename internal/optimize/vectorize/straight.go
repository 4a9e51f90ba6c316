package vectorize

// This file finds the seeds of straight-line code: lists of values that would be useful as one vector.

import (
	"cmp"
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/optimize/estimate"
	"github.com/lathe-ir/lathe/ir"
)

const (
	leastReduced = 4
	maxReduced   = 64
)

// Straight is slp-vectorizer. Within a block, it makes vectors of neighbouring stores, of a loop's accumulators, of the terms of a reduction,
// and of the lanes that are inserted into a vector, along with as much of what computes them as is alike. The zero value is ready.
type Straight struct {
	neighbours
	tree
	target    *estimate.Target
	estimator estimate.Estimator
	block     *ir.Block
	seeds     []*ir.Instruction
	terms     []term
	changed   bool
}

// Run vectorises the blocks of a function.
func (s *Straight) Run(f *edit.Function, target *estimate.Target) bool {
	if !target.HasVectors() || f.Body.Function().Attributes.Has(ir.AttrNoImplicitFloat) {
		return false
	}
	s.f, s.target, s.changed = f, target, false
	for s.block = f.Body.Entry(); s.block != nil; s.block = s.block.Next() {
		stores, steps, inserts := 0, 0, 0
		for inst := s.block.First(); inst != nil; inst = inst.Next() {
			switch op := inst.Opcode(); {
			case op == ir.OpStore:
				stores++
			case op == ir.OpInsertElement:
				inserts++
			case op.IsBinary() || op == ir.OpCall:
				steps++
			}
		}
		if stores < 2 && inserts < 2 && steps < leastReduced-1 {
			continue
		}
		if s.number(s.block); stores > 1 {
			s.eachRun(s.block, ir.OpStore, storesLane, s.tryStores)
		}
		if s.block.First().Opcode() == ir.OpPhi {
			s.tryAccumulators()
		}
		// A rewrite erases only what comes before its root.
		for inst := range s.block.Instructions() {
			if inst.Opcode() == ir.OpInsertElement {
				s.tryInserts(inst)
			} else if steps >= leastReduced-1 {
				s.tryReduction(inst)
			}
		}
	}
	return s.changed
}

func storesLane(store *ir.Instruction) bool {
	t := store.Operand(0).Type()
	return isLane(t) && t != ir.I1 && store.Pointer().Type() == ir.Ptr
}

// tryStores vectorises the start of a run, as wide as pays.
func (s *Straight) tryStores(run []reference) int {
	t := run[0].inst.Operand(0).Type()
	alike := 1
	for alike < len(run) && run[alike].inst.Operand(0).Type() == t {
		alike++
	}
	for lanes := floorPowerOfTwo(min(alike, s.target.VectorBits/bitsOf(t))); lanes > 1 && lanes*bitsOf(t) >= 32; lanes /= 2 {
		s.reset()
		s.seeds = s.seeds[:0]
		values := s.newList(lanes)
		for i, r := range run[:lanes] {
			s.seeds, values[i] = append(s.seeds, r.inst), r.inst.Operand(0)
		}
		root := s.grow(values, 0)
		if s.bundles[root].kind == gathered && !isConstantList(values) && !isSplat(values) || !s.canMeet(s.seeds, true) {
			continue
		}
		_, last := s.ends(s.seeds)
		s.emitTree(last)
		store := s.f.B.AlignedStore(s.emit(root), run[0].inst.Pointer(), run[0].inst.Align())
		shareTypeTag(store, s.seeds)
		if s.settle(last, nil) {
			return lanes
		}
	}
	return 1
}

// shareTypeTag gives a vector access the !tbaa of the scalar ones, if they agree.
func shareTypeTag(vector *ir.Instruction, scalars []*ir.Instruction) {
	tag := scalars[0].AttachmentRef(ir.AttachTBAA)
	if !slices.ContainsFunc(scalars, func(inst *ir.Instruction) bool { return inst.AttachmentRef(ir.AttachTBAA) != tag }) {
		vector.SetAttachment(ir.AttachTBAA, tag)
	}
}

// tryInserts vectorises the lanes of a vector that a chain of insertelement fills.
func (s *Straight) tryInserts(last *ir.Instruction) {
	t := last.Type()
	if t.Kind() != ir.TypeVector || t.Len() < 2 || t.Len() > maxReduced || !isLane(t.Elem()) ||
		last.HasOneUse() && edit.Made(last.FirstUse().User().AsValue(), ir.OpInsertElement) != nil {
		return
	}
	s.reset()
	s.seeds = s.seeds[:0]
	values := s.newList(t.Len())
	for link := last; len(s.seeds) < t.Len(); link = edit.Made(link.Operand(0), ir.OpInsertElement) {
		if link == nil || link.Block() != s.block || link != last && !link.HasOneUse() {
			return
		}
		lane, ok := link.Operand(2).UintValue()
		if !ok || lane >= uint64(t.Len()) || values[lane] != nil {
			return
		}
		s.seeds, values[lane] = append(s.seeds, link), link.Operand(1)
	}
	if root := s.grow(values, 0); s.bundles[root].kind != gathered {
		s.emitTree(last)
		s.settle(last, s.emit(root))
	}
}

// A term is an operand of a reduction, with what it is sorted by.
type term struct {
	value  *ir.Value
	op     ir.Opcode
	offset int64
}

// stepOf returns how inst combines two values, if that may be done in any order.
func stepOf(inst *ir.Instruction) (c combiner, ok bool) {
	if op := inst.Opcode(); op.IsBinary() {
		c = combiner{reduce: reductionOf(op), op: op}
	} else if op == ir.OpCall {
		c.reduce = reductionOfIntrinsic(inst.Intrinsic())
	}
	if c.flags = inst.Flags() & ir.FlagFast; c.reduce == ir.NotIntrinsic || !isLane(inst.Type()) || inst.Type() == ir.I1 {
		return c, false
	}
	return c, inst.Type().IsInt() || c.op != ir.OpInvalid && c.flags.Has(ir.FlagReassoc|ir.FlagNSZ) || c.op == ir.OpInvalid && c.flags.Has(ir.FlagNNaN|ir.FlagNSZ)
}

// tryReduction vectorises the terms of the tree of like operations that ends at root.
func (s *Straight) tryReduction(root *ir.Instruction) {
	c, ok := stepOf(root)
	if !ok {
		return
	}
	continues := func(inst *ir.Instruction) bool {
		if inst == nil || inst.Block() != s.block || inst.Opcode() != root.Opcode() {
			return false
		}
		step, ok := stepOf(inst)
		return ok && step.reduce == c.reduce
	}
	if root.HasOneUse() && continues(root.FirstUse().User().AsInstruction()) {
		return
	}
	s.seeds, s.terms = append(s.seeds[:0], root), s.terms[:0]
	for i := 0; i < len(s.seeds); i++ {
		c.flags &= s.seeds[i].Flags()
		for _, x := range [...]*ir.Value{s.seeds[i].Operand(1), s.seeds[i].Operand(0)} {
			if inst := x.AsInstruction(); len(s.seeds) < maxReduced && x.HasOneUse() && continues(inst) {
				s.seeds = append(s.seeds, inst)
			} else {
				s.terms = append(s.terms, term{value: x})
			}
		}
	}
	if len(s.terms) < leastReduced {
		return
	}
	start, count := s.sortTerms()
	if count = floorPowerOfTwo(count); count < leastReduced {
		return
	}
	s.reset()
	values := s.newList(count)
	for i := range values {
		values[i] = s.terms[start+i].value
	}
	top := s.grow(values, 0)
	if !slices.ContainsFunc(s.bundles, func(b bundle) bool { return b.isLoaded() || b.kind == extracted }) {
		return
	}
	s.emitTree(root)
	total := reduceLanes(s.f, &c, s.emit(top), identity(c.op, root.Type()))
	for _, t := range slices.Delete(s.terms, start, start+count) {
		total = emitLike(s.f, root, root.Opcode(), c.flags, root.Type(), []*ir.Value{total, t.value})
	}
	s.settle(root, total)
}

// sortTerms puts the terms with one opcode together, in the order of the memory that they read, and returns the largest such group.
func (s *Straight) sortTerms() (start, count int) {
	var first *ir.Instruction
	slices.Reverse(s.terms)
	for i := range s.terms {
		t := &s.terms[i]
		inst := t.value.AsInstruction()
		if inst == nil || inst.Block() != s.block {
			continue
		}
		t.op = inst.Opcode()
		for depth := 0; inst != nil && inst.Opcode() != ir.OpLoad && inst.NumOperands() > 0 && depth < maxTreeDepth; depth++ {
			inst = inst.Operand(0).AsInstruction()
		}
		if inst != nil && analysis.IsPlainAccess(inst) {
			first = cmp.Or(first, inst)
			if offset, ok := s.distance(first, inst); ok {
				t.offset = offset
			}
		}
	}
	slices.SortStableFunc(s.terms, func(a, b term) int { return cmp.Or(cmp.Compare(a.op, b.op), cmp.Compare(a.offset, b.offset)) })
	for i, j := 0, 0; i < len(s.terms); i = j {
		for j < len(s.terms) && s.terms[j].op == s.terms[i].op {
			j++
		}
		if j-i > count && s.terms[i].op != ir.OpInvalid {
			start, count = i, j-i
		}
	}
	return start, count
}
