package vector

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// moves rewrites the operations that only move lanes or bits.
type moves struct{ insertions }

func (l *moves) extractElement(inst *ir.Instruction) *ir.Value {
	v, index := inst.Operand(0), inst.Operand(1)
	t := v.Type()
	i, known := constantIndex(index, t)
	switch {
	case known && l.isRegister(t) && i*t.Elem().Bits() < l.segmentBits && index.Type() == ir.I64 && !v.IsConstant():
		return &inst.Value
	case known:
		return l.lane(v, i)
	case index.IsConstant() && rewrite.IsNumber(index):
		return ir.Poison(inst.Type())
	case l.formOf(t) == packed:
		// An index that is out of range gives poison, but must not fault.
		slot := l.Slot(ir.ArrayType(ceilPowerOfTwo(len(l.PieceTypes(t))), l.registerFor(t)))
		align := l.segmentBits / 8
		slot.AsInstruction().SetAlign(align)
		for r, reg := range l.split(v) {
			l.B.AlignedStore(reg, l.B.PtrAdd(slot, int64(r*reg.Type().Bits()/8)), align)
		}
		at := l.And(l.ZExt(index, ir.I64), l.index(ceilPowerOfTwo(t.Len())-1))
		return l.B.Load(t.Elem(), l.B.GEP(t.Elem(), slot, at))
	case l.formOf(t) == wrapped:
		x := l.B.ExtractElement(l.inner(v), index)
		if t.Elem().IsPointer() {
			return l.B.IntToPtr(x, t.Elem())
		}
		return l.B.Trunc(x, t.Elem())
	}
	lanes, at := l.split(v), l.ZExt(index, ir.I32)
	x := lanes[0]
	for i := 1; i < len(lanes); i++ {
		x = l.Choose(l.CompareWith(ir.IntEQ, at, int64(i)), lanes[i], x)
	}
	return x
}

func (l *moves) insertElement(inst *ir.Instruction) *ir.Value {
	v, x, index := inst.Operand(0), inst.Operand(1), inst.Operand(2)
	t := v.Type()
	i, known := constantIndex(index, t)
	switch form := l.formOf(t); {
	case known && form == packed:
		return l.insertAt(inst, i)
	case !known && index.IsConstant() && rewrite.IsNumber(index):
		return ir.Poison(t)
	case form == wrapped:
		inner := l.inner(v)
		return l.wrapLanes(t, l.B.InsertElement(inner, l.innerLane(x, inner.Type()), index))
	case !known:
		width := 32
		if form == packed && t.Len() <= 1<<8 {
			width = t.Elem().Bits()
		}
		steps := constantVector(withWidth(t, width), func(i int) uint64 { return uint64(i) })
		at := l.B.Splat(t.Len(), l.ZExt(index, steps.Type().Elem()))
		return l.B.Select(l.B.ICmp(ir.IntEQ, at, steps), l.B.Splat(t.Len(), x), v)
	}
	pieces := l.CopyOf(l.split(v))
	pieces[i] = x
	return l.assemble(t, pieces)
}

func (l *moves) shuffleVector(inst *ir.Instruction) *ir.Value {
	x, y, mask := inst.Operand(0), inst.Operand(1), inst.Mask()
	t, n := inst.Type(), x.Type().Len()
	switch form := l.formOf(t); {
	case l.isRegister(t) && l.isRegister(x.Type()) && (t.Bits() == l.segmentBits || y.IsConstant()) &&
		l.widenedFrom(x) == nil:
		return &inst.Value
	case form == scattered || l.formOf(x.Type()) == scattered:
		return l.shuffleLaneByLane(inst)
	case form == wrapped && (!l.inPredicates(t) || countRuns(mask) > maxRuns):
		x, y = l.innerPair(x, y)
		return l.wrapLanes(t, l.B.ShuffleVector(x, y, mask))
	}
	sources := [2]laneSet{l.lanesIn(x), l.lanesIn(y)}
	return l.vectorOf(l.pick(l.registerFor(t), t.Len(), func(i int) laneRef {
		if mask[i] < 0 {
			return laneRef{}
		}
		return sources[int(mask[i])/n].ref(int(mask[i]) % n)
	}))
}

func (l *moves) shuffleLaneByLane(inst *ir.Instruction) *ir.Value {
	t, n := inst.Type(), inst.Operand(0).Type().Len()
	elements := l.Values(t.Len())
	for i, from := range inst.Mask() {
		if from < 0 {
			elements[i] = ir.Poison(t.Elem())
		} else {
			elements[i] = l.lane(inst.Operand(int(from)/n), int(from)%n)
		}
	}
	return l.build(t, elements)
}

