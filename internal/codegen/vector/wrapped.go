package vector

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// wrappers converts between wrapped vectors, masks among them, and the packed vectors that hold their lanes.
type wrappers struct{ resizer }

// wrapLanes is the inverse of inner.
func (l *wrappers) wrapLanes(t *ir.Type, inner *ir.Value) *ir.Value {
	if !l.inPredicates(t) {
		return l.Compose(t, inner)
	}
	mask := l.B.ICmp(ir.IntSLT, inner, ir.Zero(inner.Type()))
	l.notes(mask).lanes = inner
	return mask
}

// inner returns the piece of a wrapped vector, or the lanes of a mask that is in mask registers.
func (l *wrappers) inner(v *ir.Value) *ir.Value {
	var inner *ir.Value
	if t := v.Type(); !l.inPredicates(t) {
		inner = l.Pieces(v)[0]
	} else if inner = l.knownLanes(v); inner == nil {
		inner = l.maskAt(v, l.innerType(t).Elem().Bits())
	}
	if v.Type().Elem() == ir.I1 {
		l.addFacts(inner, laneFacts{signs: uint8(rewrite.WidthOf(inner))})
	}
	return inner
}

// CanonicalPieces returns pieces of v that have those types. It may emit code.
func (l *wrappers) CanonicalPieces(v *ir.Value) []*ir.Value {
	if t := v.Type(); l.isMask(t) && !l.inPredicates(t) {
		return l.CopyOf([]*ir.Value{l.maskAt(v, l.innerType(t).Elem().Bits())})
	}
	return l.Pieces(v)
}

// PiecesOfConstant takes apart a constant of illegal vector type whose lanes are numbers.
func (l *wrappers) PiecesOfConstant(c *ir.Constant) []*ir.Value {
	v, n, form := &c.Value, c.Type().Len(), l.formOf(c.Type())
	types := l.PieceTypes(c.Type())
	pieces := l.Values(len(types))
	splat, isSplat := splatBits(v)
	for p, t := range types {
		switch {
		case v.IsUndefOrPoison() && c.Type().Elem() != ir.I1:
			pieces[p] = ir.Poison(t)
		case form == scattered:
			pieces[p] = c.Element(p)
		case t.Elem() == ir.I1:
			pieces[p] = l.constantPredicate(t, func(i int) bool { return p*t.Len()+i < n && laneBits(v, p*t.Len()+i) != 0 })
		case c.Type().Elem() == ir.I1:
			pieces[p] = l.maskAt(v, t.Elem().Bits())
		case isSplat && p > 0 && t == types[p-1]:
			pieces[p] = pieces[p-1]
		case isSplat:
			pieces[p] = constantVector(t, func(int) uint64 { return splat })
		default:
			pieces[p] = constantVector(t, func(i int) uint64 { return laneBits(v, min(p*t.Len()+i, n-1)) })
		}
	}
	return pieces
}

// maskAt returns the lanes of an <N x i1> at a width. It may emit code that the walk must pass.
func (l *wrappers) maskAt(mask *ir.Value, width int) *ir.Value {
	t := withWidth(mask.Type(), width)
	if mask.IsConstant() {
		return constantVector(t, func(i int) uint64 { return -laneBits(mask, i) })
	}
	if l.inPredicates(mask.Type()) && l.knownLanes(mask) == nil {
		return l.vectorOf(l.lanesOfPredicates(mask, width))
	}
	return l.B.SExtOrTrunc(l.inner(mask), t)
}

// lanesOfPredicates returns lanes of that width which are all ones where the mask is on, and otherwise zero.
func (l *wrappers) lanesOfPredicates(mask *ir.Value, width int) laneSet {
	t := l.registerOf(mask.Type().Len(), ir.IntType(width))
	if !l.selectsByPredicate(t) {
		t = l.widestOf(t.Elem())
	}
	if !l.selectsByPredicate(t) {
		return l.truncateLanes(l.lanesOfPredicates(mask, 32), width, laneFacts{signs: 32})
	}
	return l.mapLanes(l.regroup(l.lanesIn(mask), withWidth(t, 1)), func(predicate *ir.Value) *ir.Value {
		return l.Settle(l.B.Select(predicate, l.B.Int(t, -1), ir.Zero(t)))
	})
}

// maskRegisters is maskAt with its work done at once, in whole registers of type t.
func (l *wrappers) maskRegisters(mask *ir.Value, t *ir.Type) []*ir.Value {
	width := t.Elem().Bits()
	if mask.IsConstant() || l.inPredicates(mask.Type()) && l.knownLanes(mask) == nil {
		return l.regroup(l.lanesIn(l.maskAt(mask, width)), lanesOf(t, width)).regs
	}
	inner := l.inner(mask)
	return l.regroup(l.resizeLanes(inner, width, true), lanesOf(t, width)).regs
}

// innerPair returns the pieces of two wrapped vectors, with one type.
func (l *wrappers) innerPair(x, y *ir.Value) (a, b *ir.Value) {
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
func (l *wrappers) promote(inst *ir.Instruction) *ir.Value {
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
func (l *wrappers) unwrap(v *ir.Value, t *ir.Type, signed bool) *ir.Value {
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
func (l *wrappers) wrap(v *ir.Value, t *ir.Type, signed bool) *ir.Value {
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

// maskToInt returns the integer that has a bit for each lane of a mask's piece.
func (l *wrappers) maskToInt(inner *ir.Value, t *ir.Type) *ir.Value {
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
func (l *wrappers) maskLane(inner *ir.Value, i int) *ir.Value {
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
func (l *wrappers) signBitsAtDefinition(reg *ir.Value, t *ir.Type) *ir.Value {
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
func (l *wrappers) intToMask(x *ir.Value, t *ir.Type) *ir.Value {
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
