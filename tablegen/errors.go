package tablegen

import (
	"fmt"
	"strings"
	"unicode"
)

// A Pos is a place in a source. The zero Pos is nowhere.
type Pos struct {
	src    *Source
	offset int
}

// File returns the name of the source.
func (p Pos) File() string {
	if p.src == nil {
		return ""
	}
	return p.src.Name
}

// LineColumn returns the line and the column in bytes, both counted from 1.
func (p Pos) LineColumn() (line, column int) {
	if p.src == nil {
		return 0, 0
	}
	before := p.src.Text[:p.offset]
	return strings.Count(before, "\n") + 1, p.offset - strings.LastIndexByte(before, '\n')
}

// String returns "file:line:col".
func (p Pos) String() string {
	line, column := p.LineColumn()
	return fmt.Sprintf("%s:%d:%d", p.File(), line, column)
}

// annotate formats a message, followed by the source line and a caret.
func (p Pos) annotate(severity, msg string) string {
	if p.src == nil {
		return severity + ": " + msg
	}
	_, column := p.LineColumn()
	start := p.offset - column + 1
	line, _, _ := strings.Cut(p.src.Text[start:], "\n")
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, p.src.Text[start:p.offset])
	line = strings.Map(func(r rune) rune {
		if r != '\t' && unicode.IsControl(r) {
			return '?'
		}
		return r
	}, line)
	return fmt.Sprintf("%s: %s: %s\n%s\n%s^", p, severity, msg, line, indent)
}

// An Error is a mistake in a source.
type Error struct {
	Pos   Pos
	Msg   string
	Notes []Note
}

// A Note adds to an error. Its position is optional.
type Note struct {
	Pos Pos
	Msg string
}

// Error returns "file:line:col: error: what", the line, a caret, and then the notes.
func (e *Error) Error() string {
	text := e.Pos.annotate("error", e.Msg)
	for _, note := range e.Notes {
		text += "\n" + note.Pos.annotate("note", note.Msg)
	}
	return text
}

// Notef adds a note without a position, such as how to fix the mistake, and returns e.
func (e *Error) Notef(format string, args ...any) *Error {
	e.Notes = append(e.Notes, Note{Msg: fmt.Sprintf(format, args...)})
	return e
}

// A SiteKind says which statement a [Site] is.
type SiteKind uint8

// The statements that take part in making a record.
const (
	SiteDef SiteKind = iota
	SiteDefm
	SiteForeach
)

// A Site is a statement that took part in making a record.
type Site struct {
	Kind SiteKind
	Pos  Pos
}

// A trail lists sites from the outermost statement in to the def. Copies of a record share its tail.
type trail struct {
	Site
	inner *trail
	// unlisted marks a site that llvm-tblgen leaves out of "!locs".
	unlisted bool
}

// origin returns the outermost def or defm, which is the line that asked for the record.
func (t *trail) origin() *trail {
	for t.Kind == SiteForeach {
		t = t.inner
	}
	return t
}

func (t *trail) errorf(format string, args ...any) *Error {
	t = t.origin()
	err := &Error{Pos: t.Pos, Msg: fmt.Sprintf(format, args...)}
	for t = t.inner; t != nil; t = t.inner {
		switch t.Kind {
		case SiteDef:
			err.Notes = append(err.Notes, Note{t.Pos, "made from this def"})
		case SiteDefm:
			err.Notes = append(err.Notes, Note{t.Pos, "made through this defm"})
		}
	}
	return err
}

// abort is the panic that unwinds to Load once an error is on record.
type abort struct{}

func (e *evaluator) report(err *Error) {
	e.errs = append(e.errs, err)
	if len(e.errs) >= maxErrors {
		panic(abort{})
	}
}

func (e *evaluator) stop(err *Error) {
	e.report(err)
	panic(abort{})
}

// errorf blames the record being expanded, or else the construct being parsed.
func (e *evaluator) errorf(format string, args ...any) *Error {
	if e.expanding != nil {
		return e.expanding.errorf(format, args...)
	}
	return &Error{Pos: e.at, Msg: fmt.Sprintf(format, args...)}
}

func (e *evaluator) fail(format string, args ...any) {
	e.stop(e.errorf(format, args...))
}

func (e *evaluator) failAt(pos Pos, format string, args ...any) {
	e.stop(&Error{Pos: pos, Msg: fmt.Sprintf(format, args...)})
}
