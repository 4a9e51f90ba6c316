package image

// Package debug/dwarf also reads line tables, but it allocates whatever their headers claim, and a process
// cannot recover from that.

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"sort"
)

// debugSections are those that line tables and inlined calls need.
var debugSections = [...]string{
	".debug_abbrev", ".debug_info", ".debug_line", ".debug_str", ".debug_line_str", ".debug_str_offsets", ".debug_addr", ".debug_ranges", ".debug_rnglists",
}

// lineRow gives the line of the code from its address to the next row's. Line zero is none.
type lineRow struct {
	address uint64
	file    int32 // in Image.files
	line    int32
}

// sourceFile is a path in parts. Each ends at any zero in it, and a later one may start afresh from the root.
type sourceFile [3][]byte

// lineTable is the header of one unit's table.
type lineTable struct {
	offset              uint64 // in its section
	version, offsetSize uint64
	addressUnit         uint64
	lineBase            int32
	lineRange           uint64
	// operandCounts is for the standard operations, from the first. The special ones follow those.
	operandCounts []byte
	// The unit's files are those of the image from firstFile on.
	firstFile int
}

func (m *Image) readLines() error {
	data, _ := m.sectionData(".debug_line")
	all := reader{rest: data, end: uint64(len(data))}
	for len(all.rest) > 0 {
		const longFormat = 0xffffffff
		t := lineTable{offset: all.address(), offsetSize: 4, firstFile: len(m.files)}
		size := all.number(4)
		if size == longFormat {
			size, t.offsetSize = all.number(8), 8
		}
		unit := all.part(size)
		if size > 0 && m.readHeader(&unit, &t) {
			m.tables = append(m.tables, t)
			m.readRows(&unit, &t)
		}
		if unit.failed {
			return fmt.Errorf("the line table at %#x cannot be read", t.offset)
		}
	}
	// Where one sequence ends as another starts, the start must come last.
	slices.SortStableFunc(m.lines, func(a, b lineRow) int {
		return cmp.Or(cmp.Compare(a.address, b.address), cmp.Compare(min(a.file, 0), min(b.file, 0)))
	})
	return nil
}

func (m *Image) readHeader(unit *reader, t *lineTable) bool {
	if t.version = unit.number(2); t.version == 5 {
		unit.take(2) // the sizes of an address and a segment
	}
	r := unit.part(unit.number(t.offsetSize))
	if t.addressUnit = r.number(1); t.version >= 4 {
		r.take(1) // the operations in an instruction
	}
	r.take(1) // whether rows start as statements
	t.lineBase, t.lineRange, t.operandCounts = int32(int8(r.number(1))), r.number(1), r.take(r.number(1)-1)
	if t.version == 5 {
		var directories [][]byte
		m.readEntries(&r, t, func(name []byte, _ uint64) { directories = append(directories, name) })
		m.readEntries(&r, t, func(name []byte, directory uint64) { m.addFile(directories, directory, name) })
	} else {
		directories := [][]byte{nil}
		if u := m.info().units[t.offset]; u != nil {
			directories[0] = u.home
		}
		for name := r.text(); len(name) > 0; name = r.text() {
			directories = append(directories, name)
		}
		m.files = append(m.files, sourceFile{}) // they count from one
		for name := r.text(); len(name) > 0; name = r.text() {
			m.addFile(directories, r.unsigned(), name)
			r.unsigned() // the time
			r.unsigned() // the size
		}
	}
	if r.failed || t.version < 2 || t.version > 5 || t.lineRange == 0 {
		unit.fail()
	}
	return !unit.failed
}

func (m *Image) addFile(directories [][]byte, index uint64, name []byte) {
	file := sourceFile{2: name}
	if index < uint64(len(directories)) {
		if file[0] = directories[0]; index > 0 {
			file[1] = directories[index]
		}
	}
	m.files = append(m.files, file)
}

// readEntries reads a list of directories or files as DWARF 5 has them.
func (m *Image) readEntries(r *reader, t *lineTable, add func(name []byte, directory uint64)) {
	const isPath, isDirectory = 1, 2
	fields := make([]struct{ content, form uint64 }, r.number(1))
	for i := range fields {
		fields[i].content, fields[i].form = r.unsigned(), r.unsigned()
	}
	names, _ := m.sectionData(".debug_str")
	lineNames, _ := m.sectionData(".debug_line_str")
	// Each field takes at least a byte, so a false count soon fails.
	for count := r.unsigned(); count > 0 && len(fields) > 0 && !r.failed; count-- {
		var name []byte
		var directory uint64
		for _, field := range fields {
			switch n, text := r.field(field.form, t.offsetSize, names, lineNames); field.content {
			case isPath:
				name = text
			case isDirectory:
				directory = n
			}
		}
		add(name, directory)
	}
}

