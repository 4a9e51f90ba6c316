// Package bridge lets Lathe's other packages compile with a lathe.Options to outputs that the public API
// does not offer: an image in memory, or a sink for each function's instructions.
package bridge

import (
	"context"

	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/ir"
)

// Input is a module or, if that is nil, the name and content of a file of IR.
type Input struct {
	Module *ir.Module
	Name   string
	Source []byte
	// Replaced, if not nil, reports whether something other than the C library will define a name in an Image.
	Replaced func(name string) bool
}

// Options is a *lathe.Options. That package imports this one, so its type cannot be named here.
type Options any

// Compile is what lathe.Compile and lathe.CompileSource call. Package lathe sets it.
var Compile func(ctx context.Context, input Input, options Options, output machine.Output) error
