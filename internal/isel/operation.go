package isel

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/pattern"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// operations names IR instructions as a pattern table does.
type operations struct {
	table       *pattern.Table
	boolType    mc.Type
	byOpcode    [ir.NumOpcodes]pattern.Op
	byPredicate [ir.IntSLE + 1]pattern.Op
}

func (o *operations) nameOperations(table *pattern.Table, predicates bool) {
	if o.table, o.boolType = table, mc.I8; predicates {
		o.boolType = mc.I1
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
	switch opcode := inst.Opcode(); opcode {
	case ir.OpICmp, ir.OpFCmp:
		return o.byPredicate[inst.Predicate()]
	case ir.OpCall:
		if inst.Intrinsic() == ir.NotIntrinsic {
			return pattern.NoOp
		}
		return o.table.Lookup(inst.Callee().AsFunction().BaseName())
	case ir.OpSExt, ir.OpTrunc:
		// These are the two operations in which an i1 does not behave as the i8 that holds it.
		if (inst.Type() == ir.I1 || inst.Operand(0).Type() == ir.I1) && o.boolType == mc.I8 {
			return pattern.NoOp
		}
	}
	return o.byOpcode[inst.Opcode()]
}

// HasEffects reports whether inst needs code even if its result is not used.
func HasEffects(inst *ir.Instruction) bool {
	switch inst.Opcode() {
	case ir.OpStore, ir.OpFence, ir.OpAtomicRMW, ir.OpCmpXchg, ir.OpVAArg, ir.OpLandingPad:
		return true
	case ir.OpLoad:
		return !IsSimple(inst)
	case ir.OpCall:
		return !onlyComputes(inst)
	}
	return false
}

// onlyComputes reports whether call is of an intrinsic that only makes a number from numbers.
func onlyComputes(call *ir.Instruction) bool {
	id := call.Intrinsic()
	if id == ir.NotIntrinsic || id.IsConstrained() || call.NumArgs() == 0 || call.Type().IsVoid() {
		return false
	}
	for i := range call.NumArgs() {
		if kind := call.Arg(i).Type().Scalar().Kind(); kind == ir.TypePointer || kind == ir.TypeMetadata {
			return false
		}
	}
	if id != ir.IntrinsicOther {
		return true
	}
	callee := call.Callee().AsFunction()
	memory, stated := callee.Attributes.Fn().Get(ir.AttrMemory)
	return stated && memory.Int == 0 && !call.HasFnAttr(ir.AttrConvergent) || strings.HasPrefix(callee.Name(), "llvm.lathe.")
}

// IsSimple reports whether a load or store is neither volatile nor atomic.
func IsSimple(access *ir.Instruction) bool {
	return !access.IsVolatile() && access.Ordering() == ir.NotAtomic
}

// TypeOf returns the machine type of a legal IR type, or zero. An i1 is held as an i8 that is 0 or 1.
func TypeOf(t *ir.Type) mc.Type { return machineType(t, mc.I8) }

// MachineType is TypeOf for the selector's own target, where an i1 may be a predicate.
func (o *operations) MachineType(t *ir.Type) mc.Type { return machineType(t, o.boolType) }

func machineType(t *ir.Type, boolType mc.Type) mc.Type {
	switch t.Kind() {
	case ir.TypePointer:
		return mc.I64
	case ir.TypeInt:
		switch t.Bits() {
		case 32:
			return mc.I32
		case 64:
			return mc.I64
		case 1:
			return boolType
		case 8:
			return mc.I8
		case 16:
			return mc.I16
		}
	case ir.TypeDouble:
		return mc.F64
	case ir.TypeFloat:
		return mc.F32
	case ir.TypeHalf:
		return mc.F16
	case ir.TypeBFloat:
		return mc.BF16
	case ir.TypeX86FP80:
		return mc.F80
	case ir.TypeFP128:
		return mc.F128
	case ir.TypeVector:
		if t.Elem() == ir.I1 {
			return mc.I1.WithLanes(t.Len())
		}
		return TypeOf(t.Elem()).WithLanes(t.Len())
	}
	return 0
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
