// Package expand lowers the features that change a whole module, and which no later pass knows: coroutines and
// the shadow stack of a garbage collector. It runs before the optimiser and the back end.
package expand

import (
	"cmp"
	"slices"

	"github.com/lathe-ir/lathe/internal/optimize/coroutine"
	"github.com/lathe-ir/lathe/internal/optimize/shadowstack"
	"github.com/lathe-ir/lathe/ir"
)

// Options are the choices that are written into the IR. The zero value changes nothing.
type Options struct{ Contraction Contraction }

// Needed reports whether m has anything to lower. It reads no bodies.
func (o Options) Needed(m *ir.Module) bool {
	return o.Contraction != ContractAsMarked || slices.ContainsFunc(m.Globals(), func(g *ir.Global) bool {
		f := g.AsFunction()
		return f != nil && (coroutine.Concerns(f) || shadowstack.Concerns(f))
	})
}

// InPlace makes the bodies of m resident, verifies it, lowers it and returns it.
func (o Options) InPlace(m *ir.Module) (*ir.Module, error) {
	if err := cmp.Or(m.Materialize(), m.Verify()); err != nil {
		return nil, err
	}
	return m, o.lower(m)
}

// Copy is like InPlace, but only reads m.
func (o Options) Copy(m *ir.Module) (*ir.Module, error) {
	if err := m.Verify(); err != nil {
		return nil, err
	}
	m, err := m.Clone()
	if err != nil {
		return nil, err
	}
	return m, o.lower(m)
}

func (o Options) lower(m *ir.Module) error {
	for _, f := range m.Functions() {
		if f.Body() != nil && o.Contraction != ContractAsMarked {
			o.Contraction.apply(f.Body())
		}
	}
	if !(Options{}).Needed(m) {
		return nil
	}
	// A module that still has coroutines has had none of LLVM's passes, so nothing has inlined these either. The C++20
	// library has some that are defined nowhere else.
	for _, f := range m.Functions() {
		if f.Linkage == ir.LinkageAvailableExternally && f.Attributes.Has(ir.AttrAlwaysInline) {
			f.Linkage, f.Visibility, f.DLLStorage = ir.LinkageInternal, ir.VisibilityDefault, ir.DLLNone
		}
	}
	if err := coroutine.Lower(m); err != nil {
		return err
	}
	return shadowstack.Lower(m)
}
