// Package assembler turns assembly text, as GNU as reads it for ELF, into an object.File.
//
// It needs a Target, which encodes the instructions. All else is here: statements, expressions, macros,
// sections, symbols, data, the sizes of branches, call-frame information and line tables.
//
// The expander gives statements to the Assembler, which hands each to the target or to the table that it concerns.
// Once all are read, the layout settles the sizes that depend on addresses, the tables of frames and lines write their
// sections, and the fileWriter lists the symbols and has the renderer turn each section into bytes and relocations.
package assembler

import (
	"fmt"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/relax"
	"github.com/lathe-ir/lathe/internal/objfile/unwind"
	"github.com/lathe-ir/lathe/ir"
)

// Target is the part of assembling that depends on the instruction set.
type Target interface {
	// Begin puts the target in its first state.
	Begin()
	// Instruction reads the rest of a statement, and hands its bytes to Emit or EmitBranch. It reports whether
	// those bytes may be used again for the same text, with no call, until the next of the target's directives.
	Instruction(a *Assembler, mnemonic string) (repeatable bool)
	// Directive reads the rest of one of the target's own directives, and reports whether name is one.
	Directive(a *Assembler, name string) bool
	// DwarfRegister reads a register's name and returns its DWARF number.
	DwarfRegister(a *Assembler) int64
	// AdjustReloc may change the kind and variant of the relocation that a field is about to get.
	AdjustReloc(r object.Reloc, field Field) object.Reloc
}

// Machine is the facts about an instruction set and its syntax that the assembler needs.
type Machine struct {
	Arch     *object.Arch
	Frames   *unwind.Convention
	Branches *relax.ISA
	// HashComments says that # starts a comment anywhere, and not only at the start of a statement.
	HashComments bool
	// WordKind is the size of .word, and AlignIsPower says that .align means .p2align and not .balign.
	WordKind     object.RelocKind
	AlignIsPower bool
}

// Assembler assembles one text after another. Its Target and Machine must be set.
type Assembler struct {
	Target  Target
	Machine Machine
	Options Options
	// Echo, if not nil, is given each label and directive once it has been understood.
	Echo func(statement string)
	// Reader reads the present statement.
	Reader

	// inFragment refuses whatever would have an effect outside the text.
	inFragment bool
	repeats    repeats
	eval       evaluator
	// These take the statements, and build up what the text describes.
	expander expander
	symbols  symbolTable
	sections sectionTable
	data     dataReader
	frames   frameTable
	lines    lineTable
	// scratch is the only section of a fragment, kept for its memory.
	scratch section
}

// begin forgets the last text. The next one adds to file, or is a fragment if that is nil.
func (a *Assembler) begin(file *object.File, earlier *earlierContent) {
	in, machine, symbols, sections := &a.Reader, &a.Machine, &a.symbols, &a.sections
	a.inFragment, a.repeats, a.eval = file == nil, repeats{}, evaluator{}
	a.Reader = Reader{Scanner: a.Scanner, symbols: symbols, eval: &a.eval}
	a.expander = expander{in: in, machine: machine, options: &a.Options, symbols: symbols, repeats: &a.repeats, out: a, inFragment: a.inFragment}
	a.symbols = symbolTable{in: in, machine: machine, sections: sections, repeats: &a.repeats, file: file, earlier: earlier, inFragment: a.inFragment}
	a.sections = sectionTable{in: in, machine: machine, symbols: symbols}
	a.data = dataReader{in: in, machine: machine, options: &a.Options, sections: sections, inFragment: a.inFragment}
	a.frames = frameTable{in: in, machine: machine, symbols: symbols, sections: sections, registers: a}
	a.lines = lineTable{in: in, options: &a.Options, symbols: symbols, sections: sections, file: file}
}

func (a *Assembler) namedRegister() int64 { return a.Target.DwarfRegister(a) }

// Error is a fault in the text.
type Error struct {
	// Offset is its place in the text. For a fault inside a macro, it is where that was used.
	Offset  int
	Message string
}

func (e *Error) Error() string { return e.Message }

// In returns the error with its line and column in the text of that name.
func (e *Error) In(name, text string) *ir.Error {
	text = WithLineFeeds(text)
	offset := min(e.Offset, len(text))
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	line, _, _ := strings.Cut(text[start:], "\n")
	return &ir.Error{
		File: name, Line: 1 + strings.Count(text[:start], "\n"), Column: 1 + offset - start,
		Message: e.Message, Source: strings.Clone(strings.TrimSuffix(line, "\r")),
	}
}

// Fail stops the assembly with an error at the scanner's place.
func (s *Scanner) Fail(format string, args ...any) { failAt(s.place(), format, args...) }

func failAt(offset int, format string, args ...any) {
	panic(&Error{offset, fmt.Sprintf(format, args...)})
}

func catch(err **Error) {
	switch caught := recover().(type) {
	case nil:
	case *Error:
		*err = caught
	default:
		panic(caught)
	}
}

// WithLineFeeds returns text with the same offsets, in which a file whose lines end in CR alone has LF.
func WithLineFeeds(text string) string {
	if strings.Contains(text, "\n") {
		return text
	}
	return strings.ReplaceAll(text, "\r", "\n")
}

// Assemble returns the object that text describes.
func (a *Assembler) Assemble(text string) (*object.File, *Error) {
	file := object.NewFile(0, 0)
	file.Arch = a.Machine.Arch
	return file, a.Extend(file, text)
}

