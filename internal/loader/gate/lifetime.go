package gate

import (
	"sync/atomic"
	"unsafe"
)

// Lifetime puts off the unloading of a module until nothing uses it.
//
// Most calls do not count themselves here, which would make all processors fight over one word. Each writes the
// Lifetime's address in its slot instead, as a hazard pointer, and whoever might unload looks through the slots.
type Lifetime struct {
	// Unload is called once, after Close, by whichever goroutine is the last to use the module.
	Unload func() error
	// state counts the holders in units of holder.
	state    atomic.Int64
	unloaded atomic.Bool
}

const closedBit, holder = 1, 2

func (l *Lifetime) id() uintptr  { return uintptr(unsafe.Pointer(l)) }
func (l *Lifetime) closed() bool { return l.state.Load()&closedBit != 0 }

// Hold keeps the module loaded until Release. It fails once the module is closed.
func (l *Lifetime) Hold() bool {
	if l.state.Add(holder)&closedBit != 0 {
		l.Release()
		return false
	}
	return true
}

// Release undoes Hold.
func (l *Lifetime) Release() {
	if l.state.Add(-holder) == closedBit {
		l.leave()
	}
}

// Close refuses further calls and holders. If there are none now, it returns the result of Unload.
func (l *Lifetime) Close() error {
	if l.state.Or(closedBit) != 0 {
		return nil
	}
	return l.unloadIfUnused()
}

// leave is called by a user that finds the module closed.
func (l *Lifetime) leave() {
	_ = l.unloadIfUnused() // Close has returned, so there is nobody to tell
}

func (l *Lifetime) unloadIfUnused() error {
	if l.isCalled() {
		// The call may have just ended without seeing that the module is closed, and its release not be visible yet.
		if fenceOthers(); l.isCalled() {
			return nil
		}
	}
	if l.state.Load() != closedBit || l.unloaded.Swap(true) {
		return nil
	}
	return l.Unload()
}

func (l *Lifetime) isCalled() bool { return ownStacks.serves(l) || systemStacks.serves(l) }

// release frees a call that is in a slot.
func (c *call) release(l *Lifetime) {
	if canFenceOthers { // on x86, an atomic store would be a quarter of the whole call
		*(*uintptr)(unsafe.Pointer(&c.owner)) = 0
	} else {
		c.owner.Store(0)
	}
	if l.closed() {
		l.leave()
	}
}
