package backend

import (
	"sync"

	"github.com/lathe-ir/lathe/internal/arch/x86/costs"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/cost"
	"github.com/lathe-ir/lathe/mc"
)

var narrowModel, wideModel = modelOf("znver3"), modelOf("znver5")

func modelOf(cpu string) func() *cost.Model {
	return sync.OnceValue(func() *cost.Model {
		model, _ := costs.Table.Lookup(cpu)
		return model
	})
}

// Tuning goes by the features alone, so that the code is the same on any machine that compiles it.
func (b *backend) Tuning(features mc.Features) machine.Tuning {
	tuning := machine.Tuning{Model: narrowModel(), VectorBits: 512, VectorRegisters: 16, UnrolledSize: 20}
	if features.Has(isa.FeatureAVX512) {
		tuning.Model, tuning.VectorRegisters = wideModel(), 32
	}
	if features.Has(isa.FeaturePrefer256Bit) {
		tuning.VectorBits = 256
	}
	return tuning
}
