package spec

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/mc"
)

// Allocates leaves out the MMX, x87 and system registers.
func (target) Allocates(class *mc.Class) bool { return class.Units != 0 }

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
