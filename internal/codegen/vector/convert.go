package vector

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// This file rewrites the conversions of vectors.

func (l *Legalizer) castVector(inst *ir.Instruction) *ir.Value {
	x, to, op := inst.Operand(0), inst.Type(), inst.Opcode()
	from := x.Type()
	signed := op == ir.OpSExt || op == ir.OpSIToFP || op == ir.OpFPToSI
	resizes := op == ir.OpSExt || op == ir.OpZExt || op == ir.OpTrunc
	switch {
	case op == ir.OpPtrToInt || op == ir.OpPtrToAddr:
		return l.B.ZExtOrTrunc(l.inner(x), to)
	case op == ir.OpIntToPtr:
		return l.Compose(to, l.B.ZExtOrTrunc(x, l.innerType(to)))
	case op == ir.OpAddrSpaceCast:
		return nil
	case l.formOf(from) == wrapped && resizes && l.formOf(to) == packed:
		return l.unwrap(x, to, signed)
	case l.formOf(from) == wrapped:
		wide := from.WithScalar(rewrite.WordType(from.Elem()))
		if !resizes && wide.Elem().Bits() < 32 {
			wide = withWidth(from, 32)
		}
		if x = l.unwrap(x, wide, signed); resizes {
			return l.wrap(x, to, signed)
		}
		return l.B.Cast(op, x, to)
	case l.formOf(to) == wrapped && resizes:
		return l.wrap(x, to, signed)
	case l.formOf(to) == wrapped:
		return l.B.Trunc(l.B.Cast(op, x, to.WithScalar(rewrite.WordType(to.Elem()))), to)
	case resizes:
		if op == ir.OpTrunc {
			return l.truncateVector(inst)
		}
		extended := l.vectorOf(l.resizeLanes(x, to.Elem().Bits(), signed))
		if !extended.IsConstant() && l.target.MaskLanes != 0 {
			notes := l.notes(extended)
			notes.x, notes.xSigned = x, signed || inst.Flags().Has(ir.FlagNNeg)
		}
		return extended
	case l.isRegister(to) && l.isRegister(from) && l.selectsVector(rewrite.ByOpcode(op), to, from):
		return &inst.Value
	}
	if v := l.convertIfSelected(inst); v != nil {
		return v
	}
	switch op {
	case ir.OpSIToFP, ir.OpUIToFP:
		return l.intsToFloats(x, to, signed || inst.Flags().Has(ir.FlagNNeg))
	case ir.OpFPToSI, ir.OpFPToUI:
		return l.floatsToInts(x, to, signed)
	case ir.OpFPExt:
		if from.Elem() == ir.BFloat {
			bits := l.Shl(l.B.ZExt(l.B.BitCast(x, withWidth(from, 16)), withWidth(from, 32)), 16)
			return l.B.FPExt(l.B.BitCast(bits, from.WithScalar(ir.Float)), to)
		}
		if to.Elem() == ir.Double && from.Elem() == ir.Half {
			return l.B.FPExt(l.B.FPExt(x, from.WithScalar(ir.Float)), to)
		}
	}
	return nil
}

// convertIfSelected splits a conversion that the target has, or returns nil.
func (l *Legalizer) convertIfSelected(inst *ir.Instruction) *ir.Value {
	x, to := inst.Operand(0), inst.Type().Elem()
	per := l.convertedAtOnce(rewrite.OperationOf(inst), x.Type().Len(), x.Type().Elem(), to)
	if per == 0 {
		return nil
	}
	return l.vectorOf(l.convertLanes(l.lanesIn(x), x.HasOneUse(), to, per, func(part *ir.Value, t *ir.Type) *ir.Value {
		return l.like(inst, t, part)
	}))
}

