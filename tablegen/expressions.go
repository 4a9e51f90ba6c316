package tablegen

import "slices"

// A mode says what a name that is not local means.
type mode uint8

const (
	valueMode mode = iota // a record or global variable
	nameMode              // its own text, as in the name of a def or after a paste
)

// operate applies an operator where the parser stands.
func (p *parser) operate(op operator, typ *Type, operands ...*Value) *Value {
	return p.apply(&Value{op: op, typ: typ}, operands, p.rec, false)
}

// parseValue reads an expression. Want, which may be nil, only gives list literals their type.
func (p *parser) parseValue(want *Type) *Value { return p.parseValueIn(valueMode, want) }

func (p *parser) parseValueIn(m mode, want *Type) *Value {
	p.descend()
	v := p.parseSimpleValue(m, want)
	for {
		switch pos := p.tok.pos; {
		case m == valueMode && p.accept('{'):
			v = p.selectBits(v, p.parseBitRanges('}'), pos)
		case p.accept('['):
			v = p.parseSlice(v, pos)
		case p.accept('.'):
			v = p.parseFieldAccess(v)
		case p.accept('#'):
			v = p.parsePaste(v, want, pos)
		default:
			p.nesting--
			return v
		}
	}
}

func (p *parser) parseSimpleValue(m mode, want *Type) *Value {
	tok := p.tok
	p.at = tok.pos
	switch {
	case p.accept(tokIdent):
		if p.tok.kind == '<' {
			return p.parseCall(p.classNamed(tok.sym, tok.pos), tok.pos)
		}
		return p.lookup(tok.sym, m, tok.pos)
	case p.accept(tokInt):
		return p.newInt(tok.n)
	case p.accept(tokString):
		for ; p.tok.kind == tokString; p.next() {
			tok.text += p.tok.text
			p.spend(len(tok.text) / 8)
		}
		return p.newString(tok.text)
	case p.accept('('):
		return p.parseDag()
	case p.accept('['):
		return p.parseList(want, tok.pos)
	case p.accept(tokBang):
		return p.parseOperation(tok.op, want, tok.pos)
	case p.accept(tokTrue), p.accept(tokFalse):
		return p.newFlag(tok.kind == tokTrue)
	case p.accept('?'):
		return p.unset
	case p.accept(tokCode):
		return p.newText(tok.text, isCode)
	case p.accept(tokBinary):
		bits := make([]*Value, len(tok.text))
		for i := range bits {
			bits[i] = p.newBit(tok.text[len(bits)-1-i] == '1')
		}
		return p.newBits(bits)
	case p.accept('{'):
		return p.parseBits()
	}
	p.unexpected("a value")
	return nil
}

// parseCall reads the arguments of Class<args>.
func (p *parser) parseCall(class *Record, pos Pos) *Value {
	ref := p.parseArguments(class, pos)
	p.at = pos
	return p.call(&Value{op: opInstance, typ: class.template.typ, rec: class, extra: &extra{params: ref.params, pos: pos}}, ref.args)
}

func (p *parser) lookup(name *symbol, m mode, pos Pos) *Value {
	switch local := p.lookupLocal(name); {
	case local != nil:
		return local
	case m == nameMode:
		return p.newString(name.name)
	case name.def != nil:
		return p.recordValue(name.def)
	case name.global != nil:
		return name.global
	case p.rec != nil && p.rec.template == nil && p.multiclass == nil && p.rec.name.s == name.name:
		return p.newExpr(&Value{op: opCast, typ: p.rec.ancestry.typ}, []*Value{p.rec.name})
	case p.defaultFor(name).def != nil:
		return p.recordValue(p.defaultFor(name).def)
	case p.declareOnUse(name, pos):
		return p.recordValue(name.def)
	}
	p.failAt(pos, "'%s' is not defined%s", name.name, p.suggest(name, func(s *symbol) bool { return s.def != nil || s.global != nil }))
	return nil
}

// declareOnUse defines a name if the caller of Load knows it. No let, loop or defset applies to the record.
func (p *parser) declareOnUse(name *symbol, pos Pos) bool {
	if p.opts.Declare == nil {
		return false
	}
	class := p.intern(p.opts.Declare(name.name)).class
	if class == nil || len(class.template.params) > 0 {
		return false
	}
	r := p.newRecord(p.newString(name.name), pos)
	p.inherit(r, reference{target: class, pos: pos})
	p.resolveFields(r, r.name)
	p.register(r)
	return true
}

