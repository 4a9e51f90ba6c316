package bitcode

import (
	"encoding/binary"
	"fmt"
	"unsafe"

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
	taken int   // how many of ops have been read
	inner scope // of a nested block

	quick     quickRecord // holds the ops of a short record
	buffer    []uint64    // any other record's code, and then ops
	blob      []byte
	blobStart uint64 // of the record that it belongs to

	remembered []definedBy
}

// fail reports input that no release of LLVM writes.
func (s *stream) fail(format string, args ...any) { reading.Fail(s.damage(format, args...)) }

func (s *stream) damage(format string, args ...any) *ir.Error {
	return s.file.module.Errorf(ir.NoPos, "damaged bitcode at byte %d: %s", s.start/8, fmt.Sprintf(format, args...))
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

const windowBits = 57

// window returns at least windowBits from a position, with zeros past the end of the data.
func window(data []byte, pos uint64) uint64 {
	i, last := pos>>3, uint64(len(data)-8)
	if i > last {
		return binary.LittleEndian.Uint64(data[last:]) >> (pos - 8*last)
	}
	return binary.LittleEndian.Uint64(data[i:i+8]) >> (pos & 7)
}

func hasWindow(data []byte, pos uint64) bool { return pos>>3+8 <= uint64(len(data)) }

// wholeWindow is window with no checks, for where hasWindow is true.
func wholeWindow(data []byte, pos uint64) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(data)), pos>>3))[:]) >> (pos & 7)
}

func (s *stream) fixed(width uint8) uint64 {
	x := window(s.file.data, s.pos) & (1<<(width&63) - 1)
	s.pos += uint64(width)
	return x
}

// variable reads a number in chunks, each with a top bit that says whether another follows.
func (s *stream) variable(width uint8) uint64 {
	var x uint64
	data, pos, more := s.file.data, s.pos, uint64(1)<<((width-1)&63)
	for shift := uint8(0); shift < 64; shift += width - 1 {
		chunk := window(data, pos)
		if x, pos = x|chunk&(more-1)<<shift, pos+uint64(width); chunk&more == 0 {
			s.pos = pos
			return x
		}
	}
	s.fail("a number has more than 64 bits")
	return 0
}

func (s *stream) alignToWord() { s.pos = (s.pos + 31) &^ 31 }

// checkRoom checks that the rest of the block has room for n things of so many bits.
func (s *stream) checkRoom(n uint64, bits uint8) int {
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

// nextOfAnyForm is next with no shortcut.
func (s *stream) nextOfAnyForm() bool {
	for {
		s.start, s.taken = s.pos, 0
		switch id := s.fixed(s.width); {
		case s.pos > s.end:
			s.fail("a block has no end")
		case id-firstAbbreviation < uint64(len(s.abbreviations)):
			s.abbreviatedRecord(&s.abbreviations[id-firstAbbreviation])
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
