//go:build amd64 || arm64

package gate

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// HasOwnStacks says that [Entry.Call] works. It needs the runtime to preempt by a signal.
const HasOwnStacks = true

// enter runs a thunk on the call's stack, until it returns or is suspended.
//
//go:noescape
func enter(c *call, thunk, function uintptr, args, result unsafe.Pointer)

// resume goes on with suspended code.
//
//go:noescape
func resume(c *call, result unsafe.Pointer)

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

// kernelAction is the kernel's struct sigaction.
type kernelAction struct{ handler, flags, restorer, mask uintptr }

func sigaction(signal int32, action, old *kernelAction) error {
	const maskSize = 8
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(old)), maskSize, 0, 0)
	if errno != 0 {
		return fmt.Errorf("cannot handle the signal %d: %w", signal, errno)
	}
	return nil
}

func installHandler() error {
	runtimePreempts = !strings.Contains(os.Getenv("GODEBUG"), "asyncpreemptoff=1")
	if runtime.GOARCH == "amd64" && !detectsRaces {
		commands, ok := membarrier(queryBarriers)
		canFenceOthers = ok && commands&barrierOnOwnThreads != 0
	}
	for _, signal := range []int32{sigill, sigtrap, sigbus, sigfpe, sigsegv, sigurg, sigprof} {
		var action kernelAction
		if err := sigaction(signal, nil, &action); err != nil {
			return err
		}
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
}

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

// currentThread returns what interruptThread knows this thread by.
func currentThread() uintptr { return uintptr(unix.Gettid()) }

func interruptThread(thread uintptr, _ *call) {
	_ = unix.Tgkill(os.Getpid(), int(thread), unix.SIGURG) // the thread exists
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
