package text

import (
	"cmp"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/reading"
)

const maxAddrSpace = 1<<24 - 1

// typ reads a type.
func (p *parser) typ() *ir.Type {
	x := p.window(p.pos)
	word := p.keywords.typeWord(x)
	if !word.isAt(x) {
		return p.anyType()
	}
	switch end := p.pos + word.size; byteAt(x, word.size) {
	case ',':
		p.pos, p.ch = end, ','
		return word.typ
	case ' ':
		if c := byteAt(x, word.size+1); startsOperand(c) {
			p.pos, p.ch = end+1, c
			return word.typ
		}
	case '\n':
		if next := p.window(end); next&0xFFFFFF == newLine && startsOperand(byteAt(next, 3)) {
			p.pos, p.ch = end+3, byteAt(next, 3)
			return word.typ
		}
	}
	return p.anyType()
}

// startsOperand reports whether c, after a type, is surely no part of it.
func startsOperand(c byte) bool {
	return c == '%' || isDigit(c) || c == '@' || c == 'n' || c == '[' || c == '-'
}

func (p *parser) anyType() *ir.Type {
	var t *ir.Type
	start := p.pos
	if p.ch == '<' {
		t = p.angledType()
	} else if p.ch < 'a' || p.keyword().typ == nil {
		t = p.composedType()
	} else {
		t = p.keyword().typ
		if p.take(p.keyword().text); p.ch == 'a' && t == ir.Ptr {
			t = ir.PointerType(p.addrSpace(0))
		}
	}
	if p.ch == '(' || p.ch == '*' || p.ch == 'a' {
		return p.typeSuffixes(t, start)
	}
	return t
}

// typeSuffixes reads the parameter lists and stars after a type. A typed pointer such as i8*, which LLVM 14 and
// many front ends write, is read as ptr.
func (p *parser) typeSuffixes(t *ir.Type, start int) *ir.Type {
	for {
		switch {
		case p.ch == '(' && !p.atNestedInstruction():
			t = p.functionType(t)
			p.check(start, t.Check())
		case p.ch == '*' || p.ch == 'a' && p.atTypedAddrSpace():
			if t == ir.Void || t == ir.Label || t == ir.MetadataType {
				p.failAt(start, "%s* is not a type; write ptr", t)
			}
			t = ir.PointerType(p.addrSpace(0))
			p.expect('*')
		default:
			return t
		}
	}
}

func (p *parser) atTypedAddrSpace() bool {
	ahead := p.scanner
	if !ahead.acceptWord("addrspace") || !ahead.accept('(') {
		return false
	}
	ahead.take(ahead.word())
	return ahead.accept(')') && ahead.ch == '*'
}

// atNestedInstruction reports whether the cursor is at "(" and an opcode.
func (p *parser) atNestedInstruction() bool {
	start := p.scanner
	nested := p.accept('(') && p.keyword().op != ir.OpInvalid
	p.pos, p.ch = start.pos, start.ch
	return nested
}

// A recentVector is a short vector type, with its text.
type recentVector struct {
	low, high uint64
	typ       *ir.Type
}

// angledType reads a vector or a packed struct. Vector code names the same few types on every line.
func (p *parser) angledType() *ir.Type {
	// The shortest has eight bytes, so its closing bracket is in a window from the eighth.
	const shortest = len("<2 x i8>")
	low, high := p.window(p.pos), p.window(p.pos+shortest-1)
	closers := ((high ^ '>'*eachByte) - eachByte) &^ high & (0x80 * eachByte)
	high &= closers ^ (closers - 1)
	end := p.pos + shortest + bits.TrailingZeros64(closers)/8
	recent := &p.vectors[(low+high)*hashMultiplier>>59]
	if recent.typ != nil && recent.low == low && recent.high == high {
		p.seek(end)
		return recent.typ
	}
	start := p.pos
	t := p.composedType()
	if closers != 0 && t.IsVector() && start+strings.IndexAny(p.src[start:end], `>%;/"`) == end-1 {
		*recent = recentVector{low, high, t}
	}
	return t
}

