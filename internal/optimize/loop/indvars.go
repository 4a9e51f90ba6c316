package loop

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/analysis/evolution"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// maxInductions bounds the induction variables of one loop that are compared with each other.
const maxInductions = 8

// SimplifyInductions is indvars. It decides the comparisons, bounds checks and overflow checks whose answer follows
// from the range of an induction variable. It widens narrow variables whose extensions index memory, and merges equal ones.
func (p *Passes) SimplifyInductions(f *edit.Function) bool {
	return p.Sweep(f, (*Passes).simplifyInductions)
}

// An induction is a phi that steps by the same amount in each iteration.
type induction struct {
	phi *ir.Instruction
	evolution.Affine
}

func (p *Passes) simplifyInductions(l *Loop) Outcome {
	if l.Latch == nil {
		return Unchanged
	}
	a, changed := p.Analyze(l), false
	var storage [maxInductions]induction
	inductions := storage[:0]
next:
	for phi := range l.Header.Phis() {
		x, ok := a.Of(phi.AsValue(), evolution.Wrapping)
		if !ok || len(inductions) == maxInductions {
			continue
		}
		for _, other := range inductions {
			// Equal sums would not do for the first values, since only one of them may be poison.
			if other.phi.Type() == phi.Type() && ir.SameValue(other.phi.IncomingFor(l.Preheader), phi.IncomingFor(l.Preheader)) &&
				other.Step.Equal(x.Step) && shareStep(l, other.phi, phi) && p.F.Allow() {
				edit.Replace(phi, other.phi.AsValue())
				changed = true
				continue next
			}
		}
		inductions = append(inductions, induction{phi, x})
	}
	if len(inductions) == 0 {
		return Unchanged
	}
	if changed {
		return max(p.simplifyInductions(l), Edited)
	}
	// Only the values that follow from an induction variable can gain.
	p.insts = p.insts[:0]
	p.clearMarks()
	for _, x := range inductions {
		p.listUsers(l, x.phi)
	}
	for i := 0; i < len(p.insts); i++ {
		if inst := p.insts[i]; inst.Opcode() != ir.OpICmp {
			if _, ok := a.Of(inst.AsValue(), evolution.Wrapping); ok || inst.Type().IsStruct() {
				p.listUsers(l, inst)
			}
		}
	}
	// The test of the only exit is not worth trying: it could be decided only in a loop that ends at once, or never.
	var ending *ir.Value
	if p.onlyLatchLeaves(l) {
		ending = l.Latch.Last().Operand(0)
	}
	for _, inst := range p.insts {
		changed = inst.Block() != nil && inst.AsValue() != ending && p.simplifyUser(inst) || changed
	}
	if p.widen(l, inductions) || changed {
		return Edited
	}
	return Unchanged
}

// shareStep weakens the flags of kept's step until kept is poison only where other, which is equal, is too. It reports whether it could.
func shareStep(l *Loop, kept, other *ir.Instruction) bool {
	next, step := kept.IncomingFor(l.Latch).AsInstruction(), other.IncomingFor(l.Latch).AsInstruction()
	if next == nil || next.NumOperands() != 2 || next.Operand(0) != kept.AsValue() || next.Opcode() == ir.OpOr {
		return false
	}
	switch {
	case step != nil && step.IsSameOperationAs(next) && step.Operand(0) == other.AsValue() && ir.SameValue(step.Operand(1), next.Operand(1)):
		next.SetFlags(next.Flags() & step.Flags())
	case analysis.IsWellDefined(next.Operand(1)):
		next.SetFlags(0)
	default:
		return false
	}
	return true
}

func (p *Passes) listUsers(l *Loop, inst *ir.Instruction) {
	for use := inst.FirstUse(); use != nil; use = use.Next() {
		user := use.User().AsInstruction()
		if op := user.Opcode(); !p.isMarked(user) && op != ir.OpPhi && op != ir.OpLoad && op != ir.OpStore && l.Contains(user.Block()) {
			p.mark(user)
			p.insts = append(p.insts, user)
		}
	}
}

