// Package transform improves IR. [Optimize] runs the whole optimiser on a module, and the other functions run one pass each.
//
// Each needs valid IR, leaves valid IR, and takes near-linear time. Those on a body take a resident or a detached one, and
// report whether they changed anything.
package transform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/optimize"
	"github.com/lathe-ir/lathe/ir"
)

// A Pass is one step of a [Pipeline]. Any of its functions may be nil.
type Pass struct {
	Name string
	// Module is run once, with every body resident.
	Module func(*ir.Module) error
	// Body is run on each function that is defined and is not optnone.
	Body func(*ir.Body) bool
}

// Passes returns the passes that [ParsePipeline] knows, under the names that opt has for them.
func Passes() []Pass {
	whole := func(run func(*ir.Module) bool) func(*ir.Module) error {
		return func(m *ir.Module) error { run(m); return nil }
	}
	passes := []Pass{
		{Name: "default<O2>", Module: Optimize},
		{Name: "instsimplify", Body: FoldConstants},
		{Name: "inline", Module: whole(Inline)},
		{Name: "always-inline", Module: whole(InlineAlways)},
		{Name: "globaldce", Module: whole(RemoveDeadGlobals)},
		{Name: "verify", Module: (*ir.Module).Verify},
	}
	for _, pass := range optimize.FunctionPasses() {
		for _, name := range pass.Names {
			passes = append(passes, Pass{Name: name, Body: func(body *ir.Body) bool { return run(body, pass) }})
		}
	}
	return passes
}

// levels gives the pass for each of opt's other standard pipelines.
var levels = map[string]string{
	"default<O0>": "always-inline", "default<O1>": "default<O2>", "default<O3>": "default<O2>", "default<Os>": "default<O2>", "default<Oz>": "default<O2>",
}

// A Pipeline is passes in the order in which they run.
type Pipeline []Pass

// ParsePipeline reads pass names with commas between them, as opt's -passes does. They may be grouped
// in module(...), cgscc(...) and function(...), which changes nothing.
func ParsePipeline(text string) (Pipeline, error) {
	var pipeline Pipeline
	known, depth := Passes(), 0
	for item := range strings.SplitSeq(text, ",") {
		words := strings.Split(item, "(")
		for _, group := range words[:len(words)-1] {
			if group = strings.TrimSpace(group); group != "module" && group != "cgscc" && group != "function" {
				return nil, fmt.Errorf("unknown group of passes %q: the groups are module, cgscc and function", group)
			}
		}
		name := strings.Trim(strings.TrimRight(words[len(words)-1], ") \t"), " \t")
		i := slices.IndexFunc(known, func(p Pass) bool { return p.Name == cmp.Or(levels[name], name) })
		if i < 0 {
			return nil, fmt.Errorf("unknown pass %q: the passes are %s", name, Pipeline(known))
		}
		if depth += len(words) - 1 - strings.Count(item, ")"); depth < 0 {
			break
		}
		pipeline = append(pipeline, known[i])
	}
	if depth != 0 {
		return nil, fmt.Errorf("the parentheses in %q do not match", text)
	}
	return pipeline, nil
}

// String returns the names, with commas between them.
func (p Pipeline) String() string {
	names := make([]string, len(p))
	for i, pass := range p {
		names[i] = pass.Name
	}
	return strings.Join(names, ",")
}

// Run reads what is left of a valid module, and runs the passes on it.
func (p Pipeline) Run(m *ir.Module) error {
	if err := m.Materialize(); err != nil {
		return err
	}
	for _, pass := range p {
		if pass.Module != nil {
			if err := pass.Module(m); err != nil {
				return err
			}
		}
		for _, f := range m.Functions() {
			if pass.Body != nil && f.Body() != nil && !f.Attributes.Has(ir.AttrOptNone) {
				pass.Body(f.Body())
			}
		}
	}
	return m.MetadataError()
}
