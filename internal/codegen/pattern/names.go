package pattern

import (
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// The names of operations in an extension's patterns, where they are more than an opcode or an intrinsic.
const (
	// Undefined has no operands, and stands for undef or poison.
	Undefined = "undef"
	// Splat puts its operand in every lane.
	Splat   = "splat"
	Reverse = "llvm.vector.reverse"
	// MaskedLoad takes (address, mask, others), and MaskedStore (value, address, mask).
	MaskedLoad  = "llvm.masked.load"
	MaskedStore = "llvm.masked.store"
	// Gather takes (others, mask, base, indices), and Scatter (value, mask, base, indices). An index is signed, and counts elements.
	Gather  = "gather"
	Scatter = "scatter"
	// SumInAnyOrder and ProductInAnyOrder reduce a vector of floats.
	SumInAnyOrder     = "reduce.fadd"
	ProductInAnyOrder = "reduce.fmul"
	// ShufflePrefix is followed by the lanes that a shuffle takes, with commas between them.
	ShufflePrefix = "shuffle."
	// CallPrefix is followed by the name of an Intrinsic.
	CallPrefix = "call."
)

// Intrinsic is a function that an extension defines. Programs call it, and patterns name it.
type Intrinsic struct {
	Name      string
	Signature *ir.Type
	// Definition is the IR of an internal function that does the same, and is named CallPrefix + Name.
	Definition string
	// Pure says that it only computes its result.
	Pure bool
}

// AddressOperand returns which operand of an operation is the address that it reads or writes, or -1.
func AddressOperand(name string) int {
	switch name {
	case "load", MaskedLoad:
		return 0
	case "store", MaskedStore:
		return 1
	}
	return -1
}

// IsStore reports whether an operation writes its first operand to memory, and gives no value.
func IsStore(name string) bool { return name == "store" || name == MaskedStore || name == Scatter }

// IsComparison reports whether an operation is an icmp or an fcmp.
func IsComparison(name string) bool {
	return strings.HasPrefix(name, "icmp.") || strings.HasPrefix(name, "fcmp.")
}

// ShuffleMask returns the lanes that an operation takes, or nil if it is no shuffle.
func ShuffleMask(name string) (mask []int32) {
	list, ok := strings.CutPrefix(name, ShufflePrefix)
	if !ok {
		return nil
	}
	for text := range strings.SplitSeq(list, ",") {
		lane, err := strconv.ParseInt(text, 10, 32)
		if err != nil {
			return nil
		}
		mask = append(mask, int32(lane))
	}
	return mask
}

// IRType returns the IR's type for a machine type. No type is void.
func IRType(t mc.Type) *ir.Type {
	var elem *ir.Type
	switch t.Elem() {
	case 0:
		return ir.Void
	case mc.F16:
		elem = ir.Half
	case mc.BF16:
		elem = ir.BFloat
	case mc.F32:
		elem = ir.Float
	case mc.F64:
		elem = ir.Double
	case mc.F80:
		elem = ir.X86FP80
	case mc.F128:
		elem = ir.FP128
	default:
		elem = ir.IntType(t.Bits())
	}
	if t.IsVector() {
		return ir.VectorType(t.Lanes(), elem)
	}
	return elem
}
