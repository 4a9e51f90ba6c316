package bitcode

import (
	"github.com/lathe-ir/lathe/ir"
)

// more reports whether the record has operands left.
func (s *stream) more() bool { return s.taken < len(s.ops) }

func (s *stream) left() int { return len(s.ops) - s.taken }

// uint takes the record's next operand.
func (s *stream) uint() uint64 {
	i := s.taken
	if uint(i) >= uint(len(s.ops)) {
		panic(shortRecord{s})
	}
	s.taken = i + 1
	return s.ops[i]
}

// A shortRecord is a fault that is raised with a bare panic, which keeps uint small enough to be inlined.
type shortRecord struct{ *stream }

func (s shortRecord) Explain() *ir.Error {
	return s.damage("a record with the code %d has too few operands", s.code)
}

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
		panic(shortRecord{s})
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
		panic(missingEntry{s, what, i})
	}
	return table[i]
}

// A missingEntry is, like a shortRecord, a fault that is raised with a bare panic.
type missingEntry struct {
	*stream
	what   string
	number uint64
}

func (m missingEntry) Explain() *ir.Error {
	return m.damage("there is no %s number %d", m.what, m.number)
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
