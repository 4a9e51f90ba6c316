package analysis

import (
	"iter"

	"github.com/lathe-ir/lathe/ir"
)

// IsSum reports whether inst adds its operands, as an or of disjoint bits does too.
func IsSum(inst *ir.Instruction) bool {
	return inst.Opcode() == ir.OpAdd || inst.Opcode() == ir.OpOr && inst.Flags().Has(ir.FlagDisjoint)
}

// Terms yields what a scalar getelementptr adds to its base: each variable index with its stride, and
// last a nil index with the sum of the constant offsets.
func Terms(layout *ir.DataLayout, gep *ir.Instruction) iter.Seq2[*ir.Value, int64] {
	return func(yield func(*ir.Value, int64) bool) {
		typ, offset := gep.SourceType(), int64(0)
		for i := 1; i < gep.NumOperands(); i++ {
			index := gep.Operand(i)
			number, isConstant := index.IntValue()
			if i > 1 {
				if typ.IsStruct() {
					offset += layout.FieldOffset(typ, int(number))
					typ = typ.Fields()[number]
					continue
				}
				typ = typ.Elem()
			}
			if stride := layout.AllocSize(typ); isConstant {
				offset += number * stride
			} else if !yield(index, stride) {
				return
			}
		}
		yield(nil, offset)
	}
}

// ConstantOffset returns what a scalar getelementptr adds, if that is constant.
func ConstantOffset(layout *ir.DataLayout, gep *ir.Instruction) (int64, bool) {
	if gep.SourceType() == ir.I8 && gep.NumOperands() == 2 {
		return gep.Operand(1).IntValue()
	}
	for index, offset := range Terms(layout, gep) {
		return offset, index == nil && !gep.Type().IsVector()
	}
	return 0, false
}

// longestChain bounds a walk from a pointer to its base. Unreachable code may even form a cycle.
const longestChain = 24

// StripOffsets returns the pointer from which another lies at a constant offset.
func StripOffsets(layout *ir.DataLayout, pointer *ir.Value) (root *ir.Value, offset int64) {
	for range longestChain {
		gep := pointer.AsInstruction()
		if gep == nil || gep.Opcode() != ir.OpGetElementPtr {
			break
		}
		step, ok := ConstantOffset(layout, gep)
		if !ok {
			break
		}
		pointer, offset = gep.Pointer(), offset+step
	}
	if kind := pointer.Kind(); kind == ir.KindExpr || kind == ir.KindAlias {
		base, more := pointer.StripAndAccumulateConstantOffsets(layout, true)
		pointer, offset = base, offset+more
	}
	if t := pointer.Type(); t != ir.Ptr && offset != 0 {
		offset = SignExtend(uint64(offset), min(layout.IndexBits(t.AddrSpace()), 64))
	}
	return pointer, offset
}

// Term is an index of an address, times its stride in bytes. A narrow index is extended to 64 bits first.
type Term struct {
	Index    *ir.Value
	Stride   int64
	Unsigned bool
}

// Address is a pointer as a base, a constant offset and a few scaled indices. The sum wraps at 64 bits.
type Address struct {
	Base   *ir.Value
	Offset int64
	terms  [4]Term
	count  int
}

// Terms returns the scaled indices. No two have the same index.
func (a *Address) Terms() []Term { return a.terms[:a.count] }

// Decompose looks through the getelementptrs that lead to a pointer, and the constants in their indices.
func Decompose(layout *ir.DataLayout, pointer *ir.Value) Address {
	var a Address
	for range longestChain {
		var offset int64
		a.Base, offset = StripOffsets(layout, pointer)
		a.Offset += offset
		gep := a.Base.AsInstruction()
		if gep == nil || gep.Opcode() != ir.OpGetElementPtr || gep.Type().IsVector() || layout.IndexBits(gep.Type().AddrSpace()) != 64 {
			break
		}
		before := a
		for index, stride := range Terms(layout, gep) {
			if index == nil {
				a.Offset += stride
			} else if index.Type().Bits() > 64 || !a.add(a.peel(Term{Index: index, Stride: stride})) {
				return before
			}
		}
		a.Base, pointer = gep.Pointer(), gep.Pointer()
	}
	return a
}

// peel moves the constants of an index into the offset and the stride, as far as no wrapping can tell the difference.
func (a *Address) peel(t Term) Term {
	const deepest = 5
	for range deepest {
		inst := t.Index.AsInstruction()
		if inst == nil {
			break
		}
		op, flags := inst.Opcode(), inst.Flags()
		if op == ir.OpZExt || op == ir.OpSExt && !t.Unsigned {
			t.Index, t.Unsigned = inst.Operand(0), op == ir.OpZExt && !flags.Has(ir.FlagNNeg)
			continue
		}
		if !op.IsBinary() || inst.Operand(1).Kind() != ir.KindInt {
			break
		}
		c, _ := inst.Operand(1).IntValue()
		exact := inst.Type() == ir.I64 || flags.Has(ir.FlagDisjoint) || flags.Has(ir.FlagNSW) && !t.Unsigned || flags.Has(ir.FlagNUW) && t.Unsigned
		if t.Unsigned {
			c &= int64(Mask(inst.Type().Bits()))
		}
		switch {
		case exact && IsSum(inst):
			a.Offset += c * t.Stride
		case exact && op == ir.OpMul:
			t.Stride *= c
		case exact && op == ir.OpShl && uint64(c) < uint64(inst.Type().Bits()):
			t.Stride <<= uint(c)
		default:
			return t
		}
		t.Index = inst.Operand(0)
	}
	return t
}

func (a *Address) add(t Term) bool {
	for i := range a.Terms() {
		if old := &a.terms[i]; old.Index == t.Index && old.Unsigned == t.Unsigned {
			if old.Stride += t.Stride; old.Stride == 0 {
				a.count--
				*old = a.terms[a.count]
			}
			return true
		}
	}
	if a.count == len(a.terms) {
		return false
	}
	a.terms[a.count] = t
	a.count++
	return true
}

// Minus returns a less b, with no base, if they have the same base.
func (a Address) Minus(b *Address) (difference Address, ok bool) {
	if a.Base != b.Base {
		return Address{}, false
	}
	for _, t := range b.Terms() {
		if t.Stride = -t.Stride; !a.add(t) {
			return Address{}, false
		}
	}
	a.Base, a.Offset = nil, a.Offset-b.Offset
	return a, true
}

// span returns the facts of the offset and the terms together.
func (a *Address) span() Facts {
	sum := Exactly(uint64(a.Offset), 64)
	for _, t := range a.Terms() {
		index, stride := Known(t.Index), Exactly(uint64(t.Stride), 64)
		if index.Width < 64 && t.Unsigned {
			index = convert(ir.OpZExt, 0, &index, 64)
		} else if index.Width < 64 {
			index = convert(ir.OpSExt, 0, &index, 64)
		}
		product := Binary(ir.OpMul, 0, &index, &stride)
		sum = Binary(ir.OpAdd, 0, &sum, &product)
	}
	return sum
}

// AlignAt returns the alignment that is left at an offset from an aligned address.
func AlignAt(align int, offset int64) int {
	offset |= int64(max(align, 1))
	return int(offset & -offset)
}
