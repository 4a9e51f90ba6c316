package vector

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// conversions rewrites the casts of vectors.
type conversions struct{ *elements }

func (l *conversions) castVector(inst *ir.Instruction) *ir.Value {
	x, to, op := inst.Operand(0), inst.Type(), inst.Opcode()
	from := x.Type()
	signed := op == ir.OpSExt || op == ir.OpSIToFP || op == ir.OpFPToSI
	resizes := op == ir.OpSExt || op == ir.OpZExt || op == ir.OpTrunc
	switch {
	case op == ir.OpPtrToInt || op == ir.OpPtrToAddr:
		return l.B.ZExtOrTrunc(l.inner(x), to)
	case op == ir.OpIntToPtr:
		return l.Compose(to, l.B.ZExtOrTrunc(x, l.innerType(to)))
	case op == ir.OpAddrSpaceCast:
		return nil
	case l.formOf(from) == wrapped && resizes && l.formOf(to) == packed:
		return l.unwrap(x, to, signed)
	case l.formOf(from) == wrapped:
		wide := from.WithScalar(rewrite.WordType(from.Elem()))
		if !resizes && wide.Elem().Bits() < 32 {
			wide = withWidth(from, 32)
		}
		if x = l.unwrap(x, wide, signed); resizes {
			return l.wrap(x, to, signed)
		}
		return l.B.Cast(op, x, to)
	case l.formOf(to) == wrapped && resizes:
		return l.wrap(x, to, signed)
	case l.formOf(to) == wrapped:
		return l.B.Trunc(l.B.Cast(op, x, to.WithScalar(rewrite.WordType(to.Elem()))), to)
	case resizes:
		if op == ir.OpTrunc {
			return l.truncateVector(inst)
		}
		extended := l.vectorOf(l.resizeLanes(x, to.Elem().Bits(), signed))
		if !extended.IsConstant() && l.target.MaskLanes != 0 {
			notes := l.notes(extended)
			notes.x, notes.xSigned = x, signed || inst.Flags().Has(ir.FlagNNeg)
		}
		return extended
	case l.isRegister(to) && l.isRegister(from) && l.selectsVector(rewrite.ByOpcode(op), to, from):
		return &inst.Value
	}
	if v := l.convertIfSelected(inst); v != nil {
		return v
	}
	switch op {
	case ir.OpSIToFP, ir.OpUIToFP:
		return l.intsToFloats(x, to, signed || inst.Flags().Has(ir.FlagNNeg))
	case ir.OpFPToSI, ir.OpFPToUI:
		return l.floatsToInts(x, to, signed)
	case ir.OpFPExt:
		if from.Elem() == ir.BFloat {
			bits := l.Shl(l.B.ZExt(l.B.BitCast(x, withWidth(from, 16)), withWidth(from, 32)), 16)
			return l.B.FPExt(l.B.BitCast(bits, from.WithScalar(ir.Float)), to)
		}
		if to.Elem() == ir.Double && from.Elem() == ir.Half {
			return l.B.FPExt(l.B.FPExt(x, from.WithScalar(ir.Float)), to)
		}
	}
	return nil
}

// convertIfSelected splits a conversion that the target has, or returns nil.
func (l *conversions) convertIfSelected(inst *ir.Instruction) *ir.Value {
	x, to := inst.Operand(0), inst.Type().Elem()
	per := l.convertedAtOnce(rewrite.OperationOf(inst), x.Type().Len(), x.Type().Elem(), to)
	if per == 0 {
		return nil
	}
	return l.vectorOf(l.convertLanes(l.lanesIn(x), x.HasOneUse(), to, per, func(part *ir.Value, t *ir.Type) *ir.Value {
		return l.cloneWith(inst, t, part)
	}))
}

