package assembler

import (
	"math"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/relax"
	"github.com/lathe-ir/lathe/internal/support/names"
)

type symbol struct {
	// leaf is the expression that is just this symbol.
	leaf node
	// A label stands bias bytes from a position in a section.
	section *section
	at      relax.Position
	bias    int64
	// An assigned symbol stands for a value. If that turns out to be a place, base is the label there.
	assigned bool
	value    Expr
	base     *symbol
	size     Expr
	// where is its first mention or its assignment, and sizeWhere its .size.
	where, sizeWhere int
	// bound says that a directive gave its binding, and referenced that an expression named it.
	bound, referenced bool
	// weakTarget says that .weakref leads to it, and unlisted that it stays out of the symbol table.
	weakTarget, unlisted bool
	// absolute marks the stand-in for address zero.
	absolute bool
	// id is its entry in the file, and listed says that the entry has been filled.
	id     object.SymbolID
	listed bool
	object.Symbol
}

// symbolTable holds the text's symbols, and reads the directives that define and describe them.
type symbolTable struct {
	in         *Reader
	machine    *Machine
	sections   *sectionTable
	repeats    *repeats
	file       *object.File
	earlier    *earlierContent
	inFragment bool

	byName names.Table[*symbol]
	// ordered holds the named symbols in the order of their first mention.
	ordered []*symbol
	// numbered holds, for labels such as 1:, the latest and the next of each number.
	numbered   map[string]*[2]*symbol
	versions   []version
	newSymbols slab[symbol]
}

// version gives a symbol another name, such as name@VERSION.
type version struct {
	of   *symbol
	name string
}

func (s *symbol) offset() int64 { return s.section.Offset(s.at) + s.bias }

func (s *symbol) defined() bool { return s.section != nil || s.assigned || s.Type == object.Common }

func (s *symbol) spelling() string {
	if s.unlisted {
		return s.Name
	}
	return string(object.AppendName(nil, s.Name))
}

func isTemporary(name string) bool { return strings.HasPrefix(name, ".L") }

func (t *symbolTable) named(name string) *symbol {
	entry := t.byName.At(name)
	if *entry == nil {
		s := t.newSymbols.next()
		if s.Name, s.where = name, t.in.place(); !isTemporary(name) {
			s.Binding = object.Local
		}
		t.adopt(s)
		*entry, t.ordered = s, append(roomy(t.ordered), s)
	}
	return *entry
}

// here returns a nameless label at the present place.
func (t *symbolTable) here() *symbol {
	s := t.newSymbols.next()
	s.Name, s.section, s.at, s.unlisted = ".", t.sections.current, t.sections.current.Here(), true
	return s
}

// reference returns what a name means in an expression.
func (t *symbolTable) reference(name string) Expr {
	if t.repeats.mentions++; name == "." {
		return symbolExpr(t.here())
	}
	s := t.named(name)
	if s.referenced = true; s.assigned && s.value.tree == nil {
		return s.value
	}
	return symbolExpr(s)
}

func (t *symbolTable) labelsNumbered(digits string) *[2]*symbol {
	digits = strings.TrimLeft(digits, "0")
	if t.numbered == nil {
		t.numbered = map[string]*[2]*symbol{}
	}
	if t.numbered[digits] == nil {
		t.numbered[digits] = new([2]*symbol)
	}
	return t.numbered[digits]
}

func (t *symbolTable) numberedLabel(digits string, forward bool) *symbol {
	t.repeats.mentions++
	labels := t.labelsNumbered(digits)
	switch {
	case forward && labels[1] == nil:
		labels[1] = &symbol{Symbol: object.Symbol{Name: digits + "f"}, unlisted: true, where: t.in.place()}
		fallthrough
	case forward:
		return labels[1]
	case labels[0] == nil:
		t.in.Fail("there is no label %s: before this", digits)
	}
	return labels[0]
}

func (t *symbolTable) defineLabel(name string) {
	var s *symbol
	if isNumeral(name) {
		s = t.numberedLabel(name, true)
		*t.labelsNumbered(name) = [2]*symbol{s}
		s.Name = name + "b"
	} else {
		s = t.undefined(name)
	}
	s.section, s.at = t.sections.current, t.sections.current.Here()
}

// undefined returns the symbol that is about to be defined.
func (t *symbolTable) undefined(name string) *symbol {
	s := t.named(name)
	if name == "" || name == "." || s.defined() || t.inFragment && !isTemporary(name) {
		t.in.at = 0
		t.in.Fail("%q cannot be defined here: it has a meaning already", name)
	}
	return s
}

