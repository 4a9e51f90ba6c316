package elf

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/placing"
	"github.com/lathe-ir/lathe/ir"
)

// StackNote names an empty section. The linker makes the stack executable only if that section is.
const StackNote = ".note.GNU-stack"

// Policy is the placing.Format of ELF. Its choices are llc's.
type Policy struct{}

const (
	writable    = object.Loaded | object.Writable
	threadLocal = writable | object.ThreadLocal
)

var usualSections = [placing.Kinds]object.SectionHeader{
	placing.Code:            {Name: ".text", Flags: object.Loaded | object.Executable},
	placing.ReadOnly:        {Name: ".rodata", Flags: object.Loaded},
	placing.Relocated:       {Name: ".data.rel.ro", Flags: writable},
	placing.Initialised:     {Name: ".data", Flags: writable},
	placing.Zeros:           {Name: ".bss", Type: object.Zeros, Flags: writable},
	placing.ThreadData:      {Name: ".tdata", Flags: threadLocal},
	placing.ThreadZeros:     {Name: ".tbss", Type: object.Zeros, Flags: threadLocal},
	placing.Constant:        {Name: ".rodata.cst", Flags: object.Loaded | object.Mergeable},
	placing.String:          {Name: ".rodata.str", Flags: object.Loaded | object.Mergeable | object.Strings},
	placing.Constructors:    {Name: ".init_array", Type: object.Constructors, Flags: writable},
	placing.Destructors:     {Name: ".fini_array", Type: object.Destructors, Flags: writable},
	placing.ExceptionTable:  {Name: ".gcc_except_table", Flags: object.Loaded},
	placing.CallFrames:      {Name: ".eh_frame", Type: object.Unwind, Flags: object.Loaded},
	placing.Libraries:       {Name: ".deplibs", Type: object.Libraries, Flags: object.Mergeable | object.Strings, EntrySize: 1},
	placing.LinkerNote:      {Type: object.Note, Flags: object.Loaded},
	placing.PlainStack:      {Name: StackNote},
	placing.ExecutableStack: {Name: StackNote, Flags: object.Executable},
}

// Traits implements placing.Format.
func (Policy) Traits() placing.Traits { return placing.Traits{FreeSignatures: true} }

// Check implements placing.Format.
func (Policy) Check(g *ir.Global) error {
	if g.Comdat != nil && g.Comdat.Kind != ir.ComdatAny && g.Comdat.Kind != ir.ComdatNoDeduplicate {
		return fmt.Errorf("ELF has no comdats of the kind %s", g.Comdat.Kind)
	}
	return nil
}

// Section implements placing.Format.
func (Policy) Section(r placing.Request) object.SectionHeader {
	h := usualSections[r.Kind]
	if r.Large {
		h.Flags |= object.Large
	}
	if r.Name != "" {
		nameSection(&h, r.Name)
		if r.Excluded {
			h.Flags = object.Excluded
		}
	} else if h.Name = usualName(&r); r.EntrySize != 0 {
		h.EntrySize = r.EntrySize
	}
	if r.Retained {
		h.Flags |= object.Retained
	}
	h.Group, h.Linked = r.Group, r.Linked
	return h
}

func usualName(r *placing.Request) string {
	name := usualSections[r.Kind].Name
	switch {
	case r.Kind == placing.String && r.EntrySize == 1 && r.Align == 1:
		name = ".rodata.str1.1" // the commonest, with no allocation
	case r.Kind == placing.String:
		name += strconv.Itoa(int(r.EntrySize)) + "." + strconv.FormatUint(r.Align, 10)
	case r.Kind == placing.Constant:
		name += strconv.Itoa(int(r.EntrySize))
	case (r.Kind == placing.Constructors || r.Kind == placing.Destructors) && r.Priority != placing.DefaultPriority:
		name += "." + strconv.Itoa(int(r.Priority)) // the linker sorts by it
	}
	if r.Large {
		name = ".l" + name[1:]
	}
	if r.Temperature != "" {
		name += "." + r.Temperature + "."
	}
	if r.Separate || r.Retained || r.Linked != 0 {
		name = strings.TrimSuffix(name, ".") + "." + r.Owner
	}
	return name
}

// nameSection gives h a name that the program chose, and what linkers and LLVM's tools take that name to mean.
func nameSection(h *object.SectionHeader, name string) {
	// Entries of different sizes may meet in it, so nothing is merged.
	h.Name, h.Flags = name, h.Flags&^(object.Mergeable|object.Strings)
	is := func(family string) bool { return linkage.InFamily(name, family) }
	linkOnce := func(kind string) bool { return is(".gnu.linkonce."+kind) || is(".llvm.linkonce."+kind) }
	switch {
	case is(".lbss"):
		h.Type, h.Flags = object.Zeros, writable|object.Large
	case is(".bss") || is(".sbss") || linkOnce("b") || linkOnce("sb"):
		h.Type, h.Flags = object.Zeros, writable
	case is(".tbss") || linkOnce("tb"):
		h.Type, h.Flags = object.Zeros, threadLocal
	case is(".tdata") || linkOnce("td"):
		h.Type, h.Flags = object.Content, threadLocal
	case is(".init_array"):
		h.Type, h.Flags = object.Constructors, writable
	case is(".fini_array"):
		h.Type, h.Flags = object.Destructors, writable
	case is(".preinit_array"):
		h.Type, h.Flags = object.EarlyConstructors, writable
	case strings.HasPrefix(name, ".note"):
		h.Type = object.Note
	case is(".llvm.offloading"):
		h.Type = object.Offloading
	case name == ".llvm.lto":
		h.Type = object.LinkTimeIR
	}
	switch name {
	case "__llvm_covmap", "__llvm_covfun", "__llvm_covdata", "__llvm_covnames", ".llvmbc", ".llvmcmd":
		h.Type, h.Flags = object.Content, 0 // tools read these from the file
	}
}
