package gen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/loader/binding"
	"github.com/lathe-ir/lathe/internal/support/round"
)

// goPackage is what a package declares for one architecture.
type goPackage struct {
	name string
	// constraint is the //go:build line of the files that declare the kernels, or "".
	constraint string
	kernels    []*kernel
}

// kernel is a function with no body, and the places of its values among the arguments on Go's stack.
type kernel struct {
	name     string
	position token.Position
	params   []binding.Field
	result   binding.Field
	size     int64
	// The offsets count from the anchor: the one argument or result that the assembly names, at anchorOffset.
	anchor       string
	anchorOffset int64
}

func (k *kernel) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s", k.position, fmt.Sprintf(format, args...))
}

// readPackage finds the functions with no bodies that nothing else defines.
func readPackage(ctx context.Context, dir, goarch, prefix string) (*goPackage, error) {
	platform := build.Default
	platform.GOARCH, platform.CgoEnabled = goarch, false
	found, err := platform.ImportDir(dir, 0)
	if err != nil {
		return nil, err
	}
	own := prefix + "_" + goarch
	var assembly []byte
	for _, name := range slices.DeleteFunc(found.SFiles, func(name string) bool { return name == own+".s" }) {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		assembly = append(assembly, text...)
	}
	pkg, positions := &goPackage{name: found.Name}, token.NewFileSet()
	var files []*ast.File
	var declarations []*ast.FuncDecl
	for _, name := range slices.DeleteFunc(found.GoFiles, func(name string) bool { return name == own+".go" }) {
		file, err := parser.ParseFile(positions, filepath.Join(dir, name), nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		own := withoutBodies(file, assembly)
		if line := constraintOf(file); len(own) > 0 && len(declarations) > 0 && line != pkg.constraint {
			return nil, fmt.Errorf("%s: the files that declare kernels must have the same //go:build line", positions.Position(own[0].Pos()))
		} else if len(own) > 0 {
			pkg.constraint = line
		}
		files, declarations = append(files, file), append(declarations, own...)
	}
	// Reading other packages is slow, and few kernels name their types.
	imports := dependencies{"unsafe": types.Unsafe}
	config := types.Config{Sizes: types.SizesFor("gc", goarch), Importer: imports}
	if pkg.kernels, err = check(positions, files, declarations, config); err == nil || len(found.Imports) == 0 {
		return pkg, err
	} else if listErr := imports.read(ctx, dir, &platform, positions, found.Imports); listErr != nil {
		return nil, errors.Join(err, listErr)
	}
	pkg.kernels, err = check(positions, files, declarations, config)
	return pkg, err
}

func constraintOf(file *ast.File) string {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if comment.Pos() < file.Package && constraint.IsGoBuild(comment.Text) {
				return strings.TrimSpace(comment.Text)
			}
		}
	}
	return ""
}

// withoutBodies leaves out the functions that other assembly defines, or that a directive links to something else.
func withoutBodies(file *ast.File, assembly []byte) (declarations []*ast.FuncDecl) {
	linked := map[string]bool{}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if words := strings.Fields(comment.Text); len(words) > 1 && words[0] == "//go:linkname" {
				linked[words[1]] = true
			}
		}
	}
	for _, declaration := range file.Decls {
		fn, ok := declaration.(*ast.FuncDecl)
		if ok && fn.Body == nil && !linked[fn.Name.Name] && !regexp.MustCompile(`\bTEXT\s+\S*·`+fn.Name.Name+`[(<]`).Match(assembly) {
			declarations = append(declarations, fn)
		}
	}
	return declarations
}

func check(positions *token.FileSet, files []*ast.File, declarations []*ast.FuncDecl, config types.Config) ([]*kernel, error) {
	// The package may use what has not been generated yet, so only the kernels' own types must be right.
	var faults []types.Error
	config.IgnoreFuncBodies, config.Error = true, func(err error) {
		if fault, ok := errors.AsType[types.Error](err); ok {
			faults = append(faults, fault)
		}
	}
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}}
	pkg, _ := config.Check("", positions, files, info)
	var kernels []*kernel
	for _, declaration := range declarations {
		k := &kernel{name: declaration.Name.Name, position: positions.Position(declaration.Name.Pos())}
		if declaration.Recv != nil || declaration.Type.TypeParams != nil {
			return nil, k.errorf("%s is a method or is generic, and assembly can define only plain functions", k.name)
		}
		d := describer{sizes: config.Sizes, pkg: pkg}
		if fn := info.Defs[declaration.Name]; fn != nil {
			d.layOut(k, fn.Type().(*types.Signature))
		}
		if d.invalid || k.result.Type == nil {
			own := slices.IndexFunc(faults, func(e types.Error) bool { return e.Pos >= declaration.Pos() && e.Pos < declaration.End() })
			return nil, k.errorf("the type of %s is not known: %v", k.name, faults[max(own, 0)])
		}
		kernels = append(kernels, k)
	}
	return kernels, nil
}

