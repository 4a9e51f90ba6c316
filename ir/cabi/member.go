package cabi

import (
	"fmt"

	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/ir"
)

// memberAlign allows for an object that is in a packed struct. These targets lose nothing by it.
const memberAlign = 1

// A memberPlace is one member of an object in memory.
type memberPlace struct {
	*layout
	address *ir.Value

	// shift is how many bits of the first byte come before a bit field, and bytes the integer that covers it.
	shift int
	bytes *ir.Type
}

func (c *ABI) findMember(b *ir.Builder, t *Type, address *ir.Value, i int) (memberPlace, error) {
	l, err := c.layoutOf(t)
	if err != nil {
		return memberPlace{}, err
	}
	if i < 0 || i >= l.numMembers() || l.bitOffsets != nil && l.parts[i].unnamed {
		return memberPlace{}, fmt.Errorf("the C type has no member %d", i)
	}
	member, offset := l.member(i)
	place := memberPlace{layout: member, address: b.PtrAdd(address, int64(offset/8)), shift: offset % 8}
	if member.kind == bitFieldKind {
		place.bytes = ir.IntType(round.Up(place.shift+member.count, 8))
	}
	return place, nil
}

// LoadMember reads member i of the struct, union, array or complex number of type t at an address.
// A bit field is extended to its declared type.
func (c *ABI) LoadMember(b *ir.Builder, t *Type, address *ir.Value, i int) (*ir.Value, error) {
	p, err := c.findMember(b, t, address, i)
	if err != nil {
		return nil, err
	}
	if p.kind != bitFieldKind {
		return p.load(b, p.address, memberAlign), nil
	}
	field := b.Trunc(b.LShr(b.AlignedLoad(p.bytes, p.address, memberAlign), b.Int(p.bytes, int64(p.shift))), ir.IntType(p.count))
	if p.parts[0].signed {
		return b.SExt(field, p.value()), nil
	}
	return b.ZExt(field, p.value()), nil
}

// StoreMember writes member i of the object of type t at an address. For a bit field it touches only the bytes that hold it.
func (c *ABI) StoreMember(b *ir.Builder, t *Type, address *ir.Value, i int, value *ir.Value) error {
	p, err := c.findMember(b, t, address, i)
	switch {
	case err != nil:
		return err
	case value == nil || value.Type() != p.value():
		return fmt.Errorf("member %d of the C type needs a value of type %s", i, p.value())
	case p.kind != bitFieldKind:
		p.store(b, value, p.address, memberAlign)
		return nil
	}
	field := ir.IntType(p.count)
	inPlace := func(x *ir.Value) *ir.Value { return b.Shl(b.ZExt(x, p.bytes), b.Int(p.bytes, int64(p.shift))) }
	// The other bits may never have been written, and must not spoil these.
	others := b.And(b.Freeze(b.AlignedLoad(p.bytes, p.address, memberAlign)), b.Not(inPlace(b.Int(field, -1))))
	b.AlignedStore(b.Or(others, inPlace(b.Trunc(value, field))), p.address, memberAlign)
	return nil
}

func (l *layout) load(b *ir.Builder, address *ir.Value, align int) *ir.Value {
	return b.Trunc(b.AlignedLoad(l.memory, address, align), l.value())
}

func (l *layout) store(b *ir.Builder, value, address *ir.Value, align int) {
	if l.kind == boolKind {
		value = b.ZExt(value, l.memory)
	}
	b.AlignedStore(value, address, align)
}
