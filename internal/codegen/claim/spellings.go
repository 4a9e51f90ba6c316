package claim

// Every spelling of an operation gives the same value wherever that is not poison, and touches the same memory.

import (
	"math"

	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/ir"
)

// spellingRounds is how many rules may be applied, one after another, to one operation.
const spellingRounds = 2

// spell returns the ways to write a term as an operation. The one that the IR has comes first.
func (c *Claimer) spell(t term) []term {
	first := len(c.spellings)
	if t = c.open(t); t.op != "" {
		c.offer(t)
	}
	for next, round := first, 0; round < spellingRounds; round++ {
		for end := len(c.spellings); next < end; next++ {
			c.respell(c.spellings[next])
		}
	}
	return c.spellings[first:]
}

func (c *Claimer) offer(t term) { c.spellings = append(c.spellings, t) }

func (c *Claimer) respell(t term) {
	switch {
	case pattern.IsComparison(t.op):
		c.respellComparison(t)
	case t.op == "select":
		c.respellSelect(t)
	case t.op == "shufflevector":
		c.respellShuffle(t)
	case t.op == "llvm.masked.gather" || t.op == "llvm.masked.scatter":
		c.respellIndexed(t)
	case len(t.operands) == 1:
		c.respellConversion(t)
	case len(t.operands) > 1:
		c.respellArithmetic(t)
		c.respellUnderMask(t, t.operands[0], t.operands[1])
		if isCommutative(t.op) {
			c.respellUnderMask(t, t.operands[1], t.operands[0])
		}
	}
}

func isCommutative(op string) bool {
	return op == "add" || op == "mul" || op == "and" || op == "or" || op == "xor" || op == "fadd" || op == "fmul"
}

// neighbours gives, for an ordering predicate, the equivalent one for a constant that differs by one: x < c is x <=
// c-1.
var neighbours = [ir.IntSLE + 1]struct {
	predicate ir.Predicate
	step      int64
}{
	ir.IntSLT: {ir.IntSLE, -1}, ir.IntSLE: {ir.IntSLT, 1}, ir.IntSGT: {ir.IntSGE, 1}, ir.IntSGE: {ir.IntSGT, -1},
	ir.IntULT: {ir.IntULE, -1}, ir.IntULE: {ir.IntULT, 1}, ir.IntUGT: {ir.IntUGE, 1}, ir.IntUGE: {ir.IntUGT, -1},
}

func (c *Claimer) respellComparison(t term) {
	p, x, y := t.predicate, t.operands[0], t.operands[1]
	c.offer(c.comparison(t, p.Swapped(), y, x))
	if n, ok := y.number(); ok && neighbours[p].step != 0 && y.typ.Scalar().IsInt() && y.typ.Scalar().Bits() > 1 && y.typ.Scalar().Bits() <= wordBits {
		// The constant must not wrap around.
		step, greatest := neighbours[p].step, int64(-1)
		if p.IsSigned() {
			greatest = math.MaxInt64 >> (wordBits - y.typ.Scalar().Bits())
		}
		if step > 0 && n != greatest || step < 0 && n != ^greatest {
			c.offer(c.comparison(t, neighbours[p].predicate, x, c.constant(y.typ, n+step)))
		}
	}
	if t.flags.Has(ir.FlagSameSign) && p >= ir.IntUGT && p <= ir.IntULE {
		c.offer(c.comparison(t, p+ir.IntSGT-ir.IntUGT, x, y))
	}
	// The inverse comparison may itself be built as an operand. It must not then be inverted again.
	if t.inst != nil && t.inst.ID() < c.firstNew {
		c.offer(c.as(t, "xor", c.comparison(term{typ: t.typ}, p.Inverse(), x, y), c.constant(t.typ, -1)))
	}
}

// not returns the opposite of a condition.
func (c *Claimer) not(condition term) term {
	switch t := c.open(condition); {
	case pattern.IsComparison(t.op):
		return c.comparison(t, t.predicate.Inverse(), t.operands[0], t.operands[1])
	case t.op == "xor" && t.operands[1].is(c.b.Int(t.typ, -1)):
		return t.operands[0]
	}
	return c.operation("xor", condition.typ, condition, c.constant(condition.typ, -1))
}

func (c *Claimer) respellSelect(t term) {
	condition, yes, no := t.operands[0], t.operands[1], t.operands[2]
	if t.typ == condition.typ && no.is(ir.Zero(t.typ)) {
		c.offer(c.as(t, "and", condition, yes))
	} else if t.typ == condition.typ && yes.is(c.b.Int(t.typ, -1)) {
		c.offer(c.as(t, "or", condition, no))
	}
	c.offer(c.as(t, "select", c.not(condition), no, yes))
	// select(m, a + b, a) is a + select(m, b, 0).
	work := c.open(yes)
	identity := c.identityOf(work)
	for i := 0; identity != nil && t.absorbed == nil && i < 2; i++ {
		if work.operands[i].is(no.value) && (i == 0 || isCommutative(work.op)) {
			spelling := c.as(t, work.op, no, c.operation("select", t.typ, condition, work.operands[1-i], leaf(identity)))
			spelling.absorbed = work.inst
			c.offer(spelling)
		}
	}
}

