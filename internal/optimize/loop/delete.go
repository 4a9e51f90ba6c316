package loop

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/analysis/evolution"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// Delete is loop-deletion. It removes each loop that has no side effect and is sure to end, or may be assumed to, if
// all that it leaves is last values that a formula gives.
func (p *Passes) Delete(f *edit.Function) bool {
	return p.Sweep(f, func(p *Passes, l *Loop) Outcome {
		if l.Latch != nil && p.flattenCRC(l) {
			return max(p.delete(l), Edited)
		}
		return p.delete(l)
	})
}

func (p *Passes) delete(l *Loop) Outcome {
	if !l.Innermost || l.Latch == nil {
		return Unchanged
	}
	for inst := range Instructions(l) {
		if op := inst.Opcode(); op != ir.OpBr && op != ir.OpSwitch && !p.F.IsRemovable(inst) && (!analysis.IsHint(inst) || inst.IsLifetimeMarker()) {
			return Unchanged
		}
	}
	a := p.Analyze(l)
	p.insts = p.insts[:0]
	for inst := range Instructions(l) {
		if IsUsedOutside(l, inst) {
			if _, ok := a.Of(inst.AsValue(), evolution.Wrapping); !ok {
				if phi, _ := p.seriesOf(l, inst); phi == nil {
					return Unchanged
				}
			}
			p.insts = append(p.insts, inst)
		}
	}
	if p.exits = l.AppendExits(p.exits[:0]); len(p.exits) == 0 || !leaveAlike(p.exits) {
		return Unchanged
	}
	count, counted := (*evolution.Count)(nil), false
	bits, clearsBits := bitLoopOf(l, p.exits)
	if len(p.insts) > 0 && !clearsBits {
		if count, counted = a.BackEdges(); !counted {
			return Unchanged
		}
	}
	if !clearsBits && !p.F.MustProgress && !HintsOf(l.Latch.Last()).MustProgress && !a.IsFinite() || !p.F.Allow() {
		return Unchanged
	}
	p.Report(l, "loop removed: nothing is left for it to do")
	if p.F.B.SetInsertBefore(l.Preheader.Last()); clearsBits {
		p.replaceLastValues(l, bits.backEdges(p.F))
	} else if counted {
		e := p.Expander()
		p.replaceLastValues(l, e.Count(count, 0))
	}
	exit := p.exits[0]
	ObscureVariables(l)
	edit.CopyEntry(exit.To, l.Preheader, exit.From)
	redirect(l.Preheader, l.Header, exit.To)
	edit.RemoveEntry(l.Header, l.Preheader)
	return Restructured
}

// leaveAlike reports whether it makes no difference which of the exits is taken.
func leaveAlike(exits []evolution.Exit) bool {
	for _, exit := range exits[1:] {
		if exit.To != exits[0].To {
			return false
		}
		for phi := range exit.To.Phis() {
			if !ir.SameValue(phi.IncomingFor(exit.From), phi.IncomingFor(exits[0].From)) {
				return false
			}
		}
	}
	return true
}

// replaceLastValues works out the values that p.insts, which are affine or series, have once the loop has gone round k times.
func (p *Passes) replaceLastValues(l *Loop, k *ir.Value) {
	e := p.Expander()
	for _, inst := range p.insts {
		var last *ir.Value
		if x, ok := e.Of(inst.AsValue(), evolution.Wrapping); ok {
			last = e.Advance(e.Start(x, inst.Type()), x.Step, k)
		} else {
			last = p.sumSeries(l, inst, k)
		}
		replaceOutside(l, inst, last)
	}
}

func replaceOutside(l *Loop, inst *ir.Instruction, last *ir.Value) {
	for use := range inst.Uses() {
		if !l.Contains(use.User().AsInstruction().Block()) {
			use.Set(last)
		}
	}
}

// seriesOf returns the phi to which inst adds an affine term in each iteration, and that term. Otherwise it returns nil.
func (p *Passes) seriesOf(l *Loop, inst *ir.Instruction) (*ir.Instruction, evolution.Affine) {
	for i := 0; i < 2 && inst.Opcode() == ir.OpAdd; i++ {
		if phi := edit.Made(inst.Operand(i), ir.OpPhi); phi != nil && phi.Block() == l.Header && phi.IncomingFor(l.Latch) == inst.AsValue() {
			if term, ok := p.Evolution.Of(inst.Operand(1-i), evolution.Wrapping); ok {
				return phi, term
			}
		}
	}
	return nil, evolution.Affine{}
}

// sumSeries emits the value of a series once the loop has gone round k times: first + (k+1)*Start + k*(k+1)/2*Step.
func (p *Passes) sumSeries(l *Loop, inst *ir.Instruction, k *ir.Value) *ir.Value {
	e, t := p.Expander(), inst.Type()
	b, one := e.B, e.B.Int(ir.I64, 1)
	phi, term := p.seriesOf(l, inst)
	trips := b.Add(k, one)
	// The even factor is halved first, so that no bit is lost.
	triangle := b.Mul(b.Sub(k, b.LShr(k, one)), b.Or(k, one))
	return e.Advance(e.Advance(phi.IncomingFor(l.Preheader), term.Start, trips), term.Step, b.ZExtOrTrunc(triangle, t))
}
