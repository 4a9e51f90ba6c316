package legalize

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// This file rewrites the operations that only move lanes or bits.

// maxLookBack bounds the search for the scalar that was put in a lane.
const maxLookBack = 16

// lane returns one element of a vector that the walk has passed.
func (l *Legalizer) lane(v *ir.Value, i int) *ir.Value {
	t := v.Type()
	if v.IsConstant() {
		return v.AsConstant().Element(i)
	}
	switch l.formOf(t) {
	case scattered:
		return l.split(v)[i]
	case packed:
		ref := l.lanesIn(v).ref(i)
		return l.registerLane(ref.reg, ref.lane)
	}
	switch inner := l.inner(v); {
	case t.Elem() == ir.I1:
		return l.maskLane(inner, i)
	case t.Elem().IsPointer():
		return l.b.IntToPtr(l.lane(inner, i), t.Elem())
	default:
		return l.zext(l.lane(inner, i), t.Elem())
	}
}

func (l *Legalizer) registerLane(reg *ir.Value, lane int) *ir.Value {
	v, i := reg, lane
	for range maxLookBack {
		inst := v.AsInstruction()
		if v.IsConstant() {
			return v.AsConstant().Element(i)
		} else if inst == nil {
			break
		}
		if op := inst.Opcode(); op == ir.OpShuffleVector && inst.Mask()[i] >= 0 {
			from, n := int(inst.Mask()[i]), inst.Operand(0).Type().Len()
			v, i = inst.Operand(from/n), from%n
		} else if op != ir.OpInsertElement {
			break
		} else if at, known := constantIndex(inst.Operand(2), v.Type()); !known {
			break
		} else if at == i {
			return inst.Operand(1)
		} else {
			v = inst.Operand(0)
		}
	}
	if per := l.registerOf(1, reg.Type().Elem()).Len(); lane >= per { // the lanes of the upper half share its extraction
		reg, lane = l.half(reg, 1), lane-per
	}
	return l.settle(l.b.ExtractElement(reg, l.index(lane)))
}

// constantIndex returns an index into t, if it is a constant that is in range.
func constantIndex(index *ir.Value, t *ir.Type) (int, bool) {
	i, ok := index.UintValue()
	return int(i), ok && i < uint64(t.Len())
}

// innerLane converts an element of a wrapped vector to one of its piece.
func (l *Legalizer) innerLane(x *ir.Value, inner *ir.Type) *ir.Value {
	if x.Type().IsPointer() {
		return l.b.PtrToInt(x, inner.Elem())
	}
	return l.resize(x, inner.Elem(), x.Type() == ir.I1)
}

// build returns the vector of type t with those elements.
func (l *Legalizer) build(t *ir.Type, elements []*ir.Value) *ir.Value {
	switch l.formOf(t) {
	case scattered:
		return l.assemble(t, elements)
	case wrapped:
		inner, converted := l.innerType(t), l.values(len(elements))
		for i, x := range elements {
			converted[i] = l.innerLane(x, inner)
		}
		return l.compose(t, l.build(inner, converted))
	}
	types := l.pieceTypes(t)
	regs, per := l.values(len(types)), types[0].Len()
	for r := range regs {
		regs[r] = ir.Poison(types[r])
	}
	for i, x := range elements {
		regs[i/per] = l.b.InsertElement(regs[i/per], x, l.index(i%per))
	}
	return l.assemble(t, regs)
}

