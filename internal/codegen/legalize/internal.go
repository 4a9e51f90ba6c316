package legalize

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// Internal names an intrinsic that exists only between the legaliser and a selector.
type Internal = rewrite.Internal

// The internal intrinsics on scalars. Package rewrite describes them, and those on vectors.
const (
	NotInternal     = rewrite.NotInternal
	ReadPart        = rewrite.ReadPart
	JoinParts       = rewrite.JoinParts
	ResultAddress   = rewrite.ResultAddress
	AddPair         = rewrite.AddPair
	SubPair         = rewrite.SubPair
	UMulWide        = rewrite.UMulWide
	SMulWide        = rewrite.SMulWide
	CmpXchgPair     = rewrite.CmpXchgPair
	AtomicLoadPair  = rewrite.AtomicLoadPair
	AtomicStorePair = rewrite.AtomicStorePair
)

// InternalOf returns the internal intrinsic that callee is. It takes nil too.
func InternalOf(callee *ir.Function) Internal { return rewrite.InternalOf(callee) }

// InternalCall returns the internal intrinsic that v is a call to.
func InternalCall(v *ir.Value) Internal { return rewrite.InternalCall(v) }

// Forwarded returns the value whose parts v joins, all and in order, or else v itself.
// It shows whether a ret passes on the result of a call.
func Forwarded(v *ir.Value) *ir.Value {
	if InternalCall(v) != JoinParts {
		return v
	}
	join, whole := v.AsInstruction(), v
	for i := range join.NumArgs() {
		if InternalCall(join.Arg(i)) != ReadPart {
			return v
		}
		part := join.Arg(i).AsInstruction()
		index, _ := part.Arg(1).IntValue()
		if int(index) != i || part.Arg(0).Type() != v.Type() || i > 0 && part.Arg(0) != whole {
			return v
		}
		whole = part.Arg(0)
	}
	return whole
}
