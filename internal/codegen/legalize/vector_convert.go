package legalize

import "github.com/lathe-ir/lathe/ir"

// This file rewrites the conversions of vectors.

func (l *Legalizer) castVector(inst *ir.Instruction) *ir.Value {
	x, to, op := inst.Operand(0), inst.Type(), inst.Opcode()
	from := x.Type()
	signed := op == ir.OpSExt || op == ir.OpSIToFP || op == ir.OpFPToSI
	resizes := op == ir.OpSExt || op == ir.OpZExt || op == ir.OpTrunc
	switch {
	case op == ir.OpPtrToInt || op == ir.OpPtrToAddr:
		return l.b.ZExtOrTrunc(l.inner(x), to)
	case op == ir.OpIntToPtr:
		return l.compose(to, l.b.ZExtOrTrunc(x, l.innerType(to)))
	case op == ir.OpAddrSpaceCast:
		return nil
	case l.formOf(from) == wrapped && resizes && l.formOf(to) == packed:
		return l.unwrap(x, to, signed)
	case l.formOf(from) == wrapped:
		wide := from.WithScalar(wordType(from.Elem()))
		if !resizes && wide.Elem().Bits() < 32 {
			wide = withWidth(from, 32)
		}
		if x = l.unwrap(x, wide, signed); resizes {
			return l.wrap(x, to, signed)
		}
		return l.b.Cast(op, x, to)
	case l.formOf(to) == wrapped && resizes:
		return l.wrap(x, to, signed)
	case l.formOf(to) == wrapped:
		return l.b.Trunc(l.b.Cast(op, x, to.WithScalar(wordType(to.Elem()))), to)
	case resizes:
		if op == ir.OpTrunc {
			return l.truncateVector(inst)
		}
		return l.vectorOf(l.resizeLanes(x, to.Elem().Bits(), signed))
	case l.isRegister(to) && l.isRegister(from) && l.selectsVector(byOpcode(op), to, from):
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
			bits := l.shl(l.b.ZExt(l.b.BitCast(x, withWidth(from, 16)), withWidth(from, 32)), 16)
			return l.b.FPExt(l.b.BitCast(bits, from.WithScalar(ir.Float)), to)
		}
		if to.Elem() == ir.Double && from.Elem() == ir.Half {
			return l.b.FPExt(l.b.FPExt(x, from.WithScalar(ir.Float)), to)
		}
	}
	return nil
}

// convertIfSelected splits a conversion that the target has, or returns nil.
func (l *Legalizer) convertIfSelected(inst *ir.Instruction) *ir.Value {
	x, to := inst.Operand(0), inst.Type().Elem()
	per := l.convertedAtOnce(operationOf(inst), x.Type().Len(), x.Type().Elem(), to)
	if per == 0 {
		return nil
	}
	return l.vectorOf(l.convertLanes(l.lanesIn(x), x.HasOneUse(), to, per, func(part *ir.Value, t *ir.Type) *ir.Value {
		return l.like(inst, t, part)
	}))
}

// convertedAtOnce returns how many of n lanes one instruction should convert, or zero if there is none.
func (l *Legalizer) convertedAtOnce(op operation, n int, from, to *ir.Type) int {
	wider := from
	if to.Bits() > from.Bits() {
		wider = to
	}
	for per := l.registerOf(n, wider).Len(); per*wider.Bits() >= l.target.Vectors.MinBits; per /= 2 {
		if l.selectsVector(op, ir.VectorType(per, to), ir.VectorType(per, from)) {
			return per
		}
	}
	return 0
}