// convertedAtOnce returns how many of n lanes one instruction should convert, or zero if there is none.
func (l *Legalizer) convertedAtOnce(op rewrite.Operation, n int, from, to *ir.Type) int {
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

// convertLanes converts per lanes at a time. If nothing else reads s, each part may be loaded by itself.
func (l *Legalizer) convertLanes(s laneSet, alone bool, to *ir.Type, per int, convert func(*ir.Value, *ir.Type) *ir.Value) laneSet {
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
func (l *Legalizer) loadPart(first laneRef, n int) *ir.Value {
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
func (l *Legalizer) resizeLanes(v *ir.Value, width int, signed bool) laneSet {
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
	// Doubling a whole small register takes one unpacking for each half.
	unpacks := width == 2*from && per*width == l.segmentBits && s.n > per && (!signed || isMask) && !loaded
	if per == 0 || unpacks {
		return l.extendByUnpacking(s, width, signed, isMask)
	}
	return l.convertLanes(s, alone, to, per, func(part *ir.Value, t *ir.Type) *ir.Value { return l.B.Cast(op, part, t) })
}

// extendByUnpacking doubles the width of lanes by interleaving them with what belongs above them.
func (l *Legalizer) extendByUnpacking(s laneSet, width int, signed, isMask bool) laneSet {
	s = l.regroup(s, l.segmentOf(s.elem()))
	// Copies of a lane stand in for its sign until one shift fills it in.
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

func (l *Legalizer) truncateVector(inst *ir.Instruction) *ir.Value {
	x, width := inst.Operand(0), rewrite.WidthOf(&inst.Value)
	if x.IsConstant() {
		return l.vectorOf(l.resizeLanes(x, width, false))
	}
	facts, dropped := l.factsOf(x), uint8(rewrite.WidthOf(x)-width)
	if inst.Flags().Has(ir.FlagNUW) {
		facts.zeros = max(facts.zeros, dropped)
	}
	if inst.Flags().Has(ir.FlagNSW) {
		facts.signs = max(facts.signs, dropped+1)
	}
	return l.vectorOf(l.truncateLanes(l.lanesIn(x), width, facts))
}

// truncateLanes drops the high bits of lanes of which facts is known.
func (l *Legalizer) truncateLanes(s laneSet, width int, facts laneFacts) laneSet {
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
func (l *Legalizer) lowBitsOfLanes(s laneSet, width int) laneSet {
	ratio := s.elem().Bits() / width
	parts := l.mapLanes(s, func(reg *ir.Value) *ir.Value { return l.as(reg, width) })
	return l.pick(l.registerOf(s.n, parts.elem()), s.n, func(i int) laneRef {
		ref := parts.ref(i)
		return laneRef{ref.reg, ref.lane * ratio}
	})
}

// packLanes narrows signed lanes, with the saturation of PackSigned or PackUnsigned.
func (l *Legalizer) packLanes(s laneSet, width int, last rewrite.Internal) laneSet {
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

func (l *Legalizer) intsToFloats(x *ir.Value, to *ir.Type, signed bool) *ir.Value {
	width, facts, words := rewrite.WidthOf(x), l.factsOf(x), withWidth(to, 32)
	switch elem := to.Elem(); {
	case l.convertedAtOnce(rewrite.ByOpcode(ir.OpSIToFP), to.Len(), ir.I32, elem) == 0:
		return nil
	case width < 16 && l.convertedAtOnce(rewrite.ByOpcode(ir.OpSIToFP), to.Len(), ir.I16, elem) != 0:
		return l.B.SIToFP(l.Resize(x, withWidth(to, 16), signed), to)
	case width < 32:
		return l.B.SIToFP(l.Resize(x, words, signed), to)
	case int(facts.zeros) > width-32 || signed && (width == 32 || facts.signs > 32):
		return l.B.SIToFP(l.B.ZExtOrTrunc(x, words), to)
	case width == 32 && elem == ir.Float: // both halves are exact, so there is one rounding
		high := l.B.FMul(l.B.SIToFP(l.LShr(x, 16), to), ir.ConstFloat(to, 1<<16))
		return l.B.FAdd(high, l.B.SIToFP(l.And(x, l.LowBits(words, 16)), to))
	case width == 32:
		return l.B.FAdd(l.B.SIToFP(l.Xor(x, l.Bit(words, 31)), to), ir.ConstFloat(to, 1<<31))
	case elem == ir.Double && signed && to.Len() > 2: // as below, with a bias that makes the high half unsigned
		low := l.B.BitCast(l.Or(l.And(x, l.LowBits(x.Type(), 32)), l.Constant(x, (1023+52)<<52)), to)
		high := l.B.BitCast(l.Xor(l.LShr(x, 32), l.Constant(x, (1023+84)<<52|1<<31)), to)
		return l.B.FAdd(l.B.FSub(high, ir.ConstFloat(to, 1<<84+1<<63+1<<52)), low)
	case elem == ir.Double && !signed: // each half becomes the fraction of a power of two
		low := l.B.BitCast(l.Or(l.And(x, l.LowBits(x.Type(), 32)), l.Constant(x, (1023+52)<<52)), to)
		high := l.B.BitCast(l.Or(l.LShr(x, 32), l.Constant(x, (1023+84)<<52)), to)
		return l.B.FAdd(l.B.FSub(high, ir.ConstFloat(to, 1<<84+1<<52)), low)
	}
	return nil
}

func (l *Legalizer) floatsToInts(x *ir.Value, to *ir.Type, signed bool) *ir.Value {
	width, words := to.Elem().Bits(), withWidth(to, 32)
	switch {
	case width > 32 || l.convertedAtOnce(rewrite.ByOpcode(ir.OpFPToSI), to.Len(), x.Type().Elem(), ir.I32) == 0:
		return nil
	case width < 32: // a result that does not fit is poison
		narrowed := l.B.Trunc(l.B.FPToSI(x, words), to).AsInstruction()
		if narrowed.SetFlags(ir.FlagNUW); signed {
			narrowed.SetFlags(ir.FlagNSW)
		}
		return &narrowed.Value
	}
	limit := ir.ConstFloat(x.Type(), 1<<31)
	large := l.B.FCmp(ir.FloatOGE, x, limit)
	reduced := l.B.FPToSI(l.B.FSub(x, l.B.Select(large, limit, ir.Zero(x.Type()))), to)
	return l.Xor(reduced, l.Shl(l.B.SExt(large, to), 31))
}
