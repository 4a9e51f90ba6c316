package ir

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"weak"
)

// typeTable interns derived types. It holds them weakly, so that a long-lived process
// keeps only the types still in use and the few in the lock-free cache of recent ones.
// A weak pointer is costly, so a type gets one, and its place in byHash, only when it leaves that cache.
var typeTable struct {
	recent [4096]atomic.Pointer[Type]
	serial atomic.Uint64

	touched sync.Once

	sync.Mutex
	byHash  map[uint64][]weak.Pointer[Type]
	sweepAt int
}

// touchRecentTypes writes to each page of the cache. A fresh page that is read and then written faults twice, and the second
// fault interrupts every other thread.
func touchRecentTypes() {
	const slotsInPage = 512
	for i := 0; i < len(typeTable.recent); i += slotsInPage {
		typeTable.recent[i].CompareAndSwap(nil, nil)
	}
}

func mixHash(h, x uint64) uint64 {
	h = (h ^ x) * 0x9E3779B97F4A7C15
	return h ^ h>>29
}

func freshTypeHash() uint64 { return mixHash(1<<40, typeTable.serial.Add(1)) }

// intern returns the one type that looks like shape and has the given fields. It keeps neither argument.
func intern(shape *Type, fields []*Type) *Type {
	h := mixHash(uint64(shape.kind)<<56|uint64(shape.bits)<<24, uint64(shape.count))
	if shape.elem != nil {
		h = mixHash(h, shape.elem.hash)
	}
	for _, f := range fields {
		h = mixHash(h, f.hash)
	}
	slot := &typeTable.recent[h%uint64(len(typeTable.recent))]
	if t := slot.Load(); t != nil && t.matches(shape, fields) {
		return t
	}
	typeTable.Lock()
	defer typeTable.Unlock()
	typeTable.touched.Do(touchRecentTypes)
	if old := slot.Load(); old != nil {
		if old.matches(shape, fields) {
			return old
		}
		keepWeakly(old)
	}
	t := findOrMake(h, shape, fields)
	slot.Store(t)
	return t
}

func (t *Type) matches(shape *Type, fields []*Type) bool {
	return t.kind == shape.kind && t.count == shape.count && t.elem == shape.elem && t.bits == shape.bits &&
		t.packed == shape.packed && t.variadic == shape.variadic && slices.Equal(t.fields, fields) &&
		t.name == shape.name && slices.Equal(t.ints, shape.ints)
}

func findOrMake(h uint64, shape *Type, fields []*Type) *Type {
	for _, w := range typeTable.byHash[h] {
		if t := w.Value(); t != nil && t.matches(shape, fields) {
			return t
		}
	}
	t := &Type{
		kind: shape.kind, packed: shape.packed, variadic: shape.variadic, bits: shape.bits, count: shape.count,
		elem: shape.elem, fields: append([]*Type(nil), fields...), hash: h,
		name: strings.Clone(shape.name), ints: append([]uint32(nil), shape.ints...),
	}
	t.fault = t.findFault()
	return t
}

func keepWeakly(t *Type) {
	table := &typeTable
	if t.keptWeakly {
		return
	}
	if len(table.byHash) >= table.sweepAt {
		sweepTypes()
	}
	t.keptWeakly, table.byHash[t.hash] = true, append(slices.DeleteFunc(table.byHash[t.hash], isCollected), weak.Make(t))
}

func isCollected(w weak.Pointer[Type]) bool { return w.Value() == nil }

// sweepTypes forgets the types that have been collected.
func sweepTypes() {
	live := map[uint64][]weak.Pointer[Type]{}
	for h, bucket := range typeTable.byHash {
		if bucket = slices.DeleteFunc(bucket, isCollected); len(bucket) > 0 {
			live[h] = bucket
		}
	}
	typeTable.byHash, typeTable.sweepAt = live, 2*len(live)+4096
}
