//go:build !linux

package loader

import (
	"errors"
	"os"
)

// MemoryFile needs Linux.
func MemoryFile([]byte) (*os.File, error) { return nil, errors.ErrUnsupported }

// Exec needs Linux.
func Exec(string, []string) error { return errors.ErrUnsupported }

// ExecImage needs Linux.
func ExecImage([]byte, []string) error { return errors.ErrUnsupported }
