// Package cleanup holds the small passes: dead code, sinking, tail calls and the removal of hints.
package cleanup

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// DeadCode is the pass adce. It erases the instructions on which no side effect or branch depends, cycles of phis
// included, and the variables and allocations that are written but never read.
type DeadCode struct {
	f                            *edit.Function
	unused, phis, objects, users []*ir.Instruction
	states                       []need // by ID
	// sources gives, for each of a search's users, the place of the one that led to it.
	sources []int
	// steps is what is left of the bound on the searches from phis.
	steps int
}

// need is what the searches from phis know of an instruction.
type need uint8

const (
	unknown need = iota
	reached
	needed
)

// Run removes dead code.
func (d *DeadCode) Run(f *edit.Function) (changed bool) {
	d.f = f
	changed = d.sweep()
	again := false
	for _, object := range d.objects {
		again = object.Block() != nil && d.removeUnread(object) || again
	}
	if again {
		d.sweep()
	}
	return changed || again
}

// sweep also lists the objects.
func (d *DeadCode) sweep() (changed bool) {
	f := d.f
	d.unused, d.phis, d.objects = d.unused[:0], d.phis[:0], d.objects[:0]
	for block := f.Body.Entry(); block != nil; block = block.Next() {
		for inst := block.First(); inst != nil; inst = inst.Next() {
			switch op := inst.Opcode(); {
			case !inst.HasUses() && op != ir.OpStore && op != ir.OpBr && f.IsRemovable(inst):
				d.unused = append(d.unused, inst)
			case op == ir.OpPhi:
				d.phis = append(d.phis, inst)
			case op == ir.OpAlloca || inst.IsCall() && inst.Type().IsPointer() && f.Call(inst).Library.Allocates():
				d.objects = append(d.objects, inst)
			}
		}
	}
	for _, inst := range d.unused {
		f.Erase(inst)
	}
	if len(d.phis) > 0 {
		const stepsPerValue = 16
		d.states, d.steps = graph.Cleared(d.states, f.Body.NumValues()), stepsPerValue*f.Body.NumValues()
	}
	for _, phi := range d.phis {
		changed = phi.Block() != nil && d.states[phi.ID()] != needed && d.removeCycle(phi) || changed
	}
	return changed || len(d.unused) > 0
}

// removeCycle erases a phi and all that follows from it, if none of that is needed. Any dead code that is still used has such a phi.
func (d *DeadCode) removeCycle(phi *ir.Instruction) bool {
	d.users, d.sources, d.states[phi.ID()] = append(d.users[:0], phi), append(d.sources[:0], -1), reached
	if last := d.findEffect(); last >= 0 {
		for _, inst := range d.users {
			d.states[inst.ID()] = unknown
		}
		for i := last; i >= 0; i = d.sources[i] { // so that a chain of phis is followed only once
			d.states[d.users[i].ID()] = needed
		}
		return false
	}
	for _, inst := range d.users {
		inst.ReplaceAllUsesWith(ir.Poison(inst.Type()))
	}
	for _, inst := range d.users {
		d.f.Erase(inst)
	}
	return true
}

// findEffect adds to d.users the instructions that use those, until it meets one that must stay. It returns the place of
// what that uses, or -1.
func (d *DeadCode) findEffect() int {
	for i := 0; i < len(d.users); i++ {
		for use := d.users[i].FirstUse(); use != nil; use = use.Next() {
			user := use.User().AsInstruction()
			if d.steps--; d.steps < 0 || d.states[user.ID()] == needed || !d.f.IsRemovable(user) {
				return i
			} else if d.states[user.ID()] == unknown {
				d.users, d.sources, d.states[user.ID()] = append(d.users, user), append(d.sources, i), reached
			}
		}
	}
	return -1
}

// removeUnread erases an object that nothing reads, with all that writes to it. An allocation that is gone cannot have failed.
func (d *DeadCode) removeUnread(object *ir.Instruction) bool {
	f, isAlloca := d.f, object.Opcode() == ir.OpAlloca
	d.users = append(d.users[:0], object)
	for i := 0; i < len(d.users); i++ {
		if op := d.users[i].Opcode(); i > 0 && op != ir.OpGetElementPtr {
			continue
		}
		for use := range d.users[i].Uses() {
			user := use.User().AsInstruction()
			switch op := user.Opcode(); {
			case op == ir.OpGetElementPtr, op == ir.OpStore && use.Index() == 1 && analysis.IsPlainAccess(user), user.IsLifetimeMarker(),
				analysis.IsBlockOperation(user) && use.Index() == 0,
				op == ir.OpCall && !isAlloca && use.Index() == 0 && f.Call(user).Library.Frees(),
				op == ir.OpICmp && i == 0 && !isAlloca && user.Predicate().IsEquality() && user.Operand(1).IsZero() && f.Call(object).Library.Name() != "aligned_alloc":
				d.users = append(d.users, user)
			default:
				return false
			}
		}
	}
	if !f.Allow() {
		return false
	}
	if object.Opcode() == ir.OpInvoke {
		d.users[0] = f.DropUnwindEdge(object)
	}
	for _, user := range d.users {
		if user.Opcode() == ir.OpICmp {
			user.ReplaceAllUsesWith(ir.ConstBool(user.Predicate() == ir.IntNE))
		}
		user.Erase()
	}
	return true
}

// DropAssumptions erases the calls of llvm.assume, whose conditions would otherwise keep values alive in the back end.
func DropAssumptions(f *edit.Function) (changed bool) {
	for inst := range f.Body.Instructions() {
		if inst.Intrinsic() == ir.IntrinsicAssume && inst.Opcode() == ir.OpCall {
			inst.Erase()
			changed = true
		}
	}
	return changed
}
