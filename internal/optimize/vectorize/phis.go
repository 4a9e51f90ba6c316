package vectorize

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis/evolution"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// A carry is a scalar that each new loop hands on to the next, and the last to the old loop or the exit.
type carry struct {
	// phi is the header's phi that starts from it, or nil. result is the value that it is, as a loop ends.
	phi    *node
	result *ir.Value
	combiner
}

// A combiner says how the lanes of a reduction become one value.
type combiner struct {
	// reduce is the llvm.vector.reduce intrinsic, and op the operation if it is not a minimum or a maximum.
	reduce ir.Intrinsic
	op     ir.Opcode
	flags  ir.Flags
	// assigned is set for a variable that is only ever given one value: an invariant, or a rising induction variable.
	assigned *ir.Value
}

func (v *Loops) classifyPhis() obstacle {
	v.carried = v.carried[:0]
	v.a.Assume(false) // what is only data may well wrap
	for i := range v.nodes {
		n := &v.nodes[i]
		if t := n.inst.Type(); t.IsPointer() || t.IsInt() && t != ir.I1 {
			n.affine, n.isAffine = v.a.Of(n.inst.AsValue(), evolution.Wrapping)
		}
		if op := n.inst.Opcode(); n.isAffine && (op == ir.OpPhi || op.IsCast() && n.inst.Type().IsInt()) {
			n.role = induction
		}
	}
	v.a.Assume(true)
	for phi := range v.l.Header.Phis() {
		n := v.nodeOf(phi.AsValue())
		if n.role == induction {
			continue
		}
		c := carry{phi: n, result: phi.IncomingFor(v.l.Latch)}
		v.follow(n)
		if last := v.nodeOf(c.result); last == nil || !slices.Contains(v.work, last) {
			n.role = recurrence
		} else if why := v.matchReduction(&c); why != "" {
			return why
		}
		v.carried = append(v.carried, c)
	}
	for i := range v.nodes {
		n := &v.nodes[i]
		switch {
		case !n.escapes || n.isAffine || v.carryOf(n.inst.AsValue()) >= 0:
		case n.chain != nil:
			v.needsScalar = true
		default:
			v.carried = append(v.carried, carry{result: n.inst.AsValue()})
		}
	}
	return ""
}

// carryOf returns the index of the carry that is a value as a loop ends, or -1.
func (v *Loops) carryOf(result *ir.Value) int {
	return slices.IndexFunc(v.carried, func(c carry) bool { return c.result == result })
}

// follow lists in v.work a phi and all that depends on it within an iteration.
func (v *Loops) follow(phi *node) {
	v.work = append(v.work[:0], phi)
	for i := 0; i < len(v.work); i++ {
		for use := v.work[i].inst.FirstUse(); use != nil; use = use.Next() {
			if user := v.nodeOf(use.User().AsValue()); user != nil && user.visit == unvisited && !v.isHeaderPhi(user) {
				user.visit, v.work = visited, append(v.work, user)
			}
		}
	}
	for _, n := range v.work {
		n.visit = unvisited
	}
}

func (v *Loops) isHeaderPhi(n *node) bool {
	return n.inst.Opcode() == ir.OpPhi && n.inst.Block() == v.l.Header
}

// matchReduction checks that each value in v.work is the phi combined with something else, always in the same way.
func (v *Loops) matchReduction(c *carry) obstacle {
	const carried = "a value is carried from one iteration to the next, and is not a reduction"
	for _, n := range v.work {
		if n.chain != nil {
			return carried
		}
		n.chain = c.phi
	}
	c.phi.role, c.flags = reduction, ir.FlagFast
	inChain := func(x *ir.Value) bool { return v.nodeOf(x) != nil && v.nodeOf(x).chain == c.phi }
	resizes, compares := false, false
	for _, n := range v.work {
		for use := n.inst.FirstUse(); use != nil; use = use.Next() {
			if user := use.User().AsInstruction(); v.l.Contains(user.Block()) && !inChain(user.AsValue()) && user.Intrinsic() != ir.IntrinsicAssume {
				return carried
			}
		}
		inst := n.inst
		switch op := inst.Opcode(); {
		case n == c.phi || op == ir.OpFCmp && inst.HasOneUse() && extremeOf(inst.FirstUse().User().AsInstruction()) != ir.NotIntrinsic:
		case op == ir.OpZExt || op == ir.OpSExt || op == ir.OpTrunc:
			if resizes = true; inst.Type().Bits() < c.result.Type().Bits() {
				return carried
			}
		case op == ir.OpPhi || op == ir.OpSelect && !inChain(inst.Condition()):
			for i, x := range inst.Operands() {
				if inChain(x) || op == ir.OpSelect && i == 0 {
					continue
				} else if c.assigned != nil && !ir.SameValue(c.assigned, x) {
					return carried
				}
				c.assigned = x
			}
		default:
			step, ok := combinerOf(inst, inChain)
			if !ok || c.reduce != ir.NotIntrinsic && c.reduce != step.reduce {
				return carried
			}
			c.reduce, c.op, c.flags = step.reduce, step.op, c.flags&step.flags
			compares = compares || op == ir.OpSelect
		}
	}
	switch {
	case resizes && c.op == ir.OpInvalid, c.assigned == nil == (c.reduce == ir.NotIntrinsic), c.assigned != nil && !v.canFindAssigned(c.assigned):
		return carried
	case (c.op == ir.OpFAdd || c.op == ir.OpFMul) && !c.flags.Has(ir.FlagReassoc):
		return "reordering its floating-point reduction needs the reassoc flag"
	case compares && !c.flags.Has(ir.FlagNNaN|ir.FlagNSZ):
		return "reordering its floating-point minimum or maximum needs the nnan and nsz flags"
	}
	return ""
}

