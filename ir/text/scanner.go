package text

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/reading"
)

// A scanner is a cursor over the source. There are no tokens: the parser looks at the next byte and
// takes what it expects. Between calls the cursor is never on white space or a comment.
type scanner struct {
	src    string
	pos    int
	ch     byte // src[pos], or 0 at the end
	module *ir.Module
}

// The classes of bytes. Each of the last three includes those after it.
const (
	otherByte = '0' + iota
	spaceByte // white space, or what may start a comment
	nameByte
	wordByte
	digitByte
)

const byteClasses = "" +
	"0000000001100100" + "0000000000000000" + "1000200000000221" + "4444444444010000" +
	"0333333333333333" + "3333333333300003" + "0333333333333333" + "3333333333300000" +
	"0000000000000000" + "0000000000000000" + "0000000000000000" + "0000000000000000" +
	"0000000000000000" + "0000000000000000" + "0000000000000000" + "0000000000000000"

func isDigit(c byte) bool { return c-'0' <= 9 }

func position(offset int) ir.Pos { return ir.Pos(offset + 1) }

func (s *scanner) failAt(offset int, format string, args ...any) {
	s.failWithNote(offset, "", format, args...)
}

func (s *scanner) failWithNote(offset int, note, format string, args ...any) {
	err := s.module.Errorf(position(offset), format, args...)
	err.Note = note
	reading.Fail(err)
}

func (s *scanner) check(offset int, err error) {
	if err != nil {
		s.failAt(offset, "%v", err)
	}
}

// expected fails at the cursor, saying what should be there and what is.
func (s *scanner) expected(what string) {
	found := "the end of the file"
	if !s.atEnd() {
		found = fmt.Sprintf("%.40q", s.src[s.pos:s.span(s.pos+1, nameByte)])
		if byteClasses[s.ch] < nameByte && !strings.Contains("%@!#$", string(s.ch)) {
			found = describeCharacter(s.src[s.pos:])
		}
	}
	s.failAt(s.pos, "expected %s, found %s", what, found)
}

// describeCharacter quotes the first character of text, and names those that are invisible or look like ASCII.
// Text copied from a web page or a word processor has them.
func describeCharacter(text string) string {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case r < utf8.RuneSelf:
		return fmt.Sprintf("%q", text[:1])
	case size == 1:
		return fmt.Sprintf("the byte 0x%02X, which is neither ASCII nor UTF-8", text[0])
	case r == '\u00A0' || r == '\u202F':
		return fmt.Sprintf("a no-break space (%U); write a plain space", r)
	case unicode.IsSpace(r):
		return fmt.Sprintf("a Unicode space (%U); write a plain space", r)
	case r == '\uFEFF':
		return "a byte order mark (U+FEFF), which can only start a file"
	case unicode.Is(unicode.Cf, r):
		return fmt.Sprintf("an invisible character (%U); delete it", r)
	case unicode.Is(unicode.Quotation_Mark, r):
		return fmt.Sprintf("a typographic quote (%#U); write \"", r)
	case unicode.Is(unicode.Dash, r):
		return fmt.Sprintf("a typographic dash (%#U); write -", r)
	}
	return fmt.Sprintf("%#U, which can stand only in quotes or a comment", r)
}

func (s *scanner) atEnd() bool { return s.pos >= len(s.src) }

// at returns the byte at an offset, or 0 past the end.
func (s *scanner) at(i int) byte {
	if uint(i) < uint(len(s.src)) {
		return s.src[i]
	}
	return 0
}

// seek moves to offset i, and on past any white space and comments.
func (s *scanner) seek(i int) {
	x := s.window(i)
	if byte(x) == ' ' {
		i, x = i+1, x>>8
	} else if x&0xFFFFFF == newLine {
		i, x = i+3, x>>24
	}
	if c := byte(x); byteClasses[c] != spaceByte && c != 0 {
		s.pos, s.ch = i, c
		return
	}
	s.skipSpace(i)
}

// land is seek for where the byte at i is known to be c. It is inlined, and makes no call unless c is a space.
func (s *scanner) land(i int, c byte) {
	if s.pos, s.ch = i, c; byteClasses[c] == spaceByte {
		s.seek(i)
	}
}

