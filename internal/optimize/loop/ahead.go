package loop

import (
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

const (
	aheadCopies  = 4
	maxAheadSize = 32
)

// UnrollAhead lets the slow loads of several iterations be in flight at once, in a loop whose step is not a constant, such as
// a GPU's grid-stride loop. Counting its iterations would take a division. So a new loop looks ahead with the old one's own
// test, and runs several bodies if all of them are due. Otherwise the old loop finishes the work.
func (p *Passes) UnrollAhead(f *edit.Function, isSlow func(load *ir.Instruction) bool) bool {
	p.F = f
	suits := func(block *ir.Block) bool { return stridingTest(block) != nil && p.isWorthLookingAhead(block, isSlow) }
	for block := f.Body.Entry(); block != nil && !f.ForSize; block = block.Next() {
		if suits(block) {
			return p.Sweep(f, func(p *Passes, l *Loop) Outcome {
				if len(l.Blocks) > 1 || !suits(l.Header) || !f.Allow() || !p.Close(l) {
					return Unchanged
				}
				p.unrollAhead(l)
				return Restructured
			})
		}
	}
	return false
}

// stridingTest returns the test of a block that repeats while phi+step compares so with a bound, where both are fixed and
// the step is not a constant. For any other block it returns nil.
func stridingTest(block *ir.Block) *ir.Instruction {
	branch := block.Last()
	if !branch.IsConditional() || (branch.Successor(0) == block) == (branch.Successor(1) == block) {
		return nil
	}
	isFixed := func(v *ir.Value) bool { return v.AsInstruction() == nil || v.AsInstruction().Block() != block }
	test := edit.Made(branch.Condition(), ir.OpICmp)
	if test == nil || isFixed(test.Operand(0)) || !isFixed(test.Operand(1)) || HintsOf(branch).Unroll == Forbidden {
		return nil
	}
	next := edit.Made(test.Operand(0), ir.OpAdd)
	for i := 0; next != nil && i < 2; i++ {
		counter, step := edit.Made(next.Operand(i), ir.OpPhi), next.Operand(1-i)
		if counter != nil && counter.Block() == block && isFixed(step) && !step.IsConstant() && counter.IncomingFor(block) == next.AsValue() {
			return test
		}
	}
	return nil
}

func (p *Passes) isWorthLookingAhead(block *ir.Block, isSlow func(load *ir.Instruction) bool) bool {
	size, loads := 0, false
	for inst := range block.Instructions() {
		if size++; size > maxAheadSize || !p.F.CanDuplicate(inst) || inst.IsCall() && !p.F.IsRemovable(inst) || inst.Type().IsAggregate() {
			return false
		}
		loads = loads || inst.Opcode() == ir.OpLoad && isSlow(inst)
	}
	return loads
}

func (p *Passes) unrollAhead(l *Loop) {
	b, test := &p.F.B, stridingTest(l.Header)
	next := test.Operand(0).AsInstruction()
	counter, step := next.Operand(0), next.Operand(1)
	if l.Defines(step) {
		counter, step = step, counter
	}
	stay, _ := l.ExitTest(l.Header)
	again := test.Predicate()
	if stay == 1 {
		again = again.Inverse()
	}
	head := p.newHead(l)
	b.SetInsertBefore(head.Last())
	ahead := counter.AsInstruction().IncomingFor(head)
	var due *ir.Value
	for range aheadCopies - 1 {
		ahead = b.Add(ahead, step)
		if goesOn := b.ICmp(again, ahead, test.Operand(1)); due == nil {
			due = goesOn
		} else {
			due = b.And(due, goesOn)
		}
	}
	long := p.F.SplitEdge(head, 0)
	last := long
	for copied := range aheadCopies {
		if last = p.peel(l, last); copied < aheadCopies-1 {
			p.settle(l, l.Latch, true)
		}
	}
	p.closeHead(l, head, last, last)
	redirect(last, l.Header, head)
	edit.RemoveEntry(l.Header, last)
	carried := head.First()
	for phi := range l.Header.Phis() {
		phi.AddIncoming(carried.AsValue(), head)
		carried = carried.Next()
	}
	jump := head.Last()
	b.SetInsertBefore(jump)
	b.CondBr(due, long, l.Header)
	jump.Erase()
	AddHints(last.Last(), NoUnrolling)
	AddHints(l.Latch.Last(), NoUnrolling)
}
