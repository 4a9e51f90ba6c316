//go:build !linux

package pages

import (
	"errors"
	"os"
)

// Reserve needs Linux.
func Reserve(uintptr, Access) (uintptr, error) { return 0, errors.ErrUnsupported }

// Replace needs Linux.
func Replace(uintptr, uintptr, Access) error { return errors.ErrUnsupported }

// MapCode needs Linux.
func MapCode(uintptr, uintptr, *os.File) error { return errors.ErrUnsupported }

// Protect needs Linux.
func Protect(uintptr, uintptr, Access) error { return errors.ErrUnsupported }

// Discard needs Linux.
func Discard(uintptr, uintptr) error { return errors.ErrUnsupported }

// Free needs Linux.
func Free(uintptr, uintptr) error { return errors.ErrUnsupported }
