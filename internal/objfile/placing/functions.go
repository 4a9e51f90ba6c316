package placing

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
)

// makeRoom grows the sections of code once, to what the functions need.
func (m *Merger) makeRoom(functions []object.Function) {
	type room struct{ pieces, relocs int }
	needed := make([]room, len(m.file.Sections))
	var total room
	for i := range functions {
		total.pieces, total.relocs = total.pieces+1, total.relocs+len(functions[i].Fixups)
		r := &needed[m.globals[functions[i].Index].section]
		r.pieces, r.relocs = r.pieces+1, r.relocs+len(functions[i].Fixups)
	}
	pieces, relocs := make([]object.Piece, total.pieces), make([]object.Reloc, total.relocs)
	for id, r := range needed {
		s := &m.file.Sections[id]
		s.Pieces, s.Relocs = growFrom(&pieces, s.Pieces, r.pieces), growFrom(&relocs, s.Relocs, r.relocs)
	}
	m.frames.makeRoom(functions)
}

// growFrom is slices.Grow, but an empty list takes its room from spare.
func growFrom[T any](spare *[]T, list []T, n int) []T {
	if len(list) > 0 {
		return slices.Grow(list, n)
	}
	list, *spare = (*spare)[:0:n], (*spare)[n:]
	return list
}

// placed is a function with the places of its parts.
type placed struct {
	*object.Function
	global
	offset            int64
	constants, tables []object.SymbolID
	exceptionTable    object.SymbolID
}

func (m *Merger) alignOfCode(f *object.Function) uint64 {
	return uint64(max(int(f.Align), m.module.Globals()[f.Index].Align, 1))
}

func (m *Merger) addFunction(f *object.Function) {
	g := m.module.Globals()[f.Index]
	p := placed{Function: f, global: m.globals[f.Index]}
	align := m.alignOfCode(f)
	if len(f.CallSites) > 0 {
		p.exceptionTable = m.addExceptionTable(&p, g)
	}
	if m.Text {
		p.offset = m.placeText(&p, align)
	} else {
		// A function with no code still needs an address of its own.
		p.offset = m.place(p.section, align, object.Piece{Symbol: p.symbol, Data: f.Code, Size: int64(max(len(f.Code), 1))})
		m.addFrame(&p)
	}
	for i := range g.AsFunction().BlockAddresses() {
		label := &m.file.Symbols[p.labels+object.SymbolID(i)]
		label.Section, label.Offset = p.section, p.offset
	}
	for _, label := range f.Labels {
		m.file.Symbols[p.labels+object.SymbolID(label.Number)].Offset += int64(label.Offset)
	}
	for i := range f.Constants {
		p.constants = append(p.constants, m.addConstant(f, i))
	}
	for i := range f.JumpTables {
		p.tables = append(p.tables, m.addJumpTable(&p, g, i))
	}
	for i := range f.Fixups {
		m.relocate(p.section, m.fixupReloc(&p, &f.Fixups[i]))
	}
}

func (m *Merger) placeText(p *placed, align uint64) int64 {
	var before, after []byte
	if p.Unwind {
		before, after = []byte("\t.cfi_startproc\n"), []byte("\t.cfi_endproc\n")
	}
	if p.exceptionTable != 0 {
		before = m.appendPersonality(before, p)
	}
	offset := m.place(p.section, align, object.Piece{Symbol: p.symbol, Data: before, Text: true})
	m.place(p.section, 1, object.Piece{Data: p.Code, Text: true})
	m.place(p.section, 1, object.Piece{Data: after, Text: true})
	return offset
}

