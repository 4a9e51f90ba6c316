// Package spec reads the x86 description, built in or extended, into tables.
//
// It is describe's x86 half: it lays out each instruction's encoding, gives each
// operand its field, and checks that the operands fit the form and that no two
// instructions have the same bytes.
package spec

import (
	"github.com/lathe-ir/lathe/internal/describe"
	"github.com/lathe-ir/lathe/internal/target/x86/format"
	"github.com/lathe-ir/lathe/internal/target/x86/td"
	"github.com/lathe-ir/lathe/mc"
	"github.com/lathe-ir/lathe/tablegen"
)

// Includes finds the embedded description's files, X86.td among them.
func Includes() tablegen.Resolver {
	return tablegen.FirstOf(tablegen.FS(td.Files), describe.Vocabulary())
}

// Builtin reads the whole embedded description. The isa package holds the result.
func Builtin() (*describe.Description, error) {
	return load(nil, Includes(), tablegen.Source{Name: "<built-in>", Text: `include "Builtin.td"`})
}

// Extend reads extensions, and layers them over the built-in set. Files that they
// include are sought among the embedded ones only if user does not find them.
func Extend(builtin *mc.Set, user tablegen.Resolver, sources ...tablegen.Source) (*describe.Description, error) {
	vocabulary, err := Includes()("X86.td", "")
	if err != nil {
		return nil, err
	}
	return load(builtin, tablegen.FirstOf(user, Includes()), append([]tablegen.Source{vocabulary}, sources...)...)
}

func load(base *mc.Set, include tablegen.Resolver, sources ...tablegen.Source) (*describe.Description, error) {
	records, err := tablegen.Load(tablegen.Options{Include: include, IncludeOnce: true}, sources...)
	if err != nil {
		return nil, err
	}
	return describe.Build(records, target{}, base)
}

type target struct{}

func (target) Name() string { return "X86" }

func (target) Kinship(register, memory *mc.Desc) describe.Kinship {
	a, b := format.Encoding(register.Encoding), format.Encoding(memory.Encoding)
	switch {
	case a.SameOpcode(b):
		return describe.Twins
	case a.Space() == b.Space():
		return describe.Cousins
	}
	return describe.Unrelated
}
