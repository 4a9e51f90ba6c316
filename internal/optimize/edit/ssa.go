package edit

import (
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
)

// Repairer restores SSA form for a value that has been given several definitions. It places phis on demand, walking
// back from each use, and needs no dominator tree.
type Repairer struct {
	f       *Function
	typ     *ir.Type
	blocks  table.Sparse[repairState] // by ID
	pending []*ir.Instruction
	phis    []*ir.Instruction
	path    []*ir.Block
	uses    []*ir.Use
	// Steps counts the blocks visited, for a caller that must bound its work.
	Steps int
}

type repairState struct{ atEnd, entry *ir.Value }

// Begin starts on a value of type t.
func (r *Repairer) Begin(f *Function, t *ir.Type) {
	r.f, r.typ, r.phis = f, t, r.phis[:0]
	r.blocks.Reset()
}

func (r *Repairer) state(block *ir.Block) *repairState { return r.blocks.At(block.ID()) }

// Define says what the value is at the end of a block. Give every definition before the first question.
func (r *Repairer) Define(block *ir.Block, v *ir.Value) { r.state(block).atEnd = v }

// AtEnd returns the value at the end of a block.
func (r *Repairer) AtEnd(block *ir.Block) *ir.Value {
	if v := r.state(block).atEnd; v != nil {
		return v
	}
	return r.OnEntry(block)
}

// OnEntry returns the value at the start of a block.
func (r *Repairer) OnEntry(block *ir.Block) *ir.Value {
	v := r.climb(block)
	for len(r.pending) > 0 {
		phi := Pop(&r.pending)
		for pred := range phi.Block().Predecessors() {
			incoming := r.state(pred).atEnd
			if incoming == nil {
				incoming = r.climb(pred)
			}
			phi.AddIncoming(incoming, pred)
		}
	}
	return v
}

// climb follows sole predecessors to a definition, or to a join, where it starts a phi.
func (r *Repairer) climb(block *ir.Block) (v *ir.Value) {
	r.path = r.path[:0]
	for v = r.state(block).entry; v == nil; {
		r.Steps++
		r.path = append(r.path, block)
		r.state(block).entry = ir.Poison(r.typ) // what an unreachable cycle finds
		if pred := block.SolePredecessor(); pred != nil {
			if block, v = pred, r.state(pred).atEnd; v == nil {
				v = r.state(pred).entry
			}
		} else if !block.HasUses() {
			v = ir.Poison(r.typ)
		} else {
			phi := r.f.Phi(r.typ, block)
			r.pending, r.phis, v = append(r.pending, phi), append(r.phis, phi), phi.AsValue()
		}
	}
	for _, passed := range r.path {
		r.state(passed).entry = v
	}
	return v
}

// Rewrite makes each use of original name the definition that reaches it, and then calls Finish. A use in a block with a
// definition is taken to follow it.
func (r *Repairer) Rewrite(original *ir.Value) {
	r.uses = r.uses[:0]
	for use := original.FirstUse(); use != nil; use = use.Next() {
		r.uses = append(r.uses, use)
	}
	for _, use := range r.uses {
		use.Set(r.AtEnd(use.Block()))
	}
	r.Finish()
}

// Finish removes the new phis that choose between nothing. Values that were returned but not used are invalid after it.
func (r *Repairer) Finish() {
	for r.pending = append(r.pending, r.phis...); len(r.pending) > 0; {
		phi := Pop(&r.pending)
		if phi.Block() == nil {
			continue
		}
		if same := SoleIncoming(phi); same != nil {
			for use := phi.FirstUse(); use != nil; use = use.Next() {
				if user := Made(use.User().AsValue(), ir.OpPhi); user != nil && user.ID() >= r.phis[0].ID() {
					r.pending = append(r.pending, user)
				}
			}
			Replace(phi, same)
		}
	}
	r.phis = r.phis[:0]
}
