package vector

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// This file rewrites comparisons, selects, and the other operations on wrapped vectors.

func (l *Legalizer) isMask(t *ir.Type) bool {
	return t.IsVector() && t.Elem() == ir.I1 && l.formOf(t) == wrapped
}

// wrapLanes is the inverse of inner.
func (l *Legalizer) wrapLanes(t *ir.Type, inner *ir.Value) *ir.Value {
	if !l.inPredicates(t) {
		return l.Compose(t, inner)
	}
	mask := l.B.ICmp(ir.IntSLT, inner, ir.Zero(inner.Type()))
	l.notes(mask).lanes = inner
	return mask
}

// inner returns the piece of a wrapped vector, or the lanes of a mask that is in mask registers.
func (l *Legalizer) inner(v *ir.Value) *ir.Value {
	var inner *ir.Value
	if t := v.Type(); !l.inPredicates(t) {
		inner = l.Pieces(v)[0]
	} else if inner = l.knownLanes(v); inner == nil {
		inner = l.maskAt(v, l.innerType(t).Elem().Bits())
	}
	if v.Type().Elem() == ir.I1 {
		l.assume(inner, laneFacts{signs: uint8(rewrite.WidthOf(inner))})
	}
	return inner
}

// maskAt returns the lanes of an <N x i1> at a width. It may emit code that the walk must pass.
func (l *Legalizer) maskAt(mask *ir.Value, width int) *ir.Value {
	t := withWidth(mask.Type(), width)
	if mask.IsConstant() {
		return constantVector(t, func(i int) uint64 { return -laneBits(mask, i) })
	}
	if l.inPredicates(mask.Type()) && l.knownLanes(mask) == nil {
		return l.vectorOf(l.lanesOfPredicates(mask, width))
	}
	return l.B.SExtOrTrunc(l.inner(mask), t)
}

// maskRegisters is maskAt with its work done at once, in whole registers of type t.
func (l *Legalizer) maskRegisters(mask *ir.Value, t *ir.Type) []*ir.Value {
	width := t.Elem().Bits()
	if mask.IsConstant() || l.inPredicates(mask.Type()) && l.knownLanes(mask) == nil {
		return l.regroup(l.lanesIn(l.maskAt(mask, width)), lanesOf(t, width)).regs
	}
	inner := l.inner(mask)
	return l.regroup(l.resizeLanes(inner, width, true), lanesOf(t, width)).regs
}

// innerPair returns the pieces of two wrapped vectors, with one type.
func (l *Legalizer) innerPair(x, y *ir.Value) (a, b *ir.Value) {
	if x.Type().Elem() != ir.I1 {
		return l.inner(x), l.inner(y)
	}
	width := rewrite.WidthOf(l.inner(x))
	if x.IsConstant() {
		width = rewrite.WidthOf(l.inner(y))
	}
	return l.maskAt(x, width), l.maskAt(y, width)
}

// promote does an operation on wrapped vectors with wider lanes.
func (l *Legalizer) promote(inst *ir.Instruction) *ir.Value {
	op, t := inst.Opcode(), inst.Type()
	if op == ir.OpCall {
		return nil
	}
	x, y := inst.Operand(0), inst.Operand(1)
	if logic := maskLogic(op); logic != ir.OpInvalid && t.Elem() == ir.I1 {
		a, b := l.innerPair(x, y)
		return l.wrapLanes(t, l.Binary(logic, a, b))
	}
	if x.Type().Elem().IsPointer() {
		return l.B.ICmp(inst.Predicate(), l.inner(x), l.inner(y))
	}
	signed := op == ir.OpSDiv || op == ir.OpSRem || op == ir.OpAShr || op == ir.OpICmp && inst.Predicate().IsSigned()
	wide := l.innerType(x.Type())
	x, y = l.Resize(x, wide, signed), l.Resize(y, wide, signed)
	if op == ir.OpICmp {
		return l.B.ICmp(inst.Predicate(), x, y)
	}
	return l.B.Trunc(l.B.Binary(op, x, y), t)
}

