package analysis

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// signProof shows by induction that some phis are never negative: if none is, then nothing that is passed to one is.
// A value that is poison counts as having any sign.
type signProof struct {
	source  FactSource
	assumed [4]*ir.Instruction
	phis    int
	steps   int
}

// staysNonNegative reports whether a phi is never negative, as seed is in seed = seed * 3125 % 65536.
func staysNonNegative(phi *ir.Instruction, source FactSource) bool {
	if _, searches := source.(search); searches {
		source = search(0) // the proof is search enough
	}
	const mostSteps = 24
	proof := signProof{source: source, steps: mostSteps}
	return proof.holds(phi.AsValue())
}

func (p *signProof) holds(v *ir.Value) bool {
	if p.steps--; p.steps < 0 {
		return false
	}
	inst, source := v.AsInstruction(), p.source
	if p.phis > 1 {
		source = search(0) // past another phi, v may be that of an earlier iteration than the one that the source knows
	}
	if facts := source.Facts(v); facts.IsNonNegative() || inst == nil {
		return facts.IsNonNegative()
	}
	switch op := inst.Opcode(); op {
	case ir.OpPhi:
		return p.holdsOfPhi(inst)
	case ir.OpZExt:
		return true
	case ir.OpSExt, ir.OpSRem, ir.OpAShr, ir.OpLShr, ir.OpUDiv, ir.OpURem:
		return p.holds(inst.Operand(0))
	case ir.OpShl:
		return inst.Flags().Has(ir.FlagNSW) && p.holds(inst.Operand(0))
	case ir.OpAdd, ir.OpMul:
		return inst.Flags().Has(ir.FlagNSW) && p.holds(inst.Operand(1)) && p.holds(inst.Operand(0))
	case ir.OpSDiv, ir.OpOr, ir.OpXor:
		return p.holds(inst.Operand(1)) && p.holds(inst.Operand(0))
	case ir.OpAnd:
		return p.holds(inst.Operand(1)) || p.holds(inst.Operand(0))
	case ir.OpSelect:
		return p.holds(inst.Operand(1)) && p.holds(inst.Operand(2))
	}
	return false
}

func (p *signProof) holdsOfPhi(phi *ir.Instruction) bool {
	before := p.phis
	if slices.Contains(p.assumed[:before], phi) {
		return true
	} else if before == len(p.assumed) {
		return false
	}
	p.assumed[before] = phi
	p.phis++
	for _, v := range phi.Operands() {
		if !p.holds(v) {
			p.phis = before // with it go the phis that were proved on its strength
			return false
		}
	}
	return true
}
