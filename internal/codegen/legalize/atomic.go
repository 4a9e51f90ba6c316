package legalize

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// atomic rewrites an atomic load or store, an atomicrmw or a cmpxchg. What the selector
// keeps is aligned, at most a word wide, and on an integer or pointer unless it asks for more.
func (l *atomics) atomic(inst *ir.Instruction) bool {
	op, t := inst.Opcode(), inst.Type()
	switch op {
	case ir.OpStore:
		t = inst.Operand(0).Type()
	case ir.OpCmpXchg:
		t = inst.Operand(1).Type()
	}
	size := l.Layout.StoreSize(t)
	if size&(size-1) != 0 || l.Layout.SizeInBits(t) != 8*size {
		l.Fail("an atomic operation on %s is not possible: its size must be a power of two bytes", t)
	}
	aligned := int64(inst.Align()) >= size
	native := aligned && size <= rewrite.WordBits/8
	switch {
	case op == ir.OpAtomicRMW && native && l.isLegal(t) && l.target.SelectsOperation(inst):
		return false
	case !t.IsInt() && !t.IsPointer() && (op != ir.OpAtomicRMW || inst.AtomicOp() == ir.AtomicXchg):
		l.atomicOnBits(inst, ir.IntType(int(8*size)))
	case op == ir.OpAtomicRMW:
		l.Replace(inst, l.exchangeLoop(inst, inst.AtomicOp(), inst.Operand(1)))
	case native:
		return l.receiveResult(inst)
	case aligned && t == ir.I128 && l.target.PairAccess && op == ir.OpLoad:
		low, high := l.Pair(AtomicLoadPair, inst.Pointer())
		l.Define(inst, low, high)
	case aligned && t == ir.I128 && l.target.PairAccess && op == ir.OpStore:
		words := l.Pieces(inst.Operand(0))
		l.CallInternal(AtomicStorePair, ir.Void, inst.Pointer(), words[0], words[1], l.Boolean(inst.Ordering() == ir.SeqCst))
		l.Erase(inst)
	case aligned && t == ir.I128 && l.target.PairCmpXchg:
		l.atomicOnPair(inst)
	default:
		l.atomicByLibrary(inst, t)
	}
	return true
}

func (l *atomics) asInteger(v *ir.Value, t *ir.Type) *ir.Value {
	if v.Type().IsVector() && v.Type().Elem().IsPointer() {
		v = l.B.PtrToInt(v, v.Type().WithScalar(ir.I64))
	}
	if v.Type().IsPointer() {
		return l.B.PtrToInt(v, t)
	}
	return l.B.BitCast(v, t)
}

func (l *atomics) fromInteger(v *ir.Value, t *ir.Type) *ir.Value {
	if t.Scalar().IsPointer() {
		return l.B.IntToPtr(l.B.BitCast(v, t.WithScalar(ir.I64)), t)
	}
	return l.B.BitCast(v, t)
}

// accessLike gives a new access the alignment, scope and volatility of the one that it stands for.
func accessLike(access *ir.Value, original *ir.Instruction) *ir.Value {
	inst := access.AsInstruction()
	inst.SetAlign(original.Align())
	inst.SetFlags(original.Flags() & ir.FlagVolatile)
	inst.SetSyncScope(original.SyncScope())
	return access
}

// atomicOnBits does a load, store or exchange on an integer of the same size.
func (l *atomics) atomicOnBits(inst *ir.Instruction, t *ir.Type) {
	var v *ir.Value
	switch inst.Opcode() {
	case ir.OpStore:
		inst.SetOperand(0, l.asInteger(inst.Operand(0), t))
		return
	case ir.OpLoad:
		v = l.B.Load(t, inst.Pointer())
		v.AsInstruction().SetOrdering(inst.Ordering())
	default:
		v = l.B.AtomicRMW(ir.AtomicXchg, inst.Pointer(), l.asInteger(inst.Operand(1), t), inst.Ordering())
	}
	l.Replace(inst, l.fromInteger(accessLike(v, inst), inst.Type()))
}

// exchangeLoop retries a cmpxchg until it has applied the operation, and returns the old value.
func (l *atomics) exchangeLoop(inst *ir.Instruction, op ir.AtomicOp, x *ir.Value) *ir.Value {
	t := ir.IntType(int(l.Layout.SizeInBits(x.Type())))
	guess := l.B.AlignedLoad(t, inst.Pointer(), inst.Align())
	before, loop := l.OpenLoop()
	expected := l.B.Phi(t)
	old := l.fromInteger(&expected.Value, x.Type())
	success, failure := max(inst.Ordering(), ir.Monotonic), ir.Monotonic
	outcome := accessLike(l.B.CmpXchg(inst.Pointer(), &expected.Value, l.asInteger(l.applyAtomic(op, old, x), t), success, failure), inst)
	expected.AddIncoming(guess, before)
	expected.AddIncoming(l.B.ExtractValue(outcome, 0), loop)
	l.CloseLoop(l.B.ExtractValue(outcome, 1))
	return old
}

