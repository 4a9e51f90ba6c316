package emit

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/placing"
	"github.com/lathe-ir/lathe/mc"
)

// Inline assembly becomes text, with its operands filled in. For an object, that text is then assembled by itself
// and its bytes join the function's. A statement that cannot be, because it refers to a section, a macro or a label
// outside itself, sets NeedsAssembler: the pipeline must then assemble the module's whole text.

// AsmError is a fault in an inline assembly statement.
type AsmError struct {
	// Pos is the statement's ir.Pos.
	Pos     uint32
	Message string
}

func (e *AsmError) Error() string { return e.Message }

const (
	// AsmStart and AsmEnd are the lines around a statement in text. With Options.MarkAsm, its position and
	// the index of its function follow the first.
	AsmStart, AsmEnd = "\t#APP", "\t#NO_APP"
	// refPrefix, with a number, stands for one of the function's references while a statement is assembled.
	refPrefix = "lathe.ref."
	// maxAsmAlign is the most that a gap can pad to.
	maxAsmAlign = 128
)

// Statement is an inline assembly statement that is being emitted.
type Statement struct {
	*mir.Asm
	// Args is the operands of its instruction.
	Args []mir.Operand
	// If it has an Exit, the labels from FirstExit up to EndExits are those that it may jump to. The target must set
	// Args[Exit] to zero after the statement, to 1 at the first label, and so on.
	FirstExit, EndExits mc.LabelID
}

// OperandPrinter spells the operands of inline assembly.
type OperandPrinter interface {
	// AppendAsmOperand spells the first of operands, or the three of an address. It reports whether the modifier,
	// which is a letter or zero, suits it.
	AppendAsmOperand(dst []byte, operands []mir.Operand, place *mir.AsmOperand, modifier byte) ([]byte, bool)
}

// BeginStatement starts on a mir.OpInlineAsm.
func (s *Stream) BeginStatement(operands []mir.Operand) Statement {
	if s.Marks {
		s.Mark()
	}
	s.statements++
	statement := Statement{Asm: &s.Func.Asms[operands[0].Value], Args: operands, FirstExit: s.labels}
	for _, o := range statement.Operands {
		if o.Label && statement.Exit != 0 {
			s.NewLabel()
		}
	}
	statement.EndExits = s.labels
	return statement
}

// PrintStatement adds a statement to the text, between two directives that may be empty. Its printer
// must spell symbols with AppendSymbol.
func (s *Stream) PrintStatement(statement *Statement, printer OperandPrinter, before, after string) {
	text := append(s.Out.Code, AsmStart...)
	if s.MarkAsm {
		text = fmt.Appendf(text, " %d %d", statement.Pos, s.Out.Index)
	}
	text = s.AppendStatement(append(append(text, before...), "\n\t"...), statement, printer)
	s.Out.Code, s.Empty = append(append(text, after...), "\n"+AsmEnd+"\n"...), false
}

// AppendFragmentSymbol spells a symbol in text that is assembled for AddFragment.
func AppendFragmentSymbol(dst []byte, symbol mc.Symbol) []byte {
	return strconv.AppendUint(append(dst, refPrefix...), uint64(symbol), 10)
}

// AddFragment adds the bytes of a statement, or sets NeedsAssembler if they cannot stand by themselves.
func (s *Stream) AddFragment(f *assembler.Fragment) {
	if f.Align > maxAsmAlign {
		s.NeedsAssembler = true
		return
	}
	if f.Align > 1 {
		s.Code.AddPadding(uint32(f.Align), uint32(f.Align))
		s.Out.Align = max(s.Out.Align, uint32(f.Align))
	}
	for _, r := range f.References {
		ref, ok := s.refNamed(r)
		if !ok {
			s.NeedsAssembler = true
			return
		}
		fixup := object.Fixup{Ref: ref, Offset: uint32(len(s.Code.Bytes)) + uint32(r.Offset), Kind: r.Kind}
		fixup.Ref.Addend, fixup.Ref.Variant = r.Addend, r.Variant
		*s.NewFixup() = fixup
	}
	s.Code.Bytes, s.Empty = append(s.Code.Bytes, f.Code...), s.Empty && len(f.Code) == 0
}

