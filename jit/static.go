//go:build !linux || !(amd64 || arm64) || nopurego

package jit

import (
	"errors"
	"fmt"
)

const hasC = false

func connectC() {}

// openLibrary fails, so nothing below is reached.
func openLibrary(string, bool) (library, error) {
	return 0, fmt.Errorf("%w: %s", errors.ErrUnsupported, staticNote)
}

func (library) close() error                         { return errors.ErrUnsupported }
func (library) bias() uintptr                        { return 0 }
func (library) lookupCurrent(string) uintptr         { return 0 }
func (library) lookupVersion(string, string) uintptr { return 0 }
