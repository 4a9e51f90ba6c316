package transform

import "github.com/lathe-ir/lathe/ir"

// RemoveDeadCode erases the instructions on which no side effect or terminator depends, cycles of phis included.
// An alloca that only lifetime markers use goes with them. A debug record of an erased value holds poison.
func RemoveDeadCode(body *ir.Body) bool {
	live := make([]bool, body.NumValues())
	var pending []*ir.Instruction
	keep := func(inst *ir.Instruction) {
		if inst != nil && !live[inst.ID()] {
			live[inst.ID()], pending = true, append(pending, inst)
		}
	}
	for inst := range body.Instructions() {
		if op := inst.Opcode(); op.IsTerminator() || op.IsPad() || inst.MayHaveSideEffects() && markedAlloca(inst) == nil {
			keep(inst)
		}
	}
	for len(pending) > 0 {
		for _, operand := range pop(&pending).Operands() {
			keep(operand.AsInstruction())
		}
	}
	changed := false
	for inst := range body.Instructions() {
		if alloca := markedAlloca(inst); alloca != nil {
			live[inst.ID()] = live[alloca.ID()]
		}
		if !live[inst.ID()] {
			inst.Erase()
			changed = true
		}
	}
	return changed
}

// markedAlloca returns the alloca of a lifetime marker, or nil.
func markedAlloca(inst *ir.Instruction) *ir.Instruction {
	if inst.IsLifetimeMarker() {
		if alloca := inst.Arg(0).AsInstruction(); alloca != nil && alloca.Opcode() == ir.OpAlloca {
			return alloca
		}
	}
	return nil
}

// RemoveDeadGlobals erases the declarations, and the definitions whose linkage lets them go, that nothing else
// in the module needs. A comdat is kept or erased as a whole. It first reads any part of the module that is still
// unread, and does nothing if that fails: see [ir.Module.MetadataError].
func RemoveDeadGlobals(m *ir.Module) bool {
	if m.MaterializeAll() != nil {
		return false
	}
	r := reach{live: map[*ir.Value]bool{}, members: map[*ir.Comdat][]*ir.Global{}}
	for _, g := range m.Globals() {
		if g.Comdat != nil {
			r.members[g.Comdat] = append(r.members[g.Comdat], g)
		}
		if !g.IsDeclaration() && !g.Linkage.IsDiscardable() {
			r.keep(g.AsValue())
		}
	}
	for len(r.pending) > 0 {
		r.follow(pop(&r.pending))
	}
	changed := false
	for _, g := range m.Globals() {
		if !r.live[g.AsValue()] {
			g.Erase()
			changed = true
		}
	}
	return changed
}

// reach finds the globals and constants that are needed.
type reach struct {
	live    map[*ir.Value]bool
	members map[*ir.Comdat][]*ir.Global
	pending []*ir.User
}

func (r *reach) keep(v *ir.Value) {
	if v != nil && v.IsConstant() && (v.AsGlobal() != nil || v.HasUses()) && !r.live[v] {
		r.live[v], r.pending = true, append(r.pending, v.AsUser())
	}
}

func (r *reach) keepOperands(user *ir.User) {
	for _, operand := range user.Operands() {
		r.keep(operand)
	}
}

func (r *reach) follow(user *ir.User) {
	r.keepOperands(user)
	g := user.AsGlobal()
	if g == nil {
		return
	}
	r.keep(g.Metadata("associated").Operand(0).Value())
	for _, member := range r.members[g.Comdat] {
		r.keep(member.AsValue())
	}
	delete(r.members, g.Comdat)
	if f := g.AsFunction(); f != nil && f.Body() != nil {
		for inst := range f.Body().Instructions() {
			r.keepOperands(&inst.User)
		}
	}
}
