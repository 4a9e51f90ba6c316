package assembler

import (
	"cmp"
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

type symbolTable struct {
	symbols names.Table[*symbol]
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

func (a *Assembler) symbolNamed(name string) *symbol {
	entry := a.symbols.At(name)
	if *entry == nil {
		s := a.newSymbols.next()
		if s.Name, s.where = name, a.place(); !isTemporary(name) {
			s.Binding = object.Local
		}
		a.adopt(s)
		*entry, a.ordered = s, append(roomy(a.ordered), s)
	}
	return *entry
}

// here returns a nameless label at the present place.
func (a *Assembler) here() *symbol {
	s := a.newSymbols.next()
	s.Name, s.section, s.at, s.unlisted = ".", a.current, a.current.Here(), true
	return s
}

// reference returns what a name means in an expression.
func (a *Assembler) reference(name string) Expr {
	if a.repeats.mentions++; name == "." {
		return symbolExpr(a.here())
	}
	s := a.symbolNamed(name)
	if s.referenced = true; s.assigned && s.value.tree == nil {
		return s.value
	}
	return symbolExpr(s)
}

func (a *Assembler) labelsNumbered(digits string) *[2]*symbol {
	digits = strings.TrimLeft(digits, "0")
	if a.numbered == nil {
		a.numbered = map[string]*[2]*symbol{}
	}
	if a.numbered[digits] == nil {
		a.numbered[digits] = new([2]*symbol)
	}
	return a.numbered[digits]
}

func (a *Assembler) numberedLabel(digits string, forward bool) *symbol {
	a.repeats.mentions++
	labels := a.labelsNumbered(digits)
	switch {
	case forward && labels[1] == nil:
		labels[1] = &symbol{Symbol: object.Symbol{Name: digits + "f"}, unlisted: true, where: a.place()}
		fallthrough
	case forward:
		return labels[1]
	case labels[0] == nil:
		a.Fail("there is no label %s: before this", digits)
	}
	return labels[0]
}

func (a *Assembler) defineLabel(name string) {
	var s *symbol
	if isNumeral(name) {
		s = a.numberedLabel(name, true)
		*a.labelsNumbered(name) = [2]*symbol{s}
		s.Name = name + "b"
	} else {
		s = a.undefined(name)
	}
	s.section, s.at = a.current, a.current.Here()
}

// undefined returns the symbol that is about to be defined.
func (a *Assembler) undefined(name string) *symbol {
	s := a.symbolNamed(name)
	if name == "" || name == "." || s.defined() || a.inFragment && !isTemporary(name) {
		a.at = 0
		a.Fail("%q cannot be defined here: it has a meaning already", name)
	}
	return s
}

// assign gives a name a value. Earlier expressions keep the one that it had.
func (a *Assembler) assign(name string, e Expr) {
	if a.inFragment {
		a.Fail("a fragment cannot assign to a symbol")
	}
	if name == "." {
		a.current.addGap(a.current.AddOrigin(), gap{kind: originGap, value: e, where: a.place()})
		return
	}
	if n, known := a.Known(e); known {
		e = Expr{number: n}
	}
	if old := a.symbols.Get(name); old != nil && old.assigned {
		*a.symbols.At(name) = nil
		successor := a.symbolNamed(name)
		successor.Symbol, successor.bound, old.id = old.Symbol, old.bound, 0
		old.Binding, old.unlisted = object.Temporary, true
	}
	s := a.undefined(name)
	s.assigned, s.value, s.where = true, e, a.place()
}

func (a *Assembler) symbolDirective(name string) bool {
	each := func(change func(s *symbol)) { a.list(func() { change(a.symbolNamed(a.Name())) }) }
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
		a.symbolType(a.symbolNamed(a.Name()))
	case ".size":
		s := a.symbolNamed(a.nameAndComma())
		s.sizeWhere, s.size = a.place(), a.Expr()
	case ".set", ".equ":
		a.assign(a.nameAndComma(), a.Expr())
	case ".equiv":
		a.assign(a.undefined(a.nameAndComma()).Name, a.Expr())
	case ".weakref":
		alias, target := a.undefined(a.nameAndComma()), a.symbolNamed(a.Name())
		alias.assigned, alias.value, alias.unlisted, target.weakTarget = true, symbolExpr(target), true, true
	case ".symver":
		v := version{a.symbolNamed(a.nameAndComma()), a.field()}
		if a.versions = append(a.versions, v); a.Accept(',') && a.Word() == "remove" || strings.Contains(v.name, "@@@") {
			v.of.unlisted = true
		}
	case ".comm", ".lcomm":
		a.common(a.undefined(a.nameAndComma()), name == ".lcomm")
	default:
		return false
	}
	return true
}

func (a *Assembler) nameAndComma() string {
	name := a.Name()
	a.Expect(',')
	return name
}

// typeName reads a word such as @function.
func (a *Assembler) typeName() string { return strings.TrimLeft(a.field(), "@%") }

func (a *Assembler) symbolType(s *symbol) {
	a.Accept(',')
	typ := object.NoType
	switch name := a.typeName(); name {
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
		a.Fail("%q is not a type of symbol", name)
	}
	if s.Type != object.Common && s.Type != object.IndirectFunc {
		s.Type = typ
	}
}

func (a *Assembler) common(s *symbol, local bool) {
	size := a.between(0, maxSectionSize, "a size")
	align := int64(1)
	for align < min(size, 16) {
		align *= 2
	}
	if a.Accept(',') {
		align = a.alignment(a.between(0, math.MaxInt32, "an alignment"))
	}
	s.size = Expr{number: size}
	if !local && (!s.bound || s.Binding > object.Local) {
		s.Type, s.Binding, s.Offset = object.Common, max(s.Binding, object.Global), align
		return
	}
	zeros := a.sectionNamed(".bss")
	zeros.alignTo(align, align, 0, a.place())
	s.section, s.at, s.Type = zeros, zeros.Here(), object.Data
	zeros.addGap(zeros.AddSized(0), gap{kind: fillGap, value: s.size, unit: 1, where: a.place()})
}

// settleSymbols gives the symbols their final places, bindings and types.
func (a *Assembler) settleSymbols() {
	for _, s := range a.ordered {
		switch {
		case s.assigned:
			if v := a.evaluate(symbolExpr(s), s.where); v.isNumber() {
				s.Absolute, s.Offset = true, v.number
			} else if v.plus != s {
				s.unlisted = true // another name for something outside the file
			}
		case s.defined():
		case s.weakTarget && !s.referenced && !s.bound:
			s.Binding = object.Weak
		case s.Binding != object.Temporary:
			s.Kept = s.bound && s.Binding == object.Global
			s.Binding = max(s.Binding, object.Global)
		}
		s.Size = a.evaluateNumber(s.size, s.sizeWhere)
	}
	for _, s := range a.ordered {
		for base := s.base; base != nil && base.offset() == s.offset(); base = base.base {
			if s.Size = cmp.Or(s.Size, base.Size); s.Binding != object.Temporary || base.Type == object.IndirectFunc {
				s.Type = cmp.Or(s.Type, base.Type)
			}
		}
		if s.section != nil && s.section.Flags&object.ThreadLocal != 0 {
			s.Type = object.TLS
		}
	}
}

// addSymbols puts the named symbols in the file.
func (a *Assembler) addSymbols() {
	a.settleSymbols()
	for _, v := range a.versions {
		if !v.of.defined() {
			v.of.Name = strings.Replace(v.name, "@@@", "@", 1)
			continue
		}
		twin := *v.of
		twin.Name, twin.unlisted, twin.id = strings.Replace(v.name, "@@@", "@@", 1), false, 0
		a.ordered = append(a.ordered, &twin)
	}
	for _, s := range a.ordered {
		if !s.unlisted && s.Binding != object.Temporary || s.id != 0 {
			a.symbolID(s)
		}
	}
}

// symbolID returns the file's entry for s, making it if need be.
func (a *Assembler) symbolID(s *symbol) object.SymbolID {
	if !s.listed {
		if s.listed = true; s.section != nil {
			s.Section, s.Offset = s.section.id, s.section.base+s.offset()
		}
		if s.unlisted && s.defined() {
			s.Binding = object.Temporary
		}
		if s.id == 0 {
			s.id = a.file.AddSymbol(object.Symbol{})
		}
		a.file.Symbols[s.id] = s.Symbol
	}
	return s.id
}
