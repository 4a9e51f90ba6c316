package lower

import (
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

func vectorsFor(mc.Features) legalize.Vectors  { return legalize.Vectors{} }
func (l *Lowerer) vector(*ir.Instruction)      { l.byPattern() }
func (l *Lowerer) takeLanes()                  {}
func vectorLowering(rewrite.Internal) lowering { return nil }
func neonLowering(string) lowering             { return nil }
func floatShape(typ mc.Type) mc.Opcode         { return 0 }
