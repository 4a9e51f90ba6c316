package placing

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
)

// makeRoom grows the sections of code once, to what the functions need.
func (pl *Placer) makeRoom(functions []object.Function) {
	pieces, relocs := make([]int, len(pl.file.Sections)), make([]int, len(pl.file.Sections))
	for i := range functions {
		id := pl.globals[functions[i].Index].section
		pieces[id], relocs[id] = pieces[id]+1, relocs[id]+len(functions[i].Fixups)
	}
	for id := range pl.file.Sections {
		s := &pl.file.Sections[id]
		s.Pieces, s.Relocs = growFrom(&pl.pieces, s.Pieces, pieces[id]), growFrom(&pl.relocs, s.Relocs, relocs[id])
	}
	pl.beginFrames(functions)
}

// growFrom is slices.Grow, but an empty list takes its room from an arena.
func growFrom[T any](arena *table.Arena[T], list []T, n int) []T {
	if len(list) > 0 || n == 0 {
		return slices.Grow(list, n)
	}
	return arena.Take(withSpare(n))
}

// withSpare leaves room for the few functions that may follow, so that a long list need not be copied for them.
func withSpare(n int) int { return n + n/8 }

// placed is a function with the places of its parts.
type placed struct {
	*object.Function
	global
	offset            int64
	constants, tables []object.SymbolID
	exceptionTable    object.SymbolID
}

func (pl *Placer) alignOfCode(f *object.Function) uint64 {
	return uint64(max(int(f.Align), pl.module.Globals()[f.Index].Align, 1))
}

func (pl *Placer) addFunction(f *object.Function) error {
	g := pl.module.Globals()[f.Index]
	p := placed{Function: f, global: pl.globals[f.Index]}
	align := pl.alignOfCode(f)
	pl.listPatchable(&p, g, align)
	if len(f.CallSites) > 0 && pl.UnwindCodes == nil {
		p.exceptionTable = pl.addExceptionTable(&p, pl.sectionBeside(&p, g, ExceptionTable))
	}
	if pl.Text {
		p.offset = pl.placeText(&p, align)
	} else {
		// A function with no code still needs an address of its own.
		p.offset = pl.place(p.section, align, object.Piece{Symbol: p.symbol, Data: f.Code, Size: int64(max(len(f.Code), 1))})
		if pl.UnwindCodes == nil {
			pl.addFrame(&p)
		} else if err := pl.addTableEntry(&p, g); err != nil {
			return err
		}
	}
	for i := range g.AsFunction().BlockAddresses() {
		label := &pl.file.Symbols[p.labels+object.SymbolID(i)]
		label.Section, label.Offset = p.section, p.offset
	}
	for _, label := range f.Labels {
		pl.file.Symbols[p.labels+object.SymbolID(label.Number)].Offset += int64(label.Offset)
	}
	for i := range f.Constants {
		p.constants = append(p.constants, pl.addConstant(f, i))
	}
	for i := range f.JumpTables {
		p.tables = append(p.tables, pl.placeJumpTable(&p, g, i))
	}
	for i := range f.Fixups {
		pl.relocate(p.section, pl.fixupReloc(&p, &f.Fixups[i]))
	}
	for i := range f.JumpTables {
		pl.fillJumpTable(&p, i)
	}
	return nil
}

func (pl *Placer) placeText(p *placed, align uint64) int64 {
	var before, after []byte
	if p.Unwind {
		before, after = []byte("\t.cfi_startproc\n"), []byte("\t.cfi_endproc\n")
	}
	if p.exceptionTable != 0 {
		before = pl.appendPersonality(before, p)
	}
	offset := pl.place(p.section, align, object.Piece{Symbol: p.symbol, Data: before, Text: true})
	pl.place(p.section, 1, object.Piece{Data: p.Code, Text: true})
	pl.place(p.section, 1, object.Piece{Data: after, Text: true})
	return offset
}

