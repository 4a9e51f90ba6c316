// Package jit compiles LLVM IR in memory and calls it from Go, with no cgo, linker or C compiler.
//
// [Compile] and [CompileSource] load a [Module]. [Func0] to [Func6] and [FuncN] give typed Go functions from
// it, and [Var] its variables. All of them may be used from many goroutines at once.
//
// A fault in a module's code ends the call with a [*Fault], and the process goes on. That is not a sandbox: native
// code can read and write any memory. Go memory that is passed to a call stays alive and in place until the
// call returns, and the code may not keep a pointer to it after that.
//
// Code runs on linux/amd64, linux/arm64, windows/amd64 and darwin/arm64, though the last has never been tried. On Linux,
// a module that needs a C library also needs glibc, and a build without the tag nopurego. With that tag, the program is static.
package jit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/bridge"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/loader"
	"github.com/lathe-ir/lathe/internal/loader/binding"
	"github.com/lathe-ir/lathe/internal/loader/gate"
	"github.com/lathe-ir/lathe/ir"
)

// ErrClosed is the error from using a module after its Close.
var ErrClosed = gate.ErrClosed

// ProfileLabel is the label by which a CPU profile names the native function that the time went to.
const ProfileLabel = gate.ProfileLabel

// Options says how to compile a module, and where to find what it declares but does not define.
//
// A name is looked for in Callbacks, Symbols, Modules, Libraries and last in the system's libraries for C and C++.
type Options struct {
	// Compiler is passed on, but for its Format and RelocationModel. If its target has no CPU, a function that
	// names none is compiled for this machine's.
	Compiler lathe.Options

	// Callbacks gives a Go function for each declared function of that name. Types match as they do in [FuncN],
	// but a slice always has its length. A callback may take the call's context first, and return an error last.
	// An error ends the call, which returns it.
	Callbacks map[string]any
	// Symbols gives addresses by name. Go memory must be pinned until the module is closed.
	Symbols map[string]unsafe.Pointer
	// Modules stay loaded until this one is closed too.
	Modules []*Module
	// Libraries are shared libraries, as dlopen or LoadLibrary takes them: "libz.so.1", or a path with a slash.
	Libraries []string

	// KeepIn is a directory in which the code is left as a shared object, for perf to read after the process
	// has ended. Without it no file is made. It needs Linux.
	KeepIn string

	// isSupport marks a module that Lathe wrote itself.
	isSupport bool
}

// A Module is compiled code and its data, loaded in this process.
type Module struct {
	lifetime gate.Lifetime
	exports  map[string]*export
	code     reachable
	traits   traits
	// flush is the function that flushes C's streams, if the module may write to them.
	flush uintptr
	// path is the one by which the dynamic loader knows the module, if that loaded it.
	path string
	// undo is what unloading does, last first.
	undo []func() error
}

// export is a function or variable that Go code and other modules can use.
type export struct {
	binding.Signature
	// The address of a thread-local variable means nothing, unless it has a descriptor there.
	address                uintptr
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

func (o *Options) compile(ctx context.Context, input bridge.Input) (loaded *Module, err error) {
	if err := gate.Start(); err != nil {
		return nil, err
	}
	var seen observer
	input.Replaced = o.gives
	unit, err := loader.CompileObserved(ctx, loader.SharedObject, input, o.Compiler, seen.observe)
	if err != nil {
		return nil, err
	}
	m := &Module{exports: exportsOf(unit.Module), traits: traits(seen.found.Load())}
	if m.lifetime.Unload = m.unload; unit.Module.Asm != "" {
		m.traits |= opaque
	}
	defer func() { // a constructor's callback may panic
		if loaded == nil {
			err = errors.Join(err, m.Close())
		}
	}()
	if err := m.load(ctx, unit, o); err != nil {
		return nil, err
	}
	return m, nil
}

// gives reports whether a name is bound to something of the caller's.
func (o *Options) gives(name string) bool {
	return o.Callbacks[name] != nil || o.Symbols[name] != nil || slices.ContainsFunc(o.Modules, func(m *Module) bool {
		if m == nil {
			return false
		}
		_, err := m.find(name)
		return err == nil
	})
}

func exportsOf(m *ir.Module) map[string]*export {
	exports := map[string]*export{}
	for _, g := range m.Globals() {
		if !linkage.Defines(g) || g.Linkage.IsLocal() || g.Linkage == ir.LinkageAppending {
			continue
		}
		// The name may be cut from the caller's source. A first byte of 1 only says that it needs no prefix.
		name, v := strings.Clone(strings.TrimPrefix(g.Name(), "\x01")), binding.Base(g).AsVariable()
		exports[name] = &export{Signature: binding.SignatureOf(g), immutable: v != nil && v.Immutable, threadLocal: g.IsThreadLocal()}
	}
	return exports
}

// Close runs the module's destructors and frees all that it holds. Its functions and variables then return
// [ErrClosed]. If a call is still running, or a module that was given this one is still open, the freeing waits
// for the last of them, though Close does not. Closing again does nothing.
//
// A module that is never closed stays loaded until the process ends.
func (m *Module) Close() error { return m.lifetime.Close() }

func (m *Module) unload() (err error) {
	if len(m.undo) == 0 {
		m.undo, m.exports = nil, nil
		return nil
	}
	last := m.undo[len(m.undo)-1]
	m.undo = m.undo[:len(m.undo)-1]
	defer func() { err = errors.Join(err, m.unload()) }() // a destructor's callback may panic
	return last()
}

// Address returns the address of a function or variable, which is good until Close.
func (m *Module) Address(name string) (unsafe.Pointer, error) {
	e, err := m.find(name)
	if err != nil {
		return nil, err
	}
	return unsafe.Pointer(gate.At[byte](e.address)), nil
}

func (m *Module) find(name string) (*export, error) {
	if !m.lifetime.Hold() {
		return nil, ErrClosed
	}
	defer m.lifetime.Release()
	switch e := m.exports[name]; {
	case e == nil:
		return nil, fmt.Errorf("the module does not define @%s, or its linkage is internal or private", ir.QuoteName(name))
	case e.threadLocal:
		return nil, fmt.Errorf("@%s is thread-local, and a goroutine has no thread of its own", ir.QuoteName(name))
	default:
		return e, nil
	}
}
