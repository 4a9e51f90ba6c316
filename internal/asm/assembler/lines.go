package assembler

import (
	"cmp"
	"encoding/binary"
	"math"

	"github.com/lathe-ir/lathe/internal/objfile/linetable"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/relax"
)

// lineTable is what .file and .loc have said.
type lineTable struct {
	in       *Reader
	options  *Options
	symbols  *symbolTable
	sections *sectionTable
	file     *object.File

	files []linetable.File
	// described lists the sections that have rows.
	described []*section
	// notStatement is the one flag of .loc that lasts.
	notStatement bool
	// source is set while the rows describe the assembly text itself.
	source *sourceLines
}

// row ties a position to a line.
type row struct {
	linetable.Row
	at relax.Position
	// view counts the earlier rows at the same address.
	file, view int64
}

const maxFiles = 1 << 20

func (t *lineTable) directive(name string) bool {
	switch {
	case name == ".file" && t.in.Peek() == '"':
		t.file.Source = t.in.quoted()
	case name == ".file":
		t.numberedFile()
	case name == ".loc":
		t.location()
	default:
		return false
	}
	return true
}

func (t *lineTable) numberedFile() {
	if t.source != nil {
		t.stopDescribing()
	}
	number := int(t.in.between(0, maxFiles, "a file's number"))
	f := linetable.File{Name: t.in.quoted()}
	if t.in.Peek() == '"' {
		f = linetable.File{Directory: f.Name, Name: t.in.quoted()}
	}
	for t.in.Word() != "" { // a checksum or the source, which a debugger can do without
		t.in.field()
	}
	t.files = append(t.files, make([]linetable.File, max(0, number+1-len(t.files)))...)
	t.files[number] = f
}

func (t *lineTable) location() {
	s := t.sections.current
	r := row{at: s.Here(), file: t.in.between(0, maxFiles, "a file's number")}
	if r.file >= int64(len(t.files)) {
		t.in.Fail("no .file has the number %d", r.file)
	}
	if r.Line = t.in.between(0, math.MaxUint32, "a line"); isDigit(t.in.Peek()) {
		r.Column = t.in.Constant()
	}
	if last := len(s.rows) - 1; last >= 0 && s.rows[last].at == r.at {
		r.view = s.rows[last].view + 1
	}
	for !t.in.AtEnd() {
		switch word := t.in.Word(); word {
		case "is_stmt":
			t.notStatement = t.in.Constant() == 0
		case "basic_block":
			r.BasicBlock = true
		case "prologue_end":
			r.PrologueEnd = true
		case "epilogue_begin":
			r.EpilogueBegin = true
		case "isa":
			r.ISA = uint32(t.in.between(0, math.MaxUint32, "an instruction set"))
		case "discriminator":
			r.Discriminator = uint32(t.in.between(0, math.MaxUint32, "a discriminator"))
		case "view":
			if view := t.in.field(); view == "0" || view == "-0" {
				r.view = 0
			} else {
				t.symbols.assign(view, Expr{number: r.view})
			}
		default:
			t.in.Fail("%q is not an option of .loc", word)
		}
	}
	t.addRow(r)
}

func (t *lineTable) addRow(r row) {
	s := t.sections.current
	r.Statement = !t.notStatement
	if s.rows = append(roomy(s.rows), r); len(s.rows) == 1 {
		t.described = append(t.described, s)
	}
}

// write writes the line table, once the code has its addresses. A file numbered zero asks for DWARF 5.
func (t *lineTable) write() {
	if t.source != nil && len(t.described) > 0 {
		t.addSourceUnit()
	}
	files := t.files
	if len(files) == 0 {
		return
	}
	out := t.sections.named(".debug_line")
	if len(out.Bytes) > 0 && len(t.described) == 0 {
		return // the text has written its own
	}
	start, version := len(out.Bytes), byte(5)
	if files[0].Name == "" {
		version = 4
	}
	for i := range files {
		files[i].Name = cmp.Or(files[i].Name, "?")
	}
	out.Bytes = linetable.Begin(out.Bytes, version, files)
	for _, s := range t.described {
		out.putSequence(s)
	}
	linetable.End(out.Bytes[start:])
}

// putSequence writes the rows of one section of code.
func (s *section) putSequence(code *section) {
	last, file, address := linetable.First(), int64(1), code.Offset(code.rows[0].at)
	s.Bytes = append(s.Bytes, linetable.SetAddress...)
	s.addFixup(Field{Value: symbolExpr(&symbol{section: code, at: code.rows[0].at}), Kind: object.Abs64}, len(s.Bytes), 0)
	s.Bytes = appendInt(s.Bytes, 0, object.Abs64.Size())
	for i := range code.rows {
		r := &code.rows[i]
		if r.file != file {
			s.Bytes, file = binary.AppendUvarint(append(s.Bytes, linetable.SetFile...), uint64(r.file)), r.file
		}
		s.Bytes, address = linetable.AppendRow(roomy(s.Bytes), &last, &r.Row, uint64(code.Offset(r.at)-address)), code.Offset(r.at)
	}
	s.Bytes = linetable.AppendEnd(s.Bytes, uint64(code.Size()-address))
}
