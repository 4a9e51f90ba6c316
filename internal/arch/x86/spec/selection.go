package spec

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/mc"
)

// Allocates leaves out the mask, MMX, x87 and system registers, and zmm.
func (target) Allocates(class *mc.Class) bool {
	const ymmBytes = 32
	return class.Units != 0 && (class.Units&machine.VectorUnits == 0 || class.Bytes <= ymmBytes)
}

// NarrowImmediate keeps the constants that decode to themselves: 255 and -1 are the same byte, but
// only one of them is what the instruction makes of it.
func (target) NarrowImmediate(operand mc.OperandDesc, leaf *pattern.Node) {
	bits := 8 * int(operand.Bytes)
	switch {
	case bits == 0 || bits == 64 || leaf.Type != 0 && leaf.Type.Bits() <= bits:
	case operand.Style == format.StylePlain:
		leaf.Min, leaf.Max = max(leaf.Min, -1<<(bits-1)), min(leaf.Max, 1<<(bits-1)-1)
	default:
		leaf.Min, leaf.Max = max(leaf.Min, 0), min(leaf.Max, 1<<bits-1)
	}
}
