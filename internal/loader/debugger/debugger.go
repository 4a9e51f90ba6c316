//go:build linux && (amd64 || arm64)

// Package debugger tells gdb and lldb of code that no file holds, by gdb's interface for JIT compilers.
package debugger

import (
	"sync"
	"unsafe"
)

// Entry is gdb's struct jit_code_entry.
type Entry struct {
	next, previous *Entry
	file           *byte
	size           uint64
}

// list is gdb's struct jit_descriptor.
type list struct {
	_, action      uint32 // the first is the version
	changed, first uintptr
}

const added, removed = 1, 2

var (
	// descriptor is set by the assembly, since a Go variable cannot have the name that gdb looks for.
	descriptor *list
	mutex      sync.Mutex
	// first keeps the entries alive.
	first *Entry
)

// notify calls the function in which the debugger has a breakpoint.
func notify()

// Add announces an ELF file whose addresses are those at which it is loaded.
func Add(file []byte) *Entry {
	mutex.Lock()
	defer mutex.Unlock()
	e := &Entry{next: first, file: &file[0], size: uint64(len(file))}
	if first != nil {
		first.previous = e
	}
	first = e
	announce(added, e)
	return e
}

// Remove undoes Add.
func (e *Entry) Remove() {
	mutex.Lock()
	defer mutex.Unlock()
	if e.next != nil {
		e.next.previous = e.previous
	}
	if e.previous != nil {
		e.previous.next = e.next
	} else {
		first = e.next
	}
	announce(removed, e)
	e.next, e.previous = nil, nil
}

func announce(action uint32, e *Entry) {
	descriptor.action, descriptor.changed, descriptor.first = action, uintptr(unsafe.Pointer(e)), uintptr(unsafe.Pointer(first))
	notify()
}
