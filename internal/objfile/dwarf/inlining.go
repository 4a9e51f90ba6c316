package dwarf

import (
	"math/bits"
	"unsafe"

	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// inlining is a variable or a scope, in one inlined copy of its function or in the function itself.
type inlining struct{ node, inlinedAt *ir.Metadata }

// inliningTable is a hash table for one function at a time. It is asked about each debug record and each change of
// scope, and a map would cost several times as much, both to search and to clear.
type inliningTable[V any] struct {
	// places holds indices of items, from 1. Its length is a power of two, and it is at most half full.
	places []int32
	items  []inliningItem[V]
}

type inliningItem[V any] struct {
	key   inlining
	value V
}

func (t *inliningTable[V]) clear() {
	const usual = 64
	t.items = t.items[:0]
	t.resize(usual)
}

func (t *inliningTable[V]) resize(size int) {
	t.places = graph.Cleared(t.places, size)
	for i := range t.items {
		*t.placeOf(t.items[i].key) = int32(i) + 1
	}
}

// placeOf hashes addresses, which do not change, as nodes are on the heap.
func (t *inliningTable[V]) placeOf(key inlining) *int32 {
	const golden = 0x9e3779b97f4a7c15
	mixed := (uint64(uintptr(unsafe.Pointer(key.node)))*golden + uint64(uintptr(unsafe.Pointer(key.inlinedAt)))) * golden
	last := uint64(len(t.places) - 1)
	for i := mixed >> bits.LeadingZeros64(last); ; i = (i + 1) & last {
		if place := &t.places[i]; *place == 0 || t.items[*place-1].key == key {
			return place
		}
	}
}

// get returns zero for a key that has not been set since the table was cleared.
func (t *inliningTable[V]) get(key inlining) (value V) {
	if index := *t.placeOf(key); index != 0 {
		value = t.items[index-1].value
	}
	return value
}

func (t *inliningTable[V]) set(key inlining, value V) {
	place := t.placeOf(key)
	if *place != 0 {
		t.items[*place-1].value = value
		return
	}
	t.items = append(t.items, inliningItem[V]{key, value})
	if *place = int32(len(t.items)); 2*len(t.items) > len(t.places) {
		t.resize(4 * len(t.places))
	}
}
