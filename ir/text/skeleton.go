package text

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/lathe-ir/lathe/internal/support/names"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/reading"
	"github.com/lathe-ir/lathe/ir/internal/upgrade"
)

// A skeleton is the parser for the one serial scan of the file, with all that it has seen used but not yet defined.
type skeleton struct {
	parser
	forwardTypes   map[*ir.Type]int // where each was first used
	forwardComdats map[*ir.Comdat]int
	forwardGlobals map[ident]forward
	addresses      []pendingAddress
	earlyNodes     map[int]earlyNode
	namedLists     names.Table[*ir.NamedMetadata]
	attributeUses  []attributeUse
	holders        *ir.Module // see keepUpdated
	sets           []*ir.AttributeSet
	nextNumber     int // of an unnamed global
	asm            []byte
	names          strings.Builder // the latest chunk of globals' names
	nodes          nodeSkipper
	prescanner     prescanner
}

// A forward stands in for a value until its definition.
type forward struct {
	standIn *ir.Value
	pos     int
}

type pendingAddress struct {
	fn, label ident
	standIn   *ir.Value // nil for one in a body
	pos       int
}

type earlyNode struct {
	node *ir.Metadata
	pos  int
}

// An attributeUse is where a global's attributes are. They are read again at the end, when the groups are known.
type attributeUse struct {
	global *ir.Global
	pos    uint32
	group  int32 // if that is all that they are, which saves going back to the text; otherwise -1
}

func (f *file) readSkeleton() error {
	s := f.newSkeleton()
	s.prescanner.start(s.scanner)
	defer s.prescanner.stop()
	return s.read()
}

func (f *file) newSkeleton() *skeleton {
	s := &skeleton{
		parser: *f.newParser(), forwardTypes: map[*ir.Type]int{}, forwardGlobals: map[ident]forward{},
		forwardComdats: map[*ir.Comdat]int{}, earlyNodes: map[int]earlyNode{},
	}
	s.skeleton, s.nodes.scanner = s, &s.scanner
	return s
}

func (s *skeleton) read() (err error) {
	defer reading.Catch(&err)
	s.seek(len(s.src) - len(strings.TrimPrefix(s.src, byteOrderMark)))
	for !s.atEnd() {
		s.entity()
	}
	s.finish()
	return nil
}

func (s *skeleton) entity() {
	switch s.ch {
	case '@':
		s.globalDefinition()
		return
	case '%':
		s.typeDefinition()
		return
	case '$':
		s.comdatDefinition()
		return
	case '!':
		s.metadataDefinition()
		return
	case '^':
		s.skipSummary()
		return
	}
	start, word := s.pos, s.word()
	s.take(word)
	switch word {
	case "define", "declare":
		s.functionDefinition(word == "define", start)
	case "attributes":
		s.attributeGroup()
	case "target":
		s.target()
	case "source_filename":
		s.expect('=')
		s.module.SourceFilename = s.string()
	case "module":
		s.expectWord("asm")
		s.asm = append(append(s.asm, strings.TrimSuffix(s.string(), "\n")...), '\n')
	case "uselistorder", "uselistorder_bb":
		s.skipUseListOrder()
	default:
		s.seek(start)
		s.failForeign()
	}
}

// failForeign explains something at the top level that is not IR.
func (s *skeleton) failForeign() {
	rest := s.src[s.pos:]
	const cStart = `^(#\s*(include|define|if|pragma)|//|(typedef|struct|static|extern|const|unsigned|int|void|char|long|double|float|using|namespace|template|class)\s)`
	switch {
	case len(s.module.Globals()) > 0:
	case regexp.MustCompile(cStart).MatchString(rest[:min(len(rest), 64)]):
		s.failWithNote(s.pos, "make IR from it with: clang -S -emit-llvm", "this looks like C or C++ source, not LLVM IR")
	case strings.IndexByte(rest[:min(len(rest), 1024)], 0) >= 0:
		s.failAt(-1, "this is a binary file, not LLVM IR")
	}
	s.expected("a definition, such as a function or a global")
}

// skipUseListOrder passes over a directive that orders a use list, which does not change what a module means.
func (p *parser) skipUseListOrder() {
	for {
		if p.ch == '"' {
			p.string()
		} else if p.atEnd() {
			p.expected("the indices of a uselistorder")
		} else if !p.accept(',') {
			p.seek(p.pos + 1)
		} else if ahead := p.scanner; ahead.accept('{') && isDigit(ahead.ch) {
			p.seek(p.skipBrackets(p.pos))
			return
		}
	}
}

// skipSummary passes over an entry of a ThinLTO summary, which only a linker reads.
func (s *skeleton) skipSummary() {
	s.numberAt(s.pos+1, math.MaxUint32)
	s.expect('=')
	s.take(s.word())
	if s.expect(':'); s.ch == '(' {
		s.seek(s.skipBrackets(s.pos))
	} else {
		s.number(math.MaxUint64)
	}
}