// maskLogic returns the bitwise operation that op is on one bit, if there is one.
func maskLogic(op ir.Opcode) ir.Opcode {
	switch op {
	case ir.OpAnd, ir.OpMul:
		return ir.OpAnd
	case ir.OpXor, ir.OpAdd, ir.OpSub:
		return ir.OpXor
	case ir.OpOr:
		return ir.OpOr
	}
	return ir.OpInvalid
}

// unwrap extends or truncates a wrapped vector of integers to the packed type t.
func (l *Legalizer) unwrap(v *ir.Value, t *ir.Type, signed bool) *ir.Value {
	width := t.Elem().Bits()
	if v.Type().Elem() == ir.I1 {
		if !signed && l.selectsByPredicate(l.registerFor(t)) {
			return l.B.Select(v, l.B.Int(t, 1), ir.Zero(t))
		}
		if signed {
			return l.maskAt(v, width)
		}
		return l.And(l.maskAt(v, width), l.B.Int(t, 1))
	}
	inner := l.inner(v)
	switch spare := rewrite.WidthOf(inner) - rewrite.WidthOf(v); {
	case width < rewrite.WidthOf(v):
	case signed:
		inner = l.AShr(l.Shl(inner, spare), spare)
	default:
		inner = l.And(inner, l.LowBits(inner.Type(), rewrite.WidthOf(v)))
	}
	return l.Resize(inner, t, signed)
}

// wrap extends or truncates a packed vector of integers to the wrapped type t.
func (l *Legalizer) wrap(v *ir.Value, t *ir.Type, signed bool) *ir.Value {
	if t.Elem() != ir.I1 {
		return l.Compose(t, l.Resize(v, l.innerType(t), signed))
	}
	if int(l.factsOf(v).signs) == rewrite.WidthOf(v) {
		return l.wrapLanes(t, v)
	}
	one := l.Constant(v, 1)
	if l.inPredicates(t) {
		return l.CompareWith(ir.IntNE, l.And(v, one), 0)
	}
	return l.B.ICmp(ir.IntEQ, l.And(v, one), one)
}

func (l *Legalizer) hasSignBits() bool {
	return l.selectsVector(rewrite.ByInternal(rewrite.SignBits), ir.I32, l.segmentOf(ir.I8))
}

// maskToInt returns the integer that has a bit for each lane of a mask's piece.
func (l *Legalizer) maskToInt(inner *ir.Value, t *ir.Type) *ir.Value {
	lanes, width := l.lanesIn(inner), rewrite.WidthOf(inner)
	for width > 8 && (len(lanes.regs) > 1 || !l.selectsVector(rewrite.ByInternal(rewrite.SignBits), ir.I32, l.segmentOf(lanes.elem()))) {
		width /= 2
		lanes = l.truncateLanes(lanes, width, laneFacts{signs: uint8(2 * width)})
		lanes = l.regroup(lanes, l.registerOf(lanes.n, lanes.elem()))
	}
	if !l.selectsVector(rewrite.ByInternal(rewrite.SignBits), ir.I32, lanes.regs[0].Type()) {
		lanes = l.regroup(lanes, l.segmentOf(lanes.elem()))
	}
	whole := ir.Zero(t)
	for i, reg := range lanes.regs {
		whole = l.Or(l.Shl(l.ZExt(l.CallInternal(rewrite.SignBits, ir.I32, reg), t), i*lanes.per), whole)
	}
	return whole
}

