package backend

import (
	"github.com/lathe-ir/lathe/internal/arch/arm64/costs"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/mc"
)

// Tuning is the same for every processor. Their loops gain little from being unrolled.
func (b *backend) Tuning(mc.Features) machine.Tuning {
	return machine.Tuning{Model: costs.Table.Models[0], VectorBits: 128, VectorRegisters: 32, MaxWriteback: 256}
}
