// Package vector is the phase of the legaliser that rewrites vectors. It needs the legaliser's walk to bring it each
// instruction that has one. It leaves only the types and operations that a [Target] selects.
//
// A vector that the selector cannot hold takes one of three forms.
//
// A packed vector has elements that registers hold. Its pieces are registers of one type, the last
// of which may end in padding lanes. Those hold anything, so nothing that can trap or touch memory
// is done to them.
//
// A wrapped vector has other integers, or pointers. Its one piece is a packed vector with as many
// lanes: addresses as i64, an odd integer with anything above it, an i1 as all ones or all zeros.
// Each <N x i1> has the lane width of what made it, so a comparison feeds a select with no conversion.
//
// Where the target has mask registers, the pieces of an <N x i1> are those instead, and it is turned into lanes
// only for an operation that they lack.
//
// A scattered vector is its lanes.
//
// An operation is split into registers if the target selects it there. Otherwise it is expanded into
// simpler ones on the same shape, and only then done lane by lane.
package vector

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// A Legalizer rewrites the vectors of one function after another. It hands each instruction to the type for its kind.
//
// Those share a stack of layers, each of which embeds the one before: shapes, knowledge, shuffler, registers,
// operations, resizer, wrappers and elements.
type Legalizer struct {
	elements
	passing

	moves       moves
	comparisons comparisons
	conversions conversions
	integers    integers
	floats      floats
	accesses    accesses
	reductions  reductions
	idioms      idioms

	hasVectors bool
}

// Scalars is what this phase needs of the others.
type Scalars interface {
	IsLegal(t *ir.Type) bool
	// ExpandArithmetic replaces a call to an intrinsic with plain operations, and reports whether it could.
	ExpandArithmetic(call *ir.Instruction) bool
	// Piecewise replaces a freeze, or a select on one condition, with one for each piece.
	Piecewise(inst *ir.Instruction)
	// PartsOf says how a scalar is passed, and FromParts joins such parts.
	PartsOf(t *ir.Type) (first *ir.Type, count int)
	FromParts(t *ir.Type, parts []*ir.Value) *ir.Value
}

// Reset starts on the body that r has.
func (l *Legalizer) Reset(r *rewrite.Rewriter, target *Target, answers *Answers, scalars Scalars) {
	if answers.selected == nil {
		*answers = Answers{map[vectorQuestion]bool{}, map[*ir.Type][]*ir.Type{}}
	}
	l.shapes = shapes{Rewriter: r, target: target, answers: answers, scalars: scalars, segmentBits: target.MinBits(), maxBits: target.MaxBits()}
	l.entries, l.noted, l.strict, l.shuffled, l.hasVectors = l.entries[:0], l.noted[:0], false, 0, false
	e := &l.elements
	l.passing, l.comparisons, l.conversions, l.floats = passing{e}, comparisons{e}, conversions{e}, floats{e}
	l.integers, l.accesses, l.reductions = integers{e}, accesses{e}, reductions{e}
	l.moves = moves{insertions{elements: e, chains: l.moves.chains[:0]}}
	l.idioms.integers = l.integers
}

// HasVectors reports whether the body has had any vector so far.
func (l *Legalizer) HasVectors() bool { return l.hasVectors }

// Prepare must be called before each instruction with a vector is rewritten. The first call searches the whole body
// for idioms, since rewriting erases users, and an idiom may need to know them all.
func (l *Legalizer) Prepare() {
	if !l.hasVectors {
		l.hasVectors, l.strict = true, l.Body.Function().Attributes.Has(ir.AttrStrictFP)
		if !l.strict && l.maxBits != 0 {
			l.idioms.findIdioms()
		}
	}
}

// Rewrite rewrites an instruction, or a call to an intrinsic, that has a vector operand or result.
// It reports whether it changed anything.
func (l *Legalizer) Rewrite(inst *ir.Instruction) bool {
	l.checkVectorLength(inst.Type())
	for i := range inst.NumOperands() {
		l.checkVectorLength(inst.Operand(i).Type())
	}
	l.computeFacts(inst)
	switch v := l.rewriteVector(inst); {
	case v == &inst.Value:
		return false
	case inst.Block() == nil: // by a rewrite that scalars share, or as a link of a chain
		l.addFacts(l.Resolve(&inst.Value), l.factsOf(&inst.Value))
	case inst.Type().IsVoid():
		l.Erase(inst)
	default:
		l.addFacts(v, l.factsOf(&inst.Value))
		l.Replace(inst, v)
	}
	return true
}

