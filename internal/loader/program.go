package loader

import (
	"context"
	_ "embed"
	"slices"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/objfile/object"
)

//go:embed rebind.ll
var rebind string

// Executable returns the image of a program that starts in the function main of one of the units, which were
// compiled as a Program. The libraries come before the system's, and others are linked beside the units.
func Executable(ctx context.Context, units []Unit, main string, libraries []string, others ...*object.File) ([]byte, error) {
	tools, first := toolsFor(ctx, Program), units[0].Module
	var files []*object.File
	for _, unit := range slices.Backward(units) {
		if g := unit.Module.Lookup(main); g != nil && linkage.Defines(g) {
			first = unit.Module
		}
		files = slices.Insert(files, 0, unit.File)
	}
	start, err := tools.Start(first, main, false)
	if err != nil {
		return nil, err
	}
	// Libraries are read only for such versions, so that otherwise the dynamic loader alone decides where each is found.
	namesVersions := slices.ContainsFunc(files, func(f *object.File) bool {
		return slices.ContainsFunc(f.Symbols, func(s object.Symbol) bool { return !s.Defined() && strings.Contains(s.Name, "@") })
	})
	rebinder, err := tools.Compile(strings.NewReplacer(
		"ADDRESS_RELOCATION", strconv.Itoa(int(tools.Machine.Relocs.Address)), "NAMES_VERSIONS", strconv.FormatBool(namesVersions),
	).Replace(rebind))
	if err != nil {
		return nil, err
	}
	linker, err := Link(ctx, Program, slices.Concat(files, []*object.File{rebinder}, start, others)...)
	if err != nil {
		return nil, err
	}
	versioned, err := tools.BindNamedVersions(linker.Imports(), libraries)
	if err != nil {
		return nil, err
	}
	return linker.Image(slices.Concat(libraries, versioned, SystemLibraries(linker.Imports())))
}
