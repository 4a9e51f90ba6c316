// Package gas writes an object.File as assembly text for GNU as and ELF.
//
// It needs the code as text already. It adds the directives for sections, symbols and data.
package gas

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/object"
)

const flushSize = 64 << 10

type writer struct {
	file *object.File
	w    io.Writer
	text []byte
	err  error
}

// Write writes f to w. It writes nothing if f has a name that assembly cannot spell.
func Write(w io.Writer, f *object.File) error {
	for i := range f.Symbols {
		if name := f.Symbols[i].Name; strings.Contains(name, "\n") {
			return fmt.Errorf("assembly text cannot name the symbol %q, which has a line break", name)
		}
	}
	for i := range f.Sections {
		if name := f.Sections[i].Name; strings.Contains(name, "\n") {
			return fmt.Errorf("assembly text cannot name the section %q, which has a line break", name)
		}
	}
	a := writer{file: f, w: w}
	if f.Source != "" {
		a.put("\t.file\t").quoted([]byte(f.Source)).end()
	}
	if f.Assembly != "" {
		a.put("\t.text\n").put(f.Assembly).end()
	}
	for id := 1; id < len(f.Sections); id++ {
		a.section(&f.Sections[id])
	}
	for id := 1; id < len(f.Symbols); id++ {
		a.unplacedSymbol(&f.Symbols[id])
		a.standIn(&f.Symbols[id])
	}
	a.flush()
	return a.err
}

func (a *writer) put(text string) *writer {
	a.text = append(a.text, text...)
	return a
}

func (a *writer) name(name string) *writer {
	a.text = object.AppendName(a.text, name)
	return a
}

func (a *writer) operand(name string) *writer {
	a.text = object.AppendOperand(a.text, name)
	return a
}

func (a *writer) number(n int64) *writer {
	a.text = strconv.AppendInt(a.text, n, 10)
	return a
}

func (a *writer) addend(n int64) *writer {
	if n > 0 {
		a.put("+")
	}
	if n != 0 {
		a.number(n)
	}
	return a
}

// end ends a line.
func (a *writer) end() {
	if a.text = append(a.text, '\n'); len(a.text) >= flushSize {
		a.flush()
	}
}

func (a *writer) flush() {
	if a.err == nil {
		_, a.err = a.w.Write(a.text)
	}
	a.text = a.text[:0]
}

func (a *writer) section(s *object.Section) {
	a.sectionDirective(&s.SectionHeader)
	relocs := s.Relocs
	var owner object.SymbolID // of the pieces since the last symbol
	for i := range s.Pieces {
		piece := &s.Pieces[i]
		if piece.AlignLog2 > 0 {
			a.put("\t.p2align\t").number(int64(piece.AlignLog2)).end()
		}
		if piece.Symbol != 0 {
			owner = piece.Symbol
			a.describe(&a.file.Symbols[owner])
			a.name(a.file.Symbols[owner].Name).put(":").end()
		}
		if piece.Text {
			a.text = append(a.text, piece.Data...)
		} else {
			relocs = a.data(piece, relocs)
		}
		if owner != 0 && (i+1 == len(s.Pieces) || s.Pieces[i+1].Symbol != 0) {
			a.size(&a.file.Symbols[owner], piece.Text)
		}
	}
	a.end()
}

func (a *writer) sectionDirective(s *object.SectionHeader) {
	a.put("\t.section\t").name(s.Name).put(`,"`)
	for bit := range len(SectionLetters) {
		if s.Flags>>bit&1 != 0 {
			a.put(SectionLetters[bit : bit+1])
		}
	}
	if s.Linked != 0 {
		a.put("o")
	}
	if s.Group != 0 {
		a.put("G")
	}
	a.put(`",@`).put(sectionTypes[s.Type])
	if s.Flags&object.Mergeable != 0 {
		a.put(",").number(int64(s.EntrySize))
	}
	if s.Linked != 0 {
		a.put(",").name(a.file.Symbols[s.Linked].Name)
	}
	if s.Group != 0 {
		group := a.file.Groups[s.Group]
		a.put(",").name(a.file.Symbols[group.Signature].Name)
		if group.Comdat {
			a.put(",comdat")
		}
	}
	if s.Unique != 0 {
		a.put(",unique,").number(int64(s.Unique))
	}
	a.end()
}

// describe gives a symbol's binding, visibility and type.
func (a *writer) describe(s *object.Symbol) {
	if s.Binding == object.Weak {
		a.put("\t.weak\t").name(s.Name).end()
	} else if s.Binding == object.Global && s.Section != 0 {
		a.put("\t.globl\t").name(s.Name).end()
	}
	if s.Visibility != object.Default {
		a.put([...]string{object.Hidden: "\t.hidden\t", object.Protected: "\t.protected\t"}[s.Visibility]).name(s.Name).end()
	}
	if s.Type != object.NoType && s.Defined() && (s.Binding != object.Temporary || s.Type == object.IndirectFunc) {
		a.put("\t.type\t").name(s.Name).put(",@").put([...]string{
			object.Func: "function", object.Data: "object", object.TLS: "tls_object",
			object.IndirectFunc: "gnu_indirect_function", object.Common: "object",
		}[s.Type]).end()
	}
}

func (a *writer) size(s *object.Symbol, isText bool) {
	if s.Binding == object.Temporary {
		return
	}
	if a.put("\t.size\t").name(s.Name).put(", "); isText {
		a.put(".-").name(s.Name).end()
	} else {
		a.number(s.Size).end()
	}
}

// standIn declares the other name by which operands refer to s, if they need one.
func (a *writer) standIn(s *object.Symbol) {
	if !object.NeedsStandIn(s.Name) {
		return
	}
	a.put("\t.weakref\t").operand(s.Name).put(", ").name(s.Name).end()
	if !s.Defined() && s.Binding == object.Global {
		a.put("\t.globl\t").name(s.Name).end() // or .weakref would make it weak
	}
}

// unplacedSymbol declares or defines s if it does not stand in a piece.
func (a *writer) unplacedSymbol(s *object.Symbol) {
	switch {
	case s.Base != 0:
		base := &a.file.Symbols[s.Base]
		a.describe(s)
		a.put("\t.set\t").name(s.Name).put(", ").name(base.Name).addend(s.Offset - base.Offset).end()
		if s.Type == object.Data || s.Type == object.TLS {
			a.size(s, false)
		}
	case s.Type == object.Common:
		a.describe(s)
		a.put("\t.comm\t").name(s.Name).put(",").number(s.Size).put(",").number(s.Offset).end()
	case s.Section == 0:
		a.describe(s)
	}
}
