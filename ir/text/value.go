package text

import (
	"encoding/binary"
	"slices"
	"strings"
	"unsafe"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/reading"
)

// value reads an operand of type t. It is quick for a short number, with or without a %.
func (p *parser) value(t *ir.Type) *ir.Value {
	if p.ch == '%' && p.depth == 0 {
		x := p.window(p.pos + 1)
		if n, count := leadingDigits(x); count > 0 && n < uint64(len(p.locals.numbered)) {
			if v := p.locals.numbered[n]; v != nil && v.Type() == t {
				p.land(p.pos+1+count, byteAt(x, count))
				return v
			}
		}
	} else if x := p.window(p.pos); isDigit(p.ch) && t.IsInt() {
		if n, count := leadingDigits(x); count > 0 && byteClasses[byteAt(x, count)] < nameByte {
			p.land(p.pos+count, byteAt(x, count))
			return p.ints.Int(t, int64(n))
		}
	}
	return p.anyValue(t)
}

// typedValue reads a type and a value of it.
func (p *parser) typedValue() *ir.Value {
	x := p.window(p.pos)
	word := p.keywords.typeWord(x)
	if after := x >> (8 * word.size & 63); word.isAt(x) && byte(after) == ' ' && startsOperand(byte(after>>8)) {
		p.pos, p.ch = p.pos+word.size+1, byte(after>>8)
		return p.value(word.typ)
	}
	return p.value(p.anyType())
}

func (p *parser) anyValue(t *ir.Type) *ir.Value {
	start := p.pos
	var v *ir.Value
	switch {
	case p.ch == '%':
		if p.function == nil || p.depth > 0 {
			p.failLocalInConstant()
		}
		return p.function.local(t)
	case p.ch == '@':
		v = p.global(t)
	case t.IsInt() && (isDigit(p.ch) || p.ch == '-'):
		return p.integer(t)
	case t == ir.MetadataType && p.function != nil && p.depth == 0:
		return p.metadata().AsOperand()
	default:
		v = p.constant(t)
		if c := v.AsConstant(); c != nil {
			p.check(start, c.Check())
		}
	}
	if v.Type() != t {
		p.failAt(start, "this has type %s, but %s is expected", v.Type(), t)
	}
	return v
}

func (p *parser) global(t *ir.Type) *ir.Value {
	start := p.pos
	id := p.ident()
	if g := p.file.global(id); g != nil {
		return g.AsValue()
	}
	if p.skeleton == nil {
		p.failAt(start, "@%s is not defined", id)
	}
	return p.skeleton.forwardGlobal(id, t, start)
}

// constant reads any constant but a global or a decimal integer. It may turn out not to have type t.
func (p *parser) constant(t *ir.Type) *ir.Value {
	switch p.ch {
	case '{', '[', '<':
		p.descend()
		v := p.aggregate(t)
		p.depth--
		return v
	case '(':
		if p.atNestedInstruction() {
			p.failNested(p.pos)
		}
	case 'c':
		if p.at(p.pos+1) == '"' {
			text := p.stringAt(p.pos + 1)
			return ir.ConstData(ir.ArrayType(len(text), ir.I8), unsafe.Slice(unsafe.StringData(text), len(text)))
		}
	case 'u', 's':
		if t.IsInt() && strings.HasPrefix(p.src[p.pos+1:], "0x") {
			return p.hexInteger(t)
		}
	}
	if isDigit(p.ch) || p.ch == '-' || p.ch == '+' {
		return p.float(t)
	}
	word := p.word()
	if v := p.simpleConstant(word, t); v != nil {
		p.take(word)
		return v
	}
	p.descend()
	v := p.compoundConstant(word, t)
	p.depth--
	return v
}

func (p *parser) simpleConstant(word string, t *ir.Type) *ir.Value {
	switch word {
	case "null":
		if !t.IsPointer() {
			p.failAt(p.pos, "null is a pointer, but %s is expected", t)
		}
		return ir.Zero(t)
	case "true":
		return p.ints.Int(ir.I1, 1)
	case "false":
		return ir.Zero(ir.I1)
	case "zeroinitializer":
		return ir.Zero(t)
	case "undef":
		return ir.Undef(t)
	case "poison":
		return ir.Poison(t)
	case "none":
		return ir.Zero(ir.Token)
	}
	return nil
}

