// Package loader prepares code to run on this machine: it compiles modules for it, adds what a C compiler's
// driver would link in, and either copies the image into memory or puts it where the system can load it.
//
// It runs code on Linux for x86-64 and AArch64, on Windows for x86-64 and on macOS for AArch64. On Linux it calls no
// C code itself, so that the command stays a static program.
package loader

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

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

const platform = runtime.GOOS + "/" + runtime.GOARCH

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
	layout, _ := ir.TargetLayout(lathe.HostTriple())
	return layout
}

// Compile compiles a module for this machine.
func Compile(ctx context.Context, kind Kind, input bridge.Input, options lathe.Options) (Unit, error) {
	return CompileObserved(ctx, kind, input, options, nil)
}

// CompileObserved is like Compile, and shows each finished function to observe, from many goroutines.
func CompileObserved(ctx context.Context, kind Kind, input bridge.Input, options lathe.Options, observe func(*machine.Function)) (Unit, error) {
	if !slices.Contains([]string{"linux/amd64", "linux/arm64", "windows/amd64", "darwin/arm64"}, platform) {
		return Unit{}, fmt.Errorf("%w: code cannot be run on %s", errors.ErrUnsupported, platform)
	}
	if platform == "linux/arm64" && kind == SharedObject {
		// Go's handler of signals takes the goroutine from this register.
		options.Target.Features += ",+reserve-x28"
	}
	options.Format, options.RelocationModel = lathe.Object, lathe.PIC
	image := &machine.Image{Executable: kind == Program}
	err := bridge.CompileForHost(ctx, input, &options, machine.Output{Image: image, Observe: observe})
	unit := Unit{image.Module, image.File, image.Emulator}
	if err == nil {
		err = adapt(unit)
	}
	return unit, err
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
	return linkHosted(toolsFor(ctx, kind), kind, files)
}
