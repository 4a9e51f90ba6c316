package mir

import "github.com/lathe-ir/lathe/internal/support/graph"

// Graph is the control flow of a Func.
type Graph = graph.Graph[BlockID]

// FillGraph makes g the function's control flow, with its edges' probabilities.
func (f *Func) FillGraph(g *Graph) {
	g.Reset()
	for range f.Blocks {
		edges := f.Succs(g.AddBlock())
		for i := range edges {
			g.AddLikelyEdge(edges[i].To, edges[i].Probability)
		}
	}
}

// EdgeOf returns the function's id for an edge of its graph.
func (f *Func) EdgeOf(g *Graph, e graph.Edge) EdgeID {
	from, _ := g.Ends(e)
	first, _ := g.SuccEdges(from)
	return EdgeID(f.Blocks[from].Succs.Start) + EdgeID(e-first)
}
