package variables

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/dwarf"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
)

// replay is the state of the walk through the code in address order.
type replay struct {
	// open has an item for each binding that was last shown, and shown is scratch.
	open, shown []visible
	// rebound says that the bindings may have changed since then, when view was in force, and moved that their places may have.
	rebound, moved bool
	view           view
	// steady is what holds all through the function.
	steady state
	// calls gives, by origin, the call among machine.Function.Calls.
	calls     []table.Optional[int32]
	counts    []int32 // scratch, by variable
	arguments []dwarf.Argument
}

// view says which places cannot be trusted in a run of code.
type view struct {
	hidden    mir.UnitSet
	frameless bool
}

// reaches reports whether a source that is no place can be trusted. Once a tail call is made, the stack is the callee's.
func (v view) reaches(source *dwarf.Source) bool {
	return !v.frameless || source.Kind != dwarf.FrameAddress && (source.Kind != dwarf.Incoming || v.hidden != ^mir.UnitSet(0))
}

// visible is a binding, and where a debugger has found its values since an address.
type visible struct {
	binding
	// at is zero for a value that needs no place, or has none.
	at    [maxTerms]place
	found bool
	// isSingle says that it has one value.
	isSingle bool
	start    uint32
}

// followMarks replays the code in address order, and notes where each value can be found.
func (t *Tracker) followMarks() {
	f, marks := &t.fn.Code, t.marks
	t.open = t.open[:0]
	t.findSteady()
	// The state is that before instruction number at, in block current.
	current, at := table.Optional[mir.BlockID]{}, int32(0)
	for m, mark := range marks[:len(marks)-1] {
		i := mark.Origin - 1
		switch {
		case i >= 0 && t.insts[i].block.IsSome():
			id := t.insts[i].block.Index()
			if current != table.Some(id) || i < at {
				t.enter(id)
				current, at = table.Some(id), f.Blocks[id].Insts.Start
			}
			for ; at < i; at++ {
				t.step(&t.blocks[id], at)
			}
			t.reach(&t.blocks[id], i)
			t.showInstruction(i, mark, marks[m+1].Place)
		case i < 0 && !mark.StartsBlock && current.IsSome(): // the jump that ends a block
			t.execute(&f.Insts[at])
			t.show(mark.Place, view{frameless: mark.Frameless})
			current.Clear()
		default:
			t.showBetween(m)
			current.Clear()
		}
	}
	t.now.bindings, t.rebound = t.now.bindings[:0], true
	t.show(marks[len(marks)-1].Place, view{})
}

// findSteady finds the variables that keep their first values.
func (t *Tracker) findSteady() {
	t.counts = graph.Cleared(t.counts, t.describer.NumVariables())
	for i := range t.records {
		t.counts[t.records[i].Variable]++
	}
	t.steady.holds, t.steady.bindings = graph.Cleared(t.steady.holds, len(t.places)), t.steady.bindings[:0]
	for _, b := range t.blocks[0].in.bindings {
		if t.counts[b.variable] == 1 {
			t.steady.bindings = append(t.steady.bindings, b)
		}
	}
}

// showBetween is for code that is in no block. What holds when it ends holds all through it, but for the places that it writes.
func (t *Tracker) showBetween(m int) {
	mark := t.marks[m]
	if m == 0 {
		mark.Ahead = 1
	}
	if mark.Ahead == 0 {
		t.load(&t.steady)
		t.show(mark.Place, view{frameless: true})
		return
	}
	if mark.Origin == 0 {
		// Only a jump is sure to leave the frame as it is.
		t.load(&t.blocks[mark.Ahead-1].in)
		t.show(mark.Place, view{frameless: mark.Frameless || mark.StartsBlock || m == 0})
		return
	} else if !mark.StartsBlock {
		return // it is as for the move before
	}
	f := &t.fn.Code
	t.load(&t.blocks[mark.Ahead-1].in)
	for first := m; m == first || t.marks[m].Origin != 0 && !t.marks[m].StartsBlock && m < len(t.marks)-1; m++ {
		operands := f.OperandsOf(&f.Insts[t.marks[m].Origin-1])
		if t.clobber(f.WrittenBy(operands)); len(operands) > 0 {
			if at, ok := t.placeOf(&operands[0]); ok {
				t.put(at, 0)
			}
		}
	}
	t.show(mark.Place, view{frameless: mark.Frameless})
}

