package debuginfo

import (
	"fmt"
	"slices"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/spelling"
)

// A Type is a type of the source language. The zero value is void.
type Type struct {
	node *ir.Metadata
	bits int64
	// layout is the IR type of a struct or union.
	layout *ir.Type
}

// Encoding says how a debugger prints the bits of a basic type.
type Encoding uint8

// The encodings, with DWARF's numbers.
const (
	Boolean      Encoding = 0x02
	Complex      Encoding = 0x03
	Float        Encoding = 0x04
	Signed       Encoding = 0x05
	SignedChar   Encoding = 0x06
	Unsigned     Encoding = 0x07
	UnsignedChar Encoding = 0x08
	Unicode      Encoding = 0x10
)

// Basic returns a number, character or truth value that takes so many bits of memory.
func (u *Unit) Basic(name string, bits int, encoding Encoding) Type {
	basic := ir.NewSpecialized("DIBasicType", text("name", name), number("size", bits), symbol("encoding", spelling.Encodings, uint64(encoding)))
	return Type{node: basic, bits: int64(bits)}
}

func derived(tag string, base Type, bits int64, others ...ir.Field) Type {
	fields := append([]ir.Field{named("tag", tag), node("baseType", base.node)}, others...)
	return Type{node: ir.NewSpecialized("DIDerivedType", fields...), bits: bits}
}

// Pointer returns a pointer to t.
func (u *Unit) Pointer(t Type) Type {
	bits := int64(u.module.Layout.PointerBits(0))
	return derived("DW_TAG_pointer_type", t, bits, number("size", bits))
}

// Const returns t with C's const qualifier.
func (u *Unit) Const(t Type) Type { return derived("DW_TAG_const_type", t, t.bits) }

// Typedef returns another name for t.
func (u *Unit) Typedef(name string, t Type) Type {
	return derived("DW_TAG_typedef", t, t.bits, text("name", name))
}

func composite(tag string, bits int64, elements []*ir.Metadata, others ...ir.Field) Type {
	fields := append([]ir.Field{named("tag", tag), number("size", bits), node("elements", ir.NewTuple(elements...))}, others...)
	return Type{node: ir.NewSpecialized("DICompositeType", fields...), bits: bits}
}

// Array returns an array of n elements.
func (u *Unit) Array(n int, element Type) Type {
	count := ir.NewSpecialized("DISubrange", number("count", n))
	return composite("DW_TAG_array_type", int64(n)*element.bits, []*ir.Metadata{count}, node("baseType", element.node))
}

// An Enumerator is a named value of an enumeration.
type Enumerator struct {
	Name  string
	Value int64
}

// Enum returns an enumeration that is stored as the integer type base.
func (u *Unit) Enum(name string, base Type, values ...Enumerator) Type {
	elements := make([]*ir.Metadata, len(values))
	for i, e := range values {
		elements[i] = ir.NewSpecialized("DIEnumerator", text("name", e.Name), number("value", e.Value))
	}
	return composite("DW_TAG_enumeration_type", base.bits, elements, text("name", name), node("baseType", base.node))
}

// Signature returns the type of a function.
func (u *Unit) Signature(result Type, params ...Type) Type {
	types := []*ir.Metadata{result.node}
	for _, param := range params {
		types = append(types, param.node)
	}
	return Type{node: ir.NewSpecialized("DISubroutineType", node("types", ir.NewTuple(types...)))}
}

// A Member is a field of a struct or union.
type Member struct {
	Name string
	Type Type
}

// Struct returns a struct that is laid out as the IR struct layout, and has no members yet. [Unit.SetMembers] gives it
// them, so that they can point to the struct itself.
func (u *Unit) Struct(name string, layout *ir.Type) Type {
	return u.aggregate("DW_TAG_structure_type", name, layout)
}

// Union is like [Unit.Struct] for a union that takes the space of the IR type layout.
func (u *Unit) Union(name string, layout *ir.Type) Type {
	return u.aggregate("DW_TAG_union_type", name, layout)
}

func (u *Unit) aggregate(tag, name string, layout *ir.Type) Type {
	t := composite(tag, 8*u.module.Layout.AllocSize(layout), nil, text("name", name), node("file", u.main.node))
	t.layout = layout
	distinct(t.node)
	return t
}

// SetMembers gives a struct or union its members. A struct has one for each field of its IR type, in order.
// One whose Type is zero is padding, or something else that a debugger should not show.
func (u *Unit) SetMembers(t Type, members ...Member) error {
	isStruct := t.node.Field("tag").Text == "DW_TAG_structure_type"
	switch name := t.node.Field("name").Text; {
	case t.layout == nil:
		return fmt.Errorf("the type %q is not a struct or union", name)
	case isStruct && (!t.layout.IsStruct() || t.layout.Len() != len(members)):
		return fmt.Errorf("the struct %q has %d members, which %s does not", name, len(members), t.layout)
	}
	elements := make([]*ir.Metadata, len(members))
	for i, member := range members {
		var offset int64
		if isStruct {
			offset = 8 * u.module.Layout.FieldOffset(t.layout, i)
		}
		if member.Type.node != nil {
			elements[i] = derived("DW_TAG_member", member.Type, 0,
				text("name", member.Name), node("scope", t.node), number("size", member.Type.bits), number("offset", offset)).node
		}
	}
	t.node.SetField(node("elements", ir.NewTuple(slices.DeleteFunc(elements, func(md *ir.Metadata) bool { return md == nil })...)))
	return nil
}
