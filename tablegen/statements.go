package tablegen

import "slices"

func (p *parser) parseStatement() {
	p.descend()
	kind, pos := p.tok.kind, p.tok.pos
	p.at = pos
	switch {
	case p.multiclass != nil && (kind == tokClass || kind == tokMulticlass || kind == tokDefset):
		p.fail("'%s' is not allowed inside a multiclass", p.tok.sym.name)
	case len(p.loops) > 0 && (kind == tokClass || kind == tokMulticlass):
		p.fail("'%s' is not allowed inside foreach or if", p.tok.sym.name)
	case kind == tokAssert || kind == tokDump:
		c := p.parseCheck()
		p.add(entry{check: &c, trail: &trail{Site: Site{SiteDef, c.pos}}})
	case p.accept(tokDef):
		p.parseDef(pos)
	case p.accept(tokDefm):
		p.parseDefm()
	case p.accept(tokClass):
		p.parseClass()
	case p.accept(tokMulticlass):
		p.parseMulticlass()
	case p.accept(tokLet):
		p.parseLetBlock()
	case p.accept(tokForeach):
		p.parseForeach(pos)
	case p.accept(tokIf):
		p.parseIf(pos)
	case p.accept(tokDefvar):
		p.parseDefvar()
	case p.accept(tokDefset):
		p.parseDefset()
	case p.accept(tokDeftype):
		p.parseDeftype()
	default:
		p.unexpected("a statement such as class, def, defm, let or foreach")
	}
	p.nesting--
}

// parseBlock reads one statement, or several in braces.
func (p *parser) parseBlock() {
	if !p.accept('{') {
		p.parseStatement()
		return
	}
	for open := p.tok.pos; !p.accept('}'); p.parseStatement() {
		if p.tok.kind == tokEOF {
			p.failAt(open, "the block that starts here has no closing '}'")
		}
	}
}

// add hands an entry to the enclosing loop or multiclass, or at the top level makes it take effect.
func (p *parser) add(en entry) {
	var into *[]entry
	if n := len(p.loops); n > 0 {
		p.emit(en, &p.loops[n-1].body)
		return
	} else if p.multiclass != nil {
		into = &p.multiclass.body
	}
	if en.loop != nil {
		p.expandLoop(en, expansion{final: into == nil, into: into})
	} else {
		p.emit(en, into)
	}
}

func (p *parser) parseCheck() check {
	isAssert := p.tok.kind == tokAssert
	c := check{pos: p.tok.pos}
	p.next()
	if isAssert {
		c.pos = p.tok.pos
		c.cond = p.parseValue(nil)
		p.expect(',')
	}
	c.message = p.parseValue(nil)
	if !isAssert && c.message.kind == KindRecord {
		c.message = p.operate(opRepr, p.stringType, c.message)
	}
	p.expect(';')
	return c
}

func (p *parser) parseLetBlock() {
	outer := len(p.lets)
	for more := true; more; more = p.accept(',') {
		l := p.parseLetTarget('<', '>')
		l.value = p.parseValue(nil)
		p.lets = append(p.lets, l)
	}
	if !p.accept(tokIn) {
		p.unexpected("'in'")
	}
	if p.tok.kind == '{' {
		p.pushScope(nil)
		defer p.popScope()
	}
	p.parseBlock()
	p.lets = p.lets[:outer]
}

// parseLetTarget reads a field's name, an optional range of bits, and the '='.
func (p *parser) parseLetTarget(open, closing tokenKind) let {
	var l let
	l.name, l.pos = p.parseIdent("a field name")
	if p.accept(open) {
		l.bits = p.parseBitRanges(closing)
	}
	p.expect('=')
	return l
}

func (p *parser) parseForeach(pos Pos) {
	name, _ := p.parseIdent("the loop variable")
	p.expect('=')
	var list *Value
	if start := p.tok.pos; p.accept('{') {
		list = p.newList(p.intType, p.parseRanges('}'))
	} else if list = p.parseValue(nil); list.typ.kind != KindList {
		list = p.newList(p.intType, p.parseRange(list, start))
	}
	if !p.accept(tokIn) {
		p.unexpected("'in'")
	}
	p.parseLoopBody(&loop{pos: pos, variable: name, list: list})
}

