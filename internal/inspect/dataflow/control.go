package dataflow

import (
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// IsControl reports whether an instruction's integer work feeds only the addresses and exit tests of its loop.
func (f *Function) IsControl(inst Value) bool {
	return f.nodes[inst].flags&(feedsControl|feedsData) == feedsControl
}

// findControl marks what leads to addresses and exit tests, and then what leads to anything else. Uses after
// a loop do not count: a counter is still a counter if the next loop starts from it.
func (f *Function) findControl() {
	for v := range f.inLoops {
		for _, in := range f.inputsOf(v) {
			if in.role == asAddress {
				f.feed(in.value, v, feedsControl)
			}
		}
		if in := &f.code.Insts[v]; f.isExitTest(v) || in.Desc().NumDefs > 0 && in.Operand(0).Reg() == f.machine.StackPointer {
			f.feed(v, v, feedsControl)
		}
	}
	f.spreadFeeding(feedsControl)
	for v := range f.inLoops {
		desc := f.code.Insts[v].Desc()
		works := desc.Operation >= mc.OpAddress || desc.Is(mc.Branch)
		if f.is(v, escapes) || works && (!f.is(v, feedsControl) || desc.Type.IsFloat()) {
			f.feed(v, v, feedsData)
		}
	}
	f.spreadFeeding(feedsData)
}

// inLoops yields the instructions that are in a loop.
func (f *Function) inLoops(yield func(Value) bool) {
	for b := firstCodeBlock; b < f.strayHub; b++ {
		if f.Loops.Of(b) == graph.NoLoop {
			continue
		}
		for v, end := f.Insts(b); v < end; v++ {
			if !yield(v) {
				return
			}
		}
	}
}

func (f *Function) isExitTest(v Value) bool {
	return f.code.Insts[v].Desc().Is(mc.Branch) && f.Exits(f.nodes[v].block)
}

func (f *Function) feed(v, user Value, what nodeFlags) {
	n := &f.nodes[v]
	if n.flags&what != 0 {
		return
	}
	if loop := f.Loops.Of(n.block); loop != graph.NoLoop && f.Loops.Contains(loop, f.nodes[user].block) {
		n.flags |= what
		f.queue = append(f.queue, v)
	}
}

func (f *Function) spreadFeeding(what nodeFlags) {
	f.drain(func(v Value) {
		for _, in := range f.inputsOf(v) {
			if in.role != asAddress {
				f.feed(in.value, v, what)
			}
		}
	})
}
