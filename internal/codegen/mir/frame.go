package mir

import "github.com/lathe-ir/lathe/internal/support/table"

// SlotID indexes Frame.Slots.
type SlotID int32

// SlotKind says what a slot is for.
type SlotKind uint8

const (
	// LocalSlot is an alloca or a temporary. Its address may be taken.
	LocalSlot SlotKind = iota
	// SpillSlot holds virtual registers, and only the allocator's instructions refer to it.
	SpillSlot
	// IncomingSlot lies in the caller's frame, Offset bytes above the first stack argument.
	IncomingSlot
	// GuardSlot holds the stack protector's value, between the locals and the return address.
	GuardSlot
)

// Slot is a piece of the stack frame.
type Slot struct {
	Size   int64
	Offset int64
	Align  uint32
	Kind   SlotKind
	// Exposure is set only in a function that asks for a stack protector.
	Exposure Exposure
}

// Exposure says how likely a slot is to be overrun. The higher it is, the nearer the slot lies to the guard.
type Exposure uint8

// The exposures, as LLVM ranks them.
const (
	Unexposed Exposure = iota
	AddressTaken
	SmallArray
	LargeArray
)

// Frame is what a function needs of the stack.
type Frame struct {
	Slots []Slot
	// Size is the bytes of stack that the function uses below its return address, but for dynamic
	// allocations. Emission sets it.
	Size int64
	// Slack is the most that aligning the stack pointer adds to Size.
	Slack int64
	// OutgoingSize is the bytes that calls' stack arguments need at the stack pointer, and
	// OutgoingAlign their alignment, if above the usual one.
	OutgoingSize  int32
	OutgoingAlign uint32
	// Headroom is the bytes to keep free below the return address, for a tail call that passes more on
	// the stack than the function was passed.
	Headroom int32
	// ProbeInterval, if not zero, is the most that the stack may grow between two probes.
	ProbeInterval int32
	// ProbeRoutine, if not empty, names the function that probes the stack in the prologue.
	ProbeRoutine string
	// Establisher is an incoming slot that the emitter moves to the address by which the system's unwinder knows the frame.
	Establisher table.Optional[SlotID]
	// DescribedByTable says that the unwinder knows of one prologue, at the entry, and only some forms of epilogue.
	DescribedByTable bool
	// HasCalls says that the function makes calls that return to it.
	HasCalls bool
	// FramePointer says that the function keeps one. Func.Classes then leaves it out.
	FramePointer bool
	// Dynamic says that the stack pointer moves in the body. It implies FramePointer, and that no
	// slot needs more than the usual alignment.
	Dynamic bool
	// Realign says that the stack may be misaligned on entry. It implies FramePointer.
	Realign bool
	// ReturnsTwice says that control may come back from a call a second time, so no two slots may
	// share memory.
	ReturnsTwice bool
	// CallsClobberAll says that some callee preserves no register. The last word of the outgoing area
	// is then free, to keep the frame pointer across such a call.
	CallsClobberAll bool
	// Wiped is the units to zero before a return, except those that hold the result. WipesOnlyUsed leaves out those
	// that the function never writes or receives.
	Wiped         UnitSet
	WipesOnlyUsed bool
	// NoRedZone forbids keeping data below the stack pointer.
	NoRedZone bool
	// HoldsCode says that the function makes a trampoline, so the stack must be executable.
	HoldsCode bool
}

// NewSlot adds a slot.
func (f *Frame) NewSlot(slot Slot) SlotID {
	f.Slots = append(f.Slots, slot)
	return SlotID(len(f.Slots) - 1)
}
