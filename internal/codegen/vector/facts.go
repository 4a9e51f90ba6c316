package vector

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
)

// knowledge is the side tables of one function: the known bits of each vector, and what it was made from.
type knowledge struct {
	shapes
	entries []vectorEntry // by value ID
	noted   []vectorNotes
	strict  bool // the function is strictfp
}

// laneFacts is the known bits of a vector. They are computed when the walk reaches an instruction, from
// those of its operands, since rewriting then hides where the value came from.
type laneFacts struct {
	// In every lane that is not poison, at least this many leading bits are zero, or equal the first.
	zeros, signs uint8
	// uniform says that every lane that is not poison is the same as the first.
	uniform bool
	// These parts are zero or poison.
	zeroParts partSet
}

// A vectorEntry is kept for every value of a function that has vectors, so it is small.
type vectorEntry struct {
	facts   laneFacts
	idiom   idiom
	movesTo table.Optional[int32] // the ID of an instruction just before which a scalar's work can be done
	notes   table.Optional[int32] // an index in knowledge.noted
}

// vectorNotes is what only a few values need.
type vectorNotes struct {
	x, y             *ir.Value // the idiom's operands, or what an extension extends
	xSigned, ySigned bool

	chain    table.Optional[int32] // an index in insertions.chains, for a deferred insertion
	signBits *ir.Value             // a call of SignBits on this register, which precedes all its uses
	lanes    *ir.Value             // the lanes of all ones or zeros that this mask was made from
	base     *ir.Value             // these addresses are the i64 base + x * scale
	scale    int64
	negates  *ir.Value       // the floats of which these are the negation
	splitFor *ir.Instruction // a value of an extra type has been split, for this instruction and in this block
	splitIn  *ir.Block
}

// meet returns the facts that are true of both.
func (f laneFacts) meet(g laneFacts) laneFacts {
	return laneFacts{zeros: min(f.zeros, g.zeros), signs: min(f.signs, g.signs)}
}

// entry returns the entry of v. The pointer is valid until the next call.
func (l *knowledge) entry(v *ir.Value) *vectorEntry {
	if v.ID() >= len(l.entries) {
		l.entries = rewrite.Extended(l.entries, l.Body.NumValues())
	}
	return &l.entries[v.ID()]
}

// notes returns the notes of v. The pointer is valid until the next call.
func (l *knowledge) notes(v *ir.Value) *vectorNotes {
	e := l.entry(v)
	if e.notes.IsNone() {
		e.notes = table.Some(int32(len(l.noted)))
		l.noted = append(l.noted, vectorNotes{})
	}
	return &l.noted[e.notes.Index()]
}

func (l *knowledge) factsOf(v *ir.Value) laneFacts {
	t := v.Type()
	switch {
	case !t.IsVector() || !t.Elem().IsInt() || rewrite.WidthOf(v) > rewrite.WordBits || v.IsUndefOrPoison():
		return laneFacts{}
	case !v.IsConstant():
		return l.entry(v).facts
	}
	var ones, changes uint64
	width, n := rewrite.WidthOf(v), t.Len()
	if v.Kind() != ir.KindData && v.Kind() != ir.KindAggregate {
		n = 1
	}
	for i := range n {
		x := signedBits(laneBits(v, i), width)
		ones, changes = ones|laneBits(v, i), changes|uint64(x^x>>63)
	}
	_, uniform := splatBits(v)
	uniform = uniform && (v.Kind() != ir.KindAggregate || !v.AsConstant().Operand(0).IsUndefOrPoison())
	return laneFacts{zeros: uint8(width - bits.Len64(ones)), signs: uint8(width - bits.Len64(changes)), uniform: uniform}
}

// scalarFacts returns what holds for a lane that is given x.
func scalarFacts(x *ir.Value) laneFacts {
	if source, _ := operandsIf(x, rewrite.ByOpcode(ir.OpZExt)); source != nil {
		spare := uint8(rewrite.WidthOf(x) - rewrite.WidthOf(source))
		return laneFacts{zeros: spare, signs: spare}
	}
	if source, _ := operandsIf(x, rewrite.ByOpcode(ir.OpSExt)); source != nil {
		return laneFacts{signs: uint8(rewrite.WidthOf(x) - rewrite.WidthOf(source) + 1)}
	}
	return laneFacts{}
}

// addFacts adds to what is known of the lanes of v.
func (l *knowledge) addFacts(v *ir.Value, more laneFacts) {
	if v.IsConstant() || !v.Type().IsVector() {
		return
	}
	f := &l.entry(v).facts
	f.zeros, f.uniform = max(f.zeros, more.zeros), f.uniform || more.uniform
	f.signs, f.zeroParts = max(f.signs, more.signs, f.zeros), f.zeroParts|more.zeroParts
}

