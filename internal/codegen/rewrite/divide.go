package rewrite

import "github.com/lathe-ir/lathe/ir"

// A Division describes a udiv, sdiv, urem or srem.
type Division struct {
	X, Y              *ir.Value
	Signed, Remainder bool
}

func DivisionOf(inst *ir.Instruction) Division {
	op := inst.Opcode()
	return Division{inst.Operand(0), inst.Operand(1), op == ir.OpSDiv || op == ir.OpSRem, op == ir.OpURem || op == ir.OpSRem}
}

func (r *Rewriter) ShiftRight(x *ir.Value, n int, signed bool) *ir.Value {
	if signed {
		return r.AShr(x, n)
	}
	return r.LShr(x, n)
}

func (r *Rewriter) DivideByPowerOfTwo(inst *ir.Instruction, d Division, log int, negative bool) *ir.Value {
	x, mask := d.X, r.LowBits(d.X.Type(), log)
	if d.Signed && log > 0 && !inst.Flags().Has(ir.FlagExact) {
		// Round towards zero.
		if log == 1 {
			x = r.Add(x, r.LShr(x, WidthOf(x)-1))
		} else {
			x = r.Add(x, r.LShr(r.SignOf(x), WidthOf(x)-log))
		}
	}
	switch {
	case d.Remainder && x == d.X:
		return r.And(x, mask)
	case d.Remainder:
		return r.Sub(d.X, r.And(x, r.Not(mask)))
	case negative:
		return r.Neg(r.AShr(x, log))
	}
	return r.ShiftRight(x, log, d.Signed)
}

// NegateIf negates x if sign is all ones, and keeps it if sign is zero.
func (r *Rewriter) NegateIf(x, sign *ir.Value) *ir.Value { return r.Sub(r.Xor(x, sign), sign) }