func (pl *Placer) fixupReloc(p *placed, fixup *object.Fixup) object.Reloc {
	ref := &fixup.Ref
	r := object.Reloc{Offset: p.offset + int64(fixup.Offset), Addend: ref.Addend, Kind: fixup.Kind, Variant: ref.Variant}
	switch ref.Kind {
	case mir.RefGlobal:
		if r.Symbol = pl.globals[ref.Index].direct; fixup.Local {
			r.Symbol, r.Addend = pl.start(p.section), r.Addend+p.offset
		}
	case mir.RefExternal:
		r.Symbol = pl.external(p.Externals[ref.Index])
	case mir.RefConstant:
		r.Symbol = p.constants[ref.Index]
	case mir.RefJumpTable:
		r.Symbol = p.tables[ref.Index]
	case mir.RefLabel:
		r.Symbol = pl.globals[ref.Index].labels + object.SymbolID(ref.Label)
	default:
		panic("a fixup refers to a block")
	}
	if pl.traits.ImportsByPointer {
		pl.avoidGOT(&r, ref)
	}
	return r
}

// addConstant returns the symbol of a pool constant. Equal ones share their bytes.
func (pl *Placer) addConstant(f *object.Function, index int) object.SymbolID {
	c := f.Constants[index]
	bytes, align := f.ConstantBytes[c.Bytes.Start:c.Bytes.End], uint64(max(c.Align, 1))
	id := pl.constants[string(bytes)]
	old := pl.file.Symbols[id]
	shared := id != 0 && pl.file.Sections[old.Section].Align >= align && uint64(old.Offset)%align == 0
	if shared && !pl.Text {
		return id
	}
	symbol := object.Symbol{Name: string(object.AppendConstantLabel(nil, f.Index, int32(index)))}
	if shared {
		symbol.Base, symbol.Section, symbol.Offset = id, old.Section, old.Offset
		return pl.file.AddSymbol(symbol)
	}
	id = pl.file.AddSymbol(symbol)
	section := pl.sectionOf(constantContents(int64(len(bytes)), align))
	pl.place(section, align, object.Piece{Symbol: id, Data: bytes, Size: int64(len(bytes))})
	set(&pl.constants, string(bytes), id)
	return id
}

// sectionBeside returns a section for a function's read-only table. The table must go if the linker
// drops the function, and must not keep it otherwise.
func (pl *Placer) sectionBeside(p *placed, g *ir.Global, kind Kind) object.SectionID {
	r := Request{Contents: Contents{Kind: kind}, Owner: pl.file.Symbols[p.symbol].Name, Group: pl.groupOf(g)}
	r.Separate = r.Group != 0 || pl.FunctionSections
	return pl.sectionAsked(r)
}

// blockLabel returns a symbol for a label that a function's text defines.
func (pl *Placer) blockLabel(p *placed, number uint32) object.SymbolID {
	label, _ := pl.CodeAddress(p.Index, number)
	return label
}

const tableEntrySize = 4

// placeJumpTable makes room for a table, and returns its symbol.
func (pl *Placer) placeJumpTable(p *placed, g *ir.Global, index int) object.SymbolID {
	section := p.section
	if !pl.traits.TablesInCode || g.Comdat == nil {
		section = pl.sectionBeside(p, g, ReadOnly)
	}
	table := pl.file.AddSymbol(object.Symbol{Name: string(object.AppendTableLabel(nil, p.Index, int32(index)))})
	size := tableEntrySize * p.JumpTables[index].Len()
	pl.place(section, tableEntrySize, object.Piece{Symbol: table, Data: make([]byte, size), Size: int64(size)})
	return table
}

func (pl *Placer) fillJumpTable(p *placed, index int) {
	table, span := pl.file.Symbols[p.tables[index]], p.JumpTables[index]
	for i, target := range p.TableTargets[span.Start:span.End] {
		r := object.Reloc{Offset: table.Offset + int64(tableEntrySize*i), Kind: object.Abs32, Minus: p.tables[index]}
		r.Symbol, r.Addend = pl.CodeAddress(p.Index, target)
		pl.relocate(table.Section, r)
	}
}

// GlobalSymbol returns the symbol of the global with that index.
func (pl *Placer) GlobalSymbol(index int32) object.SymbolID { return pl.globals[index].symbol }

// CodeAddress returns a place in a function that has been added, as a symbol and an addend.
func (pl *Placer) CodeAddress(function int32, place uint32) (object.SymbolID, int64) {
	g := &pl.globals[function]
	if pl.Text {
		return pl.file.AddSymbol(object.Symbol{Name: string(object.AppendBlockLabel(nil, function, int32(place))), Section: g.section}), 0
	}
	return pl.start(g.section), pl.file.Symbols[g.symbol].Offset + int64(place)
}
