package lower

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// signMask returns a register that has, in each lane of that type, the sign bit or all the others.
// It fills a vector so that it can be a memory operand.
func (l *scalars) signMask(typ mc.Type, sign bool) isel.Arg {
	var image [16]byte
	size := typ.Bytes()
	for i := range image {
		if i%size == size-1 {
			image[i] = 0x80
		}
		if !sign {
			image[i] ^= 0xff
		}
	}
	return isel.Register(l.Hoist(l.vectorConstant(image[:], typ.WithLanes(len(image)/size))), typ)
}

func (l *scalars) floatLogic(op pattern.Op, typ mc.Type, left, right isel.Arg) isel.Arg {
	return isel.Register(l.Must(op, typ, left, right), typ)
}

// multiplyFloats doubles by adding, which is quicker and needs no constant.
func (l *scalars) multiplyFloats(inst *ir.Instruction) {
	typ, x := isel.TypeOf(inst.Type()), isel.Shared(inst.Operand(0))
	if factor, _ := inst.Operand(1).FloatValue(); factor == 2 && (typ == mc.F32 || typ == mc.F64) {
		l.Result(l.Must(l.OpFor(ir.OpFAdd), typ, x, x))
	} else {
		l.byPattern()
	}
}

func (l *scalars) negate(inst *ir.Instruction) {
	typ := isel.TypeOf(inst.Type())
	l.Result(l.Must(l.nodes.floatXor, typ, isel.Shared(inst.Operand(0)), l.signMask(typ, true)))
}

func (l *scalars) floatAbsolute(call *ir.Instruction) {
	typ := isel.TypeOf(call.Type())
	l.Result(l.Must(l.nodes.floatAnd, typ, isel.Shared(call.Arg(0)), l.signMask(typ, false)))
}

func (l *scalars) copySign(call *ir.Instruction) {
	typ := isel.TypeOf(call.Type())
	magnitude := l.floatLogic(l.nodes.floatAnd, typ, isel.Shared(call.Arg(0)), l.signMask(typ, false))
	sign := l.floatLogic(l.nodes.floatAnd, typ, isel.Shared(call.Arg(1)), l.signMask(typ, true))
	l.Result(l.Must(l.nodes.floatOr, typ, magnitude, sign))
}

// maskPredicates gives, for the predicates that cmpss and cmpps have, one more than their immediate.
var maskPredicates = [ir.FloatTrue + 1]int64{
	ir.FloatOEQ: 1, ir.FloatOLT: 2, ir.FloatOLE: 3, ir.FloatUNO: 4, ir.FloatUNE: 5, ir.FloatUGE: 6, ir.FloatUGT: 7, ir.FloatORD: 8,
}

// selectFloat selects between two values in vector registers, on a scalar condition.
func (l *scalars) selectFloat(inst *ir.Instruction) {
	typ, yes, no := isel.TypeOf(inst.Type()), inst.Operand(1), inst.Operand(2)
	if compare := inst.Condition().AsInstruction(); compare != nil && compare.Opcode() == ir.OpFCmp &&
		compare.Operand(0).Type() == inst.Type() && (typ == mc.F32 || typ == mc.F64) &&
		(l.selectExtreme(compare, typ, yes, no) || l.selectByMask(compare, typ, yes, no)) {
		return
	}
	if (typ == mc.F32 || typ == mc.F64) && isErratic(inst) {
		word := abi.IntegerOfSize(int64(typ.Bytes()))
		spread := l.signExtend(l.setIf(l.condition(inst.Condition(), true)), ir.I1, word)
		l.blend(isel.Register(l.Must(l.OpFor(ir.OpBitCast), typ, isel.Register(spread, word)), typ), typ, yes, no)
		return
	}
	cond, result := l.condition(inst.Condition(), true), l.NewVReg(isel.Carrier(typ))
	l.EmitRaw(mir.OpTarget, 0, machine.VectorSelect.Operand(), mir.Def(result).TiedTo(2), l.Use(no), l.Use(yes), cond.Operand())
	l.resultOfType(inst.Type(), result)
}

