package cabi

import "github.com/lathe-ir/lathe/ir"

// A Type is a C type. It is immutable, and the same for every target.
type Type struct {
	kind    kind
	scalar  *ir.Type
	signed  bool
	packed  bool
	unnamed bool
	count   int     // of elements, or a bit field's width
	members []*Type // the element type, or the type of a bit field, is the only one
}

type kind uint8

const (
	scalarKind kind = iota
	boolKind
	longKind
	longDoubleKind
	vectorKind
	complexKind
	arrayKind
	structKind
	unionKind
	bitFieldKind
)

// The scalar types. C's int is Int32, and any pointer is Pointer. Long and LongDouble depend on the target.
var (
	// A Bool is an i1 by itself, and an i8 in a struct or array.
	Bool       = &Type{kind: boolKind, scalar: ir.I8}
	Int8       = &Type{scalar: ir.I8, signed: true}
	Int16      = &Type{scalar: ir.I16, signed: true}
	Int32      = &Type{scalar: ir.I32, signed: true}
	Int64      = &Type{scalar: ir.I64, signed: true}
	Int128     = &Type{scalar: ir.I128, signed: true}
	Long       = &Type{kind: longKind, signed: true}
	Uint8      = &Type{scalar: ir.I8}
	Uint16     = &Type{scalar: ir.I16}
	Uint32     = &Type{scalar: ir.I32}
	Uint64     = &Type{scalar: ir.I64}
	Uint128    = &Type{scalar: ir.I128}
	Ulong      = &Type{kind: longKind}
	Pointer    = &Type{scalar: ir.Ptr}
	Float      = &Type{scalar: ir.Float}
	Double     = &Type{scalar: ir.Double}
	LongDouble = &Type{kind: longDoubleKind}
)

func compound(k kind, count int, members ...*Type) *Type {
	return &Type{kind: k, count: count, members: append([]*Type(nil), members...)}
}

// Struct returns a struct with the given members. Unless it has bit fields, its value is an IR struct with a field for each.
func Struct(members ...*Type) *Type { return compound(structKind, 0, members...) }

// PackedStruct returns a struct with no padding. It cannot have bit fields.
func PackedStruct(members ...*Type) *Type {
	t := Struct(members...)
	t.packed = true
	return t
}

// Union returns a union. Its value is an array of integers, as is that of a struct with bit fields.
// Use [ABI.LoadMember] and [ABI.StoreMember] for their members.
func Union(members ...*Type) *Type { return compound(unionKind, 0, members...) }

// Array returns an array, for use as a member. C passes a [Pointer] in place of an array parameter.
func Array(n int, element *Type) *Type { return compound(arrayKind, n, element) }

// Complex returns the complex type of [Float], [Double] or [LongDouble]. Its value is a struct of two parts.
func Complex(part *Type) *Type { return compound(complexKind, 2, part) }

// Vector returns a vector of 16 bytes, such as __m128 or float32x4_t.
func Vector(n int, element *Type) *Type { return compound(vectorKind, n, element) }

// BitField returns a member of a struct that holds an integer of up to 64 bits in so many bits.
func BitField(t *Type, width int) *Type { return compound(bitFieldKind, width, t) }

// UnnamedBitField returns a bit field that is only padding. Its width may be zero.
func UnnamedBitField(t *Type, width int) *Type {
	field := BitField(t, width)
	field.unnamed = true
	return field
}
