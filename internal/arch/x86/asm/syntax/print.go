// Package syntax prints x86 instructions in AT&T or Intel syntax, as llvm-mc does.
//
// It works from each instruction's syntax template, so it serves extensions too.
// The names of symbols and labels come from the caller.
package syntax

import (
	"strconv"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/mc"
)

// Printer spells instructions. The zero value prints AT&T syntax with decimal
// numbers, and makes up names such as sym1 and .L1.
type Printer struct {
	Dialect mc.Dialect // isa.ATT or isa.Intel
	Hex     bool       // print numbers as llvm-objdump does

	// Symbol appends a symbol's name, quoted if it must be. The printer adds any variant and offset.
	Symbol func(dst []byte, s mc.Symbol) []byte
	// Label appends a label's name.
	Label func(dst []byte, l mc.LabelID) []byte
	// Target, if set, appends the target of a branch that is a distance from the instruction's end.
	Target func(dst []byte, distance int64) []byte
}

var prefixWords = [...]struct {
	prefix mc.Prefixes
	word   string
}{
	{isa.Lock, "lock\t\t"}, {isa.NoTrack, "notrack\t\t"}, {isa.RepNE, "repne\t\t"}, {isa.Rep, "rep\t\t"},
	{isa.ForceVEX3, "{vex3}\t"}, {isa.ForceDisp8, "{disp8}\t"}, {isa.ForceDisp32, "{disp32}\t"},
}

// Append appends the instruction, with no indentation and no newline.
func (p *Printer) Append(dst []byte, in *mc.Inst) []byte {
	if in.Prefixes != 0 {
		for _, w := range prefixWords {
			if in.Prefixes&w.prefix != 0 {
				dst = append(dst, w.word...)
			}
		}
	}
	if format.Encoding(in.Desc().Encoding).Has(format.ExplicitVEX) && in.Prefixes&isa.ForceVEX3 == 0 {
		dst = append(dst, "{vex}\t"...)
	}
	if in.Prefixes&isa.Address32 != 0 {
		dst = append(dst, "addr32\t\t"...)
	}
	template := in.Set().Syntax(in.Opcode(), p.Dialect)
	descs := in.Set().Operands(in.Opcode())
	inMnemonic, named := true, -1 // named is the operand that the mnemonic has spelled
	for at := 0; at < len(template); at++ {
		c := template[at]
		if c < mc.OperandMark {
			inMnemonic = inMnemonic && c > ' '
			dst = append(dst, c)
			continue
		}
		switch i := int(c - mc.OperandMark); {
		case inMnemonic:
			if word := nameOf(&descs[i], in.Operand(i)); word != "" {
				dst, named = append(dst, word...), i
			}
		case i != named:
			dst = p.AppendOperand(dst, in, i)
		case at+2 < len(template) && template[at+1] == ',':
			at += len(", ")
		default:
			dst = dst[:len(dst)-len(", ")]
		}
	}
	return dst
}

func nameOf(d *mc.OperandDesc, o *mc.Operand) string {
	if names := Names(d.Style); o.Symbol() == 0 && uint64(o.Imm()) < uint64(len(names)) {
		return names[o.Imm()]
	}
	return ""
}

// AppendOperand appends operand i of the instruction.
func (p *Printer) AppendOperand(dst []byte, in *mc.Inst, i int) []byte {
	o, d := in.Operand(i), in.OperandDesc(i)
	switch {
	case o.Kind() == mc.Register:
		return p.appendReg(dst, in.Set(), o.Reg())
	case o.Kind() == mc.Memory && p.Dialect == isa.Intel:
		return p.appendIntelMemory(dst, in.Set(), o, d)
	case o.Kind() == mc.Memory:
		return p.appendATTMemory(dst, in.Set(), o, d)
	case d.Style == format.StyleRounding || d.Style == format.StyleCondition:
		return append(dst, nameOf(d, o)...)
	}
	symbolic := o.Kind() == mc.Label || o.Symbol() != 0
	switch {
	case d.Kind == mc.Label && !symbolic && p.Target != nil:
		return p.Target(dst, o.Imm())
	case d.Kind == mc.Label:
	case p.Dialect == isa.ATT:
		dst = append(dst, '$')
	case symbolic:
		dst = append(dst, "offset "...)
	}
	if !symbolic && d.Style >= format.StyleByte {
		return p.appendNumber(dst, o.Imm()&0xff)
	}
	return p.appendValue(dst, o)
}

