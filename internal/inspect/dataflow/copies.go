package dataflow

// Compilers copy a loop's latch or header into the arms of its body. The graph then has several cycles that
// no one block heads, or a block that heads only some of them, and one loop of the source looks like a nest:
//
//	then: ...; inc i; cmp i, n; je done; test a[i]; jne then
//	else: ...; inc i; cmp i, n; je done; test a[i]; je else; jmp then
//
// Each iteration still runs exactly one copy of the exit test. So the edges that continue from the copies are
// led through one new, empty block, which becomes the header of a single loop.

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// joiner holds the state of joinCopiedLoops.
type joiner struct {
	nests []falseNest
	tests []loopTest
	// absorbed marks, by loop, those that are part of a false nest.
	absorbed []bool
	// returns marks, by block, those from which the function can return. It is filled when first needed.
	returns []bool
	visits  []int32 // by block, the latest search that reached it
	search  int32
	// budget bounds the searches, which could take as many steps as there are blocks times loops.
	budget int
}

// falseNest is a loop whose inner loops, or some of them, are only other paths of its own.
type falseNest struct {
	loop graph.LoopID
	// continuing are the edges on which the copies of its test stay in the loop.
	continuing []graph.Edge
	header     Block
	sideEntry  bool
}

// loopTest is a conditional branch in a loop.
type loopTest struct {
	block     Block
	condition condition
	line      int
}

// condition is the same for the copies of one test, even if their counters are in different registers.
type condition struct {
	opcode mc.Opcode
	// operands holds the bound alone if there is one, and otherwise all that is compared.
	operands [2]mc.Operand
}

// joinCopiedLoops rewrites the graph so that each false nest is one loop.
func (f *Function) joinCopiedLoops() {
	const stepsPerBlock, freeSteps = 32, 1 << 12
	j, all := &f.joiner, f.Loops.All
	j.nests, j.returns, j.absorbed = j.nests[:0], j.returns[:0], graph.Filled(j.absorbed, len(all), false)
	j.budget = freeSteps + stepsPerBlock*f.Graph.Len()
	for id := graph.NoLoop + 1; int(id) < len(all) && j.budget > 0; id++ {
		// Jump threading may let some iterations skip the exit test. Any test can then mark the iterations.
		if !all[id].Innermost && !j.absorbed[id] && !f.findFalseNest(id, exitTests) && all[id].Irreducible && !f.countsItself(id) {
			f.findFalseNest(id, allTests)
		}
	}
	if len(j.nests) > 0 {
		f.addSharedHeaders()
	}
}

// testKinds selects among the tests of a loop.
type testKinds bool

const exitTests, allTests testKinds = false, true

func (f *Function) findFalseNest(loop graph.LoopID, kinds testKinds) bool {
	j := &f.joiner
	f.findTests(loop, kinds)
	var copies []loopTest
	for i, test := range j.tests {
		if j.budget -= len(j.tests); j.budget < 0 {
			return false
		}
		isCopy := func(other loopTest) bool {
			return other.condition == test.condition && (other.line == test.line || other.line == 0 || test.line == 0)
		}
		if slices.ContainsFunc(j.tests[:i], isCopy) {
			continue
		}
		copies = slices.DeleteFunc(append(copies[:0], j.tests[i:]...), func(other loopTest) bool { return !isCopy(other) })
		if f.tryJoining(loop, copies, kinds) {
			return true
		}
	}
	return false
}

// countsItself reports whether a loop has an exit test on a counter outside its inner loops.
func (f *Function) countsItself(loop graph.LoopID) bool {
	return slices.ContainsFunc(f.Loops.Blocks(loop), func(b Block) bool { return f.Loops.Of(b) == loop && f.Exits(b) && f.testsCounter(b) })
}

// findTests lists a loop's tests, from inner loops too. The exit tests leave out checks that lead to a
// panic or test the result of a call, since a true nest has the same ones at each level.
func (f *Function) findTests(loop graph.LoopID, kinds testKinds) {
	j, g, blocks := &f.joiner, &f.Graph, f.Loops.Blocks(loop)
	j.tests, j.budget = j.tests[:0], j.budget-len(blocks)
	var written unitSet
	var knowsWritten bool
	for _, b := range blocks {
		if !f.endsInTest(b) {
			continue
		}
		leaves := func(to Block) bool { return !f.Loops.Contains(loop, to) && f.canReturn(to) }
		if kinds == exitTests && len(g.Succs(b)) > 1 && !slices.ContainsFunc(g.Succs(b), leaves) {
			continue
		}
		if compare, ok := f.comparisonOf(b); ok && !f.testsResultOfCall(b, compare) {
			if !knowsWritten {
				written, knowsWritten = f.writtenIn(blocks), true
			}
			j.tests = append(j.tests, loopTest{block: b, condition: f.conditionOf(&f.code.Insts[compare].Inst, &written)})
		}
	}
	// Lines are looked up only if they may matter.
	if slices.ContainsFunc(j.tests, func(t loopTest) bool { return f.Loops.Of(t.block) != loop }) {
		for i := range j.tests {
			_, end := f.Insts(j.tests[i].block)
			_, j.tests[i].line = f.code.Source.Line(int32(end - 1))
		}
	}
}

