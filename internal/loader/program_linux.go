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

// Executable returns the program as a file.
func (p Process) Executable(ctx context.Context) ([]byte, error) {
	tools := toolsFor(ctx, Program)
	files, first := p.gather()
	start, err := tools.Start(first, p.Main, false)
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
	linker, err := Link(ctx, Program, slices.Concat(files, []*object.File{rebinder}, start, p.Others)...)
	if err != nil {
		return nil, err
	}
	versioned, err := tools.BindNamedVersions(linker.Imports(), p.Libraries)
	if err != nil {
		return nil, err
	}
	return linker.Image(slices.Concat(p.Libraries, versioned, SystemLibraries(linker.Imports())))
}

// Run makes this process become the program. It returns only if it fails.
func (p Process) Run(ctx context.Context, args []string) error {
	image, err := p.Executable(ctx)
	if err != nil {
		return err
	}
	file, err := MemoryFile(image)
	if err != nil {
		return err
	}
	defer file.Close()
	return Exec("/proc/self/fd/"+strconv.Itoa(int(file.Fd())), args)
}
