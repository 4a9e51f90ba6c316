package loop

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/analysis/evolution"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// Delete is loop-deletion. It removes each loop that has no side effect and is sure to end, or may be assumed to, if
// all that it leaves is last values that a formula gives.
func (p *Passes) Delete(f *edit.Function) bool { return p.Sweep(f, (*Passes).delete) }

func (p *Passes) delete(l *Loop) Outcome {
	if !l.Innermost || l.Latch == nil {
		return Unchanged
	}
	for inst := range Instructions(l) {
		if op := inst.Opcode(); op != ir.OpBr && op != ir.OpSwitch && !p.F.IsRemovable(inst) && !(analysis.IsHint(inst) && !inst.IsLifetimeMarker()) {
			return Unchanged
		}
	}
	a := p.Analyze(l)
	p.insts = p.insts[:0]
	for inst := range Instructions(l) {
		if IsUsedOutside(l, inst) {
			if _, ok := a.Of(inst.AsValue(), evolution.Wrapping); !ok {
				return Unchanged
			}
			p.insts = append(p.insts, inst)
		}
	}
	if p.exits = l.AppendExits(p.exits[:0]); len(p.exits) == 0 || !leaveAlike(p.exits) {
		return Unchanged
	}
	count, counted := (*evolution.Count)(nil), false
	if len(p.insts) > 0 {
		if count, counted = a.BackEdges(); !counted {
			return Unchanged
		}
	}
	if !p.F.MustProgress && !HintsOf(l.Latch.Last()).MustProgress && !a.IsFinite() || !p.F.Allow() {
		return Unchanged
	}
	p.Report(l, "loop removed: nothing is left for it to do")
	if counted {
		p.replaceLastValues(l, count)
	}
	exit := p.exits[0]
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

// replaceLastValues works out in the preheader the values that p.insts, which are affine, have as the loop ends.
func (p *Passes) replaceLastValues(l *Loop, backEdges *evolution.Count) {
	e := p.Expander()
	e.B.SetInsertBefore(l.Preheader.Last())
	k := e.Count(backEdges, 0)
	for _, inst := range p.insts {
		x, _ := e.Of(inst.AsValue(), evolution.Wrapping)
		last := e.Advance(e.Start(x, inst.Type()), x.Step, k)
		for use := range inst.Uses() {
			if !l.Contains(use.User().AsInstruction().Block()) {
				use.Set(last)
			}
		}
	}
}
