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
		a.symbols.assign(name, Expr{number: a.Options.Symbols[name]})
	}
	if a.Options.Describe.Name != "" {
		a.lines.source = &sourceLines{text: text, line: 1}
	}
}

// includedFile reads a quoted name, and returns the content of that file.
func (o *Options) includedFile(in *Reader, directive string) []byte {
	name := in.quoted()
	if o.Include == nil {
		in.Rewind(0)
		in.Fail("the directive %s is not supported here, where no file can be read", directive)
	}
	content, err := o.Include(name)
	if err != nil {
		in.Rewind(0)
		in.Fail("%v", err)
	}
	return content
}

// includeText assembles another file. A fault in it is reported at the directive.
func (x *expander) includeText() {
	text := WithLineFeeds(strings.TrimPrefix(string(x.options.includedFile(x.in, ".include")), "\uFEFF"))
	if !x.in.AtEnd() {
		x.in.Fail("unexpected %q", x.in.Rest())
	}
	x.spend(max(len(text), leastExpansion))
	x.expand(text)
}

// includeBytes reads .incbin "name", skip, count.
func (d *dataReader) includeBytes() {
	content := d.options.includedFile(d.in, ".incbin")
	if d.in.Accept(',') {
		content = content[d.in.between(0, int64(len(content)), "the number of bytes to skip"):]
	}
	if d.in.Accept(',') {
		content = content[:d.in.between(0, int64(len(content)), "the number of bytes")]
	}
	d.sections.store(int64(len(content)), d.in.start)
	d.sections.current.add(content)
}

// sourceLines counts the lines of a text that is being described. Statements come in order, so it only moves forwards.
type sourceLines struct {
	text         string
	offset, line int
}

// describeInstruction gives the next instruction the line of the present statement.
func (t *lineTable) describeInstruction() {
	s := t.source
	if offset := min(t.in.place(), len(s.text)); offset > s.offset {
		s.offset, s.line = offset, s.line+strings.Count(s.text[s.offset:offset], "\n")
	}
	t.addRow(row{Row: linetable.Row{Line: int64(s.line)}, at: t.sections.current.Here(), file: 1})
}

// stopDescribing is for a text that turns out to have line information of its own.
func (t *lineTable) stopDescribing() {
	for _, s := range t.described {
		s.rows = nil
	}
	t.source, t.described = nil, nil
}

// addSourceUnit writes the DWARF 4 compile unit through which a debugger finds the line table, which comes next.
func (t *lineTable) addSourceUnit() {
	const (
		compileUnit, assemblyLanguage                     = 0x11, 0x8001
		name, lineTable, lowPC, language, directory, code = 0x03, 0x10, 0x11, 0x13, 0x1B, 0x55
		address, twoBytes, text, offset                   = 0x01, 0x05, 0x08, 0x17
	)
	file := t.options.Describe
	t.files = []linetable.File{{}, {Name: file.Name}}
	info, abbreviations, ranges := t.sections.named(".debug_info"), t.sections.named(".debug_abbrev"), t.sections.named(".debug_ranges")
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
	refer(info, object.Abs32, end(t.sections.named(".debug_line")))
	refer(info, object.Abs32, end(ranges))
	info.Bytes = append(appendInt(appendInt(info.Bytes, 0, 8), assemblyLanguage, 2), file.Name+"\x00"+file.Directory+"\x00"...)
	binary.LittleEndian.PutUint32(info.Bytes[start:], uint32(len(info.Bytes)-start-4))
	for _, s := range t.described {
		refer(ranges, object.Abs64, &symbol{section: s, at: s.rows[0].at})
		refer(ranges, object.Abs64, end(s))
	}
	ranges.Bytes = append(ranges.Bytes, make([]byte, 16)...)
}
