package mc

import "strconv"

// Kind is the sort of data that a Type holds.
type Kind uint8

// The kinds of data. KindNone is bits of which nothing is known.
const (
	KindNone Kind = iota
	KindInt
	KindFloat
	KindBFloat
	KindPredicate
)

// Type is the data type of a machine operand: a kind, an element width and a
// lane count. The zero Type is no type. A scalar is one lane.
type Type uint16

// MaxLanes is the largest number of lanes that a Type can have.
const MaxLanes = 1024

// A Type holds, from its lowest bit: the index of its element width in
// elementBits, its kind, and its lanes less one.
const (
	kindShift   = 3
	lanesShift  = 6
	elementBits = "\x00\x01\x08\x10\x20\x40\x50\x80"
)

// The scalar types.
const (
	I1   = Type(KindInt)<<kindShift | 1
	I8   = Type(KindInt)<<kindShift | 2
	I16  = Type(KindInt)<<kindShift | 3
	I32  = Type(KindInt)<<kindShift | 4
	I64  = Type(KindInt)<<kindShift | 5
	I128 = Type(KindInt)<<kindShift | 7
	F16  = Type(KindFloat)<<kindShift | 3
	F32  = Type(KindFloat)<<kindShift | 4
	F64  = Type(KindFloat)<<kindShift | 5
	F80  = Type(KindFloat)<<kindShift | 6
	F128 = Type(KindFloat)<<kindShift | 7
	BF16 = Type(KindBFloat)<<kindShift | 3
	Pred = Type(KindPredicate)<<kindShift | 1
)

// MakeType returns the type with lanes elements of the given kind and width.
// It returns the zero Type unless bits is 1, 8, 16, 32, 64, 80 or 128 and lanes
// is between 1 and MaxLanes.
func MakeType(kind Kind, bits, lanes int) Type {
	if kind > KindPredicate || lanes < 1 || lanes > MaxLanes {
		return 0
	}
	for width := 1; width < len(elementBits); width++ {
		if int(elementBits[width]) == bits {
			return Type(lanes-1)<<lanesShift | Type(kind)<<kindShift | Type(width)
		}
	}
	return 0
}

// Kind returns the kind of t's elements.
func (t Type) Kind() Kind { return Kind(t >> kindShift & 7) }

// Bits returns the width of one element.
func (t Type) Bits() int { return int(elementBits[t&7]) }

// Lanes returns the number of elements, which is 1 for a scalar.
func (t Type) Lanes() int { return int(t>>lanesShift) + 1 }

// Bytes returns the size of all lanes together, rounded up to whole bytes.
func (t Type) Bytes() int { return (t.Bits()*t.Lanes() + 7) / 8 }

// Elem returns the type of one element.
func (t Type) Elem() Type { return t & (1<<lanesShift - 1) }

// IsVector reports whether t has more than one lane.
func (t Type) IsVector() bool { return t>>lanesShift != 0 }

// IsFloat reports whether t's elements are floating-point numbers of any format.
func (t Type) IsFloat() bool { return t.Kind() == KindFloat || t.Kind() == KindBFloat }

// WithLanes returns the type that has t's element and the given number of lanes.
func (t Type) WithLanes(lanes int) Type { return MakeType(t.Kind(), t.Bits(), lanes) }

// String spells t as in "i32", "4 x f64", "pred" or "none". Untyped elements
// of a known width are spelled "b32".
func (t Type) String() string {
	var elem string
	switch bits := strconv.Itoa(t.Bits()); {
	case t.Bits() == 0:
		return "none"
	case t.Kind() == KindInt:
		elem = "i" + bits
	case t.Kind() == KindFloat:
		elem = "f" + bits
	case t.Kind() == KindBFloat:
		elem = "bf" + bits
	case t.Kind() == KindPredicate:
		elem = "pred"
	default:
		elem = "b" + bits
	}
	if t.IsVector() {
		return strconv.Itoa(t.Lanes()) + " x " + elem
	}
	return elem
}