// maskLane returns one lane of a mask's piece as an i1. The lanes of one mask share their sign bits.
func (l *Legalizer) maskLane(inner *ir.Value, i int) *ir.Value {
	ref := l.lanesIn(inner).ref(i)
	reg, size := ref.reg, 1
	if reg.IsConstant() {
		return l.Boolean(laneBits(reg, ref.lane) != 0)
	}
	if !l.selectsVector(rewrite.ByInternal(rewrite.SignBits), ir.I32, reg.Type()) {
		size = rewrite.WidthOf(reg) / 8
	}
	bytes := lanesOf(reg.Type(), rewrite.WidthOf(reg)/size)
	if !l.selectsVector(rewrite.ByInternal(rewrite.SignBits), ir.I32, bytes) {
		return l.B.Trunc(l.registerLane(reg, ref.lane), ir.I1)
	}
	signs := l.notes(reg).signBits
	if signs == nil {
		signs = l.signBitsAtDefinition(reg, bytes)
	}
	return l.CompareWith(ir.IntNE, l.And(signs, l.Bit(ir.I32, ref.lane*size)), 0)
}

// signBitsAtDefinition reads the sign bits of a register once, if there is a place that precedes all its uses.
func (l *Legalizer) signBitsAtDefinition(reg *ir.Value, t *ir.Type) *ir.Value {
	def, bytes := reg.AsInstruction(), reg
	if t != reg.Type() {
		bytes = l.Settle(l.B.BitCast(reg, t))
	}
	signs := l.CallInternal(rewrite.SignBits, ir.I32, bytes)
	if def != nil && def.Opcode() != ir.OpPhi && !def.Opcode().IsTerminator() && rewrite.InternalCall(reg) != rewrite.ReadPart {
		if signs.AsInstruction().InsertAfter(def); bytes != reg {
			bytes.AsInstruction().InsertAfter(def)
		}
		l.notes(reg).signBits = signs
	}
	return signs
}

// intToMask spreads the bits of x over the lanes of a mask.
func (l *Legalizer) intToMask(x *ir.Value, t *ir.Type) *ir.Value {
	inner := l.innerType(t)
	var spread *ir.Value
	width := inner.Elem().Bits()
	if width >= t.Len() {
		spread = l.B.Splat(t.Len(), l.ZExt(x, inner.Elem()))
	} else {
		size := max(2, (t.Len()+7)/8)
		bytes := l.B.BitCast(l.ZExt(x, ir.IntType(8*size)), ir.VectorType(size, ir.I8))
		spread = l.rearrange(bytes, nil, t.Len(), func(i int) int { return i / 8 })
	}
	bit := constantVector(inner, func(i int) uint64 { return 1 << (i % width) })
	return l.B.ICmp(ir.IntEQ, l.And(spread, bit), bit)
}

func (l *Legalizer) compareIntVectors(inst *ir.Instruction) *ir.Value {
	x, y, p := inst.Operand(0), inst.Operand(1), inst.Predicate()
	if !l.hasInternal(rewrite.CompareGreater, ir.I32) {
		return nil
	}
	if x.IsConstant() {
		x, y, p = y, x, p.Swapped()
	}
	facts := l.factsOf(x).meet(l.factsOf(y))
	if !p.IsEquality() && !p.IsSigned() && (facts.zeros > 0 || inst.Flags().Has(ir.FlagSameSign)) {
		p += ir.IntSGT - ir.IntUGT
	}
	// A bound that moves by one saves inverting the result.
	if c, ok := splatBits(y); ok && (p == ir.IntUGT || p == ir.IntULT) && l.has(rewrite.ByIntrinsic(ir.IntrinsicUMax), x.Type().Elem()) {
		if p == ir.IntUGT && !isAllOnes(y) {
			p, y = ir.IntUGE, l.Constant(x, int64(c+1))
		} else if p == ir.IntULT && c != 0 {
			p, y = ir.IntULE, l.Constant(x, int64(c-1))
		}
	}
	return l.wrapLanes(inst.Type(), l.eachPair(x.Type(), x, y, func(x, y *ir.Value) *ir.Value {
		return l.compareRegisters(p, x, y)
	}))
}

