// Package syntax prints AArch64 instructions as llvm-mc does, from their syntax templates.
//
// The names of symbols and labels come from the caller.
package syntax

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"

	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/mc"
)

// Printer spells instructions. The zero value prints decimal numbers, and makes up names such as sym1 and .L1.
type Printer struct {
	Hex bool // print numbers as llvm-objdump does

	// Symbol appends a symbol's name, quoted if it must be. The printer adds any modifier and offset.
	Symbol func(dst []byte, s mc.Symbol) []byte
	// Label appends a label's name.
	Label func(dst []byte, l mc.LabelID) []byte
	// Target, if set, appends the target of a branch that is a distance from the instruction's end.
	Target func(dst []byte, distance int64) []byte
	// Page, if set, appends the page that is a distance from the instruction's own.
	Page func(dst []byte, distance int64) []byte
}

// Append appends the instruction, with no indentation and no newline.
func (p *Printer) Append(dst []byte, in *mc.Inst) []byte {
	for _, c := range []byte(isa.Set.Syntax(in.Opcode(), 0)) {
		if c < mc.OperandMark {
			dst = append(dst, c)
		} else {
			dst = p.AppendOperand(dst, in, int(c-mc.OperandMark))
		}
	}
	return dst
}

// AppendOperand appends operand i.
func (p *Printer) AppendOperand(dst []byte, in *mc.Inst, i int) []byte {
	o, desc := in.Operand(i), in.OperandDesc(i)
	switch style := format.Style(desc.Style); {
	case style == format.Hidden:
		return dst
	case o.Kind() == mc.Register:
		return append(dst, isa.Set.RegName(o.Reg())...)
	case o.Kind() == mc.Memory:
		return p.address(dst, o, style)
	case o.Kind() == mc.Label && p.Label != nil:
		return p.Label(dst, o.Label())
	case o.Kind() == mc.Label:
		return strconv.AppendUint(append(dst, ".L"...), uint64(o.Label()), 10)
	case o.Symbol() != 0 && style == format.Halfword:
		return p.symbolic(append(dst, '#'), o, style, uint8(in.Operand(i+1).Imm()/16))
	case o.Symbol() != 0:
		return p.symbolic(dst, o, style, 0)
	case style == format.OptionalShift && i > 0 && in.Operand(i-1).Symbol() != 0:
		return dst // the modifier implies it
	}
	return p.immediate(dst, o.Imm(), desc)
}

func (p *Printer) immediate(dst []byte, value int64, desc *mc.OperandDesc) []byte {
	style := format.Style(desc.Style)
	if name := nameOf(style, value); name != "" {
		return append(dst, name...)
	}
	switch style {
	case format.Lane:
		return strconv.AppendInt(dst, value, 10)
	case format.Hex:
		return appendHex(append(dst, '#'), value, value != 0)
	case format.BitPattern:
		return strconv.AppendUint(append(dst, "#0x"...), uint64(value)&(math.MaxUint64>>(64-isa.Fields[desc.Field].Bias)), 16)
	case format.Float:
		return strconv.AppendFloat(append(dst, '#'), format.DecodeFloat(uint8(value)), 'f', 8, 64)
	case format.ByteMask:
		if value == 0 {
			return append(dst, "#0000000000000000"...)
		}
		return fmt.Appendf(dst, "#0x%014x", format.DecodeByteMask(uint8(value)))
	case format.OptionalShift, format.OptionalAmount:
		if value == 0 {
			return dst
		}
		if style == format.OptionalShift {
			dst = append(dst, ", lsl"...)
		}
		return strconv.AppendInt(append(dst, " #"...), value, 10)
	case format.Decimal, format.Barrier:
		return strconv.AppendInt(append(dst, '#'), value, 10)
	case format.Target:
		if p.Target != nil {
			return p.Target(dst, value)
		}
		value += format.Size
	case format.Page:
		if p.Page != nil {
			return p.Page(dst, value)
		}
	}
	return p.number(dst, value)
}

func (p *Printer) number(dst []byte, value int64) []byte {
	if p.Hex {
		return appendHex(append(dst, '#'), value, true)
	}
	return strconv.AppendInt(append(dst, '#'), value, 10)
}

func appendHex(dst []byte, value int64, prefixed bool) []byte {
	if value < 0 {
		dst, value = append(dst, '-'), -value
	}
	if prefixed {
		dst = append(dst, "0x"...)
	}
	return strconv.AppendUint(dst, uint64(value), 16)
}

func (p *Printer) symbolic(dst []byte, o *mc.Operand, style format.Style, halfword uint8) []byte {
	for _, m := range Modifiers {
		if m.Style == style && m.Variant == o.Variant() && m.Halfword == halfword {
			dst = append(append(append(dst, ':'), m.Name...), ':')
			break
		}
	}
	if p.Symbol != nil {
		dst = p.Symbol(dst, o.Symbol())
	} else {
		dst = strconv.AppendUint(append(dst, "sym"...), uint64(o.Symbol()), 10)
	}
	if o.Imm() > 0 {
		dst = append(dst, '+')
	}
	if o.Imm() != 0 {
		dst = strconv.AppendInt(dst, o.Imm(), 10)
	}
	return dst
}

func (p *Printer) address(dst []byte, o *mc.Operand, style format.Style) []byte {
	dst = append(append(dst, '['), isa.Set.RegName(o.Reg())...)
	switch style {
	case format.Offset:
		if o.Symbol() != 0 {
			dst = p.symbolic(append(dst, ", "...), o, format.Low12, 0)
		} else if o.Imm() != 0 {
			dst = p.number(append(dst, ", "...), o.Imm())
		}
		return append(dst, ']')
	case format.PreIndex:
		return append(p.number(append(dst, ", "...), o.Imm()), "]!"...)
	case format.PostIndex:
		return p.number(append(dst, "], "...), o.Imm())
	case format.PostSize:
		return strconv.AppendInt(append(dst, "], #"...), o.Imm(), 10)
	case format.PostRegister:
		return append(append(dst, "], "...), isa.Set.RegName(o.Index())...)
	}
	dst = append(append(dst, ", "...), isa.Set.RegName(o.Index())...)
	if style != format.Index || o.Scale() != 0 {
		dst = append(append(dst, ", "...), style.Extension()...)
	}
	if o.Scale() != 0 {
		dst = strconv.AppendInt(append(dst, " #"...), int64(bits.TrailingZeros8(o.Scale())), 10)
	}
	return append(dst, ']')
}
