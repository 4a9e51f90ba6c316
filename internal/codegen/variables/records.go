package variables

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/dwarf"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
)

const maxTerms = edit.MostDescribedValues

// record is a debug record that gives a variable, or some of its bits, a new value or none.
type record struct {
	dwarf.Binding
	// terms are the values that it names. There are none if the variable has no known value from here on.
	terms [maxTerms]term
	count uint8
}

// term is a value that a virtual register holds, or else that one of Tracker.sources gives.
type term struct {
	reg    mir.VReg
	source int32
	// bits is its width, or zero if it is neither an integer nor a pointer.
	bits uint8
}

// agree reports whether two records say the same, given that their values have come to the same registers.
func (t *Tracker) agree(a, b *record) bool {
	return a.count == b.count && a.Equal(&b.Binding) && slices.EqualFunc(a.terms[:a.count], b.terms[:b.count], func(x, y term) bool {
		return x.bits == y.bits && t.sources[x.source] == t.sources[y.source]
	})
}

// describesValues reports whether any record is about something other than an alloca that stays in memory.
func describesValues(body *ir.Body) bool {
	for inst := range body.Instructions() {
		for r := range inst.DebugRecords() {
			if v := r.Value(); r.Kind != ir.DebugLabel && (r.Kind != ir.DebugDeclare || v != nil && !isAlloca(v) && !v.IsUndefOrPoison()) {
				return true
			}
		}
	}
	return false
}

func isAlloca(v *ir.Value) bool { return edit.Made(v, ir.OpAlloca) != nil }

// receiveParameters gives each parameter a source, and a virtual register if it has none.
func (t *Tracker) receiveParameters() {
	f := &t.fn.Code
	t.sources, t.parameters = append(t.sources[:0], dwarf.Source{}), graph.Cleared(t.parameters, t.fn.Body.NumValues())
	for _, p := range t.fn.Parameters {
		reg := f.Values.RegisterOf(p.Value.ID())
		if reg == 0 {
			reg = f.NewVReg(p.Type, 0)
			t.parameters[p.Value.ID()], t.vregs = reg, append(t.vregs, vreg{})
		}
		number, numbered := t.numbers[p.Unit].Get()
		switch t.vregs[reg].isMet = true; {
		case p.Value.Type() == ir.I1 && t.parameters[p.Value.ID()] == 0 && !t.isReceived(reg):
		case p.OnStack:
			address, _ := t.frame.SlotAddress(f.Frame.NewSlot(mir.Slot{Kind: mir.IncomingSlot, Offset: p.Offset}))
			t.vregs[reg].arrival = t.addSource(dwarf.Source{Kind: dwarf.Incoming, Address: address})
		case numbered && p.Type.Bytes() <= 8 && !t.fn.Debuggable:
			t.vregs[reg].arrival = t.addSource(dwarf.Source{Kind: dwarf.OnEntry, Number: uint64(number)})
		}
	}
}

// isReceived reports whether a virtual register arrives as it is, with no instruction to clear its upper bits.
func (t *Tracker) isReceived(reg mir.VReg) bool {
	f := &t.fn.Code
	return slices.ContainsFunc(f.OperandsOf(&f.Insts[f.Blocks[0].Insts.Start]), func(o mir.Operand) bool { return o.IsReg() && o.VReg() == reg })
}

func (t *Tracker) addSource(source dwarf.Source) int32 {
	t.sources = append(t.sources, source)
	return int32(len(t.sources) - 1)
}

// readRecords fills in records, passed, spans and blockOf.
func (t *Tracker) readRecords() {
	body := t.fn.Body
	t.records, t.passed = t.records[:0], graph.Cleared(t.passed, body.NumValues()+1)
	t.spans, t.blockOf = graph.Sized(t.spans, len(body.Blocks())), graph.Cleared(t.blockOf, body.NumValues()+1)
	for index, block := range body.Blocks() {
		start := int32(len(t.records))
		for inst := block.First(); inst != nil; inst = inst.Next() {
			for r := range inst.DebugRecords() {
				t.read(r)
			}
			t.passed[inst.ID()+1], t.blockOf[inst.ID()+1] = int32(len(t.records)), int32(index)
		}
		t.spans[index] = mir.Span{Start: start, End: int32(len(t.records))}
	}
}

func (t *Tracker) read(source *ir.DebugRecord) {
	if source.Kind == ir.DebugLabel {
		return
	}
	variable := t.describer.VariableOf(source)
	if variable == 0 {
		return
	}
	effect := t.describer.EffectOf(variable, source)
	if effect == dwarf.NoEffect {
		return
	}
	t.records = table.AppendDoubling(t.records, record{})
	r := &t.records[len(t.records)-1]
	if effect == dwarf.SetsAddress {
		t.values = append(t.values[:0], source.Operand(ir.RecordAddress).Value())
		t.readTerms(r)
	}
	const deepest = 6
	for i := 0; i < deepest && effect == dwarf.SetsValue; i++ {
		t.values = edit.AppendDescribed(t.values[:0], source)
		if folded := t.readTerms(r); folded == nil || !t.salvager.Restate(source, folded) {
			break
		}
	}
	r.Binding = t.describer.Bind(variable, source, effect)
}

