package cabi

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/ir"
)

// A layout is a type on one target. That of a bit field is its declared type's, but for Type.
type layout struct {
	*Type
	memory      *ir.Type // what holds it in memory
	size, align int
	parts       []*layout // of Type.members
	bitOffsets  []int     // of a struct's or union's members
}

type bitFieldRules uint8

const (
	itaniumBitFields   bitFieldRules = iota
	armBitFields                     // as Itanium's, but one with no name aligns the struct too
	microsoftBitFields               // only those whose types have one size share a unit
)

func (l *layout) isAggregate() bool { return l.kind >= complexKind && l.kind <= unionKind }

// value returns the IR type that the front end sees.
func (l *layout) value() *ir.Type {
	switch {
	case l == nil:
		return ir.Void
	case l.kind == boolKind, l.kind == bitFieldKind && l.parts[0].kind == boolKind:
		return ir.I1
	}
	return l.memory
}

// member returns member or element i, and its offset in bits.
func (l *layout) member(i int) (*layout, int) {
	if l.bitOffsets != nil {
		return l.parts[i], l.bitOffsets[i]
	}
	return l.parts[0], 8 * i * l.parts[0].size
}

func (l *layout) numMembers() int {
	if !l.isAggregate() {
		return 0
	}
	return max(l.count, len(l.parts))
}

// Layout is where a type's bytes lie on one target.
type Layout struct {
	// Type is the IR type of a value. Its size and alignment are C's.
	Type        *ir.Type
	Size, Align int
}

// Layout returns a type's layout, or says why C has no such type.
func (c *ABI) Layout(t *Type) (Layout, error) {
	l, err := c.layoutOf(t)
	if err != nil {
		return Layout{}, err
	}
	return Layout{l.value(), l.size, l.align}, nil
}

func (c *ABI) layoutOf(t *Type) (*layout, error) {
	if t == nil {
		return nil, errors.New("a type is nil, or void")
	} else if l := c.layouts[t]; l != nil {
		return l, nil
	}
	l := &layout{Type: t}
	for _, member := range t.members {
		part, err := c.layoutOf(member)
		if err != nil {
			return nil, err
		}
		if part.kind == bitFieldKind && (t.kind != structKind || t.packed) {
			return nil, errors.New("a bit field can only be a member of a struct that is not packed")
		}
		l.parts = append(l.parts, part)
	}
	if err := l.check(); err != nil {
		return nil, err
	}
	l.memory = c.memoryType(l)
	const maxSize = 1 << 27 // so that offsets in bits fit any int
	size := c.module.Layout.AllocSize(l.memory)
	if size > maxSize {
		return nil, fmt.Errorf("a type is over the limit of %d bytes", maxSize)
	}
	l.size, l.align, c.layouts[t] = int(size), c.module.Layout.Align(l.memory), l
	return l, nil
}

func (l *layout) check() error {
	switch l.kind {
	case structKind, unionKind:
		if !slices.ContainsFunc(l.members, func(t *Type) bool { return !t.unnamed }) {
			return errors.New("a struct or union needs a member")
		}
	case arrayKind:
		if l.count < 1 {
			return errors.New("an array needs an element")
		}
	case complexKind:
		if !l.parts[0].memory.IsFloat() {
			return errors.New("the parts of a complex number must be floating-point numbers")
		}
	case vectorKind:
		if element := l.parts[0]; element.kind != scalarKind || element.memory == ir.Ptr || element.size > 8 || l.count*element.size != 16 {
			return errors.New("a vector must be 16 bytes of integers, floats or doubles")
		}
	case bitFieldKind:
		if t := l.parts[0].value(); !t.IsInt() || t.Bits() > 64 || l.count > t.Bits() || l.count < 0 || l.count == 0 && !l.unnamed {
			return fmt.Errorf("a bit field of type %s cannot have %d bits", t, l.count)
		}
	}
	return nil
}

// memoryType also places the members of a struct or union.
func (c *ABI) memoryType(l *layout) *ir.Type {
	switch l.kind {
	case longKind:
		return c.long
	case longDoubleKind:
		return c.longDouble
	case bitFieldKind:
		return l.parts[0].memory
	case vectorKind:
		return ir.VectorType(l.count, l.parts[0].memory)
	case arrayKind:
		return ir.ArrayType(l.count, l.parts[0].memory)
	case complexKind:
		return ir.StructType(l.parts[0].memory, l.parts[0].memory)
	case structKind, unionKind:
		return c.recordType(l)
	}
	return l.scalar
}

func (c *ABI) recordType(l *layout) *ir.Type {
	record, bits := recordBuilder{rules: c.bitFields, align: 1}, 0
	var fields []*ir.Type
	for _, member := range l.parts {
		if l.kind == unionKind {
			record.next = 0
		}
		l.bitOffsets, fields = append(l.bitOffsets, record.place(member, l.packed)), append(fields, member.memory)
		bits = max(bits, record.next)
	}
	switch {
	case l.packed:
		return ir.PackedStructType(fields...)
	case l.kind == structKind && !slices.ContainsFunc(l.members, func(t *Type) bool { return t.kind == bitFieldKind }):
		return ir.StructType(fields...)
	}
	unit := 8 * record.align
	return ir.ArrayType(round.Up(bits, unit)/unit, ir.IntType(unit))
}

// A recordBuilder places one member after another. Offsets are in bits.
type recordBuilder struct {
	rules       bitFieldRules
	next, align int
	// unit is the width of the unit that Microsoft's rules have opened for bit fields, or 0, and free what is left of it.
	unit, free int
}

func (r *recordBuilder) place(member *layout, packed bool) int {
	switch {
	case member.kind == bitFieldKind && r.rules == microsoftBitFields:
		return r.placeInUnit(member)
	case member.kind == bitFieldKind:
		unit, width := 8*member.size, member.count
		if width == 0 || r.next%unit+width > unit {
			r.next = round.Up(r.next, unit)
		}
		if !member.unnamed || r.rules == armBitFields {
			r.align = max(r.align, member.align)
		}
		r.next += width
		return r.next - width
	case packed:
		return r.take(8*member.size, 1)
	}
	return r.take(8*member.size, member.align)
}

func (r *recordBuilder) take(bits, align int) int {
	r.next, r.align, r.unit = round.Up(r.next, 8*align)+bits, max(r.align, align), 0
	return r.next - bits
}

func (r *recordBuilder) placeInUnit(field *layout) int {
	unit, width := 8*field.size, field.count
	switch {
	case width == 0 && r.unit == 0:
		return r.next
	case width == 0:
		return r.take(0, field.align)
	case unit != r.unit || width > r.free:
		r.take(unit, field.align)
		r.unit, r.free = unit, unit
	}
	r.free -= width
	return r.next - r.free - width
}
