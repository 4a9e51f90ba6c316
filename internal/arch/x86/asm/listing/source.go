package listing

import (
	"bytes"
	"io"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/asm/parse"
	"github.com/lathe-ir/lathe/internal/arch/x86/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/encode"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/mc"
)

// Source assembles text, which starts in the dialect given, and lists it with its macros expanded.
func (o *Options) Source(w io.Writer, name, text string, dialect mc.Dialect, options assembler.Options) error {
	// Nothing is written unless all is well, so the text is kept, in pieces that are never copied.
	var pieces [][]byte
	var out []byte
	makeRoom := func() {
		if len(out) >= textStep {
			pieces, out = append(pieces, out), make([]byte, 0, textStep+textStep/16)
		}
	}
	if o.Dialect == isa.Intel {
		out = append(out, "\t.intel_syntax noprefix\n"...)
	}
	var present *parse.Parsed
	printer := syntax.Printer{Dialect: o.Dialect, Hex: o.Hex, Symbol: func(dst []byte, s mc.Symbol) []byte {
		return append(dst, present.Values[s-1].String()...)
	}}
	parser := parse.Parser{Set: o.Set, Dialect: dialect, Listen: func(in *parse.Parsed) {
		makeRoom()
		start := len(out)
		present = in
		out = o.AppendLine(out, &printer, &in.Inst, in.Code)
		if o.ShowEncoding {
			out = markFields(out, start, in.Fields)
		}
	}}
	a := parser.NewAssembler()
	a.Options = options
	a.Echo = func(statement string) {
		if makeRoom(); !strings.HasPrefix(statement, "\t.intel_syntax") && !strings.HasPrefix(statement, "\t.att_syntax") {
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
func markFields(line []byte, start int, fields encode.Fields) []byte {
	const opening, byteWidth = "encoding: [", len("0x00,")
	at := start + bytes.LastIndex(line[start:], []byte(opening)) + len(opening)
	letter := byte('A')
	for _, f := range [...]encode.Field{fields.Disp, fields.Imm} {
		for i := range int(f.Size) {
			place := at + byteWidth*(int(f.Offset)+i)
			line[place] = letter
			line = append(line[:place+1], line[place+len("0x00"):]...)
			at -= len("x00")
		}
		letter += min(f.Size, 1)
	}
	return line
}
