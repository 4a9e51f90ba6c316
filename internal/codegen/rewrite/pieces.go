package rewrite

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

const WordBits = 64

// A State is what the legaliser knows of an argument or instruction.
type State struct {
	// Pieces stand for a value of illegal type: an aggregate's members, an integer's words from the
	// least significant, or a vector's pieces. They may be illegal in turn.
	Pieces      []*ir.Value
	Replacement *ir.Value // what took an erased instruction's place, for lists of pieces that still name it
	Extension   Extension
	Settled     bool // the instruction stays, though it has illegal types
}

// An Extension says what an integer's last piece holds above the integer's own bits.
type Extension uint8

const (
	AnyExtended  Extension = 0
	ZeroExtended Extension = 1
	SignExtended Extension = 2
)

// State returns a pointer that is good until the next call.
func (r *Rewriter) State(v *ir.Value) *State {
	r.stateOf = Extended(r.stateOf, v.ID()+1)
	if r.stateOf[v.ID()] == 0 {
		r.stateOf[v.ID()], r.states = int32(len(r.states)), append(r.states, State{})
	}
	return &r.states[r.stateOf[v.ID()]]
}

// Peek is state for a caller that only reads.
func (r *Rewriter) Peek(v *ir.Value) *State {
	if v.ID() < len(r.stateOf) {
		return &r.states[r.stateOf[v.ID()]]
	}
	return &r.states[0]
}

// Values returns n nil values that last until the function is done.
func (r *Rewriter) Values(n int) []*ir.Value {
	if r.pool == nil || cap(r.pool)-len(r.pool) < n {
		r.pool = make([]*ir.Value, 0, max(n, 2*cap(r.pool), 256))
	}
	start := len(r.pool)
	r.pool = r.pool[:start+n]
	fresh := r.pool[start : start+n : start+n]
	clear(fresh)
	return fresh
}

func (r *Rewriter) CopyOf(values []*ir.Value) []*ir.Value {
	own := r.Values(len(values))
	copy(own, values)
	return own
}

// Resolve follows v through the replacements made since it was put in a list of pieces.
func (r *Rewriter) Resolve(v *ir.Value) *ir.Value {
	for v.Kind() == ir.KindInstruction && r.Peek(v).Replacement != nil {
		v = r.Peek(v).Replacement
	}
	return v
}

// Pieces returns what stands for a value of illegal type, which the caller must not change.
// The walk must have passed v, so it cannot be something that the current rewrite emitted.
func (r *Rewriter) Pieces(v *ir.Value) []*ir.Value {
	if v = r.Resolve(v); v.IsConstant() {
		return r.constantPieces(v.AsConstant())
	}
	pieces := r.State(v).Pieces
	if pieces == nil {
		r.Fail("a value of type %s is used where its definition does not dominate", v.Type())
	}
	for i, piece := range pieces {
		pieces[i] = r.Resolve(piece)
	}
	return pieces
}

// Compose makes a value of illegal type from its pieces, without emitting an instruction.
func (r *Rewriter) Compose(t *ir.Type, pieces ...*ir.Value) *ir.Value {
	v := &r.Body.NewInstruction(ir.OpFreeze, t, 0).Value
	r.State(v).Pieces = r.CopyOf(pieces)
	return v
}

// Define erases an instruction of illegal type, and makes the pieces stand for it.
func (r *Rewriter) Define(inst *ir.Instruction, pieces ...*ir.Value) {
	r.State(&inst.Value).Pieces = r.CopyOf(pieces)
	r.Erase(inst)
}

// Replace erases inst, and makes its users use v, which has the same type, legal or not.
func (r *Rewriter) Replace(inst *ir.Instruction, v *ir.Value) {
	r.State(&inst.Value).Replacement = v
	inst.ReplaceAllUsesWith(v)
	r.Erase(inst)
}

func (r *Rewriter) Erase(inst *ir.Instruction) {
	for i := range inst.NumOperands() {
		if operand := inst.Operand(i).AsInstruction(); operand != nil {
			r.maybeDead = append(r.maybeDead, operand)
		}
	}
	inst.Erase()
}

// PieceTypes returns the types of the pieces of an illegal type, which the caller must not change.
func (r *Rewriter) PieceTypes(t *ir.Type) []*ir.Type {
	if t.IsInt() {
		r.NumWords(t) // which checks the limit, whatever is cached
	}
	if t.IsVector() {
		return r.vectors.TypesOfPieces(t)
	}
	types, known := r.typesOfPieces[t]
	if known {
		return types
	}
	switch {
	case t.IsInt():
		types = slices.Repeat([]*ir.Type{WordType(t)}, r.NumWords(t))
	case CountScalars(t, MaxAggregateParts) > MaxAggregateParts:
		r.Fail("a struct or array used as a value may have at most %d members in all; keep it in memory", MaxAggregateParts)
	case t.IsStruct():
		types = t.Fields()
	default:
		types = slices.Repeat([]*ir.Type{t.Elem()}, t.Len())
	}
	r.typesOfPieces[t] = types
	return types
}

// CountScalars counts an aggregate's leaves, the empty ones too. It stops soon after it passes limit.
func CountScalars(t *ir.Type, limit int) int {
	n := 0
	if t.IsAggregate() {
		for i := 0; i < t.Len() && n <= limit; i++ {
			n += CountScalars(t.Member(i), limit-n)
		}
	}
	return max(n, 1)
}

// WordType returns the type of each piece of an integer.
func WordType(t *ir.Type) *ir.Type {
	switch bits := t.Bits(); {
	case bits <= 8:
		return ir.I8
	case bits <= 16:
		return ir.I16
	case bits <= 32:
		return ir.I32
	}
	return ir.I64
}

func (r *Rewriter) NumWords(t *ir.Type) int {
	// The legaliser's own products are twice as wide as their factors.
	if t.Bits() > MaxIntBits && (r.Current == nil || r.Current.ID() < r.FirstNew) {
		r.Fail("%s is too wide: the limit is %d bits", t, MaxIntBits)
	}
	return (t.Bits() + WordBits - 1) / WordBits
}

func (r *Rewriter) Settle(v *ir.Value) *ir.Value {
	r.State(v).Settled = true
	return v
}
