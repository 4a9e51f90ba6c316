package emit

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/encode"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// When only the encoder takes the stream, most instructions go to it as numbers, and no mc.Inst is built.

// plainForm is what that needs of a descriptor. Its indexes count a mir.Inst's operands.
type plainForm struct {
	op mc.Opcode
	// usable says that the opcode has a plain form, and relative that its immediate is a branch's target.
	usable, relative, tied bool
	// final says that no later step needs to inspect the instruction: it is not an lea, and has no vector register.
	final bool
	// readsFlags and writesFlags are the descriptor's.
	readsFlags, writesFlags bool
	peephole                peephole
	count, immSize          uint8
	reg, rm                 registerField
	encoding                format.Encoding
}

type registerField struct {
	// units is those that it can name, of the first 32.
	units uint32
	index int8 // or -1
	// high is in the number of each register but the first four.
	high uint8
}

const formSlots = 512

// plainForms caches the forms of the opcodes met lately, which lie far apart in the Set's tables.
type plainForms struct {
	set     *mc.Set
	forms   [formSlots]plainForm
	classes [256]registerField // by mc.ClassID
}

func (p *plainForms) use(set *mc.Set) {
	if p.set != set {
		*p = plainForms{set: set}
	}
}

func (p *plainForms) of(op mc.Opcode) *plainForm {
	if form := &p.forms[op%formSlots]; form.op == op {
		return form
	}
	return p.describe(op)
}

func (p *plainForms) describe(op mc.Opcode) *plainForm {
	form := &p.forms[op%formSlots]
	encoding, descs := format.Encoding(p.set.Desc(op).Encoding), p.set.Operands(op)
	places := encoding.Places()
	*form = plainForm{op: op, encoding: encoding, tied: places&format.SecondIsTied != 0, reg: registerField{index: -1}, rm: registerField{index: -1}}
	form.readsFlags, form.writesFlags, form.peephole = p.set.Desc(op).Is(mc.ReadsFlags), p.set.Desc(op).Is(mc.WritesFlags), peepholeFor(op)
	form.relative = op == isa.CALL64pcrel32
	if form.usable = (places != 0 || form.relative) && int(op) < len(isa.Set.Descs); !form.usable {
		return form
	}
	for i, desc := range descs {
		switch {
		case form.relative || i == len(descs)-1 && places&format.LastImmediate != 0:
			form.immSize = uint8(desc.Bytes)
		case i == format.Nowhere:
		case i == places.Reg():
			form.reg = p.field(desc.Class, form.count)
		case i == places.RM() && desc.Kind == mc.Memory:
			form.rm.index, form.count = int8(form.count), form.count+2
		case i == places.RM():
			form.rm = p.field(desc.Class, form.count)
		}
		form.count++
	}
	form.final = op != isa.LEA64r && mir.UnitSet(form.reg.units|form.rm.units)&machine.VectorUnits == 0
	return form
}

func (p *plainForms) field(id mc.ClassID, index uint8) registerField {
	field, class := &p.classes[id], p.set.Class(id)
	if field.units == 0 {
		if class.Reg(machine.RSI) == isa.SIL {
			field.high = uint8(encode.NeedsREX)
		}
		for unit := range mir.Unit(32) {
			if reg := mc.RegOp(class.Reg(unit), 0); encode.NumberOf(p.set, &reg) == field.numberOf(unit) {
				field.units |= 1 << unit
			}
		}
	}
	return registerField{field.units, int8(index), field.high}
}

func (field *registerField) numberOf(unit mir.Unit) encode.Number {
	number := encode.Number(unit % 16)
	if number >= 4 {
		number |= encode.Number(field.high)
	}
	return number
}

// number returns what the field holds for an operand.
func (field *registerField) number(operand *mir.Operand) encode.Number {
	if !operand.IsReg() || uint64(field.units)>>(operand.Unit%mc.MaxUnits)&1 == 0 {
		return encode.NotPlain
	}
	return field.numberOf(operand.Unit)
}

