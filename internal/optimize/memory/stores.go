// Package memory removes the stores and copies that a program does not need.
//
// It touches only plain accesses. It assumes that no other thread reads memory without synchronising, that a caller may
// look at memory after an exception or a call that never returns, and that an alloca is dead after its function.
package memory

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// StoreEliminator is the pass dse. It erases each store that every path overwrites, or lets die, before reading it.
type StoreEliminator struct {
	f *edit.Function
	// steps lists the instructions that matter, by block.
	steps  []step
	blocks []blockSteps // by ID
	// writes counts the writes through each root, by a hash.
	writes  [256]uint8
	pending []*ir.Block
	round   int32
	// pieces has a bit for each byte of the store in hand that narrower stores in its own block have yet to overwrite.
	pieces uint64
}

// step is an instruction that may read memory, write it or leave the function.
type step struct {
	inst *ir.Instruction
	// location is what a load or store accesses, or what a call is sure to overwrite. It may have no root.
	location analysis.Location
	summary  analysis.Summary
}

type blockSteps struct{ start, end, round int32 }

func (e *StoreEliminator) counter(l *analysis.Location) *uint8 {
	return &e.writes[uint8(l.Root.ID()*37+int(l.Offset>>2))]
}

// Run removes dead stores.
func (e *StoreEliminator) Run(f *edit.Function) (changed bool) {
	if f.ReturnsTwice {
		return false
	}
	e.f, e.steps, e.blocks, e.writes, e.round = f, e.steps[:0], graph.Cleared(e.blocks, f.Body.NumBlockIDs()), [256]uint8{}, 0
	f.Forget()
	blocky := false
	for block := f.Body.Entry(); block != nil; block = block.Next() {
		e.blocks[block.ID()].start = int32(len(e.steps))
		for inst := block.First(); inst != nil; inst = inst.Next() {
			if op := inst.Opcode(); !analysis.IsComputation(op) && op != ir.OpPhi && op != ir.OpBr && op != ir.OpAlloca {
				blocky = e.add(inst) || blocky
			}
		}
		e.blocks[block.ID()].end = int32(len(e.steps))
	}
	for i := range e.steps {
		s := &e.steps[i]
		if l := &s.location; l.Root == nil || s.inst.Opcode() == ir.OpLoad || s.inst.IsCall() && !analysis.IsBlockOperation(s.inst) ||
			!blocky && !l.IsLocal() && *e.counter(l) < 2 {
			continue
		}
		if (s.inst.IsCall() || analysis.IsPlainAccess(s.inst)) && e.isDead(int32(i)) && f.Allow() {
			f.ObscureObject(s.location.Root, s.inst.Next())
			s.inst.Erase()
			changed = true
		}
	}
	f.Spans = nil
	return changed
}

// add lists an instruction, and reports whether it overwrites or frees a whole range.
func (e *StoreEliminator) add(inst *ir.Instruction) bool {
	s := graph.Extend(&e.steps)
	s.inst, s.location.Root = inst, nil
	switch op := inst.Opcode(); {
	case op == ir.OpStore:
		e.f.LocateIn(&s.location, inst)
		count := e.counter(&s.location)
		*count = min(*count+1, 2)
	case inst.IsCall():
		if s.summary = e.f.Call(inst); analysis.IsBlockOperation(inst) {
			s.location = e.f.Argument(inst, 0)
			return true
		} else if inst.Intrinsic() == ir.IntrinsicLifetimeEnd || s.summary.Library.Frees() {
			s.location = e.f.Bytes(inst.Arg(0), analysis.Anywhere)
			return !s.location.IsLocal()
		}
	}
	return false
}

type fate uint8

const (
	undecided fate = iota
	dead
	live
)

// mostSteps bounds the search for one store.
const mostSteps = 96

func (e *StoreEliminator) isDead(index int32) bool {
	f, store := e.f, &e.steps[index]
	l, block, left := &store.location, store.inst.Block(), mostSteps
	hidden, whole := f.DiesOnReturn(l), l.Whole()
	e.round++
	if e.pieces = 0; l.Size > 0 && l.Size <= 64 {
		e.pieces = analysis.Mask(int(l.Size))
	}
	e.pending, f.Spans = e.pending[:0], nil
	for start := index + 1; ; {
		outcome := undecided
		for i := start; i < e.blocks[block.ID()].end && outcome == undecided; i++ {
			if left--; left < 0 {
				return false
			}
			s, place := &e.steps[i], l
			if s.location.Root == nil && s.inst.Opcode() == ir.OpLoad { // most are never reached
				f.LocateIn(&s.location, s.inst)
			}
			if f.Spans != nil && l.Root != l.Object && (s.inst.IsCall() || s.location.Root != l.Root) {
				place = &whole // the search may have gone round a loop, where an index has moved on
			}
			outcome = e.meet(s, place, hidden, i == index)
		}
		if outcome == live {
			return false
		}
		for i := 0; outcome == undecided && i < block.Last().NumSuccessors(); i++ {
			next := block.Last().Successor(i)
			// Beyond the definition of the address, its name means another place.
			if root := l.Root.AsInstruction(); root != nil && root.Block() == next {
				return false
			} else if left--; e.blocks[next.ID()].round != e.round {
				e.blocks[next.ID()].round, e.pending = e.round, append(e.pending, next)
			}
		}
		if len(e.pending) == 0 || left < 0 {
			return len(e.pending) == 0
		}
		block, f.Spans, e.pieces = edit.Pop(&e.pending), spansAny, 0
		start = e.blocks[block.ID()].start
	}
}

func spansAny(*ir.Instruction) bool { return true }

// meet says what a later step means for a store to l. A hidden location cannot be seen once the function has ended.
func (e *StoreEliminator) meet(s *step, l *analysis.Location, hidden, isItself bool) fate {
	f, inst := e.f, s.inst
	switch op := inst.Opcode(); {
	case inst.Block() == nil || op == ir.OpSwitch:
	case isItself:
		return live // a loop that may never end must still show its stores to a debugger or a signal handler
	case op == ir.OpLoad || op == ir.OpStore:
		if op == ir.OpStore && analysis.IsPlainAccess(inst) {
			if s.location.Covers(l) {
				return dead
			} else if e.pieces != 0 && l.Covers(&s.location) {
				if e.pieces &^= analysis.Mask(int(s.location.Size)) << (s.location.Offset - l.Offset); e.pieces == 0 {
					return dead
				}
			}
		} else if f.AccessTouches(&s.location, l) != ir.AccessNone || inst.IsVolatile() && !hidden {
			return live
		}
	case inst.IsCall():
		if s.location.Root != nil && s.location.Size == analysis.Anywhere && s.location.Root == l.Object && s.location.Offset == 0 && (l.Root == l.Object || l.IsIdentified()) {
			return dead
		} else if !hidden && !s.summary.Traits.Has(analysis.NoUnwind|analysis.WillReturn) || f.CallTouches(inst, &s.summary, l)&ir.AccessRead != 0 {
			return live
		} else if s.location.Root != nil && s.location.Covers(l) {
			return dead
		}
	case op == ir.OpUnreachable, hidden && (op == ir.OpRet || op == ir.OpResume):
		return dead
	case op == ir.OpRet || op == ir.OpResume || f.Touches(inst, l) != ir.AccessNone || inst.MayThrow():
		return live
	}
	return undecided
}