func (l *Legalizer) extractElement(inst *ir.Instruction) *ir.Value {
	v, index := inst.Operand(0), inst.Operand(1)
	t := v.Type()
	i, known := constantIndex(index, t)
	switch {
	case known && l.isRegister(t) && i*t.Elem().Bits() < l.target.Vectors.MinBits && index.Type() == ir.I64 && !v.IsConstant():
		return &inst.Value
	case known:
		return l.lane(v, i)
	case index.IsConstant() && isNumber(index):
		return ir.Poison(inst.Type())
	case l.formOf(t) == packed:
		// An index that is out of range gives poison, but must not fault.
		slot := l.slot(ir.ArrayType(ceilPowerOfTwo(len(l.pieceTypes(t))), l.registerFor(t)))
		align := l.target.Vectors.MinBits / 8
		slot.AsInstruction().SetAlign(align)
		for r, reg := range l.split(v) {
			l.b.AlignedStore(reg, l.b.PtrAdd(slot, int64(r*reg.Type().Bits()/8)), align)
		}
		at := l.and(l.zext(index, ir.I64), l.index(ceilPowerOfTwo(t.Len())-1))
		return l.b.Load(t.Elem(), l.b.GEP(t.Elem(), slot, at))
	case l.formOf(t) == wrapped:
		x := l.b.ExtractElement(l.inner(v), index)
		if t.Elem().IsPointer() {
			return l.b.IntToPtr(x, t.Elem())
		}
		return l.b.Trunc(x, t.Elem())
	}
	lanes, at := l.split(v), l.zext(index, ir.I32)
	x := lanes[0]
	for i := 1; i < len(lanes); i++ {
		x = l.choose(l.compareWith(ir.IntEQ, at, int64(i)), lanes[i], x)
	}
	return x
}

func (l *Legalizer) insertElement(inst *ir.Instruction) *ir.Value {
	v, x, index := inst.Operand(0), inst.Operand(1), inst.Operand(2)
	t := v.Type()
	i, known := constantIndex(index, t)
	switch form := l.formOf(t); {
	case known && form == packed:
		return l.insertAt(inst, i)
	case !known && index.IsConstant() && isNumber(index):
		return ir.Poison(t)
	case form == wrapped:
		inner := l.inner(v)
		return l.compose(t, l.b.InsertElement(inner, l.innerLane(x, inner.Type()), index))
	case !known:
		width := 32
		if form == packed && t.Len() <= 1<<8 {
			width = t.Elem().Bits()
		}
		steps := constantVector(withWidth(t, width), func(i int) uint64 { return uint64(i) })
		at := l.b.Splat(t.Len(), l.zext(index, steps.Type().Elem()))
		return l.b.Select(l.b.ICmp(ir.IntEQ, at, steps), l.b.Splat(t.Len(), x), v)
	}
	pieces := l.copyOf(l.split(v))
	pieces[i] = x
	return l.assemble(t, pieces)
}

func (l *Legalizer) shuffleVector(inst *ir.Instruction) *ir.Value {
	x, y, mask := inst.Operand(0), inst.Operand(1), inst.Mask()
	t, n := inst.Type(), x.Type().Len()
	switch form := l.formOf(t); {
	case l.isRegister(t) && l.isRegister(x.Type()) && (t.Bits() == l.target.Vectors.MinBits || y.IsConstant()) &&
		l.widenedFrom(x) == nil:
		return &inst.Value
	case form == scattered || l.formOf(x.Type()) == scattered:
		return l.shuffleLaneByLane(inst)
	case form == wrapped:
		x, y = l.innerPair(x, y)
		return l.compose(t, l.b.ShuffleVector(x, y, mask))
	}
	sources := [2]laneSet{l.lanesIn(x), l.lanesIn(y)}
	return l.vectorOf(l.pick(l.registerFor(t), t.Len(), func(i int) laneRef {
		if mask[i] < 0 {
			return laneRef{}
		}
		return sources[int(mask[i])/n].ref(int(mask[i]) % n)
	}))
}

func (l *Legalizer) shuffleLaneByLane(inst *ir.Instruction) *ir.Value {
	t, n := inst.Type(), inst.Operand(0).Type().Len()
	elements := l.values(t.Len())
	for i, from := range inst.Mask() {
		if from < 0 {
			elements[i] = ir.Poison(t.Elem())
		} else {
			elements[i] = l.lane(inst.Operand(int(from)/n), int(from)%n)
		}
	}
	return l.build(t, elements)
}

// rearrange emits a shufflevector of any shape, which the walk then rewrites.
func (l *Legalizer) rearrange(x, y *ir.Value, n int, source func(i int) int) *ir.Value {
	var storage [2 * maxLanes]int32
	mask := storage[:0]
	for i := range n {
		mask = append(mask, int32(source(i)))
	}
	if y == nil {
		y = ir.Poison(x.Type())
	}
	return l.b.ShuffleVector(x, y, mask)
}