// showInstruction shows what can be found all through an instruction, but for its last step.
func (t *Tracker) showInstruction(i int32, mark object.Mark, end uint32) {
	f := &t.fn.Code
	inst, usual := &f.Insts[i], view{frameless: mark.Frameless}
	during := usual
	switch operands := f.OperandsOf(inst); {
	case inst.Flags&mir.Exit != 0: // its epilogue leaves only what it passes on
		if during = (view{^mir.Touched(t.set, operands), true}); t.calls[t.insts[i].origin].IsSome() {
			during.hidden = ^mir.UnitSet(0)
		}
	case inst.Flags&mir.Call != 0, inst.Op == mir.OpSwap, inst.Op == mir.OpTarget, inst.Op == mir.OpInlineAsm:
		during.hidden = f.WrittenBy(operands)
	}
	// A debugger looks at the first byte when it stops here, and at the last for a frame whose callee is running.
	if inst.Flags&(mir.Call|mir.Exit) != 0 && !t.fn.Module.Text && end-mark.Place > 1 {
		t.show(mark.Place, usual)
		mark.Place++
	}
	if t.show(mark.Place, during); inst.Flags&(mir.Call|mir.Exit) != 0 {
		t.describeCall(i, end)
	}
}

// show ends the open ranges that no longer hold at an address, and starts those that are new.
func (t *Tracker) show(address uint32, v view) {
	if f := &t.fn.Code; v.frameless {
		v.hidden |= f.CalleeSaved & f.Written
	}
	moved := t.moved || v != t.view
	if t.moved, t.view = false, v; t.rebound {
		t.showBindings(address, moved)
	} else if moved {
		for i := range t.open {
			t.relocate(&t.open[i], address)
		}
	}
}

// showBindings merges the bindings with those that are open. Both are in order.
func (t *Tracker) showBindings(address uint32, moved bool) {
	rest, shown := t.open, t.shown[:0]
	for i := range t.now.bindings {
		b := &t.now.bindings[i]
		for len(rest) > 0 && rest[0].binding != *b && t.precedes(&rest[0].binding, b) {
			t.close(&rest[0], address)
			rest = rest[1:]
		}
		if len(rest) == 0 || rest[0].binding != *b {
			shown = append(shown, visible{binding: *b, start: address})
			t.locate(&shown[len(shown)-1])
		} else if shown, rest = append(shown, rest[0]), rest[1:]; moved {
			t.relocate(&shown[len(shown)-1], address)
		}
	}
	for i := range rest {
		t.close(&rest[i], address)
	}
	t.open, t.shown, t.rebound = shown, t.open, false
}

// relocate starts a new range if an open binding's values are no longer found as they were.
func (t *Tracker) relocate(v *visible, address uint32) {
	if at := v.at[0]; v.isSingle && at != 0 && t.now.holds[at] == v.regs[0] && t.isUsable(at) {
		return
	}
	if old := *v; t.locate(v) {
		t.close(&old, address)
		v.start = address
	}
}

func (t *Tracker) precedes(a, b *binding) bool {
	return a.variable < b.variable || a.variable == b.variable && t.records[a.record].FirstBit <= t.records[b.record].FirstBit
}

// locate finds the values of a binding, and reports whether that has changed anything. A value stays in its place if it can.
func (t *Tracker) locate(v *visible) (changed bool) {
	r, found := &t.records[v.record], true
	for i := range r.count {
		reg, at := v.regs[i], v.at[i]
		if reg == 0 {
			found = found && t.view.reaches(&t.sources[r.terms[i].source])
		} else if at == 0 || t.now.holds[at] != reg || !t.isUsable(at) {
			v.at[i] = t.find(reg)
			found, changed = found && (v.at[i] != 0 || t.hasArrival(reg, r) && t.view.reaches(&t.sources[t.vregs[reg].arrival])), changed || v.at[i] != at
		}
	}
	v.isSingle = r.count == 1
	v.found, changed = found, changed || found != v.found
	return changed
}

