package vector

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// This file moves lanes between registers. All that it emits has a type that the selector holds, so
// its results can be taken apart again within one rewrite.

// A laneSet is n lanes that lie per to a register, from each register's first lane on.
type laneSet struct {
	regs   []*ir.Value
	per, n int
}

// A laneRef is one lane of a register. With no register, it is poison.
type laneRef struct {
	reg  *ir.Value
	lane int
}

func (s laneSet) elem() *ir.Type { return s.regs[0].Type().Elem() }

func (s laneSet) ref(i int) laneRef {
	if i < 0 || i >= s.n {
		return laneRef{}
	}
	return laneRef{s.regs[i/s.per], i % s.per}
}

func wholeRegisters(regs []*ir.Value, n int) laneSet { return laneSet{regs, regs[0].Type().Len(), n} }

// split returns the pieces of a packed or scattered vector, legal or not.
func (l *Legalizer) split(v *ir.Value) []*ir.Value {
	v = l.Resolve(v)
	t := v.Type()
	switch {
	case l.isRegister(t) || l.isPredicate(t):
		return l.CopyOf([]*ir.Value{v})
	case l.isShort(t) && !v.IsConstant() && t.Len() == 1:
		return l.CopyOf([]*ir.Value{l.Settle(l.B.ExtractElement(v, l.index(0)))})
	case l.isShort(t) && !v.IsConstant():
		return l.CopyOf([]*ir.Value{l.lowPart(v, l.registerFor(t).Len())})
	case v.IsConstant() || !l.isExtra(t):
		return l.Pieces(v)
	}
	if f := l.notes(v); f.splitFor != nil && f.splitFor == l.Current && f.splitIn == l.B.Block() {
		return l.State(v).Pieces
	}
	types := l.PieceTypes(t)
	pieces := l.Values(len(types))
	l.State(v).Pieces, l.notes(v).splitFor, l.notes(v).splitIn = pieces, l.Current, l.B.Block()
	if l.formOf(t) == scattered && l.selectsVector(rewrite.ByOpcode(ir.OpExtractElement), t.Elem(), t) {
		for i := range pieces {
			pieces[i] = l.B.ExtractElement(v, l.index(i))
		}
		return pieces
	}
	slot := l.Slot(t)
	l.B.Store(v, slot)
	for i, piece := range types {
		pieces[i] = l.B.Load(piece, l.B.PtrAdd(slot, int64(i*piece.Bits()/8)))
	}
	return pieces
}

// assemble is the inverse of split.
func (l *Legalizer) assemble(t *ir.Type, pieces []*ir.Value) *ir.Value {
	switch {
	case l.isRegister(t) || l.isPredicate(t):
		return pieces[0]
	case l.isShort(t) && t.Len() == 1:
		return l.Settle(l.B.InsertElement(ir.Poison(t), pieces[0], l.index(0)))
	case l.isShort(t):
		return l.lowPart(pieces[0], t.Len())
	case !l.isExtra(t):
		return l.Compose(t, pieces...)
	case l.formOf(t) == scattered && l.selectsVector(rewrite.ByOpcode(ir.OpInsertElement), t, t):
		whole := ir.Poison(t)
		for i, piece := range pieces {
			whole = l.B.InsertElement(whole, piece, l.index(i))
		}
		return whole
	}
	slot := l.Slot(t)
	for i, piece := range pieces {
		l.B.Store(piece, l.B.PtrAdd(slot, int64(i*piece.Type().Bits()/8)))
	}
	return l.B.Load(t, slot)
}

func (l *Legalizer) index(i int) *ir.Value { return l.B.Int(ir.I64, int64(i)) }

func (l *Legalizer) lanesIn(v *ir.Value) laneSet { return wholeRegisters(l.split(v), v.Type().Len()) }

// regroup returns the same lanes in whole registers of type t.
func (l *Legalizer) regroup(s laneSet, t *ir.Type) laneSet {
	if s.regs[0].Type() == t && (s.per == t.Len() || s.per >= s.n) {
		return wholeRegisters(s.regs[:(s.n+t.Len()-1)/t.Len()], s.n)
	}
	return l.pick(t, s.n, s.ref)
}

// vectorOf returns the packed vector that has those lanes.
func (l *Legalizer) vectorOf(s laneSet) *ir.Value {
	return l.assemble(ir.VectorType(s.n, s.elem()), l.regroup(s, l.registerOf(s.n, s.elem())).regs)
}

// borrow returns a list of lanes that holds anything.
func (s *vectorState) borrow() *[maxLanes]laneRef {
	if len(s.spare) == 0 {
		return new([maxLanes]laneRef)
	}
	refs := s.spare[len(s.spare)-1]
	s.spare = s.spare[:len(s.spare)-1]
	return refs
}

