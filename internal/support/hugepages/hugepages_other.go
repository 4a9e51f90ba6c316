//go:build !linux

package hugepages

// Use does nothing on this system.
func Use(int64) {}

// Extend does nothing on this system.
func Extend(int64) {}

// ExpectInput does nothing on this system.
func ExpectInput(int64) {}

// ExpectLongWork does nothing on this system.
func ExpectLongWork(int64) {}
