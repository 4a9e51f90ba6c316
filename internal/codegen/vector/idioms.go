package vector

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// idioms finds idioms and applies them.
type idioms struct {
	integers
	sumTree []*ir.Instruction // the additions and phis that lead to one reduction
}

// An idiom is a tree of vector operations that an instruction or two can do. Idioms are found before
// any vector is computed on, while the trees are whole, and applied when the walk reaches their roots.
type idiom uint8

const (
	noIdiom            idiom = iota
	lesserIdiom              // x < y ? x : y
	greaterIdiom             // x > y ? x : y
	averageIdiom             // (x + y + 1) >> 1, computed wider
	umulHighIdiom            // x * y >> 16, computed wider
	smulHighIdiom            // the same, signed
	saturateSigned           // x, clamped to the result's signed range
	saturateUnsigned         // x, clamped to its unsigned range
	subtractIdiom            // x less the wider y, or zero
	differenceIdiom          // |x - y| of unsigned lanes, extended
	pairSumsIdiom            // the even lanes of x plus the odd
	dotPairsIdiom            // the products of the even lanes of x and y, plus those of the odd
	dotBytesIdiom            // the same of unsigned bytes and signed ones, saturated
	signedProduct            // the product of two extensions from at most 16 bits
	unsignedProduct          // the same, unsigned
	summedBytes              // |x - y| of bytes, of which only the sum matters
	summedProducts           // the product of two extensions, of which only the sum matters
	summedByteProducts       // the same of bytes that are both signed or both unsigned
)

func (l *idioms) findIdioms() {
	for inst := range l.Body.Instructions() {
		switch op := inst.Opcode(); {
		case op != ir.OpCall && !inst.Type().IsVector():
		case op == ir.OpCall && inst.Intrinsic() == ir.IntrinsicVectorReduceAdd:
			l.findSummands(inst)
		case op == ir.OpCall && IsPartialSum(inst):
			if terms := inst.Arg(1); l.isPacked(terms.Type()) && rewrite.WidthOf(terms) >= 16 && terms.AsInstruction() != nil && terms.HasOneUse() {
				l.markSummand(terms)
			}
		case !l.isPacked(inst.Type()) || l.entry(&inst.Value).idiom != noIdiom:
		case op == ir.OpMul:
			if l.target.ResizesByHalves {
				l.narrowFactors(inst)
			}
			l.markWideProduct(inst)
		default:
			if kind, x, y := l.matchIdiom(inst); kind != noIdiom {
				l.markIdiom(&inst.Value, kind, x, y)
			}
		}
	}
}

func (l *idioms) markIdiom(root *ir.Value, kind idiom, x, y *ir.Value) {
	l.entry(root).idiom = kind
	f := l.notes(root)
	f.x, f.y = x, y
}

// operandsIf returns the operands of v if it is the operation op, and otherwise nils.
func operandsIf(v *ir.Value, op rewrite.Operation) (x, y *ir.Value) {
	if v == nil || v.AsInstruction() == nil || rewrite.OperationOf(v.AsInstruction()) != op {
		return nil, nil
	}
	inst := v.AsInstruction()
	return inst.Operand(0), inst.Operand(min(1, inst.NumOperands()-1))
}

// operandIfWith returns x if v is "op x, splat(number)", and otherwise nil.
func (l *idioms) operandIfWith(v *ir.Value, op rewrite.Operation, number int64) *ir.Value {
	if x, y := operandsIf(v, op); x != nil && l.isUsable(x) && l.isUsable(y) {
		if c, ok := splatBits(y); ok && signedBits(c, rewrite.WidthOf(y)) == number {
			return x
		}
	}
	return nil
}

// isUsable reports whether v can be an operand of an idiom.
func (l *idioms) isUsable(v *ir.Value) bool {
	return v != nil && l.isPacked(v.Type()) && !l.NeedsExpansion(v)
}

// extendedFrom returns the vector of at most that width of which v is an extension, or nil.
func (l *idioms) extendedFrom(v *ir.Value, width int, signed bool) *ir.Value {
	op := ir.OpZExt
	if signed {
		op = ir.OpSExt
	}
	if x, _ := operandsIf(v, rewrite.ByOpcode(op)); l.isUsable(x) && rewrite.WidthOf(x) <= width {
		return x
	}
	if !l.isUsable(v) || !v.IsConstant() || rewrite.WidthOf(v) <= width {
		return nil
	}
	if f, spare := l.factsOf(v), rewrite.WidthOf(v)-width; signed && int(f.signs) > spare || !signed && int(f.zeros) >= spare {
		return constantVector(withWidth(v.Type(), width), func(i int) uint64 { return laneBits(v, i) })
	}
	return nil
}

