package emit

import (
	"encoding/binary"

	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/decode"
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/encode"
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// reg returns a unit's number in an instruction.
func reg(unit mir.Unit) int64 { return int64(unit & format.RegisterMask) }

// zero is the number of the zero register, in the operands that do not take it for the stack pointer.
const zero = format.RegisterMask

// valueOf returns a register's number, or an immediate.
func (e *Emitter) valueOf(o *mir.Operand) int64 {
	switch o.Kind {
	case mir.KindUse, mir.KindDef:
		return reg(o.Unit)
	case mir.KindReserved:
		return int64(isa.Set.Reg(mc.Reg(o.Value)).Encoding)
	}
	return e.Func.ImmValue(*o)
}

// fixedBits returns an instruction with zero in every field. Copies, loads and stores are half of all code, so their
// fields are filled in directly, without a walk over the description.
func fixedBits(op mc.Opcode) uint32 { return format.Encoding(isa.Set.Descs[op].Encoding).Bits() }

// encode returns the word for the values of the operands that an instruction's text names. Memory takes two: its
// base, and its displacement or its index.
func (e *Emitter) encode(op mc.Opcode, values []int64) uint32 {
	word, descs := fixedBits(op), isa.Set.Operands(op)
	for i := range descs {
		desc := &descs[i]
		field, style := &isa.Fields[desc.Field], format.Style(desc.Style)
		if field.Rule == format.Absent || style == format.Hidden {
			continue
		}
		if desc.Kind == mc.Memory {
			word, values = word|uint32(values[0])<<format.BaseShift, values[1:]
		}
		if style.HasIndex() {
			word |= uint32(values[0]) << format.IndexShift
		} else {
			word = e.fill(op, word, field, values[0])
		}
		values = values[1:]
	}
	return word
}

func (e *Emitter) fill(op mc.Opcode, word uint32, field *format.Field, value int64) uint32 {
	if field.Rule == format.Register && uint64(value)>>field.Pieces[0].Width == 0 {
		return word | uint32(value)<<(field.Pieces[0].Shift&31)
	}
	word, ok := field.Put(word, value)
	if !ok {
		e.Fail("%s has no room for the operand %d", isa.Set.Name(op), value)
	}
	return word
}

// put emits an instruction with the values that encode takes.
func (e *Emitter) put(op mc.Opcode, values ...int64) { e.word(op, e.encode(op, values), nil) }

// putRef is put for an instruction that has zero in place of a symbol.
func (e *Emitter) putRef(op mc.Opcode, ref *mir.Operand, values ...int64) {
	e.word(op, e.encode(op, values), ref)
}

// translate emits an instruction of the machine IR as it is. Any address must have a register as its base, and fit.
func (e *Emitter) translate(op mc.Opcode, operands []mir.Operand) {
	word, descs := fixedBits(op), isa.Set.Operands(op)
	var ref *mir.Operand
	for i, at := 0, 0; i < len(descs); i, at = i+1, at+1 {
		o, field := &operands[at], &isa.Fields[descs[i].Field]
		if o.Flags&mir.InAddress != 0 {
			word |= uint32(e.valueOf(o)) << format.BaseShift
			if index := &operands[at+1]; index.Kind != mir.KindNone {
				if word |= uint32(e.valueOf(index)) << format.IndexShift; index.Aux > 1 {
					word |= format.ScaledIndex
				}
			}
			if at += 2; field.Width() == 0 {
				continue
			}
			o = &operands[at]
		}
		if o.Kind == mir.KindRef {
			ref = o
		} else if field.Rule != format.Following || format.Style(descs[i].Style) != format.Hidden {
			word = e.fill(op, word, field, e.valueOf(o))
		}
	}
	e.word(op, word, ref)
}

// symbolicOperand returns the index of the operand in which an instruction can have a symbol, which is its last.
func symbolicOperand(op mc.Opcode) int { return isa.Set.Desc(op).NumOperands() - 1 }

// word emits an encoded instruction. If ref is not nil, it names a symbol.
func (e *Emitter) word(op mc.Opcode, word uint32, ref *mir.Operand) {
	if e.BeginInst(); !e.direct {
		if ref != nil {
			e.decodeWithSymbol(op, word, ref)
		} else if !decode.Word(word, &e.inst) {
			e.Fail("%s makes the invalid word %#x", isa.Set.Name(op), word)
		}
		if e.show(); e.Text {
			return
		}
	}
	if ref != nil {
		fixup := e.NewFixup()
		fixup.Ref, fixup.Offset = e.Func.Refs[ref.Value], uint32(len(e.Code.Bytes))
		fixup.Kind, _ = encode.RelocKind(op, &isa.Set.Operands(op)[symbolicOperand(op)], word)
	}
	e.Code.Bytes = binary.LittleEndian.AppendUint32(e.Code.Bytes, word)
}

func (e *Emitter) decodeAs(op mc.Opcode, word uint32) { decode.As(op, word, &e.inst) }

func (e *Emitter) decodeWithSymbol(op mc.Opcode, word uint32, ref *mir.Operand) {
	e.decodeAs(op, word)
	o, addend := e.inst.Operand(symbolicOperand(op)), e.Func.Refs[ref.Value].Addend
	if o.Kind() == mc.Memory {
		*o = e.WithSymbol(mc.MemOp(mc.Mem{Base: o.Reg(), Disp: addend}, o.Type()), ref)
	} else {
		*o = e.WithSymbol(mc.ImmOp(addend, o.Type()), ref)
	}
}

// show gives the instruction just decoded to the listener and the printer.
func (e *Emitter) show() {
	if e.Listener != nil {
		for i := range e.inst.Operands() {
			if o := e.inst.Operand(i); o.Type() == 0 && (o.Kind() == mc.Register || o.Kind() == mc.Memory) {
				*o = o.WithType(e.typeFor(e.inst.OperandDesc(i)))
			}
		}
		e.Listener.Inst(&e.inst, e.Origin)
	}
	if e.Text {
		e.Out.Code = append(e.printer.Append(append(e.Out.Code, '\t'), &e.inst), '\n')
	}
}

// typeFor returns the type in an operand of an instruction that only moves bits.
func (e *Emitter) typeFor(desc *mc.OperandDesc) mc.Type {
	switch size := e.dataType.Bytes(); {
	case format.Style(desc.Style) == format.Hidden:
		return mc.I64
	case desc.Kind == mc.Memory && size > 0 && int(desc.Bytes) > size:
		return e.dataType.WithLanes(e.dataType.Lanes() * int(desc.Bytes) / size)
	}
	return e.dataType
}
