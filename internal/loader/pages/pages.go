// Package pages gets memory from the system for code and stacks. No page is ever writable and executable at once.
package pages

import "unsafe"

// Access is what may be done with a page.
type Access uint8

// The kinds of access. A page that is writable or executable is also readable.
const (
	Inaccessible Access = iota
	Writable
	Executable
)

// Bytes returns the memory at an address.
func Bytes(start, size uintptr) []byte { return unsafe.Slice(*(**byte)(unsafe.Pointer(&start)), size) }