func (s *skeleton) target() {
	if s.acceptWord("triple") {
		s.expect('=')
		s.module.Triple = s.string()
		return
	}
	s.expectWord("datalayout")
	s.expect('=')
	start := s.pos
	s.check(start, s.module.SetLayout(s.string()))
}

func (s *skeleton) typeDefinition() {
	start := s.pos
	id := s.ident()
	s.expect('=')
	s.expectWord("type")
	t := s.file.types.Get(id.key())
	if _, forward := s.forwardTypes[t]; t != nil && !forward {
		s.failAt(start, "the type %%%s is defined twice", id)
	}
	opaque := s.acceptWord("opaque")
	if !opaque && s.ch != '{' && !s.atPackedStruct() {
		if alias := s.typ(); s.file.types.Get(id.key()) == nil {
			if spendParts(alias, maxAliasParts) < 0 {
				s.failAt(start, "written out, the type is over the limit of %d parts for one that is not a struct", maxAliasParts)
			}
			*s.file.types.At(id.key()) = alias
			return
		}
		s.failAt(start, "the type %%%s is not a struct, so it must be defined before it is used", id)
	}
	t = s.namedType(id, start)
	delete(s.forwardTypes, t)
	if !opaque {
		fields, packed := s.structFields()
		s.check(start, t.SetFields(packed, fields...))
		t.IsSized() // remembered, which keeps the search for cycles short in the structs that hold this one
	}
}

// maxAliasParts bounds a type that has a name only in the source. Such types may hold one another, so a few lines
// could otherwise describe one that is far too large to print.
const maxAliasParts = ir.MaxNesting

// spendParts takes from a budget the parts of t as it is written, and stops once that is negative.
func spendParts(t *ir.Type, budget int) int {
	if budget--; t.IsNamed() {
		return budget
	}
	if t.Elem() != nil && budget >= 0 {
		budget = spendParts(t.Elem(), budget)
	}
	for _, part := range t.Fields() {
		if budget >= 0 {
			budget = spendParts(part, budget)
		}
	}
	return budget
}

func (s *skeleton) comdatDefinition() {
	start := s.pos
	name := s.nameAt(start + 1)
	c := s.module.LookupComdat(name)
	if c == nil {
		c = s.module.Comdat(name)
	} else if _, forward := s.forwardComdats[c]; !forward {
		s.failAt(start, "the comdat $%s is defined twice", ir.QuoteName(c.Name))
	}
	s.expect('=')
	s.expectWord("comdat")
	c.Kind = expectKeyword(&s.scanner, ir.LookupComdatKind, "a selection kind such as 'any'")
	delete(s.forwardComdats, c)
}

func (s *skeleton) attributeGroup() {
	if s.ch != '#' {
		s.expected("a group such as #0")
	}
	start := s.pos
	n := int(s.numberAt(start+1, math.MaxInt32))
	s.expect('=')
	s.expect('{')
	s.file.groups[n] = s.attributes(inGroup).With(s.file.groups[n].All()...)
	s.limitAttributes(len(s.file.groups[n].All()), start)
	if !s.accept('}') {
		s.expected("an attribute or '}'")
	}
}

func (s *skeleton) metadataDefinition() {
	if !s.atNodeNumber() {
		s.namedMetadata()
		return
	}
	start := s.pos
	if found := s.prescanner.at(start); found != nil {
		if offsets := s.file.nodeRange(found.run.first, len(found.run.offsets)); slices.Max(offsets) == 0 {
			copy(offsets, found.run.offsets)
			s.seek(int(found.end))
			return
		}
	}
	n, offset := s.nodes.skipDefinition()
	slot := &s.file.nodeRange(n, 1)[0]
	if *slot != 0 {
		s.failAt(start, "!%d is defined twice", n)
	}
	*slot = uint32(offset)
}

// nodeRange returns a part of the table of the nodes' offsets, which it makes long enough.
func (f *file) nodeRange(first, count int) []uint32 {
	if end := first + count; end > len(f.nodeOffsets) {
		if end > cap(f.nodeOffsets) {
			f.nodeOffsets = slices.Grow(f.nodeOffsets, 2*end+64-len(f.nodeOffsets))
		}
		f.nodeOffsets = f.nodeOffsets[:end]
	}
	return f.nodeOffsets[first : first+count]
}

func (s *skeleton) namedMetadata() {
	name := s.metadataName()
	s.expect('=')
	s.expect('!')
	s.expect('{')
	var nodes []*ir.Metadata
	for s.more('}', nodes == nil) {
		nodes = append(nodes, s.node())
	}
	slot := s.namedLists.At(name)
	if *slot == nil {
		*slot = &ir.NamedMetadata{Name: name}
		s.module.NamedMetadata = append(s.module.NamedMetadata, *slot)
	}
	(*slot).Nodes = append((*slot).Nodes, nodes...)
}