func (p *parser) compoundConstant(word string, t *ir.Type) *ir.Value {
	start := p.pos
	switch word {
	case "splat":
		p.take(word)
		return ir.ConstSplat(t, p.operandList(1, 1)[0])
	case "ptrauth":
		p.take(word)
		return ir.ConstPtrAuth(p.operandList(2, 5)...)
	case "blockaddress":
		fn, label := p.blockAddressOperands()
		return p.blockAddress(fn, label, t, start)
	case "dso_local_equivalent", "no_cfi":
		if p.take(word); p.ch != '@' {
			p.expected("a function")
		}
		if word == "no_cfi" {
			return ir.ConstNoCFI(p.global(t))
		}
		return ir.ConstDSOLocalEquivalent(p.global(t))
	}
	op := p.keyword().op
	if op == ir.OpInvalid {
		p.expected("a value of type " + t.String())
	}
	p.take(word)
	return p.expression(op, start)
}

// operandList reads typed constants in parentheses. They are valid until the next value is read.
func (p *parser) operandList(least, most int) []*ir.Value {
	start := p.pos
	p.expect('(')
	operands := p.valuesUntil(')')
	if len(operands) < least || len(operands) > most {
		p.failAt(start, "this constant cannot have %d operands", len(operands))
	}
	return operands
}

func (p *parser) valuesUntil(closer byte) []*ir.Value {
	base := len(p.values)
	for p.more(closer, len(p.values) == base) {
		v := p.typedValue()
		p.values = append(p.values, v)
	}
	return reading.Pop(&p.values, base)
}

// flags reads those of an operation's flags that are at the cursor.
func (p *parser) flags(allowed ir.Flags) ir.Flags {
	var flags ir.Flags
	for allowed != 0 && p.ch >= 'a' && !p.atCommonType() {
		kw := p.keyword()
		if kw.flags&allowed == 0 {
			break
		}
		flags |= kw.flags
		p.take(kw.text)
	}
	if flags&ir.FlagInBounds != 0 {
		flags &^= ir.FlagNUSW
	}
	return flags
}

func (p *parser) predicate(op ir.Opcode) ir.Predicate {
	if kw := p.keyword(); op == ir.OpICmp && kw.icmp != 0 {
		p.take(kw.text)
		return kw.icmp
	}
	lookup := func(word string) (ir.Predicate, bool) { return ir.LookupPredicate(op, word) }
	return expectKeyword(&p.scanner, lookup, "a predicate of "+op.String())
}

// expression reads a constant expression after its opcode. It takes the operations of LLVM 15, which had more.
func (p *parser) expression(op ir.Opcode, start int) *ir.Value {
	flags := p.flags(op.AllowedFlags())
	var predicate ir.Predicate
	if op == ir.OpICmp || op == ir.OpFCmp {
		predicate = p.predicate(op)
	}
	if p.ch != '(' && !p.atWord("inrange") {
		p.failNested(start)
	}
	switch {
	case op.IsCast():
		p.expect('(')
		x := p.typedValue()
		p.expectWord("to")
		t := p.typ()
		p.expect(')')
		if op == ir.OpBitCast && t == x.Type() { // between typed pointers
			return x
		}
		return ir.ConstExpr(op, t, flags, x)
	case op.IsBinary() || op == ir.OpFNeg || op == ir.OpInsertElement:
		operands := p.operandList(1, 3)
		return ir.ConstExpr(op, operands[0].Type(), flags, operands...)
	}
	switch op {
	case ir.OpGetElementPtr:
		return p.constantGEP(flags)
	case ir.OpICmp, ir.OpFCmp:
		operands := p.operandList(2, 2)
		return ir.ConstCompare(predicate, operands[0], operands[1])
	case ir.OpSelect:
		operands := p.operandList(3, 3)
		return ir.ConstExpr(op, operands[1].Type(), flags, operands...)
	case ir.OpExtractElement:
		operands := p.operandList(2, 2)
		return ir.ConstExpr(op, operands[0].Type().Scalar(), flags, operands...)
	case ir.OpShuffleVector:
		operands := p.operandList(3, 3)
		return ir.ConstShuffle(operands[0], operands[1], p.maskOf(nil, operands[2], start))
	}
	p.failAt(start, "%s cannot be a constant expression, and instructions do not nest", op)
	return nil
}

