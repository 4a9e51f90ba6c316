package loopstats

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/cost"
	"github.com/lathe-ir/lathe/internal/inspect/cycles"
	"github.com/lathe-ir/lathe/internal/inspect/dataflow"
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/mc"
)

// counter describes the loops of one function after another, and keeps its memory between them.
type counter struct {
	collector *collector
	code      *routine.Code
	flow      dataflow.Function
	// shareOf, if not nil, returns the part of the profile that was taken in a run of instructions.
	shareOf func(first, last dataflow.Value) float64

	// firstExit starts each loop's list in exits. nest holds, by depth, the loops around a block.
	firstExit []int32
	exits     []exit
	nest      []graph.LoopID

	// stops gives each block of the current loop its entry in arriving. An inner loop has just its header's.
	stops    []int32
	arriving []extremes
	// own is the current loop's blocks that hold code and are in no inner loop, in address order.
	own     []dataflow.Block
	charges []charge
	streams streams

	// trails links each block of the current loop to the one before it on its longest path.
	trails    []trail
	path      []dataflow.Block
	estimator cycles.Estimator
	onePath   Figures
	ports     map[cost.Ports]string
}

type trailID int32

type trail struct {
	block  dataflow.Block
	before table.Optional[trailID]
}

// pathTo returns the blocks of a trail, from its start.
func (c *counter) pathTo(end table.Optional[trailID]) []dataflow.Block {
	for c.path = c.path[:0]; end.IsSome(); end = c.trails[end.Index()].before {
		c.path = append(c.path, c.trails[end.Index()].block)
	}
	slices.Reverse(c.path)
	return c.path
}

// exit is an entry of a list, which index zero ends.
type exit struct {
	edge graph.Edge
	next int32
}

// loopsOf returns the loops that the options select, in address order.
func (c *counter) loopsOf(code *routine.Code, function *Function) (loops []*Loop) {
	if c.code = code; !c.flow.Analyze(code) {
		return nil
	}
	forest := c.flow.Loops
	ids := make([]graph.LoopID, len(forest.All)-1)
	for i := range ids {
		ids[i] = graph.LoopID(i + 1)
	}
	slices.SortStableFunc(ids, func(a, b graph.LoopID) int { return cmp.Compare(c.flow.FirstInst(a), c.flow.FirstInst(b)) })
	c.stops = graph.Sized(c.stops, c.flow.Graph.Len())
	c.findExits()
	for index, id := range ids {
		if shape := forest.All[id]; (shape.Innermost || !c.collector.Innermost) && c.isAtAddress(id) {
			loop := &Loop{Function: function, Index: index, Depth: int(shape.Depth), Innermost: shape.Innermost, Irreducible: c.flow.HasSideEntry(id)}
			c.describe(loop, id)
			loops = append(loops, loop)
		}
	}
	quietRemainders(loops)
	return loops
}

// isAtAddress reports whether a loop is one that Options.Address selects.
func (c *counter) isAtAddress(id graph.LoopID) bool {
	want := c.collector.Address
	if want == "" {
		return true
	}
	wanted, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(want), "0x"), 16, 64)
	for b := range c.stopsOf(id) {
		for v, end := c.flow.Insts(b); v < end && c.flow.Loops.Of(b) == id; v++ {
			if address, label := c.code.Source.Place(int32(v)); label == want || err == nil && wanted-address < uint64(c.code.Insts[v].Size) {
				return true
			}
		}
	}
	return false
}

func (c *counter) describe(loop *Loop, id graph.LoopID) {
	paths := c.walkPaths(id)
	loop.Figures, loop.Min, loop.SinglePath = paths.most.figures(), paths.least.figures(), paths.paths == 1
	loop.Address, loop.Label = c.code.Source.Place(int32(c.flow.FirstInst(id)))
	c.findLine(loop, id)
	c.findDoubts(loop)
	c.findCallees(loop)
	c.findStreams(loop)
	for _, b := range c.own {
		if start, end := c.flow.Insts(b); c.shareOf != nil {
			loop.SampleShare += float32(c.shareOf(start, end-1))
		}
	}
	if estimate := c.time(loop, &paths); c.collector.wantsListing(loop) {
		c.list(loop, estimate)
	}
}

// findExits notes each edge that leaves a loop under the outermost loop that it leaves.
func (c *counter) findExits() {
	forest, g := c.flow.Loops, &c.flow.Graph
	c.firstExit, c.exits = graph.Filled(c.firstExit, len(forest.All), 0), append(c.exits[:0], exit{})
	c.nest = graph.Filled(c.nest, 1, graph.NoLoop)
	for _, b := range forest.Order {
		loop := forest.Of(b)
		c.nest = append(c.nest[:forest.Depth(b)], loop)
		for e, end := g.SuccEdges(b); e < end; e++ {
			if _, to := g.Ends(e); !forest.Contains(loop, to) {
				left := c.nest[sort.Search(len(c.nest), func(depth int) bool { return !forest.Contains(c.nest[depth], to) })]
				c.exits, c.firstExit[left] = append(c.exits, exit{e, c.firstExit[left]}), int32(len(c.exits))
			}
		}
	}
}

// stopsOf yields a loop's own blocks, and the headers of the loops just inside it, in topological order.
func (c *counter) stopsOf(id graph.LoopID) iter.Seq[dataflow.Block] {
	return func(yield func(dataflow.Block) bool) {
		forest := c.flow.Loops
		for rest := forest.Blocks(id); len(rest) > 0 && yield(rest[0]); {
			if inner := forest.Of(rest[0]); inner != id {
				rest = rest[len(forest.Blocks(inner)):]
			} else {
				rest = rest[1:]
			}
		}
	}
}

