package legalize

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

const wordBits = 64

// A valueState is what the legaliser knows of an argument or instruction.
type valueState struct {
	// pieces stand for a value of illegal type: an aggregate's members, an integer's words from the
	// least significant, or a vector's pieces. They may be illegal in turn.
	pieces      []*ir.Value
	replacement *ir.Value // what took an erased instruction's place, for lists of pieces that still name it
	extension   extension
	settled     bool // the instruction stays, though it has illegal types
}

// An extension says what an integer's last piece holds above the integer's own bits.
type extension uint8

const (
	anyExtended  extension = 0
	zeroExtended extension = 1
	signExtended extension = 2
)

// state returns a pointer that is good until the next call.
func (l *Legalizer) state(v *ir.Value) *valueState {
	l.stateOf = extended(l.stateOf, v.ID()+1)
	if l.stateOf[v.ID()] == 0 {
		l.stateOf[v.ID()], l.states = int32(len(l.states)), append(l.states, valueState{})
	}
	return &l.states[l.stateOf[v.ID()]]
}

// peek is state for a caller that only reads.
func (l *Legalizer) peek(v *ir.Value) *valueState {
	if v.ID() < len(l.stateOf) {
		return &l.states[l.stateOf[v.ID()]]
	}
	return &l.states[0]
}

// values returns n nil values that last until the function is done.
func (l *Legalizer) values(n int) []*ir.Value {
	if l.pool == nil || cap(l.pool)-len(l.pool) < n {
		l.pool = make([]*ir.Value, 0, max(n, 2*cap(l.pool), 256))
	}
	start := len(l.pool)
	l.pool = l.pool[:start+n]
	fresh := l.pool[start : start+n : start+n]
	clear(fresh)
	return fresh
}

func (l *Legalizer) copyOf(values []*ir.Value) []*ir.Value {
	own := l.values(len(values))
	copy(own, values)
	return own
}

// resolve follows v through the replacements made since it was put in a list of pieces.
func (l *Legalizer) resolve(v *ir.Value) *ir.Value {
	for v.Kind() == ir.KindInstruction && l.peek(v).replacement != nil {
		v = l.peek(v).replacement
	}
	return v
}

// pieces returns what stands for a value of illegal type, which the caller must not change.
// The walk must have passed v, so it cannot be something that the current rewrite emitted.
func (l *Legalizer) pieces(v *ir.Value) []*ir.Value {
	if v = l.resolve(v); v.IsConstant() {
		return l.constantPieces(v.AsConstant())
	}
	pieces := l.state(v).pieces
	if pieces == nil {
		l.fail("a value of type %s is used where its definition does not dominate", v.Type())
	}
	for i, piece := range pieces {
		pieces[i] = l.resolve(piece)
	}
	return pieces
}

// compose makes a value of illegal type from its pieces, without emitting an instruction.
func (l *Legalizer) compose(t *ir.Type, pieces ...*ir.Value) *ir.Value {
	v := &l.body.NewInstruction(ir.OpFreeze, t, 0).Value
	l.state(v).pieces = l.copyOf(pieces)
	return v
}

// define erases an instruction of illegal type, and makes the pieces stand for it.
func (l *Legalizer) define(inst *ir.Instruction, pieces ...*ir.Value) {
	l.state(&inst.Value).pieces = l.copyOf(pieces)
	l.erase(inst)
}

// replace erases inst, and makes its users use v, which has the same type, legal or not.
func (l *Legalizer) replace(inst *ir.Instruction, v *ir.Value) {
	l.state(&inst.Value).replacement = v
	inst.ReplaceAllUsesWith(v)
	l.erase(inst)
}

func (l *Legalizer) erase(inst *ir.Instruction) {
	for i := range inst.NumOperands() {
		if operand := inst.Operand(i).AsInstruction(); operand != nil {
			l.maybeDead = append(l.maybeDead, operand)
		}
	}
	inst.Erase()
}

// pieceTypes returns the types of the pieces of an illegal type, which the caller must not change.
func (l *Legalizer) pieceTypes(t *ir.Type) []*ir.Type {
	if t.IsInt() {
		l.numWords(t) // which checks the limit, whatever is cached
	}
	types, known := l.cache.pieces[t]
	if known {
		return types
	}
	switch {
	case t.IsInt():
		types = slices.Repeat([]*ir.Type{wordType(t)}, l.numWords(t))
	case t.IsVector():
		types = l.vectorPieceTypes(t)
	case countScalars(t, MaxAggregateParts) > MaxAggregateParts:
		l.fail("a struct or array used as a value may have at most %d members in all; keep it in memory", MaxAggregateParts)
	case t.IsStruct():
		types = t.Fields()
	default:
		types = slices.Repeat([]*ir.Type{t.Elem()}, t.Len())
	}
	l.cache.pieces[t] = types
	return types
}

