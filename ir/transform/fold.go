package transform

import "github.com/lathe-ir/lathe/ir"

// FoldConstants replaces each instruction that must equal a constant or an earlier value: operations on
// constants, loads from constant variables, identities such as x+0 and x-x, and phis and selects with one answer.
// It makes no instructions, leaves the branches as they are, and ends by removing dead code.
func FoldConstants(body *ir.Body) bool {
	dominators := ir.NewDominatorTree(body)
	waiting := make([]bool, body.NumValues())
	var queue []*ir.Instruction
	for block := range dominators.ReversePostorder() {
		for inst := range block.Instructions() {
			waiting[inst.ID()], queue = true, append(queue, inst)
		}
	}
	changed := false
	for i := 0; i < len(queue); i++ {
		inst := queue[i]
		waiting[inst.ID()] = false
		simpler := simplify(inst)
		if simpler == nil {
			continue
		}
		for use := range inst.Uses() {
			// Unreachable code may define a value by itself.
			if user := use.User().AsInstruction(); user != inst && !waiting[user.ID()] && user.Block() != nil && dominators.IsReachable(user.Block()) {
				waiting[user.ID()], queue = true, append(queue, user)
			}
		}
		replace(inst, simpler)
		changed = true
	}
	return RemoveDeadCode(body) || changed
}

// simplify returns a value that a reachable instruction must equal, or nil.
func simplify(inst *ir.Instruction) *ir.Value {
	if constant := inst.Fold(); constant != nil {
		return constant
	}
	switch op := inst.Opcode(); {
	case op.IsBinary():
		return simplifyBinary(op, inst.Operand(0), inst.Operand(1))
	case op.IsCast():
		return simplifyCast(inst)
	case op == ir.OpPhi:
		return soleIncoming(inst)
	case op == ir.OpICmp:
		return simplifyCompare(inst)
	case op == ir.OpSelect:
		return simplifySelect(inst.Condition(), inst.Operand(1), inst.Operand(2))
	case op == ir.OpLoad:
		return loadedConstant(inst)
	case op == ir.OpExtractValue:
		return insertedMember(inst)
	case op == ir.OpGetElementPtr:
		for i, index := range inst.Operands() {
			if i > 0 && !index.IsZero() {
				return nil
			}
		}
		if inst.Type() == inst.Pointer().Type() {
			return inst.Pointer()
		}
	}
	return nil
}

// soleIncoming returns the one value, other than itself, that a reachable phi takes, or nil.
func soleIncoming(phi *ir.Instruction) (sole *ir.Value) {
	for _, v := range phi.Operands() {
		switch {
		case v == phi.AsValue():
		case sole == nil:
			sole = v
		case !ir.SameValue(sole, v):
			return nil
		}
	}
	return sole
}

// isInt reports whether v is the integer n, or has it in every lane.
func isInt(v *ir.Value, n int64) bool {
	if splat := v.SplatValue(); splat != nil {
		v = splat
	}
	x, ok := v.IntValue()
	return ok && x == n
}

func simplifyBinary(op ir.Opcode, x, y *ir.Value) *ir.Value {
	if op.IsCommutative() && x.IsConstant() {
		x, y = y, x
	}
	zero, absorbed, same := false, false, false
	switch op {
	case ir.OpAdd:
		same = y.IsZero()
	case ir.OpSub, ir.OpXor:
		zero, same = x == y, y.IsZero()
	case ir.OpMul:
		zero, same = y.IsZero(), isInt(y, 1)
	case ir.OpUDiv, ir.OpSDiv:
		same = x.IsZero() || isInt(y, 1)
	case ir.OpURem, ir.OpSRem:
		zero = x == y || x.IsZero() || isInt(y, 1)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		same = x.IsZero() || y.IsZero()
	case ir.OpAnd:
		zero, same = y.IsZero(), x == y || isInt(y, -1)
	case ir.OpOr:
		absorbed, same = isInt(y, -1), x == y || y.IsZero()
	}
	switch {
	case zero:
		return ir.Zero(x.Type())
	case absorbed:
		return y
	case same:
		return x
	}
	return nil
}

