package listing

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/mc"
)

// Source assembles text, which starts in the dialect given, and lists it with its macros expanded.
func (o *Options) Source(w io.Writer, name, text string, dialect mc.Dialect, options assembler.Options) error {
	// Nothing is written unless all is well, so the text is kept, in pieces that are never copied.
	var pieces [][]byte
	out := []byte(o.header())
	makeRoom := func() {
		if len(out) >= textStep {
			pieces, out = append(pieces, out), make([]byte, 0, textStep+textStep/16)
		}
	}
	var values []assembler.Expr
	printer := o.Target.NewPrinter(Spelling{Dialect: o.Dialect, Hex: o.Hex, Symbol: func(dst []byte, s mc.Symbol) []byte {
		return append(dst, values[s-1].String()...)
	}})
	a := o.Target.NewAssembler(dialect, func(s Statement) {
		makeRoom()
		start := len(out)
		values = s.Values
		if out = o.AppendLine(out, printer, s.Inst, s.Code); o.ShowEncoding {
			out = markFields(out, start, &s)
		}
	})
	a.Options = options
	a.Echo = func(statement string) {
		if makeRoom(); !slices.ContainsFunc(o.Target.Facts().Switches, func(s string) bool { return strings.HasPrefix(statement, s) }) {
			out = append(append(out, statement...), '\n')
		}
	}
	if _, err := a.Assemble(text); err != nil {
		return err.In(name, text)
	}
	for _, piece := range append(pieces, out) {
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return nil
}

// markFields puts letters in place of the bytes that wait for an address, in the line that begins at start.
func markFields(line []byte, start int, s *Statement) []byte {
	const opening, byteWidth = "encoding: [", len("0x00,")
	at := start + bytes.LastIndex(line[start:], []byte(opening)) + len(opening)
	letter := byte('A')
	for _, f := range s.Pending {
		for i := range f.Size {
			place := at + byteWidth*(f.Offset+i)
			line[place] = letter
			line = append(line[:place+1], line[place+len("0x00"):]...)
			at -= len("x00")
		}
		letter += byte(min(f.Size, 1))
	}
	return line
}
