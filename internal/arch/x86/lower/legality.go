package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// LegalTarget tells the legaliser what this package selects for a processor with those features.
func (l *Lowerer) LegalTarget(features mc.Features, layout *ir.DataLayout) *legalize.Target {
	vectors := vectorsFor(l.Patterns, features)
	vectors.Extra = l.extraTypes(features)
	return &legalize.Target{
		SelectsIntrinsic: func(callee *ir.Function) bool {
			_, claimed := isel.ClaimedBy(callee)
			return claimed || abi.Lowering(callee) != nil || loweringOf(callee) != nil || l.HasPattern(callee, features) || selectsOwnIntrinsic(callee, features)
		},
		SelectsOperation: selectsOperation,
		FitsReturn:       abi.FitsReturn(conventions{}),
		VAArg:            fetchArgument,
		PairCmpXchg:      features.Has(isa.FeatureCX16),
		PairAccess:       features.Has(isa.FeatureAVX) && features.Has(isa.FeatureCX16),
		Layout:           layout,
		Library:          true,
		Vectors:          vectors,
	}
}

func selectsOperation(inst *ir.Instruction) bool {
	return inst.Opcode() == ir.OpAtomicRMW && isel.TypeOf(inst.Type()) != 0 && selectsAtomic(inst)
}

// vectorsFor describes the vector registers of a CPU with those features to the legaliser.
func vectorsFor(patterns *pattern.Table, features mc.Features) legalize.Vectors {
	v := legalize.Vectors{MinBits: 8 * halfBytes, MaxBits: 8 * halfBytes, ShufflesBytes: features.Has(isa.FeatureSSSE3)}
	if features.Has(isa.FeatureAVX) {
		v.MaxBits = 8 * wideBytes
	}
	if features.Has(isa.FeatureAVX512) {
		v.PassedBits = 16 * wideBytes
	}
	v.Selects = func(operation string, result, first *ir.Type) bool {
		ordinary := result.Bits() <= v.MaxBits
		switch {
		case !ordinary:
		case operation == "fneg" || operation == "llvm.fma" || operation == "llvm.fmuladd":
			return fuses(result, features.Has(isa.FeatureFMA))
		case operation == "llvm.lathe.fcmp":
			return first.Elem() == ir.Float || first.Elem() == ir.Double
		case operation == "llvm.lathe.gather":
			return features.Has(isa.FeatureAVX2) && result.Elem().Bits() >= 32
		case operation == "insertelement":
			return result.Elem() == ir.I16 || result.Elem().Bits() == 64 || features.Has(isa.FeatureSSE41) && result.Elem().Bits() != 16
		}
		return covers(patterns, features, operation, result, first)
	}
	return v
}

// covers reports whether a pattern takes an operation whatever its operands are.
func covers(patterns *pattern.Table, features mc.Features, operation string, result, first *ir.Type) bool {
	for _, p := range patterns.Candidates(patterns.Lookup(operation), isel.TypeOf(result)) {
		nodes := patterns.Nodes[p.Nodes.Start:p.Nodes.End]
		general := p.Suits(&features) && (len(nodes) == 1 || nodes[1].Type == 0 || nodes[1].Type == isel.TypeOf(first))
		for _, node := range nodes[1:] {
			general = general && (node.Kind == pattern.Register || node.Kind == pattern.Address)
		}
		if general {
			return true
		}
	}
	return false
}
