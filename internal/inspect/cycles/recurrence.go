package cycles

import "github.com/lathe-ir/lathe/internal/support/graph"

// step indexes Estimate.Steps.
type step int32

// dependency says that one step's result is ready latency cycles after another's of distance iterations before.
type dependency struct {
	from, to          step
	latency, distance uint8
	throughMemory     bool
}

// dependencies is a graph on the steps of a path.
type dependencies struct{ edges []dependency }

func (g *dependencies) reset()           { g.edges = g.edges[:0] }
func (g *dependencies) add(d dependency) { g.edges = append(g.edges, d) }

// recurrence finds the cycle of dependencies with the most latency for each iteration that it spans, by Howard's
// policy iteration: each step follows one of its inputs, and changes to another while that makes it later.
type recurrence struct {
	edges []dependency
	nodes []node // by step
	trail []step
	// best is the cycle with the highest ratio so far.
	best  []dependency
	ratio float32
}

type node struct {
	// ratio is that of the cycle to which its inputs lead, or noCycle. Its result comes time cycles after that cycle's.
	ratio, time float32
	follows     int32 // in recurrence.edges, or graph.None
	visit       int32
	// carried says that it depends on an earlier iteration, and carries that a later one depends on it.
	carried, carries bool
}

const noCycle = -1

// find returns the highest ratio, and marks the steps of its cycle.
func (r *recurrence) find(g *dependencies, steps []Step) float32 {
	const maxRounds = 40 // a handful is usual
	r.nodes, r.best, r.ratio = graph.Filled(r.nodes, len(steps), node{ratio: noCycle, follows: graph.None}), r.best[:0], 0
	r.prune(g.edges)
	for round, changed := 0, len(r.edges) > 0; changed && round < maxRounds; round++ {
		r.evaluate()
		changed = r.improve()
	}
	for _, d := range r.best {
		s := &steps[d.to]
		s.OnChain, s.ThroughMemory, s.Latency = true, d.throughMemory, d.latency
	}
	return r.ratio
}

// prune keeps the edges that lie between one carried dependency and another, as those of any cycle do.
func (r *recurrence) prune(all []dependency) {
	nodes, stored := r.nodes, false
	for _, d := range all {
		if stored = stored || d.throughMemory && d.distance == 0; d.distance > 0 {
			nodes[d.from].carries, nodes[d.to].carried = true, true
		}
	}
	// The dependencies through registers are in the order of the path, so one pass each way does unless there are others.
	for again := true; again; {
		again = false
		for i := range all {
			if d := &all[i]; nodes[d.from].carried && !nodes[d.to].carried {
				nodes[d.to].carried, again = true, stored
			}
		}
	}
	for again := true; again; {
		again = false
		for i := len(all) - 1; i >= 0; i-- {
			if d := &all[i]; nodes[d.to].carries && !nodes[d.from].carries {
				nodes[d.from].carries, again = true, stored
			}
		}
	}
	r.edges = r.edges[:0]
	for _, d := range all {
		if from, to := &nodes[d.from], &nodes[d.to]; from.carried && to.carries {
			if to.follows == graph.None || d.latency > r.edges[to.follows].latency {
				to.follows = int32(len(r.edges))
			}
			r.edges = append(r.edges, d)
		}
	}
}

// evaluate gives each step its ratio and time under the present choice of inputs.
func (r *recurrence) evaluate() {
	for _, d := range r.edges {
		r.nodes[d.to].visit = 0
	}
	for _, d := range r.edges {
		if r.nodes[d.to].visit != 0 {
			continue
		}
		at, visit := d.to, int32(d.to)+1
		for r.trail = r.trail[:0]; r.nodes[at].visit == 0; at = r.edges[r.nodes[at].follows].from {
			n := &r.nodes[at]
			if n.follows == graph.None {
				n.ratio, n.time, n.visit = noCycle, 0, -1
				break
			}
			n.visit, r.trail = visit, append(r.trail, at)
		}
		closes := r.nodes[at].visit == visit
		if closes {
			r.closeCycle(at)
		}
		for i := len(r.trail) - 1; i >= 0; i-- {
			if n := &r.nodes[r.trail[i]]; !closes || r.trail[i] != at {
				n.ratio, n.time = r.through(r.edges[n.follows])
			}
		}
	}
}

// closeCycle works out the ratio of the cycle at the end of the trail.
func (r *recurrence) closeCycle(first step) {
	latency, distance, start := 0, 0, len(r.trail)
	for done := false; !done; done = r.trail[start] == first {
		start--
		d := r.edges[r.nodes[r.trail[start]].follows]
		latency, distance = latency+int(d.latency), distance+int(d.distance)
	}
	ratio := float32(latency) / float32(max(1, distance))
	if r.nodes[first].ratio = ratio; ratio > r.ratio {
		r.ratio, r.best = ratio, r.best[:0]
		for _, s := range r.trail[start:] {
			r.best = append(r.best, r.edges[r.nodes[s].follows])
		}
	}
}

// through returns the ratio and time that a step has if it follows d.
func (r *recurrence) through(d dependency) (ratio, time float32) {
	from := &r.nodes[d.from]
	return from.ratio, from.time + float32(d.latency) - from.ratio*float32(d.distance)
}

func (r *recurrence) improve() (changed bool) {
	const tolerance = 0.01
	for i, d := range r.edges {
		n := &r.nodes[d.to]
		if ratio, time := r.through(d); ratio > n.ratio || ratio == n.ratio && time > n.time+tolerance {
			changed = changed || n.follows != int32(i)
			n.ratio, n.time, n.follows = ratio, time, int32(i)
		}
	}
	return changed
}