// parseSequence calls item for each of the items before closing. A last comma is allowed.
func (p *parser) parseSequence(closing tokenKind, item func()) {
	for !p.accept(closing) {
		item()
		if p.tok.kind != closing && !p.accept(',') {
			p.unexpected("',' or '" + string(rune(closing)) + "'")
		}
	}
}

func (p *parser) parseBits() *Value {
	var bits []*Value
	p.parseSequence('}', func() {
		pos := p.tok.pos
		v := p.parseValue(nil)
		if v.typ.kind == KindBits {
			p.spend(v.typ.width)
			for i := v.typ.width - 1; i >= 0; i-- {
				bits = append(bits, p.bitOf(v, i))
			}
		} else if bit := p.coerce(v, p.bitType); bit != nil {
			bits = append(bits, bit)
		} else {
			p.failAt(pos, "expected a bit or bits, but found %s", v.withType())
		}
	})
	slices.Reverse(bits)
	return p.newBits(bits)
}

func (p *parser) parseList(want *Type, pos Pos) *Value {
	var wantElem *Type
	if want != nil {
		if wantElem = want.elem; wantElem == nil {
			p.failAt(pos, "expected a value of type %s, but found a list", want)
		}
	}
	var elems []*Value
	typ := p.unsetType
	p.parseSequence(']', func() {
		pos := p.tok.pos
		v := p.parseValue(wantElem)
		if wantElem != nil && v.kind != KindUnset && !v.typ.convertsTo(wantElem) && wantElem.kind == KindRecord {
			p.failAt(pos, "expected an element of type %s, but found %s", wantElem, v.withType())
		}
		typ = p.unify(typ, v, pos)
		elems = append(elems, v)
	})
	if p.tok.kind == '<' {
		typ = p.checkElemType(typ, p.parseAngledType(), pos)
	}
	switch {
	case typ.kind == KindUnset && wantElem == nil:
		p.failAt(pos, "the type of this list is unknown; write it after the list, as in []<int>")
	case typ.kind == KindUnset:
		typ = wantElem
	case wantElem != nil:
		p.checkElemType(typ, wantElem, pos)
	}
	return p.newList(typ, elems)
}

func (p *parser) checkElemType(have, want *Type, pos Pos) *Type {
	if have.kind != KindUnset && !have.convertsTo(want) {
		p.failAt(pos, "expected a list of %s, but found a list of %s", want, have)
	}
	return want
}

// unify returns a type for v and the values of type typ before it.
func (p *parser) unify(typ *Type, v *Value, pos Pos) *Type {
	common := p.commonType(typ, v.typ)
	if common == nil {
		p.failAt(pos, "expected a value of type %s, but found %s", typ, v.withType())
	}
	return common
}

func (p *parser) parseDag() *Value {
	var elems []*Value
	var names []string
	item := func() {
		value, name := p.unset, ""
		named := p.tok.kind == tokVarName
		if !named {
			value = p.parseValue(nil)
			named = p.accept(':')
		}
		if named {
			if name = p.tok.text; !p.accept(tokVarName) {
				p.unexpected("a name that starts with '$'")
			}
		}
		elems, names = append(elems, value), append(names, name)
	}
	if kind := p.tok.kind; kind != tokIdent && kind != '?' && kind != tokBang {
		p.unexpected("the dag's operator")
	}
	item()
	p.parseSequence(')', item)
	return p.newDag(elems, names)
}

func (p *parser) parseFieldAccess(v *Value) *Value {
	name, pos := p.parseIdent("a field name")
	holders := v.typ.classes
	if v.kind == KindRecord {
		holders = []*Record{v.rec}
	}
	p.at = pos
	for _, holder := range holders {
		if f := holder.find(name); f != nil {
			return p.apply(&Value{op: opField, typ: f.typ, sym: name}, []*Value{v}, p.rec, false)
		}
	}
	p.fail("%s has no field '%s'", v.withType(), name.name)
	return nil
}

func (p *parser) parsePaste(left *Value, want *Type, pos Pos) *Value {
	if left.typ.kind == KindList {
		if p.atRecordBody() {
			return left
		}
		right := p.parseValue(want)
		return p.operate(opListConcat, p.unify(left.typ, right, pos), left, right)
	}
	left = p.asText(left, pos)
	if p.atRecordBody() {
		return p.operate(opStrConcat, p.stringType, left, p.newString(""))
	}
	return p.operate(opStrConcat, p.stringType, left, p.asText(p.parseValueIn(nameMode, nil), pos))
}

