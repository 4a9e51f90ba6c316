package graph

const (
	// maxTrips is the most times that a loop is thought to run for each entry.
	maxTrips = 1 << 16
	// MinFrequency and MaxFrequency bound the frequencies of reachable blocks, so that sums and
	// ratios of them stay finite.
	MinFrequency = 1e-12
	MaxFrequency = 1e18
)

// frequencies is worked out in one pass over the loop order. Within a loop, mass is relative to one
// run of its header. When the loop ends, the mass that came back gives its trip count, and the loop
// is linked to its parent with that factor.
type frequencies struct {
	blocks []float32
	shares []float32 // by edge: probabilities that sum to one
	mass   []float64 // by block
	links  []loopLink
	path   []LoopID
}

type loopLink struct {
	// runs is how often the header runs for one run of its parent's header, and factor the same for
	// the header of above. A loop that is still open is above itself.
	runs, factor float64
	above        LoopID
}

// Frequencies returns how often each block runs for one run of the graph. Unreachable blocks have
// zero. Side entries into an irreducible loop count as entries by its header.
func (g *Graph[B]) Frequencies() []float32 {
	if g.need(haveFrequencies) {
		g.findShares()
		if g.searched().cyclic {
			g.findFrequencies()
		} else {
			g.spreadForwards()
		}
	}
	return g.frequencies.blocks
}

// EdgeFrequency returns how often an edge is taken for one run of the graph.
func (g *Graph[B]) EdgeFrequency(e Edge) float32 {
	return g.Frequencies()[g.from[e]] * g.frequencies.shares[e]
}

// Share returns the part of its source's runs that take an edge. Frequencies must be up to date.
func (g *Graph[B]) Share(e Edge) float32 { return g.frequencies.shares[e] }

func (g *Graph[B]) findShares() {
	g.frequencies.shares = append(g.frequencies.shares[:0], g.probabilities...)
	for b := range B(g.Len()) {
		start, end := g.SuccEdges(b)
		shares := g.frequencies.shares[start:end]
		if len(shares) == 1 {
			shares[0] = 1
			continue
		}
		var given, missing float32
		for _, share := range shares {
			if share >= 0 {
				given += share
			} else {
				missing++
			}
		}
		for i, share := range shares {
			switch {
			case given == 0 && missing == 0:
				shares[i] = 1 / float32(len(shares))
			case missing == 0 || share >= 0 && given > 1:
				shares[i] = share / given
			case share < 0:
				shares[i] = max(0, 1-given) / missing
			}
		}
	}
}

// spreadForwards finds the frequencies of a graph that has no cycle.
func (g *Graph[B]) spreadForwards() {
	f := &g.frequencies
	f.mass, f.blocks = Sized(f.mass, g.Len()), Sized(f.blocks, g.Len())
	clear(f.mass)
	clear(f.blocks)
	for i, b := range g.search.order {
		if i == 0 {
			f.mass[b] = 1
		}
		f.blocks[b] = float32(max(f.mass[b], MinFrequency))
		for e, end := g.SuccEdges(b); e < end; e++ {
			f.mass[g.to[e]] += f.mass[b] * float64(f.shares[e])
		}
	}
}

func (g *Graph[B]) findFrequencies() {
	f, loops := &g.frequencies, g.Loops()
	f.mass, f.links = Sized(f.mass, g.Len()), Sized(f.links, len(loops.All))
	f.links[NoLoop] = loopLink{runs: 1, factor: 1}
	for i, b := range loops.Order {
		loop := loops.loopOf[b]
		f.mass[b] = 1
		if i > 0 {
			f.mass[b] = g.massOn(loops.work[g.search.number[b]].entries)
		}
		if loops.IsHeader(b) {
			f.links[loop] = loopLink{runs: f.mass[b], factor: 1, above: loop}
			f.mass[b] = 1
		}
		for ; loop != NoLoop && int(loops.All[loop].End) == i+1; loop = loops.All[loop].Parent {
			back := g.massOn(loops.work[g.search.number[loops.All[loop].Header]].backs)
			link := &f.links[loop]
			link.runs /= max(1-back, 1.0/maxTrips)
			link.factor, link.above = link.runs, loops.All[loop].Parent
		}
	}
	for loop := 1; loop < len(loops.All); loop++ {
		f.links[loop].runs = min(f.links[loop].runs*f.links[loops.All[loop].Parent].runs, MaxFrequency)
	}
	f.blocks = Filled(f.blocks, g.Len(), 0)
	for _, b := range loops.Order {
		f.blocks[b] = float32(max(f.mass[b]*f.links[loops.loopOf[b]].runs, MinFrequency))
	}
}

// massOn sums a list of edges, relative to the innermost open loop around their sources.
func (g *Graph[B]) massOn(list Edge) (mass float64) {
	f := &g.frequencies
	for e := list; e != None; e = g.loops.next[e] {
		from := g.from[e]
		share := f.mass[from] * float64(f.shares[e])
		if loop := g.loops.loopOf[from]; f.links[loop].above != loop {
			share *= f.factor(loop)
		}
		mass += share
	}
	return mass
}

// factor returns how often a loop's header runs for one run of the nearest open loop's header.
func (f *frequencies) factor(loop LoopID) float64 {
	path, open := f.path[:0], loop
	for ; f.links[open].above != open; open = f.links[open].above {
		path = append(path, open)
	}
	factor := 1.0
	for i := len(path) - 1; i >= 0; i-- {
		link := &f.links[path[i]]
		factor = min(factor*link.factor, MaxFrequency)
		link.factor, link.above = factor, open
	}
	f.path = path
	return factor
}

// ForgetProbabilities takes back those that the edges were given.
func (g *Graph[B]) ForgetProbabilities() {
	g.probabilities = Filled(g.probabilities, len(g.probabilities), unknown)
	g.done &^= haveFrequencies
}
