package text

import (
	"math"
	"strings"
)

// skipBrackets returns the offset just after the first bracket from i on, and what it encloses.
func (s *scanner) skipBrackets(start int) int {
	depth := 0
	for i := start; i < len(s.src); i++ {
		switch c := s.src[i]; c {
		case '(', '{':
			depth++
		case ')', '}':
			if depth--; depth <= 0 {
				return i + 1
			}
		case '"':
			i = s.stringEnd(i) - 1
		case ';', '/':
			if c == ';' || s.at(i+1) == '*' {
				i = s.commentEnd(i) - 1
			}
		}
	}
	s.failAt(start, "the brackets here are never closed")
	return 0
}

// A nodeSkipper passes over the definitions of metadata nodes.
type nodeSkipper struct {
	*scanner
	// These save searching any byte twice. No "@" lies between the cursor and plainUntil.
	lineEnd, plainUntil int
}

// skipDefinition moves past "!N = node", and returns the number and where the node starts.
func (s *nodeSkipper) skipDefinition() (number, start int) {
	// The table of nodes is dense, so its size must stay in proportion to the file.
	number = int(s.numberAt(s.pos+1, uint64(min(len(s.src)+1<<22, math.MaxInt32))))
	s.expect('=')
	if s.ch != '!' && !s.atWord("distinct") || s.at(s.pos+1) == '"' || s.atNodeNumber() {
		s.expected("a metadata node such as !{...}")
	}
	if start = s.pos; s.isRestOfLine() {
		s.pos, s.ch = s.lineEnd+1, '!'
	} else {
		s.seek(s.skipBrackets(start))
	}
	return number, start
}

// isRestOfLine reports whether the node at the cursor is the rest of its line, and the next line defines another, as
// is nearly always so. That is sure when the next "=" is that line's, and this line closes its strings and names no
// global, as a function would.
func (s *nodeSkipper) isRestOfLine() bool {
	if s.lineEnd < s.pos {
		s.lineEnd = s.find('\n', s.pos, len(s.src))
	}
	end := s.lineEnd
	equals, last := s.span(end+2, digitByte)+1, s.src[end-1]
	if s.at(end+1) != '!' || equals == end+3 || s.at(equals) != '=' || last != ')' && last != '}' || s.find('=', s.pos, end) < end {
		return false
	}
	if s.plainUntil < end {
		const lookAhead = 4 << 10
		s.plainUntil = s.find('@', s.pos, min(end+lookAhead, len(s.src)))
	}
	return s.plainUntil >= end && strings.Count(s.src[s.pos:end], `"`)%2 == 0
}

// delimiters are the bytes that bodyEnd stops at. The k is that of "blockaddress".
const delimiters = `{"/k`

// findDelimiter returns the offset of the first c from start up to end, or else end. A k must be in its word.
func (s *scanner) findDelimiter(c byte, start, end int) int {
	i := s.find(c, start, end)
	for c == 'k' && i < end && !strings.HasPrefix(s.src[max(i-len("bloc"), 0):], "blockaddress") {
		i = s.find(c, i+1, end)
	}
	return i
}

// bodyEnd returns the offset just after the function body that opens at an offset. It calls blockAddress
// with each place in it that has that word.
//
// It hops between delimiters with IndexByte, which is many times faster than looking at each byte.
// Comments are far more common than delimiters, so it looks back for one only when it has stopped.
func (s *scanner) bodyEnd(open int, blockAddress func(start int)) int {
	var next [len(delimiters)]int // where each delimiter next is, or closer if that comes first
	closer, i := 0, open+1
	for depth := 1; depth > 0; {
		if closer < i {
			closer, next = s.find('}', i, len(s.src)), [len(delimiters)]int{}
		}
		stop := closer
		for n := range next {
			if next[n] < i {
				next[n] = s.findDelimiter(delimiters[n], i, closer)
			}
			stop = min(stop, next[n])
		}
		if stop == len(s.src) {
			s.failAt(open, "the function's body has no closing brace")
		}
		if comment := s.commentBefore(i, stop); comment >= 0 {
			i = s.commentEnd(comment)
			continue
		}
		i = stop + 1
		switch s.src[stop] {
		case '{':
			depth++
		case '}':
			depth--
		case '"':
			i = s.stringEnd(stop)
		case '/':
			if s.at(i) == '*' {
				i = s.commentEnd(stop)
			}
		case 'k':
			blockAddress(stop - len("bloc"))
		}
	}
	return i
}

// skipBody moves past the function body at the cursor, and notes the blockaddress constants in it.
func (s *skeleton) skipBody() {
	if found := s.prescanner.at(s.pos); found != nil && !found.takesAddress {
		s.seek(int(found.end))
	} else {
		s.seek(s.bodyEnd(s.pos, s.noteBlockAddress))
	}
}

// commentBefore returns where the comment that holds offset stop starts, or -1. There is no string
// from clean up to stop, and clean is not in a comment.
func (s *scanner) commentBefore(clean, stop int) int {
	comment := -1
	for stop-8 >= clean { // pass over what has neither a semicolon nor a line's end, eight bytes at a time
		x := s.window(stop - 8)
		if ((x-('\r'+1)*eachByte)|((x^';'*eachByte)-eachByte))&^x&(0x80*eachByte) != 0 {
			break
		}
		stop -= 8
	}
	for i := stop - 1; i >= clean && s.src[i] != '\n' && s.src[i] != '\r'; i-- {
		if s.src[i] == ';' {
			comment = i
		}
	}
	return comment
}

// noteBlockAddress records the blockaddress at start, unless the word is part of a name.
func (s *skeleton) noteBlockAddress(start int) {
	before := s.src[start-1]
	if byteClasses[before] >= nameByte || before == '%' || before == '@' || before == '!' {
		return
	}
	s.seek(start)
	if ahead := s.scanner; ahead.acceptWord("blockaddress") && ahead.ch == '(' {
		fn, label := s.blockAddressOperands()
		s.addresses = append(s.addresses, pendingAddress{fn: fn, label: label, pos: start})
	}
}
