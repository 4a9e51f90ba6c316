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

	named []namedLocal // open addressing; the length is a power of two
	spare []namedLocal
	count int
	seed  maphash.Seed
}

type namedLocal struct {
	key   string
	hash  uint64 // saves going back to the source, which is out of the cache in a large body
	value *ir.Value
}

func (l *locals) reset(bodySize int) {
	clear(l.numbered)
	clear(l.named)
	l.numbered, l.named, l.count, l.limit = l.numbered[:0], l.named[:0], 0, bodySize+1024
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
	if 2*l.count >= len(l.named) {
		l.grow()
	}
	key := id.key()
	hash := maphash.String(l.seed, key)
	entry := l.find(key, hash)
	if entry.key == "" {
		entry.key, entry.hash = key, hash
		l.count++
	}
	return &entry.value
}

func (l *locals) find(key string, hash uint64) *namedLocal {
	mask := uint64(len(l.named) - 1)
	for h := hash; ; h++ {
		if entry := &l.named[h&mask]; entry.key == "" || entry.hash == hash && entry.key == key {
			return entry
		}
	}
}

func (l *locals) grow() {
	const bytesPerName, largestFirstSize = 48, 1 << 14
	old, size := l.named, 2*len(l.named)
	if size == 0 {
		l.seed = maphash.MakeSeed()
		for size = 32; size < min(l.limit/bytesPerName, largestFirstSize); {
			size *= 2
		}
	}
	if cap(l.spare) < size {
		l.spare = make([]namedLocal, size)
	}
	l.named, l.spare = l.spare[:size], old
	for _, entry := range old {
		if entry.key != "" {
			*l.find(entry.key, entry.hash) = entry
		}
	}
	clear(old)
}
