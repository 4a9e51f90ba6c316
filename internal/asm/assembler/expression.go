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
	symbol *symbol
	*operands
	// size counts the nodes, which bounds every walk over them.
	size    int32
	variant mc.Variant
}

type operands struct {
	operator    string
	left, right Expr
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
	return int(e.tree.size)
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
func (r *Reader) SymbolExpr(name string) Expr { return r.symbols.reference(name) }

func symbolExpr(s *symbol) Expr {
	s.leaf.symbol, s.leaf.size = s, 1
	return Expr{tree: &s.leaf}
}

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
	if c == 0 || c == ',' || c == '(' {
		return "", 0
	}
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

// Reader is a Scanner that also reads expressions.
type Reader struct {
	Scanner
	symbols  *symbolTable
	eval     *evaluator
	nodes    slab[node]
	operands slab[operands]
}

// Expr reads an expression.
func (r *Reader) Expr() Expr { return r.binary(logicalOr, 0, nil) }

// Term reads one term of a sum. It stops before a * if stop, called just after that, says so.
func (r *Reader) Term(stop func() bool) Expr { return r.binary(bitwise, 0, stop) }

// Constant reads an expression whose value is known already.
func (r *Reader) Constant() int64 {
	start := r.at
	e := r.Expr()
	n, known := r.Known(e)
	if !known {
		r.at = start
		r.Fail("the value of %s must be known here", e)
	}
	return n
}

// between reads a constant that must lie in a range.
func (r *Reader) between(least, most int64, what string) int64 {
	start := r.at
	n := r.Constant()
	if n < least || n > most {
		r.at = start
		r.Fail("%s must be from %d to %d, not %d", what, least, most, n)
	}
	return n
}

func (r *Reader) binary(weakest, depth int, stop func() bool) Expr {
	left := r.unary(depth)
	for {
		operator, precedence := r.operator()
		if precedence < weakest {
			return left
		}
		before := r.at
		if r.at += len(operator); operator == "*" && stop != nil && stop() {
			r.at = before
			return left
		}
		left = r.Combine(left, operator, r.binary(precedence+1, depth, stop))
	}
}

// Combine applies a binary operator.
func (r *Reader) Combine(left Expr, operator string, right Expr) Expr {
	switch size := 1 + left.size() + right.size(); {
	case size == 1:
		return Expr{number: calculate(left.number, operator, right.number, r.place())}
	case size > maxTerms:
		r.Fail("this expression has more than %d unknown parts", maxTerms)
	case operator == "+" && left == Expr{}:
		return right
	case operator == "+" && right == Expr{}:
		return left
	default:
		n, both := r.nodes.next(), r.operands.next()
		*both, *n = operands{operator, left, right}, node{operands: both, size: int32(size)}
		left = Expr{tree: n}
	}
	return left
}

func (r *Reader) unary(depth int) Expr {
	if depth > maxTerms {
		r.Fail("this expression is nested more than %d deep", maxTerms)
	}
	switch c := r.Peek(); {
	case isDigit(c):
		return r.numberOrLabel()
	case c == '"' || isWordByte(c):
		return r.withVariant(r.symbols.reference(r.Name()))
	case r.Accept('-'):
		return r.Combine(Expr{}, "-", r.unary(depth+1))
	case r.Accept('+'):
		return r.unary(depth + 1)
	case r.Accept('~'):
		return r.Combine(r.unary(depth+1), "^", Expr{number: -1})
	case r.Accept('!'):
		return r.Combine(r.Combine(r.unary(depth+1), "==", Expr{}), "&", Expr{number: 1})
	case r.Accept('('):
		inner := r.binary(logicalOr, depth+1, nil)
		r.Expect(')')
		return r.withVariant(inner)
	case c == '\'' && r.at+1 < len(r.text):
		r.at++
		character := r.character()
		r.Accept('\'')
		return Expr{number: int64(character)}
	}
	r.Fail("expected an expression")
	return Expr{}
}

func (r *Reader) numberOrLabel() Expr {
	if n, ok := r.smallDecimal(); ok {
		return Expr{number: n}
	}
	start, word := r.Mark(), r.Word()
	var n uint64
	var err error
	switch digits, last := word[:len(word)-1], word[len(word)-1]; {
	case (last == 'f' || last == 'b') && isNumeral(digits):
		return symbolExpr(r.symbols.numberedLabel(digits, last == 'f'))
	case last|0x20 == 'h':
		n, err = strconv.ParseUint(digits, 16, 64)
	default: // with any suffix from C
		n, err = strconv.ParseUint(strings.TrimRight(word, "uUlL"), 0, 64)
	}
	if err != nil {
		r.at = start
		r.Fail("%s is not a number of at most 64 bits", word)
	}
	return Expr{number: int64(n)}
}

// smallDecimal reads the usual kind of number, which has no base and cannot overflow.
func (s *Scanner) smallDecimal() (n int64, ok bool) {
	const maxDigits = 18
	rest, digits := s.text[s.at:], 0
	for ; digits < len(rest) && isDigit(rest[digits]); digits++ {
		n = 10*n + int64(rest[digits]-'0')
	}
	if digits > maxDigits || digits > 1 && rest[0] == '0' || digits < len(rest) && isWordByte(rest[digits]) {
		return 0, false
	}
	s.at += digits
	return n, true
}

func isNumeral(word string) bool {
	return word != "" && isDigit(word[0]) && strings.TrimLeft(word, "0123456789") == ""
}

// withVariant reads any @variant after e.
func (r *Reader) withVariant(e Expr) Expr {
	if !r.Accept('@') {
		return e
	}
	word := r.Word()
	for variant := mc.PLT; variant <= mc.SIZE; variant++ {
		if strings.EqualFold(word, variant.String()) && e.size() == 1 {
			return r.WithVariant(e, variant)
		}
	}
	r.Fail("%s@%s is not supported", e, word)
	return e
}

// WithVariant returns e with a variant on the symbol that it starts with.
func (r *Reader) WithVariant(e Expr, variant mc.Variant) Expr {
	switch {
	case variant == mc.NoVariant:
		return e
	case e.tree == nil:
		r.Fail("expected a symbol")
	case e.tree.symbol == nil:
		return r.Combine(r.WithVariant(e.tree.left, variant), e.tree.operator, e.tree.right)
	}
	n := r.nodes.next()
	*n = node{symbol: e.tree.symbol, size: 1, variant: variant}
	return Expr{tree: n}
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
