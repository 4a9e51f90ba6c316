package text

import "strings"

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

// skipNode moves past the metadata node at the cursor.
//
// Nearly always the node is the rest of its line, and the next line defines another. That is sure when
// the next "=" is that line's, and this line closes its strings and names no global, as a function would.
func (s *skeleton) skipNode() {
	if s.lineEnd < s.pos {
		s.lineEnd = s.find('\n', s.pos, len(s.src))
	}
	lineEnd := s.lineEnd
	if equals := s.span(lineEnd+2, digitByte) + 1; s.at(lineEnd+1) == '!' && equals > lineEnd+3 && s.at(equals) == '=' {
		if s.nextGlobal < s.pos {
			s.nextGlobal = s.find('@', s.pos, len(s.src))
		}
		last := s.src[lineEnd-1]
		if (last == ')' || last == '}') && s.nextGlobal > lineEnd && s.find('=', s.pos, lineEnd) == lineEnd &&
			strings.Count(s.src[s.pos:lineEnd], `"`)%2 == 0 {
			s.pos, s.ch = lineEnd+1, '!'
			return
		}
	}
	s.seek(s.skipBrackets(s.pos))
}

// landmarks are the bytes that skipBody stops at. The k is that of "blockaddress", and is rare in IR.
const landmarks = `{"/k`

// skipBody moves past the function body at the cursor, and notes the blockaddress constants in it.
//
// It hops between landmarks with IndexByte, which is many times faster than looking at each byte.
// Comments are far more common than landmarks, so it looks back for one only when it has stopped.
func (s *skeleton) skipBody() {
	open := s.pos
	var next [len(landmarks)]int // where each landmark next is, or closer if that comes first
	closer := 0
	for depth, i := 1, open+1; depth > 0; {
		if closer < i {
			closer, next = s.find('}', i, len(s.src)), [len(landmarks)]int{}
		}
		stop := closer
		for n := range next {
			if next[n] < i {
				next[n] = s.find(landmarks[n], i, closer)
			}
			stop = min(stop, next[n])
		}
		if stop == len(s.src) {
			s.failAt(open, "the function's body has no closing brace")
		}
		if s.src[stop] == 'k' && !strings.HasPrefix(s.src[stop-len("bloc"):], "blockaddress") {
			next[len(next)-1] = s.find('k', stop+1, closer)
			continue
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
			s.pos = i
		case '"':
			i = s.stringEnd(stop)
		case '/':
			if s.at(i) == '*' {
				i = s.commentEnd(stop)
			}
		case 'k':
			s.noteBlockAddress(stop - len("bloc"))
		}
	}
	s.seek(s.pos)
}

// commentBefore returns where the comment that holds offset stop starts, or -1. There is no string
// from clean up to stop, and clean is not in a comment.
func (s *scanner) commentBefore(clean, stop int) int {
	comment := -1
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
