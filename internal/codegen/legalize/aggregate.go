package legalize

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// aggregate rewrites an instruction on a struct or array as instructions on its members.
func (l *aggregates) aggregate(inst *ir.Instruction) bool {
	switch t := inst.Type(); inst.Opcode() {
	case ir.OpExtractValue:
		member := inst.Operand(0)
		for _, i := range inst.Indices() {
			member = l.Pieces(member)[i]
		}
		l.Replace(inst, member)
	case ir.OpInsertValue:
		l.Replace(inst, l.withMember(inst.Operand(0), inst.Operand(1), inst.Indices()))
	case ir.OpLoad:
		if l.copyInMemory(inst) {
			break
		}
		members := l.Values(len(l.PieceTypes(t)))
		for i := range members {
			members[i] = l.LoadAt(inst, t.Member(i), l.memberOffset(t, i))
		}
		l.Define(inst, members...)
	case ir.OpStore:
		l.storeAggregate(inst)
	default:
		l.piecewise(inst)
	}
	return true
}

func (l *aggregates) withMember(whole, member *ir.Value, indices []int32) *ir.Value {
	if len(indices) == 0 {
		return member
	}
	members := l.Pieces(whole)
	member = l.withMember(members[indices[0]], member, indices[1:])
	changed := l.Compose(whole.Type(), members...)
	l.State(changed).Pieces[indices[0]] = member
	return changed
}

func (l *aggregates) memberOffset(t *ir.Type, i int) int64 {
	if t.IsStruct() {
		return l.Layout.FieldOffset(t, i)
	}
	return int64(i) * l.Layout.AllocSize(t.Elem())
}

// isBulky reports whether an aggregate is better moved as bytes than member by member.
func isBulky(t *ir.Type) bool {
	const most = 32
	return rewrite.CountScalars(t, most) > most
}

// copyInMemory makes a memmove of a large load that only the next instruction stores.
func (l *aggregates) copyInMemory(load *ir.Instruction) bool {
	store := load.Next()
	if !isBulky(load.Type()) || !load.HasOneUse() || store.Opcode() != ir.OpStore || store.Operand(0) != &load.Value ||
		load.IsVolatile() || store.IsVolatile() || load.ID() >= l.FirstNew {
		return false
	}
	l.CallIntrinsic(ir.IntrinsicMemmove, ir.Void, store.Pointer(), load.Pointer(), l.sizeOf(load.Type()), l.Boolean(false))
	l.Erase(store)
	l.Erase(load)
	return true
}

func (l *aggregates) storeAggregate(store *ir.Instruction) {
	v := store.Operand(0)
	switch {
	case v.IsUndefOrPoison() && !store.IsVolatile():
	case v.IsZero() && isBulky(v.Type()):
		l.CallIntrinsic(ir.IntrinsicMemset, ir.Void, store.Pointer(), ir.Zero(ir.I8), l.sizeOf(v.Type()), l.Boolean(store.IsVolatile()))
	default:
		for i, member := range l.Pieces(v) {
			l.StoreAt(store, member, l.memberOffset(v.Type(), i))
		}
	}
	l.Erase(store)
}