func (p *parser) parseLoopBody(l *loop) {
	p.pushScope(nil)
	if l.variable != nil {
		p.defineLocal(l.variable, p.newVar(l.variable, l.list.typ.elem))
		p.pushScope(nil)
	}
	p.loops = append(p.loops, l)
	p.parseBlock()
	p.loops = p.loops[:len(p.loops)-1]
	if l.variable != nil {
		p.popScope()
	}
	p.popScope()
	p.add(entry{loop: l, trail: &trail{Site: Site{SiteDef, l.pos}}})
}

func (p *parser) parseIf(pos Pos) {
	cond := p.parseValue(nil)
	if !p.accept(tokThen) {
		p.unexpected("'then'")
	}
	once, never := p.newList(p.bitType, []*Value{p.newBit(true)}), p.newList(p.bitType, nil)
	p.parseLoopBody(&loop{pos: pos, list: p.operate(opIf, once.typ, cond, once, never)})
	if p.accept(tokElse) {
		p.parseLoopBody(&loop{pos: pos, list: p.operate(opIf, once.typ, cond, never, once)})
	}
}

func (p *parser) checkGlobalIsNew(name *symbol, pos Pos) {
	if name.def != nil || name.global != nil {
		p.failAt(pos, "a record or global variable named '%s' already exists", name.name)
	}
}

func (p *parser) parseDefvar() {
	name, pos := p.parseIdent("a variable name")
	local := len(p.scopes) > 0
	if !local {
		p.checkGlobalIsNew(name, pos)
	} else if p.scopes[len(p.scopes)-1].vars[name] != nil || p.rec != nil && p.rec.find(name) != nil {
		p.failAt(pos, "a variable or field named '%s' already exists", name.name)
	}
	p.expect('=')
	value := p.parseValue(nil)
	p.expect(';')
	if local {
		p.defineLocal(name, value)
	} else {
		name.global = value
	}
}

func (p *parser) parseDefset() {
	typePos := p.tok.pos
	typ := p.parseType()
	if typ.kind != KindList {
		p.failAt(typePos, "a defset must have a list type, not %s", typ)
	}
	name, pos := p.parseIdent("the name of the set")
	p.checkGlobalIsNew(name, pos)
	p.expect('=')
	if p.tok.kind != '{' {
		p.unexpected("'{'")
	}
	set := &defset{elem: typ.elem}
	p.defsets = append(p.defsets, set)
	p.parseBlock()
	p.defsets = p.defsets[:len(p.defsets)-1]
	name.global = p.newList(typ.elem, set.members)
}

func (p *parser) parseDeftype() {
	name, pos := p.parseIdent("a type name")
	if name.alias != nil || name.class != nil {
		p.failAt(pos, "a type named '%s' already exists", name.name)
	}
	p.expect('=')
	pos = p.tok.pos
	if name.alias = p.parseType(); name.alias.kind == KindRecord {
		p.failAt(pos, "deftype cannot name a class")
	}
	p.expect(';')
}

// parseRecordName reads the name after def or defm, or returns nil if there is none.
func (p *parser) parseRecordName() *Value {
	if p.atRecordBody() {
		return nil
	}
	pos := p.tok.pos
	name := p.parseValueIn(nameMode, p.stringType)
	if name.kind == KindUnset {
		return nil
	}
	if name.typ != p.stringType {
		p.failAt(pos, "a record's name must be a string, not %s", name.withType())
	}
	return p.prefixed(name)
}

func (p *parser) atRecordBody() bool {
	return p.tok.kind == ':' || p.tok.kind == ';' || p.tok.kind == '{'
}

// prefixed puts NAME before a name in a multiclass, unless the name places it itself.
func (p *parser) prefixed(name *Value) *Value {
	if p.multiclass == nil {
		return name
	}
	self := p.multiclass.rec.template.self
	if p.hasFreeVar(name, self.sym, nil) {
		return name
	}
	return p.operate(opStrConcat, p.stringType, self, name)
}

func (p *parser) parseDef(pos Pos) {
	if p.tok.kind == tokIdent {
		pos = p.tok.pos
	}
	name := p.parseRecordName()
	if name == nil {
		name = p.provisionalName()
	}
	r := p.newRecord(name, pos)
	p.rec = r
	p.pushScope(r)
	p.parseRecordBody(r)
	p.popScope()
	p.rec = nil
	p.add(entry{rec: r})
}

func (p *parser) newTemplate(name *symbol, pos Pos, separator string) *Record {
	r := p.newRecord(p.newString(name.name), pos)
	prefix := name.name + separator
	r.template = &template{prefix: prefix, self: p.newVar(p.intern(prefix+"NAME"), p.stringType)}
	return r
}