// madeBy returns the first operand of v if v is an instruction with that opcode, or nil.
func madeBy(v *ir.Value, op ir.Opcode) *ir.Value {
	if inst := v.AsInstruction(); inst != nil && inst.Opcode() == op {
		return inst.Operand(0)
	}
	return nil
}

func simplifyCast(cast *ir.Instruction) *ir.Value {
	x := cast.Operand(0)
	var candidates [2]*ir.Value
	switch cast.Opcode() {
	case ir.OpBitCast:
		candidates = [2]*ir.Value{x, madeBy(x, ir.OpBitCast)}
	case ir.OpTrunc:
		candidates = [2]*ir.Value{madeBy(x, ir.OpZExt), madeBy(x, ir.OpSExt)}
	}
	for _, v := range candidates {
		if v != nil && v.Type() == cast.Type() {
			return v
		}
	}
	return nil
}

func simplifyCompare(compare *ir.Instruction) *ir.Value {
	p, x, y := compare.Predicate().Unsigned(), compare.Operand(0), compare.Operand(1)
	if x == y && (p == ir.IntEQ || p == ir.IntULE || p == ir.IntUGE) {
		return ir.ConstInt(compare.Type(), 1)
	} else if x == y {
		return ir.Zero(compare.Type())
	}
	if widened := madeBy(x, ir.OpZExt); widened != nil {
		x = widened
	}
	if p == ir.IntNE && y.IsZero() && x.Type() == compare.Type() {
		return x
	}
	return nil
}

func simplifySelect(condition, ifTrue, ifFalse *ir.Value) *ir.Value {
	switch {
	case condition.IsZero():
		return ifFalse
	case isInt(condition, -1) || ir.SameValue(ifTrue, ifFalse):
		return ifTrue
	case condition.Type() == ifTrue.Type() && isInt(ifTrue, -1) && ifFalse.IsZero():
		return condition
	}
	return nil
}

// insertedMember returns the value that an insertvalue put where an extractvalue reads, or nil.
func insertedMember(extract *ir.Instruction) *ir.Value {
	const reach = 16
	from, path := extract.Operand(0).AsInstruction(), extract.Indices()
	for range reach {
		switch {
		case from == nil || from.Opcode() != ir.OpInsertValue:
			return nil
		case from.Indices()[0] != path[0]:
			from = from.Operand(0).AsInstruction()
		case len(path) == 1 && len(from.Indices()) == 1:
			return from.Operand(1)
		default:
			return nil
		}
	}
	return nil
}

// loadedConstant returns the member of a constant variable's initialiser that a load reads, or nil.
func loadedConstant(load *ir.Instruction) *ir.Value {
	if !load.Pointer().IsConstant() || load.MayHaveSideEffects() {
		return nil
	}
	layout := load.Body().Layout()
	base, offset := load.Pointer().StripAndAccumulateConstantOffsets(layout, true)
	g := base.AsVariable()
	if g == nil || !g.Immutable || g.ExternallyInitialized || g.IsInterposable() || g.Linkage == ir.LinkageAppending {
		return nil
	}
	for v := g.Initializer(); v != nil && offset >= 0 && offset < layout.AllocSize(v.Type()); {
		t, i := v.Type(), 0
		switch {
		case offset == 0 && t == load.Type():
			return v
		case t.IsArray():
			i = int(offset / layout.AllocSize(t.Elem()))
		case !t.IsStruct() || t.Len() == 0:
			return nil
		}
		for t.IsStruct() && i+1 < t.Len() && layout.FieldOffset(t, i+1) <= offset {
			i++
		}
		if i >= t.Len() {
			return nil
		}
		v, offset = v.AsConstant().Element(i), offset-layout.FieldOffset(t, i)
	}
	return nil
}
