// Package sroa takes variables out of memory. It splits each alloca whose address does not escape into pieces, at the
// bounds of its accesses, and turns the pieces into SSA values.
//
// It assumes that an alloca whose every use is a plain access at a constant offset cannot be reached in any other way, so
// only those accesses see its bytes. It leaves alone a function that calls setjmp.
package sroa

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// Splitter is the pass sroa.
type Splitter struct {
	// Chunks lets a small variable that is only copied live in vectors. That hides its fields, so it is for the last run.
	Chunks bool

	f        *edit.Function
	promoter Promoter
	queue    []*ir.Instruction
	queued   []bool // by ID

	// These describe the alloca in hand.
	alloca   *ir.Instruction
	size     int64
	accesses []access
	// addresses lists its getelementptrs, each after its base.
	addresses []address
	hints     []*ir.Use
	cuts      []int64
	pieces    []piece
	declares  map[*ir.Value][]declaration
}

type address struct {
	pointer *ir.Instruction
	offset  int64
}

// access is one instruction's use of some of the alloca's bytes.
type access struct {
	inst       *ir.Instruction
	start, end int64
	// typ is nil for a memcpy, memmove or memset, and operand says which of its arguments is the alloca.
	typ     *ir.Type
	operand int
}

// Run splits and promotes until nothing is left to gain. A promoted pointer may be the only copy of another alloca's address.
func (s *Splitter) Run(f *edit.Function) bool {
	const mostRounds = 4
	if f.ReturnsTwice {
		return false
	}
	s.f, s.promoter.Vetted = f, true
	changed := s.promoter.Run(f)
	for round := 0; round < mostRounds && s.splitAll(); round++ {
		if changed = true; !s.promoter.Run(f) {
			break
		}
	}
	return changed
}

func (s *Splitter) splitAll() (changed bool) {
	s.queue, s.declares = slices.AppendSeq(s.queue[:0], s.f.Body.Allocas()), nil
	if len(s.queue) == 0 {
		return false
	}
	s.queued = graph.Cleared(s.queued, s.f.Body.NumValues())
	for _, alloca := range s.queue {
		s.queued[alloca.ID()] = true
	}
	// Copies pass their cuts from one alloca to the next, which could go round and round.
	limit := 8*len(s.queue) + 64
	for i := 0; i < len(s.queue) && i < limit; i++ {
		s.alloca = s.queue[i]
		s.queued[s.alloca.ID()] = false
		changed = s.alloca.Block() != nil && s.split() || changed
	}
	if changed {
		s.f.Forget()
	}
	return changed
}

// revisit has the alloca that a pointer leads into looked at again, since its accesses have changed.
func (s *Splitter) revisit(pointer *ir.Value) {
	root, _ := analysis.StripOffsets(s.f.Layout, pointer)
	if alloca := edit.Made(root, ir.OpAlloca); alloca != nil {
		if missing := alloca.ID() + 1 - len(s.queued); missing > 0 {
			s.queued = append(s.queued, make([]bool, missing)...)
		}
		if !s.queued[alloca.ID()] {
			s.queued[alloca.ID()], s.queue = true, append(s.queue, alloca)
		}
	}
}

func (s *Splitter) split() (changed bool) {
	var sized bool
	if s.size, sized = s.alloca.AllocationSize(s.f.Layout); !sized || s.alloca.Flags() != 0 {
		return false
	}
	for {
		if !s.collect() {
			return changed
		} else if !s.splitAggregates() {
			break
		}
		changed = true
	}
	if !s.partition() || !s.f.Allow() {
		return changed
	}
	s.rewrite()
	return true
}

// collect lists the alloca's accesses, and reports whether those are all its uses.
func (s *Splitter) collect() bool {
	s.accesses, s.hints, s.addresses = s.accesses[:0], s.hints[:0], append(s.addresses[:0], address{s.alloca, 0})
	for i := 0; i < len(s.addresses); i++ {
		at := s.addresses[i]
		for use := at.pointer.FirstUse(); use != nil; use = use.Next() {
			if !s.note(use, at.offset) {
				return false
			}
		}
	}
	return true
}

func (s *Splitter) note(use *ir.Use, offset int64) bool {
	inst := use.User().AsInstruction()
	a := access{inst: inst, start: offset}
	switch op := inst.Opcode(); {
	case op == ir.OpGetElementPtr:
		step, ok := analysis.ConstantOffset(s.f.Layout, inst)
		s.addresses = append(s.addresses, address{inst, offset + step})
		return ok
	case analysis.IsPlainAccess(inst) && (op == ir.OpLoad || use.Index() == 1):
		a.typ = analysis.AccessedType(inst)
		if a.end = offset + s.f.Layout.StoreSize(a.typ); a.typ.Kind() == ir.TypeScalableVector {
			return false
		}
	case op != ir.OpCall:
		return false
	case analysis.IsHint(inst):
		s.hints = append(s.hints, use)
		return true
	case analysis.IsBlockOperation(inst):
		a.operand, a.end = use.Index(), offset+analysis.BlockSize(inst)
		if analysis.IsCopy(inst) {
			if other, _ := analysis.StripOffsets(s.f.Layout, inst.Arg(1-a.operand)); other == s.alloca.AsValue() {
				return false
			}
		}
	default:
		return false
	}
	s.accesses = append(s.accesses, a)
	return offset >= 0 && a.end >= offset && a.end <= s.size
}

// splitAggregates takes apart the loads and stores of whole structs and arrays.
func (s *Splitter) splitAggregates() (changed bool) {
	for _, a := range s.accesses {
		if a.typ != nil && edit.IsSmallAggregate(a.typ) && s.f.Allow() {
			s.f.SplitAccess(a.inst)
			changed = true
		}
	}
	return changed
}
