package legalize

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// This file does arithmetic on lists of words, the least significant first.

// addPairs adds or subtracts two numbers of two words.
func (l *Legalizer) addPairs(op ir.Opcode, xLow, xHigh, yLow, yHigh *ir.Value) (low, high *ir.Value) {
	switch {
	case yLow.IsZero() || xLow.IsZero() && op == ir.OpAdd:
		return l.binary(op, xLow, yLow), l.binary(op, xHigh, yHigh)
	case op == ir.OpAdd:
		return l.pair(AddPair, xLow, xHigh, yLow, yHigh)
	}
	return l.pair(SubPair, xLow, xHigh, yLow, yHigh)
}

// addWords adds or subtracts.
func (l *Legalizer) addWords(op ir.Opcode, x, y []*ir.Value) []*ir.Value {
	n := len(x)
	sum := l.values(n)
	if n == 1 {
		sum[0] = l.binary(op, x[0], y[0])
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
	return n == wordBits-1
}

func (l *Legalizer) multiplyWords(x, y []*ir.Value) []*ir.Value {
	n, zero := len(x), ir.Zero(x[0].Type())
	product := l.values(n)
	if n == 2 && isSignOf(x[1], x[0]) && isSignOf(y[1], y[0]) {
		product[0], product[1] = l.pair(SMulWide, x[0], y[0])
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
				low, high = l.pair(UMulWide, x[i], y[j])
			}
			low, high = l.addPairs(ir.OpAdd, low, high, product[i+j], zero)
			product[i+j], carry = l.addPairs(ir.OpAdd, low, high, carry, zero)
		}
		product[n-1] = l.add(l.add(product[n-1], carry), l.mul(x[i], y[n-1-i]))
	}
	return product
}

// shiftWords shifts within words, and then moves whole words by each higher bit of the amount.
func (l *Legalizer) shiftWords(op ir.Opcode, x []*ir.Value, amount *ir.Value) []*ir.Value {
	// Work in the direction of the shift, so that bits come from the lower index.
	x, fill := l.copyOf(x), ir.Zero(ir.I64)
	if op != ir.OpShl {
		slices.Reverse(x)
	}
	if op == ir.OpAShr {
		fill = l.signOf(x[0])
	}
	within := l.and(amount, l.constant(amount, wordBits-1))
	for i := len(x) - 1; i > 0; i-- {
		x[i] = l.shiftIn(op, x[i], x[i-1], within)
	}
	x[0] = l.binary(op, x[0], within)
	for step := 1; step < len(x); step *= 2 {
		moves := l.compareWith(ir.IntNE, l.and(amount, l.constant(amount, int64(step*wordBits))), 0)
		for i := len(x) - 1; i >= 0; i-- {
			from := fill
			if i >= step {
				from = x[i-step]
			}
			x[i] = l.choose(moves, from, x[i])
		}
	}
	if op != ir.OpShl {
		slices.Reverse(x)
	}
	return x
}

// shiftIn shifts a word by less than its width, filling it from its neighbour.
func (l *Legalizer) shiftIn(op ir.Opcode, word, neighbour, amount *ir.Value) *ir.Value {
	id, own, other, high, low := ir.IntrinsicFshl, ir.OpShl, ir.OpLShr, word, neighbour
	if op != ir.OpShl {
		id, own, other, high, low = ir.IntrinsicFshr, ir.OpLShr, ir.OpShl, neighbour, word
	}
	switch n, known := amount.IntValue(); {
	case amount.IsZero() || neighbour.IsZero():
		return l.binary(own, word, amount)
	case known && word.IsZero():
		return l.shiftBy(other, neighbour, wordBits-int(n))
	}
	return l.intrinsic(id, ir.I64, high, low, amount)
}

func (l *Legalizer) compareWords(p ir.Predicate, x, y *ir.Value) *ir.Value {
	// Sign extension keeps the unsigned order too.
	bothSigned := l.knownExtension(x)&signExtended != 0 && (y.IsConstant() || l.knownExtension(y)&signExtended != 0)
	want := extensionFor(p.IsSigned() || bothSigned)
	xs, ys := l.words(x, want), l.words(y, want)
	top := len(xs) - 1
	n, known := y.IntValue()
	switch {
	case top == 0, known && (n == 0 && (p == ir.IntSLT || p == ir.IntSGE) || n == -1 && (p == ir.IntSGT || p == ir.IntSLE)):
		return l.compare(p, xs[top], ys[top])
	case p.IsEquality():
		difference := ir.Zero(ir.I64)
		for i := range xs {
			difference = l.or(difference, l.xor(xs[i], ys[i]))
		}
		return l.compareWith(p, difference, 0)
	}
	result := l.compare(p.Unsigned(), xs[0], ys[0])
	for i := 1; i <= top; i++ {
		order := p.Unsigned()
		if i == top {
			order = p
		}
		result = l.choose(l.compare(ir.IntEQ, xs[i], ys[i]), result, l.compare(order, xs[i], ys[i]))
	}
	return result
}
