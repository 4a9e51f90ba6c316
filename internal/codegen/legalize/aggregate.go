package legalize

import "github.com/lathe-ir/lathe/ir"

// aggregate rewrites an instruction on a struct or array as instructions on its members.
func (l *Legalizer) aggregate(inst *ir.Instruction) bool {
	switch t := inst.Type(); inst.Opcode() {
	case ir.OpExtractValue:
		member := inst.Operand(0)
		for _, i := range inst.Indices() {
			member = l.pieces(member)[i]
		}
		l.replace(inst, member)
	case ir.OpInsertValue:
		l.replace(inst, l.withMember(inst.Operand(0), inst.Operand(1), inst.Indices()))
	case ir.OpLoad:
		if l.copyInMemory(inst) {
			break
		}
		members := l.values(len(l.pieceTypes(t)))
		for i := range members {
			members[i] = l.loadAt(inst, t.Member(i), l.memberOffset(t, i))
		}
		l.define(inst, members...)
	case ir.OpStore:
		l.storeAggregate(inst)
	default:
		l.piecewise(inst)
	}
	return true
}

// piecewise rewrites a select on one condition, or a freeze, as the same for each piece.
func (l *Legalizer) piecewise(inst *ir.Instruction) {
	pieces := l.copyOf(l.canonicalPieces(inst.Operand(inst.NumOperands() - 1)))
	if inst.Opcode() == ir.OpSelect {
		for i, ifTrue := range l.canonicalPieces(inst.Operand(1)) {
			pieces[i] = l.choose(inst.Condition(), ifTrue, pieces[i])
		}
	} else {
		for i, piece := range pieces {
			if piece.Kind() != ir.KindInt {
				pieces[i] = l.b.Freeze(piece)
			}
		}
	}
	l.define(inst, pieces...)
}

func (l *Legalizer) withMember(whole, member *ir.Value, indices []int32) *ir.Value {
	if len(indices) == 0 {
		return member
	}
	members := l.pieces(whole)
	member = l.withMember(members[indices[0]], member, indices[1:])
	changed := l.compose(whole.Type(), members...)
	l.state(changed).pieces[indices[0]] = member
	return changed
}

func (l *Legalizer) memberOffset(t *ir.Type, i int) int64 {
	if t.IsStruct() {
		return l.layout.FieldOffset(t, i)
	}
	return int64(i) * l.layout.AllocSize(t.Elem())
}

// isBulky reports whether an aggregate is better moved as bytes than member by member.
func isBulky(t *ir.Type) bool {
	const most = 32
	return countScalars(t, most) > most
}

func (l *Legalizer) sizeOf(t *ir.Type) *ir.Value { return l.b.Int(ir.I64, l.layout.StoreSize(t)) }

// copyInMemory makes a memmove of a large load that only the next instruction stores.
func (l *Legalizer) copyInMemory(load *ir.Instruction) bool {
	store := load.Next()
	if !isBulky(load.Type()) || !load.HasOneUse() || store.Opcode() != ir.OpStore || store.Operand(0) != &load.Value ||
		load.IsVolatile() || store.IsVolatile() || load.ID() >= l.firstNew {
		return false
	}
	l.intrinsic(ir.IntrinsicMemmove, ir.Void, store.Pointer(), load.Pointer(), l.sizeOf(load.Type()), l.boolean(false))
	l.erase(store)
	l.erase(load)
	return true
}

func (l *Legalizer) storeAggregate(store *ir.Instruction) {
	v := store.Operand(0)
	switch {
	case v.IsUndefOrPoison() && !store.IsVolatile():
	case v.IsZero() && isBulky(v.Type()):
		l.intrinsic(ir.IntrinsicMemset, ir.Void, store.Pointer(), ir.Zero(ir.I8), l.sizeOf(v.Type()), l.boolean(store.IsVolatile()))
	default:
		for i, member := range l.pieces(v) {
			l.storeAt(store, member, l.memberOffset(v.Type(), i))
		}
	}
	l.erase(store)
}
