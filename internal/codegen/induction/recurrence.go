package induction

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// A recurrence is a chain of dependencies from a phi of the loop's header to that phi's next value, other than a
// counter's. Iterations cannot overlap on it, so its latency bounds the loop however wide the processor is.

// A shortener takes work off the recurrences of one loop after another. It moves no access to memory, and gives
// new instructions no flags, so they are poison no more often than the old ones.
type shortener struct {
	*Reducer
	// links is by value ID. An entry is for this loop only if it has this loop's stamp.
	links []link
	stamp uint32
	stack []*ir.Instruction
	// selects are those that would be quicker as branches.
	selects []*ir.Instruction
}

// A link is an instruction that the next value of some recurrence depends on.
type link struct {
	stamp uint32
	// ready is roughly the cycle of an iteration in which its result is there. It is zero if the result depends on no
	// recurrence, since the processor can then work ahead.
	ready int32
}

func (s *shortener) linkOf(inst *ir.Instruction) *link {
	if inst == nil || inst.ID() >= len(s.links) || s.links[inst.ID()].stamp != s.stamp {
		return nil
	}
	return &s.links[inst.ID()]
}

func (s *shortener) ready(v *ir.Value) int32 {
	if link := s.linkOf(v.AsInstruction()); link != nil {
		return link.ready
	}
	return 0
}

func (s *shortener) setLink(inst *ir.Instruction, ready int32) {
	for inst.ID() >= len(s.links) {
		*graph.Extend(&s.links) = link{}
	}
	s.links[inst.ID()] = link{s.stamp, ready}
}

// time notes when the result of an instruction is ready, and returns that result.
func (s *shortener) time(v *ir.Value) *ir.Value {
	inst, ready := v.AsInstruction(), int32(0)
	if inst == nil {
		return v
	}
	for i := range inst.NumOperands() {
		ready = max(ready, s.ready(inst.Operand(i)))
	}
	if ready > 0 {
		ready += analysis.Latency(inst)
	}
	s.setLink(inst, ready)
	return v
}

// findLinks marks the links of the loop, and reports whether it has any.
func (s *shortener) findLinks() (found bool) {
	if s.stamp++; s.stamp == 0 {
		s.links, s.stamp = s.links[:0], 1
	}
	reach := func(v *ir.Value) {
		inst := v.AsInstruction()
		if !s.isInvariant(v) && s.linkOf(inst) == nil && !s.isHeaderPhi(inst) {
			s.setLink(inst, 0)
			s.stack, found = append(s.stack, inst), true
		}
	}
	for phi := range s.header.Phis() {
		if s.nextOf(phi) == nil && !phi.Type().IsVector() {
			s.setLink(phi, 1)
			reach(phi.IncomingFor(s.latch))
		}
	}
	for len(s.stack) > 0 {
		inst := s.stack[len(s.stack)-1]
		s.stack = s.stack[:len(s.stack)-1]
		for i := range inst.NumOperands() {
			reach(inst.Operand(i))
		}
	}
	return found
}

func (s *shortener) isHeaderPhi(inst *ir.Instruction) bool {
	return inst.Opcode() == ir.OpPhi && inst.Block() == s.header
}

// shorten rewrites the arithmetic of the loop that the Reducer has entered, and lists its selects that should be branches.
func (s *shortener) shorten(blocks []*ir.Block) {
	if !s.findLinks() {
		return
	}
	for _, index := range s.loops.Blocks(s.loop) {
		for inst := range blocks[index].Instructions() {
			if s.linkOf(inst) == nil || s.isHeaderPhi(inst) {
				continue
			}
			if s.time(inst.AsValue()); s.ready(inst.AsValue()) == 0 {
				continue
			}
			switch op := inst.Opcode(); {
			case op == ir.OpSelect:
				s.considerBranch(inst)
			case !inst.Type().IsInt() || inst.Type() == ir.I1:
			case op == ir.OpMul:
				s.multiplyByShifting(inst)
			case op == ir.OpAdd || op == ir.OpSub || op == ir.OpXor:
				_ = s.reassociate(inst, 0) || s.reassociate(inst, 1)
			}
		}
	}
}

// multiplyByShifting turns x * 31 into (x << 5) - x, and likewise for the other neighbours of a power of two. It
// leaves the smallest factors, which take one instruction.
func (s *shortener) multiplyByShifting(product *ir.Instruction) {
	x := product.Operand(0)
	factor, ok := product.Operand(1).IntValue()
	op, power := ir.OpAdd, uint64(factor)-1
	if factor&2 != 0 {
		op, power = ir.OpSub, uint64(factor)+1
	}
	if !ok || factor < 7 || factor == 9 || bits.OnesCount64(power) != 1 {
		return
	}
	s.b.SetInsertBefore(product)
	shifted := s.time(s.b.Shl(x, s.b.Int(x.Type(), int64(bits.TrailingZeros64(power)))))
	product.ReplaceAllUsesWith(s.time(s.b.Binary(op, shifted, x)))
	product.Erase()
}

// An addend is a value with its sign in a sum.
type addend struct {
	value   *ir.Value
	negated bool
}

func addendOf(inst *ir.Instruction, i int, negated bool) addend {
	return addend{inst.Operand(i), negated != (i == 1 && inst.Opcode() == ir.OpSub)}
}

// reassociate turns (late + a) + b into late + (a + b), if a and b are ready first. The inner sum is that operand of
// outer. It does the same with differences and with xor, and reports whether it did.
func (s *shortener) reassociate(outer *ir.Instruction, operand int) bool {
	inner, op := outer.Operand(operand).AsInstruction(), ir.OpAdd
	if outer.Opcode() == ir.OpXor {
		op = ir.OpXor
	}
	if inner == nil || !inner.HasOneUse() || inner.Block() != outer.Block() || inner.Opcode() != op && (op != ir.OpAdd || inner.Opcode() != ir.OpSub) {
		return false
	}
	negated := addendOf(outer, operand, false).negated
	late, a, b := addendOf(inner, 0, negated), addendOf(inner, 1, negated), addendOf(outer, 1-operand, false)
	if s.ready(a.value) > s.ready(late.value) {
		late, a = a, late
	}
	if s.ready(late.value) <= max(s.ready(a.value), s.ready(b.value)) {
		return false
	}
	s.b.SetInsertBefore(outer)
	outer.ReplaceAllUsesWith(s.join(op, late, s.join(op, a, b)).value)
	outer.Erase()
	inner.Erase()
	return true
}

// join emits the sum of two addends, which is itself negated only if both are.
func (s *shortener) join(op ir.Opcode, x, y addend) addend {
	if x.negated && !y.negated || x.negated == y.negated && x.value.IsConstant() {
		x, y = y, x
	}
	if x.negated != y.negated {
		op = ir.OpSub
	}
	return addend{s.time(s.folded(s.b.Binary(op, x.value, y.value))), x.negated}
}
