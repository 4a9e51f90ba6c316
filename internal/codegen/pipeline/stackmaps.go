package pipeline

import (
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/codegen/stackmap"
)

// beginStackMaps leaves the calls for the legaliser to refuse where there is no section to put them in.
func (w *worker) beginStackMaps() (err error) {
	w.fn.HasStackMaps = false
	if backend, ok := w.backend.(stackmap.Backend); ok && w.stackMaps != nil && w.Policy.System == linkage.SystemV {
		w.fn.HasStackMaps, err = w.recorder.Begin(&w.Body, backend.NopSize())
	}
	return err
}

func (w *worker) endStackMaps() (err error) {
	if w.fn.HasStackMaps {
		w.stackMaps[w.Number], err = w.recorder.End(&w.result, int32(w.Function.Index()), w.backend.(stackmap.Backend).FrameShape(), w)
	}
	return err
}
