package lower

import (
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// mostHoistedVectors bounds the registers that one block's hoisted work may tie up.
const mostHoistedVectors = 16

// hoistVectors moves vector work that is the same on every iteration out of small loops. The optimiser has done so
// for the input, but the legaliser emits its expansions at each use. A strictfp function is left alone, since its
// loop may change the rounding mode.
func (l *vectors) hoistVectors() {
	if !l.Function.Legal.HasVectors || l.Body.Function().Attributes.Has(ir.AttrStrictFP) {
		return
	}
	blocks := l.Body.Blocks()
	for _, index := range l.Graph.ReversePostorder() {
		before := l.Preheader(index)
		if before == graph.None || blocks[before].Terminator().Opcode() != ir.OpBr {
			continue
		}
		moved := 0
		for inst := range blocks[index].Instructions() {
			if moved < mostHoistedVectors && l.isInvariantVector(inst, index) {
				inst.InsertBefore(blocks[before].Terminator())
				moved++
			}
		}
	}
}

func (l *vectors) isInvariantVector(inst *ir.Instruction, block int32) bool {
	if op := inst.Opcode(); !inst.Type().IsVector() || !l.Function.Legal.Added(inst) || op == ir.OpPhi || op == ir.OpLoad ||
		isel.HasEffects(inst) || legalize.InternalCall(&inst.Value) == legalize.JoinParts {
		return false
	}
	for i := range inst.NumOperands() {
		if maker := inst.Operand(i).AsInstruction(); maker != nil && l.Loops.Contains(l.Loops.Of(block), int32(maker.Block().Index())) {
			return false
		}
	}
	return true
}
