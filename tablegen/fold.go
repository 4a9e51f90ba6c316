package tablegen

import (
	"cmp"
	"math"
	"math/bits"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
)

// apply computes the expression that is like proto but has these operands, or returns that
// expression if too little is known. Within is the record being built, and final says that it is
// being finished. The functions that apply calls return nil for "not yet".
func (e *evaluator) apply(proto *Value, args []*Value, within *Record, final bool) *Value {
	for _, arg := range args {
		e.spend(len(arg.s) / 64) // to search, compare or hash it
	}
	var result *Value
	switch op := proto.op; {
	case op == opElem, op == opSlice, op == opSpan, opListConcat <= op && op <= opRange:
		result = e.foldList(op, args)
	case opAdd <= op && op <= opLogTwo:
		result = e.foldArithmetic(op, args)
	case opEq <= op && op <= opGe:
		result = e.foldComparison(op, args[0], args[1])
	case opStrConcat <= op && op <= opMatch:
		result = e.foldString(op, args)
	case opCon <= op && op <= opSetDagName:
		result = e.foldDag(op, proto.typ, args)
	case op.bindsVariables():
		result = e.foldLoop(proto, args, within)
	case op.looksUpRecords():
		result = e.foldLookup(proto, args[0], within, final)
	default:
		result = e.foldGeneral(proto, args, within)
	}
	if result == nil {
		return e.newExpr(proto, args)
	}
	return result
}

func (e *evaluator) foldGeneral(proto *Value, args []*Value, within *Record) *Value {
	if proto.op == opInstance {
		return e.call(proto, args)
	}
	switch x := args[0]; proto.op {
	case opBit:
		return e.bitOf(x, int(proto.n))
	case opField:
		return e.foldField(x, proto.sym, within)
	case opIsA:
		return e.foldIsA(x, proto.extra.tested)
	case opIf:
		if truth, ok := x.Bool(); truth {
			return args[1]
		} else if ok {
			return args[2]
		}
	case opCond:
		return e.foldCond(proto.typ, args)
	case opSubst:
		return e.foldSubst(x, args[1], args[2])
	case opSize, opEmpty:
		size, ok := x.length()
		if ok && proto.op == opEmpty {
			return e.newFlag(size == 0)
		} else if ok {
			return e.newInt(int64(size))
		}
	case opInitialized:
		if x.isConcrete() {
			return e.newFlag(x.kind != KindUnset)
		}
	case opRepr:
		if x.kind == KindRecord {
			return e.newString(x.rec.String())
		} else if x.isConcrete() {
			return e.newString(x.String())
		}
	}
	return nil
}

func (v *Value) length() (int, bool) {
	switch v.kind {
	case KindString:
		return len(v.s), true
	case KindDag:
		return len(v.elems) - 1, true
	}
	return len(v.elems), v.kind == KindList
}

func (e *evaluator) foldField(x *Value, name *symbol, within *Record) *Value {
	if x.kind != KindRecord {
		return nil
	}
	if x.rec == within {
		e.fail("%s reads its own field '%s' through its name; write just '%[2]s'", within.Name(), name.name)
	}
	if f := x.rec.find(name); f != nil && f.value.isConcrete() {
		return f.value
	}
	return nil
}

func (e *evaluator) foldIsA(x *Value, tested *Type) *Value {
	switch {
	case x.kind == KindUnset:
		return nil
	case x.typ.convertsTo(tested):
		return e.newFlag(true)
	case tested.kind == KindRecord && !x.isConcrete():
		return nil
	}
	return e.newFlag(false)
}

// foldCond takes all the conditions, followed by all the values.
func (e *evaluator) foldCond(typ *Type, args []*Value) *Value {
	count := len(args) / 2
	for i, cond := range args[:count] {
		truth, ok := cond.Bool()
		if !ok {
			return nil
		}
		if truth {
			return e.coerce(args[count+i], typ)
		}
	}
	e.fail("no condition of !cond is true")
	return nil
}

