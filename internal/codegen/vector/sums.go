package vector

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// This file has the idioms for products of narrow lanes, and for terms of which only the sum matters.

// maxSumTree bounds the additions and phis that are searched for one reduction.
const maxSumTree = 64

// findSummands marks the terms that flow only into vector.reduce.add, through additions and phis. Only the total of
// such a term matters, so an instruction that adds neighbouring lanes may compute it.
func (l *idioms) findSummands(reduction *ir.Instruction) {
	if t := reduction.Arg(0).Type(); !l.isPacked(t) || t.Elem().Bits() < 16 {
		return
	}
	tree := append(l.sumTree[:0], reduction)
	for i := 0; i < len(tree) && len(tree) <= maxSumTree; i++ {
		for j := range min(tree[i].NumOperands(), maxSumTree) {
			inst := tree[i].Operand(j).AsInstruction()
			if inst != nil && (inst.Opcode() == ir.OpAdd || inst.Opcode() == ir.OpPhi) && !slices.Contains(tree, inst) {
				tree = append(tree, inst)
			}
		}
	}
	if l.sumTree = tree; len(tree) > maxSumTree {
		return
	}
	for _, inst := range tree[1:] {
		if inst.HasNUsesOrMore(maxSumTree) {
			return
		}
		for use := range inst.Uses() {
			if user := use.User().AsInstruction(); user.Intrinsic() != ir.IntrinsicVectorReduceAdd && !slices.Contains(tree, user) {
				return
			}
		}
	}
	for _, inst := range tree {
		for j := range min(inst.NumOperands(), maxSumTree) {
			if term := inst.Operand(j); term.AsInstruction() != nil && term.HasOneUse() {
				l.markSummand(term)
			}
		}
	}
}

func (l *idioms) markSummand(term *ir.Value) {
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
	l.markByteProduct(term)
}

func sumOfProducts(signed bool) rewrite.Internal {
	if signed {
		return rewrite.SumSProducts
	}
	return rewrite.SumUProducts
}

// markByteProduct marks a summand of 32-bit lanes that multiplies bytes, or that extends their 16-bit products.
// It needs as many lanes as a segment has, since the sums may be in any of those.
func (l *idioms) markByteProduct(term *ir.Value) {
	if rewrite.WidthOf(term) != 32 || term.Type().Len() < l.segmentOf(ir.I32).Len() {
		return
	}
	for _, signed := range [...]bool{false, true} {
		product := term
		if short := l.extendedFrom(term, 16, signed); short != nil && rewrite.WidthOf(short) == 16 {
			product = short
		}
		a, b := operandsIf(product, rewrite.ByOpcode(ir.OpMul))
		if x, y := l.bothExtended(a, b, 8, signed); x != nil && l.converts(rewrite.ByInternal(sumOfProducts(signed)), ir.I8, ir.I32) {
			l.markIdiom(term, summedByteProducts, x, y)
			l.notes(term).xSigned = signed
		}
	}
}

// byteProductSums returns whole registers whose total is that of the products of x and y.
func (l *idioms) byteProductSums(x, y laneSet, signed bool) laneSet {
	x = l.zeroPadded(x)
	y = l.regroup(y, x.regs[0].Type())
	sums := l.Values(len(x.regs))
	for r, reg := range x.regs {
		sums[r] = l.packedCall(sumOfProducts(signed), lanesOf(reg.Type(), 32), reg, y.regs[r])
	}
	return wholeRegisters(sums, len(sums)*sums[0].Type().Len())
}

// markShortProduct marks a product of 32-bit lanes whose factors fit signed 16-bit ones, and reports whether they do.
func (l *idioms) markShortProduct(product *ir.Value, kind idiom) bool {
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

// narrowSum rewrites "add (ext a), (ext b)" on bytes, or a sub, to work in 16-bit lanes and extend the result.
func (l *idioms) narrowSum(v *ir.Value) {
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

// narrowFactors prepares a product for a target whose multiplications can extend their factors. A pattern takes only
// an extension with one use, so a square gets one for each side.
func (l *idioms) narrowFactors(mul *ir.Instruction) {
	if rewrite.WidthOf(&mul.Value) == 32 {
		l.narrowSum(mul.Operand(0))
		l.narrowSum(mul.Operand(1))
	}
	if wide := mul.Operand(0).AsInstruction(); wide != nil && wide.AsValue() == mul.Operand(1) && !wide.HasNUsesOrMore(3) &&
		(wide.Opcode() == ir.OpZExt || wide.Opcode() == ir.OpSExt) && !wide.Operand(0).IsConstant() {
		l.B.SetInsertBefore(mul)
		mul.SetOperand(1, l.B.Cast(wide.Opcode(), wide.Operand(0), mul.Type()))
	}
}

// markWideProduct marks a product that is best made from the low and high halves of 16-bit ones.
func (l *idioms) markWideProduct(mul *ir.Instruction) {
	if rewrite.WidthOf(&mul.Value) != 32 || l.has(rewrite.ByOpcode(ir.OpMul), ir.I32) || !l.hasHighProducts(16) ||
		l.markShortProduct(&mul.Value, signedProduct) {
		return
	}
	if x, y := l.extendedFrom(mul.Operand(0), 16, false), l.extendedFrom(mul.Operand(1), 16, false); x != nil && y != nil {
		l.markIdiom(&mul.Value, unsignedProduct, x, y)
	}
}

// wideProducts interleaves the low and high halves of the products of 16-bit lanes.
func (l *idioms) wideProducts(a, b laneSet, signed bool) *ir.Value {
	t := l.segmentOf(ir.I16)
	a, b = l.regroup(a, t), l.regroup(b, t)
	halves := [2]laneSet{wholeRegisters(l.CopyOf(a.regs), a.n), wholeRegisters(l.CopyOf(a.regs), a.n)}
	for r, x := range a.regs {
		halves[0].regs[r], halves[1].regs[r] = l.Mul(x, b.regs[r]), l.highProducts(x, b.regs[r], signed)
	}
	pairs := l.pick(t, 2*a.n, func(i int) laneRef { return halves[i%2].ref(i / 2) })
	return l.vectorOf(wholeRegisters(l.mapLanes(pairs, func(reg *ir.Value) *ir.Value { return l.as(reg, 32) }).regs, a.n))
}

func (l *idioms) dotPairs(x, y *ir.Value) *ir.Value {
	return l.packedCall(rewrite.DotPairs, lanesOf(x.Type(), 32), x, y)
}

// withSum returns a vector of term's type whose lanes have the same total as those of parts. The padding of parts must be zero.
func (l *idioms) withSum(term *ir.Instruction, parts laneSet) *ir.Value {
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