// convertLanes converts per lanes at a time. If nothing else reads s, each part may be loaded by itself.
func (l *Legalizer) convertLanes(s laneSet, alone bool, to *ir.Type, per int, convert func(*ir.Value, *ir.Type) *ir.Value) laneSet {
	regs, register := l.values((s.n+per-1)/per), l.registerOf(per, s.elem())
	for r := range regs {
		var part *ir.Value
		if alone {
			part = l.loadPart(s.ref(r*per), per)
		}
		if part == nil {
			part = l.lowPart(l.pick(register, per, func(i int) laneRef { return s.ref(r*per + i) }).regs[0], per)
		}
		converted := l.settle(convert(part, ir.VectorType(per, to)))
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
	part := l.settle(l.loadAt(load, t, int64(first.lane*t.Elem().Bits()/8)))
	if first.lane != 0 {
		part.AsInstruction().Prev().InsertBefore(load)
	}
	part.AsInstruction().InsertBefore(load)
	l.maybeDead = append(l.maybeDead, part.AsInstruction())
	return part
}

// resizeLanes extends or truncates a packed vector of integers.
func (l *Legalizer) resizeLanes(v *ir.Value, width int, signed bool) laneSet {
	from, facts := widthOf(v), l.factsOf(v)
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
	per := l.convertedAtOnce(byOpcode(op), s.n, s.elem(), to)
	isMask, alone := signed && int(facts.signs) == from, v.HasOneUse()
	loaded := alone && s.regs[0].AsInstruction() != nil && s.regs[0].AsInstruction().Opcode() == ir.OpLoad
	// Doubling a whole small register takes one unpacking for each half.
	unpacks := width == 2*from && per*width == l.target.Vectors.MinBits && s.n > per && (!signed || isMask) && !loaded
	if per == 0 || unpacks {
		return l.extendByUnpacking(s, width, signed, isMask)
	}
	return l.convertLanes(s, alone, to, per, func(part *ir.Value, t *ir.Type) *ir.Value { return l.b.Cast(op, part, t) })
}

// extendByUnpacking doubles the width of lanes by interleaving them with what belongs above them.
func (l *Legalizer) extendByUnpacking(s laneSet, width int, signed, isMask bool) laneSet {
	s = l.regroup(s, l.registerOf(1, s.elem()))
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
				return l.ashr(reg, wide-filled)
			}
			return reg
		})
		s.n, s.per = s.n/2, s.per/2
	}
	return s
}

