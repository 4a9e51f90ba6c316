package loop

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// A CRC that is worked out bit by bit is a chain in which each step waits for the last. But each step is linear in the bits
// of its state, and so are all of them together. The result is then an xor of terms that do not wait for each other.
//
// The new code has no flags, so it is poison only if the first state is. It reads that state several times, and so freezes it.

// A bitMatrix gives, for each bit of a value, the bits of the state whose xor it is.
type bitMatrix [64]uint64

// linearizer finds the matrices of the values that a loop computes from one phi.
type linearizer struct {
	state *ir.Instruction
	steps int
}

func (z *linearizer) matrixOf(v *ir.Value) (m bitMatrix, ok bool) {
	inst := v.AsInstruction()
	if z.steps--; inst == nil || z.steps < 0 || !v.Type().IsInt() || v.Type().Bits() > len(m) {
		return m, false
	}
	width, op := v.Type().Bits(), inst.Opcode()
	if inst == z.state {
		for i := range width {
			m[i] = 1 << i
		}
		return m, true
	} else if op == ir.OpSelect {
		return z.matrixOfSelect(inst)
	} else if !op.IsBinary() && !op.IsCast() && op != ir.OpICmp {
		return m, false
	}
	negates := op == ir.OpSub && inst.Operand(0).IsZero()
	source := inst.Operand(0)
	if negates {
		source = inst.Operand(1)
	}
	x, ok := z.matrixOf(source)
	if !ok {
		return m, false
	}
	last := source.Type().Bits() - 1
	n, isNumber := inst.Operand(inst.NumOperands() - 1).UintValue()
	shifts := isNumber && n < uint64(width)
	switch {
	case op == ir.OpXor:
		m, ok = z.matrixOf(inst.Operand(1))
		for i := range width {
			m[i] ^= x[i]
		}
	case op == ir.OpAnd && isNumber:
		m = x.masked(n)
	case op == ir.OpShl && shifts:
		copy(m[n:width], x[:])
	case op == ir.OpLShr && shifts:
		copy(m[:], x[n:width])
	case op == ir.OpZExt || op == ir.OpTrunc:
		copy(m[:width], x[:])
	case op == ir.OpSExt || op == ir.OpAShr && shifts:
		for i := range width {
			m[i] = x[min(i+int(n), last)]
		}
	case negates && x == bitMatrix{x[0]}:
		m = spread(x[0]).masked(analysis.Mask(width))
	case op == ir.OpICmp && inst.Predicate() == ir.IntSLT && isNumber && n == 0:
		m[0] = x[last]
	case op == ir.OpICmp && inst.Predicate() == ir.IntNE && isNumber && n == 0:
		m[0], ok = x.soleRow()
	default:
		ok = false
	}
	return m, ok
}

// matrixOfSelect takes a choice between a number and zero, on one bit or on its absence.
func (z *linearizer) matrixOfSelect(choice *ir.Instruction) (m bitMatrix, ok bool) {
	number, none, row := choice.Operand(1), choice.Operand(2), uint64(0)
	if test := edit.Made(choice.Condition(), ir.OpICmp); test != nil && test.Predicate() == ir.IntEQ && test.Operand(1).IsZero() {
		if m, ok = z.matrixOf(test.Operand(0)); ok {
			row, ok = m.soleRow()
		}
		number, none = none, number
	} else {
		m, ok = z.matrixOf(choice.Condition())
		row = m[0]
	}
	n, isNumber := number.UintValue()
	return spread(row).masked(n), ok && isNumber && none.IsZero()
}

func spread(row uint64) (m bitMatrix) {
	for i := range m {
		m[i] = row
	}
	return m
}

func (m bitMatrix) masked(mask uint64) bitMatrix {
	for i := range m {
		m[i] &= -(mask >> i & 1)
	}
	return m
}

// soleRow returns the one bit of a value that may be set.
func (m *bitMatrix) soleRow() (sole uint64, ok bool) {
	for _, row := range m {
		if row != 0 && sole != 0 {
			return 0, false
		}
		sole |= row
	}
	return sole, true
}

func (m *bitMatrix) apply(state uint64) (next uint64) {
	for i, row := range m {
		next |= uint64(bits.OnesCount64(row&state)&1) << i
	}
	return next
}

// flattenCRC replaces what a short loop leaves in a variable that it only shifts and xors.
func (p *Passes) flattenCRC(l *Loop) bool {
	const fewestTrips, mostTrips, mostSteps = 4, 8, 24
	if len(l.Blocks) != 1 || p.F.ForSize || !l.Latch.Last().IsConditional() {
		return false
	}
	for state := range l.Header.Phis() {
		next := state.IncomingFor(l.Latch).AsInstruction()
		if next == nil || next.Opcode() != ir.OpXor && next.Opcode() != ir.OpTrunc || !IsUsedOutside(l, next) {
			continue
		}
		step, linear := (&linearizer{state, mostSteps}).matrixOf(next.AsValue())
		if !linear {
			continue
		}
		count, counted := p.Analyze(l).BackEdges()
		if !counted {
			return false
		}
		if n, fixed := count.Number(); fixed && n+1 >= fewestTrips && n+1 <= mostTrips {
			p.F.B.SetInsertBefore(l.Preheader.Last())
			if last := p.emitPower(&step, int(n+1), state.IncomingFor(l.Preheader)); last != nil {
				replaceOutside(l, next, last)
				return true
			}
		}
	}
	return false
}

// emitPower emits the state after some steps. It returns nil if that would take more terms than there are steps.
func (p *Passes) emitPower(step *bitMatrix, trips int, first *ir.Value) *ir.Value {
	b, t := &p.F.B, first.Type()
	var images [64]uint64
	var down, up uint64 // the bits that are only shifted
	for i := range t.Bits() {
		images[i] = 1 << i
		for range trips {
			images[i] = step.apply(images[i])
		}
		if bit := uint64(1) << i; images[i] != 0 && images[i] == bit>>trips {
			down, images[i] = down|bit, 0
		} else if images[i] != 0 && images[i] == bit<<trips {
			up, images[i] = up|bit, 0
		}
	}
	if t.Bits()-bits.OnesCount64(down|up) > trips || !p.F.Allow() {
		return nil
	}
	first = p.F.Freeze(first)
	number := func(n int) *ir.Value { return b.Int(t, int64(n)) }
	terms := []*ir.Value{ir.Zero(t)}
	if down != 0 {
		terms = append(terms, b.LShr(b.And(first, b.Int(t, int64(down))), number(trips)))
	}
	if up != 0 {
		terms = append(terms, b.Shl(b.And(first, b.Int(t, int64(up))), number(trips)))
	}
	for i, image := range images[:t.Bits()] {
		if image != 0 {
			terms = append(terms, b.And(b.AShr(b.Shl(first, number(t.Bits()-1-i)), number(t.Bits()-1)), b.Int(t, int64(image))))
		}
	}
	for len(terms) > 1 {
		terms = append(terms[2:], b.Xor(terms[0], terms[1]))
	}
	return terms[0]
}
