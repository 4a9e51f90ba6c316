package bitcode

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/reading"
)

// A scope is a place in a block. Keeping one is all that it takes to read on from there later.
type scope struct {
	pos, end      uint64 // in bits
	width         uint8  // of an abbreviation's number
	block         code
	abbreviations []abbreviation
}

// An abbreviation gives the encoding of a record's code and of each operand.
type abbreviation []encoding

type encoding struct {
	form    form
	width   uint8
	literal uint64
}

type form uint8

const (
	formLiteral form = iota
	formFixed
	formVariable
	formArray // of what the next encoding says
	formChar6
	formBlob
)

// The numbers that every block has before those of its abbreviations.
const (
	endBlock = iota
	enterBlock
	defineAbbreviation
	unabbreviated
	firstAbbreviation
)

// A stream reads the bitstream's blocks and records for one goroutine. A fault unwinds to [reading.Catch].
type stream struct {
	scope
	file *file

	// The current entry, which is a record or a nested block.
	start uint64
	code  code
	ops   []uint64
	taken int    // how many of ops have been read
	blob  []byte // a slice of the source, or the characters of a string constant
	inner scope  // of a nested block
}

// fail reports input that no release of LLVM writes.
func (s *stream) fail(format string, args ...any) {
	s.refuse("damaged bitcode at byte %d: %s", s.start/8, fmt.Sprintf(format, args...))
}

// refuse reports input that may be sound, but that cannot be read.
func (s *stream) refuse(format string, args ...any) {
	reading.Fail(s.file.module.Errorf(ir.NoPos, format, args...))
}

// failUnknown reports something that may come from a release that is too old or too new.
func (s *stream) failUnknown(what string, number uint64) {
	e := s.file.module.Errorf(ir.NoPos, "the bitcode at byte %d has an unknown %s, number %d", s.start/8, what, number)
	e.Note = "bitcode from LLVM 3.7 to 22 can be read"
	if s.file.producer != "" {
		e.Note += fmt.Sprintf("; this was written by %.40q", s.file.producer)
	}
	reading.Fail(e)
}

func (s *stream) check(err error) {
	if err != nil {
		s.fail("%v", err)
	}
}

// window returns at least 57 bits from a position, with zeros past the end of the data.
func window(data []byte, pos uint64) uint64 {
	if i := pos >> 3; i+8 <= uint64(len(data)) {
		return binary.LittleEndian.Uint64(data[i:i+8]) >> (pos & 7)
	}
	var last [8]byte
	copy(last[:], data[min(pos>>3, uint64(len(data))):])
	return binary.LittleEndian.Uint64(last[:]) >> (pos & 7)
}

func (s *stream) fixed(width uint8) uint64 {
	x := window(s.file.data, s.pos) & (1<<(width&63) - 1)
	s.pos += uint64(width)
	return x
}

// variable reads a number in chunks, each with a top bit that says whether another follows.
func (s *stream) variable(width uint8) uint64 {
	var x uint64
	more := uint64(1) << ((width - 1) & 63)
	for shift := uint8(0); shift < 64; shift += width - 1 {
		chunk := s.fixed(width)
		if x |= chunk & (more - 1) << shift; chunk&more == 0 {
			return x
		}
	}
	s.fail("a number has more than 64 bits")
	return 0
}

func (s *stream) alignToWord() { s.pos = (s.pos + 31) &^ 31 }

// claim checks that the rest of the block has room for n things of so many bits.
func (s *stream) claim(n uint64, bits uint8) int {
	if s.pos > s.end || n > s.end || n*uint64(bits) > s.end-s.pos {
		s.fail("a size of %d is more than its block has room for", n)
	}
	return int(n)
}

// each calls visit for every entry of a block, and then goes back to where it was.
func (s *stream) each(block scope, visit func()) {
	outer := s.scope
	for s.scope = block; s.next(); {
		visit()
	}
	s.scope = outer
}

// next reads a record, or steps over a nested block. It returns false at the end of the block.
func (s *stream) next() bool {
	for {
		s.start, s.taken = s.pos, 0
		switch id := s.fixed(s.width); {
		case s.pos > s.end:
			s.fail("a block has no end")
		case id-firstAbbreviation < uint64(len(s.abbreviations)):
			s.abbreviatedRecord(s.abbreviations[id-firstAbbreviation])
			return true
		case id == unabbreviated:
			s.plainRecord()
			return true
		case id == endBlock:
			if s.alignToWord(); s.pos != s.end {
				s.fail("a block ends before its stated length")
			}
			return false
		case id == enterBlock:
			s.skipBlock()
			return true
		case id != defineAbbreviation:
			s.fail("abbreviation %d is not defined", id)
		case s.block == blockInfo:
			s.code = definedAbbreviation
			return true
		default:
			s.abbreviations = append(s.abbreviations, s.abbreviation())
		}
	}
}

// definedAbbreviation is the entry that tells the reader of the block info to read a definition.
const definedAbbreviation = subBlock - 1

// seek reads the record that starts at a position in a block.
func (s *stream) seek(block *scope, pos uint64) {
	s.scope = *block
	if s.pos = pos; !s.next() || s.code >= subBlock {
		s.fail("expected a record")
	}
}