func (p *parser) asText(v *Value, pos Pos) *Value {
	p.at = pos
	if v.typ == p.stringType {
		return v
	}
	if !v.typ.isNumber() && v.typ.kind != KindRecord {
		p.fail("cannot paste %s into a string", v.withType())
	}
	return p.operate(opCast, p.stringType, v)
}

// parseRangeEnd reads the rest of `a...b` or `a-b`, or returns nil if a stands alone.
func (p *parser) parseRangeEnd() *Value {
	if p.accept(tokEllipsis) || p.accept('-') {
		return p.parseValue(nil)
	}
	// The lexer reads 1-5 as the numbers 1 and -5.
	if tok := p.tok; tok.kind == tokInt && tok.text[0] == '-' {
		p.next()
		return p.newInt(-tok.n)
	}
	return nil
}

// parseRange returns the numbers in the constant range that starts with first.
func (p *parser) parseRange(first *Value, pos Pos) []*Value {
	last := p.parseRangeEnd()
	if last == nil {
		last = first
	}
	p.at = pos
	from, okFrom := first.Int()
	to, okTo := last.Int()
	if !okFrom || !okTo {
		p.fail("a range needs numbers that are known here; for others use !range")
	}
	if from < 0 || to < 0 {
		p.fail("a range cannot be negative")
	}
	return p.intSpan(from, to)
}

func (p *parser) parseRanges(closing tokenKind) []*Value {
	var numbers []*Value
	for more := true; more; more = p.accept(',') {
		pos := p.tok.pos
		numbers = append(numbers, p.parseRange(p.parseValue(nil), pos)...)
	}
	p.expect(closing)
	return numbers
}

// parseBitRanges returns bit numbers from the last written, which is the lowest bit of the result.
func (p *parser) parseBitRanges(closing tokenKind) []int {
	numbers := p.parseRanges(closing)
	indices := make([]int, len(numbers))
	for i, number := range numbers {
		if number.n >= maxBits {
			p.fail("bit %d is out of range", number.n)
		}
		indices[len(indices)-1-i] = int(number.n)
	}
	return indices
}

func (p *parser) selectBits(v *Value, indices []int, pos Pos) *Value {
	width := v.typ.width
	if v.typ.kind == KindInt {
		width = 64
	}
	bits := make([]*Value, len(indices))
	for i, index := range indices {
		if index >= width {
			p.failAt(pos, "%s has no bit %d", v.withType(), index)
		}
		bits[i] = p.bitOf(v, index)
	}
	return p.newBits(bits)
}

func (p *parser) parseSlice(list *Value, pos Pos) *Value {
	if list.typ.kind != KindList {
		p.failAt(pos, "cannot index %s, which is not a list", list.withType())
	}
	intList := p.listType(p.intType)
	var pieces, singles []*Value
	flush := func() {
		if singles != nil {
			pieces, singles = append(pieces, p.newList(p.intType, singles)), nil
		}
	}
	hasComma := false
	p.parseSequence(']', func() {
		start := p.tok.pos
		first := p.parseValue(nil)
		switch last := p.parseRangeEnd(); {
		case last != nil:
			flush()
			pieces = append(pieces, p.operate(opSpan, intList, p.asInt(first, start), p.asInt(last, start)))
		case first.typ == intList:
			flush()
			pieces = append(pieces, first)
		default:
			singles = append(singles, p.asInt(first, start))
		}
		hasComma = hasComma || p.tok.kind == ','
	})
	p.at = pos
	if len(singles) == 1 && !hasComma {
		return p.operate(opElem, list.typ.elem, list, singles[0])
	}
	if flush(); pieces == nil {
		p.fail("expected an index")
	}
	indices := pieces[0]
	for _, piece := range pieces[1:] {
		indices = p.operate(opListConcat, intList, indices, piece)
	}
	return p.operate(opSlice, list.typ, list, indices)
}

func (p *parser) asInt(v *Value, pos Pos) *Value {
	if !v.typ.isNumber() {
		p.failAt(pos, "expected a number, but found %s", v.withType())
	}
	if n := p.coerce(v, p.intType); n != nil {
		return n
	}
	return v
}
