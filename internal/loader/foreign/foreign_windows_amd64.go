package foreign

import (
	"io/fs"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

// Available says that the program can use the system's dynamic loader and C library.
const Available = true

// Process is the program itself.
const Process Library = 0

// Call calls a C function of words on the thread's system stack.
//
//go:uintptrescapes
func Call(function uintptr, words ...uintptr) uintptr {
	result, _, _ := syscall.SyscallN(function, words...)
	return result
}

// NewCallback returns the address at which C can call a Go function of words. It is never freed.
func NewCallback(function any) uintptr { return syscall.NewCallback(function) }

// Open loads a DLL. A bare name is looked for in the system's folder before anywhere else.
func Open(path string, _ bool) (Library, error) {
	if filepath.Base(path) == path {
		if handle, err := windows.LoadLibraryEx(path, 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32); err == nil {
			return Library(handle), nil
		}
	}
	handle, err := windows.LoadLibrary(filepath.FromSlash(path))
	if err != nil {
		return 0, &fs.PathError{Op: "load", Path: path, Err: err}
	}
	return Library(handle), nil
}

// Close undoes Open.
func (l Library) Close() error { return windows.FreeLibrary(windows.Handle(l)) }

// Lookup returns the address of an export, or zero.
func (l Library) Lookup(name string) uintptr {
	address, _ := windows.GetProcAddress(windows.Handle(l), name)
	return address
}
