package lower

import "github.com/lathe-ir/lathe/internal/arch/x86/isa"

// Trap implements abi.Target.
func (h hooks) Trap() { h.l.Emit(isa.TRAP, 0) }
