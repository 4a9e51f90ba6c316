package assembler

import (
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/mc"
)

// Expr is a number, or an expression that waits for addresses. The zero value is zero.
type Expr struct {
	number int64
	tree   *node
}

// node is a symbol with a variant, or else an operator with its operands.
type node struct {
	symbol      *symbol
	variant     mc.Variant
	operator    string
	left, right Expr
	// size counts the nodes, which bounds every walk over them.
	size int
}

// maxTerms bounds the unknown parts of one expression, and how deep its brackets go.
const maxTerms = 1000

// NumberExpr returns the expression that is just n.
func NumberExpr(n int64) Expr { return Expr{number: n} }

// Number returns e's value, if that is known already.
func (e Expr) Number() (int64, bool) { return e.number, e.tree == nil }

// Variant returns the variant of the symbol that e starts with.
func (e Expr) Variant() mc.Variant {
	switch {
	case e.tree == nil:
		return mc.NoVariant
	case e.tree.symbol != nil:
		return e.tree.variant
	}
	return e.tree.left.Variant()
}

func (e Expr) size() int {
	if e.tree == nil {
		return 0
	}
	return e.tree.size
}

func (e Expr) String() string {
	switch n := e.tree; {
	case n == nil:
		return strconv.FormatInt(e.number, 10)
	case n.symbol == nil:
		return n.left.operand() + n.operator + n.right.operand()
	case n.variant != mc.NoVariant:
		return n.symbol.spelling() + "@" + n.variant.String()
	default:
		return n.symbol.spelling()
	}
}

func (e Expr) operand() string {
	if e.size() > 1 || e.number < 0 {
		return "(" + e.String() + ")"
	}
	return e.String()
}

// SymbolExpr returns the address of the symbol with that name.
func (a *Assembler) SymbolExpr(name string) Expr { return a.reference(name) }

func symbolExpr(s *symbol) Expr { return Expr{tree: &node{symbol: s, size: 1}} }

// The binary operators bind as in GNU as, which differs from C.
const (
	logicalOr = iota + 1
	logicalAnd
	comparison
	additive
	bitwise
	multiplicative
)

func (s *Scanner) operator() (operator string, precedence int) {
	c := s.Peek()
	switch two := s.text[s.at:min(s.at+2, len(s.text))]; two {
	case "<<", ">>":
		return two, multiplicative
	case "==", "!=", "<>", "<=", ">=":
		return two, comparison
	case "&&":
		return two, logicalAnd
	case "||":
		return two, logicalOr
	}
	switch c {
	case '*', '/', '%':
		precedence = multiplicative
	case '|', '&', '^', '!':
		precedence = bitwise
	case '+', '-':
		precedence = additive
	case '<', '>':
		precedence = comparison
	default:
		return "", 0
	}
	return s.text[s.at : s.at+1], precedence
}

// Expr reads an expression.
func (a *Assembler) Expr() Expr { return a.binary(logicalOr, 0, nil) }

// Term reads one term of a sum. It stops before a * if stop, called just after that, says so.
func (a *Assembler) Term(stop func() bool) Expr { return a.binary(bitwise, 0, stop) }

// Constant reads an expression whose value is known already.
func (a *Assembler) Constant() int64 {
	start := a.at
	e := a.Expr()
	n, known := a.Known(e)
	if !known {
		a.at = start
		a.Fail("the value of %s must be known here", e)
	}
	return n
}

// between reads a constant that must lie in a range.
func (a *Assembler) between(least, most int64, what string) int64 {
	start := a.at
	n := a.Constant()
	if n < least || n > most {
		a.at = start
		a.Fail("%s must be from %d to %d, not %d", what, least, most, n)
	}
	return n
}

func (a *Assembler) binary(weakest, depth int, stop func() bool) Expr {
	left := a.unary(depth)
	for {
		operator, precedence := a.operator()
		if precedence < weakest {
			return left
		}
		before := a.at
		if a.at += len(operator); operator == "*" && stop != nil && stop() {
			a.at = before
			return left
		}
		left = a.Combine(left, operator, a.binary(precedence+1, depth, stop))
	}
}

// Combine applies a binary operator.
func (a *Assembler) Combine(left Expr, operator string, right Expr) Expr {
	switch size := 1 + left.size() + right.size(); {
	case size == 1:
		return Expr{number: calculate(left.number, operator, right.number, a.place())}
	case size > maxTerms:
		a.Fail("this expression has more than %d unknown parts", maxTerms)
	case operator == "+" && left == Expr{}:
		return right
	case operator == "+" && right == Expr{}:
		return left
	default:
		left = Expr{tree: &node{operator: operator, left: left, right: right, size: size}}
	}
	return left
}

