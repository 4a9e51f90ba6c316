package loader

import (
	"context"
	_ "embed"
	"slices"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/object"
)

//go:embed rebind.ll
var rebind string

// Executable returns the image of a program that starts in the function main of the unit, which was
// compiled as a Program. The libraries come before the system's, and others are linked beside the unit.
func Executable(ctx context.Context, unit Unit, main string, libraries []string, others ...*object.File) ([]byte, error) {
	tools := toolsFor(ctx, Program)
	start, err := tools.Start(unit.Module, main, false)
	if err != nil {
		return nil, err
	}
	// No library is read, so that the dynamic loader alone decides where each is found.
	rebinder, err := tools.Compile(strings.Replace(rebind, "ADDRESS_RELOCATION", strconv.Itoa(int(tools.Machine.Relocs.Address)), 1))
	if err != nil {
		return nil, err
	}
	linker, err := Link(ctx, Program, slices.Concat([]*object.File{unit.File, rebinder}, start, others)...)
	if err != nil {
		return nil, err
	}
	return linker.Image(slices.Concat(libraries, SystemLibraries(linker.Imports())))
}
