package jit

import (
	"context"
	_ "embed"
	"runtime"
	"sync"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/bridge"
	"github.com/lathe-ir/lathe/internal/loader"
)

// sharedModules holds a func() (*Module, error) for each text.
var sharedModules sync.Map

// sharedModule loads IR that Lathe wrote itself. All modules share it and it is never closed: a program has
// only as many as it has Go signatures, and a few more.
func sharedModule(text string, callbacks map[string]any) (*Module, error) {
	load, known := sharedModules.Load(text)
	if !known {
		load, _ = sharedModules.LoadOrStore(text, sync.OnceValues(func() (*Module, error) {
			options := Options{Compiler: lathe.Options{Jobs: 1, Optimize: lathe.OptimizeNever}, Callbacks: callbacks, isSupport: true}
			return options.compile(context.Background(), bridge.Input{Name: "<generated>", Source: []byte(text)})
		}))
	}
	m, err := load.(func() (*Module, error))()
	if err != nil { // the system may have more room next time
		sharedModules.Delete(text)
	}
	return m, err
}

// isSupplied reports whether a module can have the function without a C library.
func isSupplied(name string) bool { return loader.Builtin(name) != "" || mathsFunction(name) != nil }

// supply returns the address of a function that isSupplied.
func (m *Module) supply(name string) (uintptr, error) {
	text, callbacks := loader.Builtin(name), map[string]any(nil)
	if text == "" {
		// The system's functions are faster than Go's, and more exact. They use no locks, so any stack serves.
		if address := systemMaths(name); address != 0 {
			return address, nil
		}
		text, callbacks = mathsModule(name)
	}
	shared, err := sharedModule(text, callbacks)
	if err != nil {
		return 0, err
	}
	m.code.add(shared.code.images...)
	return shared.exports[name].address, nil
}

var (
	//go:embed streams.ll
	streams string
	//go:embed flush_glibc.ll
	flushForGlibc string
)

// flushAll waits for any thread that has locked a stream, but the other libraries have no way to list theirs.
const flushAll = "declare i32 @fflush(ptr) define void @lathe.flush() { call i32 @fflush(ptr null) ret void }"

// streamSupport returns the address of a function of streams.ll.
func streamSupport(name string) (uintptr, error) {
	flush := flushAll
	if runtime.GOOS == "linux" {
		flush = flushForGlibc
	}
	shared, err := sharedModule(streams+flush, nil)
	if err != nil {
		return 0, err
	}
	return shared.exports[name].address, nil
}
