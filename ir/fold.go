package ir

import (
	"math/big"
	"slices"
)

// Fold returns the constant that the instruction computes from constant operands, or nil. It changes nothing,
// and needs the instruction to be well typed.
//
// It folds arithmetic, comparisons, casts, selects, operations on vectors and aggregates, addresses, and the
// integer intrinsics. What is undefined, such as division by zero, gives poison. It leaves alone arithmetic on
// undef and on the addresses of globals. Of floats wider than double, it folds only the basic operations on zero and normal numbers.
func (inst *Instruction) Fold() *Value {
	if len(inst.ops) == 0 || !inst.ops[0].value.IsConstant() {
		return nil
	}
	return inst.foldConstants()
}

func (inst *Instruction) foldConstants() *Value {
	n := len(inst.ops)
	if inst.op == OpCall {
		n = inst.NumArgs()
	} else if result := inst.foldWords(); result != nil {
		return result
	}
	if n == 0 || slices.ContainsFunc(inst.ops[:n], func(u Use) bool { return !u.value.IsConstant() }) {
		return nil
	}
	args := make([]*Value, n)
	for i := range args {
		args[i] = inst.ops[i].value
	}
	switch op := inst.op; {
	case op == OpGetElementPtr:
		return inst.foldAddress()
	case op == OpBitCast:
		return foldBitCast(args[0], inst.typ, inst.body.Layout())
	case op == OpFreeze:
		return foldFreeze(args[0])
	case op == OpSelect && !args[0].typ.IsVector():
		return foldSelect(args[0], args[1], args[2])
	case op >= OpExtractElement && op <= OpInsertValue:
		return inst.foldMembers(args)
	case op >= OpFNeg && op <= OpAddrSpaceCast, op == OpICmp, op == OpFCmp, op == OpSelect, op == OpCall && inst.Intrinsic().isArithmetic():
		return inst.foldLanes(args)
	}
	return nil
}

// Layout returns the data layout of the body's module, or that of x86-64 if it has none.
func (b *Body) Layout() *DataLayout {
	if m := b.Module(); m != nil {
		return m.Layout
	}
	return architectureLayouts.Get()[x86_64]
}

// maxFoldedMembers bounds the aggregates that folding spells out, since each step copies them.
const maxFoldedMembers = 1024

// members returns the elements of a constant vector or aggregate, or nil.
func members(v *Value) []*Value {
	if v.kind == KindExpr || v.typ.kind == TypeScalableVector || v.typ.Len() > maxFoldedMembers {
		return nil
	}
	list := make([]*Value, v.typ.Len())
	for i := range list {
		list[i] = v.AsConstant().Element(i)
	}
	return list
}

// compose returns the constant with these elements in its shortest form, or nil if any is nil.
func compose(t *Type, elements []*Value) *Value {
	all := func(test func(*Value) bool) bool {
		return !slices.ContainsFunc(elements, func(v *Value) bool { return !test(v) })
	}
	switch {
	case slices.Contains(elements, nil):
		return nil
	case all((*Value).IsZero):
		return Zero(t)
	case all(func(v *Value) bool { return v.kind == KindPoison }):
		return Poison(t)
	case t.IsVector() && all(func(v *Value) bool { return SameValue(v, elements[0]) }) && !elements[0].IsUndefOrPoison():
		return ConstSplat(t, elements[0])
	}
	return ConstAggregate(t, elements...)
}

func (inst *Instruction) foldLanes(args []*Value) *Value {
	t := inst.typ
	if !t.IsVector() {
		if slices.ContainsFunc(args, func(v *Value) bool { return v.typ.IsVector() }) {
			return nil
		}
		return inst.foldScalar(t, args)
	}
	if t.kind != TypeVector || t.Len() > maxFoldedMembers || slices.ContainsFunc(args, func(v *Value) bool { return v.kind == KindExpr }) {
		return nil
	}
	lanes, scalars := make([]*Value, t.Len()), slices.Clone(args)
	for lane := range lanes {
		for i, arg := range args {
			if arg.typ.IsVector() && sameShape(arg.typ, t) {
				scalars[i] = arg.AsConstant().Element(lane)
			}
		}
		lanes[lane] = inst.foldScalar(t.elem, scalars)
	}
	return compose(t, lanes)
}

