package backend

import (
	"github.com/lathe-ir/lathe/internal/object"
	"github.com/lathe-ir/lathe/internal/pipeline"
)

// passes is the pipeline. The function has been read and verified.
func passes() []pipeline.Pass[*worker] {
	return []pipeline.Pass[*worker]{
		{Name: "configure", Run: (*worker).configure},
		{Name: "isel", Run: (*worker).selectInstructions},
	}
}

// worker holds each pass's memory, and the function on its way through them.
type worker struct {
	pipeline.Front
	*compilation
	store object.Store
}

func (w *worker) configure() error {
	if name := unsupportedAttribute(w.Function.Attributes.Fn()); name != "" {
		return w.Function.Errorf("the attribute %s is not supported", name)
	}
	return checkFunction(w.Function)
}

func (w *worker) selectInstructions() error {
	return w.Function.Errorf("there is no instruction selector for x86-64")
}
