package ir

import (
	"iter"
	"unsafe"
)

// A Use is one operand of a [User], and a link in the use list of the value that it names.
type Use struct {
	value *Value
	next  *Use
	prev  **Use // what points at this use; nil while it is in no list
	user  *User
}

// Value returns the value used.
func (u *Use) Value() *Value { return u.value }

// User returns the instruction, constant or global whose operand this is.
func (u *Use) User() *User { return u.user }

// Index returns which of its user's operands this is.
func (u *Use) Index() int {
	return int((uintptr(unsafe.Pointer(u)) - uintptr(unsafe.Pointer(&u.user.ops[0]))) / unsafe.Sizeof(*u))
}

// Next returns the next use of the same value, or nil.
func (u *Use) Next() *Use { return u.next }

// Set makes the operand name v, which may be nil.
func (u *Use) Set(v *Value) {
	if u.prev != nil {
		u.unlink()
	}
	u.value = v
	u.user.state &^= operandSummary | settled
	if v == nil {
		return
	}
	if v.IsLocal() {
		u.push()
	} else if u.user.state&resident != 0 {
		u.linkShared()
	}
}

func (u *Use) push() {
	v := u.value
	u.next, u.prev = v.uses, &v.uses
	if u.next != nil {
		u.next.prev = &u.next
	}
	v.uses = u
}

// linkShared links a resident user's use of a global or constant. A constant is resident
// for as long as something resident uses it, so dead constants never stay in a use list.
func (u *Use) linkShared() {
	v := u.value
	if v == nil || v.state&hasUseList == 0 || u.prev != nil {
		return
	}
	if c := v.AsConstant(); c != nil && v.uses == nil {
		c.makeResident()
	}
	u.push()
}

func (u *Use) unlink() {
	*u.prev = u.next
	if u.next != nil {
		u.next.prev = u.prev
	}
	u.next, u.prev = nil, nil
	if c := u.value.AsConstant(); c != nil && c.uses == nil {
		c.makeDetached()
	}
}

// A User is a value that has operands: an instruction, a constant or a global.
type User struct {
	Value
	ops []Use
}

// NumOperands returns the number of operands.
func (u *User) NumOperands() int { return len(u.ops) }

// Operand returns operand i.
func (u *User) Operand(i int) *Value { return u.ops[i].value }

// OperandUse returns operand i as a [Use]. Adding or removing operands invalidates it.
func (u *User) OperandUse(i int) *Use { return &u.ops[i] }

// SetOperand makes operand i name v.
func (u *User) SetOperand(i int, v *Value) { u.ops[i].Set(v) }

// DropAllReferences clears every operand, so that a group of users that refer to one another can be erased.
func (u *User) DropAllReferences() {
	for i := range u.ops {
		u.ops[i].Set(nil)
	}
}

// adoptOperands makes the zeroed slice ops the user's operands.
func (u *User) adoptOperands(ops []Use) {
	u.ops = ops
	for i := range ops {
		ops[i].user = u
	}
}

// moveOperands moves the operands to the start of storage, keeping their places in the use lists.
func (u *User) moveOperands(storage []Use) {
	for i := range u.ops {
		to := &storage[i]
		*to, u.ops[i] = u.ops[i], Use{}
		if to.prev != nil {
			*to.prev = to
		}
		if to.next != nil {
			to.next.prev = &to.next
		}
	}
	u.ops = storage[:len(u.ops)]
}

// removeOperands removes n operands from position i, keeping the order of the rest.
func (u *User) removeOperands(i, n int) {
	for ; i < len(u.ops); i++ {
		var v *Value
		if i+n < len(u.ops) {
			v = u.ops[i+n].value
		}
		u.ops[i].Set(v)
	}
	u.ops = u.ops[:len(u.ops)-n]
}

func (u *User) makeResident() {
	u.state |= resident
	for i := range u.ops {
		u.ops[i].linkShared()
	}
}

func (u *User) makeDetached() {
	u.state &^= resident
	for i := range u.ops {
		if use := &u.ops[i]; use.prev != nil && !use.value.IsLocal() {
			use.unlink()
		}
	}
}

// FirstUse returns the head of v's use list, or nil. Plain constants have no use list, and
// that of a global holds only the uses in its resident module.
func (v *Value) FirstUse() *Use { return v.uses }

// HasUses reports whether anything uses v. References from metadata are not uses.
func (v *Value) HasUses() bool { return v.uses != nil }

// HasOneUse reports whether exactly one operand names v.
func (v *Value) HasOneUse() bool { return v.uses != nil && v.uses.next == nil }

// Uses iterates over the uses of v, newest first. The loop may change or drop the current use.
func (v *Value) Uses() iter.Seq[*Use] {
	return func(yield func(*Use) bool) {
		for u := v.uses; u != nil; {
			next := u.next
			if !yield(u) {
				return
			}
			u = next
		}
	}
}

// ReplaceAllUsesWith makes every operand and all metadata that name v name other instead.
// The two must have one type. If v is a block, the phis in its successors follow too.
// If it is a global, so do the constants that use it, and other must be a constant.
func (v *Value) ReplaceAllUsesWith(other *Value) { v.replaceUses(other, true) }

func (v *Value) replaceUses(other *Value, metadata bool) {
	if v == other {
		return
	}
	v.findAllUses()
	if v.watchers() != nil {
		v.notifyWatchers(change{other, metadata})
	}
	for v.uses != nil {
		v.uses.Set(other)
	}
	if from, to := v.AsBlock(), other.AsBlock(); from != nil && to != nil {
		from.replaceInSuccessorPhis(from, to)
	}
}