func (a *Assembler) unary(depth int) Expr {
	if depth > maxTerms {
		a.Fail("this expression is nested more than %d deep", maxTerms)
	}
	switch c := a.Peek(); {
	case a.Accept('-'):
		return a.Combine(Expr{}, "-", a.unary(depth+1))
	case a.Accept('+'):
		return a.unary(depth + 1)
	case a.Accept('~'):
		return a.Combine(a.unary(depth+1), "^", Expr{number: -1})
	case a.Accept('!'):
		return a.Combine(a.Combine(a.unary(depth+1), "==", Expr{}), "&", Expr{number: 1})
	case a.Accept('('):
		inner := a.binary(logicalOr, depth+1, nil)
		a.Expect(')')
		return a.withVariant(inner)
	case c == '\'' && a.at+1 < len(a.text):
		a.at++
		character := a.character()
		a.Accept('\'')
		return Expr{number: int64(character)}
	case isDigit(c):
		return a.numberOrLabel()
	case c == '"' || isWordByte(c):
		return a.withVariant(a.reference(a.Name()))
	}
	a.Fail("expected an expression")
	return Expr{}
}

func (a *Assembler) numberOrLabel() Expr {
	start, word := a.Mark(), a.Word()
	n, err := strconv.ParseUint(word, 0, 64)
	if err == nil {
		return Expr{number: int64(n)}
	}
	switch digits, last := word[:len(word)-1], word[len(word)-1]; {
	case (last == 'f' || last == 'b') && isNumeral(digits):
		return symbolExpr(a.numberedLabel(digits, last == 'f'))
	case last|0x20 == 'h':
		n, err = strconv.ParseUint(digits, 16, 64)
	default: // with a suffix from C
		n, err = strconv.ParseUint(strings.TrimRight(word, "uUlL"), 0, 64)
	}
	if err != nil {
		a.at = start
		a.Fail("%s is not a number of at most 64 bits", word)
	}
	return Expr{number: int64(n)}
}

func isNumeral(word string) bool { return word != "" && strings.TrimLeft(word, "0123456789") == "" }

// withVariant reads any @variant after e.
func (a *Assembler) withVariant(e Expr) Expr {
	if !a.Accept('@') {
		return e
	}
	word := a.Word()
	for variant := mc.PLT; variant <= mc.SIZE; variant++ {
		if strings.EqualFold(word, variant.String()) && e.size() == 1 {
			e.tree.variant = variant
			return e
		}
	}
	a.Fail("%s@%s is not supported", e, word)
	return e
}

func calculate(x int64, operator string, y int64, where int) int64 {
	switch operator {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	case "/", "%":
		if y == 0 {
			failAt(where, "division by zero")
		} else if operator == "/" {
			return x / y
		}
		return x % y
	case "<<":
		return x << uint64(y)
	case ">>":
		return int64(uint64(x) >> uint64(y))
	case "|":
		return x | y
	case "!":
		return x | ^y
	case "&":
		return x & y
	case "^":
		return x ^ y
	}
	return compare(x, operator, y)
}

// compare gives -1 for a true comparison and 1 for a true && or ||.
func compare(x int64, operator string, y int64) int64 {
	if operator == "&&" && x != 0 && y != 0 || operator == "||" && x|y != 0 {
		return 1
	}
	outcome := "=="
	if x < y {
		outcome = "< <= != <>"
	} else if x > y {
		outcome = "> >= != <>"
	} else {
		outcome += " <= >="
	}
	for holds := range strings.FieldsSeq(outcome) {
		if holds == operator {
			return -1
		}
	}
	return 0
}

// value is plus@variant - minus + number, where either symbol may be nil.
type value struct {
	plus, minus *symbol
	variant     mc.Variant
	number      int64
}

func (v value) isNumber() bool { return v.plus == nil && v.minus == nil }

// evaluation works out one expression.
type evaluation struct {
	where int
	// placed says that the gaps have sizes, so that any two labels of a section are a known distance apart.
	placed bool
	steps  int
	failed bool
}

// Known returns the value of e if no later statement or gap can change it.
func (a *Assembler) Known(e Expr) (int64, bool) {
	if e.tree == nil {
		return e.number, true
	}
	ev := evaluation{where: a.place()}
	v := ev.of(e)
	return v.number, !ev.failed && v.isNumber()
}

// evaluate returns the value of e once the gaps have sizes.
func evaluate(e Expr, where int) value {
	ev := evaluation{where: where, placed: true}
	v := ev.of(e)
	if ev.failed || v.plus == nil && v.minus != nil {
		failAt(where, "no relocation can express %s", e)
	}
	return v
}

func evaluateNumber(e Expr, where int) int64 {
	v := evaluate(e, where)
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
	if p == m || p.section != nil && p.section == m.section && (ev.placed || p.at.gaps == m.at.gaps) {
		if p != m {
			x.number += p.offset() - m.offset()
		}
		x.plus, y.minus = nil, nil
	}
}

// IsAddress reports whether e is a place, and not a number or the distance between two places.
func (e Expr) IsAddress() bool { return e.places() != 0 }

func (e Expr) places() int {
	switch n := e.tree; {
	case n == nil:
	case n.symbol != nil:
		return 1
	case n.operator == "+":
		return n.left.places() + n.right.places()
	case n.operator == "-":
		return n.left.places() - n.right.places()
	}
	return 0
}
