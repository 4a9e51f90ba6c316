package dwarf

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/object"
)

// The operations of a line program, and the shape of the special ones.
const (
	lineExtended, lineAdvancePC, lineAdvanceLine, lineSetFile, lineSetColumn = 0, 2, 3, 4, 5
	lineNegateStatement, linePrologueEnd                                     = 6, 10
	lineEndSequence, lineSetAddress                                          = 1, 2
	lineBase, lineRange, firstSpecial                                        = -5, 14, 13

	// lineParameters is a table's header from the size of an instruction to the operands of each operation.
	lineParameters = "\x01\x01\x01\xfb\x0e\x0d" + "\x00\x01\x01\x01\x01\x00\x00\x00\x01\x00\x00\x01"
)

// lineProgram builds the sequence of rows of one function.
type lineProgram struct {
	fragment
	text, inPrologue bool
	// These are the last row.
	place        uint32
	file         *entry
	line, column int
	statement    bool
	// knownLine is the last line that was not zero.
	knownLine int
}

func (p *lineProgram) begin(place uint32, file *entry, line int, text bool) {
	*p = lineProgram{fragment: p.fragment, text: text, line: 1, statement: true}
	p.setAddress(place)
	p.row(object.Mark{Place: place, StartsBlock: true}, file, line, 0)
	p.inPrologue = true
}

func (p *lineProgram) setAddress(place uint32) {
	p.put(lineExtended, byte(1+linkCode.size()), lineSetAddress)
	p.link(link{kind: linkCode, from: place})
	p.place = place
}

// advance moves to a place, but for at most spare bytes, which it returns.
func (p *lineProgram) advance(place, spare uint32) uint32 {
	distance := place - p.place
	switch {
	case distance != 0 && p.text:
		p.setAddress(place)
		return 0
	case distance > spare:
		p.put(lineAdvancePC)
		p.unsigned(uint64(distance))
		distance = 0
	}
	p.place = place
	return distance
}

func (p *lineProgram) row(mark object.Mark, file *entry, line, column int) {
	newFile := file != p.file && file != nil
	// A debugger stops only at statements, and should do so once for a line unless a jump leads back into it.
	statement := line != 0 && (line != p.knownLine || newFile || mark.StartsBlock || p.inPrologue)
	if !statement && !newFile && line == p.line && column == p.column {
		return
	}
	if newFile {
		p.put(lineSetFile)
		p.link(link{kind: linkFile, target: file})
		p.file = file
	}
	if column != p.column {
		p.put(lineSetColumn)
		p.unsigned(uint64(column))
	}
	if statement != p.statement {
		p.put(lineNegateStatement)
	}
	if line != 0 {
		if p.inPrologue {
			p.put(linePrologueEnd)
		}
		p.inPrologue, p.knownLine = false, line
	}
	lines := line - p.line
	if lines < lineBase || lines >= lineBase+lineRange {
		p.put(lineAdvanceLine)
		p.signed(int64(lines))
		lines = 0
	}
	special := uint32(firstSpecial + lines - lineBase)
	p.put(byte(special + lineRange*p.advance(mark.Place, (0xff-special)/lineRange)))
	p.line, p.column, p.statement = line, column, statement
}

func (p *lineProgram) end(place uint32) {
	p.advance(place, 0)
	p.put(lineExtended, 1, lineEndSequence)
}

// fileTable numbers the files of one unit. File 0 is the unit's own.
type fileTable struct {
	numbers            map[string]uint32
	directories        map[string]uint64
	directoryList, all fragment
}

type filePath struct{ directory, name string }

func newFileTable(primary filePath) *fileTable {
	t := &fileTable{numbers: map[string]uint32{}, directories: map[string]uint64{}}
	t.number(primary)
	return t
}

func (t *fileTable) add(path filePath) {
	directory, known := t.directories[path.directory]
	if !known && (path.directory != "" || len(t.directories) == 0) {
		directory = uint64(len(t.directories))
		t.directories[path.directory] = directory
		t.directoryList.string(path.directory)
	}
	t.all.string(path.name)
	t.all.unsigned(directory)
}

func (t *fileTable) number(path filePath) uint32 {
	whole := path.name
	if !strings.HasPrefix(whole, "/") {
		whole = path.directory + "/" + whole
	}
	number, known := t.numbers[whole]
	if !known {
		number = uint32(len(t.numbers))
		t.numbers[whole] = number
		t.add(path)
	}
	return number
}

func (t *fileTable) appendTo(f *fragment) {
	const path, directoryIndex = 1, 2
	f.put(1, path, byte(formString))
	f.unsigned(uint64(len(t.directories)))
	f.put(t.directoryList.bytes...)
	f.put(2, path, byte(formString), directoryIndex, byte(formUnsigned))
	f.unsigned(uint64(len(t.numbers)))
	f.put(t.all.bytes...)
}
