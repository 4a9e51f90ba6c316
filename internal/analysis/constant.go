package analysis

import (
	"bytes"
	"encoding/binary"
	"sort"

	"github.com/lathe-ir/lathe/ir"
)

// Contents returns the initial value of the variable at root, if it keeps that value for good, or nil.
func (e *Effects) Contents(root *ir.Value) *ir.Value {
	v := root.AsVariable()
	if v == nil || v.ExternallyInitialized || v.IsDeclaration() || v.Linkage == ir.LinkageAppending || v.IsInterposable() {
		return nil
	}
	if v.Immutable || e.Program != nil && e.Program.Variable(v)&NeverWritten != 0 {
		return v.Initializer()
	}
	return nil
}

// ConstantString returns the bytes from a pointer to the end of the constant array of i8 that it points into.
func (e *Effects) ConstantString(pointer *ir.Value) ([]byte, bool) {
	root, offset := StripOffsets(e.Layout, pointer)
	contents := e.Contents(root)
	if contents == nil || !contents.Type().IsArray() || contents.Type().Elem() != ir.I8 || uint64(offset) >= uint64(contents.Type().Len()) {
		return nil, false
	} else if contents.Kind() == ir.KindZero {
		return []byte{0}, true
	} else if contents.Kind() != ir.KindData {
		return nil, false
	}
	return contents.AsConstant().Data()[offset:], true
}

// CString is ConstantString up to the terminating zero.
func (e *Effects) CString(pointer *ir.Value) ([]byte, bool) {
	text, _ := e.ConstantString(pointer)
	text, _, ended := bytes.Cut(text, []byte{0})
	return text, ended
}

// ReadConstant returns what a load of type t reads at an offset in a constant, or nil.
func ReadConstant(layout *ir.DataLayout, whole *ir.Value, offset int64, t *ir.Type) *ir.Value {
	size := layout.StoreSize(t)
	if offset < 0 || offset > layout.StoreSize(whole.Type())-size || t.Kind() == ir.TypeScalableVector {
		return nil
	}
	for v := whole; ; {
		switch {
		case offset == 0 && v.Type() == t:
			return v
		case v.Kind() == ir.KindZero:
			return ir.Zero(t)
		case v.IsUndefOrPoison():
			return ir.Undef(t)
		}
		i, start, ok := MemberAt(layout, v.Type(), offset)
		if !ok || v.Kind() == ir.KindExpr || offset-start+size > layout.StoreSize(v.Type().Member(i)) {
			return readBytes(layout, v, offset, t)
		}
		v, offset = v.AsConstant().Element(i), offset-start
	}
}

// MemberAt returns the member of a struct, an array or a vector of whole bytes that starts last at or before an offset.
func MemberAt(layout *ir.DataLayout, t *ir.Type, offset int64) (index int, start int64, ok bool) {
	if t.IsStruct() && t.Len() > 0 {
		index = sort.Search(t.Len()-1, func(i int) bool { return layout.FieldOffset(t, i+1) > offset })
		return index, layout.FieldOffset(t, index), true
	}
	if !t.IsArray() && (t.Kind() != ir.TypeVector || layout.SizeInBits(t.Elem()) != 8*layout.AllocSize(t.Elem())) {
		return 0, 0, false
	}
	stride := layout.AllocSize(t.Elem())
	if stride == 0 || offset/stride >= int64(t.Len()) {
		return 0, 0, false
	}
	return int(offset / stride), offset / stride * stride, true
}

func readBytes(layout *ir.DataLayout, whole *ir.Value, offset int64, t *ir.Type) *ir.Value {
	const mostBytes = 64
	size := layout.StoreSize(t)
	if size > mostBytes || layout.BigEndian() {
		return nil
	}
	data := make([]byte, size)
	for i := range data {
		var ok bool
		if data[i], ok = byteAt(layout, whole, offset+int64(i)); !ok {
			return nil
		}
	}
	return FromBytes(t, data)
}

// FromBytes returns the constant of type t that has these little-endian bytes, or nil. It keeps the slice.
func FromBytes(t *ir.Type, data []byte) *ir.Value {
	switch {
	case t.Kind() == ir.TypeVector && ir.IsDataElement(t.Elem()):
		return ir.ConstData(t, data)
	case (t.IsInt() || t.IsFloat()) && t.Bits() == 8*len(data):
		words := make([]uint64, (len(data)+7)/8)
		_, _ = binary.Decode(append(data, make([]byte, 7)...), binary.LittleEndian, words) // the padding makes it long enough
		return ir.ConstWords(t, words)
	case bytes.Count(data, []byte{0}) == len(data):
		return ir.Zero(t)
	}
	return nil
}

func byteAt(layout *ir.DataLayout, v *ir.Value, offset int64) (byte, bool) {
	for {
		if offset >= layout.StoreSize(v.Type()) {
			return 0, true // padding
		}
		switch v.Kind() {
		case ir.KindZero, ir.KindNull, ir.KindUndef, ir.KindPoison:
			return 0, true
		case ir.KindInt, ir.KindFloat:
			return byte(v.AsConstant().Word(int(offset/8)) >> (offset % 8 * 8)), true
		case ir.KindData:
			return v.AsConstant().Data()[offset], true
		case ir.KindAggregate, ir.KindSplat:
			if i, start, ok := MemberAt(layout, v.Type(), offset); ok {
				v, offset = v.AsConstant().Element(i), offset-start
				continue
			}
		}
		return 0, false
	}
}
