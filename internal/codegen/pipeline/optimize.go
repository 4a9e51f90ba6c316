package pipeline

import (
	"github.com/lathe-ir/lathe/internal/codegen/driver"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/optimize"
	"github.com/lathe-ir/lathe/internal/optimize/inline"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// OptimizeAndCompile is Compile, after as much of the optimiser as the session asks for.
func OptimizeAndCompile(s *driver.Session, target machine.Target, m *ir.Module, options machine.Options, output machine.Output) error {
	c := &compilation{Module: machine.Module{IR: m, Options: options, Output: output}, target: target}
	if err := checkModule(target, m); err != nil {
		return err
	}
	return s.Optimized(m, c.optimizerOptions(), func(m *ir.Module) error { return Compile(s, target, m, options, output) })
}

// optimizerOptions holds what the optimiser must know of the target and the output.
func (c *compilation) optimizerOptions() optimize.Options {
	options := optimize.Options{
		Processors: c.compareProcessors,
		// What is refused must not slip through by being inlined.
		Check: func(body *ir.Body) error { return checkFunction(c.target, body) },
	}
	if image := c.Output.Image; image != nil && !image.Executable {
		// A program may look up any symbol that is not local.
		options.Needed = func(g *ir.Global) bool { return !g.Linkage.IsLocal() && g.Linkage != ir.LinkageAvailableExternally }
	}
	return options
}

func (c *compilation) compareProcessors(caller, callee *ir.AttributeSet) inline.Fit {
	var requests [2]machine.Request
	var features [2]mc.Features
	for i, set := range [...]*ir.AttributeSet{caller, callee} {
		requests[i].CPU, _ = set.Lookup("target-cpu")
		requests[i].Features, _ = set.Lookup("target-features")
	}
	if requests[0] == requests[1] {
		return inline.Same
	}
	for i, request := range requests {
		var err error
		if features[i], err = c.target.Features(&c.Module, request); err != nil {
			return inline.Exceeds // compiling the function will report it
		}
	}
	if features[0] == features[1] {
		return inline.Same
	} else if features[0].HasAll(features[1]) {
		return inline.Within
	}
	return inline.Exceeds
}
