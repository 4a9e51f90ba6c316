package vector

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// passing says how vectors are passed to and from functions, which must be as LLVM passes them.
type passing struct{ *elements }

// vectorPartType returns the one register in which LLVM passes a vector that it does not simply split,
// or nil if it passes each element alone.
func (l *passing) vectorPartType(t *ir.Type) *ir.Type {
	n, elem := ceilPowerOfTwo(t.Len()), t.Elem()
	if elem.IsPointer() {
		elem = ir.I64
	}
	if part, isShort := l.shortPartType(t, elem); isShort {
		return part
	}
	switch {
	case n == 1 && rewrite.IsShortFloat(elem) && l.maxBits != 0:
		return l.registerFor(t)
	case l.formOf(t) == scattered:
		return nil
	case elem.IsFloat() && n*elem.Bits() < l.segmentBits:
		return l.registerFor(t)
	case ir.IsDataElement(elem):
	case n != t.Len() || l.inPredicates(t) && n > max(32, l.target.MaskLanes):
		return nil
	default:
		elem = ir.IntType(max(rewrite.WordType(elem).Bits(), l.segmentBits/n))
	}
	if part := ir.VectorType(n, elem); l.isRegister(part) {
		return part
	}
	return nil
}

// shortPartType is vectorPartType for a vector that fits a register narrower than a segment, where there are such.
// Its integers are widened to fill that, but a single one and floats get more lanes.
func (l *passing) shortPartType(t, elem *ir.Type) (part *ir.Type, isShort bool) {
	if l.maxBits == 0 || l.target.Widths[0] == l.segmentBits || t.Elem().IsPointer() && t.Len() > 1 {
		return nil, false
	}
	size, n := l.target.Widths[0], ceilPowerOfTwo(t.Len())
	switch {
	case n*max(elem.Bits(), 8) > size || n == 1 && !ir.IsDataElement(elem):
		return nil, false
	case n == 1 || elem.IsFloat() || n*elem.Bits() == size:
		return ir.VectorType(size/elem.Bits(), elem), true
	case n == t.Len():
		return ir.VectorType(n, ir.IntType(size/n)), true
	}
	return nil, true
}

// resized returns a vector of n lanes that starts as v does.
func (l *passing) resized(v *ir.Value, n int) *ir.Value {
	return l.rearrange(v, nil, n, func(i int) int {
		if i < v.Type().Len() {
			return i
		}
		return -1
	})
}

// passedInPieces reports whether LLVM passes t in the registers of a packed vector.
func (l *passing) passedInPieces(t *ir.Type) bool {
	if _, isShort := l.shortPartType(t, t.Elem()); isShort {
		return false
	}
	return isPowerOfTwo(t.Len()) && (l.isPacked(t) || l.formOf(t) == wrapped && t.Elem().IsPointer() || l.isPredicate(t) && 8*t.Len() > l.maxBits)
}

// PartTypes returns the legal types in which LLVM passes an illegal vector type.
func (l *passing) PartTypes(t *ir.Type) []*ir.Type {
	l.checkVectorLength(t)
	if l.passedInPieces(t) {
		if !l.isPacked(t) {
			t = l.innerType(t)
		}
		return l.PieceTypes(t)
	}
	if part := l.vectorPartType(t); part != nil {
		return []*ir.Type{part}
	}
	if single := l.singleOf(t); single != nil {
		return slices.Repeat([]*ir.Type{single}, t.Len())
	}
	part, count := l.scalars.PartsOf(t.Elem()) // all of one type, and padded here to a power of two
	return slices.Repeat([]*ir.Type{part}, t.Len()*ceilPowerOfTwo(count))
}

// singleOf returns the vector of one lane in which each element of t is passed, if a register holds such a vector.
func (l *passing) singleOf(t *ir.Type) *ir.Type {
	if elem := t.Elem(); l.maxBits != 0 && (elem == ir.I64 || elem.IsPointer()) && l.isShort(ir.VectorType(1, ir.I64)) {
		return ir.VectorType(1, ir.I64)
	}
	return nil
}

