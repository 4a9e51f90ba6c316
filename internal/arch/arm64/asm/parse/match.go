package parse

import (
	"math/bits"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/arm64/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/encode"
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/mc"
)

// attempt is a form that is being matched, with the fields read so far.
type attempt struct {
	op   mc.Opcode
	word uint32
	// symbolic, if not nil, is the operand that holds value, by a relocation of that kind and variant.
	symbolic *mc.OperandDesc
	value    assembler.Expr
	kind     object.RelocKind
	variant  mc.Variant
}

// stop notes why a form does not match, and returns false.
func (p *Parser) stop(complaint string) bool {
	if at := p.a.Mark(); at > p.furthest {
		p.furthest, p.complaint = at, complaint
	}
	return false
}

func (p *Parser) mismatch() bool { return p.stop("no form of the instruction has these operands") }

func isWordByte(c byte) bool { return c == '.' || c-'0' <= 9 || c < mc.OperandMark && c|0x20-'a' < 26 }

// match reads the operands as those of one form, which has some more fixed bits.
func (p *Parser) match(op mc.Opcode, fixed uint32) bool {
	a := p.a
	p.attempt = attempt{op: op, word: format.Encoding(isa.Set.Desc(op).Encoding).Bits() | fixed}
	_, template, _ := strings.Cut(isa.Set.Syntax(op, 0), "\t")
	for at := 0; at < len(template); at++ {
		switch c := template[at]; {
		case c >= mc.OperandMark:
			if !p.operand(&isa.Set.Operands(op)[c-mc.OperandMark]) {
				return false
			}
		case c == ' ':
		case c == '#':
			a.Accept('#')
		case isWordByte(c):
			start := at
			for at+1 < len(template) && isWordByte(template[at+1]) {
				at++
			}
			if !p.keyword(template[start:at+1]) && (template[start:at+1] != "0.0" || !p.keyword("0")) {
				return p.mismatch()
			}
		case a.Accept(c):
		case c == ',' && strings.Contains(template[at:], "}") && a.Accept('-'):
			// A range such as {v0.4s - v3.4s} names only the last of the other registers.
			at += strings.LastIndexByte(template[at:at+strings.IndexByte(template[at:], '}')], ',')
		case p.variant == mc.TPOFF && template[at:] == ", lsl #12" && a.AtEnd():
			return true
		default:
			return p.mismatch()
		}
	}
	return a.AtEnd() || p.mismatch()
}

// keyword reads a word, if that comes next.
func (p *Parser) keyword(word string) bool {
	start := p.a.Mark()
	if strings.EqualFold(p.a.Word(), word) {
		return true
	}
	p.a.Rewind(start)
	return false
}

// register reads a register's name, up to any arrangement, if that comes next.
func (p *Parser) register() (mc.Reg, bool) {
	p.a.Peek()
	start := p.a.Mark()
	name, _, _ := strings.Cut(p.a.Word(), ".")
	reg, ok := LookupRegister(name)
	if ok {
		start += len(name)
	}
	p.a.Rewind(start)
	return reg, ok
}

func (p *Parser) operand(desc *mc.OperandDesc) bool {
	style := format.Style(desc.Style)
	switch {
	case style == format.Hidden:
		return true
	case desc.Kind == mc.Memory:
		return p.address(desc)
	case desc.Kind == mc.Register:
		start := p.a.Mark()
		reg, ok := p.register()
		if ok {
			p.word, ok = encode.Register(p.word, desc, reg)
		}
		if !ok {
			p.a.Rewind(start)
		}
		return ok || p.mismatch()
	}
	if p.symbolic != nil && style == format.OptionalShift {
		return p.a.AtEnd() || p.stop("the modifier gives the shift, so none may be written")
	}
	value, ok := p.immediate(desc)
	if !ok || p.symbolic == desc {
		return ok
	}
	p.word, ok = isa.Fields[desc.Field].Put(p.word, value)
	return ok || p.stop("the number is out of range for this instruction")
}

func (p *Parser) immediate(desc *mc.OperandDesc) (value int64, ok bool) {
	a, start := p.a, p.a.Mark()
	switch style := format.Style(desc.Style); style {
	case format.OptionalShift:
		if !a.Accept(',') {
			return 0, true
		}
		if !p.keyword("lsl") {
			return 0, p.mismatch()
		}
	case format.OptionalAmount:
		if a.AtEnd() {
			return 0, true
		}
	case format.Condition, format.Barrier, format.Prefetch, format.SystemRegister:
		if value, ok = syntax.ValueOf(style, a.Word()); ok {
			return value, true
		}
		if a.Rewind(start); style == format.Condition || style == format.SystemRegister {
			return 0, p.stop("unknown condition or system register")
		}
	case format.Float:
		return p.float()
	case format.ByteMask:
		if value, ok = p.number(desc); !ok {
			return 0, false
		}
		mask, ok := format.EncodeByteMask(uint64(value))
		return int64(mask), ok || p.stop("each byte of the number must be 0 or 0xff")
	}
	return p.number(desc)
}