// countScalars counts an aggregate's leaves, the empty ones too. It stops soon after it passes limit.
func countScalars(t *ir.Type, limit int) int {
	n := 0
	if t.IsAggregate() {
		for i := 0; i < t.Len() && n <= limit; i++ {
			n += countScalars(t.Member(i), limit-n)
		}
	}
	return max(n, 1)
}

// wordType returns the type of each piece of an integer.
func wordType(t *ir.Type) *ir.Type {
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

func (l *Legalizer) numWords(t *ir.Type) int {
	// The legaliser's own products are twice as wide as their factors.
	if t.Bits() > MaxIntBits && (l.current == nil || l.current.ID() < l.firstNew) {
		l.fail("%s is too wide: the limit is %d bits", t, MaxIntBits)
	}
	return (t.Bits() + wordBits - 1) / wordBits
}

// phi gives a phi of illegal type a phi for each piece. Entries are rewritten after the walk,
// when every value has its pieces. Until then the phi stays, so that changes to edges reach it.
func (l *Legalizer) phi(inst *ir.Instruction) bool {
	l.phis = append(l.phis, inst)
	l.state(&inst.Value).settled = true
	if l.isLegal(inst.Type()) {
		return false
	}
	types := l.pieceTypes(inst.Type())
	pieces := l.values(len(types))
	for i, t := range types {
		pieces[i] = &l.b.Phi(t).Value
	}
	l.state(&inst.Value).pieces = pieces
	return true
}

// finishPhis goes in the order of the walk, so a phi gets its entries before it passes them on to its own pieces.
func (l *Legalizer) finishPhis() {
	if len(l.phis) > 0 {
		l.entryOf = extended(l.entryOf, l.body.NumBlockIDs())
	}
	for _, phi := range l.phis {
		for i := range phi.NumIncoming() {
			l.current = phi
			l.finishEntry(phi, i)
		}
		if !l.isLegal(phi.Type()) {
			l.erase(phi)
		}
	}
}

func (l *Legalizer) finishEntry(phi *ir.Instruction, i int) {
	pred := phi.IncomingBlock(i)
	// All the entries for one predecessor must have the same value.
	earlier := int(l.entryOf[pred.ID()])
	repeated := earlier < i && phi.IncomingBlock(earlier) == pred
	l.entryOf[pred.ID()] = int32(i)
	if repeated {
		phi.SetOperand(i, phi.IncomingValue(earlier))
	} else if v := phi.IncomingValue(i); l.needsExpansion(v) {
		phi.SetOperand(i, l.atEnd(pred, func() []*ir.Value { return []*ir.Value{v} })[0])
	}
	if l.isLegal(phi.Type()) {
		return
	}
	var incoming []*ir.Value
	if !repeated {
		incoming = l.atEnd(pred, func() []*ir.Value { return l.canonicalPieces(phi.IncomingValue(i)) })
	}
	for p, piece := range l.pieces(&phi.Value) {
		piecePhi := piece.AsInstruction()
		if repeated {
			piecePhi.AddIncoming(piecePhi.IncomingValue(earlier), pred)
		} else {
			piecePhi.AddIncoming(incoming[p], pred)
		}
	}
}

// atEnd runs emit before the terminator of a block that has been walked, and legalises the code and
// the values that it gives. The code must not branch.
func (l *Legalizer) atEnd(block *ir.Block, emit func() []*ir.Value) []*ir.Value {
	last := block.Last()
	prev := last.Prev()
	l.b.SetInsertBefore(last)
	values := l.copyOf(emit())
	for i, v := range values {
		if l.needsExpansion(v) {
			values[i] = l.expandConstant(v.AsConstant())
		}
	}
	if prev == nil {
		l.walk(block.First(), last)
	} else {
		l.walk(prev.Next(), last)
	}
	for i, v := range values {
		values[i] = l.resolve(v)
	}
	return values
}

// canonicalPieces returns pieces that have the types of [Legalizer.pieceTypes].
func (l *Legalizer) canonicalPieces(v *ir.Value) []*ir.Value {
	if v.Type().IsVector() {
		return l.canonicalVectorPieces(v)
	}
	return l.pieces(v)
}