// refNamed returns what a statement's reference stands for: an operand, or a symbol that its text names. A section's
// name, or a thread-local variable that the module may not declare, needs the assembler.
func (s *Stream) refNamed(r assembler.Reference) (mir.Ref, bool) {
	if digits, isOperand := strings.CutPrefix(r.Name, refPrefix); isOperand {
		number, err := strconv.Atoi(digits)
		if err != nil || number < 1 || number > len(s.Func.Refs) {
			return mir.Ref{}, false
		}
		return s.Func.Refs[number-1], true
	}
	if r.Name[0] == '.' || r.Variant != mc.NoVariant && r.Variant != mc.PLT && r.Variant != mc.GOTPCREL {
		return mir.Ref{}, false
	}
	ref := s.Func.NewExternal(placing.Verbatim+r.Name, r.Variant)
	s.Out.Externals = s.Func.Externals
	return ref, true
}

func (s *Stream) failAsm(statement *Statement, format string, args ...any) {
	if s.Err == nil {
		s.Err = &AsmError{statement.Pos, fmt.Sprintf(format, args...)}
	}
}

// AppendStatement appends the statement's template with its operands filled in. $( a $| b $) gives each dialect its own text.
func (s *Stream) AppendStatement(dst []byte, statement *Statement, printer OperandPrinter) []byte {
	const outside = -1
	for rest, alternative := statement.Text, outside; ; {
		plain, after, found := strings.Cut(rest, "$")
		shown := alternative == outside || alternative == int(statement.Dialect)
		if shown {
			dst = append(dst, plain...)
		}
		if !found {
			return dst
		}
		var escape string
		switch escape, rest = cutEscape(after); {
		case escape == "(":
			alternative = 0
		case escape == "|" && alternative != outside:
			alternative++
		case escape == ")":
			alternative = outside
		case shown:
			dst = s.appendEscape(dst, escape, statement, printer)
		}
	}
}

// cutEscape splits what follows a $: one character, a number, or whatever is in braces.
func cutEscape(text string) (escape, rest string) {
	if inside, ok := strings.CutPrefix(text, "{"); ok {
		escape, rest, _ = strings.Cut(inside, "}")
		return escape, rest
	}
	n := max(len(text)-len(strings.TrimLeft(text, "0123456789")), min(1, len(text)))
	return text[:n], text[n:]
}

func (s *Stream) appendEscape(dst []byte, escape string, statement *Statement, printer OperandPrinter) []byte {
	switch escape {
	case "$", "|":
		return append(dst, escape...)
	case ":uid":
		// Each pair of a function and a statement has its own number.
		sum := int64(s.Out.Index) + s.statements
		return strconv.AppendInt(dst, sum*(sum+1)/2+s.statements, 10)
	case ":private":
		return append(dst, ".L"...)
	case ":comment":
		return append(dst, s.machine.Comment...)
	}
	digits, modifier, _ := strings.Cut(escape, ":")
	number, err := strconv.Atoi(digits)
	if err != nil || number < 0 || number >= len(statement.Operands) || statement.Operands[number].Position == 0 {
		s.failAsm(statement, "it has no operand $%s that its text can name", escape)
		return dst
	}
	place, ok := &statement.Operands[number], len(modifier) <= 1
	operands := statement.Args[place.Position:]
	if place.Label && statement.Exit != 0 {
		operands = []mir.Operand{s.LabelAddress(statement.FirstExit + mc.LabelID(operands[0].Value) - 1)}
	}
	if ok {
		dst, ok = printer.AppendAsmOperand(dst, operands, place, (modifier + "\x00")[0])
	}
	if !ok {
		s.failAsm(statement, "the modifier %q does not suit operand %d", modifier, number)
	}
	return dst
}