var (
	atomicOpcodes = [ir.AtomicFMinimum + 1]ir.Opcode{
		ir.AtomicAdd: ir.OpAdd, ir.AtomicSub: ir.OpSub, ir.AtomicAnd: ir.OpAnd, ir.AtomicOr: ir.OpOr,
		ir.AtomicXor: ir.OpXor, ir.AtomicFAdd: ir.OpFAdd, ir.AtomicFSub: ir.OpFSub,
	}
	atomicIntrinsics = [ir.AtomicFMinimum + 1]ir.Intrinsic{
		ir.AtomicMax: ir.IntrinsicSMax, ir.AtomicMin: ir.IntrinsicSMin, ir.AtomicUMax: ir.IntrinsicUMax,
		ir.AtomicUMin: ir.IntrinsicUMin, ir.AtomicFMax: ir.IntrinsicMaxNum, ir.AtomicFMin: ir.IntrinsicMinNum,
		ir.AtomicFMaximum: ir.IntrinsicMaximum, ir.AtomicFMinimum: ir.IntrinsicMinimum, ir.AtomicUSubSat: ir.IntrinsicUSubSat,
	}
)

func (l *atomics) applyAtomic(op ir.AtomicOp, old, x *ir.Value) *ir.Value {
	switch op {
	case ir.AtomicXchg:
		return x
	case ir.AtomicNand:
		return l.Not(l.And(old, x))
	case ir.AtomicUIncWrap:
		return l.Choose(l.Compare(ir.IntUGE, old, x), ir.Zero(x.Type()), l.Add(old, l.Constant(x, 1)))
	case ir.AtomicUDecWrap:
		less := l.Add(old, l.Constant(x, -1))
		return l.Choose(l.Compare(ir.IntUGE, less, x), x, less)
	case ir.AtomicUSubCond:
		return l.Choose(l.Compare(ir.IntUGE, old, x), l.Sub(old, x), old)
	}
	if id := atomicIntrinsics[op]; id != ir.NotIntrinsic {
		return l.CallIntrinsic(id, x.Type(), old, x)
	}
	return l.B.Binary(atomicOpcodes[op], old, x)
}

// atomicOnPair does a load, store or cmpxchg of an i128 by the target's compare-exchange of two words.
func (l *atomics) atomicOnPair(inst *ir.Instruction) {
	if inst.Opcode() == ir.OpStore {
		l.exchangeLoop(inst, ir.AtomicXchg, inst.Operand(0))
		l.Erase(inst)
		return
	}
	expected, replacement := l.Pieces(ir.Zero(ir.I128)), l.Pieces(ir.Zero(ir.I128))
	if inst.Opcode() == ir.OpCmpXchg {
		expected, replacement = l.Pieces(inst.Operand(1)), l.Pieces(inst.Operand(2))
	}
	outcome := l.CallInternal(CmpXchgPair, ir.StructType(ir.I64, ir.I64, ir.I1),
		inst.Pointer(), expected[0], expected[1], replacement[0], replacement[1])
	old := l.Compose(ir.I128, l.ReadPart(outcome, 0, ir.I64), l.ReadPart(outcome, 1, ir.I64))
	if inst.Opcode() == ir.OpLoad {
		l.Replace(inst, old)
	} else {
		l.Define(inst, old, l.ReadPart(outcome, 2, ir.I1))
	}
}

// memoryOrder returns C's number for an ordering.
func (l *atomics) memoryOrder(o ir.Ordering) *ir.Value {
	if o <= ir.Monotonic {
		return ir.Zero(ir.I32)
	}
	return l.B.Int(ir.I32, int64(o-ir.Acquire)+2)
}

// atomicByLibrary calls libatomic's functions for any size, which take their values in memory.
func (l *atomics) atomicByLibrary(inst *ir.Instruction, t *ir.Type) {
	size, order, value := l.sizeOf(t), l.memoryOrder(inst.Ordering()), l.Slot(t)
	switch inst.Opcode() {
	case ir.OpLoad:
		l.library("__atomic_load", ir.Void, size, inst.Pointer(), value, order)
		l.Replace(inst, l.B.Load(t, value))
	case ir.OpStore:
		l.B.Store(inst.Operand(0), value)
		l.library("__atomic_store", ir.Void, size, inst.Pointer(), value, order)
		l.Erase(inst)
	default:
		replacement := l.Slot(t)
		l.B.Store(inst.Operand(1), value)
		l.B.Store(inst.Operand(2), replacement)
		success := l.library("__atomic_compare_exchange", ir.I1, size, inst.Pointer(), value, replacement,
			order, l.memoryOrder(inst.FailureOrdering()))
		l.Define(inst, l.B.Load(t, value), success)
	}
}
