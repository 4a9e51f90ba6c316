package gate

import (
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"
)

// pool hands out the calls of one way.
type pool struct {
	// slots holds the calls that are taken with no lock. A goroutine tries the one that the address of its
	// stack hashes to, so it tends to find the same one free each time, and still in its processor's cache.
	slots [1 << slotBits]atomic.Pointer[call]
	mutex sync.Mutex
	spare []*call
}

const (
	slotBits = 8
	// maxProbes is how many slots a call tries before it takes the lock.
	maxProbes = 4
)

var ownStacks, systemStacks pool

func slotOf(local unsafe.Pointer) uint8 {
	const smallestStackShift, goldenRatio = 11, 0x9e3779b97f4a7c15
	return uint8(uint64(uintptr(local)) >> smallestStackShift * goldenRatio >> (64 - slotBits))
}

// take returns a call, and keeps the module loaded until that is put back.
func (p *pool) take(life *Lifetime) (*call, error) {
	first := slotOf(unsafe.Pointer(&life))
	for i := range uint8(maxProbes) {
		slot := &p.slots[first+i]
		if slot.Load() == nil {
			if err := p.fill(slot); err != nil {
				return nil, err
			}
		}
		if c := slot.Load(); c.owner.CompareAndSwap(0, life.id()) {
			if life.closed() {
				c.release(life)
				return nil, ErrClosed
			}
			return c, nil
		}
	}
	if !life.Hold() {
		return nil, ErrClosed
	}
	c, err := p.takeSpare()
	if err != nil {
		life.Release()
	}
	return c, err
}

func (p *pool) put(c *call, life *Lifetime) {
	if c.owner.Load() != 0 {
		c.release(life)
		return
	}
	p.putSpare(c)
	life.Release()
}

func (p *pool) fill(slot *atomic.Pointer[call]) error {
	c, err := p.takeSpare()
	if err == nil && !slot.CompareAndSwap(nil, c) {
		p.putSpare(c)
	}
	return err
}

func (p *pool) putSpare(c *call) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.spare = append(p.spare, c)
}

func (p *pool) takeSpare() (*call, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if n := len(p.spare); n > 0 {
		c := p.spare[n-1]
		p.spare = p.spare[:n-1]
		return c, nil
	}
	if p == &systemStacks {
		return newSystemCall(), nil
	}
	c, err := newStack()
	if err != nil {
		return nil, fmt.Errorf("cannot make a stack for the call: %w", err)
	}
	return c, nil
}

// serves reports whether a call in a slot is into that module.
func (p *pool) serves(life *Lifetime) bool {
	for i := range p.slots {
		if c := p.slots[i].Load(); c != nil && c.owner.Load() == life.id() {
			return true
		}
	}
	return false
}
