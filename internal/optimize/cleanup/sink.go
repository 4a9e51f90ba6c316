package cleanup

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// Sink is the pass sink. It moves a computation that only one arm of a branch needs into that arm. A load moves too
// if nothing after it in its block may write memory.
func Sink(f *edit.Function) (changed bool) {
	if f.Body.Entry().Next() == nil || f.ReturnsTwice {
		return false
	}
	cfg := f.CFG()
	for _, block := range cfg.Order() {
		last := block.Last()
		if !last.IsConditional() && last.Opcode() != ir.OpSwitch {
			continue
		}
		written := false
		var prev *ir.Instruction
		for inst := last.Prev(); inst != nil && inst.Opcode() != ir.OpPhi; inst = prev {
			prev = inst.Prev()
			movable := analysis.IsComputation(inst.Opcode()) || inst.Opcode() == ir.OpLoad && analysis.IsPlainAccess(inst) && !written
			if !movable {
				written = written || f.Access(inst)&ir.AccessWrite != 0
			} else if arm := armOf(cfg, inst); arm != nil && f.Allow() {
				inst.InsertBefore(arm.FirstNonPhi())
				changed = true
			}
		}
	}
	return changed
}

// armOf returns the successor that only inst's block leads to and that dominates all its uses, or nil.
func armOf(cfg *analysis.CFG, inst *ir.Instruction) *ir.Block {
	const mostUses = 8
	if !inst.HasUses() || inst.FirstUse().Block() == inst.Block() || inst.HasNUsesOrMore(mostUses+1) {
		return nil
	}
	node := cfg.Node(inst.Block())
	successors := cfg.Succs(node)
	i := slices.IndexFunc(successors[:min(len(successors), 16)], func(arm analysis.Node) bool { return cfg.Dominates(cfg.Block(arm), inst.FirstUse().Block()) })
	if i < 0 || !cfg.Block(successors[i]).HasOneUse() {
		return nil
	}
	arm := cfg.Block(successors[i])
	for use := range inst.Uses() {
		if !cfg.Dominates(arm, use.Block()) {
			return nil
		}
	}
	return arm
}
