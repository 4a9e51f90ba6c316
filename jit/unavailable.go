//go:build !linux || !amd64 || nopurego

package jit

import (
	"errors"
	"fmt"
)

// errUnavailable stops every load, so that nothing below is reached.
var errUnavailable = fmt.Errorf("%w: the JIT needs x86-64 Linux, and a build without the tag nopurego", errors.ErrUnsupported)

func openLibrary(string) (library, error) { return 0, errUnavailable }
func (library) close() error              { return errUnavailable }
func (library) lookup(string) uintptr     { return 0 }
func callNative(uintptr, []uintptr)       {}
func dispatcher() uintptr                 { return 0 }