// compareRegisters returns all ones in each lane where the integers x and y meet p.
func (l *Legalizer) compareRegisters(p ir.Predicate, x, y *ir.Value) *ir.Value {
	t := x.Type()
	switch p {
	case ir.IntEQ:
		if l.hasInternal(rewrite.CompareEqual, t.Elem()) {
			return l.packedCall(rewrite.CompareEqual, t, x, y)
		}
		halves := l.compareRegisters(p, l.as(x, 32), l.as(y, 32))
		return l.recast(l.And(halves, l.permute(halves.Type(), func(i int) laneRef { return laneRef{halves, i ^ 1} })), t)
	case ir.IntSGT:
		if l.hasInternal(rewrite.CompareGreater, t.Elem()) {
			return l.packedCall(rewrite.CompareGreater, t, x, y)
		}
		return l.greaterByHalves(x, y, 1<<31)
	case ir.IntSLT, ir.IntULT:
		return l.compareRegisters(p.Swapped(), y, x)
	case ir.IntULE, ir.IntUGE:
		if l.has(rewrite.ByIntrinsic(ir.IntrinsicUMin), t.Elem()) {
			bound := ir.IntrinsicUMin
			if p == ir.IntUGE {
				bound = ir.IntrinsicUMax
			}
			return l.compareRegisters(ir.IntEQ, l.CallIntrinsic(bound, t, x, y), x)
		}
	case ir.IntUGT:
		if l.hasInternal(rewrite.CompareAbove, t.Elem()) {
			return l.packedCall(rewrite.CompareAbove, t, x, y)
		}
		if !l.hasInternal(rewrite.CompareGreater, t.Elem()) {
			return l.greaterByHalves(x, y, -1<<63|1<<31)
		}
		if !l.has(rewrite.ByIntrinsic(ir.IntrinsicUMin), t.Elem()) {
			sign := l.Bit(t, rewrite.WidthOf(x)-1)
			return l.compareRegisters(ir.IntSGT, l.Xor(x, sign), l.Xor(y, sign))
		}
	}
	return l.Not(l.compareRegisters(p.Inverse(), x, y))
}

// greaterByHalves compares 64-bit lanes as two signed halves, after flipping those sign bits.
func (l *Legalizer) greaterByHalves(x, y *ir.Value, flipped int64) *ir.Value {
	t := x.Type()
	spread := func(v *ir.Value, half int) *ir.Value {
		return l.permute(v.Type(), func(i int) laneRef { return laneRef{v, i&^1 | half} })
	}
	if flipped > 0 && (x.IsZero() || isAllOnes(y)) {
		return l.recast(spread(l.compareRegisters(ir.IntSGT, l.as(x, 32), l.as(y, 32)), 1), t)
	}
	signs := l.Constant(x, flipped)
	x, y = l.as(l.Xor(x, signs), 32), l.as(l.Xor(y, signs), 32)
	greater, equal := l.compareRegisters(ir.IntSGT, x, y), l.compareRegisters(ir.IntEQ, x, y)
	return l.recast(l.Or(l.And(spread(equal, 1), spread(greater, 0)), spread(greater, 1)), t)
}

func (l *Legalizer) compareFloatVectors(inst *ir.Instruction) *ir.Value {
	x, y, p := inst.Operand(0), inst.Operand(1), inst.Predicate()
	elem := ir.IntType(rewrite.WidthOf(x))
	switch {
	case p == ir.FloatFalse:
		return ir.Zero(inst.Type())
	case p == ir.FloatTrue:
		return l.B.Int(inst.Type(), -1)
	case !l.converts(rewrite.ByInternal(rewrite.CompareFloat), x.Type().Elem(), elem):
		return nil
	}
	return l.wrapLanes(inst.Type(), l.eachPair(x.Type().WithScalar(elem), x, y, func(x, y *ir.Value) *ir.Value {
		return l.packedCall(rewrite.CompareFloat, x.Type().WithScalar(elem), x, y, l.B.Int(ir.I8, int64(p)))
	}))
}

