package vector

import "github.com/lathe-ir/lathe/ir"

// Intrinsics ask for the product of the low halves of 64-bit lanes by clearing the high ones, which
// optimisers then spell with lanes of another width. So zeros are also followed by their place.

// dwords is a set of the first 32-bit parts of a vector.
type dwords uint16

const (
	maxDwords         = 16
	highDwords dwords = 0xaaaa
)

// dwordsOf returns the parts of a vector of integers, if they can all be followed, and how many a lane has.
func dwordsOf(t *ir.Type) (all dwords, each int) {
	if !t.IsVector() || t.Elem() != ir.I32 && t.Elem() != ir.I64 || t.Bits() > 32*maxDwords {
		return 0, 0
	}
	return 1<<(t.Bits()/32) - 1, t.Elem().Bits() / 32
}

// zeroDwords returns the parts of v that are known to be zero or poison.
func (l *Legalizer) zeroDwords(v *ir.Value) (zeros dwords) {
	all, each := dwordsOf(v.Type())
	switch {
	case all == 0 || v.IsZero():
		return all
	case !v.IsConstant():
		f := &l.entry(v).facts
		if each == 2 && f.zeros >= 32 {
			return f.zeroDwords | all&highDwords
		}
		return f.zeroDwords
	case v.Kind() != ir.KindData && v.Kind() != ir.KindAggregate:
		return 0
	}
	for i := range v.Type().Len() {
		if v.Kind() == ir.KindData && laneBits(v, i) == 0 || v.Kind() == ir.KindAggregate && v.AsConstant().Operand(i).IsZero() {
			zeros |= (1<<each - 1) << (i * each)
		}
	}
	return zeros
}

// learnZeroDwords works out those of an instruction's result.
func (l *Legalizer) learnZeroDwords(inst *ir.Instruction) {
	all, each := dwordsOf(inst.Type())
	if all == 0 {
		return
	}
	var f laneFacts
	lane := dwords(1)<<each - 1
	switch inst.Opcode() {
	case ir.OpBitCast:
		f.zeroDwords = l.zeroDwords(inst.Operand(0))
	case ir.OpAnd:
		f.zeroDwords = l.zeroDwords(inst.Operand(0)) | l.zeroDwords(inst.Operand(1))
	case ir.OpInsertElement:
		if i, known := constantIndex(inst.Operand(2), inst.Type()); known {
			f.zeroDwords = l.zeroDwords(inst.Operand(0)) &^ (lane << (i * each))
		}
	case ir.OpShuffleVector:
		sources, n := [...]dwords{l.zeroDwords(inst.Operand(0)), l.zeroDwords(inst.Operand(1))}, int32(inst.Operand(0).Type().Len())
		for i, from := range inst.Mask() {
			if from >= 0 {
				f.zeroDwords |= (sources[from/n] >> (int(from%n) * each) & lane) << (i * each)
			}
		}
	}
	if each == 2 && all&highDwords&^f.zeroDwords == 0 {
		f.zeros = 32
	}
	l.assume(&inst.Value, f)
}
