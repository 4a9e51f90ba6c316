package analysis

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// objectKind classes what a pointer is based on.
type objectKind uint8

const (
	// anyObject is a pointer that may be based on anything, such as a select of two.
	anyObject objectKind = iota
	// outside is a pointer from memory, a call or an integer. It can reach only what has escaped.
	outside
	// argument cannot reach what the function itself allocates.
	argument
	// The kinds from here on are identified: two different objects never overlap.
	global
	// restricted is a noalias or byval argument.
	restricted
	// allocated is the result of a call such as malloc.
	allocated
	local
)

// objectEntry caches what is known of a pointer.
type objectEntry struct {
	object *ir.Value
	kind   objectKind
	// escapes and returned are for the pointer itself, if it is an object.
	escapes  Truth
	returned bool
}

func (a *Aliases) entry(v *ir.Value) *objectEntry { return a.objects.At(v.ID()) }

// IsErased reports whether v is an instruction that is no longer in a block.
func IsErased(v *ir.Value) bool {
	inst := v.AsInstruction()
	return inst != nil && inst.Block() == nil
}

// objectOf returns what a pointer is based on.
func (a *Aliases) objectOf(pointer *ir.Value) (*ir.Value, objectKind) {
	if !pointer.IsLocal() {
		object := pointer.UnderlyingObject()
		return object, a.classify(object)
	}
	base := baseOf(pointer)
	if inst := base.AsInstruction(); inst == nil || inst.Opcode() == ir.OpLoad || inst.Opcode() == ir.OpAlloca {
		return base, a.classify(base)
	}
	e := a.entry(base)
	if e.object == nil || IsErased(e.object) {
		e.object, e.kind = a.findObject(base)
	}
	return e.object, e.kind
}

// findObject looks through the phis and selects whose every source is the same object.
func (a *Aliases) findObject(first *ir.Value) (object *ir.Value, kind objectKind) {
	const mostSources = 16
	sources := append(make([]*ir.Value, 0, mostSources), first)
	for i := 0; i < len(sources); i++ {
		inst := sources[i].AsInstruction()
		if inst == nil || inst.Opcode() != ir.OpPhi && inst.Opcode() != ir.OpSelect {
			own := a.classify(sources[i])
			switch {
			case object == nil:
				object, kind = sources[i], own
			case own == anyObject || kind == anyObject || own > argument || kind > argument:
				return first, anyObject
			default:
				object, kind = first, min(kind, own)
			}
			continue
		}
		for _, operand := range inst.Operands() {
			if !operand.Type().IsPointer() {
				continue
			} else if operand = baseOf(operand); slices.Contains(sources, operand) {
				continue
			} else if len(sources) == mostSources {
				return first, anyObject
			}
			sources = append(sources, operand)
		}
	}
	if object == nil {
		return first, anyObject
	}
	return object, kind
}

func baseOf(pointer *ir.Value) *ir.Value {
	for range longestChain {
		inst := pointer.AsInstruction()
		if inst == nil {
			return pointer.UnderlyingObject()
		} else if op := inst.Opcode(); op != ir.OpGetElementPtr && op != ir.OpAddrSpaceCast && inst.Intrinsic() != ir.IntrinsicThreadLocalAddress {
			break
		}
		pointer = inst.Operand(0)
	}
	return pointer
}

func (a *Aliases) classify(object *ir.Value) objectKind {
	switch object.Kind() {
	case ir.KindVariable:
		// Two declarations may be names for one variable, but C gives a program no way to rely on that.
		return global
	case ir.KindArgument:
		if attributes := object.AsArgument().Attributes(); attributes.Has(ir.AttrNoAlias) || attributes.Has(ir.AttrByVal) {
			return restricted
		}
		return argument
	case ir.KindInstruction:
		switch inst := object.AsInstruction(); inst.Opcode() {
		case ir.OpAlloca:
			return local
		case ir.OpCall, ir.OpInvoke:
			if a.Call(inst).Traits.Has(ReturnsFresh) {
				return allocated
			}
			return outside
		case ir.OpLoad, ir.OpIntToPtr, ir.OpExtractValue:
			return outside
		}
		return anyObject
	case ir.KindNull:
		if NullIsInvalid(object.Type(), a.body) {
			return outside
		}
	}
	return anyObject
}

