package bitcode

import (
	"math/bits"
	"slices"
)

// An abbreviation gives the encoding of a record's code and of each operand.
type abbreviation struct {
	fields  []encoding
	element *encoding // of the array
	tail    form      // what follows the fields, if it is formArray or formBlob
	// unusable says that an array or a blob is out of place. Zig defines such abbreviations, and never uses them.
	unusable bool

	quick    bool // see prepare; then the fields are also here, as the code and the rest
	code     code
	operands []encoding
}

// An encoding says how one number is written. Its masks let the common cases of every form be read in the same
// way, with no branch, because the lengths of numbers are too random to predict.
type encoding struct {
	form        form
	width       uint8
	firstGoesOn uint64 // the top bit of the first chunk
	literal     uint64
	stop        uint64    // the bit after a field of fixed width
	goesOn      uint64    // the top bits of the first few chunks
	payload     [4]uint64 // where the other bits of each of those chunks belong
}

func newEncoding(f form, width uint8) encoding {
	e := encoding{form: f, width: width}
	if f != formVariable {
		e.stop, e.payload[0] = 1<<width, 1<<width-1
		return e
	}
	e.firstGoesOn = 1 << (width - 1)
	for i := range min(len(e.payload), windowBits/int(width)) {
		e.goesOn |= 1 << ((i+1)*int(width) - 1)
		e.payload[i] = (1<<(width-1) - 1) << (i * int(width-1))
	}
	return e
}

// plainEncoding is newEncoding(formVariable, 6), which unabbreviated records use.
var plainEncoding = encoding{
	form: formVariable, width: 6, firstGoesOn: 1 << 5, goesOn: plainGoesOn, payload: [...]uint64{31, 31 << 5, 31 << 10, 31 << 15},
}

const plainGoesOn = 0o40404040

// end returns a word whose lowest set bit comes just after the number at the start of a window. It is zero
// if the number has too many chunks for value.
func (e *encoding) end(window uint64) uint64 { return e.goesOn&^window<<1 | e.stop }

func (e *encoding) value(window, end uint64) uint64 {
	x := window & (end - 1) &^ end
	return x&e.payload[0] | x>>1&e.payload[1] | x>>2&e.payload[2] | x>>3&e.payload[3] | e.literal
}

type form uint8

const (
	formLiteral form = iota
	formFixed
	formVariable
	formArray
	formChar6
	formBlob
)

// readBlockInfo reads the abbreviations that all the blocks of a kind start with.
func (s *stream) readBlockInfo() {
	var unused []abbreviation
	list := &unused
	s.each(s.inner, func() {
		switch s.code {
		case definedAbbreviation:
			*list = slices.Clip(append(*list, s.abbreviation())) // shared, so a block that adds its own must copy it
			if len(*list) > maxAbbreviations {
				s.fail("a block has over %d abbreviations", maxAbbreviations)
			}
		case infoSetBlock:
			unused, list = nil, &unused
			if id := s.uint(); id < uint64(len(s.file.abbreviations)) {
				list = &s.file.abbreviations[id]
			}
		}
	})
}

// maxAbbreviations bounds both the shared abbreviations of a block, and the operands of any one.
// LLVM writes a few dozen.
const maxAbbreviations = 256

func (s *stream) abbreviation() abbreviation {
	// The metadata of each function defines the same few again.
	start, w := s.pos, [...]uint64{window(s.file.data, s.pos), window(s.file.data, s.pos+windowBits)}
	for i := range s.remembered {
		if d := &s.remembered[i]; d.bits == truncated(w, d.size) {
			s.pos += d.size
			return d.abbreviation
		}
	}
	a := s.definition()
	if !a.unusable {
		a.prepare()
	}
	const mostRemembered = 8
	if size := s.pos - start; s.block == blockMetadata && size <= 2*windowBits && len(s.remembered) < mostRemembered {
		s.remembered = append(s.remembered, definedBy{truncated(w, size), size, a})
	}
	return a
}

// definedBy is an abbreviation with the bits of its definition.
type definedBy struct {
	bits [2]uint64
	size uint64
	abbreviation
}

// truncated keeps the first bits of two windows.
func truncated(w [2]uint64, size uint64) [2]uint64 {
	first := min(size, windowBits)
	return [...]uint64{w[0] << (64 - first), w[1] << (64 - (size - first))}
}

