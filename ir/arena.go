package ir

// A slab hands out zeroed elements from chunks that it can use again.
type slab[T any] struct {
	free   []T
	chunks [][]T
	used   int // how many chunks have been started
	size   int // of the newest chunk
}

func (s *slab[T]) one() *T {
	if len(s.free) == 0 {
		s.refill(1)
	}
	p := &s.free[0]
	s.free = s.free[1:]
	return p
}

func (s *slab[T]) many(n int) []T {
	if len(s.free) < n {
		s.refill(n)
	}
	p := s.free[:n:n]
	s.free = s.free[n:]
	return p
}

func (s *slab[T]) refill(n int) {
	const smallest, largest = 8, 1024
	if s.used == len(s.chunks) {
		s.chunks = append(s.chunks, nil)
	}
	if len(s.chunks[s.used]) < n {
		s.size = min(max(2*s.size, smallest), largest)
		s.chunks[s.used] = make([]T, max(n, s.size))
	}
	s.free = s.chunks[s.used]
	s.used++
}

// reset zeroes what was handed out, and starts again.
func (s *slab[T]) reset() {
	for i, chunk := range s.chunks[:s.used] {
		if i == s.used-1 {
			chunk = chunk[:len(chunk)-len(s.free)]
		}
		clear(chunk)
	}
	s.free, s.used = nil, 0
}

// remainder gives up the unused end of the current chunk. Neither slab will reuse that chunk.
func (s *slab[T]) remainder() slab[T] {
	rest := slab[T]{free: s.free, size: s.size}
	*s = slab[T]{}
	return rest
}

// An arena holds the memory of one body.
type arena struct {
	insts       slab[Instruction]
	uses        slab[Use]
	details     slab[instructionDetail]
	arguments   slab[Argument]
	blocks      slab[Block]
	blockLists  slab[*Block]
	ints        slab[int32]
	attachments slab[attachment]
	records     slab[DebugRecord]
	metadata    slab[Metadata]
}

func (a *arena) reset() {
	a.insts.reset()
	a.uses.reset()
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
		a.insts.remainder(), a.uses.remainder(), a.details.remainder(), a.arguments.remainder(),
		a.blocks.remainder(), a.blockLists.remainder(), a.ints.remainder(), a.attachments.remainder(),
		a.records.remainder(), a.metadata.remainder(),
	}
}
