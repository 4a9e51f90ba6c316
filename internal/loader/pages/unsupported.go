//go:build !linux && !darwin && !windows

package pages

import "errors"

// Reserve is not supported on this system.
func Reserve(uintptr, Access) (uintptr, error) { return 0, errors.ErrUnsupported }

// Protect is not supported on this system.
func Protect(uintptr, uintptr, Access) error { return errors.ErrUnsupported }

// Free is not supported on this system.
func Free(uintptr, uintptr) error { return errors.ErrUnsupported }