// comparisonOf returns the instruction of a block that decides its branch.
func (f *Function) comparisonOf(b Block) (Value, bool) {
	start, end := f.Insts(b)
	if !f.code.Insts[end-1].Desc().Is(mc.ReadsFlags) {
		return end - 1, true
	}
	for v := end - 2; v >= start; v-- {
		if f.code.Insts[v].Desc().Is(mc.WritesFlags) {
			return v, true
		}
	}
	return 0, false
}

// producerOf returns the latest instruction before v in its block that may write a register which v reads, or nil.
func (f *Function) producerOf(b Block, v Value) *routine.Inst {
	var read unitSet
	for _, operand := range f.code.Insts[v].Operands() {
		if operand.Kind() == mc.Register {
			read.add(f.unit(operand.Reg()))
		}
	}
	for start, _ := f.Insts(b); v > start; v-- {
		in := &f.code.Insts[v-1]
		if in.Desc().Is(mc.Call) && slices.ContainsFunc(f.machine.Results, func(r mc.Reg) bool { return read.has(f.unit(r)) }) ||
			in.Desc().NumDefs > 0 && read.has(f.unit(in.Operand(0).Reg())) {
			return in
		}
	}
	return nil
}

func (f *Function) testsResultOfCall(b Block, compare Value) bool {
	producer := f.producerOf(b, compare)
	return producer != nil && producer.Desc().Is(mc.Call)
}

// testsCounter reports whether a block steps a counter and branches on it.
func (f *Function) testsCounter(b Block) bool {
	steps := func(in *routine.Inst) bool {
		if in == nil || in.Desc().Operation == mc.OpCompare {
			return false
		}
		form := f.machine.Traits[in.Opcode()].Form
		return form >= routine.Sum && form <= routine.Decrement && !in.Desc().Is(mc.MayLoad)
	}
	if !f.endsInTest(b) {
		return false
	}
	compare, ok := f.comparisonOf(b)
	return ok && (steps(&f.code.Insts[compare]) || steps(f.producerOf(b, compare)))
}

// unitSet is a set of register units.
type unitSet [firstSlot / 64]uint64

func (s *unitSet) add(unit location)      { s[unit/64] |= 1 << (unit % 64) }
func (s *unitSet) has(unit location) bool { return s[unit/64]>>(unit%64)&1 != 0 }

// writtenIn returns the registers that some blocks name as results.
func (f *Function) writtenIn(blocks []Block) (written unitSet) {
	for _, b := range blocks {
		start, end := f.Insts(b)
		f.joiner.budget -= int(end-start) / 8
		for v := start; v < end; v++ {
			in := &f.code.Insts[v]
			for i := range int(in.Desc().NumDefs) {
				written.add(f.unit(in.Operand(i).Reg()))
			}
		}
	}
	return written
}

func (f *Function) conditionOf(in *mc.Inst, written *unitSet) condition {
	c, n := condition{opcode: in.Opcode()}, 0
	for _, operand := range in.Operands()[in.Desc().NumDefs:] {
		operand = operand.WithType(0)
		isBound := operand.Kind() == mc.Register && !written.has(f.unit(operand.Reg())) ||
			operand.Kind() == mc.Memory && operand.Reg() == f.machine.StackPointer
		if isBound {
			return condition{operands: [2]mc.Operand{operand}}
		}
		if n < len(c.operands) && (!in.Desc().Is(mc.Branch) || operand.Kind() == mc.Register) {
			c.operands[n], n = operand, n+1
		}
	}
	return c
}

func (f *Function) canReturn(from Block) bool {
	j := &f.joiner
	if len(j.returns) == 0 {
		j.returns, f.stack = graph.Filled(j.returns, f.Graph.Len(), false), f.stack[:0]
		for b := firstCodeBlock; b < f.strayHub; b++ {
			last := f.Last(b)
			traps := last.Desc().Is(mc.Call) || f.machine.Stops(&last.Inst) && !last.Desc().Is(mc.Return|mc.Branch)
			if succs := len(f.Graph.Succs(b)); succs == 0 && !traps || succs == 1 && f.endsInTest(b) {
				j.returns[b], f.stack = true, append(f.stack, b)
			}
		}
		for i := 0; i < len(f.stack); i++ {
			for _, pred := range f.Graph.Preds(f.stack[i]) {
				if !j.returns[pred] {
					j.returns[pred], f.stack = true, append(f.stack, pred)
				}
			}
		}
	}
	return j.returns[from]
}