func (l *moves) freezeVector(inst *ir.Instruction) *ir.Value {
	t := inst.Type()
	switch {
	case l.scalars.IsLegal(t):
		return &inst.Value
	case l.isMask(t): // a poison lane may be neither all ones nor all zeros
		frozen := l.B.Freeze(l.inner(inst.Operand(0)))
		return l.B.ICmp(ir.IntSLT, frozen, ir.Zero(frozen.Type()))
	}
	l.scalars.Piecewise(inst)
	return nil
}

func (l *moves) bitcastVector(inst *ir.Instruction) *ir.Value {
	x, to := inst.Operand(0), inst.Type()
	from := x.Type()
	switch {
	case from == to:
		return x
	case to.Scalar().IsPointer(): // between a pointer and a vector of one
		if to.IsVector() {
			return l.build(to, []*ir.Value{x})
		}
		return l.lane(x, 0)
	case from == ir.FP128 && l.isRegister(to), to == ir.FP128 && l.isRegister(from):
		return &inst.Value
	case from == ir.FP128 || to == ir.FP128:
		slot := l.Slot(ir.FP128)
		l.B.AlignedStore(x, slot, 1)
		return l.B.AlignedLoad(to, slot, 1)
	case l.isPacked(from) && l.isPacked(to):
		if (l.isRegister(to) || l.isShort(to)) && !x.IsConstant() {
			return &inst.Value
		}
		t := l.registerFor(to)
		return l.assemble(to, l.mapLanes(l.lanesIn(x), func(reg *ir.Value) *ir.Value { return l.recast(reg, t) }).regs)
	case from.IsVector() && from.Len() == 1:
		return l.B.BitCast(l.lane(x, 0), to)
	case to.IsVector() && to.Len() == 1:
		return l.build(to, []*ir.Value{l.B.BitCast(x, to.Elem())})
	case l.isPacked(from) && ir.IsDataElement(to) && (to.IsFloat() || to.Bits() >= 32):
		return l.registerLane(l.recast(l.split(x)[0], l.segmentOf(to)), 0)
	case l.isPacked(to) && ir.IsDataElement(from) && (from.IsFloat() || from.Bits() >= 32):
		reg := l.B.InsertElement(ir.Poison(l.segmentOf(from)), x, l.index(0))
		return l.assemble(to, l.CopyOf([]*ir.Value{l.recast(reg, l.registerFor(to))}))
	case to.IsInt():
		return l.vectorToInt(x, to)
	case from.IsInt():
		return l.intToVector(x, to)
	}
	return l.B.BitCast(l.B.BitCast(x, ir.IntType(to.Bits())), to)
}

func (l *moves) vectorToInt(v *ir.Value, t *ir.Type) *ir.Value {
	switch {
	case l.isPacked(v.Type()):
		width := max(32, rewrite.WordType(t).Bits())
		words := l.Values(l.NumWords(t))
		regs := l.split(v)
		for i := range words {
			per := regs[0].Type().Bits() / width
			words[i] = l.registerLane(l.as(regs[i/per], width), i%per)
		}
		if len(words) == 1 {
			return l.ZExt(words[0], t)
		}
		return l.Compose(t, words...)
	case l.isMask(v.Type()) && l.hasSignBits():
		return l.maskToInt(l.inner(v), t)
	}
	whole, width := ir.Zero(t), rewrite.WidthOf(v)
	for i := range v.Type().Len() {
		whole = l.Or(l.Shl(l.ZExt(l.B.BitCast(l.lane(v, i), ir.IntType(width)), t), i*width), whole)
	}
	return whole
}

func (l *moves) intToVector(x *ir.Value, t *ir.Type) *ir.Value {
	field := func(i int, t *ir.Type) *ir.Value { return l.ZExt(l.LShr(x, i*t.Bits()), t) }
	switch {
	case l.isPacked(t):
		word := ir.IntType(max(32, rewrite.WordType(x.Type()).Bits()))
		regs, per := l.Values(len(l.PieceTypes(t))), l.registerFor(t).Bits()/word.Bits()
		for r := range regs {
			reg := ir.Poison(ir.VectorType(per, word))
			for i := range min(per, l.NumWords(x.Type())-r*per) {
				reg = l.B.InsertElement(reg, field(r*per+i, word), l.index(i))
			}
			regs[r] = l.recast(reg, l.registerFor(t))
		}
		return l.assemble(t, regs)
	case l.isMask(t):
		return l.intToMask(x, t)
	}
	elements := l.Values(t.Len())
	for i := range elements {
		elements[i] = l.B.BitCast(field(i, ir.IntType(t.Elem().Bits())), t.Elem())
	}
	return l.build(t, elements)
}
