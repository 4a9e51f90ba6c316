package tablegen

import (
	"errors"
	"io/fs"
	"strconv"
	"strings"
)

// A tokenKind is a punctuation character, or one of the constants.
type tokenKind uint8

const (
	tokIdent tokenKind = iota // zero, so that it is the keyword of an ordinary symbol
	tokEOF
	tokInt
	tokBinary
	tokString
	tokCode
	tokVarName
	tokBang
	tokEllipsis
)

// Keywords, in the order of keywordNames.
const (
	tokAssert tokenKind = iota + 128
	tokBit
	tokBits
	tokClass
	tokCodeType
	tokDag
	tokDef
	tokDefm
	tokDefset
	tokDeftype
	tokDefvar
	tokDump
	tokElse
	tokFalse
	tokField
	tokForeach
	tokIf
	tokIn
	tokInclude
	tokIntType
	tokLet
	tokList
	tokMulticlass
	tokStringType
	tokThen
	tokTrue
)

const keywordNames = "assert bit bits class code dag def defm defset deftype defvar dump else false " +
	"field foreach if in include int let list multiclass string then true"

type token struct {
	kind tokenKind
	pos  Pos
	text string // of a string, code or variable name; the digits of a binary number
	n    int64
	sym  *symbol
	op   operator
}

// An input is a source being read.
type input struct {
	src    *Source
	text   string
	offset int
	// conditionals are the open #ifdef directives.
	conditionals []conditional
}

// A lexer turns sources into tokens, and follows includes and preprocessor directives.
type lexer struct {
	*evaluator
	input
	tok       token
	includers []input
	macros    map[string]bool
	seen      map[string]bool
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 || c == '_' }
func isWord(c byte) bool   { return isLetter(c) || isDigit(c) }
func isHex(c byte) bool    { return isDigit(c) || (c|0x20)-'a' < 6 }
func isBinary(c byte) bool { return c == '0' || c == '1' }

// span counts the bytes at the start of s that pass the test.
func span(s string, test func(byte) bool) int {
	n := 0
	for n < len(s) && test(s[n]) {
		n++
	}
	return n
}

// open starts on a source, unless it is to be read only once and has been.
func (l *lexer) open(src Source) bool {
	if l.opts.IncludeOnce {
		identity := src.identity()
		if l.seen[identity] {
			return false
		}
		l.seen[identity] = true
	}
	l.spend(1000 + len(src.Text)/8)
	if strings.HasPrefix(src.Text, "\xff\xfe") || strings.HasPrefix(src.Text, "\xfe\xff") {
		l.failAt(Pos{}, "%s is encoded as UTF-16; save it as UTF-8", src.Name)
	}
	if strings.Contains(src.Text, "\x00") {
		l.failAt(Pos{}, "%s is not text: it holds a zero byte", src.Name)
	}
	src.Text = strings.ReplaceAll(strings.TrimPrefix(src.Text, "\ufeff"), "\r\n", "\n")
	src.Text = strings.ReplaceAll(src.Text, "\r", "\n")
	l.input = input{src: &src, text: src.Text}
	return true
}

func (l *lexer) here() Pos    { return Pos{l.src, l.offset} }
func (l *lexer) rest() string { return l.text[l.offset:] }

func (l *lexer) peekByte(ahead int) byte {
	if l.offset+ahead < len(l.text) {
		return l.text[l.offset+ahead]
	}
	return 0
}

func (l *lexer) take(test func(byte) bool) string {
	start := l.offset
	l.offset += span(l.rest(), test)
	return l.text[start:l.offset]
}

// next moves to the following token.
func (l *lexer) next() {
	for {
		l.scan()
		switch {
		case l.tok.kind == tokInclude:
			l.include()
		case l.tok.kind == tokEOF && len(l.conditionals) > 0:
			l.failAt(l.conditionals[len(l.conditionals)-1].pos, "this directive has no #endif")
		case l.tok.kind == tokEOF && len(l.includers) > 0:
			last := len(l.includers) - 1
			l.input, l.includers = l.includers[last], l.includers[:last]
		default:
			return
		}
	}
}

