// Package objfile joins what a target says of its object files into the one value that the code generator needs.
//
// The packages below it go from compiled functions to a file: object is the neutral form, placing builds it, and
// each format has a package that chooses sections and writes them.
package objfile

import (
	"io"

	"github.com/lathe-ir/lathe/internal/objfile/link"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/placing"
	"github.com/lathe-ir/lathe/internal/objfile/relax"
	"github.com/lathe-ir/lathe/ir"
)

// Target is one instruction set with one object format.
type Target struct {
	placing.Target
	Branches *relax.ISA
	// WriteObject resolves a file and writes it. WriteAssembly writes one whose code is text, and is nil
	// if Lathe has no assembly syntax for the format.
	WriteObject, WriteAssembly func(io.Writer, *object.File) error
	// Linking is nil if Lathe cannot link the format.
	Linking *link.Machine
	// InMemory, if not nil, stands in for this target when Lathe is to load the code.
	InMemory *Target
}

// NewPlacer returns a Placer for m, which it only reads.
func (t *Target) NewPlacer(m *ir.Module, options placing.Options) *placing.Placer {
	return placing.New(m, t.Target, options)
}