// tryJoining records a false nest if every cycle of the loop, and of the inner loops that hold the copies, runs one.
func (f *Function) tryJoining(loop graph.LoopID, copies []loopTest, kinds testKinds) bool {
	j, all := &f.joiner, f.Loops.All
	var inner []graph.LoopID
	var continuing []graph.Edge
	irreducible := all[loop].Irreducible
	for _, test := range copies {
		for e, end := f.Graph.SuccEdges(test.block); e < end; e++ {
			if _, to := f.Graph.Ends(e); f.Loops.Contains(loop, to) {
				continuing = append(continuing, e)
			}
		}
		for id := f.Loops.Of(test.block); id != loop && !slices.Contains(inner, id); id = all[id].Parent {
			inner, irreducible = append(inner, id), irreducible || all[id].Irreducible
			if j.budget -= len(inner); j.budget < 0 {
				return false
			}
		}
	}
	// A test that was never copied ends a true nest too, unless it is the only way out and counts the iterations.
	if len(inner) == 0 || len(copies) == 1 && !irreducible && (len(j.tests) > 1 || !f.testsCounter(copies[0].block)) {
		return false
	}
	if f.cyclesWithout(loop, continuing) || slices.ContainsFunc(inner, func(id graph.LoopID) bool {
		return f.cyclesWithout(id, continuing) || (!irreducible || kinds == allTests) && f.hasOwnCounter(id, loop)
	}) {
		return false
	}
	for _, id := range inner {
		j.absorbed[id] = true
	}
	j.nests = append(j.nests, falseNest{loop: loop, continuing: continuing, sideEntry: all[loop].Irreducible})
	return true
}

// hasOwnCounter reports whether an inner loop goes back to the outer one when a counter runs out.
func (f *Function) hasOwnCounter(inner, outer graph.LoopID) bool {
	return slices.ContainsFunc(f.Loops.Blocks(inner), func(b Block) bool {
		return slices.ContainsFunc(f.Graph.Succs(b), func(to Block) bool {
			return !f.Loops.Contains(inner, to) && f.Loops.Contains(outer, to)
		}) && f.testsCounter(b)
	})
}

// cyclesWithout reports whether a loop's header can reach itself without some edges.
func (f *Function) cyclesWithout(loop graph.LoopID, without []graph.Edge) bool {
	j, g, header := &f.joiner, &f.Graph, f.Loops.All[loop].Header
	if len(j.visits) < g.Len() {
		j.visits = make([]int32, g.Len())
	}
	j.search++
	f.stack = append(f.stack[:0], header)
	for i := 0; i < len(f.stack); i++ {
		for e, end := g.SuccEdges(f.stack[i]); e < end; e++ {
			j.budget--
			switch _, to := g.Ends(e); {
			case slices.Contains(without, e) || !f.Loops.Contains(loop, to):
			case to == header || j.budget < 0:
				return true
			case j.visits[to] != j.search:
				j.visits[to], f.stack = j.search, append(f.stack, to)
			}
		}
	}
	return false
}

// addSharedHeaders gives each false nest a header, to which its entries and its continuing edges lead.
func (f *Function) addSharedHeaders() {
	g, nests := &f.Graph, f.joiner.nests
	var targets []Block // by edge
	ends := make([]int, g.Len())
	for b := range Block(g.Len()) {
		targets = append(targets, g.Succs(b)...)
		ends[b] = len(targets)
	}
	// Inner nests come first, so that an outer header leads to theirs.
	for i := len(nests) - 1; i >= 0; i-- {
		nest, first := &nests[i], len(targets)
		nest.header = Block(len(ends))
		for _, e := range nest.continuing {
			if !slices.Contains(targets[first:], targets[e]) {
				targets = append(targets, targets[e])
			}
			targets[e] = nest.header
		}
		slices.Sort(targets[first:])
		ends = append(ends, len(targets))
		for _, b := range f.Loops.Blocks(nest.loop) {
			for _, e := range g.PredEdges(b) {
				if from, _ := g.Ends(e); !f.Loops.Contains(nest.loop, from) {
					targets[e] = nest.header
				}
			}
		}
	}
	g.Reset()
	next := 0
	for _, end := range ends {
		for g.AddBlock(); next < end; next++ {
			g.AddEdge(targets[next])
		}
	}
	f.Loops, f.joiner.returns = g.Loops(), f.joiner.returns[:0]
}

// HasSideEntry reports whether a loop can be entered other than by its header.
func (f *Function) HasSideEntry(loop graph.LoopID) bool {
	shape, nests := &f.Loops.All[loop], f.joiner.nests
	if i := f.Graph.Len() - 1 - int(shape.Header); i < len(nests) {
		return nests[i].sideEntry
	}
	return shape.Irreducible
}

// FirstInst returns the start of a loop's header or, if that is an empty block, the earliest place that it leads to.
func (f *Function) FirstInst(loop graph.LoopID) Value {
	b := f.Loops.All[loop].Header
	if f.Graph.Len()-1-int(b) < len(f.joiner.nests) {
		if first := f.Graph.Succs(b)[0]; f.Last(first) != nil {
			return f.starts[first]
		}
	}
	for _, b := range f.Loops.Blocks(loop) {
		if start, end := f.Insts(b); start < end {
			return start
		}
	}
	return 0
}
