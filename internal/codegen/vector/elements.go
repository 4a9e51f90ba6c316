package vector

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// elements takes a vector of any form apart into scalars, and builds one from them. It is the last of the shared
// layers, so each kind of rewrite embeds it.
type elements struct{ wrappers }

// lane returns one element of a vector that the walk has passed.
func (l *elements) lane(v *ir.Value, i int) *ir.Value {
	t := v.Type()
	if v.IsConstant() {
		return v.AsConstant().Element(i)
	}
	switch l.formOf(t) {
	case scattered:
		return l.split(v)[i]
	case packed:
		ref := l.lanesIn(v).ref(i)
		return l.registerLane(ref.reg, ref.lane)
	}
	if l.inPredicates(t) && l.knownLanes(v) == nil {
		ref := l.lanesIn(v).ref(i)
		bits := l.bitsOfPredicate(ref.reg)
		return l.CompareWith(ir.IntNE, l.And(bits, l.Bit(bits.Type(), ref.lane)), 0)
	}
	switch inner := l.inner(v); {
	case t.Elem() == ir.I1:
		return l.maskLane(inner, i)
	case t.Elem().IsPointer():
		return l.B.IntToPtr(l.lane(inner, i), t.Elem())
	default:
		return l.ZExt(l.lane(inner, i), t.Elem())
	}
}

// constantIndex returns an index into t, if it is a constant that is in range.
func constantIndex(index *ir.Value, t *ir.Type) (int, bool) {
	i, ok := index.UintValue()
	return int(i), ok && i < uint64(t.Len())
}

// innerLane converts an element of a wrapped vector to one of its piece.
func (l *elements) innerLane(x *ir.Value, inner *ir.Type) *ir.Value {
	if x.Type().IsPointer() {
		return l.B.PtrToInt(x, inner.Elem())
	}
	return l.Resize(x, inner.Elem(), x.Type() == ir.I1)
}

// build returns the vector of type t with those elements.
func (l *elements) build(t *ir.Type, elements []*ir.Value) *ir.Value {
	switch l.formOf(t) {
	case scattered:
		return l.assemble(t, elements)
	case wrapped:
		inner, converted := l.innerType(t), l.Values(len(elements))
		for i, x := range elements {
			converted[i] = l.innerLane(x, inner)
		}
		return l.wrapLanes(t, l.build(inner, converted))
	}
	types := l.PieceTypes(t)
	regs, per := l.Values(len(types)), types[0].Len()
	for r := range regs {
		regs[r] = ir.Poison(types[r])
	}
	for i, x := range elements {
		regs[i/per] = l.B.InsertElement(regs[i/per], x, l.index(i%per))
	}
	return l.assemble(t, regs)
}

// scalarize does an operation one lane at a time.
func (l *elements) scalarize(inst *ir.Instruction) *ir.Value {
	t := inst.Type()
	vectors, laneType := []*ir.Type{t}, t.Scalar()
	if t.IsStruct() {
		vectors = t.Fields()
		laneType = ir.StructType(vectors[0].Scalar(), vectors[1].Scalar())
	}
	if !vectors[0].IsVector() {
		l.Fail("%s is not supported on vectors", rewrite.OperationOf(inst))
	}
	results, scalars := l.Values(vectors[0].Len()), l.operandsOf(inst)
	for i := range results {
		for j := range scalars {
			if operand := inst.Operand(j); operand.Type().IsVector() {
				scalars[j] = l.lane(operand, i)
			}
		}
		results[i] = l.cloneWith(inst, laneType, scalars...)
	}
	if !t.IsStruct() {
		return l.build(t, results)
	}
	fields, lanes := l.Values(len(vectors)), l.Values(len(results))
	for field, vector := range vectors {
		for i, result := range results {
			lanes[i] = l.B.ExtractValue(result, int32(field))
		}
		fields[field] = l.build(vector, lanes)
	}
	return l.Compose(t, fields...)
}
