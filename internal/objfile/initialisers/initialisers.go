// Package initialisers turns constants into little-endian bytes and the addresses that a linker must add to them.
//
// It needs a data layout and well-typed constants. Long runs of zeros take no memory.
package initialisers

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// Image is a constant in memory. What no chunk covers is zero, so an image of zeros has no chunks.
type Image struct {
	// Chunks and Fields are in order of offset. Each field lies in a chunk.
	Chunks []Chunk
	Fields []Field
}

// Chunk is a run of bytes. One with no field in it may share its memory with the IR.
type Chunk struct {
	Offset int64
	Bytes  []byte
}

// Field is Size bytes, all zero, that are to hold an address.
type Field struct {
	Offset int64
	Size   int
	Address
}

const (
	// maxGap is the longest run of zeros inside a chunk.
	maxGap = 512
	// minShared is the shortest array that gets a chunk of its own in place of a copy.
	minShared = 4096
	blockSize = 16 << 10
)

// Lowerer makes images, and packs the bytes of small ones together.
type Lowerer struct {
	evaluator
	image Image
	// block ends with the chunk that is being filled, if open is its length and not zero.
	block []byte
	open  int
}

// NewLowerer returns a Lowerer for use by one goroutine.
func NewLowerer(layout *ir.DataLayout) *Lowerer {
	return &Lowerer{evaluator: evaluator{layout: layout}}
}

// Lower returns the image of a constant. Its bytes last, but its two lists are reused by the next call.
func (l *Lowerer) Lower(v *ir.Value) (*Image, error) {
	l.image, l.open = Image{l.image.Chunks[:0], l.image.Fields[:0]}, 0
	return &l.image, l.store(0, v)
}

// reserve returns the n bytes at an offset that is past all those reserved before.
func (l *Lowerer) reserve(offset int64, n int) []byte {
	chunks := l.image.Chunks
	if l.open == 0 || offset-chunks[len(chunks)-1].Offset-int64(l.open) > maxGap {
		chunks = append(chunks, Chunk{Offset: offset})
		l.image.Chunks, l.open = chunks, 0
	}
	chunk := &chunks[len(chunks)-1]
	size := int(offset-chunk.Offset) + n
	if size-l.open > cap(l.block)-len(l.block) {
		l.block = append(make([]byte, 0, max(2*size, min(2*cap(l.block), blockSize))), chunk.Bytes...)
	}
	l.block, l.open = l.block[:len(l.block)+size-l.open], size
	chunk.Bytes = slices.Clip(l.block[len(l.block)-size:])
	return chunk.Bytes[size-n:]
}

func (l *Lowerer) store(offset int64, v *ir.Value) error {
	c, t := v.AsConstant(), v.Type()
	switch kind := v.Kind(); {
	case kind == ir.KindZero || kind == ir.KindNull || v.IsUndefOrPoison():
	case kind == ir.KindInt || kind == ir.KindFloat:
		l.storeNumber(offset, c)
	case kind == ir.KindData:
		l.storeBytes(offset, c)
	case v.AsGlobal() != nil:
		return l.storeField(offset, l.bits(t), Address{Plus: Place{Global: v.AsGlobal()}})
	case kind == ir.KindExpr && c.Opcode() == ir.OpBitCast:
		return l.store(offset, c.Operand(0))
	case t.IsAggregate() && kind == ir.KindAggregate:
		for i := range c.NumOperands() {
			if err := l.store(offset+l.layout.FieldOffset(t, i), c.Operand(i)); err != nil {
				return err
			}
		}
	case t.IsAggregate():
		return fmt.Errorf("an expression of type %s is not supported in an initialiser", t)
	case t.IsVector() && int64(t.Len())*int64(l.bits(t)) > ir.MaxIntBits:
		return fmt.Errorf("a vector constant may have at most %d bits", ir.MaxIntBits)
	case t.IsVector() && l.bits(t)%8 != 0:
		return l.storePacked(offset, v)
	case t.IsVector():
		for lane := range t.Len() {
			if err := l.storeLane(offset+int64(lane*l.bits(t)/8), v, lane); err != nil {
				return err
			}
		}
	default:
		return l.storeLane(offset, v, 0)
	}
	return nil
}

func (l *Lowerer) storeNumber(offset int64, c *ir.Constant) {
	if c.IsZero() {
		return
	}
	bytes := l.reserve(offset, (c.Type().Bits()+7)/8)
	for i := 0; i < len(bytes); i += 8 {
		var word [8]byte
		binary.LittleEndian.PutUint64(word[:], c.Word(i/8))
		copy(bytes[i:], word[:])
	}
}

func (l *Lowerer) storeBytes(offset int64, c *ir.Constant) {
	switch bytes := c.Data(); {
	case c.IsZero():
	case len(bytes) < minShared:
		copy(l.reserve(offset, len(bytes)), bytes)
	default:
		l.image.Chunks, l.open = append(l.image.Chunks, Chunk{offset, bytes}), 0
	}
}

// storePacked stores a vector whose lanes are not whole bytes. They follow one another with no padding.
func (l *Lowerer) storePacked(offset int64, v *ir.Value) error {
	packed, bits := new(big.Int), l.bits(v.Type())
	for lane := v.Type().Len() - 1; lane >= 0; lane-- {
		number, err := l.number(v, lane)
		if err != nil {
			return err
		}
		for bit := number.BitLen() - 1; bit >= 0; bit-- {
			packed.SetBit(packed, lane*bits+bit, number.Bit(bit))
		}
	}
	l.storeBig(offset, packed)
	return nil
}

func (l *Lowerer) storeBig(offset int64, number *big.Int) {
	if number.Sign() != 0 {
		slices.Reverse(number.FillBytes(l.reserve(offset, (number.BitLen()+7)/8)))
	}
}

func (l *Lowerer) storeLane(offset int64, v *ir.Value, lane int) error {
	if v.Kind() == ir.KindSplat || v.Kind() == ir.KindAggregate {
		return l.store(offset, v.AsConstant().Element(lane))
	}
	l.steps = 0
	s, err := l.evaluate(v, lane)
	if err != nil {
		return err
	}
	if s.isNumber() {
		l.storeBig(offset, s.number)
		return nil
	}
	address, err := s.address(l.bits(v.Type()))
	if err != nil {
		return err
	}
	// A wider integer is an address extended with zeros.
	return l.storeField(offset, min(l.bits(v.Type()), 64), address)
}

func (l *Lowerer) storeField(offset int64, bits int, address Address) error {
	if bits < 8 || bits&(bits-1) != 0 {
		return fmt.Errorf("no relocation can put an address in %d bits", bits)
	}
	l.reserve(offset, bits/8)
	l.image.Fields = append(l.image.Fields, Field{offset, bits / 8, address})
	return nil
}
