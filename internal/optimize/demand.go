package optimize

import (
	"cmp"
	"slices"
	"sync"

	"github.com/lathe-ir/lathe/ir"
)

// demand hands out the definitions in the first phase. One that may be dead waits until something that is wanted names it,
// since half of a linked module is often never used.
type demand struct {
	*Program
	mutex   sync.Mutex
	changed sync.Cond
	// queue holds the definitions that have not come up yet, and late those that were wanted only afterwards.
	queue, late []int32
	states      []demandState // by node
	// busy counts the definitions that are out and may yet want others.
	busy int
	// unwanted is the next node to look at once all that is wanted is done.
	unwanted int32
}

type demandState uint8

const (
	queued demandState = iota
	wanted
	passedOver
)

// newDemand puts large functions first, so that the workers end together. They do not wait to be wanted.
func (p *Program) newDemand() *demand {
	const largeShare = 256
	d := &demand{Program: p, states: make([]demandState, len(p.nodes))}
	d.changed.L = &d.mutex
	var small []int32
	size := func(i int32) int { return p.nodes[i].global.AsFunction().BodySize() }
	for i := range int32(len(p.nodes)) {
		g := p.nodes[i].global
		large := g.Kind() == ir.KindFunction && size(i) > p.size/largeShare
		if large || g.Comdat != nil || p.module.Asm != "" || p.isRoot(g) {
			d.states[i] = wanted
		}
		if large {
			d.queue = append(d.queue, i)
		} else if !g.IsDeclaration() {
			small = append(small, i)
		}
	}
	slices.SortStableFunc(d.queue, func(i, j int32) int { return cmp.Compare(size(j), size(i)) })
	d.queue = append(d.queue, small...)
	return d
}

// next finishes a wanted definition, unless that is negative, and returns another, or a negative one at the end.
// Those that nothing wants come last.
func (d *demand) next(finished int32) (index int32, isWanted bool) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if finished >= 0 {
		for _, r := range d.nodes[finished].references {
			if d.states[r.target] == passedOver {
				d.late = append(d.late, r.target)
			}
			d.states[r.target] = wanted
		}
		d.busy--
		d.changed.Broadcast()
	}
	for len(d.late)+len(d.queue)+d.busy > 0 {
		switch {
		case len(d.late) > 0:
			index, d.late = d.late[len(d.late)-1], d.late[:len(d.late)-1]
		case len(d.queue) > 0:
			index, d.queue = d.queue[0], d.queue[1:]
		default:
			d.changed.Wait()
			continue
		}
		if d.states[index] == wanted {
			d.busy++
			return index, true
		}
		d.states[index] = passedOver
	}
	for ; int(d.unwanted) < len(d.states); d.unwanted++ {
		if d.states[d.unwanted] == passedOver {
			d.unwanted++
			return d.unwanted - 1, false
		}
	}
	return -1, false
}
