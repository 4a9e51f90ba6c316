package simplify

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/optimize/rules"
	"github.com/lathe-ir/lathe/ir"
)

// mostEntries bounds the phis that other operations are moved through.
const mostEntries = 16

func (w *Walker) simplifyPhi(phi *ir.Instruction) *ir.Value {
	var same *ir.Value
	undefined, undef := false, false
	for _, v := range phi.Operands() {
		switch {
		case v == phi.AsValue() || v == same:
		case v.IsUndefOrPoison():
			undefined, undef = true, undef || v.Kind() != ir.KindPoison
		case same != nil && !ir.SameValue(v, same):
			if sole := w.soleSourceOf(phi); sole != nil {
				return sole
			} else if twin := w.twinOf(phi); twin != nil {
				return twin
			}
			return w.sinkThroughPhi(phi)
		default:
			same = v
		}
	}
	if same == nil {
		return ir.Undef(phi.Type())
	} else if undefined && !w.cfg.IsAvailableOnEntry(same, phi.Block()) || undef && !analysis.IsWellDefined(same) { // poison cannot stand for undef
		return nil
	}
	return same
}

// soleSourceOf returns the one value that enters a group of phis which only pass it round among themselves, or nil.
func (w *Walker) soleSourceOf(phi *ir.Instruction) (sole *ir.Value) {
	const mostPhis = 8
	group := append(make([]*ir.Instruction, 0, mostPhis), phi)
	for i := 0; i < len(group); i++ {
		if group[i].NumIncoming() > mostEntries {
			return nil
		}
		for _, v := range group[i].Operands() {
			other := edit.Made(v, ir.OpPhi)
			switch {
			case v == sole || slices.Contains(group, other):
			case other != nil && len(group) < mostPhis && !w.cfg.IsAvailableOnEntry(v, phi.Block()):
				group = append(group, other)
			case sole != nil || !w.cfg.IsAvailableOnEntry(v, phi.Block()):
				return nil
			default:
				sole = v
			}
		}
	}
	return sole
}

// sinkThroughPhi turns a phi of like conversions into one conversion of a phi.
func (w *Walker) sinkThroughPhi(phi *ir.Instruction) *ir.Value {
	var model *ir.Instruction
	for _, v := range phi.Operands() {
		inst := v.AsInstruction()
		switch {
		case inst == nil && v.IsConstant() && v.Kind() != ir.KindExpr:
			continue
		case inst == nil || !v.HasOneUser() || model != nil && (inst.Opcode() != model.Opcode() || inst.Operand(0).Type() != model.Operand(0).Type()):
			return nil
		}
		model = inst
		// A bool that a front end keeps in a byte, or bits that travel as another type.
		if op := inst.Opcode(); (op != ir.OpZExt || inst.Operand(0).Type() != ir.I1) && op != ir.OpBitCast && op != ir.OpPtrToInt && op != ir.OpIntToPtr {
			return nil
		}
	}
	if model == nil || phi.NumIncoming() > mostEntries || phi.Block().FirstNonPhi().Opcode().IsPad() {
		return nil
	}
	f, t := w.f, model.Operand(0).Type()
	var sources [mostEntries]*ir.Value
	for i, v := range phi.Operands() {
		if inst := v.AsInstruction(); inst != nil {
			sources[i] = inst.Operand(0)
		} else if n, ok := v.UintValue(); v.IsUndefOrPoison() {
			sources[i] = ir.Undef(t)
		} else if v.IsZero() {
			sources[i] = ir.Zero(t)
		} else if ok && n == 1 && t == ir.I1 {
			sources[i] = ir.ConstBool(true)
		} else {
			return nil
		}
	}
	narrow := f.Body.NewInstruction(ir.OpPhi, t, 0)
	narrow.InsertBefore(phi)
	for i := range phi.NumIncoming() {
		narrow.AddIncoming(sources[i], phi.IncomingBlock(i))
	}
	f.B.SetInsertBefore(phi.Block().FirstNonPhi())
	phi.ReplaceAllUsesWith(f.B.Cast(model.Opcode(), narrow.AsValue(), phi.Type()))
	return erased
}

// foldIntoPhi works out an operation on a phi of constants for each of them.
func (w *Walker) foldIntoPhi(inst *ir.Instruction) *ir.Value {
	phi := edit.Made(inst.Operand(0), ir.OpPhi)
	if phi == nil || !phi.HasOneUse() && inst.Opcode() != ir.OpICmp || phi.NumIncoming() > mostEntries || inst.NumOperands() > 1 && !inst.Operand(1).IsConstant() ||
		inst.Opcode() == ir.OpZExt && phi.Type() == ir.I1 {
		return nil
	}
	var results [mostEntries]*ir.Value
	for i, v := range phi.Operands() {
		if v.IsConstant() {
			inst.SetOperand(0, v)
			results[i] = inst.Fold()
			inst.SetOperand(0, phi.AsValue())
		}
		if results[i] == nil || results[i].Kind() == ir.KindExpr || isLeftUnfolded(inst, results[i]) {
			return nil
		}
	}
	return w.phiOf(inst.Type(), phi, results[:])
}

// compareOrderings turns a test of a phi of three-way comparisons, which is how tuples are ordered, into a phi of plain
// comparisons. Each stands where its three-way one does, and is poison only if that is.
func (w *Walker) compareOrderings(test *ir.Instruction) *ir.Value {
	phi := test.Operand(0).AsInstruction()
	if !phi.HasOneUse() || test.Operand(1).Kind() != ir.KindInt || phi.NumIncoming() > mostEntries || analysis.TrackedWidth(phi.Type()) == 0 {
		return nil
	}
	for _, v := range phi.Operands() {
		if call := edit.Made(v, ir.OpCall); call == nil || call.Intrinsic() != ir.IntrinsicSCmp && call.Intrinsic() != ir.IntrinsicUCmp || !v.HasOneUse() {
			return nil
		}
	}
	var results [mostEntries]*ir.Value
	for i, v := range phi.Operands() {
		call := v.AsInstruction()
		w.f.B.SetInsertBefore(call)
		// The predicate and the constant alone decide whether this fails, so only the first can.
		if results[i] = rules.CompareOrdering(&w.f.B, test.Predicate(), call.Intrinsic(), call.Arg(0), call.Arg(1), test.Operand(1)); results[i] == nil {
			return nil
		}
	}
	return w.phiOf(ir.I1, phi, results[:])
}

// phiOf makes a phi beside another, with the same predecessors.
func (w *Walker) phiOf(t *ir.Type, like *ir.Instruction, values []*ir.Value) *ir.Value {
	phi := w.f.Phi(t, like.Block())
	for i := range like.NumIncoming() {
		phi.AddIncoming(values[i], like.IncomingBlock(i))
	}
	if same := edit.SoleIncoming(phi); same != nil && same.IsConstant() {
		phi.Erase()
		return same
	}
	w.derive(phi)
	return phi.AsValue()
}
