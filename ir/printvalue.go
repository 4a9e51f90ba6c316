package ir

import (
	"fmt"
	"math"
	"strconv"
)

func (p *printer) typedOperand(v *Value) {
	if v != nil {
		p.typ(v.typ)
		p.text(" ")
	}
	p.operand(v)
}

func (p *printer) typedOperands(uses []Use) {
	for i := range uses {
		p.comma(i)
		p.typedOperand(uses[i].value)
	}
}

func (p *printer) operand(v *Value) {
	switch {
	case v == nil:
		p.text("<null operand>")
	case v.IsLocal():
		p.out = p.locals.appendName(append(p.out, '%'), v)
	case v.kind >= KindInt:
		p.constant(v.AsConstant())
	case v.kind == KindMetadata:
		p.metadata(v.AsMetadata())
	case v.kind == KindInlineAsm:
		asm := v.AsInlineAsm()
		p.text("asm")
		p.keywordIf(asm.SideEffect, "sideeffect")
		p.keywordIf(asm.AlignStack, "alignstack")
		p.keywordIf(asm.IntelDialect, "inteldialect")
		p.keywordIf(asm.Unwind, "unwind")
		p.out = appendQuoted(append(appendQuoted(append(p.out, ' '), asm.Text), ", "...), asm.Constraints)
	default:
		p.globalName(v.AsGlobal())
	}
}

var constantWords = [...]string{
	KindNull: "null", KindZero: "zeroinitializer", KindUndef: "undef", KindPoison: "poison", KindNone: "none",
	KindSplat: "splat", KindDSOLocalEquivalent: "dso_local_equivalent", KindNoCFI: "no_cfi", KindPtrAuth: "ptrauth",
}

func (p *printer) constant(c *Constant) {
	switch c.kind {
	case KindInt:
		if x, ok := c.IntValue(); !ok {
			p.out = c.BigInt().Append(p.out, 10)
		} else if c.typ == I1 {
			p.out = strconv.AppendBool(p.out, x != 0)
		} else {
			p.number(x)
		}
	case KindFloat:
		p.float(c)
	case KindData, KindAggregate:
		p.aggregate(c)
	case KindExpr:
		p.expression(c)
	case KindBlockAddress:
		p.text("blockaddress(")
		p.operand(c.Operand(0))
		p.text(", " + p.blockLabel(c) + ")")
	case KindSplat, KindPtrAuth:
		p.text(constantWords[c.kind] + " (")
		p.typedOperands(c.ops)
		p.text(")")
	case KindDSOLocalEquivalent, KindNoCFI:
		p.text(constantWords[c.kind] + " ")
		p.operand(c.Operand(0))
	default:
		p.text(constantWords[c.kind])
	}
}

func (p *printer) float(c *Constant) {
	low, high := c.FloatBits()
	switch c.typ.kind {
	case TypeHalf:
		p.out = fmt.Appendf(p.out, "0xH%04X", low)
	case TypeBFloat:
		p.out = fmt.Appendf(p.out, "0xR%04X", low)
	case TypeX86FP80:
		p.out = fmt.Appendf(p.out, "0xK%04X%016X", high, low)
	case TypeFP128:
		p.out = fmt.Appendf(p.out, "0xL%016X%016X", low, high)
	case TypePPCFP128:
		p.out = fmt.Appendf(p.out, "0xM%016X%016X", low, high)
	default:
		x, _ := c.FloatValue()
		short := strconv.FormatFloat(x, 'e', 6, 64)
		if again, _ := strconv.ParseFloat(short, 64); again == x && !math.IsInf(x, 0) {
			p.text(short)
		} else {
			p.out = fmt.Appendf(p.out, "0x%X", math.Float64bits(x))
		}
	}
}

func (p *printer) aggregate(c *Constant) {
	t, n := c.typ, len(c.ops)
	opener, closer := "[", "]"
	switch {
	case t.IsVector():
		opener, closer = "<", ">"
	case t.IsStruct() && n == 0:
		p.text("zeroinitializer")
		return
	case t.packed:
		opener, closer = "<{ ", " }>"
	case t.IsStruct():
		opener, closer = "{ ", " }"
	case c.kind == KindData && t.elem == I8:
		p.out = appendQuoted(append(p.out, 'c'), c.Data())
		return
	}
	if c.kind == KindData {
		n = t.Len()
	}
	p.text(opener)
	for i := range n {
		p.comma(i)
		p.typedOperand(c.Element(i))
	}
	p.text(closer)
}

func (p *printer) expression(c *Constant) {
	p.out = c.Flags().appendTo(append(p.out, c.op.String()...))
	p.keywordIf(c.op == OpICmp || c.op == OpFCmp, c.Predicate().String())
	if start, end, ok := c.InRange(); ok {
		p.out = fmt.Appendf(p.out, " inrange(%d, %d)", start, end)
	}
	p.text(" (")
	if c.op == OpGetElementPtr {
		p.typ(c.SourceType())
		p.text(", ")
	}
	p.typedOperands(c.ops)
	if c.op.IsCast() {
		p.text(" to ")
		p.typ(c.typ)
	} else if c.op == OpShuffleVector {
		p.mask(c.typ, c.Mask())
	}
	p.text(")")
}

func (p *printer) mask(result *Type, mask []int32) {
	p.text(", ")
	p.typ(result.WithScalar(I32))
	uniform := len(mask) > 0 && mask[0] <= 0
	for _, lane := range mask {
		uniform = uniform && lane == mask[0]
	}
	if uniform {
		p.keywordIf(mask[0] == 0, "zeroinitializer")
		p.keywordIf(mask[0] < 0, "poison")
		return
	}
	p.text(" <")
	for i, lane := range mask {
		if p.comma(i); lane < 0 {
			p.text("i32 poison")
		} else {
			p.text("i32 ")
			p.number(int64(lane))
		}
	}
	p.text(">")
}

// blockLabel returns the name of the block of a blockaddress, reading its function if need be.
func (p *printer) blockLabel(address *Constant) string {
	if label, ok := p.labels[address]; ok {
		return label
	}
	p.labels[address] = "%<badref>"
	f, _ := address.BlockAddress()
	if f == nil || f.IsDeclaration() {
		return p.labels[address]
	}
	body := f.body
	if p.locals.body != nil && p.locals.body.function == f {
		body = p.locals.body
	} else if body == nil {
		body = &Body{}
		if err := f.module.NewBodyReader().Read(f, body); err != nil {
			p.err = err
		}
	}
	var names numbering
	names.reset(body)
	for block := body.first; block != nil; block = block.next {
		if block.address != nil {
			p.labels[block.address] = string(names.appendName([]byte{'%'}, &block.Value))
		}
	}
	return p.labels[address]
}
