package vector

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
)

// insertions rewrites chains of insertelement on packed vectors. A chain is deferred until its last
// link, and then each segment is filled by itself.
//
// A vectoriser computes every scalar of an unrolled loop before it inserts the first, which would
// keep dozens of them in registers. So the instructions that only one lane needs sink to that lane's insertion.
type insertions struct {
	*elements
	chains       []chain
	deduplicated *ir.Block // the latest that mergeDuplicates went through
}

// A chain is the insertions that have been deferred.
type chain struct {
	base    *ir.Value
	scalars []*ir.Value // nil where the lane is still that of base
	count   int
}

// insertAt rewrites an insertion at a lane that is in range.
func (l *insertions) insertAt(inst *ir.Instruction, lane int) *ir.Value {
	t, base := inst.Type(), inst.Operand(0)
	var c chain
	if !base.IsConstant() && l.notes(base).chain.IsSome() {
		c = l.chains[l.notes(base).chain.Index()]
	} else {
		c = chain{base: base, scalars: l.Values(t.Len())}
	}
	c.scalars[lane] = inst.Operand(1)
	c.count++
	if l.continuesChain(inst) {
		l.chains = append(l.chains, c)
		l.notes(&inst.Value).chain = table.Some(int32(len(l.chains) - 1))
		l.Erase(inst)
		return nil
	}
	inst.SetOperand(1, ir.Poison(t.Elem()))
	return l.finishChain(c)
}

func (l *insertions) continuesChain(inst *ir.Instruction) bool {
	if !inst.HasOneUse() || l.isExtra(inst.Type()) {
		return false
	}
	next := inst.FirstUse().User().AsInstruction()
	if next.Opcode() != ir.OpInsertElement || next.Block() != inst.Block() {
		return false
	}
	_, known := constantIndex(next.Operand(2), inst.Type())
	return known
}

func (l *insertions) finishChain(c chain) *ir.Value {
	t := c.base.Type()
	small, old := l.segmentOf(t.Elem()), l.lanesIn(c.base)
	per, isSet := small.Len(), func(x *ir.Value) bool { return x != nil }
	if c.count > 2 {
		l.mergeDuplicates()
		l.markMovable()
	}
	filled := l.Values((t.Len() + per - 1) / per)
	for r := range filled {
		scalars := c.scalars[r*per : min(t.Len(), (r+1)*per)]
		if !slices.ContainsFunc(scalars, isSet) {
			continue
		}
		reg := ir.Poison(small)
		if slices.Contains(scalars, nil) {
			reg = l.permute(small, func(i int) laneRef { return old.ref(r*per + i) })
		}
		filled[r] = l.fill(reg, scalars, c.count > 2)
	}
	return l.vectorOf(l.pick(l.registerFor(t), t.Len(), func(i int) laneRef {
		if filled[i/per] != nil {
			return laneRef{filled[i/per], i % per}
		}
		return old.ref(i)
	}))
}

// fill puts the scalars that are not nil in a segment.
func (l *insertions) fill(reg *ir.Value, scalars []*ir.Value, isLong bool) *ir.Value {
	t := reg.Type()
	isPair := len(scalars) == 2 && t.Elem() == ir.Float && reg.IsUndefOrPoison()
	if (isLong || isPair) && !l.has(rewrite.ByOpcode(ir.OpInsertElement), t.Elem()) {
		joined := l.joinScalars(t, scalars)
		return l.permute(t, func(i int) laneRef {
			if i < len(scalars) && scalars[i] != nil {
				return laneRef{joined, i}
			}
			return laneRef{reg, i}
		})
	}
	for i, x := range scalars {
		if x != nil {
			reg = l.insertScalar(reg, x, i, isLong)
		}
	}
	return reg
}

func (l *insertions) insertScalar(reg, x *ir.Value, lane int, sinks bool) *ir.Value {
	if x = l.Resolve(x); sinks {
		l.sinkUnused(x)
	}
	inserted := l.Settle(l.B.InsertElement(reg, x, l.index(lane)))
	l.MayBeDead(inserted.AsInstruction())
	return inserted
}

// joinScalars interleaves scalars in pairs, then the pairs, and so on.
func (l *insertions) joinScalars(t *ir.Type, scalars []*ir.Value) *ir.Value {
	if t.Elem() == ir.I8 && len(scalars) > 1 && len(scalars) <= 4 {
		// Bytes are cheaper to join before they cross to the vector registers.
		word := ir.Zero(ir.I32)
		for i, x := range scalars {
			if x != nil {
				word = l.Or(l.Shl(l.ZExt(l.sinkUnused(l.Resolve(x)), ir.I32), 8*i), word)
			}
		}
		return l.recast(l.insertScalar(ir.Poison(lanesOf(t, 32)), word, 0, false), t)
	}
	if len(scalars) == 1 {
		if scalars[0] == nil {
			return ir.Poison(t)
		}
		return l.insertScalar(ir.Poison(t), scalars[0], 0, true)
	}
	n := ceilPowerOfTwo(len(scalars)) / 2
	halves := [2]*ir.Value{l.joinScalars(t, scalars[:n]), l.joinScalars(t, scalars[n:])}
	return l.permute(t, func(i int) laneRef {
		if i >= len(scalars) {
			return laneRef{}
		}
		return laneRef{halves[i/n], i % n}
	})
}

// mergeDuplicates merges neighbouring copies of integer arithmetic, which the vectoriser makes for each
// lane. It goes through a block once.
func (l *insertions) mergeDuplicates() {
	if l.deduplicated == l.Current.Block() {
		return
	}
	l.deduplicated = l.Current.Block()
	var first *ir.Instruction
	for inst := l.Current.Block().First(); inst != l.Current; inst = inst.Next() {
		switch op := inst.Opcode(); {
		case !op.IsBinary() || !inst.Type().IsInt():
		case first != nil && first.Opcode() == op && first.Operand(0) == inst.Operand(0) && ir.SameValue(first.Operand(1), inst.Operand(1)):
			first.SetFlags(first.Flags() & inst.Flags())
			inst.ReplaceAllUsesWith(&first.Value)
			l.MayBeDead(inst)
		default:
			first = inst
		}
	}
}

const (
	maxSinkDepth    = 6
	maxSinkDistance = 512
)

// markMovable marks the simple instructions that can sink to the current one, because nothing between has a side effect.
func (l *insertions) markMovable() {
	inst := l.Current.Prev()
	for n := 0; n < maxSinkDistance && inst != nil && rewrite.IsPure(inst); n, inst = n+1, inst.Prev() {
		if op := inst.Opcode(); op.IsCast() || op.IsBinary() || op == ir.OpLoad || op == ir.OpGetElementPtr || op == ir.OpExtractElement {
			l.entry(&inst.Value).movesTo = table.Some(int32(l.Current.ID()))
		}
	}
}

// sinkUnused sinks a scalar that nothing has used so far, and returns it.
func (l *insertions) sinkUnused(x *ir.Value) *ir.Value {
	if !x.HasUses() {
		l.sink(x, maxSinkDepth)
	}
	return x
}

// sink moves a scalar to the builder's place, after the operands that only it needs.
func (l *insertions) sink(v *ir.Value, depth int) {
	inst := v.AsInstruction()
	if inst == nil || depth == 0 || v.Type().IsVector() || l.entry(v).movesTo != table.Some(int32(l.Current.ID())) {
		return
	}
	for i := range inst.NumOperands() {
		if operand := inst.Operand(i); operand.HasOneUse() {
			l.sink(operand, depth-1)
		}
	}
	inst.InsertBefore(l.Current)
}
