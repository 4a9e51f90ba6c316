package abi

import (
	"iter"

	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
)

// The legaliser leaves a value of illegal type whole where a signature has it. It joins the legal parts of
// an argument with legalize.JoinParts, and reads those of a parameter or result with legalize.ReadPart.

// JoinedPart returns the value that holds one part of an argument or a returned value.
func JoinedPart(v *ir.Value, part int32) *ir.Value {
	if legalize.InternalCall(v) == legalize.JoinParts {
		return v.AsInstruction().Arg(int(part))
	}
	return v
}

// PartOf returns the value that v is a part of, and which part, if it is one.
func PartOf(v *ir.Value) (whole *ir.Value, index int, ok bool) {
	if legalize.InternalCall(v) != legalize.ReadPart {
		return nil, 0, false
	}
	number, _ := v.AsInstruction().Arg(1).IntValue()
	return v.AsInstruction().Arg(0), int(number), true
}

// Readers yields the instructions that read the parts of whole, each with its part's index.
func Readers(whole *ir.Value) iter.Seq2[*ir.Value, int] {
	return func(yield func(*ir.Value, int) bool) {
		for use := range whole.Uses() {
			reader := use.User().AsValue()
			if _, index, ok := PartOf(reader); ok && !yield(reader, index) {
				return
			}
		}
	}
}

// DefineParts says which registers hold the Root's parts.
func (l *Lowerer) DefineParts(regs ...mir.VReg) {
	for reader, index := range Readers(l.Root.AsValue()) {
		l.Define(reader, regs[index])
	}
}

// Parts ties the pieces of a parameter, an argument or a result to the IR values that hold them, and extends narrow integers.
type Parts struct {
	sel     *isel.Selector
	target  Values
	machine *Machine
	fn      *function
}

// Holders yields the IR values that read one piece of a parameter or of a call's result.
func (ps *Parts) Holders(whole *ir.Value, p *Piece) iter.Seq[*ir.Value] {
	return func(yield func(*ir.Value) bool) {
		if t := whole.Type(); isel.TypeOf(t) == p.Type && (!t.IsVector() || ps.fn.Signatures.OperandParts(t)[0].Type == t) {
			yield(whole)
			return
		}
		for reader, index := range Readers(whole) {
			if index == int(p.Part) && !yield(reader) {
				return
			}
		}
	}
}

// isExtendedBoolean reports whether a parameter or result is an i1 that arrives as 0 or 1. A lane or member does not.
func (ps *Parts) isExtendedBoolean(whole *ir.Value, has func(ir.AttrKind) bool) bool {
	return whole.Type() == ir.I1 && (has(ir.AttrZExt) || ps.machine.ExtendsBooleans && !has(ir.AttrSExt))
}

// Receive says that reg holds one piece of a parameter or result. Only the lowest bit of an i1 arrives,
// unless it is known to be extended.
func (ps *Parts) Receive(whole *ir.Value, p *Piece, reg mir.VReg, extended bool) {
	for holder := range ps.Holders(whole, p) {
		if holder.Type() == ir.I1 && !extended && ps.sel.Wanted(holder) {
			reg, extended = ps.target.LowBit(reg), true
		}
		ps.sel.Define(holder, reg)
	}
}

// extended returns an argument, widened to 32 bits if its attributes ask for that.
func (ps *Parts) extended(v *ir.Value, attributes *ir.AttributeSet) mir.VReg {
	if signed := attributes.Has(ir.AttrSExt); (signed || attributes.Has(ir.AttrZExt)) && v.Type().IsInt() {
		return ps.target.Extend(v, signed)
	}
	if v.IsLocal() {
		return ps.sel.Reg(v)
	}
	return ps.target.Passed(v)
}

// A PairComparison compares two numbers of two words each. Its predicate is "less" or "not less", so it can be
// read from a subtraction with a borrow, whose zero flag covers only the high words.
type PairComparison struct {
	XLow, XHigh, YLow, YHigh *ir.Value
	Predicate                ir.Predicate
}

// ComparedPairs reports whether a select is the legaliser's comparison of two words with two:
//
//	select (icmp eq xHigh, yHigh), (icmp ult xLow, yLow), (icmp slt xHigh, yHigh)
//
// The compares must have no other use. Where the high words differ the low ones do not affect the result, so
// they may be poison there, as the select allows.
func (l *Lowerer) ComparedPairs(choice *ir.Instruction) (PairComparison, bool) {
	if choice.Type() != ir.I1 {
		return PairComparison{}, false
	}
	same := l.Covered(choice.Condition(), ir.OpICmp)
	if same == nil || same.Predicate() != ir.IntEQ || same.Operand(0).Type() != ir.I64 {
		return PairComparison{}, false
	}
	low, high := l.Covered(choice.Operand(1), ir.OpICmp), l.Covered(choice.Operand(2), ir.OpICmp)
	if low == nil || high == nil || high.Predicate().IsEquality() || low.Predicate() != high.Predicate().Unsigned() ||
		low.Operand(0).Type() != ir.I64 || !ir.SameValue(high.Operand(0), same.Operand(0)) || !ir.SameValue(high.Operand(1), same.Operand(1)) {
		return PairComparison{}, false
	}
	x, y, predicate := 0, 1, high.Predicate()
	if low.Predicate() == ir.IntUGT || low.Predicate() == ir.IntULE {
		x, y, predicate = 1, 0, predicate.Swapped()
	}
	return PairComparison{low.Operand(x), high.Operand(x), low.Operand(y), high.Operand(y), predicate}, true
}
