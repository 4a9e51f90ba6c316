package vector

// This file has the idioms for products of narrow lanes, and for terms of which only the sum matters.

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// maxWeb bounds the additions and phis that are searched for one reduction.
const maxWeb = 64

// findSummands marks the terms that reach nothing but sums of all lanes. An instruction that adds
// neighbouring lanes may then make them.
func (l *Legalizer) findSummands(reduction *ir.Instruction) {
	if t := reduction.Arg(0).Type(); !l.isPacked(t) || t.Elem().Bits() < 16 {
		return
	}
	web := append(l.vectors.web[:0], reduction)
	for i := 0; i < len(web) && len(web) <= maxWeb; i++ {
		for j := range min(web[i].NumOperands(), maxWeb) {
			inst := web[i].Operand(j).AsInstruction()
			if inst != nil && (inst.Opcode() == ir.OpAdd || inst.Opcode() == ir.OpPhi) && !slices.Contains(web, inst) {
				web = append(web, inst)
			}
		}
	}
	if l.vectors.web = web; len(web) > maxWeb {
		return
	}
	for _, inst := range web[1:] {
		if inst.HasNUsesOrMore(maxWeb) {
			return
		}
		for use := range inst.Uses() {
			if user := use.User().AsInstruction(); user.Intrinsic() != ir.IntrinsicVectorReduceAdd && !slices.Contains(web, user) {
				return
			}
		}
	}
	for _, inst := range web {
		for j := range min(inst.NumOperands(), maxWeb) {
			if term := inst.Operand(j); term.AsInstruction() != nil && term.HasOneUse() {
				l.markSummand(term)
			}
		}
	}
}

func (l *Legalizer) sumsBytes() bool {
	return l.converts(rewrite.ByInternal(rewrite.SumDifferences), ir.I8, ir.I64)
}

func (l *Legalizer) markSummand(term *ir.Value) {
	x, y := l.matchDifference(term)
	// Bytes that one instruction extends are best just added, unless that saves the sum across the lanes.
	t := term.Type()
	extendsAtOnce := l.convertedAtOnce(rewrite.ByOpcode(ir.OpZExt), t.Len(), ir.I8, t.Elem()) >= t.Len()
	if x == nil && (!extendsAtOnce || term.FirstUse().User().AsInstruction().Intrinsic() == ir.IntrinsicVectorReduceAdd) {
		if x = l.extendedFrom(term, 8, false); x != nil {
			y = ir.Zero(x.Type())
		}
	}
	if x != nil && rewrite.WidthOf(x) == 8 && l.sumsBytes() {
		l.markIdiom(term, summedBytes, x, y)
	}
	if l.converts(rewrite.ByInternal(rewrite.DotPairs), ir.I16, ir.I32) {
		l.markShortProduct(term, summedProducts)
	}
}

// markShortProduct marks a product of 32-bit lanes whose factors fit signed 16-bit ones, and reports whether they do.
func (l *Legalizer) markShortProduct(product *ir.Value, kind idiom) bool {
	mul := product.AsInstruction()
	if mul.Opcode() != ir.OpMul || rewrite.WidthOf(product) != 32 {
		return false
	}
	short := func(factor *ir.Value) (v *ir.Value, signed bool) {
		if v = l.extendedFrom(factor, 16, true); v != nil {
			return v, true
		}
		return l.extendedFrom(factor, 8, false), false
	}
	l.narrowSum(mul.Operand(0))
	l.narrowSum(mul.Operand(1))
	x, xSigned := short(mul.Operand(0))
	y, ySigned := short(mul.Operand(1))
	if x == nil || y == nil {
		return false
	}
	l.markIdiom(product, kind, x, y)
	f := l.notes(product)
	f.xSigned, f.ySigned = xSigned, ySigned
	return true
}

