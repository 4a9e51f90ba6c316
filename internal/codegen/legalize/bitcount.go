package legalize

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// bitOperation expands ctlz, cttz, ctpop, bswap or bitreverse.
func (l *Legalizer) bitOperation(id ir.Intrinsic, args []*ir.Value) *ir.Value {
	x, width := args[0], widthOf(args[0])
	switch isVector := x.Type().IsVector(); {
	case id == ir.IntrinsicBswap && width == 16:
		return l.intrinsic(ir.IntrinsicFshl, x.Type(), x, x, l.constant(x, 8))
	case width == 32 || width == wordBits || isVector && (width == 8 || width == 16):
		return l.bitOperationByMasks(id, x)
	case isVector:
		return nil
	case width%wordBits == 0:
		return l.bitOperationByWords(id, x)
	}
	t := ir.I32
	if width > 32 {
		t = ir.IntType(l.numWords(x.Type()) * wordBits)
	}
	v, spare := l.zext(x, t), t.Bits()-width
	switch id {
	case ir.IntrinsicCtlz: // a set bit beside the number stops the count
		v = l.intrinsic(id, t, l.or(l.shl(v, spare), l.bit(t, spare-1)), l.boolean(true))
	case ir.IntrinsicCttz:
		v = l.intrinsic(id, t, l.or(v, l.bit(t, width)), l.boolean(true))
	case ir.IntrinsicCtpop:
		v = l.intrinsic(id, t, v)
	default:
		v = l.lshr(l.intrinsic(id, t, v), spare)
	}
	return l.zext(v, x.Type())
}

func (l *Legalizer) bitOperationByWords(id ir.Intrinsic, x *ir.Value) *ir.Value {
	words := l.copyOf(l.pieces(x))
	count := ir.Zero(ir.I64)
	switch id {
	case ir.IntrinsicCtpop:
		for _, word := range words {
			count = l.add(count, l.intrinsic(id, ir.I64, word))
		}
	case ir.IntrinsicCtlz, ir.IntrinsicCttz:
		if id == ir.IntrinsicCttz {
			slices.Reverse(words)
		}
		count = l.constant(count, int64(widthOf(x)))
		for i, word := range words {
			here := l.add(l.intrinsic(id, ir.I64, word, l.boolean(true)), l.constant(word, int64((len(words)-1-i)*wordBits)))
			count = l.choose(l.compareWith(ir.IntNE, word, 0), here, count)
		}
	default:
		slices.Reverse(words)
		for i, word := range words {
			words[i] = l.intrinsic(id, ir.I64, word)
		}
		return l.compose(x.Type(), words...)
	}
	return l.zext(count, x.Type())
}

// alternating returns the mask of every other run of n bits, from the lowest.
func (l *Legalizer) alternating(x *ir.Value, n int) *ir.Value {
	return l.constant(x, int64(^uint64(0)/(1<<n+1)))
}

// swapRuns exchanges neighbouring runs of bits, for each length from the longest to the shortest.
func (l *Legalizer) swapRuns(x *ir.Value, longest, shortest int) *ir.Value {
	for n := longest; n >= shortest; n /= 2 {
		mask := l.alternating(x, n)
		x = l.or(l.and(l.lshr(x, n), mask), l.shl(l.and(x, mask), n))
	}
	return x
}

func (l *Legalizer) bitOperationByMasks(id ir.Intrinsic, x *ir.Value) *ir.Value {
	t, width := x.Type(), widthOf(x)
	switch id {
	case ir.IntrinsicBswap:
		return l.swapRuns(x, width/2, 8)
	case ir.IntrinsicBitReverse:
		if width > 8 {
			x = l.intrinsic(ir.IntrinsicBswap, t, x)
		}
		return l.swapRuns(x, 4, 1)
	case ir.IntrinsicCtlz:
		for n := 1; n < width; n *= 2 {
			x = l.or(x, l.lshr(x, n))
		}
		return l.intrinsic(ir.IntrinsicCtpop, t, l.not(x))
	case ir.IntrinsicCttz:
		return l.intrinsic(ir.IntrinsicCtpop, t, l.and(l.not(x), l.add(x, l.constant(x, -1))))
	}
	x = l.sub(x, l.and(l.lshr(x, 1), l.alternating(x, 1)))
	x = l.add(l.and(x, l.alternating(x, 2)), l.and(l.lshr(x, 2), l.alternating(x, 2)))
	x = l.and(l.add(x, l.lshr(x, 4)), l.alternating(x, 4))
	if !t.IsVector() {
		return l.lshr(l.mul(x, l.constant(x, 0x0101010101010101)), width-8)
	}
	for n := 8; n < width; n *= 2 {
		x = l.add(x, l.shl(x, n))
	}
	return l.lshr(x, width-8)
}
