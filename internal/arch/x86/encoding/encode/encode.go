// Package encode turns x86 instructions into bytes.
//
// It needs an mc.Inst whose operands fit its descriptor, and works from that
// descriptor alone, so it serves extensions too. It chooses as llvm-mc does
// among the encodings of one form, and leaves a zero field for each symbol or label.
package encode

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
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
	Signed     bool  // the processor extends its sign
	HasREX     bool  // the instruction has a REX prefix, which decides how a linker may relax it
	_          uint8 // a whole word is copied with no overlapping moves, which stall
}

// Fields are the symbolic parts of an instruction.
type Fields struct {
	Disp Field // of the memory operand
	Imm  Field // the immediate, or the target of a branch
}

// Buffer exceeds the longest instruction by enough to write eight bytes at its end.
// Its methods write at an offset and return the next, which keeps that in a register.
type Buffer [40]byte

func (b *Buffer) put(at uint, c byte) uint {
	b[at%32] = c
	return at + 1
}

// PutInt writes the low bytes of v.
func (b *Buffer) PutInt(at uint, v int64, size uint8) uint {
	binary.LittleEndian.PutUint64(b[at%32:], uint64(v))
	return at + uint(size)
}

// encoder holds one instruction while it is encoded.
type encoder struct {
	in   *mc.Inst
	regs []mc.RegDesc
	form format.Encoding
	// numbers holds what goes in each field. With memory, FieldRM has the base and FieldMemory the index.
	numbers [format.NumFields]uint8

	segment     mc.Reg
	address32   bool
	needsREX    bool // for SPL to DIL
	hasHighByte bool // AH to BH, which no REX prefix allows
	hasREX      bool
	memory      uint8 // the operand in ModRM
	immediates  uint8 // a bit for each operand that follows ModRM
	fields      Fields
	problem     string
}

// Append appends the instruction's bytes to code.
func Append(code []byte, in *mc.Inst) ([]byte, Fields, error) {
	if room := code[len(code):cap(code)]; len(room) >= len(Buffer{}) {
		if n := putPlain((*Buffer)(room), in); n != 0 {
			return code[:len(code)+int(n)], Fields{}, nil
		}
	}
	return appendAny(code, in)
}

func appendAny(code []byte, in *mc.Inst) ([]byte, Fields, error) {
	set := in.Set()
	desc, descs := set.Desc(in.Opcode()), set.Operands(in.Opcode())
	var e encoder
	e.in, e.regs, e.form = in, set.Regs, format.Encoding(desc.Encoding)
	switch {
	case desc.Is(mc.Pseudo) || in.Opcode() < mc.FirstTargetOpcode:
		e.problem = "it is a pseudo-instruction"
	case len(descs) != in.NumOperands():
		e.problem = "it has the wrong number of operands"
	default:
		e.gather(descs)
	}
	if e.problem == "" {
		start := len(code)
		code = slices.Grow(code, len(Buffer{}))
		if length := e.encode((*Buffer)(code[start:start+len(Buffer{})]), descs); e.problem == "" {
			return code[:start+int(length)], e.fields, nil
		}
	}
	return code, Fields{}, fmt.Errorf("cannot encode %s: %s", in.Name(), e.problem)
}

// gather sorts the operands into their fields.
func (e *encoder) gather(descs []mc.OperandDesc) {
	operands := e.in.Operands()[:len(descs)]
	for i := range descs {
		switch d, o := &descs[i], &operands[i]; {
		case d.Kind == mc.Register && o.Kind() == mc.Register:
			e.numbers[d.Field%format.NumFields] = e.regs[o.Reg()].Encoding
			// One compare passes the wide general registers, which come first.
			if o.Reg()-1 >= isa.SPL-1 {
				e.noteRegister(o.Reg())
			}
			if uint8(d.Tie) < uint8(i) && e.regs[o.Reg()].Unit != e.regs[operands[d.Tie].Reg()].Unit {
				e.problem = "its tied operands are different registers"
			}
		case d.Field == format.FieldMemory && o.Kind() == mc.Memory:
			e.memory = uint8(i)
			e.gatherAddress(o)
		case d.Field == format.FieldImmediate || d.Field == format.FieldRelative:
			e.immediates |= 1 << (i % mc.MaxOperands)
		default:
			e.gatherRare(i, d, o)
		}
	}
}

// noteRegister records what a register asks of the prefix.
func (e *encoder) noteRegister(r mc.Reg) {
	switch {
	case r == 0:
		e.problem = "a register is missing"
	case r <= isa.DIL:
		e.needsREX = true
	case isa.AH <= r && r <= isa.BH:
		e.hasHighByte = true
	case e.regs[r].Encoding >= 16 && e.form.Space() != format.EVEX:
		e.problem = "only EVEX can name the registers above 15"
	}
}