func (p *parser) parseClass() {
	name, pos := p.parseIdent("a class name")
	r := name.class
	switch {
	case name.alias != nil:
		p.failAt(pos, "a type named '%s' already exists", name.name)
	case r == nil:
		r = p.newTemplate(name, pos, ":")
		r.template.typ = p.recordType(r)
		name.class = r
		p.records.classes = append(p.records.classes, r)
	case len(r.fields) > 0 || len(r.template.params) > 0 || r.ancestry != p.noParents:
		p.stop(&Error{pos, "class '" + name.name + "' is already defined", []Note{{r.Pos(), "first defined here"}}})
	default:
		r.trail.Pos = pos // it was only declared before
	}
	p.rec = r
	p.pushScope(r)
	p.parseParams(r.template)
	p.parseRecordBody(r)
	p.weigh(r, slices.Concat(r.template.params, r.fields))
	p.popScope()
	p.rec = nil
}

func (p *parser) parseParams(t *template) {
	if !p.accept('<') {
		return
	}
	for more := true; more; more = p.accept(',') {
		f, pos := p.parseDeclaration()
		if len(t.params) == maxParams {
			p.failAt(pos, "more than %d template arguments", maxParams)
		}
		if t.paramIndex(f.name) >= 0 {
			p.failAt(pos, "there is already a template argument named '%s'", f.name.name)
		}
		f.name = p.intern(t.prefix + f.name.name)
		if p.accept('=') {
			value := p.parseValue(f.typ)
			p.at = pos
			p.assign(&f, value)
		}
		t.params = append(t.params, f)
	}
	p.expect('>')
}

// parseDeclaration reads a type and a name, and returns an unset field.
func (p *parser) parseDeclaration() (field, Pos) {
	f := field{declaration: &declaration{mayStayOpen: p.accept(tokField)}}
	f.typ = p.parseType()
	f.name, p.at = p.parseIdent("a name")
	if f.name == p.nameSymbol {
		p.fail("'NAME' is reserved")
	}
	p.assign(&f, p.unset)
	return f, p.at
}

func (p *parser) parseRecordBody(r *Record) {
	for more := p.accept(':'); more; more = p.accept(',') {
		p.inherit(r, p.parseClassReference())
	}
	p.applyLets(r)
	if p.accept(';') {
		return
	}
	if !p.accept('{') {
		p.unexpected("';' or '{'")
	}
	for !p.accept('}') {
		p.parseBodyItem(r)
	}
	if p.tok.kind == ';' {
		p.failAt(p.tok.pos, "a body in braces takes no ';' after it")
	}
}

func (p *parser) applyLets(r *Record) {
	for _, l := range p.lets {
		p.applyLet(r, l)
	}
}

func (p *parser) parseBodyItem(r *Record) {
	switch {
	case p.tok.kind == tokAssert || p.tok.kind == tokDump:
		r.checks = append(r.checks, p.parseCheck())
		return
	case p.accept(tokDefvar):
		p.parseDefvar()
		return
	case p.accept(tokLet):
		l := p.parseLetTarget('{', '}')
		var want *Type
		if f := r.find(l.name); f != nil && l.bits == nil {
			want = f.typ
		}
		l.value = p.parseValue(want)
		p.applyLet(r, l)
	default:
		f, pos := p.parseDeclaration()
		if p.scopes[len(p.scopes)-1].vars[f.name] != nil {
			p.failAt(pos, "a variable named '%s' already exists", f.name.name)
		}
		if r.find(f.name) == nil {
			f.name.slot = len(r.fields)
		}
		p.declare(r, f)
		if p.accept('=') {
			p.applyLet(r, let{pos: pos, name: f.name, value: p.parseValue(f.typ)})
		}
	}
	p.expect(';')
}

func (p *parser) parseClassReference() reference {
	name, pos := p.parseIdent("a class name")
	return p.parseArguments(p.classNamed(name, pos), pos)
}

// parseArguments reads the template arguments, if any, after the name of a class or multiclass.
func (p *parser) parseArguments(target *Record, pos Pos) reference {
	t := target.template
	ref := reference{pos: pos, target: target}
	if p.accept('<') && !p.accept('>') {
		ref.args, ref.params = make([]*Value, 0, len(t.params)), make([]param, 0, len(t.params))
		for more := true; more; more = p.accept(',') {
			p.parseArgument(&ref)
		}
		p.expect('>')
	}
	for i, f := range t.params {
		if p.spend(int(f.value.size)); !f.value.isComplete() && !ref.supplies(i) {
			p.failAt(pos, "%s needs a value for its template argument '%s'", target.Name(), t.paramName(i))
		}
	}
	return ref
}

