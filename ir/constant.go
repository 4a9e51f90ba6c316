package ir

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"sync/atomic"
)

// A Constant is a value fixed at link time. Its operands are constants and globals.
// Constants are not uniqued: compare them with [SameValue].
type Constant struct {
	User
	bits   uint64 // an integer's low word, sign-extended if it is narrower; a float's low word
	detail *constantDetail
}

// constantDetail holds what most constants do without.
type constantDetail struct {
	words   []uint64 // of an integer or float wider than 64 bits
	data    []byte
	source  *Type
	flags   Flags
	inRange *[2]int64
	mask    []int32
	block   *Block
}

func newConstant(kind ValueKind, t *Type, operands ...*Value) *Constant {
	c := &Constant{User: User{Value: Value{typ: t, kind: kind}}}
	if len(operands) > 0 {
		c.adoptOperands(make([]Use, len(operands)))
		for i, v := range operands {
			if c.ops[i].value = v; v != nil {
				c.state |= v.state & hasUseList
			}
		}
	}
	return c
}

// splatIfVector returns scalar in every lane of t, or scalar itself if t is no vector.
func splatIfVector(t *Type, scalar *Constant) *Value {
	if t.IsVector() {
		return ConstSplat(t, &scalar.Value)
	}
	return &scalar.Value
}

func signExtend(x uint64, width int32) uint64 {
	shift := uint(64 - min(width, 64))
	return uint64(int64(x<<shift) >> shift)
}

// ConstInt returns the integer x, truncated or sign-extended to type t. For a vector type it returns a splat.
func ConstInt(t *Type, x int64) *Value {
	scalar := t.Scalar()
	if scalar.bits > 64 {
		words := slices.Repeat([]uint64{uint64(x >> 63)}, int(scalar.bits+63)/64)
		words[0] = uint64(x)
		return ConstWords(t, words)
	}
	c := newConstant(KindInt, scalar)
	c.bits = signExtend(uint64(x), scalar.bits)
	return splatIfVector(t, c)
}

// ConstBool returns true or false as an i1.
func ConstBool(x bool) *Value {
	if x {
		return &constantTrue.Value
	}
	return Zero(I1)
}

var constantTrue = Constant{User: User{Value: Value{typ: I1, kind: KindInt}}, bits: math.MaxUint64}

// ConstWords returns the integer or float of type t whose bits are words, least significant first,
// truncated or zero-extended. For a vector type it returns a splat.
func ConstWords(t *Type, words []uint64) *Value {
	scalar := t.Scalar()
	c := newConstant(KindFloat, scalar)
	top := uint64(math.MaxUint64) >> (-scalar.bits & 63)
	if scalar.bits > 64 {
		own := make([]uint64, (scalar.bits+63)/64)
		copy(own, words)
		own[len(own)-1] &= top
		c.bits, c.detail = own[0], &constantDetail{words: own}
	} else if len(words) > 0 {
		c.bits = words[0] & top
	}
	if scalar.kind == TypeInt {
		c.kind, c.bits = KindInt, signExtend(c.bits, scalar.bits)
		if c.detail != nil && !c.extendsWith(uint64(int64(c.bits)>>63)) {
			c.state |= beyondInt64
		}
	}
	return splatIfVector(t, c)
}

// ConstBigInt returns the integer x modulo the width of t. For a vector type it returns a splat.
func ConstBigInt(t *Type, x *big.Int) *Value {
	words := make([]uint64, (t.Scalar().bits+63)/64)
	mask := new(big.Int).Lsh(big.NewInt(1), uint(64*len(words)))
	mask.Sub(mask, big.NewInt(1))
	raw := mask.And(mask, x).FillBytes(make([]byte, 8*len(words)))
	for i := range words {
		words[i] = binary.BigEndian.Uint64(raw[len(raw)-8*i-8:])
	}
	return ConstWords(t, words)
}