// simplifyUser rewrites an instruction if the range of its operands allows.
func (p *Passes) simplifyUser(inst *ir.Instruction) bool {
	a, b := &p.Evolution, &p.F.B
	decide := func(predicate ir.Predicate) (holds, known bool) {
		holds, known = a.Decide(predicate, inst.Operand(0), inst.Operand(1))
		return holds, known && p.F.Allow()
	}
	switch op := inst.Opcode(); op {
	case ir.OpICmp:
		if holds, known := decide(inst.Predicate()); known {
			edit.Replace(inst, ir.ConstBool(holds))
			return true
		}
	case ir.OpSDiv, ir.OpSRem, ir.OpAShr:
		divisor, ok := inst.Operand(1).IntValue()
		if x, known := a.Of(inst.Operand(0), evolution.Signed); ok && divisor > 0 && known && a.IsNonNegative(x) && p.F.Allow() {
			inst.SetOpcode(op - 1) // the unsigned form
			return true
		}
	case ir.OpURem:
		if holds, known := decide(ir.IntULT); known && holds {
			edit.Replace(inst, inst.Operand(0))
			return true
		}
	case ir.OpCall:
		if op, flag, ok := a.NeverOverflows(inst); ok && p.F.Allow() {
			b.SetInsertBefore(inst)
			result := b.BinaryFlags(op, flag, inst.Operand(0), inst.Operand(1))
			for use := range inst.Uses() {
				if part := edit.Made(use.User().AsValue(), ir.OpExtractValue); part != nil && part.Indices()[0] == 0 {
					edit.Replace(part, result)
				} else if part != nil {
					edit.Replace(part, ir.ConstBool(false))
				}
			}
			return true
		}
	}
	return false
}

// widen gives the extensions among p.insts, of values that do not wrap, a 64-bit induction variable to follow.
// That variable must not be poison where the extension is not.
func (p *Passes) widen(l *Loop, inductions []induction) (changed bool) {
	a, b, e := &p.Evolution, &p.F.B, p.Expander()
	var wides [maxInductions]wideInduction
	for _, inst := range p.insts {
		if inst.Block() == nil || inst.Opcode() != ir.OpSExt && inst.Opcode() != ir.OpZExt || inst.Type() != ir.I64 {
			continue
		}
		x, ok := a.Of(inst.AsValue(), evolution.Wrapping)
		if !ok || x.Step.IsZero() {
			continue
		}
		for i, narrow := range inductions {
			w := &wides[i]
			if !isMadeFrom(l, inst, narrow.phi, 0) && !decidesLatch(l, narrow.phi) || w.wide == nil && !w.choose(a, narrow, inst) {
				continue
			}
			scale, ok := a.Divide(x.Step, w.Step.Constant)
			if x.Step.Equal(w.Step) {
				scale = evolution.Number(1)
			} else if !ok || len(w.Step.Terms) > 0 {
				continue
			}
			rest := a.Add(x.Start, a.Multiply(w.Start, scale), -1)
			if !rest.IsKnown() || !p.F.Allow() {
				continue
			}
			if w.wide == nil {
				p.makeWide(l, w)
			}
			// The constant is added last, where an address can take it.
			constant := rest.Constant
			b.SetInsertBefore(l.Preheader.Last())
			factor, offset := e.Int(scale, ir.I64), e.Int(rest.Plus(-constant), ir.I64)
			b.SetInsertBefore(inst)
			first, v := p.F.Body.NumValues(), w.wide.AsValue()
			n, small := scale.Number()
			if small {
				v = e.Scale(v, n)
			} else {
				v = b.Mul(v, factor)
			}
			v = e.Plus(e.Plus(v, offset), b.Int(ir.I64, constant))
			// Each part is at most a narrow number times a small factor.
			for made := inst.Prev(); small && max(n, -n) < 1<<16 && inst.Operand(0).Type().Bits() <= 32 && w.phi.Type().Bits() <= 32 &&
				made != nil && made.ID() >= first; made = made.Prev() {
				made.SetFlags(ir.FlagNSW)
			}
			edit.Replace(inst, v)
			changed = true
			break
		}
	}
	for i := range inductions {
		if w := &wides[i]; w.wide != nil && w.wide != w.phi {
			p.retire(l, w)
		}
	}
	return changed
}

// isMadeFrom reports whether an affine value is computed from a phi in a few steps.
func isMadeFrom(l *Loop, inst, phi *ir.Instruction, depth int) bool {
	const deepest = 6
	for i := 0; i < inst.NumOperands() && inst.Opcode() != ir.OpPhi && depth < deepest; i++ {
		if v := inst.Operand(i); l.Defines(v) && isMadeFrom(l, v.AsInstruction(), phi, depth+1) {
			return true
		}
	}
	return inst == phi
}

