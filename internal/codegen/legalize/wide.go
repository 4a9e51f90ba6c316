package legalize

import (
	"math"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// This file does arithmetic on lists of words, the least significant first.

// addPairs adds or subtracts two numbers of two words.
func (l *integers) addPairs(op ir.Opcode, xLow, xHigh, yLow, yHigh *ir.Value) (low, high *ir.Value) {
	switch {
	case yLow.IsZero() || xLow.IsZero() && op == ir.OpAdd:
		return l.Binary(op, xLow, yLow), l.Binary(op, xHigh, yHigh)
	case op == ir.OpAdd:
		return l.Pair(AddPair, xLow, xHigh, yLow, yHigh)
	}
	return l.Pair(SubPair, xLow, xHigh, yLow, yHigh)
}

// addWords adds or subtracts.
func (l *integers) addWords(op ir.Opcode, x, y []*ir.Value) []*ir.Value {
	n := len(x)
	sum := l.Values(n)
	if n == 1 {
		sum[0] = l.Binary(op, x[0], y[0])
		return sum
	}
	// The carry is a signed number of two words: 0 or 1 after an addition, 0 or -1 after a subtraction.
	zero := ir.Zero(ir.I64)
	carry := zero
	for i := range n - 1 {
		xHigh, yHigh := zero, zero
		if i == n-2 {
			xHigh, yHigh = x[n-1], y[n-1]
		}
		carryHigh := zero
		if op == ir.OpSub {
			carryHigh = carry
		}
		low, high := l.addPairs(op, x[i], xHigh, y[i], yHigh)
		sum[i], carry = l.addPairs(ir.OpAdd, low, high, carry, carryHigh)
	}
	sum[n-1] = carry
	return sum
}

// isSignOf reports whether high is known to hold only copies of low's sign.
func isSignOf(high, low *ir.Value) bool {
	if x, ok := low.IntValue(); ok {
		y, ok := high.IntValue()
		return ok && y == x>>63
	}
	shift := high.AsInstruction()
	if shift == nil || shift.Opcode() != ir.OpAShr || shift.Operand(0) != low {
		return false
	}
	n, _ := shift.Operand(1).IntValue()
	return n == rewrite.WordBits-1
}

func (l *integers) multiplyWords(x, y []*ir.Value) []*ir.Value {
	n, zero := len(x), ir.Zero(x[0].Type())
	product := l.Values(n)
	if n == 2 && isSignOf(x[1], x[0]) && isSignOf(y[1], y[0]) {
		product[0], product[1] = l.Pair(SMulWide, x[0], y[0])
		return product
	}
	for i := range product {
		product[i] = zero
	}
	for i := range x {
		carry := zero
		for j := range n - 1 - i {
			low, high := zero, zero
			if !x[i].IsZero() && !y[j].IsZero() {
				low, high = l.Pair(UMulWide, x[i], y[j])
			}
			low, high = l.addPairs(ir.OpAdd, low, high, product[i+j], zero)
			product[i+j], carry = l.addPairs(ir.OpAdd, low, high, carry, zero)
		}
		product[n-1] = l.Add(l.Add(product[n-1], carry), l.Mul(x[i], y[n-1-i]))
	}
	return product
}

// shiftWords shifts within words, and then moves whole words by each higher bit of the amount.
func (l *integers) shiftWords(op ir.Opcode, x []*ir.Value, amount *ir.Value) []*ir.Value {
	// Work in the direction of the shift, so that bits come from the lower index.
	x, fill := l.CopyOf(x), ir.Zero(ir.I64)
	if op != ir.OpShl {
		slices.Reverse(x)
	}
	if op == ir.OpAShr {
		fill = l.SignOf(x[0])
	}
	possible := possibleBits(amount)
	within := l.And(amount, l.Constant(amount, rewrite.WordBits-1))
	for i := len(x) - 1; i > 0; i-- {
		x[i] = l.shiftIn(op, x[i], x[i-1], amount, within)
	}
	x[0] = l.Binary(op, x[0], within)
	for step := 1; step < len(x); step *= 2 {
		if possible&uint64(step*rewrite.WordBits) == 0 {
			continue
		}
		moves := l.CompareWith(ir.IntNE, l.And(amount, l.Constant(amount, int64(step*rewrite.WordBits))), 0)
		for i := len(x) - 1; i >= 0; i-- {
			from := fill
			if i >= step {
				from = x[i-step]
			}
			x[i] = l.Choose(moves, from, x[i])
		}
	}
	if op != ir.OpShl {
		slices.Reverse(x)
	}
	return x
}

// possibleBits returns the bits that a masked amount may have set. It asks no analysis, as phis lack entries until the walk ends.
func possibleBits(amount *ir.Value) uint64 {
	inst := amount.AsInstruction()
	if inst != nil && inst.Opcode() == ir.OpZExt {
		inst = inst.Operand(0).AsInstruction()
	}
	if inst != nil && inst.Opcode() == ir.OpAnd {
		if mask, ok := inst.Operand(1).UintValue(); ok {
			return mask
		}
	}
	return math.MaxUint64
}

// shiftIn shifts a word by within, which is amount modulo its width, and fills it from its neighbour.
func (l *integers) shiftIn(op ir.Opcode, word, neighbour, amount, within *ir.Value) *ir.Value {
	id, own, other, high, low := ir.IntrinsicFshl, ir.OpShl, ir.OpLShr, word, neighbour
	if op != ir.OpShl {
		id, own, other, high, low = ir.IntrinsicFshr, ir.OpLShr, ir.OpShl, neighbour, word
	}
	switch n, known := within.IntValue(); {
	case within.IsZero() || neighbour.IsZero():
		return l.Binary(own, word, within)
	case known && word.IsZero():
		return l.ShiftBy(other, neighbour, rewrite.WordBits-int(n))
	case known:
		amount = within
	}
	return l.CallIntrinsic(id, ir.I64, high, low, amount) // which takes its count modulo the width
}

func (l *integers) compareWords(p ir.Predicate, x, y *ir.Value) *ir.Value {
	// Sign extension keeps the unsigned order too.
	bothSigned := l.knownExtension(x)&rewrite.SignExtended != 0 && (y.IsConstant() || l.knownExtension(y)&rewrite.SignExtended != 0)
	want := extensionFor(p.IsSigned() || bothSigned)
	xs, ys := l.words(x, want), l.words(y, want)
	top := len(xs) - 1
	n, known := y.IntValue()
	switch {
	case top == 0, known && (n == 0 && (p == ir.IntSLT || p == ir.IntSGE) || n == -1 && (p == ir.IntSGT || p == ir.IntSLE)):
		return l.Compare(p, xs[top], ys[top])
	case p.IsEquality():
		difference := ir.Zero(ir.I64)
		for i := range xs {
			difference = l.Or(difference, l.Xor(xs[i], ys[i]))
		}
		return l.CompareWith(p, difference, 0)
	}
	result := l.Compare(p.Unsigned(), xs[0], ys[0])
	for i := 1; i <= top; i++ {
		order := p.Unsigned()
		if i == top {
			order = p
		}
		result = l.Choose(l.Compare(ir.IntEQ, xs[i], ys[i]), result, l.Compare(order, xs[i], ys[i]))
	}
	return result
}
