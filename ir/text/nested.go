package text

import (
	"strings"
)

func (p *parser) failLocalInConstant() {
	note := ""
	if p.function != nil {
		note = "instructions do not nest: compute the value with an instruction of its own, on an earlier line, and use its name"
	}
	start := p.pos
	p.failWithNote(start, note, "a constant can refer only to constants and the addresses of globals, not to %%%s", p.ident())
}

// failNested explains an instruction written at start as an operand, and shows the two lines to write instead.
func (p *parser) failNested(start int) {
	const message = "instructions do not nest: an operand names the result of an earlier instruction"
	if p.function == nil {
		p.failAt(start, "an instruction cannot be part of a constant; a constant expression has its operands in parentheses")
	}
	lineEnd := p.find(';', start, p.find('\n', start, len(p.src)))
	inner, rest := p.src[start:lineEnd], ""
	if p.src[start] == '(' {
		end := min(p.skipBrackets(start), lineEnd)
		inner, rest = strings.TrimSuffix(p.src[start+1:end], ")"), p.src[end:lineEnd]
	} else if op, _, _ := strings.Cut(inner, " "); p.keywords.lookup(op).op.IsBinary() {
		// With no parentheses, the inner instruction ends at its second comma.
		if parts := strings.SplitN(inner, ",", 3); len(parts) == 3 {
			inner, rest = parts[0]+","+parts[1], ","+parts[2]
		}
	}
	outer := p.src[p.function.start:start] + "%" + temporaryName + rest
	note := "write\n  %" + temporaryName + " = " + strings.TrimSpace(inner) + "\n  " + strings.TrimSpace(outer)
	p.failWithNote(start, note, message)
}

const temporaryName = "tmp"
