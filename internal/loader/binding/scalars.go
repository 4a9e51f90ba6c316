package binding

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

const wordSize = 8

// scalar is a place in Go's memory. If the IR's scalar is wider, the place holds its low bytes.
type scalar struct {
	kind         Kind
	offset, size int64
	// isLength says that it is a slice's length, which the capacity follows.
	isLength bool
}

// flatten appends the scalars of a Go value. It fails if there are too many, or one has no counterpart in IR.
func flatten(scalars []scalar, f Field) ([]scalar, bool) {
	switch t := f.Type; t.Kind {
	case Unsupported:
		return nil, false
	case String, Slice:
		scalars = append(scalars, scalar{Pointer, f.Offset, wordSize, false}, scalar{Signed, f.Offset + wordSize, wordSize, t.Kind == Slice})
	case Record:
		for _, member := range t.Fields {
			var ok bool
			if scalars, ok = flatten(scalars, Field{member.Type, f.Offset + member.Offset}); !ok {
				return nil, false
			}
		}
	default:
		scalars = append(scalars, scalar{t.Kind, f.Offset, t.Size, false})
	}
	return scalars, len(scalars) <= MaxScalars
}

// members returns how many members an IR type has, or zero if it is to be taken as a scalar. How wider vectors are
// passed depends on each function's features, so those match nothing.
func members(t *ir.Type) int {
	const maxVectorBits = 128
	switch {
	case t.IsStruct():
		return len(t.Fields())
	case t.IsArray(), t.Kind() == ir.TypeVector && t.Elem().Bits() >= 8 && t.Len()*t.Elem().Bits() <= maxVectorBits:
		return t.Len()
	}
	return 0
}

func memberOf(t *ir.Type, i int) *ir.Type {
	if t.IsStruct() {
		return t.Fields()[i]
	}
	return t.Elem()
}

// appendScalarTypes stops soon after there are too many.
func appendScalarTypes(types []*ir.Type, t *ir.Type) []*ir.Type {
	if members(t) == 0 {
		return append(types, t)
	}
	for i := 0; i < members(t) && len(types) <= MaxScalars; i++ {
		types = appendScalarTypes(types, memberOf(t, i))
	}
	return types
}

// Fits reports whether a Go scalar of that kind and size, in memory, starts with a value of the IR type.
func Fits(kind Kind, size int64, t *ir.Type) bool {
	switch kind {
	case Bool:
		return t == ir.I1
	case Signed, Unsigned, Uintptr:
		return t.IsInt() && int64(t.Bits()) == 8*size || kind == Uintptr && t == ir.Ptr
	case Float:
		return t == ir.Float && size == 4 || t == ir.Double && size == 8
	}
	return kind == Pointer && t == ir.Ptr
}

// bind returns the first few of the values, with the places of their scalars in a Go value, or nil if they do not fit it.
func bind(f Field, values []value) []value {
	scalars, ok := flatten(nil, f)
	if !ok || len(scalars) == 0 || len(values) == 0 {
		return nil
	}
	isRecord := f.Type.Kind == Record
	if first := values[0]; (isRecord || first.oneWord && f.Type.Kind == String) && first.isTooLarge(f.Type.Size) && first.passing == direct && first.attributes.Has(ir.AttrDeadOnReturn) {
		first.passing, first.scalars = byCopy, []scalar{{Record, f.Offset, f.Type.Size, false}}
		return []value{first}
	}
	bound := bindScalars(scalars, values, func(rest []scalar, t *ir.Type, _ value) (scalar, int) {
		// C keeps a bool in memory as a byte.
		if s := rest[0]; Fits(s.kind, s.size, t) || isRecord && s.kind == Bool && t == ir.I8 {
			return s, 1
		}
		return scalar{}, 0
	})
	// AArch64 passes a struct of a pointer and a length as an array of two integers.
	packs := isRecord && f.Type.Size <= 2*wordSize || (f.Type.Kind == String || f.Type.Kind == Slice) && values[0].typ.IsArray()
	if bound != nil || !packs {
		return bound
	}
	return bindScalars(scalars, values, func(rest []scalar, t *ir.Type, v value) (scalar, int) { return pack(f, rest, t, v) })
}

// isTooLarge reports whether a struct of that size cannot be passed in registers.
func (v value) isTooLarge(size int64) bool {
	if v.oneWord {
		return size > wordSize || size&(size-1) != 0
	}
	return size > 2*wordSize
}

// bindScalars goes through the scalars of the values, until all of Go's are used. For each, take returns its
// place and how many of Go's that covers, or zero.
func bindScalars(scalars []scalar, values []value, take func([]scalar, *ir.Type, value) (scalar, int)) (bound []value) {
	for _, v := range values {
		if v.passing != direct && len(bound) > 0 {
			return nil
		}
		for _, t := range appendScalarTypes(nil, v.typ) {
			if len(scalars) == 0 {
				return nil
			}
			s, used := take(scalars, t, v)
			if used == 0 {
				return nil
			}
			v.scalars, scalars = append(v.scalars, s), scalars[used:]
		}
		if bound = append(bound, v); len(scalars) == 0 {
			return bound
		} else if v.passing != direct {
			return nil
		}
	}
	return nil
}

// pack matches an IR scalar with the next word of a small struct, as the C ABIs pass it.
func pack(record Field, rest []scalar, t *ir.Type, v value) (scalar, int) {
	start, span := rest[0].offset, int64(wordSize)
	if t == ir.I128 {
		span = 2 * wordSize
	}
	count := 1
	for count < len(rest) && rest[count].offset < start+span {
		count++
	}
	// System V passes a word of floats as floats, and Windows as an integer.
	// AArch64 puts it in an array of integers, if the other word has any.
	onlyFloats := !slices.ContainsFunc(rest[:count], func(s scalar) bool { return s.kind != Float })
	size := rest[count-1].offset + rest[count-1].size - start
	switch {
	case v.passing != direct:
		return scalar{}, 0
	case (count == 1 || onlyFloats) && Fits(rest[0].kind, rest[0].size, t):
		return rest[0], 1
	case (start-record.Offset)%wordSize != 0 || !t.IsInt() || onlyFloats && !v.typ.IsArray() && (!v.oneWord || v.isTooLarge(record.Type.Size)):
		return scalar{}, 0
	case int64(t.Bits()) < 8*size || int64(t.Bits()) > 8*span || t == ir.I128 && size <= wordSize:
		return scalar{}, 0
	}
	return scalar{kind: Record, offset: start, size: size}, count
}