func (l *Legalizer) freezeVector(inst *ir.Instruction) *ir.Value {
	t := inst.Type()
	switch {
	case l.isLegal(t):
		return &inst.Value
	case l.isMask(t): // a poison lane may be neither all ones nor all zeros
		frozen := l.b.Freeze(l.inner(inst.Operand(0)))
		return l.b.ICmp(ir.IntSLT, frozen, ir.Zero(frozen.Type()))
	}
	l.piecewise(inst)
	return nil
}

func (l *Legalizer) isPacked(t *ir.Type) bool { return t.IsVector() && l.formOf(t) == packed }

func (l *Legalizer) bitcastVector(inst *ir.Instruction) *ir.Value {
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
		slot := l.slot(ir.FP128)
		l.b.AlignedStore(x, slot, 1)
		return l.b.AlignedLoad(to, slot, 1)
	case l.isPacked(from) && l.isPacked(to):
		if l.isRegister(to) && !x.IsConstant() {
			return &inst.Value
		}
		t := l.registerFor(to)
		return l.assemble(to, l.mapLanes(l.lanesIn(x), func(reg *ir.Value) *ir.Value { return l.recast(reg, t) }).regs)
	case from.IsVector() && from.Len() == 1:
		return l.b.BitCast(l.lane(x, 0), to)
	case to.IsVector() && to.Len() == 1:
		return l.build(to, []*ir.Value{l.b.BitCast(x, to.Elem())})
	case l.isPacked(from) && ir.IsDataElement(to) && (to.IsFloat() || to.Bits() >= 32):
		return l.registerLane(l.recast(l.split(x)[0], l.registerOf(1, to)), 0)
	case l.isPacked(to) && ir.IsDataElement(from) && (from.IsFloat() || from.Bits() >= 32):
		reg := l.b.InsertElement(ir.Poison(l.registerOf(1, from)), x, l.index(0))
		return l.compose(to, l.recast(reg, l.registerFor(to)))
	case to.IsInt():
		return l.vectorToInt(x, to)
	case from.IsInt():
		return l.intToVector(x, to)
	}
	return l.b.BitCast(l.b.BitCast(x, ir.IntType(to.Bits())), to)
}

func (l *Legalizer) vectorToInt(v *ir.Value, t *ir.Type) *ir.Value {
	switch {
	case l.isPacked(v.Type()):
		width := max(32, wordType(t).Bits())
		words := l.values(l.numWords(t))
		regs := l.split(v)
		for i := range words {
			per := regs[0].Type().Bits() / width
			words[i] = l.registerLane(l.as(regs[i/per], width), i%per)
		}
		if len(words) == 1 {
			return l.zext(words[0], t)
		}
		return l.compose(t, words...)
	case l.isMask(v.Type()) && l.hasSignBits():
		return l.maskToInt(l.inner(v), t)
	}
	whole, width := ir.Zero(t), widthOf(v)
	for i := range v.Type().Len() {
		whole = l.or(l.shl(l.zext(l.b.BitCast(l.lane(v, i), ir.IntType(width)), t), i*width), whole)
	}
	return whole
}

func (l *Legalizer) intToVector(x *ir.Value, t *ir.Type) *ir.Value {
	field := func(i int, t *ir.Type) *ir.Value { return l.zext(l.lshr(x, i*t.Bits()), t) }
	switch {
	case l.isPacked(t):
		word := ir.IntType(max(32, wordType(x.Type()).Bits()))
		regs, per := l.values(len(l.pieceTypes(t))), l.registerFor(t).Bits()/word.Bits()
		for r := range regs {
			reg := ir.Poison(ir.VectorType(per, word))
			for i := range min(per, l.numWords(x.Type())-r*per) {
				reg = l.b.InsertElement(reg, field(r*per+i, word), l.index(i))
			}
			regs[r] = l.recast(reg, l.registerFor(t))
		}
		return l.assemble(t, regs)
	case l.isMask(t):
		return l.intToMask(x, t)
	}
	elements := l.values(t.Len())
	for i := range elements {
		elements[i] = l.b.BitCast(field(i, ir.IntType(t.Elem().Bits())), t.Elem())
	}
	return l.build(t, elements)
}

