// Package gate passes control between Go and native code, and takes it back after a fault.
//
// A call takes one of two ways. [Entry.Call] switches to a stack of the package's own, and the Go runtime
// believes that the goroutine is still running Go code. That is cheap, and needs no C library. Whenever Go must
// have the goroutine back, the native code is suspended and the entry routine returns: for a callback, for a
// sample of the profiler, and for the signal by which the runtime preempts a goroutine. So loops need no polls.
// The code may go on from there on another thread, so it cannot use thread-local storage, and must not block.
//
// [Entry.CallOnSystemStack] goes the way of cgo, and suits any C code. Windows and macOS have only that way.
//
// Either way, the handler of signals here comes before the runtime's. It ends a call whose code has faulted,
// and passes on every signal that is not a call's own. On Windows, exceptions take the place of signals.
package gate

import (
	"context"
	"errors"
	"sync/atomic"
	"unsafe"
)

// ErrClosed is the error from calling into a module whose Lifetime has been closed.
var ErrClosed = errors.New("the module is closed")

// ProfileLabel is the label by which a CPU profile names the native function that a sample was in.
const ProfileLabel = "jit"

// Start sets these. runtimePreempts says that the runtime sends a signal to a goroutine that has run for long, and
// canFenceOthers that fenceOthers works.
var runtimePreempts, canFenceOthers bool

// exit says why native code has come back to Go.
type exit uint8

const (
	returned exit = iota
	calledBack
	preempted
	sampled
	faulted
	stopped
)

// call is the state of one call in progress, which the assembly and the handler of signals share. It is
// reused, and never freed.
type call struct {
	// result is where the thunk leaves its result. It may be on the goroutine's stack, which can move
	// whenever the code is suspended.
	result uintptr
	// running is set while the code may be suspended: it is not switching stacks, and the thunk holds no
	// pointer into the goroutine's stack.
	running bool
	exit    exit
	// changesFloatMode asks for the floating-point modes to be switched along with the stacks.
	changesFloatMode bool
	// stop asks the handler to end a call on a system stack.
	stop atomic.Uint32
	// owner is the address of the Lifetime of the module that is being called, or zero if the call is free.
	owner atomic.Uintptr

	// hostSP and hostFP are the caller's stack and frame pointers, and nativeSP the suspended code's.
	hostSP, hostFP, nativeSP uintptr
	// AArch64 also needs the caller's return address and goroutine.
	hostLink, hostG uintptr
	// floor and top bound the call's own stack. They are zero if it runs on a system stack.
	floor, top uintptr

	// callback is the address of a Callback, and words that of its arguments.
	callback, words uintptr
	// These describe the last signal. If it came in a small routine or at a wild address, callers holds the top of a
	// system stack, and on AArch64 first the link register.
	signal, code    int32
	address, pc, sp uintptr
	callers         [4]uintptr

	systemState
	// This keeps calls that run at once out of each other's cache lines.
	_ [64]byte
}

// A thunk is native code of the type void(call, function, args). It reads the arguments, sets the byte at
// RunningOffset in the call, calls the function, clears the byte, and only then reads the address at ResultOffset
// and stores the result there.
const (
	ResultOffset  = unsafe.Offsetof(call{}.result)
	RunningOffset = unsafe.Offsetof(call{}.running)
)

// Module is what a call needs to know of the code that it runs.
type Module interface {
	// Explain returns the error for a fault.
	Explain(Fault) error
	// FunctionAt returns the name of the function at an address, for a profile.
	FunctionAt(pc uintptr) string
}

// Entry is a native function that Go can call.
type Entry struct {
	Module          Module
	Lifetime        *Lifetime
	Thunk, Function uintptr
	// ChangesFloatMode says that the code may change the rounding mode, or how denormals are treated.
	ChangesFloatMode bool
	// Code lists the code that a call on a system stack may be ended in. C libraries hold locks, so a call is
	// never ended in one of those.
	Code []Range
	// Flush, if not zero, is a C function that runs whenever a call on a system stack comes back to Go.
	Flush uintptr
}

// Range is a run of code.
type Range struct {
	Start, Size uintptr
	// SmallFrames says that the code there keeps its return address within a few words of the stack pointer.
	SmallFrames bool
}

// Contains reports whether the address is in the range.
func (r Range) Contains(address uintptr) bool { return address-r.Start < r.Size }

// Callback is a Go function that native code can call, by passing its address and words to [CallbackRoutine].
// Whoever hands out the address keeps the Callback alive.
type Callback struct {
	// Run takes its arguments from the words and leaves its results there. An error ends the native call.
	// The context is that call's, or nil.
	Run func(ctx context.Context, words unsafe.Pointer) error
}

// Address returns the number by which native code knows the callback.
func (c *Callback) Address() uintptr { return uintptr(unsafe.Pointer(c)) }

// At returns a pointer to memory that the garbage collector does not manage, or that something else keeps alive.
func At[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

// Call runs the function on a stack of its own. The context may be nil. The arguments and the result may be
// on the goroutine's stack, but what the arguments point to may not.
func (e *Entry) Call(ctx context.Context, args, result unsafe.Pointer) error {
	life := e.Lifetime
	c := ownStacks.slots[slotOf(unsafe.Pointer(&life))].Load()
	if c == nil || ctx != nil && (!runtimePreempts || ctx.Err() != nil) || !c.owner.CompareAndSwap(0, life.id()) {
		return e.callSlowly(ctx, args, result)
	}
	if life.closed() {
		c.release(life)
		return ErrClosed
	}
	c.changesFloatMode = e.ChangesFloatMode
	enter(c, e.Thunk, e.Function, args, result)
	if c.exit != returned {
		return e.serveAndRelease(ctx, c, result)
	}
	c.release(life)
	return nil
}

func (e *Entry) serveAndRelease(ctx context.Context, c *call, result unsafe.Pointer) error {
	defer c.release(e.Lifetime) // a callback may panic
	return e.serve(ctx, c, result)
}

func (e *Entry) callSlowly(ctx context.Context, args, result unsafe.Pointer) error {
	if ctx != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	c, err := ownStacks.take(e.Lifetime)
	if err != nil {
		return err
	}
	defer ownStacks.put(c, e.Lifetime)
	// A call notices that its context is done whenever the runtime preempts it.
	if ctx != nil && ctx.Done() != nil && !runtimePreempts {
		defer interruptWhenDone(ctx, c)()
	}
	c.changesFloatMode = e.ChangesFloatMode
	enter(c, e.Thunk, e.Function, args, result)
	return e.serve(ctx, c, result)
}

// serve does what the suspended code needs and resumes it, until the call ends.
func (e *Entry) serve(ctx context.Context, c *call, result unsafe.Pointer) error {
	for {
		switch c.exit {
		case returned:
			return nil
		case calledBack:
			if err := At[Callback](c.callback).Run(ctx, unsafe.Pointer(At[byte](c.words))); err != nil {
				return err
			}
		case preempted:
			allowPreemption()
		case sampled:
			recordSample(ctx, e.Module.FunctionAt(c.pc))
		default:
			return e.explain(c)
		}
		if ctx != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		resume(c, result)
	}
}

// allowPreemption does nothing, but the check of the stack in its prologue also does what the runtime has asked for.
// Gosched would not do: it lets the goroutine run on before a collector that is waiting for it has had its turn.
//
//go:noinline
func allowPreemption() { doNothing() }

//go:noinline
func doNothing() {}
