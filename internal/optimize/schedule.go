package optimize

import (
	"cmp"
	"slices"
	"sync"
)

// schedule is a node's place in the second phase.
type schedule struct {
	// component numbers its strongly connected component in the graph of references. It names only globals of
	// its own or of lower components.
	component int32
	// rank is its place in a postorder of the calls.
	rank int32
	// recursive says that its component has other members, or that it names itself.
	recursive bool
}

// waitsWithin reports whether a node waits for a function of its own component. Leaving out the calls that
// close a cycle makes the rest a tree.
func (n *node) waitsWithin(r reference, target *node) bool {
	return r.usage&called != 0 && target.component == n.component && target.rank < n.rank
}

// walk is a depth-first search of the live nodes that keeps its own stack, since chains of calls may be very long.
func (p *Program) walk(follows func(reference) bool, enter func(i int32), meet func(from, to int32), leave func(i int32)) {
	type frame struct{ node, next int32 }
	var stack []frame
	seen := make([]bool, len(p.nodes))
	push := func(i int32) {
		seen[i], stack = true, append(stack, frame{i, 0})
		enter(i)
	}
	for root := range int32(len(p.nodes)) {
		if p.nodes[root].live && !seen[root] {
			push(root)
		}
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			references := p.nodes[top.node].references
			switch {
			case int(top.next) == len(references):
				leave(top.node)
				stack = stack[:len(stack)-1]
			case !follows(references[top.next]):
				top.next++
			case !seen[references[top.next].target]:
				push(references[top.next].target)
			default:
				meet(top.node, references[top.next].target)
				top.next++
			}
		}
	}
}

// number gives each live node its component, by Tarjan's algorithm, and its rank. It returns how many components there are.
func (p *Program) number() (components int32) {
	const closed = 1<<31 - 1
	var open []int32
	order, low := make([]int32, len(p.nodes)), make([]int32, len(p.nodes))
	count := int32(0)
	p.walk(func(reference) bool { return true },
		func(i int32) { order[i], low[i], open, count = count, count, append(open, i), count+1 },
		func(from, to int32) {
			low[from] = min(low[from], low[to])
			p.nodes[from].recursive = p.nodes[from].recursive || low[to] != closed
		},
		func(i int32) {
			if low[i] != order[i] {
				return
			}
			for member := int32(-1); member != i; {
				member, open = open[len(open)-1], open[:len(open)-1]
				low[member], p.nodes[member].component = closed, components
			}
			components++
		})
	count = 0
	p.walk(func(r reference) bool { return r.usage&called != 0 }, func(int32) {}, func(_, _ int32) {},
		func(i int32) { p.nodes[i].rank, count = count, count+1 })
	return components
}

// agenda hands out the functions whose callees are finished. Its items are the nodes, and then the components.
type agenda struct {
	*Program
	// waiting counts what each item still waits for. The items that wait for item i are waiters[starts[i]:starts[i+1]].
	waiting, starts, waiters []int32

	mutex   sync.Mutex
	changed sync.Cond
	// ready is a stack, so that a caller follows its callees while they are in the cache.
	ready []int32
	// left counts the functions that are not finished.
	left int
}

func (p *Program) newAgenda() *agenda {
	items := int32(len(p.nodes)) + p.number()
	a := &agenda{Program: p, waiting: make([]int32, items), starts: make([]int32, items+2)}
	a.changed.L = &a.mutex
	a.eachWait(func(waiter, awaited int32) { a.waiting[waiter]++; a.starts[awaited+2]++ })
	for i := 2; i < len(a.starts); i++ {
		a.starts[i] += a.starts[i-1]
	}
	a.waiters = make([]int32, a.starts[items+1])
	a.eachWait(func(waiter, awaited int32) { a.waiters[a.starts[awaited+1]] = waiter; a.starts[awaited+1]++ })
	var first []int32
	for i := range p.nodes {
		if n := &p.nodes[i]; n.live {
			if n.early != nil {
				a.left++
			}
			if a.waiting[i] == 0 {
				first = append(first, int32(i))
			}
		}
	}
	slices.SortFunc(first, func(i, j int32) int { return cmp.Compare(p.nodes[j].rank, p.nodes[i].rank) })
	for _, i := range first {
		a.release(i)
	}
	return a
}

// eachWait visits the pairs of items. A node waits for the whole of each other component that it names, so all that it
// may come to call by way of that is finished too.
func (a *agenda) eachWait(visit func(waiter, awaited int32)) {
	base := int32(len(a.nodes))
	for i := range base {
		n := &a.nodes[i]
		if !n.live {
			continue
		}
		visit(base+n.component, i)
		for _, r := range n.references {
			if target := &a.nodes[r.target]; n.waitsWithin(r, target) {
				visit(i, r.target)
			} else if target.component != n.component && (len(target.references) > 0 || target.early != nil) {
				visit(i, base+target.component)
			}
		}
	}
}

// release offers an item that no longer waits, or finishes it if it takes no work.
func (a *agenda) release(item int32) {
	for free := append(make([]int32, 0, 16), item); len(free) > 0; {
		item, free = free[len(free)-1], free[:len(free)-1]
		if int(item) < len(a.nodes) && a.nodes[item].early != nil {
			a.ready = append(a.ready, item)
		} else {
			free = a.wake(item, free)
		}
	}
}

// wake appends the items that were waiting only for a finished one.
func (a *agenda) wake(finished int32, free []int32) []int32 {
	for _, waiter := range a.waiters[a.starts[finished]:a.starts[finished+1]] {
		if a.waiting[waiter]--; a.waiting[waiter] == 0 {
			free = append(free, waiter)
		}
	}
	return free
}

// next finishes a function, unless that is negative, and waits for another. It returns a negative one at the end.
func (a *agenda) next(finished int32) int32 {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if finished >= 0 {
		for _, item := range a.wake(finished, make([]int32, 0, 16)) {
			a.release(item)
		}
		if a.left--; len(a.ready) > 1 || a.left <= 0 {
			a.changed.Broadcast()
		}
	}
	for len(a.ready) == 0 && a.left > 0 {
		a.changed.Wait()
	}
	if a.left <= 0 {
		return -1
	}
	item := a.ready[len(a.ready)-1]
	a.ready = a.ready[:len(a.ready)-1]
	return item
}

// abandon ends the phase early.
func (a *agenda) abandon() {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.left = 0
	a.changed.Broadcast()
}
