// Package inmemory chooses the sections of code for Windows or macOS that Lathe is to load by itself.
//
// Package link knows only ELF's sections, so such code has those, with the system's own calling convention, names
// and unwind tables. Neither system's loader hears of it, so its thread-local variables are reached through
// descriptors, as on macOS, whose function the caller links in.
package inmemory

import (
	"errors"
	"fmt"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/elf"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/placing"
	"github.com/lathe-ir/lathe/ir"
)

const (
	// FunctionTable names the section of Windows's RUNTIME_FUNCTION entries.
	FunctionTable = ".pdata"
	// ThreadTemplate names the section that holds the first values of the thread-local variables.
	ThreadTemplate = "lathe.threads"
	// MaxThreadAlign is the most that one of those may ask for.
	MaxThreadAlign = 4096
)

// Policy is a placing.Format.
type Policy struct {
	// SymbolPrefix is the system's.
	SymbolPrefix string
	// UnwindCodes says that frames are described by a function table.
	UnwindCodes bool
}

// Traits implements placing.Format.
func (p Policy) Traits() placing.Traits {
	traits := elf.Policy{}.Traits()
	traits.SymbolPrefix, traits.ThreadDescriptors = p.SymbolPrefix, true
	return traits
}

// Check implements placing.Format.
func (Policy) Check(g *ir.Global) error {
	if g.IsThreadLocal() && g.Align > MaxThreadAlign {
		return fmt.Errorf("in memory, a thread-local variable may have an alignment of at most %d bytes", MaxThreadAlign)
	}
	for name := range strings.FieldsSeq(".CRT$ __mod_init_func __mod_term_func __objc_") {
		if strings.Contains(g.Section, name) {
			return errors.New("only the system's loader acts on the section " + g.Section)
		}
	}
	return nil
}

// Section implements placing.Format.
func (p Policy) Section(r placing.Request) object.SectionHeader {
	switch {
	case r.Kind == placing.ThreadData || r.Kind == placing.ThreadZeros:
		return object.SectionHeader{Name: ThreadTemplate, Flags: object.Loaded | object.Writable}
	case r.Kind == placing.ThreadDescriptors:
		r.Kind = placing.Relocated
	case r.Kind == placing.FunctionTable:
		return object.SectionHeader{Name: FunctionTable, Flags: object.Loaded, Group: r.Group}
	case r.Kind == placing.CallFrames && p.UnwindCodes:
		return object.SectionHeader{Name: ".xdata", Flags: object.Loaded, Group: r.Group}
	}
	return elf.Policy{}.Section(r)
}
