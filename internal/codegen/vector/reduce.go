package vector

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// reductions rewrites the intrinsics that work across lanes.
type reductions struct{ *elements }

// IsPartialSum reports whether inst is a sound call of llvm.vector.partial.reduce.add, which adds each lane of its
// second argument to some lane of its first.
func IsPartialSum(inst *ir.Instruction) bool {
	if inst.Intrinsic() != ir.IntrinsicOther || inst.Callee().AsFunction().BaseName() != "llvm.vector.partial.reduce.add" || inst.NumArgs() != 2 {
		return false
	}
	sums, terms := inst.Type(), inst.Arg(1).Type()
	return sums.IsVector() && terms.IsVector() && inst.Arg(0).Type() == sums && sums.Elem().IsInt() && terms.Elem() == sums.Elem() && terms.Len()%sums.Len() == 0
}

// reduceStep does one step of a reduction, on scalars or vectors.
func (l *reductions) reduceStep(call *ir.Instruction, x, y *ir.Value) *ir.Value {
	opcodes := [...]ir.Opcode{ir.OpAdd, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor, 9: ir.OpFAdd, ir.OpFMul, 14: ir.OpInvalid}
	intrinsics := [...]ir.Intrinsic{
		5: ir.IntrinsicSMax, ir.IntrinsicSMin, ir.IntrinsicUMax, ir.IntrinsicUMin,
		11: ir.IntrinsicMaxNum, ir.IntrinsicMinNum, ir.IntrinsicMaximum, ir.IntrinsicMinimum,
	}
	kind := call.Intrinsic() - ir.IntrinsicVectorReduceAdd
	if op := opcodes[kind]; op != ir.OpInvalid {
		return l.B.Binary(op, x, y)
	}
	v := l.CallIntrinsic(intrinsics[kind], x.Type(), x, y)
	v.AsInstruction().SetFlags(call.Flags())
	return v
}

func (l *reductions) reduce(call *ir.Instruction) *ir.Value {
	v := call.Arg(call.NumArgs() - 1)
	t := v.Type()
	switch {
	case l.isMask(t):
		return l.reduceMask(call.Intrinsic(), v)
	case call.NumArgs() == 2 && !call.Flags().Has(ir.FlagReassoc):
		total := call.Arg(0)
		for i := range t.Len() {
			total = l.reduceStep(call, total, l.lane(v, i))
		}
		return total
	case call.NumArgs() == 2 && !isIdentity(call):
		return l.reduceStep(call, call.Arg(0), l.reduceAsTree(call, v))
	case call.Intrinsic() == ir.IntrinsicVectorReduceAdd && t.Elem() == ir.I8 && t.Len() >= 8 && l.isPacked(t) && l.sumsBytes() &&
		!l.selectsVector(rewrite.OperationOf(call), ir.I8, l.segmentOf(ir.I8)):
		sums := l.byteSums(l.lanesIn(v), l.lanesIn(ir.Zero(t)))
		return l.B.Trunc(l.reduceAsTree(call, l.vectorOrLane(sums)), ir.I8)
	}
	return l.reduceAsTree(call, v)
}

// isIdentity reports whether the start of a reduction of floats changes nothing.
func isIdentity(call *ir.Instruction) bool {
	start, ok := call.Arg(0).FloatValue()
	if call.Intrinsic() == ir.IntrinsicVectorReduceFMul {
		return ok && start == 1
	}
	return ok && start == 0 && (!call.Arg(0).IsZero() || call.Flags().Has(ir.FlagNSZ))
}

// vectorOrLane is vectorOf, but gives a lone lane as a vector of one.
func (l *reductions) vectorOrLane(s laneSet) *ir.Value {
	if s.n == 1 {
		return l.assemble(ir.VectorType(1, s.elem()), l.CopyOf([]*ir.Value{l.registerLane(s.regs[0], 0)}))
	}
	return l.vectorOf(s)
}

func (l *reductions) subvector(v *ir.Value, start, n int) *ir.Value {
	return l.rearrange(v, nil, n, func(i int) int { return start + i })
}

func (l *reductions) reduceAsTree(call *ir.Instruction, v *ir.Value) *ir.Value {
	n := v.Type().Len()
	if !isPowerOfTwo(n) {
		head := ceilPowerOfTwo(n) / 2
		return l.reduceStep(call, l.reduceAsTree(call, l.subvector(v, 0, head)), l.reduceAsTree(call, l.subvector(v, head, n-head)))
	}
	for ; n > 2; n /= 2 {
		if t := v.Type(); call.NumArgs() == 1 && l.Holds(t) && l.selectsVector(rewrite.OperationOf(call), t.Elem(), t) {
			return l.Settle(l.cloneWith(call, t.Elem(), v))
		}
		v = l.reduceStep(call, l.subvector(v, 0, n/2), l.subvector(v, n/2, n/2))
	}
	first := l.B.ExtractElement(v, l.index(0))
	switch {
	case n == 1:
		return first
	case l.isPacked(v.Type()) && first.Type().IsInt() && rewrite.WidthOf(v) < rewrite.WordBits:
		return l.B.ExtractElement(l.reduceStep(call, v, l.rearrange(v, nil, 2, func(int) int { return 1 })), l.index(0))
	}
	return l.reduceStep(call, first, l.B.ExtractElement(v, l.index(1)))
}

