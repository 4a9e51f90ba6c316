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
// Each <N x i1> has the lane width of what made it, so a comparison feeds a select for nothing.
//
// Where the target has mask registers, the pieces of an <N x i1> are those instead, and it is turned into lanes
// only for an operation that they lack.
//
// A scattered vector is its lanes.
//
// An operation is split into registers if the target selects it there. Otherwise it is spelled in
// simpler ones on the same shape, and only then done lane by lane.
package vector

import (
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

type vectorForm uint8

const (
	scattered vectorForm = iota
	packed
	wrapped
)

// maxLanes bounds the lanes of a register.
const maxLanes = 64

// A Legalizer rewrites the vectors of one function after another.
type Legalizer struct {
	*rewrite.Rewriter
	target  *Target
	answers *Answers
	scalars Scalars
	vectors vectorState

	segmentBits, maxBits int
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

// Answers remembers what has been asked of one Target. The zero value is empty.
type Answers struct {
	selected map[vectorQuestion]bool
	pieces   map[*ir.Type][]*ir.Type
}

// Reset starts on the body that r has.
func (l *Legalizer) Reset(r *rewrite.Rewriter, target *Target, answers *Answers, scalars Scalars) {
	if answers.selected == nil {
		*answers = Answers{map[vectorQuestion]bool{}, map[*ir.Type][]*ir.Type{}}
	}
	l.Rewriter, l.target, l.answers, l.scalars = r, target, answers, scalars
	l.segmentBits, l.maxBits = target.MinBits(), target.MaxBits()
	s := &l.vectors
	*s = vectorState{entries: s.entries[:0], notes: s.notes[:0], spare: s.spare, web: s.web[:0], chains: s.chains[:0]}
}

// Met reports whether the body has had any vector so far.
func (l *Legalizer) Met() bool { return l.vectors.met }

// vectorState is what the rewriting of vectors keeps for one function.
type vectorState struct {
	entries  []vectorEntry // by value ID
	notes    []vectorNotes
	met      bool // the function has a vector
	strict   bool // the function is strictfp
	shuffles [16]recentShuffle
	shuffled int
	web      []*ir.Instruction
	chains   []chain
	shared   *ir.Block            // the latest that shareRepeats went through
	spare    []*[maxLanes]laneRef // lists that gather may be given, which would otherwise escape
}

func (l *Legalizer) formOf(t *ir.Type) vectorForm {
	switch elem := t.Elem(); {
	case t.Len() == 1 || l.maxBits == 0:
		return scattered
	case ir.IsDataElement(elem):
		return packed
	case elem.IsPointer() || elem.IsInt() && elem.Bits() < rewrite.WordBits:
		return wrapped
	}
	return scattered
}

// Holds reports whether the selector holds the vector type t as it is.
func (l *Legalizer) Holds(t *ir.Type) bool {
	return l.isRegister(t) || l.isPredicate(t) || l.isShort(t) || l.isExtra(t)
}

// PassesWhole reports whether functions take and return the vector type t as it is.
func (l *Legalizer) PassesWhole(t *ir.Type) bool { return l.isRegister(t) || l.isShort(t) }

// isRegister reports whether t fills a register of at least one segment.
func (l *Legalizer) isRegister(t *ir.Type) bool {
	size := t.Bits()
	return l.segmentBits <= size && size <= l.maxBits && isPowerOfTwo(size) && t.IsVector() && ir.IsDataElement(t.Elem())
}

// isShort reports whether t fills a register that is narrower than a segment.
func (l *Legalizer) isShort(t *ir.Type) bool {
	return t.Bits() < l.segmentBits && t.Bits() >= l.target.Widths[0] && isPowerOfTwo(t.Bits()) && t.IsVector() && ir.IsDataElement(t.Elem())
}

// isExtra reports whether t is one of the target's further types.
func (l *Legalizer) isExtra(t *ir.Type) bool { return slices.Contains(l.target.Extra, t) }

func ceilPowerOfTwo(n int) int { return 1 << bits.Len(uint(n-1)) }

func isPowerOfTwo(n int) bool { return n&(n-1) == 0 }

// registerOf returns the type of the registers that hold n elements.
func (l *Legalizer) registerOf(n int, elem *ir.Type) *ir.Type {
	if elem == ir.I1 {
		return l.predicateOf(n)
	}
	return ir.VectorType(min(max(ceilPowerOfTwo(n)*elem.Bits(), l.segmentBits), l.maxBits)/elem.Bits(), elem)
}

func (l *Legalizer) segmentOf(elem *ir.Type) *ir.Type {
	return ir.VectorType(l.segmentBits/elem.Bits(), elem)
}

func (l *Legalizer) widestOf(elem *ir.Type) *ir.Type {
	return ir.VectorType(l.maxBits/elem.Bits(), elem)
}

func (l *Legalizer) registerFor(t *ir.Type) *ir.Type { return l.registerOf(t.Len(), t.Elem()) }

// lanesOf returns the vector of integers that has the size of t.
func lanesOf(t *ir.Type, width int) *ir.Type { return ir.VectorType(t.Bits()/width, ir.IntType(width)) }

// withWidth returns the vector of integers that has as many lanes as t.
func withWidth(t *ir.Type, width int) *ir.Type { return t.WithScalar(ir.IntType(width)) }

// innerType returns the usual type of a wrapped vector's piece.
func (l *Legalizer) innerType(t *ir.Type) *ir.Type {
	switch elem := t.Elem(); {
	case elem.IsPointer():
		l.CheckType(elem)
		return withWidth(t, rewrite.WordBits)
	case elem == ir.I1:
		return withWidth(t, max(8, l.segmentBits/ceilPowerOfTwo(t.Len())))
	default:
		return t.WithScalar(rewrite.WordType(elem))
	}
}

// TypesOfPieces returns the types of the pieces that a phi of an illegal vector type gets.
func (l *Legalizer) TypesOfPieces(t *ir.Type) []*ir.Type {
	if types, known := l.answers.pieces[t]; known {
		return types
	}
	piece, count := t.Elem(), t.Len()
	switch form := l.formOf(t); {
	case form == wrapped && !l.inPredicates(t):
		piece, count = l.innerType(t), 1
	case form != scattered:
		piece = l.registerFor(t)
		count = (count + piece.Len() - 1) / piece.Len()
	}
	l.answers.pieces[t] = slices.Repeat([]*ir.Type{piece}, count)
	return l.answers.pieces[t]
}

// CanonicalPieces returns pieces of v that have those types. It may emit code.
func (l *Legalizer) CanonicalPieces(v *ir.Value) []*ir.Value {
	if t := v.Type(); l.isMask(t) && !l.inPredicates(t) {
		return l.CopyOf([]*ir.Value{l.maskAt(v, l.innerType(t).Elem().Bits())})
	}
	return l.Pieces(v)
}

// checkVectorLength refuses a vector so long that its code would be absurd.
func (l *Legalizer) checkVectorLength(t *ir.Type) {
	if t.IsVector() && t.Len() > rewrite.MaxAggregateParts {
		l.Fail("%s is too long: the limit is %d lanes", t, rewrite.MaxAggregateParts)
	}
}

type vectorQuestion struct {
	op            rewrite.Operation
	result, first *ir.Type
}

// selectsVector reports whether the target takes an operation on exactly these types.
func (l *Legalizer) selectsVector(op rewrite.Operation, result, first *ir.Type) bool {
	question := vectorQuestion{op, result, first}
	answer, known := l.answers.selected[question]
	if !known {
		answer = l.target.Selects != nil && l.target.Selects(op.String(), result, first)
		l.answers.selected[question] = answer
	}
	return answer
}

// converts reports whether the target takes an operation from one small register to another.
func (l *Legalizer) converts(op rewrite.Operation, from, to *ir.Type) bool {
	return l.selectsVector(op, l.segmentOf(to), l.segmentOf(from))
}

// has reports whether the target takes an operation on registers of that element, at some size.
func (l *Legalizer) has(op rewrite.Operation, elem *ir.Type) bool { return l.converts(op, elem, elem) }

func (l *Legalizer) hasInternal(id rewrite.Internal, elem *ir.Type) bool {
	return l.has(rewrite.ByInternal(id), elem)
}

// Rewrite rewrites an instruction, or a call to an intrinsic, that has a vector operand or result.
// It reports whether it changed anything.
func (l *Legalizer) Rewrite(inst *ir.Instruction) bool {
	l.checkVectorLength(inst.Type())
	for i := range inst.NumOperands() {
		l.checkVectorLength(inst.Operand(i).Type())
	}
	l.learn(inst)
	switch v := l.rewriteVector(inst); {
	case v == &inst.Value:
		return false
	case inst.Block() == nil: // by a rewrite that scalars share, or as a link of a chain
		l.assume(l.Resolve(&inst.Value), l.factsOf(&inst.Value))
	case inst.Type().IsVoid():
		l.Erase(inst)
	default:
		l.assume(v, l.factsOf(&inst.Value))
		l.Replace(inst, v)
	}
	return true
}

// rewriteVector returns what replaces inst: itself if it stays, and nil if it has no result.
func (l *Legalizer) rewriteVector(inst *ir.Instruction) *ir.Value {
	if l.selectsExtra(inst) {
		return &inst.Value
	}
	if v := l.applyIdiom(inst); v != nil {
		return v
	}
	if l.target.MaskLanes != 0 {
		if v := l.withPredicates(inst); v != nil {
			return v
		}
	}
	switch op := inst.Opcode(); op {
	case ir.OpLoad:
		return l.loadVector(inst)
	case ir.OpStore:
		return l.storeVector(inst)
	case ir.OpShuffleVector:
		return l.shuffleVector(inst)
	case ir.OpExtractElement:
		return l.extractElement(inst)
	case ir.OpInsertElement:
		return l.insertElement(inst)
	case ir.OpBitCast:
		return l.bitcastVector(inst)
	case ir.OpSelect:
		return l.selectVector(inst)
	case ir.OpFreeze:
		return l.freezeVector(inst)
	case ir.OpGetElementPtr:
		return l.vectorAddresses(inst)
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
		return l.castVector(inst)
	case l.formOf(first) == wrapped:
		return l.promote(inst)
	case rewrite.IsShortFloat(first.Elem()) && !l.has(rewrite.ByOpcode(ir.OpFAdd), first.Elem()):
		return l.shortFloatVector(inst)
	case op == ir.OpICmp:
		return l.compareIntVectors(inst)
	case op == ir.OpFCmp && rewrite.IsShortFloat(first.Elem()):
		return l.shortFloatVector(inst)
	case op == ir.OpFCmp:
		return l.compareFloatVectors(inst)
	case op == ir.OpCall:
		return l.lanewiseIntrinsic(inst)
	case first.Elem().IsInt():
		return l.intVector(inst)
	case op == ir.OpFNeg:
		return l.changeSigns(inst)
	}
	return l.inRegisters(inst)
}

// isStrictFloat reports whether the exceptions and the rounding mode of inst can be seen, so that it
// must be neither padded nor expanded.
func (l *Legalizer) isStrictFloat(inst *ir.Instruction) bool {
	return l.vectors.strict && (inst.Type().Scalar().IsFloat() || inst.Operand(0).Type().Scalar().IsFloat())
}

// operandsOf returns a copy of the operands of inst, without a callee.
func (l *Legalizer) operandsOf(inst *ir.Instruction) []*ir.Value {
	n := inst.NumOperands()
	if inst.Opcode() == ir.OpCall {
		n = inst.NumArgs()
	}
	operands := l.Values(n)
	for i := range operands {
		operands[i] = inst.Operand(i)
	}
	return operands
}

// like emits the operation of inst on other operands.
func (l *Legalizer) like(inst *ir.Instruction, t *ir.Type, operands ...*ir.Value) *ir.Value {
	var clone *ir.Instruction
	switch op := inst.Opcode(); op {
	case ir.OpCall:
		clone = l.CallIntrinsic(inst.Intrinsic(), t, operands...).AsInstruction()
	default:
		clone = l.B.Insert(l.Body.NewInstruction(op, t, len(operands)))
		for i, operand := range operands {
			clone.SetOperand(i, operand)
		}
		if op == ir.OpGetElementPtr {
			clone.SetSourceType(inst.SourceType())
		} else {
			clone.SetPredicate(inst.Predicate())
		}
	}
	clone.SetFlags(inst.Flags())
	return &clone.Value
}

// inRegisters splits an operation whose operands are like its result, or returns nil if the target
// does not select it.
func (l *Legalizer) inRegisters(inst *ir.Instruction) *ir.Value {
	t, op := inst.Type(), rewrite.OperationOf(inst)
	switch {
	case t != inst.Operand(0).Type():
		return nil
	case l.isRegister(t) && l.selectsVector(op, t, t):
		return &inst.Value
	case !l.has(op, t.Elem()) && !l.selectsVector(op, l.registerFor(t), l.registerFor(t)):
		return nil
	}
	return l.eachRegister(t, l.operandsOf(inst), func(operands []*ir.Value) *ir.Value {
		return l.halvedUnless(op, operands[0].Type(), operands, func(t *ir.Type, operands []*ir.Value) *ir.Value {
			return l.like(inst, t, operands...)
		})
	})
}

// scalarize does an operation one lane at a time.
func (l *Legalizer) scalarize(inst *ir.Instruction) *ir.Value {
	t := inst.Type()
	vectors, laneType := []*ir.Type{t}, t.Scalar()
	if t.IsStruct() {
		vectors = t.Fields()
		laneType = ir.StructType(vectors[0].Scalar(), vectors[1].Scalar())
	}
	if !vectors[0].IsVector() {
		l.Fail("%s is not supported on vectors", rewrite.OperationOf(inst))
	}
	results, scalars := l.Values(vectors[0].Len()), l.operandsOf(inst)
	for i := range results {
		for j := range scalars {
			if operand := inst.Operand(j); operand.Type().IsVector() {
				scalars[j] = l.lane(operand, i)
			}
		}
		results[i] = l.like(inst, laneType, scalars...)
	}
	if !t.IsStruct() {
		return l.build(t, results)
	}
	fields, lanes := l.Values(len(vectors)), l.Values(len(results))
	for field, vector := range vectors {
		for i, result := range results {
			lanes[i] = l.B.ExtractValue(result, int32(field))
		}
		fields[field] = l.build(vector, lanes)
	}
	return l.Compose(t, fields...)
}
