//go:build amd64 || arm64

package gate

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"
)

// enter runs a thunk on the call's stack, until it returns or is suspended.
//
//go:noescape
func enter(c *call, thunk, function uintptr, args, result unsafe.Pointer)

// resume goes on with suspended code.
//
//go:noescape
func resume(c *call, result unsafe.Pointer)

//go:noescape
func findRoutines(a *addresses)

// copyFrames copies the goroutine's stack, from its own return address on, as far as whole frames fit.
//
//go:noescape
func copyFrames(frames *[maxFrameWords]uintptr)

// raiseOnFrames sends the thread SIGPROF while its stack pointer is in a copy that copyFrames made.
//
//go:noescape
func raiseOnFrames(frames *[maxFrameWords]uintptr)

// nativeCode is part of raiseOnFrames.
func nativeCode() //nolint:unused // the assembly jumps to it

// previousHandlers holds, by signal, the handlers that ours passes signals on to.
var previousHandlers [sigprof + 1]uintptr

// The assembly for x86 needs to know these.
var hasXSAVE, hasAVX bool //nolint:unused // the assembly reads them

// kernelAction is the kernel's struct sigaction.
type kernelAction struct{ handler, flags, restorer, mask uintptr }

func sigaction(signal uintptr, action, old *kernelAction) error {
	const maskSize = 8
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, signal, uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(old)), maskSize, 0, 0)
	if errno != 0 {
		return fmt.Errorf("cannot handle the signal %d: %w", signal, errno)
	}
	return nil
}

// Start installs the handler of signals. It must come before any call.
var Start = sync.OnceValue(func() error {
	hasXSAVE, hasAVX = cpu.X86.HasOSXSAVE, cpu.X86.HasAVX
	runtimePreempts = !strings.Contains(os.Getenv("GODEBUG"), "asyncpreemptoff=1")
	if runtime.GOARCH == "amd64" && !detectsRaces {
		commands, ok := membarrier(queryBarriers)
		canFenceOthers = ok && commands&barrierOnOwnThreads != 0
	}
	for _, signal := range []uintptr{sigill, sigtrap, sigbus, sigfpe, sigsegv, sigurg, sigprof} {
		var action kernelAction
		if err := sigaction(signal, nil, &action); err != nil {
			return err
		}
		// Go may have no handler, if it is a library in a C program.
		const ignored = 1
		if action.handler <= ignored {
			continue
		}
		const withInfo, onSignalStack = 4, 0x08000000
		previousHandlers[signal] = action.handler
		action.handler, action.flags = routines().handleSignal, action.flags|withInfo|onSignalStack
		if err := sigaction(signal, &action, nil); err != nil {
			return err
		}
	}
	return nil
})

// These are commands of the system call membarrier.
const queryBarriers, barrierOnOwnThreads, registerForBarriers = 0, 1 << 3, 1 << 4

func membarrier(command uintptr) (result uintptr, ok bool) {
	result, _, errno := unix.Syscall(unix.SYS_MEMBARRIER, command, 0, 0)
	return result, errno == 0
}

// fenceOthers returns once the stores that other threads have made are visible to this one.
func fenceOthers() {
	if !canFenceOthers {
		return
	}
	// Registering takes milliseconds, so it waits until it is needed.
	if _, ok := membarrier(barrierOnOwnThreads); !ok {
		membarrier(registerForBarriers)
		membarrier(barrierOnOwnThreads)
	}
}

// interruptWhenDone keeps the goroutine on its thread, and sends that SIGURG once ctx is done, until the
// returned function is called. A signal may find the code where it cannot stop, so they are repeated.
func interruptWhenDone(ctx context.Context, c *call) (finish func()) {
	runtime.LockOSThread()
	thread := unix.Gettid()
	var mutex sync.Mutex
	var finished bool
	interrupt := func() bool {
		mutex.Lock()
		defer mutex.Unlock()
		if !finished {
			c.stop.Store(1)
			_ = unix.Tgkill(os.Getpid(), thread, sigurg) // the thread exists until finish
		}
		return !finished
	}
	unwatch := context.AfterFunc(ctx, func() {
		for pause := 20 * time.Microsecond; interrupt(); pause = min(pause+pause/16, 10*time.Millisecond) {
			time.Sleep(pause)
		}
	})
	return func() {
		unwatch()
		mutex.Lock()
		defer mutex.Unlock()
		finished = true
		c.stop.Store(0)
		runtime.UnlockOSThread()
	}
}

const maxFrameWords = 2048

// recordSample stands in for a sample that the profiler would have taken in native code, whose frames the runtime
// cannot walk or name. A goroutine cannot learn its labels, and so could not restore them. Another one therefore
// takes the label, and has the profiler sample it while it stands on a copy of this one's frames.
func recordSample(ctx context.Context, function string) {
	if ctx == nil {
		ctx = context.Background()
	}
	frames := new([maxFrameWords]uintptr)
	copyFrames(frames)
	go pprof.Do(ctx, pprof.Labels(ProfileLabel, function), func(context.Context) { raiseOnFrames(frames) })
}