// bothExtended returns the vectors of exactly that width of which a and b are extensions, or nils.
func (l *idioms) bothExtended(a, b *ir.Value, width int, signed bool) (x, y *ir.Value) {
	x, y = l.extendedFrom(a, width, signed), l.extendedFrom(b, width, signed)
	if x == nil || y == nil || rewrite.WidthOf(x) != width || rewrite.WidthOf(y) != width {
		return nil, nil
	}
	return x, y
}

func (l *idioms) matchIdiom(inst *ir.Instruction) (kind idiom, x, y *ir.Value) {
	switch op := inst.Opcode(); {
	case op == ir.OpTrunc:
		return l.matchNarrowing(inst.Operand(0), inst.Type().Elem())
	case op == ir.OpAdd && inst.Type().Elem() == ir.I16:
		return l.matchPairSums(inst)
	case op == ir.OpAdd:
		return l.matchDotPairs(inst)
	case inst.Intrinsic() == ir.IntrinsicSAddSat && inst.Type().Elem() == ir.I16:
		if x, y = l.matchDotBytes(inst.Arg(0), inst.Arg(1)); x != nil {
			return dotBytesIdiom, x, y
		}
	case op == ir.OpSelect && inst.Type().Elem().IsFloat():
		return l.matchExtreme(inst)
	case op == ir.OpSelect || inst.Intrinsic() == ir.IntrinsicAbs:
		if x, y = l.matchDifference(&inst.Value); x != nil {
			return differenceIdiom, x, y
		}
	}
	return noIdiom, nil, nil
}

func (l *idioms) matchExtreme(inst *ir.Instruction) (kind idiom, x, y *ir.Value) {
	a, b := operandsIf(inst.Condition(), rewrite.ByOpcode(ir.OpFCmp))
	if !l.isUsable(a) || !l.isUsable(b) || !l.hasInternal(rewrite.Lesser, inst.Type().Elem()) {
		return noIdiom, nil, nil
	}
	p := inst.Condition().AsInstruction().Predicate()
	x, y = inst.Operand(1), inst.Operand(2)
	if p > ir.FloatUNO {
		p, x, y = p.Inverse(), y, x
	}
	if ir.SameValue(a, y) && ir.SameValue(b, x) {
		p = p.Swapped()
	} else if !ir.SameValue(a, x) || !ir.SameValue(b, y) {
		return noIdiom, nil, nil
	}
	// Equal numbers differ only if they are zeros.
	c, isConstant := splatFloat(b)
	tieIsFree := inst.Flags().Has(ir.FlagNSZ) || isConstant && c != 0
	switch {
	case p == ir.FloatOLT || p == ir.FloatOLE && tieIsFree:
		return lesserIdiom, x, y
	case p == ir.FloatOGT || p == ir.FloatOGE && tieIsFree:
		return greaterIdiom, x, y
	}
	return noIdiom, nil, nil
}

// matchNarrowing matches the operand of a truncation to elem.
func (l *idioms) matchNarrowing(v *ir.Value, elem *ir.Type) (kind idiom, x, y *ir.Value) {
	width := elem.Bits()
	if !l.isUsable(v) || width > 16 {
		return noIdiom, nil, nil
	}
	if a, b := operandsIf(l.operandIfWith(v, rewrite.ByOpcode(ir.OpLShr), 16), rewrite.ByOpcode(ir.OpMul)); a != nil && width == 16 && l.hasHighProducts(16) {
		if x, y = l.bothExtended(a, b, width, false); x != nil {
			return umulHighIdiom, x, y
		}
		if x, y = l.bothExtended(a, b, width, true); x != nil {
			return smulHighIdiom, x, y
		}
	}
	if sum := l.operandIfWith(v, rewrite.ByOpcode(ir.OpLShr), 1); sum != nil && l.hasInternal(rewrite.Average, elem) {
		add := rewrite.ByOpcode(ir.OpAdd)
		a, b := operandsIf(sum, add)
		if inner := l.operandIfWith(sum, add, 1); inner != nil {
			a, b = operandsIf(inner, add)
		} else if inner := l.operandIfWith(a, add, 1); inner != nil {
			a = inner
		} else {
			b = l.operandIfWith(b, add, 1)
		}
		if x, y = l.bothExtended(a, b, width, false); x != nil {
			return averageIdiom, x, y
		}
	}
	if a, b := operandsIf(v, rewrite.ByIntrinsic(ir.IntrinsicUSubSat)); l.isUsable(b) {
		if x = l.extendedFrom(a, width, false); x != nil && rewrite.WidthOf(x) == width {
			return subtractIdiom, x, b
		}
	}
	if x, y = l.matchDifference(v); x != nil && rewrite.WidthOf(x) <= width {
		return differenceIdiom, x, y
	}
	if rewrite.WidthOf(v) > 32 {
		return noIdiom, nil, nil
	}
	packs := func(id rewrite.Internal) bool { return l.converts(rewrite.ByInternal(id), ir.IntType(2*width), elem) }
	if x = l.clamped(v, -1<<(width-1), 1<<(width-1)-1); x != nil && packs(rewrite.PackSigned) {
		if a, b := l.matchDotBytes(operandsIf(x, rewrite.ByOpcode(ir.OpAdd))); a != nil && width == 16 {
			return dotBytesIdiom, a, b
		}
		return saturateSigned, x, nil
	}
	if x = l.clamped(v, 0, 1<<width-1); x != nil && packs(rewrite.PackUnsigned) {
		return saturateUnsigned, x, nil
	}
	return noIdiom, nil, nil
}

