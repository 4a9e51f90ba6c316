// Package variables finds where the values of source variables are in optimised code.
//
// It needs the legal body with its debug records, the allocated machine IR, and the marks of its emission. It tells a
// dwarf.Describer the ranges of code in which each record's values are in registers, spill slots or constants, and what
// each call passes. It changes no code, and nothing before it keeps a value alive for its sake.
//
// One forward analysis over the machine blocks follows two things: which virtual register each unit and
// spill slot holds, and which virtual registers each variable is bound to. A fact survives a join only if every
// edge brings it. That also retires a loop's old values, since the way into the loop never has them. Whatever
// is in doubt is dropped, because a wrong value is worse than none.
package variables

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/dwarf"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Frame tells where a compiled function keeps things.
type Frame interface {
	dwarf.Frame
	// SlotAddress returns the address of a slot, unless it was given no memory.
	SlotAddress(slot mir.SlotID) (dwarf.Address, bool)
}

// Tracker follows one function after another, and keeps its memory between them.
type Tracker struct {
	fn        *machine.Function
	frame     Frame
	describer *dwarf.Describer
	set       *mc.Set
	// numbers gives each unit's DWARF number, if it stands for one register only.
	numbers [mc.MaxUnits]table.Optional[int16]

	// marks are those of the emission. Each Origin is the index of a machine instruction, plus one.
	marks  []object.Mark
	ranks  []int32 // by mark
	blocks []block
	insts  []inst
	vregs  []vreg

	// records holds those that matter, in order. passed gives, by mir.Inst.Origin, how many of them come before that IR instruction.
	records []record
	passed  []int32
	// spans gives each IR block's records, and blockOf the IR block of each origin.
	spans   []mir.Span
	blockOf []int32
	// parameters gives, by the ID of an IR value, the virtual register of a parameter that the code never reads.
	parameters []mir.VReg
	// sources holds the values that need no place. The first is none.
	sources  []dwarf.Source
	salvager edit.Salvager
	values   []*ir.Value

	// places lists the units that the code uses, and then the spill slots that are followed.
	places     []storage
	unitPlaces [mc.MaxUnits]place
	units      mir.UnitSet
	slotPlaces []table.Optional[place]

	// now is the state at the point that the analysis has reached, and next the first record that it has not applied.
	now, crossed state
	next         int32
	// movedFor gives, by place, the block parameter that the value there was copied for.
	movedFor, movedAtEnd []mir.VReg
	before               []mir.VReg // scratch

	replay
}

type block struct {
	// records is the span of those that this block applies. Of the machine blocks of one IR block, the first has all.
	records mir.Span
	in      state
	// lastRank is that of its last instruction that has code, or zero.
	lastRank int32
	reached  bool
	// changed says that in has shrunk since the block was last followed.
	changed bool
}

// inst is what is known of a machine instruction.
type inst struct {
	origin int32
	// rank is its place in reverse postorder, from 1.
	rank int32
	// block is none for the moves of an edge.
	block  table.Optional[mir.BlockID]
	marked bool
}

// vreg is what is known of a virtual register.
type vreg struct {
	// copies counts the places that hold it now.
	copies int32
	// arrival, for a parameter of the function, indexes the source that gives its value anywhere.
	arrival int32
	// isParam says that it is a block's parameter, isNamed that a record names it, and isMet that the analysis has passed its definition.
	isParam, isNamed, isMet bool
}

// Beyond these limits, a function's variables have no locations, or lose some.
const (
	maxSlots      = 192
	maxBindings   = 256
	maxRounds     = 24
	maxStateWords = 1 << 24
)

// Begin comes between register allocation and emission. If there is anything to follow, it gives each instruction
// an origin of its own, so that each gets a mark. It reports whether it did. End must then follow emission.
func (t *Tracker) Begin(fn *machine.Function, set *mc.Set) bool {
	f := &fn.Code
	if len(f.Blocks)*(mc.MaxUnits+min(len(f.Frame.Slots), maxSlots)) > maxStateWords || fn.Debuggable && !describesValues(fn.Body) {
		return false
	}
	if t.fn = fn; t.set != set {
		t.set, t.numbers = set, dwarfNumbers(set)
	}
	t.insts = graph.Sized(t.insts, len(f.Insts))
	for i := range f.Insts {
		t.insts[i], f.Insts[i].Origin = inst{origin: f.Insts[i].Origin}, int32(i)+1
	}
	return true
}

// End gives the marks the origins that they would have had without Begin. It returns the rank of each mark's
// instruction in the order of the analysis, or zero.
func (t *Tracker) End(marks []object.Mark) (ranks []int32) {
	t.marks, t.ranks = append(t.marks[:0], marks...), graph.Cleared(t.ranks, len(marks))
	t.rankInstructions()
	for i := range marks {
		if mark := &marks[i]; mark.Origin != 0 {
			in := &t.insts[mark.Origin-1]
			mark.Origin, t.ranks[i], in.marked = in.origin, in.rank, true
			if id, ok := in.block.Get(); ok {
				t.blocks[id].lastRank = max(t.blocks[id].lastRank, in.rank)
			}
		}
	}
	return t.ranks
}

// Describe comes after End, once the describer has followed the marks.
func (t *Tracker) Describe(describer *dwarf.Describer, frame Frame) {
	t.describer, t.frame = describer, frame
	t.receiveParameters()
	t.listPlaces()
	t.readRecords()
	t.assignRecords()
	t.listCalls()
	settled := t.solve()
	if settled {
		t.followMarks()
	}
	t.addHiddenTailCalls(settled)
	clear(t.records)
	t.fn, t.frame, t.describer = nil, nil, nil
}

