package assembler

import "github.com/lathe-ir/lathe/mc"

// value is plus@variant - minus + number, where either symbol may be nil.
type value struct {
	plus, minus *symbol
	variant     mc.Variant
	number      int64
}

func (v value) isNumber() bool { return v.plus == nil && v.minus == nil }

// evaluator works out expressions, and bounds the time that they all take.
type evaluator struct {
	// indirectSteps counts towards maxIndirectSteps.
	indirectSteps int
}

// evaluation works out one expression.
type evaluation struct {
	where int
	// placed says that the gaps have sizes, so that any two labels of a section are a known distance apart.
	placed bool
	steps  int
	failed bool
}

// Known returns the value of e if no later statement or gap can change it, and otherwise zero.
func (r *Reader) Known(e Expr) (int64, bool) {
	if e.tree == nil {
		return e.number, true
	}
	return r.knownTree(e)
}

func (r *Reader) knownTree(e Expr) (int64, bool) {
	if v, ok := r.eval.workOut(e, evaluation{where: r.place()}); ok && v.isNumber() {
		return v.number, true
	}
	return 0, false
}

// maxIndirectSteps bounds the time that a text can take by naming long expressions again and again.
const maxIndirectSteps = 1 << 26

func (eval *evaluator) workOut(e Expr, ev evaluation) (_ value, ok bool) {
	if n := e.tree; n != nil && n.symbol != nil && !n.symbol.assigned {
		return value{plus: n.symbol, variant: n.variant}, true
	}
	const freeSteps = 16
	v := ev.of(e)
	if eval.indirectSteps += max(0, ev.steps-e.size()-freeSteps); eval.indirectSteps > maxIndirectSteps {
		failAt(ev.where, "symbols that stand for long expressions are used too often")
	}
	return v, !ev.failed
}

// evaluate returns the value of e once the gaps have sizes.
func (eval *evaluator) evaluate(e Expr, where int) value {
	v, ok := eval.workOut(e, evaluation{where: where, placed: true})
	if !ok || v.plus == nil && v.minus != nil {
		failAt(where, "no relocation can express %s", e)
	}
	return v
}

func (eval *evaluator) evaluateNumber(e Expr, where int) int64 {
	v := eval.evaluate(e, where)
	if !v.isNumber() {
		failAt(where, "%s must be a number or the distance between two labels of a section", e)
	}
	return v.number
}

func (ev *evaluation) of(e Expr) value {
	n := e.tree
	if n == nil {
		return value{number: e.number}
	}
	if ev.steps++; ev.steps > 10*maxTerms {
		failAt(ev.where, "a symbol here is defined in terms of itself, or of too many others")
	}
	if n.symbol != nil {
		v := ev.ofSymbol(n.symbol)
		if n.variant != mc.NoVariant {
			v.variant, ev.failed = n.variant, ev.failed || v.plus == nil
		}
		return v
	}
	x, y := ev.of(n.left), ev.of(n.right)
	switch {
	case ev.failed:
		return x
	case x.isNumber() && y.isNumber():
		return value{number: calculate(x.number, n.operator, y.number, ev.where)}
	case n.operator == "+":
		return ev.sum(x, y)
	case n.operator == "-" && y.variant == mc.NoVariant:
		return ev.sum(x, value{plus: y.minus, minus: y.plus, number: -y.number})
	}
	ev.failed = true
	return x
}

// ofSymbol keeps an alias of a label as itself, since it has a binding of its own.
func (ev *evaluation) ofSymbol(s *symbol) value {
	if !s.assigned {
		return value{plus: s}
	}
	v := ev.of(s.value)
	if ev.failed || v.plus == nil || v.plus.section == nil || v.minus != nil || v.variant != mc.NoVariant {
		return v
	}
	s.section, s.at, s.bias, s.base = v.plus.section, v.plus.at, v.plus.bias+v.number, v.plus
	return value{plus: s}
}

func (ev *evaluation) sum(x, y value) value {
	ev.cancel(&x, &y)
	ev.cancel(&y, &x)
	if x.plus != nil && y.plus != nil || x.minus != nil && y.minus != nil {
		ev.failed = true
	}
	if x.number += y.number; y.plus != nil {
		x.plus, x.variant = y.plus, y.variant
	}
	if y.minus != nil {
		x.minus = y.minus
	}
	return x
}

// cancel replaces x's plus and y's minus by the distance between them, if that is known.
func (ev *evaluation) cancel(x, y *value) {
	p, m := x.plus, y.minus
	if p == nil || m == nil || x.variant != mc.NoVariant {
		return
	}
	if p == m || p.section != nil && p.section == m.section && (ev.placed || p.at.Gaps == m.at.Gaps) {
		if p != m {
			x.number += p.offset() - m.offset()
		}
		x.plus, y.minus = nil, nil
	}
}
