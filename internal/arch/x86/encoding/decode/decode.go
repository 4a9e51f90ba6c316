// Package decode turns bytes into x86-64 instructions.
//
// It works from an instruction set's descriptors, so it serves extensions too.
// Bytes that are not one of the set's instructions give an error, and are never
// taken for a similar one.
package decode

import (
	"cmp"
	"errors"
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/support/lazy"
	"github.com/lathe-ir/lathe/mc"
)

// The reasons why bytes do not decode.
var (
	ErrInvalid   = errors.New("invalid or unknown instruction")
	ErrTruncated = errors.New("the bytes end within an instruction")
)

// MaxLength is the length of the longest instruction.
const MaxLength = 15

// Decoder decodes the instructions of one set. Many goroutines may share it.
type Decoder struct {
	set *mc.Set
	// The candidates of a slot are candidates[starts[slot]:starts[slot+1]], best first.
	starts     [format.NumSlots + 1]uint32
	candidates []candidate
	registers  [][32]mc.Reg // by class and number
}

type candidate struct {
	format.Match
	opcode mc.Opcode
	rank   uint16
}

// New returns a decoder for an instruction set.
func New(set *mc.Set) *Decoder {
	if set == &isa.Set {
		return builtin.Get()
	}
	return index(set)
}

// builtin is shared because an index takes longer to make than a small file takes to decode.
var builtin = lazy.Value[*Decoder]{Make: func() *Decoder { return index(&isa.Set) }}

func index(set *mc.Set) *Decoder {
	d := &Decoder{set: set, registers: make([][32]mc.Reg, len(set.Classes))}
	d.eachSlot(func(slot format.Slot, _ mc.Opcode, _ format.Encoding) { d.starts[slot]++ })
	for slot := range format.NumSlots {
		d.starts[slot+1] += d.starts[slot]
	}
	// Each slot fills from its end, which leaves its entry in starts at its start.
	d.candidates = make([]candidate, d.starts[format.NumSlots])
	d.eachSlot(func(slot format.Slot, op mc.Opcode, e format.Encoding) {
		d.starts[slot]--
		d.candidates[d.starts[slot]] = candidate{e.Match(), op, uint16(e.Rank())}
	})
	for slot := range format.NumSlots {
		if rivals := d.candidates[d.starts[slot]:d.starts[slot+1]]; len(rivals) > 1 {
			slices.SortStableFunc(rivals, func(a, b candidate) int { return cmp.Compare(b.rank, a.rank) })
		}
	}
	for c := range d.registers {
		// Backwards, so that SPL takes the number that it shares with AH.
		for _, reg := range slices.Backward(set.Members(mc.ClassID(c))) {
			d.registers[c][set.Reg(reg).Encoding%32] = reg
		}
	}
	// A REX prefix does not reach the registers that are older than it.
	for _, c := range []mc.ClassID{isa.VR64, isa.RST, isa.SEGMENT_REG} {
		copy(d.registers[c][8:16], d.registers[c][:8])
	}
	return d
}

func (d *Decoder) eachSlot(visit func(format.Slot, mc.Opcode, format.Encoding)) {
	for op := len(d.set.Descs) - 1; op >= int(mc.FirstTargetOpcode); op-- {
		if desc := &d.set.Descs[op]; !desc.Is(mc.Pseudo | mc.CodeGenOnly) {
			e := format.Encoding(desc.Encoding)
			first, count := e.Slots()
			for i := range format.Slot(count) {
				visit(first+i, mc.Opcode(op), e)
			}
		}
	}
}

// Layout says where the parts of a decoded instruction lie.
type Layout struct {
	Length       int
	OpcodeOffset uint8 // of the last opcode byte; ModRM, if any, comes next
	Disp         Part
	Imm          Part // the first immediate, or a branch's distance
}

// Part is some bytes of an instruction, counted from its first. One that it lacks has the Size 0.
type Part struct{ Offset, Size uint8 }

