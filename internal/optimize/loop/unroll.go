package loop

import (
	"math"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/analysis/evolution"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// These bound the size of a loop once it is unrolled.
const (
	maxUnrolledSize = 150
	// maxFoldingSize is for a loop whose copies read constant tables, or index a local array with constants.
	maxFoldingSize = 400
	// maxCallingSize is for a loop that calls a function.
	maxCallingSize = 100
	maxForcedSize  = 16 << 10
	maxPeeledSize  = 40
)

// maxEarlyTrips bounds the loops that are unrolled before the vectoriser has seen them.
const maxEarlyTrips = 8

// UnrollFully is loop-unroll-full. It replaces a short loop that has a constant trip count by copies of its body, and
// peels a first iteration that differs from the rest.
func (p *Passes) UnrollFully(f *edit.Function) bool {
	return p.Sweep(f, func(p *Passes, l *Loop) Outcome {
		if !l.Innermost || l.Latch == nil {
			return Unchanged
		}
		hints := HintsOf(l.Latch.Last())
		if p.unrollFully(l, &hints, true) || p.peelFirst(l, &hints) {
			return Restructured
		}
		return Unchanged
	})
}

// Unroll is loop-unroll, which follows the vectoriser. It unrolls the remaining short loops fully, and small loops in part.
func (p *Passes) Unroll(f *edit.Function) bool {
	return p.Sweep(f, func(p *Passes, l *Loop) Outcome {
		if l.Latch == nil || !l.Innermost && !l.Latch.Last().HasAttachment(ir.AttachLoop) {
			return Unchanged
		}
		hints := HintsOf(l.Latch.Last())
		if (l.Innermost || hints.Unroll == Forced) && (p.unrollFully(l, &hints, false) || p.unrollPartly(l, &hints)) {
			return Restructured
		}
		return Unchanged
	})
}

// mayHaveConstantCount is a cheap test that nearly every loop with a constant trip count passes: one of its exits compares
// with something that lies a constant away from the first value of a phi.
func (p *Passes) mayHaveConstantCount(l *Loop) bool {
	origin := func(v *ir.Value) *ir.Value {
		if inst := v.AsInstruction(); v.Type().IsPointer() {
			v, _ = analysis.StripOffsets(p.F.Layout, v)
		} else if inst != nil && analysis.IsSum(inst) && inst.Operand(1).IsConstant() {
			v = inst.Operand(0)
		}
		if v.Kind() == ir.KindInt {
			return nil
		}
		return v
	}
	for _, block := range l.Blocks {
		if _, tests := l.ExitTest(block); !tests || !l.AlwaysRuns(block) {
			continue
		}
		test := block.Last().Condition().AsInstruction()
		if test == nil || test.Opcode() != ir.OpICmp {
			return true
		}
		counter, limit := test.Operand(0), test.Operand(1)
		if l.Defines(limit) {
			counter, limit = limit, counter
		}
		for phi := range l.Header.Phis() {
			if edit.Made(counter, ir.OpLoad) == nil && origin(phi.IncomingFor(l.Preheader)) == origin(limit) {
				return true
			}
		}
	}
	return false
}

func (p *Passes) unrollFully(l *Loop, hints *Hints, early bool) bool {
	if !p.mayHaveConstantCount(l) {
		return false
	}
	a, trips := p.Analyze(l), int64(math.MaxInt64)
	for _, c := range a.Counts() {
		if n, ok := c.Number(); ok && c.Exact && n < maxForcedSize {
			trips = min(trips, n+1)
		}
	}
	if trips > maxForcedSize || trips > 1 && (hints.Unroll == Forbidden || hints.UnrollCount > 0 && int64(hints.UnrollCount) < trips) {
		return false
	}
	whole, copyable := p.measure(l.Blocks)
	size, folds := p.sizeOfCopy(l)
	limit := maxUnrolledSize
	switch {
	case !copyable && !p.isConvergentOnly(l):
		return false
	case trips == 1 || hints.Unroll == Forced:
		limit = maxForcedSize
	case p.F.ForSize:
		limit = whole
	case early && hints.Vectorize == Forced:
		return false
	case early && len(l.Blocks) == 1 && p.Target.HasVectors() && (trips > 2*maxEarlyTrips || trips > maxEarlyTrips && !folds):
		return false
	case hints.IsVectorized && trips > maxEarlyTrips && !folds: // it does enough in each iteration already
		return false
	case callsFunction(l): // that takes far longer than going round does
		limit = maxCallingSize
	case folds:
		limit = maxFoldingSize
	}
	total := int(trips) * max(size, 1)
	if total > limit || (hints.Unroll != Forced || !p.F.Allow()) && !p.mayGrow(total) {
		return false
	}
	if !p.Close(l) {
		return false
	}
	if !hints.IsVectorized {
		p.Report(l, "loop unrolled fully")
	}
	p.counts = append(p.counts[:0], a.Counts()...)
	entry := l.Preheader
	for k := range trips {
		entry = p.peel(l, entry)
		for _, c := range p.counts {
			if n, ok := c.Number(); ok && k < n && p.cloner.Block(c.From).Last().IsConditional() && edit.Made(c.From.Last().Condition(), ir.OpICmp) != nil {
				p.settle(l, c.From, true)
			}
		}
	}
	// The last copy cannot go round again.
	for _, c := range p.counts {
		if n, ok := c.Number(); ok && c.Exact && n == trips-1 {
			p.settle(l, c.From, false)
			break
		}
	}
	return true
}

func callsFunction(l *Loop) bool {
	for inst := range Instructions(l) {
		if inst.IsCall() && inst.Intrinsic() == ir.NotIntrinsic && inst.Callee().AsInlineAsm() == nil {
			return true
		}
	}
	return false
}

// isConvergentOnly reports whether all that stands against copying the loop is convergent calls. Unrolling it fully
// leaves each under the conditions that it had.
func (p *Passes) isConvergentOnly(l *Loop) bool {
	for inst := range Instructions(l) {
		if !p.F.CanDuplicate(inst) && (inst.Opcode() != ir.OpCall || inst.Type() == ir.Token || len(inst.Bundles()) > 0 ||
			inst.Callee().AsInlineAsm() != nil || inst.HasFnAttr(ir.AttrNoDuplicate) || inst.ReturnsTwice()) {
			return false
		}
	}
	return true
}

// sizeOfCopy returns the size of an iteration once what depends only on its number is constant, and whether that lets
// an access to memory go.
func (p *Passes) sizeOfCopy(l *Loop) (size int, folds bool) {
	p.clearMarks()
	isKnown := func(v *ir.Value) bool {
		return v.IsConstant() || v.AsInstruction() != nil && p.isMarked(v.AsInstruction())
	}
	for inst := range Instructions(l) {
		op, known := inst.Opcode(), true
		for i := range inst.NumOperands() {
			// An address with known indices costs nothing, whatever its base.
			known = known && (isKnown(inst.Operand(i)) || inst.Operand(i).Kind() == ir.KindBlock || op == ir.OpGetElementPtr && i == 0)
		}
		switch {
		case op == ir.OpPhi:
			x, ok := p.Evolution.Of(inst.AsValue(), evolution.Wrapping)
			known = ok && len(x.Step.Terms) == 0 && (len(x.Start.Terms) == 0 || inst.Type().IsPointer())
		case analysis.IsPlainAccess(inst):
			known = false
			if location := p.F.Locate(inst); isKnown(inst.Pointer()) && l.Defines(inst.Pointer()) {
				known = op == ir.OpLoad && location.Object.AsVariable() != nil && p.F.IsConstant(&location)
				folds = folds || known || location.IsLocal() && p.F.IsPrivate(&location)
			}
		case !analysis.IsComputation(op) && op != ir.OpBr && op != ir.OpSwitch:
			known = false
		}
		if known {
			p.mark(inst)
		} else {
			size += sizeOf(inst) * p.partsOf(inst)
		}
	}
	return size, folds
}

// peelFirst peels one iteration if a phi is invariant after it, or if the loop asks whether it is the first.
func (p *Passes) peelFirst(l *Loop, hints *Hints) bool {
	if p.F.ForSize || hints.Unroll == Forbidden || len(l.Blocks) > maxPeeledSize {
		return false
	}
	var first *ir.Instruction
	settles := false
	for phi := range l.Header.Phis() {
		settles = settles || !l.Defines(phi.IncomingFor(l.Latch)) && phi.HasUses()
		for use := range phi.Uses() {
			test := edit.Made(use.User().AsValue(), ir.OpICmp)
			if first != nil || test == nil || !test.Predicate().IsEquality() || !l.Contains(test.Block()) || test.Block() == l.Latch ||
				!ir.SameValue(test.Operand(1), phi.IncomingFor(l.Preheader)) {
				continue
			}
			if x, ok := p.Analyze(l).Of(phi.AsValue(), evolution.Signed); ok && len(x.Step.Terms) == 0 && x.Step.Constant != 0 {
				first = test
			}
		}
	}
	if !settles && first == nil || hasCalls(l) {
		return false
	}
	if size, copyable := p.measure(l.Blocks); !copyable || size > maxPeeledSize || !p.mayGrow(size) || !p.Close(l) {
		return false
	}
	p.peel(l, l.Preheader)
	if first != nil {
		edit.Replace(first, ir.ConstBool(first.Predicate() == ir.IntNE))
	}
	for phi := range l.Header.Phis() {
		// A phi that follows one of these needs one more iteration, so its first value is still another.
		if later := edit.SoleIncoming(phi); later != nil && !l.Defines(later) {
			edit.Replace(phi, later)
		}
	}
	p.visited[l.Header.ID()] = true
	return true
}
