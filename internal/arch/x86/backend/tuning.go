package backend

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/costs"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/mc"
)

// Tuning goes by the features alone, so that the code is the same on any machine that compiles it.
func (b *backend) Tuning(features mc.Features) machine.Tuning {
	cpu, registers := "znver3", 16
	if features.Has(isa.FeatureAVX512) {
		cpu, registers = "znver5", 32
	}
	model, _ := costs.Table.Lookup(cpu)
	return machine.Tuning{Model: model, VectorRegisters: registers, UnrolledSize: 20}
}