func (ref *reference) supplies(index int) bool {
	return slices.ContainsFunc(ref.params, func(given param) bool { return given.index == index })
}

func (p *parser) parseArgument(ref *reference) {
	t, pos := ref.target.template, p.tok.pos
	which := param{index: len(ref.args), named: p.tok.kind == tokIdent && p.nextIsEquals()}
	switch {
	case which.named:
		if which.index = t.paramIndex(p.tok.sym); which.index < 0 {
			p.failAt(pos, "%s has no template argument '%s'", ref.target.Name(), p.tok.sym.name)
		}
		if ref.supplies(which.index) {
			p.failAt(pos, "template argument '%s' is given twice", p.tok.sym.name)
		}
		p.next()
		p.expect('=')
	case which.index >= len(t.params):
		p.failAt(pos, "too many template arguments: %s takes %d", ref.target.Name(), len(t.params))
	case which.index > 0 && ref.params[which.index-1].named:
		p.failAt(pos, "a positional argument cannot follow a named one")
	}
	typ := t.params[which.index].typ
	value := p.parseValue(typ)
	converted := p.coerce(value, typ)
	if converted == nil {
		p.failAt(pos, "template argument '%s' of %s has type %s, and cannot be %s",
			t.paramName(which.index), ref.target.Name(), typ, value.withType())
	}
	ref.args, ref.params = append(ref.args, converted), append(ref.params, which)
}

// nextIsEquals reports whether '=' follows the current token.
func (l *lexer) nextIsEquals() bool {
	start := l.offset
	for l.skipSpace(); l.peekByte(0) == '\n'; l.skipSpace() {
		l.offset++
	}
	found := l.peekByte(0) == '='
	l.offset = start
	return found
}

func (p *parser) parseMulticlass() {
	name, pos := p.parseIdent("a multiclass name")
	if name.multiclass != nil {
		p.failAt(pos, "multiclass '%s' is already defined", name.name)
	}
	mc := &multiclass{rec: p.newTemplate(name, pos, "::")}
	p.multiclass = mc
	p.pushScope(mc.rec)
	p.parseParams(mc.rec.template)
	inherits := p.accept(':')
	for more := inherits; more; more = p.accept(',') {
		p.parseMulticlassReference(mc.rec.template.self, expansion{into: &mc.body, unlisted: true})
	}
	if p.tok.kind == '{' {
		p.parseBlock()
	} else if !inherits || !p.accept(';') {
		p.unexpected("'{'")
	}
	p.popScope()
	p.multiclass, name.multiclass = nil, mc
}

// parseMulticlassReference reads a multiclass with its arguments, and expands it under a name.
func (p *parser) parseMulticlassReference(name *Value, x expansion) {
	sym, pos := p.parseIdent("a multiclass name")
	mc := sym.multiclass
	if mc == nil && sym.class != nil {
		p.failAt(pos, "'%s' is a class, not a multiclass; use def", sym.name)
	} else if mc == nil {
		p.failAt(pos, "unknown multiclass '%s'", sym.name)
	}
	ref := p.parseArguments(mc.rec, pos)
	x.bindings = p.borrowArguments(ref, name)
	x.sites = []Site{{SiteDefm, pos}}
	p.expand(mc.body, x)
	p.bindings.giveBack(x.bindings)
}

func (p *parser) parseDefm() {
	name := p.parseRecordName()
	if name == nil {
		name = p.prefixed(p.provisionalName())
	}
	p.expect(':')
	var entries []entry
	x := expansion{final: p.multiclass == nil && len(p.loops) == 0, into: &entries}
	p.parseMulticlassReference(name, x)
	for classes := false; p.accept(','); {
		if classes = classes || p.tok.kind == tokIdent &&
			(p.tok.sym.class != nil || p.tok.sym.multiclass == nil && p.defaultFor(p.tok.sym).class != nil); classes {
			ref := p.parseClassReference()
			eachRecord(entries, func(r *Record) { p.inherit(r, ref) })
		} else {
			p.parseMulticlassReference(name, x)
		}
	}
	for i, en := range entries {
		eachRecord(entries[i:i+1], p.applyLets)
		p.add(en)
	}
	p.expect(';')
}
