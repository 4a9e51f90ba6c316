package simplify

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/rules"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// valueTable finds an earlier instruction that computes the same value. It needs no scopes: in a preorder of the dominator
// tree, an entry that does not dominate one instruction dominates none of the later ones either, and can be overwritten.
type valueTable struct {
	entries []valueEntry
	used    int
}

type valueEntry struct {
	inst *ir.Instruction
	hash uint32
	// generation tells apart calls that read memory which may have changed between them.
	generation int32
}

func (t *valueTable) begin(values int) {
	const most = 1 << 10 // most instructions of a front end's are gone by now
	t.entries, t.used = graph.Cleared(t.entries, min(1<<bits.Len(uint(values+7)), most)), 0
}

const multiplier = 0x9e3779b97f4a7c15

func hashOperand(v *ir.Value) uint64 {
	n := uint64(v.Kind()) << 32
	switch {
	case v.IsLocal():
		n += uint64(v.ID())
	case v.Kind() == ir.KindInt || v.Kind() == ir.KindFloat:
		n += v.AsConstant().Word(0)
	case v.Kind() == ir.KindFunction && v.AsFunction().Intrinsic() > ir.IntrinsicOther:
		n += uint64(v.AsFunction().Intrinsic())
	case v.AsGlobal() != nil:
		n += uint64(v.ID())
	case v.Kind() == ir.KindExpr:
		n = hashOperand(v.AsConstant().Operand(0)) + hashOperand(v.AsConstant().Operand(v.AsConstant().NumOperands()-1))
	case v.Type().IsVector() || v.Type().IsAggregate():
		n = 0 // equal ones may differ in form
	}
	n *= multiplier
	return n ^ n>>29
}

// hashOf does not depend on the order of the operands, nor on a comparison's direction.
func hashOf(inst *ir.Instruction) uint32 {
	sum := uint64(inst.Opcode())
	for i := range inst.NumOperands() {
		sum += hashOperand(inst.Operand(i))
	}
	if inst.Opcode() == ir.OpPhi {
		sum += uint64(inst.Block().ID()) << 8
	} else if inst.Opcode() == ir.OpExtractValue {
		sum += uint64(inst.Indices()[0]) << 8
	}
	return uint32(sum * multiplier >> 32)
}

// find returns an instruction that dominates inst and can replace it. If there is none, it enters inst.
func (t *valueTable) find(inst *ir.Instruction, generation int32, cfg *analysis.CFG) *ir.Instruction {
	if 2*t.used > len(t.entries) {
		t.grow()
	}
	hash := hashOf(inst) + uint32(generation)*0x01000193
	const mostProbes = 32
	for i, n := hash, 0; ; i, n = i+1, n+1 {
		e := &t.entries[i&uint32(len(t.entries)-1)]
		switch {
		case e.inst == nil:
			t.used++
		case e.inst == inst || n == mostProbes:
		case e.hash != hash || e.generation != generation || e.inst.Block() == nil || !computeSame(e.inst, inst):
			continue
		case cfg.Dominates(e.inst.Block(), inst.Block()):
			return e.inst
		}
		*e = valueEntry{inst, hash, generation}
		return nil
	}
}

func (t *valueTable) grow() {
	n := len(t.entries)
	t.entries = graph.Grown(t.entries, 4*n)[:5*n]
	old := t.entries[4*n:]
	copy(old, t.entries[:n])
	t.entries = t.entries[:4*n]
	clear(t.entries)
	for _, e := range old {
		if i := e.hash; e.inst != nil {
			for t.entries[i&uint32(4*n-1)].inst != nil {
				i++
			}
			t.entries[i&uint32(4*n-1)] = e
		}
	}
}

func computeSame(x, y *ir.Instruction) bool {
	if x.Opcode() != y.Opcode() || x.Type() != y.Type() || x.NumOperands() != y.NumOperands() {
		return false
	}
	n := x.NumOperands()
	switch x.Opcode() {
	case ir.OpPhi:
		return x.Block() == y.Block() && x.IsSameOperationAs(y) && sameOperands(x, y, n)
	case ir.OpCall:
		// Each worker may have its own declaration of an intrinsic.
		if id := x.Intrinsic(); id > ir.IntrinsicOther && id == y.Intrinsic() && x.FunctionType() == y.FunctionType() {
			n--
		} else if !x.IsSameOperationAs(y) {
			return false
		}
	case ir.OpICmp, ir.OpFCmp:
		return x.Predicate() == y.Predicate() && sameOperands(x, y, n) || x.Predicate() == y.Predicate().Swapped() && crossed(x, y)
	default:
		if !x.IsSameOperationAs(y) {
			return false
		}
	}
	return sameOperands(x, y, n) || rules.Commutes(x) && crossed(x, y)
}

func sameOperands(x, y *ir.Instruction, n int) bool {
	for i := range n {
		if !ir.SameValue(x.Operand(i), y.Operand(i)) {
			return false
		}
	}
	return true
}

func crossed(x, y *ir.Instruction) bool {
	return ir.SameValue(x.Operand(0), y.Operand(1)) && ir.SameValue(x.Operand(1), y.Operand(0))
}
