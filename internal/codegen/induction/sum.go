package induction

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/ir"
)

// sum is an address as base + terms + constant. All arithmetic wraps at 64 bits, as addresses do.
type sum struct {
	base     *ir.Value
	terms    [4]term
	count    int
	constant int64
	// cost counts the operations on the counter that an addressing mode cannot do.
	cost int
}

// term is value * by * times. Only value may be a counter, and by may be nil.
type term struct {
	value, by *ir.Value
	times     int64
	counts    bool
}

const maxDepth = 8

func isScale(times int64) bool { return times == 1 || times == 2 || times == 4 || times == 8 }

// counter returns the one term that changes, or nil if there are none or several.
func (s *sum) counter() (found *term) {
	for i := range s.terms[:s.count] {
		if s.terms[i].counts {
			if found != nil {
				return nil
			}
			found = &s.terms[i]
		}
	}
	return found
}

// takeSkew removes the terms that are whole multiples of the counter's variable factor, and returns that multiple.
// The copies of an unrolled loop over a column differ only in it.
func (s *sum) takeSkew() (skew int64) {
	factor := s.counter().by
	s.count = len(slices.DeleteFunc(s.terms[:s.count], func(t term) bool {
		skews := t.value == factor && t.by == nil
		if skews {
			skew += t.times
		}
		return skews
	}))
	return skew
}

func (s *sum) differsByConstant(other *sum) bool {
	return s.base == other.base && slices.Equal(s.terms[:s.count], other.terms[:other.count])
}

func (s *sum) add(t term) bool {
	if s.count == len(s.terms) {
		return false
	}
	if s.count > 0 || t.counts && (t.by != nil || !isScale(t.times)) {
		s.cost++
	}
	s.terms[s.count] = t
	s.count++
	return true
}

// addPointer reports whether pointer is linear in the loop's counters, and if so adds it to s.
func (r *Reducer) addPointer(s *sum, pointer *ir.Value, depth int) bool {
	if r.isInvariant(pointer) {
		s.base = pointer
		return true
	}
	gep := pointer.AsInstruction()
	if gep.Opcode() != ir.OpGetElementPtr || depth == maxDepth || !r.addPointer(s, gep.Operand(0), depth+1) {
		return false
	}
	for index, stride := range analysis.Terms(r.layout, gep) {
		if index == nil {
			s.constant += stride
		} else if index.Type() != ir.I64 || !r.addInteger(s, term{value: index, times: stride}, depth+1) {
			return false
		}
	}
	return true
}

// addInteger is addPointer for a term whose value is still to be taken apart.
func (r *Reducer) addInteger(s *sum, t term, depth int) bool {
	if number, ok := t.value.IntValue(); ok {
		if t.by == nil {
			s.constant += number * t.times
			return true
		}
		return s.add(term{value: t.by, times: number * t.times})
	}
	if r.isInvariant(t.value) {
		return s.add(t)
	}
	inst := t.value.AsInstruction()
	if t.counts = r.stepOf(inst) != nil; t.counts {
		return s.add(t)
	}
	if depth >= maxDepth || !inst.Opcode().IsBinary() {
		return false
	}
	left, right := inst.Operand(0), inst.Operand(1)
	number, isConstant := right.IntValue()
	part := func(value, by *ir.Value, times int64) bool {
		return r.addInteger(s, term{value: value, by: by, times: t.times * times}, depth+1)
	}
	switch opcode := inst.Opcode(); {
	case analysis.IsSum(inst):
		return part(left, t.by, 1) && part(right, t.by, 1)
	case opcode == ir.OpSub:
		return part(left, t.by, 1) && part(right, t.by, -1)
	case opcode == ir.OpShl:
		return isConstant && uint64(number) < 64 && part(left, t.by, 1<<number)
	case opcode != ir.OpMul:
		return false
	case isConstant:
		return part(left, t.by, number)
	case r.isInvariant(left):
		left, right = right, left
	}
	return t.by == nil && r.isInvariant(right) && part(left, right, 1)
}
