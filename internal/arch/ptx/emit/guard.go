package emit

import (
	"github.com/lathe-ir/lathe/internal/arch/ptx/isa"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// hasEffect marks the instructions that need a guard. The others may run whatever the condition is.
const hasEffect = mc.MayLoad | mc.MayStore | mc.SideEffects | mc.Terminator

// maxGuarded is the most instructions that cost a warp less to issue than to branch around.
const maxGuarded = 6

// chooseGuardedBlocks finds the arms of an if, or of an if and else, that need no branch.
func (e *Emitter) chooseGuardedBlocks() {
	e.absorbed = graph.Filled(e.absorbed, len(e.f.Blocks), false)
	for b := range e.f.Blocks {
		if _, end := e.split(mir.BlockID(b)); end[0].Op != isa.BRA {
			continue
		}
		succs := e.f.Succs(mir.BlockID(b))
		yes, no := succs[0].To, succs[1].To
		switch afterYes, afterNo := e.afterArm(yes), e.afterArm(no); {
		case afterYes == no:
			e.absorbed[yes] = true
		case afterNo == yes:
			e.absorbed[no] = true
		case afterYes == afterNo && afterYes != graph.None:
			e.absorbed[yes], e.absorbed[no] = true, true
		}
	}
}

// afterArm returns where a block leads if it can be guarded, and otherwise graph.None.
func (e *Emitter) afterArm(b mir.BlockID) mir.BlockID {
	body, end := e.split(b)
	if len(e.g.Preds(b)) != 1 || end[0].Op != mir.OpJump {
		return graph.None
	}
	cost := 0
	for i := range body {
		desc := isa.Set.Desc(body[i].Op)
		if desc.Predicate >= 0 {
			cost++
		}
		if body[i].Op < mc.FirstTargetOpcode || cost > maxGuarded || desc.Is(mc.Convergent) ||
			desc.Predicate < 0 && desc.Is(mc.SideEffects) || desc.Operation == mc.OpDiv || desc.Operation == mc.OpSqrt {
			return graph.None
		}
	}
	return e.f.Succs(b)[0].To
}

// runGuarded emits b under a guard if it is absorbed. It returns the block that control then reaches.
func (e *Emitter) runGuarded(b mir.BlockID, guard mc.Operand) mir.BlockID {
	if !e.absorbed[b] {
		return b
	}
	body, _ := e.split(b)
	edge := e.f.Succs(b)[0]
	e.guard = guard
	e.instructions(body)
	e.passArguments(edge)
	e.guard = mc.Operand{}
	return edge.To
}
