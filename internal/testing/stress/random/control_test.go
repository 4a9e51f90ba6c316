package random

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// This file writes statements and control flow.

func (g *generator) statements(most, depth int) {
	for range most/2 + g.IntN(most/2+2) {
		g.statement(depth)
	}
}

func (g *generator) statement(depth int) {
	switch choice := g.IntN(48); {
	case choice < 6:
		g.store()
	case choice < 14:
		g.note(g.expression(g.anyType(), 2))
	case choice < 16:
		g.atomic()
	case choice == 16:
		g.blockOperation()
	case choice == 17:
		g.hint()
	case choice == 18:
		g.do("call void @clobber()")
	case choice < 22 && g.callees > 0:
		g.call()
	case choice > 31 || depth == 0:
		g.keep(g.expression(g.anyType(), 1+g.IntN(2)))
	case choice < 25:
		g.fork(depth - 1)
	case choice < 28:
		g.loop(depth - 1)
	case choice == 28:
		g.maze(depth - 1)
	case choice > 28 && g.dynamic && g.oneIn(2):
		g.dynamicAlloca(depth - 1)
	default:
		g.crowd(depth - 1)
	}
}

func (g *generator) hint() {
	switch g.IntN(5) {
	case 0:
		g.intrinsic(ir.Void, "prefetch", g.operand(ir.Ptr, 1), fmt.Sprintf("i32 %d, i32 %d, i32 1", g.IntN(2), g.IntN(4)))
	case 1:
		x := g.operand(ir.I32, 0)
		g.intrinsic(ir.Void, "assume", g.compare("icmp ne", g.op("or", x, number(ir.I32, 1)), number(ir.I32, 0)))
	case 2:
		g.intrinsic(ir.Void, g.word("donothing sideeffect"))
	case 3:
		g.intrinsic(ir.Void, "eh.unwind.init")
	default:
		g.keep(g.intrinsic(ir.I32, "get.rounding"))
	}
}

// trap may end the test with a signal, which the driver records.
func (g *generator) trap() {
	taken, rest := g.fresh("%b"), g.fresh("%b")
	g.do("br %v, label %s, label %s", g.condition(ir.I1, 0), taken, rest)
	g.start(taken)
	g.do("call void @clobber()") // no store may be put off past it
	g.do("call void @llvm.%s", pick(g, "trap()", "debugtrap()", "ubsantrap(i8 3)"))
	g.do("unreachable")
	g.start(rest)
}

// crowd keeps more values live than there are registers, across calls, loops or branches.
func (g *generator) crowd(depth int) {
	types, before := []*ir.Type{g.element(), g.scalarOrVector()}, len(g.values)
	for range 8 + g.IntN(24) {
		g.keep(g.load(pick(g, types...), 0))
	}
	live := slices.Clone(g.values[before:])
	pick(g, g.loop, g.loop, g.maze, g.fork, func(int) { g.do("call void @clobber()") })(depth)
	g.statements(2, 0)
	for _, v := range live {
		g.note(v)
	}
	g.values = slices.Delete(g.values, before, before+len(live))
}

// A join is a block whose phis get their entries as the edges into it are written.
type join struct {
	block   string
	phis    []value
	entries [][]string
	// lines are those of the phis, once the block has been started.
	lines []int
}

func (g *generator) newJoin(types ...*ir.Type) *join {
	j := &join{block: g.fresh("%b"), entries: make([][]string, len(types))}
	for _, t := range types {
		j.phis = append(j.phis, value{t, g.fresh("%v")})
	}
	return j
}

// edge returns the label for an edge from the current block, which brings those values.
func (g *generator) edge(j *join, values ...value) string {
	for i, v := range values {
		j.entries[i] = append(j.entries[i], fmt.Sprintf("[%s, %s]", v.name, g.block))
	}
	g.writePhis(j)
	return "label " + j.block
}

func (g *generator) enter(j *join) {
	g.start(j.block)
	for range j.phis {
		j.lines, g.lines = append(j.lines, len(g.lines)), append(g.lines, "")
	}
	g.writePhis(j)
}

func (g *generator) writePhis(j *join) {
	for i, line := range j.lines {
		g.lines[line] = fmt.Sprintf("  %s = phi %v %s", j.phis[i].name, j.phis[i].Type, strings.Join(j.entries[i], ", "))
	}
}

func (g *generator) someTypes(most int) (types []*ir.Type) {
	for range 1 + g.IntN(most) {
		types = append(types, g.anyType())
		if g.oneIn(2) { // two of a kind can swap
			types = append(types, types[len(types)-1])
		}
	}
	return types
}

func (g *generator) operands(types []*ir.Type, depth int) []value {
	values := make([]value, len(types))
	for i, t := range types {
		values[i] = g.operand(t, depth)
	}
	return values
}

// branch ends the block with a choice of edges, each of which is taken at least once.
func (g *generator) branch(edges ...func() string) {
	if len(edges) == 2 && !g.oneIn(4) {
		condition := g.condition(ir.I1, 1)
		g.do("br %v, %s, %s", condition, edges[0](), edges[1]())
		return
	}
	t := g.integerElement()
	if width(t) < 8 && len(edges) > 2 {
		t = ir.I32
	}
	key, base := g.operand(t, 1), pick[int64](g, 0, 0, -4, 100, 1<<31-3)
	if width(t) >= 8 && !g.oneIn(4) {
		key = g.op("add", g.op("and", key, number(t, 15)), number(t, base))
	}
	var keys []value
	var cases strings.Builder
	for tries := g.IntN(20); len(keys) < len(edges)-1 || tries > 0; tries-- {
		if c := pick(g, number(t, base+g.Int64N(18)), number(t, base+g.Int64N(18)), g.constant(t)); !slices.Contains(keys, c) {
			keys = append(keys, c)
			fmt.Fprintf(&cases, " %v, %s", c, edges[pick(g, len(keys), max(len(keys), g.IntN(99)*(len(keys)/len(edges))))%len(edges)]())
		}
	}
	g.do("switch %v, %s [%s ]", key, edges[0](), &cases)
}

