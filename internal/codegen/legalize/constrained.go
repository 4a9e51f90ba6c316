package legalize

import (
	"math"
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// constrained turns a strict floating-point intrinsic into the ordinary operation. Lathe folds and
// hoists no floating-point arithmetic, so it only remains to keep the operation from being dropped
// or sunk past a change of the environment, which a volatile store of its result does.
func (l *Legalizer) constrained(call *ir.Instruction) {
	id, t, args := call.Intrinsic(), call.Type(), l.args(call)
	if t.Scalar() == ir.BFloat {
		l.fail("%s is not supported for bfloat", id)
	}
	// Spare lanes, and the tricks by which vectors are converted and compared, would raise exceptions of their own.
	if t.IsVector() && (t.Bits()%128 != 0 || id > ir.IntrinsicConstrainedFDiv) {
		l.replace(call, l.constrainedByLane(call))
		return
	}
	name := strings.TrimPrefix(id.BaseName(), "llvm.experimental.constrained.")
	ordinary := ir.LookupIntrinsic("llvm." + name)
	var v *ir.Value
	switch op, isOpcode := ir.LookupOpcode(name); {
	case id == ir.IntrinsicConstrainedFCmp || id == ir.IntrinsicConstrainedFCmpS:
		v = l.strictComparison(call)
	case (ordinary == ir.IntrinsicMinNum || ordinary == ir.IntrinsicMaxNum) && !isShortFloat(t):
		v = l.callMaths(ordinary, t, args...) // the instructions for these signal on a quiet NaN
	case ordinary == ir.IntrinsicRound && !isShortFloat(t):
		v = l.callMaths(ordinary, t, args...) // the expansion depends on the rounding mode
	case ordinary != ir.IntrinsicOther || !isOpcode:
		v = l.intrinsic(ordinary, t, args...)
	case op.IsCast():
		v = l.b.Cast(op, args[0], t)
	default:
		v = l.b.Binary(op, args[0], args[1])
	}
	l.pin(v)
	l.replace(call, v)
}

func (l *Legalizer) constrainedByLane(call *ir.Instruction) *ir.Value {
	t, args := call.Type(), l.values(call.NumArgs())
	whole := ir.Poison(t)
	for lane := range t.Len() {
		index := l.b.Int(ir.I64, int64(lane))
		for i := range args {
			if args[i] = call.Arg(i); args[i].Type().IsVector() {
				args[i] = l.b.ExtractElement(args[i], index)
			}
		}
		whole = l.b.InsertElement(whole, l.intrinsic(call.Intrinsic(), t.Elem(), args...), index)
	}
	return whole
}

func (l *Legalizer) pin(v *ir.Value) { l.b.Store(v, l.slot(v.Type())).SetFlags(ir.FlagVolatile) }

func (l *Legalizer) strictComparison(call *ir.Instruction) *ir.Value {
	x, y := call.Arg(0), call.Arg(1)
	p, ok := ir.LookupPredicate(ir.OpFCmp, call.Arg(2).AsMetadata().Text())
	if !ok {
		l.fail("%s needs the name of an fcmp predicate", call.Intrinsic())
	}
	if call.Intrinsic() == ir.IntrinsicConstrainedFCmpS {
		// Converting a NaN to an integer raises the invalid exception.
		trigger := l.b.Select(l.b.FCmp(ir.FloatUNO, x, y), ir.ConstFloat(ir.Float, math.NaN()), ir.Zero(ir.Float))
		l.pin(l.b.FPToSI(trigger, ir.I32))
	}
	return l.b.FCmp(p, x, y)
}