// readTerms finds t.values. If one is nowhere, the record gets none. It returns that one if it is an instruction, which
// may have been folded into its users.
func (t *Tracker) readTerms(r *record) (folded *ir.Instruction) {
	if len(t.values) > maxTerms {
		return nil
	}
	for i, v := range t.values {
		if v == nil {
			return nil
		} else if r.terms[i] = t.termOf(v); r.terms[i].reg == 0 && r.terms[i].source == 0 {
			return v.AsInstruction()
		}
	}
	r.count = uint8(len(t.values))
	for _, term := range r.terms[:r.count] {
		t.vregs[term.reg].isNamed = term.reg != 0
	}
	return nil
}

// termOf gives neither a register nor a source if the value is nowhere.
func (t *Tracker) termOf(v *ir.Value) (result term) {
	if typ := v.Type(); typ.IsPointer() {
		result.bits = 64
	} else if typ.IsInt() && typ.Bits() <= 64 {
		result.bits = uint8(typ.Bits())
	}
	if !v.IsLocal() && v.Type() == ir.Ptr && !v.IsZero() {
		module := t.fn.Module.IR
		base, offset := v.StripAndAccumulateConstantOffsets(module.Layout, true)
		if g := base.AsVariable(); g != nil && g.Module() == module && !g.IsThreadLocal() && dwarf.IsPlaced(g) {
			result.source = t.addSource(dwarf.Source{Kind: dwarf.GlobalAddress, Number: uint64(g.Index()), Address: dwarf.Address{Offset: offset}})
		}
		return result
	} else if !v.IsLocal() {
		if number, ok := isel.ConstantBits(v); ok && !v.IsUndefOrPoison() && !v.Type().IsVector() && v.Type().Bits() <= 64 {
			result.source = t.addSource(dwarf.Source{Kind: dwarf.Constant, Number: uint64(number)})
		}
		return result
	}
	if v.Type() == ir.Ptr {
		base, offset := analysis.StripOffsets(t.fn.Body.Layout(), v)
		if isAlloca(base) || base.Kind() == ir.KindArgument {
			if address, ok := t.frame.AddressOf(base.ID()); ok && (offset == 0 || !address.Indirect) {
				address.Offset += offset
				result.source = t.addSource(dwarf.Source{Kind: dwarf.FrameAddress, Address: address})
				return result
			}
		}
	}
	if result.reg = t.fn.Code.Values.RegisterOf(v.ID()); result.reg == 0 {
		result.reg = t.parameters[v.ID()]
	} else if t.fn.Code.VRegs[result.reg].Floating {
		result.reg = 0
	}
	return result
}

// applyRecords applies those of the block's records that come before end. The code has reached the given rank, if that is not zero.
func (t *Tracker) applyRecords(b *block, end, rank int32) {
	const crowded = 32
	for end = min(end, b.records.End); t.next < end; t.next++ {
		r := &t.records[t.next]
		if len(t.now.bindings)%crowded == crowded-1 {
			t.dropOutOfScope(rank)
		}
		bindings := t.now.bindings
		first := 0
		for last := len(bindings); first < last; {
			middle := (first + last) / 2
			if old := &bindings[middle]; old.variable < r.Variable || old.variable == r.Variable && t.records[old.record].EndBit <= r.FirstBit {
				first = middle + 1
			} else {
				last = middle
			}
		}
		last := first
		for last < len(bindings) && bindings[last].variable == r.Variable && t.records[bindings[last].record].FirstBit < r.EndBit {
			last++
		}
		next := binding{record: t.next, variable: r.Variable}
		for i, term := range r.terms[:r.count] {
			next.regs[i] = term.reg
		}
		switch t.rebound = true; {
		case r.count == 0 || first == last && len(bindings) == maxBindings:
			t.now.bindings = append(bindings[:first], bindings[last:]...)
		case last == first+1:
			bindings[first] = next
		default:
			t.now.bindings = slices.Replace(bindings, first, last, next)
		}
	}
}

// dropOutOfScope forgets the variables whose scopes have no code from a rank on, and those whose values are gone for good.
func (t *Tracker) dropOutOfScope(rank int32) {
	kept := t.now.bindings[:0]
	for _, b := range t.now.bindings {
		if r := &t.records[b.record]; r.LastRank >= rank && !t.isGone(b.regs[0], r) {
			kept = append(kept, b)
		}
	}
	t.now.bindings = kept
}

// isGone is false for a value that is computed after its record, as one is that has been sunk to its use.
func (t *Tracker) isGone(reg mir.VReg, r *record) bool {
	v := &t.vregs[reg]
	return reg != 0 && v.copies == 0 && v.isMet && !t.hasArrival(reg, r)
}

// hasArrival reports whether a record can get a virtual register's value from where it arrived. In an inlined call,
// gdb works out an entry value from the registers of the wrong frame.
func (t *Tracker) hasArrival(reg mir.VReg, r *record) bool {
	kind := t.sources[t.vregs[reg].arrival].Kind
	return kind == dwarf.Incoming || kind == dwarf.OnEntry && !r.Inlined
}
