package text

import "github.com/lathe-ir/lathe/ir"

// Location is part of the module's lazy source.
func (f *file) Location(number int) (location ir.Location, ok bool) {
	s := scanner{src: f.src, pos: int(f.nodeOffsets[number])}
	// field takes the given text and a number, or returns -1.
	field := func(text string) int {
		start := s.pos
		if s.acceptText(text) {
			if value, count := leadingDigits(s.window(s.pos)); count > 0 {
				s.pos += count
				return int(value)
			}
		}
		s.pos = start
		return -1
	}
	s.acceptText("distinct ")
	line, column, scope, inlinedAt := field("!DILocation(line: "), field(", column: "), field(", scope: !"), field(", inlinedAt: !")
	field(", atomGroup: ")
	field(", atomRank: ")
	// A node that has been read may have been changed since.
	if line < 0 || s.at(s.pos) != ')' || !f.hasNode(scope) || inlinedAt >= 0 && !f.hasNode(inlinedAt) || f.nodes[number].Load().IsLoaded() {
		return location, false
	}
	location = ir.Location{Line: line, Column: max(column, 0), Scope: f.Node(scope)}
	if inlinedAt >= 0 {
		location.InlinedAt = f.Node(inlinedAt)
	}
	return location, true
}
