// Package loader prepares code to run on this machine: it compiles modules for it, adds what a C compiler's
// driver would link in, and either copies the image into memory or puts it where the system can load it.
//
// It needs Linux on x86-64 or AArch64 to run anything, and calls no C code itself.
package loader

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe"
	arm64 "github.com/lathe-ir/lathe/internal/arch/arm64/psabi"
	x86 "github.com/lathe-ir/lathe/internal/arch/x86/psabi"
	"github.com/lathe-ir/lathe/internal/bridge"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/objfile/link"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/toolchain"
	"github.com/lathe-ir/lathe/ir"
)

// Kind is a kind of image.
type Kind uint8

// The kinds.
const (
	SharedObject Kind = iota
	Program
)

// Unit is a compiled module.
type Unit struct {
	Module   *ir.Module
	File     *object.File
	emulator machine.Emulator
}

// Emulation returns what must be linked beside the unit to run its extension's instructions. With count, that
// also prints how often each ran.
func (u Unit) Emulation(ctx context.Context, kind Kind, count bool) ([]*object.File, error) {
	if u.emulator == nil {
		return nil, nil
	}
	text := u.emulator.Runtime(count)
	if text == "" {
		return nil, nil
	}
	file, err := CompileText(ctx, kind, text)
	if fault, ok := errors.AsType[*ir.Error](err); ok {
		return nil, fmt.Errorf("one of the extension's patterns cannot be emulated: %s", fault.Message)
	}
	return []*object.File{file}, err
}

// Layout returns the data layout of compiled code.
func Layout() *ir.DataLayout {
	layout, _ := ir.TargetLayout(runtime.GOARCH)
	return layout
}

// Compile compiles a module for this machine.
func Compile(ctx context.Context, kind Kind, input bridge.Input, options lathe.Options) (Unit, error) {
	return CompileObserved(ctx, kind, input, options, nil)
}

// CompileObserved is like Compile, and shows each finished function to observe, from many goroutines.
func CompileObserved(ctx context.Context, kind Kind, input bridge.Input, options lathe.Options, observe func(*machine.Function)) (Unit, error) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		return Unit{}, fmt.Errorf("code runs only on Linux for x86-64 and AArch64, and this is %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	if runtime.GOARCH == "arm64" && kind == SharedObject {
		// Go's handler of signals takes the goroutine from this register.
		options.Target.Features += ",+reserve-x28"
	}
	options.Format, options.RelocationModel = lathe.Object, lathe.PIC
	image := &machine.Image{Executable: kind == Program}
	err := bridge.CompileForHost(ctx, input, &options, machine.Output{Image: image, Observe: observe})
	return Unit{image.Module, image.File, image.Emulator}, err
}

// CompileText compiles IR that Lathe wrote itself, to be linked beside a user's module.
func CompileText(ctx context.Context, kind Kind, text string) (*object.File, error) {
	unit, err := Compile(ctx, kind, bridge.Input{Name: "<generated>", Source: []byte(text)}, lathe.Options{Jobs: 1, Optimize: lathe.OptimizeNever})
	return unit.File, err
}

// hostMachine says how this machine's programs are linked.
func hostMachine() *link.Machine {
	if runtime.GOARCH == "arm64" {
		return arm64.Linux().Linking
	}
	return x86.Linux().Linking
}

func toolsFor(ctx context.Context, kind Kind) toolchain.Toolchain {
	return toolchain.Toolchain{Machine: hostMachine(), Compile: func(text string) (*object.File, error) { return CompileText(ctx, kind, text) }}
}

// Link joins the files, and what they need of the parts of the C library that no shared object has.
func Link(ctx context.Context, kind Kind, files ...*object.File) (*link.Linker, error) {
	var output link.Output
	if kind == Program {
		output.Entry = toolchain.EntryName
	}
	return toolsFor(ctx, kind).Hosted(output, files...)
}

// These are the names of the C library, and of its maths.
const CLibrary, MathsLibrary = toolchain.CLibrary, "libm.so.6"

// SystemLibraries returns the libraries that C, C++ and Rust compilers link by default, in the order to
// search them. It leaves out those that the imports' names show no need of, which a system may lack.
func SystemLibraries(imports []*link.Import) []string {
	// Before glibc 2.34, threads, dlsym and timers had libraries of their own.
	libraries := []string{CLibrary, MathsLibrary, "libpthread.so.0", "libdl.so.2", "librt.so.1"}
	for _, i := range imports {
		if library := runtimeOf(i.Name); library != "" && !i.Weak && !slices.Contains(libraries, library) {
			libraries = append(libraries, library)
		}
	}
	return libraries
}

// runtimeOf returns the compiler's run-time library whose names look like this one, or "".
func runtimeOf(name string) string {
	startsWith := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}
	switch {
	case startsWith("__cxa_atexit", "__cxa_finalize", "__cxa_at_quick_exit", "__cxa_thread_atexit_impl"):
		return ""
	case startsWith("_ZGVb", "_ZGVc", "_ZGVd", "_ZGVe", "_ZGVn", "_ZGVs"): // a capital there makes it C++'s guard variable
		return "libmvec.so.1"
	case startsWith("_Z", "__cxa_", "__gxx_", "__dynamic_cast", "__once_proxy"):
		return "libstdc++.so.6"
	case startsWith("__atomic_"):
		return "libatomic.so.1"
	case startsWith("_Unwind_", "__gcc_personality", "__fix", "__float", "__clear_cache", "__emutls_", "__register_frame", "__deregister_frame"),
		startsWith("__") && (strings.HasSuffix(name, "2") || strings.HasSuffix(name, "3") || strings.HasSuffix(name, "i4")):
		// Most of its arithmetic ends in the number of operands, as __divti3 does.
		return "libgcc_s.so.1"
	}
	return ""
}
