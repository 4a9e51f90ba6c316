// Package rewrite is what the phases of the legaliser share: a builder that folds, the pieces that stand for
// a value of illegal type, the internal intrinsics, and the splitting of blocks.
//
// It needs a verified body that is private to the caller. What a phase emits through it need not be legal yet,
// since the legaliser's walk resumes at the first new instruction.
package rewrite

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// Limits on the values that are taken apart.
const (
	MaxIntBits        = 1 << 14 // the widest integer
	MaxAggregateParts = 1 << 12 // the most scalars in a struct or array that is used as a value
)

// A Rewriter changes one body after another, and keeps its memory between them.
type Rewriter struct {
	B      ir.Builder
	Body   *ir.Body
	Layout *ir.DataLayout
	// Current is the instruction being rewritten, at which an error is reported.
	Current *ir.Instruction
	// FirstNew is the ID of the first instruction that was not in the input.
	FirstNew int

	vectors       VectorPieces
	module        *ir.Module // the one that the declarations are for
	declared      map[declaration]*ir.Function
	recent        [32][4]recentCallee
	params        []*ir.Type
	typesOfPieces map[*ir.Type][]*ir.Type // for integers and aggregates

	stateOf   []int32 // by value ID, into states: few values have one
	states    []State // the first is that of all the others, and stays zero
	pool      []*ir.Value
	maybeDead []*ir.Instruction

	reached       []bool // by block ID
	queue         []*ir.Block
	edgesChanged  bool        // a branch has lost an edge, or has moved to another block
	firstNewBlock int         // the ID of the first block that the walk made
	origins       []int32     // by ID from firstNewBlock: the block whose edges it took over
	exitOf        []*ir.Block // by block ID, while updateEntries runs
	successors    []*ir.Block
}

// VectorPieces takes apart the vectors that the target does not hold.
type VectorPieces interface {
	// TypesOfPieces returns the types of the pieces, which the caller must not change.
	TypesOfPieces(t *ir.Type) []*ir.Type
	// PiecesOfConstant takes apart a constant whose lanes are numbers.
	PiecesOfConstant(c *ir.Constant) []*ir.Value
}

// A Refusal is the panic that unwinds the walk when the input cannot be compiled.
type Refusal struct{ Err *ir.Error }

// Begin starts on a body.
func (r *Rewriter) Begin(body *ir.Body, layout *ir.DataLayout, vectors VectorPieces) {
	r.Body, r.Layout, r.vectors, r.FirstNew, r.Current = body, layout, vectors, body.NumValues(), nil
	r.states = append(r.states[:0], State{})
	r.stateOf, r.pool, r.maybeDead = r.stateOf[:0], r.pool[:0], r.maybeDead[:0]
	r.B.NoFold, r.B.Unchecked = true, true // folding would put back the constants that are being taken apart
	// The caches would otherwise keep alive every module that this Rewriter has seen.
	if module := body.Module(); module != r.module {
		clear(r.recent[:])
		r.module, r.declared, r.typesOfPieces = module, map[declaration]*ir.Function{}, map[*ir.Type][]*ir.Type{}
	}
}

// MayBeDead marks inst to be erased at the end, if it is pure and nothing uses it.
func (r *Rewriter) MayBeDead(inst *ir.Instruction) { r.maybeDead = append(r.maybeDead, inst) }

// CheckType refuses a scalar type that no target holds.
func (r *Rewriter) CheckType(t *ir.Type) {
	switch t.Kind() {
	case ir.TypePointer:
		if t == ir.Ptr || r.Layout.PointerBits(t.AddrSpace()) == WordBits {
			return
		}
	case ir.TypePPCFP128, ir.TypeScalableVector, ir.TypeX86AMX, ir.TypeTarget:
	default:
		return
	}
	r.Fail("the type %s is not supported on this target", t)
}

// Fail refuses the current instruction.
func (r *Rewriter) Fail(format string, args ...any) {
	if r.Current == nil {
		panic(Refusal{r.Body.Function().Errorf(format, args...)})
	}
	panic(Refusal{r.Current.Errorf(format, args...)})
}

// Extended returns s with at least n elements, the new ones zero.
func Extended[T any](s []T, n int) []T {
	if n > len(s) {
		if n > cap(s) {
			s = slices.Grow(s, max(n-len(s), len(s)))
		}
		s = append(s, make([]T, n-len(s))...)
	}
	return s
}

// RemoveDead erases what rewriting left unused, so that the selector's use counts are true.
func (r *Rewriter) RemoveDead() {
	for len(r.maybeDead) > 0 {
		inst := r.maybeDead[len(r.maybeDead)-1]
		r.maybeDead = r.maybeDead[:len(r.maybeDead)-1]
		if inst.Block() != nil && !inst.HasUses() && IsPure(inst) {
			r.Erase(inst)
		}
	}
}

// IsPure reports whether inst does nothing but give its result.
func IsPure(inst *ir.Instruction) bool {
	switch op := inst.Opcode(); {
	case op.IsTerminator() || op.IsPad() || op == ir.OpLandingPad || op == ir.OpAlloca:
		return false
	case op == ir.OpCall && (inst.Intrinsic() == ir.NotIntrinsic || inst.HasFnAttr(ir.AttrConvergent)):
		return false
	}
	return !inst.MayHaveSideEffects() && inst.Ordering() == ir.NotAtomic
}
