// Package spec reads the x86 description, built in or extended, into tables.
//
// It is describe's x86 half: it lays out each instruction's encoding, gives each
// operand its field, and checks that the operands fit the form and that no two
// instructions have the same bytes.
package spec

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/x86/td"
	"github.com/lathe-ir/lathe/internal/tdgen"
	"github.com/lathe-ir/lathe/mc"
	"github.com/lathe-ir/lathe/tablegen"
)

// Includes finds the embedded description's files, X86.td among them.
func Includes() tablegen.Resolver {
	return tablegen.FirstOf(tablegen.FS(td.Files), tdgen.Vocabulary())
}

// Builtin reads the whole embedded description. The isa package holds the result.
func Builtin() (*tdgen.Description, error) {
	records, err := tablegen.Load(tablegen.Options{Include: Includes(), IncludeOnce: true},
		tablegen.Source{Name: "<built-in>", Text: `include "Builtin.td"`})
	if err != nil {
		return nil, err
	}
	return tdgen.Build(records, target{}, nil)
}

// Extend reads extensions, and layers them over the built-in set.
func Extend(builtin *mc.Set, user tablegen.Resolver, sources ...tablegen.Source) (*tdgen.Description, error) {
	records, err := Evaluate(builtin, tablegen.Options{Include: user}, sources...)
	if err != nil {
		return nil, err
	}
	return Layer(builtin, records)
}

// Evaluate returns the records of extensions, after those of the vocabulary. Files that they include are
// sought among the embedded ones only if the options' resolver does not find them.
func Evaluate(builtin *mc.Set, options tablegen.Options, sources ...tablegen.Source) (*tablegen.Records, error) {
	vocabulary, err := Includes()("X86.td", "")
	if err != nil {
		return nil, err
	}
	options.Include, options.IncludeOnce = tablegen.FirstOf(options.Include, Includes()), true
	options.DefaultPrefix = tdgen.DefaultPrefix
	options.Declare = func(name string) (class string) {
		if _, ok := builtin.Lookup(name); ok {
			return "BuiltinInstruction"
		}
		return ""
	}
	return tablegen.Load(options, append([]tablegen.Source{vocabulary}, sources...)...)
}

// Layer checks the records that Evaluate gave, and adds them to the built-in set.
func Layer(builtin *mc.Set, records *tablegen.Records) (*tdgen.Description, error) {
	return tdgen.Build(records, target{extending: true}, builtin)
}

type target struct{ extending bool }

func (target) Name() string { return "X86" }

func (target) Kinship(register, memory *mc.Desc) tdgen.Kinship {
	a, b := format.Encoding(register.Encoding), format.Encoding(memory.Encoding)
	switch {
	case a.SameOpcode(b):
		return tdgen.Twins
	case a.Space() == b.Space():
		return tdgen.Cousins
	}
	return tdgen.Unrelated
}
