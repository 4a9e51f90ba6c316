package text

import (
	"math"

	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
)

// A globalPrefix is the keywords that come before the kind of a global.
type globalPrefix struct {
	linkage     ir.Linkage
	hasLinkage  bool
	dsoLocal    bool
	visibility  ir.Visibility
	storage     ir.DLLStorage
	tls         ir.TLSModel
	unnamedAddr ir.UnnamedAddr
}

func (s *skeleton) globalPrefix() (g globalPrefix) {
	g.linkage, g.hasLinkage = acceptKeyword(&s.scanner, ir.LookupLinkage)
	if g.dsoLocal = s.acceptWord("dso_local"); !g.dsoLocal {
		s.acceptWord("dso_preemptable")
	}
	if s.ch == 'd' || s.ch == 'h' || s.ch == 'p' { // few globals have either
		g.visibility, _ = acceptKeyword(&s.scanner, ir.LookupVisibility)
		g.storage, _ = acceptKeyword(&s.scanner, ir.LookupDLLStorage)
	}
	if s.acceptWord("thread_local") {
		if g.tls = ir.GeneralDynamic; s.accept('(') {
			g.tls = expectKeyword(&s.scanner, ir.LookupTLSModel, "localdynamic, initialexec or localexec")
			s.expect(')')
		}
	}
	g.unnamedAddr, _ = acceptKeyword(&s.scanner, ir.LookupUnnamedAddr)
	return g
}

// define adds a global to the module, and points earlier uses at it.
func (s *skeleton) define(g *ir.Global, id ident, prefix globalPrefix, pos int) {
	g.Linkage, g.DSOLocal, g.Visibility, g.DLLStorage = prefix.linkage, prefix.dsoLocal, prefix.visibility, prefix.storage
	g.TLSModel, g.UnnamedAddr, g.Pos = prefix.tls, prefix.unnamedAddr, position(pos)
	if id.name == "" {
		if id.number < s.nextNumber {
			s.failAt(pos, "unnamed globals must be numbered in order: expected @%d or higher", s.nextNumber)
		}
		s.file.numbered[id.number], s.nextNumber = g, id.number+1
	}
	if s.module.Add(g); g.Name() != id.name {
		s.failAt(pos, "@%s is defined twice", id)
	}
	if f, ok := s.forwardGlobals[id]; ok {
		delete(s.forwardGlobals, id)
		s.resolve(f, g.AsValue())
	}
}

// globalName takes the name in a definition, and copies it next to the others. Every use compares with it,
// and would otherwise reach all over the source.
func (s *skeleton) globalName() ident {
	const largestChunk = 32 << 10
	quoted := s.at(s.pos+1) == '"'
	id := s.ident()
	if name := (scanner{src: id.name}); quoted && (isDigit(id.name[0]) || name.nameEnd(0) < len(id.name)) {
		s.file.hasOddNames = true
	}
	if room := s.names.Cap(); room-s.names.Len() < len(id.name) {
		s.names.Reset()
		s.names.Grow(min(2*room, largestChunk) + len(id.name))
	}
	s.names.WriteString(id.name)
	id.name = s.names.String()[s.names.Len()-len(id.name):]
	return id
}

func (s *skeleton) globalDefinition() {
	start := s.pos
	id := s.globalName()
	s.expect('=')
	prefix := s.globalPrefix()
	if word := s.word(); word == "alias" || word == "ifunc" {
		s.take(word)
		valueType := s.typ()
		s.expect(',')
		target := s.aliasee()
		g := &ir.NewAlias(id.name, valueType, target).Global
		if word == "ifunc" {
			g = &ir.NewIFunc(id.name, valueType, target).Global
		}
		s.define(g, id, prefix, start)
		s.globalProperties(g)
		return
	}
	space, external := s.addrSpace(0), s.acceptWord("externally_initialized")
	immutable := s.acceptWord("constant")
	if !immutable && !s.acceptWord("global") {
		s.expected("'global' or 'constant'")
	}
	v := ir.NewVariable(id.name, s.typ())
	v.SetAddrSpace(space)
	v.Immutable, v.ExternallyInitialized = immutable, external
	s.define(&v.Global, id, prefix, start)
	if !prefix.hasLinkage || prefix.linkage != ir.LinkageExternal && prefix.linkage != ir.LinkageExternWeak {
		v.SetInitializer(s.value(v.ValueType))
	}
	s.globalProperties(&v.Global)
	s.deferAttributes(&v.Global)
}

// aliasee reads the target of an alias or ifunc. Some expressions are written with no type before them.
func (s *skeleton) aliasee() *ir.Value {
	start, kw := s.pos, s.keyword()
	if kw.op == ir.OpInvalid {
		return s.typedValue()
	}
	s.take(kw.text)
	v := s.expression(kw.op, start)
	if c := v.AsConstant(); c != nil {
		s.check(start, c.Check())
	}
	return v
}

// globalProperties reads the list that follows a variable, alias or ifunc.
func (s *skeleton) globalProperties(g *ir.Global) {
	v := g.AsVariable()
	for s.accept(',') {
		switch word := s.word(); {
		case s.ch == '!':
			s.globalAttachment(g)
		case s.placement(g):
		case v != nil && s.acceptWord("code_model"):
			v.CodeModel = s.string()
		case v != nil && isSanitizerWord(word):
			s.take(word)
			v.Sanitizers = append(v.Sanitizers, word)
		default:
			s.expected("a property of the global, such as 'align' or 'section'")
		}
	}
}