// canFindAssigned reports whether the lanes of a variable show which was given x last.
func (v *Loops) canFindAssigned(x *ir.Value) bool {
	if !v.l.Defines(x) {
		return !x.Type().IsFloat() && !x.IsUndefOrPoison()
	}
	rising, ok := v.a.Of(x, evolution.Signed)
	return ok && x.Type().IsInt() && v.a.IsNonNegative(evolution.Affine{Start: rising.Step}) && v.a.IsNonNegative(rising)
}

// combinerOf returns how inst combines one value of a reduction with others.
func combinerOf(inst *ir.Instruction, inChain func(*ir.Value) bool) (c combiner, ok bool) {
	links, at := 0, 0
	for i, x := range inst.Operands() {
		if inChain(x) && (inst.Opcode() != ir.OpSelect || i > 0) {
			links, at = links+1, i
		}
	}
	c, ok = combiner{op: inst.Opcode(), flags: inst.Flags() & ir.FlagFast}, links == 1
	switch c.op {
	case ir.OpSub:
		c.op, ok = ir.OpAdd, ok && at == 0
	case ir.OpFSub:
		c.op, ok = ir.OpFAdd, ok && at == 0
	case ir.OpSelect:
		c.op, c.reduce = ir.OpInvalid, extremeOf(inst)
		if test := inst.Condition().AsInstruction(); test != nil {
			c.flags |= test.Flags() & ir.FlagFast
		}
	case ir.OpCall:
		if c.op, c.reduce = ir.OpInvalid, reductionOfIntrinsic(inst.Intrinsic()); inst.Intrinsic() == ir.IntrinsicFMulAdd || inst.Intrinsic() == ir.IntrinsicFMA {
			c.op, ok = ir.OpFAdd, ok && at == 2
		}
	}
	if c.op != ir.OpInvalid {
		c.reduce = reductionOf(c.op)
	}
	return c, ok && c.reduce != ir.NotIntrinsic
}

// reductionOf returns the intrinsic that combines all lanes with an operation, if there is one.
func reductionOf(op ir.Opcode) ir.Intrinsic {
	return [ir.NumOpcodes]ir.Intrinsic{
		ir.OpAdd: ir.IntrinsicVectorReduceAdd, ir.OpMul: ir.IntrinsicVectorReduceMul, ir.OpAnd: ir.IntrinsicVectorReduceAnd,
		ir.OpOr: ir.IntrinsicVectorReduceOr, ir.OpXor: ir.IntrinsicVectorReduceXor,
		ir.OpFAdd: ir.IntrinsicVectorReduceFAdd, ir.OpFMul: ir.IntrinsicVectorReduceFMul,
	}[op]
}

func reductionOfIntrinsic(id ir.Intrinsic) ir.Intrinsic {
	switch id {
	case ir.IntrinsicSMax:
		return ir.IntrinsicVectorReduceSMax
	case ir.IntrinsicSMin:
		return ir.IntrinsicVectorReduceSMin
	case ir.IntrinsicUMax:
		return ir.IntrinsicVectorReduceUMax
	case ir.IntrinsicUMin:
		return ir.IntrinsicVectorReduceUMin
	case ir.IntrinsicMaxNum:
		return ir.IntrinsicVectorReduceFMax
	case ir.IntrinsicMinNum:
		return ir.IntrinsicVectorReduceFMin
	case ir.IntrinsicMaximum:
		return ir.IntrinsicVectorReduceFMaximum
	case ir.IntrinsicMinimum:
		return ir.IntrinsicVectorReduceFMinimum
	}
	return ir.NotIntrinsic
}

