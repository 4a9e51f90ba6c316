package bitcode

import (
	"math/bits"
	"slices"
)

// An abbreviation gives the encoding of a record's code and of each operand.
type abbreviation struct {
	fields   []encoding
	hasChar6 bool
	tail     form     // what follows the fields, if it is formArray or formBlob
	element  encoding // of the array
}

// An encoding says how one number is written. Its masks let the common cases of every form be read in the same
// way, with no branch, because the lengths of numbers are too random to predict.
type encoding struct {
	form    form
	width   uint8
	literal uint64
	stop    uint64    // the bit after a field of fixed width
	goesOn  uint64    // the top bits of the first few chunks
	payload [4]uint64 // where the other bits of each of those chunks belong
}

func newEncoding(f form, width uint8) encoding {
	e := encoding{form: f, width: width}
	if f != formVariable {
		e.stop, e.payload[0] = 1<<width, 1<<width-1
		return e
	}
	for i := range min(len(e.payload), windowBits/int(width)) {
		e.goesOn |= 1 << ((i+1)*int(width) - 1)
		e.payload[i] = (1<<(width-1) - 1) << (i * int(width-1))
	}
	return e
}

// plainEncoding is newEncoding(formVariable, 6), which unabbreviated records use.
var plainEncoding = encoding{
	form: formVariable, width: 6, goesOn: plainGoesOn, payload: [...]uint64{31, 31 << 5, 31 << 10, 31 << 15},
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

func (s *stream) abbreviation() (a abbreviation) {
	n := s.variable(5)
	if n == 0 || n > maxAbbreviations {
		s.fail("an abbreviation has %d operands", n)
	}
	for left := n; left > 0; left-- {
		switch e := s.encoding(); {
		case e.form == formArray && left == 2 && left < n:
			if a.tail, a.element = formArray, s.encoding(); a.element.width == 0 {
				s.fail("an abbreviation has an array of nothing")
			}
			return a
		case e.form == formBlob && left == 1 && left < n:
			a.tail = formBlob
		case e.form == formArray || e.form >= formBlob:
			s.fail("an abbreviation is not valid")
		default:
			a.fields, a.hasChar6 = append(a.fields, e), a.hasChar6 || e.form == formChar6
		}
	}
	return a
}

func (s *stream) encoding() encoding {
	if s.fixed(1) == 1 {
		return encoding{stop: 1, literal: s.variable(8)}
	}
	switch f := form(s.fixed(3)); f {
	case formLiteral:
		s.fail("an abbreviation is not valid")
	case formChar6:
		return newEncoding(f, 6)
	case formFixed, formVariable:
		if width := s.variable(5); width > 32 || width == 1 && f == formVariable {
			s.fail("an abbreviation has a field of %d bits", width)
		} else if width > 0 {
			return newEncoding(f, uint8(width))
		}
	default:
		return encoding{form: f}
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

// The three functions below are where most of the time goes. The loop in each makes no call, so that it keeps to
// registers, and stops at a number that is very long or near the end of the data. It returns how many it has read.

// quickFields reads numbers that each have their own encoding.
func (s *stream) quickFields(out []uint64, encodings []encoding) (i int) {
	data, pos := s.file.data, s.pos
	for encodings = encodings[:len(out)]; i < len(out) && hasWindow(data, pos); i++ {
		e, w := &encodings[i], wholeWindow(data, pos)
		end := e.end(w)
		if end == 0 {
			break
		}
		out[i], pos = e.value(w, end), pos+uint64(bits.TrailingZeros64(end))
	}
	s.pos = pos
	return i
}

// quickPlain reads numbers of the plain encoding.
func (s *stream) quickPlain(out []uint64) (i int) {
	data, pos := s.file.data, s.pos
	for ; i < len(out) && hasWindow(data, pos); i++ {
		w := wholeWindow(data, pos)
		last := plainGoesOn &^ w
		if last == 0 {
			break
		}
		x := w & (last ^ (last - 1))
		out[i] = x&31 | x>>1&(31<<5) | x>>2&(31<<10) | x>>3&(31<<15)
		pos += uint64(bits.TrailingZeros64(last)) + 1
	}
	s.pos = pos
	return i
}

// quickFixed reads numbers of one fixed width.
func (s *stream) quickFixed(out []uint64, e *encoding) (i int) {
	data, pos := s.file.data, s.pos
	for mask, width := e.payload[0], uint64(e.width); i < len(out) && hasWindow(data, pos); i++ {
		out[i], pos = wholeWindow(data, pos)&mask, pos+width
	}
	s.pos = pos
	return i
}

// fields fills out with numbers that each have their own encoding.
func (s *stream) fields(out []uint64, encodings []encoding) {
	for i := s.quickFields(out, encodings); i < len(out); i++ {
		out[i] = s.scalar(&encodings[i])
	}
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
	const oneChunkEach = 1<<5 | 1<<11
	w := window(s.file.data, s.pos)
	if w&oneChunkEach != 0 || s.block == blockConstants {
		s.setCode(s.scalar(&plainEncoding))
		s.array(1, &plainEncoding)
		return
	}
	s.code, s.ops, s.pos = code(w&31), s.room(0, int(w>>6&31)), s.pos+12
	if read := s.quickPlain(s.ops); read < len(s.ops) {
		s.elements(s.ops[read:], &plainEncoding)
	}
}

func (s *stream) abbreviatedRecord(a *abbreviation) {
	n := len(a.fields)
	if numbers := s.room(0, n); a.fields[0].form == formLiteral {
		numbers[0] = a.fields[0].literal
		s.fields(numbers[1:], a.fields[1:])
	} else {
		s.fields(numbers, a.fields)
	}
	if a.hasChar6 {
		for i := range a.fields {
			if a.fields[i].form == formChar6 {
				s.buffer[i] = uint64(char6[s.buffer[i]&63])
			}
		}
	}
	s.setCode(s.buffer[0])
	switch s.ops = s.buffer[1:n]; a.tail {
	case formArray:
		s.array(n, &a.element)
	case formBlob:
		size := s.variable(6)
		s.alignToWord()
		s.claim(size, 8)
		s.blob, s.blobStart = s.file.data[s.pos/8:][:size:size], s.start
		s.pos += 8 * size
		s.alignToWord()
	}
}

// array reads the operands that follow the first few numbers in the buffer.
func (s *stream) array(first int, element *encoding) {
	n := s.claim(s.scalar(&plainEncoding), element.width)
	if s.block != blockConstants || s.code != constString && s.code != constCString {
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
