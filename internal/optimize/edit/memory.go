package edit

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/support/lazy"
	"github.com/lathe-ir/lathe/ir"
)

// alignments holds the attributes of a memcpy for each pair of alignments up to 64 bytes.
var alignments = lazy.Value[[7][7]*ir.AttributeList]{Make: func() (lists [7][7]*ir.AttributeList) {
	var sets [len(lists)]*ir.AttributeSet
	for i := 1; i < len(sets); i++ {
		sets[i] = ir.NewAttributeSet(ir.Attribute{Kind: ir.AttrAlign, Int: 1 << i})
	}
	for to := range lists {
		for from := range lists[to] {
			lists[to][from] = ir.NewAttributeList(nil, nil, sets[to], sets[from])
		}
	}
	return lists
}}

// SetAlignments replaces the attributes of a memcpy, memmove or memset. A memset's source has alignment 1.
func SetAlignments(call *ir.Instruction, to, from int) {
	log := func(align int) int { return min(bits.TrailingZeros(uint(max(align, 1))), 6) }
	call.SetAttributes(alignments.Get()[log(to)][log(from)])
}

// ArgumentAlign returns the alignment that a call promises of argument i.
func ArgumentAlign(call *ir.Instruction, i int) int {
	return max(int(call.Attributes().Param(i).Int(ir.AttrAlign)), 1)
}

// Copy makes a memcpy or memmove.
func (f *Function) Copy(id ir.Intrinsic, to *ir.Value, toAlign int, from *ir.Value, fromAlign int, size *ir.Value) *ir.Instruction {
	call := f.Intrinsic(id, []*ir.Type{to.Type(), from.Type(), size.Type()}, ir.Void, to, from, size, ir.Zero(ir.I1)).AsInstruction()
	SetAlignments(call, toAlign, fromAlign)
	return call
}

// Fill makes a memset.
func (f *Function) Fill(to *ir.Value, align int, fill, size *ir.Value) *ir.Instruction {
	call := f.Intrinsic(ir.IntrinsicMemset, []*ir.Type{to.Type(), size.Type()}, ir.Void, to, fill, size, ir.Zero(ir.I1)).AsInstruction()
	SetAlignments(call, align, 1)
	return call
}

// Mark calls llvm.lifetime.start or llvm.lifetime.end on an alloca.
func (f *Function) Mark(id ir.Intrinsic, alloca *ir.Value) {
	f.Intrinsic(id, []*ir.Type{alloca.Type()}, ir.Void, alloca)
}

// IsPlainBits reports whether a value of type t is a whole number of bytes that an integer can stand for.
func (f *Function) IsPlainBits(t *ir.Type) bool {
	scalar := t.Scalar()
	return (t == ir.Ptr || (scalar.IsInt() || scalar.IsFloat()) && scalar.Bits()%8 == 0) && t.Kind() != ir.TypeScalableVector && !f.Layout.BigEndian()
}

// Reinterpret returns a value with the same bits as v and type t. Both types pass IsPlainBits, and have one size.
func (f *Function) Reinterpret(v *ir.Value, t *ir.Type) *ir.Value {
	switch {
	case v.Type() == t:
		return v
	case v.IsUndefOrPoison():
		return ir.Undef(t)
	case v.Type().IsPointer():
		return f.B.BitCast(f.B.PtrToInt(v, f.bitsOf(t)), t)
	case t.IsPointer():
		return f.B.IntToPtr(f.B.BitCast(v, f.bitsOf(t)), t)
	}
	return f.B.BitCast(v, t)
}

func (f *Function) bitsOf(t *ir.Type) *ir.Type { return ir.IntType(int(f.Layout.SizeInBits(t))) }

// lanes returns the lanes of a vector type that size bytes at an offset are, if they are whole lanes.
func (f *Function) lanes(vector *ir.Type, offset, size int64) (first, count int, ok bool) {
	if !vector.IsVector() {
		return 0, 0, false
	}
	lane := f.Layout.StoreSize(vector.Elem())
	return int(offset / lane), int(size / lane), offset%lane == 0 && size%lane == 0
}

