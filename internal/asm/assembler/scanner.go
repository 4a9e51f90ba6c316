package assembler

import (
	"strconv"
	"strings"
)

// source is a text that is read one statement at a time.
type source struct {
	text string
	at   int
	// site is the place in the file that asked for this expansion of a macro, or -1 for the file itself.
	site         int
	hashComments bool
}

// Scanner reads the parts of one statement, which has no comments left in it.
type Scanner struct {
	text string
	at   int
	// start is the statement's place in the file, and expanded says that its text is not there.
	start    int
	expanded bool
}

// classes gives each byte one of these. A special one may end a statement, or start a comment or a string.
const blank, inWord, special = ' ', 'w', '!'

const classes = "......... !.  .................." +
	" .!!w..!......w!wwwwwwwwww.!...." + // from the space to ?
	".wwwwwwwwwwwwwwwwwwwwwwwwww....w" + // from @ to _
	".wwwwwwwwwwwwwwwwwwwwwwwwww....." + // from ` on
	beyondASCII + beyondASCII

const beyondASCII = "wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww"

// next puts the next statement in s, and reports whether there is one.
func (in *source) next(s *Scanner) bool {
	text, start := in.text, in.at
	if start >= len(text) {
		return false
	}
	if s.at, s.start, s.expanded = 0, start, in.site >= 0; s.expanded {
		s.start = in.site
	}
	var blanked []byte // the statement up to the end of its last block comment
	end := start
	for ; end < len(text); end++ {
		c := text[end]
		if classes[c] != special {
			continue
		}
		if c == '\n' || c == ';' || c == '#' && (in.hashComments || strings.TrimSpace(text[start:end]) == "") || strings.HasPrefix(text[end:], "//") {
			break
		}
		if c == '"' || c == '\'' {
			end = quotedEnd(text, end) - 1
		} else if strings.HasPrefix(text[end:], "/*") {
			length := strings.Index(text[end+2:], "*/")
			if length < 0 {
				failAt(s.start, "this comment has no end")
			}
			blanked = append(append(blanked, text[start+len(blanked):end]...), strings.Repeat(" ", length+4)...)
			end += length + 3
		}
	}
	if s.text, in.at = text[start+len(blanked):end], end+1; blanked != nil {
		s.text = string(blanked) + s.text
	}
	if end < len(text) && (text[end] == '#' || text[end] == '/') {
		comment, _, _ := strings.Cut(text[end:], "\n")
		in.at += len(comment)
	}
	return true
}

// quotedEnd returns the end of the string or character constant at start. Neither passes the end of a line.
func quotedEnd(text string, start int) int {
	quote, at := text[start], start+1
	for at < len(text) && text[at] != '\n' {
		c := text[at]
		if at++; c == '\\' && at < len(text) {
			at++
		}
		if quote == '\'' && at < len(text) && text[at] == quote {
			return at + 1
		} else if quote == '\'' || c == quote {
			break
		}
	}
	return at
}

func (s *Scanner) place() int {
	if s.Peek(); s.expanded {
		return s.start
	}
	return s.start + s.at
}

// Mark returns the scanner's place, to which Rewind goes back.
func (s *Scanner) Mark() int { return s.at }

// Rewind goes back to a Mark. Zero is the start of the statement.
func (s *Scanner) Rewind(mark int) { s.at = mark }

// Peek skips white space and returns the next byte, or zero at the end.
func (s *Scanner) Peek() byte {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; classes[c] != blank {
			return c
		}
	}
	return 0
}

// AtEnd reports whether only white space is left.
func (s *Scanner) AtEnd() bool { return s.Peek() == 0 && s.at == len(s.text) }

// Rest returns the start of what is left, for a message.
func (s *Scanner) Rest() string {
	const longest = 60
	s.Peek()
	return strings.TrimSpace(s.text[s.at:min(len(s.text), s.at+longest)])
}

// Accept reads c if it comes next.
func (s *Scanner) Accept(c byte) bool {
	if s.Peek() != c {
		return false
	}
	s.at++
	return true
}

// Expect reads c, which must come next.
func (s *Scanner) Expect(c byte) {
	if !s.Accept(c) {
		s.Fail("expected %q", c)
	}
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func isWordByte(c byte) bool { return classes[c] == inWord }

// Word reads a run of the characters of names and numbers, which may be empty.
func (s *Scanner) Word() string {
	s.Peek()
	rest, n := s.text[s.at:], 0
	for n < len(rest) && isWordByte(rest[n]) {
		n++
	}
	s.at += n
	return rest[:n]
}

// Name reads a symbol's name, which may be in quotes.
func (s *Scanner) Name() (name string) {
	quoted := s.Peek() == '"'
	if quoted {
		name = s.quoted()
	} else {
		name = s.Word()
	}
	if name == "" || quoted && strings.Contains(name, "\x00") {
		s.Fail("expected a name")
	}
	return name
}

// field reads a string, or else whatever comes before the next comma or space.
func (s *Scanner) field() string {
	if s.Peek() == '"' {
		return s.quoted()
	}
	start := s.at
	for s.at < len(s.text) && s.text[s.at] > ' ' && s.text[s.at] != ',' {
		s.at++
	}
	return s.text[start:s.at]
}

// quoted reads a string and returns its bytes.
func (s *Scanner) quoted() string {
	s.Expect('"')
	if plain, _, closed := strings.Cut(s.text[s.at:], `"`); closed && !strings.Contains(plain, `\`) {
		s.at += len(plain) + 1
		return plain
	}
	var bytes []byte
	for s.at < len(s.text) && s.text[s.at] != '"' {
		bytes = append(bytes, s.character())
	}
	if s.at == len(s.text) {
		s.Fail("this string has no closing quote")
	}
	s.at++
	return string(bytes)
}

// character reads one byte of a string, which may be an escape.
func (s *Scanner) character() byte {
	c := s.text[s.at]
	if s.at++; c != '\\' || s.at == len(s.text) {
		return c
	}
	rest := s.text[s.at:]
	var octal byte
	digits := 0
	for ; digits < min(3, len(rest)) && rest[digits]-'0' < 8; digits++ {
		octal = octal<<3 | (rest[digits] - '0')
	}
	if s.at += digits; digits > 0 {
		return octal
	}
	if rest[0]|0x20 == 'x' {
		end := len(rest) - len(strings.TrimLeft(rest[1:], "0123456789abcdefABCDEF"))
		n, _ := strconv.ParseUint(rest[max(1, end-2):end], 16, 8)
		s.at += end
		return byte(n)
	}
	s.at++
	if i := strings.IndexByte("bfnrtv", rest[0]); i >= 0 {
		return "\b\f\n\r\t\v"[i]
	}
	return rest[0]
}

// list calls item for each entry of a list with commas, which may be empty.
func (s *Scanner) list(item func()) {
	for more := !s.AtEnd(); more; more = s.Accept(',') {
		item()
	}
}