// decidesLatch reports whether a variable is never poison, since it starts as a number and the latch branches on each later value.
func decidesLatch(l *Loop, phi *ir.Instruction) bool {
	if !l.Latch.Last().IsConditional() || !analysis.IsWellDefined(phi.IncomingFor(l.Preheader)) {
		return false
	}
	test := edit.Made(l.Latch.Last().Condition(), ir.OpICmp)
	return test != nil && test.HasOperand(phi.IncomingFor(l.Latch))
}

// A wideInduction is an induction variable's very number, and the 64-bit phi that holds it.
type wideInduction struct {
	induction
	wide    *ir.Instruction
	reading evolution.Reading
	// nextIsExact says that the narrow step does not wrap even as the loop ends.
	nextIsExact bool
}

// choose reads a variable in a way that does not wrap, by preference that of an extension, and reports whether there is one.
func (w *wideInduction) choose(a *evolution.Analysis, narrow induction, extension *ir.Instruction) bool {
	if w.induction = narrow; narrow.phi.Type() == ir.I64 {
		w.wide = narrow.phi
		return true
	}
	readings := [...]evolution.Reading{evolution.Signed, evolution.Unsigned}
	if extension.Opcode() == ir.OpZExt && !extension.Flags().Has(ir.FlagNNeg) {
		readings[0], readings[1] = readings[1], readings[0]
	}
	for _, w.reading = range readings {
		if x, ok := a.Of(narrow.phi.AsValue(), w.reading); ok && narrow.phi.Type().IsInt() {
			w.Affine = x
			return true
		}
	}
	return false
}

func (p *Passes) makeWide(l *Loop, w *wideInduction) {
	b, e := &p.F.B, p.Expander()
	next := w.phi.IncomingFor(l.Latch).AsInstruction()
	_, w.nextIsExact = e.Of(next.AsValue(), w.reading)
	b.SetInsertBefore(l.Preheader.Last())
	start, step := e.Int(w.Start, ir.I64), e.Int(w.Step, ir.I64)
	flags := ir.FlagNSW
	if e.IsNonNegative(evolution.Affine{Start: w.Start}) && e.IsNonNegative(evolution.Affine{Start: w.Step}) {
		flags |= ir.FlagNUW
	}
	if w.phi.Type().Bits() > 32 {
		flags = 0
	}
	w.wide = p.F.Phi(ir.I64, l.Header)
	b.SetInsertBefore(next)
	w.wide.AddIncoming(start, l.Preheader)
	w.wide.AddIncoming(b.BinaryFlags(ir.OpAdd, flags, w.wide.AsValue(), step), l.Latch)
}

// retire replaces a narrow variable and its step by truncations of the wide ones. The exit test becomes wide too.
func (p *Passes) retire(l *Loop, w *wideInduction) {
	b, next := &p.F.B, w.phi.IncomingFor(l.Latch).AsInstruction()
	flag, extend := ir.FlagNSW, ir.OpSExt
	if w.reading == evolution.Unsigned {
		flag, extend = ir.FlagNUW, ir.OpZExt
	}
	replace := func(narrow, before *ir.Instruction, wide *ir.Value, exact bool) {
		for use := range narrow.Uses() {
			test := edit.Made(use.User().AsValue(), ir.OpICmp)
			if test == nil || !exact || !l.Contains(test.Block()) || l.Defines(test.Operand(1-use.Index())) {
				continue
			}
			// Sign extension keeps both orders, and zero extension only the unsigned one.
			if index := use.Index(); extend == ir.OpSExt || !test.Predicate().IsSigned() {
				b.SetInsertBefore(l.Preheader.Last())
				test.SetOperand(1-index, b.Cast(extend, test.Operand(1-index), ir.I64))
				test.SetOperand(index, wide)
				test.SetFlags(0)
			}
		}
		b.SetInsertBefore(before)
		part := b.Trunc(wide, narrow.Type())
		if exact {
			part.AsInstruction().SetFlags(flag)
		}
		edit.Replace(narrow, part)
	}
	replace(next, next, w.wide.IncomingFor(l.Latch), w.nextIsExact)
	replace(w.phi, l.Header.FirstNonPhi(), w.wide.AsValue(), true)
}
