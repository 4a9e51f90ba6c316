package tdgen

import (
	"strings"

	"github.com/lathe-ir/lathe/mc"
)

// readSyntax turns the assembly string into a template for each dialect.
func (in *Instruction) readSyntax() {
	text := in.Text("AsmString")
	for dialect := range in.Syntax {
		chosen, balanced := chooseDialect(text, dialect)
		if !balanced {
			in.Errorf("has a { with no } in its assembly string").Notef(`write \\{ for a brace that stands for itself`)
			return
		}
		if !in.b.succeeds(func() { in.Syntax[dialect] = in.template(chosen) }) {
			return
		}
	}
}

// chooseDialect replaces each {a|b} by one of its alternatives.
func chooseDialect(text string, dialect int) (chosen string, balanced bool) {
	var out strings.Builder
	depth, alternative := 0, 0
	for i := 0; i < len(text); i++ {
		piece := text[i : i+1]
		switch c := text[i]; {
		case (c == '\\' || c == '$') && i+1 < len(text):
			end := i + 2
			if c == '$' && text[i+1] == '{' {
				end = i + 1 + strings.IndexByte(text[i:], '}')
			}
			if end <= i {
				return "", false
			}
			piece, i = text[i:end], end-1
		case c == '{':
			if depth++; depth == 1 {
				alternative = 0
				continue
			}
		case c == '}' && depth > 0:
			if depth--; depth == 0 {
				continue
			}
		case c == '|' && depth == 1:
			alternative++
			continue
		}
		if depth == 0 || alternative == dialect {
			out.WriteString(piece)
		}
	}
	return out.String(), depth == 0
}

func (in *Instruction) template(text string) string {
	var out []byte
	var spelled [mc.MaxOperands]bool
	for text != "" {
		c := text[0]
		text = text[1:]
		switch {
		case text != "" && text[0] < mc.OperandMark && (c == '\\' || c == '$' && text[0] == '$'):
			c, text = text[0], text[1:]
		case c == '$':
			var name string
			name, text = cutOperandName(text)
			i := in.operandIndex(name)
			if i < 0 {
				in.Errorf("has $%s in its assembly string, but no operand of that name", name).
					Notef("its operands are %s", in.operandNames())
				return ""
			}
			spelled[i], c = true, mc.OperandMark+byte(i)
		case c >= mc.OperandMark:
			in.Errorf("has a character that is not ASCII in its assembly string")
			return ""
		}
		out = append(out, c)
	}
	if !in.Desc.Is(mc.Pseudo) {
		in.checkSpelled(out, spelled)
	}
	return string(out)
}

func (in *Instruction) checkSpelled(template []byte, spelled [mc.MaxOperands]bool) {
	if len(template) == 0 {
		in.Errorf("has an empty assembly string").Notef(`write the mnemonic, a tab, then {AT&T operands|Intel operands}`)
		return
	}
	for i, o := range in.Operands {
		if !spelled[i] && (o.Tie < 0 || !spelled[o.Tie]) && !o.IsTiedInput() {
			in.Errorf("leaves $%s out of its assembly string, so it could not be assembled", o.Name).
				Notef("name it in both dialects, or tie it to a result")
		}
	}
}

// cutOperandName splits "name rest" or "{name}rest".
func cutOperandName(text string) (name, rest string) {
	if inside, ok := strings.CutPrefix(text, "{"); ok {
		name, rest, _ = strings.Cut(inside, "}")
		return name, rest
	}
	rest = strings.TrimLeftFunc(text, func(c rune) bool {
		return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
	})
	return text[:len(text)-len(rest)], rest
}
