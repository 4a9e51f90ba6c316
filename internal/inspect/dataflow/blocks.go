package dataflow

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// Block numbers the basic blocks. Those that hold code are in address order. The rest are empty: the
// entry before them, and after them the hubs, through which jumps with many targets pass.
type Block int32

const firstCodeBlock Block = 1

// Insts returns the half-open range of a block's instructions.
func (f *Function) Insts(b Block) (start, end Value) {
	if b < firstCodeBlock || b >= f.strayHub {
		return 0, 0
	}
	return f.starts[b], f.starts[b+1]
}

// Last returns the instruction that ends a block, or nil if the block is empty.
func (f *Function) Last(b Block) *routine.Inst {
	if start, end := f.Insts(b); start < end {
		return &f.code.Insts[end-1]
	}
	return nil
}

// findBlocks cuts the code into blocks, and fills the graph.
//
// Code that no known jump reaches still has loops. It is reached from the stray hub, which follows the
// unresolved jumps if there are any. If there are none it is exception handlers: the hub then follows the
// entry, and their ways back into the main code are left out, since no iteration takes them.
func (f *Function) findBlocks() {
	f.cut()
	f.reach = graph.Filled(f.reach, int(f.strayHub), unreached)
	clear(f.followed)
	guessing := f.mark(firstCodeBlock, fromEntry)
	strays := f.findStrays()
	f.Guessed = guessing && len(strays) > 0

	g := &f.Graph
	g.Reset()
	g.AddBlock()
	if g.AddEdge(firstCodeBlock); !guessing {
		g.AddEdge(f.strayHub)
	}
	clear(f.hubs)
	f.tables = f.tables[:0]
	for b := firstCodeBlock; b < f.strayHub; b++ {
		g.AddBlock()
		last := f.Last(b)
		if last.Doubt&routine.UnresolvedJump != 0 && guessing {
			g.AddEdge(f.strayHub)
		}
		if last.Jumps.Len() > 1 {
			g.AddEdge(f.hubOf(last))
			continue
		}
		for to := range f.successors(b) {
			if guessing || f.reach[b] == f.reach[to] {
				g.AddEdge(f.pastPadding(b, to))
			}
		}
	}
	g.AddBlock()
	for _, b := range strays {
		g.AddEdge(b)
	}
	for _, jump := range f.tables {
		g.AddBlock()
		for _, target := range f.code.JumpsOf(jump) {
			g.AddEdge(f.blockOf[target])
		}
	}
	f.Loops = g.Loops()
	f.joinCopiedLoops()
}

// pastPadding returns where an edge leads once any padding is skipped. A jump back to the padding before a loop
// would otherwise make a second loop around it.
func (f *Function) pastPadding(from, to Block) Block {
	if to <= from && to+1 < f.strayHub && !f.Last(to).Stops && f.isPadding(to) {
		return to + 1
	}
	return to
}

func (f *Function) cut() {
	insts := f.code.Insts
	f.blockOf = graph.Filled(f.blockOf, len(insts), 0)
	for _, target := range f.code.Targets {
		f.blockOf[target] = firstCodeBlock
	}
	f.starts = append(f.starts[:0], 0)
	ended := true
	for i := range insts {
		if ended || f.blockOf[i] != 0 {
			f.starts = append(f.starts, Value(i))
		}
		inst := &insts[i]
		f.blockOf[i], ended = Block(len(f.starts)-1), inst.Stops || inst.Jumps.Len() > 0 || inst.Desc().Is(mc.Branch)
	}
	f.strayHub, f.starts = Block(len(f.starts)), append(f.starts, Value(len(insts)))
}

// hubOf returns the block that all jumps through one table share. It makes a threaded interpreter one
// loop, and not a nest as deep as it has handlers.
func (f *Function) hubOf(jump *routine.Inst) Block {
	hub, ok := f.hubs[jump.Jumps]
	if !ok {
		f.tables = append(f.tables, jump)
		hub = f.strayHub + Block(len(f.tables))
		f.hubs[jump.Jumps] = hub
	}
	return hub
}

// successors leaves out the targets of a table that has been followed before, as many jumps may share it.
func (f *Function) successors(b Block) func(yield func(Block) bool) {
	return func(yield func(Block) bool) {
		last := f.Last(b)
		if !last.Stops && b+1 < f.strayHub && !yield(b+1) {
			return
		}
		if last.Jumps.Len() > 1 {
			if f.followed[last.Jumps] {
				return
			}
			f.followed[last.Jumps] = true
		}
		for _, target := range f.code.JumpsOf(last) {
			if !yield(f.blockOf[target]) {
				return
			}
		}
	}
}

// reach says how control gets to a block.
type reach uint8

const (
	unreached reach = iota
	fromEntry
	fromStray
)

// mark visits the new blocks that root leads to, and reports whether one has an unresolved jump.
func (f *Function) mark(root Block, how reach) (unresolved bool) {
	f.reach[root], f.stack = how, append(f.stack[:0], root)
	for len(f.stack) > 0 {
		b := f.stack[len(f.stack)-1]
		f.stack = f.stack[:len(f.stack)-1]
		unresolved = unresolved || f.Last(b).Doubt&routine.UnresolvedJump != 0
		for to := range f.successors(b) {
			if f.reach[to] == unreached {
				f.reach[to], f.stack = how, append(f.stack, to)
			}
		}
	}
	return unresolved
}

// findStrays returns the blocks from which all the code that the entry does not reach can be reached.
func (f *Function) findStrays() (strays []Block) {
	var entered []bool
	for b := firstCodeBlock; b < f.strayHub; b++ {
		if f.reach[b] == unreached && !f.isPadding(b) {
			if strays = append(strays, b); entered == nil {
				entered = make([]bool, f.strayHub)
			}
			for to := range f.successors(b) {
				entered[to] = true
			}
		}
	}
	clear(f.followed)
	var roots []Block
	for _, inCycle := range [...]bool{false, true} {
		for _, b := range strays {
			if f.reach[b] == unreached && entered[b] == inCycle {
				f.mark(b, fromStray)
				roots = append(roots, b)
			}
		}
	}
	return roots
}

func (f *Function) isPadding(b Block) bool {
	for i, end := f.Insts(b); i < end; i++ {
		if f.code.Insts[i].Desc().Operation != mc.OpNop {
			return false
		}
	}
	return true
}

// endsInTest reports whether b ends in a conditional branch.
func (f *Function) endsInTest(b Block) bool {
	last := f.Last(b)
	return last != nil && last.Desc().Is(mc.Branch) && !last.Desc().Is(mc.Barrier) && last.Jumps.Len() < 2
}

// Exits reports whether b ends in a test that may leave its loop.
func (f *Function) Exits(b Block) bool {
	loop, succs := f.Loops.Of(b), f.Graph.Succs(b)
	if !f.endsInTest(b) {
		return false
	}
	// A lone successor means that the other way leaves the function.
	return len(succs) < 2 || !f.Loops.Contains(loop, succs[0]) || !f.Loops.Contains(loop, succs[1])
}

// ExitsToPanic reports whether b leaves its loop for code from which the function cannot return.
func (f *Function) ExitsToPanic(b Block) bool {
	return slices.ContainsFunc(f.Graph.Succs(b), func(to Block) bool { return !f.Loops.Contains(f.Loops.Of(b), to) && !f.canReturn(to) })
}
