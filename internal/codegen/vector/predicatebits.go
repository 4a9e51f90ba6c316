package vector

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// This file moves the lanes of mask registers, by way of integers where a shuffle cannot.

// leastBits is the width of the narrowest integer that a predicate is moved to or from.
const leastBits = 8

// bitsOfPredicate returns an integer whose low bits are the lanes of a predicate.
func (l *shuffler) bitsOfPredicate(reg *ir.Value) *ir.Value {
	t := ir.IntType(max(leastBits, reg.Type().Len()))
	if reg.IsConstant() {
		var bits uint64
		for i := range reg.Type().Len() {
			bits |= laneBits(reg, i) << i
		}
		return l.B.Int(t, int64(bits))
	}
	reg = l.lowPart(reg, t.Bits())
	if bits, _ := operandsIf(reg, rewrite.ByOpcode(ir.OpBitCast)); bits != nil && bits.Type() == t {
		return bits
	}
	return l.Settle(l.B.BitCast(reg, t))
}

// predicateOfBits is the inverse of bitsOfPredicate, for an integer of any width.
func (l *shuffler) predicateOfBits(bits *ir.Value, t *ir.Type) *ir.Value {
	n := max(leastBits, t.Len())
	bits = l.ZExt(bits, ir.IntType(n))
	if known, ok := bits.UintValue(); ok {
		return l.constantPredicate(t, func(i int) bool { return known>>i&1 != 0 })
	}
	return l.lowPart(l.Settle(l.B.BitCast(bits, ir.VectorType(n, ir.I1))), t.Len())
}

func (l *shuffler) constantPredicate(t *ir.Type, on func(lane int) bool) *ir.Value {
	lanes := l.Values(t.Len())
	for i := range lanes {
		lanes[i] = l.Boolean(on(i))
	}
	return ir.ConstAggregate(t, lanes...)
}

// originOfLane follows a lane of a predicate back through the shuffles that split and joined it.
func originOfLane(ref laneRef) laneRef {
	for range maxLookBack {
		if ref.reg == nil || ref.reg.IsUndefOrPoison() {
			return laneRef{}
		}
		shuffle := ref.reg.AsInstruction()
		if shuffle == nil || shuffle.Opcode() != ir.OpShuffleVector {
			break
		}
		from, n := int(shuffle.Mask()[ref.lane]), shuffle.Operand(0).Type().Len()
		if from < 0 {
			return laneRef{}
		}
		ref = laneRef{shuffle.Operand(from / n), from % n}
	}
	return ref
}

// collectPredicate is collect for a predicate.
func (l *shuffler) collectPredicate(t *ir.Type, refs []laneRef) *ir.Value {
	first, isRun, hasConstant := -1, true, false
	for i := range refs {
		if refs[i] = originOfLane(refs[i]); refs[i].reg == nil {
			continue
		}
		if first < 0 {
			first = i
		}
		isRun = isRun && refs[i] == laneRef{refs[first].reg, refs[first].lane + i - first}
		hasConstant = hasConstant || refs[i].reg.IsConstant()
	}
	var storage [maxLanes]int32
	mask, n := storage[:len(refs)], len(refs)/2
	switch {
	case first < 0:
		return ir.Zero(t)
	case hasConstant:
	case isRun && refs[first].lane >= first:
		source, skipped := refs[first].reg, refs[first].lane-first
		if skipped == 0 && source.Type() == t {
			return source
		}
		for i := range mask {
			if mask[i] = int32(skipped + i); skipped+i >= source.Type().Len() {
				mask[i] = -1
			}
		}
		return l.shuffle(source, ir.Poison(source.Type()), mask)
	case n > 1 && !sharesSource(refs[:n], refs[n:]):
		for i := range mask {
			mask[i] = int32(i)
		}
		return l.shuffle(l.collectPredicate(halfOf(t), refs[:n]), l.collectPredicate(halfOf(t), refs[n:]), mask)
	}
	return l.predicateOfBits(l.collectBits(refs), t)
}

// collectBits returns the lanes as the bits of an i64, which it moves a run at a time.
func (l *shuffler) collectBits(refs []laneRef) *ir.Value {
	whole := ir.Zero(ir.I64)
	var n int
	for i := 0; i < len(refs); i += n {
		ref := refs[i]
		for n = 1; i+n < len(refs) && refs[i+n] == (laneRef{ref.reg, ref.lane + n}); {
			n++
		}
		if ref.reg != nil {
			run := l.And(l.LShr(l.ZExt(l.bitsOfPredicate(ref.reg), ir.I64), ref.lane), l.LowBits(ir.I64, n))
			whole = l.Or(l.Shl(run, i), whole)
		}
	}
	return whole
}