func (l *Legalizer) truncateVector(inst *ir.Instruction) *ir.Value {
	x, width := inst.Operand(0), widthOf(&inst.Value)
	if x.IsConstant() {
		return l.vectorOf(l.resizeLanes(x, width, false))
	}
	facts, dropped := l.factsOf(x), uint8(widthOf(x)-width)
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
	dropped := from - width
	fitsSigned, fitsUnsigned := int(facts.signs) > dropped, int(facts.zeros) >= dropped
	packsUnsigned := l.converts(byInternal(PackUnsigned), ir.IntType(2*width), ir.IntType(width))
	oneShuffle := l.target.Vectors.ShufflesBytes && s.n*from <= l.target.Vectors.MinBits
	switch {
	case from == wordBits && width < 32 && !oneShuffle:
		facts = laneFacts{zeros: max(facts.zeros, 32) - 32, signs: max(facts.signs, 32) - 32}
		return l.truncateLanes(l.lowBitsOfLanes(s, 32), width, facts)
	case from == wordBits || !l.converts(byInternal(PackSigned), s.elem(), ir.IntType(from/2)):
		return l.lowBitsOfLanes(s, width)
	case oneShuffle && (dropped > width || !fitsSigned && (!fitsUnsigned || !packsUnsigned)):
		return l.lowBitsOfLanes(s, width)
	case fitsSigned:
		return l.packLanes(s, width, PackSigned)
	case !packsUnsigned:
		s = l.mapLanes(s, func(reg *ir.Value) *ir.Value { return l.ashr(l.shl(reg, dropped), dropped) })
		return l.packLanes(s, width, PackSigned)
	case !fitsUnsigned:
		s = l.mapLanes(s, func(reg *ir.Value) *ir.Value { return l.and(reg, l.lowBits(reg.Type(), width)) })
	}
	return l.packLanes(s, width, PackUnsigned)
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
func (l *Legalizer) packLanes(s laneSet, width int, last Internal) laneSet {
	for s.elem().Bits() > width {
		id, narrow := PackSigned, ir.IntType(s.elem().Bits()/2)
		if narrow.Bits() == width {
			id = last
		}
		t := l.registerOf(s.n, narrow)
		if !l.selectsVector(byInternal(id), t, lanesOf(t, s.elem().Bits())) {
			t = l.registerOf(1, narrow)
		}
		s = l.regroup(s, lanesOf(t, s.elem().Bits()))
		regs := l.values((len(s.regs) + 1) / 2)
		for r := range regs {
			pair := l.internal(id, t, s.regs[2*r], s.regs[min(2*r+1, len(s.regs)-1)])
			if regs[r] = pair; t.Bits() > l.target.Vectors.MinBits {
				quarter := t.Len() / 4
				regs[r] = l.permute(t, func(i int) laneRef {
					return laneRef{pair, [...]int{0, 2, 1, 3}[i/quarter]*quarter + i%quarter}
				})
			}
		}
		s = wholeRegisters(regs, s.n)
	}
	return s
}

func (l *Legalizer) intsToFloats(x *ir.Value, to *ir.Type, signed bool) *ir.Value {
	width, facts, words := widthOf(x), l.factsOf(x), withWidth(to, 32)
	switch elem := to.Elem(); {
	case l.convertedAtOnce(byOpcode(ir.OpSIToFP), to.Len(), ir.I32, elem) == 0:
		return nil
	case width < 32:
		return l.b.SIToFP(l.resize(x, words, signed), to)
	case int(facts.zeros) > width-32 || signed && (width == 32 || facts.signs > 32):
		return l.b.SIToFP(l.b.ZExtOrTrunc(x, words), to)
	case width == 32 && elem == ir.Float: // both halves are exact, so there is one rounding
		high := l.b.FMul(l.b.SIToFP(l.lshr(x, 16), to), ir.ConstFloat(to, 1<<16))
		return l.b.FAdd(high, l.b.SIToFP(l.and(x, l.lowBits(words, 16)), to))
	case width == 32:
		return l.b.FAdd(l.b.SIToFP(l.xor(x, l.bit(words, 31)), to), ir.ConstFloat(to, 1<<31))
	case elem == ir.Double && !signed: // each half becomes the fraction of a power of two
		low := l.b.BitCast(l.or(l.and(x, l.lowBits(x.Type(), 32)), l.constant(x, (1023+52)<<52)), to)
		high := l.b.BitCast(l.or(l.lshr(x, 32), l.constant(x, (1023+84)<<52)), to)
		return l.b.FAdd(l.b.FSub(high, ir.ConstFloat(to, 1<<84+1<<52)), low)
	}
	return nil
}

func (l *Legalizer) floatsToInts(x *ir.Value, to *ir.Type, signed bool) *ir.Value {
	width, words := to.Elem().Bits(), withWidth(to, 32)
	switch {
	case width > 32 || l.convertedAtOnce(byOpcode(ir.OpFPToSI), to.Len(), x.Type().Elem(), ir.I32) == 0:
		return nil
	case width < 32: // a result that does not fit is poison
		narrowed := l.b.Trunc(l.b.FPToSI(x, words), to).AsInstruction()
		if narrowed.SetFlags(ir.FlagNUW); signed {
			narrowed.SetFlags(ir.FlagNSW)
		}
		return &narrowed.Value
	}
	limit := ir.ConstFloat(x.Type(), 1<<31)
	large := l.b.FCmp(ir.FloatOGE, x, limit)
	reduced := l.b.FPToSI(l.b.FSub(x, l.b.Select(large, limit, ir.Zero(x.Type()))), to)
	return l.xor(reduced, l.shl(l.b.SExt(large, to), 31))
}
