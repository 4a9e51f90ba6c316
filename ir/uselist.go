package ir

import (
	"iter"
	"slices"
)

// Swap exchanges the values of two operands.
func (u *Use) Swap(other *Use) {
	v := u.value
	u.Set(other.value)
	other.Set(v)
}

// Block returns the block in which the value is needed: for a phi's entry that is the predecessor, and
// otherwise the user's own block. It is nil if the user is a constant or global.
func (u *Use) Block() *Block {
	inst := u.user.AsInstruction()
	switch {
	case inst == nil:
		return nil
	case inst.op == OpPhi:
		return inst.IncomingBlock(u.Index())
	}
	return inst.block
}

// OperandUses iterates over the operands as uses. The loop may set them.
func (u *User) OperandUses() iter.Seq[*Use] {
	return func(yield func(*Use) bool) {
		for i := 0; i < len(u.ops) && yield(&u.ops[i]); {
			i++
		}
	}
}

// Operands iterates over the operands, as index and value. The loop may set them.
func (u *User) Operands() iter.Seq2[int, *Value] {
	return func(yield func(int, *Value) bool) {
		for i := 0; i < len(u.ops) && yield(i, u.ops[i].value); {
			i++
		}
	}
}

// HasOperand reports whether any operand is v, or a constant equal to it.
func (u *User) HasOperand(v *Value) bool {
	for _, operand := range u.Operands() {
		if operand != nil && SameValue(operand, v) {
			return true
		}
	}
	return false
}

// ReplaceUsesOfWith makes each operand that is from, or a constant equal to it, name to instead.
// It reports whether there were any.
func (u *User) ReplaceUsesOfWith(from, to *Value) bool {
	found := false
	for use := range u.OperandUses() {
		if use.value != nil && SameValue(use.value, from) {
			use.Set(to)
			found = true
		}
	}
	return found
}

// Users iterates over the users of v, each once. The loop may change or erase any of them:
// one that no longer uses v when its turn comes is passed over, and so is any that is new.
func (v *Value) Users() iter.Seq[*User] {
	return func(yield func(*User) bool) {
		type entry struct {
			user *User
			use  *Use
		}
		var entries []entry
		seen := map[*User]bool{}
		for u := v.uses; u != nil; u = u.next {
			if !seen[u.user] {
				seen[u.user], entries = true, append(entries, entry{u.user, u})
			}
		}
		for _, e := range entries {
			if (e.use.value == v || e.user.HasOperand(v)) && !yield(e.user) {
				return
			}
		}
	}
}

// countUses counts up to limit of the uses, leaving out the droppable ones if asked to.
func (v *Value) countUses(limit int, undroppable bool) (n int) {
	for u := v.uses; u != nil && n != limit; u = u.next {
		if !undroppable || !u.user.IsDroppable() {
			n++
		}
	}
	return n
}

// NumUses counts the uses of v. It takes time in proportion to them.
func (v *Value) NumUses() int { return v.countUses(-1, false) }

// HasNUses reports whether v has exactly n uses. It looks at no more than n+1.
func (v *Value) HasNUses(n int) bool { return v.countUses(n+1, false) == n }

// HasNUsesOrMore reports whether v has at least n uses. It looks at no more than n.
func (v *Value) HasNUsesOrMore(n int) bool { return v.countUses(n, false) >= n }

func (v *Value) soleUser(undroppable bool) (sole *User) {
	for u := v.uses; u != nil; u = u.next {
		if undroppable && u.user.IsDroppable() {
			continue
		}
		if sole != nil && sole != u.user {
			return nil
		}
		sole = u.user
	}
	return sole
}

// SoleUser returns the user that has all of v's uses, or nil if there are none or several.
func (v *Value) SoleUser() *User { return v.soleUser(false) }

// HasOneUser reports whether v is used, any number of times, by exactly one user.
func (v *Value) HasOneUser() bool { return v.SoleUser() != nil }

func (u *User) isIn(block *Block) bool {
	inst := u.AsInstruction()
	return inst != nil && inst.block == block
}

// IsUsedInBlock reports whether an instruction of the block has v as an operand.
func (v *Value) IsUsedInBlock(block *Block) bool {
	// Either list may be long, so the shorter one settles it.
	listed := v.IsLocal() || v.AsGlobal() != nil && block.body.resident
	use := v.uses
	for inst := block.first; inst != nil && (use != nil || !listed); inst = inst.next {
		if inst.HasOperand(v) || listed && use.user.isIn(block) {
			return true
		}
		if listed {
			use = use.next
		}
	}
	return false
}

