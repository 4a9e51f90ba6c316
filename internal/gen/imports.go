package gen

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
)

// dependencies is a types.Importer of the packages that have been read so far, by their paths.
type dependencies map[string]*types.Package

func (d dependencies) Import(path string) (*types.Package, error) {
	if pkg := d[path]; pkg != nil {
		return pkg, nil
	}
	return nil, errors.New("the go command cannot find it")
}

// listed is what go list says of a package.
type listed struct {
	ImportPath, Dir string
	GoFiles         []string
	// ImportMap gives the paths of vendored packages.
	ImportMap map[string]string
}

// read adds the declarations of some packages, and of all that they import. It takes them from source, since
// package go/importer would add over 0.1 ms to the start of every command.
func (d dependencies) read(ctx context.Context, dir string, platform *build.Context, positions *token.FileSet, paths []string) error {
	list := exec.CommandContext(ctx, "go", append([]string{"list", "-e", "-deps", "-json=ImportPath,Dir,GoFiles,ImportMap", "--"}, paths...)...)
	list.Dir, list.Env = dir, append(os.Environ(), "GOOS="+platform.GOOS, "GOARCH="+platform.GOARCH, "CGO_ENABLED=0")
	output, err := list.Output()
	if err != nil {
		return fmt.Errorf("go list: %w", err)
	}
	// Each package comes after those that it imports.
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var pkg listed
		if err := decoder.Decode(&pkg); err != nil {
			return fmt.Errorf("go list: %w", err)
		}
		if d[pkg.ImportPath] == nil && len(pkg.GoFiles) > 0 {
			d.add(&pkg, positions, types.SizesFor("gc", platform.GOARCH))
		}
	}
	return nil
}

// add passes over the package's faults. One that matters leaves a kernel with an invalid type.
func (d dependencies) add(pkg *listed, positions *token.FileSet, sizes types.Sizes) {
	var files []*ast.File
	for _, name := range pkg.GoFiles {
		if file, _ := parser.ParseFile(positions, filepath.Join(pkg.Dir, name), nil, parser.SkipObjectResolution); file != nil {
			files = append(files, file)
		}
	}
	visible := d
	if len(pkg.ImportMap) > 0 {
		visible = maps.Clone(d)
	}
	for path, vendored := range pkg.ImportMap {
		visible[path] = d[vendored]
	}
	config := types.Config{Sizes: sizes, Importer: visible, IgnoreFuncBodies: true, Error: func(error) {}}
	d[pkg.ImportPath], _ = config.Check(pkg.ImportPath, positions, files, nil)
}
