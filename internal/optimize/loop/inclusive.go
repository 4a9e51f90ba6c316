package loop

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// countInclusive gives a plain counter to a rotated loop over an inclusive range. So as not to step past the greatest
// number, Rust's a..=b and its like hold the counter back on the last iteration, and set a flag:
//
//	while (i <= n) { more = i < n; body; done = more ? done : 1; i += more; if (done) break }
//
// becomes
//
//	if (i <= n) do { body } while (i++ < n)
//
// Only the back edge gets the new step, and more is true there, so its flags hold wherever its value is used. If more is
// poison, the old branch was on poison too.
func (p *Passes) countInclusive(l *Loop) Outcome {
	if l.Latch == nil {
		return Unchanged
	}
	more, done := exhaustion(l)
	if more == nil || !p.F.Allow() {
		return Unchanged
	}
	branch, b := l.Latch.Last(), &p.F.B
	edit.Replace(done, ir.Zero(done.Type()))
	b.SetInsertBefore(branch)
	branch.SetOperand(0, more.AsValue())
	p.F.SwapArms(branch)
	settled := false
	for phi := range l.Header.Phis() {
		next := edit.Made(phi.IncomingFor(l.Latch), ir.OpAdd)
		if next == nil || next.Operand(0) != phi.AsValue() {
			continue
		}
		step, by := next.Operand(1).AsInstruction(), int64(1)
		if step == nil || step.Opcode() != ir.OpZExt && step.Opcode() != ir.OpSExt || step.Operand(0) != more.AsValue() {
			continue
		} else if step.Opcode() == ir.OpSExt {
			by = -1
		}
		phi.ReplaceUsesOfWith(phi.IncomingFor(l.Latch), b.BinaryFlags(ir.OpAdd, next.Flags(), phi.AsValue(), b.Int(phi.Type(), by)))
		settled = settled || passesAfterFirst(l, phi, by, more)
	}
	if stay, _ := l.ExitTest(l.Header); settled && p.Close(l) {
		p.enterFirstIteration(l)
		p.copyTest(l, l.Header.FirstNonPhi(), l.Header.Last(), l.Header)
		p.F.Jump(l.Header, l.Header.Last().Successor(stay))
	}
	return Restructured
}

// exhaustion returns the comparison and the flag of a loop that leaves once the one fails and so sets the other. The
// flag starts clear, and is never set when the loop goes round.
func exhaustion(l *Loop) (more, done *ir.Instruction) {
	if stay, tests := l.ExitTest(l.Latch); !tests || stay != 1 {
		return nil, nil
	}
	flag := l.Latch.Last().Condition()
	if bit := edit.Made(flag, ir.OpTrunc); bit != nil {
		flag = bit.Operand(0)
	}
	choice := edit.Made(flag, ir.OpSelect)
	if choice == nil {
		return nil, nil
	}
	done = edit.Made(choice.Operand(1), ir.OpPhi)
	if set, _ := choice.Operand(2).UintValue(); set != 1 || done == nil || done.Block() != l.Header ||
		!done.IncomingFor(l.Preheader).IsZero() || done.IncomingFor(l.Latch) != flag {
		return nil, nil
	}
	return edit.Made(choice.Condition(), ir.OpICmp), done
}

// passesAfterFirst reports whether the header only tests that a counter has not passed the limit with which more compares it.
// The counter steps only while it differs from that limit, so if it passes the test once, it always will.
func passesAfterFirst(l *Loop, counter *ir.Instruction, step int64, more *ir.Instruction) bool {
	stay, tests := l.ExitTest(l.Header)
	if !tests || l.Header == l.Latch {
		return false
	}
	for inst := l.Header.FirstNonPhi(); inst != l.Header.Last(); inst = inst.Next() {
		if !analysis.IsComputation(inst.Opcode()) || inst.Opcode() == ir.OpFreeze {
			return false
		}
	}
	within, limit := comparedWith(edit.Made(l.Header.Last().Condition(), ir.OpICmp), counter)
	before, end := comparedWith(more, counter)
	if limit == nil || end == nil || l.Defines(limit) || analysis.Implies(before, ir.IntNE) != analysis.Always || !ir.SameValue(limit, end) {
		return false
	}
	if stay == 1 {
		within = within.Inverse()
	}
	if step < 0 {
		within = within.Swapped()
	}
	return within.Unsigned() == ir.IntULE
}

// comparedWith reads a comparison, which may be nil, with a phi on the left. other is nil if it cannot.
func comparedWith(test, phi *ir.Instruction) (p ir.Predicate, other *ir.Value) {
	switch {
	case test != nil && test.Operand(0) == phi.AsValue():
		return test.Predicate(), test.Operand(1)
	case test != nil && test.Operand(1) == phi.AsValue():
		return test.Predicate().Swapped(), test.Operand(0)
	}
	return 0, nil
}