// computeFacts records the known bits of an instruction's result.
func (l *knowledge) computeFacts(inst *ir.Instruction) {
	t := inst.Type()
	if !t.IsVector() || !t.Elem().IsInt() || t.Elem().Bits() > rewrite.WordBits || inst.Opcode() == ir.OpLoad || inst.NumOperands() < 1 {
		return
	}
	width := t.Elem().Bits()
	x, y := l.factsOf(inst.Operand(0)), laneFacts{uniform: true}
	if inst.NumOperands() > 1 {
		y = l.factsOf(inst.Operand(1))
	}
	op := inst.Opcode()
	zeros, signs := l.leadingBits(inst, x, y)
	uniform := x.uniform && y.uniform && (op.IsBinary() || op.IsCast() && op != ir.OpBitCast)
	if op == ir.OpShuffleVector {
		uniform = isSplatMask(inst.Mask())
	}
	l.addFacts(&inst.Value, laneFacts{zeros: uint8(max(0, min(zeros, width))), signs: uint8(max(0, min(signs, width))), uniform: uniform})
	l.computeZeroParts(inst)
}

func isSplatMask(mask []int32) bool {
	for _, from := range mask {
		if from < 0 || from != mask[0] {
			return false
		}
	}
	return true
}

// leadingBits returns the zeros and signs of a result, which may be out of range.
func (l *knowledge) leadingBits(inst *ir.Instruction, x, y laneFacts) (zeros, signs int) {
	width, both := rewrite.WidthOf(&inst.Value), x.meet(y)
	xZeros, xSigns, yZeros := int(x.zeros), max(1, int(x.signs)), int(y.zeros)
	grown := width - rewrite.WidthOf(inst.Operand(0))
	switch op := inst.Opcode(); op {
	case ir.OpZExt:
		return xZeros + grown, 0
	case ir.OpSExt, ir.OpTrunc:
		if xZeros == 0 {
			return 0, xSigns + grown
		}
		return xZeros + grown, xSigns + grown
	case ir.OpAnd:
		return max(xZeros, yZeros), int(both.signs)
	case ir.OpAdd:
		return int(both.zeros) - 1, int(both.signs) - 1
	case ir.OpSub:
		return 0, int(both.signs) - 1
	case ir.OpMul:
		return xZeros + yZeros - width, xSigns + int(y.signs) - width - 1
	case ir.OpUDiv:
		return xZeros, 0
	case ir.OpURem:
		return yZeros, 0
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		count, known := splatBits(inst.Operand(1))
		n := int(min(count, rewrite.WordBits))
		switch {
		case op == ir.OpLShr:
			return xZeros + n, 0
		case op == ir.OpAShr:
			return xZeros, xSigns + n
		case known:
			return xZeros - n, xSigns - n
		}
	case ir.OpSelect:
		both = y.meet(l.factsOf(inst.Operand(2)))
		return int(both.zeros), int(both.signs)
	case ir.OpShuffleVector:
		if inst.Operand(1).Kind() == ir.KindPoison {
			return xZeros, xSigns
		}
		return int(both.zeros), int(both.signs)
	case ir.OpInsertElement:
		if both = scalarFacts(inst.Operand(1)); inst.Operand(0).Kind() != ir.KindPoison {
			both = both.meet(x)
		}
		return int(both.zeros), int(both.signs)
	case ir.OpOr, ir.OpXor:
		return int(both.zeros), int(both.signs)
	case ir.OpCall:
		switch inst.Intrinsic() {
		case ir.IntrinsicUMin:
			return max(xZeros, yZeros), 0
		case ir.IntrinsicUSubSat:
			return xZeros, 0
		case ir.IntrinsicAbs:
			return xSigns - 1, 0
		case ir.IntrinsicUMax, ir.IntrinsicSMin, ir.IntrinsicSMax:
			return int(both.zeros), int(both.signs)
		}
	}
	return 0, 0
}

// knownLanes returns the lanes that a mask was made from, or nil.
func (l *knowledge) knownLanes(mask *ir.Value) *ir.Value {
	if mask = l.Resolve(mask); mask.IsConstant() || l.entry(mask).notes.IsNone() || l.notes(mask).lanes == nil {
		return nil
	}
	return l.Resolve(l.notes(mask).lanes)
}

// isStrictFloat reports whether the exceptions and the rounding mode of inst can be seen, so that it
// must be neither padded nor expanded.
func (l *knowledge) isStrictFloat(inst *ir.Instruction) bool {
	return l.strict && (inst.Type().Scalar().IsFloat() || inst.Operand(0).Type().Scalar().IsFloat())
}