func (s *stream) skipBlock() {
	id, width := s.variable(8), s.variable(4)
	s.alignToWord()
	bits := 32 * s.fixed(32)
	switch {
	case s.pos+bits > 8*uint64(len(s.file.data)):
		s.refuse("the bitcode is cut short: the block at byte %d claims %d bytes, but the file has %d", s.start/8, bits/8, len(s.file.data))
	case s.pos+bits > s.end || width < 2 || width > 32 || id >= uint64(subBlock):
		s.fail("a block's header is not valid")
	}
	s.code, s.ops = subBlock+code(id), s.ops[:0]
	s.inner = scope{pos: s.pos, end: s.pos + bits, width: uint8(width), block: s.code}
	if id < uint64(len(s.file.abbreviations)) {
		s.inner.abbreviations = s.file.abbreviations[id]
	}
	s.pos += bits
}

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
	n := s.variable(5)
	if n == 0 || n > maxAbbreviations {
		s.fail("an abbreviation has %d operands", n)
	}
	a := make(abbreviation, n)
	for i := range a {
		a[i] = s.encoding()
	}
	for i, e := range a {
		last := len(a) - 1
		if e.form > formBlob || e.form == formBlob && (i == 0 || i != last) || e.form == formArray && (i == 0 || i != last-1 || a[last].width == 0) {
			s.fail("an abbreviation is not valid")
		}
	}
	return a
}

func (s *stream) encoding() encoding {
	if s.fixed(1) == 1 {
		return encoding{literal: s.variable(8)}
	}
	switch f := form(s.fixed(3)); f {
	case formLiteral:
		s.fail("an abbreviation is not valid")
	case formChar6:
		return encoding{form: f, width: 6}
	case formFixed, formVariable:
		if width := s.variable(5); width > 32 || width == 1 && f == formVariable {
			s.fail("an abbreviation has a field of %d bits", width)
		} else if width > 0 {
			return encoding{form: f, width: uint8(width)}
		}
	default:
		return encoding{form: f}
	}
	return encoding{} // a field of no bits is always zero
}

const char6 = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"

func (s *stream) scalar(e *encoding) uint64 {
	switch e.form {
	case formLiteral:
		return e.literal
	case formFixed:
		return s.fixed(e.width)
	case formChar6:
		return uint64(char6[s.fixed(6)&63])
	}
	return s.variable(e.width)
}

func (s *stream) setCode(x uint64) {
	if x >= uint64(definedAbbreviation) {
		s.fail("a record has the code %d", x)
	}
	s.code = code(x)
}

func (s *stream) plainRecord() {
	s.setCode(s.variable(6))
	s.ops, s.blob = s.ops[:0], nil
	s.array(&encoding{form: formVariable, width: 6})
}

func (s *stream) abbreviatedRecord(a abbreviation) {
	s.setCode(s.scalar(&a[0]))
	s.ops, s.blob = s.ops[:0], nil
	for i := 1; i < len(a); i++ {
		switch e := &a[i]; e.form {
		case formArray:
			s.array(&a[i+1])
			return
		case formBlob:
			size := s.variable(6)
			s.alignToWord()
			s.blob = s.file.data[s.pos/8:][:s.claim(size, 8):size]
			s.pos += 8 * size
			s.alignToWord()
		default:
			s.ops = append(s.ops, s.scalar(e))
		}
	}
}

func (s *stream) array(element *encoding) {
	n := s.claim(s.variable(6), element.width)
	if s.block == blockConstants && (s.code == constString || s.code == constCString) {
		// These can be huge, so they go straight to bytes, with room for a final zero.
		s.blob = make([]byte, n, n+1)
		for i := range s.blob {
			s.blob[i] = byte(s.scalar(element))
		}
		return
	}
	s.ops = slices.Grow(s.ops, n)
	for range n {
		s.ops = append(s.ops, s.scalar(element))
	}
}

// more reports whether the record has operands left.
func (s *stream) more() bool { return s.taken < len(s.ops) }

func (s *stream) left() int { return len(s.ops) - s.taken }

// uint takes the record's next operand.
func (s *stream) uint() uint64 {
	if s.taken >= len(s.ops) {
		s.failShort()
	}
	s.taken++
	return s.ops[s.taken-1]
}

func (s *stream) failShort() { s.fail("a record with the code %d has too few operands", s.code) }

// optional takes an operand that older releases, or short forms of the record, leave out.
func (s *stream) optional() uint64 {
	if s.more() {
		return s.uint()
	}
	return 0
}

// atMost takes an operand that cannot be over a limit.
func (s *stream) atMost(limit uint64, what string) uint64 {
	x := s.uint()
	if x > limit {
		s.fail("%s of %d is over the limit of %d", what, x, limit)
	}
	return x
}

// take takes n operands.
func (s *stream) take(n uint64) []uint64 {
	if n > uint64(s.left()) {
		s.failShort()
	}
	s.taken += int(n)
	return s.ops[s.taken-int(n) : s.taken]
}

func (s *stream) rest() []uint64 { return s.take(uint64(s.left())) }

// signed undoes the rotation that keeps a small negative number short.
func signed(x uint64) int64 {
	switch {
	case x&1 == 0:
		return int64(x >> 1)
	case x == 1:
		return -1 << 63
	}
	return -int64(x >> 1)
}

func appendChars(out []byte, chars []uint64) []byte {
	for _, c := range chars {
		out = append(out, byte(c))
	}
	return out
}

func text(chars []uint64) string {
	var buffer [64]byte
	return string(appendChars(buffer[:0], chars))
}

// pick returns entry i of one of the module's tables.
func pick[T any](s *stream, table []T, i uint64, what string) T {
	if i >= uint64(len(table)) {
		s.fail("there is no %s number %d", what, i)
	}
	return table[i]
}

// pickOptional is pick for a number that counts from 1, with 0 for none.
func pickOptional[T any](s *stream, table []T, i uint64, what string) (entry T) {
	if i > 0 {
		entry = pick(s, table, i-1, what)
	}
	return entry
}

// known returns what one of the format's enumerations means by a number.
func known[T any](s *stream, table []T, i uint64, what string) T {
	if i >= uint64(len(table)) {
		s.failUnknown(what, i)
	}
	return table[i]
}