// field reads a number or a string in a DW_FORM.
func (r *reader) field(form, offsetSize uint64, names, lineNames []byte) (n uint64, text []byte) {
	const data2, data4, data8, inline, block, data1, inNames, unsigned, data16, inLineNames = 5, 6, 7, 8, 9, 0x0b, 0x0e, 0x0f, 0x1e, 0x1f
	const inOtherFile, inOtherFileGNU = 0x1d, 0x1f21
	switch form {
	case data1:
		n = r.number(1)
	case data2, data4, data8:
		n = r.number(2 << (form - data2))
	case unsigned:
		n = r.unsigned()
	case data16:
		r.take(16)
	case block:
		r.take(r.unsigned())
	case inline:
		text = r.text()
	case inLineNames:
		names = lineNames
		fallthrough
	case inNames:
		text = names[min(r.number(offsetSize), uint64(len(names))):]
	case inOtherFile, inOtherFileGNU:
		r.take(offsetSize)
	default:
		r.fail()
	}
	return n, text
}

// endOfSequence is the file of a row that only ends the code before it.
const endOfSequence = -1

// readRows runs a table's program.
func (m *Image) readRows(r *reader, t *lineTable) {
	const extended, copyRow, advancePC, advanceLine, setFile, constAddPC, fixedAdvancePC = 0, 1, 2, 3, 4, 8, 9
	const endSequence, setAddress = 1, 2
	firstSpecial := uint64(len(t.operandCounts)) + 1
	address, file, line := uint64(0), uint64(1), int32(1)
	addRow := func() {
		row := lineRow{address: address}
		if file < uint64(len(m.files)-t.firstFile) {
			row.file, row.line = int32(t.firstFile)+int32(file), line
		}
		m.lines = append(m.lines, row)
	}
	for len(r.rest) > 0 {
		switch op := r.number(1); {
		case op >= firstSpecial:
			address += (op - firstSpecial) / t.lineRange * t.addressUnit
			line += t.lineBase + int32((op-firstSpecial)%t.lineRange)
			addRow()
		case op == extended:
			switch operation := r.part(r.unsigned()); operation.number(1) {
			case endSequence:
				m.lines = append(m.lines, lineRow{address: address, file: endOfSequence})
				address, file, line = 0, 1, 1
			case setAddress:
				address = operation.number(uint64(len(operation.rest)))
			}
		case op == copyRow:
			addRow()
		case op == advancePC:
			address += r.unsigned() * t.addressUnit
		case op == advanceLine:
			line += int32(r.signed())
		case op == setFile:
			file = r.unsigned()
		case op == constAddPC:
			address += (0xff - firstSpecial) / t.lineRange * t.addressUnit
		case op == fixedAdvancePC:
			address += r.number(2)
		default:
			for range t.operandCounts[op-1] {
				r.unsigned()
			}
		}
	}
}

func (m *Image) rowAt(address uint64) *lineRow {
	i := sort.Search(len(m.lines), func(i int) bool { return m.lines[i].address > address }) - 1
	if i < 0 || m.lines[i].line <= 0 {
		return nil
	}
	return &m.lines[i]
}

func (m *Image) tableOf(file int32) *lineTable {
	return &m.tables[sort.Search(len(m.tables), func(i int) bool { return m.tables[i].firstFile > int(file) })-1]
}

func (m *Image) pathOf(file int32) (whole string) {
	const longest = 4096
	for _, part := range m.files[file] {
		if part, _, _ = bytes.Cut(part[:min(len(part), longest)], []byte{0}); path.IsAbs(string(part)) {
			whole = ""
		}
		whole = path.Join(whole, string(part))
	}
	return whole
}

// Line returns the place in the source of the code at an address, or a zero line.
func (m *Image) Line(address uint64) (file string, line int) {
	if row := m.rowAt(address); row != nil {
		return m.pathOf(row.file), int(row.line)
	} else if m.goTable != nil {
		if file, line, _ = m.goTable.PCToLine(address); line > 0 {
			return file, line
		}
	}
	return "", 0
}