func (inst *Instruction) foldScalar(t *Type, args []*Value) *Value {
	op, x, y := inst.op, args[0], args[len(args)-1]
	switch {
	case op == OpSelect:
		return foldSelect(x, args[1], y)
	case op == OpCall:
		return foldIntrinsic(inst.Intrinsic(), t, args)
	case x.kind == KindPoison || y.kind == KindPoison:
		return Poison(t)
	case x.kind == KindUndef || y.kind == KindUndef:
		return nil
	case x.typ.IsPointer() || t.IsPointer():
		return inst.foldPointers(t, x, y)
	case x.kind == KindFloat && y.kind == KindFloat:
		return inst.foldFloats(t, x, y)
	case x.kind != KindInt || y.kind != KindInt:
		return nil
	}
	a, b := x.AsConstant(), y.AsConstant()
	switch op {
	case OpICmp:
		if inst.Predicate().IsSigned() {
			return ConstBool(inst.Predicate().holds(a.BigInt().Cmp(b.BigInt())))
		}
		return ConstBool(inst.Predicate().holds(a.BigUint().Cmp(b.BigUint())))
	case OpTrunc, OpZExt:
		return ConstBigInt(t, a.BigUint())
	case OpSExt:
		return ConstBigInt(t, a.BigInt())
	case OpUIToFP:
		return roundInteger(t, a.BigUint())
	case OpSIToFP:
		return roundInteger(t, a.BigInt())
	}
	return foldIntegers(op, a, b)
}

// holds reports whether an integer predicate is true of operands whose comparison has this sign.
func (p Predicate) holds(sign int) bool {
	switch p = p.Unsigned(); {
	case sign < 0:
		return p == IntNE || p == IntULT || p == IntULE
	case sign > 0:
		return p == IntNE || p == IntUGT || p == IntUGE
	}
	return p == IntEQ || p == IntULE || p == IntUGE
}

func foldIntegers(op Opcode, x, y *Constant) *Value {
	t, a, b := x.typ, x.BigUint(), y.BigUint()
	if op == OpSDiv || op == OpSRem {
		a, b = x.BigInt(), y.BigInt()
	}
	switch op {
	case OpAdd:
		a.Add(a, b)
	case OpSub:
		a.Sub(a, b)
	case OpMul:
		a.Mul(a, b)
	case OpAnd:
		a.And(a, b)
	case OpOr:
		a.Or(a, b)
	case OpXor:
		a.Xor(a, b)
	case OpShl, OpLShr, OpAShr:
		switch n, ok := y.UintValue(); {
		case !ok || n >= uint64(t.bits):
			return Poison(t)
		case op == OpShl:
			a.Lsh(a, uint(n))
		case op == OpLShr:
			a.Rsh(a, uint(n))
		default:
			a.Rsh(x.BigInt(), uint(n))
		}
	default:
		if b.Sign() == 0 {
			return Poison(t)
		}
		_, remainder := a.QuoRem(a, b, new(big.Int))
		if b.Sign() < 0 && !fitsInteger(a, t, true) {
			return Poison(t)
		} else if op == OpURem || op == OpSRem {
			a = remainder
		}
	}
	return ConstBigInt(t, a)
}

func fitsInteger(x *big.Int, t *Type, signed bool) bool {
	switch {
	case !signed:
		return x.Sign() >= 0 && x.BitLen() <= int(t.bits)
	case x.Sign() < 0:
		x = new(big.Int).Not(x)
	}
	return x.BitLen() < int(t.bits)
}

func foldSelect(condition, ifTrue, ifFalse *Value) *Value {
	switch {
	case condition.kind == KindPoison:
		return Poison(ifTrue.typ)
	case condition.kind != KindInt:
		return nil
	case condition.IsZero():
		return ifFalse
	}
	return ifTrue
}

func foldFreeze(x *Value) *Value {
	switch {
	case x.IsUndefOrPoison() && x.typ.kind != TypeTarget:
		return Zero(x.typ)
	case x.kind == KindAggregate || x.kind == KindSplat:
		elements := members(x)
		for i, element := range elements {
			elements[i] = foldFreeze(element)
		}
		if elements != nil {
			return compose(x.typ, elements)
		}
	case x.kind < KindAggregate && !x.IsUndefOrPoison():
		return x
	}
	return nil
}