// ConstFloatBits returns the float of type t with the given bit pattern. The high word matters only
// for formats wider than 64 bits. For a vector type it returns a splat.
func ConstFloatBits(t *Type, low, high uint64) *Value { return ConstWords(t, []uint64{low, high}) }

// Zero returns the value of type t whose bits are all zero: 0, 0.0, null, none or zeroinitializer.
func Zero(t *Type) *Value {
	if v := t.zero.Load(); v != nil {
		return v
	}
	switch {
	case t.IsInt() || t.IsFloat():
		t.zero.Store(ConstWords(t, nil))
	case t.IsPointer():
		return cachedConstant(&t.zero, KindNull, t)
	case t.kind == TypeToken:
		return cachedConstant(&t.zero, KindNone, t)
	}
	return cachedConstant(&t.zero, KindZero, t)
}

// Undef returns undef of type t.
func Undef(t *Type) *Value { return cachedConstant(&t.undef, KindUndef, t) }

// Poison returns poison of type t.
func Poison(t *Type) *Value { return cachedConstant(&t.poison, KindPoison, t) }

func cachedConstant(slot *atomic.Pointer[Value], kind ValueKind, t *Type) *Value {
	if slot.Load() == nil {
		slot.CompareAndSwap(nil, &newConstant(kind, t).Value)
	}
	return slot.Load()
}

// IsDataElement reports whether arrays and vectors of t can be made with [ConstData].
func IsDataElement(t *Type) bool {
	return (t.IsInt() || t.IsFloat()) && (t.bits == 8 || t.bits == 16 || t.bits == 32 || t.bits == 64)
}

// ConstData returns the array or vector of type t whose elements are packed, little-endian, in data.
// It keeps data, which must not change afterwards.
func ConstData(t *Type, data []byte) *Value {
	both := &struct {
		Constant
		own constantDetail
	}{}
	both.typ, both.kind, both.detail, both.own.data = t, KindData, &both.own, data
	return &both.Value
}

// ConstString returns the bytes of s as an array of i8. It adds no terminating zero.
func ConstString(s string) *Value { return ConstData(ArrayType(len(s), I8), []byte(s)) }

// ConstAggregate returns the struct, array or vector of type t with the given elements.
func ConstAggregate(t *Type, elements ...*Value) *Value {
	return &newConstant(KindAggregate, t, elements...).Value
}

// ConstSplat returns the vector of type t with element in every lane.
func ConstSplat(t *Type, element *Value) *Value { return &newConstant(KindSplat, t, element).Value }

// ConstExpr returns a constant expression of type t, unfolded: a cast, a binary operation,
// extractelement or insertelement.
func ConstExpr(op Opcode, t *Type, flags Flags, operands ...*Value) *Value {
	c := newConstant(KindExpr, t, operands...)
	c.op, c.detail = op, &constantDetail{flags: flags}
	return &c.Value
}

// ConstCompare returns a constant icmp or fcmp. Only IR from LLVM 18 and older has these.
func ConstCompare(p Predicate, x, y *Value) *Value {
	v := ConstExpr(p.Opcode(), x.typ.WithScalar(I1), 0, x, y)
	v.sub = uint8(p)
	return v
}

// ConstShuffle returns a constant shufflevector.
func ConstShuffle(x, y *Value, mask []int32) *Value {
	v := ConstExpr(OpShuffleVector, shuffleType(x.typ, len(mask)), 0, x, y)
	v.AsConstant().detail.mask = slices.Clone(mask)
	return v
}

// ConstGEP returns a constant getelementptr.
func ConstGEP(source *Type, flags Flags, base *Value, indices ...*Value) *Value {
	v := ConstExpr(OpGetElementPtr, GEPType(base, indices), flags, append([]*Value{base}, indices...)...)
	v.AsConstant().detail.source = source
	return v
}

// GEPType returns the type of a getelementptr: a vector of pointers if any operand is a vector.
func GEPType(base *Value, indices []*Value) *Type {
	for _, index := range indices {
		if typeOf(index).IsVector() && !typeOf(base).IsVector() {
			return index.typ.WithScalar(typeOf(base))
		}
	}
	return typeOf(base)
}

