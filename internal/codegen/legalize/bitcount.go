package legalize

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// bitOperation expands ctlz, cttz, ctpop, bswap or bitreverse.
func (l *intIntrinsics) bitOperation(id ir.Intrinsic, args []*ir.Value) *ir.Value {
	x, width := args[0], rewrite.WidthOf(args[0])
	switch isVector := x.Type().IsVector(); {
	case id == ir.IntrinsicBswap && width == 16:
		return l.CallIntrinsic(ir.IntrinsicFshl, x.Type(), x, x, l.Constant(x, 8))
	case width == 32 || width == rewrite.WordBits || isVector && (width == 8 || width == 16):
		return l.bitOperationByMasks(id, x)
	case isVector:
		return nil
	case width%rewrite.WordBits == 0:
		return l.bitOperationByWords(id, x)
	}
	t := ir.I32
	if width > 32 {
		t = ir.IntType(l.NumWords(x.Type()) * rewrite.WordBits)
	}
	v, spare := l.ZExt(x, t), t.Bits()-width
	switch id {
	case ir.IntrinsicCtlz: // a set bit beside the number stops the count
		v = l.CallIntrinsic(id, t, l.Or(l.Shl(v, spare), l.Bit(t, spare-1)), l.Boolean(true))
	case ir.IntrinsicCttz:
		v = l.CallIntrinsic(id, t, l.Or(v, l.Bit(t, width)), l.Boolean(true))
	case ir.IntrinsicCtpop:
		v = l.CallIntrinsic(id, t, v)
	default:
		v = l.LShr(l.CallIntrinsic(id, t, v), spare)
	}
	return l.ZExt(v, x.Type())
}

// testOneBit rewrites the only user of a ctpop, if that compares the count with one, so that it needs no count. It
// reports whether it did.
func (l *intIntrinsics) testOneBit(count *ir.Instruction) bool {
	if t := count.Type(); t != ir.I32 && t != ir.I64 || !count.HasOneUse() {
		return false
	}
	test, x := count.FirstUse().User().AsInstruction(), count.Arg(0)
	if test.Opcode() != ir.OpICmp {
		return false
	}
	n, _ := test.Operand(1).IntValue()
	p := test.Predicate()
	exactly := p.IsEquality() && n == 1
	if !exactly && (p != ir.IntULT || n != 2) && (p != ir.IntUGT || n != 1) {
		return false
	}
	// Subtracting one flips the lowest set bit and all below it.
	less := l.Add(x, l.Constant(x, -1))
	left, right, holds := l.And(x, less), ir.Zero(x.Type()), ir.IntEQ
	if exactly {
		left, right, holds = l.Xor(x, less), less, ir.IntUGT
	}
	if p == ir.IntNE || p == ir.IntUGT {
		holds = holds.Inverse()
	}
	test.SetOperand(0, left)
	test.SetOperand(1, right)
	test.SetPredicate(holds)
	test.SetFlags(0)
	return true
}

func (l *intIntrinsics) bitOperationByWords(id ir.Intrinsic, x *ir.Value) *ir.Value {
	words := l.CopyOf(l.Pieces(x))
	count := ir.Zero(ir.I64)
	switch id {
	case ir.IntrinsicCtpop:
		for _, word := range words {
			count = l.Add(count, l.CallIntrinsic(id, ir.I64, word))
		}
	case ir.IntrinsicCtlz, ir.IntrinsicCttz:
		if id == ir.IntrinsicCttz {
			slices.Reverse(words)
		}
		count = l.Constant(count, int64(rewrite.WidthOf(x)))
		for i, word := range words {
			here := l.Add(l.CallIntrinsic(id, ir.I64, word, l.Boolean(true)), l.Constant(word, int64((len(words)-1-i)*rewrite.WordBits)))
			count = l.Choose(l.CompareWith(ir.IntNE, word, 0), here, count)
		}
	default:
		slices.Reverse(words)
		for i, word := range words {
			words[i] = l.CallIntrinsic(id, ir.I64, word)
		}
		return l.Compose(x.Type(), words...)
	}
	return l.ZExt(count, x.Type())
}

// alternating returns the mask of every other run of n bits, from the lowest.
func (l *intIntrinsics) alternating(x *ir.Value, n int) *ir.Value {
	return l.Constant(x, int64(^uint64(0)/(1<<n+1)))
}

// swapRuns exchanges neighbouring runs of bits, for each length from the longest to the shortest.
func (l *intIntrinsics) swapRuns(x *ir.Value, longest, shortest int) *ir.Value {
	for n := longest; n >= shortest; n /= 2 {
		mask := l.alternating(x, n)
		x = l.Or(l.And(l.LShr(x, n), mask), l.Shl(l.And(x, mask), n))
	}
	return x
}

func (l *intIntrinsics) bitOperationByMasks(id ir.Intrinsic, x *ir.Value) *ir.Value {
	t, width := x.Type(), rewrite.WidthOf(x)
	switch id {
	case ir.IntrinsicBswap:
		return l.swapRuns(x, width/2, 8)
	case ir.IntrinsicBitReverse:
		if width > 8 {
			x = l.CallIntrinsic(ir.IntrinsicBswap, t, x)
		}
		return l.swapRuns(x, 4, 1)
	case ir.IntrinsicCtlz:
		for n := 1; n < width; n *= 2 {
			x = l.Or(x, l.LShr(x, n))
		}
		return l.CallIntrinsic(ir.IntrinsicCtpop, t, l.Not(x))
	case ir.IntrinsicCttz:
		return l.CallIntrinsic(ir.IntrinsicCtpop, t, l.And(l.Not(x), l.Add(x, l.Constant(x, -1))))
	}
	x = l.Sub(x, l.And(l.LShr(x, 1), l.alternating(x, 1)))
	x = l.Add(l.And(x, l.alternating(x, 2)), l.And(l.LShr(x, 2), l.alternating(x, 2)))
	x = l.And(l.Add(x, l.LShr(x, 4)), l.alternating(x, 4))
	if !t.IsVector() {
		return l.LShr(l.Mul(x, l.Constant(x, 0x0101010101010101)), width-8)
	}
	for n := 8; n < width; n *= 2 {
		x = l.Add(x, l.Shl(x, n))
	}
	return l.LShr(x, width-8)
}
