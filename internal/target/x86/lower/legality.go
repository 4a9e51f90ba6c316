package lower

import (
	"github.com/lathe-ir/lathe/internal/isel"
	"github.com/lathe-ir/lathe/internal/legalize"
	"github.com/lathe-ir/lathe/internal/target/x86/isa"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// LegalTarget tells the legaliser what this package selects for a processor with those features.
func (l *Lowerer) LegalTarget(features mc.Features, layout *ir.DataLayout) *legalize.Target {
	return &legalize.Target{
		SelectsIntrinsic: func(callee *ir.Function) bool {
			return loweringOf(callee) != nil || l.HasPattern(callee, features)
		},
		SelectsOperation: selectsOperation,
		FitsReturn:       fitsReturn,
		VAArg:            fetchArgument,
		PairCmpXchg:      features.Has(isa.FeatureCX16),
		Layout:           layout,
		Library:          true,
	}
}

func selectsOperation(inst *ir.Instruction) bool {
	return inst.Opcode() == ir.OpAtomicRMW && isel.TypeOf(inst.Type()) != 0 && selectsAtomic(inst)
}
