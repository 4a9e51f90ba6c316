package edit

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/ir"
)

// mostLeaves bounds the structs and arrays that are taken apart. Larger ones are better copied as blocks of memory.
const mostLeaves = 32

// IsSmallAggregate reports whether t is a struct or array of few enough scalars to handle one by one.
func IsSmallAggregate(t *ir.Type) bool { return t.IsAggregate() && countLeaves(t) <= mostLeaves }

func countLeaves(t *ir.Type) int {
	switch {
	case t.Len() > mostLeaves && t.IsAggregate():
		return mostLeaves + 1
	case t.IsArray():
		return min(t.Len()*countLeaves(t.Elem()), mostLeaves+1)
	case !t.IsStruct():
		return 1
	}
	count := 0
	for _, field := range t.Fields() {
		if count += max(countLeaves(field), 1); count > mostLeaves {
			break
		}
	}
	return count
}

// SplitAccess replaces a plain load or store of a small aggregate by one of each member.
func (f *Function) SplitAccess(inst *ir.Instruction) {
	t, pointer := analysis.AccessedType(inst), inst.Pointer()
	f.B.SetInsertBefore(inst)
	whole := ir.Poison(t)
	for i := range t.Len() {
		offset := f.Layout.FieldOffset(t, i)
		address, align := f.Offset(pointer, offset), analysis.AlignAt(inst.Align(), offset)
		if inst.Opcode() == ir.OpStore {
			f.B.AlignedStore(f.Member(inst.Operand(0), int32(i)), address, align)
		} else {
			whole = f.B.InsertValue(whole, f.B.AlignedLoad(t.Member(i), address, align), int32(i))
		}
	}
	Replace(inst, whole)
}

// Member returns a member of a struct or array: the value that was inserted there, or else an extractvalue.
func (f *Function) Member(whole *ir.Value, index int32) *ir.Value {
	for range 2 * mostLeaves {
		insert := Made(whole, ir.OpInsertValue)
		if insert == nil || insert.Indices()[0] == index && len(insert.Indices()) > 1 {
			break
		} else if insert.Indices()[0] == index {
			return insert.Operand(1)
		}
		whole = insert.Operand(0)
	}
	return f.B.ExtractValue(whole, index)
}
