//go:build (linux && (amd64 || arm64)) || (darwin && arm64)

package gate

import "syscall"

const (
	sigill  = int32(syscall.SIGILL)
	sigtrap = int32(syscall.SIGTRAP)
	sigbus  = int32(syscall.SIGBUS)
	sigfpe  = int32(syscall.SIGFPE)
	sigsegv = int32(syscall.SIGSEGV)
	sigurg  = int32(syscall.SIGURG)
	sigprof = int32(syscall.SIGPROF)

	// These are Linux's values of si_code. Only x86 gives those that classify looks for.
	integerDivision, integerOverflow = 1, 2
	fromTimer                        = -2
	fromKernel                       = 0x80
)

// previousHandlers holds, by signal, the handlers that ours passes signals on to.
var previousHandlers [sigprof + 1]uintptr

// ignored is SIG_IGN, and SIG_DFL is less. Go may have no handler, if it is a library in a C program.
const ignored = 1

// classify gives the kind of the fault that ended the call.
func (c *call) classify(fault *Fault) {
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
}
