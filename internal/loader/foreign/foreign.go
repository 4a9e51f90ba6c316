// Package foreign calls C functions, and finds them with the system's dynamic loader. It needs no cgo: on Linux and
// macOS it goes through purego, unless the build has the tag nopurego.
package foreign

import "sync"

// Library is a handle from the system's dynamic loader.
type Library uintptr

// systemLibraries holds the few that have been opened, by name.
var systemLibraries sync.Map

// System opens a library that is never closed.
func System(name string) (Library, error) {
	if l, ok := systemLibraries.Load(name); ok {
		return l.(Library), nil
	}
	l, err := Open(name, false)
	if err == nil {
		systemLibraries.Store(name, l)
	}
	return l, err
}
