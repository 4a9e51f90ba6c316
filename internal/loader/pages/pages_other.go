//go:build !linux

package pages

import (
	"errors"
	"os"
)

// Replace needs Linux.
func Replace(uintptr, uintptr, Access) error { return errors.ErrUnsupported }

// MapCode needs Linux.
func MapCode(uintptr, uintptr, *os.File) error { return errors.ErrUnsupported }

// Discard needs Linux.
func Discard(uintptr, uintptr) error { return errors.ErrUnsupported }

func avoidHugePages([]byte) {} //nolint:unused // only Windows does without it
