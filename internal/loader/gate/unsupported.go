//go:build !linux || !(amd64 || arm64)

package gate

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"unsafe"
)

// Start fails, so nothing below is reached.
func Start() error {
	return fmt.Errorf("%w: code runs on Linux for x86-64 or AArch64, and this is %s/%s", errors.ErrUnsupported, runtime.GOOS, runtime.GOARCH)
}

func enter(*call, uintptr, uintptr, unsafe.Pointer, unsafe.Pointer) {}
func resume(*call, unsafe.Pointer)                                  {}
func findRoutines(*addresses)                                       {}
func fenceOthers()                                                  {}
func interruptWhenDone(context.Context, *call) func()               { return nil }
func recordSample(context.Context, string)                          {}
