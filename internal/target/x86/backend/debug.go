package backend

import "github.com/lathe-ir/lathe/internal/dwarf"

// findVariables runs before the passes that would lose track of them.
func (w *worker) findVariables() {
	if w.debug != nil && w.describer == nil {
		w.describer = w.debug.NewDescriber()
	}
	w.hasSource = w.debug != nil && w.describer.Begin(&w.Body)
}

func (w *worker) describe() error {
	if w.hasSource {
		w.describer.End(&w.Body, w.Number, w.result.Marks, w)
	}
	return nil
}

// AddressOf implements dwarf.Frame.
func (w *worker) AddressOf(value int) (dwarf.Address, bool) {
	if slot, ok := w.lowerer.SlotAt(value); ok {
		return w.emitter.SlotAddress(slot)
	}
	return dwarf.Address{}, false
}
