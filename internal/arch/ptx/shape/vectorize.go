package shape

import (
	"cmp"
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/ptx/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/ir"
)

const (
	maxVectorBytes = 16
	maxLanes       = 4
	// maxPending bounds the accesses that are compared with each other.
	maxPending = 64
)

// Vectorize joins loads, and stores, of neighbouring addresses. A joined load stands where the first
// was, and is read by extractelement. A joined store stands where the last was, and takes a chain of
// insertelement.
func (s *Shaper) Vectorize() {
	s.shortenChains()
	for _, block := range s.body.Blocks() {
		for inst := block.First(); inst != nil; inst = inst.Next() {
			switch {
			case isLoadOrStore(inst) && isel.IsSimple(inst):
				s.note(inst)
			case inst.Opcode().IsTerminator() || isel.HasEffects(inst):
				s.loads, s.stores = s.joinRuns(s.loads), s.joinRuns(s.stores)
			}
		}
	}
}

// shortenChains rebases a pointer that ends a long chain of constant steps, which each access would otherwise walk.
func (s *Shaper) shortenChains() {
	const longChain = 64
	for _, gep := range s.collect(s.isConstantStep) {
		steps := 0
		for inst := gep; inst != nil && steps < longChain && s.isConstantStep(inst); inst = inst.Pointer().AsInstruction() {
			steps++
		}
		if steps < longChain {
			continue
		}
		if base, offset := gep.StripAndAccumulateConstantOffsets(s.layout, true); base.Type() == gep.Type() {
			s.b.SetInsertBefore(gep)
			replace(gep, s.b.PtrAdd(base, offset))
		}
	}
}

func (s *Shaper) isConstantStep(inst *ir.Instruction) bool {
	if inst.Opcode() != ir.OpGetElementPtr {
		return false
	}
	_, constant := s.constantOffset(inst)
	return constant
}

// note adds an access to those that are waiting, once any that could not be moved past it are joined.
func (s *Shaper) note(inst *ir.Instruction) {
	a := access{inst: inst, typ: accessedType(inst)}
	a.base, a.offset = inst.Pointer().StripAndAccumulateConstantOffsets(s.layout, true)
	a.size = s.layout.StoreSize(a.typ)
	if len(s.stores) == maxPending || slices.ContainsFunc(s.stores, a.mayAlias) {
		s.stores = s.joinRuns(s.stores)
	}
	// A later load of any base that is waiting might move up past this store.
	if len(s.loads) == maxPending || inst.Opcode() == ir.OpStore && slices.ContainsFunc(s.loads, a.sharesSpace) {
		s.loads = s.joinRuns(s.loads)
	}
	switch {
	case machine.SpaceOf(a.base) == machine.Param:
	case inst.Opcode() == ir.OpStore:
		s.stores = append(s.stores, a)
	default:
		s.loads = append(s.loads, a)
	}
}

func (a access) sharesSpace(b access) bool {
	x, y := machine.SpaceOf(a.base), machine.SpaceOf(b.base)
	return x == y || x == machine.Generic || y == machine.Generic
}

func (a access) mayAlias(b access) bool {
	if a.base == b.base {
		return a.overlaps(b)
	}
	return a.sharesSpace(b)
}

// joinRuns joins what it can of accesses that are in program order, and returns the list emptied.
func (s *Shaper) joinRuns(waiting []access) []access {
	for rest := waiting; len(rest) > 1; {
		base, group := rest[0].base, s.accesses[:0]
		rest = slices.DeleteFunc(rest, func(a access) bool {
			if a.base == base {
				group = append(group, a)
			}
			return a.base == base
		})
		slices.SortStableFunc(group, func(a, b access) int { return cmp.Compare(a.offset, b.offset) })
		for s.accesses = group; len(group) > 1; {
			n := runLength(group)
			if n > 1 {
				s.joinRun(group[:n])
			}
			group = group[n:]
		}
	}
	return waiting[:0]
}

// runLength returns how many of the sorted accesses, from the first, make one aligned vector.
func runLength(sorted []access) int {
	first, n := sorted[0], 1
	most := min(len(sorted), maxLanes, min(first.inst.Align(), maxVectorBytes)/int(first.size))
	for n < most && sorted[n].offset == first.offset+int64(n)*first.size &&
		(sorted[n].typ == first.typ || ir.IsValidCast(ir.OpBitCast, sorted[n].typ, first.typ)) {
		n++
	}
	return max(n&^1, 1)
}

func (s *Shaper) joinRun(run []access) {
	first, isStore := run[0], run[0].inst.Opcode() == ir.OpStore
	place := first.inst
	for _, a := range run[1:] {
		if a.inst.ComesBefore(place) != isStore {
			place = a.inst
		}
	}
	s.b.SetInsertBefore(place)
	// The place's own pointer is sure to be available there.
	at := run[slices.IndexFunc(run, func(a access) bool { return a.inst == place })]
	t, pointer := ir.VectorType(len(run), first.typ), s.b.PtrAdd(place.Pointer(), first.offset-at.offset)
	if isStore {
		v := ir.Poison(t)
		for i, a := range run {
			v = s.b.InsertElement(v, s.b.BitCast(a.inst.Operand(0), first.typ), s.b.Int(ir.I32, int64(i)))
		}
		s.b.AlignedStore(v, pointer, first.inst.Align())
	} else {
		v := s.b.AlignedLoad(t, pointer, first.inst.Align())
		for i, a := range run {
			lane := s.b.BitCast(s.b.ExtractElement(v, s.b.Int(ir.I32, int64(i))), a.typ)
			a.inst.ReplaceAllUsesWith(lane)
			s.rebase(a.inst.AsValue(), lane)
		}
	}
	for _, a := range run {
		a.inst.Erase()
	}
}

// rebase keeps the waiting accesses in step when the pointer that they are based on is replaced.
func (s *Shaper) rebase(old, replacement *ir.Value) {
	for _, waiting := range [...][]access{s.loads, s.stores} {
		for i := range waiting {
			if waiting[i].base == old {
				waiting[i].base = replacement
			}
		}
	}
}
