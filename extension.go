package lathe

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/extension"
	"github.com/lathe-ir/lathe/tablegen"
)

// extended is an extension, with the sources that a further one builds on.
type extended struct {
	*extension.Extension
	sources []tablegen.Source
}

// Extend returns a target that also has the x86-64 registers, instructions and patterns which the TableGen
// sources describe. They come after any that t was extended with, and t does not change. A file that they
// include is sought beside them, in the working directory, and then in the built-in description.
//
// Every definition is checked, and the error holds a [*tablegen.Error] for each mistake. Code that package jit
// compiles for the result has the new instructions emulated.
func (t Target) Extend(sources ...tablegen.Source) (Target, error) {
	if len(sources) == 0 {
		return t, nil
	}
	var earlier []tablegen.Source
	if t.extended != nil {
		earlier = t.extended.sources
	}
	sources = slices.Concat(earlier, sources)
	x, err := extension.Load(tablegen.Dirs(), sources...)
	if err != nil {
		return Target{}, err
	}
	t.extended = &extended{x, sources}
	return t, nil
}

func (t *Target) extension() *extension.Extension {
	if t.extended == nil {
		return nil
	}
	return t.extended.Extension
}
