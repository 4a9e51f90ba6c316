package shape

import (
	"github.com/lathe-ir/lathe/internal/arch/ptx/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/ir"
)

// RelaxAtomics drops the ordering of updates to shared memory where no thread can tell.
//
// Clang makes every atomicAdd sequentially consistent, which costs a fence. In a kernel that never
// looks at the result of an atomic operation, no thread learns the order of the updates, so none can
// rely on what that order synchronises. Nothing outside the block sees shared memory.
func (s *Shaper) RelaxAtomics() {
	if !s.signature.Kernel {
		return
	}
	observed := false
	updates := s.collect(func(inst *ir.Instruction) bool {
		switch inst.Opcode() {
		case ir.OpAtomicRMW:
			shared := machine.SpaceOf(inst.Pointer()) == machine.Shared
			observed = observed || inst.HasUses() || inst.IsVolatile() || !shared && inst.Ordering() != ir.SeqCst
			return shared
		case ir.OpLoad, ir.OpStore:
			observed = observed || !isel.IsSimple(inst)
		case ir.OpCmpXchg:
			observed = true
		case ir.OpCall:
			observed = observed || inst.Intrinsic() == ir.NotIntrinsic
		}
		return false
	})
	for _, update := range updates {
		if !observed {
			update.SetOrdering(ir.Monotonic)
		}
	}
}
