package loop

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// CloseAll is lcssa. It calls Close on each loop.
func (p *Passes) CloseAll(f *edit.Function) bool {
	return p.Sweep(f, func(p *Passes, l *Loop) Outcome {
		values, blocks := f.Body.NumValues(), f.Body.NumBlockIDs()
		switch p.Close(l); {
		case f.Body.NumBlockIDs() > blocks:
			return Restructured
		case f.Body.NumValues() > values:
			return Edited
		}
		return Unchanged
	})
}

// Close makes each value of the loop leave it through a phi at an exit, so that a copy of the loop need only add
// entries to those phis. It may split exits, and so restructure the loop. It fails, and changes nothing, if an exit
// that has to be split is a landing pad or the target of an indirect branch.
func (p *Passes) Close(l *Loop) bool {
	p.listEscapingRecords(l)
	if p.listEscaping(l); len(p.insts) == 0 {
		p.dropEscapingRecords()
		return true
	}
	if slices.ContainsFunc(p.insts, func(inst *ir.Instruction) bool { return inst.Type() == ir.Token }) {
		return false
	}
	blocks := p.F.Body.NumBlockIDs()
	// A value can be used beyond an exit only if the loop dominates that exit.
	if !p.dedicateExits(l, func(to *ir.Block) bool { return p.Forest.Dominates(l.Header, to) }) {
		return false
	}
	if p.F.Body.NumBlockIDs() > blocks {
		p.listEscaping(l) // a phi's entry for a split edge is now outside
	}
	for _, inst := range p.insts {
		p.closeValue(l, inst)
	}
	p.dropEscapingRecords()
	return true
}

// listEscaping lists in p.insts the values that are used beyond the edges that leave the loop.
func (p *Passes) listEscaping(l *Loop) {
	p.insts = p.insts[:0]
	for inst := range Instructions(l) {
		for use := inst.FirstUse(); use != nil; use = use.Next() {
			if !l.Contains(use.Block()) {
				p.insts = append(p.insts, inst)
				break
			}
		}
	}
}

// dedicateExits lists in p.targets the chosen exits, each split if need be so that only the loop leads to it.
func (p *Passes) dedicateExits(l *Loop, chosen func(to *ir.Block) bool) bool {
	p.exits, p.targets = l.AppendExits(p.exits[:0]), p.targets[:0]
	for _, exit := range p.exits {
		dedicated := isDedicated(l, exit.To)
		if !dedicated && !chosen(exit.To) {
			continue
		}
		if !dedicated && (edit.IsPad(exit.To) || !edit.CanRetarget(exit.From)) || exit.To.Last().Opcode() == ir.OpCatchSwitch {
			return false
		}
		if !slices.Contains(p.targets, exit.To) {
			p.targets = append(p.targets, exit.To)
		}
	}
	for i, to := range p.targets {
		if !isDedicated(l, to) {
			p.targets[i] = p.F.SplitPredecessors(to, l.Contains)
		}
	}
	return true
}

func isDedicated(l *Loop, exit *ir.Block) bool {
	for pred := range exit.Predecessors() {
		if !l.Contains(pred) {
			return false
		}
	}
	return true
}

// reaches reports whether inst is defined on each edge into a dedicated exit.
func (p *Passes) reaches(inst *ir.Instruction, exit *ir.Block) bool {
	for pred := range exit.Predecessors() {
		switch {
		case !inst.Opcode().IsTerminator() && p.Forest.Dominates(inst.Block(), pred):
		case inst.Opcode().IsTerminator() && (exit == inst.Successor(0) && pred == inst.Block() || p.Forest.Dominates(inst.Successor(0), pred)):
		default:
			return false
		}
	}
	return true
}

func (p *Passes) closeValue(l *Loop, inst *ir.Instruction) {
	p.uses, p.values = p.uses[:0], p.values[:0]
	for use := inst.FirstUse(); use != nil; use = use.Next() {
		if !l.Contains(use.Block()) {
			p.uses = append(p.uses, use)
		}
	}
	p.repair.Begin(p.F, inst.Type())
	var onward *ir.Value // the phi of the only exit that leads anywhere
	ways := 0
	for _, exit := range p.targets {
		if !p.reaches(inst, exit) {
			continue
		}
		phi := p.F.Phi(inst.Type(), exit)
		for pred := range exit.Predecessors() {
			phi.AddIncoming(inst.AsValue(), pred)
		}
		p.repair.Define(exit, phi.AsValue())
		if p.values = append(p.values, phi.AsValue()); exit.Last().NumSuccessors() > 0 {
			onward, ways = phi.AsValue(), ways+1
		}
	}
	for _, use := range p.uses {
		if block := use.Block(); ways == 1 && !slices.Contains(p.targets, block) {
			use.Set(onward)
		} else {
			use.Set(p.repair.AtEnd(block))
		}
	}
	p.repair.Finish()
	for _, phi := range p.values {
		if !phi.HasUses() {
			phi.AsInstruction().Erase()
		} else if phi == onward {
			p.redirectRecords(inst, phi)
		}
	}
}

// joinExit gives the phis of an exit an entry for a new edge: the images of what they take along the edge from original.
func (p *Passes) joinExit(exit, original, from *ir.Block) {
	for phi := range exit.Phis() {
		phi.AddIncoming(p.cloner.Value(phi.IncomingFor(original)), from)
	}
}
