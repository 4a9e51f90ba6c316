package transform

import (
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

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
		r.follow(edit.Pop(&r.pending))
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
