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

// A module has hundreds of thousands of nodes, so the tables here find those that come from its source by their
// serial numbers, and hash only the rest.
const pageSize, numPages = 1 << 10, 1 << 11

// serialIn returns the serial number of a node, and whether a table of the source's nodes has a place for it.
func serialIn(source *ir.Module, node *ir.Metadata) (serial uint32, ok bool) {
	from, serial := internal.SerialOf(node)
	return serial, from != nil && from == source && serial < pageSize*numPages
}

// nodeTable gives nodes a pointer each, for one goroutine.
type nodeTable[T any] struct {
	source *ir.Module
	pages  [numPages]*[pageSize]*T
	others map[*ir.Metadata]*T
}

func (t *nodeTable[T]) get(node *ir.Metadata) *T {
	if serial, ok := serialIn(t.source, node); !ok {
		return t.others[node]
	} else if page := t.pages[serial/pageSize]; page != nil {
		return page[serial%pageSize]
	}
	return nil
}

func (t *nodeTable[T]) set(node *ir.Metadata, value *T) {
	serial, ok := serialIn(t.source, node)
	if !ok {
		if t.others == nil {
			t.others = map[*ir.Metadata]*T{}
		}
		t.others[node] = value
		return
	}
	if t.pages[serial/pageSize] == nil {
		t.pages[serial/pageSize] = new([pageSize]*T)
	}
	t.pages[serial/pageSize][serial%pageSize] = value
}

// entryTable gives nodes an entry each, and is shared by all workers.
type entryTable struct {
	source *ir.Module
	pages  [numPages]atomic.Pointer[[pageSize]atomic.Pointer[entry]]

	mutex  sync.Mutex
	others map[*ir.Metadata]*atomic.Pointer[entry]
}

// at returns the place of a node's entry, which is nil at first.
func (t *entryTable) at(node *ir.Metadata) *atomic.Pointer[entry] {
	serial, ok := serialIn(t.source, node)
	if !ok {
		return t.hashed(node)
	}
	page := &t.pages[serial/pageSize]
	if page.Load() == nil {
		page.CompareAndSwap(nil, new([pageSize]atomic.Pointer[entry]))
	}
	return &page.Load()[serial%pageSize]
}

func (t *entryTable) hashed(node *ir.Metadata) *atomic.Pointer[entry] {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	place := t.others[node]
	if place == nil {
		if place = new(atomic.Pointer[entry]); t.others == nil {
			t.others = map[*ir.Metadata]*atomic.Pointer[entry]{}
		}
		t.others[node] = place
	}
	return place
}
