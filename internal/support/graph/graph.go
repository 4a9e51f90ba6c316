// Package graph analyses control flow: order, dominators, loops and frequencies.
//
// It needs only successor lists on dense integer block ids, so the IR, the machine IR and decoded
// binaries share it. Block zero is the entry. Each analysis runs when it is first asked for, takes
// near-linear time, and keeps its memory for the next graph. What a method returns is valid until
// the next Reset, and must not be changed.
package graph

import "math"

// Edge numbers the edges in the order in which they were added.
type Edge int32

// None is the result when there is no such block.
const None = -1

// Graph is a control-flow graph on blocks of type B. Fill it with Reset, AddBlock and AddEdge, and
// then ask questions. The zero Graph is empty.
type Graph[B ~int32] struct {
	succStart     []Edge // by block
	from, to      []B    // by edge
	probabilities []float32

	done analyses

	predStart []int32
	preds     []B
	predEdges []Edge

	search      search[B]
	dominators  Dominators[B]
	loops       Loops[B]
	frequencies frequencies
}

// analyses is a set of results that are up to date.
type analyses uint8

const (
	havePreds analyses = 1 << iota
	haveSearch
	haveDominators
	haveLoops
	haveFrequencies
)

// need reports whether the caller must now run the analysis.
func (g *Graph[B]) need(analysis analyses) bool {
	stale := g.done&analysis == 0
	g.done |= analysis
	return stale
}

// unknown is the probability of an edge that was given none.
const unknown = -1

// Reset empties the graph and keeps its memory.
func (g *Graph[B]) Reset() {
	g.succStart, g.from, g.to, g.probabilities = g.succStart[:0], g.from[:0], g.to[:0], g.probabilities[:0]
	g.done = 0
}

// AddBlock adds the next block. The edges added after it are its successors.
func (g *Graph[B]) AddBlock() B {
	g.succStart = append(g.succStart, Edge(len(g.to)))
	return B(len(g.succStart) - 1)
}

// AddEdge adds an edge from the latest block to any block, which may be added later. Two edges may
// join the same blocks.
func (g *Graph[B]) AddEdge(to B) Edge { return g.AddLikelyEdge(to, unknown) }

// AddLikelyEdge is AddEdge and then SetProbability.
func (g *Graph[B]) AddLikelyEdge(to B, probability float32) Edge {
	g.from = append(g.from, B(len(g.succStart)-1))
	g.to = append(g.to, to)
	g.probabilities = append(g.probabilities, probability)
	return Edge(len(g.to) - 1)
}

// SetProbability gives the share of its block's runs that leave by an edge. Edges that have none
// share what the others leave. It may be called after Loops, and outdates only the frequencies.
func (g *Graph[B]) SetProbability(e Edge, probability float32) {
	g.probabilities[e] = probability
	g.done &^= haveFrequencies
}

// Len returns the number of blocks.
func (g *Graph[B]) Len() int { return len(g.succStart) }

// SuccEdges returns the half-open range of the edges that leave b.
func (g *Graph[B]) SuccEdges(b B) (start, end Edge) {
	if int(b)+1 < len(g.succStart) {
		return g.succStart[b], g.succStart[b+1]
	}
	return g.succStart[b], Edge(len(g.to))
}

// Succs returns the target of each edge that leaves b.
func (g *Graph[B]) Succs(b B) []B {
	start, end := g.SuccEdges(b)
	return g.to[start:end]
}

// Ends returns the blocks that an edge joins.
func (g *Graph[B]) Ends(e Edge) (from, to B) { return g.from[e], g.to[e] }

// Preds returns the source of each edge that enters b, unreachable ones included.
func (g *Graph[B]) Preds(b B) []B {
	if g.need(havePreds) {
		g.findPreds()
	}
	return g.preds[g.predStart[b]:g.predStart[b+1]]
}

// PredEdges returns the edges that enter b, in the order of Preds.
func (g *Graph[B]) PredEdges(b B) []Edge {
	if g.need(havePreds) {
		g.findPreds()
	}
	return g.predEdges[g.predStart[b]:g.predStart[b+1]]
}

func (g *Graph[B]) findPreds() {
	start := Sized(g.predStart, g.Len()+1)
	clear(start)
	for _, to := range g.to {
		start[to]++
	}
	sum := int32(0)
	for b := range start {
		sum += start[b]
		start[b] = sum
	}
	g.preds, g.predEdges = Sized(g.preds, len(g.to)), Sized(g.predEdges, len(g.to))
	preds, edges, targets, sources := g.preds, g.predEdges[:len(g.preds)], g.to, g.from[:len(g.to)]
	for e := len(targets) - 1; e >= 0; e-- {
		at := &start[targets[e]]
		*at--
		preds[*at], edges[*at] = sources[e], Edge(e)
	}
	g.predStart = start
}

// Descending returns a key that sorts by falling weight and then by rising id, which is its low half.
// Integers sort several times faster than items with a comparison.
func Descending(weight float32, id int32) uint64 {
	bits := math.Float32bits(weight)
	if weight >= 0 {
		bits = ^bits &^ (1 << 31)
	}
	return uint64(bits)<<32 | uint64(uint32(id))
}
