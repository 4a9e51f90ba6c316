package gate

import (
	"errors"
	"sync/atomic"

	"github.com/lathe-ir/lathe/internal/loader/pages"
)

const (
	// A stack is as large as a thread's usually is. Only the pages that it has touched take memory.
	stackShift = 23
	stackSize  = 1 << stackShift
	guardSize  = 128 << 10

	// Each region has twice as many stacks as the last.
	firstRegionStacks = 4
	maxRegions        = 16
)

// region is address space for stacks. The assembly finds the call for a stack pointer in these.
type region struct {
	start uintptr
	// size is written last, and is zero in the first region that is not in use.
	size  atomic.Uintptr
	calls []*call
}

var regions [maxRegions + 1]region

// stacks is guarded by the mutex of ownStacks.
var stacks struct {
	// regions counts those in use, and used the stacks in the last of them.
	regions, used int
}

func newStack() (*call, error) {
	if stacks.regions == 0 || stacks.used == len(regions[stacks.regions-1].calls) {
		if err := addRegion(); err != nil {
			return nil, err
		}
	}
	r := &regions[stacks.regions-1]
	start := r.start + uintptr(stacks.used)*stackSize
	if err := pages.Protect(start+guardSize, stackSize-guardSize, pages.Writable); err != nil {
		return nil, err
	}
	const margin = 64 // keeps the stack pointer of an empty stack within it
	c := &call{floor: start + guardSize, top: start + stackSize - margin}
	r.calls[stacks.used] = c
	stacks.used++
	return c, nil
}

func addRegion() error {
	if stacks.regions == maxRegions {
		return errors.New("too many calls are in progress")
	}
	count := uintptr(firstRegionStacks) << stacks.regions
	start, err := pages.Reserve(count*stackSize, pages.Inaccessible)
	if err != nil {
		return err
	}
	r := &regions[stacks.regions]
	r.start, r.calls = start, make([]*call, count)
	r.size.Store(count * stackSize)
	stacks.regions, stacks.used = stacks.regions+1, 0
	return nil
}
