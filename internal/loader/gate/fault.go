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

// Linux numbers these alike on all of its architectures that Lathe runs on.
const (
	sigill  = 4
	sigtrap = 5
	sigbus  = 7
	sigfpe  = 8
	sigsegv = 11
	sigurg  = 23
	sigprof = 27

	// These are values of si_code.
	integerDivision, integerOverflow = 1, 2
	fromTimer                        = -2
	fromKernel                       = 0x80
)

func (e *Entry) explain(c *call) error {
	fault := Fault{PC: c.pc, Address: c.address, Stack: slices.Clone(c.callers[:])}
	// Code probes its frames page by page, so an overflow touches memory near the stack pointer.
	const nearStack = 64 << 10
	switch {
	case c.signal == sigill || c.signal == sigtrap:
		if fault.Kind, fault.Address = Trap, 0; c.code == fromKernel {
			fault.PC-- // x86 reports the end of a breakpoint
		}
	case c.signal == sigfpe:
		if fault.Kind, fault.Address = FloatException, 0; c.code == integerDivision || c.code == integerOverflow {
			fault.Kind = BadDivision
		}
	case c.signal == sigurg || c.signal == sigprof: // there was no room to suspend the code
		fault.Kind, fault.Address = StackOverflow, 0
	case c.top == 0 && c.address-c.sp+nearStack < 2*nearStack && c.address < c.hostSP, c.floor-1-c.address < guardSize:
		fault.Kind = StackOverflow
	}
	if c.sp >= c.floor && c.sp < c.top {
		const words, wordSize = 16, unsafe.Sizeof(uintptr(0))
		fault.Stack = append(fault.Stack, unsafe.Slice(At[uintptr](c.sp&^(wordSize-1)), min(words, (c.top-c.sp)/wordSize))...)
	}
	if fault.Kind == StackOverflow && c.top != 0 {
		_ = pages.Discard(c.floor, stackSize-guardSize) // only saves memory
	}
	return e.Module.Explain(fault)
}
