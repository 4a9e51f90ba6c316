// Package encode turns x86 instructions into bytes.
//
// It needs an mc.Inst whose operands fit its descriptor, and works from that
// descriptor alone, so it serves extensions too. It chooses as llvm-mc does
// among the encodings of one form, and leaves a zero field for each symbol or label.
package encode

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/lathe-ir/lathe/internal/target/x86/format"
	"github.com/lathe-ir/lathe/internal/target/x86/isa"
	"github.com/lathe-ir/lathe/mc"
)

// Field is where a symbol or label belongs in an instruction's bytes. The value
// to put there is its address, plus the operand's Imm, plus Adjust, less the
// field's own address if PCRelative.
type Field struct {
	Operand    uint8
	Offset     uint8 // from the start of the instruction
	Size       uint8 // in bytes; 0 if there is no such field
	Adjust     int8  // minus the distance to the end of the instruction, if PCRelative
	PCRelative bool
	Signed     bool // the processor extends its sign
	HasREX     bool // the instruction has a REX prefix, which decides how a linker may relax it
}

// Fields are the symbolic parts of an instruction.
type Fields struct {
	Disp Field // of the memory operand
	Imm  Field // the immediate, or the target of a branch
}

// room exceeds the longest instruction by enough to write eight bytes at its end.
const room = 32

// encoder holds one instruction while it is encoded.
type encoder struct {
	set  *mc.Set
	in   *mc.Inst
	form format.Encoding
	out  *[room]byte
	n    uint8

	opcode         byte
	reg, rm, vvvv  uint8 // register numbers; with memory, rm is the base
	index          uint8
	mask, length   uint8
	is4            byte
	hasIs4         bool
	needsREX       bool // for SPL to DIL
	hasHighByte    bool // AH to BH, which no REX prefix allows
	address32      bool
	segment        mc.Reg
	memory         int8 // the operand in ModRM, or -1
	firstImmediate int8 // or -1
	fields         Fields
	problem        string
}

// Append appends the instruction's bytes to code.
func Append(code []byte, in *mc.Inst) ([]byte, Fields, error) {
	desc := in.Desc()
	descs := in.Set().Operands(in.Opcode())
	start := len(code)
	code = slices.Grow(code, room)
	e := encoder{set: in.Set(), in: in, form: format.Encoding(desc.Encoding), out: (*[room]byte)(code[start : start+room])}
	switch {
	case desc.Is(mc.Pseudo) || in.Opcode() < mc.FirstTargetOpcode:
		e.problem = "it is a pseudo-instruction"
	case len(descs) != in.NumOperands():
		e.problem = "it has the wrong number of operands"
	default:
		e.encode(descs)
	}
	if e.problem != "" {
		return code, Fields{}, fmt.Errorf("cannot encode %s: %s", in.Name(), e.problem)
	}
	return code[:start+int(e.n)], e.fields, nil
}

func (e *encoder) put(b byte) {
	e.out[e.n%room] = b
	e.n++
}

func (e *encoder) putInt(v int64, size uint8) {
	binary.LittleEndian.PutUint64(e.out[min(e.n, room-8):], uint64(v))
	e.n += size
}

func (e *encoder) encode(descs []mc.OperandDesc) {
	e.opcode, e.length = e.form.Opcode(), e.form.Length()
	e.memory, e.firstImmediate = -1, -1
	e.gather(descs)
	if e.problem != "" {
		return
	}
	modRM := e.form.ModRM()
	if short := e.form.Accumulator(); short != 0 && e.rm == 0 {
		e.opcode, modRM = short, format.NoModRM
	}

	e.putSparePrefixes()
	hasREX := false
	switch e.form.Space() {
	case format.Legacy:
		hasREX = e.putLegacyPrefixes()
	case format.EVEX:
		e.putEVEX()
	default:
		e.putVEX()
	}
	e.put(e.opcode)
	switch modRM {
	case format.RegisterModRM:
		e.put(0xc0 | e.form.ModRMBits() | e.reg&7<<3 | e.rm&7)
	case format.MemoryModRM:
		e.putAddress(e.in.Operand(int(e.memory)))
	case format.FixedModRM:
		e.put(e.form.ModRMBits())
	}
	if e.hasIs4 {
		e.put(e.is4)
	}
	if e.firstImmediate >= 0 {
		e.putImmediates(descs)
	}
	if e.n > 15 {
		e.problem = "it is longer than 15 bytes"
	}
	e.finish(&e.fields.Disp, hasREX)
	e.finish(&e.fields.Imm, hasREX)
}

func (e *encoder) finish(f *Field, hasREX bool) {
	if f.Size == 0 {
		return
	}
	f.HasREX = hasREX
	if f.PCRelative {
		f.Adjust = int8(f.Offset) - int8(e.n)
	}
}