// maskOf appends the lanes that a shufflevector's mask operand picks.
func (p *parser) maskOf(mask []int32, v *ir.Value, start int) []int32 {
	mask, err := reading.AppendMask(mask, v)
	p.check(start, err)
	return mask
}

func (p *parser) constantGEP(flags ir.Flags) *ir.Value {
	var low, high int64
	inRange := p.acceptWord("inrange")
	if inRange {
		p.expect('(')
		low = p.signedNumber()
		p.expect(',')
		high = p.signedNumber()
		p.expect(')')
	}
	p.expect('(')
	source, base := p.typ(), len(p.values)
	for p.more(')', false) {
		p.acceptWord("inrange") // the marker of LLVM 18 and older, which is only a hint
		v := p.typedValue()
		p.values = append(p.values, v)
	}
	operands := reading.Pop(&p.values, base)
	if len(operands) == 0 {
		p.failAt(p.pos, "getelementptr needs a base pointer")
	}
	v := ir.ConstGEP(source, flags, operands[0], operands[1:]...)
	if inRange {
		v.AsConstant().SetInRange(low, high)
	}
	return v
}

func (p *parser) blockAddressOperands() (fn, label ident) {
	p.expectWord("blockaddress")
	if p.expect('('); p.ch != '@' {
		p.expected("a function")
	}
	fn = p.ident()
	if p.expect(','); p.ch != '%' {
		p.expected("a block")
	}
	label = p.ident()
	p.expect(')')
	return fn, label
}

func (p *parser) blockAddress(fn, label ident, t *ir.Type, start int) *ir.Value {
	if p.skeleton != nil {
		return p.skeleton.forwardAddress(fn, label, t, start)
	}
	if g := p.file.global(fn); g != nil {
		if c := p.file.addresses[g.AsFunction()][label]; c != nil {
			return c.AsValue()
		}
	}
	p.failAt(start, "blockaddress cannot be used here")
	return nil
}

func (p *parser) aggregate(t *ir.Type) *ir.Value {
	start, opener, packed := p.pos, p.ch, p.atPackedStruct()
	switch {
	case t.IsStruct() && packed == t.IsPacked() && (packed || opener == '{'):
		p.accept('<')
		p.expect('{')
		v := ir.ConstAggregate(t, p.valuesUntil('}')...)
		if packed {
			p.expect('>')
		}
		return v
	case t.IsArray() && opener == '[', t.Kind() == ir.TypeVector && opener == '<':
		p.expect(opener)
		closer := opener + 2 // in ASCII, for both kinds of bracket
		if ir.IsDataElement(t.Elem()) {
			return p.packedElements(t, closer)
		}
		return ir.ConstAggregate(t, p.valuesUntil(closer)...)
	}
	p.failAt(start, "expected a value of type %s, which is not written with these brackets", t)
	return nil
}

// packedElements reads a list of simple numbers into bytes. If the list holds anything else, it reads it again as values.
func (p *parser) packedElements(t *ir.Type, closer byte) *ir.Value {
	const leastText = len("i8 0,")
	start, size := p.pos, t.Elem().Bits()/8
	data := make([]byte, 0, size*min(t.Len(), (len(p.src)-start)/leastText+1)+8)
	for p.more(closer, len(data) == 0) {
		bits, ok := uint64(0), p.typ() == t.Elem()
		if ok {
			bits, ok = p.numberBits(t.Elem())
		}
		if !ok {
			p.seek(start)
			return ir.ConstAggregate(t, p.valuesUntil(closer)...)
		}
		data = binary.LittleEndian.AppendUint64(data, bits)[:len(data)+size]
	}
	if len(data)/size != t.Len() {
		p.failAt(start, "%d elements do not make a %s", len(data)/size, t)
	}
	return ir.ConstData(t, slices.Clip(data))
}