func (m *Merger) fixupReloc(p *placed, fixup *object.Fixup) object.Reloc {
	ref := &fixup.Ref
	r := object.Reloc{Offset: p.offset + int64(fixup.Offset), Addend: ref.Addend, Kind: fixup.Kind, Variant: ref.Variant}
	switch ref.Kind {
	case mir.RefGlobal:
		if r.Symbol = m.globals[ref.Index].direct; fixup.Local {
			r.Symbol, r.Addend = m.start(p.section), r.Addend+p.offset
		}
	case mir.RefExternal:
		r.Symbol = m.external(p.Externals[ref.Index])
	case mir.RefConstant:
		r.Symbol = p.constants[ref.Index]
	case mir.RefJumpTable:
		r.Symbol = p.tables[ref.Index]
	case mir.RefLabel:
		r.Symbol = m.globals[ref.Index].labels + object.SymbolID(ref.Label)
	default:
		panic("a fixup refers to a block")
	}
	return r
}

// addConstant returns the symbol of a pool constant. Equal ones share their bytes.
func (m *Merger) addConstant(f *object.Function, index int) object.SymbolID {
	c := f.Constants[index]
	bytes, align := f.ConstantBytes[c.Bytes.Start:c.Bytes.End], uint64(max(c.Align, 1))
	id := m.constants[string(bytes)]
	old := m.file.Symbols[id]
	shared := id != 0 && m.file.Sections[old.Section].Align >= align && uint64(old.Offset)%align == 0
	if shared && !m.Text {
		return id
	}
	symbol := object.Symbol{Name: string(object.AppendConstantLabel(nil, f.Index, int32(index)))}
	if shared {
		symbol.Base, symbol.Section, symbol.Offset = id, old.Section, old.Offset
		return m.file.AddSymbol(symbol)
	}
	id = m.file.AddSymbol(symbol)
	section := m.section(constantContents(int64(len(bytes)), align).header())
	m.place(section, align, object.Piece{Symbol: id, Data: bytes, Size: int64(len(bytes))})
	set(&m.constants, string(bytes), id)
	return id
}

// sectionBeside returns a section for a function's read-only table. The table must go if the linker
// drops the function, and must not keep it otherwise.
func (m *Merger) sectionBeside(p *placed, g *ir.Global, name string) object.SectionID {
	header := object.SectionHeader{Name: name, Flags: object.Loaded}
	if header.Group = m.groupOf(g); header.Group != 0 || m.FunctionSections {
		header.Name += "." + m.file.Symbols[p.symbol].Name
	}
	return m.section(header)
}

// blockLabel returns a symbol for a label that a function's text defines.
func (m *Merger) blockLabel(p *placed, number uint32) object.SymbolID {
	label, _ := m.CodeAddress(p.Index, number)
	return label
}

func (m *Merger) addJumpTable(p *placed, g *ir.Global, index int) object.SymbolID {
	const entrySize = 4
	section, span := m.sectionBeside(p, g, readOnly.prefix), p.JumpTables[index]
	table := m.file.AddSymbol(object.Symbol{Name: string(object.AppendTableLabel(nil, p.Index, int32(index)))})
	size := entrySize * span.Len()
	start := m.place(section, entrySize, object.Piece{Symbol: table, Data: make([]byte, size), Size: int64(size)})
	for i, target := range p.TableTargets[span.Start:span.End] {
		r := object.Reloc{Offset: start + int64(entrySize*i), Kind: object.Abs32, Minus: table}
		r.Symbol, r.Addend = m.CodeAddress(p.Index, target)
		m.relocate(section, r)
	}
	return table
}

// GlobalSymbol returns the symbol of the global with that index.
func (m *Merger) GlobalSymbol(index int32) object.SymbolID { return m.globals[index].symbol }

// CodeAddress returns a place in a function that has been added, as a symbol and an addend.
func (m *Merger) CodeAddress(function int32, place uint32) (object.SymbolID, int64) {
	g := &m.globals[function]
	if m.Text {
		return m.file.AddSymbol(object.Symbol{Name: string(object.AppendBlockLabel(nil, function, int32(place))), Section: g.section}), 0
	}
	return m.start(g.section), m.file.Symbols[g.symbol].Offset + int64(place)
}
