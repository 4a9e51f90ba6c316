package gate

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/lathe-ir/lathe/internal/loader/foreign"
)

// action is libSystem's struct sigaction.
type action struct {
	handler     uintptr
	mask, flags uint32
}

var pthreadSelf, pthreadKill uintptr

func installHandler() error {
	if !foreign.Available {
		return fmt.Errorf("%w: on macOS, code cannot be run by a program that was built with the tag nopurego", errors.ErrUnsupported)
	}
	pthreadSelf, pthreadKill = foreign.Process.Lookup("pthread_self"), foreign.Process.Lookup("pthread_kill")
	sigaction := foreign.Process.Lookup("sigaction")
	for _, signal := range []int32{sigill, sigtrap, sigbus, sigfpe, sigsegv, sigurg} {
		var a action
		status := foreign.Call(sigaction, uintptr(signal), 0, uintptr(unsafe.Pointer(&a)))
		if a.handler > ignored {
			const withInfo, onSignalStack = 0x40, 1
			previousHandlers[signal] = a.handler
			a.handler, a.flags = routines().handleSignal, a.flags|withInfo|onSignalStack
			status = foreign.Call(sigaction, uintptr(signal), uintptr(unsafe.Pointer(&a)), 0)
		}
		if int32(status) != 0 {
			return fmt.Errorf("cannot handle the signal %d", signal)
		}
	}
	return nil
}

// currentThread returns what interruptThread knows this thread by.
func currentThread() uintptr { return foreign.Call(pthreadSelf) }

func interruptThread(thread uintptr, _ *call) { foreign.Call(pthreadKill, thread, uintptr(sigurg)) }