// walkPaths finds the extremes over all paths in one pass. It steps over inner loops, so their size costs nothing.
func (c *counter) walkPaths(id graph.LoopID) (round extremes) {
	forest, g := c.flow.Loops, &c.flow.Graph
	stops := 0
	for b := range c.stopsOf(id) {
		c.stops[b] = int32(stops)
		stops++
	}
	c.arriving, c.own, c.trails = graph.Sized(c.arriving, stops), c.own[:0], c.trails[:0]
	for i := range c.arriving {
		c.arriving[i].paths = 0
	}
	c.arriving[0] = extremes{paths: 1}
	follow := func(from *extremes, e graph.Edge) {
		if _, to := g.Ends(e); to == forest.All[id].Header {
			round.merge(from)
		} else if forest.Contains(id, to) {
			c.arriving[c.stops[forest.Entered(e)]].merge(from)
		}
	}
	for b := range c.stopsOf(id) {
		here := &c.arriving[c.stops[b]]
		if inner := forest.Of(b); inner != id {
			for i := c.firstExit[inner]; i != 0; i = c.exits[i].next {
				follow(here, c.exits[i].edge)
			}
			continue
		}
		if c.flow.Last(b) != nil {
			c.own = append(c.own, b)
			c.trails, here.longest = append(c.trails, trail{b, here.longest}), table.Some(trailID(len(c.trails)))
			c.addBlock(here, b)
		}
		for e, end := g.SuccEdges(b); e < end; e++ {
			follow(here, e)
		}
	}
	slices.Sort(c.own)
	return round
}

// addBlock extends paths by a block. Work that a guard may turn off as a whole is only on some of them.
func (c *counter) addBlock(paths *extremes, b dataflow.Block) {
	for v, end := c.flow.Insts(b); v < end; v++ {
		in := &c.code.Insts[v].Inst
		_, guarded := in.Predicate()
		guarded = guarded && in.Desc().Is(mc.OptionalGuard)
		c.charges = appendCharges(c.charges[:0], &c.flow, v, in)
		calls := in.Desc().Is(mc.Call)
		paths.most[instructions]++
		paths.least[instructions]++
		if paths.most.add(c.charges, calls); !guarded {
			paths.least.add(c.charges, calls)
		} else if calls || len(c.charges) > 0 {
			paths.paths = 2
		}
	}
}

// ownInsts yields the current loop's own instructions.
func (c *counter) ownInsts(yield func(dataflow.Value, *routine.Inst) bool) {
	for _, b := range c.own {
		for v, end := c.flow.Insts(b); v < end; v++ {
			if !yield(v, &c.code.Insts[v]) {
				return
			}
		}
	}
}

// findLine takes the line of the last exit test, which is nearly always that of the loop statement. A bounds check
// counts only if there is no other.
func (c *counter) findLine(loop *Loop, id graph.LoopID) {
	if !c.hasLines(id) {
		return
	}
	for _, panics := range [...]bool{false, true} {
		for _, b := range slices.Backward(c.own) {
			if _, end := c.flow.Insts(b); loop.Line == 0 && c.flow.Exits(b) && c.flow.ExitsToPanic(b) == panics {
				c.takeLine(loop, end-1)
			}
		}
	}
	if loop.Line == 0 {
		c.takeLine(loop, c.flow.FirstInst(id))
	}
}

func (c *counter) hasLines(id graph.LoopID) bool {
	hasLine := func(v dataflow.Value) bool {
		_, line := c.code.Source.Line(int32(v))
		return line != 0
	}
	return hasLine(c.flow.FirstInst(id)) || slices.ContainsFunc(c.own, func(b dataflow.Block) bool {
		_, end := c.flow.Insts(b)
		return hasLine(end - 1)
	})
}

func (c *counter) takeLine(loop *Loop, v dataflow.Value) {
	file, line := c.code.Source.Line(int32(v))
	loop.File, loop.Line = strings.Clone(file), line // the name may be cut from the input
	if inlining, ok := c.code.Source.(routine.Inlining); ok && line != 0 {
		if file, line = inlining.UserLine(int32(v)); line != 0 {
			loop.InlinedFile, loop.InlinedLine, loop.File, loop.Line = loop.File, loop.Line, strings.Clone(file), line
		}
	}
}

// findDoubts also looks at the blocks to which the loop exits: an unresolved jump there may lead back in.
func (c *counter) findDoubts(loop *Loop) {
	var doubt routine.Doubt
	for _, inst := range c.ownInsts {
		doubt |= inst.Doubt
	}
	for _, b := range c.own {
		for _, to := range c.flow.Graph.Succs(b) {
			if last := c.flow.Last(to); last != nil && c.flow.Loops.Depth(to) < loop.Depth {
				doubt |= last.Doubt & routine.UnresolvedJump
			}
		}
	}
	for bit, reason := range [...]Reason{Undecoded, UnresolvedJump, Repeated} {
		if doubt>>bit&1 != 0 {
			loop.Incomplete = append(loop.Incomplete, reason)
		}
	}
}

func (c *counter) findCallees(loop *Loop) {
	for v, inst := range c.ownInsts {
		if inst.Desc().Is(mc.Call) {
			loop.Callees = append(loop.Callees, cmp.Or(readable(c.code.Source.Callee(int32(v))), "*"))
		}
	}
	slices.Sort(loop.Callees)
	loop.Callees = slices.Compact(loop.Callees)
}

// hidesLoops reports whether the latest function may have loops that its graph does not show.
func (c *counter) hidesLoops() bool {
	for i := 0; c.code.Typed && i < len(c.code.Insts); i++ {
		// In compiled code these stand for the jumps of inline assembly.
		if c.code.Insts[i].Doubt&routine.Undecoded != 0 {
			return true
		}
	}
	return c.flow.Guessed
}