func (e *evaluator) foldSubst(target, replacement, x *Value) *Value {
	if target.kind != x.kind || replacement.kind != x.kind {
		return nil
	}
	switch {
	case x.kind == KindString && target.s == "":
		e.fail("!subst cannot replace the empty string")
	case x.kind == KindString:
		e.checkSize(uint64(strings.Count(x.s, target.s)) * uint64(len(replacement.s)))
		return e.newString(strings.ReplaceAll(x.s, target.s, replacement.s))
	case x.kind == KindRecord, x.op == opVar && target.op == opVar && replacement.op == opVar:
		if x.rec == target.rec && x.sym == target.sym {
			return replacement
		}
		return x
	}
	return nil
}

func (e *evaluator) foldArithmetic(op operator, args []*Value) *Value {
	a, okA := args[0].Int()
	b, okB := args[len(args)-1].Int()
	if !okA || !okB {
		return nil
	}
	switch {
	case op == opDiv && b == 0:
		e.fail("division by zero")
	case op == opDiv && a == math.MinInt64 && b == -1:
		e.fail("division of %d by -1 overflows", a)
	case op == opLogTwo && a <= 0:
		e.fail("!logtwo of %d is undefined", a)
	case opShl <= op && op <= opSrl && uint64(b) > 63:
		e.fail("%s by %d: the count must be from 0 to 63", op, b)
	}
	switch op {
	case opAdd:
		a += b
	case opSub:
		a -= b
	case opMul:
		a *= b
	case opDiv:
		a /= b
	case opAnd:
		a &= b
	case opOr:
		a |= b
	case opXor:
		a ^= b
	case opShl:
		a <<= b
	case opSra:
		a >>= b
	case opSrl:
		a = int64(uint64(a) >> b)
	case opNot:
		return e.newFlag(a == 0)
	case opLogTwo:
		a = int64(bits.Len64(uint64(a)) - 1)
	}
	return e.newInt(a)
}

// compare orders two numbers, strings or records, if both are known.
func compare(a, b *Value) (order int, ok bool) {
	switch {
	case a.kind == KindString && b.kind == KindString:
		return strings.Compare(a.s, b.s), true
	case a.kind == KindRecord && b.kind == KindRecord:
		return cmp.Compare(a.rec.id, b.rec.id), true
	}
	x, okX := a.Int()
	y, okY := b.Int()
	return cmp.Compare(x, y), okX && okY
}

func (e *evaluator) foldComparison(op operator, a, b *Value) *Value {
	order, ok := compare(a, b)
	switch {
	case !ok:
		return nil
	case order < 0:
		return e.newBit(op == opNe || op == opLt || op == opLe)
	case order > 0:
		return e.newBit(op == opNe || op == opGt || op == opGe)
	}
	return e.newBit(op == opEq || op == opLe || op == opGe)
}

func (e *evaluator) foldString(op operator, args []*Value) *Value {
	if op == opInterleave {
		return e.foldInterleave(args[0], args[1])
	}
	x, last := args[0], args[len(args)-1]
	if x.kind != KindString {
		return nil
	}
	switch {
	case op == opToLower:
		return e.newString(shiftLetters(x.s, 'A', 'a'))
	case op == opToUpper:
		return e.newString(shiftLetters(x.s, 'a', 'A'))
	case op == opStrConcat && last.kind == KindString && last.s == "" && last.n != isCode:
		return x
	case op == opStrConcat && last.kind == KindString:
		return e.newText(x.s+last.s, x.n|last.n)
	case op == opMatch && last.kind == KindString:
		return e.newBit(e.matches(e.pattern(last.s), x.s))
	case op == opSubstr && args[1].kind == KindInt && last.kind == KindInt:
		rest := e.textFrom(op, x.s, args[1].n)
		if last.n < 0 {
			e.fail("!substr length %d is negative", last.n)
		}
		return e.newText(rest[:min(last.n, int64(len(rest)))], x.n)
	case op == opFind && args[1].kind == KindString && last.kind == KindInt:
		if i := strings.Index(e.textFrom(op, x.s, last.n), args[1].s); i >= 0 {
			return e.newInt(last.n + int64(i))
		}
		return e.newInt(-1)
	}
	return nil
}

func (e *evaluator) textFrom(op operator, text string, start int64) string {
	if uint64(start) > uint64(len(text)) {
		e.fail("%s start position %d is out of range 0...%d", op, start, len(text))
	}
	e.spend(len(text) / 8)
	return text[start:]
}

