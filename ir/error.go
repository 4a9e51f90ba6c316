package ir

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Pos is a place in a module's source text. It counts bytes from 1.
type Pos uint32

// NoPos is the position of anything that was not read from text.
const NoPos Pos = 0

// An Error is a fault in the input, with its place if that is known.
type Error struct {
	File    string
	Line    int // from 1; 0 if the place is unknown
	Column  int // in bytes, from 1
	Message string
	Source  string // the text of the line
	Note    string // advice, which may run over several lines
	// Unsupported says that the input is valid, but needs something that Lathe lacks. The error is then
	// [errors.ErrUnsupported], and another compiler may take the input.
	Unsupported bool
}

// Is makes an error that is Unsupported match [errors.ErrUnsupported].
func (e *Error) Is(target error) bool { return e.Unsupported && target == errors.ErrUnsupported }

// Errorf returns an error at a place in the module's source.
func (m *Module) Errorf(pos Pos, format string, args ...any) *Error {
	e := &Error{Message: fmt.Sprintf(format, args...)}
	if m == nil {
		return e
	}
	e.File = m.Name
	if offset := int(pos) - 1; offset >= 0 && offset <= len(m.source) {
		start := bytes.LastIndexAny(m.source[:offset], "\r\n") + 1
		if start == 0 && offset >= 3 && bytes.HasPrefix(m.source, []byte("\uFEFF")) {
			start = 3
		}
		before, line := m.source[:start], m.source[start:]
		if end := bytes.IndexAny(line, "\r\n"); end >= 0 {
			line = line[:end]
		}
		breaks := bytes.Count(before, []byte("\n")) + bytes.Count(before, []byte("\r")) - bytes.Count(before, []byte("\r\n"))
		e.Line, e.Column, e.Source = breaks+1, offset-start+1, string(line)
	}
	return e
}

// Error formats the error as "file:line:col: error: what", with the line and a caret below it.
func (e *Error) Error() string {
	var b strings.Builder
	switch {
	case e.Line > 0:
		fmt.Fprintf(&b, "%s:%d:%d: ", e.File, e.Line, e.Column)
	case e.File != "":
		b.WriteString(e.File + ": ")
	}
	b.WriteString("error: " + e.Message)
	if e.Source != "" {
		before, after := e.excerpt()
		indent := strings.Map(func(r rune) rune {
			if r == '\t' {
				return r
			}
			return ' '
		}, before)
		b.WriteString("\n" + before + after + "\n" + indent + "^")
	}
	if e.Note != "" {
		b.WriteString("\nnote: " + e.Note)
	}
	return b.String()
}

// excerpt returns the printable text on each side of the column, cut short if the line is long.
func (e *Error) excerpt() (before, after string) {
	const reach = 160
	at := min(max(e.Column-1, 0), len(e.Source))
	before, after = e.Source[:at], e.Source[at:]
	if len(before) > reach {
		before = "..." + before[len(before)-reach:]
	}
	if len(after) > reach {
		after = after[:reach] + "..."
	}
	printable := func(r rune) rune {
		if r != '\t' && unicode.IsControl(r) {
			return utf8.RuneError
		}
		return r
	}
	return strings.Map(printable, before), strings.Map(printable, after)
}
