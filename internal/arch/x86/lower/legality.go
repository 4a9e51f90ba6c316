package lower

import (
	"strings"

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
		FitsReturn:       abi.FitsReturn(conventions{}),
		MissingFeature:   func(callee *ir.Function) string { return l.missingFeatures(callee, features) },
		SelectsOperation: func(inst *ir.Instruction) bool { return selectsOperation(l.Patterns, features, inst) },
		VAArg:            fetchArgument,
		PairCmpXchg:      features.Has(isa.FeatureCX16),
		PairAccess:       features.Has(isa.FeatureAVX) && features.Has(isa.FeatureCX16),
		Layout:           layout,
		Library:          true,
		Vectors:          vectors,
	}
}

// missingFeatures names the fewest features that would let an intrinsic be selected, as in "+avx512vl,+avx512bw".
func (l *Lowerer) missingFeatures(callee *ir.Function, have mc.Features) string {
	selects := func(features mc.Features) bool {
		return l.HasPattern(callee, features) || selectsOwnIntrinsic(callee, features)
	}
	all := have
	for feature := range l.Set.Features {
		all = all.With(mc.Feature(feature))
	}
	if selects(have) || !selects(all) {
		return ""
	}
	var names []string
	for i := len(l.Set.Features) - 1; i >= 0; i-- { // the later features build on the earlier
		if fewer := all.Without(mc.Feature(i)); have.Has(mc.Feature(i)) {
			continue
		} else if selects(fewer) {
			all = fewer
		} else {
			names = append(names, "+"+l.Set.FeatureName(mc.Feature(i)))
		}
	}
	return strings.Join(names, ",")
}

func selectsOperation(patterns *pattern.Table, features mc.Features, inst *ir.Instruction) bool {
	switch op := inst.Opcode(); {
	case isel.TypeOf(inst.Type()) == 0:
		return false
	case op == ir.OpAtomicRMW:
		return selectsAtomic(inst)
	case op.IsCast() || op.IsBinary():
		return features.Has(isa.FeatureAVX512) && isel.Covers(patterns, features, op.String(), inst.Type(), inst.Operand(0).Type())
	}
	return false
}

// widestRegister returns the size in bytes of the widest vector register that a function uses.
func widestRegister(features mc.Features) int {
	switch {
	case features.Has(isa.FeatureAVX512) && (!features.Has(isa.FeatureSplit512Bit) || !features.Has(isa.FeatureVLX)):
		return zmmBytes
	case features.Has(isa.FeatureAVX):
		return wideBytes
	}
	return halfBytes
}

// maskLanes returns the length of the mask registers, or zero if there are none.
func maskLanes(features mc.Features) int {
	switch {
	case features.Has(isa.FeatureBWI):
		return 64
	case features.Has(isa.FeatureAVX512):
		return 16
	}
	return 0
}

// vectorsFor describes the vector registers of a CPU with those features to the legaliser.
func vectorsFor(patterns *pattern.Table, features mc.Features) legalize.Vectors {
	v := legalize.Vectors{ShufflesBytes: features.Has(isa.FeatureSSSE3)}
	for size := halfBytes; size <= widestRegister(features); size *= 2 {
		v.Widths = append(v.Widths, 8*size)
	}
	v.MaskLanes = maskLanes(features)
	switch {
	case !features.Has(isa.FeatureVLX):
	case features.Has(isa.FeatureVBMI):
		v.PermutesBits = 8
	case features.Has(isa.FeatureBWI):
		v.PermutesBits = 16
	default:
		v.PermutesBits = 32
	}
	v.Selects = func(operation string, result, first *ir.Type) bool {
		return max(result.Bits(), first.Bits()) <= v.MaxBits() && selectsVector(patterns, features, operation, result, first)
	}
	return v
}

func selectsVector(patterns *pattern.Table, features mc.Features, operation string, result, first *ir.Type) bool {
	switch operation {
	case "fneg", "llvm.fma", "llvm.fmuladd":
		return fuses(result, features)
	case "llvm.lathe.fcmp":
		return (first.Elem() == ir.Float || first.Elem() == ir.Double) && first.Bits() <= 8*wideBytes
	case "llvm.lathe.gather":
		return features.Has(isa.FeatureAVX2) && !features.Has(isa.FeatureAVX512) && result.Elem().Bits() >= 32
	case "llvm.lathe.gather.indexed":
		return result.Elem().Bits() >= 32 &&
			features.HasAll(isa.Set.Needs(indexedForm(false, first.Elem().Bits(), isel.TypeOf(result.Elem()), result.Len())))
	case "insertelement":
		return result.Elem() == ir.I16 || result.Elem().Bits() == 64 || features.Has(isa.FeatureSSE41) && result.Elem().Bits() != 16
	case "icmp":
		operation = "x86.vpcmpgt"
	case "fcmp":
		return (first.Elem() != ir.BFloat && first.Elem() != ir.Half || fuses(first, features)) &&
			isel.Covers(patterns, features, "select", first, result)
	}
	return isel.Covers(patterns, features, operation, result, first)
}
