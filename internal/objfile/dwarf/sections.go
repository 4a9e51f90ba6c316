package dwarf

import (
	"encoding/binary"
	"slices"
	"strconv"
	"unsafe"

	"github.com/lathe-ir/lathe/internal/objfile/linetable"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/di"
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
	// file is the one that it is in.
	file *object.File
	// isSplit says that no linker will see it, so that it can have no relocations.
	isSplit bool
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
	instances tally
	splitTables
	publicNames, publicTypes section

	// These are for the current unit, whose number counts from 1.
	unitNumber uint32
	unitStart  int
	files      *fileTable
	reached    []*entry
	// awaited counts the entries that have been referred to, but not written.
	awaited int
	// callees holds the declarations that calls refer to, by the index of the global.
	callees []*entry
	// The function that is being written, and the attributes that any entry may be given.
	function         *function
	inlined, derived attributes
}

// AddSections adds the debug sections to the object, but for those that are split from it, which go to the second file.
// That may be the same. All the Describers must have finished.
func (m *Module) AddSections(out, split *object.File, symbols Symbols) {
	w := &writer{encoder: encoder{Module: m}, Symbols: symbols, out: out, callees: make([]*entry, len(m.module.Globals()))}
	w.number(atInline, 1)
	w.inlined = w.finish(0)
	w.add(atOrigin, formReference)
	w.derived = w.finish(0)
	w.makeRoom()
	w.lines.addTo(out, ".debug_line")
	if m.splitName != "" {
		w.writeSplitUnit(&m.units[0], split)
	} else {
		w.writeUnits()
	}
	for _, s := range [...]*section{&w.info, &w.abbreviations, &w.lines, &w.ranges, &w.locations, &w.publicNames, &w.publicTypes} {
		s.finish()
	}
}

func (w *writer) writeUnits() {
	w.info.addTo(w.out, ".debug_info")
	w.abbreviations.addTo(w.out, ".debug_abbrev")
	w.strings.id = w.out.AddSection(object.Section{
		SectionHeader: object.SectionHeader{Name: ".debug_str", Flags: object.Mergeable | object.Strings, EntrySize: 1}, Align: 1,
	})
	w.beginLists(&w.ranges, ".debug_rnglists", ".debug_ranges")
	if slices.ContainsFunc(w.functions, func(f function) bool { return len(f.locations.bytes) > 0 }) {
		w.beginLists(&w.locations, ".debug_loclists", ".debug_loc")
		w.writeLocations()
		w.endLists(&w.locations)
	}
	for i := range w.units {
		w.writeUnit(&w.units[i])
	}
	w.endLists(&w.ranges)
	w.abbreviations.put(0)
}

// beginLists adds a section of ranges or locations, which had another name and no header before version 5.
func (w *writer) beginLists(s *section, name, oldName string) {
	if w.version < 5 {
		s.addTo(w.out, oldName)
		return
	}
	s.addTo(w.out, name)
	s.bytes = appendListsHeader(s.bytes, 0)
}

// appendListsHeader leaves the length to be filled in.
func appendListsHeader(dst []byte, offsets int) []byte {
	return binary.LittleEndian.AppendUint32(append(dst, 0, 0, 0, 0, 5, 0, addressSize, 0), uint32(offsets))
}

func (w *writer) endLists(s *section) {
	if w.version >= 5 {
		s.endCounted(0)
	}
}

func (s *section) addTo(file *object.File, name string) {
	s.file, s.id = file, file.AddSection(object.Section{SectionHeader: object.SectionHeader{Name: name}, Align: 1})
	s.start = file.AddSymbol(object.Symbol{Name: ".LD" + name, Section: s.id})
}

// finish gives the section its content, if it has been added to a file.
func (s *section) finish() {
	if s.file != nil {
		done := &s.file.Sections[s.id]
		done.Size, done.Relocs = int64(len(s.bytes)), s.relocs
		done.Pieces = []object.Piece{{Symbol: s.start, Data: s.bytes, Size: done.Size}}
	}
}

// makeRoom gives each unit its functions, and the sections room for about what those need.
func (w *writer) makeRoom() {
	var lines, ranges, rangeFixups int
	for i := range w.functions {
		if f := &w.functions[i]; f.unit != nil {
			f.unit.functions = append(f.unit.functions, f)
			lines, ranges, rangeFixups = lines+len(f.lines.bytes), ranges+len(f.ranges.bytes), rangeFixups+len(f.ranges.fixups)
			w.instances.add(f.described)
		}
	}
	const perFunction, headers = 20, 1 << 12
	w.lines.bytes = make([]byte, 0, headers+lines+lines/8)
	w.ranges.bytes = make([]byte, 0, headers+ranges+perFunction*len(w.functions))
	w.ranges.relocs = make([]object.Reloc, 0, rangeFixups+2*len(w.functions))
}

// tally counts what some entries will need in the output.
type tally struct{ bytes, relocs, strings int }

func (t *tally) add(other tally) {
	t.bytes, t.relocs, t.strings = t.bytes+other.bytes, t.relocs+other.relocs, t.strings+other.strings
}

// makeRoomForUnit sizes .debug_info and .debug_str from the entries of the first unit, as growing would copy them.
// It takes any other units to be alike.
func (w *writer) makeRoomForUnit(t tally) {
	if w.unitNumber > 1 {
		return
	}
	const headers = 64
	units := len(w.units)
	w.info.bytes = slices.Grow(w.info.bytes, units*(headers+t.bytes)+w.instances.bytes)
	w.info.relocs = slices.Grow(w.info.relocs, units*(headers+t.relocs)+w.instances.relocs)
	if t.strings > 0 {
		section := &w.out.Sections[w.strings.id]
		section.Pieces, w.out.Symbols = slices.Grow(section.Pieces, t.strings), slices.Grow(w.out.Symbols, t.strings+headers)
	}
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
	return linetable.File{Directory: fieldsOf(file).Text(di.Directory), Name: fieldsOf(file).Text(di.Filename)}
}

