package vector

import (
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// shapes says which form a vector type takes, and which operations the target has. It emits no code.
type shapes struct {
	*rewrite.Rewriter
	target  *Target
	answers *Answers
	scalars Scalars

	segmentBits, maxBits int
}

type vectorForm uint8

// The package comment describes the forms.
const (
	scattered vectorForm = iota
	packed
	wrapped
)

// maxLanes bounds the lanes of a register.
const maxLanes = 64

// Answers remembers what has been asked of one Target. The zero value is empty.
type Answers struct {
	selected map[vectorQuestion]bool
	pieces   map[*ir.Type][]*ir.Type
}

type vectorQuestion struct {
	op            rewrite.Operation
	result, first *ir.Type
}

func (l *shapes) formOf(t *ir.Type) vectorForm {
	switch elem := t.Elem(); {
	case t.Len() == 1 || l.maxBits == 0:
		return scattered
	case ir.IsDataElement(elem):
		return packed
	case elem.IsPointer() || elem.IsInt() && elem.Bits() < rewrite.WordBits:
		return wrapped
	}
	return scattered
}

// Holds reports whether the selector holds the vector type t as it is.
func (l *shapes) Holds(t *ir.Type) bool {
	return l.isRegister(t) || l.isPredicate(t) || l.isShort(t) || l.isExtra(t)
}

// PassesWhole reports whether functions take and return the vector type t as it is.
func (l *shapes) PassesWhole(t *ir.Type) bool { return l.isRegister(t) || l.isShort(t) }

// isRegister reports whether t fills a register of at least one segment.
func (l *shapes) isRegister(t *ir.Type) bool {
	size := t.Bits()
	return l.segmentBits <= size && size <= l.maxBits && isPowerOfTwo(size) && t.IsVector() && ir.IsDataElement(t.Elem())
}

// isShort reports whether t fills a register that is narrower than a segment.
func (l *shapes) isShort(t *ir.Type) bool {
	return t.Bits() < l.segmentBits && t.Bits() >= l.target.Widths[0] && isPowerOfTwo(t.Bits()) && t.IsVector() && ir.IsDataElement(t.Elem())
}

// isExtra reports whether t is one of the target's further types.
func (l *shapes) isExtra(t *ir.Type) bool { return slices.Contains(l.target.Extra, t) }

func (l *shapes) isPacked(t *ir.Type) bool { return t.IsVector() && l.formOf(t) == packed }

func (l *shapes) isMask(t *ir.Type) bool {
	return t.IsVector() && t.Elem() == ir.I1 && l.formOf(t) == wrapped
}

// inPredicates reports whether t is a mask whose pieces are predicates.
func (l *shapes) inPredicates(t *ir.Type) bool { return l.target.MaskLanes != 0 && l.isMask(t) }

func (l *shapes) isPredicate(t *ir.Type) bool {
	return l.inPredicates(t) && t.Len() <= l.target.MaskLanes && isPowerOfTwo(t.Len())
}

func (l *shapes) fillsLanes(t *ir.Type) bool { return l.isPacked(t) || t.Elem().IsPointer() }

func ceilPowerOfTwo(n int) int { return 1 << bits.Len(uint(n-1)) }

func isPowerOfTwo(n int) bool { return n&(n-1) == 0 }

// registerOf returns the type of the registers that hold n elements.
func (l *shapes) registerOf(n int, elem *ir.Type) *ir.Type {
	if elem == ir.I1 {
		return l.predicateOf(n)
	}
	return ir.VectorType(min(max(ceilPowerOfTwo(n)*elem.Bits(), l.segmentBits), l.maxBits)/elem.Bits(), elem)
}

func (l *shapes) segmentOf(elem *ir.Type) *ir.Type {
	return ir.VectorType(l.segmentBits/elem.Bits(), elem)
}

func (l *shapes) widestOf(elem *ir.Type) *ir.Type {
	return ir.VectorType(l.maxBits/elem.Bits(), elem)
}

func (l *shapes) registerFor(t *ir.Type) *ir.Type { return l.registerOf(t.Len(), t.Elem()) }

// predicateOf returns the type of the predicates that hold n lanes.
func (l *shapes) predicateOf(n int) *ir.Type {
	return ir.VectorType(min(max(2, ceilPowerOfTwo(n)), l.target.MaskLanes), ir.I1)
}

// lanesOf returns the vector of integers that has the size of t.
func lanesOf(t *ir.Type, width int) *ir.Type { return ir.VectorType(t.Bits()/width, ir.IntType(width)) }

// withWidth returns the vector of integers that has as many lanes as t.
func withWidth(t *ir.Type, width int) *ir.Type { return t.WithScalar(ir.IntType(width)) }

func halfOf(t *ir.Type) *ir.Type { return ir.VectorType(t.Len()/2, t.Elem()) }

// innerType returns the usual type of a wrapped vector's piece.
func (l *shapes) innerType(t *ir.Type) *ir.Type {
	switch elem := t.Elem(); {
	case elem.IsPointer():
		l.CheckType(elem)
		return withWidth(t, rewrite.WordBits)
	case elem == ir.I1:
		return withWidth(t, max(8, l.segmentBits/ceilPowerOfTwo(t.Len())))
	default:
		return t.WithScalar(rewrite.WordType(elem))
	}
}

// packedType returns t, or its piece's type if it is wrapped.
func (l *shapes) packedType(t *ir.Type) *ir.Type {
	if l.formOf(t) == wrapped {
		return l.innerType(t)
	}
	return t
}

// TypesOfPieces returns the types of the pieces that a phi of an illegal vector type gets.
func (l *shapes) TypesOfPieces(t *ir.Type) []*ir.Type {
	if types, known := l.answers.pieces[t]; known {
		return types
	}
	piece, count := t.Elem(), t.Len()
	switch form := l.formOf(t); {
	case form == wrapped && !l.inPredicates(t):
		piece, count = l.innerType(t), 1
	case form != scattered:
		piece = l.registerFor(t)
		count = (count + piece.Len() - 1) / piece.Len()
	}
	l.answers.pieces[t] = slices.Repeat([]*ir.Type{piece}, count)
	return l.answers.pieces[t]
}

// checkVectorLength refuses a vector so long that its code would be absurd.
func (l *shapes) checkVectorLength(t *ir.Type) {
	if t.IsVector() && t.Len() > rewrite.MaxAggregateParts {
		l.Fail("%s is too long: the limit is %d lanes", t, rewrite.MaxAggregateParts)
	}
}

func (l *shapes) index(i int) *ir.Value { return l.B.Int(ir.I64, int64(i)) }

// selectsVector reports whether the target takes an operation on exactly these types.
func (l *shapes) selectsVector(op rewrite.Operation, result, first *ir.Type) bool {
	question := vectorQuestion{op, result, first}
	answer, known := l.answers.selected[question]
	if !known {
		answer = l.target.Selects != nil && l.target.Selects(op.String(), result, first)
		l.answers.selected[question] = answer
	}
	return answer
}

// converts reports whether the target takes an operation from one segment to another.
func (l *shapes) converts(op rewrite.Operation, from, to *ir.Type) bool {
	return l.selectsVector(op, l.segmentOf(to), l.segmentOf(from))
}

// has reports whether the target takes an operation on registers of that element, at some size.
func (l *shapes) has(op rewrite.Operation, elem *ir.Type) bool { return l.converts(op, elem, elem) }

func (l *shapes) hasInternal(id rewrite.Internal, elem *ir.Type) bool {
	return l.has(rewrite.ByInternal(id), elem)
}

// convertedAtOnce returns how many of n lanes one instruction should convert, or zero if there is none.
func (l *shapes) convertedAtOnce(op rewrite.Operation, n int, from, to *ir.Type) int {
	wider := from
	if to.Bits() > from.Bits() {
		wider = to
	}
	for per := l.registerOf(n, wider).Len(); per*wider.Bits() >= l.segmentBits; per /= 2 {
		if l.selectsVector(op, ir.VectorType(per, to), ir.VectorType(per, from)) {
			return per
		}
	}
	return 0
}

func (l *shapes) selectsByPredicate(register *ir.Type) bool {
	return l.target.MaskLanes != 0 && l.selectsVector(rewrite.ByOpcode(ir.OpSelect), register, withWidth(register, 1))
}

func (l *shapes) hasSignBits() bool {
	return l.selectsVector(rewrite.ByInternal(rewrite.SignBits), ir.I32, l.segmentOf(ir.I8))
}

func (l *shapes) hasHighProducts(width int) bool {
	if width == 32 && !l.hasInternal(rewrite.UMulHigh, ir.I32) {
		return l.converts(rewrite.ByInternal(rewrite.UMulHalves), ir.I32, ir.I64)
	}
	return width <= 32 && l.hasInternal(rewrite.UMulHigh, ir.I16) && l.hasInternal(rewrite.SMulHigh, ir.I16)
}

func (l *shapes) sumsBytes() bool {
	return l.converts(rewrite.ByInternal(rewrite.SumDifferences), ir.I8, ir.I64)
}

// permutes reports whether lanes of t should cross segments freely. More than two segments are never worth aligning.
func (l *shapes) permutes(t *ir.Type) bool {
	return t.Bits() > 2*l.segmentBits || l.target.PermutesBits != 0 && t.Elem().Bits() >= l.target.PermutesBits
}
