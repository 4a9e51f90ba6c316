package analysis

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// induction is a FactSource that assumes some facts of a phi, and of the phis that feed it. If all that is passed to them then
// has those facts, they hold. It asks no other source, since a value that it meets may be that of an earlier iteration.
type induction struct {
	assumed Facts
	phis    [4]*ir.Instruction
	count   int
	steps   int
	// passed is the union of what the phis are passed.
	passed Facts
}

// nonNegativeRange returns a range for a phi that is never negative, as seed is not in seed = seed * 3125 % 65536.
func nonNegativeRange(phi *ir.Instruction, width int) (Facts, bool) {
	const mostSteps = 24
	// The first round may only find the upper bound, which the second needs to rule out overflow.
	for round, most := 0, MaxSigned(width); round < 2; round++ {
		proof := induction{assumed: Signed(0, most, width), steps: mostSteps}
		if proof.Facts(phi.AsValue()); proof.passed.Min >= 0 && proof.passed.Max <= most {
			return proof.passed, proof.passed.Width != 0
		} else if proof.passed.Max >= most || proof.passed.Max < 0 {
			break
		}
		most = proof.passed.Max
	}
	return Facts{}, false
}

func (p *induction) Facts(v *ir.Value) Facts {
	inst, width := v.AsInstruction(), TrackedWidth(v.Type())
	if inst == nil {
		return OfLeaf(v)
	} else if p.steps--; p.steps < 0 || width == 0 {
		return Anything(width)
	}
	switch op := inst.Opcode(); {
	case op == ir.OpPhi:
		return p.assume(inst, width)
	case op.IsBinary():
		// Many hashes and random number generators overflow a signed product, and LLVM lets them, so only a counter's flags are trusted.
		x, y, flags := p.Facts(inst.Operand(0)), p.Facts(inst.Operand(1)), ir.Flags(0)
		if op == ir.OpAdd && y.Min == 1 && y.Max == 1 {
			flags = inst.Flags()
		}
		return Binary(op, flags, &x, &y)
	}
	return Derive(inst, p)
}

func (p *induction) assume(phi *ir.Instruction, width int) Facts {
	if slices.Contains(p.phis[:p.count], phi) {
		return p.assumed
	} else if p.count == len(p.phis) || width != p.assumed.Width || phi.NumIncoming() > p.steps {
		return Anything(width)
	}
	p.phis[p.count] = phi
	p.count++
	for _, v := range phi.Operands() {
		if more := p.Facts(v); p.passed.Width == 0 {
			p.passed = more
		} else {
			p.passed.Union(&more)
		}
	}
	return p.assumed
}