func (w *writer) beginUnit(u *unit) {
	w.unitNumber++
	w.unitStart = len(w.info.bytes)
	w.files = newFileTable(pathOf(fieldsOf(u.node).Node(di.File)), w.version)
	w.makeRoomForUnit(w.gather(u))
}

func (w *writer) writeUnit(u *unit) {
	const compileUnit = 1
	w.beginUnit(u)
	if w.info.put(0, 0, 0, 0, w.version, 0); w.version >= 5 {
		w.info.put(compileUnit, addressSize)
	}
	if w.info.offsetIn(&w.abbreviations, 0); w.version < 5 {
		w.info.put(addressSize)
	}
	w.abbreviate(u.entry.shape, w.shapeOf(0, u.appendLinkedForms(nil)), u.hasContent())
	w.copy(&w.info, u.entry.fragment())
	w.writeLinked(u, &w.info, &w.ranges)
	w.endUnit(u)
	w.writePublicNames(u, &w.info, w.unitStart)
}

// appendLinkedForms appends the attributes that lead from a unit to its lines and its code, and writeLinked their values.
func (u *unit) appendLinkedForms(forms []byte) []byte {
	forms = appendForm(forms, atLines, formSectionOffset)
	if len(u.functions) > 0 {
		forms = appendForm(appendForm(forms, atRanges, formSectionOffset), atLowPC, formAddress)
	}
	if u.wantsPublicNames() {
		forms = appendForm(forms, atPublicNames, formPresent)
	}
	return forms
}

func (w *writer) writeLinked(u *unit, info, ranges *section) {
	if info.offsetIn(&w.lines, len(w.lines.bytes)); len(u.functions) == 0 {
		return
	}
	info.offsetIn(ranges, len(ranges.bytes))
	info.put(make([]byte, addressSize)...)
	for _, w.function = range u.functions {
		rangeList{&w.block, w.version}.addPlaces(w.function.start, w.function.end)
		w.copy(ranges, w.block)
		w.block.reset()
	}
	rangeList{&ranges.fragment, w.version}.end()
}

// endUnit writes all that follows the attributes of the unit's own entry.
func (w *writer) endUnit(u *unit) {
	for _, w.function = range u.functions {
		w.function.rangesOffset = len(w.ranges.bytes)
		w.copy(&w.ranges, w.function.ranges)
	}
	w.writeContent(u)
	w.info.endCounted(w.unitStart)
	for i := 0; w.awaited > 0; i++ { // only damaged metadata refers to what is not written
		if e := w.reached[i]; !e.isWritten {
			w.fillReferences(e, 0)
		}
	}
	w.writeLines(u)
}

func (w *writer) writeLines(u *unit) {
	for _, f := range u.functions {
		for i := range f.lines.fixups {
			if l := &f.lines.fixups[i]; l.kind == fixupFile {
				w.fileNumber(l.target())
			}
		}
	}
	s, start := &w.lines, len(w.lines.bytes)
	s.bytes = linetable.Begin(s.bytes, w.version, w.files.files)
	for _, w.function = range u.functions {
		w.copy(s, w.function.lines)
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
func (w *writer) copy(s *section, f fragment) {
	start := len(s.bytes)
	s.put(f.bytes...)
	for i := range f.fixups {
		l := &f.fixups[i]
		at := start + int(l.at)
		r := object.Reloc{Offset: int64(at), Kind: object.Abs64}
		switch l.kind {
		case fixupNeed:
			continue
		case fixupEntry:
			w.addReference(at, l.target())
			continue
		case fixupCallee:
			w.addReference(at, w.callees[l.number(f.bytes)])
			continue
		case fixupFile:
			putPadded(s.bytes[at:at+fileNumberSize], w.fileNumber(l.target()))
			continue
		case fixupString:
			r.Kind, r.Symbol = object.Abs32, w.addString(unsafe.Slice((*byte)(l.pointer), l.number(f.bytes)))
		case fixupCode:
			r.Symbol, r.Addend = w.CodeAddress(w.function.index, l.number(f.bytes))
		case fixupLength:
			r.Kind = object.Abs32
			r.Symbol, _ = w.CodeAddress(w.function.index, (*extent)(l.pointer).end)
			r.Minus, _ = w.CodeAddress(w.function.index, (*extent)(l.pointer).start)
		case fixupRanges:
			r.Kind, r.Symbol, r.Addend = object.Abs32, w.ranges.start, int64(w.function.rangesOffset)+int64(l.number(f.bytes))
		case fixupLocations:
			r.Kind, r.Symbol, r.Addend = object.Abs32, w.locations.start, int64(w.function.locationsOffset)+int64(l.number(f.bytes))
		case fixupThreadLocal:
			r.Variant = mc.DTPOFF
			fallthrough
		case fixupGlobal:
			r.Symbol = w.GlobalSymbol(int32(l.number(f.bytes)))
		}
		if binary.LittleEndian.PutUint32(s.bytes[at:], 0); s.isSplit {
			w.index(s, l.kind, r)
		} else {
			s.relocs = append(s.relocs, r)
		}
	}
}

// putPadded fills a field with a number in LEB128.
func putPadded(field []byte, n uint32) {
	for i := range field {
		field[i], n = byte(n)|0x80, n>>7
	}
	field[len(field)-1] &^= 0x80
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