// ExtractBytes returns what a load of type t would read at an offset in a stored v. Both types pass IsPlainBits.
func (f *Function) ExtractBytes(v *ir.Value, offset int64, t *ir.Type) *ir.Value {
	size := f.Layout.StoreSize(t)
	if size == f.Layout.StoreSize(v.Type()) {
		return f.Reinterpret(v, t)
	} else if v.IsUndefOrPoison() {
		return ir.Undef(t)
	}
	if first, count, ok := f.lanes(v.Type(), offset, size); ok && count == 1 {
		return f.Reinterpret(f.B.ExtractElement(v, f.B.Int(ir.I64, int64(first))), t)
	} else if ok {
		mask := make([]int32, count)
		for i := range mask {
			mask[i] = int32(first + i)
		}
		return f.Reinterpret(f.B.ShuffleVector(v, ir.Poison(v.Type()), mask), t)
	}
	whole := f.Reinterpret(v, f.bitsOf(v.Type()))
	if offset > 0 {
		whole = f.B.LShr(whole, f.B.Int(whole.Type(), 8*offset))
	}
	return f.Reinterpret(f.B.Trunc(whole, f.bitsOf(t)), t)
}

// InsertBytes returns whole with the bytes at an offset replaced by part. Both types pass IsPlainBits.
func (f *Function) InsertBytes(whole, part *ir.Value, offset int64) *ir.Value {
	t, size := whole.Type(), f.Layout.StoreSize(part.Type())
	if size == f.Layout.StoreSize(t) {
		return f.Reinterpret(part, t)
	} else if part.IsUndefOrPoison() {
		return whole
	}
	if first, count, ok := f.lanes(t, offset, size); ok {
		for i := range count {
			lane := f.ExtractBytes(part, int64(i)*size/int64(count), t.Elem())
			whole = f.B.InsertElement(whole, lane, f.B.Int(ir.I64, int64(first+i)))
		}
		return whole
	}
	wide, narrow := f.bitsOf(t), f.bitsOf(part.Type())
	place := func(v *ir.Value) *ir.Value {
		if v = f.B.ZExt(v, wide); offset > 0 {
			v = f.B.BinaryFlags(ir.OpShl, ir.FlagNUW, v, f.B.Int(wide, 8*offset))
		}
		return v
	}
	merged := place(f.Reinterpret(part, narrow))
	if !whole.IsUndefOrPoison() {
		merged = f.B.Or(f.B.And(f.Reinterpret(whole, wide), f.B.Not(place(f.B.Int(narrow, -1)))), merged)
	}
	return f.Reinterpret(merged, t)
}

// Repeat returns the value of type t that has one byte in every place. The type passes IsPlainBits.
func (f *Function) Repeat(fill *ir.Value, t *ir.Type) *ir.Value {
	if fill.IsZero() {
		return ir.Zero(t)
	} else if t.IsVector() {
		return f.B.Splat(t.Len(), f.Repeat(fill, t.Elem()))
	}
	wide := f.bitsOf(t)
	if wide != ir.I8 {
		ones := f.B.UDiv(f.B.Int(wide, -1), f.B.Int(wide, 0xff))
		fill = f.B.BinaryFlags(ir.OpMul, ir.FlagNUW, f.B.ZExt(fill, wide), ones)
	}
	return f.Reinterpret(fill, t)
}

// NewConstant makes a private constant variable. It is detached, since workers may not change the module: whoever
// installs the body adds it.
func NewConstant(name string, contents *ir.Value, align int) *ir.Variable {
	v := ir.NewVariable(name, contents.Type())
	v.SetInitializer(contents)
	v.Linkage, v.UnnamedAddr, v.Immutable, v.Align = ir.LinkagePrivate, ir.GlobalUnnamedAddr, true, align
	return v
}
