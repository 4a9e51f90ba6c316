package assembler

import (
	"slices"
	"strconv"
	"strings"
)

// The limits on what macros and repetitions can make of a short text.
const (
	maxNesting      = 100
	maxExpandedSize = 1 << 25
	// leastExpansion is what even an empty one counts for.
	leastExpansion = 16
	maxParameters  = 256
)

type macro struct {
	parameters []parameter
	body       string
}

type parameter struct {
	name, value       string
	required, takeAll bool
}

// expander is the state of macros, repetitions and conditions.
type expander struct {
	macros map[string]*macro
	// conditions holds the place of each open .if.
	conditions []int
	// uses counts the expansions of macros, and size the bytes of all expansions.
	uses, size, nesting int
	// exiting says that .exitm is ending the innermost macro or repetition.
	exiting bool
}

// run assembles the statements of a source.
func (a *Assembler) run(in *source) {
	open := len(a.conditions)
	for !a.exiting && in.next(&a.Scanner) {
		a.statement(in)
	}
	if len(a.conditions) > open && !a.exiting {
		failAt(a.conditions[open], "this .if has no .endif")
	}
	a.conditions = a.conditions[:min(open, len(a.conditions))]
}

// expand assembles text in place of the present statement.
func (a *Assembler) expand(text string) {
	a.Rewind(0)
	outer, site := a.Scanner, a.place()
	if a.nesting++; a.nesting > maxNesting {
		a.Fail("macros and repetitions are nested more than %d deep", maxNesting)
	}
	a.run(&source{text: text, site: site, hashComments: a.Machine.HashComments})
	a.nesting--
	a.Scanner, a.at = outer, len(outer.text)
}

func (a *Assembler) spend(bytes int) {
	if a.size += bytes; a.size > maxExpandedSize {
		a.Rewind(0)
		a.Fail("macros and repetitions expand to more than 32 MB")
	}
}

// structure handles the directives that decide which statements are assembled.
func (a *Assembler) structure(name string, in *source) bool {
	switch name {
	case ".macro":
		a.defineMacro(in)
	case ".purgem":
		if name = strings.ToLower(a.Name()); a.macros[name] == nil {
			a.Fail("there is no macro %s", name)
		}
		delete(a.macros, name)
	case ".exitm":
		if a.exiting = true; a.nesting == 0 {
			a.Fail("this .exitm is outside any macro")
		}
	case ".rept", ".rep":
		count := a.between(0, maxExpandedSize, "a count")
		for body := a.body(in, ".endr"); count > 0 && !a.exiting; count-- {
			a.spend(max(len(body), leastExpansion))
			a.expand(body)
		}
		a.exiting = false
	case ".irp", ".irpc":
		a.repeatOver(in, name == ".irpc")
	case ".include":
		a.includeText()
	case ".end":
		in.at = len(in.text)
	case ".else", ".elseif", ".endif":
		if len(a.conditions) == 0 {
			a.Fail("this %s has no .if", name)
		}
		if name != ".endif" {
			a.skipBranches(in, false)
		}
		a.conditions = a.conditions[:len(a.conditions)-1]
	default:
		if !strings.HasPrefix(name, ".if") {
			return false
		}
		a.conditions = append(a.conditions, a.start)
		if !a.holds(name) && !a.skipBranches(in, true) {
			a.conditions = a.conditions[:len(a.conditions)-1]
		}
	}
	return true
}

// firstWord reads past a statement's labels and returns the next word in lower case.
func (a *Assembler) firstWord() string {
	for {
		if word := a.Word(); !a.Accept(':') {
			return strings.ToLower(word)
		}
	}
}

// skipBranches passes over statements up to the .endif. If choosing, it stops at a branch that is taken, and says so.
func (a *Assembler) skipBranches(in *source, choosing bool) bool {
	for depth := 0; in.next(&a.Scanner); {
		switch word := a.firstWord(); {
		case strings.HasPrefix(word, ".if"):
			depth++
		case word == ".endif":
			if depth--; depth < 0 {
				return false
			}
		case depth == 0 && choosing && (word == ".else" || word == ".elseif" && a.Constant() != 0):
			return true
		}
	}
	failAt(a.conditions[len(a.conditions)-1], "this .if has no .endif")
	return false
}

// holds reads the condition of one of the kinds of .if.
func (a *Assembler) holds(name string) bool {
	switch name {
	case ".ifdef", ".ifndef", ".ifnotdef":
		if a.inFragment {
			a.Fail("a fragment cannot know what is defined")
		}
		s := a.symbols.Get(a.Name())
		return (s != nil && s.defined()) == (name == ".ifdef")
	case ".ifb", ".ifnb":
		return (a.remainder() == "") == (name == ".ifb")
	case ".ifc", ".ifnc", ".ifeqs", ".ifnes":
		left, right, _ := strings.Cut(a.remainder(), ",")
		return (strings.TrimSpace(left) == strings.TrimSpace(right)) == (name[3] != 'n')
	}
	i := slices.Index([]string{".if", ".ifne", ".ifeq", ".iflt", ".ifle", ".ifgt", ".ifge"}, name)
	if i < 0 {
		a.Fail("the directive %s is not supported", name)
	}
	return compare(a.Constant(), [...]string{"!=", "!=", "==", "<", "<=", ">", ">="}[i], 0) != 0
}

