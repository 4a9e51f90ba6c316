package dwarf

import (
	"sync"
	"sync/atomic"

	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/internal/support/di"
	"github.com/lathe-ir/lathe/ir"
)

var internal = ir.Internal(access.Key{})

type field = di.Field[ir.Metadata]

func classOf(node *ir.Metadata) di.Class                { return internal.ClassOf(node) }
func fieldsOf(node *ir.Metadata) di.Record[ir.Metadata] { return internal.RecordOf(node) }

// nodeTable gives nodes a pointer each, and may be shared by goroutines. A module has hundreds of thousands, so those
// that come from its source are found by their serial numbers, and not by hashing.
type nodeTable[T any] struct {
	// source is the module whose serial numbers index pages.
	source *ir.Module
	pages  [1 << 11]atomic.Pointer[[pageSize]atomic.Pointer[T]]

	mutex  sync.Mutex
	others map[*ir.Metadata]*atomic.Pointer[T]
}

const pageSize = 1 << 10

// at returns the place of a node's pointer, which is nil at first.
func (t *nodeTable[T]) at(node *ir.Metadata) *atomic.Pointer[T] {
	from, serial := internal.SerialOf(node)
	if from == nil || from != t.source || serial/pageSize >= uint32(len(t.pages)) {
		return t.hashed(node)
	}
	page := &t.pages[serial/pageSize]
	if page.Load() == nil {
		page.CompareAndSwap(nil, new([pageSize]atomic.Pointer[T]))
	}
	return &page.Load()[serial%pageSize]
}

func (t *nodeTable[T]) hashed(node *ir.Metadata) *atomic.Pointer[T] {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	place := t.others[node]
	if place == nil {
		if place = new(atomic.Pointer[T]); t.others == nil {
			t.others = map[*ir.Metadata]*atomic.Pointer[T]{}
		}
		t.others[node] = place
	}
	return place
}
