package dwarf

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
)

// Binding is what a debug record says, but for its value.
type Binding struct {
	Variable, InlinedAt, Expression *ir.Metadata
	// IsAddress says that the value points to the variable.
	IsAddress bool
}

// Bits returns the span of the variable that the binding is about.
func (b *Binding) Bits() (first, end uint64) {
	if p := newPiece(b.Expression); p.size != 0 {
		return p.offset, p.offset + p.size
	}
	return 0, math.MaxUint64
}

// ValueRange is a run of code in which the value of a binding can be found. Start and End are given as the
// places of marks are, and so grow with the address.
type ValueRange struct {
	Binding
	Start, End uint32
	Source     ValueSource
}

// ValueSource says how to get a value.
type ValueSource struct {
	Kind SourceKind
	// Type is the value's. The bits of a register or slot above it are unspecified.
	Type    *ir.Type
	Number  uint64
	Address Address
}

// SourceKind is a kind of ValueSource.
type SourceKind uint8

// The kinds.
const (
	InRegister   SourceKind = iota // the one whose DWARF number is Number
	InMemory                       // at Address
	Constant                       // Number itself
	FrameAddress                   // Address itself
)

const (
	opAnd                = 0x1a
	opMultiply           = 0x1e
	opOr                 = 0x21
	opShiftLeft          = 0x24
	opExclusiveOr        = 0x27
	opRegister           = 0x50
	opNumberedRegister   = 0x90
	shortRegisterNumbers = 32

	locationsBase    = 6
	locationStartEnd = 7
)

// SetValues gives the next End the ranges of the variables that are not in the frame. It reorders them.
func (d *Describer) SetValues(ranges []ValueRange) {
	slices.SortStableFunc(ranges, func(a, b ValueRange) int { return cmp.Compare(a.Start, b.Start) })
	d.valueRanges, d.nextRange = ranges, graph.Sized(d.nextRange, len(ranges))
}

// listValues links each variable to its ranges, in order.
func (d *Describer) listValues() {
	for i := range slices.Backward(d.valueRanges) {
		index := d.indexOf(inlining{d.valueRanges[i].Variable, d.valueRanges[i].InlinedAt})
		v := &d.variables[index]
		d.nextRange[i], v.ranges = v.ranges, table.Some(int32(i))
	}
}

