package vector

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// registers splits vectors into registers and joins them again. All that it emits has a type that the selector holds,
// so its results can be taken apart again within one rewrite.
type registers struct{ shuffler }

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
func (l *registers) split(v *ir.Value) []*ir.Value {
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
func (l *registers) assemble(t *ir.Type, pieces []*ir.Value) *ir.Value {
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

func (l *registers) lanesIn(v *ir.Value) laneSet { return wholeRegisters(l.split(v), v.Type().Len()) }

// regroup returns the same lanes in whole registers of type t.
func (l *registers) regroup(s laneSet, t *ir.Type) laneSet {
	if s.regs[0].Type() == t && (s.per == t.Len() || s.per >= s.n) {
		return wholeRegisters(s.regs[:(s.n+t.Len()-1)/t.Len()], s.n)
	}
	return l.pick(t, s.n, s.ref)
}

// vectorOf returns the packed vector that has those lanes.
func (l *registers) vectorOf(s laneSet) *ir.Value {
	return l.assemble(ir.VectorType(s.n, s.elem()), l.regroup(s, l.registerOf(s.n, s.elem())).regs)
}

// eachRegister computes a vector of type t register by register. The vector operands must have as
// many registers as it.
func (l *registers) eachRegister(t *ir.Type, operands []*ir.Value, compute func([]*ir.Value) *ir.Value) *ir.Value {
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
func (l *registers) eachPair(t *ir.Type, x, y *ir.Value, compute func(x, y *ir.Value) *ir.Value) *ir.Value {
	return l.eachRegister(t, []*ir.Value{x, y}, func(r []*ir.Value) *ir.Value { return compute(r[0], r[1]) })
}

// mapLanes returns the lanes that compute makes of each register.
func (l *registers) mapLanes(s laneSet, compute func(*ir.Value) *ir.Value) laneSet {
	regs := l.Values(len(s.regs))
	for i, reg := range s.regs {
		regs[i] = compute(reg)
	}
	return laneSet{regs, s.per, s.n}
}

// half returns the low or the high half of a register of several segments.
func (l *registers) half(reg *ir.Value, which int) *ir.Value {
	t := halfOf(reg.Type())
	return l.permute(t, func(i int) laneRef { return laneRef{reg, which*t.Len() + i} })
}

func (l *registers) registerLane(reg *ir.Value, lane int) *ir.Value {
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
	if per := l.segmentOf(reg.Type().Elem()).Len(); lane >= per { // the lanes of a segment share its extraction
		reg, lane = l.permute(l.segmentOf(reg.Type().Elem()), func(i int) laneRef { return laneRef{reg, lane - lane%per + i} }), lane%per
	}
	return l.Settle(l.B.ExtractElement(reg, l.index(lane)))
}

// maxLookBack bounds the search for the scalar that was put in a lane.
const maxLookBack = 16

// rearrange emits a shufflevector of any shape, which the walk then rewrites.
func (l *registers) rearrange(x, y *ir.Value, n int, source func(i int) int) *ir.Value {
	var storage [2 * maxLanes]int32
	mask := storage[:0]
	for i := range n {
		mask = append(mask, int32(source(i)))
	}
	if y == nil {
		y = ir.Poison(x.Type())
	}
	return l.B.ShuffleVector(x, y, mask)
}

// zeroPadded returns the lanes in whole registers, with zeros after them.
func (l *registers) zeroPadded(s laneSet) laneSet {
	t := l.registerOf(s.n, s.elem())
	zero := ir.Zero(t)
	padded := l.pick(t, (s.n+t.Len()-1)/t.Len()*t.Len(), func(i int) laneRef {
		if i < s.n {
			return s.ref(i)
		}
		return laneRef{zero, 0}
	})
	return wholeRegisters(padded.regs, s.n)
}
