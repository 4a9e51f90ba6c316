package loopstats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/dataflow"
	"github.com/lathe-ir/lathe/internal/graph"
	"github.com/lathe-ir/lathe/internal/routine"
	"github.com/lathe-ir/lathe/mc"
)

// counter describes the loops of one function after another, and keeps its memory between them.
type counter struct {
	collector *collector
	code      *routine.Code
	flow      dataflow.Function

	// stops gives each block of the current loop its entry in arriving. An inner loop has one for all its blocks.
	stops    []int32
	arriving []extremes
	// own is the current loop's blocks that hold code and are in no inner loop, in address order.
	own     []dataflow.Block
	charges []charge
	streams streams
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
	slices.SortStableFunc(ids, func(a, b graph.LoopID) int { return cmp.Compare(c.firstInst(a), c.firstInst(b)) })
	c.stops = graph.Sized(c.stops, c.flow.Graph.Len())
	for index, id := range ids {
		if shape := forest.All[id]; shape.Innermost || !c.collector.Innermost {
			loop := &Loop{Function: function, Index: index, Depth: int(shape.Depth), Innermost: shape.Innermost, Irreducible: shape.Irreducible}
			c.describe(loop, id)
			loops = append(loops, loop)
		}
	}
	return loops
}

// firstInst returns the start of a loop's header or, if that is a jump table, of one of its cases.
func (c *counter) firstInst(id graph.LoopID) int32 {
	for _, b := range c.flow.Loops.Blocks(id) {
		if start, end := c.flow.Insts(b); start < end {
			return int32(start)
		}
	}
	return 0
}

func (c *counter) describe(loop *Loop, id graph.LoopID) {
	paths := c.walkPaths(id)
	loop.Figures, loop.Min, loop.SinglePath = paths.most.figures(), paths.least.figures(), paths.paths == 1
	loop.Address, loop.Label = c.code.Source.Place(c.firstInst(id))
	c.findLine(loop, id)
	c.findDoubts(loop)
	c.findCallees(loop)
	c.findStreams(loop)
	if c.collector.wantsListing(loop) {
		c.list(loop)
	}
}

// walkPaths finds the extremes over all paths in one pass, since the blocks are in topological order.
func (c *counter) walkPaths(id graph.LoopID) (round extremes) {
	forest, g := c.flow.Loops, &c.flow.Graph
	blocks := forest.Blocks(id)
	stops := int32(0)
	for i := 0; i < len(blocks); stops++ {
		end := i + 1
		if inner := forest.Of(blocks[i]); inner != id {
			end = i + len(forest.Blocks(inner))
		}
		for ; i < end; i++ {
			c.stops[blocks[i]] = stops
		}
	}
	c.arriving, c.own = graph.Filled(c.arriving, int(stops), extremes{}), c.own[:0]
	c.arriving[0].paths = 1
	for _, b := range blocks {
		here := &c.arriving[c.stops[b]]
		if forest.Of(b) == id && c.flow.Last(b) != nil {
			c.own = append(c.own, b)
			own, guarded := c.tallyBlock(b)
			here.least.add(&own)
			if here.most.add(&own); guarded != (tally{}) {
				here.most.add(&guarded)
				here.paths = 2
			}
		}
		for _, to := range g.Succs(b) {
			if to == blocks[0] {
				round.merge(here)
			} else if forest.Contains(id, to) && c.stops[to] != c.stops[b] {
				c.arriving[c.stops[to]].merge(here)
			}
		}
	}
	slices.Sort(c.own)
	return round
}

// tallyBlock keeps apart the work that a guard may turn off as a whole, which is only on some paths.
func (c *counter) tallyBlock(b dataflow.Block) (always, guarded tally) {
	for v, end := c.flow.Insts(b); v < end; v++ {
		in, t := &c.code.Insts[v].Inst, &always
		desc := in.Desc()
		if _, ok := in.Predicate(); ok && desc.Is(mc.OptionalGuard) {
			t = &guarded
		}
		if always[instructions]++; desc.Is(mc.Call) {
			t[calls]++
		}
		c.charges = appendCharges(c.charges[:0], &c.flow, v, in)
		for _, charge := range c.charges {
			t.charge(charge)
		}
	}
	return always, guarded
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

// findLine takes the line of the last exit test, which is nearly always that of the loop statement.
func (c *counter) findLine(loop *Loop, id graph.LoopID) {
	for _, b := range slices.Backward(c.own) {
		if _, end := c.flow.Insts(b); loop.Line == 0 && c.flow.Exits(b) {
			loop.File, loop.Line = c.code.Source.Line(int32(end - 1))
		}
	}
	if loop.Line == 0 {
		loop.File, loop.Line = c.code.Source.Line(c.firstInst(id))
	}
	loop.File = strings.Clone(loop.File) // it may be cut from the input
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
