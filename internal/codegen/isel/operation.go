package isel

import (
	"math"

	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// operations names IR instructions as a pattern table does.
type operations struct {
	table *pattern.Table
	// predicate is i1 if that has registers of its own, and otherwise nil.
	predicate   *ir.Type
	byOpcode    [ir.NumOpcodes]pattern.Op
	byPredicate [ir.IntSLE + 1]pattern.Op
}

func (o *operations) nameOperations(table *pattern.Table, predicates bool) {
	if o.table = table; predicates {
		o.predicate = ir.I1
	}
	for opcode := range o.byOpcode {
		o.byOpcode[opcode] = table.Lookup(ir.Opcode(opcode).String())
	}
	for p := ir.FloatFalse; p <= ir.IntSLE; p++ {
		if p <= ir.FloatTrue || p >= ir.IntEQ {
			o.byPredicate[p] = table.Lookup(p.Opcode().String() + "." + p.String())
		}
	}
}

// OpFor returns the operation of an opcode that is neither a call nor a compare.
func (o *operations) OpFor(opcode ir.Opcode) pattern.Op { return o.byOpcode[opcode] }

// OpOf returns the operation by which patterns know inst.
func (o *operations) OpOf(inst *ir.Instruction) pattern.Op {
	if opcode := inst.Opcode(); !namedInDetail[opcode] {
		return o.byOpcode[opcode]
	}
	return o.detailedOp(inst)
}

var namedInDetail = [math.MaxUint8 + 1]bool{ir.OpICmp: true, ir.OpFCmp: true, ir.OpCall: true, ir.OpSExt: true, ir.OpTrunc: true}

func (o *operations) detailedOp(inst *ir.Instruction) pattern.Op {
	switch inst.Opcode() {
	case ir.OpICmp, ir.OpFCmp:
		return o.byPredicate[inst.Predicate()]
	case ir.OpCall:
		if inst.Intrinsic() == ir.NotIntrinsic {
			return pattern.NoOp
		}
		return o.table.Lookup(inst.Callee().AsFunction().BaseName())
	case ir.OpSExt, ir.OpTrunc:
		// These are the two operations in which an i1 does not behave as the i8 that holds it.
		if (inst.Type() == ir.I1 || inst.Operand(0).Type() == ir.I1) && o.predicate == nil {
			return pattern.NoOp
		}
	}
	return o.byOpcode[inst.Opcode()]
}

var mayHaveEffects = [math.MaxUint8 + 1]bool{
	ir.OpLoad: true, ir.OpStore: true, ir.OpCall: true,
	ir.OpFence: true, ir.OpAtomicRMW: true, ir.OpCmpXchg: true, ir.OpVAArg: true, ir.OpLandingPad: true,
}

// HasEffects reports whether inst needs code even if its result is not used, and must keep its place
// among the loads and stores. Only the selector moves a simple load, and it moves no other reader of memory.
func HasEffects(inst *ir.Instruction) bool {
	switch inst.Opcode() {
	case ir.OpLoad:
		return !IsSimple(inst)
	case ir.OpCall:
		return inst.Intrinsic() == ir.NotIntrinsic || inst.Type().IsVoid() || inst.MayHaveSideEffects() ||
			inst.MemoryEffects() != 0 || inst.Intrinsic() == ir.IntrinsicOther && inst.HasFnAttr(ir.AttrConvergent)
	}
	return mayHaveEffects[inst.Opcode()]
}

// IsSimple reports whether a load or store is neither volatile nor atomic.
func IsSimple(access *ir.Instruction) bool {
	return !access.IsVolatile() && access.Ordering() == ir.NotAtomic
}

// scalarTypes gives the machine type by an IR type's kind and bits.
var scalarTypes = [ir.TypePointer + 1][widest + 2]mc.Type{
	ir.TypeInt:     {1: mc.I8, 8: mc.I8, 16: mc.I16, 32: mc.I32, 64: mc.I64},
	ir.TypePointer: {0: mc.I64},
	ir.TypeHalf:    {16: mc.F16}, ir.TypeBFloat: {16: mc.BF16}, ir.TypeFloat: {32: mc.F32}, ir.TypeDouble: {64: mc.F64},
	ir.TypeX86FP80: {80: mc.F80}, ir.TypeFP128: {128: mc.F128},
}

const widest = 128

// TypeOf returns the machine type of a legal IR type, or zero. An i1 is held as an i8 that is 0 or 1.
func TypeOf(t *ir.Type) mc.Type {
	// A table, since branches on the type are hard to predict.
	if kind := t.Kind(); kind <= ir.TypePointer {
		return scalarTypes[kind][min(uint(t.Bits()), widest+1)]
	}
	return vectorType(t)
}

func vectorType(t *ir.Type) mc.Type {
	switch {
	case t.Kind() != ir.TypeVector:
		return 0
	case t.Elem() == ir.I1:
		return mc.I1.WithLanes(t.Len())
	case t.Len() == 1 && t.Elem() == ir.I64:
		return mc.F64 // a machine type of one lane is a scalar, and this one lives in a vector register
	}
	return TypeOf(t.Elem()).WithLanes(t.Len())
}

// MachineType is TypeOf for the selector's own target, where an i1 may be a predicate.
func (o *operations) MachineType(t *ir.Type) mc.Type {
	if t == o.predicate {
		return mc.I1
	}
	return TypeOf(t)
}

// ConstantBits returns a scalar constant, or the element of a splat, as a signed number. A float gives
// its bits, and true gives 1.
func ConstantBits(v *ir.Value) (int64, bool) {
	if v.Kind() == ir.KindInt && v.Type() != ir.I1 {
		return v.IntValue()
	}
	if !v.IsConstant() {
		return 0, false
	}
	if v.Type().IsVector() {
		if v = v.SplatValue(); v == nil {
			return 0, false
		}
	}
	switch bits := v.Type().Bits(); {
	case v.IsZero():
		return 0, true
	case v.Kind() == ir.KindInt && bits == 1:
		return 1, true
	case v.Kind() == ir.KindFloat && bits <= 64:
		low, _ := v.AsConstant().FloatBits()
		return int64(low) << (64 - bits) >> (64 - bits), true
	}
	return v.IntValue()
}