func (s *skeleton) earlyNode(n, pos int) *ir.Metadata {
	early, ok := s.earlyNodes[n]
	if !ok {
		early = earlyNode{newUnreadNode(s.module, n), pos}
		s.earlyNodes[n] = early
	}
	return early.node
}

func (s *skeleton) newStandIn(t *ir.Type, pos int) *ir.Value {
	if !t.IsPointer() {
		s.failAt(pos, "this is a pointer, but %s is expected", t)
	}
	v := ir.NewVariable("", ir.I8)
	v.SetAddrSpace(t.AddrSpace())
	return v.AsValue()
}

func (s *skeleton) forwardGlobal(id ident, t *ir.Type, pos int) *ir.Value {
	f, ok := s.forwardGlobals[id]
	if !ok {
		f = forward{s.newStandIn(t, pos), pos}
		s.forwardGlobals[id] = f
	}
	return f.standIn
}

func (s *skeleton) forwardAddress(fn, label ident, t *ir.Type, pos int) *ir.Value {
	standIn := s.newStandIn(t, pos)
	s.addresses = append(s.addresses, pendingAddress{fn, label, standIn, pos})
	return standIn
}

func (s *skeleton) resolve(f forward, v *ir.Value) {
	if f.standIn.Type() != v.Type() {
		s.failAt(f.pos, "this has type %s, but %s is expected", v.Type(), f.standIn.Type())
	}
	f.standIn.ReplaceAllUsesWith(v)
}

// keepUpdated gives a constant that only metadata holds a user for the rest of the scan, so that stand-ins in it are replaced.
func (s *skeleton) keepUpdated(v *ir.Value) {
	if c := v.AsConstant(); c != nil && c.NumOperands() > 0 {
		if s.holders == nil {
			s.holders = ir.NewModule("")
		}
		s.holders.AddVariable("", v)
	}
}

// finish resolves what had to wait for the end of the file.
func (s *skeleton) finish() {
	f := s.file
	s.module.Asm = string(s.asm)
	f.nodes = make([]atomic.Pointer[ir.Metadata], len(f.nodeOffsets))
	undefined := slices.Concat(slices.Collect(maps.Values(s.forwardTypes)), slices.Collect(maps.Values(s.forwardComdats)))
	for _, g := range s.forwardGlobals {
		undefined = append(undefined, g.pos)
	}
	for n, early := range s.earlyNodes {
		if f.hasNode(n) {
			f.nodes[n].Store(early.node)
		} else {
			undefined = append(undefined, early.pos)
		}
	}
	if len(undefined) > 0 {
		s.failUndefined(slices.Min(undefined))
	}
	for _, a := range s.addresses {
		s.resolveAddress(a)
	}
	if s.holders != nil {
		for _, holder := range s.holders.Globals() {
			holder.Erase()
		}
	}
	s.skeleton = nil
	for _, use := range s.attributeUses {
		set := f.groups[int(use.group)]
		if use.group < 0 {
			s.seek(int(use.pos))
			set = s.attributes(onFunction)
		}
		s.attachAttributes(use.global, set)
		if fn := use.global.AsFunction(); fn != nil {
			s.limitAttributes(len(fn.Attributes.Fn().All()), int(use.pos))
		}
	}
	for _, g := range s.module.Globals() {
		if fn := g.AsFunction(); fn != nil {
			upgrade.Declaration(fn)
		}
	}
	s.check(0, s.module.SetLayout(s.module.Layout.String())) // the triple may have come after it
	f.attributes.Store(&attributeCache{sets: s.attrs.sets, noUndef: s.attrs.noUndef, recent: s.attrs.recent})
}

func (s *skeleton) failUndefined(pos int) {
	s.seek(pos)
	if s.atWord("comdat") {
		s.failAt(pos, "this comdat is not defined")
	}
	sigil := s.ch
	s.failAt(pos, "%c%s is not defined", sigil, s.ident())
}

func (s *skeleton) resolveAddress(a pendingAddress) {
	g := s.file.global(a.fn)
	if g == nil || g.AsFunction() == nil || g.IsDeclaration() {
		s.failAt(a.pos, "blockaddress needs a function that is defined in this module, which @%s is not", a.fn)
	}
	fn := g.AsFunction()
	labels := s.file.addresses[fn]
	if labels == nil {
		labels = map[ident]*ir.Constant{}
		s.file.addresses[fn] = labels
	}
	if labels[a.label] == nil {
		labels[a.label] = fn.NewBlockAddress()
	}
	if a.standIn != nil {
		s.resolve(forward{a.standIn, a.pos}, labels[a.label].AsValue())
	}
}
