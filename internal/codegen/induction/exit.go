package induction

import "github.com/lathe-ir/lathe/ir"

// simplifyExit has the latch test a counter's new value, so that the old one need not be kept. A counter that
// serves only that test, as in unrolled loops, gives way to another with the same step. Equality makes both
// exact even if the counters wrap.
func (r *Reducer) simplifyExit() {
	test, tested := r.exitTest()
	if test == nil || !test.Predicate().IsEquality() {
		return
	}
	limit, old := test.Operand(1), test.Operand(0) == tested.phi.AsValue()
	kept := r.standIn(tested)
	if !old && kept == tested {
		return
	}
	r.b.SetInsertBefore(r.before.Terminator())
	if old {
		limit = r.plus(limit, tested.step())
	}
	if kept != tested {
		limit = r.plus(r.minus(limit, tested.phi.IncomingFor(r.before)), kept.phi.IncomingFor(r.before))
	}
	// A step that overflows just as the loop ends was harmless while nothing used it.
	kept.next.SetFlags(0)
	test.SetFlags(0)
	test.InsertBefore(r.latch.Terminator())
	test.SetOperand(0, kept.next.AsValue())
	test.SetOperand(1, limit)
	if kept != tested {
		tested.erase()
	}
}

// exitTest returns the comparison of a counter with an invariant that only the latch's branch uses, or nil.
func (r *Reducer) exitTest() (*ir.Instruction, counter) {
	if branch := r.latch.Terminator(); branch.IsConditional() {
		if test := branch.Condition().AsInstruction(); test != nil && test.Opcode() == ir.OpICmp && test.HasOneUse() && r.isInvariant(test.Operand(1)) {
			if tested, ok := r.counterOf(test.Operand(0)); ok {
				return test, tested
			}
		}
	}
	return nil, counter{}
}

// standIn returns another counter that can do the work of c, which the latch tests, or else c.
func (r *Reducer) standIn(c counter) counter {
	// The step uses the phi, the phi uses the step, and the test uses one of them.
	if c.phi.NumUses()+c.next.NumUses() != 3 {
		return c
	}
	for phi := range r.header.Phis() {
		// Any start but a number might be undefined, which did not matter to the test before.
		other, ok := r.counterOf(phi.AsValue())
		if ok && other != c && phi.Type() == c.phi.Type() && other.stride() == c.stride() && phi.IncomingFor(r.before).Kind() == ir.KindInt {
			return other
		}
	}
	return c
}

func (r *Reducer) plus(x, y *ir.Value) *ir.Value  { return r.folded(r.b.Add(x, y)) }
func (r *Reducer) minus(x, y *ir.Value) *ir.Value { return r.folded(r.b.Sub(x, y)) }

// folded returns a new instruction's result, or the number that it comes to.
func (r *Reducer) folded(v *ir.Value) *ir.Value {
	inst := v.AsInstruction()
	if number := inst.Fold(); number != nil && number.Kind() == ir.KindInt {
		inst.Erase()
		return number
	}
	return v
}
