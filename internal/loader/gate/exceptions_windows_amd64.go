package gate

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/lathe-ir/lathe/internal/loader/foreign"
)

// The codes of exceptions.
const (
	accessViolation = uint32(windows.STATUS_ACCESS_VIOLATION)
	breakpoint      = uint32(windows.STATUS_BREAKPOINT)
	stackOverflow   = uint32(windows.STATUS_STACK_OVERFLOW)
)

// systemFunctions are those that the assembly calls.
type systemFunctions struct{ suspend, getContext, setContext, resume, resetGuardPage uintptr }

var system systemFunctions

func installHandler() error {
	kernel, err := foreign.System("kernel32.dll")
	if err != nil {
		return err
	}
	c, err := foreign.System("ucrtbase.dll")
	if err != nil {
		return err
	}
	system = systemFunctions{
		kernel.Lookup("SuspendThread"), kernel.Lookup("GetThreadContext"), kernel.Lookup("SetThreadContext"), kernel.Lookup("ResumeThread"),
		c.Lookup("_resetstkoflw"),
	}
	const first = 1
	if foreign.Call(kernel.Lookup("AddVectoredContinueHandler"), first, routines().allowResumption) == 0 ||
		foreign.Call(kernel.Lookup("AddVectoredExceptionHandler"), first, routines().handleSignal) == 0 {
		return errors.New("cannot add a handler of exceptions")
	}
	return nil
}

// currentThread returns what interruptThread knows this thread by.
func currentThread() uintptr { return uintptr(windows.GetCurrentThreadId()) }

// interruptThread leaves the work to the assembly: the thread may be suspended while it holds one of the runtime's
// locks, so no Go code may run before it is resumed.
func interruptThread(thread uintptr, c *call) {
	handle, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME|windows.THREAD_GET_CONTEXT|windows.THREAD_SET_CONTEXT, false, uint32(thread))
	if err != nil {
		return // the caller tries again
	}
	defer windows.CloseHandle(handle)
	foreign.Call(routines().stopThread, uintptr(handle), uintptr(unsafe.Pointer(c)))
}

// classify gives the kind of the fault that ended the call.
func (c *call) classify(fault *Fault) {
	switch code := windows.NTStatus(c.signal); {
	case code == windows.STATUS_ACCESS_VIOLATION || code == windows.STATUS_IN_PAGE_ERROR:
		if fault.Kind = BadAddress; fault.Address == ^uintptr(0) { // the processor did not tell
			fault.Address = 0
		}
	case code == windows.STATUS_STACK_OVERFLOW:
		fault.Kind = StackOverflow
	case code == windows.STATUS_INTEGER_DIVIDE_BY_ZERO || code == windows.STATUS_INTEGER_OVERFLOW:
		fault.Kind = BadDivision
	case code >= windows.STATUS_FLOAT_DENORMAL_OPERAND && code <= windows.STATUS_FLOAT_UNDERFLOW,
		code == windows.STATUS_FLOAT_MULTIPLE_FAULTS || code == windows.STATUS_FLOAT_MULTIPLE_TRAPS:
		fault.Kind = FloatException
	default:
		fault.Kind = Trap
	}
}
