package pipeline

import (
	"sync"

	"github.com/lathe-ir/lathe/internal/codegen/driver"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/optimize"
	"github.com/lathe-ir/lathe/internal/optimize/inline"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// OptimizeAndCompile is Compile, after as much of the optimiser as the session asks for. Extended says that the
// target has a user's patterns.
func OptimizeAndCompile(s *driver.Session, target machine.Target, m *ir.Module, options machine.Options, output machine.Output, extended bool) error {
	c := &compilation{Module: machine.Module{IR: m, Options: options, Output: output}, target: target}
	if err := checkModule(target, m); err != nil {
		return err
	}
	optimization := c.optimizerOptions()
	if extended {
		optimization.Claim = c.earlyClaim()
	}
	return s.Optimized(m, optimization, func(m *ir.Module) error { return Compile(s, target, m, options, output) })
}

// optimizerOptions holds what the optimiser must know of the target and the output.
func (c *compilation) optimizerOptions() optimize.Options {
	options := optimize.Options{
		Processors: c.compareProcessors, LibraryMaths: true,
		// What is refused must not slip through by being inlined.
		Check: func(body *ir.Body, calls []*ir.Instruction) error { return checkFunction(c.target, body, calls) },
	}
	if image := c.Output.Image; image != nil && !image.Executable {
		// A program may look up any symbol that is not local.
		options.Needed = func(g *ir.Global) bool { return !g.Linkage.IsLocal() && g.Linkage != ir.LinkageAvailableExternally }
	}
	return options
}

// earlyClaim lets a user's patterns take the code that was written for them, before the optimiser rewrites it into
// another form.
func (c *compilation) earlyClaim() func(*ir.Body) {
	backends := sync.Pool{New: func() any { return c.target.NewBackend() }}
	return func(body *ir.Body) {
		features, err := c.target.Features(&c.Module, requestOf(body.Function().Attributes.Fn()))
		if err != nil {
			return // compiling the function will report it
		}
		backend := backends.Get().(machine.Backend)
		backend.Claim(&machine.Function{Module: &c.Module, Body: body, Features: features})
		backends.Put(backend)
	}
}

// requestOf returns the processor that a function's attributes name.
func requestOf(attributes *ir.AttributeSet) (r machine.Request) {
	r.CPU, _ = attributes.Lookup("target-cpu")
	r.Features, _ = attributes.Lookup("target-features")
	return r
}

func (c *compilation) compareProcessors(caller, callee *ir.AttributeSet) inline.Fit {
	requests := [...]machine.Request{requestOf(caller), requestOf(callee)}
	var features [2]mc.Features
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
