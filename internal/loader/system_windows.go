package loader

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/lathe-ir/lathe/internal/loader/foreign"
	"github.com/lathe-ir/lathe/internal/loader/pages"
	"github.com/lathe-ir/lathe/internal/objfile/inmemory"
	"github.com/lathe-ir/lathe/internal/objfile/link"
	"github.com/lathe-ir/lathe/ir"
)

// These are the names of the C library, and of its maths.
const CLibrary, MathsLibrary = "ucrtbase.dll", CLibrary

// All but the first are MinGW's.
const (
	kernelLibrary, vectorMathsLibrary             = "kernel32.dll", ""
	cxxLibrary, atomicsLibrary, arithmeticLibrary = "libstdc++-6.dll", "libatomic-1.dll", "libgcc_s_seh-1.dll"
	threadsLibrary                                = "libwinpthread-1.dll"
)

const (
	symbolPrefix  = ""
	processAtExit = "_crt_atexit"
	// A thread starts with the x87 rounding to doubles.
	threadPreparation = `define internal void @lathe.prepareThread() { call void asm sideeffect "fninit", ""() ret void }`
)

//go:embed runtime/keys_windows.ll
var threadKeys string

func otherLibraries() []string { return []string{kernelLibrary} }

func checkModule(*ir.Module) error { return nil }

func functionTable(bytes []byte) []windows.RUNTIME_FUNCTION {
	return unsafe.Slice((*windows.RUNTIME_FUNCTION)(unsafe.Pointer(&bytes[0])), uintptr(len(bytes))/unsafe.Sizeof(windows.RUNTIME_FUNCTION{}))
}

// finish sorts the function table, which the system searches by bisection.
func (p *Placed) finish(linker *link.Linker) {
	if section := linker.Section(inmemory.FunctionTable); section.Size > 0 {
		table := functionTable(p.Code.Content[section.Start-p.Code.Start:][:section.Size])
		slices.SortFunc(table, func(a, b windows.RUNTIME_FUNCTION) int { return cmp.Compare(a.BeginAddress, b.BeginAddress) })
	}
}

// announce brings the instruction cache up to date, and gives the system's unwinder the function table.
func (p *Placed) announce(linker *link.Linker) (withdraw func(), err error) {
	kernel, err := foreign.System(kernelLibrary)
	if err != nil {
		return nil, err
	}
	foreign.Call(kernel.Lookup("FlushInstructionCache"), uintptr(windows.CurrentProcess()), uintptr(p.Code.Start), uintptr(p.Code.Size))
	section := linker.Section(inmemory.FunctionTable)
	if section.Size == 0 {
		return func() {}, nil
	}
	table := functionTable(pages.Bytes(uintptr(section.Start), uintptr(section.Size)))
	if !windows.RtlAddFunctionTable(&table[0], uint32(len(table)), uintptr(p.Code.Start)) {
		return nil, errors.New("cannot add the code's function table")
	}
	return func() { windows.RtlDeleteFunctionTable(&table[0]) }, nil
}

// runThread calls a function on a new thread, and waits for that to end.
func runThread(function uintptr, argument unsafe.Pointer) error {
	const onlyReserve = 0x10000
	thread, _, err := windows.NewLazySystemDLL(kernelLibrary).NewProc("CreateThread").Call(0, mainStackSize, function, uintptr(argument), onlyReserve, 0)
	if thread == 0 {
		return fmt.Errorf("cannot start the program's thread: %w", err)
	}
	_, err = windows.WaitForSingleObject(windows.Handle(thread), windows.INFINITE)
	return cmp.Or(err, errMainThreadEnded)
}
