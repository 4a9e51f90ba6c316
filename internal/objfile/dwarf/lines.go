package dwarf

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/linetable"
	"github.com/lathe-ir/lathe/internal/objfile/object"
)

// lineProgram builds the sequence of rows of one function.
type lineProgram struct {
	fragment
	text, inPrologue bool
	// These are the last row.
	place uint32
	file  *entry
	last  linetable.Row
	// knownLine is the last line that was not zero.
	knownLine int
}

func (p *lineProgram) begin(place uint32, file *entry, line int, text bool) {
	*p = lineProgram{fragment: p.fragment, text: text, last: linetable.First()}
	p.setAddress(place)
	p.row(object.Mark{Place: place, StartsBlock: true}, file, line, 0)
	p.inPrologue = true
}

func (p *lineProgram) setAddress(place uint32) {
	p.bytes = append(p.bytes, linetable.SetAddress...)
	p.numberFixup(fixupCode, place)
	p.place = place
}

// advance moves to a place, and returns the distance that is still to be encoded.
func (p *lineProgram) advance(place uint32) uint64 {
	if place != p.place && p.text {
		p.setAddress(place)
	}
	distance := place - p.place
	p.place = place
	return uint64(distance)
}

func (p *lineProgram) row(mark object.Mark, file *entry, line, column int) {
	newFile := file != p.file && file != nil
	// A debugger stops only at statements, and should do so once for a line unless a jump leads back into it.
	statement := line != 0 && (line != p.knownLine || newFile || mark.StartsBlock || p.inPrologue)
	if !statement && !newFile && int64(line) == p.last.Line && int64(column) == p.last.Column {
		return
	}
	if newFile {
		p.bytes = append(p.bytes, linetable.SetFile...)
		p.entryFixup(fixupFile, file)
		p.file = file
	}
	row := linetable.Row{Line: int64(line), Column: int64(column), Statement: statement, PrologueEnd: line != 0 && p.inPrologue}
	if line != 0 {
		p.inPrologue, p.knownLine = false, line
	}
	distance := p.advance(mark.Place)
	p.bytes = linetable.AppendRow(p.bytes, &p.last, &row, distance)
}

func (p *lineProgram) end(place uint32) {
	distance := p.advance(place)
	p.bytes = linetable.AppendEnd(p.bytes, distance)
}

// fileTable numbers the files of one unit. File 0 is the unit's own, but before version 5 nothing can refer to that.
type fileTable struct {
	numbers map[string]uint32
	files   []linetable.File
}

func newFileTable(primary linetable.File, version byte) *fileTable {
	t := &fileTable{numbers: map[string]uint32{}}
	if version < 5 {
		t.files = append(t.files, primary)
	}
	t.number(primary)
	return t
}

func (t *fileTable) number(file linetable.File) uint32 {
	path := file.Name
	if !strings.HasPrefix(path, "/") {
		path = file.Directory + "/" + path
	}
	number, known := t.numbers[path]
	if !known {
		number = uint32(len(t.files))
		t.numbers[path], t.files = number, append(t.files, file)
	}
	return number
}
