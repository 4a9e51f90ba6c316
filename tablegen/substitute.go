package tablegen

import "slices"

// A binding gives a variable its value. The value may name other variables of the same
// substitution, as a default names an earlier argument, and is settled when it is first used.
type binding struct {
	name  *symbol
	value *Value
	state bindingState
}

type bindingState uint8

const (
	unsettled bindingState = iota
	settling
	settled
)

// A substitution replaces variables by values, and folds what becomes known.
type substitution struct {
	offers     needs     // what it can supply; it leaves other values alone
	rec        *Record   // the record being built, if any
	final      bool      // no more records will be defined before this one is
	bindings   []binding // later ones hide earlier ones
	hiddenFrom int       // where its own part of evaluator.hidden starts

	// byField says that the bindings are rec's fields, in order.
	byField bool
	// oldName is an anonymous record's provisional name, which stands for newName.
	oldName, newName *Value
}

// A stack lends short-lived slices, which are given back in reverse order.
type stack[T any] []T

func (s *stack[T]) borrow(count int) []T {
	start := len(*s)
	*s = slices.Grow(*s, count)[:start+count]
	return slices.Clip((*s)[start:])
}

func (s *stack[T]) giveBack(loan []T) { *s = (*s)[:len(*s)-len(loan)] }

func (e *evaluator) substituting(rec *Record, bindings []binding) substitution {
	s := substitution{rec: rec, bindings: bindings, hiddenFrom: len(e.hidden)}
	for i := range bindings {
		s.offers |= bindings[i].name.bit
	}
	return s
}

func (s *substitution) binding(name *symbol) *binding {
	if s.byField && name.slot < len(s.bindings) && s.bindings[name.slot].name == name {
		return &s.bindings[name.slot]
	}
	for i := len(s.bindings) - 1; i >= 0; i-- {
		if s.bindings[i].name == name {
			return &s.bindings[i]
		}
	}
	return nil
}

func (e *evaluator) substituteVar(v *Value, s *substitution) *Value {
	if slices.Contains(e.hidden[s.hiddenFrom:], v.sym) {
		return v
	}
	b := s.binding(v.sym)
	if b == nil || b.state == settling || s.byField && b.state == unsettled && b.value.kind == KindUnset {
		return v
	}
	if b.state == unsettled && b.value.needs&s.offers != 0 && (s.byField || len(s.bindings) > 1) {
		hiddenFrom := s.hiddenFrom
		s.hiddenFrom, b.state = len(e.hidden), settling
		b.value = e.substitute(b.value, s)
		s.hiddenFrom, b.state = hiddenFrom, settled
	}
	return b.value
}

// substitute applies s to v. It returns v itself if nothing changes.
func (e *evaluator) substitute(v *Value, s *substitution) *Value {
	if v.needs&s.offers == 0 {
		return v
	}
	return e.rewrite(v, s)
}

func (e *evaluator) rewrite(v *Value, s *substitution) *Value {
	e.spend(1 + len(v.elems))
	if e.recursion++; e.recursion > maxRecursion {
		e.fail("evaluation is nested too deeply; does a class call itself without end?")
	}
	switch {
	case v.op == opVar:
		v = e.substituteVar(v, s)
	case v.kind == KindExpr:
		v = e.substituteExpr(v, s)
	case v.kind == KindBits:
		v = e.substituteBits(v, s)
	default:
		v = e.mapElems(v, func(elem *Value) *Value { return e.substitute(elem, s) })
	}
	e.recursion--
	return v
}

// mapElems applies f to the elements of bits, a list or a dag, and copies v only if one changes.
func (e *evaluator) mapElems(v *Value, f func(*Value) *Value) *Value {
	var elems []*Value
	for i, old := range v.elems {
		if elem := f(old); elem != old {
			if elems == nil {
				elems = slices.Clone(v.elems)
			}
			elems[i] = elem
		}
	}
	if elems == nil {
		return v
	}
	result := e.newTree(v.kind, v.typ, elems)
	result.extra = v.extra
	e.addNames(result)
	return result
}

func (e *evaluator) substituteBits(v *Value, s *substitution) *Value {
	// Neighbouring bits mostly come from one expression, which is then evaluated once.
	var source, result *Value
	return e.mapElems(v, func(old *Value) *Value {
		from, index := old, 0
		if old.op == opBit {
			from, index = old.elems[0], int(old.n)
		}
		if from != source {
			source, result = from, e.substitute(from, s)
		}
		if result == source {
			return old
		}
		// A bit of an unset field keeps its name, since encodings are written that way.
		if bit := e.bitOf(result, index); bit.kind != KindUnset || !s.byField {
			return bit
		}
		return old
	})
}

func (e *evaluator) substituteExpr(v *Value, s *substitution) *Value {
	if v.op == opAnonymousName {
		switch {
		case !s.final:
			return v
		case v == s.oldName:
			return s.newName
		}
		return e.newString(v.s)
	}
	operands := e.operands.borrow(len(v.elems))
	result := v
	changed := s.final && v.op.looksUpRecords()
	for i, old := range v.elems {
		if v.op.bindsVariables() && i == len(v.elems)-1 {
			e.hidden = append(e.hidden, v.extra.bound...)
			operands[i] = e.substitute(old, s)
			e.hidden = e.hidden[:len(e.hidden)-len(v.extra.bound)]
		} else {
			operands[i] = e.substitute(old, s)
		}
		if i == 0 {
			if decided := e.shortCircuit(v, operands[0], s); decided != nil {
				result, changed = decided, false
				break
			}
		}
		changed = changed || operands[i] != old
	}
	if changed {
		result = e.apply(v, operands, s.rec, s.final)
	}
	e.operands.giveBack(operands)
	return result
}

// shortCircuit returns the value of v if its first operand decides it. The other operands are then
// never evaluated, which is what lets a class call itself.
func (e *evaluator) shortCircuit(v, first *Value, s *substitution) *Value {
	switch v.op {
	case opIf:
		if truth, ok := first.Bool(); truth {
			return e.substitute(v.elems[1], s)
		} else if ok {
			return e.substitute(v.elems[2], s)
		}
	case opAnd, opOr:
		if absorbs(v.op, first) {
			return e.convert(first, e.intType)
		}
	}
	return nil
}

// absorbs reports whether x is the result of an !and or !or, whatever the other operand is.
func absorbs(op operator, x *Value) bool {
	n, ok := x.Int()
	return ok && (op == opAnd && n == 0 || op == opOr && n == -1)
}

// hasFreeVar reports whether v names a variable that is not in bound: only, or any if only is nil.
func (e *evaluator) hasFreeVar(v *Value, only *symbol, bound []*symbol) bool {
	if v.needs&needsAnyVar == 0 {
		return false
	}
	if v.op == opVar {
		return (only == nil || v.sym == only) && !slices.Contains(bound, v.sym)
	}
	e.spend(len(v.elems))
	for i, elem := range v.elems {
		if v.op.bindsVariables() && i == len(v.elems)-1 {
			bound = slices.Concat(bound, v.extra.bound)
		}
		if e.hasFreeVar(elem, only, bound) {
			return true
		}
	}
	return false
}
