package backend

import (
	"cmp"
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/costs"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/cost"
	"github.com/lathe-ir/lathe/internal/support/lazy"
	"github.com/lathe-ir/lathe/mc"
)

var (
	narrowModel = lazy.Value[*cost.Model]{Make: func() *cost.Model { return modelOf("znver3") }}
	wideModel   = lazy.Value[*cost.Model]{Make: func() *cost.Model { return modelOf("znver5") }}
)

func modelOf(cpu string) *cost.Model {
	model, _ := costs.Table.Lookup(cpu)
	return model
}

// Tuning goes by the features alone, so that the code is the same on any machine that compiles it.
func (b *backend) Tuning(features mc.Features) machine.Tuning {
	tuning := machine.Tuning{Model: narrowModel.Get(), VectorBits: 512, VectorRegisters: 16, UnrolledSize: 20, ShortensRecurrences: true}
	if features.Has(isa.FeatureAVX512) {
		tuning.Model, tuning.VectorRegisters = wideModel.Get(), 32
	}
	if features.Has(isa.FeaturePrefer256Bit) {
		tuning.VectorBits = 256
	}
	return tuning
}

// narrowTunings are the processors for which LLVM keeps to 256 bits unless it is asked not to, since their
// clocks may slow down for wider work.
var narrowTunings = [...]string{
	"x86-64-v4", "skylake-avx512", "skx", "cascadelake", "cooperlake", "cannonlake", "icelake-client", "icelake-server", "rocketlake",
	"tigerlake", "sapphirerapids", "emeraldrapids", "graniterapids", "graniterapids-d", "diamondrapids", "novalake",
}

// withVectorWidths decides, as LLVM does, whether a function uses zmm registers. That is part of its calling convention.
func withVectorWidths(features mc.Features, own machine.Request, defaultCPU string) mc.Features {
	const ymmBits, zmmBits = 256, 512
	if !features.Has(isa.FeatureAVX512) {
		return features
	}
	narrow := features.Has(isa.FeaturePrefer256Bit) || slices.Contains(narrowTunings[:], cmp.Or(own.TuneCPU, own.CPU, defaultCPU))
	if own.PreferredBits > 0 {
		narrow = own.PreferredBits < zmmBits
	}
	if !narrow {
		return features.Without(isa.FeaturePrefer256Bit)
	}
	if own.NeededBits >= 0 && own.NeededBits <= ymmBits {
		features = features.With(isa.FeatureSplit512Bit)
	}
	return features.With(isa.FeaturePrefer256Bit)
}
