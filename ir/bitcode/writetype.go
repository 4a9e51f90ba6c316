package bitcode

import (
	"strconv"

	"github.com/lathe-ir/lathe/ir"
)

type typeWriter struct {
	typeIDs map[*ir.Type]uint64
	types   []*ir.Type // each after its parts
}

func newTypeWriter() typeWriter { return typeWriter{typeIDs: map[*ir.Type]uint64{}} }

func (w *typeWriter) typeID(t *ir.Type) uint64 {
	id, ok := w.typeIDs[t]
	if ok {
		return id
	}
	if t.Elem() != nil {
		w.typeID(t.Elem())
	}
	for _, field := range t.Fields() {
		w.typeID(field)
	}
	id = uint64(len(w.types))
	w.typeIDs[t], w.types = id, append(w.types, t)
	return id
}

func (w *typeWriter) typeTable() *blockWriter {
	b, taken := newBlockWriter(), map[string]bool{}
	b.record(typeCount, uint64(len(w.types)))
	for _, t := range w.types {
		name := t.Name()
		for suffix := len(taken); t.IsNamed() && name != "" && taken[name]; suffix++ {
			name = t.Name() + "." + strconv.Itoa(suffix)
		}
		if name != "" {
			taken[name] = taken[name] || t.IsNamed()
			b.textRecord(typeName, name)
		}
		r := w.typeRecord(t)
		b.record(r.code, r.operands...)
	}
	return b
}

func (w *typeWriter) typeRecord(t *ir.Type) record {
	withFields := func(head ...uint64) []uint64 {
		for _, field := range t.Fields() {
			head = append(head, w.typeIDs[field])
		}
		return head
	}
	switch elem := w.typeIDs[t.Elem()]; {
	case t.IsInt():
		return record{typeInt, []uint64{uint64(t.Bits())}}
	case t.IsPointer():
		return record{typePointer, []uint64{uint64(t.AddrSpace())}}
	case t.IsArray():
		return record{typeArray, []uint64{uint64(t.Len()), elem}}
	case t.IsVector():
		return record{typeVector, []uint64{uint64(t.Len()), elem, bit(t.Kind() == ir.TypeScalableVector)}}
	case t.IsOpaque():
		return record{typeOpaque, []uint64{0}}
	case t.IsNamed():
		return record{typeNamedStruct, withFields(bit(t.IsPacked()))}
	case t.IsStruct():
		return record{typeStruct, withFields(bit(t.IsPacked()))}
	case t.Kind() == ir.TypeFunction:
		return record{typeFunction, withFields(bit(t.IsVariadic()), elem)}
	case t.Kind() == ir.TypeTarget:
		operands := withFields(uint64(len(t.Params())))
		for _, n := range t.IntParams() {
			operands = append(operands, uint64(n))
		}
		return record{typeTarget, operands}
	}
	return record{code: code(numberIn(primitiveTypes[:], t))}
}