// ConstDSOLocalEquivalent returns dso_local_equivalent of a function.
func ConstDSOLocalEquivalent(global *Value) *Value {
	return &newConstant(KindDSOLocalEquivalent, global.typ, global).Value
}

// ConstNoCFI returns no_cfi of a function.
func ConstNoCFI(global *Value) *Value { return &newConstant(KindNoCFI, global.typ, global).Value }

// ConstPtrAuth returns a signed pointer. Its operands are the pointer, the key and, optionally,
// the discriminators and the deactivation symbol.
func ConstPtrAuth(operands ...*Value) *Value {
	return &newConstant(KindPtrAuth, operands[0].typ, operands...).Value
}

// IntValue returns the sign-extended value of a scalar integer constant that fits an int64.
// So i1 true is -1.
func (v *Value) IntValue() (int64, bool) {
	if v.kind != KindInt {
		return 0, false
	}
	return int64(downcast[Constant](v, true).bits), v.state&beyondInt64 == 0
}

// UintValue returns the zero-extended value of a scalar integer constant that fits a uint64.
func (v *Value) UintValue() (uint64, bool) {
	if v.kind != KindInt {
		return 0, false
	}
	c := downcast[Constant](v, true)
	if c.detail != nil {
		return c.bits, c.extendsWith(0)
	}
	return c.bits & (math.MaxUint64 >> (-c.typ.bits & 63)), true
}

// extendsWith reports whether all the bits above the low word are those of fill.
func (c *Constant) extendsWith(fill uint64) bool {
	words := c.detail.words
	for _, w := range words[1 : len(words)-1] {
		if w != fill {
			return false
		}
	}
	return words[len(words)-1] == fill>>(-c.typ.bits&63)
}

// Word returns bits 64i to 64i+63 of an integer or float, zero-extended.
func (c *Constant) Word(i int) uint64 {
	switch {
	case c.detail != nil && i < len(c.detail.words):
		return c.detail.words[i]
	case i == 0:
		return c.bits & (math.MaxUint64 >> (-c.typ.bits & 63))
	}
	return 0
}

// BigUint returns the bits of an integer or float as an unsigned number.
func (c *Constant) BigUint() *big.Int {
	if c.detail == nil {
		return new(big.Int).SetUint64(c.Word(0))
	}
	var raw []byte
	for i := int(c.typ.bits-1) / 64; i >= 0; i-- {
		raw = binary.BigEndian.AppendUint64(raw, c.Word(i))
	}
	return new(big.Int).SetBytes(raw)
}

// BigInt returns an integer's signed value.
func (c *Constant) BigInt() *big.Int {
	x := c.BigUint()
	if x.Bit(int(c.typ.bits)-1) == 1 {
		x.Sub(x, new(big.Int).Lsh(big.NewInt(1), uint(c.typ.bits)))
	}
	return x
}

// FloatBits returns the bit pattern of a float. For x86_fp80, high holds the sign and exponent.
func (c *Constant) FloatBits() (low, high uint64) { return c.Word(0), c.Word(1) }

// Data returns the little-endian bytes of a [KindData] constant, which the caller must not change.
func (c *Constant) Data() []byte { return c.detail.data }

// Element returns field or element i of any struct, array or vector constant.
// It returns nil for an expression.
func (c *Constant) Element(i int) *Value {
	switch c.kind {
	case KindAggregate:
		return c.ops[i].value
	case KindSplat:
		return c.ops[0].value
	case KindZero:
		return Zero(c.typ.Member(i))
	case KindUndef:
		return Undef(c.typ.Member(i))
	case KindPoison:
		return Poison(c.typ.Member(i))
	case KindData:
		if c.typ.elem.IsInt() {
			return ConstInt(c.typ.elem, int64(c.elementBits(i)))
		}
		return ConstFloatBits(c.typ.elem, c.elementBits(i), 0)
	}
	return nil
}