// remainder reads all that is left of the statement.
func (s *Scanner) remainder() string {
	rest := s.text[s.at:]
	s.at = len(s.text)
	return strings.TrimSpace(rest)
}

// body reads the statements up to the .endr or .endm that matches the present directive.
func (a *Assembler) body(in *source, end string) string {
	if !a.AtEnd() {
		a.Fail("unexpected %q", a.Rest())
	}
	openers := []string{".rept", ".rep", ".irp", ".irpc"}
	if end == ".endm" {
		openers = []string{".macro"}
	}
	opening := a.Scanner
	var body strings.Builder
	for depth := 0; in.next(&a.Scanner); body.WriteString(a.text + "\n") {
		if word := a.firstWord(); slices.Contains(openers, word) {
			depth++
		} else if word == end || word == end+"acro" {
			if depth--; depth < 0 {
				body.WriteString(a.text[:strings.LastIndexByte(a.text[:a.at], ':')+1]) // its labels
				a.Scanner = opening
				return body.String()
			}
		}
	}
	failAt(opening.start, "this has no %s", end)
	return ""
}

func (a *Assembler) defineMacro(in *source) {
	name, m := strings.ToLower(a.Name()), new(macro)
	if a.inFragment || a.macros[name] != nil {
		a.Fail("the macro %s is defined already", name)
	}
	for a.Accept(','); !a.AtEnd(); a.Accept(',') {
		p := parameter{name: a.Name()}
		if a.Accept(':') {
			qualifier := a.Word()
			if p.required, p.takeAll = qualifier == "req", qualifier == "vararg"; !p.required && !p.takeAll {
				a.Fail("expected req or vararg")
			}
		}
		if a.Accept('=') {
			p.value = a.argument()
		}
		if m.parameters = append(m.parameters, p); len(m.parameters) > maxParameters {
			a.Fail("a macro can have at most %d parameters", maxParameters)
		}
	}
	if m.body = a.body(in, ".endm"); a.macros == nil {
		a.macros = map[string]*macro{}
	}
	a.macros[name] = m
	a.repeats.era++
}

// argument reads up to a comma outside brackets, or to a space that is not beside an operator.
func (s *Scanner) argument() string {
	const operators = "+-*/|&^<>="
	s.Peek()
	start, depth := s.at, 0
	for s.at < len(s.text) {
		end := s.at
		switch c := s.text[s.at]; {
		case c == '"':
			s.at = quotedEnd(s.text, s.at)
			if end == start && s.at > start+1 {
				return s.text[start+1 : s.at-1]
			}
			continue
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case depth > 0:
		case c == ',':
			return s.text[start:end]
		case s.Peek() != c:
			if s.AtEnd() || !strings.Contains(operators, s.text[end-1:end]) && !strings.Contains(operators, s.text[s.at:s.at+1]) {
				return s.text[start:end]
			}
			continue
		}
		s.at++
	}
	return s.text[start:]
}

func (a *Assembler) expandMacro(m *macro) {
	given := slices.Clone(m.parameters)
	for next := 0; !a.AtEnd(); a.Accept(',') {
		start, word := a.Mark(), a.Word()
		i := slices.IndexFunc(given, func(p parameter) bool { return p.name == word })
		if i < 0 || !a.Accept('=') || a.Peek() == '=' {
			a.at, i = start, next
			next++
		}
		switch {
		case i >= len(given):
			a.Fail("the macro takes only %d arguments", len(given))
		case given[i].takeAll:
			given[i].value = a.remainder()
		default:
			if text := a.argument(); text != "" {
				given[i].value = text
			}
		}
	}
	for _, p := range given {
		if p.required && p.value == "" {
			a.Fail("the macro needs the argument %s", p.name)
		}
	}
	text := a.substitute(m.body, given)
	a.uses++
	a.expand(text)
	a.exiting = false
}

func (a *Assembler) repeatOver(in *source, characters bool) {
	name := a.Name()
	var values []string
	for a.Accept(','); !a.AtEnd(); a.Accept(',') {
		values = append(values, a.argument())
	}
	if characters {
		values = strings.Split(strings.Join(values, ""), "")
	}
	if len(values) == 0 {
		values = []string{""}
	}
	body := a.body(in, ".endr")
	for _, value := range values {
		if a.exiting {
			break
		}
		a.expand(a.substitute(body, []parameter{{name: name, value: value}}))
	}
	a.exiting = false
}

// substitute replaces each \name in body by its value, and \@ by the number of macros used so far.
func (a *Assembler) substitute(body string, parameters []parameter) string {
	a.spend(max(len(body), len(parameters), leastExpansion))
	var out strings.Builder
	// unknown says that the last name is left for an inner .irp, which then needs the \() after it too.
	for unknown := false; ; {
		before, rest, found := strings.Cut(body, `\`)
		if out.WriteString(before); !found {
			return out.String()
		}
		s := Scanner{text: rest}
		word := s.Word()
		i := slices.IndexFunc(parameters, func(p parameter) bool { return p.name == word })
		switch {
		case i >= 0 && s.at == len(word):
			a.spend(len(parameters[i].value))
			out.WriteString(parameters[i].value)
			body, unknown = rest[s.at:], false
		case strings.HasPrefix(rest, "@"):
			out.WriteString(strconv.Itoa(a.uses))
			body = rest[1:]
		case strings.HasPrefix(rest, "()") && !unknown:
			body = rest[2:]
		default:
			out.WriteByte('\\')
			body, unknown = rest, word != ""
		}
	}
}
