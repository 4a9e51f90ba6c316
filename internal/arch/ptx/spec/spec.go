// Package spec reads the PTX description into tables. PTX is text, so nothing is encoded.
package spec

import (
	"github.com/lathe-ir/lathe/internal/arch/ptx/td"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/internal/tdgen"
	"github.com/lathe-ir/lathe/mc"
	"github.com/lathe-ir/lathe/tablegen"
)

// Builtin reads the embedded description. The isa package holds the result.
func Builtin() (*tdgen.Description, error) {
	options := tablegen.Options{Include: tablegen.FirstOf(tablegen.FS(td.Files), tdgen.Vocabulary())}
	records, err := tablegen.Load(options, tablegen.Source{Name: "<built-in>", Text: `include "PTX.td"`})
	if err != nil {
		return nil, err
	}
	return tdgen.Build(records, target{}, nil)
}

type target struct{}

func (target) Name() string                                  { return "PTX" }
func (target) Encode(*mc.Set, *tdgen.Instruction)            {}
func (target) Check(*mc.Set, []*tdgen.Instruction)           {}
func (target) Kinship(_, _ *mc.Desc) tdgen.Kinship           { return tdgen.Unrelated }
func (target) Allocates(*mc.Class) bool                      { return true }
func (target) NarrowImmediate(mc.OperandDesc, *pattern.Node) {}
