//go:build linux && (amd64 || arm64) && !nopurego

package cuda

import (
	"runtime"

	"github.com/ebitengine/purego"
)

// bind points each function variable at the library's function of that name.
func bind(library string, functions map[string]any) error {
	// The loader keeps its message for the thread, and purego fetches it in a second call.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	handle, err := purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return err
	}
	for name, variable := range functions {
		address, err := purego.Dlsym(handle, name)
		if err != nil {
			return err
		}
		purego.RegisterFunc(variable, address)
	}
	return nil
}
