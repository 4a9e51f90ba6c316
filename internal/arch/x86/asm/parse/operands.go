package parse

import (
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/mc"
)

// operand is an operand as it was written. With no kind, it is only a word in braces.
type operand struct {
	kind mc.OperandKind
	reg  mc.Reg
	mem  mc.Mem
	// value is the immediate or the displacement. If it is known already it is number, which is otherwise zero.
	value  assembler.Expr
	number int64
	known  bool
	// bare says that it is just an expression, which may be the target of a branch.
	bare bool
	star bool
	// size is the bytes of memory that Intel syntax gave, or zero.
	size int
	word string
	decorations
}

// decorations are what EVEX adds in braces.
type decorations struct {
	mask    mc.Reg
	zeroing bool
	// broadcast is the n of {1ton}, or anyBroadcast.
	broadcast int
}

const anyBroadcast = -1

// isNameable leaves out the registers that are only implicit, whose names are free for symbols.
func isNameable(r mc.Reg) bool { return r < isa.EFLAGS || r > isa.SSP }

func (p *Parser) readOperands() {
	a := p.a
	p.written = p.written[:0]
	for more := !a.AtEnd(); more; more = a.Accept(',') {
		if len(p.written) > mc.MaxOperands {
			a.Fail("there are too many operands")
		}
		p.written = append(p.written, operand{})
		o := &p.written[len(p.written)-1]
		switch {
		case a.Peek() == '{':
		case p.dialect == isa.Intel:
			p.intelOperand(o)
		default:
			p.attOperand(o)
		}
		o.number, o.known = a.Known(o.value)
		for a.Accept('{') {
			p.decorate(&p.written[len(p.written)-1])
		}
	}
	if !a.AtEnd() {
		a.Fail("unexpected %q", a.Rest())
	}
}

func (p *Parser) decorate(o *operand) {
	a := p.a
	a.Accept('%')
	word := strings.ToLower(a.Word())
	if a.Accept('-') {
		word += "-" + strings.ToLower(a.Word())
	}
	count, isBroadcast := strings.CutPrefix(word, "1to")
	switch reg := p.registerNamed(word); {
	case strings.HasSuffix(word, "sae") && o.kind == mc.NoOperand && o.word == "":
		o.word = "{" + word + "}"
	case strings.HasSuffix(word, "sae"): // GCC's Intel syntax has no comma before it
		p.written = append(p.written, operand{word: "{" + word + "}"})
	case word == "z":
		o.zeroing = true
	case isBroadcast && o.broadcast <= 0:
		if o.broadcast, _ = strconv.Atoi(count); o.broadcast <= 0 {
			a.Fail("expected a number of lanes after 1to")
		}
	case reg != 0 && o.mask == 0:
		o.mask = reg
	default:
		a.Fail("unexpected {%s}", word)
	}
	a.Expect('}')
}

// namedRegister reads the name of a register.
func (p *Parser) namedRegister() mc.Reg {
	a := p.a
	start, name := a.Mark(), a.Word()
	if equalFold(name, "st") && a.Accept('(') {
		name = "st(" + a.Word() + ")"
		a.Expect(')')
	}
	reg := p.registerNamed(name)
	if reg == 0 {
		a.Rewind(start)
		a.Fail("there is no register %q", name)
	}
	return reg
}

func (p *Parser) attOperand(o *operand) {
	a := p.a
	if o.star = a.Accept('*'); a.Accept('$') {
		o.kind, o.value = mc.Immediate, a.Expr()
		return
	}
	if a.Accept('%') {
		if o.kind, o.reg = mc.Register, p.namedRegister(); !a.Accept(':') {
			return
		}
		o.mem.Segment = o.reg
	}
	if o.kind = mc.Memory; !p.atATTRegisters() {
		o.value = a.Expr()
	}
	if !a.Accept('(') {
		o.bare = o.mem.Segment == 0 && !o.star
		return
	}
	if a.Accept('%') {
		o.mem.Base = p.namedRegister()
	}
	if a.Accept(',') {
		if a.Accept('%') {
			o.mem.Index = p.namedRegister()
		}
		if a.Accept(','); a.Peek() != ')' {
			o.mem.Scale = p.scale(a.Constant())
		}
	}
	a.Expect(')')
}

// atATTRegisters tells the brackets of an address from those of an expression.
func (p *Parser) atATTRegisters() bool {
	start := p.a.Mark()
	found := p.a.Accept('(') && (p.a.Peek() == '%' || p.a.Peek() == ',')
	p.a.Rewind(start)
	return found
}

