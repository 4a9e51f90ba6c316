package lower

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// This file selects any tree of bitwise operations on up to three vectors as one vpternlog.

// A logicTree is the operations that the Root covers, and the values that they combine.
type logicTree struct {
	leaves     [3]*ir.Value
	numLeaves  int
	operations int
}

// logicOperation returns the truth table of the operation that makes v, over x = 0b1100 and y = 0b1010, or zero.
func logicOperation(inst *ir.Instruction) uint8 {
	switch internal := rewrite.InternalCall(inst.AsValue()); {
	case inst.Opcode() == ir.OpAnd || internal == rewrite.FloatAnd:
		return 0b1000
	case inst.Opcode() == ir.OpOr || internal == rewrite.FloatOr:
		return 0b1110
	case inst.Opcode() == ir.OpXor || internal == rewrite.FloatXor:
		return 0b0110
	case internal == rewrite.FloatAndNot:
		return 0b0010
	}
	return 0
}

func isAllOnes(v *ir.Value) bool {
	number, known := isel.ConstantBits(v)
	return known && number == -1
}

// withoutCasts looks through the bitcasts of vectors that only the Root needs.
func (l *vectors) withoutCasts(v *ir.Value) *ir.Value {
	for cast := l.Covered(v, ir.OpBitCast); cast != nil && isel.TypeOf(cast.Operand(0).Type()).Lanes() > 1; cast = l.Covered(v, ir.OpBitCast) {
		v = cast.Operand(0)
	}
	return v
}

const maxLogicDepth = 4

// addOperands adds those of a bitwise operation to the tree, and reports whether it still has at most three leaves.
func (l *vectors) addOperands(tree *logicTree, inst *ir.Instruction, depth int) bool {
	operands := [...]*ir.Value{l.withoutCasts(inst.Operand(0)), l.withoutCasts(inst.Operand(1))}
	// The second operand has its leaf set aside while the first is taken apart.
	if tree.operations++; !tree.addLeaf(operands[0]) || !tree.addLeaf(operands[1]) {
		return false
	}
	for _, v := range operands {
		if inner := v.AsInstruction(); inner != nil && depth < maxLogicDepth && logicOperation(inner) != 0 && l.CanCover(inner) {
			larger := *tree
			larger.numLeaves = len(slices.DeleteFunc(larger.leaves[:larger.numLeaves], func(leaf *ir.Value) bool { return leaf == v }))
			if l.addOperands(&larger, inner, depth+1) {
				*tree = larger
			}
		}
	}
	return true
}

func (t *logicTree) indexOf(v *ir.Value) int {
	return slices.IndexFunc(t.leaves[:t.numLeaves], func(leaf *ir.Value) bool { return ir.SameValue(leaf, v) })
}

func (t *logicTree) addLeaf(v *ir.Value) bool {
	if isAllOnes(v) || t.indexOf(v) >= 0 {
		return true
	}
	if t.numLeaves == len(t.leaves) {
		return false
	}
	t.leaves[t.numLeaves] = v
	t.numLeaves++
	return true
}

// truthTable returns the immediate of vpternlog for an operation of the tree.
func (l *vectors) truthTable(tree *logicTree, inst *ir.Instruction) (table uint8) {
	var inputs [2]uint8
	for i := range inputs {
		switch v := l.withoutCasts(inst.Operand(i)); {
		case tree.indexOf(v) >= 0:
			inputs[i] = [...]uint8{0xf0, 0xcc, 0xaa}[tree.indexOf(v)]
		case isAllOnes(v):
			inputs[i] = 0xff
		default:
			inputs[i] = l.truthTable(tree, v.AsInstruction())
		}
	}
	x, y := inputs[0], inputs[1]
	for row, minterm := range [...]uint8{^x & ^y, ^x & y, x & ^y, x & y} {
		if logicOperation(inst)>>row&1 != 0 {
			table |= minterm
		}
	}
	return table
}

// ternaryLogic selects the Root as a vpternlog, and reports whether that saves an instruction or a constant.
func (l *vectors) ternaryLogic(inst *ir.Instruction) bool {
	typ := isel.TypeOf(inst.Type())
	if !l.has(isa.FeatureAVX512) || logicOperation(inst) == 0 || isMask(typ) || typ.Bytes() < zmmBytes && !l.has(isa.FeatureVLX) {
		return false
	}
	var tree logicTree
	if l.addOperands(&tree, inst, 0); tree.numLeaves == 0 || tree.operations == 1 && tree.numLeaves == 2 {
		return false
	}
	const andNot, notAnd = 0xf0 &^ 0xcc, 0xcc &^ 0xf0
	if table := l.truthTable(&tree, inst); tree.operations == 2 && (table == andNot || table == notAnd) {
		return false
	}
	// The first operand is overwritten, and the last may be in memory.
	rank := func(v *ir.Value) int {
		switch {
		case v.IsConstant() || l.Covered(v, ir.OpLoad) != nil:
			return 2
		case l.endsAtRoot(v):
			return 0
		}
		return 1
	}
	slices.SortStableFunc(tree.leaves[:tree.numLeaves], func(a, b *ir.Value) int { return rank(a) - rank(b) })
	last := isel.Value(tree.leaves[tree.numLeaves-1])
	if tree.numLeaves == 1 {
		last = isel.Shared(tree.leaves[0])
	}
	for ; tree.numLeaves < len(tree.leaves); tree.numLeaves++ { // the first leaf fills the spare places
		tree.leaves[tree.numLeaves], tree.leaves[tree.numLeaves-1] = tree.leaves[tree.numLeaves-1], tree.leaves[0]
	}
	node := packedNode{l.masked.ternary, mc.I32}
	if typ.Bits() == 64 {
		node.elem = mc.I64
	}
	reg := l.Must(node.op, node.on(typ.Bytes()), isel.Shared(tree.leaves[0]), isel.Shared(tree.leaves[1]), last,
		isel.Immediate(int64(l.truthTable(&tree, inst))))
	l.Func.VRegs[reg].Type = typ
	l.Result(reg)
	return true
}
