package expand

import (
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// Contraction says when a multiplication and an addition may be fused. Package lathe describes the choices.
type Contraction uint8

// The choices.
const (
	ContractAsMarked Contraction = iota
	ContractAlways
	ContractNoMulAdd
)

// apply writes the choice into a body, so that no later pass needs to know of it.
func (c Contraction) apply(body *ir.Body) {
	var b ir.Builder
	for inst := range body.Instructions() {
		switch op := inst.Opcode(); {
		case c == ContractAlways && (op == ir.OpFAdd || op == ir.OpFSub || op == ir.OpFMul):
			inst.SetFlags(inst.Flags() | ir.FlagContract)
		case c == ContractNoMulAdd && op == ir.OpCall && inst.Intrinsic() == ir.IntrinsicFMulAdd:
			b.SetInsertBefore(inst)
			flags := inst.Flags() &^ ir.FlagContract
			edit.Replace(inst, b.BinaryFlags(ir.OpFAdd, flags, b.BinaryFlags(ir.OpFMul, flags, inst.Arg(0), inst.Arg(1)), inst.Arg(2)))
		}
	}
}
