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

// Run is the body of lathe.Compile and lathe.CompileSource. Package lathe sets it.
var Run func(ctx context.Context, backends Backends, input Input, options Options, output machine.Output) error

// Compile compiles for any target.
func Compile(ctx context.Context, input Input, options Options, output machine.Output) error {
	return Run(ctx, AllBackends(), input, options, output)
}

// CompileForHost compiles only for the architecture that this program runs on. A program that never calls
// Compile is linked without the other back ends.
func CompileForHost(ctx context.Context, input Input, options Options, output machine.Output) error {
	return Run(ctx, Backends{Processor: hostProcessor}, input, options, output)
}
