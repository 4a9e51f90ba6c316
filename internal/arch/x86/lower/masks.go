package lower

import (
	"encoding/binary"
	"math/bits"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// This file selects what makes and moves the values of the mask registers.

func isMask(typ mc.Type) bool { return typ.Bits() == 1 && typ.IsVector() }

// maskOpcodes are the instructions on masks of one width.
type maskOpcodes struct{ load, fromGeneral, toGeneral, xor, xnor, shiftRight, join, orTest mc.Opcode }

// opcodesForMask returns those for so many lanes. The ones for words serve all that are narrower, and need no further feature.
func opcodesForMask(lanes int) maskOpcodes {
	switch {
	case lanes > 32:
		return maskOpcodes{isa.KMOVQkm, isa.KMOVQkr, isa.KMOVQrk, isa.KXORQkk, isa.KXNORQkk, isa.KSHIFTRQki, isa.KUNPCKDQkk, isa.KORTESTQkk}
	case lanes > 16:
		return maskOpcodes{isa.KMOVDkm, isa.KMOVDkr, isa.KMOVDrk, isa.KXORDkk, isa.KXNORDkk, isa.KSHIFTRDki, isa.KUNPCKWDkk, isa.KORTESTDkk}
	}
	return maskOpcodes{isa.KMOVWkm, isa.KMOVWkr, isa.KMOVWrk, isa.KXORWkk, isa.KXNORWkk, isa.KSHIFTRWki, isa.KUNPCKBWkk, isa.KORTESTWkk}
}

// bitsOfMask returns a bit for each lane of a constant mask that is on.
func bitsOfMask(v *ir.Value) (on uint64) {
	for i := range v.Type().Len() {
		if lane := v.AsConstant().Element(i); !lane.IsZero() && !lane.IsUndefOrPoison() {
			on |= 1 << i
		}
	}
	return on
}

// maskConstant returns a floating mask register with those lanes on.
func (l *operands) maskConstant(on uint64, lanes int) mir.VReg {
	ops, typ := opcodesForMask(lanes), mc.I1.WithLanes(max(16, lanes))
	on &= 1<<lanes - 1
	op := ops.load
	if on == 0 {
		op = ops.xor
	} else if bits.OnesCount64(on) == lanes {
		op = ops.xnor
	}
	reg := l.Constants.Lookup(isel.ConstantKey{Ref: mir.Ref{Addend: int64(on)}, Type: typ, Made: op})
	if *reg != 0 {
		return *reg
	}
	if op == ops.load {
		var image [8]byte
		binary.LittleEndian.PutUint64(image[:], on)
		l.EmitAt(op, typ, &isel.Memory{Address: l.pcRelative(l.Constants.Pooled(image[:typ.Bytes()])), Type: typ})
	} else {
		l.Emit(op, typ, mir.Reserved(isa.K0), mir.Reserved(isa.K0))
		l.Last().Flags &^= mir.Commutable
	}
	*reg = l.Float()
	return *reg
}

// maskOperand returns a mask register for a mask, or for an integer that has a bit for each lane.
func (l *vectors) maskOperand(v *ir.Value) mir.VReg {
	if v.Type().IsVector() {
		return l.Reg(v)
	}
	lanes := v.Type().Bits()
	if on, known := v.UintValue(); known {
		return l.Hoist(l.maskConstant(on, lanes))
	}
	if cast := v.AsInstruction(); cast != nil && cast.Opcode() == ir.OpBitCast && isMask(isel.TypeOf(cast.Operand(0).Type())) {
		return l.Reg(cast.Operand(0))
	}
	return l.Emit(opcodesForMask(lanes).fromGeneral, mc.I1.WithLanes(lanes), l.Use(v))
}

// shuffleMasks selects a shufflevector that takes one run of lanes, or joins two halves.
func (l *vectors) shuffleMasks(inst *ir.Instruction) mir.VReg {
	x, y, typ := inst.Operand(0), inst.Operand(1), isel.TypeOf(inst.Type())
	half := x.Type().Len()
	shift := func(op mc.Opcode, reg mir.VReg, count int) mir.VReg {
		return l.Emit(op, mc.I1.WithLanes(max(half, typ.Lanes())), mir.Use(reg), mir.Imm(int32(count)))
	}
	switch skipped := int(inst.Mask()[0]); {
	case y.IsUndefOrPoison() && skipped == 0:
		return l.Reg(x)
	case y.IsUndefOrPoison():
		return shift(opcodesForMask(half).shiftRight, l.Reg(x), skipped)
	case half >= 8:
		return l.Emit(opcodesForMask(2*half).join, typ, l.Use(y), l.Use(x))
	}
	low := shift(isa.KSHIFTRWki, shift(isa.KSHIFTLWki, l.Reg(x), 16-half), 16-half)
	return l.Emit(isa.KORWkk, typ, mir.Use(low), mir.Use(shift(isa.KSHIFTLWki, l.Reg(y), half)))
}

// relations gives the immediate of vpcmp for each predicate.
var relations = [...]int64{
	ir.IntEQ: 0, ir.IntSLT: 1, ir.IntULT: 1, ir.IntSLE: 2, ir.IntULE: 2, ir.IntNE: 4, ir.IntSGE: 5, ir.IntUGE: 5, ir.IntSGT: 6, ir.IntUGT: 6,
}

// compareIntoMask selects an icmp or fcmp of vectors.
func (l *vectors) compareIntoMask(inst *ir.Instruction) mir.VReg {
	n, typ := &l.masked, isel.TypeOf(inst.Type())
	p, x, y := inst.Predicate(), inst.Operand(0), inst.Operand(1)
	if !y.IsConstant() && (x.IsConstant() || l.Covered(x, ir.OpLoad) != nil) {
		p, x, y = p.Swapped(), y, x
	}
	switch {
	case inst.Opcode() == ir.OpFCmp:
		return l.Must(n.compareFloats, typ, isel.Value(x), isel.Value(y), isel.Immediate(laneTests[p]))
	case p.IsEquality() && y.IsZero():
		test := n.testAny
		if p == ir.IntEQ {
			test = n.testNone
		}
		if and := l.Covered(x, ir.OpAnd); and != nil {
			return l.Must(test, typ, isel.Value(and.Operand(0)), isel.Value(and.Operand(1)))
		}
		return l.Must(test, typ, isel.Shared(x), isel.Shared(x))
	case p == ir.IntSLT && y.IsZero():
		if reg, ok := l.Match(n.signs, typ, isel.Shared(x)); ok {
			return reg
		}
	case p == ir.IntEQ:
		return l.Must(n.equal, typ, isel.Value(x), isel.Value(y))
	case p == ir.IntSGT:
		return l.Must(n.greater, typ, isel.Value(x), isel.Value(y))
	}
	node := n.compareUnsigned
	if p.IsSigned() {
		node = n.compareSigned
	}
	return l.Must(node, typ, isel.Value(x), isel.Value(y), isel.Immediate(relations[p]))
}

// testMask sets the flags for "icmp eq (bitcast mask), 0" or the same with -1, and returns the condition under
// which they are equal. It reports whether x and y have that form.
func (l *conditions) testMask(x, y *ir.Value) (machine.Cond, bool) {
	cast := x.AsInstruction()
	number, known := y.IntValue()
	if cast == nil || cast.Opcode() != ir.OpBitCast || !known || number != 0 && number != -1 || !isMask(isel.TypeOf(cast.Operand(0).Type())) {
		return 0, false
	}
	mask := cast.Operand(0)
	op, other := opcodesForMask(mask.Type().Len()).orTest, mask
	if mask.Type().Len() == 8 {
		if op = isa.KORTESTBkk; !l.has(isa.FeatureDQI) {
			return 0, false
		}
	}
	if or := l.Covered(mask, ir.OpOr); or != nil && cast.HasOneUse() {
		mask, other = or.Operand(0), or.Operand(1)
	}
	if l.Emit(op, 0, l.Use(mask), l.Use(other)); number == 0 {
		return machine.Equal, true
	}
	return machine.Below, true
}

// maskedNodes are the operations of AVX-512 that lowering asks the patterns for.
type maskedNodes struct {
	compareFloats, compareSigned, compareUnsigned, equal, greater, testAny, testNone, signs pattern.Op
	ternary, permute, permuteTwo, broadcastGeneral                                          pattern.Op
	align                                                                                   packedNode
	shuffleSegments, insertHalf, extractPart                                                twin
}

func (n *maskedNodes) init(patterns *pattern.Table) {
	op := func(name string) pattern.Op { return patterns.Lookup("x86." + name) }
	both := func(name string) twin { return twin{packedNode{op(name), mc.I64}, packedNode{op(name), mc.F64}} }
	*n = maskedNodes{
		compareFloats: op("vcmp"), compareSigned: op("vpcmp"), compareUnsigned: op("vpcmpu"), equal: op("vpcmpeq"),
		greater: op("vpcmpgt"), testAny: op("vptestm"), testNone: op("vptestnm"), signs: op("vpmov2m"),
		ternary: op("ternlog"), permute: op("vperm"), permuteTwo: op("vpermt2"), broadcastGeneral: op("broadcast.general"),
		align:           packedNode{op("valign"), mc.I32},
		shuffleSegments: both("shuffle128"), insertHalf: both("insert256"), extractPart: both("extract.part"),
	}
}