func (p *Printer) appendReg(dst []byte, set *mc.Set, r mc.Reg) []byte {
	if p.Dialect == isa.ATT {
		dst = append(dst, '%')
	}
	for _, c := range []byte(set.RegName(r)) { //nolint:staticcheck // so short that a call to copy it costs more
		dst = append(dst, c)
	}
	return dst
}

func (p *Printer) appendNumber(dst []byte, v int64) []byte {
	if v < 0 {
		return p.appendMagnitude(append(dst, '-'), -uint64(v))
	}
	return p.appendMagnitude(dst, uint64(v))
}

func (p *Printer) appendMagnitude(dst []byte, v uint64) []byte {
	if p.Hex {
		return strconv.AppendUint(append(dst, "0x"...), v, 16)
	}
	return strconv.AppendUint(dst, v, 10)
}

// appendValue appends an immediate, label or displacement, with any symbol.
func (p *Printer) appendValue(dst []byte, o *mc.Operand) []byte {
	switch {
	case o.Kind() == mc.Label && p.Label != nil:
		return p.Label(dst, o.Label())
	case o.Kind() == mc.Label:
		return strconv.AppendUint(append(dst, ".L"...), uint64(o.Label()), 10)
	case o.Symbol() == 0:
		return p.appendNumber(dst, o.Imm())
	case p.Symbol != nil:
		dst = p.Symbol(dst, o.Symbol())
	default:
		dst = strconv.AppendUint(append(dst, "sym"...), uint64(o.Symbol()), 10)
	}
	if o.Variant() != mc.NoVariant {
		dst = append(append(dst, '@'), o.Variant().String()...)
	}
	if o.Imm() > 0 {
		dst = append(dst, '+')
	}
	if o.Imm() != 0 {
		dst = p.appendNumber(dst, o.Imm())
	}
	return dst
}

func (p *Printer) appendSegment(dst []byte, set *mc.Set, segment mc.Reg, d *mc.OperandDesc) []byte {
	if d.Style == format.StyleDestination {
		segment = isa.ES
	}
	if segment != 0 {
		dst = append(p.appendReg(dst, set, segment), ':')
	}
	return dst
}

func (p *Printer) appendATTMemory(dst []byte, set *mc.Set, o *mc.Operand, d *mc.OperandDesc) []byte {
	m := o.Mem()
	dst = p.appendSegment(dst, set, m.Segment, d)
	absolute := m.Base == 0 && m.Index == 0
	if m.Disp != 0 || o.Symbol() != 0 || absolute {
		dst = p.appendValue(dst, o)
	}
	if absolute {
		return dst
	}
	dst = append(dst, '(')
	if m.Base != 0 {
		dst = p.appendReg(dst, set, m.Base)
	}
	if m.Index != 0 {
		dst = p.appendReg(append(dst, ','), set, m.Index)
		if m.Scale > 1 {
			dst = append(dst, ',', '0'+m.Scale)
		}
	}
	return append(dst, ')')
}

func (p *Printer) appendIntelMemory(dst []byte, set *mc.Set, o *mc.Operand, d *mc.OperandDesc) []byte {
	m, size := o.Mem(), int(d.Bytes)
	if d.Class != 0 {
		size = d.Type.Elem().Bytes()
	}
	if keyword := SizeKeyword(size); keyword != "" && d.Style != format.StyleUnsized {
		dst = append(append(dst, keyword...), " ptr "...)
	}
	dst = append(p.appendSegment(dst, set, m.Segment, d), '[')
	if m.Base != 0 {
		dst = p.appendReg(dst, set, m.Base)
	}
	if m.Index != 0 {
		if m.Base != 0 {
			dst = append(dst, " + "...)
		}
		if m.Scale > 1 || m.Base == 0 {
			dst = append(dst, '0'+max(m.Scale, 1), '*')
		}
		dst = p.appendReg(dst, set, m.Index)
	}
	switch {
	case m.Base == 0 && m.Index == 0:
		dst = p.appendValue(dst, o)
	case o.Symbol() != 0 || m.Disp > 0:
		dst = p.appendValue(append(dst, " + "...), o)
	case m.Disp < 0:
		dst = p.appendMagnitude(append(dst, " - "...), -uint64(m.Disp))
	}
	return append(dst, ']')
}
