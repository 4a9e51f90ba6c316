package assembler

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/linetable"
	"github.com/lathe-ir/lathe/internal/objfile/object"
)

// Options are what an assembler's command line adds to a text. Package lathe describes them.
type Options struct {
	Include func(name string) ([]byte, error)
	Symbols map[string]int64
	// Describe, if it has a name, is the file that the text is described as to debuggers.
	Describe linetable.File
}

func (a *Assembler) applyOptions(text string) {
	for _, name := range slices.Sorted(maps.Keys(a.Options.Symbols)) {
		a.assign(name, Expr{number: a.Options.Symbols[name]})
	}
	if a.Options.Describe.Name != "" {
		a.lines.source = &sourceLines{text: text, line: 1}
	}
}

// includedFile reads a quoted name, and returns the content of that file.
func (a *Assembler) includedFile(directive string) []byte {
	name := a.quoted()
	if a.Options.Include == nil {
		a.Rewind(0)
		a.Fail("the directive %s is not supported here, where no file can be read", directive)
	}
	content, err := a.Options.Include(name)
	if err != nil {
		a.Rewind(0)
		a.Fail("%v", err)
	}
	return content
}

// includeText assembles another file. A fault in it is reported at the directive.
func (a *Assembler) includeText() {
	text := WithLineFeeds(strings.TrimPrefix(string(a.includedFile(".include")), "\uFEFF"))
	if !a.AtEnd() {
		a.Fail("unexpected %q", a.Rest())
	}
	a.spend(max(len(text), leastExpansion))
	a.expand(text)
}

// includeBytes reads .incbin "name", skip, count.
func (a *Assembler) includeBytes() {
	content := a.includedFile(".incbin")
	if a.Accept(',') {
		content = content[a.between(0, int64(len(content)), "the number of bytes to skip"):]
	}
	if a.Accept(',') {
		content = content[:a.between(0, int64(len(content)), "the number of bytes")]
	}
	a.store(int64(len(content)), a.start)
	a.Emit(content)
}

// sourceLines counts the lines of a text that is being described. Statements come in order, so it only moves forwards.
type sourceLines struct {
	text         string
	offset, line int
}

// describeInstruction gives the next instruction the line of the present statement.
func (a *Assembler) describeInstruction() {
	s := a.lines.source
	if offset := min(a.place(), len(s.text)); offset > s.offset {
		s.offset, s.line = offset, s.line+strings.Count(s.text[s.offset:offset], "\n")
	}
	a.addRow(row{Row: linetable.Row{Line: int64(s.line)}, at: a.current.Here(), file: 1})
}

// stopDescribing is for a text that turns out to have line information of its own.
func (t *lineTable) stopDescribing() {
	for _, s := range t.sections {
		s.rows = nil
	}
	t.source, t.sections = nil, nil
}

// addSourceUnit writes the DWARF 4 compile unit through which a debugger finds the line table, which comes next.
func (a *Assembler) addSourceUnit() {
	const (
		compileUnit, assemblyLanguage                     = 0x11, 0x8001
		name, lineTable, lowPC, language, directory, code = 0x03, 0x10, 0x11, 0x13, 0x1B, 0x55
		address, twoBytes, text, offset                   = 0x01, 0x05, 0x08, 0x17
	)
	file := a.Options.Describe
	a.lines.files = []linetable.File{{}, {Name: file.Name}}
	info, abbreviations, ranges := a.sectionNamed(".debug_info"), a.sectionNamed(".debug_abbrev"), a.sectionNamed(".debug_ranges")
	refer := func(from *section, kind object.RelocKind, to *symbol) {
		from.addFixup(Field{Value: symbolExpr(to), Kind: kind}, len(from.Bytes), 0)
		from.Bytes = appendInt(from.Bytes, 0, kind.Size())
	}
	end := func(s *section) *symbol { return &symbol{section: s, at: s.Here()} }
	start := len(info.Bytes)
	info.Bytes = append(info.Bytes, 0, 0, 0, 0, 4, 0) // the length and the version
	refer(info, object.Abs32, end(abbreviations))
	abbreviations.Bytes = append(abbreviations.Bytes,
		1, compileUnit, 0, lineTable, offset, code, offset, lowPC, address, language, twoBytes, name, text, directory, text, 0, 0, 0)
	info.Bytes = append(info.Bytes, 8, 1) // the size of an address, and the abbreviation
	refer(info, object.Abs32, end(a.sectionNamed(".debug_line")))
	refer(info, object.Abs32, end(ranges))
	info.Bytes = append(appendInt(appendInt(info.Bytes, 0, 8), assemblyLanguage, 2), file.Name+"\x00"+file.Directory+"\x00"...)
	binary.LittleEndian.PutUint32(info.Bytes[start:], uint32(len(info.Bytes)-start-4))
	for _, s := range a.lines.sections {
		refer(ranges, object.Abs64, &symbol{section: s, at: s.rows[0].at})
		refer(ranges, object.Abs64, end(s))
	}
	ranges.Bytes = append(ranges.Bytes, make([]byte, 16)...)
}