// identityOf returns the second operand with which an operation gives its first, or nil.
func (c *Claimer) identityOf(t term) *ir.Value {
	switch t.op {
	case "add", "sub", "or", "xor", "shl", "lshr", "ashr", "fsub":
		return ir.Zero(t.typ)
	case "and":
		return c.b.Int(t.typ, -1)
	case "mul":
		return c.b.Int(t.typ, 1)
	case "fadd":
		return ir.ConstFloat(t.typ, math.Copysign(0, -1))
	case "fmul":
		return ir.ConstFloat(t.typ, 1)
	}
	return nil
}

func (c *Claimer) isIdentity(t, operand term) bool {
	return operand.value != nil && operand.value.IsConstant() &&
		(operand.is(c.identityOf(t)) || t.op == "fadd" && t.flags.Has(ir.FlagNSZ) && operand.value.IsZero())
}

// respellUnderMask writes a + select(m, b, 0) as select(m, a + b, a).
func (c *Claimer) respellUnderMask(t, a, choice term) {
	if choice = c.open(choice); choice.op == "zext" || choice.op == "sext" {
		choice = c.extensionAsSelect(choice)
	}
	if choice.op != "select" || choice.inst == nil || t.absorbed != nil {
		return
	}
	condition, b := choice.operands[0], choice.operands[1]
	if c.isIdentity(t, b) {
		condition, b = c.not(condition), choice.operands[2]
	} else if !c.isIdentity(t, choice.operands[2]) {
		return
	}
	spelling := c.as(t, "select", condition, c.operation(t.op, t.typ, a, b), a)
	spelling.absorbed = choice.inst
	c.offer(spelling)
}

// extensionAsSelect writes a zext or sext of a condition as a select. It leaves any other term alone.
func (c *Claimer) extensionAsSelect(t term) term {
	if t.operands[0].typ.Scalar() != ir.I1 {
		return t
	}
	yes := int64(1)
	if t.op == "sext" {
		yes = -1
	}
	return c.as(t, "select", t.operands[0], c.constant(t.typ, yes), c.constant(t.typ, 0))
}

func (c *Claimer) respellConversion(t term) {
	switch x := t.operands[0]; {
	case (t.op == "zext" || t.op == "sext") && x.typ.Scalar() == ir.I1:
		c.offer(c.extensionAsSelect(t))
	case t.op == "zext" && t.flags.Has(ir.FlagNNeg):
		c.offer(c.as(t, "sext", x))
	case t.op == "uitofp" && t.flags.Has(ir.FlagNNeg):
		c.offer(c.as(t, "sitofp", x))
	}
}

func (c *Claimer) respellArithmetic(t term) {
	x, y := t.operands[0], t.operands[1]
	n, isConstant := y.number()
	isConstant = isConstant && t.typ.Scalar().IsInt() && t.typ.Scalar().Bits() <= wordBits
	choose := func(p ir.Predicate, y, yes, no term) {
		condition := ir.I1
		if t.typ.IsVector() {
			condition = ir.VectorType(t.typ.Len(), ir.I1)
		}
		c.offer(c.as(t, "select", c.comparison(term{typ: condition}, p, x, y), yes, no))
	}
	switch t.op {
	case "or":
		if t.flags.Has(ir.FlagDisjoint) {
			c.offer(c.as(t, "add", x, y))
			c.offer(c.as(t, "xor", x, y))
		}
	case "add":
		if isConstant {
			c.offer(c.as(t, "sub", x, c.constant(t.typ, -n)))
		}
	case "shl":
		if isConstant && n >= 0 && n < int64(t.typ.Scalar().Bits()) {
			c.offer(c.as(t, "mul", x, c.constant(t.typ, 1<<n)))
		}
		if isConstant && n == 1 {
			c.offer(c.as(t, "add", x, x))
		}
	case "llvm.smin":
		choose(ir.IntSLT, y, x, y)
	case "llvm.smax":
		choose(ir.IntSGT, y, x, y)
	case "llvm.umin":
		choose(ir.IntULT, y, x, y)
	case "llvm.umax":
		choose(ir.IntUGT, y, x, y)
	case "llvm.abs":
		zero := c.constant(t.typ, 0)
		choose(ir.IntSLT, zero, c.operation("sub", t.typ, zero, x), x)
	case "llvm.fmuladd":
		c.offer(c.as(t, "llvm.fma", t.operands...))
		c.offer(c.as(t, "fadd", c.operation("fmul", t.typ, x, y), t.operands[2]))
	case "fadd":
		c.respellContraction(t, x, y)
		c.respellContraction(t, y, x)
	case "llvm.vector.reduce.fadd", "llvm.vector.reduce.fmul":
		if op, step := unorderedReduction(t); op != "" && c.isIdentity(step, x) {
			c.offer(c.as(t, op, y))
		}
	}
}

func (c *Claimer) respellContraction(t, product, addend term) {
	if product = c.open(product); product.op == "fmul" && (t.flags & product.flags).Has(ir.FlagContract) && t.absorbed == nil {
		spelling := c.as(t, "llvm.fmuladd", product.operands[0], product.operands[1], addend)
		spelling.absorbed = product.inst
		c.offer(spelling)
	}
}