// Extend adds what text describes to a file of machine code. The text may use, describe and define the file's
// symbols. After an error, the file is of no more use.
func (a *Assembler) Extend(file *object.File, text string) (err *Error) {
	defer catch(&err)
	earlier := indexFile(file)
	a.begin(file, &earlier)
	a.repeats = newRepeats(len(text))
	const bytesPerSymbol = 96 // in a compiler's output
	a.symbols.byName.Grow(len(text) / bytesPerSymbol)
	a.sections.current = a.sections.named(".text")
	text = WithLineFeeds(text)
	a.applyOptions(text)
	a.read(text)
	a.symbols.nameSections()
	sizes := layout{sections: &a.sections, eval: &a.eval}
	sizes.settle()
	a.frames.write()
	a.lines.write()
	sizes.measureAll()
	out := fileWriter{file: file, earlier: &earlier, symbols: &a.symbols, sections: &a.sections, eval: &a.eval, renderer: a.renderer()}
	out.write()
	return nil
}

func (a *Assembler) renderer() renderer { return renderer{a.Target, &a.Machine, &a.eval} }

// Fragment is code that stands by itself, and so can be put among compiled instructions.
type Fragment struct {
	Code []byte
	// Align is the alignment that its start must have.
	Align      uint64
	References []Reference
}

// Reference is a relocation against a symbol that a fragment names and does not define.
type Reference struct {
	object.Reloc
	Name string
}

// Fragment assembles text into f, whose memory it reuses. It fails if the text has any effect but to make
// code: on sections, macros or lasting symbols, say.
func (a *Assembler) Fragment(text string, f *Fragment) (err *Error) {
	defer catch(&err)
	s := &a.scratch
	*s = section{align: 1, Code: s.Code, gaps: append(s.gaps[:0], gap{}), fixups: s.fixups[:0]}
	s.Reset(a.Machine.Branches, 0)
	s.Flags = object.Executable
	all := append(a.sections.all[:0], s)
	a.begin(nil, &noContent)
	a.sections.current, a.sections.all = s, all
	a.read(text)
	layout{sections: &a.sections, eval: &a.eval, inFragment: true}.settle()
	*f = Fragment{Code: f.Code[:0], Align: s.align, References: f.References[:0]}
	a.renderer().render(s, func(piece []byte, zeros int64) { f.Code = append(append(f.Code, piece...), make([]byte, zeros)...) },
		func(r object.Reloc, target *symbol) {
			if target.section != nil || target.absolute {
				failAt(0, "a fragment cannot hold its own address")
			}
			f.References = append(f.References, Reference{r, target.Name})
		})
	return nil
}

func (a *Assembler) read(text string) {
	a.Target.Begin()
	a.expander.read(text)
	if a.frames.open != nil {
		failAt(a.frames.open.where, "this .cfi_startproc has no .cfi_endproc")
	}
}

// statement assembles what the scanner holds: any labels, then an instruction, directive or assignment.
func (a *Assembler) statement(in *source) {
	for !a.AtEnd() {
		start, entry := a.at, a.repeats.entryFor(a.text[a.at:])
		if a.lines.source == nil && a.repeatFrom(entry) {
			return
		}
		name, end := a.labelOrName(), a.Mark()
		switch next := a.Peek(); {
		case next == ':':
			a.at++
			a.symbols.defineLabel(name)
			a.echo("", start)
			continue
		case next == '=':
			a.at++
			a.Accept('=')
			a.symbols.assign(name, a.Expr())
			a.echo("", start)
		case a.expander.macroNamed(name) != nil:
			a.expander.expandMacro(a.expander.macroNamed(name))
		case strings.HasPrefix(name, "."):
			// Data comes first because debugging information is made of little else.
			if !a.data.directive(name) {
				if name = strings.ToLower(name); a.expander.directive(name, in) {
					break
				}
				a.directive(name)
			}
			a.echo("\t", start)
		default:
			a.Rewind(end)
			if a.lines.source != nil {
				a.lines.describeInstruction()
			}
			a.instruction(name, start, entry)
		}
		if !a.AtEnd() {
			a.Fail("unexpected %q", a.Rest())
		}
	}
}

// labelOrName reads the word that starts a statement. It is empty if the target's own syntax does.
func (a *Assembler) labelOrName() string {
	if a.Peek() == '"' {
		return a.Name()
	}
	return a.Word()
}

// echo passes on what has been read since start.
func (a *Assembler) echo(indent string, start int) {
	if a.Echo != nil {
		a.Echo(indent + strings.TrimRight(a.text[start:a.at], " \t\r"))
	}
}

func (a *Assembler) directive(name string) {
	switch {
	case a.data.directive(name):
	case a.Target.Directive(a, name):
		a.repeats.era++
	case a.inFragment:
		a.Fail("a fragment cannot hold %s", name)
	case a.symbols.directive(name), a.sections.directive(name), a.frames.directive(name), a.lines.directive(name):
	case name == ".incbin":
		a.data.includeBytes()
	case name == ".error" || name == ".err":
		a.Fail("%s", strings.TrimSpace(name+" "+a.Rest()))
	case name == ".addrsig" || name == ".addrsig_sym" || name == ".cg_profile" || name == ".warning" || name == ".print" ||
		name == ".arch" || name == ".extern":
		a.at = len(a.text) // hints and remarks, which change no code
	default:
		a.at = 0
		a.Fail("the directive %s is not supported", name)
	}
}

// Emit adds bytes to the current section, with the fields in them that wait for addresses.
func (a *Assembler) Emit(code []byte, fields ...Field) {
	s := a.sections.current
	for _, f := range fields {
		s.addFixup(f, len(s.Bytes)+int(f.Offset), a.start)
	}
	s.add(code)
}

// EmitBranch adds a branch, which is short if its target turns out to be in reach.
func (a *Assembler) EmitBranch(branch relax.Branch, target Expr) {
	a.sections.current.addGap(a.sections.current.AddBranch(branch, 0), gap{kind: branchGap, value: target, where: a.start})
}
