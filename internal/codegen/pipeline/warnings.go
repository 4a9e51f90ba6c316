package pipeline

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/ir"
)

// warnings gathers the workers' warnings, by the number of their function.
type warnings struct {
	mutex      sync.Mutex
	byFunction map[int][]*ir.Error
}

// take moves a function's warnings. They replace those of an earlier run.
func (w *warnings) take(fn *machine.Function) {
	if fn.Warnings == nil {
		return
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.byFunction == nil {
		w.byFunction = map[int][]*ir.Error{}
	}
	w.byFunction[fn.Number], fn.Warnings = fn.Warnings, nil
}

// write prints them in source order.
func (w *warnings) write(log io.Writer) error {
	for _, number := range slices.Sorted(maps.Keys(w.byFunction)) {
		for _, warning := range w.byFunction[number] {
			place := warning.File
			if warning.Line > 0 {
				place = fmt.Sprintf("%s:%d:%d", place, warning.Line, warning.Column)
			}
			if _, err := fmt.Fprintf(log, "%s: warning: %s\n", cmp.Or(place, "lathe"), warning.Message); err != nil {
				return err
			}
		}
	}
	return nil
}
