package legalize

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/internal/codegen/vector"
	"github.com/lathe-ir/lathe/ir"
)

// Each kind of rewriting has a type, which embeds the other phases that it needs.

// shared is what every phase has.
type shared struct {
	rewrite.Rewriter
	target  *Target
	cache   *targetCache
	vectors vector.Legalizer
}

// A targetCache holds answers that depend on the target.
type targetCache struct {
	selected map[*ir.Function]bool
	parts    map[partsKey][]Part
	vectors  vector.Answers
	layout   *ir.DataLayout // the one that parts was made for
}

// integers takes integers of illegal width apart into words, and divides by constants.
type integers struct {
	*shared
	quotient quotient
}

// intIntrinsics expands the intrinsics on integers of any width, or on vectors of them, into plain operations.
type intIntrinsics struct{ *shared }

// floats leaves only the floating-point operations that the target has, and calls to the library.
type floats struct{ *shared }

// builtins replaces calls to the C library with instructions.
type builtins struct{ *shared }

// aggregates takes structs and arrays apart into their members, and expands the intrinsics that move memory.
type aggregates struct{ *shared }

// signatures turns arguments and results of illegal type into parts, and back.
type signatures struct {
	*integers
	resultAddress *ir.Value
	passesExtras  bool // the call being rewritten is of inline assembly or an intrinsic
}

// atomics leaves only aligned atomic accesses of a width that the target has.
type atomics struct{ *signatures }

// canonicalPieces returns pieces that have the types of [Legalizer.pieceTypes].
func (l *shared) canonicalPieces(v *ir.Value) []*ir.Value {
	if v.Type().IsVector() {
		return l.vectors.CanonicalPieces(v)
	}
	return l.Pieces(v)
}

// selects reports whether the target takes calls to the intrinsic as they are.
func (l *shared) selects(callee *ir.Function) bool {
	answer, known := l.cache.selected[callee]
	if !known {
		answer = !strings.HasPrefix(callee.Name(), rewrite.InternalPrefix) && l.legalSignature(callee.FunctionType()) &&
			l.target.SelectsIntrinsic(callee)
		l.cache.selected[callee] = answer
	}
	return answer
}

// wouldSelect is like selects, for the call that CallIntrinsic would make.
func (l *shared) wouldSelect(id ir.Intrinsic, result *ir.Type, args ...*ir.Value) bool {
	return l.selects(l.CalleeFor(rewrite.ByIntrinsic(id), result, args))
}

// legalSignature reports whether the parameters are legal, and the result or each of its fields.
func (l *shared) legalSignature(signature *ir.Type) bool {
	if result := signature.Result(); result.IsStruct() {
		return l.allLegal(signature.Params()) && l.allLegal(result.Fields())
	}
	return l.allLegal(signature.Params()) && l.isLegal(signature.Result())
}

// piecewise rewrites a select on one condition, or a freeze, as the same for each piece.
func (l *shared) piecewise(inst *ir.Instruction) {
	pieces := l.CopyOf(l.canonicalPieces(inst.Operand(inst.NumOperands() - 1)))
	if inst.Opcode() == ir.OpSelect {
		for i, ifTrue := range l.canonicalPieces(inst.Operand(1)) {
			pieces[i] = l.Choose(inst.Condition(), ifTrue, pieces[i])
		}
	} else {
		for i, piece := range pieces {
			if piece.Kind() != ir.KindInt {
				pieces[i] = l.B.Freeze(piece)
			}
		}
	}
	l.Define(inst, pieces...)
}

func (l *shared) sizeOf(t *ir.Type) *ir.Value { return l.B.Int(ir.I64, l.Layout.StoreSize(t)) }

// library calls a function of the C library or the compiler's run-time library.
func (l *shared) library(name string, result *ir.Type, args ...*ir.Value) *ir.Value {
	if !l.target.Library {
		l.Fail("this operation needs the library function %s, which the target does not have", name)
	}
	if l.target.LibraryName != nil {
		name = l.target.LibraryName(name)
	}
	if l.target.WideValuesByAddress {
		return l.libraryByAddress(name, result, args)
	}
	return l.CallNamed(name, result, args...)
}

func (l *shared) libraryByAddress(name string, result *ir.Type, args []*ir.Value) *ir.Value {
	pair, passed := ir.VectorType(2, ir.I64), l.Values(len(args) + 1)[:0]
	switch result {
	case ir.FP128:
		l.Fail("fp128 arithmetic is not supported on this system, since its run-time libraries disagree on how %s returns a result", name)
	case ir.X86FP80:
		passed = append(passed, l.Slot(result))
	}
	for _, arg := range args {
		if arg.Type() == ir.I128 {
			arg = l.B.BitCast(arg, pair)
		}
		passed = append(passed, arg)
	}
	switch result {
	case ir.X86FP80:
		l.CallNamed(name, ir.Void, passed...)
		return l.B.Load(result, passed[0])
	case ir.I128:
		return l.B.BitCast(l.CallNamed(name, pair, passed...), result)
	}
	return l.CallNamed(name, result, passed...)
}

// args returns a call's arguments, less any metadata at their end.
func (l *shared) args(call *ir.Instruction) []*ir.Value {
	args := l.Values(call.NumArgs())[:0]
	for i := 0; i < call.NumArgs() && call.Arg(i).Kind() != ir.KindMetadata; i++ {
		args = append(args, call.Arg(i))
	}
	return args
}

// isLegal reports whether the selector holds values of type t as they are.
func (l *shared) isLegal(t *ir.Type) bool {
	if t.Kind() == ir.TypeVector {
		return l.vectors.Holds(t)
	}
	return typeTraits(t)&(traitOddInt|traitAggregate) == 0
}

func (l *shared) allLegal(types []*ir.Type) bool {
	for _, t := range types {
		if !l.isLegal(t) {
			return false
		}
	}
	return true
}
