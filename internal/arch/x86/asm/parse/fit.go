package parse

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/mc"
)

// fit walks a form's template beside the written operands. If they agree, it leaves the instruction in p.trial.
func (p *Parser) fit(op mc.Opcode, spelled spelling, operands []operand) bool {
	in, descs := p.trial, p.Set.Operands(op)
	in.Reset(p.Set, op)
	in.Prefixes = p.prefixes
	for range descs {
		in.Add(mc.Operand{})
	}
	if spelled.operand >= 0 {
		*in.Operand(spelled.operand) = mc.ImmOp(int64(spelled.value), descs[spelled.operand].Type)
	}
	if len(operands) == 0 && len(descs) > 0 && p.fitBareString(descs) {
		return true
	}
	for _, rest := cutMnemonic(p.Set.Syntax(op, p.dialect)); rest != ""; {
		var piece string
		piece, rest = cutOperand(rest)
		if piece == "" || len(piece) == 1 && int(piece[0]) == mc.OperandMark+spelled.operand {
			continue
		}
		if len(operands) == 0 || !p.fitPiece(piece, &operands[0]) {
			return false
		}
		operands = operands[1:]
	}
	for i := range descs {
		if d, o := &descs[i], in.Operand(i); o.Kind() == mc.NoOperand && d.Tie >= 0 {
			*o = in.Operand(int(d.Tie)).WithType(d.Type)
		}
	}
	return len(operands) == 0
}

// fitBareString supplies the operands of a string instruction that was written without them.
func (p *Parser) fitBareString(descs []mc.OperandDesc) bool {
	for i, d := range descs {
		base := stringRegister(d.Style)
		if base == 0 {
			return false
		}
		*p.trial.Operand(i) = mc.MemOp(mc.Mem{Base: base}, d.Type)
	}
	return true
}

func stringRegister(style uint8) mc.Reg {
	switch style {
	case format.StyleSource:
		return isa.RSI
	case format.StyleDestination:
		return isa.RDI
	}
	return 0
}

// fitPiece matches one operand of a template, with any star before it and braces after it.
func (p *Parser) fitPiece(piece string, o *operand) bool {
	piece, star := strings.CutPrefix(piece, "*")
	if piece == "" || o.star && !star || star && o.bare {
		return false
	}
	if piece[0] < mc.OperandMark {
		return p.isLiteral(o, piece) && o.decorations == decorations{}
	}
	if !p.fitOperand(int(piece[0]-mc.OperandMark), o) {
		return false
	}
	var want decorations
	for rest := piece[1:]; rest != ""; {
		var inside string
		inside, rest, _ = strings.Cut(strings.TrimLeft(rest, " {"), "}")
		switch {
		case inside == "z":
			want.zeroing = true
		case len(inside) == 1 && inside[0] >= mc.OperandMark:
			if want.mask = o.mask; !p.fitOperand(int(inside[0]-mc.OperandMark), &operand{kind: mc.Register, reg: o.mask}) {
				return false
			}
		case o.broadcast == anyBroadcast:
			want.broadcast = anyBroadcast
		default:
			want.broadcast, _ = strconv.Atoi(strings.TrimPrefix(inside, "1to"))
		}
	}
	return o.decorations == want
}

// fitOperand makes o operand i of the trial, if it can be that.
func (p *Parser) fitOperand(i int, o *operand) bool {
	in := p.trial
	d, to := in.OperandDesc(i), in.Operand(i)
	if d.Kind == mc.Register {
		again := to.Kind() != mc.NoOperand && to.Reg() != o.reg
		*to = mc.RegOp(o.reg, d.Type)
		return o.kind == mc.Register && !again && slices.Contains(p.Set.Members(d.Class), o.reg)
	}
	if d.Style == format.StyleRounding {
		mode := slices.Index(syntax.Names(d.Style), o.word)
		*to = mc.ImmOp(int64(mode), d.Type)
		return mode >= 0
	}
	if d.Kind == mc.Label && !o.bare || d.Kind != mc.Label && d.Kind != o.kind {
		return false
	}
	number, known := o.number, o.known && d.Kind != mc.Label
	if !known {
		number = 0
	}
	if *to = mc.ImmOp(number, d.Type); d.Kind == mc.Memory {
		m := o.mem
		m.Disp = number
		*to = mc.MemOp(m, d.Type)
	}
	if in.Values[i] = o.value; !known {
		// The encoder needs only the variant that leaves no field.
		variant := mc.NoVariant
		if d.Kind == mc.Memory && o.value.Variant() == mc.TLSCALL {
			variant = mc.TLSCALL
		}
		*to = to.WithSymbol(mc.Symbol(i+1), variant)
	}
	if d.Kind == mc.Memory {
		return p.fitsMemory(d, to, o.size)
	}
	return known || d.Field == format.FieldImmediate || d.Field == format.FieldRelative
}

func (p *Parser) fitsMemory(d *mc.OperandDesc, o *mc.Operand, size int) bool {
	m := o.Mem()
	if base := stringRegister(d.Style); base != 0 {
		if m.Base != base && m.Base != base+isa.EAX-isa.RAX || m.Index != 0 || m.Disp != 0 || o.Symbol() != 0 ||
			base == isa.RDI && m.Segment != 0 && m.Segment != isa.ES {
			return false
		}
	}
	switch {
	case d.Class != 0:
		return slices.Contains(p.Set.Members(d.Class), m.Index)
	case d.Field == format.FieldOffset && (m.Base != 0 || m.Index != 0):
		return false
	}
	return size == 0 || size == int(d.Bytes) || d.Style == format.StyleUnsized || d.Role == 0 && d.Bytes <= 1
}
