// Package names holds a hash table for the names of a module's globals, types and sections, and of an
// assembler's symbols.
//
// C++ names are long, and lie all over the source. Unlike a map, the table hashes a name once to
// find or add it, and never looks at it again as it grows.
package names

import (
	"hash/maphash"
	"math/bits"
)

// A Table maps names to values. A name whose value is zero is absent. The zero Table is empty.
type Table[V comparable] struct {
	slots   []slot // open addressing; the length is a power of two
	entries []entry[V]
	seed    maphash.Seed
}

// A slot leads to an entry, counting from 1.
type slot struct{ hash, entry uint32 }

type entry[V any] struct {
	name  string
	value V
}

// Get returns the value of a name, or zero.
func (t *Table[V]) Get(name string) (value V) {
	if len(t.entries) > 0 {
		if s, _ := t.find(name); s.entry != 0 {
			return t.entries[s.entry-1].value
		}
	}
	return value
}

// At returns where the value of a name is kept. It is valid until the next call of At or Grow.
func (t *Table[V]) At(name string) *V {
	if len(t.entries) == cap(t.entries) {
		t.Grow(1)
	}
	s, hash := t.find(name)
	if s.entry == 0 {
		t.entries = append(t.entries, entry[V]{name: name})
		*s = slot{hash, uint32(len(t.entries))}
	}
	return &t.entries[s.entry-1].value
}

func (t *Table[V]) find(name string) (s *slot, hash uint32) {
	hash = uint32(maphash.String(t.seed, name))
	for i, mask := hash, uint32(len(t.slots)-1); ; i++ {
		if s = &t.slots[i&mask]; s.entry == 0 || s.hash == hash && t.entries[s.entry-1].name == name {
			return s, hash
		}
	}
}

// Grow makes room for n more names, and forgets those that are absent.
func (t *Table[V]) Grow(n int) {
	if n <= cap(t.entries)-len(t.entries) {
		return
	}
	if t.slots == nil {
		t.seed = maphash.MakeSeed()
	}
	var absent V
	kept := 0
	for i := range t.entries {
		if t.entries[i].value != absent {
			kept++
		}
	}
	const least = 8
	room := max(kept+n, 2*kept, least)
	old, oldSlots := t.entries, t.slots
	t.entries, t.slots = make([]entry[V], 0, room), make([]slot, 2<<bits.Len(uint(room-1)))
	compact := kept < len(old)
	if !compact {
		t.entries = append(t.entries, old...)
	}
	mask := uint32(len(t.slots) - 1)
	for _, s := range oldSlots {
		if s.entry == 0 || compact && old[s.entry-1].value == absent {
			continue
		}
		if compact {
			t.entries = append(t.entries, old[s.entry-1])
			s.entry = uint32(len(t.entries))
		}
		i := s.hash
		for t.slots[i&mask].entry != 0 {
			i++
		}
		t.slots[i&mask] = s
	}
}
