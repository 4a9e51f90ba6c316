package text

import (
	"math"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/debugschema"
	"github.com/lathe-ir/lathe/ir/internal/reading"
	"github.com/lathe-ir/lathe/ir/internal/spelling"
)

func (s *scanner) atNodeNumber() bool { return s.ch == '!' && isDigit(s.at(s.pos+1)) }

// nodeNumber takes "!N", which must be defined somewhere in the file.
func (p *parser) nodeNumber() int {
	start := p.pos
	n := int(p.numberAt(start+1, math.MaxInt32))
	if p.skeleton == nil && !p.file.hasNode(n) {
		p.failAt(start, "!%d is not defined", n)
	}
	return n
}

// metadataRef reads metadata without making the node that a number names.
func (p *parser) metadataRef() ir.MetadataRef {
	if p.atNodeNumber() {
		return internal.LazyRef(p.nodeNumber())
	}
	return p.metadata().Ref()
}

// expectNode checks that a node, and not a string or value, is at the cursor.
func (p *parser) expectNode() {
	if p.ch != '!' || p.at(p.pos+1) == '"' {
		p.expected("a metadata node")
	}
}

func (p *parser) node() *ir.Metadata {
	p.expectNode()
	return p.metadata()
}

// metadata reads a node, a string or a typed value.
func (p *parser) metadata() *ir.Metadata {
	start := p.pos
	switch {
	case p.ch != '!':
		return p.valueMetadata()
	case p.atNodeNumber():
		n := p.nodeNumber()
		if p.skeleton != nil {
			return p.skeleton.earlyNode(n, start)
		}
		return p.file.Node(n)
	case p.at(start+1) == '"':
		return ir.NewString(p.stringAt(start + 1))
	case strings.HasPrefix(p.src[start:], "!DIExpression("):
		return p.sharedExpression()
	case strings.HasPrefix(p.src[start:], "!DIArgList") && p.function != nil && p.depth == 0:
		return p.argList()
	}
	return p.inlineNode()
}

func (p *parser) valueMetadata() *ir.Metadata {
	start := p.pos
	t := p.typ()
	if t == ir.MetadataType || t == ir.Label {
		p.failAt(start, "metadata cannot wrap a value of type %s", t)
	}
	v := p.value(t)
	switch {
	case p.function != nil && p.depth == 0:
		return p.function.body.NewValueMetadata(v)
	case p.skeleton != nil:
		p.skeleton.keepUpdated(v)
	}
	return ir.NewValueMetadata(v)
}

func (p *parser) argList() *ir.Metadata {
	p.take("!DIArgList")
	p.expect('(')
	var values []*ir.Metadata
	for p.more(')', values == nil) {
		values = append(values, p.valueMetadata())
	}
	return ir.NewArgList(values...)
}

// sharedExpression reads an inline DIExpression. A module has few different ones, and uses them all the time.
func (p *parser) sharedExpression() *ir.Metadata {
	end := min(p.find(')', p.pos, len(p.src))+1, len(p.src))
	text := p.src[p.pos:end]
	if md := p.expressions[text]; md != nil {
		p.seek(end)
		return md
	}
	md := p.inlineNode()
	if !strings.ContainsAny(text, ";/") { // a comment could hold the parenthesis
		if p.expressions == nil {
			p.expressions = map[string]*ir.Metadata{}
		}
		p.expressions[text] = md
	}
	return md
}

// nodeDefinition reads what follows "!N =".
func (p *parser) nodeDefinition() ir.Metadata {
	distinct := p.acceptWord("distinct")
	p.readNode()
	p.lastNode.SetDistinct(distinct)
	return p.lastNode
}

func (p *parser) inlineNode() *ir.Metadata {
	p.readNode()
	return new(p.lastNode)
}

// readNode reads !{...} or !Class(...) into lastNode.
func (p *parser) readNode() {
	p.descend()
	if start := p.pos; p.ch == '!' && byteClasses[p.at(start+1)] != wordByte {
		p.expect('!')
		p.lastNode = *ir.NewTuple(p.operands()...)
	} else {
		class := p.metadataName()
		if known, _ := debugschema.Lookup(class); known == nil {
			p.failAt(start, "unknown kind of metadata node !%s", class)
		}
		node, err := internal.PackNode(class, p.fieldsOf(class))
		p.check(start, err)
		p.lastNode = node
	}
	p.depth--
}

func (p *parser) operands() []*ir.Metadata {
	p.expect('{')
	var operands []*ir.Metadata
	for p.more('}', operands == nil) {
		if p.acceptWord("null") {
			operands = append(operands, nil)
		} else {
			operands = append(operands, p.metadata())
		}
	}
	return operands
}

// fieldsOf returns a list that is valid until the next field is read.
func (p *parser) fieldsOf(class string) []ir.Field {
	base := len(p.fields)
	p.expect('(')
	for p.more(')', len(p.fields) == base) {
		var name string
		if class != "DIExpression" {
			if name = p.word(); name == "" {
				p.expected("the name of a field")
			}
			p.take(name)
			p.expect(':')
		}
		field := p.field(name)
		p.fields = append(p.fields, field)
	}
	return reading.Pop(&p.fields, base)
}

func (p *parser) field(name string) ir.Field {
	f := ir.Field{Name: name}
	switch {
	case p.ch == '!':
		f.Node = p.metadata()
	case p.ch == '"':
		f.Kind, f.Text = ir.FieldString, p.string()
	case p.ch == '{' && name == "operands":
		f.Kind, f.Node = ir.FieldList, ir.NewTuple(p.operands()...)
	case isDigit(p.ch) || p.ch == '-':
		p.numberField(&f)
	case p.acceptWord("null"):
	case p.acceptWord("true"):
		f.Kind, f.Int = ir.FieldBool, 1
	case p.acceptWord("false"):
		f.Kind = ir.FieldBool
	case p.ch >= 'A' && p.ch <= 'Z':
		p.symbolField(&f)
	default:
		f.Node = p.metadata()
	}
	return f
}

func (p *parser) numberField(f *ir.Field) {
	start := p.pos
	f.Kind = ir.FieldUint
	if p.ch == '-' {
		f.Kind = ir.FieldInt
	}
	if x, ok := p.smallInteger(); ok {
		if f.Int = uint64(x); p.ch == '|' {
			p.seek(start)
			p.symbolField(f)
		}
		return
	}
	text := p.src[start:p.span(start+1, digitByte)]
	f.Int = p.integer(ir.IntType(max(64, 4*len(text)))).AsConstant().Word(0)
	if text != strconv.FormatUint(f.Int, 10) && text != strconv.FormatInt(int64(f.Int), 10) {
		f.Kind, f.Text = ir.FieldSymbol, text // an enumerator wider than 64 bits
	}
}

// symbolField reads named constants and numbers joined by "|".
func (p *parser) symbolField(f *ir.Field) {
	f.Kind, f.Int = ir.FieldSymbol, 0
	for more := true; more; more = p.accept('|') {
		word := p.word()
		if isDigit(p.ch) {
			f.Int |= p.number(math.MaxUint32)
		} else {
			f.Int |= expectKeyword(&p.scanner, spelling.LookupDebugSymbol, "a DWARF or debug-info constant")
		}
		if f.Text != "" {
			f.Text += " | "
		}
		f.Text += word
	}
}
