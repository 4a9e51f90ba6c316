package assembler

import (
	"cmp"
	"math"

	"github.com/lathe-ir/lathe/internal/objfile/object"
)

// lineTable is what .file and .loc have said.
type lineTable struct {
	files []sourceFile
	// sections are those that have rows.
	sections []*section
	// notStatement is the one flag of .loc that lasts.
	notStatement bool
}

type sourceFile struct{ directory, name string }

// row ties a position to a line.
type row struct {
	at                 position
	file, line, column int64
	// view counts the earlier rows at the same address.
	view         int64
	notStatement bool
	// extras are the operations for its other flags.
	extras []byte
}

// The DW_LNS and DW_LNE operations, and the shape of the special ones.
const (
	lineAdvancePC, lineAdvanceLine, lineSetFile, lineSetColumn, lineNegateStatement = 2, 3, 4, 5, 6
	lineBasicBlock, linePrologueEnd, lineEpilogueBegin, lineSetISA                  = 7, 10, 11, 12
	lineEndSequence, lineSetAddress, lineSetDiscriminator                           = 1, 2, 4
	lineBase, lineRange, firstSpecial                                               = -5, 14, 13

	maxFiles = 1 << 20
)

func (a *Assembler) lineDirective(name string) bool {
	switch {
	case name == ".file" && a.Peek() == '"':
		a.file.Source = a.quoted()
	case name == ".file":
		a.numberedFile()
	case name == ".loc":
		a.location()
	default:
		return false
	}
	return true
}

func (a *Assembler) numberedFile() {
	t, number := &a.lines, int(a.between(0, maxFiles, "a file's number"))
	f := sourceFile{name: a.quoted()}
	if a.Peek() == '"' {
		f = sourceFile{f.name, a.quoted()}
	}
	for a.Word() != "" { // a checksum or the source, which a debugger can do without
		a.field()
	}
	t.files = append(t.files, make([]sourceFile, max(0, number+1-len(t.files)))...)
	t.files[number] = f
}

func (a *Assembler) location() {
	t, s := &a.lines, a.current
	r := row{at: s.here(), file: a.between(0, maxFiles, "a file's number")}
	if r.file >= int64(len(t.files)) {
		a.Fail("no .file has the number %d", r.file)
	}
	if r.line = a.between(0, math.MaxUint32, "a line"); isDigit(a.Peek()) {
		r.column = a.Constant()
	}
	if last := len(s.rows) - 1; last >= 0 && s.rows[last].at == r.at {
		r.view = s.rows[last].view + 1
	}
	for !a.AtEnd() {
		switch word := a.Word(); word {
		case "is_stmt":
			t.notStatement = a.Constant() == 0
		case "basic_block":
			r.extras = append(r.extras, lineBasicBlock)
		case "prologue_end":
			r.extras = append(r.extras, linePrologueEnd)
		case "epilogue_begin":
			r.extras = append(r.extras, lineEpilogueBegin)
		case "isa":
			r.extras = appendOperation(r.extras, lineSetISA, a.Constant())
		case "discriminator":
			extended := appendOperation(make([]byte, 0, 16), lineSetDiscriminator, a.Constant())
			r.extras = append(append(r.extras, 0, byte(len(extended))), extended...)
		case "view":
			if view := a.field(); view == "0" || view == "-0" {
				r.view = 0
			} else {
				a.assign(view, Expr{number: r.view})
			}
		default:
			a.Fail("%q is not an option of .loc", word)
		}
	}
	r.notStatement = t.notStatement
	if s.rows = append(roomy(s.rows), r); len(s.rows) == 1 {
		t.sections = append(t.sections, s)
	}
}

// addLines writes the line table, once the code has its addresses. A file numbered zero asks for DWARF 5.
func (a *Assembler) addLines() {
	files := a.lines.files
	if len(files) == 0 {
		return
	}
	out := a.sectionNamed(".debug_line")
	if len(out.fixed) > 0 && len(a.lines.sections) == 0 {
		return // the text has written its own
	}
	out.counted(4, func() {
		modern := files[0].name != ""
		if modern {
			out.fixed = append(out.fixed, 5, 0, 8, 0) // the version, and the sizes of an address and a segment
		} else {
			out.fixed = append(out.fixed, 4, 0)
		}
		out.counted(4, func() {
			const operandCounts = "\x00\x01\x01\x01\x01\x00\x00\x00\x01\x00\x00\x01"
			out.fixed = append(append(out.fixed, 1, 1, 1, lineBase&0xff, lineRange, firstSpecial), operandCounts...)
			out.fixed = appendFiles(out.fixed, files, modern)
		})
		for _, s := range a.lines.sections {
			out.putSequence(s)
		}
	})
}

func appendFiles(dst []byte, files []sourceFile, modern bool) []byte {
	directories := map[string]int64{"": 0, files[0].directory: 0}
	var directoryList, fileList []byte
	count := int64(1)
	for i, f := range files {
		if _, ok := directories[f.directory]; !ok {
			directories[f.directory], directoryList = count, append(directoryList, f.directory+"\x00"...)
			count++
		}
		if modern || i > 0 {
			fileList = appendLEB(append(fileList, cmp.Or(f.name, "?")+"\x00"...), directories[f.directory], false, 0)
			fileList = append(fileList, when(!modern, "\x00\x00")...) // no time or size
		}
	}
	if !modern {
		return append(append(append(append(dst, directoryList...), 0), fileList...), 0)
	}
	const pathAsString, pathAndDirectory = "\x01\x01\x08", "\x02\x01\x08\x02\x0f"
	dst = append(appendLEB(append(dst, pathAsString...), count, false, 0), files[0].directory+"\x00"...)
	dst = append(append(dst, directoryList...), pathAndDirectory...)
	return append(appendLEB(dst, int64(len(files)), false, 0), fileList...)
}

// putSequence writes the rows of one section of code.
func (s *section) putSequence(code *section) {
	last := row{at: code.rows[0].at, file: 1, line: 1}
	s.fixed = append(s.fixed, 0, 9, lineSetAddress)
	s.putAddress(&symbol{section: code, at: last.at}, object.Abs64)
	put := func(needed bool, code byte, operands ...int64) {
		if needed {
			s.fixed = appendOperation(s.fixed, code, operands...)
		}
	}
	for _, r := range code.rows {
		put(r.file != last.file, lineSetFile, r.file)
		put(r.column != last.column, lineSetColumn, r.column)
		put(r.notStatement != last.notStatement, lineNegateStatement)
		lines, bytes := r.line-last.line, code.offset(r.at)-code.offset(last.at)
		if lines < lineBase || lines >= lineBase+lineRange {
			s.fixed, lines = appendLEB(append(s.fixed, lineAdvanceLine), lines, true, 0), 0
		}
		special := firstSpecial + lines - lineBase
		far := special+bytes*lineRange > math.MaxUint8
		if put(far, lineAdvancePC, bytes); !far {
			special += bytes * lineRange
		}
		s.fixed, last = append(append(s.fixed, r.extras...), byte(special)), r
	}
	put(true, lineAdvancePC, code.size()-code.offset(last.at))
	s.fixed = append(s.fixed, 0, 1, lineEndSequence)
}
