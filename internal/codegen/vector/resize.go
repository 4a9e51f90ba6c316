package vector

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// resizer changes the width of lanes.
type resizer struct{ operations }

// convertLanes converts per lanes at a time. If nothing else reads s, each part may be loaded by itself.
func (l *resizer) convertLanes(s laneSet, alone bool, to *ir.Type, per int, convert func(*ir.Value, *ir.Type) *ir.Value) laneSet {
	regs, register := l.Values((s.n+per-1)/per), l.registerOf(per, s.elem())
	for r := range regs {
		var part *ir.Value
		if alone {
			part = l.loadPart(s.ref(r*per), per)
		}
		if part == nil {
			part = l.lowPart(l.pick(register, per, func(i int) laneRef { return s.ref(r*per + i) }).regs[0], per)
		}
		converted := l.Settle(convert(part, ir.VectorType(per, to)))
		regs[r] = l.lowPart(converted, l.registerOf(per, to).Len())
	}
	return laneSet{regs, per, s.n}
}

// loadPart reads n lanes of a loaded register again, in the same place, so that a conversion can
// take them from memory. It returns nil if it cannot.
func (l *resizer) loadPart(first laneRef, n int) *ir.Value {
	load, t := first.reg.AsInstruction(), ir.VectorType(n, first.reg.Type().Elem())
	if load == nil || load.Opcode() != ir.OpLoad || load.IsVolatile() || load.Ordering() != ir.NotAtomic ||
		t == load.Type() || t.Bits() < 32 || first.lane+n > load.Type().Len() {
		return nil
	}
	part := l.Settle(l.LoadAt(load, t, int64(first.lane*t.Elem().Bits()/8)))
	if first.lane != 0 {
		part.AsInstruction().Prev().InsertBefore(load)
	}
	part.AsInstruction().InsertBefore(load)
	l.MayBeDead(part.AsInstruction())
	return part
}

// resizeLanes extends or truncates a packed vector of integers.
func (l *resizer) resizeLanes(v *ir.Value, width int, signed bool) laneSet {
	from, facts := rewrite.WidthOf(v), l.factsOf(v)
	switch {
	case v.IsConstant():
		return l.lanesIn(constantVector(withWidth(v.Type(), width), func(i int) uint64 {
			if signed {
				return uint64(signedBits(laneBits(v, i), from))
			}
			return laneBits(v, i)
		}))
	case width == from:
		return l.lanesIn(v)
	case width < from:
		return l.truncateLanes(l.lanesIn(v), width, facts)
	}
	op, to := ir.OpZExt, ir.IntType(width)
	if signed = signed && facts.zeros == 0; signed {
		op = ir.OpSExt
	}
	s := l.lanesIn(v)
	if l.target.ResizesByHalves {
		for alone := v.HasOneUse(); s.elem().Bits() < width; alone = false {
			wider := ir.IntType(2 * s.elem().Bits())
			s = l.convertLanes(s, alone && s.n*from <= l.segmentBits/2, wider, l.segmentOf(wider).Len(), func(part *ir.Value, t *ir.Type) *ir.Value {
				if part.IsConstant() {
					return l.resizeLanes(part, t.Elem().Bits(), signed).regs[0]
				}
				return l.B.Cast(op, part, t)
			})
		}
		return s
	}
	per := l.convertedAtOnce(rewrite.ByOpcode(op), s.n, s.elem(), to)
	isMask, alone := signed && int(facts.signs) == from, v.HasOneUse()
	loaded := alone && s.regs[0].AsInstruction() != nil && s.regs[0].AsInstruction().Opcode() == ir.OpLoad
	// Doubling the lanes of a whole segment takes one interleaving for each half.
	interleaves := width == 2*from && per*width == l.segmentBits && s.n > per && (!signed || isMask) && !loaded
	if per == 0 || interleaves {
		return l.extendByInterleaving(s, width, signed, isMask)
	}
	return l.convertLanes(s, alone, to, per, func(part *ir.Value, t *ir.Type) *ir.Value { return l.B.Cast(op, part, t) })
}

// extendByInterleaving doubles the width of lanes by interleaving them with what belongs above them.
func (l *resizer) extendByInterleaving(s laneSet, width int, signed, isMask bool) laneSet {
	s = l.regroup(s, l.segmentOf(s.elem()))
	// A signed lane is interleaved with itself, and one arithmetic shift at the end turns the copies into sign bits.
	for filled := s.elem().Bits(); s.elem().Bits() < width; {
		t, low, high := s.regs[0].Type(), s, s
		if !signed {
			zero := ir.Zero(t)
			high = l.mapLanes(s, func(*ir.Value) *ir.Value { return zero })
		} else if !isMask && t.Elem() == ir.I32 {
			high = l.mapLanes(s, func(reg *ir.Value) *ir.Value { return l.compareRegisters(ir.IntSLT, reg, ir.Zero(t)) })
		}
		wide := 2 * t.Elem().Bits()
		s = l.pick(t, 2*s.n, func(i int) laneRef {
			if i%2 == 0 {
				return low.ref(i / 2)
			}
			return high.ref(i / 2)
		})
		s = l.mapLanes(s, func(reg *ir.Value) *ir.Value {
			if reg = l.as(reg, wide); signed && !isMask && wide == min(width, 32) {
				return l.AShr(reg, wide-filled)
			}
			return reg
		})
		s.n, s.per = s.n/2, s.per/2
	}
	return s
}