// assign gives a name a value. Earlier expressions keep the one that it had.
func (t *symbolTable) assign(name string, e Expr) {
	if t.inFragment {
		t.in.Fail("a fragment cannot assign to a symbol")
	}
	if name == "." {
		t.sections.current.addGap(t.sections.current.AddOrigin(), gap{kind: originGap, value: e, where: t.in.place()})
		return
	}
	if n, known := t.in.Known(e); known {
		e = Expr{number: n}
	}
	if old := t.byName.Get(name); old != nil && old.assigned {
		*t.byName.At(name) = nil
		successor := t.named(name)
		successor.Symbol, successor.bound, old.id = old.Symbol, old.bound, 0
		old.Binding, old.unlisted = object.Temporary, true
	}
	s := t.undefined(name)
	s.assigned, s.value, s.where = true, e, t.in.place()
}

func (t *symbolTable) directive(name string) bool {
	each := func(change func(s *symbol)) { t.in.list(func() { change(t.named(t.in.Name())) }) }
	switch name {
	case ".globl", ".global":
		each(func(s *symbol) { s.Binding, s.bound = max(s.Binding, object.Global), true })
	case ".weak":
		each(func(s *symbol) { s.Binding, s.bound = object.Weak, true })
	case ".local":
		each(func(s *symbol) { s.Binding, s.bound = min(s.Binding, object.Local), true })
	case ".hidden", ".internal":
		each(func(s *symbol) { s.Visibility = object.Hidden })
	case ".protected":
		each(func(s *symbol) { s.Visibility = object.Protected })
	case ".type":
		t.symbolType(t.named(t.in.Name()))
	case ".size":
		s := t.named(t.in.nameAndComma())
		s.sizeWhere, s.size = t.in.place(), t.in.Expr()
	case ".set", ".equ":
		t.assign(t.in.nameAndComma(), t.in.Expr())
	case ".equiv":
		t.assign(t.undefined(t.in.nameAndComma()).Name, t.in.Expr())
	case ".weakref":
		alias, target := t.undefined(t.in.nameAndComma()), t.named(t.in.Name())
		alias.assigned, alias.value, alias.unlisted, target.weakTarget = true, symbolExpr(target), true, true
	case ".symver":
		v := version{t.named(t.in.nameAndComma()), t.in.field()}
		if t.versions = append(t.versions, v); t.in.Accept(',') && t.in.Word() == "remove" || strings.Contains(v.name, "@@@") {
			v.of.unlisted = true
		}
	case ".comm", ".lcomm":
		t.common(t.undefined(t.in.nameAndComma()), name == ".lcomm")
	default:
		return false
	}
	return true
}

func (r *Reader) nameAndComma() string {
	name := r.Name()
	r.Expect(',')
	return name
}

// typeName reads a word such as @function.
func (r *Reader) typeName() string { return strings.TrimLeft(r.field(), "@%") }

func (t *symbolTable) symbolType(s *symbol) {
	t.in.Accept(',')
	typ := object.NoType
	switch name := t.in.typeName(); name {
	case "function", "STT_FUNC":
		typ = object.Func
	case "gnu_indirect_function", "STT_GNU_IFUNC":
		typ = object.IndirectFunc
	case "tls_object", "STT_TLS":
		typ = object.TLS
	case "gnu_unique_object":
		typ, s.Binding, s.bound = object.Data, object.Weak, true
	case "object", "STT_OBJECT", "common":
		typ = object.Data
	case "notype", "STT_NOTYPE":
	default:
		t.in.Fail("%q is not a type of symbol", name)
	}
	if s.Type != object.Common && s.Type != object.IndirectFunc {
		s.Type = typ
	}
}

func (t *symbolTable) common(s *symbol, local bool) {
	size := t.in.between(0, maxSectionSize, "a size")
	align := int64(1)
	for align < min(size, 16) {
		align *= 2
	}
	if t.in.Accept(',') {
		align = t.in.alignment(t.in.between(0, math.MaxInt32, "an alignment"))
	}
	s.size = Expr{number: size}
	if !local && (!s.bound || s.Binding > object.Local) {
		s.Type, s.Binding, s.Offset = object.Common, max(s.Binding, object.Global), align
		return
	}
	zeros := t.sections.named(".bss")
	zeros.alignTo(align, align, 0, t.in.place())
	s.section, s.at, s.Type = zeros, zeros.Here(), object.Data
	zeros.addGap(zeros.AddSized(0), gap{kind: fillGap, value: s.size, unit: 1, where: t.in.place()})
}

// nameSections makes a section's name, if it has no other meaning, stand for its start.
func (t *symbolTable) nameSections() {
	for _, s := range t.sections.all {
		if start := t.byName.Get(s.Name); start != nil && start.referenced && !start.defined() && !start.bound {
			start.section, start.at, start.Binding = s, sectionStart, object.Temporary
		}
	}
}
