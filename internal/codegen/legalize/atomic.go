package legalize

import "github.com/lathe-ir/lathe/ir"

// atomic rewrites an atomic load or store, an atomicrmw or a cmpxchg. What the selector
// keeps is aligned, at most a word wide, and on an integer or pointer unless it asks for more.
func (l *Legalizer) atomic(inst *ir.Instruction) bool {
	op, t := inst.Opcode(), inst.Type()
	switch op {
	case ir.OpStore:
		t = inst.Operand(0).Type()
	case ir.OpCmpXchg:
		t = inst.Operand(1).Type()
	}
	size := l.layout.StoreSize(t)
	if size&(size-1) != 0 || l.layout.SizeInBits(t) != 8*size {
		l.fail("an atomic operation on %s is not possible: its size must be a power of two bytes", t)
	}
	aligned := int64(inst.Align()) >= size
	native := aligned && size <= wordBits/8
	switch {
	case op == ir.OpAtomicRMW && native && l.isLegal(t) && l.target.SelectsOperation(inst):
		return false
	case !t.IsInt() && !t.IsPointer() && (op != ir.OpAtomicRMW || inst.AtomicOp() == ir.AtomicXchg):
		l.atomicOnBits(inst, ir.IntType(int(8*size)))
	case op == ir.OpAtomicRMW:
		l.replace(inst, l.exchangeLoop(inst, inst.AtomicOp(), inst.Operand(1)))
	case native:
		return l.receiveResult(inst)
	case aligned && t == ir.I128 && l.target.PairAccess && op == ir.OpLoad:
		low, high := l.pair(AtomicLoadPair, inst.Pointer())
		l.define(inst, low, high)
	case aligned && t == ir.I128 && l.target.PairAccess && op == ir.OpStore:
		words := l.pieces(inst.Operand(0))
		l.internal(AtomicStorePair, ir.Void, inst.Pointer(), words[0], words[1], l.boolean(inst.Ordering() == ir.SeqCst))
		l.erase(inst)
	case aligned && t == ir.I128 && l.target.PairCmpXchg:
		l.atomicOnPair(inst)
	default:
		l.atomicByLibrary(inst, t)
	}
	return true
}

func (l *Legalizer) asInteger(v *ir.Value, t *ir.Type) *ir.Value {
	if v.Type().IsVector() && v.Type().Elem().IsPointer() {
		v = l.b.PtrToInt(v, v.Type().WithScalar(ir.I64))
	}
	if v.Type().IsPointer() {
		return l.b.PtrToInt(v, t)
	}
	return l.b.BitCast(v, t)
}

