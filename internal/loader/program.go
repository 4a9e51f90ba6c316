package loader

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
)

// Process is a whole program.
type Process struct {
	// Units were compiled as a Program. One of them defines Main, and Others are linked beside them.
	Units  []Unit
	Main   string
	Others []*object.File
	// Libraries come before the system's.
	Libraries []string
}

// gather returns the units' files, and the first module that defines Main, or else the first of all.
func (p Process) gather() (files []*object.File, first *ir.Module) {
	first = p.Units[0].Module
	for _, unit := range slices.Backward(p.Units) {
		if g := unit.Module.Lookup(p.Main); g != nil && linkage.Defines(g) {
			first = unit.Module
		}
		files = slices.Insert(files, 0, unit.File)
	}
	return files, first
}

// CStrings returns a list such as argv, which ends in a null pointer.
func CStrings(texts []string) []*byte {
	list := make([]*byte, len(texts)+1)
	for i, text := range texts {
		list[i] = &append([]byte(text), 0)[0]
	}
	return list
}