// composedType reads a type that is more than a keyword.
func (p *parser) composedType() *ir.Type {
	start := p.pos
	switch p.ch {
	case '%':
		return p.namedType(p.ident(), start)
	case '[', '<', '{':
		p.descend()
		t := p.compoundType()
		p.depth--
		p.check(start, t.Check())
		return t
	case 'i':
		if width, end := p.digits(start + 1); end > start+1 {
			if end-start > 10 || width == 0 || width > ir.MaxIntBits {
				p.failAt(start, "an integer type must have from 1 to %d bits", ir.MaxIntBits)
			}
			p.seek(end)
			return ir.IntType(int(width))
		}
	}
	if !p.acceptWord("target") {
		p.expected("a type")
	}
	return p.targetType()
}

// addrSpace reads an optional addrspace(N).
func (p *parser) addrSpace(otherwise int) int {
	if !p.acceptWord("addrspace") {
		return otherwise
	}
	p.expect('(')
	var space int
	if start, layout := p.pos, p.module.Layout; p.ch != '"' {
		space = int(p.number(maxAddrSpace))
	} else {
		switch p.string() {
		case "A":
			space = layout.AllocaAddrSpace()
		case "G":
			space = layout.GlobalAddrSpace()
		case "P":
			space = layout.ProgramAddrSpace()
		default:
			p.failAt(start, `a symbolic address space must be "A", "G" or "P"`)
		}
	}
	p.expect(')')
	return space
}

// key returns a string that tells a number from any name, which cannot hold a zero byte.
func (id ident) key() string {
	if id.name == "" {
		return "\x00" + strconv.Itoa(id.number)
	}
	return id.name
}

func (p *parser) namedType(id ident, start int) *ir.Type {
	t := p.file.types.Get(id.key())
	if t == nil {
		if p.skeleton == nil {
			p.failAt(start, "the type %%%s is not defined", id)
		}
		t = ir.NewNamedStruct(id.name)
		*p.file.types.At(cmp.Or(t.Name(), id.key())) = t // the type has its own copy of the name, away from the source
		p.skeleton.forwardTypes[t] = start
	}
	return t
}

// atPackedStruct reports whether the cursor is at "<{".
func (p *parser) atPackedStruct() bool {
	ahead := p.scanner
	return ahead.accept('<') && ahead.ch == '{'
}

func (p *parser) compoundType() *ir.Type {
	if p.ch == '{' || p.atPackedStruct() {
		fields, packed := p.structFields()
		if packed {
			return ir.PackedStructType(fields...)
		}
		return ir.StructType(fields...)
	}
	closer, limit, build := byte(']'), uint64(math.MaxInt), ir.ArrayType
	if !p.accept('[') {
		p.expect('<')
		closer, build = '>', ir.VectorType
		if p.acceptWord("vscale") {
			p.expectWord("x")
			build = ir.ScalableVectorType
		}
	}
	n := p.number(limit)
	p.expectWord("x")
	t := build(int(n), p.typ())
	p.expect(closer)
	return t
}

// structFields reads { ... } or <{ ... }>. The fields are valid until the next type is read.
func (p *parser) structFields() (fields []*ir.Type, packed bool) {
	base := len(p.types)
	packed = p.accept('<')
	p.expect('{')
	for p.more('}', len(p.types) == base) {
		field := p.typ()
		p.types = append(p.types, field)
	}
	if packed {
		p.expect('>')
	}
	return reading.Pop(&p.types, base), packed
}

func (p *parser) functionType(result *ir.Type) *ir.Type {
	p.descend()
	t := p.signature(result, func() {})
	p.depth--
	return t
}

// signature reads a parameter list, and calls afterParam for whatever follows each type.
func (p *parser) signature(result *ir.Type, afterParam func()) *ir.Type {
	base := len(p.types)
	p.expect('(')
	for p.more(')', len(p.types) == base) {
		if p.acceptEllipsis() {
			p.expect(')')
			return ir.VariadicFunctionType(result, reading.Pop(&p.types, base)...)
		}
		param := p.typ()
		p.types = append(p.types, param)
		afterParam()
	}
	return ir.FunctionType(result, reading.Pop(&p.types, base)...)
}

func (p *parser) targetType() *ir.Type {
	p.descend()
	p.expect('(')
	name := p.string()
	var types []*ir.Type
	var ints []uint32
	for p.more(')', false) {
		if isDigit(p.ch) || ints != nil {
			ints = append(ints, uint32(p.number(math.MaxUint32)))
		} else {
			types = append(types, p.typ())
		}
	}
	p.depth--
	return ir.TargetType(name, types, ints)
}
