// Package encode turns an AArch64 mc.Inst into its word.
package encode

import (
	"fmt"
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/psabi"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/mc"
)

// Word returns the encoding of an instruction whose operands name no symbol or label.
func Word(in *mc.Inst) (uint32, error) {
	if in.Desc().Is(mc.Pseudo) {
		return 0, fmt.Errorf("cannot encode %s: it is a pseudo-instruction", in.Name())
	}
	word := format.Encoding(in.Desc().Encoding).Bits()
	for i := range in.Operands() {
		o, desc := in.Operand(i), in.OperandDesc(i)
		var ok bool
		switch field, style := &isa.Fields[desc.Field], format.Style(desc.Style); {
		case o.Kind() == mc.Label || o.Symbol() != 0:
			return 0, fmt.Errorf("cannot encode %s: it names a symbol or label", in.Name())
		case desc.Kind == mc.Register:
			word, ok = Register(word, desc, o.Reg())
		case desc.Kind == mc.Memory:
			word, ok = Address(word, desc, o.Mem())
		case style == format.Target:
			word, ok = field.Put(word, o.Imm()+format.Size)
		default:
			word, ok = field.Put(word, o.Imm())
		}
		if !ok {
			return 0, fmt.Errorf("cannot encode %s: operand %d does not fit its field", in.Name(), i)
		}
	}
	return word, nil
}

// numberIn returns a register's number, and whether it is in the class.
func numberIn(class mc.ClassID, reg mc.Reg) (uint32, bool) {
	n := slices.Index(isa.Set.Members(class), reg)
	return uint32(n) & format.RegisterMask, n >= 0
}

// Register adds a register operand to a word, and reports whether it may stand there.
func Register(word uint32, desc *mc.OperandDesc, reg mc.Reg) (_ uint32, ok bool) {
	n, member := numberIn(desc.Class, reg)
	if format.Style(desc.Style) == format.Hidden {
		return word, member
	}
	word, ok = isa.Fields[desc.Field].Put(word, int64(n))
	return word, ok && member
}

// Address adds a memory operand to a word, and reports whether it suits the operand's addressing mode.
func Address(word uint32, desc *mc.OperandDesc, m mc.Mem) (_ uint32, ok bool) {
	style := format.Style(desc.Style)
	base, ok := numberIn(isa.GPR64sp, m.Base)
	word, fits := isa.Fields[desc.Field].Put(word|base<<format.BaseShift, m.Disp)
	if ok = ok && fits && m.Segment == 0; !style.HasIndex() {
		return word, ok && m.Index == 0
	}
	index, member := numberIn(IndexClass(style), m.Index)
	if word |= index << format.IndexShift; style == format.PostRegister {
		return word, ok && member && index != format.RegisterMask && m.Scale <= 1
	}
	if uint16(m.Scale) == desc.Bytes {
		return word | format.ScaledIndex, ok && member
	}
	return word, ok && member && m.Scale <= 1
}

// IndexClass returns the class of an addressing mode's index.
func IndexClass(style format.Style) mc.ClassID {
	if style.HasNarrowIndex() {
		return isa.GPR32
	}
	return isa.GPR64
}

// RelocKind returns the kind of relocation that puts a symbol in an operand of a word, if there is one.
func RelocKind(op mc.Opcode, desc *mc.OperandDesc, word uint32) (_ object.RelocKind, ok bool) {
	switch field := &isa.Fields[desc.Field]; format.Style(desc.Style) {
	case format.Page:
		return psabi.Page21, true
	case format.Low12:
		return psabi.Add12, op == isa.ADDXri || op == isa.ADDWri
	case format.High12:
		return psabi.AddHigh12, op == isa.ADDXri12
	case format.Halfword:
		return psabi.Move0 + object.RelocKind(word>>21&3)*object.TargetForm, op == isa.MOVZX || op == isa.MOVKX
	case format.Offset:
		return psabi.Load(int(field.Scale)), field.Width() == 12
	case format.Target:
		return targetKind(op, field), true
	}
	return 0, false
}

func targetKind(op mc.Opcode, field *format.Field) object.RelocKind {
	switch {
	case op == isa.BL:
		return psabi.Call26
	case op == isa.B:
		return psabi.Jump26
	case op == isa.ADR:
		return psabi.Adr21
	case !isa.Set.Desc(op).Is(mc.Branch):
		return psabi.Literal19
	case field.Width() == 14:
		return psabi.Branch14
	}
	return psabi.Branch19
}
