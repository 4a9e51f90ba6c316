package tablegen

// A conditional is an #ifdef or #ifndef that has not reached its #endif.
type conditional struct {
	pos     Pos
	taken   bool
	hasElse bool
	// dead says that an enclosing conditional is not taken.
	dead bool
}

func isMacroName(s string) bool { return s != "" && isLetter(s[0]) && span(s, isWord) == len(s) }

func (l *lexer) skipping() bool {
	n := len(l.conditionals)
	return n > 0 && (l.conditionals[n-1].dead || !l.conditionals[n-1].taken)
}

// preprocess acts on the directive that starts here, and skips the lines that it turns off.
// It reports false if the '#' is a paste operator.
func (l *lexer) preprocess() bool {
	if !l.directive() {
		return false
	}
	for l.skipping() && l.offset < len(l.text) {
		l.offset++
		l.skipSpace()
		if l.peekByte(0) != '#' || !l.directive() {
			l.skipLine()
		}
	}
	return true
}

// directive reads a directive up to the end of its line.
func (l *lexer) directive() bool {
	pos := l.here()
	l.offset++
	word := l.take(isWord)
	switch last := len(l.conditionals) - 1; word {
	case "define":
		if name := l.macroName(word); !l.skipping() {
			l.macros[name] = true
		}
	case "ifdef", "ifndef":
		taken := l.macros[l.macroName(word)] == (word == "ifdef")
		l.conditionals = append(l.conditionals, conditional{pos: pos, taken: taken, dead: l.skipping()})
	case "else":
		if last < 0 || l.conditionals[last].hasElse {
			l.failAt(pos, "#else has no #ifdef or #ifndef")
		}
		c := &l.conditionals[last]
		c.taken, c.hasElse = !c.taken, true
	case "endif":
		if last < 0 {
			l.failAt(pos, "#endif has no #ifdef or #ifndef")
		}
		l.conditionals = l.conditionals[:last]
	default:
		l.offset = pos.offset
		return false
	}
	if l.skipSpace(); l.offset < len(l.text) && l.peekByte(0) != '\n' {
		l.failAt(l.here(), "only a comment may follow #%s on its line", word)
	}
	return true
}

func (l *lexer) macroName(directive string) string {
	l.skipSpace()
	pos, name := l.here(), l.take(isWord)
	if !isMacroName(name) {
		l.failAt(pos, "expected a macro name after #%s", directive)
	}
	return name
}
