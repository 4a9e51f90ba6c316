package simplify

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/ir"
)

// twinOf returns an earlier phi of a loop's header that always has the same value, or nil. A variable gets two if its loads
// are forwarded in a callee, and it is then promoted in the caller. Value numbering cannot see that, as each depends on itself.
func (w *Walker) twinOf(phi *ir.Instruction) *ir.Value {
	const mostTried, mostSteps = 8, 16
	if phi.NumIncoming() != 2 || phi.Prev() == nil || !w.cfg.IsLoopHeader(phi.Block()) {
		return nil
	}
	for other, n := phi.Prev(), 0; other != nil && n < mostTried; other, n = other.Prev(), n+1 {
		if proof := (congruence{steps: mostSteps}); proof.holds(phi.AsValue(), other.AsValue()) {
			return other.AsValue()
		}
	}
	return nil
}

// congruence shows by induction that pairs of phis are equal: if they have been so far, they are passed equal values.
type congruence struct {
	assumed [4][2]*ir.Instruction
	pairs   int
	steps   int
}

func (c *congruence) holds(a, b *ir.Value) bool {
	x, y := a.AsInstruction(), b.AsInstruction()
	if x == nil || y == nil || x == y {
		return ir.SameValue(a, b)
	}
	// In one block, the two are made in the same iteration.
	if c.steps--; c.steps < 0 || x.Opcode() != y.Opcode() || x.Block() != y.Block() || x.Flags() != y.Flags() || !x.IsSameOperationAs(y) {
		return false
	}
	if op, pair := x.Opcode(), [2]*ir.Instruction{x, y}; op != ir.OpPhi {
		if !analysis.IsComputation(op) || op == ir.OpFreeze {
			return false
		}
	} else if slices.Contains(c.assumed[:c.pairs], pair) {
		return true
	} else if c.pairs == len(c.assumed) || x.NumIncoming() > mostEntries {
		return false
	} else {
		c.assumed[c.pairs] = pair
		c.pairs++
	}
	for i, operand := range x.Operands() {
		other := y.Operand(i)
		if x.Opcode() == ir.OpPhi {
			other = y.IncomingFor(x.IncomingBlock(i))
		}
		if !c.holds(operand, other) {
			return false
		}
	}
	return true
}
