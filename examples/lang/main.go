// Lang compiles a small language, and runs it in memory or makes an executable. docs/tutorial.md builds it step by step.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"runtime"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/cabi"
	"github.com/lathe-ir/lathe/ir/debuginfo"
	"github.com/lathe-ir/lathe/jit"
)

func main() {
	output := flag.String("o", "", "write an executable to `FILE`, and do not run the program")
	debug, show := flag.Bool("g", false, "keep variables where a debugger can print them"), flag.Bool("S", false, "only print the IR")
	flag.Parse()
	defer func() {
		if r := recover(); r != nil {
			fmt.Fprintln(os.Stderr, r.(fault).error)
			os.Exit(1)
		}
	}()
	switch m, options := translate(flag.Arg(0)), (lathe.Options{KeepVariables: *debug}); {
	case *show:
		fmt.Print(m)
	case *output != "":
		var executable bytes.Buffer
		options.Format = lathe.Executable
		must(m, lathe.Compile(context.Background(), &executable, m, options))
		must(m, os.WriteFile(*output, executable.Bytes(), 0o777))
	default:
		loaded := must(jit.Compile(context.Background(), m, jit.Options{Compiler: options}))
		defer loaded.Close()
		must(must(jit.Func0[int32](loaded, "main"))())
	}
}

// A program is a source file on its way to a module. Lang borrows Go's syntax and types, so the standard library checks both.
type program struct {
	types.Info
	files      *token.FileSet
	module     *ir.Module
	c          *cabi.ABI
	unit       *debuginfo.Unit
	debugTypes map[types.Type]debuginfo.Type
	functions  map[types.Object]*ir.Function // those with a body; the others are C's
	onHeap     map[types.Object]bool         // the variables that may outlive their function
}

// A fault is the value of the panic that ends the compiler early.
type fault struct{ error }

func must[T any](x T, err error) T {
	if err != nil {
		panic(fault{err})
	}
	return x
}

func (p *program) line(of interface{ Pos() token.Pos }) int { return p.files.Position(of.Pos()).Line }

func (p *program) unsupported(node ast.Node) fault {
	return fault{fmt.Errorf("%s: Lang does not have this", p.files.Position(node.Pos()))}
}

func translate(path string) *ir.Module {
	p := &program{
		Info:  types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}},
		files: token.NewFileSet(), module: ir.NewModule(path),
		debugTypes: map[types.Type]debuginfo.Type{}, functions: map[types.Object]*ir.Function{}, onHeap: map[types.Object]bool{},
	}
	file := must(parser.ParseFile(p.files, path, nil, parser.SkipObjectResolution))
	scope := must(new(types.Config).Check("main", p.files, []*ast.File{file}, &p.Info)).Scope()
	p.module.Triple = map[string]string{"arm64": "aarch64-unknown-linux-gnu"}[runtime.GOARCH] // or else x86-64
	p.c, p.unit = must(cabi.For(p.module)), debuginfo.NewUnit(p.module, path, debuginfo.Options{Producer: "lang"})
	ast.Inspect(file, p.findHeapVariables)

	var definitions []*ast.FuncDecl
	for _, declaration := range file.Decls {
		if d, ok := declaration.(*ast.FuncDecl); ok && d.Body != nil && d.Recv == nil && d.Name.Name != "init" {
			p.functions[p.Defs[d.Name]], definitions = p.declare(d.Name.Name, p.TypeOf(d.Name)), append(definitions, d)
		} else if g, isOther := declaration.(*ast.GenDecl); ok && d.Body != nil || isOther && g.Tok == token.VAR {
			panic(p.unsupported(declaration))
		}
	}
	for _, d := range definitions {
		p.define(p.functions[p.Defs[d.Name]], p.TypeOf(d.Name), d.Body, nil)
	}
	start := must(p.c.Define("main", cabi.Signature{Result: cabi.Int32}))
	start.Builder.Call(p.functions[scope.Lookup("main")], ir.Zero(ir.Ptr))
	start.Return(ir.Zero(ir.I32))
	return must(p.module, start.Builder.Err())
}

// findHeapVariables notes those that a closure captures, and those whose address may be taken.
func (p *program) findHeapVariables(node ast.Node) bool {
	_, escapes := node.(*ast.FuncLit)
	if unary, ok := node.(*ast.UnaryExpr); ok && unary.Op == token.AND {
		_, isNew := unary.X.(*ast.CompositeLit)
		escapes = !isNew
	}
	if escapes {
		for _, v := range p.freeVariables(node) {
			p.onHeap[v] = true
		}
	}
	return true
}

// freeVariables returns the variables that a piece of the source uses and does not declare.
func (p *program) freeVariables(node ast.Node) (free []*types.Var) {
	seen := map[*types.Var]bool{}
	for inner := range ast.Preorder(node) {
		name, _ := inner.(*ast.Ident)
		if v, ok := p.Uses[name].(*types.Var); ok && !v.IsField() && v.Pos() < node.Pos() && !seen[v] {
			seen[v], free = true, append(free, v)
		}
	}
	return free
}
