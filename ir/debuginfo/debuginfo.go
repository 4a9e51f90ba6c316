// Package debuginfo describes a front end's source to debuggers: its files, functions, scopes, types and variables.
//
//	unit := debuginfo.NewUnit(m, "prog.lang", debuginfo.Options{Producer: "lang"})
//	scope := unit.Function(f, debuginfo.Function{Line: 1})
//	b.SetDebugLoc(scope.At(2, 5))
//	scope.Variable("n", 2, unit.Basic("int", 64, debuginfo.Signed)).Declare(b, address)
//
// It makes the same nodes as LLVM's DIBuilder. The module is valid after each call, so there is nothing to finish.
package debuginfo

import (
	"cmp"
	"path/filepath"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/spelling"
)

// Language is a DWARF source language. It decides how a debugger reads expressions and prints values.
type Language uint16

// Some languages. A new language does best as C, which every debugger knows.
const (
	C         Language = 0x0C
	CPlusPlus Language = 0x21
	Fortran   Language = 0x0E
	Go        Language = 0x16
	Rust      Language = 0x1C
)

// Options describes a compile unit.
type Options struct {
	// Language is C if it is zero.
	Language Language
	// Producer names the front end.
	Producer string
	// Directory is the one that relative paths start from.
	Directory string
	Optimized bool
}

// A Unit is the debug information of one source file, and of what it includes.
type Unit struct {
	module  *ir.Module
	options Options
	node    *ir.Metadata
	main    File
	files   map[string]File
	globals []*ir.Metadata
}

// A File is a source file. The zero value stands for the unit's own.
type File struct{ node *ir.Metadata }

// NewUnit adds a compile unit to m, with the module flags that debug information needs.
func NewUnit(m *ir.Module, path string, options Options) *Unit {
	u := &Unit{module: m, options: options, files: map[string]File{}}
	u.main = u.File(path)
	u.node = distinct(ir.NewSpecialized("DICompileUnit",
		symbol("language", spelling.Languages, uint64(cmp.Or(options.Language, C))), node("file", u.main.node),
		text("producer", options.Producer), flag("isOptimized", options.Optimized), named("emissionKind", "FullDebug")))
	m.AddNamedNodes("llvm.dbg.cu", u.node)
	const warn, takeMax = 2, 7 // what a linker does when modules differ
	u.addFlag(takeMax, "Dwarf Version", 5)
	u.addFlag(warn, "Debug Info Version", 3)
	return u
}

func (u *Unit) addFlag(behaviour int64, name string, value int64) {
	if u.module.Flag(name) == nil {
		constant := func(x int64) *ir.Metadata { return ir.NewValueMetadata(ir.ConstInt(ir.I32, x)) }
		u.module.AddNamedNodes("llvm.module.flags", ir.NewTuple(constant(behaviour), ir.NewString(name), constant(value)))
	}
}

// File returns the file at a path.
func (u *Unit) File(path string) File {
	file, ok := u.files[path]
	if !ok {
		directory := u.options.Directory
		if filepath.IsAbs(path) {
			directory = cmp.Or(directory, filepath.Dir(path))
		}
		file = File{ir.NewSpecialized("DIFile", text("filename", path), text("directory", directory))}
		u.files[path] = file
	}
	return file
}

func (u *Unit) fileNode(file File) *ir.Metadata { return cmp.Or(file.node, u.main.node) }

// Global describes a global variable as the source has it.
type Global struct {
	// Name is the symbol's if it is empty.
	Name string
	File File
	Line int
	Type Type
}

// Global describes the variable v.
func (u *Unit) Global(v *ir.Variable, g Global) {
	fields := append(names(g.Name, v.Name()), node("scope", u.node), node("file", u.fileNode(g.File)), number("line", g.Line),
		node("type", g.Type.node), flag("isLocal", v.Linkage.IsLocal()), flag("isDefinition", true))
	described := ir.NewSpecialized("DIGlobalVariableExpression",
		node("var", distinct(ir.NewSpecialized("DIGlobalVariable", fields...))), node("expr", ir.NewSpecialized("DIExpression")))
	v.AddMetadata("dbg", described)
	u.globals = append(u.globals, described)
	u.node.SetField(node("globals", ir.NewTuple(u.globals...)))
}

// names returns the fields for a name in the source and, if that differs, the symbol.
func names(source, symbol string) []ir.Field {
	if source == "" || source == symbol {
		return []ir.Field{text("name", symbol)}
	}
	return []ir.Field{text("name", source), text("linkageName", symbol)}
}

func distinct(md *ir.Metadata) *ir.Metadata {
	md.SetDistinct(true)
	return md
}

func node(name string, md *ir.Metadata) ir.Field { return ir.Field{Name: name, Node: md} }

func text(name, s string) ir.Field { return ir.Field{Name: name, Kind: ir.FieldString, Text: s} }

// number keeps the sign, so that the verifier refuses a negative line or size.
func number[T int | int64](name string, x T) ir.Field {
	if x < 0 {
		return ir.Field{Name: name, Kind: ir.FieldInt, Int: uint64(x)}
	}
	return ir.Field{Name: name, Kind: ir.FieldUint, Int: uint64(x)}
}

func flag(name string, set bool) ir.Field {
	if set {
		return ir.Field{Name: name, Kind: ir.FieldBool, Int: 1}
	}
	return ir.Field{Name: name, Kind: ir.FieldBool}
}

// symbol returns a field with a named constant, or with the bare number if that has no name.
func symbol(name string, family spelling.Family, x uint64) ir.Field {
	if word := family.Spell(x); word != "" {
		return ir.Field{Name: name, Kind: ir.FieldSymbol, Int: x, Text: word}
	}
	return ir.Field{Name: name, Kind: ir.FieldUint, Int: x}
}

func named(name, word string) ir.Field {
	x, _ := spelling.LookupDebugSymbol(word)
	return ir.Field{Name: name, Kind: ir.FieldSymbol, Int: x, Text: word}
}
