package listing

import (
	"bufio"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/assembler"
	"github.com/lathe-ir/lathe/internal/target/x86/decode"
	"github.com/lathe-ir/lathe/internal/target/x86/isa"
	"github.com/lathe-ir/lathe/internal/target/x86/syntax"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// maxReported bounds the errors of one input.
const maxReported = 20

// Bytes disassembles text such as "0x0f 0x58 0xc1". Bytes in [brackets] are
// decoded apart from their neighbours, and # starts a comment.
//
// Bytes that do not decode are skipped. They are returned as undecoded, after
// all the rest has been written.
func (o *Options) Bytes(w io.Writer, name string, text []byte) (undecoded, err error) {
	source := byteSource{name: name, lines: strings.Split(assembler.WithLineFeeds(strings.TrimPrefix(string(text), "\uFEFF")), "\n")}
	if err := source.parse(); err != nil {
		return nil, err
	}
	decoder, printer := decode.New(o.Set), syntax.Printer{Dialect: o.Dialect, Hex: o.Hex}
	out := bufio.NewWriter(w)
	if o.Dialect == isa.Intel {
		_, _ = out.WriteString("\t.intel_syntax noprefix\n") // Flush reports any error
	}
	var in mc.Inst
	var faults []error
	at := 0
	for _, end := range source.groupEnds {
		for at < end {
			length, err := next(decoder, source.code[at:end], &in)
			if err == nil {
				_, _ = out.Write(o.AppendLine(out.AvailableBuffer(), &printer, &in, source.code[at:at+length]))
			} else if len(faults) < maxReported {
				faults = append(faults, source.errorAt(source.places[at], err.Error()))
			}
			at += length
		}
	}
	return errors.Join(faults...), out.Flush()
}

type place struct{ line, column int }

// byteSource is a list of bytes written as text.
type byteSource struct {
	name      string
	lines     []string
	code      []byte
	places    []place // of each byte
	groupEnds []int   // where decoding starts afresh
}

func (s *byteSource) errorAt(p place, message string) error {
	return &ir.Error{File: s.name, Line: p.line + 1, Column: p.column + 1, Message: message, Source: strings.TrimSuffix(s.lines[p.line], "\r")}
}

func (s *byteSource) parse() error {
	const separators = " \t\r,[]"
	for n, line := range s.lines {
		line, _, _ = strings.Cut(line, "#")
		for column := 0; column < len(line); {
			length := strings.IndexAny(line[column:], separators)
			if length < 0 {
				length = len(line) - column
			}
			if length > 0 {
				b, err := strconv.ParseUint(line[column:column+length], 0, 8)
				if err != nil {
					return s.errorAt(place{n, column}, "expected a byte such as 0x90")
				}
				s.code, s.places = append(s.code, byte(b)), append(s.places, place{n, column})
			} else if line[column] == '[' || line[column] == ']' {
				s.groupEnds = append(s.groupEnds, len(s.code))
			}
			column += max(length, 1)
		}
	}
	s.groupEnds = append(s.groupEnds, len(s.code))
	return nil
}