// Decode fills in with the instruction at the start of code.
//
// Each operand has the type that the descriptor gives it. A branch target is an
// immediate: the distance from the instruction's end. An immediate as wide as a
// 16-bit or 32-bit operation is given without its sign, as llvm-mc prints it.
//
// With an error, Length is what to skip. The opcode maps are regular enough that
// this is the whole of nearly any instruction that the set lacks.
func (d *Decoder) Decode(code []byte, in *mc.Inst) (Layout, error) {
	var s state
	s.Decoder, s.in = d, in
	if len(code) >= window {
		s.bytes = (*[window]byte)(code)
	} else {
		var padded [window]byte
		copy(padded[:], code)
		s.bytes = &padded
	}
	valid := s.decode()
	switch s.layout.Length = int(s.at); {
	case s.layout.Length > MaxLength:
		return Layout{Length: 1}, ErrInvalid
	case s.layout.Length > len(code):
		return Layout{Length: len(code)}, ErrTruncated
	case !valid:
		return Layout{Length: s.layout.Length}, ErrInvalid
	}
	return s.layout, nil
}

// window is how many bytes decoding may look at, so that it needs no bounds
// checks: the length is checked once, at the end.
const window = 64

// state is one instruction while it is decoded.
type state struct {
	*Decoder
	in     *mc.Inst
	bytes  *[window]byte
	at     uint8
	layout Layout

	attrs     format.Attributes
	space     format.Space
	opcodeMap uint8
	segment   mc.Reg
	locked    bool
	hasREX    bool
	hasSIB    bool
	memory    mc.Mem
	// The high bits of the register numbers, and then the whole numbers.
	reg, rm, index, vvvv uint8
	mask, length         uint8
}

func (s *state) peek() byte { return s.bytes[s.at%window] }

func (s *state) next() byte {
	b := s.peek()
	s.at++
	return b
}

func (s *state) decode() bool {
	sound := s.readPrefixes()
	s.layout.OpcodeOffset = s.at
	opcode := s.next()
	attrs := s.attrs | format.Attributes(s.peek())
	if s.peek() >= 0xc0 {
		attrs |= format.AttrRegister
	}
	slot := format.SlotOf(s.space, s.opcodeMap, opcode) % format.NumSlots
	candidates := s.candidates[s.starts[slot]:s.starts[slot+1]]
	for i := range candidates {
		if candidates[i].Accepts(attrs) {
			return s.readOperands(candidates[i].opcode, opcode) && sound
		}
	}
	s.skipUnknown(candidates, opcode)
	return false
}

// skipUnknown passes over the rest of an instruction that the set lacks, by the
// shape of its neighbours in the same slot or else by the custom of its map.
func (s *state) skipUnknown(neighbours []candidate, opcode byte) {
	const amd3DNow = 0x0f
	inTwoByteMap := s.space == format.Legacy && s.opcodeMap == 1
	hasModRM := s.space != format.Legacy || s.opcodeMap > 1 || inTwoByteMap && (opcode == amd3DNow || opcode&0xf8 == 0x18)
	var immediate uint8
	switch {
	case len(neighbours) > 0:
		op := neighbours[0].opcode
		hasModRM = format.Encoding(s.set.Desc(op).Encoding).ModRM() != format.NoModRM
		for _, d := range s.set.Operands(op) {
			switch d.Field {
			case format.FieldImmediate:
				immediate += uint8(d.Bytes)
			case format.FieldIs4:
				immediate++
			}
		}
	case s.opcodeMap == 3 || s.opcodeMap == 8 || inTwoByteMap && opcode == amd3DNow:
		immediate = 1
	}
	if hasModRM {
		modRM := s.next()
		if s.rm |= modRM & 7; modRM < 0xc0 {
			s.readAddress(modRM, 0)
		}
	}
	s.at += immediate
}