// narrowSum has a sum or difference of extended bytes made in 16-bit lanes, and then extended.
func (l *Legalizer) narrowSum(v *ir.Value) {
	const manyUses = 16 // each of them may ask
	sum := v.AsInstruction()
	if sum == nil || sum.Opcode() != ir.OpAdd && sum.Opcode() != ir.OpSub || l.entry(v).idiom != noIdiom || v.HasNUsesOrMore(manyUses) {
		return
	}
	if sum.Operand(0).IsConstant() && sum.Operand(1).IsConstant() {
		return // the walk may be here already, and would miss what is put before
	}
	for use := range sum.Uses() {
		if use.User().AsInstruction().Opcode() != ir.OpMul {
			return
		}
	}
	for _, signed := range [...]bool{false, true} {
		if x, y := l.bothExtended(sum.Operand(0), sum.Operand(1), 8, signed); x != nil {
			l.B.SetInsertBefore(sum)
			short := withWidth(v.Type(), 16)
			narrow := l.B.Binary(sum.Opcode(), l.Resize(x, short, signed), l.Resize(y, short, signed))
			sum.ReplaceAllUsesWith(l.B.SExt(narrow, v.Type()))
			l.MayBeDead(sum)
			return
		}
	}
}

// markWideProduct marks a product that is best made from the low and high halves of 16-bit ones.
func (l *Legalizer) markWideProduct(mul *ir.Instruction) {
	if rewrite.WidthOf(&mul.Value) != 32 || l.has(rewrite.ByOpcode(ir.OpMul), ir.I32) || !l.hasHighProducts(16) ||
		l.markShortProduct(&mul.Value, signedProduct) {
		return
	}
	if x, y := l.extendedFrom(mul.Operand(0), 16, false), l.extendedFrom(mul.Operand(1), 16, false); x != nil && y != nil {
		l.markIdiom(&mul.Value, unsignedProduct, x, y)
	}
}

// wideProducts interleaves the low and high halves of the products of 16-bit lanes.
func (l *Legalizer) wideProducts(a, b laneSet, signed bool) *ir.Value {
	t := l.segmentOf(ir.I16)
	a, b = l.regroup(a, t), l.regroup(b, t)
	halves := [2]laneSet{wholeRegisters(l.CopyOf(a.regs), a.n), wholeRegisters(l.CopyOf(a.regs), a.n)}
	for r, x := range a.regs {
		halves[0].regs[r], halves[1].regs[r] = l.Mul(x, b.regs[r]), l.highProducts(x, b.regs[r], signed)
	}
	pairs := l.pick(t, 2*a.n, func(i int) laneRef { return halves[i%2].ref(i / 2) })
	return l.vectorOf(wholeRegisters(l.mapLanes(pairs, func(reg *ir.Value) *ir.Value { return l.as(reg, 32) }).regs, a.n))
}

func (l *Legalizer) dotPairs(x, y *ir.Value) *ir.Value {
	return l.packedCall(rewrite.DotPairs, lanesOf(x.Type(), 32), x, y)
}

// zeroPadded returns the lanes in whole registers, with zeros after them.
func (l *Legalizer) zeroPadded(s laneSet) laneSet {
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

// byteSums returns, for each eight bytes of x and y, the sum of their distances. Its padding is zero.
func (l *Legalizer) byteSums(x, y laneSet) laneSet {
	x, y = l.zeroPadded(x), l.zeroPadded(y)
	sums := l.Values(len(x.regs))
	for r, reg := range x.regs {
		sums[r] = l.packedCall(rewrite.SumDifferences, lanesOf(reg.Type(), 64), reg, y.regs[r])
	}
	return wholeRegisters(sums, (x.n+7)/8)
}

// withSum returns a vector to stand for term whose lanes add up as those of parts, which have zeros for padding, do.
func (l *Legalizer) withSum(term *ir.Instruction, parts laneSet) *ir.Value {
	l.entry(&term.Value).facts = laneFacts{}
	t := term.Type()
	regs := l.mapLanes(parts, func(reg *ir.Value) *ir.Value { return l.as(reg, t.Elem().Bits()) }).regs
	all, zero := wholeRegisters(regs, len(regs)*regs[0].Type().Len()), ir.Zero(regs[0].Type())
	return l.vectorOf(l.pick(l.registerFor(t), t.Len(), func(i int) laneRef {
		if i < all.n {
			return all.ref(i)
		}
		return laneRef{zero, 0}
	}))
}
