package vector

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// This file rewrites masked loads and stores, gathers and scatters for a target that has mask registers.

// loadOperation returns the load by which the target is asked about a contiguous access. A store goes with it.
func (a maskedAccess) loadOperation() rewrite.Operation {
	if a.compact {
		return rewrite.ByIntrinsic(ir.IntrinsicMaskedExpandLoad)
	}
	return rewrite.ByIntrinsic(ir.IntrinsicMaskedLoad)
}

// predicatedOperands returns the data of an access and its predicates, per lanes to a register. The padding is turned off.
func (l *accesses) predicatedOperands(a maskedAccess, per int) (data, masks laneSet) {
	v := a.data
	if !l.isPacked(a.t) {
		v = l.inner(v)
	}
	if !a.stores && v.IsUndefOrPoison() {
		v = ir.Zero(v.Type()) // which breaks the dependence on an old register
	}
	lanes, off := l.lanesIn(a.mask), ir.Zero(l.predicateOf(per))
	return l.spread(l.lanesIn(v), per), l.pick(off.Type(), (lanes.n+per-1)/per*per, func(i int) laneRef {
		if i < lanes.n {
			return lanes.ref(i)
		}
		return laneRef{off, i % per}
	})
}

// spread returns the same lanes in new registers, per to each.
func (l *accesses) spread(s laneSet, per int) laneSet {
	regs := l.Values((s.n + per - 1) / per)
	for r := range regs {
		regs[r] = l.pick(l.registerOf(per, s.elem()), per, func(i int) laneRef { return s.ref(r*per + i) }).regs[0]
	}
	return laneSet{regs, per, s.n}
}

// predicatedAccess splits a masked load or store, or one that expands or compresses, into registers.
func (l *accesses) predicatedAccess(id ir.Intrinsic, a maskedAccess) *ir.Value {
	register, at := l.registerFor(l.packedType(a.t)), a.pointer
	data, masks := l.predicatedOperands(a, register.Len())
	for r, mask := range masks.regs {
		if r > 0 && a.compact {
			bits := l.And(l.ZExt(l.bitsOfPredicate(masks.regs[r-1]), ir.I64), l.LowBits(ir.I64, masks.per))
			at = l.B.GEP(register.Elem(), at, l.CallIntrinsic(ir.IntrinsicCtpop, ir.I64, bits))
		} else if r > 0 {
			at = l.B.PtrAdd(a.pointer, int64(r*register.Bits()/8))
		}
		if a.stores {
			l.Settle(l.CallIntrinsic(id, ir.Void, data.regs[r], at, mask))
		} else {
			data.regs[r] = l.Settle(l.CallIntrinsic(id, register, at, mask, data.regs[r]))
		}
	}
	if a.stores {
		return nil
	}
	return l.maskedResult(a.t, data)
}

// indexedAddresses is base + indices * scale.
type indexedAddresses struct {
	base, indices *ir.Value
	signed        bool
	scale         int64
}

// indexedForm takes apart a vector of addresses. It emits nothing.
func (l *accesses) indexedForm(pointers *ir.Value) indexedAddresses {
	if pointers = l.Resolve(pointers); !pointers.IsConstant() {
		if notes := *l.notes(pointers); notes.base != nil && notes.scale > 0 && notes.scale <= 8 && isPowerOfTwo(int(notes.scale)) {
			form := indexedAddresses{l.Resolve(notes.base), l.Resolve(notes.x), true, notes.scale}
			if !form.indices.IsConstant() && l.entry(form.indices).idiom == noIdiom {
				if e := l.notes(form.indices); e.x != nil && (e.xSigned || rewrite.WidthOf(e.x) < 32) {
					form.indices, form.signed = l.Resolve(e.x), e.xSigned
				}
			}
			return form
		}
	}
	return indexedAddresses{ir.Zero(ir.I64), l.inner(pointers), true, 1}
}

// indexedShape returns the type of each index of a gather or scatter, and how many lanes one instruction has.
func (l *accesses) indexedShape(a maskedAccess) (index *ir.Type, per int) {
	index = ir.IntType(max(32, rewrite.WidthOf(l.indexedForm(a.pointer).indices)))
	return index, l.registerOf(a.t.Len(), ir.IntType(max(index.Bits(), l.packedType(a.t).Elem().Bits()))).Len()
}

func (l *accesses) selectsIndexed(a maskedAccess) bool {
	index, per := l.indexedShape(a)
	return l.selectsVector(rewrite.ByInternal(rewrite.GatherIndexed), ir.VectorType(per, l.packedType(a.t).Elem()), ir.VectorType(per, index))
}

// indexedAccess splits a gather or scatter into registers, from the first lane on, so the last store to an address wins.
func (l *accesses) indexedAccess(a maskedAccess) *ir.Value {
	form := l.indexedForm(a.pointer)
	index, per := l.indexedShape(a)
	indices := l.spread(l.resizeLanes(form.indices, index.Bits(), form.signed), per)
	base, scale := ir.Zero(ir.Ptr), l.B.Int(ir.I32, form.scale)
	if !form.base.IsZero() {
		base = l.B.IntToPtr(form.base, ir.Ptr)
	}
	data, masks := l.predicatedOperands(a, per)
	for r, mask := range masks.regs {
		if old := data.regs[r]; a.stores {
			l.CallInternal(rewrite.ScatterIndexed, ir.Void, base, indices.regs[r], scale, mask, old)
		} else {
			data.regs[r] = l.CallInternal(rewrite.GatherIndexed, old.Type(), base, indices.regs[r], scale, mask, old)
		}
	}
	if a.stores {
		return nil
	}
	return l.maskedResult(a.t, data)
}
