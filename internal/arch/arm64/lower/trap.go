package lower

import "github.com/lathe-ir/lathe/internal/arch/arm64/isa"

// Trap implements abi.Target.
func (h hooks) Trap() { h.l.Emit(isa.BRK, 0, imm(1)) }
