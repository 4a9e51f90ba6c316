// Package expand lowers the features that change a whole module, and which no later pass knows: coroutines and
// the shadow stack of a garbage collector. It runs before the optimiser and the back end.
package expand

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/optimize/coroutine"
	"github.com/lathe-ir/lathe/internal/optimize/shadowstack"
	"github.com/lathe-ir/lathe/ir"
)

// Needed reports whether Run would change m. It reads no bodies.
func Needed(m *ir.Module) bool {
	return slices.ContainsFunc(m.Globals(), func(g *ir.Global) bool {
		f := g.AsFunction()
		return f != nil && (coroutine.Concerns(f) || shadowstack.Concerns(f))
	})
}

// Run lowers m in place. If there is anything to do, it first makes the bodies resident and verifies them.
func Run(m *ir.Module) error {
	if !Needed(m) {
		return nil
	}
	if err := m.Materialize(); err != nil {
		return err
	}
	if err := m.Verify(); err != nil {
		return err
	}
	if err := coroutine.Lower(m); err != nil {
		return err
	}
	return shadowstack.Lower(m)
}
