//go:build linux && amd64 && !nopurego

package jit

import (
	"runtime"
	"sync"

	"github.com/ebitengine/purego"
)

// errUnavailable says why this build cannot run code.
var errUnavailable error

func openLibrary(path string) (library, error) {
	// The loader keeps its message for the thread, and purego fetches it in a second call.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	handle, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	return library(handle), err
}

func (l library) close() error { return purego.Dlclose(uintptr(l)) }

// lookup returns the address of a symbol's current version, or zero.
func (l library) lookup(name string) uintptr {
	address, _ := purego.Dlsym(uintptr(l), name)
	return address
}

// callNative calls a C function of words on the thread's system stack.
func callNative(function uintptr, words []uintptr) { purego.SyscallN(function, words...) }

// dispatcher returns the address at which C code can call dispatch. One serves all callbacks, since purego
// has only 2,000 such addresses and never frees one.
var dispatcher = sync.OnceValue(func() uintptr { return purego.NewCallback(dispatch) })