// ReplaceUsesWithIf makes the uses of v that pass the test name other instead. Metadata and handles stay with v.
func (v *Value) ReplaceUsesWithIf(other *Value, test func(*Use) bool) {
	v.findAllUses()
	for use := range v.Uses() {
		if v != other && test(use) {
			use.Set(other)
		}
	}
}

// ReplaceUsesOutsideBlock is [Value.ReplaceUsesWithIf] for all but the users in a block.
func (v *Value) ReplaceUsesOutsideBlock(other *Value, block *Block) {
	v.ReplaceUsesWithIf(other, func(u *Use) bool { return !u.user.isIn(block) })
}

// ReplaceNonMetadataUsesWith is [Value.ReplaceAllUsesWith], except that metadata goes on naming v.
func (v *Value) ReplaceNonMetadataUsesWith(other *Value) { v.replaceUses(other, false) }

// SortUses puts the use list in the order of compare. The sort is stable.
func (v *Value) SortUses(compare func(a, b *Use) int) {
	uses := slices.SortedStableFunc(v.Uses(), compare)
	v.uses = nil
	for _, use := range slices.Backward(uses) {
		use.push()
	}
}

// ReverseUses reverses the use list.
func (v *Value) ReverseUses() {
	use := v.uses
	for v.uses = nil; use != nil; {
		next := use.next
		use.push()
		use = next
	}
}

// IsDroppable reports whether the user only states facts, as a call of llvm.assume does, so that
// its uses can be dropped with no change in what the program does.
func (u *User) IsDroppable() bool {
	inst := u.AsInstruction()
	if inst == nil || !inst.IsCall() || inst.Callee() == nil {
		return false
	}
	id := inst.Intrinsic()
	return id == IntrinsicAssume || id == IntrinsicPseudoProbe || id == IntrinsicNoAliasScopeDecl
}

// Drop gives up a use by llvm.assume, and reports whether it was one. A condition becomes true.
// An operand of a bundle becomes poison, and the bundle's tag "ignore".
func (u *Use) Drop() bool {
	call, i := u.user.AsInstruction(), u.Index()
	if !u.user.IsDroppable() || call.Intrinsic() != IntrinsicAssume || i == len(call.ops)-1 {
		return false
	}
	if i == 0 {
		u.Set(ConstBool(true))
		return true
	}
	u.Set(Poison(u.value.typ))
	call.SetBundles(call.Bundles()) // copies of the call share the old slice
	for n, bundle := range call.Bundles() {
		if bundle.Start <= i && i < bundle.End {
			call.detail().bundles[n].Tag = "ignore"
		}
	}
	return true
}

// DropDroppableUses calls [Use.Drop] on each use of v that passes the test. A nil test passes all.
func (v *Value) DropDroppableUses(test func(*Use) bool) {
	for use := range v.Uses() {
		if use.user.IsDroppable() && (test == nil || test(use)) {
			use.Drop()
		}
	}
}

// DropDroppableUsesIn calls [Use.Drop] on each use of v by one user.
func (v *Value) DropDroppableUsesIn(user *User) {
	v.DropDroppableUses(func(u *Use) bool { return u.user == user })
}

// HasNUndroppableUses reports whether exactly n of v's uses are by users that are not droppable.
func (v *Value) HasNUndroppableUses(n int) bool { return v.countUses(n+1, true) == n }

// HasNUndroppableUsesOrMore reports whether at least n of v's uses are by users that are not droppable.
func (v *Value) HasNUndroppableUsesOrMore(n int) bool { return v.countUses(n, true) >= n }

// SoleUndroppableUse returns the one use of v that is not droppable, or nil if there are none or several.
func (v *Value) SoleUndroppableUse() *Use {
	if !v.HasNUndroppableUses(1) {
		return nil
	}
	use := v.uses
	for use.user.IsDroppable() {
		use = use.next
	}
	return use
}

// SoleUndroppableUser returns the one user of v that is not droppable, or nil if there are none or several.
func (v *Value) SoleUndroppableUser() *User { return v.soleUser(true) }

// TranslatePhi returns the value that v has on the edge from pred into block: if v is one of
// block's phis, its entry for pred, and otherwise v itself.
func (v *Value) TranslatePhi(block, pred *Block) *Value {
	if phi := v.AsInstruction(); phi != nil && phi.op == OpPhi && phi.block == block {
		return phi.IncomingFor(pred)
	}
	return v
}
