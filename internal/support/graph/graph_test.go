package graph

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func build(g *Graph[int32], succs [][]int32) *Graph[int32] {
	g.Reset()
	for _, list := range succs {
		g.AddBlock()
		for _, to := range list {
			g.AddEdge(to)
		}
	}
	return g
}

// eachRandomGraph reuses one Graph, so that stale state would show.
func eachRandomGraph(check func(g *Graph[int32], succs [][]int32)) {
	random := rand.New(rand.NewPCG(1, 2))
	var g Graph[int32]
	for range 3000 {
		succs := make([][]int32, 1+random.IntN(14))
		for b := range succs {
			for range random.IntN(4) {
				succs[b] = append(succs[b], random.Int32N(int32(len(succs))))
			}
		}
		check(build(&g, succs), succs)
	}
}

// reach returns the blocks at the end of a nonempty path from start through allowed blocks.
func reach(succs [][]int32, start int32, allowed func(int32) bool) []bool {
	seen := make([]bool, len(succs))
	for work := []int32{start}; len(work) > 0; work = work[1:] {
		for _, to := range succs[work[0]] {
			if !seen[to] && allowed(to) {
				seen[to] = true
				work = append(work, to)
			}
		}
	}
	return seen
}

func TestDominatorsMatchTheirDefinition(t *testing.T) {
	eachRandomGraph(func(g *Graph[int32], succs [][]int32) {
		dom := g.Dominators()
		for a := range int32(len(succs)) {
			around := reach(succs, 0, func(b int32) bool { return b != a })
			for b := range int32(len(succs)) {
				want := a == 0 || b != 0 && !around[b]
				if dom.Dominates(a, b) != want || g.Reachable(b) && slices.Contains(dom.Subtree(a), b) != want {
					t.Fatalf("%v: %d dominates %d should be %v", succs, a, b, want)
				}
			}
			if p := dom.Parent(a); p != None && (dom.Common(a, p) != p || dom.Depth(a) != dom.Depth(p)+1) {
				t.Fatalf("%v: wrong parent of %d", succs, a)
			}
		}
	})
}

func TestLoopsAreNestedComponents(t *testing.T) {
	eachRandomGraph(func(g *Graph[int32], succs [][]int32) {
		loops := g.Loops()
		for id, loop := range loops.All[1:] {
			id, parent := LoopID(id+1), loop.Parent
			allowed := func(b int32) bool {
				return loops.Contains(parent, b) && (parent == NoLoop || b != loops.All[parent].Header)
			}
			from, sideEntry := reach(succs, loop.Header, allowed), false
			for _, b := range loops.Order {
				want := from[b] && reach(succs, b, allowed)[loop.Header]
				if loops.Contains(id, b) != want {
					t.Fatalf("%v: loop of %d holds %d should be %v", succs, loop.Header, b, want)
				}
				for _, pred := range g.Preds(b) {
					sideEntry = sideEntry || want && b != loop.Header && g.Reachable(pred) && !loops.Contains(id, pred)
				}
			}
			if sideEntry != loop.Irreducible || loops.Blocks(id)[0] != loop.Header || loops.All[parent].Innermost {
				t.Fatalf("%v: wrong loop %+v", succs, loop)
			}
		}
		for _, b := range loops.Order {
			for _, to := range succs[b] {
				back := loops.IsHeader(to) && loops.Contains(loops.Of(to), b)
				if back != (loops.Index(to) <= loops.Index(b)) || back != (g.OrderIndex(to) <= g.OrderIndex(b)) {
					t.Fatalf("%v: edge %d to %d is out of order", succs, b, to)
				}
			}
		}
	})
}

func TestFrequenciesConserveFlow(t *testing.T) {
	checked := 0
	eachRandomGraph(func(g *Graph[int32], succs [][]int32) {
		frequencies := g.Frequencies()
		irreducible := slices.ContainsFunc(g.Loops().All, func(l Loop[int32]) bool { return l.Irreducible })
		if irreducible || slices.Max(frequencies) > 500 {
			return
		}
		checked++
		for b := range int32(len(succs)) {
			var in float32
			if b == 0 {
				in = 1
			}
			for _, e := range g.PredEdges(b) {
				in += g.EdgeFrequency(e)
			}
			if math.Abs(float64(in-frequencies[b])) > 1e-3*float64(in) {
				t.Fatalf("%v: block %d runs %v times but is entered %v times", succs, b, frequencies[b], in)
			}
		}
	})
	if checked < 1000 {
		t.Errorf("only %d graphs were checked", checked)
	}
}

func TestProbabilitiesGiveTripCounts(t *testing.T) {
	g := build(new(Graph[int32]), [][]int32{{1}, {1, 2}, {}})
	if got := g.Frequencies(); !slices.Equal(got, []float32{1, 2, 1}) {
		t.Errorf("with even odds: %v", got)
	}
	g.SetProbability(1, 0.875)
	if got := g.Frequencies(); !slices.Equal(got, []float32{1, 8, 1}) {
		t.Errorf("with a likely back edge: %v", got)
	}
}

func TestHugeGraphs(t *testing.T) {
	const n = 100_000
	shapes := map[string]func(b int32) []int32{
		"nest":        func(b int32) []int32 { return []int32{min(b+1, n-1), min(b, n-1-b), n - 1} },
		"irreducible": func(b int32) []int32 { return []int32{(b + 1) % n, int32(int64(b) * 7919 % n), b / 2} },
	}
	for name, shape := range shapes {
		succs := make([][]int32, n)
		for b := range succs {
			succs[b] = shape(int32(b))
		}
		g := build(new(Graph[int32]), succs)
		if len(g.Dominators().Subtree(0)) != n || len(g.Loops().Order) != n {
			t.Errorf("%s: blocks are missing", name)
		}
		for b, frequency := range g.Frequencies() {
			if !(frequency > 0 && frequency <= 2*MaxFrequency) {
				t.Fatalf("%s: block %d has frequency %v", name, b, frequency)
			}
		}
	}
}
