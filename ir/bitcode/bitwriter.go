package bitcode

import "encoding/binary"

// A blockWriter makes the content of one block. That starts on a word boundary, so blocks can be written
// in any order and then put together.
type blockWriter struct {
	data          []byte
	pending       uint64 // the bits that do not yet fill a word
	pendingBits   uint
	width         uint // of an abbreviation's number
	abbreviations uint64
}

func newBlockWriter() *blockWriter { return &blockWriter{width: 4} }

func (b *blockWriter) fixed(x uint64, width uint) {
	b.pending |= x << b.pendingBits
	if b.pendingBits += width; b.pendingBits >= 32 {
		b.data = binary.LittleEndian.AppendUint32(b.data, uint32(b.pending))
		b.pending, b.pendingBits = b.pending>>32, b.pendingBits-32
	}
}

func (b *blockWriter) variable(x uint64, width uint) {
	for goesOn := uint64(1) << (width - 1); x >= goesOn; x >>= width - 1 {
		b.fixed(x&(goesOn-1)|goesOn, width)
	}
	b.fixed(x, width)
}

func (b *blockWriter) alignToWord() { b.fixed(0, -b.pendingBits&31) }

func (b *blockWriter) isEmpty() bool { return len(b.data) == 0 && b.pendingBits == 0 }

func (b *blockWriter) record(c code, operands ...uint64) { b.textRecord(c, "", operands...) }

// textRecord writes a record whose last operands are the bytes of text.
func (b *blockWriter) textRecord(c code, text string, operands ...uint64) {
	b.fixed(unabbreviated, b.width)
	b.variable(uint64(c), 6)
	b.variable(uint64(len(operands)+len(text)), 6)
	for _, x := range operands {
		b.variable(x, 6)
	}
	for i := range len(text) {
		b.variable(uint64(text[i]), 6)
	}
}

// abbreviate defines the form of a record that has some numbers and then bytes, as an array or a blob.
// It returns the abbreviation's number.
func (b *blockWriter) abbreviate(c code, numbers int, tail form) uint64 {
	encoding := func(f form, width uint64) {
		if b.fixed(uint64(f)<<1, 4); width > 0 {
			b.variable(width, 5)
		}
	}
	parts := uint64(numbers) + 2
	if tail == formArray {
		parts++
	}
	b.fixed(defineAbbreviation, b.width)
	b.variable(parts, 5)
	b.fixed(1, 1) // the code is a literal
	b.variable(uint64(c), 8)
	for range numbers {
		encoding(formVariable, 6)
	}
	if encoding(tail, 0); tail == formArray {
		encoding(formFixed, 8)
	}
	b.abbreviations++
	return unabbreviated + b.abbreviations
}

func (b *blockWriter) byteArray(abbreviation uint64, data []byte) {
	b.fixed(abbreviation, b.width)
	b.variable(uint64(len(data)), 6)
	for _, x := range data {
		b.fixed(uint64(x), 8)
	}
}

func (b *blockWriter) blobRecord(c code, blob []byte, operands ...uint64) {
	b.fixed(b.abbreviate(c, len(operands), formBlob), b.width)
	for _, x := range operands {
		b.variable(x, 6)
	}
	b.variable(uint64(len(blob)), 6)
	b.alignToWord()
	b.data = append(append(b.data, blob...), make([]byte, -len(blob)&3)...)
}

// nest ends inner, writes it as a block of the given kind, and leaves it ready for reuse. It omits an empty block.
func (b *blockWriter) nest(kind code, inner *blockWriter) {
	if inner.isEmpty() {
		return
	}
	inner.fixed(endBlock, inner.width)
	inner.alignToWord()
	b.fixed(enterBlock, b.width)
	b.variable(uint64(kind-subBlock), 8)
	b.variable(uint64(inner.width), 4)
	b.alignToWord()
	b.fixed(uint64(len(inner.data)/4), 32)
	b.data, inner.data, inner.abbreviations = append(b.data, inner.data...), inner.data[:0], 0
}

// rotated is the inverse of signed.
func rotated(x int64) uint64 {
	if x < 0 {
		return uint64(-x)<<1 | 1
	}
	return uint64(x) << 1
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