func (p *Parser) float() (value int64, ok bool) {
	p.a.Accept('#')
	var text string
	if p.a.Accept('-') {
		text = "-"
	}
	text += p.a.Word()
	if sign := p.a.Peek(); strings.HasSuffix(strings.ToLower(text), "e") && (sign == '+' || sign == '-') {
		p.a.Accept(sign)
		text += string(sign) + p.a.Word()
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, p.mismatch()
	}
	n, ok := format.EncodeFloat(number)
	return int64(n), ok || p.stop("fmov cannot give this number")
}

// atRegister reports whether a register stands where an operand of that style is wanted. Compilers do not quote
// the names of symbols, so v1 after adrp is a symbol, and so is b1.count after a branch.
func (p *Parser) atRegister(style format.Style) bool {
	defer p.a.Rewind(p.a.Mark())
	name, _, dotted := strings.Cut(p.a.Word(), ".")
	_, ok := LookupRegister(name)
	return ok && style != format.Page && (style != format.Target || !dotted)
}

// number reads an expression. If its value is not known yet and the operand can hold a symbol, it becomes p.value.
func (p *Parser) number(desc *mc.OperandDesc) (value int64, ok bool) {
	a, style := p.a, format.Style(desc.Style)
	if p.atRegister(style) || a.AtEnd() || a.Peek() == '[' || a.Peek() == '{' || a.Peek() == ']' {
		return 0, p.mismatch()
	}
	if a.Accept('#'); a.Peek() == '=' {
		a.Fail("literal pools are not supported; use mov, or adrp and add")
	}
	var name string
	if a.Accept(':') {
		name = strings.ToLower(a.Word())
		a.Expect(':')
	}
	expr := a.Expr()
	if value, known := a.Known(expr); known && name == "" {
		return value, true
	}
	if style == format.Offset {
		style = format.Low12
	}
	matched := name == "" && (style == format.Target || style == format.Page)
	for _, m := range syntax.Modifiers {
		if m.Name == name && m.Style == style {
			p.variant, p.word, matched = m.Variant, p.word|uint32(m.Halfword)<<21, true
		}
	}
	p.symbolic, p.value = desc, expr
	p.kind, ok = encode.RelocKind(p.op, desc, p.word)
	return 0, ok && matched || p.stop("this operand must be a known number, or a symbol with a modifier that suits it")
}

func (p *Parser) address(desc *mc.OperandDesc) bool {
	a, style := p.a, format.Style(desc.Style)
	var m mc.Mem
	ok := a.Accept('[')
	if ok {
		m.Base, ok = p.register()
	}
	switch {
	case !ok:
	case style == format.Offset && a.Accept(']'):
	case style == format.Offset || style == format.PreIndex:
		if ok = a.Accept(','); ok {
			m.Disp, ok = p.number(desc)
		}
		ok = ok && a.Accept(']') && (style == format.Offset || a.Accept('!'))
	case style == format.PostRegister:
		if ok = a.Accept(']') && a.Accept(','); ok {
			m.Index, ok = p.register()
		}
	case style.WritesBack():
		if ok = a.Accept(']') && a.Accept(','); ok {
			m.Disp, ok = p.number(desc)
		}
	default:
		ok = a.Accept(',') && p.index(desc, &m) && a.Accept(']')
	}
	if !ok {
		return p.mismatch()
	}
	p.word, ok = encode.Address(p.word, desc, m)
	return ok || p.stop("the instruction cannot have this address")
}

// index reads an index register, and what is done to it.
func (p *Parser) index(desc *mc.OperandDesc, m *mc.Mem) (ok bool) {
	style := format.Style(desc.Style)
	if m.Index, ok = p.register(); !ok || !p.a.Accept(',') {
		return ok && style == format.Index
	}
	if ok = p.keyword(style.Extension()); !ok || p.a.Peek() == ']' {
		return ok && style != format.Index
	}
	shift, ok := p.number(desc)
	if shift == int64(bits.TrailingZeros16(desc.Bytes)) {
		m.Scale = uint8(desc.Bytes)
		return ok
	}
	return ok && shift == 0
}