func (l *reductions) reduceMask(id ir.Intrinsic, mask *ir.Value) *ir.Value {
	all := l.B.BitCast(mask, ir.IntType(mask.Type().Len()))
	switch id {
	case ir.IntrinsicVectorReduceAdd, ir.IntrinsicVectorReduceXor:
		return l.B.Trunc(l.CallIntrinsic(ir.IntrinsicCtpop, all.Type(), all), ir.I1)
	case ir.IntrinsicVectorReduceOr, ir.IntrinsicVectorReduceUMax, ir.IntrinsicVectorReduceSMin:
		return l.CompareWith(ir.IntNE, all, 0)
	}
	return l.CompareWith(ir.IntEQ, all, -1)
}

// namedShuffle rewrites an intrinsic that a shufflevector can do.
func (l *reductions) namedShuffle(call *ir.Instruction) *ir.Value {
	id, t, x, y := call.Intrinsic(), call.Type(), call.Arg(0), call.Operand(1)
	n := x.Type().Len()
	switch id {
	case ir.IntrinsicVectorReverse:
		return l.rearrange(x, nil, n, func(i int) int { return n - 1 - i })
	case ir.IntrinsicVectorInterleave2:
		return l.rearrange(x, y, 2*n, func(i int) int { return i/2 + i%2*n })
	case ir.IntrinsicVectorDeinterleave2:
		return l.Compose(t, l.rearrange(x, nil, n/2, func(i int) int { return 2 * i }),
			l.rearrange(x, nil, n/2, func(i int) int { return 2*i + 1 }))
	}
	offset, known := call.Arg(call.NumArgs() - 1).IntValue()
	if !known {
		l.Fail("%s is supported only with a constant offset", id)
	}
	start, length := int(offset), n
	switch {
	case id == ir.IntrinsicVectorExtract:
		length = t.Len()
	case id == ir.IntrinsicVectorInsert:
		length = y.Type().Len()
	case id == ir.IntrinsicVectorSpliceRight:
		start, length = n-start, 0
	case start < 0 && id == ir.IntrinsicVectorSplice:
		start, length = n+start, 0
	default:
		length = 0
	}
	switch {
	case start < 0 || start > n-length:
		return ir.Poison(t)
	case id == ir.IntrinsicVectorExtract:
		return l.subvector(x, start, length)
	case id != ir.IntrinsicVectorInsert:
		return l.rearrange(x, y, n, func(i int) int { return start + i })
	}
	inserted := func(i int) bool { return i >= start && i < start+length }
	placed := l.rearrange(y, nil, n, func(i int) int {
		if inserted(i) {
			return i - start
		}
		return -1
	})
	return l.rearrange(x, placed, n, func(i int) int {
		if inserted(i) {
			return n + i
		}
		return i
	})
}

// steps returns the vector of integers 0, 1, 2 and so on.
func (l *reductions) steps(t *ir.Type) *ir.Value {
	lanes := make([]*ir.Value, t.Len())
	for i := range lanes {
		lanes[i] = l.B.Int(t.Elem(), int64(i))
	}
	return ir.ConstAggregate(t, lanes...)
}

// laneCounting rewrites the intrinsics that count lanes.
func (l *reductions) laneCounting(call *ir.Instruction) *ir.Value {
	t := call.Type()
	if call.Intrinsic() == ir.IntrinsicStepVector {
		return l.steps(t)
	}
	x, y := call.Arg(0), call.Arg(1)
	switch call.Intrinsic() {
	case ir.IntrinsicGetActiveLaneMask:
		left := l.ZExt(l.CallIntrinsic(ir.IntrinsicUSubSat, x.Type(), y, x), ir.IntType(max(32, rewrite.WidthOf(x))))
		left = l.ZExt(l.CallIntrinsic(ir.IntrinsicUMin, left.Type(), left, l.Constant(left, int64(t.Len()))), ir.I32)
		return l.B.ICmp(ir.IntSLT, l.steps(withWidth(t, 32)), l.B.Splat(t.Len(), left))
	case ir.IntrinsicCttzElts:
		set := l.B.BitCast(l.CompareWith(ir.IntNE, x, 0), ir.IntType(x.Type().Len()))
		return l.ZExt(l.CallIntrinsic(ir.IntrinsicCttz, set.Type(), set, l.Boolean(false)), t)
	case ir.IntrinsicVectorExtractLastActive:
		last := call.Arg(2)
		for i := range x.Type().Len() {
			last = l.B.Select(l.lane(y, i), l.lane(x, i), last)
		}
		return last
	}
	if l.isRegister(t) && l.isPredicate(y.Type()) && l.selectsVector(rewrite.OperationOf(call), t, t) {
		return &call.Value
	}
	compressed, count := call.Arg(2), ir.Zero(ir.I32)
	for i := range t.Len() {
		on := l.lane(y, i)
		compressed = l.B.Select(on, l.B.InsertElement(compressed, l.lane(x, i), count), compressed)
		count = l.Add(count, l.ZExt(on, ir.I32))
	}
	return compressed
}
