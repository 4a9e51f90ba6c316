package isel

import (
	"iter"

	"github.com/lathe-ir/lathe/ir"
)

// IsSum reports whether inst adds its operands, as an or of disjoint bits does too.
func IsSum(inst *ir.Instruction) bool {
	return inst.Opcode() == ir.OpAdd || inst.Opcode() == ir.OpOr && inst.Flags().Has(ir.FlagDisjoint)
}

// Terms yields what a scalar getelementptr adds to its base: each variable index with its stride, and
// last a nil index with the sum of the constant offsets.
func Terms(layout *ir.DataLayout, gep *ir.Instruction) iter.Seq2[*ir.Value, int64] {
	return func(yield func(*ir.Value, int64) bool) {
		typ, offset := gep.SourceType(), int64(0)
		for i := 1; i < gep.NumOperands(); i++ {
			index := gep.Operand(i)
			number, isConstant := index.IntValue()
			if i > 1 {
				if typ.IsStruct() {
					offset += layout.FieldOffset(typ, int(number))
					typ = typ.Fields()[number]
					continue
				}
				typ = typ.Elem()
			}
			if stride := layout.AllocSize(typ); isConstant {
				offset += number * stride
			} else if !yield(index, stride) {
				return
			}
		}
		yield(nil, offset)
	}
}
