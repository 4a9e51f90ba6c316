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

// expander carries out macros, repetitions, conditions and inclusions, and passes on the statements that result.
type expander struct {
	in         *Reader
	machine    *Machine
	options    *Options
	symbols    *symbolTable
	repeats    *repeats
	out        interface{ statement(from *source) }
	inFragment bool

	// whole is the text itself.
	whole  source
	macros map[string]*macro
	// conditions holds the place of each open .if.
	conditions []int
	// uses counts the expansions of macros, and size the bytes of all expansions.
	uses, size, nesting int
	// exiting says that .exitm is ending the innermost macro or repetition.
	exiting bool
}

func (x *expander) read(text string) {
	const byteOrderMark = "\uFEFF"
	x.whole = source{text: text, site: -1, hashComments: x.machine.HashComments}
	if strings.HasPrefix(text, byteOrderMark) {
		x.whole.at = len(byteOrderMark)
	}
	x.run(&x.whole)
}

// macroNamed returns nil if there is none.
func (x *expander) macroNamed(name string) *macro {
	if x.macros == nil {
		return nil
	}
	return x.macros[strings.ToLower(name)]
}

// run assembles the statements of a source.
func (x *expander) run(from *source) {
	open := len(x.conditions)
	for !x.exiting && from.next(&x.in.Scanner) {
		x.out.statement(from)
	}
	if len(x.conditions) > open && !x.exiting {
		failAt(x.conditions[open], "this .if has no .endif")
	}
	x.conditions = x.conditions[:min(open, len(x.conditions))]
}

// expand assembles text in place of the present statement.
func (x *expander) expand(text string) {
	x.in.Rewind(0)
	outer, site := x.in.Scanner, x.in.place()
	if x.nesting++; x.nesting > maxNesting {
		x.in.Fail("macros and repetitions are nested more than %d deep", maxNesting)
	}
	x.run(&source{text: text, site: site, hashComments: x.machine.HashComments})
	x.nesting--
	x.in.Scanner, x.in.at = outer, len(outer.text)
}

func (x *expander) spend(bytes int) {
	if x.size += bytes; x.size > maxExpandedSize {
		x.in.Rewind(0)
		x.in.Fail("macros and repetitions expand to more than 32 MB")
	}
}

// directive handles the directives that decide which statements are assembled.
func (x *expander) directive(name string, from *source) bool {
	switch name {
	case ".macro":
		x.defineMacro(from)
	case ".purgem":
		if name = strings.ToLower(x.in.Name()); x.macros[name] == nil {
			x.in.Fail("there is no macro %s", name)
		}
		delete(x.macros, name)
	case ".exitm":
		if x.exiting = true; x.nesting == 0 {
			x.in.Fail("this .exitm is outside any macro")
		}
	case ".rept", ".rep":
		count := x.in.between(0, maxExpandedSize, "a count")
		for body := x.body(from, ".endr"); count > 0 && !x.exiting; count-- {
			x.spend(max(len(body), leastExpansion))
			x.expand(body)
		}
		x.exiting = false
	case ".irp", ".irpc":
		x.repeatOver(from, name == ".irpc")
	case ".include":
		x.includeText()
	case ".end":
		from.at = len(from.text)
	case ".else", ".elseif", ".endif":
		if len(x.conditions) == 0 {
			x.in.Fail("this %s has no .if", name)
		}
		if name != ".endif" {
			x.skipBranches(from, false)
		}
		x.conditions = x.conditions[:len(x.conditions)-1]
	default:
		if !strings.HasPrefix(name, ".if") {
			return false
		}
		x.conditions = append(x.conditions, x.in.start)
		if !x.holds(name) && !x.skipBranches(from, true) {
			x.conditions = x.conditions[:len(x.conditions)-1]
		}
	}
	return true
}

// firstWord reads past a statement's labels and returns the next word in lower case.
func (x *expander) firstWord() string {
	for {
		if word := x.in.Word(); !x.in.Accept(':') {
			return strings.ToLower(word)
		}
	}
}

// skipBranches passes over statements up to the .endif. If choosing, it stops at a branch that is taken, and says so.
func (x *expander) skipBranches(from *source, choosing bool) bool {
	for depth := 0; from.next(&x.in.Scanner); {
		switch word := x.firstWord(); {
		case strings.HasPrefix(word, ".if"):
			depth++
		case word == ".endif":
			if depth--; depth < 0 {
				return false
			}
		case depth == 0 && choosing && (word == ".else" || word == ".elseif" && x.in.Constant() != 0):
			return true
		}
	}
	failAt(x.conditions[len(x.conditions)-1], "this .if has no .endif")
	return false
}

