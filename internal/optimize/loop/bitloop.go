package loop

import (
	"github.com/lathe-ir/lathe/internal/analysis/evolution"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// A bitLoop ends only when x &= x - 1, or x >>= 1, has left no bit of x set.
type bitLoop struct {
	start  *ir.Value
	shifts bool
}

func bitLoopOf(l *Loop, exits []evolution.Exit) (bitLoop, bool) {
	stay, tests := l.ExitTest(l.Latch)
	if len(exits) != 1 || !tests {
		return bitLoop{}, false
	}
	test := edit.Made(l.Latch.Last().Condition(), ir.OpICmp)
	if test == nil || test.Predicate() != [2]ir.Predicate{ir.IntNE, ir.IntEQ}[stay] || !test.Operand(1).IsZero() {
		return bitLoop{}, false
	}
	next := test.Operand(0).AsInstruction()
	if next == nil || !next.Opcode().IsBinary() || !next.Type().IsInt() || next.Type().Bits() < 2 || next.Type().Bits() > 64 {
		return bitLoop{}, false
	}
	for i := range 2 {
		phi, other := edit.Made(next.Operand(i), ir.OpPhi), next.Operand(1-i)
		if phi == nil || phi.Block() != l.Header || phi.IncomingFor(l.Latch) != next.AsValue() {
			continue
		}
		shifts := next.Opcode() == ir.OpLShr && isNumber(next.Operand(1), 1)
		less := edit.Made(other, ir.OpAdd)
		if shifts || next.Opcode() == ir.OpAnd && less != nil && less.Operand(0) == phi.AsValue() && isNumber(less.Operand(1), -1) {
			return bitLoop{phi.IncomingFor(l.Preheader), shifts}, true
		}
	}
	return bitLoop{}, false
}

func isNumber(v *ir.Value, n int64) bool {
	own, ok := v.IntValue()
	return ok && own == n
}

// backEdges emits, as an i64, how often the loop goes round. It runs once even if it starts with zero.
func (l bitLoop) backEdges(f *edit.Function) *ir.Value {
	b, t := &f.B, l.start.Type()
	one := b.Int(t, 1)
	if l.shifts {
		zeros := f.Arithmetic(ir.IntrinsicCtlz, b.Or(l.start, one), ir.ConstBool(true))
		return b.ZExtOrTrunc(b.Sub(b.Int(t, int64(t.Bits()-1)), zeros), ir.I64)
	}
	return b.ZExtOrTrunc(b.Sub(f.Arithmetic(ir.IntrinsicUMax, f.Arithmetic(ir.IntrinsicCtpop, l.start), one), one), ir.I64)
}