// describer turns Go's types into those of package binding.
type describer struct {
	sizes   types.Sizes
	pkg     *types.Package
	invalid bool
}

// layOut follows Go's ABI for assembly, and the names that go vet gives to values that have none.
func (d *describer) layOut(k *kernel, signature *types.Signature) {
	place := func(values *types.Tuple, unnamed string) (fields []binding.Field) {
		for i := range values.Len() {
			v := values.At(i)
			t := d.describe(v.Type())
			if d.invalid {
				return nil
			}
			offset := round.Up(k.size, uint64(d.sizes.Alignof(v.Type())))
			fields, k.size = append(fields, binding.Field{Type: t, Offset: offset}), offset+t.Size
			// go vet wants to see the name ret. The assembler takes some other names for registers.
			if name := cmp.Or(v.Name(), unnamed); (v.Name() != "" || i == 0) && (k.anchor == "" || name == "ret" || !isSafeName(k.anchor)) {
				k.anchor, k.anchorOffset = name, offset
			}
		}
		return fields
	}
	const wordSize = 8
	if k.params = place(signature.Params(), "arg"); signature.Results().Len() > 0 {
		k.size = round.Up(k.size, wordSize)
	}
	start := k.size
	results := place(signature.Results(), "ret")
	for i := range k.params {
		k.params[i].Offset -= k.anchorOffset
	}
	all := &binding.Type{Name: types.TypeString(signature.Results(), types.RelativeTo(d.pkg)), Kind: binding.Record, Size: k.size - start}
	for _, result := range results {
		all.Fields = append(all.Fields, binding.Field{Type: result.Type, Offset: result.Offset - start})
	}
	if len(results) == 1 {
		all = results[0].Type
	}
	k.result = binding.Field{Type: all, Offset: start - k.anchorOffset}
}

func isSafeName(name string) bool {
	return name != "g" && name != "_" && (name != strings.ToUpper(name) || len(name) == 1)
}

func (d *describer) describe(t types.Type) *binding.Type {
	described := &binding.Type{Name: types.TypeString(t, types.RelativeTo(d.pkg))}
	switch under := t.Underlying().(type) {
	case *types.Basic:
		described.Kind, d.invalid = basicKind(under), d.invalid || under.Kind() == types.Invalid
	case *types.Pointer:
		described.Kind = binding.Pointer
	case *types.Slice:
		described.Kind = binding.Slice
	case *types.Array:
		if element := d.describe(under.Elem()); under.Len() <= binding.MaxScalars {
			described.Kind, described.Fields = binding.Record, binding.Elements(element, int(max(under.Len(), 0)))
		}
	case *types.Struct:
		fields := slices.Collect(under.Fields())
		for _, field := range fields {
			described.Fields = append(described.Fields, binding.Field{Type: d.describe(field.Type())})
		}
		if described.Kind = binding.Record; !d.invalid {
			for i, offset := range d.sizes.Offsetsof(fields) {
				described.Fields[i].Offset = offset
			}
		}
	}
	if !d.invalid {
		described.Size = d.sizes.Sizeof(t)
	}
	return described
}

func basicKind(t *types.Basic) binding.Kind {
	switch info := t.Info(); {
	case t.Kind() == types.UnsafePointer:
		return binding.Pointer
	case t.Kind() == types.Uintptr:
		return binding.Uintptr
	case info&types.IsBoolean != 0:
		return binding.Bool
	case info&types.IsUnsigned != 0:
		return binding.Unsigned
	case info&types.IsInteger != 0:
		return binding.Signed
	case info&types.IsFloat != 0:
		return binding.Float
	case info&types.IsString != 0:
		return binding.String
	}
	return binding.Unsupported
}