// rewriteVector returns what replaces inst: itself if it stays, and nil if it has no result.
func (l *Legalizer) rewriteVector(inst *ir.Instruction) *ir.Value {
	if l.selectsExtra(inst) {
		return &inst.Value
	}
	if v := l.idioms.applyIdiom(inst); v != nil {
		return v
	}
	if l.target.MaskLanes != 0 {
		if v := l.comparisons.withPredicates(inst); v != nil {
			return v
		}
	}
	switch op := inst.Opcode(); op {
	case ir.OpLoad:
		return l.accesses.loadVector(inst)
	case ir.OpStore:
		return l.accesses.storeVector(inst)
	case ir.OpShuffleVector:
		return l.moves.shuffleVector(inst)
	case ir.OpExtractElement:
		return l.moves.extractElement(inst)
	case ir.OpInsertElement:
		return l.moves.insertElement(inst)
	case ir.OpBitCast:
		return l.moves.bitcastVector(inst)
	case ir.OpSelect:
		return l.comparisons.selectVector(inst)
	case ir.OpFreeze:
		return l.moves.freezeVector(inst)
	case ir.OpGetElementPtr:
		return l.accesses.vectorAddresses(inst)
	case ir.OpCall:
		if v, ok := l.wholeVectorIntrinsic(inst); ok {
			return v
		}
	}
	if v := l.lanewise(inst); v != nil || inst.Block() == nil {
		return v
	}
	return l.scalarize(inst)
}

// selectsExtra reports whether inst has a short or an extra type, and can stay.
func (l *Legalizer) selectsExtra(inst *ir.Instruction) bool {
	if len(l.target.Extra) == 0 && (l.maxBits == 0 || l.target.Widths[0] == l.segmentBits) || inst.NumOperands() == 0 {
		return false
	}
	t, first := inst.Type(), inst.Operand(0).Type()
	if !l.isExtra(t) && !l.isExtra(first) && !l.isShort(t) && !l.isShort(first) || !l.scalars.IsLegal(t) {
		return false
	}
	for i := range inst.NumOperands() {
		if !l.scalars.IsLegal(inst.Operand(i).Type()) {
			return false
		}
	}
	op := inst.Opcode()
	return op == ir.OpLoad || op == ir.OpStore || op == ir.OpFreeze || l.selectsVector(rewrite.OperationOf(inst), t, first)
}

// lanewise rewrites an operation that treats every lane alike, or returns nil if it must be done one
// lane at a time.
func (l *Legalizer) lanewise(inst *ir.Instruction) *ir.Value {
	t, first, op := inst.Type(), inst.Operand(0).Type(), inst.Opcode()
	switch {
	case !first.IsVector() || l.formOf(first) == scattered || t.IsVector() && l.formOf(t) == scattered:
		return nil
	case l.isStrictFloat(inst):
		if l.isRegister(t) && l.isRegister(first) && l.selectsVector(rewrite.OperationOf(inst), t, first) {
			return &inst.Value
		}
		return nil
	case op.IsCast():
		return l.conversions.castVector(inst)
	case l.formOf(first) == wrapped:
		return l.promote(inst)
	case rewrite.IsShortFloat(first.Elem()) && !l.has(rewrite.ByOpcode(ir.OpFAdd), first.Elem()):
		return l.floats.shortFloatVector(inst)
	case op == ir.OpICmp:
		return l.comparisons.compareIntVectors(inst)
	case op == ir.OpFCmp && rewrite.IsShortFloat(first.Elem()):
		return l.floats.shortFloatVector(inst)
	case op == ir.OpFCmp:
		return l.comparisons.compareFloatVectors(inst)
	case op == ir.OpCall:
		return l.lanewiseIntrinsic(inst)
	case first.Elem().IsInt():
		return l.integers.intVector(inst)
	case op == ir.OpFNeg:
		return l.floats.changeSigns(inst)
	}
	return l.inRegisters(inst)
}

// lanewiseIntrinsic returns nil for an intrinsic that must be done one lane at a time, or that has been replaced.
func (l *Legalizer) lanewiseIntrinsic(call *ir.Instruction) *ir.Value {
	if call.Intrinsic() == ir.IntrinsicLRint {
		return l.conversions.convertIfSelected(call)
	}
	v := l.integers.rotate(call)
	if v == nil {
		v = l.inRegisters(call)
	}
	if v != nil {
		return v
	}
	if call.Arg(0).Type().Elem().IsInt() {
		v = l.integers.expandIntrinsic(call)
	} else {
		v = l.floats.expandIntrinsic(call)
	}
	if v == nil {
		l.scalars.ExpandArithmetic(call)
	}
	return v
}

// wholeVectorIntrinsic rewrites a call, and reports whether it was to one of them.
func (l *Legalizer) wholeVectorIntrinsic(call *ir.Instruction) (*ir.Value, bool) {
	switch id := call.Intrinsic(); {
	case id >= ir.IntrinsicVectorReduceAdd && id <= ir.IntrinsicVectorReduceFMinimum:
		return l.reductions.reduce(call), true
	case id >= ir.IntrinsicVectorReverse && id <= ir.IntrinsicVectorDeinterleave2:
		return l.reductions.namedShuffle(call), true
	case id >= ir.IntrinsicStepVector && id <= ir.IntrinsicVectorExtractLastActive:
		return l.reductions.laneCounting(call), true
	case id >= ir.IntrinsicMaskedLoad && id <= ir.IntrinsicMaskedScatter:
		return l.accesses.maskedMemory(call), true
	case IsPartialSum(call):
		sums, n := call.Arg(0), call.Type().Len()
		for first := 0; first < call.Arg(1).Type().Len(); first += n {
			sums = l.B.Add(sums, l.reductions.subvector(call.Arg(1), first, n))
		}
		return sums, true
	}
	return nil, false
}
