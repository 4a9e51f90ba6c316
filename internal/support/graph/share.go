package graph

// Owner is embedded by a public type that builds a graph. Later passes can then use that graph and
// its analyses, though the type's API does not show them.
type Owner struct{ graph Graph[int32] }

func (o *Owner) owned() *Graph[int32] { return &o.graph }

// Of returns the graph of a value that embeds Owner.
func Of(owner interface{ owned() *Graph[int32] }) *Graph[int32] { return owner.owned() }

// ForgetProbabilities takes back those that the edges were given.
func (g *Graph[B]) ForgetProbabilities() {
	g.probabilities = Filled(g.probabilities, len(g.probabilities), unknown)
	g.done &^= haveFrequencies
}
