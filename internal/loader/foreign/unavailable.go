//go:build (!((linux && (amd64 || arm64)) || (darwin && arm64)) && !(windows && amd64)) || (nopurego && !windows)

package foreign

import (
	"errors"
	"fmt"
)

// Available says that the program can use the system's dynamic loader and C library.
const Available = false

// Process has no symbols.
const Process Library = 0

// Open fails.
func Open(string, bool) (Library, error) {
	return 0, fmt.Errorf("%w: this program was built without purego, so it has no C library", errors.ErrUnsupported)
}

// Close fails.
func (Library) Close() error { return errors.ErrUnsupported }

// Lookup finds nothing.
func (Library) Lookup(string) uintptr { return 0 }

// Call is not reached, since no C function can be found.
func Call(uintptr, ...uintptr) uintptr { return 0 }

// NewCallback gives no address.
func NewCallback(any) uintptr { return 0 }