// putDirect encodes an instruction if it is a plain one, and reports whether it did. It leaves invalid operands for
// the general encoder to report.
func (e *Emitter) putDirect(form *plainForm, operands []mir.Operand) bool {
	if !form.usable || len(operands) < int(form.count) || form.count > 0 && operands[form.count-1].Flags&mir.Implicit != 0 ||
		form.tied && (!operands[1].IsReg() || operands[0].Unit != operands[1].Unit) {
		return false
	}
	var reg, rm encode.Number
	var symbol *mir.Operand
	index, scale, disp := encode.NoIndex, uint8(1), int64(0)
	if form.reg.index >= 0 {
		reg = form.reg.number(&operands[form.reg.index])
	}
	if form.encoding.ModRM() == format.MemoryModRM {
		address := (*[3]mir.Operand)(operands[form.rm.index:])
		base, indexed, offset := &address[0], &address[1], &address[2]
		switch disp = int64(offset.Value); {
		case offset.Aux != 0 || base.Flags&mir.InAddress == 0:
			return false
		case offset.Kind == mir.KindRef:
			if base.Kind != mir.KindPC || indexed.Kind != mir.KindNone {
				return false
			}
			rm, disp, symbol = encode.PC, 0, offset
		case base.Kind == mir.KindSlot:
			at := e.slotAddress(mir.SlotID(base.Value))
			rm, disp = encode.Number(at.base-isa.RAX), disp+at.disp
		case base.Kind == mir.KindUse && isGeneral(base.Unit):
			rm = encode.Number(base.Unit)
		default:
			return false
		}
		if indexed.Kind != mir.KindNone {
			if indexed.Kind != mir.KindUse || !isGeneral(indexed.Unit) || indexed.Unit == machine.RSP || !encode.IsScale(indexed.Aux) {
				return false
			}
			index, scale = encode.Number(indexed.Unit), indexed.Aux
		}
	} else if form.rm.index >= 0 {
		rm = form.rm.number(&operands[form.rm.index])
	}
	if (reg|rm)&encode.NotPlain != 0 || disp != int64(int32(disp)) {
		return false
	}

	start := len(e.Code.Bytes)
	if cap(e.Code.Bytes)-start < len(encode.Buffer{}) {
		e.Code.Bytes = slices.Grow(e.Code.Bytes, len(encode.Buffer{}))
	}
	out := (*encode.Buffer)(e.Code.Bytes[start : start+len(encode.Buffer{})])
	n := out.PutPlain(form.encoding, reg, rm, index, scale, int32(disp))
	if form.immSize != 0 {
		imm, value := &operands[form.count-1], int64(0)
		if form.relative && imm.Kind == mir.KindRef {
			symbol = imm
		} else if value = int64(imm.Value); form.relative || imm.Kind != mir.KindImm || !encode.Fits(value, form.immSize) {
			return false
		}
		n = out.PutInt(n, value, form.immSize)
	}
	e.BeginInst()
	if e.Code.Bytes = e.Code.Bytes[:start+int(n)]; symbol != nil {
		e.addDirectFixup(form, start, symbol)
	}
	return true
}

// addDirectFixup notes the relative address in the latest instruction, which is at start.
func (e *Emitter) addDirectFixup(form *plainForm, start int, symbol *mir.Operand) {
	const size = 4
	code, ref := e.Code.Bytes[start:], &e.Func.Refs[symbol.Value]
	field := encode.Field{Size: size, Adjust: -size, PCRelative: true}
	if !form.relative {
		// The forms that a linker may relax have no prefix before REX.
		field.Adjust, field.HasREX = -size-int8(form.immSize), code[0]&0xf0 == byte(encode.NeedsREX)
	}
	field.Offset = uint8(len(code) + int(field.Adjust))
	e.addFixup(form.op, start, field, ref, ref.Addend, form.relative)
}

// putMove encodes a copy, a spill or a reload of a general register, and reports whether it did.
func (e *Emitter) putMove(op mc.Opcode, operands []mir.Operand) bool {
	to, from := &operands[0], &operands[1]
	switch {
	case op == mir.OpCopy && to.IsReg() && from.IsReg() && isGeneral(to.Unit) && isGeneral(from.Unit):
		return to.Unit == from.Unit || e.putDirect(e.forms.of(e.copyOpcode(to.Unit, from.Unit, min(e.TypeOf(to).Bytes(), e.TypeOf(from).Bytes()))), operands)
	case op == mir.OpSpill && isGeneral(from.Unit):
		store, _ := e.slotOpcodes(from.Unit, e.TypeOf(from))
		return e.putDirect(e.forms.of(store), []mir.Operand{to.With(mir.InAddress), {}, mir.Imm(0), *from})
	case op == mir.OpReload && isGeneral(to.Unit):
		_, load := e.slotOpcodes(to.Unit, e.TypeOf(to))
		return e.putDirect(e.forms.of(load), []mir.Operand{*to, from.With(mir.InAddress), {}, mir.Imm(0)})
	}
	return false
}
