package parse

// The search for a form costs many times more than the rest of a statement, and a program asks the same few
// thousand questions over and over. So a Parser remembers its choice for each shape: a mnemonic and its
// operands, without those parts of numbers, symbols and addresses that no choice depends on.

import (
	"encoding/binary"
	"math/bits"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/support/pooled"
	"github.com/lathe-ir/lathe/mc"
)

// choice is the outcome of a search.
type choice struct {
	// alias, if not nil, is the way by which the form was found.
	alias   *pooled.Alias
	spelled spelling
	op      mc.Opcode
}

type memo struct {
	choices map[string]choice // by shape
	shape   []byte
	// particular says that the latest search asked for a number that shapes do not keep.
	particular bool
}

const (
	maxShapes = 1 << 16
	// Shapes keep the numbers from zero to below exactNumbers, as templates spell out the 1 of a shift and the 3 of int.
	exactNumbers = 4
)

// choose puts the best meaning of a statement in p.best, and reports whether it has just one.
func (p *Parser) choose(mnemonic string, operands []operand) bool {
	p.shape = append(append(p.shape[:0], mnemonic...), 0, byte(p.dialect), byte(p.space))
	p.shape = binary.LittleEndian.AppendUint32(p.shape, uint32(p.prefixes))
	for i := range operands {
		p.shape = operands[i].appendShape(p.shape)
	}
	if c, ok := p.choices[string(p.shape)]; ok && p.repeat(c, operands) {
		return true
	}
	if p.particular = false; !p.searchFor(mnemonic, operands) {
		return false
	}
	if !p.particular && len(p.choices) < maxShapes {
		p.choices[string(p.shape)] = p.best.choice
	}
	return true
}

// repeat makes an earlier choice again. It fails only for a statement that has a fault, which a search then explains.
func (p *Parser) repeat(c choice, operands []operand) bool {
	if p.alias = c.alias; c.alias != nil {
		_, operands, _ = p.follow(c.alias, operands)
	}
	if !p.fit(c.op, c.spelled, operands) || !p.encodeTrial(c.op, c.spelled) {
		return false
	}
	p.best, p.trial = p.trial, p.best
	return true
}

func (o *operand) appendShape(dst []byte) []byte {
	le := binary.LittleEndian
	unusual := o.star || o.size != 0 || o.word != "" || o.decorations != decorations{} || o.mem.Segment != 0
	dst = append(dst, byte(o.kind)|bit(o.bare)<<3|bit(o.known)<<4|bit(o.value.Variant() == mc.TLSCALL)<<5|bit(unusual)<<6)
	switch m := &o.mem; {
	case o.kind == mc.Register:
		dst = le.AppendUint16(dst, uint16(o.reg))
	case m.Base == 0 && m.Index == 0:
		dst = le.AppendUint32(dst, uint32(numberShape(o.number))<<16)
	default:
		dst = le.AppendUint32(dst, uint32(addressShape(m.Base))|uint32(addressShape(m.Index))<<16|1<<31)
	}
	if unusual {
		dst = le.AppendUint16(le.AppendUint16(append(dst, bit(o.star), bit(o.zeroing), byte(o.size)), uint16(o.mask)), uint16(o.mem.Segment))
		dst = append(append(binary.AppendVarint(dst, int64(o.broadcast)), o.word...), 0)
	}
	return dst
}

// addressShape keeps of a 64-bit register only whether it needs a bit in a prefix.
func addressShape(r mc.Reg) mc.Reg {
	if r-isa.RAX <= isa.R15-isa.RAX {
		return isa.RAX + (r-isa.RAX)&8
	}
	return r
}

// numberShape is the same for numbers that fit the same fields, with or without a sign.
func numberShape(n int64) uint16 {
	const halfByte = 16
	switch {
	case uint64(n) < exactNumbers:
		return uint16(n)
	case uint64(n) < halfByte:
		return exactNumbers
	}
	significant := bits.Len64(uint64(n ^ n>>63))
	// A number as wide as its operation may be written without the sign that makes it short.
	short := bit(int16(int8(n)) == int16(n)) | bit(int32(int8(n)) == int32(n))<<1 | bit(int32(int16(n)) == int32(n))<<2
	return uint16(1+significant/8)<<8 | uint16(bit(significant%8 == 0)|bit(n < 0)<<1|short<<2)
}

func bit(set bool) byte {
	if set {
		return 1
	}
	return 0
}
