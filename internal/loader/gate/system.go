package gate

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/lathe-ir/lathe/internal/loader/foreign"
)

// systemState is what a call on a system stack has beyond the others.
type systemState struct {
	// thread is the thread pointer while the call is in progress, and otherwise zero.
	thread uintptr
	next   *call
	// These are Entry.Code and Entry.Flush.
	ranges []Range
	flush  uintptr

	// The assembly does not use these.
	arguments [4]uintptr
	ctx       context.Context
	// failure is the error from a callback.
	failure error
}

// systemCalls is a list of all calls that have been made for system stacks. The assembly looks there for the
// one that its thread is in.
var systemCalls atomic.Pointer[call]

// systemDispatcher is the address at which the assembly calls dispatch. One serves all callbacks, since a process
// has only 2,000 such addresses and never frees one.
var systemDispatcher atomic.Uintptr

// The assembly for x86 needs to know these.
var hasXSAVE, hasAVX bool //nolint:unused // the assembly reads them

// Start installs the handler of signals. It must come before any call.
var Start = sync.OnceValue(func() error {
	hasXSAVE, hasAVX = cpu.X86.HasOSXSAVE, cpu.X86.HasAVX
	if err := installHandler(); err != nil {
		return err
	}
	systemDispatcher.Store(foreign.NewCallback(dispatch))
	return nil
})

func newSystemCall() *call {
	c := &call{systemState: systemState{next: systemCalls.Load()}}
	systemCalls.Store(c)
	return c
}

// CallOnSystemStack is like Call, but the arguments and the result must be on the heap.
func (e *Entry) CallOnSystemStack(ctx context.Context, args, result unsafe.Pointer) error {
	if ctx != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	c, err := systemStacks.take(e.Lifetime)
	if err != nil {
		return err
	}
	defer func() { // a callback may panic
		c.thread, c.running, c.ctx, c.failure = 0, false, nil, nil
		systemStacks.put(c, e.Lifetime)
	}()
	if ctx != nil && ctx.Done() != nil {
		defer interruptWhenDone(ctx, c)()
	}
	c.result, c.ranges, c.flush, c.ctx = uintptr(result), e.Code, e.Flush, ctx
	c.arguments = [...]uintptr{uintptr(unsafe.Pointer(c)), e.Function, uintptr(args), e.Thunk}
	foreign.Call(routines().enterOnSystemStack, c.arguments[:]...)
	switch c.exit {
	case returned:
		return nil
	case calledBack:
		return c.failure
	case stopped:
		return ctx.Err()
	}
	return e.explain(c)
}

// dispatch runs a callback for code on a system stack. It returns 1 if the call must end.
func dispatch(callback, words, caller uintptr) uintptr {
	run, arguments := At[Callback](callback).Run, unsafe.Pointer(At[byte](words))
	c := At[call](caller)
	if c == nil {
		if err := run(nil, arguments); err != nil {
			panic(fmt.Errorf("a callback failed on a thread that Go did not call, so there is no call to end: %w", err))
		}
		return 0
	}
	if c.failure = run(c.ctx, arguments); c.failure == nil && c.ctx != nil {
		c.failure = c.ctx.Err()
	}
	if c.failure != nil {
		return 1
	}
	return 0
}
