package loop

import (
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

const maxUnswitchedSize = 40

// Unswitch is the part of simple-loop-unswitch that copies. A small innermost loop that branches on an invariant
// becomes two loops, one for each answer. The condition is frozen, since the loop might never have tested it.
func (p *Passes) Unswitch(f *edit.Function) bool { return !f.ForSize && p.Sweep(f, (*Passes).unswitch) }

func (p *Passes) unswitch(l *Loop) Outcome {
	if !l.Innermost || l.Latch == nil || len(l.Blocks) == 1 || len(l.Blocks) > maxUnswitchedSize {
		return Unchanged
	}
	var condition *ir.Value
	for _, block := range l.Blocks {
		if last := block.Last(); last.IsConditional() && !last.Condition().IsConstant() && !l.Defines(last.Condition()) && l.AlwaysRuns(block) {
			condition = last.Condition()
			break
		}
	}
	if condition == nil || HintsOf(l.Latch.Last()).Unswitch == Forbidden || hasCalls(l) {
		return Unchanged
	}
	if size, copyable := p.measure(l.Blocks); !copyable || size > maxUnswitchedSize || !p.mayGrow(size) || !p.Close(l) {
		return Unchanged
	}
	twin := p.copyBlocks(l, l.Blocks[len(l.Blocks)-1])[0]
	for _, block := range l.Blocks {
		if last := block.Last(); last.IsConditional() && last.Condition() == condition {
			other := p.cloner.Block(block)
			p.F.Jump(other, other.Last().Successor(1))
		}
	}
	b, jump := &p.F.B, l.Preheader.Last()
	b.SetInsertBefore(jump)
	b.CondBr(p.F.Freeze(condition), l.Header, twin)
	jump.Erase()
	for _, block := range l.Blocks {
		if last := block.Last(); last.IsConditional() && last.Condition() == condition {
			p.F.Jump(block, last.Successor(0))
		}
	}
	return Restructured
}

// hasCalls reports whether the loop calls a function, beside which its own overhead hardly counts.
func hasCalls(l *Loop) bool {
	for inst := range Instructions(l) {
		if inst.IsCall() && sizeOf(inst) > 1 {
			return true
		}
	}
	return false
}
