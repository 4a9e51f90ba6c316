package vector

import (
	"math"
	"math/bits"

	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// integers rewrites arithmetic on packed integers.
type integers struct{ *elements }

func (l *integers) intVector(inst *ir.Instruction) *ir.Value {
	op, x, y := inst.Opcode(), inst.Operand(0), inst.Operand(1)
	if op == ir.OpUDiv || op == ir.OpSDiv || op == ir.OpURem || op == ir.OpSRem {
		return l.divideVector(inst)
	}
	if x.IsConstant() && op.IsCommutative() {
		x, y = y, x
	}
	if c := inst.Fold(); c != nil {
		return c
	}
	switch {
	case y.IsZero():
		return l.Binary(op, x, y)
	case op == ir.OpAnd && isAllOnes(y):
		return x
	case op == ir.OpMul:
		return l.multiplyVectors(inst, x, y)
	case op == ir.OpShl || op == ir.OpLShr || op == ir.OpAShr:
		return l.shiftVector(inst)
	}
	return l.inRegisters(inst)
}

func (l *integers) multiplyVectors(inst *ir.Instruction, x, y *ir.Value) *ir.Value {
	t, width := x.Type(), rewrite.WidthOf(x)
	if c, ok := splatBits(y); ok {
		switch isSlow := width != 16; {
		case isAllOnes(y):
			return l.Neg(x)
		case bits.OnesCount64(c) == 1:
			return l.Shl(x, bits.TrailingZeros64(c))
		case isSlow && bits.OnesCount64(c-1) == 1:
			return l.Add(l.Shl(x, bits.TrailingZeros64(c-1)), x)
		case isSlow && bits.OnesCount64(c+1) == 1:
			return l.Sub(l.Shl(x, bits.TrailingZeros64(c+1)), x)
		}
	}
	xFacts, yFacts := l.factsOf(x), l.factsOf(y)
	both := xFacts.meet(yFacts)
	if width == 32 && both.signs > 16 && l.converts(rewrite.ByInternal(rewrite.DotPairs), ir.I16, ir.I32) {
		// DotPairs adds the products of the low halves and of the high halves. The second is zero if either high half is.
		return l.eachPair(t, x, y, func(x, y *ir.Value) *ir.Value {
			if max(xFacts.zeros, yFacts.zeros) == 0 {
				y = l.And(y, l.LowBits(y.Type(), 16))
			}
			return l.packedCall(rewrite.DotPairs, x.Type(), l.as(x, 16), l.as(y, 16))
		})
	}
	switch v := l.inRegisters(inst); {
	case v != nil:
		return v
	case width == 8 && l.has(rewrite.ByOpcode(ir.OpMul), ir.I16):
		return l.eachPair(t, x, y, func(x, y *ir.Value) *ir.Value {
			a, b := l.as(x, 16), l.as(y, 16)
			return l.recast(l.Or(l.And(l.Mul(a, b), l.Constant(a, 0xff)), l.Mul(l.LShr(a, 8), l.And(b, l.Constant(b, 0xff00)))), x.Type())
		})
	case width < 32 || !l.converts(rewrite.ByInternal(rewrite.UMulHalves), ir.I32, ir.I64):
		return nil
	case width == 32:
		return l.eachPair(t, x, y, func(x, y *ir.Value) *ir.Value { return l.productWords(rewrite.UMulHalves, x, y, 0) })
	case both.signs > 32 && both.zeros < 32 && l.converts(rewrite.ByInternal(rewrite.SMulHalves), ir.I32, ir.I64):
		return l.eachPair(t, x, y, func(x, y *ir.Value) *ir.Value { return l.multiplyHalves(rewrite.SMulHalves, x, y) })
	}
	return l.eachPair(t, x, y, func(x, y *ir.Value) *ir.Value {
		across := ir.Zero(x.Type())
		if xFacts.zeros < 32 {
			across = l.multiplyHalves(rewrite.UMulHalves, l.LShr(x, 32), y)
		}
		if yFacts.zeros < 32 {
			across = l.Add(l.multiplyHalves(rewrite.UMulHalves, x, l.LShr(y, 32)), across)
		}
		return l.Add(l.multiplyHalves(rewrite.UMulHalves, x, y), l.Shl(across, 32))
	})
}

func (l *integers) multiplyHalves(id rewrite.Internal, x, y *ir.Value) *ir.Value {
	return l.packedCall(id, lanesOf(x.Type(), 64), l.as(withoutLowMask(x), 32), l.as(withoutLowMask(y), 32))
}

// withoutLowMask returns a register whose 64-bit lanes have the same low halves as those of x.
func withoutLowMask(x *ir.Value) *ir.Value {
	if whole, mask := operandsIf(x, rewrite.ByOpcode(ir.OpAnd)); whole != nil && rewrite.WidthOf(x) == 64 {
		if c, ok := splatBits(mask); ok && uint32(c) == math.MaxUint32 {
			return whole
		}
	}
	return x
}

// productWords returns the low (0) or high (1) word of each product of two registers of 32-bit lanes.
func (l *integers) productWords(id rewrite.Internal, x, y *ir.Value, word int) *ir.Value {
	t := x.Type()
	odd := func(v *ir.Value) *ir.Value { return l.permute(t, func(i int) laneRef { return laneRef{v, i | 1} }) }
	products := [2]*ir.Value{l.as(l.multiplyHalves(id, x, y), 32), l.as(l.multiplyHalves(id, odd(x), odd(y)), 32)}
	return l.permute(t, func(i int) laneRef { return laneRef{products[i&1], i&^1 | word} })
}

// highProducts returns the high half of the product of each lane of two registers.
func (l *integers) highProducts(x, y *ir.Value, signed bool) *ir.Value {
	switch t, width := x.Type(), rewrite.WidthOf(x); {
	case signed && l.hasInternal(rewrite.SMulHigh, t.Elem()):
		return l.packedCall(rewrite.SMulHigh, t, x, y)
	case !signed && l.hasInternal(rewrite.UMulHigh, t.Elem()):
		return l.packedCall(rewrite.UMulHigh, t, x, y)
	case width == 8:
		a, b := l.as(x, 16), l.as(y, 16)
		even := l.Mul(l.ShiftRight(l.Shl(a, 8), 8, signed), l.ShiftRight(l.Shl(b, 8), 8, signed))
		odd := l.Mul(l.ShiftRight(a, 8, signed), l.ShiftRight(b, 8, signed))
		return l.recast(l.Or(l.LShr(even, 8), l.And(odd, l.Constant(odd, 0xff00))), t)
	case !signed:
		return l.productWords(rewrite.UMulHalves, x, y, 1)
	case l.converts(rewrite.ByInternal(rewrite.SMulHalves), ir.I32, ir.I64):
		return l.productWords(rewrite.SMulHalves, x, y, 1)
	}
	return l.Sub(l.Sub(l.productWords(rewrite.UMulHalves, x, y, 1), l.And(l.SignOf(x), y)), l.And(x, l.SignOf(y)))
}

// divideVector divides by constants. Any other division is done on the real lanes alone, so padding
// cannot trap.
func (l *integers) divideVector(inst *ir.Instruction) *ir.Value {
	d, t := rewrite.DivisionOf(inst), inst.Type()
	if !d.Y.IsConstant() {
		return nil
	}
	width := rewrite.WidthOf(d.X)
	if c, ok := splatBits(d.Y); ok && d.Signed && bits.OnesCount64(rewrite.Magnitude(signedBits(c, width))) == 1 {
		return l.DivideByPowerOfTwo(inst, d, bits.TrailingZeros64(c), signedBits(c, width) < 0)
	} else if ok && !d.Signed && bits.OnesCount64(c) == 1 {
		return l.DivideByPowerOfTwo(inst, d, bits.TrailingZeros64(c), false)
	}
	if !l.hasHighProducts(width) {
		return nil
	}
	zeros := int(l.factsOf(d.X).zeros)
	quotient := l.eachPair(t, d.X, d.Y, func(x, y *ir.Value) *ir.Value { return l.quotients(x, y, d.Signed, zeros) })
	if d.Remainder {
		return l.Sub(d.X, l.Mul(quotient, d.Y))
	}
	return quotient
}

// laneMagic returns the multiplier and shifts for any divisor but 0 and 1, powers of two included.
func laneMagic(size uint64, width, knownZeros int, signed bool) rewrite.Magic {
	switch log := bits.TrailingZeros64(size); {
	case size>>log != 1 && signed:
		return rewrite.SignedMagic(int64(size), width)
	case size>>log != 1:
		return rewrite.UnsignedMagic(size, width, knownZeros)
	case signed:
		return rewrite.Magic{Multiplier: 1<<(width-1) + 1, Post: log - 1, Add: true}
	default:
		return rewrite.Magic{Multiplier: 1 << (width - log)}
	}
}

// quotients divides a register by a constant. Each lane has its own divisor, so a mask
// turns off each step in the lanes that do not need it.
func (l *integers) quotients(x, y *ir.Value, signed bool, knownZeros int) *ir.Value {
	t, width := x.Type(), rewrite.WidthOf(x)
	var magics [maxLanes]rewrite.Magic
	var isOne, isNegative [maxLanes]bool
	for i := range t.Len() {
		size := laneBits(y, i)
		if isNegative[i] = signed && signedBits(size, width) < 0; isNegative[i] {
			size = rewrite.Magnitude(signedBits(size, width))
		}
		if isOne[i] = size <= 1; !isOne[i] {
			magics[i] = laneMagic(size, width, knownZeros, signed)
		}
	}
	where := func(holds func(i int) bool) *ir.Value {
		return constantVector(t, func(i int) uint64 {
			if holds(i) {
				return math.MaxUint64
			}
			return 0
		})
	}
	adds, post := where(func(i int) bool { return magics[i].Add }), constantVector(t, func(i int) uint64 { return uint64(magics[i].Post) })
	q := l.Binary(ir.OpLShr, x, constantVector(t, func(i int) uint64 { return uint64(magics[i].Pre) }))
	q = l.highProducts(q, constantVector(t, func(i int) uint64 { return magics[i].Multiplier }), signed)
	ones := where(func(i int) bool { return isOne[i] })
	if signed {
		q = l.Sub(l.Binary(ir.OpAShr, l.Add(q, l.And(x, adds)), post), l.And(l.SignOf(x), l.Not(ones)))
	} else {
		q = l.Binary(ir.OpLShr, l.Add(q, l.And(l.LShr(l.Sub(x, q), 1), adds)), post)
	}
	q = l.Or(q, l.And(x, ones))
	if negative := where(func(i int) bool { return isNegative[i] }); !isAllOnes(negative) {
		return l.NegateIf(q, negative)
	}
	return l.Neg(q)
}

func shiftOfAll(op ir.Opcode) rewrite.Internal {
	switch op {
	case ir.OpShl:
		return rewrite.ShlAll
	case ir.OpLShr:
		return rewrite.LShrAll
	}
	return rewrite.AShrAll
}

func (l *integers) shiftVector(inst *ir.Instruction) *ir.Value {
	op, x, counts := inst.Opcode(), inst.Operand(0), inst.Operand(1)
	t, width := x.Type(), rewrite.WidthOf(x)
	n, isConstant := splatBits(counts)
	switch {
	case op == ir.OpAShr && l.factsOf(x).zeros > 0:
		return l.B.LShr(x, counts)
	case !l.hasInternal(rewrite.LShrAll, ir.I16):
		return l.inRegisters(inst)
	case isConstant && n >= uint64(width):
		return ir.Poison(t)
	case isConstant && n == 1 && op == ir.OpShl:
		return l.Add(x, x)
	case isConstant:
		return l.shiftAll(op, x, l.B.Int(ir.I32, int64(n)))
	}
	if v := l.inRegisters(inst); v != nil {
		return v
	}
	switch {
	case l.factsOf(counts).uniform:
		return l.shiftAll(op, x, l.ZExt(l.lane(counts, 0), ir.I32))
	case op == ir.OpAShr && width == rewrite.WordBits:
		sign := l.B.LShr(l.Bit(t, width-1), counts)
		return l.Sub(l.Xor(l.B.LShr(x, counts), sign), sign)
	case op == ir.OpShl && counts.IsConstant() && width < rewrite.WordBits:
		return l.Mul(x, constantVector(t, func(i int) uint64 { return 1 << laneBits(counts, i) }))
	case width == 8 && l.has(rewrite.ByOpcode(op), ir.I16):
		wide := withWidth(t, 16)
		return l.B.Trunc(l.B.Binary(op, l.Resize(x, wide, op == ir.OpAShr), l.B.ZExt(counts, wide)), t)
	case width <= 16 && l.has(rewrite.ByOpcode(op), ir.I32) && (width == 16 || t.Len()*32 <= l.maxBits):
		wide := withWidth(t, 32)
		return l.B.Trunc(l.B.Binary(op, l.Resize(x, wide, op == ir.OpAShr), l.B.ZExt(counts, wide)), t)
	case width == 8 && counts.IsConstant():
		wide := withWidth(t, 16)
		factors := constantVector(wide, func(i int) uint64 { return 1 << 8 >> laneBits(counts, i) })
		return l.B.Trunc(l.LShr(l.Mul(l.Resize(x, wide, op == ir.OpAShr), factors), 8), t)
	case width == 16 && counts.IsConstant() && op == ir.OpLShr && l.hasHighProducts(width):
		shifted := l.packedPairs(rewrite.UMulHigh, t, x, constantVector(t, func(i int) uint64 { return 1 << 16 >> laneBits(counts, i) }))
		return l.B.Select(l.lanesWithBits(counts, width-1), shifted, x)
	case width >= 32:
		return l.eachPair(t, x, counts, func(x, counts *ir.Value) *ir.Value { return l.shiftByEachCount(op, x, counts) })
	}
	// A stage for each bit of the count.
	for step := width / 2; step > 0; step /= 2 {
		var moves *ir.Value
		if counts.IsConstant() {
			moves = l.lanesWithBits(counts, step)
		} else {
			moves = l.CompareWith(ir.IntSLT, l.Shl(counts, width-bits.Len(uint(step))), 0)
		}
		x = l.B.Select(moves, l.ShiftBy(op, x, step), x)
	}
	return x
}

// lanesWithBits returns the mask of the lanes of a constant that have any of those bits.
func (l *integers) lanesWithBits(constant *ir.Value, set int) *ir.Value {
	lanes := make([]*ir.Value, constant.Type().Len())
	for i := range lanes {
		lanes[i] = l.Boolean(laneBits(constant, i)&uint64(set) != 0)
	}
	return ir.ConstAggregate(withWidth(constant.Type(), 1), lanes...)
}

// shiftByEachCount shifts a whole register once for each different count, and keeps the right lanes.
func (l *integers) shiftByEachCount(op ir.Opcode, x, counts *ir.Value) *ir.Value {
	var shifted [maxLanes]*ir.Value
	for i := range x.Type().Len() {
		for earlier := range i {
			if counts.IsConstant() && laneBits(counts, earlier) == laneBits(counts, i) {
				shifted[i] = shifted[earlier]
			}
		}
		if shifted[i] == nil {
			shifted[i] = l.shiftRegister(op, x, l.ZExt(l.registerLane(counts, i), ir.I32))
		}
	}
	return l.permute(x.Type(), func(i int) laneRef { return laneRef{shifted[i], i} })
}

func (l *integers) shiftAll(op ir.Opcode, x, count *ir.Value) *ir.Value {
	return l.vectorOf(l.mapLanes(l.lanesIn(x), func(reg *ir.Value) *ir.Value { return l.shiftRegister(op, reg, count) }))
}

// shiftRegister shifts every lane by one i32.
func (l *integers) shiftRegister(op ir.Opcode, x, count *ir.Value) *ir.Value {
	t, width := x.Type(), rewrite.WidthOf(x)
	n, known := rewrite.SmallConstant(count)
	shiftedSplat := func(op ir.Opcode, element int64) *ir.Value {
		scalar := l.Binary(op, l.B.Int(t.Elem(), element), l.ZExt(count, t.Elem()))
		if scalar.IsConstant() {
			return ir.ConstSplat(t, scalar)
		}
		return l.B.Splat(t.Len(), scalar)
	}
	switch {
	case count.IsZero():
		return x
	case l.hasInternal(shiftOfAll(op), t.Elem()) || l.selectsVector(rewrite.ByInternal(shiftOfAll(op)), t, t):
		return l.packedCall(shiftOfAll(op), t, x, count)
	case op != ir.OpAShr: // bytes move in pairs, and lose what crossed over
		return l.And(l.recast(l.shiftRegister(op, l.as(x, 16), count), t), shiftedSplat(op, -1))
	case known && int(n) == width-1:
		return l.compareRegisters(ir.IntSLT, x, ir.Zero(t))
	}
	sign := shiftedSplat(ir.OpLShr, -1<<(width-1))
	return l.Sub(l.Xor(l.shiftRegister(ir.OpLShr, x, count), sign), sign)
}

// rotate returns the rotation that a funnel shift is, if the target has it, or nil.
func (l *integers) rotate(call *ir.Instruction) *ir.Value {
	id, t := rewrite.RotateLeft, call.Type()
	if call.Intrinsic() == ir.IntrinsicFshr {
		id = rewrite.RotateRight
	} else if call.Intrinsic() != ir.IntrinsicFshl {
		return nil
	}
	if register := l.registerFor(t); call.Arg(0) != call.Arg(1) || !l.selectsVector(rewrite.ByInternal(id), register, register) {
		return nil
	}
	return l.packedPairs(id, t, call.Arg(0), call.Arg(2))
}

// expandIntrinsic rewrites an intrinsic with others that the target has, where that beats the
// expansion that is used for scalars. Otherwise it returns nil.
func (l *integers) expandIntrinsic(call *ir.Instruction) *ir.Value {
	t, x, y := call.Type(), call.Arg(0), call.Operand(1)
	has := func(id ir.Intrinsic) bool { return l.has(rewrite.ByIntrinsic(id), x.Type().Elem()) }
	size, shufflesBytes := rewrite.WidthOf(x)/8, l.target.ShufflesBytes
	switch id := call.Intrinsic(); {
	case id == ir.IntrinsicUMin && has(ir.IntrinsicUSubSat):
		return l.Sub(x, l.CallIntrinsic(ir.IntrinsicUSubSat, t, x, y))
	case id == ir.IntrinsicUMax && has(ir.IntrinsicUSubSat):
		return l.Add(l.CallIntrinsic(ir.IntrinsicUSubSat, t, x, y), y)
	case id == ir.IntrinsicUSubSat && has(ir.IntrinsicUMax):
		return l.Sub(l.CallIntrinsic(ir.IntrinsicUMax, t, x, y), y)
	case id == ir.IntrinsicUAddSat && has(ir.IntrinsicUMin):
		return l.Add(l.CallIntrinsic(ir.IntrinsicUMin, t, x, l.Not(y)), y)
	case id == ir.IntrinsicAbs && has(ir.IntrinsicSMax):
		return l.CallIntrinsic(ir.IntrinsicSMax, t, l.Neg(x), x)
	case id == ir.IntrinsicAbs && has(ir.IntrinsicUMin):
		return l.CallIntrinsic(ir.IntrinsicUMin, t, l.Neg(x), x)
	case id == ir.IntrinsicBswap && shufflesBytes:
		return l.moveBytes(x, func(i int) int { return size - 1 - i })
	case (id == ir.IntrinsicFshl || id == ir.IntrinsicFshr) && x == y && shufflesBytes:
		if n, ok := splatBits(call.Arg(2)); ok && n%8 == 0 {
			step := int(n / 8 % uint64(size))
			if id == ir.IntrinsicFshl {
				step = size - step
			}
			return l.moveBytes(x, func(i int) int { return (i + step) % size })
		}
	case !l.hasInternal(rewrite.LookUpBytes, ir.I8):
	case id == ir.IntrinsicCtpop:
		return l.vectorOf(l.mapLanes(l.lanesIn(x), l.countBits))
	case id == ir.IntrinsicBitReverse && size == 1:
		return l.vectorOf(l.mapLanes(l.lanesIn(x), func(reg *ir.Value) *ir.Value {
			return l.byNibbles(reg, bits.Reverse8)
		}))
	case id == ir.IntrinsicBitReverse:
		bytes := l.B.BitCast(l.CallIntrinsic(ir.IntrinsicBswap, t, x), lanesOf(t, 8))
		return l.B.BitCast(l.CallIntrinsic(id, bytes.Type(), bytes), t)
	}
	return nil
}

// moveBytes rearranges the bytes of each lane alike.
func (l *integers) moveBytes(x *ir.Value, source func(int) int) *ir.Value {
	size := rewrite.WidthOf(x) / 8
	return l.vectorOf(l.mapLanes(l.lanesIn(x), func(reg *ir.Value) *ir.Value {
		bytes := l.as(reg, 8)
		return l.recast(l.permute(bytes.Type(), func(i int) laneRef { return laneRef{bytes, i - i%size + source(i%size)} }), reg.Type())
	}))
}

// byNibbles applies to each byte a function that is the sum of its values on the two nibbles.
func (l *integers) byNibbles(bytes *ir.Value, f func(uint8) uint8) *ir.Value {
	t := bytes.Type()
	lookUp := func(nibbles *ir.Value, shift int) *ir.Value {
		return l.packedCall(rewrite.LookUpBytes, t, constantVector(t, func(i int) uint64 { return uint64(f(uint8(i % 16 << shift))) }), nibbles)
	}
	return l.Add(lookUp(l.And(bytes, l.LowBits(t, 4)), 0), lookUp(l.LShr(bytes, 4), 4))
}

func (l *integers) countBits(reg *ir.Value) *ir.Value {
	t, width := reg.Type(), rewrite.WidthOf(reg)
	counts := l.byNibbles(l.as(reg, 8), func(b uint8) uint8 { return uint8(bits.OnesCount8(b)) })
	if width == rewrite.WordBits && l.converts(rewrite.ByInternal(rewrite.SumDifferences), ir.I8, ir.I64) {
		return l.packedCall(rewrite.SumDifferences, t, counts, ir.Zero(counts.Type()))
	}
	counts = l.recast(counts, t)
	for n := 8; n < width; n *= 2 {
		counts = l.Add(counts, l.Shl(counts, n))
	}
	return l.LShr(counts, width-8)
}
