package vector

import (
	"encoding/binary"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/ir"
)

// This file reads and makes the bits of constant vectors.

// laneBits returns the bits of one lane of a constant, whose elements fit a word. Undefined lanes are zero.
func laneBits(v *ir.Value, i int) uint64 {
	switch c := v.AsConstant(); v.Kind() {
	case ir.KindData:
		return ir.Internal(access.Key{}).ElementBits(c, i)
	case ir.KindSplat:
		return scalarBits(c.Operand(0))
	case ir.KindAggregate:
		return scalarBits(c.Operand(i))
	}
	return 0
}

func scalarBits(v *ir.Value) uint64 {
	if v.Kind() == ir.KindInt || v.Kind() == ir.KindFloat {
		return v.AsConstant().Word(0)
	}
	return 0
}

func signedBits(x uint64, width int) int64 {
	return int64(x<<(rewrite.WordBits-width)) >> (rewrite.WordBits - width)
}

// splatBits returns the bits in every lane of a constant, or in all that are defined.
func splatBits(v *ir.Value) (x uint64, ok bool) {
	if !v.IsConstant() || rewrite.WidthOf(v) > rewrite.WordBits {
		return 0, false
	}
	if v.Kind() != ir.KindData && v.Kind() != ir.KindAggregate {
		return laneBits(v, 0), true
	}
	for i := range v.Type().Len() {
		if v.Kind() == ir.KindAggregate && v.AsConstant().Operand(i).Kind() == ir.KindPoison {
			continue
		}
		if ok && laneBits(v, i) != x {
			return 0, false
		}
		x, ok = laneBits(v, i), true
	}
	return x, ok
}

func isAllOnes(v *ir.Value) bool {
	x, ok := splatBits(v)
	return ok && signedBits(x, rewrite.WidthOf(v)) == -1
}

func laneBytes(t *ir.Type, lane func(i int) uint64) []byte {
	size := t.Elem().Bits() / 8
	data := make([]byte, 0, t.Len()*size+8)
	for i := range t.Len() {
		data = binary.LittleEndian.AppendUint64(data, lane(i))[:(i+1)*size]
	}
	return data
}

// constantVector returns the packed constant whose lanes have those bits.
func constantVector(t *ir.Type, lane func(i int) uint64) *ir.Value {
	data := laneBytes(t, lane)
	if !slices.ContainsFunc(data, func(b byte) bool { return b != 0 }) {
		return ir.Zero(t)
	}
	return ir.ConstData(t, data)
}