// addLocationList gives a variable a list with an entry for each run of code in which some of it can be found.
func (d *Describer) addLocationList(v *variable) {
	list, start := locationList{rangeList{&d.locationLists, d.version}}, len(d.locationLists.bytes)
	var at, base uint32
	active := d.activeRanges[:0]
	for next := v.ranges; next.IsSome() || len(active) > 0; {
		if len(active) == 0 {
			at = d.valueRanges[next.Index()].Start
		}
		end := uint32(math.MaxUint32)
		for ; next.IsSome(); next = d.nextRange[next.Index()] {
			r := &d.valueRanges[next.Index()]
			if r.Start > at {
				end = r.Start
				break
			}
			active = append(active, r)
		}
		for _, r := range active {
			end = min(end, r.End)
		}
		if d.block.values(active) && len(d.block.bytes) <= math.MaxUint16 {
			if len(list.bytes) == start && !d.text {
				list.setBase(at)
				base = at
			}
			if d.text {
				list.addPlaces(at, end)
			} else {
				list.addOffsets(at-base, end-base)
			}
			list.addExpression(d.block.bytes)
		}
		d.block.reset()
		at, active = end, slices.DeleteFunc(active, func(r *ValueRange) bool { return r.End == end })
	}
	if d.activeRanges = active; len(list.bytes) > start {
		list.end()
		d.addFixup(atLocation, formSectionOffset, fixup{kind: fixupLocations, from: uint32(start)})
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

func (l locationList) addExpression(expression []byte) {
	if l.version >= 5 {
		l.unsigned(uint64(len(expression)))
	} else {
		l.bytes = binary.LittleEndian.AppendUint16(l.bytes, uint16(len(expression)))
	}
	l.put(expression...)
}

// values appends the location of a variable whose parts do not overlap, and reports whether any part can be expressed.
func (f *fragment) values(parts []*ValueRange) (expressed bool) {
	if len(parts) > 1 {
		slices.SortFunc(parts, func(a, b *ValueRange) int {
			return cmp.Compare(newPiece(a.Expression).offset, newPiece(b.Expression).offset)
		})
	}
	var done uint64
	for _, part := range parts {
		p, start := newPiece(part.Expression), len(f.bytes)
		if p.offset > done {
			f.endPiece(p.offset - done)
		}
		if p.offset < done || !f.value(part, p.steps) {
			f.bytes = f.bytes[:start]
			continue
		}
		if done, expressed = p.offset+p.size, true; p.size != 0 {
			f.endPiece(p.size)
		}
	}
	return expressed
}

// value appends the location of one part, and reports whether it can be expressed.
func (f *fragment) value(r *ValueRange, steps []ir.Field) bool {
	source, t := &r.Source, r.Source.Type
	switch plain := len(steps) == 0 && !r.IsAddress; {
	case plain && source.Kind == InRegister && source.Number < shortRegisterNumbers:
		f.put(opRegister + byte(source.Number))
		return true
	case plain && source.Kind == InRegister:
		f.put(opNumberedRegister)
		f.unsigned(source.Number)
		return true
	case plain && source.Kind == InMemory:
		f.start(&piece{address: source.Address, inFrame: true})
		return true
	case plain:
		f.push(source)
		f.put(opValue)
		return true
	case !t.IsPointer() && !t.IsInt() || source.Kind == InRegister && source.Number >= shortRegisterNumbers:
		return false
	}
	last, keepsLowBits := lastOperation(steps)
	switch {
	case t.IsInt() && t.Bits() != 64 && !keepsLowBits:
		return false
	case r.IsAddress:
	case last == opDeref: // the variable is in memory, and may be larger than a word
		steps = steps[:len(steps)-1]
	case last != opValue:
		return false
	}
	f.push(source)
	return f.steps(steps)
}

// push appends the operations that put a value on DWARF's stack.
func (f *fragment) push(source *ValueSource) {
	switch source.Kind {
	case InRegister:
		f.put(opRegisterBase+byte(source.Number), 0)
	case Constant:
		f.put(opSigned)
		f.signed(int64(source.Number))
	default:
		if f.start(&piece{address: source.Address, inFrame: true}); source.Kind == InMemory {
			f.put(opDeref)
		}
	}
}

// lastOperation also reports whether the low bits of the result depend only on the low bits of the input.
func lastOperation(steps []ir.Field) (last uint64, keepsLowBits bool) {
	keepsLowBits = true
	for i := 0; i < len(steps); i++ {
		switch last = steps[i].Int; last {
		case opUnsigned, opSigned, opPlusUnsigned:
			i++
		case opPlus, opMinus, opMultiply, opAnd, opOr, opExclusiveOr, opShiftLeft, opValue:
		case opDerefSize:
			i++
			fallthrough
		default:
			keepsLowBits = false
		}
	}
	return last, keepsLowBits
}

// writeLocations adds the section of location lists, if there are any.
func (w *writer) writeLocations() {
	s := &w.locations
	for i := range w.functions {
		if w.function = &w.functions[i]; len(w.function.locations.bytes) == 0 {
			continue
		}
		if len(s.bytes) == 0 && w.version < 5 {
			w.addSection(s, object.SectionHeader{Name: ".debug_loc"})
		} else if len(s.bytes) == 0 {
			w.addSection(s, object.SectionHeader{Name: ".debug_loclists"})
			s.put(0, 0, 0, 0, w.version, 0, addressSize, 0, 0, 0, 0, 0) // no segments, and no table of offsets
		}
		w.function.locationsOffset = len(s.bytes)
		w.copy(s, &w.function.locations)
	}
	if len(s.bytes) > 0 {
		if w.version >= 5 {
			s.endCounted(0)
		}
		w.finishSection(s)
	}
}