// vectorPartType returns the one register in which LLVM passes a vector that it does not simply split,
// or nil if it passes each element alone.
func (l *Legalizer) vectorPartType(t *ir.Type) *ir.Type {
	n, elem := ceilPowerOfTwo(t.Len()), t.Elem()
	if elem.IsPointer() {
		elem = ir.I64
	}
	switch {
	case n == 1 && isShortFloat(elem) && l.target.Vectors.MaxBits != 0:
		return l.registerFor(t)
	case l.formOf(t) == scattered:
		return nil
	case elem.IsFloat() && n*elem.Bits() < l.target.Vectors.MinBits:
		return l.registerFor(t)
	case ir.IsDataElement(elem):
	case n != t.Len():
		return nil
	default:
		elem = ir.IntType(max(wordType(elem).Bits(), l.target.Vectors.MinBits/n))
	}
	l.checkPassed(t, n*elem.Bits())
	if part := ir.VectorType(n, elem); l.isRegister(part) {
		return part
	}
	return nil
}

func (l *Legalizer) checkPassed(t *ir.Type, size int) {
	if v := &l.target.Vectors; size > v.MaxBits && v.PassedBits > v.MaxBits {
		l.fail("%s would be passed in %d-bit registers, which is not supported", t, v.PassedBits)
	}
}

// passedInPieces reports whether LLVM passes t in the registers of a packed vector.
func (l *Legalizer) passedInPieces(t *ir.Type) bool {
	return isPowerOfTwo(t.Len()) && (l.isPacked(t) || l.formOf(t) == wrapped && t.Elem().IsPointer())
}

// vectorPartTypes returns the legal types in which LLVM passes an illegal vector type.
func (l *Legalizer) vectorPartTypes(t *ir.Type) []*ir.Type {
	l.checkVectorLength(t)
	if l.passedInPieces(t) {
		if !l.isPacked(t) {
			t = l.innerType(t)
		}
		l.checkPassed(t, t.Bits())
		return l.pieceTypes(t)
	}
	if part := l.vectorPartType(t); part != nil {
		return []*ir.Type{part}
	}
	parts := l.Parts(t.Elem()) // all of one type, and padded here to a power of two
	return slices.Repeat([]*ir.Type{parts[0].Type}, t.Len()*ceilPowerOfTwo(len(parts)))
}

// vectorToParts returns values of those types. It may emit code.
func (l *Legalizer) vectorToParts(v *ir.Value) []*ir.Value {
	t := v.Type()
	part := l.vectorPartType(t)
	switch {
	case part == nil && !l.passedInPieces(t):
		parts := l.values(len(l.Parts(t)))[:0]
		for i := range t.Len() {
			parts = l.appendLaneParts(parts, l.lane(v, i))
		}
		return parts
	case t.Len() == 1:
		return []*ir.Value{l.b.InsertElement(ir.Poison(part), l.lane(v, 0), l.index(0))}
	case l.isPacked(t):
		return l.split(v)
	case t.Elem().IsPointer():
		return l.split(l.inner(v))
	}
	return []*ir.Value{l.sext(l.inner(v), part)}
}

// appendLaneParts is appendParts for an element that the walk may not have passed.
func (l *Legalizer) appendLaneParts(parts []*ir.Value, x *ir.Value) []*ir.Value {
	if l.isLegal(x.Type()) {
		return append(parts, x)
	}
	words := l.pieceTypes(x.Type())
	for i, word := range words {
		parts = append(parts, l.zext(l.lshr(x, i*wordBits), word))
	}
	for range ceilPowerOfTwo(len(words)) - len(words) {
		parts = append(parts, ir.Poison(ir.I64))
	}
	return parts
}

// vectorFromParts is the inverse of vectorToParts.
func (l *Legalizer) vectorFromParts(t *ir.Type, parts []*ir.Value) *ir.Value {
	switch {
	case !parts[0].Type().IsVector():
		elements, each := l.values(t.Len()), len(parts)/t.Len()
		for i := range elements {
			elements[i] = l.fromParts(t.Elem(), parts[i*each:][:len(l.Parts(t.Elem()))])
		}
		return l.build(t, elements)
	case t.Len() == 1:
		return l.compose(t, l.b.ExtractElement(parts[0], l.index(0)))
	case l.isPacked(t):
		return l.assemble(t, parts)
	case t.Elem().IsPointer():
		return l.compose(t, l.assemble(l.innerType(t), parts))
	}
	return l.b.Trunc(parts[0], t)
}
