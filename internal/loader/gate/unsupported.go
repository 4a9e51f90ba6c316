//go:build !((linux && (amd64 || arm64)) || (windows && amd64) || (darwin && arm64))

package gate

import (
	"errors"
	"fmt"
	"runtime"
)

// installHandler fails, so nothing below is reached.
func installHandler() error {
	return fmt.Errorf("%w: code cannot be run on %s/%s", errors.ErrUnsupported, runtime.GOOS, runtime.GOARCH)
}

func findRoutines(*addresses)        {}
func currentThread() uintptr         { return 0 }
func interruptThread(uintptr, *call) {}
func (*call) classify(*Fault)        {}