// clamped returns the vector that v is, kept within signed bounds, or nil.
func (l *idioms) clamped(v *ir.Value, low, high int64) *ir.Value {
	smin, smax := rewrite.ByIntrinsic(ir.IntrinsicSMin), rewrite.ByIntrinsic(ir.IntrinsicSMax)
	if x := l.operandIfWith(l.operandIfWith(v, smax, low), smin, high); x != nil {
		return x
	}
	below := l.operandIfWith(v, smin, high)
	if below == nil && low == 0 {
		below = l.operandIfWith(v, rewrite.ByIntrinsic(ir.IntrinsicUMin), high)
	}
	return l.operandIfWith(below, smax, low)
}

// matchDifference returns the unsigned vectors of which v is the extended distance, or nils.
func (l *idioms) matchDifference(v *ir.Value) (x, y *ir.Value) {
	sub := rewrite.ByOpcode(ir.OpSub)
	difference, _ := operandsIf(v, rewrite.ByIntrinsic(ir.IntrinsicAbs))
	condition, chosen := operandsIf(v, rewrite.ByOpcode(ir.OpSelect))
	if condition != nil {
		difference = chosen
	}
	a, b := operandsIf(difference, sub)
	if x, y = l.bothExtended(a, b, 8, false); x == nil {
		x, y = l.bothExtended(a, b, 16, false)
	}
	if x == nil || !l.has(rewrite.ByIntrinsic(ir.IntrinsicUSubSat), x.Type().Elem()) {
		return nil, nil
	}
	if condition == nil {
		return x, y
	}
	first, second := operandsIf(condition, rewrite.ByOpcode(ir.OpICmp))
	// Each arm of a branch may have had extensions of its own.
	c, d := operandsIf(v.AsInstruction().Operand(2), sub)
	if c, d = l.bothExtended(c, d, rewrite.WidthOf(x), false); first == nil || c != y || d != x {
		return nil, nil
	}
	p := condition.AsInstruction().Predicate()
	if first == y && second == x {
		p = p.Swapped()
	} else if first != x || second != y {
		return nil, nil
	}
	if p != ir.IntUGT && p != ir.IntUGE {
		return nil, nil
	}
	return x, y
}

// alternateLanes returns the vector of which v is the extended even (0) or odd (1) lanes, or nil.
func (l *idioms) alternateLanes(v *ir.Value, extension ir.Opcode, width, parity int) *ir.Value {
	lanes, _ := operandsIf(v, rewrite.ByOpcode(extension))
	return l.everyOther(lanes, width, parity)
}

// everyOther is alternateLanes with no extension.
func (l *idioms) everyOther(lanes *ir.Value, width, parity int) *ir.Value {
	x, _ := operandsIf(lanes, rewrite.ByOpcode(ir.OpShuffleVector))
	if !l.isUsable(x) || rewrite.WidthOf(x) != width || x.Type().Len() != 2*lanes.Type().Len() {
		return nil
	}
	for i, from := range lanes.AsInstruction().Mask() {
		if int(from) != 2*i+parity {
			return nil
		}
	}
	return x
}

func (l *idioms) matchPairSums(add *ir.Instruction) (kind idiom, x, y *ir.Value) {
	a, b := add.Operand(0), add.Operand(1)
	for parity := range 2 {
		if x = l.everyOther(a, 16, parity); x != nil && x == l.everyOther(b, 16, 1-parity) && a.HasOneUse() && b.HasOneUse() &&
			!l.permutes(add.Type()) && l.converts(rewrite.ByInternal(rewrite.AddHalves), ir.I32, ir.I16) {
			return pairSumsIdiom, x, nil
		}
	}
	return noIdiom, nil, nil
}