func (l *lexer) include() {
	l.scan()
	name, pos := l.tok.text, l.tok.pos
	l.at = pos
	switch {
	case l.tok.kind != tokString:
		l.fail("expected a file name in quotes after 'include'")
	case len(l.includers) >= maxIncludeDepth:
		l.fail("includes are nested more than %d deep; does %q include itself?", maxIncludeDepth, name)
	}
	src, err := Source{}, fs.ErrNotExist
	if l.src.siblings != nil {
		src, err = l.src.siblings(name, l.src.Name)
	}
	if l.opts.Include != nil && errors.Is(err, fs.ErrNotExist) {
		src, err = l.opts.Include(name, l.src.Name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		l.fail("cannot find include file %q", name)
	} else if err != nil {
		l.fail("cannot include %q: %v", name, err)
	}
	if includer := l.input; l.open(src) {
		l.includers = append(l.includers, includer)
	}
}

// skipSpace skips blanks and comments, and stops at the end of the line.
func (l *lexer) skipSpace() {
	for {
		switch c := l.peekByte(0); {
		case c == ' ' || c == '\t' || c == '\f':
			l.offset++
		case c == '/' && l.peekByte(1) == '/':
			l.skipLine()
		case c == '/' && l.peekByte(1) == '*':
			l.skipBlockComment()
		default:
			return
		}
	}
}

func (l *lexer) skipLine() {
	line, _, _ := strings.Cut(l.rest(), "\n")
	l.offset += len(line)
}

func (l *lexer) skipBlockComment() {
	start := l.here()
	for depth := 0; l.offset < len(l.text); {
		switch {
		case strings.HasPrefix(l.rest(), "/*"):
			l.offset += 2
			depth++
		case strings.HasPrefix(l.rest(), "*/"):
			l.offset += 2
			if depth--; depth == 0 {
				return
			}
		default:
			l.offset++
		}
	}
	l.failAt(start, "this comment has no end")
}

func (l *lexer) scan() {
	for lineStart := l.offset == 0; ; lineStart = true {
		l.skipSpace()
		if l.peekByte(0) == '\n' {
			l.offset++
		} else if !lineStart || l.peekByte(0) != '#' || !l.preprocess() {
			break
		}
	}
	l.tok = token{pos: l.here()}
	switch c := l.peekByte(0); {
	case l.offset == len(l.text):
		l.tok.kind = tokEOF
	case isLetter(c):
		l.scanWord()
	case isDigit(c), (c == '-' || c == '+') && isDigit(l.peekByte(1)):
		l.scanNumber()
	case c == '"':
		l.scanString()
	case c == '[' && l.peekByte(1) == '{':
		code, _, ok := strings.Cut(l.rest()[2:], "}]")
		if !ok {
			l.failAt(l.tok.pos, "this code block has no closing '}]'")
		}
		l.tok.kind, l.tok.text = tokCode, code
		l.offset += len(code) + 4
	case c == '$' && isLetter(l.peekByte(1)):
		l.offset++
		l.tok.kind, l.tok.text = tokVarName, l.take(isWord)
	case c == '!':
		l.offset++
		name := l.take(isLetter)
		if l.tok.kind, l.tok.op = tokBang, operatorNamed(name); l.tok.op == opNone {
			l.failAt(l.tok.pos, "unknown operator '!%s'", name)
		}
	case c == '.' && strings.HasPrefix(l.rest(), "..."):
		l.tok.kind = tokEllipsis
		l.offset += 3
	case strings.IndexByte(",;<>()[]{}:.=?#-+", c) >= 0:
		l.tok.kind = tokenKind(c)
		l.offset++
	default:
		l.failAt(l.tok.pos, "unexpected character %.1q", l.rest())
	}
}

func (l *lexer) scanWord() {
	l.tok.sym = l.intern(l.take(isWord))
	l.tok.kind = l.tok.sym.keyword
}

func (l *lexer) scanNumber() {
	first := l.peekByte(0)
	digits := 1 + span(l.rest()[1:], isDigit)
	base := 10
	switch after := l.peekByte(digits); {
	case digits == 1 && first == '0' && after == 'x' && isHex(l.peekByte(2)):
		l.offset += 2
		base, l.tok.text = 16, l.take(isHex)
	case digits == 1 && first == '0' && after == 'b' && isBinary(l.peekByte(2)):
		l.offset += 2
		l.tok.kind, l.tok.text = tokBinary, l.take(isBinary)
		return
	case isDigit(first) && isLetter(after):
		l.scanWord()
		return
	default:
		l.tok.text = l.rest()[:digits]
		l.offset += digits
	}
	n, err := strconv.ParseUint(strings.TrimLeft(l.tok.text, "+-"), base, 64)
	if err != nil || first == '-' && n > 1<<63 {
		l.failAt(l.tok.pos, "this number does not fit in 64 bits")
	}
	if first == '-' {
		n = -n
	}
	l.tok.kind, l.tok.n = tokInt, int64(n)
}

func (l *lexer) scanString() {
	l.offset++
	var unescaped []byte
	for {
		run := l.take(func(c byte) bool { return c != '"' && c != '\\' && c != '\n' })
		switch l.peekByte(0) {
		case '"':
			if unescaped != nil {
				run = string(append(unescaped, run...))
			}
			l.offset++
			l.tok.kind, l.tok.text = tokString, run
			return
		case '\\':
			i := strings.IndexByte(`\'"tn`, l.peekByte(1))
			if i < 0 {
				l.failAt(l.here(), `unknown escape; a string may have \\, \', \", \t and \n`)
			}
			unescaped = append(append(unescaped, run...), "\\'\"\t\n"[i])
			l.offset += 2
		default:
			l.failAt(l.tok.pos, "this string has no closing quote on its line")
		}
	}
}
