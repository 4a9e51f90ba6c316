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
	name := strings.TrimPrefix(id.BaseName(), "llvm.experimental.constrained.")
	ordinary := ir.LookupIntrinsic("llvm." + name)
	var v *ir.Value
	switch op, isOpcode := ir.LookupOpcode(name); {
	case id == ir.IntrinsicConstrainedFCmp || id == ir.IntrinsicConstrainedFCmpS:
		v = l.strictComparison(call)
	case (ordinary == ir.IntrinsicMinNum || ordinary == ir.IntrinsicMaxNum) && t.IsFloat() && !isShortFloat(t):
		v = l.callMaths(ordinary, t, args...) // the instructions for these signal on a quiet NaN
	case ordinary == ir.IntrinsicRound && t.IsFloat() && !isShortFloat(t):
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

func (l *Legalizer) pin(v *ir.Value) { l.b.Store(v, l.slot(v.Type())).SetFlags(ir.FlagVolatile) }

func (l *Legalizer) strictComparison(call *ir.Instruction) *ir.Value {
	x, y := call.Arg(0), call.Arg(1)
	p, ok := ir.LookupPredicate(ir.OpFCmp, call.Arg(2).AsMetadata().Text())
	if !ok {
		l.fail("%s needs the name of an fcmp predicate", call.Intrinsic())
	}
	if call.Intrinsic() == ir.IntrinsicConstrainedFCmpS {
		// Converting a NaN to an integer raises the invalid exception.
		t := x.Type().WithScalar(ir.Float)
		trigger := l.b.Select(l.b.FCmp(ir.FloatUNO, x, y), ir.ConstFloat(t, math.NaN()), ir.Zero(t))
		l.pin(l.b.FPToSI(trigger, integerLike(t)))
	}
	return l.b.FCmp(p, x, y)
}