func (inst *Instruction) foldMembers(args []*Value) *Value {
	whole, last := args[0], args[len(args)-1]
	switch inst.op {
	case OpExtractValue:
		for _, i := range inst.Indices() {
			if whole != nil {
				whole = whole.AsConstant().Element(int(i))
			}
		}
		return whole
	case OpInsertValue:
		return withMember(whole, last, inst.Indices())
	case OpShuffleVector:
		x, y := members(whole), members(last)
		if x == nil || y == nil {
			return nil
		}
		choices, lanes := slices.Concat([]*Value{Poison(whole.typ.elem)}, x, y), make([]*Value, inst.typ.Len())
		for i, from := range inst.Mask() {
			lanes[i] = choices[from+1]
		}
		return compose(inst.typ, lanes)
	}
	switch index, ok := last.UintValue(); {
	case !ok || whole.typ.kind != TypeVector:
		return nil
	case index >= uint64(whole.typ.Len()):
		return Poison(inst.typ)
	case inst.op == OpExtractElement:
		return whole.AsConstant().Element(int(index))
	default:
		return withMember(whole, args[1], []int32{int32(index)})
	}
}

func withMember(whole, member *Value, path []int32) *Value {
	if len(path) == 0 {
		return member
	}
	elements := members(whole)
	if elements == nil {
		return nil
	}
	elements[path[0]] = withMember(elements[path[0]], member, path[1:])
	return compose(whole.typ, elements)
}

func foldBitCast(x *Value, t *Type, layout *DataLayout) *Value {
	from := []*Value{x}
	switch {
	case x.typ == t:
		return x
	case x.kind == KindPoison:
		return Poison(t)
	case t.Bits() == 0 || t.Len() > maxFoldedMembers || t == X86AMX || t == PPCFP128 || x.typ == PPCFP128:
		return nil
	case x.typ.IsVector():
		if from = members(x); from == nil {
			return nil
		}
	}
	if !layout.bigEndian {
		slices.Reverse(from)
	}
	all := new(big.Int)
	for _, lane := range from {
		if lane.kind != KindInt && lane.kind != KindFloat {
			return nil
		}
		all.Or(all.Lsh(all, uint(lane.typ.bits)), lane.AsConstant().BigUint())
	}
	if !t.IsVector() {
		return ConstBigInt(t, all)
	}
	to := make([]*Value, t.Len())
	for i := range to {
		to[i] = ConstBigInt(t.elem, all)
		all.Rsh(all, uint(t.elem.bits))
	}
	if layout.bigEndian {
		slices.Reverse(to)
	}
	return compose(t, to)
}

// foldAddress makes one offset from a base, so that no chain of instructions gives a deep constant.
func (inst *Instruction) foldAddress() *Value {
	layout, flags := inst.body.Layout(), FlagInBounds
	var offset int64
	base := inst.strip(stripRule{gep: func(gep operator) bool {
		step, ok := gep.constantOffset(layout)
		if ok {
			offset, flags = offset+step, flags&gep.flags
		}
		return ok
	}})
	switch {
	case !base.IsConstant():
		return nil
	case offset == 0 || base.kind == KindPoison:
		return base
	}
	return ConstGEP(I8, flags, base, ConstInt(IntType(layout.IndexBits(base.typ.AddrSpace())), offset))
}

func (inst *Instruction) foldPointers(t *Type, x, y *Value) *Value {
	layout := inst.body.Layout()
	switch inst.op {
	case OpIntToPtr:
		if x.IsZero() {
			return Zero(t)
		} else if x.kind == KindInt {
			return ConstExpr(OpIntToPtr, t, 0, x)
		}
	case OpPtrToInt:
		base, offset := x.StripAndAccumulateConstantOffsets(layout, true)
		if base.kind == KindNull && offset >= 0 {
			return ConstInt(t, offset)
		} else if base.AsGlobal() != nil && int(t.bits) == layout.PointerBits(x.typ.AddrSpace()) {
			return ConstExpr(OpPtrToInt, t, 0, x)
		}
	case OpAddrSpaceCast:
		if x.AsGlobal() != nil {
			return ConstExpr(OpAddrSpaceCast, t, 0, x)
		}
	case OpICmp:
		if SameValue(x, y) {
			return ConstBool(inst.Predicate().holds(0))
		}
		if x.kind == KindNull {
			x, y = y, x
		}
		if g := x.AsGlobal(); g != nil && y.kind == KindNull && inst.Predicate().IsEquality() && inst.cannotBeNull(g) {
			return ConstBool(inst.Predicate() == IntNE)
		}
	}
	return nil
}

func (inst *Instruction) cannotBeNull(g *Global) bool {
	return (g.kind == KindVariable || g.kind == KindFunction) && g.Linkage != LinkageExternWeak && g.typ == Ptr &&
		g.Metadata("absolute_symbol") == nil && !inst.body.function.Attributes.Has(AttrNullPointerIsValid)
}