// truncateLanes drops the high bits of lanes of which facts is known.
func (l *resizer) truncateLanes(s laneSet, width int, facts laneFacts) laneSet {
	from := s.elem().Bits()
	if l.target.ResizesByHalves && from > 2*width {
		return l.truncateLanes(l.truncateLanes(s, from/2, laneFacts{}), width, laneFacts{})
	}
	dropped := from - width
	fitsSigned, fitsUnsigned := int(facts.signs) > dropped, int(facts.zeros) >= dropped
	packsUnsigned := l.converts(rewrite.ByInternal(rewrite.PackUnsigned), ir.IntType(2*width), ir.IntType(width))
	oneShuffle := l.target.ShufflesBytes && s.n*from <= l.segmentBits
	// Two registers become one in a single pack or permutation, which beats narrowing each.
	inPairs := len(s.regs) > 1 && from == 2*width && l.permutes(l.registerOf(s.n, ir.IntType(width)))
	if per := l.convertedAtOnce(rewrite.ByOpcode(ir.OpTrunc), s.n, s.elem(), ir.IntType(width)); per != 0 && inPairs && l.target.PermutesBits <= width {
		return l.lowBitsOfLanes(s, width)
	} else if per != 0 {
		return l.convertLanes(s, false, ir.IntType(width), per, func(part *ir.Value, t *ir.Type) *ir.Value { return l.B.Trunc(part, t) })
	}
	switch {
	case from == rewrite.WordBits && width < 32 && !oneShuffle:
		facts = laneFacts{zeros: max(facts.zeros, 32) - 32, signs: max(facts.signs, 32) - 32}
		return l.truncateLanes(l.lowBitsOfLanes(s, 32), width, facts)
	case from == rewrite.WordBits || !l.converts(rewrite.ByInternal(rewrite.PackSigned), s.elem(), ir.IntType(from/2)):
		return l.lowBitsOfLanes(s, width)
	case oneShuffle && (dropped > width || !fitsSigned && (!fitsUnsigned || !packsUnsigned)):
		return l.lowBitsOfLanes(s, width)
	case fitsSigned:
		return l.packLanes(s, width, rewrite.PackSigned)
	case !packsUnsigned:
		s = l.mapLanes(s, func(reg *ir.Value) *ir.Value { return l.AShr(l.Shl(reg, dropped), dropped) })
		return l.packLanes(s, width, rewrite.PackSigned)
	case !fitsUnsigned:
		s = l.mapLanes(s, func(reg *ir.Value) *ir.Value { return l.And(reg, l.LowBits(reg.Type(), width)) })
	}
	return l.packLanes(s, width, rewrite.PackUnsigned)
}

// lowBitsOfLanes truncates with shuffles.
func (l *resizer) lowBitsOfLanes(s laneSet, width int) laneSet {
	ratio := s.elem().Bits() / width
	parts := l.mapLanes(s, func(reg *ir.Value) *ir.Value { return l.as(reg, width) })
	return l.pick(l.registerOf(s.n, parts.elem()), s.n, func(i int) laneRef {
		ref := parts.ref(i)
		return laneRef{ref.reg, ref.lane * ratio}
	})
}

// packLanes narrows signed lanes, with the saturation of PackSigned or PackUnsigned.
func (l *resizer) packLanes(s laneSet, width int, last rewrite.Internal) laneSet {
	for s.elem().Bits() > width {
		id, narrow := rewrite.PackSigned, ir.IntType(s.elem().Bits()/2)
		if narrow.Bits() == width {
			id = last
		}
		t := l.registerOf(s.n, narrow)
		for t.Bits() > l.segmentBits && !l.selectsVector(rewrite.ByInternal(id), t, lanesOf(t, s.elem().Bits())) {
			t = halfOf(t)
		}
		s = l.regroup(s, lanesOf(t, s.elem().Bits()))
		regs := l.Values((len(s.regs) + 1) / 2)
		for r := range regs {
			pair := l.CallInternal(id, t, s.regs[2*r], s.regs[min(2*r+1, len(s.regs)-1)])
			if regs[r] = pair; t.Bits() > l.segmentBits {
				// Each segment has a run from one operand, and then a run from the other.
				half, run := t.Len()/2, l.segmentOf(narrow).Len()/2
				regs[r] = l.permute(t, func(i int) laneRef {
					return laneRef{pair, (i%half/run*2+i/half)*run + i%run}
				})
			}
		}
		s = wholeRegisters(regs, s.n)
	}
	return s
}
