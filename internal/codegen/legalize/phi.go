package legalize

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// phi gives a phi of illegal type a phi for each piece. Entries are rewritten after the walk,
// when every value has its pieces. Until then the phi stays, so that changes to edges reach it.
func (l *Legalizer) phi(inst *ir.Instruction) bool {
	l.phis = append(l.phis, inst)
	l.State(&inst.Value).Settled = true
	if l.isLegal(inst.Type()) {
		return false
	}
	types := l.PieceTypes(inst.Type())
	pieces := l.Values(len(types))
	for i, t := range types {
		pieces[i] = &l.B.Phi(t).Value
	}
	l.State(&inst.Value).Pieces = pieces
	return true
}

// finishPhis goes in the order of the walk, so a phi gets its entries before it passes them on to its own pieces.
func (l *Legalizer) finishPhis() {
	if len(l.phis) > 0 {
		l.entryOf = rewrite.Extended(l.entryOf, l.Body.NumBlockIDs())
	}
	for _, phi := range l.phis {
		for i := range phi.NumIncoming() {
			l.Current = phi
			l.finishEntry(phi, i)
		}
		if !l.isLegal(phi.Type()) {
			l.Erase(phi)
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
	} else if v := phi.IncomingValue(i); l.NeedsExpansion(v) {
		phi.SetOperand(i, l.atEnd(pred, func() []*ir.Value { return []*ir.Value{v} })[0])
	}
	if l.isLegal(phi.Type()) {
		return
	}
	var incoming []*ir.Value
	if !repeated {
		incoming = l.atEnd(pred, func() []*ir.Value { return l.canonicalPieces(phi.IncomingValue(i)) })
	}
	for p, piece := range l.Pieces(&phi.Value) {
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
	l.B.SetInsertBefore(last)
	values := l.CopyOf(emit())
	for i, v := range values {
		if l.NeedsExpansion(v) {
			values[i] = l.expandConstant(v.AsConstant())
		}
	}
	if prev == nil {
		l.walk(block.First(), last)
	} else {
		l.walk(prev.Next(), last)
	}
	for i, v := range values {
		values[i] = l.Resolve(v)
	}
	return values
}