func (l *conversions) truncateVector(inst *ir.Instruction) *ir.Value {
	x, width := inst.Operand(0), rewrite.WidthOf(&inst.Value)
	if x.IsConstant() {
		return l.vectorOf(l.resizeLanes(x, width, false))
	}
	facts, dropped := l.factsOf(x), uint8(rewrite.WidthOf(x)-width)
	if inst.Flags().Has(ir.FlagNUW) {
		facts.zeros = max(facts.zeros, dropped)
	}
	if inst.Flags().Has(ir.FlagNSW) {
		facts.signs = max(facts.signs, dropped+1)
	}
	return l.vectorOf(l.truncateLanes(l.lanesIn(x), width, facts))
}

func (l *conversions) intsToFloats(x *ir.Value, to *ir.Type, signed bool) *ir.Value {
	width, facts, words := rewrite.WidthOf(x), l.factsOf(x), withWidth(to, 32)
	switch elem := to.Elem(); {
	case l.convertedAtOnce(rewrite.ByOpcode(ir.OpSIToFP), to.Len(), ir.I32, elem) == 0:
		return nil
	case width < 16 && l.convertedAtOnce(rewrite.ByOpcode(ir.OpSIToFP), to.Len(), ir.I16, elem) != 0:
		return l.B.SIToFP(l.Resize(x, withWidth(to, 16), signed), to)
	case width < 32:
		return l.B.SIToFP(l.Resize(x, words, signed), to)
	case int(facts.zeros) > width-32 || signed && (width == 32 || facts.signs > 32):
		return l.B.SIToFP(l.B.ZExtOrTrunc(x, words), to)
	case width == 32 && elem == ir.Float: // both halves are exact, so there is one rounding
		high := l.B.FMul(l.B.SIToFP(l.LShr(x, 16), to), ir.ConstFloat(to, 1<<16))
		return l.B.FAdd(high, l.B.SIToFP(l.And(x, l.LowBits(words, 16)), to))
	case width == 32:
		return l.B.FAdd(l.B.SIToFP(l.Xor(x, l.Bit(words, 31)), to), ir.ConstFloat(to, 1<<31))
	case elem == ir.Double && signed && to.Len() > 2: // as below, with a bias that makes the high half unsigned
		low := l.B.BitCast(l.Or(l.And(x, l.LowBits(x.Type(), 32)), l.Constant(x, (1023+52)<<52)), to)
		high := l.B.BitCast(l.Xor(l.LShr(x, 32), l.Constant(x, (1023+84)<<52|1<<31)), to)
		return l.B.FAdd(l.B.FSub(high, ir.ConstFloat(to, 1<<84+1<<63+1<<52)), low)
	case elem == ir.Double && !signed: // each half becomes the fraction of a power of two
		low := l.B.BitCast(l.Or(l.And(x, l.LowBits(x.Type(), 32)), l.Constant(x, (1023+52)<<52)), to)
		high := l.B.BitCast(l.Or(l.LShr(x, 32), l.Constant(x, (1023+84)<<52)), to)
		return l.B.FAdd(l.B.FSub(high, ir.ConstFloat(to, 1<<84+1<<52)), low)
	}
	return nil
}

func (l *conversions) floatsToInts(x *ir.Value, to *ir.Type, signed bool) *ir.Value {
	width, words := to.Elem().Bits(), withWidth(to, 32)
	switch {
	case width > 32 || l.convertedAtOnce(rewrite.ByOpcode(ir.OpFPToSI), to.Len(), x.Type().Elem(), ir.I32) == 0:
		return nil
	case width < 32: // a result that does not fit is poison
		narrowed := l.B.Trunc(l.B.FPToSI(x, words), to).AsInstruction()
		if narrowed.SetFlags(ir.FlagNUW); signed {
			narrowed.SetFlags(ir.FlagNSW)
		}
		return &narrowed.Value
	}
	limit := ir.ConstFloat(x.Type(), 1<<31)
	large := l.B.FCmp(ir.FloatOGE, x, limit)
	reduced := l.B.FPToSI(l.B.FSub(x, l.B.Select(large, limit, ir.Zero(x.Type()))), to)
	return l.Xor(reduced, l.Shl(l.B.SExt(large, to), 31))
}