const wrongKind, outOfRange = "an operand is of the wrong kind", "an immediate is out of range"

func (e *encoder) gatherRare(i int, d *mc.OperandDesc, o *mc.Operand) {
	switch {
	case d.Kind != o.Kind():
		e.problem = wrongKind
	case d.Field == format.FieldOffset:
		e.segment = o.Segment()
		e.immediates |= 1 << i
	case d.Kind == mc.Memory:
		e.address32 = e.regs[o.Reg()].Bits == 32
		if d.Style == format.StyleSource && o.Segment() != isa.DS {
			e.segment = o.Segment()
		}
	default: // a condition, a rounding mode or half a byte
		if e.numbers[d.Field] = uint8(o.Imm()); uint64(o.Imm()) >= 16 || e.numbers[format.FieldRounding] >= 4 {
			e.problem = outOfRange
		}
	}
}

func (e *encoder) encode(out *Buffer, descs []mc.OperandDesc) (n uint) {
	form, modRM := e.form, e.form.ModRM()
	opcode := form.Opcode() | e.numbers[format.FieldCondition] | e.numbers[format.FieldOpcode]&7
	e.numbers[format.FieldRM] |= e.numbers[format.FieldOpcode]
	if form.Accumulator() != 0 && e.numbers[format.FieldRM] == 0 {
		opcode, modRM = form.Accumulator(), format.NoModRM
	}

	if e.segment != 0 || e.in.Prefixes != 0 || e.address32 || form.Has(format.Address32) {
		n = e.putSparePrefixes(out)
	}
	switch form.Space() {
	case format.Legacy:
		n = e.putLegacyPrefixes(out, n)
	case format.EVEX:
		n = e.putEVEX(out, n)
	default:
		n = e.putVEX(out, n)
	}
	n = out.put(n, opcode)
	if modRM != format.NoModRM {
		known := form.ModRMBits() | e.numbers[format.FieldReg]&7<<3
		if modRM == format.MemoryModRM {
			n = e.putAddress(out, n, known)
		} else {
			n = out.put(n, 0xc0|known|e.numbers[format.FieldRM]&7)
		}
	}
	if form.Has(format.UsesIs4) {
		n = out.put(n, e.numbers[format.FieldIs4]<<4|e.numbers[format.FieldImm4])
	}
	for rest := e.immediates; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros8(rest)
		n = e.putImmediate(out, n, i, &descs[i])
	}
	if n > 15 {
		e.problem = "it is longer than 15 bytes"
	}
	e.fields.Disp.setEnd(n)
	e.fields.Imm.setEnd(n)
	return n
}

func (f *Field) setEnd(end uint) {
	if f.PCRelative {
		f.Adjust = int8(f.Offset) - int8(end)
	}
}

func (e *encoder) putImmediate(out *Buffer, n uint, i int, d *mc.OperandDesc) uint {
	o, size := e.in.Operand(i), uint8(d.Bytes)
	field, relative := &e.fields.Imm, d.Field == format.FieldRelative
	signed := relative || 8*int(size) < d.Type.Bits()
	if d.Field == format.FieldOffset {
		field, size, signed = &e.fields.Disp, 8, false
		if e.form.Has(format.Address32) {
			size = 4
		}
	} else if o.Kind() != mc.Immediate && o.Kind() != mc.Label {
		e.problem = wrongKind
	}
	if o.Kind() == mc.Label || o.Symbol() != 0 {
		*field = Field{Operand: uint8(i), Offset: uint8(n), Size: size, PCRelative: relative, Signed: signed, HasREX: e.hasREX}
		return out.PutInt(n, 0, size)
	}
	if signExtend(o.Imm(), int(size)) != o.Imm() && !fitsUnsigned(o.Imm(), size, signed, d.Type) {
		e.problem = outOfRange
	}
	return out.PutInt(n, o.Imm(), size)
}

// fitsUnsigned reports whether size bytes can stand for v, taken as a value of
// type t that was written without its sign.
func fitsUnsigned(v int64, size uint8, extended bool, t mc.Type) bool {
	if !extended {
		return uint64(v)>>(8*size) == 0
	}
	width := t.Bytes()
	return width > 0 && uint64(v)>>(8*width) == 0 && signExtend(v, int(size)) == signExtend(v, width)
}

func signExtend(v int64, size int) int64 {
	shift := uint(64-8*size) % 64
	return v << shift >> shift
}
