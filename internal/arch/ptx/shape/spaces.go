package shape

import (
	"github.com/lathe-ir/lathe/internal/arch/ptx/machine"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// undecided is the space of a pointer that no path has yet given a value.
const undecided machine.Space = 254

// InferSpaces gives each generic pointer the address space that it must point into, where there is one.
//
// Every pointer starts undecided and only widens, three times at most, so the work is linear.
func (s *Shaper) InferSpaces() {
	if s.signature.Kernel {
		s.markGlobalArguments()
	}
	s.spaces = graph.Filled(s.spaces, s.body.NumValues(), undecided)
	pending := s.collect(derivesPointer)
	derived := len(pending)
	for _, inst := range pending {
		s.spaces[inst.ID()] = s.resultSpace(inst)
	}
	for i := 0; i < len(pending); i++ {
		for use := range pending[i].Uses() {
			user := use.User().AsInstruction()
			if space := join(s.spaces[user.ID()], s.spaces[pending[i].ID()]); derivesPointer(user) && space != s.spaces[user.ID()] {
				s.spaces[user.ID()], pending = space, append(pending, user)
			}
		}
	}
	s.insts = pending
	narrowed := pending[:0]
	for _, inst := range pending[:derived] {
		if space := s.spaces[inst.ID()]; space != undecided && space != machine.Generic {
			inst.SetType(space.Pointer())
			narrowed = append(narrowed, inst)
		}
	}
	for _, inst := range narrowed {
		s.keepGenericUses(inst)
	}
	for _, inst := range narrowed {
		if inst.Opcode() == ir.OpAddrSpaceCast && inst.Type() == inst.Operand(0).Type() {
			replace(inst, inst.Operand(0))
		}
	}
}

// markGlobalArguments says that a kernel's pointers are to global memory, which is all that the host can name.
func (s *Shaper) markGlobalArguments() {
	s.b.SetInsertBefore(s.body.Entry().First())
	for _, arg := range s.body.Args() {
		attributes := arg.Attributes()
		if arg.Type() != ir.Ptr || !arg.HasUses() || attributes.Has(ir.AttrByVal) {
			continue
		}
		space := machine.Global
		if attributes.Has(ir.AttrNoAlias) && attributes.Has(ir.AttrReadOnly) {
			space = machine.ReadOnly
		}
		global := s.b.AddrSpaceCast(&arg.Value, space.Pointer())
		arg.ReplaceUsesWithIf(s.b.AddrSpaceCast(global, ir.Ptr), func(use *ir.Use) bool { return use.User().AsValue() != global })
	}
}

// derivesPointer reports whether inst gives a generic pointer whose space may be inferred.
func derivesPointer(inst *ir.Instruction) bool {
	switch inst.Opcode() {
	case ir.OpAlloca, ir.OpAddrSpaceCast, ir.OpGetElementPtr, ir.OpPhi, ir.OpSelect, ir.OpFreeze:
		return inst.Type() == ir.Ptr
	}
	return false
}

func (s *Shaper) resultSpace(inst *ir.Instruction) machine.Space {
	if inst.Opcode() == ir.OpAlloca {
		return machine.Local
	}
	space := undecided
	for _, v := range inst.Operands() {
		if v.Type().IsPointer() {
			space = join(space, s.inferred(v))
		}
	}
	return space
}

func (s *Shaper) inferred(pointer *ir.Value) machine.Space {
	if inst := pointer.AsInstruction(); inst != nil && derivesPointer(inst) {
		return s.spaces[inst.ID()]
	}
	if pointer.IsUndefOrPoison() {
		return undecided
	}
	if space := machine.SpaceOf(pointer); space != machine.Unknown {
		return space
	}
	return machine.Generic
}

func join(a, b machine.Space) machine.Space {
	switch {
	case a == undecided || a == b:
		return b
	case b == undecided:
		return a
	case a.Writable() == b.Writable():
		return machine.Global
	}
	return machine.Generic
}

// keepGenericUses casts a narrowed pointer back for the users that need a generic one.
func (s *Shaper) keepGenericUses(pointer *ir.Instruction) {
	var generic *ir.Value
	for use := range pointer.Uses() {
		if takesAnySpace(use) {
			continue
		}
		if generic == nil {
			if s.b.SetInsertAfter(pointer); pointer.Opcode() == ir.OpPhi {
				s.b.SetInsertBefore(pointer.Block().FirstNonPhi())
			}
			generic = s.b.AddrSpaceCast(pointer.AsValue(), ir.Ptr)
		}
		use.Set(generic)
	}
}

func takesAnySpace(use *ir.Use) bool {
	switch user := use.User().AsInstruction(); user.Opcode() {
	case ir.OpLoad, ir.OpAddrSpaceCast:
		return true
	case ir.OpStore:
		return use.Index() == 1
	case ir.OpAtomicRMW, ir.OpCmpXchg:
		return use.Index() == 0
	case ir.OpGetElementPtr, ir.OpPhi, ir.OpSelect, ir.OpFreeze:
		return user.Type() != ir.Ptr
	}
	return false
}