func (t *Tracker) isUsable(at place) bool {
	p := &t.places[at]
	return p.source.Kind != dwarf.Nowhere && p.unit&t.view.hidden == 0 && (p.unit != 0 || !t.view.frameless)
}

// find returns a place that holds a virtual register, or zero. It prefers one that will outlast a call.
func (t *Tracker) find(reg mir.VReg) (best place) {
	if v := &t.vregs[reg]; v.copies == 0 || t.sources[v.arrival].Kind == dwarf.Incoming {
		return 0
	}
	for at, held := range slices.Backward(t.now.holds) {
		if held == reg && t.isUsable(place(at)) {
			if best = place(at); t.places[at].unit&^t.fn.Code.CalleeSaved == 0 {
				break
			}
		}
	}
	return best
}

// sourceOf returns how to get a term, which is in a place or, if that is zero, needs none.
func (t *Tracker) sourceOf(of term, at place) dwarf.Source {
	source := t.places[at].source
	if at == 0 {
		source = t.sources[max(of.source, t.vregs[of.reg].arrival)]
	}
	source.Bits = of.bits
	return source
}

func (t *Tracker) close(v *visible, end uint32) {
	if !v.found || v.start == end {
		return
	}
	r := &t.records[v.record]
	var sources [maxTerms]dwarf.Source
	for i, of := range r.terms[:r.count] {
		of.reg = v.regs[i]
		sources[i] = t.sourceOf(of, v.at[i])
	}
	t.describer.AddValue(&r.Binding, v.start, end, sources[:r.count])
}

func (t *Tracker) listCalls() {
	t.calls = graph.Cleared(t.calls, t.fn.Body.NumValues()+1)
	for i, call := range t.fn.Calls {
		if !t.fn.Debuggable {
			t.calls[call.Origin] = table.Some(int32(i))
		}
	}
}

// describeCall says how a debugger in the callee can find the arguments again, if instruction i is a call of the IR's.
func (t *Tracker) describeCall(i int32, end uint32) {
	index, ok := t.calls[t.insts[i].origin].Get()
	if !ok || t.fn.Calls[index].IsTail != (t.fn.Code.Insts[i].Flags&mir.Exit != 0) {
		return
	}
	call := &t.fn.Calls[index]
	t.arguments = t.arguments[:0]
	for _, argument := range t.fn.Arguments[call.Arguments.Start:call.Arguments.End] {
		if number, ok := t.numbers[argument.Unit].Get(); ok && call.Callee != nil && argument.Type.Bytes() <= 8 {
			if source := t.lastingSource(&argument); source.Kind != dwarf.Nowhere && (source.Kind != dwarf.OnEntry || !t.describer.MayBeInlined(t.insts[i].origin)) {
				t.arguments = append(t.arguments, dwarf.Argument{Register: uint64(number), Source: source})
			}
		}
	}
	if len(t.arguments) > 0 || call.IsTail {
		t.describer.AddCall(end, call.Callee, call.IsTail, t.arguments)
	}
}

// lastingSource returns how to get an argument while the call runs.
func (t *Tracker) lastingSource(argument *machine.Passed) (source dwarf.Source) {
	of := t.termOf(argument.Value)
	var at place
	if of.reg != 0 {
		at = t.find(of.reg)
	}
	if source = t.sourceOf(of, at); !t.view.reaches(&source) || of.bits == 0 && source.Kind == dwarf.InRegister {
		return dwarf.Source{}
	}
	return source
}

// addHiddenTailCalls tells of the tail calls whose addresses are not known. A debugger must assume that they may lead
// back to this function, and so that the call which is on the stack need not be the one that passed the parameters.
func (t *Tracker) addHiddenTailCalls(replayed bool) {
	for _, id := range t.fn.CodeGraph.ReversePostorder() {
		last := t.fn.Code.Blocks[id].Insts.End - 1
		if in := &t.insts[last]; t.calls[in.origin].IsSome() && t.fn.Calls[t.calls[in.origin].Index()].IsTail && (!in.marked || !replayed) {
			t.describer.AddCall(t.marks[0].Place, nil, true, nil)
			return
		}
	}
}
