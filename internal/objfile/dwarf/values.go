package dwarf

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
)

// Binding is what a debug record says, but for its values.
type Binding struct {
	Variable Variable
	// LastRank is the highest that Follow was given for the code in the variable's scope.
	LastRank int32
	// FirstBit and EndBit are the span of the variable that it is about.
	FirstBit, EndBit uint32
	// Inlined says that the variable belongs to an inlined call.
	Inlined bool
	steps   []ir.Field
	// isAddress says that the expression gives the variable's address, and isList that it pushes its values itself.
	isAddress, isList bool
}

const wholeVariable = math.MaxUint32

// Bind returns the binding of a record, whose variable VariableOf has given.
func (d *Describer) Bind(v Variable, r *ir.DebugRecord, effect Effect) Binding {
	p := newPiece(r.Operand(ir.RecordExpression))
	s := &d.scopes[d.variables[v].scope]
	b := Binding{v, s.lastRank, 0, wholeVariable, s.inlinedAt != nil, p.steps, r.Kind == ir.DebugDeclare, r.Value() == nil}
	if effect == SetsAddress {
		b.steps, b.isAddress, b.isList = nil, true, false
	}
	if p.size != 0 && effect != Obscures {
		b.FirstBit, b.EndBit = uint32(min(p.offset, wholeVariable-1)), uint32(min(p.offset+p.size, wholeVariable))
	}
	return b
}

// Equal reports whether two bindings say the same.
func (b *Binding) Equal(other *Binding) bool {
	return b.Variable == other.Variable && b.FirstBit == other.FirstBit && b.EndBit == other.EndBit && b.isAddress == other.isAddress &&
		b.isList == other.isList && slices.EqualFunc(b.steps, other.steps, func(x, y ir.Field) bool { return x.Int == y.Int })
}

// run is code in which some bits of a variable have one location.
type run struct {
	extent
	firstBit, endBit uint32
	// from and to are the location's span of Describer.encoded.
	from, to uint32
	// fixups is its span of the fixups there.
	fixups extent
	next   int32
}

const (
	locationIndexLength = 3
	locationsBase       = 6
	locationStartEnd    = 7
)

// AddValue says that a binding's values can be found from one place in the code to another. The runs of any one bit must come in order.
func (d *Describer) AddValue(b *Binding, start, end uint32, sources []Source) {
	v := &d.variables[b.Variable]
	start, end = max(start, d.scopes[v.scope].start), min(end, d.scopes[v.scope].end)
	if start >= end {
		return
	}
	e := expression{fragment: d.encoded, version: d.version}
	if !e.location(b, sources) {
		return
	}
	added := run{
		extent{start, end}, b.FirstBit, b.EndBit, uint32(len(d.encoded.bytes)), uint32(len(e.bytes)),
		extent{uint32(len(d.encoded.fixups)), uint32(len(e.fixups))}, 0,
	}
	last := &d.runs[v.last]
	if last.end == start && last.firstBit == b.FirstBit && last.endBit == b.EndBit && bytes.Equal(e.bytes[last.from:last.to], e.bytes[added.from:]) &&
		last.fixups.end-last.fixups.start == added.fixups.end-added.fixups.start {
		last.end = end
		return
	}
	last.next, v.last = int32(len(d.runs)), int32(len(d.runs))
	d.encoded, d.runs, v.first = e.fragment, append(d.runs, added), cmp.Or(v.first, v.last)
}

// addLocationList gives a variable a list with an entry for each run of code in which some of it can be found.
// One location that holds all through the scope needs no list.
func (d *Describer) addLocationList(v *variable, scope extent) {
	if v.first == 0 {
		return
	}
	runs := d.sorted[:0]
	for i := v.first; i != 0; i = d.runs[i].next {
		runs = append(runs, d.runs[i])
	}
	d.sorted = runs
	if byStart := func(a, b run) int { return cmp.Compare(a.start, b.start) }; !slices.IsSortedFunc(runs, byStart) {
		slices.SortStableFunc(runs, byStart)
	}
	if !slices.ContainsFunc(runs, func(r run) bool { return r.extent != scope }) {
		d.joinPieces(runs)
		d.endBlock(atLocation, formExpression)
		return
	}
	list, base, active := locationList{rangeList{&d.locationLists, d.version}}, runs[0].start, d.active[:0]
	d.addFixup(atLocation, formSectionOffset, fixupLocations, uint32(len(list.bytes)))
	if !d.text && d.splitName == "" {
		list.setBase(base)
	}
	for at := base; len(runs)+len(active) > 0; {
		if len(active) == 0 {
			at = runs[0].start
		}
		for len(runs) > 0 && runs[0].start == at {
			active, runs = append(active, runs[0]), runs[1:]
		}
		end := uint32(math.MaxUint32)
		if len(runs) > 0 {
			end = runs[0].start
		}
		for i := range active {
			end = min(end, active[i].end)
		}
		if d.joinPieces(active); d.text {
			list.addPlaces(at, end)
		} else if d.splitName != "" {
			list.addLength(at, end)
		} else {
			list.addOffsets(at-base, end-base)
		}
		list.addExpression(&d.block)
		d.block.reset()
		at, active = end, slices.DeleteFunc(active, func(r run) bool { return r.end == end })
	}
	d.active = active
	list.end()
}

// joinPieces puts in the block the location of a variable whose parts do not overlap.
func (d *Describer) joinPieces(parts []run) {
	if len(parts) > 1 {
		slices.SortFunc(parts, func(a, b run) int { return cmp.Compare(a.firstBit, b.firstBit) })
	}
	var done uint32
	for _, part := range parts {
		if part.firstBit > done {
			d.block.endPiece(uint64(part.firstBit - done))
		}
		d.block.include(d.encoded.bytes[part.from:part.to], d.encoded.fixups[part.fixups.start:part.fixups.end], part.from)
		if part.endBit != wholeVariable {
			d.block.endPiece(uint64(part.endBit - part.firstBit))
		}
		done = part.endBit
	}
}

// locationList is written as a list of ranges is, with an expression after each. Version 5 gives two kinds of entry other codes.
type locationList struct{ rangeList }

func (l locationList) setBase(place uint32) {
	at := len(l.bytes)
	if l.rangeList.setBase(place); l.version >= 5 {
		l.bytes[at] = locationsBase
	}
}

func (l locationList) addPlaces(start, end uint32) {
	at := len(l.bytes)
	if l.rangeList.addPlaces(start, end); l.version >= 5 {
		l.bytes[at] = locationStartEnd
	}
}

// addLength is for a split unit, where gdb 13 takes no notice of a base.
func (l locationList) addLength(start, end uint32) {
	l.put(locationIndexLength)
	l.numberFixup(fixupCode, start)
	l.unsigned(uint64(end - start))
}

func (l locationList) addExpression(expression *fragment) {
	if l.version >= 5 {
		l.unsigned(uint64(len(expression.bytes)))
	} else {
		l.bytes = binary.LittleEndian.AppendUint16(l.bytes, uint16(len(expression.bytes)))
	}
	l.include(expression.bytes, expression.fixups, 0)
}

func (w *writer) writeLocations() {
	size, fixups := 0, 0
	for i := range w.functions {
		size, fixups = size+len(w.functions[i].locations.bytes), fixups+len(w.functions[i].locations.fixups)
	}
	s := &w.locations
	s.bytes, s.relocs = slices.Grow(s.bytes, size), make([]object.Reloc, 0, fixups)
	for i := range w.functions {
		w.function = &w.functions[i]
		w.function.locationsOffset = len(s.bytes)
		w.copy(s, w.function.locations)
	}
}