func (l *Legalizer) selectVector(inst *ir.Instruction) *ir.Value {
	t, mask, x, y := inst.Type(), inst.Operand(0), inst.Operand(1), inst.Operand(2)
	form := l.formOf(t)
	switch {
	case form == wrapped:
		if mask.Type() == t && y.IsZero() {
			return l.B.And(mask, x)
		} else if mask.Type() == t && isAllOnes(x) {
			return l.B.Or(mask, y)
		} else if mask.Type() == t && l.inPredicates(t) {
			return l.B.Or(l.B.And(mask, x), l.B.And(l.Not(mask), y))
		}
		a, b := l.innerPair(x, y)
		return l.wrapLanes(t, l.B.Select(mask, a, b))
	case !mask.Type().IsVector():
		if l.isRegister(t) {
			return &inst.Value
		}
		pieces := l.CopyOf(l.split(y))
		for i, piece := range l.split(x) {
			pieces[i] = l.Choose(mask, piece, pieces[i])
		}
		return l.assemble(t, pieces)
	case form == scattered:
		return l.scalarize(inst)
	case mask.IsConstant():
		return l.rearrange(y, x, t.Len(), func(i int) int { return i + int(laneBits(mask, i))*t.Len() })
	}
	masks := l.maskRegisters(mask, l.registerFor(t))
	return l.eachPair(t, x, y, func(x, y *ir.Value) *ir.Value {
		m := masks[0]
		masks = masks[1:]
		return l.blend(m, x, y)
	})
}

// complemented returns the operand of a bitwise not, or nil.
func complemented(v *ir.Value) *ir.Value {
	if inst := v.AsInstruction(); inst != nil && inst.Opcode() == ir.OpXor && isAllOnes(inst.Operand(1)) {
		return inst.Operand(0)
	}
	return nil
}

// blend returns the lanes of the register x where mask is all ones, and those of y where it is zero.
func (l *Legalizer) blend(mask, x, y *ir.Value) *ir.Value {
	if inverse := complemented(mask); inverse != nil {
		mask, x, y = inverse, y, x
	}
	t := x.Type()
	if t.Elem().IsFloat() && !l.hasInternal(rewrite.FloatAnd, t.Elem()) {
		return l.recast(l.blend(mask, l.recast(x, mask.Type()), l.recast(y, mask.Type())), t)
	}
	switch {
	case y.IsZero():
		return l.logic(rewrite.FloatAnd, l.recast(mask, t), x)
	case x.IsZero():
		return l.logic(rewrite.FloatAndNot, l.recast(mask, t), y)
	case isAllOnes(x):
		return l.logic(rewrite.FloatOr, l.recast(mask, t), y)
	case l.converts(rewrite.ByInternal(rewrite.Blend), mask.Type().Elem(), t.Elem()):
		return l.packedCall(rewrite.Blend, t, mask, x, y)
	}
	mask = l.recast(mask, t)
	return l.logic(rewrite.FloatOr, l.logic(rewrite.FloatAnd, x, mask), l.logic(rewrite.FloatAndNot, mask, y))
}

// logic does the work of FloatAnd or one of its kin, on registers of any element.
func (l *Legalizer) logic(id rewrite.Internal, x, y *ir.Value) *ir.Value {
	t := x.Type()
	if t.Elem().IsFloat() {
		if l.hasInternal(id, t.Elem()) {
			return l.packedCall(id, t, x, y)
		}
		return l.recast(l.logic(id, l.as(x, rewrite.WidthOf(x)), l.as(y, rewrite.WidthOf(x))), t)
	}
	switch id {
	case rewrite.FloatAnd:
		return l.And(x, y)
	case rewrite.FloatAndNot:
		return l.And(l.Not(x), y)
	case rewrite.FloatOr:
		return l.Or(x, y)
	}
	return l.Xor(x, y)
}