func (s *stream) definition() (a abbreviation) {
	n := s.variable(5)
	if n == 0 || n > maxAbbreviations {
		s.fail("an abbreviation has %d operands", n)
	}
	a.fields = make([]encoding, 0, n)
	for left := n; left > 0; left-- {
		switch e := s.encoding(); {
		case e.form == formArray && left == 2 && left < n:
			a.tail, a.element = formArray, new(s.encoding())
			a.unusable = a.unusable || a.element.width == 0
			return a
		case e.form == formBlob && left == 1 && left < n:
			a.tail = formBlob
		case e.form == formArray || e.form == formBlob:
			a.unusable = true
		default:
			a.fields = append(a.fields, e)
		}
	}
	return a
}

func (s *stream) encoding() encoding {
	if s.fixed(1) == 1 {
		return encoding{stop: 1, literal: s.variable(8)}
	}
	switch f := form(s.fixed(3)); f {
	case formArray, formBlob:
		return encoding{form: f}
	case formChar6:
		return newEncoding(f, 6)
	case formFixed, formVariable:
		if width := s.variable(5); width > 32 || width == 1 && f == formVariable {
			s.fail("an abbreviation has a field of %d bits", width)
		} else if width > 0 {
			return newEncoding(f, uint8(width))
		}
	default:
		s.fail("an abbreviation is not valid")
	}
	return encoding{stop: 1} // a field of no bits is always zero
}

const char6 = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"

func (s *stream) scalar(e *encoding) uint64 {
	w := window(s.file.data, s.pos)
	end := e.end(w)
	if end == 0 {
		return s.variable(e.width)
	}
	s.pos += uint64(bits.TrailingZeros64(end))
	return e.value(w, end)
}

// elements fills out with numbers that have one encoding.
func (s *stream) elements(out []uint64, e *encoding) {
	for i := 0; i < len(out); i++ {
		if e.goesOn == plainGoesOn {
			i += s.quickPlain(out[i:])
		} else if e.form != formVariable {
			i += s.quickFixed(out[i:], e)
		}
		if i < len(out) {
			out[i] = s.scalar(e)
		}
	}
	if e.form == formChar6 {
		for i, x := range out {
			out[i] = uint64(char6[x&63])
		}
	}
}

// room makes space in the buffer for n numbers after the first few, and returns it.
func (s *stream) room(first, n int) []uint64 {
	if first+n > len(s.buffer) {
		s.buffer = append(s.buffer, make([]uint64, max(first+n, len(s.buffer)))...)
	}
	return s.buffer[first : first+n]
}

func (s *stream) setCode(x uint64) {
	if x >= uint64(definedAbbreviation) {
		x = 0 // which no block gives a meaning
	}
	s.code = code(x)
}

func (s *stream) plainRecord() {
	s.setCode(s.scalar(&plainEncoding))
	s.array(1, &plainEncoding)
}

func (s *stream) abbreviatedRecord(a *abbreviation) {
	if a.unusable {
		s.fail("a record's abbreviation is not valid")
	}
	n := len(a.fields)
	for i, numbers := 0, s.room(0, n); i < n; i++ {
		if numbers[i] = s.scalar(&a.fields[i]); a.fields[i].form == formChar6 {
			numbers[i] = uint64(char6[numbers[i]&63])
		}
	}
	s.setCode(s.buffer[0])
	switch s.ops = s.buffer[1:n]; a.tail {
	case formArray:
		s.array(n, a.element)
	case formBlob:
		size := s.variable(6)
		s.alignToWord()
		s.checkRoom(size, 8)
		s.blob, s.blobStart = s.file.data[s.pos/8:][:size:size], s.start
		s.pos += 8 * size
		s.alignToWord()
	}
}

func (s *stream) isString(c code) bool {
	return s.block == blockConstants && (c == constString || c == constCString)
}

// array reads the operands that follow the first few numbers in the buffer.
func (s *stream) array(first int, element *encoding) {
	n := s.checkRoom(s.scalar(&plainEncoding), element.width)
	if !s.isString(s.code) {
		s.elements(s.room(first, n), element)
		s.ops = s.buffer[1 : first+n]
		return
	}
	// Strings can be huge, so they go to bytes a piece at a time, with room for a final zero.
	const piece = 1024
	for s.blob, s.blobStart = make([]byte, 0, n+1), s.start; len(s.blob) < n; {
		chars := s.room(first, min(piece, n-len(s.blob)))
		s.elements(chars, element)
		s.blob = appendChars(s.blob, chars)
	}
	s.ops = s.room(0, first)[1:]
}

// bytes returns the record's blob or, for a string constant, its characters.
func (s *stream) bytes() []byte {
	if s.blobStart != s.start {
		s.fail("a record lacks its bytes")
	}
	return s.blob
}