func (c *Constant) elementBits(i int) uint64 {
	var word [8]byte
	size := int(c.typ.elem.bits / 8)
	copy(word[:], c.detail.data[i*size:(i+1)*size])
	return binary.LittleEndian.Uint64(word[:])
}

// SplatValue returns the constant that is in every lane of a constant vector, or nil.
func (v *Value) SplatValue() *Value {
	c := v.AsConstant()
	if c == nil || !v.typ.IsVector() || v.kind == KindExpr {
		return nil
	}
	first := c.Element(0)
	switch v.kind {
	case KindAggregate:
		for i := range c.ops {
			if !SameValue(first, c.ops[i].value) {
				return nil
			}
		}
	case KindData:
		data, size := c.detail.data, int(v.typ.elem.bits/8)
		if string(data[size:]) != string(data[:len(data)-size]) {
			return nil
		}
	}
	return first
}

// IsZero reports whether v is a constant whose bits are all zero.
func (v *Value) IsZero() bool {
	c := v.AsConstant()
	switch v.kind {
	case KindNull, KindZero, KindNone:
		return true
	case KindInt, KindFloat:
		return c.bits == 0 && (c.detail == nil || c.extendsWith(0))
	case KindData:
		return !slices.ContainsFunc(c.detail.data, func(b byte) bool { return b != 0 })
	case KindAggregate, KindSplat:
		return !slices.ContainsFunc(c.ops, func(u Use) bool { return !u.value.IsZero() })
	}
	return false
}

// SameValue reports whether x and y are one value, or equal constants.
func SameValue(x, y *Value) bool {
	if x == y {
		return true
	}
	return x.kind >= KindInt && sameConstant(x.AsConstant(), y.AsConstant())
}

func sameConstant(a, b *Constant) bool {
	if b == nil || a.typ != b.typ {
		return false
	}
	if a.kind == KindInt && a.detail == nil {
		return b.kind == KindInt && a.bits == b.bits
	}
	if a.kind != b.kind {
		return a.kind != KindExpr && b.kind != KindExpr && sameElements(a, b)
	}
	return a.bits == b.bits && a.op == b.op && a.sub == b.sub && a.detail.equal(b.detail) &&
		slices.EqualFunc(a.ops, b.ops, func(u, w Use) bool { return SameValue(u.value, w.value) })
}

// sameElements compares aggregates that are held in different forms.
func sameElements(a, b *Constant) bool {
	if !a.typ.IsAggregate() && !a.typ.IsVector() {
		return false
	}
	for i := range a.typ.Len() {
		if !SameValue(a.Element(i), b.Element(i)) {
			return false
		}
	}
	return true
}

func (d *constantDetail) equal(e *constantDetail) bool {
	if d == nil || e == nil {
		return d == e
	}
	return d.source == e.source && d.flags == e.flags && string(d.data) == string(e.data) &&
		slices.Equal(d.words, e.words) && slices.Equal(d.mask, e.mask) &&
		(d.inRange == e.inRange || d.inRange != nil && e.inRange != nil && *d.inRange == *e.inRange)
}

// Opcode returns an expression's operation.
func (c *Constant) Opcode() Opcode { return c.op }

// Flags returns an expression's flags.
func (c *Constant) Flags() Flags { return c.detail.flags }

// Predicate returns a constant comparison's predicate.
func (c *Constant) Predicate() Predicate { return Predicate(c.sub) }

// SourceType returns the type that a getelementptr expression indexes into.
func (c *Constant) SourceType() *Type { return c.detail.source }

// Mask returns a shufflevector expression's mask.
func (c *Constant) Mask() []int32 { return c.detail.mask }

// InRange returns the bounds of a getelementptr expression's inrange.
func (c *Constant) InRange() (start, end int64, ok bool) {
	if r := c.detail.inRange; r != nil {
		return r[0], r[1], true
	}
	return 0, 0, false
}

// SetInRange gives a newly made getelementptr expression its inrange.
func (c *Constant) SetInRange(start, end int64) { c.detail.inRange = &[2]int64{start, end} }
