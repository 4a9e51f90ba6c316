// Package jit compiles LLVM IR in memory and calls it from Go, with no cgo, linker or C compiler.
//
// [Compile] and [CompileSource] load a [Module]. [Func0] to [Func6] and [FuncN] give typed Go functions from
// it, and [Var] its variables. All of them may be used from many goroutines at once.
//
// Native code is as unsafe as cgo's. It can read and write any memory, and a fault in it ends the process.
// It runs on a system stack, so the garbage collector goes on meanwhile. Go memory that is passed to a call
// stays alive and in place until the call returns, and the code may not keep a pointer to it after that.
//
// Code runs on x86-64 Linux with glibc. Elsewhere, or with the build tag nopurego, the package builds but
// loading a module is an error.
package jit

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/bridge"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/loader"
	"github.com/lathe-ir/lathe/ir"
)

// ErrClosed is the error from using a module after its Close.
var ErrClosed = errors.New("the module is closed")

// Options says how to compile a module, and where to find what it declares but does not define.
//
// A name is looked for in Callbacks, Symbols, Modules, Libraries and last in the system's libraries for C and C++.
type Options struct {
	// Compiler is passed on, but for its Format and RelocationModel. If its target has no CPU, a function that
	// names none is compiled for this machine's.
	Compiler lathe.Options

	// Callbacks gives a Go function for each declared function of that name. Types match as they do in a call
	// of native code, but for slices. A callback has one result, or none for void.
	Callbacks map[string]any
	// Symbols gives addresses by name. Go memory must be pinned until the module is closed.
	Symbols map[string]unsafe.Pointer
	// Modules stay loaded until this one is closed too.
	Modules []*Module
	// Libraries are shared libraries, as dlopen takes them: "libz.so.1", or a path with a slash.
	Libraries []string

	// KeepIn is a directory in which the code is left as a shared object, for perf to read after the process
	// has ended. Without it no file is made.
	KeepIn string
}

// A Module is compiled code and its data, loaded in this process.
type Module struct {
	// state counts, in units of holder, the calls and the other modules that use this one.
	state   atomic.Int64
	exports map[string]*export
	image   library
	// path is the image's, by which the dynamic loader knows it.
	path string
	// undo is what unloading does, last first.
	undo     []func() error
	unloaded atomic.Bool
}

const closed, holder = 1, 2

// export is a function or variable that Go code and other modules can use.
type export struct {
	signature
	immutable, threadLocal bool
}

// Compile compiles m, loads it and runs its constructors. It does not change m or keep it.
//
// A symbol that cannot be found is an error, and so is a function that needs features that the processor lacks.
func Compile(ctx context.Context, m *ir.Module, options Options) (*Module, error) {
	return options.compile(ctx, bridge.Input{Module: m})
}

// CompileSource is like [Compile] for the content of a file of IR, as text or bitcode. Errors call the file name.
func CompileSource(ctx context.Context, name string, source []byte, options Options) (*Module, error) {
	return options.compile(ctx, bridge.Input{Name: name, Source: source})
}

func (o *Options) compile(ctx context.Context, input bridge.Input) (*Module, error) {
	if errUnavailable != nil {
		return nil, errUnavailable
	}
	unit, err := loader.Compile(ctx, loader.SharedObject, input, o.Compiler)
	if err != nil {
		return nil, err
	}
	m := &Module{exports: exportsOf(unit.Module)}
	if err := m.load(ctx, unit, o); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

func exportsOf(m *ir.Module) map[string]*export {
	exports := map[string]*export{}
	for _, g := range m.Globals() {
		if !linkage.Defines(g) || g.Linkage.IsLocal() || g.Linkage == ir.LinkageAppending {
			continue
		}
		// The name may be cut from the caller's source. A first byte of 1 only says that it needs no prefix.
		name, v := strings.Clone(strings.TrimPrefix(g.Name(), "\x01")), baseOf(g).AsVariable()
		exports[name] = &export{signatureOf(g), v != nil && v.Immutable, g.IsThreadLocal()}
	}
	return exports
}

// hold keeps the module loaded until release. It fails once the module is closed.
func (m *Module) hold() error {
	if m.state.Add(holder)&closed != 0 {
		m.release()
		return ErrClosed
	}
	return nil
}

func (m *Module) release() {
	if m.state.Add(-holder) == closed {
		_ = m.unload() // Close has returned, so there is nobody to tell
	}
}

// Close runs the module's destructors and frees all that it holds. Its functions and variables then return
// [ErrClosed]. If a call is still running, or a module that was given this one is still open, the freeing waits
// for the last of them, though Close does not. Closing again does nothing.
//
// A module that is never closed stays loaded until the process ends.
func (m *Module) Close() error {
	if m.state.Or(closed) == 0 {
		return m.unload()
	}
	return nil
}

func (m *Module) unload() (err error) {
	if m.unloaded.Swap(true) { // a hold that failed ends here too
		return nil
	}
	for i := len(m.undo) - 1; i >= 0; i-- {
		err = errors.Join(err, m.undo[i]())
	}
	m.undo, m.exports = nil, nil
	return err
}

// Address returns the address of a function or variable, which is good until Close.
func (m *Module) Address(name string) (unsafe.Pointer, error) {
	_, address, err := m.find(name)
	return unsafe.Add(nil, address), err
}

func (m *Module) find(name string) (*export, uintptr, error) {
	if err := m.hold(); err != nil {
		return nil, 0, err
	}
	defer m.release()
	e := m.exports[name]
	if e != nil && e.threadLocal {
		return nil, 0, fmt.Errorf("@%s is thread-local, and a goroutine has no thread of its own", ir.QuoteName(name))
	}
	if address := m.lookup(name); address != 0 {
		return e, address, nil
	}
	return nil, 0, fmt.Errorf("the module does not define @%s, or its linkage is internal or private", ir.QuoteName(name))
}

// lookup returns the address of an export, or zero. The caller holds the module.
func (m *Module) lookup(name string) uintptr {
	if m.exports[name] == nil {
		return 0
	}
	return m.image.lookup(name)
}
