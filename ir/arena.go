package ir

import "unsafe"

// A slab hands out zeroed elements from chunks that it can use again.
type slab[T any] struct {
	current []T
	taken   int // of current; an index costs no write barrier, as reslicing would
	chunks  [][]T
	used    int // how many chunks have been started
	size    int // of the newest chunk
	// done, once it is closed, makes the next refill panic with interrupted.
	done <-chan struct{}
}

type interrupted struct{}

func (s *slab[T]) one() *T {
	s.reserve(1)
	return s.takeOne()
}

func (s *slab[T]) many(n int) []T {
	s.reserve(n)
	return s.take(n)
}

func (s *slab[T]) has(n int) bool { return s.taken+n <= len(s.current) }

// reserve makes sure that n elements can be taken.
func (s *slab[T]) reserve(n int) {
	if !s.has(n) {
		s.refill(n)
	}
}

func (s *slab[T]) takeOne() *T {
	s.taken++
	return &s.current[s.taken-1]
}

func (s *slab[T]) take(n int) []T {
	s.taken += n
	return s.current[s.taken-n : s.taken : s.taken]
}

func (s *slab[T]) refill(n int) {
	const smallest, largest = 8, 1024
	select {
	case <-s.done:
		panic(interrupted{})
	default:
	}
	if s.used == len(s.chunks) {
		s.chunks = append(s.chunks, nil)
	}
	if len(s.chunks[s.used]) < n {
		s.size = min(max(2*s.size, smallest), largest)
		s.chunks[s.used] = make([]T, max(n, s.size))
		touchPages(s.chunks[s.used])
	}
	s.current, s.taken = s.chunks[s.used], 0
	s.used++
}

// touchPages writes to each page of a new chunk, since a fresh page that is read before it is written faults twice.
func touchPages[T any](chunk []T) {
	const pageSize = 4096
	var zero T
	for i := 0; i < len(chunk); i += pageSize / int(unsafe.Sizeof(zero)) {
		chunk[i] = zero
	}
}

// reset zeroes what was handed out, and starts again.
func (s *slab[T]) reset() {
	if s.used == 0 {
		s.current, s.taken = nil, 0
		return
	}
	for i, chunk := range s.chunks[:s.used] {
		if i == s.used-1 {
			chunk = chunk[:s.taken]
		}
		clear(chunk)
	}
	s.current, s.taken, s.used = s.chunks[0], 0, 1
}

// remainder gives up the unused end of the current chunk. Neither slab will reuse that chunk.
func (s *slab[T]) remainder() slab[T] {
	rest := slab[T]{current: s.current[s.taken:], size: s.size}
	*s = slab[T]{}
	return rest
}

// An arena holds the memory of one body.
type arena struct {
	insts       slab[Instruction]
	uses        slab[Use]
	extras      slab[valueExtra]
	details     slab[instructionDetail]
	arguments   slab[Argument]
	blocks      slab[Block]
	blockLists  slab[*Block]
	ints        slab[int32]
	attachments slab[attachment]
	records     slab[DebugRecord]
	metadata    slab[valueMetadata]
}

func (a *arena) reset() {
	a.insts.reset()
	a.uses.reset()
	a.extras.reset()
	a.details.reset()
	a.arguments.reset()
	a.blocks.reset()
	a.blockLists.reset()
	a.ints.reset()
	a.attachments.reset()
	a.records.reset()
	a.metadata.reset()
}

// remainder lets resident bodies that are read one after another pack into the same chunks.
func (a *arena) remainder() arena {
	return arena{
		a.insts.remainder(), a.uses.remainder(), a.extras.remainder(), a.details.remainder(), a.arguments.remainder(),
		a.blocks.remainder(), a.blockLists.remainder(), a.ints.remainder(), a.attachments.remainder(),
		a.records.remainder(), a.metadata.remainder(),
	}
}