// ToParts returns values of those types. It may emit code.
func (l *passing) ToParts(v *ir.Value) []*ir.Value {
	t := v.Type()
	part := l.vectorPartType(t)
	switch {
	case part == nil && !l.passedInPieces(t):
		_, count := l.scalars.PartsOf(t)
		parts := l.Values(count)[:0]
		for i := range t.Len() {
			if single := l.singleOf(t); single != nil {
				parts = append(parts, l.B.InsertElement(ir.Poison(single), l.asElement(l.lane(v, i)), l.index(0)))
			} else {
				parts = l.appendLaneParts(parts, l.lane(v, i))
			}
		}
		return parts
	case t.Len() == 1:
		return []*ir.Value{l.B.InsertElement(ir.Poison(part), l.asElement(l.lane(v, 0)), l.index(0))}
	case l.isPacked(t) && part != nil && l.isShort(part) && part.Elem() == t.Elem():
		return []*ir.Value{l.resized(v, part.Len())}
	case l.isPacked(t) && part != nil && l.isShort(part):
		return []*ir.Value{l.B.ZExt(v, part)}
	case l.isPacked(t):
		return l.split(v)
	case t.Elem().IsPointer():
		return l.split(l.inner(v))
	}
	if l.inPredicates(t) {
		return l.maskRegisters(v, l.registerFor(l.innerType(t)))
	}
	return []*ir.Value{l.SExt(l.inner(v), part)}
}

func (l *passing) asElement(x *ir.Value) *ir.Value {
	if x.Type().IsPointer() {
		return l.B.PtrToInt(x, ir.I64)
	}
	return x
}

func (l *passing) fromElement(x *ir.Value, elem *ir.Type) *ir.Value {
	if elem.IsPointer() {
		return l.B.IntToPtr(x, elem)
	}
	return x
}

// appendLaneParts is appendParts for an element that the walk may not have passed.
func (l *passing) appendLaneParts(parts []*ir.Value, x *ir.Value) []*ir.Value {
	if l.scalars.IsLegal(x.Type()) {
		return append(parts, x)
	}
	words := l.PieceTypes(x.Type())
	for i, word := range words {
		parts = append(parts, l.ZExt(l.LShr(x, i*rewrite.WordBits), word))
	}
	for range ceilPowerOfTwo(len(words)) - len(words) {
		parts = append(parts, ir.Poison(ir.I64))
	}
	return parts
}

// FromParts is the inverse of ToParts.
func (l *passing) FromParts(t *ir.Type, parts []*ir.Value) *ir.Value {
	switch {
	case !parts[0].Type().IsVector():
		elements, each := l.Values(t.Len()), len(parts)/t.Len()
		_, count := l.scalars.PartsOf(t.Elem())
		for i := range elements {
			elements[i] = l.scalars.FromParts(t.Elem(), parts[i*each:][:count])
		}
		return l.build(t, elements)
	case parts[0].Type() == l.singleOf(t):
		elements := l.Values(t.Len())
		for i, part := range parts {
			elements[i] = l.fromElement(l.B.ExtractElement(part, l.index(0)), t.Elem())
		}
		return l.build(t, elements)
	case t.Len() == 1:
		return l.Compose(t, l.B.ExtractElement(parts[0], l.index(0)))
	case l.isShort(parts[0].Type()) && parts[0].Type().Elem() == t.Elem():
		return l.resized(parts[0], t.Len())
	case l.isShort(parts[0].Type()):
		return l.B.Trunc(parts[0], t)
	case l.isPacked(t):
		return l.assemble(t, parts)
	case t.Elem().IsPointer():
		return l.Compose(t, l.assemble(l.innerType(t), parts))
	}
	if len(parts) > 1 {
		return l.B.Trunc(l.assemble(l.innerType(t), parts), t)
	}
	return l.B.Trunc(parts[0], t)
}
