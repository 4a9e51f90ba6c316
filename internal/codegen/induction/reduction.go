package induction

import "github.com/lathe-ir/lathe/ir"

// shortenReduction turns ((sum + a) + b) + c into ((a + b) + c) + sum where the flags allow, so that an
// unrolled loop waits for one floating-point operation in each iteration and not for all.
func (r *Reducer) shortenReduction(phi *ir.Instruction) {
	if !phi.Type().Scalar().IsFloat() || !phi.HasOneUse() {
		return
	}
	const free = ir.FlagReassoc | ir.FlagNSZ
	sum := phi.AsValue()
	first, last := phi.FirstUse().User().AsInstruction(), phi.IncomingFor(r.latch).AsInstruction()
	opcode := first.Opcode()
	if first == last || opcode != ir.OpFAdd && opcode != ir.OpFMul {
		return
	}
	// Many phis may lead into one chain, so the walk along it is bounded.
	const longestChain = 256
	for link, n := first, 0; ; link, n = link.FirstUse().User().AsInstruction(), n+1 {
		if n == longestChain || link.Opcode() != opcode || !link.Flags().Has(free) || link.Block() != first.Block() || link != last && !link.HasOneUse() {
			return
		}
		if link == last {
			break
		}
	}
	first.ReplaceAllUsesWith(first.Operand(1 - phi.FirstUse().Index()))
	first.InsertAfter(last)
	last.ReplaceAllUsesWith(first.AsValue())
	first.SetOperand(0, sum)
	first.SetOperand(1, last.AsValue())
}