// isPrivate reports whether only pointers that are visibly based on the object can reach it.
func (a *Aliases) isPrivate(object *ir.Value, kind objectKind) bool {
	if kind < restricted || a.ReturnsTwice {
		return false
	}
	if a.entry(object).escapes == Maybe {
		uses, e := a.Trace(object), a.entry(object)
		e.escapes, e.returned = Certainly(uses.Escapes), uses.Returned
	}
	return a.entry(object).escapes == Never
}

// PointerUses is what a body does with a pointer and with those that are based on it.
type PointerUses struct {
	// Escapes says that a copy may be kept, so that anything may be done with it. Access is then incomplete.
	Escapes bool
	// Returned says that the caller gets a copy, and Passed that another function sees one for a while.
	Returned, Passed bool
	// Compared says that the address itself may matter, so that the object must stay apart from others.
	Compared bool
	Access   ir.Access
}

// Trace follows the uses of a pointer.
func (a *Aliases) Trace(pointer *ir.Value) (uses PointerUses) {
	const mostUses, mostMerges = 2000, 32
	escaped := PointerUses{Escapes: true, Access: ir.AccessReadWrite}
	merges := make([]*ir.Instruction, 0, mostMerges)
	a.pending = append(a.pending[:0], pointer)
	for seen := 0; len(a.pending) > 0; {
		v := a.pending[len(a.pending)-1]
		a.pending = a.pending[:len(a.pending)-1]
		for use := v.FirstUse(); use != nil; use = use.Next() {
			user := use.User().AsInstruction()
			if seen++; seen > mostUses || user.IsVolatile() {
				return escaped
			}
			switch user.Opcode() {
			case ir.OpLoad:
				uses.Access |= ir.AccessRead
			case ir.OpStore:
				if uses.Access |= ir.AccessWrite; use.Index() == 0 {
					return escaped
				}
			case ir.OpAtomicRMW, ir.OpCmpXchg:
				if uses.Access = ir.AccessReadWrite; use.Index() != 0 {
					return escaped
				}
			case ir.OpRet:
				uses.Returned = true
			case ir.OpICmp:
				uses.Compared = uses.Compared || !user.Operand(1-use.Index()).IsZero()
			case ir.OpGetElementPtr, ir.OpAddrSpaceCast:
				if user.Type().IsVector() {
					return escaped
				}
				a.pending = append(a.pending, user.AsValue())
			case ir.OpPhi, ir.OpSelect:
				if slices.Contains(merges, user) {
					continue
				} else if len(merges) == mostMerges {
					return escaped
				}
				merges, a.pending = append(merges, user), append(a.pending, user.AsValue())
			case ir.OpCall, ir.OpInvoke:
				if IsHint(user) {
					continue
				}
				s := a.Call(user)
				if use.Index() >= user.NumArgs() || !s.NotCaptured.Has(use.Index()) {
					return escaped
				}
				uses.Access |= s.Through(use.Index())
				uses.Compared = uses.Compared || !s.NotCompared.Has(use.Index())
				uses.Passed = uses.Passed || user.Intrinsic() == ir.NotIntrinsic
			default:
				return escaped
			}
		}
	}
	return uses
}

// Through returns what a call may do to memory through argument i.
func (s *Summary) Through(i int) ir.Access {
	access := s.Memory.At(ir.MemoryArg)
	if s.NotRead.Has(i) {
		access &^= ir.AccessRead
	}
	if s.NotWritten.Has(i) {
		access &^= ir.AccessWrite
	}
	return access
}
