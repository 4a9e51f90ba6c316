package shape

import (
	"cmp"
	"slices"
	"sort"

	"github.com/lathe-ir/lathe/internal/arch/ptx/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/ir"
)

// maxByValue bounds the bytes of a byval argument, which is copied without a loop.
const maxByValue = 1 << 16

// Scalarize keeps structs out of local memory. An alloca that is only used field by field, or passed
// by value, becomes SSA values, and every byval argument becomes its pieces.
func (s *Shaper) Scalarize() error {
	changed := false
	for inst := s.body.Entry().First(); inst != nil; inst = inst.Next() {
		if inst.Opcode() == ir.OpAlloca && s.findAccesses(inst) && s.splitAlloca() {
			changed = true
		}
	}
	if changed {
		s.promoter.Run(s.body)
	}
	for _, call := range s.collect(isFunctionCall) {
		signature := machine.SignatureOf(s.layout, call)
		for i := range len(signature.Type.Params()) {
			if !signature.Attributes.Param(i).Has(ir.AttrByVal) || machine.IsPieces(call.Arg(i)) {
				continue
			}
			size, align := s.layout.AllocSize(signature.Attributes.Param(i).Type(ir.AttrByVal)), signature.Param(i).Align
			if size > maxByValue {
				return call.Errorf("a byval argument of %d bytes is over the limit of %d", size, maxByValue)
			}
			s.b.SetInsertBefore(call)
			var pieces []*ir.Value
			for offset, t := range chunks(size, min(align, 8)) {
				piece := s.b.AlignedLoad(t, s.b.PtrAdd(call.Arg(i), offset), alignAt(argumentAlign(call, i), offset))
				pieces = append(pieces, s.b.Int(ir.I64, offset), piece)
			}
			call.SetOperand(i, s.joinPieces(pieces))
		}
	}
	return nil
}

func isFunctionCall(inst *ir.Instruction) bool {
	return inst.Opcode() == ir.OpCall && inst.Intrinsic() == ir.NotIntrinsic && inst.Callee().AsInlineAsm() == nil
}

func (s *Shaper) joinPieces(pieces []*ir.Value) *ir.Value {
	return s.b.Call(ir.NewFunction(machine.PiecesName, ir.VariadicFunctionType(ir.Ptr)), pieces...)
}

// findAccesses lists an alloca's loads, stores and byval uses, and reports whether it has no other use.
// A byval use has no type.
func (s *Shaper) findAccesses(alloca *ir.Instruction) bool {
	s.accesses = s.accesses[:0]
	if _, fixed := alloca.AllocationSize(s.layout); !fixed {
		return false
	}
	for pending := []access{{base: alloca.AsValue()}}; len(pending) > 0; pending = pending[1:] {
		for use := range pending[0].base.Uses() {
			a := pending[0]
			a.inst = use.User().AsInstruction()
			switch i := use.Index(); {
			case a.inst.Opcode() == ir.OpGetElementPtr:
				offset, constant := s.constantOffset(a.inst)
				if !constant {
					return false
				}
				pending = append(pending, access{base: a.inst.AsValue(), offset: a.offset + offset})
				continue
			case isLoadOrStore(a.inst) && isel.IsSimple(a.inst) && i == a.inst.NumOperands()-1:
				a.typ = accessedType(a.inst)
				a.size = s.layout.StoreSize(a.typ)
			case !isFunctionCall(a.inst) || !machine.SignatureOf(s.layout, a.inst).Attributes.Param(i).Has(ir.AttrByVal):
				return false
			}
			s.accesses = append(s.accesses, a)
		}
	}
	return len(s.accesses) > 0
}

// splitAlloca gives each field of the accesses an alloca of its own, unless fields overlap.
func (s *Shaper) splitAlloca() bool {
	slices.SortStableFunc(s.accesses, func(a, b access) int { return cmp.Compare(a.offset, b.offset) })
	var fields, passes []access
	for _, a := range s.accesses {
		switch n := len(fields) - 1; {
		case a.typ == nil:
			passes = append(passes, a)
		case n < 0 || !a.overlaps(fields[n]):
			fields = append(fields, a)
		case a.offset != fields[n].offset || a.typ != fields[n].typ && !ir.IsValidCast(ir.OpBitCast, a.typ, fields[n].typ):
			return false
		}
	}
	for _, pass := range passes {
		if !s.eachPassed(pass, func(_ int, slot machine.Slot) bool { return fitsSlot(fields, pass.offset, slot) }) {
			return false
		}
	}
	s.b.SetInsertBefore(s.body.Entry().First())
	for i := range fields {
		fields[i].base = s.alloca(fields[i].typ, 1)
	}
	field := 0
	for _, a := range s.accesses {
		if a.typ != nil {
			for fields[field].offset != a.offset {
				field++
			}
			s.redirect(a, fields[field])
		}
	}
	for _, pass := range passes {
		s.b.SetInsertBefore(pass.inst)
		s.eachPassed(pass, func(i int, slot machine.Slot) bool {
			var pieces []*ir.Value
			for _, f := range covered(fields, pass.offset, slot) {
				pieces = append(pieces, s.b.Int(ir.I64, f.offset-pass.offset), s.b.Load(f.typ, f.base))
			}
			pass.inst.SetOperand(i, s.joinPieces(pieces))
			return true
		})
	}
	return true
}

