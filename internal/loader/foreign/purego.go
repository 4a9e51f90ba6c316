//go:build ((linux && (amd64 || arm64)) || (darwin && arm64)) && !nopurego

package foreign

import (
	"runtime"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Available says that the program can use the system's dynamic loader and C library.
const Available = true

// Process searches the program and the libraries that it started with.
const Process Library = purego.RTLD_DEFAULT

// Call calls a C function of words on the thread's system stack.
//
//go:uintptrescapes
func Call(function uintptr, words ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, words...)
	return result
}

// NewCallback returns the address at which C can call a Go function of words. It is never freed.
func NewCallback(function any) uintptr { return purego.NewCallback(function) }

// Open loads a file. With ownFirst, which only glibc has, its symbols are looked for in the libraries that it names
// before those of the program.
func Open(path string, ownFirst bool) (Library, error) {
	const deepBind = 8
	mode := purego.RTLD_NOW | purego.RTLD_LOCAL
	if ownFirst {
		mode |= deepBind
	}
	// The loader keeps its message for the thread, and purego fetches it in a second call.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	handle, err := purego.Dlopen(path, mode)
	return Library(handle), err
}

// Close undoes Open.
func (l Library) Close() error { return purego.Dlclose(uintptr(l)) }

// Lookup returns the address of a symbol, or zero. The name may end in @ and a version. Otherwise it means the
// current one, where the dynamic loader by itself would bind the oldest.
func (l Library) Lookup(name string) uintptr {
	name, version, versioned := strings.Cut(name, "@")
	if !versioned {
		address, _ := purego.Dlsym(uintptr(l), name)
		return address
	}
	dlvsym := Process.Lookup("dlvsym")
	if dlvsym == 0 {
		return 0
	}
	texts := []byte(name + "\x00" + strings.TrimPrefix(version, "@") + "\x00")
	return Call(dlvsym, uintptr(l), uintptr(unsafe.Pointer(&texts[0])), uintptr(unsafe.Pointer(&texts[len(name)+1])))
}
