package lower

import "github.com/lathe-ir/lathe/ir"

// vector selects an instruction that has a vector operand or result.
func (l *Lowerer) vector(*ir.Instruction) { l.byPattern() }