// fork writes a branch or a switch, its arms, and phis of their results.
func (g *generator) fork(depth int) {
	types := g.someTypes(2)
	end := g.newJoin(types...)
	var arms []*join
	var edges []func() string
	for range pick(g, 1, 2, 2, 4) {
		arm := g.newJoin()
		arms, edges = append(arms, arm), append(edges, func() string { return g.edge(arm) })
	}
	if len(arms) == 1 || g.oneIn(4) {
		direct := g.operands(types, 0)
		edges = append(edges, func() string { return g.edge(end, direct...) })
	}
	g.branch(edges...)
	before := len(g.values)
	for _, arm := range arms {
		g.enter(arm)
		g.statements(1, depth)
		g.do("br %s", g.edge(end, g.operands(types, 1)...))
		g.values = g.values[:before]
	}
	g.enter(end)
	g.values = append(g.values, end.phis...)
}

// loop writes a counted loop, which may also sum something up.
func (g *generator) loop(depth int) {
	counter, types := pick(g, ir.I8, ir.I32, ir.I64, ir.I64), g.someTypes(2)
	sum := g.scalarOrVector()
	sum = g.like(sum, pick(g, ir.I16, ir.I32, ir.I32, ir.I64))
	head, exit := g.newJoin(append([]*ir.Type{counter, sum}, types...)...), g.newJoin()
	first, last, step := g.below(counter, 2, 0), g.op("add", g.below(counter, 4, 0), number(counter, 3)), int64(1)
	if g.oneIn(4) {
		first, last, step = last, first, -1
	}
	g.do("br %s", g.edge(head, append([]value{first, g.operand(sum, 0)}, g.operands(types, 0)...)...))
	g.enter(head)
	count := head.phis[0]
	g.values, g.counters = append(append(g.values, count), head.phis[2:]...), append(g.counters, count)
	g.statements(3, depth)
	total, carried := g.op("add", head.phis[1], g.widened(sum, 0)), g.operands(types, 1)
	next := g.op(pick(g, "add", "add nsw"), count, number(counter, step))
	predicate := g.word("ne slt ult")
	if step < 0 {
		predicate = g.word("ne sgt ugt")
	}
	more := g.compare("icmp "+predicate, pick(g, next, count), last)
	g.do("br %v, %s, %s", more, g.edge(head, append([]value{next, total}, carried...)...), g.edge(exit))
	g.counters = g.counters[:len(g.counters)-1]
	if g.enter(exit); sum.IsVector() {
		total = g.intrinsic(sum.Elem(), "vector.reduce.add", total)
	}
	g.note(total)
}

// maze writes blocks that go to each other at random until their fuel runs out. Most are irreducible.
func (g *generator) maze(depth int) {
	types := g.someTypes(3)
	rooms, exit := make([]*join, 2+g.IntN(4)), g.newJoin(types...)
	for i := range rooms {
		rooms[i] = g.newJoin(append([]*ir.Type{ir.I32}, types...)...)
	}
	leave := func(first *join, state []value) {
		targets := []*join{first, pick(g, rooms...), pick(g, rooms...)}[:2+g.IntN(2)]
		if g.oneIn(4) {
			g.computedBranch(pick(g, targets, rooms), state)
			return
		}
		var edges []func() string
		for _, room := range targets {
			edges = append(edges, func() string { return g.edge(room, state...) })
		}
		g.branch(edges...)
	}
	leave(rooms[0], append([]value{number(ir.I32, 9)}, g.operands(types, 0)...))
	before := len(g.values)
	for i, room := range rooms {
		g.enter(room)
		g.values = append(g.values, room.phis[1:]...)
		if g.oneIn(2) {
			g.statement(depth)
		}
		state := slices.Clone(room.phis[1:])
		for p := range state {
			if other := g.IntN(len(state)); g.oneIn(3) {
				state[p] = g.operand(types[p], 1)
			} else if types[other] == types[p] {
				state[p], state[other] = state[other], state[p]
			}
		}
		fuel, onward := g.op("sub", room.phis[0], number(ir.I32, 1)), g.newJoin()
		g.do("br %v, %s, %s", g.compare("icmp eq", fuel, number(ir.I32, 0)), g.edge(exit, state...), g.edge(onward))
		g.enter(onward)
		leave(rooms[(i+1)%len(rooms)], append([]value{fuel}, state...))
		g.values = g.values[:before]
	}
	g.enter(exit)
	g.values = append(g.values, exit.phis...)
}

func (g *generator) computedBranch(targets []*join, state []value) {
	addressOf := func(j *join) value {
		return value{ir.Ptr, fmt.Sprintf("blockaddress(%s, %s)", g.name, j.block)}
	}
	address := g.choose(g.condition(ir.I1, 0), addressOf(pick(g, targets...)), addressOf(pick(g, targets...)))
	var labels []string
	for _, target := range targets {
		labels = append(labels, g.edge(target, state...))
	}
	g.do("indirectbr %v, [%s]", address, list(labels...))
}
