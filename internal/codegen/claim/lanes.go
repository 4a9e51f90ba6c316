package claim

// This file matches the operations on whole vectors, such as shuffles and reductions, that patterns name
// differently from the IR.

import (
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/ir"
)

type namedShuffle struct {
	op   string
	mask []int32
}

func shufflesOf(patterns *pattern.Table) (shuffles []namedShuffle) {
	for op := range patterns.Ops() {
		if mask := pattern.ShuffleMask(patterns.Name(op)); mask != nil {
			shuffles = append(shuffles, namedShuffle{patterns.Name(op), mask})
		}
	}
	return shuffles
}

// takesLanes reports whether each lane of a shuffle that matters comes from where it is wanted.
func takesLanes(mask []int32, want func(i int32) int32) bool {
	for i, from := range mask {
		if from >= 0 && from != want(int32(i)) {
			return false
		}
	}
	return true
}

// splatted returns the scalar that an instruction puts in every lane, or nil.
func splatted(inst *ir.Instruction) *ir.Value {
	if inst == nil || inst.Opcode() != ir.OpShuffleVector || !takesLanes(inst.Mask(), func(int32) int32 { return 0 }) {
		return nil
	}
	if first := inst.Operand(0).AsInstruction(); first != nil && first.Opcode() == ir.OpInsertElement && first.Operand(2).IsZero() {
		return first.Operand(1)
	}
	return nil
}

func (c *Claimer) respellShuffle(t term) {
	mask, x, y := t.inst.Mask(), t.operands[0], t.operands[1]
	lanes := int32(x.typ.Len())
	if scalar := splatted(t.inst); scalar != nil {
		c.offer(c.as(t, pattern.Splat, leaf(scalar)))
	}
	if t.typ == x.typ && takesLanes(mask, func(i int32) int32 { return lanes - 1 - i }) {
		c.offer(c.as(t, pattern.Reverse, x))
	}
	for _, named := range c.shuffles {
		switch {
		case len(named.mask) != len(mask):
		case takesLanes(mask, func(i int32) int32 { return named.mask[i] }):
			c.offer(c.as(t, named.op, x, y))
		case takesLanes(mask, func(i int32) int32 { return (named.mask[i] + lanes) % (2 * lanes) }):
			c.offer(c.as(t, named.op, y, x))
		case takesLanes(mask, func(i int32) int32 { return named.mask[i] % lanes }):
			c.offer(c.as(t, named.op, x, x))
		}
	}
}

// respellIndexed finds the base and the indices in the pointers of a gather or a scatter.
func (c *Claimer) respellIndexed(t term) {
	op, pointers, mask, data := pattern.Gather, t.operands[0], t.operands[1], t.operands[2]
	if t.typ.IsVoid() {
		op, data, pointers, mask = pattern.Scatter, t.operands[0], t.operands[1], t.operands[2]
	}
	gep := pointers.value.AsInstruction()
	if gep == nil || gep.Opcode() != ir.OpGetElementPtr || gep.NumOperands() != 2 || !gep.Operand(1).Type().IsVector() || gep.Type().Scalar() != ir.Ptr {
		return
	}
	base, indices := gep.Operand(0), leaf(gep.Operand(1))
	if base.Type().IsVector() {
		if base = splatted(base.AsInstruction()); base == nil {
			return
		}
	}
	stride, size := c.layout.AllocSize(gep.SourceType()), c.layout.AllocSize(data.typ.Elem())
	if scaled := c.open(indices); stride == 1 && indices.typ.Elem() == ir.I64 && (scaled.op == "shl" || scaled.op == "mul") {
		if n, ok := scaled.operands[1].number(); ok && (scaled.op == "mul" && n == size || scaled.op == "shl" && n >= 0 && 1<<n == size) {
			stride, indices = size, scaled.operands[0]
		}
	}
	if stride != size {
		return
	}
	c.offer(c.as(t, op, data, mask, leaf(base), indices))
	if wide := c.open(indices); wide.op == "sext" || wide.op == "zext" && wide.flags.Has(ir.FlagNNeg) {
		c.offer(c.as(t, op, data, mask, leaf(base), wide.operands[0]))
	}
}

// unorderedReduction returns the name of a reduction of floats that may take its lanes in any order, and its step.
func unorderedReduction(t term) (op string, step term) {
	step = term{typ: t.typ, flags: t.flags}
	switch {
	case !t.flags.Has(ir.FlagReassoc):
	case t.op == "llvm.vector.reduce.fadd":
		op, step.op = pattern.SumInAnyOrder, "fadd"
	case t.op == "llvm.vector.reduce.fmul":
		op, step.op = pattern.ProductInAnyOrder, "fmul"
	}
	return op, step
}

// detachStart takes the starting value out of a reduction, if a pattern reduces the vector alone.
func (c *Claimer) detachStart() bool {
	root := c.root
	if root.Opcode() != ir.OpCall || !root.Flags().Has(ir.FlagReassoc) {
		return false
	}
	op, step := unorderedReduction(term{op: c.nameOf(root), typ: root.Type(), flags: root.Flags()})
	if op == "" || c.patterns.Lookup(op) == pattern.NoOp || c.isIdentity(step, leaf(root.Arg(0))) {
		return false
	}
	opcode, start := ir.OpFAdd, root.Arg(0)
	if op == pattern.ProductInAnyOrder {
		opcode = ir.OpFMul
	}
	root.SetOperand(0, c.identityOf(step))
	c.b.SetInsertAfter(root)
	total := c.b.BinaryFlags(opcode, root.Flags(), root.AsValue(), root.AsValue())
	root.ReplaceAllUsesWith(total)
	total.AsInstruction().SetOperand(0, start)
	total.AsInstruction().SetOperand(1, root.AsValue())
	return true
}
