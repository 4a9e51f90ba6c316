package dwarf

import (
	"encoding/binary"
	"strconv"

	"github.com/lathe-ir/lathe/internal/objfile/linetable"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Symbols tells where the functions and variables have been placed.
type Symbols interface {
	// GlobalSymbol returns the symbol of the global with that index.
	GlobalSymbol(index int32) object.SymbolID
	// CodeAddress returns a place in a function as a symbol and an addend.
	CodeAddress(function int32, place uint32) (object.SymbolID, int64)
}

const addressSize = 8

// section is one being written.
type section struct {
	fragment
	relocs []object.Reloc
	id     object.SectionID
	start  object.SymbolID
}

// writer lays out one unit after another.
type writer struct {
	encoder
	Symbols
	out                                         *object.File
	info, abbreviations, lines, ranges, strings section
	// locations is added to the object only if some variable has a list.
	locations section
	codes     uint64

	// These are for the current unit, whose number counts from 1.
	unitNumber uint32
	unitStart  int
	files      *fileTable
	reached    []*entry
	references []reference
	// callees holds the declarations that calls refer to, by the index of the global.
	callees map[uint32]*entry
	// The function that is being written, and the attributes that any entry may be given.
	function         *function
	inlined, derived attributes
}

// AddSections adds the debug sections to the object. All the Describers must have finished.
func (m *Module) AddSections(out *object.File, symbols Symbols) {
	w := &writer{encoder: m.NewDescriber().encoder, Symbols: symbols, out: out, callees: map[uint32]*entry{}}
	w.addSection(&w.info, object.SectionHeader{Name: ".debug_info"})
	w.addSection(&w.abbreviations, object.SectionHeader{Name: ".debug_abbrev"})
	w.addSection(&w.lines, object.SectionHeader{Name: ".debug_line"})
	if m.version >= 5 {
		w.addSection(&w.ranges, object.SectionHeader{Name: ".debug_rnglists"})
	} else {
		w.addSection(&w.ranges, object.SectionHeader{Name: ".debug_ranges"})
	}
	w.strings.id = out.AddSection(object.Section{
		SectionHeader: object.SectionHeader{Name: ".debug_str", Flags: object.Mergeable | object.Strings, EntrySize: 1}, Align: 1,
	})
	w.number(atInline, 1)
	w.inlined = w.finish(0)
	w.add(atOrigin, formReference)
	w.derived = w.finish(0)
	w.makeRoom()
	if m.version >= 5 {
		w.ranges.put(0, 0, 0, 0, m.version, 0, addressSize, 0, 0, 0, 0, 0) // no segments, and no table of offsets
	}
	w.writeLocations()
	for i := range m.units {
		w.writeUnit(&m.units[i])
	}
	if m.version >= 5 {
		w.ranges.endCounted(0)
	}
	w.abbreviations.put(0)
	for _, s := range [...]*section{&w.info, &w.abbreviations, &w.lines, &w.ranges} {
		w.finishSection(s)
	}
}

func (w *writer) finishSection(s *section) {
	done := &w.out.Sections[s.id]
	done.Size, done.Relocs = int64(len(s.bytes)), s.relocs
	done.Pieces = []object.Piece{{Symbol: s.start, Data: s.bytes, Size: done.Size}}
}

func (w *writer) addSection(s *section, header object.SectionHeader) {
	s.id = w.out.AddSection(object.Section{SectionHeader: header, Align: 1})
	s.start = w.out.AddSymbol(object.Symbol{Name: ".LD" + header.Name, Section: s.id})
}

// makeRoom gives each unit its functions, and the sections room for about what those need.
func (w *writer) makeRoom() {
	var instances, lines, ranges, rangeFixups int
	for i := range w.functions {
		if f := &w.functions[i]; f.unit != nil {
			f.unit.functions = append(f.unit.functions, f)
			instances, lines = instances+len(f.instances), lines+len(f.lines.bytes)
			ranges, rangeFixups = ranges+len(f.ranges.bytes), rangeFixups+len(f.ranges.fixups)
		}
	}
	entries := instances
	for i := range w.entries {
		entries += len(w.entries[i].of)
	}
	// Pages that stay unused cost nothing, while growing would copy.
	const perEntry, perFunction, headers = 32, 20, 1 << 12
	w.info.bytes, w.info.relocs = make([]byte, 0, headers+perEntry*entries), make([]object.Reloc, 0, entries)
	w.lines.bytes, w.references = make([]byte, 0, headers+lines+lines/8), make([]reference, 0, 2*entries/len(w.units))
	w.ranges.bytes = make([]byte, 0, headers+ranges+perFunction*len(w.functions))
	w.ranges.relocs = make([]object.Reloc, 0, rangeFixups+2*len(w.functions))
}

// endCounted fills the length field at an offset with the size of what follows it.
func (s *section) endCounted(at int) {
	binary.LittleEndian.PutUint32(s.bytes[at:], uint32(len(s.bytes)-at-4))
}

// offsetIn appends an offset in another section.
func (s *section) offsetIn(other *section, offset int) {
	s.relocs = append(s.relocs, object.Reloc{Offset: int64(len(s.bytes)), Kind: object.Abs32, Symbol: other.start, Addend: int64(offset)})
	s.put(0, 0, 0, 0)
}

func pathOf(file *ir.Metadata) linetable.File {
	return linetable.File{Directory: file.Field("directory").Text, Name: file.Field("filename").Text}
}

func (w *writer) writeUnit(u *unit) {
	const compileUnit = 1
	w.unitNumber++
	w.unitStart, w.references = len(w.info.bytes), w.references[:0]
	w.files = newFileTable(pathOf(u.node.Field("file").Node), w.version)
	w.gather(u)

	if w.info.put(0, 0, 0, 0, w.version, 0); w.version >= 5 {
		w.info.put(compileUnit, addressSize)
	}
	if w.info.offsetIn(&w.abbreviations, 0); w.version < 5 {
		w.info.put(addressSize)
	}
	w.add(atLines, formSectionOffset)
	if len(u.functions) > 0 {
		w.add(atRanges, formSectionOffset)
		w.add(atLowPC, formAddress)
	}
	w.abbreviate(u.entry.shape, w.finish(0).shape, u.entry.child != nil || len(u.functions) > 0)
	w.copy(&w.info, &u.entry.fragment)
	w.info.offsetIn(&w.lines, len(w.lines.bytes))
	if len(u.functions) > 0 {
		w.info.offsetIn(&w.ranges, len(w.ranges.bytes))
		w.info.put(make([]byte, addressSize)...)
		w.writeRanges(u)
	}
	w.writeContent(u)
	w.info.endCounted(w.unitStart)
	for _, r := range w.references {
		binary.LittleEndian.PutUint32(w.info.bytes[r.at:], r.target.offset)
	}
	w.writeLines(u)
}

// writeRanges writes the list of the unit's code, and then its functions' lists.
func (w *writer) writeRanges(u *unit) {
	for _, w.function = range u.functions {
		rangeList{&w.block, w.version}.addPlaces(w.function.start, w.function.end)
		w.copy(&w.ranges, &w.block)
		w.block.reset()
	}
	rangeList{&w.ranges.fragment, w.version}.end()
	for _, w.function = range u.functions {
		w.function.rangesOffset = len(w.ranges.bytes)
		w.copy(&w.ranges, &w.function.ranges)
	}
}

func (w *writer) writeLines(u *unit) {
	for _, f := range u.functions {
		for i := range f.lines.fixups {
			if l := &f.lines.fixups[i]; l.kind == fixupFile {
				w.fileNumber(l.target)
			}
		}
	}
	s, start := &w.lines, len(w.lines.bytes)
	s.bytes = linetable.Begin(s.bytes, w.version, w.files.files)
	for _, w.function = range u.functions {
		w.copy(s, &w.function.lines)
	}
	linetable.End(s.bytes[start:])
}

func (w *writer) fileNumber(file *entry) uint32 {
	if file.numberedIn != w.unitNumber {
		file.numberedIn, file.fileNumber = w.unitNumber, w.files.number(pathOf(file.node))
	}
	return file.fileNumber
}

// copy appends a fragment to a section, and follows its fixups.
func (w *writer) copy(s *section, f *fragment) {
	start := len(s.bytes)
	s.put(f.bytes...)
	for i := range f.fixups {
		l := &f.fixups[i]
		at := start + int(l.at)
		r := object.Reloc{Offset: int64(at), Kind: object.Abs64}
		switch l.kind {
		case fixupNeed:
			continue
		case fixupEntry, fixupCallee:
			w.references = append(w.references, reference{at, l.target})
			continue
		case fixupFile:
			n := w.fileNumber(l.target)
			s.bytes[at], s.bytes[at+1], s.bytes[at+2] = byte(n)|0x80, byte(n>>7)|0x80, byte(n>>14)
			continue
		case fixupString:
			r.Kind, r.Symbol = object.Abs32, w.addString(l.text)
		case fixupCode:
			r.Symbol, r.Addend = w.CodeAddress(w.function.index, l.from)
		case fixupLength:
			r.Kind = object.Abs32
			r.Symbol, _ = w.CodeAddress(w.function.index, l.to)
			r.Minus, _ = w.CodeAddress(w.function.index, l.from)
		case fixupRanges:
			r.Kind, r.Symbol, r.Addend = object.Abs32, w.ranges.start, int64(w.function.rangesOffset)+int64(l.from)
		case fixupLocations:
			r.Kind, r.Symbol, r.Addend = object.Abs32, w.locations.start, int64(w.function.locationsOffset)+int64(l.from)
		case fixupThreadLocal:
			r.Variant = mc.DTPOFF
			fallthrough
		case fixupGlobal:
			r.Symbol = w.GlobalSymbol(int32(l.from))
		}
		s.relocs = append(s.relocs, r)
	}
}

// addString returns the symbol of text in .debug_str. It is the linker that shares equal ones.
func (w *writer) addString(text []byte) object.SymbolID {
	section := &w.out.Sections[w.strings.id]
	symbol := object.Symbol{Section: w.strings.id, Offset: section.Size}
	if w.text {
		symbol.Name = ".LDS" + strconv.Itoa(len(section.Pieces))
	}
	id, size := w.out.AddSymbol(symbol), int64(len(text)+1)
	section.Pieces = append(section.Pieces, object.Piece{Offset: section.Size, Size: size, Data: text, Symbol: id})
	section.Size += size
	return id
}
