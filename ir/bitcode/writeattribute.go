package bitcode

import (
	"encoding/binary"
	"math"

	"github.com/lathe-ir/lathe/ir"
)

type attributeWriter struct {
	groups, lists *blockWriter
	listIDs       map[*ir.AttributeList]uint64
	// Equal sets and lists need not be one object, so they are found by their records too.
	groupsByRecord, listsByRecord nameTable
}

func newAttributeWriter() attributeWriter {
	return attributeWriter{groups: newBlockWriter(), lists: newBlockWriter(), listIDs: map[*ir.AttributeList]uint64{}}
}

func appendKey(key []byte, operands ...uint64) []byte {
	for _, x := range operands {
		key = binary.AppendUvarint(key, x)
	}
	return key
}

// numberRecord returns the number of a record, from 1, and whether it is new.
func (t *nameTable) numberRecord(operands []uint64) (id uint64, isNew bool) {
	known := len(t.names)
	id = t.number(string(appendKey(nil, operands...))) + 1
	return id, len(t.names) > known
}

// attributeListID counts from 1, and gives 0 for no attributes.
func (w *writer) attributeListID(list *ir.AttributeList) uint64 {
	id, ok := w.listIDs[list]
	if ok || list == nil {
		return id
	}
	const functionPlace = math.MaxUint32 // the result has place 0, and the parameters follow
	var groups []uint64
	for i, set := range append([]*ir.AttributeSet{list.Fn(), list.Return()}, list.Params()...) {
		if set != nil {
			groups = append(groups, w.groupID((uint64(i)+functionPlace)&math.MaxUint32, set))
		}
	}
	id, isNew := w.listsByRecord.numberRecord(groups)
	if w.listIDs[list] = id; isNew {
		w.lists.record(attributeList, groups...)
	}
	return id
}

func (w *writer) groupID(place uint64, set *ir.AttributeSet) uint64 {
	operands := []uint64{place}
	for _, a := range set.All() {
		operands = w.appendAttribute(operands, &a)
	}
	id, isNew := w.groupsByRecord.numberRecord(operands)
	if isNew {
		w.groups.record(attributeGroup, append([]uint64{id}, operands...)...)
	}
	return id
}

func appendText(operands []uint64, text string) []uint64 {
	for i := range len(text) {
		operands = append(operands, uint64(text[i]))
	}
	return operands
}

func (w *writer) appendAttribute(out []uint64, a *ir.Attribute) []uint64 {
	switch number := numberIn(attributeKinds[:], a.Kind); {
	case a.Kind == ir.AttrString && a.Value == "":
		return append(appendText(append(out, attributeKey), a.Key), 0)
	case a.Kind == ir.AttrString:
		return append(appendText(append(out, attributeKeyAndValue), a.Key+"\x00"+a.Value), 0)
	case a.Kind == ir.AttrMemory:
		return append(out, attributeInt, number, a.Int|1<<memoryVersionShift)
	case a.Kind.TakesType():
		return append(out, attributeType, number, w.typeID(a.Type))
	case a.Kind.TakesInt():
		return append(out, attributeInt, number, a.Int)
	case a.Kind == ir.AttrRange:
		return appendBounds(append(out, attributeRange, number), a.Bounds)
	case a.Kind == ir.AttrInitializes:
		return appendBounds(append(out, attributeRanges, number, uint64(len(a.Bounds)/2)), a.Bounds)
	default:
		return append(out, attributeAlone, number)
	}
}

// appendBounds appends the width of some ranges, and then each pair of bounds.
func appendBounds(out []uint64, bounds []*ir.Value) []uint64 {
	width := bounds[0].Type().Bits()
	out = append(out, uint64(width))
	for i, bound := range bounds {
		if words := uint64(width+63) / 64; words > 1 && i%2 == 0 {
			out = append(out, words<<32|words)
		}
		out = appendInt(out, bound.AsConstant())
	}
	return out
}

// appendInt appends the rotated words of an integer.
func appendInt(out []uint64, c *ir.Constant) []uint64 {
	if x, _ := c.IntValue(); c.Type().Bits() <= 64 {
		return append(out, rotated(x))
	}
	for i := range (c.Type().Bits() + 63) / 64 {
		out = append(out, rotated(int64(c.Word(i))))
	}
	return out
}
