//go:build !linux

package loader

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"github.com/lathe-ir/lathe/internal/loader/foreign"
	"github.com/lathe-ir/lathe/internal/objfile/link"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
)

//go:embed runtime/start.ll
var threadStart string

// mainStackSize is the usual one on Linux and macOS.
const mainStackSize = 8 << 20

var errMainThreadEnded = errors.New("the program ended its main thread without exiting, which is supported only on Linux")

// Executable needs Linux.
func (Process) Executable(context.Context) ([]byte, error) {
	return nil, errors.New("a program can be written to a file only on Linux")
}

// programSource adds to runtimeSource the builtins that the C library lacks.
func programSource(name string) string {
	text := runtimeSource(name)
	if c, err := foreign.System(CLibrary); text == "" && Builtin(name) != "" && (err != nil || c.Lookup(name) == 0) {
		return Builtin(name)
	}
	return text
}

// Run runs the program on a new thread, which the Go runtime does not know, and which ends the process. It returns
// only if it fails.
func (p Process) Run(ctx context.Context, args []string) error {
	files, first := p.gather()
	start, err := toolsFor(ctx, Program).CompileStart(threadStart+threadPreparation, first, p.Main)
	if err != nil {
		return err
	}
	linker, err := Link(ctx, Program, slices.Concat(files, []*object.File{start}, p.Others)...)
	if err != nil {
		return err
	}
	if err := p.bind(linker.Imports(), first); err != nil {
		return err
	}
	placed, err := Place(linker, "")
	if err != nil {
		return err
	}
	if len(placed.Resolvers) > 0 {
		return errors.New("a program can have ifuncs only on Linux")
	}
	c, err := foreign.System(CLibrary)
	if err != nil {
		return err
	}
	begin, _ := linker.Address("lathe.start")
	finish, _ := linker.Address("lathe.finish")
	foreign.Call(c.Lookup(processAtExit), uintptr(finish))
	arguments := &struct {
		count               int
		values, environment **byte
	}{len(args), &CStrings(args)[0], &CStrings(os.Environ())[0]}
	defer runtime.KeepAlive(arguments)
	return runThread(uintptr(begin), unsafe.Pointer(arguments))
}

// bind gives each import its address in the first library that has it.
func (p Process) bind(imports []*link.Import, m *ir.Module) error {
	var libraries []foreign.Library
	for _, name := range slices.Concat(p.Libraries, SystemLibraries(imports)) {
		l, err := foreign.System(name)
		if err != nil {
			return fmt.Errorf("cannot load the library %s: %w", name, err)
		}
		libraries = append(libraries, l)
	}
	for _, i := range imports {
		for n, l := range libraries {
			name := i.Name
			if n >= len(p.Libraries) {
				name = SystemName(name)
			}
			if i.Address == 0 && name != "" {
				i.Address = uint64(l.Lookup(name))
			}
		}
		if i.Bound = true; i.Address == 0 && !i.Weak {
			return m.Errorf(ir.NoPos, "undefined symbol: %s", i.Name)
		}
	}
	return nil
}