func (s *vectorState) giveBack(refs *[maxLanes]laneRef) { s.spare = append(s.spare, refs) }

// pick gathers n lanes into registers of type t.
func (l *Legalizer) pick(t *ir.Type, n int, source func(i int) laneRef) laneSet {
	regs := l.Values((n + t.Len() - 1) / t.Len())
	refs := l.vectors.borrow()
	defer l.vectors.giveBack(refs)
	for r := range regs {
		clear(refs[:t.Len()])
		for i := range min(t.Len(), n-r*t.Len()) {
			refs[i] = source(r*t.Len() + i)
		}
		regs[r] = l.gather(t, refs[:t.Len()])
	}
	return wholeRegisters(regs, n)
}

// permute returns one register of type t, lane by lane.
func (l *Legalizer) permute(t *ir.Type, source func(i int) laneRef) *ir.Value {
	return l.pick(t, t.Len(), source).regs[0]
}

// eachRegister computes a vector of type t register by register. The vector operands must have as
// many registers as it.
func (l *Legalizer) eachRegister(t *ir.Type, operands []*ir.Value, compute func([]*ir.Value) *ir.Value) *ir.Value {
	var pieces [4][]*ir.Value
	for i, operand := range operands {
		if operand.Type().IsVector() {
			pieces[i] = l.split(operand)
		}
	}
	results, current := l.Values(len(pieces[0])), l.CopyOf(operands)
	for r := range results {
		for i := range current {
			if pieces[i] != nil {
				current[i] = pieces[i][r]
			}
		}
		results[r] = compute(current)
	}
	return l.assemble(t, results)
}

// eachPair is eachRegister for two operands.
func (l *Legalizer) eachPair(t *ir.Type, x, y *ir.Value, compute func(x, y *ir.Value) *ir.Value) *ir.Value {
	return l.eachRegister(t, []*ir.Value{x, y}, func(r []*ir.Value) *ir.Value { return compute(r[0], r[1]) })
}

// mapLanes returns the lanes that compute makes of each register.
func (l *Legalizer) mapLanes(s laneSet, compute func(*ir.Value) *ir.Value) laneSet {
	regs := l.Values(len(s.regs))
	for i, reg := range s.regs {
		regs[i] = compute(reg)
	}
	return laneSet{regs, s.per, s.n}
}

func halfOf(t *ir.Type) *ir.Type { return ir.VectorType(t.Len()/2, t.Elem()) }

// half returns the low or the high half of a large register.
func (l *Legalizer) half(reg *ir.Value, which int) *ir.Value {
	t := halfOf(reg.Type())
	return l.permute(t, func(i int) laneRef { return laneRef{reg, which*t.Len() + i} })
}

// halvedUnless emits an operation on registers, or on their halves if only those are selected, and so on.
func (l *Legalizer) halvedUnless(op rewrite.Operation, t *ir.Type, operands []*ir.Value, emit func(*ir.Type, []*ir.Value) *ir.Value) *ir.Value {
	if t.Bits() <= l.segmentBits || l.selectsVector(op, t, operands[0].Type()) {
		return emit(t, operands)
	}
	results, halves := l.Values(2), l.CopyOf(operands)
	for which := range results {
		for i, operand := range operands {
			if operand.Type().IsVector() {
				halves[i] = l.half(operand, which)
			}
		}
		results[which] = l.halvedUnless(op, halfOf(t), halves, emit)
	}
	return l.permute(t, wholeRegisters(results, t.Len()).ref)
}

// packedCall calls an internal intrinsic on registers.
func (l *Legalizer) packedCall(id rewrite.Internal, t *ir.Type, operands ...*ir.Value) *ir.Value {
	return l.halvedUnless(rewrite.ByInternal(id), t, l.CopyOf(operands), func(t *ir.Type, operands []*ir.Value) *ir.Value {
		return l.CallInternal(id, t, operands...)
	})
}

// recast returns the bits of a register as another type.
func (l *Legalizer) recast(reg *ir.Value, t *ir.Type) *ir.Value {
	if inst := reg.AsInstruction(); inst != nil && inst.Opcode() == ir.OpBitCast && inst.ID() >= l.FirstNew && l.State(reg).Settled {
		reg = inst.Operand(0)
	}
	switch {
	case reg.Type() == t:
		return reg
	case reg.IsUndefOrPoison():
		return ir.Poison(t)
	case reg.IsZero():
		return ir.Zero(t)
	case reg.IsConstant():
		return ir.ConstData(t, laneBytes(reg.Type(), func(i int) uint64 { return laneBits(reg, i) }))
	}
	return l.Settle(l.B.BitCast(reg, t))
}

// as returns the bits of a register as integers of that width.
func (l *Legalizer) as(reg *ir.Value, width int) *ir.Value {
	return l.recast(reg, lanesOf(reg.Type(), width))
}
