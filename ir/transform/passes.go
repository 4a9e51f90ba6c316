// Package transform improves IR: it promotes allocas to SSA values, folds constants, removes dead code,
// dead globals and common subexpressions, simplifies control flow and inlines calls.
//
// It is written on the public API of package ir. Each pass needs valid IR, leaves valid IR, takes
// near-linear time, and reports whether it changed anything. Those on a body take a resident or a detached one.
package transform

import (
	"fmt"
	"slices"
	"strings"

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
	return []Pass{
		{Name: "mem2reg", Body: PromoteAllocas},
		{Name: "instsimplify", Body: FoldConstants},
		{Name: "dce", Body: RemoveDeadCode},
		{Name: "adce", Body: RemoveDeadCode},
		{Name: "early-cse", Body: RemoveCommonSubexpressions},
		{Name: "simplifycfg", Body: SimplifyCFG},
		{Name: "inline", Module: whole(Inline)},
		{Name: "always-inline", Module: whole(InlineAlways)},
		{Name: "globaldce", Module: whole(RemoveDeadGlobals)},
		{Name: "verify", Module: (*ir.Module).Verify},
	}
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
		i := slices.IndexFunc(known, func(p Pass) bool { return p.Name == name })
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

// replace puts a value in an instruction's place.
func replace(inst *ir.Instruction, with *ir.Value) {
	inst.ReplaceAllUsesWith(with)
	inst.Erase()
}

// emptied returns a side table of n zeros, in the memory of table if it fits.
func emptied[T any](table []T, n int) []T { return append(table[:0], make([]T, n)...) }

func pop[T any](stack *[]T) T {
	top := (*stack)[len(*stack)-1]
	*stack = (*stack)[:len(*stack)-1]
	return top
}