// selectExtreme uses minss, which is a < b ? a : b, or maxss.
func (l *scalars) selectExtreme(compare *ir.Instruction, typ mc.Type, yes, no *ir.Value) bool {
	left, right, predicate := compare.Operand(0), compare.Operand(1), compare.Predicate()
	if predicate == ir.FloatUGE || predicate == ir.FloatULE {
		predicate, yes, no = predicate.Inverse(), no, yes
	}
	if !ir.SameValue(left, yes) {
		left, right, predicate = right, left, predicate.Swapped()
	}
	if predicate != ir.FloatOLT && predicate != ir.FloatOGT || !ir.SameValue(left, yes) || !ir.SameValue(right, no) {
		return false
	}
	node := l.nodes.floatMin
	if predicate == ir.FloatOGT {
		node = l.nodes.floatMax
	}
	l.Result(l.Must(node, typ, isel.Shared(yes), isel.Shared(no)))
	return true
}

func (l *scalars) selectByMask(compare *ir.Instruction, typ mc.Type, yes, no *ir.Value) bool {
	left, right, predicate := compare.Operand(0), compare.Operand(1), compare.Predicate()
	if maskPredicates[predicate] == 0 {
		left, right, predicate = right, left, predicate.Swapped()
	}
	if maskPredicates[predicate] == 0 || compare.Block() != l.Root.Block() {
		return false
	}
	mask := isel.Register(l.Must(l.nodes.floatMask, typ, isel.Shared(left), isel.Shared(right), isel.Immediate(maskPredicates[predicate]-1)), typ)
	l.blend(mask, typ, yes, no)
	return true
}

// blend gives the Root one float or the other, by a mask that is all ones or all zeros.
func (l *scalars) blend(mask isel.Arg, typ mc.Type, yes, no *ir.Value) {
	switch {
	case no.IsZero():
		l.Result(l.Must(l.nodes.floatAnd, typ, mask, isel.Shared(yes)))
	case yes.IsZero():
		l.Result(l.Must(l.nodes.floatAndNot, typ, mask, isel.Shared(no)))
	case l.has(isa.FeatureAVX):
		blend := isa.VBLENDVPSrrr
		if typ == mc.F64 {
			blend = isa.VBLENDVPDrrr
		}
		l.Result(l.Emit(blend, typ, l.Use(no), l.Use(yes), l.OperandFor(&mask)))
	default:
		kept := l.floatLogic(l.nodes.floatAnd, typ, isel.Shared(yes), mask)
		l.Result(l.Must(l.nodes.floatOr, typ, kept, l.floatLogic(l.nodes.floatAndNot, typ, mask, isel.Shared(no))))
	}
}

// isErratic reports whether a branch for a select would often be mispredicted: it is marked so, or it tests some bits of
// an array's element.
func isErratic(choice *ir.Instruction) bool {
	const farthest = 4
	if choice.HasAttachment(ir.AttachUnpredictable) || choice.HasAttachment(ir.AttachProf) {
		return choice.HasAttachment(ir.AttachUnpredictable)
	}
	inst, masked := choice.Condition().AsInstruction(), false
	for n := 0; inst != nil && n < farthest; inst, n = inst.Operand(0).AsInstruction(), n+1 {
		switch inst.Opcode() {
		case ir.OpAnd, ir.OpTrunc:
			masked = true
		case ir.OpICmp, ir.OpZExt, ir.OpSExt, ir.OpLShr, ir.OpAShr:
		case ir.OpLoad:
			element, _ := analysis.StripOffsets(choice.Body().Layout(), inst.Pointer())
			return masked && element.AsInstruction() != nil && element.AsInstruction().Opcode() == ir.OpGetElementPtr
		default:
			return false
		}
	}
	return false
}
