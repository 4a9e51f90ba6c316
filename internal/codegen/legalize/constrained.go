package legalize

import (
	"math"
	"strings"

	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// constrained turns a strict floating-point intrinsic into the ordinary operation. Lathe folds and
// hoists no floating-point arithmetic, so it only remains to keep the operation from being dropped
// or sunk past a change of the environment, which a volatile store of its result does.
func (l *floats) constrained(call *ir.Instruction) {
	id, t, args := call.Intrinsic(), call.Type(), l.args(call)
	if t.Scalar() == ir.BFloat {
		l.Fail("%s is not supported for bfloat", id)
	}
	// Spare lanes, and the tricks by which vectors are converted and compared, would raise exceptions of their own.
	if t.IsVector() && (t.Bits()%128 != 0 || id > ir.IntrinsicConstrainedFDiv) {
		l.Replace(call, l.constrainedByLane(call))
		return
	}
	name := strings.TrimPrefix(id.BaseName(), "llvm.experimental.constrained.")
	ordinary := ir.LookupIntrinsic("llvm." + name)
	var v *ir.Value
	switch op, isOpcode := ir.LookupOpcode(name); {
	case id == ir.IntrinsicConstrainedFCmp || id == ir.IntrinsicConstrainedFCmpS:
		v = l.strictComparison(call)
	case (ordinary == ir.IntrinsicMinNum || ordinary == ir.IntrinsicMaxNum) && !rewrite.IsShortFloat(t):
		v = l.callMaths(ordinary, t, args...) // the instructions for these signal on a quiet NaN
	case ordinary == ir.IntrinsicRound && !rewrite.IsShortFloat(t):
		v = l.callMaths(ordinary, t, args...) // the expansion depends on the rounding mode
	case ordinary != ir.IntrinsicOther || !isOpcode:
		v = l.CallIntrinsic(ordinary, t, args...)
	case op.IsCast():
		v = l.B.Cast(op, args[0], t)
	default:
		v = l.B.Binary(op, args[0], args[1])
	}
	l.pin(v)
	l.Replace(call, v)
}

func (l *floats) constrainedByLane(call *ir.Instruction) *ir.Value {
	t, args := call.Type(), l.Values(call.NumArgs())
	whole := ir.Poison(t)
	for lane := range t.Len() {
		index := l.B.Int(ir.I64, int64(lane))
		for i := range args {
			if args[i] = call.Arg(i); args[i].Type().IsVector() {
				args[i] = l.B.ExtractElement(args[i], index)
			}
		}
		whole = l.B.InsertElement(whole, l.CallIntrinsic(call.Intrinsic(), t.Elem(), args...), index)
	}
	return whole
}

func (l *floats) pin(v *ir.Value) { l.B.Store(v, l.Slot(v.Type())).SetFlags(ir.FlagVolatile) }

func (l *floats) strictComparison(call *ir.Instruction) *ir.Value {
	x, y := call.Arg(0), call.Arg(1)
	p, ok := ir.LookupPredicate(ir.OpFCmp, call.Arg(2).AsMetadata().Text())
	if !ok {
		l.Fail("%s needs the name of an fcmp predicate", call.Intrinsic())
	}
	if call.Intrinsic() == ir.IntrinsicConstrainedFCmpS {
		// Converting a NaN to an integer raises the invalid exception.
		trigger := l.B.Select(l.B.FCmp(ir.FloatUNO, x, y), ir.ConstFloat(ir.Float, math.NaN()), ir.Zero(ir.Float))
		l.pin(l.B.FPToSI(trigger, ir.I32))
	}
	return l.B.FCmp(p, x, y)
}