func isSanitizerWord(word string) bool {
	switch word {
	case "no_sanitize_address", "no_sanitize_hwaddress", "sanitize_address_dyninit", "sanitize_memtag":
		return true
	}
	return false
}

// placement reads one of the properties that functions and variables share, if one is at the cursor.
func (s *skeleton) placement(g *ir.Global) bool {
	switch start := s.pos; {
	case s.acceptWord("align"):
		g.Align = s.alignment()
	case s.acceptWord("section"):
		g.Section = s.string()
	case s.acceptWord("partition"):
		g.Partition = s.string()
	case s.acceptWord("comdat"):
		name := g.Name()
		if s.accept('(') {
			if s.ch != '$' {
				s.expected("a comdat such as $name")
			}
			name = s.nameAt(s.pos + 1)
			s.expect(')')
		}
		if g.Comdat = s.module.LookupComdat(name); g.Comdat == nil {
			g.Comdat = s.module.Comdat(name)
			s.forwardComdats[g.Comdat] = start
		}
	default:
		return false
	}
	return true
}

func (s *skeleton) globalAttachment(g *ir.Global) {
	kind := s.metadataName()
	g.AddMetadata(kind, s.node())
}

func (s *skeleton) deferAttributes(g *ir.Global) {
	if !s.atAttribute(onFunction) {
		return
	}
	use := attributeUse{g, uint32(s.pos), -1}
	if s.ch == '#' {
		use.group = int32(s.numberAt(s.pos+1, math.MaxInt32))
	}
	if s.atAttribute(onFunction) {
		use.group = -1
		s.attributes(onFunction)
	}
	s.attributeUses = table.AppendDoubling(s.attributeUses, use)
}

func (s *skeleton) attachAttributes(g *ir.Global, set *ir.AttributeSet) {
	if v := g.AsVariable(); v != nil {
		v.Attributes = set
		return
	}
	if set.Has(ir.AttrAlign) {
		g.Align, set = int(set.Int(ir.AttrAlign)), set.Without(ir.AttrAlign)
	}
	fn := g.AsFunction()
	s.sets = append(append(s.sets[:0], set.With(fn.Attributes.Fn().All()...), fn.Attributes.Return()), fn.Attributes.Params()...)
	fn.Attributes = s.attributeList(s.sets)
}

// parameters reads a function's parameter list, and calls param with each one's attributes, and its name if it has one.
func (p *parser) parameters(result *ir.Type, param func(attrs *ir.AttributeSet, named bool)) *ir.Type {
	return p.signature(result, func() {
		attrs := p.attributes(onValue)
		param(attrs, p.ch == '%')
	})
}

func (s *skeleton) functionDefinition(hasBody bool, start int) {
	type attachment struct {
		kind string
		node *ir.Metadata
	}
	var attachments []attachment
	for !hasBody && s.ch == '!' {
		attachments = append(attachments, attachment{s.metadataName(), s.node()})
	}
	prefix, callConv := s.globalPrefix(), s.callConv()
	s.sets = append(s.sets[:0], nil, s.attributes(onValue))
	result := s.typ()
	if s.ch != '@' {
		s.expected("the function's name, such as @main")
	}
	namePos := s.pos
	id := s.globalName()
	def := definition{params: uint32(s.pos)}
	fn := ir.NewFunction(id.name, s.parameters(result, func(attrs *ir.AttributeSet, named bool) {
		if named && s.ident() != (ident{number: len(s.sets) - 2}) {
			def.hasNames = true
		}
		s.sets = append(s.sets, attrs)
	}))
	s.check(start, fn.ValueType.Check())
	fn.CallConv, fn.Attributes = callConv, s.attributeList(s.sets)
	prefix.unnamedAddr, _ = acceptKeyword(&s.scanner, ir.LookupUnnamedAddr)
	fn.SetAddrSpace(s.addrSpace(s.module.Layout.ProgramAddrSpace()))
	s.define(&fn.Global, id, prefix, namePos)
	s.functionProperties(fn)
	for _, a := range attachments {
		fn.AddMetadata(a.kind, a.node)
	}
	if !hasBody {
		return
	}
	for s.ch == '!' {
		s.globalAttachment(&fn.Global)
	}
	if s.ch != '{' {
		s.expected("'{' and the function's body")
	}
	def.open = uint32(s.pos)
	s.skipBody()
	internal.SetLazyBody(fn, len(s.file.definitions), s.pos-int(def.open))
	def.end = uint32(s.pos)
	s.file.definitions = table.AppendDoubling(s.file.definitions, def)
}

func (s *skeleton) functionProperties(fn *ir.Function) {
	for {
		s.deferAttributes(&fn.Global)
		switch {
		case s.placement(&fn.Global):
		case s.acceptWord("gc"):
			fn.GC = s.string()
		case s.acceptWord("prefix"):
			fn.SetPrefix(s.typedValue())
		case s.acceptWord("prologue"):
			fn.SetPrologue(s.typedValue())
		case s.acceptWord("personality"):
			fn.SetPersonality(s.typedValue())
		default:
			return
		}
	}
}
