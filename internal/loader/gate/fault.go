package gate

import (
	"slices"
	"unsafe"

	"github.com/lathe-ir/lathe/internal/loader/pages"
)

// FaultKind says what the processor refused to do.
type FaultKind uint8

// The kinds.
const (
	BadAddress FaultKind = iota
	StackOverflow
	BadDivision
	FloatException
	Trap
)

// Fault is the end of a call by a signal.
type Fault struct {
	Kind FaultKind
	// PC is within the instruction that faulted, and Address is the memory that it touched, if that is known.
	PC, Address uintptr
	// Stack holds the last few words of the stack. If PC is in a small routine, one is its return address.
	Stack []uintptr
}

func (e *Entry) explain(c *call) error {
	fault := Fault{PC: c.pc, Address: c.address, Stack: slices.Clone(c.callers[:])}
	c.classify(&fault)
	if c.sp >= c.floor && c.sp < c.top {
		const words, wordSize = 16, unsafe.Sizeof(uintptr(0))
		fault.Stack = append(fault.Stack, unsafe.Slice(At[uintptr](c.sp&^(wordSize-1)), min(words, (c.top-c.sp)/wordSize))...)
	}
	if fault.Kind == StackOverflow && c.top != 0 {
		_ = pages.Discard(c.floor, stackSize-guardSize) // only saves memory
	}
	return e.Module.Explain(fault)
}
