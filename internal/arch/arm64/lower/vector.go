package lower

import (
	"encoding/binary"

	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// vectorsFor describes NEON to the legaliser.
func vectorsFor(features mc.Features) legalize.Vectors {
	return legalize.Vectors{
		Widths: []int{64, 128}, SegmentBits: 128, ShufflesBytes: true, PermutesBits: 8, ResizesByHalves: true,
		Selects: func(operation string, result, first *ir.Type) bool {
			return selectsVector(operation, result, first, features)
		},
	}
}

func selectsVector(operation string, result, first *ir.Type, features mc.Features) bool {
	typ := isel.TypeOf(first)
	computes := typ.Kind() == mc.KindFloat && (typ.Bits() > 16 || features.Has(isa.FeatureFP16))
	switch whole := typ.Bytes() == 16; operation {
	case "insertelement":
		return whole
	case "shufflevector":
		return first.Len() > 1 && result.Len() > 1
	case "mul":
		return typ.IsVector()
	case "llvm.copysign":
		return computes
	case "llvm.lathe.fcmp":
		return whole && computes
	case "llvm.lathe.cmpeq", "llvm.lathe.cmpgt", "llvm.lathe.cmpabove", "llvm.lathe.blend", "llvm.lathe.signbits":
		return whole
	case "llvm.lathe.umul.high", "llvm.lathe.smul.high", "llvm.lathe.average":
		return whole && typ.Bits() < 64
	case "llvm.lathe.spack", "llvm.lathe.upack":
		return whole && typ.Bits() > 8
	case "llvm.lathe.sum.differences", "llvm.lathe.sum.sproducts", "llvm.lathe.sum.uproducts":
		return whole
	}
	return result.Bits() <= 128 && isel.Covers(&isa.Patterns, features, operation, result, first)
}

// intShape returns the distance from an instruction's 8b form to the one for a type's lanes.
func intShape(typ mc.Type) mc.Opcode {
	logSize := mc.Opcode(machine.LogSize(typ.Elem()))
	if logSize == 3 {
		return pick[mc.Opcode](typ.IsVector(), 6, 7)
	}
	return 2*logSize + pick[mc.Opcode](typ.Bytes() == 16, 1, 0)
}

// floatShape returns the distance from an instruction's 4h form to the one for a vector of floats.
func floatShape(typ mc.Type) mc.Opcode { return intShape(typ) - 2 }

// byteShape returns the distance from an instruction's 8b form to the one for a register of that size.
func byteShape(typ mc.Type) mc.Opcode { return pick[mc.Opcode](typ.Bytes() == 16, 1, 0) }

func (l *vectors) vector(inst *ir.Instruction) {
	l.combiner.hasVectors = true
	switch typ := isel.TypeOf(inst.Type()); inst.Opcode() {
	case ir.OpShuffleVector:
		l.Result(l.shuffleVector(inst))
	case ir.OpExtractElement:
		lane, _ := inst.Operand(1).IntValue()
		l.Result(l.extractLane(l.Reg(inst.Operand(0)), lane, typ))
	case ir.OpInsertElement:
		l.Result(l.insertLane(inst, typ))
	case ir.OpAdd:
		if !l.accumulateProducts(inst) {
			l.byPattern()
		}
	case ir.OpOr:
		if !l.distance(inst, typ) {
			l.byPattern()
		}
	case ir.OpXor:
		if !l.invertCompare(inst, typ) {
			l.byPattern()
		}
	case ir.OpMul:
		if !l.Select() {
			l.Result(l.multiplyDoublewords(inst, typ))
		}
	default:
		l.byPattern()
	}
}

func (l *vectors) extractLane(vector mir.VReg, lane int64, typ mc.Type) mir.VReg {
	logSize := mc.Opcode(machine.LogSize(typ))
	switch {
	case lane == 0 && (!machine.IsInteger(typ) || logSize >= 2):
		return l.moveTo(vector, pick(logSize == 3, mc.F64, mc.F32), typ)
	case machine.IsInteger(typ):
		return l.Emit(isa.UMOV_b+logSize, typ, mir.Use(vector), imm(lane))
	}
	return l.Emit(isa.DUPlane_b+logSize, typ, mir.Use(vector), imm(lane))
}

// laneOf returns a vector and a lane of it that hold a scalar, unless that is in a general register.
func (l *vectors) laneOf(x *ir.Value) (vector *ir.Value, lane int64) {
	if inst := x.AsInstruction(); inst != nil && inst.Opcode() == ir.OpExtractElement && l.isNear(inst) {
		lane, _ = inst.Operand(1).IntValue()
		return inst.Operand(0), lane
	}
	return pick(machine.IsInteger(isel.TypeOf(x.Type())), nil, x), 0
}

func (l *vectors) insertLane(inst *ir.Instruction, typ mc.Type) mir.VReg {
	old, x := inst.Operand(0), inst.Operand(1)
	lane, _ := inst.Operand(2).IntValue()
	element := isel.TypeOf(x.Type())
	logSize, load := machine.LogSize(element), l.Covered(x, ir.OpLoad)
	source, from := l.laneOf(x)
	if fillsVector(inst) {
		return l.splat(x, false, intShape(typ), typ)
	}
	if lane == 0 && (old.IsUndefOrPoison() || inst.Type().Len() == 1) {
		switch {
		case load != nil:
			return l.loadWith(machine.Load(false, logSize), load, typ)
		case source == nil:
			return l.Emit(pick(logSize == 3, isa.FMOVDX, isa.FMOVSW), typ, l.Use(x))
		case from == 0:
			return l.Reg(source)
		}
		return l.Emit(isa.DUPlane_b+mc.Opcode(logSize), typ, l.Use(source), imm(from))
	}
	var into mir.Operand
	if old.IsUndefOrPoison() {
		into = l.Undefined(typ)
	} else {
		into = l.Use(old)
	}
	if source != nil {
		return l.Emit(isa.INSlane_b+mc.Opcode(logSize), typ, into, imm(lane), l.Use(source), imm(from))
	}
	return l.Emit(isa.INS_b+mc.Opcode(logSize), typ, into, imm(lane), l.useOrZero(x))
}

// fillsVector reports whether inst ends a run of insertions that put one scalar in each of several lanes, in order.
func fillsVector(inst *ir.Instruction) bool {
	scalar := inst.Operand(1)
	for lane := int64(inst.Type().Len()) - 1; inst != nil && inst.Opcode() == ir.OpInsertElement && isSameScalar(inst.Operand(1), scalar); lane-- {
		if at, ok := inst.Operand(2).IntValue(); !ok || at != lane {
			break
		} else if lane == 0 {
			return inst.Type().Len() > 1
		}
		inst = inst.Operand(0).AsInstruction()
	}
	return false
}

// isSameScalar allows for the legaliser's taking one lane again for each place that a shuffle puts it.
func isSameScalar(x, y *ir.Value) bool {
	a, b := x.AsInstruction(), y.AsInstruction()
	return x == y || a != nil && b != nil && a.Opcode() == ir.OpExtractElement && b.Opcode() == ir.OpExtractElement &&
		a.Operand(0) == b.Operand(0) && ir.SameValue(a.Operand(1), b.Operand(1))
}

// multiplyDoublewords multiplies two 64-bit lanes, which NEON cannot, in general registers.
func (l *vectors) multiplyDoublewords(inst *ir.Instruction, typ mc.Type) mir.VReg {
	var products [2]mir.Operand
	for lane := range products {
		x := l.extractLane(l.Reg(inst.Operand(0)), int64(lane), mc.I64)
		if number, ok := isel.ConstantBits(inst.Operand(1)); ok {
			products[lane] = mir.Use(l.multiplyBy(x, number, mc.I64))
		} else {
			products[lane] = mir.Use(l.Emit(isa.MULX, mc.I64, mir.Use(x), mir.Use(l.extractLane(l.Reg(inst.Operand(1)), int64(lane), mc.I64))))
		}
	}
	return l.Emit(isa.INS_d, typ, mir.Use(l.Emit(isa.FMOVDX, typ, products[0])), imm(1), products[1])
}

// vectorLowering returns the code for one of the legaliser's intrinsics on whole registers.
func vectorLowering(id rewrite.Internal) lowering {
	switch id {
	case rewrite.CompareEqual, rewrite.CompareGreater, rewrite.CompareAbove:
		return func(l *Lowerer, call *ir.Instruction) { l.Result(l.compareLanes(call, false)) }
	case rewrite.CompareFloat:
		return (*Lowerer).compareFloatLanes
	case rewrite.Blend:
		return (*Lowerer).blend
	case rewrite.SignBits:
		return (*Lowerer).signBits
	case rewrite.UMulHigh, rewrite.SMulHigh:
		return func(l *Lowerer, call *ir.Instruction) {
			typ, x, y := isel.TypeOf(call.Type()), l.Use(call.Arg(0)), l.Use(call.Arg(1))
			upper := pick(id == rewrite.SMulHigh, isa.SMULL_8b, isa.UMULL_8b) + intShape(typ)
			low, high := l.Emit(upper-1, typ, x, y), l.Emit(upper, typ, x, y)
			l.Result(l.Emit(isa.UZP2_8b+intShape(typ), typ, mir.Use(low), mir.Use(high)))
		}
	case rewrite.Average:
		return func(l *Lowerer, call *ir.Instruction) {
			typ := isel.TypeOf(call.Type())
			l.Result(l.Emit(isa.URHADD_8b+intShape(typ), typ, l.Use(call.Arg(0)), l.Use(call.Arg(1))))
		}
	case rewrite.PackSigned, rewrite.PackUnsigned:
		return func(l *Lowerer, call *ir.Instruction) {
			typ := isel.TypeOf(call.Type())
			upper := pick(id == rewrite.PackSigned, isa.SQXTN_8b, isa.SQXTUN_8b) + intShape(typ)
			l.Result(l.Emit(upper, typ, mir.Use(l.Emit(upper-1, typ, l.Use(call.Arg(0)))), l.Use(call.Arg(1))))
		}
	case rewrite.SumSProducts, rewrite.SumUProducts:
		return func(l *Lowerer, call *ir.Instruction) { l.sumProducts(call, ir.Zero(call.Type())) }
	case rewrite.SumDifferences:
		return func(l *Lowerer, call *ir.Instruction) {
			typ, sums := isel.TypeOf(call.Type()), l.Reg(call.Arg(0))
			if !call.Arg(1).IsZero() {
				sums = l.Emit(isa.UABD_16b, isel.TypeOf(call.Arg(0).Type()), mir.Use(sums), l.Use(call.Arg(1)))
			}
			for _, op := range [...]mc.Opcode{isa.UADDLP_16b, isa.UADDLP_8h, isa.UADDLP_4s} {
				sums = l.Emit(op, typ, mir.Use(sums))
			}
			l.Result(sums)
		}
	}
	return nil
}

// accumulateProducts selects an add of which one side sums the products of bytes, and reports whether it is one.
func (l *vectors) accumulateProducts(add *ir.Instruction) bool {
	for side := range 2 {
		if id := rewrite.InternalCall(add.Operand(side)); id == rewrite.SumSProducts || id == rewrite.SumUProducts {
			if call := l.Covered(add.Operand(side), ir.OpCall); call != nil {
				l.sumProducts(call, add.Operand(1-side))
				return true
			}
		}
	}
	return false
}

func (l *vectors) sumProducts(call *ir.Instruction, start *ir.Value) {
	typ, signed := isel.TypeOf(call.Type()), rewrite.InternalCall(call.AsValue()) == rewrite.SumSProducts
	sums, x, y := l.Reg(start), l.Use(call.Arg(0)), l.Use(call.Arg(1))
	if l.has(isa.FeatureDotProd) {
		l.Result(l.Emit(pick(signed, isa.SDOT_4s, isa.UDOT_4s), typ, mir.Use(sums), x, y))
		return
	}
	for half := range mc.Opcode(2) {
		products := l.Emit(pick(signed, isa.SMULL_8b, isa.UMULL_8b)+half, mc.I16.WithLanes(8), x, y)
		sums = l.Emit(pick(signed, isa.SADALP_8h, isa.UADALP_8h), typ, mir.Use(sums), mir.Use(products))
	}
	l.Result(sums)
}

// distance selects the legaliser's |x - y| of unsigned lanes, which is usub.sat(x, y) | usub.sat(y, x), if or is that.
func (l *vectors) distance(or *ir.Instruction, typ mc.Type) bool {
	above, below := l.Covered(or.Operand(0), ir.OpCall), l.Covered(or.Operand(1), ir.OpCall)
	if above == nil || below == nil || above.Intrinsic() != ir.IntrinsicUSubSat || below.Intrinsic() != ir.IntrinsicUSubSat ||
		above.Arg(0) != below.Arg(1) || above.Arg(1) != below.Arg(0) || typ.Bits() == 64 {
		return false
	}
	l.Result(l.Emit(isa.UABD_8b+intShape(typ), typ, l.Use(above.Arg(0)), l.Use(above.Arg(1))))
	return true
}

// invertCompare selects the complement of a comparison of lanes as the opposite comparison, if there is one.
func (l *vectors) invertCompare(xor *ir.Instruction, typ mc.Type) bool {
	call := l.Covered(xor.Operand(0), ir.OpCall)
	if ones, _ := isel.ConstantBits(xor.Operand(1)); call == nil || ones != -1 || typ.Bytes() != 16 {
		return false
	}
	switch id := rewrite.InternalCall(call.AsValue()); {
	case id == rewrite.CompareGreater, id == rewrite.CompareAbove, id == rewrite.CompareEqual && call.Arg(1).IsZero():
		l.Result(l.compareLanes(call, true))
		return true
	}
	return false
}

// compareLanes selects a comparison of integers, or its opposite. Equality has an opposite only with zero.
func (l *vectors) compareLanes(call *ir.Instruction, inverted bool) mir.VReg {
	typ, x, y := isel.TypeOf(call.Type()), call.Arg(0), call.Arg(1)
	emit := func(op mc.Opcode, x, y *ir.Value) mir.VReg {
		if y == nil {
			return l.Emit(op+intShape(typ), typ, l.Use(x))
		}
		return l.Emit(op+intShape(typ), typ, l.Use(x), l.Use(y))
	}
	switch id := rewrite.InternalCall(call.AsValue()); {
	case id == rewrite.CompareEqual && inverted:
		if and := l.Covered(x, ir.OpAnd); and != nil {
			return emit(isa.CMTST_8b, and.Operand(0), and.Operand(1))
		}
		return emit(isa.CMTST_8b, x, x)
	case id == rewrite.CompareEqual && y.IsZero():
		return emit(isa.CMEQz_8b, x, nil)
	case id == rewrite.CompareEqual:
		return emit(isa.CMEQ_8b, x, y)
	case id == rewrite.CompareGreater && y.IsZero():
		return emit(pick(inverted, isa.CMLEz_8b, isa.CMGTz_8b), x, nil)
	case id == rewrite.CompareGreater && x.IsZero():
		return emit(pick(inverted, isa.CMGEz_8b, isa.CMLTz_8b), y, nil)
	case inverted:
		return emit(pick(id == rewrite.CompareGreater, isa.CMGE_8b, isa.CMHS_8b), y, x)
	default:
		return emit(pick(id == rewrite.CompareGreater, isa.CMGT_8b, isa.CMHI_8b), x, y)
	}
}

func (l *vectors) compareFloatLanes(call *ir.Instruction) {
	typ, x, y := isel.TypeOf(call.Type()), call.Arg(0), call.Arg(1)
	number, _ := call.Arg(2).UintValue()
	predicate, shape := ir.Predicate(number), floatShape(typ)
	// An unordered predicate is the complement of an ordered one.
	inverted := predicate >= ir.FloatUNO
	if inverted {
		predicate = predicate.Inverse()
	}
	ordered := func(op, withZero, fromZero mc.Opcode, x, y *ir.Value) mir.Operand {
		switch {
		case y.IsZero():
			return mir.Use(l.Emit(withZero+shape, typ, l.Use(x)))
		case x.IsZero():
			return mir.Use(l.Emit(fromZero+shape, typ, l.Use(y)))
		}
		return mir.Use(l.Emit(op+shape, typ, l.Use(x), l.Use(y)))
	}
	greater := func(x, y *ir.Value) mir.Operand { return ordered(isa.FCMGT_4h, isa.FCMGTz_4h, isa.FCMLTz_4h, x, y) }
	notLess := func(x, y *ir.Value) mir.Operand { return ordered(isa.FCMGE_4h, isa.FCMGEz_4h, isa.FCMLEz_4h, x, y) }
	var mask mir.Operand
	switch predicate {
	case ir.FloatOEQ:
		mask = ordered(isa.FCMEQ_4h, isa.FCMEQz_4h, isa.FCMEQz_4h, x, y)
	case ir.FloatOGT:
		mask = greater(x, y)
	case ir.FloatOGE:
		mask = notLess(x, y)
	case ir.FloatOLT:
		mask = greater(y, x)
	case ir.FloatOLE:
		mask = notLess(y, x)
	case ir.FloatONE:
		mask = mir.Use(l.Emit(isa.ORR_16b, typ, greater(x, y), greater(y, x)))
	default:
		mask = mir.Use(l.Emit(isa.ORR_16b, typ, notLess(x, y), greater(y, x)))
	}
	if inverted {
		mask = mir.Use(l.Emit(isa.MVN_16b, typ, mask))
	}
	l.Result(mask.VReg())
}

// blend overwrites whichever of its three inputs is likeliest to be needed no longer.
func (l *vectors) blend(call *ir.Instruction) {
	typ, mask, x, y := isel.TypeOf(call.Type()), call.Arg(0), call.Arg(1), call.Arg(2)
	dies := func(v *ir.Value) bool {
		return v.AsInstruction() != nil && v.HasOneUse() && v.AsInstruction().Block() == call.Block()
	}
	switch {
	case dies(y):
		l.Result(l.Emit(isa.BIT_16b, typ, l.Use(y), l.Use(x), l.Use(mask)))
	case dies(x):
		l.Result(l.Emit(isa.BIF_16b, typ, l.Use(x), l.Use(y), l.Use(mask)))
	default:
		l.Result(l.Emit(isa.BSL_16b, typ, l.Use(mask), l.Use(x), l.Use(y)))
	}
}

// signBits gives each negative lane its own bit, and adds the lanes up.
func (l *vectors) signBits(call *ir.Instruction) {
	typ := isel.TypeOf(call.Arg(0).Type())
	var weights [16 + 8]byte
	for lane := range typ.Lanes() {
		binary.LittleEndian.PutUint64(weights[lane*typ.Bits()/8:], 1<<(lane%8))
	}
	negative := l.Emit(isa.CMLTz_8b+intShape(typ), typ, l.Use(call.Arg(0)))
	bits := mir.Use(l.Emit(isa.AND_16b, typ, mir.Use(negative), mir.Use(l.Hoist(l.vectorConstant(weights[:16], typ)))))
	if typ.Bits() == 8 {
		bits = mir.Use(l.Emit(isa.ZIP1_16b, typ, bits, mir.Use(l.Emit(isa.DUPlane_2d, typ, bits, imm(1)))))
	}
	sum := l.Emit(pick(typ.Bits() == 64, isa.ADDP_d, pick(typ.Bits() == 32, isa.ADDV_4s, isa.ADDV_8h)), mc.F64, bits)
	l.Result(l.Emit(isa.FMOVWS, mc.I32, mir.Use(sum)))
}
