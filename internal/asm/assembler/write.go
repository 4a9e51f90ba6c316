package assembler

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/mc"
)

// fileWriter puts the symbols and the sections in the file, once every size is settled.
type fileWriter struct {
	file     *object.File
	earlier  *earlierContent
	symbols  *symbolTable
	sections *sectionTable
	eval     *evaluator
	renderer renderer
}

func (w *fileWriter) write() {
	for _, s := range w.sections.all {
		w.placeSection(s)
	}
	w.addSymbols()
	groups := map[*symbol]object.GroupID{}
	for _, s := range w.sections.all {
		if s.group != nil && groups[s.group] == 0 {
			groups[s.group] = w.group(object.Group{Signature: w.symbolID(s.group), Comdat: s.comdat})
			if g := s.group; !g.defined() && !g.referenced && !g.bound {
				w.file.Symbols[g.id].Binding = object.Local
			}
		}
		if s.Group = groups[s.group]; s.linked != nil {
			s.Linked = w.symbolID(s.linked)
		}
		out := w.file.Sections[s.id]
		s.Flags |= out.Flags
		out.SectionHeader, out.Align, out.Size = s.SectionHeader, max(out.Align, s.align), s.base
		out.Relocs = slices.Grow(out.Relocs, len(s.fixups))
		w.renderer.render(s, func(piece []byte, zeros int64) {
			size := int64(len(piece)) + zeros
			out.Pieces, out.Size = append(out.Pieces, object.Piece{Offset: out.Size, Size: size, Data: piece}), out.Size+size
			if s.Type == object.Zeros && strings.Trim(string(piece), "\x00") != "" {
				failAt(s.where, "the section %s can hold only zeros", s.Name)
			}
		}, func(r object.Reloc, target *symbol) {
			if s.Type == object.Zeros {
				failAt(s.where, "the section %s cannot hold an address", s.Name)
			}
			r.Symbol, r.Offset = w.symbolID(target), s.base+r.Offset
			if isThreadLocal(r.Variant) && !target.defined() {
				w.file.Symbols[r.Symbol].Type = object.TLS
			}
			out.Relocs = append(out.Relocs, r)
		})
		w.file.Sections[s.id] = out
	}
	w.redirectEarlierRelocs()
}

// settleSymbols gives the symbols their final places, bindings and types.
func (w *fileWriter) settleSymbols() {
	for _, s := range w.symbols.ordered {
		switch {
		case s.assigned:
			if v := w.eval.evaluate(symbolExpr(s), s.where); v.isNumber() {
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
		s.Size = w.eval.evaluateNumber(s.size, s.sizeWhere)
	}
	for _, s := range w.symbols.ordered {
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
func (w *fileWriter) addSymbols() {
	w.settleSymbols()
	for _, v := range w.symbols.versions {
		if !v.of.defined() {
			v.of.Name = strings.Replace(v.name, "@@@", "@", 1)
			continue
		}
		twin := *v.of
		twin.Name, twin.unlisted, twin.id = strings.Replace(v.name, "@@@", "@@", 1), false, 0
		w.symbols.ordered = append(w.symbols.ordered, &twin)
	}
	for _, s := range w.symbols.ordered {
		if !s.unlisted && s.Binding != object.Temporary || s.id != 0 {
			w.symbolID(s)
		}
	}
}

// symbolID returns the file's entry for s, making it if need be.
func (w *fileWriter) symbolID(s *symbol) object.SymbolID {
	if !s.listed {
		if s.listed = true; s.section != nil {
			s.Section, s.Offset = s.section.id, s.section.base+s.offset()
		}
		if s.unlisted && s.defined() {
			s.Binding = object.Temporary
		}
		if s.id == 0 {
			s.id = w.file.AddSymbol(object.Symbol{})
		}
		w.file.Symbols[s.id] = s.Symbol
	}
	return s.id
}

func isThreadLocal(v mc.Variant) bool { return mc.TPOFF <= v && v <= mc.TLSCALL }
