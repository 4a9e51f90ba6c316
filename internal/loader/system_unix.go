//go:build !linux && !windows

package loader

import (
	_ "embed"
	"fmt"
	"unsafe"

	"github.com/lathe-ir/lathe/internal/builtins"
	"github.com/lathe-ir/lathe/internal/loader/foreign"
	"github.com/lathe-ir/lathe/internal/objfile/link"
	"github.com/lathe-ir/lathe/ir"
)

// This is for macOS. The other systems that build it run no code.

// These are the names of the C library, and of its maths.
const CLibrary, MathsLibrary = "/usr/lib/libSystem.B.dylib", CLibrary

const (
	cxxLibrary                                                            = "/usr/lib/libc++.1.dylib"
	atomicsLibrary, arithmeticLibrary, vectorMathsLibrary, threadsLibrary = CLibrary, CLibrary, CLibrary, CLibrary

	symbolPrefix      = "_"
	processAtExit     = "atexit"
	threadPreparation = "define internal void @lathe.prepareThread() { ret void }"
)

//go:embed runtime/keys_darwin.ll
var threadKeys string

func otherLibraries() []string { return nil }

// SystemName returns what the system's libraries call a symbol, or "" if theirs would be the wrong one.
func SystemName(name string) string { return name }

// Builtin is builtins.Source for this machine.
func Builtin(name string) string { return builtins.Source(name) }

func staticSource(string) string { return "" }

// checkModule refuses exceptions, since the system's unwinder is not told of the code.
func checkModule(m *ir.Module) error {
	for _, name := range []string{"__gxx_personality_v0", "__gcc_personality_v0", "rust_eh_personality", "__cxa_throw"} {
		if g := m.Lookup(name); g != nil {
			err := g.Errorf("on macOS, code that runs from memory cannot use exceptions")
			err.Note = "compile it with -fno-exceptions, or build an object and link that"
			return err
		}
	}
	return nil
}

func (*Placed) finish(*link.Linker) {}

// announce brings the instruction cache up to date.
func (p *Placed) announce(*link.Linker) (withdraw func(), err error) {
	c, err := foreign.System(CLibrary)
	if err == nil {
		foreign.Call(c.Lookup("sys_icache_invalidate"), uintptr(p.Code.Start), uintptr(p.Code.Size))
	}
	return func() {}, err
}

// runThread calls a function on a new thread, and waits for that to end.
func runThread(function uintptr, argument unsafe.Pointer) error {
	find := foreign.Process.Lookup
	var attributes [8]uint64
	var thread uintptr
	foreign.Call(find("pthread_attr_init"), uintptr(unsafe.Pointer(&attributes)))
	foreign.Call(find("pthread_attr_setstacksize"), uintptr(unsafe.Pointer(&attributes)), mainStackSize)
	status := int32(foreign.Call(find("pthread_create"), uintptr(unsafe.Pointer(&thread)), uintptr(unsafe.Pointer(&attributes)), function, uintptr(argument)))
	if status != 0 {
		return fmt.Errorf("cannot start the program's thread: error %d", status)
	}
	foreign.Call(find("pthread_join"), thread, 0)
	return errMainThreadEnded
}