// gather sorts the operands into their fields.
func (e *encoder) gather(descs []mc.OperandDesc) {
	operands := e.in.Operands()[:len(descs)]
	for i := range descs {
		d, o := &descs[i], &operands[i]
		// Any immediate or branch target may be a label or a number.
		if o.Kind() != d.Kind && (d.Field != format.FieldImmediate && d.Field != format.FieldRelative ||
			o.Kind() != mc.Immediate && o.Kind() != mc.Label) {
			e.problem = "an operand is of the wrong kind"
			return
		}
		switch d.Field {
		case format.FieldNone:
			e.gatherUnencoded(d, o)
		case format.FieldReg:
			e.reg = e.number(o.Reg())
		case format.FieldRM:
			e.rm = e.number(o.Reg())
		case format.FieldVVVV:
			e.vvvv = e.number(o.Reg())
		case format.FieldOpcode:
			e.rm = e.number(o.Reg())
			e.opcode |= e.rm & 7
		case format.FieldMemory:
			e.memory = int8(i)
			e.gatherAddress(o.Mem())
		case format.FieldCondition:
			e.opcode |= e.small(o, 16)
		case format.FieldMask:
			if e.mask = e.number(o.Reg()) & 7; e.mask == 0 {
				e.problem = "k0 cannot be a write mask"
			}
		case format.FieldRounding:
			e.length = e.small(o, 4)
		case format.FieldIs4:
			e.is4, e.hasIs4 = e.is4|e.number(o.Reg())<<4, true
		case format.FieldImm4:
			e.is4 |= e.small(o, 16)
		default:
			if d.Field == format.FieldOffset {
				e.segment = o.Mem().Segment
			}
			if e.firstImmediate < 0 {
				e.firstImmediate = int8(i)
			}
		}
	}
}

func (e *encoder) gatherUnencoded(d *mc.OperandDesc, o *mc.Operand) {
	switch {
	case d.Kind == mc.Memory:
		e.address32 = e.set.Reg(o.Reg()).Bits == 32
		if segment := o.Mem().Segment; d.Style == format.StyleSource && segment != isa.DS {
			e.segment = segment
		}
	case d.Tie >= 0 && e.set.Reg(o.Reg()).Unit != e.set.Reg(e.in.Operand(int(d.Tie)).Reg()).Unit:
		e.problem = "its tied operands are different registers"
	}
}

// number returns a register's encoding, and notes what it asks of the prefix.
func (e *encoder) number(r mc.Reg) uint8 {
	n := e.set.Reg(r).Encoding
	switch {
	case r == 0:
		e.problem = "a register is missing"
	case isa.SPL <= r && r <= isa.DIL:
		e.needsREX = true
	case isa.AH <= r && r <= isa.BH:
		e.hasHighByte = true
	case n >= 16 && e.form.Space() != format.EVEX:
		e.problem = "only EVEX can name the registers above 15"
	}
	return n
}

func (e *encoder) small(o *mc.Operand, limit uint64) uint8 {
	if uint64(o.Imm()) >= limit {
		e.problem = "an immediate is out of range"
	}
	return uint8(o.Imm())
}

func (e *encoder) putImmediates(descs []mc.OperandDesc) {
	for i := int(e.firstImmediate); i < len(descs); i++ {
		d, o := &descs[i], e.in.Operand(i)
		if d.Field < format.FieldImmediate {
			continue
		}
		value, size := o.Imm(), uint8(d.Bytes)
		field, relative := &e.fields.Imm, d.Field == format.FieldRelative
		signed := relative || int(size) < d.Type.Bytes()
		if d.Field == format.FieldOffset {
			field, size, signed = &e.fields.Disp, 8, false
			if e.form.Has(format.Address32) {
				size = 4
			}
		}
		if o.Kind() == mc.Label || o.Symbol() != 0 {
			*field = Field{Operand: uint8(i), Offset: e.n, Size: size, PCRelative: relative, Signed: signed}
			value = 0
		} else if !fits(value, size, signed, d.Type) {
			e.problem = "an immediate is out of range"
		}
		e.putInt(value, size)
	}
}

// fits reports whether size bytes can stand for v. A value of type t may be
// written with or without its sign.
func fits(v int64, size uint8, signed bool, t mc.Type) bool {
	if signExtend(v, int(size)) == v {
		return true
	}
	if !signed {
		return uint64(v)>>(8*size) == 0
	}
	width := t.Bytes()
	return width > 0 && uint64(v)>>(8*width) == 0 && signExtend(v, int(size)) == signExtend(v, width)
}

func signExtend(v int64, size int) int64 {
	shift := uint(64-8*size) % 64
	return v << shift >> shift
}
