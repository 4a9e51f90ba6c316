package simplify

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

func (w *Walker) simplifyExtractValue(extract *ir.Instruction) *ir.Value {
	f, whole, path := w.f, extract.Operand(0).AsInstruction(), extract.Indices()
	switch {
	case whole == nil:
		return nil
	case len(path) > 1:
		return f.B.ExtractValue(f.Member(whole.AsValue(), path[0]), path[1:]...)
	case whole.Opcode() == ir.OpInsertValue:
		if own := whole.Indices(); own[0] != path[0] || len(own) == 1 {
			return f.Member(whole.AsValue(), path[0])
		}
	case whole.Opcode() == ir.OpSelect && edit.IsSmallAggregate(whole.Type()):
		return f.B.Select(whole.Condition(), f.Member(whole.Operand(1), path[0]), f.Member(whole.Operand(2), path[0]))
	case whole.Opcode() == ir.OpPhi && edit.IsSmallAggregate(whole.Type()):
		return w.splitPhi(extract, whole)
	case whole.Opcode() == ir.OpCall && path[0] == 0:
		// With no use for the flag, it is plain arithmetic.
		if op, _ := checkedOperation(whole.Intrinsic()); op != ir.OpInvalid && whole.HasOneUse() {
			return f.B.Binary(op, whole.Arg(0), whole.Arg(1))
		}
	}
	return nil
}

// splitPhi replaces a phi of structs by one of each member, and returns the extract, which now reads a struct built of those.
func (w *Walker) splitPhi(extract, phi *ir.Instruction) *ir.Value {
	f, block := w.f, phi.Block()
	for i, v := range phi.Operands() {
		if pred := phi.IncomingBlock(i).Last(); v == pred.AsValue() || pred.Opcode().IsPad() {
			return nil // there is no place for the extractvalue
		}
	}
	if edit.IsPad(block) || phi.NumIncoming() > 4*mostEntries {
		return nil
	}
	members := make([]*ir.Value, phi.Type().Len())
	for member := range members {
		part := f.Phi(phi.Type().Member(member), block)
		for i, v := range phi.Operands() {
			pred := phi.IncomingBlock(i)
			value := part.IncomingFor(pred)
			if value == nil {
				f.B.SetInsertBefore(pred.Last())
				value = f.Member(v, int32(member))
			}
			part.AddIncoming(value, pred)
		}
		members[member] = part.AsValue()
	}
	f.B.SetInsertBefore(block.FirstNonPhi())
	whole := ir.Poison(phi.Type())
	for i, member := range members {
		whole = f.B.InsertValue(whole, member, int32(i))
	}
	edit.Replace(phi, whole)
	return extract.AsValue()
}

// simplifyInsertValue finds a struct that is put together from the members of another.
func (w *Walker) simplifyInsertValue(last *ir.Instruction) *ir.Value {
	if last.Operand(1).Kind() == ir.KindPoison {
		return last.Operand(0)
	}
	var original *ir.Value
	insert := last
	for i := last.Type().Len() - 1; i >= 0; i-- {
		if insert == nil {
			return nil
		}
		extract := edit.Made(insert.Operand(1), ir.OpExtractValue)
		if extract == nil || !isPath(insert, i) || !isPath(extract, i) || original != nil && extract.Operand(0) != original {
			return nil
		}
		original, insert = extract.Operand(0), edit.Made(insert.Operand(0), ir.OpInsertValue)
	}
	if original == nil || original.Type() != last.Type() {
		return nil
	}
	return original
}

func isPath(inst *ir.Instruction, index int) bool {
	return len(inst.Indices()) == 1 && int(inst.Indices()[0]) == index
}

// checkedOperation returns the operation of a with.overflow intrinsic, and the flag that says that it does not overflow.
func checkedOperation(id ir.Intrinsic) (ir.Opcode, ir.Flags) {
	if id < ir.IntrinsicSAddWithOverflow || id > ir.IntrinsicUMulWithOverflow {
		return ir.OpInvalid, 0
	}
	n := id - ir.IntrinsicSAddWithOverflow
	return ir.OpAdd + ir.Opcode(n/2), [...]ir.Flags{ir.FlagNSW, ir.FlagNUW}[n%2]
}

// simplifyChecked removes an overflow check that cannot fail.
func (w *Walker) simplifyChecked(call *ir.Instruction) *ir.Value {
	b, x, y := &w.f.B, call.Arg(0), call.Arg(1)
	op, flag := checkedOperation(call.Intrinsic())
	first, second := w.Facts(x), w.Facts(y)
	if !analysis.CannotWrap(op, &first, &second).Has(flag) && (op != ir.OpSub || flag != ir.FlagNUW || w.Decide(ir.IntUGE, x, y) != analysis.Always) {
		return nil
	}
	return b.InsertValue(b.InsertValue(ir.Poison(call.Type()), b.BinaryFlags(op, flag, x, y), 0), ir.Zero(call.Type().Member(1)), 1)
}