func (p *Parser) scale(n int64) uint8 {
	if n != 1 && n != 2 && n != 4 && n != 8 {
		p.a.Fail("a scale must be 1, 2, 4 or 8")
	}
	return uint8(n)
}

func (p *Parser) atIntelRegister() bool {
	defer p.a.Rewind(p.a.Mark())
	return p.a.Accept('%') || p.registerNamed(p.a.Word()) != 0
}

func (p *Parser) intelRegister() mc.Reg {
	p.a.Accept('%')
	return p.namedRegister()
}

// intelSum is the state of an Intel operand, which is a sum of registers, numbers and symbols.
type intelSum struct {
	*operand
	isMemory, isOffset bool
	depth              int
}

func (p *Parser) intelOperand(o *operand) {
	a := p.a
	if start := a.Mark(); p.atIntelRegister() {
		if o.kind, o.reg = mc.Register, p.intelRegister(); a.Peek() != ':' {
			return
		}
		a.Rewind(start)
	}
	sum := intelSum{operand: o}
	p.intelTerms(&sum)
	_, known := a.Known(o.value)
	o.kind, o.bare = mc.Memory, !sum.isMemory && o.size == 0
	if !sum.isMemory && (sum.isOffset || known || o.bare && !o.value.IsAddress()) {
		o.kind = mc.Immediate
	}
	m := &o.mem
	isVector := func(r mc.Reg) bool { return p.Set.Reg(r).Bits > 64 }
	if m.Scale <= 1 && (m.Index == isa.RSP || m.Index == isa.ESP || isVector(m.Base) || m.Base == isa.RIZ) {
		m.Base, m.Index = m.Index, m.Base
	}
}

func (p *Parser) intelTerms(sum *intelSum) {
	const deepest = 4
	a := p.a
	for {
		p.intelKeywords(sum)
		switch {
		case a.Accept('['):
			if sum.depth++; sum.depth > deepest {
				a.Fail("there are too many brackets")
			}
			sum.isMemory = true
			p.intelTerms(sum)
			a.Expect(']')
			sum.depth--
		case p.atIntelRegister():
			reg, scale := p.intelRegister(), int64(0)
			if a.Accept('*') {
				scale = p.number(a.Term(nil))
			}
			p.addRegister(sum, reg, scale)
		default:
			if term := a.Term(p.atIntelRegister); a.Accept('*') {
				p.addRegister(sum, p.intelRegister(), p.number(term))
			} else {
				sum.value = a.Combine(sum.value, "+", term)
			}
		}
		if c := a.Peek(); c != '-' && c != '[' && !a.Accept('+') {
			return
		}
	}
}

func (p *Parser) number(e assembler.Expr) int64 {
	n, _ := p.a.Known(e)
	return int64(p.scale(n))
}

func (p *Parser) addRegister(sum *intelSum, reg mc.Reg, scale int64) {
	switch m := &sum.mem; {
	case sum.depth == 0:
		p.a.Fail("a register in an address must be in brackets")
	case scale == 0 && m.Base == 0:
		m.Base = reg
	case m.Index == 0:
		m.Index, m.Scale = reg, uint8(scale)
	default:
		p.a.Fail("an address can have only a base and an index")
	}
}

// intelKeywords reads the words that may come before a term: sizes, offset and segments.
func (p *Parser) intelKeywords(sum *intelSum) {
	a := p.a
	for {
		start := a.Mark()
		a.Accept('%')
		word := strings.ToLower(a.Word())
		after := a.Mark()
		if a.Accept(':') {
			if word != "flat" {
				a.Rewind(start)
				sum.mem.Segment, sum.isMemory = p.intelRegister(), true
				a.Expect(':')
			}
			continue
		}
		switch next := strings.ToLower(a.Word()); {
		case next == "bcst":
			sum.broadcast = anyBroadcast
			fallthrough
		case next == "ptr":
			sum.size = p.sizeNamed(word)
		case word == "offset" && (next != "" || a.Peek() == '(' || a.Peek() == '"'), word == "short" && next != "":
			sum.isOffset = word == "offset"
			a.Rewind(after)
		default:
			a.Rewind(start)
			return
		}
	}
}

func (p *Parser) sizeNamed(word string) int {
	switch word {
	case "fword":
		return 6
	case "mmword":
		return 8
	case "xword":
		return 10
	case "oword":
		return 16
	}
	for _, size := range [...]int{8, 4, 1, 16, 2, 32, 64, 10} {
		if syntax.SizeKeyword(size) == word {
			return size
		}
	}
	p.a.Fail("%q is not a size of memory", word)
	return 0
}
