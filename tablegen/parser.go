package tablegen

import "strings"

// A parser reads statements and has the evaluator act on each at once, because what a name
// means, and so how the rest parses, depends on all that came before.
type parser struct {
	lexer
	scopes     []scope
	lets       []let
	loops      []*loop
	multiclass *multiclass // the one being defined
	rec        *Record     // the def or class being defined
	iterators  []*symbol   // bound by the enclosing !foreach, !filter and !foldl
	nesting    int
	nameSymbol *symbol
}

// A scope holds local variables, and may open the fields and template arguments of a record.
type scope struct {
	vars map[*symbol]*Value
	rec  *Record
}

func newParser(opts Options) *parser {
	p := &parser{lexer: lexer{evaluator: newEvaluator(opts), macros: map[string]bool{}, seen: map[string]bool{}}}
	for i, name := range strings.Fields(keywordNames) {
		p.intern(name).keyword = tokAssert + tokenKind(i)
	}
	p.nameSymbol = p.intern("NAME")
	return p
}

func (p *parser) parseFile(src Source) {
	if !p.open(src) {
		return
	}
	for p.next(); p.tok.kind != tokEOF; {
		p.parseStatement()
	}
}

func (p *parser) accept(kind tokenKind) bool {
	if p.tok.kind != kind {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(punctuation tokenKind) {
	if !p.accept(punctuation) {
		p.unexpected("'" + string(rune(punctuation)) + "'")
	}
}

func (p *parser) unexpected(want string) {
	if p.tok.kind == tokEOF {
		p.failAt(p.tok.pos, "expected %s, but the file ends", want)
	}
	p.failAt(p.tok.pos, "expected %s, but found '%.40s'", want, p.text[p.tok.pos.offset:p.offset])
}

func (p *parser) parseIdent(what string) (*symbol, Pos) {
	tok := p.tok
	if !p.accept(tokIdent) {
		p.unexpected(what)
	}
	return tok.sym, tok.pos
}

func (p *parser) descend() {
	if p.nesting++; p.nesting > maxNesting {
		p.failAt(p.tok.pos, "nested more than %d deep", maxNesting)
	}
}

func (p *parser) pushScope(rec *Record) { p.scopes = append(p.scopes, scope{rec: rec}) }
func (p *parser) popScope()             { p.scopes = p.scopes[:len(p.scopes)-1] }

func (p *parser) defineLocal(name *symbol, v *Value) {
	s := &p.scopes[len(p.scopes)-1]
	if s.vars == nil {
		s.vars = map[*symbol]*Value{}
	}
	s.vars[name] = v
}

// lookupLocal returns the variable, field or template argument that a name means here, or nil.
func (p *parser) lookupLocal(name *symbol) *Value {
	for i := len(p.scopes) - 1; i >= 0; i-- {
		s := &p.scopes[i]
		if v := s.vars[name]; v != nil {
			return v
		}
		if s.rec == nil {
			continue
		}
		if f := s.rec.find(name); f != nil {
			return p.newVar(name, f.typ)
		}
		if t := s.rec.template; t != nil {
			if index := t.paramIndex(name); index >= 0 {
				return p.newVar(t.params[index].name, t.params[index].typ)
			}
			if name == p.nameSymbol {
				return t.self
			}
		}
	}
	return nil
}

func (t *template) paramIndex(name *symbol) int {
	for i := range t.params {
		if t.paramName(i) == name.name {
			return i
		}
	}
	return -1
}

func (t *template) paramName(i int) string { return t.params[i].name.name[len(t.prefix):] }

func (p *parser) parseType() *Type {
	tok := p.tok
	switch {
	case p.accept(tokBit):
		return p.bitType
	case p.accept(tokIntType):
		return p.intType
	case p.accept(tokStringType), p.accept(tokCodeType):
		return p.stringType
	case p.accept(tokDag):
		return p.dagType
	case p.accept(tokBits):
		p.expect('<')
		width := p.tok
		if !p.accept(tokInt) {
			p.unexpected("the number of bits")
		}
		if uint64(width.n) > maxBits {
			p.failAt(width.pos, "the number of bits must be from 0 to %d", maxBits)
		}
		p.expect('>')
		return p.bitsType(int(width.n))
	case p.accept(tokList):
		return p.listType(p.parseAngledType())
	case tok.kind == tokIdent && tok.sym.alias != nil:
		p.next()
		return tok.sym.alias
	}
	return p.classNamed(p.parseIdent("a type")).template.typ
}

func (p *parser) parseAngledType() *Type {
	p.descend()
	p.expect('<')
	typ := p.parseType()
	p.expect('>')
	p.nesting--
	return typ
}

func (p *parser) classNamed(name *symbol, pos Pos) *Record {
	switch {
	case name.class != nil:
	case name.multiclass != nil:
		p.failAt(pos, "'%s' is a multiclass, not a class; use defm", name.name)
	case p.defaultFor(name).class != nil:
		return p.defaultFor(name).class
	default:
		p.failAt(pos, "unknown class '%s'%s", name.name, p.suggest(name, func(s *symbol) bool { return s.class != nil }))
	}
	return name.class
}