func (l *idioms) matchDotPairs(add *ir.Instruction) (kind idiom, x, y *ir.Value) {
	a, b := operandsIf(add.Operand(0), rewrite.ByOpcode(ir.OpMul))
	c, d := operandsIf(add.Operand(1), rewrite.ByOpcode(ir.OpMul))
	if a == nil || c == nil || rewrite.WidthOf(a) != 32 || !l.converts(rewrite.ByInternal(rewrite.DotPairs), ir.I16, ir.I32) {
		return noIdiom, nil, nil
	}
	for parity := range 2 {
		x, y = l.alternateLanes(a, ir.OpSExt, 16, parity), l.alternateLanes(b, ir.OpSExt, 16, parity)
		p, q := l.alternateLanes(c, ir.OpSExt, 16, 1-parity), l.alternateLanes(d, ir.OpSExt, 16, 1-parity)
		if x != nil && y != nil && (x == p && y == q || x == q && y == p) {
			return dotPairsIdiom, x, y
		}
	}
	return noIdiom, nil, nil
}

// matchDotBytes returns the unsigned and the signed bytes of whose even and odd lanes p and q are the products, or nils.
func (l *idioms) matchDotBytes(p, q *ir.Value) (x, y *ir.Value) {
	factors := func(product *ir.Value, parity int) (x, y *ir.Value) {
		a, b := operandsIf(product, rewrite.ByOpcode(ir.OpMul))
		if l.alternateLanes(a, ir.OpZExt, 8, parity) == nil {
			a, b = b, a
		}
		return l.alternateLanes(a, ir.OpZExt, 8, parity), l.alternateLanes(b, ir.OpSExt, 8, parity)
	}
	for parity := range 2 {
		x, y = factors(p, parity)
		if a, b := factors(q, 1-parity); x != nil && y != nil && x == a && y == b && l.converts(rewrite.ByInternal(rewrite.DotBytes), ir.I8, ir.I16) {
			return x, y
		}
	}
	return nil, nil
}

// applyIdiom returns what replaces the root of an idiom, or nil if inst is none.
func (l *idioms) applyIdiom(inst *ir.Instruction) *ir.Value {
	kind := l.entry(&inst.Value).idiom
	if kind == noIdiom {
		return nil
	}
	f, t := *l.notes(&inst.Value), inst.Type()
	x, y := l.Resolve(f.x), f.y
	if y != nil {
		y = l.Resolve(y)
	}
	switch kind {
	case saturateSigned:
		return l.vectorOf(l.packLanes(l.lanesIn(x), t.Elem().Bits(), rewrite.PackSigned))
	case saturateUnsigned:
		return l.vectorOf(l.packLanes(l.lanesIn(x), t.Elem().Bits(), rewrite.PackUnsigned))
	case subtractIdiom:
		limited := l.CallIntrinsic(ir.IntrinsicUMin, y.Type(), y, l.LowBits(y.Type(), rewrite.WidthOf(x)))
		return l.CallIntrinsic(ir.IntrinsicUSubSat, t, x, l.B.Trunc(limited, t))
	case differenceIdiom:
		return l.B.ZExt(l.Or(l.CallIntrinsic(ir.IntrinsicUSubSat, x.Type(), x, y), l.CallIntrinsic(ir.IntrinsicUSubSat, x.Type(), y, x)), t)
	case pairSumsIdiom:
		pairs := l.mapLanes(l.lanesIn(x), func(reg *ir.Value) *ir.Value { return l.as(reg, 32) })
		return l.vectorOf(l.packLanes(wholeRegisters(pairs.regs, t.Len()), 16, rewrite.AddHalves))
	case dotPairsIdiom:
		return l.eachPair(t, x, y, l.dotPairs)
	case dotBytesIdiom:
		return l.eachPair(t, x, y, func(x, y *ir.Value) *ir.Value { return l.packedCall(rewrite.DotBytes, lanesOf(x.Type(), 16), x, y) })
	case signedProduct, unsignedProduct:
		return l.wideProducts(l.resizeLanes(x, 16, f.xSigned), l.resizeLanes(y, 16, f.ySigned), kind == signedProduct)
	case summedBytes:
		return l.withSum(inst, l.byteSums(l.lanesIn(x), l.lanesIn(y)))
	case summedByteProducts:
		return l.withSum(inst, l.byteProductSums(l.lanesIn(x), l.lanesIn(y), f.xSigned))
	case summedProducts:
		a, b := l.zeroPadded(l.resizeLanes(x, 16, f.xSigned)), l.resizeLanes(y, 16, f.ySigned)
		b = l.regroup(b, a.regs[0].Type())
		products := l.Values(len(a.regs))
		for r := range products {
			products[r] = l.dotPairs(a.regs[r], b.regs[r])
		}
		return l.withSum(inst, wholeRegisters(products, (a.n+1)/2))
	}
	direct := [...]rewrite.Internal{lesserIdiom: rewrite.Lesser, greaterIdiom: rewrite.Greater, averageIdiom: rewrite.Average, umulHighIdiom: rewrite.UMulHigh, smulHighIdiom: rewrite.SMulHigh}
	return l.packedPairs(direct[kind], t, x, y)
}
