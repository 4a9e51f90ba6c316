//go:build linux && (amd64 || arm64) && !nopurego

package jit

import (
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/lathe-ir/lathe/internal/loader/gate"
)

// hasC says that the program can use the system's dynamic loader and C library.
const hasC = true

// One address serves all callbacks, since purego has only 2,000 and never frees one.
var connectC = sync.OnceFunc(func() {
	gate.UseC(func(function uintptr, words []uintptr) { purego.SyscallN(function, words...) }, purego.NewCallback(gate.Dispatch))
})

// openLibrary loads a file. With ownFirst, its symbols are looked for in the libraries that it names before
// those of the program.
func openLibrary(path string, ownFirst bool) (library, error) {
	const deepBind = 8
	mode := purego.RTLD_NOW | purego.RTLD_LOCAL
	if ownFirst {
		mode |= deepBind
	}
	// The loader keeps its message for the thread, and purego fetches it in a second call.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	handle, err := purego.Dlopen(path, mode)
	return library(handle), err
}

func (l library) close() error { return purego.Dlclose(uintptr(l)) }

// bias returns how far the library lies from the addresses in its file. A handle is a struct link_map, which starts with that.
func (l library) bias() uintptr { return *gate.At[uintptr](uintptr(l)) }

func (l library) lookupCurrent(name string) uintptr {
	address, _ := purego.Dlsym(uintptr(l), name)
	return address
}

func (l library) lookupVersion(name, version string) uintptr {
	dlvsym := process.lookupCurrent("dlvsym")
	if dlvsym == 0 {
		return 0
	}
	texts := []byte(name + "\x00" + version + "\x00")
	address, _, _ := purego.SyscallN(dlvsym, uintptr(l), uintptr(unsafe.Pointer(&texts[0])), uintptr(unsafe.Pointer(&texts[len(name)+1])))
	return address
}