// shiftLetters changes the case of ASCII letters only, and leaves every other byte as it is.
func shiftLetters(s string, from, to byte) string {
	text := []byte(s)
	for i, c := range text {
		if c-from < 26 {
			text[i] = c - from + to
		}
	}
	return string(text)
}

// A pattern is a regular expression, with the size of its program.
type pattern struct {
	*regexp.Regexp
	size int
}

func (e *evaluator) pattern(expr string) pattern {
	if known, ok := e.patterns[expr]; ok {
		return known
	}
	const stepsPerInst = 100
	e.spend(stepsPerInst * len(expr))
	tree, err := syntax.Parse(expr, syntax.POSIX)
	var p pattern
	if err == nil {
		p.size = programSize(tree)
		e.spend(stepsPerInst * p.size)
		p.Regexp, err = regexp.CompilePOSIX(expr)
	}
	if err != nil {
		e.fail("invalid regular expression: %v", err)
	}
	e.patterns[expr] = p
	return p
}

// programSize counts the parts of a regular expression with its repetitions written out.
func programSize(tree *syntax.Regexp) int {
	size := 1 + len(tree.Rune)
	for _, part := range tree.Sub {
		size += programSize(part)
	}
	return size * max(1, tree.Min, tree.Max)
}

func (e *evaluator) matches(p pattern, text string) bool {
	e.spend((1 + len(text)) * (1 + p.size/16))
	return p.MatchString(text)
}

func (e *evaluator) foldInterleave(list, separator *Value) *Value {
	if list.kind != KindList || separator.kind != KindString {
		return nil
	}
	var text strings.Builder
	var format int64
	e.spend(len(list.elems))
	for i, elem := range list.elems {
		if i > 0 {
			text.WriteString(separator.s)
		}
		if n, ok := elem.Int(); ok {
			text.WriteString(strconv.FormatInt(n, 10))
		} else if elem.kind == KindString {
			text.WriteString(elem.s)
			format |= elem.n
		} else {
			return nil
		}
		e.checkSize(uint64(text.Len()))
	}
	return e.newText(text.String(), format)
}

func (e *evaluator) foldLookup(proto, x *Value, within *Record, final bool) *Value {
	switch {
	case proto.op == opCast && proto.typ.kind == KindString && x.kind == KindRecord:
		return e.newString(x.rec.Name())
	case proto.op == opCast && (proto.typ.kind != KindRecord || x.kind != KindString):
		if n, ok := x.Int(); ok && proto.typ.kind == KindString {
			return e.newString(strconv.FormatInt(n, 10))
		}
		return e.convert(x, proto.typ)
	case x.kind != KindString:
		return nil
	case proto.op == opInstances:
		if within != nil && !final {
			return nil
		}
		return e.instancesOf(proto.typ.elem, e.pattern(x.s))
	}
	def := e.records.Def(x.s)
	// A record may name itself, but only once all its classes are known.
	if def == nil && final && within != nil && within.name.s == x.s {
		def = within
	}
	switch {
	case def == nil && !final:
		return nil
	case proto.op == opExists:
		return e.newFlag(def != nil && def.ancestry.typ.isA(proto.extra.tested))
	case def == nil:
		e.fail("undefined reference to record '%s'", x.s)
	case !def.ancestry.typ.isA(proto.typ):
		e.fail("cannot cast record '%s' to %s: its type is %s", x.s, proto.typ, def.ancestry.typ)
	}
	return e.recordValue(def)
}

func (e *evaluator) instancesOf(typ *Type, names pattern) *Value {
	var found []*Value
	for _, def := range typ.classes[0].template.instances {
		if e.matches(names, def.Name()) {
			found = append(found, e.recordValue(def))
		}
	}
	slices.SortFunc(found, func(a, b *Value) int { return compareNumerically(a.rec.Name(), b.rec.Name()) })
	return e.newList(typ, found)
}

// compareNumerically orders strings so that "r9" comes before "r10".
func compareNumerically(a, b string) int {
	for i := range min(len(a), len(b)) {
		if isDigit(a[i]) && isDigit(b[i]) {
			if order := cmp.Compare(span(a[i:], isDigit), span(b[i:], isDigit)); order != 0 {
				return order
			}
		}
		if a[i] != b[i] {
			return cmp.Compare(a[i], b[i])
		}
	}
	return cmp.Compare(len(a), len(b))
}
