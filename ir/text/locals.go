package text

import (
	"hash/maphash"
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// locals finds a body's arguments, blocks and results by name or number. It keeps its memory from one body to the next.
type locals struct {
	numbered []*ir.Value
	limit    int // numbers from here up are kept as names, so that gaps cost no memory

	named []namedLocal // in order of first mention
	// index finds them by open addressing. Its length is a power of two. It is small, so that a large body's stays in the cache.
	index, spare []indexEntry
	seed         maphash.Seed
}

type namedLocal struct {
	key   string
	value *ir.Value
}

// An indexEntry gives a place in locals.named, counted from 1.
type indexEntry struct{ hash, place uint32 }

func (l *locals) reset(bodySize int) {
	clear(l.numbered)
	clear(l.named)
	clear(l.index)
	l.numbered, l.named, l.index, l.limit = l.numbered[:0], l.named[:0], l.index[:0], bodySize+1024
}

// slot returns where the value of a name or number is kept. It is valid until the next call.
func (l *locals) slot(id ident) **ir.Value {
	if id.name == "" && id.number < l.limit {
		if id.number >= len(l.numbered) {
			size := min(2*id.number+64, l.limit)
			l.numbered = slices.Grow(l.numbered, size-len(l.numbered))[:size]
		}
		return &l.numbered[id.number]
	}
	if 2*len(l.named) >= len(l.index) {
		l.grow()
	}
	key := id.key()
	hash := uint32(maphash.String(l.seed, key))
	for h := hash; ; h++ {
		switch entry := &l.index[h&uint32(len(l.index)-1)]; {
		case entry.place == 0:
			l.named = append(l.named, namedLocal{key: key})
			*entry = indexEntry{hash, uint32(len(l.named))}
			return &l.named[entry.place-1].value
		case entry.hash == hash && l.named[entry.place-1].key == key:
			return &l.named[entry.place-1].value
		}
	}
}

func (l *locals) grow() {
	const bytesPerName, largestFirstSize = 48, 1 << 14
	old, size := l.index, 2*len(l.index)
	if size == 0 {
		l.seed = maphash.MakeSeed()
		for size = 32; size < min(l.limit/bytesPerName, largestFirstSize); {
			size *= 2
		}
	}
	if cap(l.spare) < size {
		l.spare = make([]indexEntry, size)
	}
	l.index, l.spare, l.named = l.spare[:size], old, slices.Grow(l.named, size/2-len(l.named))
	for _, entry := range old {
		if h := entry.hash; entry.place != 0 {
			for l.index[h&uint32(size-1)].place != 0 {
				h++
			}
			l.index[h&uint32(size-1)] = entry
		}
	}
	clear(old)
}