func (s *scanner) skipSpace(i int) {
	for src := s.src; uint(i) < uint(len(src)); {
		switch c := src[i]; {
		case byteClasses[c] != spaceByte || c == '/' && s.at(i+1) != '*':
			s.pos, s.ch = i, c
			return
		case c >= '/':
			i = s.commentEnd(i)
		case c != ' ':
			i++
		default: // take an indent, or the padding before a comment, eight spaces at a time
			for s.window(i) == ' '*eachByte {
				i += 8
			}
			if i += bits.TrailingZeros64(s.window(i)^' '*eachByte) / 8; s.at(i) == ' ' {
				i++
			}
		}
	}
	s.pos, s.ch = len(s.src), 0
}

// commentEnd returns the offset just after the comment that starts at i.
func (s *scanner) commentEnd(i int) int {
	if s.src[i] == '/' {
		n := strings.Index(s.src[i+2:], "*/")
		if n < 0 {
			s.failAt(i, "the comment has no closing */")
		}
		return i + n + 4
	}
	for {
		x := s.window(i)
		controls := (x - ('\r'+1)*eachByte) &^ x & (0x80 * eachByte)
		if controls == 0 {
			i += 8
			continue
		}
		// A lone carriage return ends a line too.
		if i += bits.TrailingZeros64(controls) / 8; i >= len(s.src) || s.src[i] == '\n' || s.src[i] == '\r' {
			return i
		}
		i++
	}
}

// find returns the offset of the first c from start up to end, or else end.
func (s *scanner) find(c byte, start, end int) int {
	if n := strings.IndexByte(s.src[start:end], c); n >= 0 {
		return start + n
	}
	return end
}

// span returns the end of the run of bytes from i that are in the class.
func (s *scanner) span(i int, class byte) int {
	for src := s.src; uint(i) < uint(len(src)) && byteClasses[src[i]] >= class; {
		i++
	}
	return i
}

func (s *scanner) accept(c byte) bool {
	if s.ch != c {
		return false
	}
	s.seek(s.pos + 1)
	return true
}

func (s *scanner) expect(c byte) {
	if x := s.window(s.pos); uint16(x) == uint16(c)|' '<<8 {
		s.land(s.pos+2, byte(x>>16))
		return
	}
	if s.ch != c {
		s.expected("'" + string(c) + "'")
	}
	s.seek(s.pos + 1)
}

// more reports whether a list that ends in closer has another item, and takes the comma or the closer.
func (s *scanner) more(closer byte, first bool) bool {
	switch {
	case s.ch == closer:
		s.seek(s.pos + 1)
		return false
	case first:
	case s.ch == ',':
		s.seek(s.pos + 1)
	default:
		s.expected("',' or '" + string(closer) + "'")
	}
	return true
}

// word returns the keyword at the cursor, which may be empty, without taking it.
func (s *scanner) word() string { return s.src[s.pos:s.span(s.pos, wordByte)] }

// take moves past a word that is at the cursor.
func (s *scanner) take(word string) { s.seek(s.pos + len(word)) }

func (s *scanner) atWord(word string) bool {
	end := s.pos + len(word)
	return s.ch == word[0] && end <= len(s.src) && s.src[s.pos:end] == word && byteClasses[s.at(end)] < wordByte
}

func (s *scanner) acceptWord(word string) bool {
	if s.ch != word[0] || !s.atWord(word) {
		return false
	}
	s.take(word)
	return true
}

func (s *scanner) expectWord(word string) {
	if !s.acceptWord(word) {
		s.expected("'" + word + "'")
	}
}

func (s *scanner) acceptEllipsis() bool {
	if s.ch != '.' || !strings.HasPrefix(s.src[s.pos:], "...") {
		return false
	}
	s.take("...")
	return true
}

// acceptKeyword takes the word at the cursor if lookup knows it.
func acceptKeyword[T any](s *scanner, lookup func(string) (T, bool)) (T, bool) {
	word := s.word()
	x, ok := lookup(word)
	if ok {
		s.take(word)
	}
	return x, ok
}

func expectKeyword[T any](s *scanner, lookup func(string) (T, bool), what string) T {
	x, ok := acceptKeyword(s, lookup)
	if !ok {
		s.expected(what)
	}
	return x
}

// digits reads the decimal number at offset i. The value is right only if it has at most 19 digits.
func (s *scanner) digits(i int) (value uint64, end int) {
	if value, count := leadingDigits(s.window(i)); count > 0 {
		return value, i + count
	}
	for src := s.src; uint(i) < uint(len(src)) && isDigit(src[i]); i++ {
		value = value*10 + uint64(src[i]-'0')
	}
	return value, i
}