// eachPassed reports whether a test holds for each argument of a call that is the access's pointer.
func (s *Shaper) eachPassed(pass access, test func(int, machine.Slot) bool) bool {
	signature := machine.SignatureOf(s.layout, pass.inst)
	for i := range pass.inst.NumArgs() {
		if pass.inst.Arg(i) == pass.base && !test(i, signature.Param(i)) {
			return false
		}
	}
	return true
}

// fitsSlot reports whether each field that a slot at start covers is wholly inside it, and aligned.
func fitsSlot(fields []access, start int64, slot machine.Slot) bool {
	return !slices.ContainsFunc(covered(fields, start, slot), func(f access) bool {
		at := f.offset - start
		return at < 0 || at+f.size > slot.Size || int64(alignAt(slot.Align, at)) < f.size
	})
}

// covered returns those of the fields, which are in order and apart, that overlap a slot at start.
func covered(fields []access, start int64, slot machine.Slot) []access {
	fields = fields[sort.Search(len(fields), func(i int) bool { return fields[i].offset+fields[i].size > start }):]
	return fields[:sort.Search(len(fields), func(i int) bool { return fields[i].offset >= start+slot.Size })]
}

func (s *Shaper) redirect(a, field access) {
	s.b.SetInsertBefore(a.inst)
	if a.inst.Opcode() == ir.OpStore {
		s.b.Store(s.b.BitCast(a.inst.Operand(0), field.typ), field.base)
		a.inst.Erase()
	} else {
		replace(a.inst, s.b.BitCast(s.b.Load(field.typ, field.base), a.typ))
	}
}

// AlignAccesses splits each load or store that is not aligned to its size, since that would fault.
// It also makes bytes of those of an i1.
func (s *Shaper) AlignAccesses() {
	for _, inst := range s.collect(isLoadOrStore) {
		t := accessedType(inst)
		size := s.layout.StoreSize(t)
		if int64(inst.Align()) < size {
			inst.SetAlign(max(inst.Align(), inst.Pointer().PointerAlignment(s.layout)))
		}
		if t != ir.I1 && int64(inst.Align()) >= size {
			continue
		}
		s.b.SetInsertBefore(inst)
		whole := ir.IntType(int(8 * size))
		var v *ir.Value
		if inst.Opcode() == ir.OpStore {
			v = s.recast(inst.Operand(0), whole)
		}
		for offset, piece := range chunks(size, inst.Align()) {
			pointer, shift := s.b.PtrAdd(inst.Pointer(), offset), s.b.Int(whole, 8*offset)
			if inst.Opcode() == ir.OpStore {
				s.b.AlignedStore(s.b.ZExtOrTrunc(s.b.LShr(v, shift), piece), pointer, inst.Align()).SetFlags(inst.Flags())
				continue
			}
			part := s.b.AlignedLoad(piece, pointer, inst.Align())
			part.AsInstruction().SetFlags(inst.Flags())
			if part = s.b.ZExtOrTrunc(part, whole); v != nil {
				part = s.b.Or(v, s.b.Shl(part, shift))
			}
			v = part
		}
		if inst.Opcode() == ir.OpLoad {
			inst.ReplaceAllUsesWith(s.recast(v, t))
		}
		inst.Erase()
	}
}

// recast converts between a scalar and the integer that holds its bytes.
func (s *Shaper) recast(v *ir.Value, t *ir.Type) *ir.Value {
	switch from := v.Type(); {
	case from.IsPointer():
		return s.b.PtrToInt(v, t)
	case t.IsPointer():
		return s.b.IntToPtr(v, t)
	case from.IsInt() && t.IsInt():
		return s.b.ZExtOrTrunc(v, t)
	}
	return s.b.BitCast(v, t)
}