func (l *Legalizer) fromInteger(v *ir.Value, t *ir.Type) *ir.Value {
	if t.Scalar().IsPointer() {
		return l.b.IntToPtr(l.b.BitCast(v, t.WithScalar(ir.I64)), t)
	}
	return l.b.BitCast(v, t)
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
func (l *Legalizer) atomicOnBits(inst *ir.Instruction, t *ir.Type) {
	var v *ir.Value
	switch inst.Opcode() {
	case ir.OpStore:
		inst.SetOperand(0, l.asInteger(inst.Operand(0), t))
		return
	case ir.OpLoad:
		v = l.b.Load(t, inst.Pointer())
		v.AsInstruction().SetOrdering(inst.Ordering())
	default:
		v = l.b.AtomicRMW(ir.AtomicXchg, inst.Pointer(), l.asInteger(inst.Operand(1), t), inst.Ordering())
	}
	l.replace(inst, l.fromInteger(accessLike(v, inst), inst.Type()))
}

// exchangeLoop retries a cmpxchg until it has applied the operation, and returns the old value.
func (l *Legalizer) exchangeLoop(inst *ir.Instruction, op ir.AtomicOp, x *ir.Value) *ir.Value {
	t := ir.IntType(int(l.layout.SizeInBits(x.Type())))
	guess := l.b.AlignedLoad(t, inst.Pointer(), inst.Align())
	before, loop := l.openLoop()
	expected := l.b.Phi(t)
	old := l.fromInteger(&expected.Value, x.Type())
	success, failure := max(inst.Ordering(), ir.Monotonic), ir.Monotonic
	outcome := accessLike(l.b.CmpXchg(inst.Pointer(), &expected.Value, l.asInteger(l.applyAtomic(op, old, x), t), success, failure), inst)
	expected.AddIncoming(guess, before)
	expected.AddIncoming(l.b.ExtractValue(outcome, 0), loop)
	l.closeLoop(l.b.ExtractValue(outcome, 1))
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

func (l *Legalizer) applyAtomic(op ir.AtomicOp, old, x *ir.Value) *ir.Value {
	switch op {
	case ir.AtomicXchg:
		return x
	case ir.AtomicNand:
		return l.not(l.and(old, x))
	case ir.AtomicUIncWrap:
		return l.choose(l.compare(ir.IntUGE, old, x), ir.Zero(x.Type()), l.add(old, l.constant(x, 1)))
	case ir.AtomicUDecWrap:
		less := l.add(old, l.constant(x, -1))
		return l.choose(l.compare(ir.IntUGE, less, x), x, less)
	case ir.AtomicUSubCond:
		return l.choose(l.compare(ir.IntUGE, old, x), l.sub(old, x), old)
	}
	if id := atomicIntrinsics[op]; id != ir.NotIntrinsic {
		return l.intrinsic(id, x.Type(), old, x)
	}
	return l.b.Binary(atomicOpcodes[op], old, x)
}

// atomicOnPair does a load, store or cmpxchg of an i128 by the target's compare-exchange of two words.
func (l *Legalizer) atomicOnPair(inst *ir.Instruction) {
	if inst.Opcode() == ir.OpStore {
		l.exchangeLoop(inst, ir.AtomicXchg, inst.Operand(0))
		l.erase(inst)
		return
	}
	expected, replacement := l.pieces(ir.Zero(ir.I128)), l.pieces(ir.Zero(ir.I128))
	if inst.Opcode() == ir.OpCmpXchg {
		expected, replacement = l.pieces(inst.Operand(1)), l.pieces(inst.Operand(2))
	}
	outcome := l.internal(CmpXchgPair, ir.StructType(ir.I64, ir.I64, ir.I1),
		inst.Pointer(), expected[0], expected[1], replacement[0], replacement[1])
	old := l.compose(ir.I128, l.readPart(outcome, 0, ir.I64), l.readPart(outcome, 1, ir.I64))
	if inst.Opcode() == ir.OpLoad {
		l.replace(inst, old)
	} else {
		l.define(inst, old, l.readPart(outcome, 2, ir.I1))
	}
}

// memoryOrder returns C's number for an ordering.
func (l *Legalizer) memoryOrder(o ir.Ordering) *ir.Value {
	if o <= ir.Monotonic {
		return ir.Zero(ir.I32)
	}
	return l.b.Int(ir.I32, int64(o-ir.Acquire)+2)
}

// atomicByLibrary calls libatomic's functions for any size, which take their values in memory.
func (l *Legalizer) atomicByLibrary(inst *ir.Instruction, t *ir.Type) {
	size, order, value := l.sizeOf(t), l.memoryOrder(inst.Ordering()), l.slot(t)
	switch inst.Opcode() {
	case ir.OpLoad:
		l.library("__atomic_load", ir.Void, size, inst.Pointer(), value, order)
		l.replace(inst, l.b.Load(t, value))
	case ir.OpStore:
		l.b.Store(inst.Operand(0), value)
		l.library("__atomic_store", ir.Void, size, inst.Pointer(), value, order)
		l.erase(inst)
	default:
		replacement := l.slot(t)
		l.b.Store(inst.Operand(1), value)
		l.b.Store(inst.Operand(2), replacement)
		success := l.library("__atomic_compare_exchange", ir.I1, size, inst.Pointer(), value, replacement,
			order, l.memoryOrder(inst.FailureOrdering()))
		l.define(inst, l.b.Load(t, value), success)
	}
}
