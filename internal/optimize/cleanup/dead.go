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
	f              *edit.Function
	live           []bool // by ID
	pending        []*ir.Instruction
	objects, users []*ir.Instruction
}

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

// sweep also lists the objects that survive.
func (d *DeadCode) sweep() (changed bool) {
	f := d.f
	d.live, d.objects = graph.Cleared(d.live, f.Body.NumValues()), d.objects[:0]
	for inst := range f.Body.Instructions() {
		if !d.live[inst.ID()] && !f.IsRemovable(inst) {
			d.keep(inst)
		}
	}
	if f.Body.HasRecords() {
		d.salvage()
	}
	for inst := range f.Body.Instructions() {
		if !d.live[inst.ID()] {
			inst.Erase()
			changed = true
		} else if op := inst.Opcode(); op == ir.OpAlloca || inst.IsCall() && inst.Type().IsPointer() && f.Call(inst).Library.Allocates() {
			d.objects = append(d.objects, inst)
		}
	}
	return changed
}

// salvage takes users before their operands, so that a debug record follows a chain of dead values to its end.
func (d *DeadCode) salvage() {
	for inst := range d.f.Body.Instructions() {
		if !d.live[inst.ID()] {
			d.pending = append(d.pending, inst)
		}
	}
	for len(d.pending) > 0 {
		d.f.Salvage(edit.Pop(&d.pending))
	}
}

func (d *DeadCode) keep(root *ir.Instruction) {
	d.live[root.ID()] = true
	for d.pending = append(d.pending, root); len(d.pending) > 0; {
		inst := edit.Pop(&d.pending)
		for i := range inst.NumOperands() {
			if operand := inst.Operand(i).AsInstruction(); operand != nil && !d.live[operand.ID()] {
				d.live[operand.ID()], d.pending = true, append(d.pending, operand)
			}
		}
	}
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