func dwarfNumbers(set *mc.Set) (numbers [mc.MaxUnits]table.Optional[int16]) {
	var contested mir.UnitSet
	for _, reg := range set.Regs[1:] {
		if reg.Unit >= mc.MaxUnits {
			if slices.ContainsFunc(set.Classes, func(c mc.Class) bool {
				return c.Units.Has(reg.Unit.Allocated()) && set.Reg(c.Reg(reg.Unit)).Unit == reg.Unit
			}) {
				contested |= 1 << reg.Unit.Allocated()
			}
		} else if reg.Dwarf >= 0 && numbers[reg.Unit].IsNone() {
			numbers[reg.Unit] = table.Some(reg.Dwarf)
		}
	}
	for unit := range mir.Each(contested) {
		numbers[unit].Clear()
	}
	return numbers
}

func (t *Tracker) rankInstructions() {
	f, rank := &t.fn.Code, int32(0)
	t.vregs = graph.Cleared(t.vregs, len(f.VRegs))
	t.blocks = slices.Grow(t.blocks[:0], len(f.Blocks))[:len(f.Blocks)]
	for _, id := range t.fn.CodeGraph.ReversePostorder() {
		b, source := &t.blocks[id], &f.Blocks[id]
		b.reached, b.changed, b.lastRank = false, false, 0
		for _, param := range f.List(source.Params) {
			t.vregs[param].isParam = true
		}
		for i := source.Insts.Start; i < source.Insts.End; i++ {
			rank++
			t.insts[i].block, t.insts[i].rank = table.Some(id), rank
		}
	}
}

// assignRecords gives each machine block its span of the records.
func (t *Tracker) assignRecords() {
	for _, id := range t.fn.CodeGraph.ReversePostorder() {
		var origin int32
		for span, i := t.fn.Code.Blocks[id].Insts, int32(1); origin == 0 && i <= int32(span.Len()); i++ {
			origin = t.insts[span.End-i].origin
		}
		if t.blocks[id].records = (mir.Span{}); origin != 0 || id == 0 {
			own := &t.spans[t.blockOf[origin]]
			t.blocks[id].records, *own = *own, mir.Span{}
		}
	}
}

// solve finds the state at the start of each block, and reports whether it has settled.
func (t *Tracker) solve() bool {
	f := &t.fn.Code
	t.startEntry()
	for range maxRounds {
		settled := true
		for _, id := range t.fn.CodeGraph.ReversePostorder() {
			b := &t.blocks[id]
			if !b.changed {
				continue
			}
			if b.changed, settled = false, false; len(f.Succs(id)) == 0 {
				continue
			}
			t.enter(id)
			for i := f.Blocks[id].Insts.Start; i < f.Blocks[id].Insts.End; i++ {
				t.step(b, i)
			}
			t.applyRecords(b, b.records.End, 0)
			t.leave(id)
		}
		if settled {
			return true
		}
	}
	return false
}

// startEntry makes the state in which the function is entered: its parameters have arrived, and their records hold.
func (t *Tracker) startEntry() {
	f, entry := &t.fn.Code, &t.blocks[0]
	t.now.holds, t.now.bindings = graph.Cleared(t.now.holds, len(t.places)), t.now.bindings[:0]
	t.movedFor, t.next = graph.Cleared(t.movedFor, len(t.places)), entry.records.Start
	for _, p := range t.fn.Parameters {
		if reg := t.parameters[p.Value.ID()]; reg != 0 && !p.OnStack {
			t.put(t.unitPlaces[p.Unit], reg)
		}
	}
	if first := &f.Insts[f.Blocks[0].Insts.Start]; first.Op == mir.OpReceive {
		t.execute(first)
	}
	code := t.fn.Body.Entry().First()
	for code.Opcode() == ir.OpAlloca {
		code = code.Next()
	}
	t.applyRecords(entry, t.passed[code.ID()+1], 0)
	entry.in.set(&t.now)
	entry.reached, entry.changed, entry.records.Start = true, true, t.next
}

// step passes an instruction of a block, and the records before it.
func (t *Tracker) step(b *block, i int32) {
	t.reach(b, i)
	t.execute(&t.fn.Code.Insts[i])
}

func (t *Tracker) reach(b *block, i int32) {
	if in := &t.insts[i]; t.next < t.passed[in.origin] {
		t.applyRecords(b, t.passed[in.origin], min(in.rank, b.lastRank))
	}
}

func (t *Tracker) enter(id mir.BlockID) {
	t.load(&t.blocks[id].in)
	t.next = t.blocks[id].records.Start
	clear(t.movedFor)
}

// leave takes the state at the end of a block across each of its edges.
func (t *Tracker) leave(id mir.BlockID) {
	f := &t.fn.Code
	t.dropOutOfScope(t.blocks[id].lastRank)
	kept := false
	for i, edge := range f.Succs(id) {
		if changes := edge.Moves.Len() > 0 || edge.Args.Len() > 0; kept {
			t.load(&t.crossed)
			copy(t.movedFor, t.movedAtEnd)
			kept = changes
		} else if kept = changes && i+1 < len(f.Succs(id)); kept {
			t.crossed.set(&t.now)
			t.movedAtEnd = append(t.movedAtEnd[:0], t.movedFor...)
		}
		for m := edge.Moves.Start; m < edge.Moves.End; m++ {
			t.execute(&f.Insts[m])
		}
		t.passArguments(f.List(f.Blocks[edge.To].Params), f.List(edge.Args))
		if to := &t.blocks[edge.To]; !to.reached {
			to.in.set(&t.now)
			to.reached, to.changed = true, true
		} else if t.meet(&to.in) {
			to.changed = true
		}
	}
}
