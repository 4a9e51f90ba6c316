package vector

import "github.com/lathe-ir/lathe/ir"

// A front end asks for a 32 by 32-bit product in 64-bit lanes by clearing the high half of each factor. An optimiser may
// turn that mask into a shuffle or an "and" on lanes of another width, where a count of leading zeros loses track of it.
// So this file also tracks which 32-bit parts of a vector are zero.

// partSet is a set of the first 32-bit parts of a vector.
type partSet uint16

const (
	maxParts         = 16
	oddParts partSet = 0xaaaa
)

// partsOf returns the parts of a vector of integers, if a partSet holds them all, and how many a lane has.
func partsOf(t *ir.Type) (all partSet, each int) {
	if !t.IsVector() || t.Elem() != ir.I32 && t.Elem() != ir.I64 || t.Bits() > 32*maxParts {
		return 0, 0
	}
	return 1<<(t.Bits()/32) - 1, t.Elem().Bits() / 32
}

// zeroParts returns the parts of v that are known to be zero or poison.
func (l *knowledge) zeroParts(v *ir.Value) (zeros partSet) {
	all, each := partsOf(v.Type())
	switch {
	case all == 0 || v.IsZero():
		return all
	case !v.IsConstant():
		f := &l.entry(v).facts
		if each == 2 && f.zeros >= 32 {
			return f.zeroParts | all&oddParts
		}
		return f.zeroParts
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

// computeZeroParts records which parts of an instruction's result are zero.
func (l *knowledge) computeZeroParts(inst *ir.Instruction) {
	all, each := partsOf(inst.Type())
	if all == 0 {
		return
	}
	var f laneFacts
	lane := partSet(1)<<each - 1
	switch inst.Opcode() {
	case ir.OpBitCast:
		f.zeroParts = l.zeroParts(inst.Operand(0))
	case ir.OpAnd:
		f.zeroParts = l.zeroParts(inst.Operand(0)) | l.zeroParts(inst.Operand(1))
	case ir.OpInsertElement:
		if i, known := constantIndex(inst.Operand(2), inst.Type()); known {
			f.zeroParts = l.zeroParts(inst.Operand(0)) &^ (lane << (i * each))
		}
	case ir.OpShuffleVector:
		sources, n := [...]partSet{l.zeroParts(inst.Operand(0)), l.zeroParts(inst.Operand(1))}, int32(inst.Operand(0).Type().Len())
		for i, from := range inst.Mask() {
			if from >= 0 {
				f.zeroParts |= (sources[from/n] >> (int(from%n) * each) & lane) << (i * each)
			}
		}
	}
	if each == 2 && all&oddParts&^f.zeroParts == 0 {
		f.zeros = 32
	}
	l.addFacts(&inst.Value, f)
}