// holds reads the condition of one of the kinds of .if.
func (x *expander) holds(name string) bool {
	switch name {
	case ".ifdef", ".ifndef", ".ifnotdef":
		if x.inFragment {
			x.in.Fail("a fragment cannot know what is defined")
		}
		s := x.symbols.byName.Get(x.in.Name())
		return (s != nil && s.defined()) == (name == ".ifdef")
	case ".ifb", ".ifnb":
		return (x.in.remainder() == "") == (name == ".ifb")
	case ".ifc", ".ifnc", ".ifeqs", ".ifnes":
		left, right, _ := strings.Cut(x.in.remainder(), ",")
		return (strings.TrimSpace(left) == strings.TrimSpace(right)) == (name[3] != 'n')
	}
	i := slices.Index([]string{".if", ".ifne", ".ifeq", ".iflt", ".ifle", ".ifgt", ".ifge"}, name)
	if i < 0 {
		x.in.Fail("the directive %s is not supported", name)
	}
	return compare(x.in.Constant(), [...]string{"!=", "!=", "==", "<", "<=", ">", ">="}[i], 0) != 0
}

// remainder reads all that is left of the statement.
func (s *Scanner) remainder() string {
	rest := s.text[s.at:]
	s.at = len(s.text)
	return strings.TrimSpace(rest)
}

// body reads the statements up to the .endr or .endm that matches the present directive.
func (x *expander) body(from *source, end string) string {
	if !x.in.AtEnd() {
		x.in.Fail("unexpected %q", x.in.Rest())
	}
	openers := []string{".rept", ".rep", ".irp", ".irpc"}
	if end == ".endm" {
		openers = []string{".macro"}
	}
	opening := x.in.Scanner
	var body strings.Builder
	for depth := 0; from.next(&x.in.Scanner); body.WriteString(x.in.text + "\n") {
		if word := x.firstWord(); slices.Contains(openers, word) {
			depth++
		} else if word == end || word == end+"acro" {
			if depth--; depth < 0 {
				body.WriteString(x.in.text[:strings.LastIndexByte(x.in.text[:x.in.at], ':')+1]) // its labels
				x.in.Scanner = opening
				return body.String()
			}
		}
	}
	failAt(opening.start, "this has no %s", end)
	return ""
}

func (x *expander) defineMacro(from *source) {
	name, m := strings.ToLower(x.in.Name()), new(macro)
	if x.inFragment || x.macros[name] != nil {
		x.in.Fail("the macro %s is defined already", name)
	}
	for x.in.Accept(','); !x.in.AtEnd(); x.in.Accept(',') {
		p := parameter{name: x.in.Name()}
		if x.in.Accept(':') {
			qualifier := x.in.Word()
			if p.required, p.takeAll = qualifier == "req", qualifier == "vararg"; !p.required && !p.takeAll {
				x.in.Fail("expected req or vararg")
			}
		}
		if x.in.Accept('=') {
			p.value = x.in.argument()
		}
		if m.parameters = append(m.parameters, p); len(m.parameters) > maxParameters {
			x.in.Fail("a macro can have at most %d parameters", maxParameters)
		}
	}
	if m.body = x.body(from, ".endm"); x.macros == nil {
		x.macros = map[string]*macro{}
	}
	x.macros[name] = m
	x.repeats.era++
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

func (x *expander) expandMacro(m *macro) {
	given := slices.Clone(m.parameters)
	for next := 0; !x.in.AtEnd(); x.in.Accept(',') {
		start, word := x.in.Mark(), x.in.Word()
		i := slices.IndexFunc(given, func(p parameter) bool { return p.name == word })
		if i < 0 || !x.in.Accept('=') || x.in.Peek() == '=' {
			x.in.at, i = start, next
			next++
		}
		switch {
		case i >= len(given):
			x.in.Fail("the macro takes only %d arguments", len(given))
		case given[i].takeAll:
			given[i].value = x.in.remainder()
		default:
			if text := x.in.argument(); text != "" {
				given[i].value = text
			}
		}
	}
	for _, p := range given {
		if p.required && p.value == "" {
			x.in.Fail("the macro needs the argument %s", p.name)
		}
	}
	text := x.substitute(m.body, given)
	x.uses++
	x.expand(text)
	x.exiting = false
}

func (x *expander) repeatOver(from *source, characters bool) {
	name := x.in.Name()
	var values []string
	for x.in.Accept(','); !x.in.AtEnd(); x.in.Accept(',') {
		values = append(values, x.in.argument())
	}
	if characters {
		values = strings.Split(strings.Join(values, ""), "")
	}
	if len(values) == 0 {
		values = []string{""}
	}
	body := x.body(from, ".endr")
	for _, value := range values {
		if x.exiting {
			break
		}
		x.expand(x.substitute(body, []parameter{{name: name, value: value}}))
	}
	x.exiting = false
}

// substitute replaces each \name in body by its value, and \@ by the number of macros used so far.
func (x *expander) substitute(body string, parameters []parameter) string {
	x.spend(max(len(body), len(parameters), leastExpansion))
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
			x.spend(len(parameters[i].value))
			out.WriteString(parameters[i].value)
			body, unknown = rest[s.at:], false
		case strings.HasPrefix(rest, "@"):
			out.WriteString(strconv.Itoa(x.uses))
			body = rest[1:]
		case strings.HasPrefix(rest, "()") && !unknown:
			body = rest[2:]
		default:
			out.WriteByte('\\')
			body, unknown = rest, word != ""
		}
	}
}