// extremeOf returns the reduction for a select that takes the lesser or the greater of the two floats that it compares.
func extremeOf(choice *ir.Instruction) ir.Intrinsic {
	if choice.Opcode() != ir.OpSelect || edit.Made(choice.Condition(), ir.OpFCmp) == nil {
		return ir.NotIntrinsic
	}
	test := choice.Condition().AsInstruction()
	p := test.Predicate()
	if test.Operand(0) == choice.Operand(2) && test.Operand(1) == choice.Operand(1) {
		p = p.Swapped()
	} else if test.Operand(0) != choice.Operand(1) || test.Operand(1) != choice.Operand(2) {
		return ir.NotIntrinsic
	}
	switch p & ir.FloatONE {
	case ir.FloatOLT:
		return ir.IntrinsicVectorReduceFMin
	case ir.FloatOGT:
		return ir.IntrinsicVectorReduceFMax
	}
	return ir.NotIntrinsic
}

// identity returns the value that an operation leaves others unchanged with.
func identity(op ir.Opcode, t *ir.Type) *ir.Value {
	switch op {
	case ir.OpMul:
		return ir.ConstInt(t, 1)
	case ir.OpAnd:
		return ir.ConstInt(t, -1)
	case ir.OpFMul:
		return ir.ConstFloat(t, 1)
	case ir.OpFAdd:
		return ir.ConstFloatBits(t, 1<<(t.Scalar().Bits()-1), 0)
	}
	return ir.Zero(t)
}

// reduceLanes emits the combination of all the lanes of x, and of start if the combiner has an operation.
func reduceLanes(f *edit.Function, c *combiner, x, start *ir.Value) *ir.Value {
	t := x.Type().Elem()
	var result *ir.Value
	if c.op == ir.OpFAdd || c.op == ir.OpFMul {
		result = f.Intrinsic(c.reduce, []*ir.Type{x.Type()}, t, start, x)
	} else {
		result = f.Intrinsic(c.reduce, []*ir.Type{x.Type()}, t, x)
	}
	if inst := result.AsInstruction(); t.IsFloat() && inst != nil {
		inst.SetFlags(c.flags)
	} else if t.IsInt() && c.op != ir.OpInvalid && !ir.SameValue(start, identity(c.op, t)) {
		return f.B.Binary(c.op, result, start)
	}
	return result
}

type visitState uint8

const (
	unvisited visitState = iota
	visiting
	visited
)

// orderRecurrences checks that each access comes after those that it needs. Through a recurrence, it may need a later one.
func (v *Loops) orderRecurrences() obstacle {
	if !slices.ContainsFunc(v.carried, func(c carry) bool { return c.phi != nil && c.phi.role == recurrence }) {
		return ""
	}
	for i := range v.nodes {
		if n := &v.nodes[i]; !v.findReady(n) {
			return "a value is carried from one iteration to the next, and is needed before it is made"
		}
	}
	return ""
}

func (v *Loops) findReady(n *node) bool {
	if n.visit != unvisited {
		return n.visit == visited
	}
	n.visit, n.ready = visiting, -1
	need := func(x *ir.Value) bool {
		other := v.nodeOf(x)
		if other == nil || other.isAffine || !v.findReady(other) {
			return other == nil || other.isAffine
		}
		n.ready = max(n.ready, other.ready)
		return true
	}
	if n.role != reduction {
		for _, x := range n.inst.Operands() {
			if !need(x) {
				return false
			}
		}
		// It may need the condition of any branch before it.
		for _, block := range v.l.Blocks[:v.l.Place(n.inst.Block())] {
			if (n.inst.Opcode() == ir.OpPhi || !v.l.AlwaysRuns(n.inst.Block())) && v.forks(block) && !need(block.Last().Condition()) {
				return false
			}
		}
	}
	if n.visit = visited; n.access != nil {
		if n.ready >= n.access.position {
			return false
		}
		n.ready = n.access.position
	}
	return true
}

// forks reports whether a block chooses between ways through the loop.
func (v *Loops) forks(block *ir.Block) bool {
	_, exits := v.l.ExitTest(block)
	return block.Last().NumSuccessors() > 1 && !exits
}