// numberAt takes the decimal number that starts at offset i.
func (s *scanner) numberAt(i int, limit uint64) uint64 {
	value, end := s.digits(i)
	if end == i {
		s.expected("a number")
	}
	var err error
	if end-i > 19 {
		value, err = strconv.ParseUint(s.src[i:end], 10, 64)
	}
	if err != nil || value > limit {
		s.failAt(i, "the number is over the limit of %d", limit)
	}
	s.seek(end)
	return value
}

func (s *scanner) number(limit uint64) uint64 { return s.numberAt(s.pos, limit) }

func (s *scanner) signedNumber() int64 {
	if s.ch == '-' {
		return -int64(s.numberAt(s.pos+1, 1<<63))
	}
	return int64(s.number(math.MaxInt64))
}

func (s *scanner) alignment() int {
	start := s.pos
	n := s.number(min(1<<32, math.MaxInt))
	if n == 0 || n&(n-1) != 0 {
		s.failAt(start, "an alignment must be a power of two")
	}
	return int(n)
}

// stringEnd returns the offset just after the string that opens at i. A quote is never escaped.
func (s *scanner) stringEnd(i int) int {
	end := s.find('"', i+1, len(s.src))
	if end == len(s.src) {
		s.failAt(i, "the string has no closing quote")
	}
	return end + 1
}

// stringAt takes the string that opens at offset i.
func (s *scanner) stringAt(i int) string {
	if s.at(i) != '"' {
		s.expected("a string")
	}
	end := s.stringEnd(i)
	s.seek(end)
	return unescape(s.src[i+1 : end-1])
}

func (s *scanner) string() string { return s.stringAt(s.pos) }

// unescape decodes \\ and \XX. Any other backslash stands for itself.
func unescape(text string) string {
	i := strings.IndexByte(text, '\\')
	if i < 0 {
		return text
	}
	out := make([]byte, len(text))
	n := copy(out, text[:i])
	for ; i < len(text); i, n = i+1, n+1 {
		c := text[i]
		if c == '\\' && i+1 < len(text) && text[i+1] == '\\' {
			i++
		} else if c == '\\' && i+2 < len(text) {
			if high, low := hexDigit(text[i+1]), hexDigit(text[i+2]); high|low < 16 {
				c, i = high<<4|low, i+2
			}
		}
		out[n] = c
	}
	return unsafe.String(&out[0], n)
}

// hexDigit returns the value of c, or 16 if it is no hexadecimal digit.
func hexDigit(c byte) byte {
	switch {
	case isDigit(c):
		return c - '0'
	case c|0x20-'a' < 6:
		return c | 0x20 - 'a' + 10
	}
	return 16
}

// An ident is what follows % or @: a name or, if that is empty, a number.
type ident struct {
	name   string
	number int
}

func (id ident) String() string {
	if id.name == "" {
		return strconv.Itoa(id.number)
	}
	return ir.QuoteName(id.name)
}

// ident takes the sigil at the cursor and the name or number after it.
func (s *scanner) ident() ident {
	i := s.pos + 1
	if isDigit(s.at(i)) {
		return ident{number: int(s.numberAt(i, math.MaxInt32-1))}
	}
	return ident{name: s.nameAt(i)}
}

// nameAt takes the plain or quoted name that starts at offset i.
func (s *scanner) nameAt(i int) string {
	if s.at(i) == '"' {
		name := s.stringAt(i)
		if name == "" || strings.IndexByte(name, 0) >= 0 {
			s.failAt(i, "a name cannot be empty or hold a zero byte")
		}
		return name
	}
	end := s.nameEnd(i)
	if end == i {
		s.pos, s.ch = i, s.at(i)
		s.expected("a name")
	}
	s.seek(end)
	return s.src[i:end]
}

// metadataName takes "!name", in which bytes may be escaped.
func (s *scanner) metadataName() string {
	start := s.pos + 1
	end := s.span(start, nameByte)
	if s.ch != '!' || isDigit(s.at(start)) || end == start && s.at(end) != '\\' {
		s.expected("a metadata name such as !dbg")
	}
	if s.at(end) != '\\' {
		s.seek(end)
		return s.src[start:end]
	}
	for s.at(end) == '\\' {
		end = s.span(end+1, nameByte)
	}
	s.seek(end)
	return unescape(s.src[start:end])
}
