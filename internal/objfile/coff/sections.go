package coff

import (
	"errors"
	"fmt"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/placing"
	"github.com/lathe-ir/lathe/ir"
)

// Policy is the placing.Format of COFF.
type Policy struct {
	// MinGW follows the conventions of GNU ld and MinGW's run-time library, and not Microsoft's.
	MinGW bool
}

const writable = object.Loaded | object.Writable

var usualSections = [placing.Kinds]object.SectionHeader{
	placing.Code:          {Name: ".text", Flags: object.Loaded | object.Executable},
	placing.ReadOnly:      {Name: ".rdata", Flags: object.Loaded},
	placing.Relocated:     {Name: ".rdata", Flags: object.Loaded},
	placing.Constant:      {Name: ".rdata", Flags: object.Loaded},
	placing.String:        {Name: ".rdata", Flags: object.Loaded},
	placing.Initialised:   {Name: ".data", Flags: writable},
	placing.Zeros:         {Name: ".bss", Type: object.Zeros, Flags: writable},
	placing.ThreadData:    {Name: ".tls$", Flags: writable},
	placing.ThreadZeros:   {Name: ".tls$", Flags: writable},
	placing.CallFrames:    {Name: ".xdata", Type: object.Unwind, Flags: object.Loaded},
	placing.FunctionTable: {Name: ".pdata", Type: object.Unwind, Flags: object.Loaded},
}

// Traits implements placing.Format.
func (p Policy) Traits() placing.Traits {
	return placing.Traits{ImportsByPointer: true, ReversesStructors: p.MinGW, TablesInCode: true}
}

// Check implements placing.Format.
func (Policy) Check(g *ir.Global) error {
	switch {
	case g.Kind() == ir.KindIFunc:
		return errors.New("COFF has no ifuncs")
	case g.Align > maxAlign:
		return fmt.Errorf("COFF allows an alignment of at most %d bytes", maxAlign)
	case g.Comdat != nil:
		if key := g.Module().Lookup(g.Comdat.Name); key == nil || key.IsDeclaration() || key.Comdat != g.Comdat && key.Kind() != ir.KindAlias {
			return fmt.Errorf("in COFF, the comdat $%s must hold a function or variable of its own name", ir.QuoteName(g.Comdat.Name))
		}
	}
	return nil
}

// Section implements placing.Format.
func (p Policy) Section(r placing.Request) object.SectionHeader {
	h := usualSections[r.Kind]
	switch {
	case r.Kind == placing.Constructors || r.Kind == placing.Destructors:
		h = p.structorSection(r.Contents)
	case r.Name != "":
		if h.Name = r.Name; r.Excluded {
			h.Flags = object.Excluded
		}
	case h.Name == "":
	// Linkers join the sections whose names are the same up to a $. GNU ld tells comdats apart by the rest.
	case r.Group != 0:
		h.Name += "$" + r.Signature
	case r.Separate && h.Type != object.Unwind:
		h.Name += "$" + r.Owner
	}
	h.Group = r.Group
	return h
}

// structorSection returns a section whose name sorts as the priority asks.
func (p Policy) structorSection(c placing.Contents) object.SectionHeader {
	if p.MinGW {
		h := object.SectionHeader{Name: ".ctors", Flags: writable}
		if c.Kind == placing.Destructors {
			h.Name = ".dtors"
		}
		if c.Priority != placing.DefaultPriority {
			h.Name += fmt.Sprintf(".%05d", placing.DefaultPriority-c.Priority)
		}
		return h
	}
	// Microsoft's library has its own at C, for the compiler, and at L, for libraries.
	const compiler, library = 200, 400
	h, last := object.SectionHeader{Name: ".CRT$XC", Flags: object.Loaded}, "U"
	if c.Kind == placing.Destructors {
		h.Name, last = ".CRT$XT", "X"
	}
	switch priority := c.Priority; {
	case priority == placing.DefaultPriority:
		h.Name += last
	case priority == compiler:
		h.Name += "C"
	case priority == library:
		h.Name += "L"
	case priority < compiler:
		h.Name += fmt.Sprintf("A%05d", priority)
	case priority < library:
		h.Name += fmt.Sprintf("C%05d", priority)
	default:
		h.Name += fmt.Sprintf("T%05d", priority)
	}
	return h
}
